"""The rules of a proof. Each step keeps the set of suppositions on which it rests, as in Lemmon.

Every accepted step follows from the premises together with what it rests on. A step that names a
witness w also rests on the choice of w. That choice is dropped once no step in play mentions w.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..logic.formulas.tree import ALL, AND, FALSE, IF, IFF, SOME, Formula, negated, subformulas
from ..problem import Problem, names_in
from .prover import Prover, as_count, quantified
from .size import outline, rules_in
from .steps import BadStepError, Step

MOST_CITED = 4
MOST_RULES = 4
"""This is enough for a premise with three options and a case for each."""
MOST_ATOMS = 32
MOST_STEP_WORK, MOST_WORK = 10_000, 500_000
_MOST_ARBITRARY = 4

_Range = tuple[int, int]


class Line(NamedTuple):
    """A step that has been accepted, or a closed supposition."""

    claim: Formula
    rules: int
    rests: frozenset[int]
    """The places of suppositions, and of steps that name a witness."""


class Deduction:
    """The steps of one proof that have been accepted so far."""

    def __init__(self, problem: Problem) -> None:
        self.lines: list[Line] = []
        self.suppositions: set[int] = set()
        self._problem, self._prover = problem, Prover(MOST_STEP_WORK, MOST_WORK)
        self._places: dict[str, int] = {}
        self._named = set(problem.individuals)
        self._seen = set(self._named)
        self._new_names: list[set[str]] = []
        """For each line, its individuals that the problem does not name."""
        self._witnesses: dict[int, Sequence[str]] = {}

    def add(self, number: str, step: Step) -> None:
        """Accept the step, or raise BadStepError."""
        if number in self._places:
            raise BadStepError("has the number of an earlier step")
        place, names = len(self.lines), names_in(step.claim)
        fresh = [name for name in names if name not in self._seen]
        # In r(c, w1), with both names new, c may be arbitrary and w1 its witness.
        choices = [[name for name in fresh if re.fullmatch(r"w\d+", name)], fresh]
        counts = {tuple(each): as_count(step.claim, each) for each in choices if each}
        count = None if step.supposed else next(filter(None, counts.values()), None)
        rules = self._rules(count or step.claim)
        self._new_names[place:] = [set(names) - self._named]
        if step.supposed:
            self.suppositions.add(place)
            rests = frozenset([place])
        else:
            examples = {n: each or quantified(SOME, n, step.claim) for n, each in counts.items()}
            rests = self._justify(step, examples)
        self.lines.append(Line(step.claim, rules, rests))
        self._places[number] = place
        self._seen.update(names)

    def finish(self) -> None:
        """Raise BadStepError unless the last step is the hypothesis, with no open supposition."""
        for place in sorted(self.lines[-1].rests & self.suppositions):
            number = list(self._places)[place]
            raise BadStepError(f"is the last, but still rests on the supposition in step {number}")
        # A stronger statement will not do, since that could be a mere copy of the premises.
        pair = self.lines[-1].claim, self._problem.hypothesis
        if pair[0] != pair[1] and not self._prover.follows(Formula(IFF, parts=pair), []):
            raise BadStepError("is the last, but does not state the hypothesis")

    @functools.cached_property
    def _outlines(self) -> set[Formula]:
        """Those of the problem's parts, of their denials, and of "if there is one, w is one"."""
        parts = [part for formula in self._problem.formulas for part in subformulas(formula)]
        outlines = {outline(each) for part in parts for each in (part, negated(part))}
        return outlines | {Formula(IF, parts=(each, each)) for each in outlines}

    def _rules(self, claim: Formula) -> int:
        """The rules that a claim holds. A part of the problem is always allowed, as one at most."""
        atoms = sum(not part.parts for part in subformulas(claim))
        rules = rules_in(claim) if atoms <= MOST_ATOMS else None
        if rules in (0, 1):
            return rules
        if outline(claim) in self._outlines:
            return 1
        if rules is None or rules > MOST_RULES:
            raise BadStepError(f"holds more than {MOST_RULES} rules or {MOST_ATOMS} atoms")
        return rules

    def _justify(self, step: Step, examples: Mapping[tuple[str, ...], Formula]) -> frozenset[int]:
        """What the step rests on, by the first reading of its citations that makes it follow.

        Each example says that some new names exist. If only that follows, they are witnesses.
        """
        if len(step.premises) > 1:
            raise BadStepError("cites more than one premise")
        for number in step.premises:
            if not 0 < number <= len(self._problem.premises):
                raise BadStepError(f"cites premise {number}, which does not exist")
        premises = [self._problem.premises[number - 1] for number in step.premises]
        fault = ""
        for ranges in self._readings(step.cited):
            if len(ranges) > MOST_CITED:
                fault = fault or f"cites more than {MOST_CITED} steps"
                continue
            cited = [self._conditional(*each) for each in ranges]
            if len(premises) + sum(line.rules for line in cited) > MOST_RULES:
                fault = fault or f"cites more than {MOST_RULES} rules in all"
                continue
            fault = "does not follow from what it cites"
            given = [*premises, *map(self._generalized, cited)]
            given += (each for each in map(self._of_some, cited) if each.operator == ALL)
            rests = frozenset().union(*(line.rests for line in cited))
            if not self._prover.follows(step.claim, given, or_no=bool(examples)):
                shown = (n for n, each in examples.items() if self._prover.follows(each, given))
                if not (fresh := next(shown, None)):
                    continue
                self._witnesses[len(self.lines)] = fresh
                rests |= {len(self.lines)}
            return self._without_spent_witnesses(rests)
        raise BadStepError(fault)

    def _readings(self, cited: Sequence[tuple[str, str]]) -> list[list[_Range]]:
        """The ways to read the citations, each as a list of ranges of places.

        As written, a range from a supposition closes it, and any other range lists its steps. But
        "steps 3, 5" may mean "steps 3-5", citing a contradiction may mean closing its supposition,
        and a range from a supposition may be a mere list too.
        """
        for number in (number for each in cited for number in each if number not in self._places):
            raise BadStepError(f"cites step {number}, which is not an earlier step")
        ranges = [(self._places[first], self._places[last]) for first, last in cited]
        written = _listed(ranges, keep=self.suppositions)
        meant = list(written)
        for _, end in written[: 2 * MOST_CITED] if all(a == b for a, b in written) else ():
            start = max(self.lines[end].rests & self.suppositions, default=end)
            if start < end and ((start, start) in written or self.lines[end].claim == FALSE):
                meant = [each for each in meant if each not in ((start, start), (end, end))]
                meant.append((start, end))
        readings = [meant, written, _listed(ranges, keep=set())]
        return [each for place, each in enumerate(readings) if each not in readings[:place]]

    def _conditional(self, first: int, last: int) -> Line:
        """The line that says that the suppositions in the range imply its last step."""
        end = self.lines[last]
        self._prover.spend(len(end.rests))
        closed = [p for p in sorted(end.rests & self.suppositions) if first <= p and first < last]
        if not closed:
            return end
        lines = [*(self.lines[place] for place in closed), end]
        condition = Formula(AND, parts=tuple(line.claim for line in lines[:-1]))
        claim = Formula(IF, parts=(condition, end.claim))
        return Line(claim, max(1, sum(line.rules for line in lines)), end.rests.difference(closed))

    def _generalized(self, line: Line) -> Formula:
        """The line's claim, said of everyone in place of each name of which nothing is supposed."""
        fixed = self._named.union(self._new_names[-1], *(self._new_names[p] for p in line.rests))
        arbitrary = [name for name in names_in(line.claim) if name not in fixed]
        return quantified(ALL, arbitrary[:_MOST_ARBITRARY], line.claim)

    def _of_some(self, line: Line) -> Formula:
        """`_generalized`, with ∃ for each witness that is spent: r(c, w1) gives ∀c ∃w1 r(c, w1)."""
        kept = self._without_spent_witnesses(line.rests)
        spent = [name for place in line.rests - kept for name in self._witnesses[place]]
        if not (spent := [name for name in names_in(line.claim) if name in spent]):
            return Formula(AND)
        return self._generalized(Line(quantified(SOME, spent, line.claim), line.rules, kept))

    def _without_spent_witnesses(self, rests: frozenset[int]) -> frozenset[int]:
        """Drop each choice of a witness that neither this step nor a later one in `rests` names."""
        spoken, kept = set(self._new_names[-1]), []
        for place in sorted(rests, reverse=True):
            if place not in self._witnesses or not spoken.isdisjoint(self._witnesses[place]):
                spoken |= self._new_names[place]
                kept.append(place)
        return frozenset(kept)


def _listed(ranges: Sequence[_Range], keep: set[int]) -> list[_Range]:
    """The ranges, with each that starts outside `keep` split into single steps, up to the limit."""
    listed = []
    for first, last in ranges:
        singles = [(place, place) for place in range(first, last + 1)[: MOST_CITED + 1]]
        listed += [(first, last)] if first in keep else singles
    return list(dict.fromkeys(listed))
