"""A reader who judges a reply about formulas, with a solver that the narrator does not use.

A step must follow from what it cites, a dead end must not follow from all the premises, and an
example must fix the hypothesis's value and extend to a model of the premises.
"""

import copy
import itertools
import re
from dataclasses import dataclass, field

from reply_words import SOMEBODY, join, members, split
from trace_reader import FALSE, ClauseTraceReader, TraceReader, entails, is_literal

from logicgen.rows.formula_trees import deny, individuals

SINCE = r"(?:Since (?P<since>.*?), )?"
STEP = (
    rf"(?:{SINCE}(?:[Pp]remise (?P<premise>\d+) shows|it follows|Logic alone shows) that"
    r"|By premise (?P<by>\d+),|(?P<next>So)(?: by premise (?P<next_by>\d+),)?)"
    r" (?P<so>[^.]*)\.(?: But (?P<but>.*): a contradiction\.)?"
)
WOULD = (
    rf"{SINCE}(?:(?:[Pp]remise (?P<premise>\d+) would show|[Ii]t would follow) that (?P<what>.*)"
    r"|[Tt]hat would follow(?: from premise (?P<next_by>\d+))?"
    r"|[Tt]he hypothesis would be (?P<value>true|false)) if (?!and only)(?P<needs>.*)\."
)
DEAD_END = r"(?:(?:But n|N)othing shows|Nor does anything show) (?:this|that (.*))\."
MISREADINGS = {
    "converse": r"Although (?P<known>.*), premise (?P<premise>\d+) only goes the other way\.",
    "inverse": r"Premise (?P<premise>\d+) does not apply, since (?P<known>.*)\.",
    "not enough": r"Premise (?P<premise>\d+) does not show it, even though (?P<known>.*)\.",
}
EXAMPLE = (
    r"(?:(?:The hypothesis can|It can also) be (true|false):|For a counterexample,)"
    r" say (?:instead )?that (.*?)"
    r"(, with the rest as the premises require)?\."
)


@dataclass
class Scope:
    names: list
    """Everybody who has been introduced."""
    known: list = field(default_factory=list)
    assumed: list = field(default_factory=list)
    """The suppositions, and what the witnesses do."""


class ReplyReader(TraceReader):
    """Where the text is the solver's own search instead, `seen` has "search"."""

    def search(self):
        """Each value of the hypothesis may be settled by a reply or by the solver's search."""
        kept = ("lines", "possible", "seen", "known", "world", "choices", "stated")
        before = copy.deepcopy({name: vars(self)[name] for name in kept})
        sides = [n for n, line in enumerate(self.lines) if "Suppose that the hypothesis is" in line]
        readers = [self.reply, self.solvers_search] if sides else [self.reply]
        errors = []
        for end, reader in itertools.product([None, *filter(None, sides)], readers):
            try:
                return self.read_up_to(end, reader)
            except (AssertionError, ValueError) as error:
                errors.append(error)
                vars(self).update(copy.deepcopy(before))
        raise errors[len(readers) - 1]

    def read_up_to(self, end, reader):
        lines = list(self.lines)
        if end:
            self.lines = [*lines[:end], "Therefore"]
        reader()
        if end:
            assert self.lines == ["Therefore"], self.lines[0]
            self.lines = lines[end:]
        assert len(self.lines) < len(lines), self.lines[0]
        assert not re.match("The premises cannot|So the hypothesis cannot| ", self.lines[0])

    def solvers_search(self):
        self.seen.add("search")
        super().search()

    def reply(self):
        self.scope, self.last, self.needs, self.guards = Scope(list(self.named)), [], [], {}
        self.examples, self.grounds, self.wanted = {}, None, []
        self.opening()
        if self.block(0) == [FALSE]:
            self.need("The premises cannot all be true, .*", 0, "inconsistent")
            self.possible = {False: False, True: False}
        for truth in (False, True):
            if self.is_known(deny(self.hypothesis) if truth else self.hypothesis):
                self.possible[truth] = False
        while found := self.take(EXAMPLE, 0, "example"):
            assert found[3] or self.examples, "The first example says what is left unsaid."
            self.example(found[1] == "true", found[2])

    def opening(self):
        pattern = r"(?:We know that (.*)\. |The facts about (.*) are in premises (.*)\. )?"
        if found := self.take(
            rf"{pattern}We need to know whether (?:it is true that )?(.*)\.", 0, "opening"
        ):
            self.recall(found[1])
            for number in split(found[3]) if found[3] else ():
                about = {self.words.name(name) for name in split(found[2])}
                premise = self.premises[int(number) - 1]
                assert about & {*individuals([premise])} or premise[0] == "∀"
            for text, sign in zip(found[4].split(", or whether "), "+-", strict=False):
                asked = self.hypothesis if sign == "+" else deny(self.hypothesis)
                assert entails([], ("↔", asked, join("∧", self.words.said(text))))

    def is_known(self, tree):
        known = self.scope.known
        if all(each in known for each in members(tree)):
            return True
        others = (each for each in known if not is_plain(each))
        return not is_plain(tree) and any(entails([], ("↔", each, tree)) for each in others)

    def learn_all(self, trees):
        assert set(individuals(trees)) <= set(self.scope.names), "Somebody was never introduced."
        self.scope.known += [*trees, *(each for tree in trees for each in members(tree))]
        self.last = trees

    def premise(self, *numbers):
        return [self.premises[int(number) - 1] for number in numbers if number]

    def recall(self, text):
        """What a list cites. Each member was shown, or the next note names a premise for it."""
        noted, last = self.words.noted(text) if text else [], self.last
        for place, (tree, note) in enumerate(noted):
            if note is not None or not (tree in self.stated or self.is_known(tree)):
                later = (each for _, each in noted[place:] if each is not None)
                assert entails(self.premise(next(later, 0)), tree), f"Not shown: {text}"
                self.stated[tree] = set()
            self.learn_all([tree])
        self.last = last
        return [tree for tree, _ in noted]

    def block(self, depth):
        """Follow the lines at this depth, and return what the last of them states."""
        kinds = (self.meeting, self.cases, self.breaking, self.step)
        while self.last != [FALSE] and any(kind(depth) for kind in kinds):
            pass
        return self.last

    def step(self, depth):
        if found := self.take(r"We know that ([^.]*)\.", depth):
            self.last = self.recall(found[1])
        elif found := self.take(STEP, depth, "step"):
            result = self.words.said(found["so"])
            given = self.premise(found["premise"], found["by"], found["next_by"])
            given += self.recall(found["since"])
            given += [*self.last, *self.guards.get(result[0], ())] if found["next"] else []
            assert entails(given, join("∧", result)), found[0]
            if found["but"]:
                assert entails([*result, *self.recall(found["but"])], FALSE)
                self.seen.add("clash")
            self.learn_all([FALSE] if found["but"] else result)
        return bool(found)

    def breaking(self, depth):
        """Whether the next line says what is needed or missing. It proves nothing, but is so."""
        everything = [*self.premises, *self.scope.assumed]
        if found := self.take(WOULD, depth, "would"):
            what = found["what"] or (found["value"] and f"the hypothesis is {found['value']}")
            (goal,) = [join("∧", self.words.said(what))] if what else self.needs
            self.guards[goal], self.needs = (
                self.recall(found["since"]),
                self.words.listed(found["needs"]),
            )
            self.wanted += self.needs
            assert set(individuals([goal, *self.needs])) <= set(self.scope.names)
            rule = self.premise(found["premise"], found["next_by"])
            assert entails([*rule, *self.guards[goal], *self.needs], goal), found[0]
        elif found := self.take(DEAD_END, depth, "dead end"):
            (self.missing,) = [join("∧", self.words.said(found[1]))] if found[1] else self.needs
            assert not entails(everything, self.missing), found[0]
        elif found := self.take(r"But (.*)\.", depth, "denied"):
            (fact,) = self.recall(found[1])
            assert any(entails([fact, need], FALSE) for need in reversed(self.wanted))
        elif not (found := self.take(r"Can we show instead that the hypothesis is \w+\?", depth)):
            return self.misreading(depth)
        self.last = []
        return True

    def misreading(self, depth):
        if found := self.take(r"It is not enough that (.*)\.", depth, "look-alike"):
            assert not entails(self.recall(found[1]), self.missing)
            return True
        for kind, pattern in MISREADINGS.items():
            if found := self.take(pattern, depth, kind):
                rule, known = self.premise(found["premise"]), self.recall(found["known"])
                assert entails([*rule, self.missing], join("∧", known))
                assert not entails([*rule, *known], self.missing)
                return True
        return False

    def meeting(self, depth):
        """Whether the next line brings in an individual."""
        pattern = r"(?:We know that (.*)\. )?Take (such )?an? (.*?)(?: as in premise (\d+))?"
        if found := self.take(rf"{pattern}, say ([^.]*)\.(?: Then (.*)\.)?", depth, "witness"):
            facts = self.words.sort(found[3], found[5])
            facts += self.words.listed(found[6]) if found[6] else []
            given = self.recall(found[1]) or self.last if found[2] else self.premise(found[4])
            name = self.introduce(found[5])
            assert entails(given, ("∃", name, join("∧", facts))), found[0]
            self.scope.assumed += facts
            self.learn_all(facts)
        elif found := self.take(r"Take any (.*?), say (.*?)(?:, and suppose that (.*))?\.", depth):
            facts = self.words.sort(found[1], found[2])
            facts += self.words.listed(found[3]) if found[3] else []
            if facts or self.lines[0].startswith("  " * depth + " "):
                self.seen.add("any")
                self.conclude([self.inner(depth, facts, found[2])], depth, "So")
            else:
                self.introduce(found[2])
        return bool(found)

    def introduce(self, text):
        name = self.words.name(text)
        assert name not in self.scope.names
        self.scope.names.append(name)
        return name

    def cases(self, depth):
        given, shown = self.last, []
        while found := self.take(rf"Suppose {'instead ' * bool(shown)}that ([^.]*)\.", depth):
            shown.append(self.inner(depth, self.words.said(found[1])))
        if shown[1:]:
            assert self.conclude([*given, *shown], depth, "In each case,")
            self.seen.add("cases")
        elif shown:
            self.conclude(shown, depth, "So")
            self.seen.add("supposed")
        return bool(shown)

    def inner(self, depth, supposed, taken=None):
        """Follow a scope, and return what it shows once it is closed."""
        outer, self.scope = self.scope, copy.deepcopy(self.scope)
        arbitrary = [self.introduce(taken)] if taken else []
        self.scope.assumed += supposed
        self.learn_all(supposed)
        shown = join("∧", self.block(depth + 1) or [deny(FALSE)])
        for name in set(self.scope.names) - {*outer.names, *arbitrary}:
            shown = ("∃", name, shown)
        shown = ("→", join("∧", supposed), shown) if supposed else shown
        self.scope, self.last = outer, []
        return ("∀", *arbitrary, shown) if arbitrary else shown

    def conclude(self, given, depth, opening):
        if found := self.take(rf"{opening} (?!by premise)([^.]*)\.", depth):
            self.learn_all(self.words.said(found[1]))
            assert entails(given, join("∧", self.last)), found[0]
        return bool(found)

    def example(self, truth, text):
        facts, closing = [], []
        nobody = rf"(?:nobody|no {self.words.kind}|nobody else|no other {self.words.kind})"
        for clause in text.split(", and that "):
            if found := re.fullmatch(rf"there is {nobody} but (.*)", clause):
                names = map(self.words.name, split(found[1]))
                closing.append(("∀", SOMEBODY, join("∨", [same(SOMEBODY, n) for n in names])))
            elif re.fullmatch("no (other )?two of those named are the same", clause):
                pairs = itertools.combinations(individuals([*facts, *closing]), 2)
                equalities = (same(*pair) for pair in pairs)
                closing += [deny(each) for each in equalities if not entails(facts, each)]
            elif found := re.fullmatch(rf"{nobody} (?!else)(.*)|(\w+)\({nobody}\)", clause):
                atom = self.words.about(found[1]) if found[1] else ("atom", found[2], SOMEBODY)
                those = [same(SOMEBODY, n[2]) for n in facts if n[:2] == atom[:2]]
                assert bool(those) == bool(re.search("nobody else|no other", clause))
                closing.append(("∀", SOMEBODY, join("∨", [deny(atom), *those])))
            else:
                facts += self.words.listed(clause)
        assert all(is_literal(each) for each in facts)
        claim = self.hypothesis if truth else deny(self.hypothesis)
        assert entails([*facts, *closing], claim), text
        assert not entails([*self.premises, *self.scope.assumed, *facts, *closing], FALSE), text
        self.possible[truth], self.examples[truth] = True, facts


def same(one, other):
    return ("atom", "=", one, other)


def is_plain(tree):
    """Whether there is just one way to write it."""
    return is_literal(tree) and (tree[1] if tree[0] == "¬" else tree)[1] != "="


def read_trace(row, wording, text):
    """The reader, once it has followed the text to what the row's verdict allows."""
    if "premise_clauses" in row:
        reader = ClauseTraceReader(row, wording, text)
    else:
        domain = None if wording.pack == "symbolic" else wording.domain(row["domain"])
        formulas = [*row["premise_formulas"], row["hypothesis_formula"]]
        reader = ReplyReader(formulas, domain, text)
    truth = {
        False: row["verdict"] in ("contradicted", "undetermined"),
        True: row["verdict"] in ("entailed", "undetermined"),
    }
    assert reader.judge().items() <= truth.items()
    return reader
