"""A reader who judges a search trace from its text and the problem alone, in either language."""

import re

from formula_reader import FALSE, Reader, entails, join, split

from logicgen.rows.formula_checks import countermodel_fault
from logicgen.rows.formula_trees import deny, individuals, put, read, up_to_variables

ENDINGS = {
    "the hypothesis follows from the premises": {False: False},
    "the hypothesis does not follow from the premises": {False: True},
    "the premises make the hypothesis true": {False: False},
    "the premises make the hypothesis false": {True: False},
    "the premises leave the hypothesis open": {False: True, True: True},
    "the premises are inconsistent": {False: False, True: False},
}
STEP = (
    r"(?:Since (?P<since>.*), )?(?:[Pp]remises? (?P<premises>[\d, and]+)|[Tt]he supposition)"
    r" shows? that (?P<so>[^.]*)\.(?: But (?P<but>.*): a contradiction\.)?"
)
WOULD = r"(?:Since (.*), p|P)remise (\d+) would show that (.*) if (.*)\."
NAMING = (
    r"Call (?:a counterexample|one such [a-z ]+) (?P<called>[^.]+)\."
    r"|If (?P<claim>[^.]*), let (?P<let>\S+) be such that (?P<example>[^.]*)\. If not, [^.]*\."
    r"|Take any [a-z ]+, and call that [a-z ]+ (?P<any>\S+)\."
    r"|(?:Then|Premise (?P<premise>\d+) says that) (?P<then>[^.]*)\."
)


class TraceReader(Reader):
    """`possible` says, of each truth value that the text decides, whether it has a model."""

    def __init__(self, sentences, formulas, domain, text):
        super().__init__(sentences, formulas, domain, text)
        self.possible, self.world, self.true = {}, list(self.named), set()
        self.sources = {str(n): [each] for n, each in enumerate(self.premises, 1)}
        self.choices, self.assumed, self.needed, self.stated = [], [], [], {}
        self.known = {}
        """Each formula that has been shown, with the suppositions and premises it rests on."""

    def judge(self):
        while found := self.take(r"(?=Premise \d+ says that|If )(.*)"):
            self.namings(found[1], None)
        if (grounds := self.steps(0)) is not None:
            self.impossible(grounds, None)
        elif found := self.take(r"Since (.*), the hypothesis is (true|false)\.", 0, "settled"):
            trees, self.grounds = self.reasons(found[1])
            truth = found[2] == "true"
            assert entails(trees, self.hypothesis if truth else deny(self.hypothesis))
            self.possible[not truth] = False
        while found := self.take(r"Suppose that the hypothesis is (true|false)\.(.*)"):
            before = dict(self.known), list(self.world), list(self.choices)
            self.side(found[1] == "true", found[2])
            (self.known, self.world, self.choices), self.assumed = before, []
        if found := self.take(r"The proof rests on these premises: (.*)\."):
            assert set(split(found[1])) == self.grounds - {None}
            self.take(r"Of those, it could do without .*", 0, "spare")
        assert ENDINGS[self.need(r"Therefore (.*)\.")[1]].items() <= self.possible.items()
        assert not self.lines
        return self.possible

    def namings(self, text, source):
        claim = self.sources.get(None, [None])[0]
        assert not re.sub(NAMING, "", text).strip()
        for found in re.finditer(NAMING, text):
            if name := found["called"] or found["let"] or found["any"]:
                assert self.name(name) not in self.world
                self.world.append(name := self.name(name))
                self.seen.add("witness" if found["called"] else "choice" if found["let"] else "any")
            if found["called"]:
                self.sources[source].append(witnessed(claim, name))
            elif found["let"]:
                claim, said = (join("∧", self.said(found[key])) for key in ("claim", "example"))
                assert entails([witnessed(claim, name)], said)
                self.choices.append(("→", claim, said))
            elif found["then"]:
                source, trees = found["premise"] or source, self.said(found["then"])
                claim = join("∧", trees)
                assert entails(self.sources[source], claim)
                if source is None:
                    self.learn(trees, {None})

    def learn(self, trees, grounds):
        assert set(individuals(trees)) <= set(self.world), "Somebody was never introduced."
        for tree in trees:
            self.known.setdefault(up_to_variables(tree), grounds)

    def reasons(self, text):
        """What a list recalls, and what that rests on. A stated fact comes with its premise."""
        for member in split(text):
            if found := re.fullmatch(r"(.*) \(premise (\d+)\)", member):
                assert entails([*self.sources[found[2]], *self.choices], self.formula(found[1]))
                self.stated[self.formula(found[1])] = {found[2]}
        trees = self.listed(re.sub(r" \(premise \d+\)", "", text)) if text else []
        for tree in self.stated.keys() & trees:
            self.learn([tree], self.stated[tree])
        assert all(up_to_variables(tree) in self.known for tree in trees), f"Not shown: {text}"
        return trees, set().union(*(self.known[up_to_variables(tree)] for tree in trees))

    def works_back(self, depth):
        """Whether the next line does. It proves nothing, but what it says must be so."""
        if found := self.take(WOULD, depth, "would"):
            given, needs = self.reasons(found[1] or "")[0], self.listed(found[4])
            rest = [*given, *self.sources[found[2]], *self.choices]
            assert entails([*needs, *rest], self.formula(found[3]))
            self.needed += needs
        elif found := self.take(r"Nothing at hand shows that (.*)\.", depth, "dead end"):
            assert self.formula(found[1]) in self.needed
            assert up_to_variables(self.formula(found[1])) not in self.known
        return bool(found)

    def steps(self, depth):
        """The grounds of a contradiction, if they reach one."""
        while True:
            if found := self.take(r"It does no harm to assume that (.*)\.", depth, "assumed"):
                # These are not known, so no step may rest on them.
                self.assumed = [*self.assumed, *self.listed(found[1])]
                continue
            if self.works_back(depth):
                continue
            if not (found := self.take(STEP, depth)):
                return None
            sources = set(split(found["premises"])) if found["premises"] else {None}
            self.seen.update(["several"] * (len(sources) > 1))
            given, grounds = self.reasons(found["since"] or "")
            given += [tree for source in sources for tree in self.sources[source]]
            result = self.listed(found["so"])
            assert entails([*given, *self.choices], join("∧", result))
            if found["but"]:
                against, more = self.reasons(found["but"])
                assert entails([*result, *against], FALSE)
                return grounds | more | sources
            self.learn(result, grounds | sources)

    def side(self, truth, text):
        assert truth not in self.possible
        self.sources[None] = [self.hypothesis if truth else deny(self.hypothesis)]
        self.namings(text, None)
        cases = []
        while True:
            if (grounds := self.steps(len(cases) + 1)) is None:
                if not (found := self.take(r"Try case (\d+): (.*)\.", len(cases) + 1, "case")):
                    return self.situation(truth)
                cases.append(
                    (int(found[1]), self.formula(found[2]), dict(self.known), self.assumed)
                )
                self.learn([cases[-1][1]], {cases[-1][0]})
                continue
            if not (blamed := [n for n, case in enumerate(cases) if case[0] in grounds]):
                assert not cases or self.need(r"No open case played a part in that\.", 1, "no case")
                return self.impossible(grounds, truth)
            number, tree, self.known, self.assumed = cases[blamed[-1]]
            jump = "No later case played a part in that. " * (blamed[-1] < len(cases) - 1)
            del cases[blamed[-1] :]
            pattern = rf"{jump}So case {number} fails, and (.*)\."
            found = self.need(pattern, len(cases) + 1, "jump" if jump else "back")
            assert self.formula(found[1]) in (deny(tree), *tree[1:2]) and entails(
                [self.formula(found[1]), tree], FALSE
            )
            self.learn([self.formula(found[1])], grounds - {number})

    def impossible(self, grounds, truth):
        self.grounds = grounds
        if self.take("The premises cannot all be true, .*", 0, "inconsistent"):
            assert None not in grounds
            self.possible = {False: False, True: False}
        else:
            self.need(rf"So the hypothesis cannot be {str(truth).lower()}\.", 0, "refuted")
            self.possible[truth] = False

    def situation(self, truth):
        text = self.need(r"Nothing more is needed\. Take (.*)\.")[1]
        changes = self.described(text)
        if text.startswith("the earlier"):
            self.seen.add("changed")
            changes |= {each for each in self.true if set(each[2:]) <= set(self.world)}
        self.true = {each for each in changes if each[0] != "¬" and deny(each) not in changes}
        atoms = [f"{a[1]}({', '.join(a[2:])})" if a[2:] else a[1] for a in self.true]
        claims = [*self.premises, self.sources[None][0]]
        claims += [each for each in (*self.known, *self.assumed) if is_literal(each)]
        assert countermodel_fault(claims, atoms, self.world or ["anyone"]) is None
        ending = "so is the hypothesis" if truth else "the hypothesis is false"
        self.need(rf"Every premise is true there, and {ending}\.")
        self.possible[truth], self.earlier = True, self.world

    def described(self, text):
        def names(pattern):
            found = re.search(rf"{pattern} (.*?)(?:, in which|, and |, add |$)", text)
            return set(map(self.name, split(found[1]))) if found else set()

        start = set(self.earlier) if text.startswith("the earlier") else names("with just")
        assert start - names("leave out") | names("add") == set(self.world)
        return self.facts()


class ClauseTraceReader(TraceReader):
    def __init__(self, row, wording, text):
        self.literals = {phrase: literal for literal, phrase in wording.phrases().items()}
        clauses = [*row["premise_clauses"], row["hypothesis_clause"]]
        formulas = [" ∨ ".join(map(symbol, clause)) for clause in clauses]
        super().__init__([*row["premises"], row["hypothesis"]], formulas, None, text)

    def formula(self, text):
        return read(symbol(self.literals[text]))

    def described(self, text):
        found = re.fullmatch(r".*? (?:in which|except that) (.*?)(, and nothing else holds)?", text)
        return set() if found[1] == "nothing holds" else set(self.listed(found[1]))


def symbol(literal):
    return f"{'¬' * (literal < 0)}p{abs(literal)}"


def is_literal(tree):
    return (tree[1] if tree[0] == "¬" else tree)[0] == "atom"


def witnessed(claim, name):
    denied = False
    while claim[0] == "¬":
        claim, denied = claim[1], not denied
    assert claim[0] == ("∀" if denied else "∃")
    example = put(claim[2], {claim[1]: name})
    return deny(example) if denied else example


def read_trace(row, wording, text):
    """The reader, once it has followed the text to what the row's verdict allows."""
    if "premise_clauses" in row:
        reader = ClauseTraceReader(row, wording, text)
    else:
        domain = wording.domain(row["domain"]) if wording.pack == "english" else None
        formulas = [*row["premise_formulas"], row["hypothesis_formula"]]
        reader = TraceReader([*row["premises"], row["hypothesis"]], formulas, domain, text)
    truth = {
        False: row["verdict"] in ("contradicted", "undetermined"),
        True: row["verdict"] in ("entailed", "undetermined"),
    }
    assert reader.judge().items() <= truth.items()
    return reader
