"""A reader who judges a search or a full countermodel from its text and the problem alone."""

import itertools
import re

from reply_words import ReplyWords, join, split

from logicgen.rows.formula_checks import countermodel_fault
from logicgen.rows.formula_judge import FormulaJudge
from logicgen.rows.formula_trees import deny, individuals, put, read, up_to_variables

FALSE = ("∧", ("atom", "⊥"), ("¬", ("atom", "⊥")))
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
NAMING = (
    r"Call (?:a counterexample|one such [a-z ]+) (?P<called>[^.]+)\."
    r"|If (?P<claim>[^.]*), let (?P<let>[^.]+) be such that (?P<example>[^.]*)\. If not, [^.]*\."
    r"|Let (?P<several>[^.]+) be such that (?P<examples>[^.]*)\."
    r"|Take any [a-z ]+, say (?P<any>[^.]+)\."
    r"|(?:Then|Premise (?P<premise>\d+) says that) (?P<then>[^.]*)\."
)


def entails(given, tree):
    trees = [*given, deny(tree)]
    return not FormulaJudge(trees).satisfiable(range(len(trees)))


class TraceReader:
    """Fails at the first line that does not rest on those before it.

    `possible` says, of each truth value that the text decides, whether it has a model. `seen` has
    the kinds of line, and `cited` the numbers of the premises that the steps apply.
    """

    ending = r"The hypothesis is (true|false) there\."

    def __init__(self, formulas, domain, text, words=None):
        *self.premises, self.hypothesis = map(read, formulas)
        self.words, self.lines = words or ReplyWords(domain, self.hypothesis), text.split("\n")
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

    def facts(self):
        facts = set()
        while found := self.take(r"(.*)\.", 1):
            for sentence in found[1].split(". "):
                if same := re.fullmatch(r"(.*) are one and the same \w+", sentence):
                    names = itertools.permutations(map(self.words.name, split(same[1])), 2)
                    facts.update(("atom", "=", *pair) for pair in names)
                    continue
                if re.fullmatch(r"No (other )?two of these names stand for the same \w+", sentence):
                    assert ("other" in sentence) == any(fact[1] == "=" for fact in facts)
                    continue
                facts.update(self.words.listed(re.fullmatch("It holds that (.*)", sentence)[1]))
        return facts

    def judge(self):
        while not self.lines[0].startswith(("Therefore", "The proof rests")):
            left, self.world = len(self.lines), list(self.named)
            self.sources = {str(n): [each] for n, each in enumerate(self.premises, 1)}
            self.choices, self.assumed, self.stated = [], [], {}
            self.known = {}  # Each formula that was shown, with the cases and premises it rests on.
            if self.lines[1].startswith("Consider"):
                self.take(r"Suppose that the hypothesis is (true|false)\.")
            if found := self.take(r"Consider (.*)\.", 0, "stored"):
                if just := re.search("with just (.*), in which", found[1]):
                    self.world = list(map(self.words.name, split(just[1])))
                assert set(self.named) <= set(self.world)
                self.situation(found[1])
            else:
                self.search()
            assert len(self.lines) < left, self.lines[0]
        if found := self.take(r"The proof rests on these premises: (.*)\."):
            numbers = split(found[1])
            assert self.grounds is None or set(numbers) == self.grounds - {None}
            assert entails([self.premises[int(n) - 1] for n in numbers], self.hypothesis)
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
                names = list(map(self.words.name, split(names)))
                assert set(names).isdisjoint(self.world)
                self.world += names
                self.seen.add("witness" if found["called"] else "choice" if found["let"] else "any")
            if found["called"]:
                self.sources[source].append(witnessed(claim, *names))
                self.choices.append(("→", claim, witnessed(claim, *names)))
            elif found["let"] or found["several"]:
                claim = join("∧", self.words.said(found["claim"])) if found["let"] else claim
                said = some = join("∧", self.words.said(found["example"] or found["examples"]))
                assert set(individuals([said])) <= set(self.world), "Somebody was never introduced."
                for name in names:
                    some = ("∃", name, some)
                assert entails([claim], some)
                self.choices.append(("→", claim, said))
                if found["several"]:
                    self.sources[source].append(said)
            elif found["then"]:
                source, trees = found["premise"], self.words.said(found["then"])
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
        noted = self.words.noted(text) if text else []
        for place, (tree, note) in enumerate(noted):
            if note is not None or not (tree in self.stated or up_to_variables(tree) in self.known):
                note = next((each for _, each in noted[place:] if each is not None), 0)
                assert entails([*self.sources[str(note)], *self.choices] if note else [], tree)
                self.stated[tree] = {str(note)} if note else set()
        trees = [tree for tree, _ in noted]
        for tree in self.stated.keys() & trees:
            self.known.pop(up_to_variables(tree), None)
            self.learn([tree], self.stated[tree])
        assert all(up_to_variables(tree) in self.known for tree in trees), f"Not shown: {text}"
        return trees, set().union(*(self.known[up_to_variables(tree)] for tree in trees))

    def steps(self, depth):
        """The grounds of a contradiction, if they reach one."""
        while True:
            if found := self.take(r"It does no harm to assume that (.*)\.", depth, "assumed"):
                # These are not known, so no step may rest on them.
                self.assumed = [*self.assumed, *self.words.listed(found[1])]
                continue
            if not (found := self.take(STEP, depth)):
                return None
            sources = set(split(found["premises"])) if found["premises"] else {None}
            sources = set() if found["logic"] else sources
            self.seen.update(["several"] * (len(sources) > 1))
            given, grounds = self.reasons(found["since"] or "")
            given += [tree for source in sources for tree in self.sources[source]]
            result = self.words.listed(found["so"])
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
                    (int(found[1]), self.words.formula(found[2]), dict(self.known), self.assumed)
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
            assert entails([], ("↔", self.words.formula(found[1]), deny(tree)))
            self.learn([self.words.formula(found[1])], grounds - {number})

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
        truth = "false" not in self.need(self.ending)[0]
        claims = [*self.premises, self.hypothesis if truth else deny(self.hypothesis)]
        claims += [each for each in (*self.known, *self.assumed) if is_literal(each)]
        world = list(self.world or ["anyone"])
        judge = FormulaJudge(claims)
        assert countermodel_fault(judge, judge.formulas, atoms, world) is None
        self.possible[truth] = True

    def described(self, text):
        if "with just" not in text:
            found = re.fullmatch(r".*?(?:which|that) (.*?)(, and nothing else holds)?", text)
            return set() if found[1] == "nothing holds" else set(self.words.listed(found[1]))
        return self.facts()


class ClauseWords(ReplyWords):
    def __init__(self, wording):
        super().__init__(None, None)
        self.literals = {phrase: literal for literal, phrase in wording.phrases().items()}

    def formula(self, text):
        if text not in self.literals:
            raise ValueError(text)
        return read(symbol(self.literals[text]))


class ClauseTraceReader(TraceReader):
    ending = r"Every premise is true there, and (so is the hypothesis|the hypothesis is false)\."

    def __init__(self, row, wording, text):
        clauses = [*row["premise_clauses"], row["hypothesis_clause"]]
        formulas = [" ∨ ".join(map(symbol, clause)) for clause in clauses]
        super().__init__(formulas, None, text, ClauseWords(wording))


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
