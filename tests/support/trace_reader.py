"""A reader who judges an explanation from its text and the problem alone, in either language."""

import functools
import itertools
import re

from logicgen.rows.formula_checks import countermodel_fault
from logicgen.rows.formula_judge import FormulaJudge
from logicgen.rows.formula_trees import deny, individuals, put, read, up_to_variables
from logicgen.wording.formulas.sentence_parser import SentenceParser

FALSE = ("∧", ("atom", "⊥"), ("¬", ("atom", "⊥")))
parser_of = functools.cache(SentenceParser)
ENDINGS = {
    "the hypothesis follows from the premises": {False: False},
    "the hypothesis does not follow from the premises": {False: True},
    "the premises make the hypothesis true": {False: False},
    "the premises make the hypothesis false": {True: False},
    "the premises leave the hypothesis open": {False: True, True: True},
    "the premises are inconsistent": {False: False, True: False},
}
STEP = (
    r"(?:Since (?P<since>.*), )?(?:(?:[Pp]remises? (?P<premises>[\d, and]+)|[Tt]he supposition)"
    r" shows?|(?P<logic>it follows|Logic alone shows))"
    r" that (?P<so>[^.]*)\.(?: But (?P<but>.*): a contradiction\.)?"
)
WOULD = r"(?:Since (.*), p|P)remise (\d+) would show that (.*) if (.*)\."
NAMING = (
    r"Call (?:a counterexample|one such [a-z ]+) (?P<called>[^.]+)\."
    r"|If (?P<claim>[^.]*), let (?P<let>[^.]+) be such that (?P<example>[^.]*)\. If not, [^.]*\."
    r"|Let (?P<several>[^.]+) be such that (?P<examples>[^.]*)\."
    r"|Take any [a-z ]+, and call that [a-z ]+ (?P<any>\S+)\."
    r"|(?:Then|Premise (?P<premise>\d+) says that) (?P<then>[^.]*)\."
)


def entails(given, tree):
    trees = [*given, deny(tree)]
    return not FormulaJudge(trees).satisfiable(range(len(trees)))


def join(connective, trees):
    return trees[0] if len(trees) == 1 else (connective, *trees)


def split(text):
    """The members of a list, at the commas and conjunctions that are outside parentheses."""
    members, depth = [""], 0
    for piece in re.split(r"([()]|, | and | or )", text):
        depth += (piece == "(") - (piece == ")")
        if depth == 0 and piece in (", ", " and ", " or "):
            members.append("")
        else:
            members[-1] += piece
    return members


class TraceReader:
    """Fails at the first line that does not rest on those before it.

    `possible` says, of each truth value that the text decides, whether it has a model. `seen` has
    the kinds of line, and `cited` the numbers of the premises that the steps apply.
    """

    def __init__(self, formulas, domain, text):
        self.domain, self.lines = domain, text.split("\n")
        *self.premises, self.hypothesis = map(read, formulas)
        self.named = individuals([*self.premises, self.hypothesis])
        self.possible, self.seen, self.true = {}, set(), set()
        self.cited = set(map(int, re.findall(r"[Pp]remise (\d+)", text)))

    def take(self, pattern, depth=0, kind=None):
        if found := re.fullmatch("  " * depth + rf"(?! ){pattern}", self.lines[0]):
            self.lines.pop(0)
            self.seen.add(kind)
        return found

    def need(self, pattern, depth=0, kind=None):
        found = self.take(pattern, depth, kind)
        assert found, f"{self.lines[0]!r} is not {pattern!r}"
        return found

    def formula(self, text):
        if self.domain is None:
            return read(text)
        try:
            return read(parser_of(self.domain).parse(text))
        except ValueError:
            return read(parser_of(self.domain).parse(re.sub(r"^\((.*)\)$", r"\1", text)))

    def listed(self, text):
        try:
            return list(map(self.formula, split(text)))
        except ValueError:
            return [self.formula(text)]

    def said(self, text):
        """What a list says, as the formulas that are then known."""
        members = self.listed(text)
        is_choice = len(members) > 1 and text[len(split(text)[0]) :].startswith(" or ")
        return [join("∨", members)] if is_choice else members

    def name(self, text):
        return re.sub(r"\W+", "_", text.lower()) if self.domain else text

    def facts(self):
        facts = set()
        while found := self.take(r"(.*)\.", 1):
            for sentence in found[1].split(". "):
                if same := re.fullmatch(r"(.*) are one and the same \w+", sentence):
                    names = itertools.permutations(map(self.name, split(same[1])), 2)
                    facts.update(("atom", "=", *pair) for pair in names)
                    continue
                if re.fullmatch(r"No (other )?two of these names stand for the same \w+", sentence):
                    assert ("other" in sentence) == any(fact[1] == "=" for fact in facts)
                    continue
                if sentence.startswith("It holds that "):
                    facts.update(self.listed(sentence.removeprefix("It holds that ")))
                    continue
                subject, is_, rest = re.fullmatch(r"(\S+) (is (?!not ))?(.*)", sentence).groups("")
                facts.update(self.formula(f"{subject} {is_}{each}") for each in split(rest))
        return facts

    def judge(self):
        while not self.lines[0].startswith(("Therefore", "The proof rests")):
            left, self.world = len(self.lines), list(self.named)
            self.sources = {str(n): [each] for n, each in enumerate(self.premises, 1)}
            self.choices, self.assumed, self.needed, self.stated = [], [], [], {}
            self.known = {}  # Each formula that was shown, with the cases and premises it rests on.
            if self.lines[1].startswith("Consider"):
                self.take(r"Suppose that the hypothesis is (true|false)\.")
            if found := self.take(r"Consider (.*)\.", 0, "stored"):
                if just := re.search("with just (.*), in which", found[1]):
                    self.world = list(map(self.name, split(just[1])))
                assert set(self.named) <= set(self.world)
                self.situation(found[1])
            else:
                self.search()
            assert len(self.lines) < left, self.lines[0]
        if found := self.take(r"The proof rests on these premises: (.*)\."):
            assert set(split(found[1])) == self.grounds - {None}
            self.take(r"Of those, it could do without .*", 0, "spare")
        assert ENDINGS[self.need(r"Therefore (.*)\.")[1]].items() <= self.possible.items()
        assert not self.lines
        return self.possible

    def search(self):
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
            if self.lines[0].startswith("Consider"):
                return
            before = dict(self.known), list(self.world), list(self.choices)
            self.side(found[1] == "true", found[2])
            (self.known, self.world, self.choices), self.assumed = before, []

    def namings(self, text, source):
        claim = self.sources.get(None, [None])[0]
        assert not re.sub(NAMING, "", text).strip()
        for found in re.finditer(NAMING, text):
            if names := found["called"] or found["let"] or found["several"] or found["any"]:
                names = list(map(self.name, split(names)))
                assert set(names).isdisjoint(self.world)
                self.world += names
                self.seen.add("witness" if found["called"] else "choice" if found["let"] else "any")
            if found["called"]:
                self.sources[source].append(witnessed(claim, *names))
                self.choices.append(("→", claim, witnessed(claim, *names)))
            elif found["let"] or found["several"]:
                claim = join("∧", self.said(found["claim"])) if found["let"] else claim
                said = some = join("∧", self.said(found["example"] or found["examples"]))
                assert set(individuals([said])) <= set(self.world), "Somebody was never introduced."
                for name in names:
                    some = ("∃", name, some)
                assert entails([claim], some)
                self.choices.append(("→", claim, said))
                if found["several"]:
                    self.sources[source].append(said)
            elif found["then"]:
                source, trees = found["premise"], self.said(found["then"])
                claim = join("∧", trees)
                assert entails([*self.sources[source], *self.choices], claim)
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
            elif found := re.fullmatch(r"(.*) \(by logic alone\)", member):
                assert entails([], self.formula(found[1]))
                self.stated[self.formula(found[1])] = set()
        trees = self.listed(re.sub(r" \((premise \d+|by logic alone)\)", "", text)) if text else []
        for tree in self.stated.keys() & trees:
            self.known.pop(up_to_variables(tree), None)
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
            sources = set() if found["logic"] else sources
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
                    self.situation(self.need(r"Nothing more is needed\. Take (.*)\.")[1])
                    assert self.possible[truth]
                    return None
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
            assert up_to_variables(self.formula(found[1])) == up_to_variables(deny(tree))
            self.learn([self.formula(found[1])], grounds - {number})

    def impossible(self, grounds, truth):
        self.grounds = grounds
        if self.take("The premises cannot all be true, .*", 0, "inconsistent"):
            assert None not in grounds
            self.possible = {False: False, True: False}
        else:
            self.need(rf"So the hypothesis cannot be {str(truth).lower()}\.", 0, "refuted")
            self.possible[truth] = False

    def situation(self, text):
        changes = self.described(text)
        if text.startswith("the earlier"):
            self.seen.add("changed")
            changes |= {each for each in self.true if set(each[2:]) <= set(self.world)}
        self.true = {each for each in changes if each[0] != "¬" and deny(each) not in changes}
        atoms = [f"{a[1]}({', '.join(a[2:])})" if a[2:] else a[1] for a in self.true]
        atoms = [re.sub(r"^=\((.*), (.*)\)", r"\1 = \2", atom) for atom in atoms]
        ending = "Every premise is true there, and (so is the hypothesis|the hypothesis is false)."
        truth = self.need(ending)[1].startswith("so")
        claims = [*self.premises, self.hypothesis if truth else deny(self.hypothesis)]
        claims += [each for each in (*self.known, *self.assumed) if is_literal(each)]
        assert countermodel_fault(claims, atoms, self.world or ["anyone"]) is None
        self.possible[truth], self.earlier = True, self.world

    def described(self, text):
        if not re.search("with just|^the earlier situation(?!, except)", text):
            found = re.fullmatch(r".*?(?:which|that) (.*?)(, and nothing else holds)?", text)
            return set() if found[1] == "nothing holds" else set(self.listed(found[1]))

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
        super().__init__(formulas, None, text)

    def formula(self, text):
        return read(symbol(self.literals[text]))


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
        reader = TraceReader(formulas, domain, text)
    truth = {
        False: row["verdict"] in ("contradicted", "undetermined"),
        True: row["verdict"] in ("entailed", "undetermined"),
    }
    assert reader.judge().items() <= truth.items()
    return reader
