"""A problem as the numbered ground clauses, called lines, on which a search works."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..logic.formulas.instances import Clause, Grounder, conjuncts, symbols_in
from ..logic.formulas.tree import Formula, negated
from ..logic.glucose import NO_DEADLINE, Deadline
from ..problem import Problem

HYPOTHESIS = -1
"""The owner of a line that comes from the supposition about the hypothesis."""
LOGIC = -2
"""The owner of a line that holds by logic alone, or by the choice of a witness."""


class Naming(NamedTuple):
    """New individuals. If `claim`, such as ∃x … or ¬∀x …, holds, then so does `example`."""

    owner: int
    names: Sequence[str]
    claim: Formula
    example: Formula
    is_asserted: bool
    """Whether the owner states the claim outright."""


class Side(NamedTuple):
    """What is added to the premises' lines if the hypothesis has one truth value."""

    own: Sequence[int]
    """The lines of the hypothesis, or of its denial."""
    instances: Sequence[int]
    """The lines that say what the premises say of this side's individuals."""
    individuals: Sequence[str]
    """Its witnesses, or else one arbitrary individual if the world would be empty."""
    witnesses: Sequence[Naming]


class Lines:
    """The lines of the premises at `places`, by default all, and of each side in `truths`.

    One round of grounding must decide the problem. Witnesses take the unused ones of `names`,
    and then w1, w2 and so on.
    """

    def __init__(
        self,
        problem: Problem,
        names: Iterable[str] = (),
        truths: Sequence[bool] = (False,),
        places: Sequence[int] | None = None,
        deadline: Deadline = NO_DEADLINE,
    ) -> None:
        grounder = Grounder(problem.formulas, names, deadline=deadline)
        self.deadline, premises = deadline, dict(enumerate(problem.premises))
        if places is not None:
            premises = {place: premises[place] for place in sorted(places)}
            named = dict(symbols_in([*premises.values(), problem.hypothesis]))
            grounder.individuals = [name for name in grounder.individuals if name in named]
        self.clauses: list[Clause] = []
        """No line holds an atom twice."""
        self.owners: list[int] = []
        """For each line, the place of its premise, or else HYPOTHESIS or LOGIC."""
        self.formulas = grounder.numbers.formulas
        """What each literal stands for."""
        self.works_back = grounder.has_terms
        """With individuals, deriving all that follows for each of them would be wasteful."""
        self.witnesses = _namings(grounder, premises.items())
        shared = _ground(grounder, premises.items(), may_be_empty=True)
        self.individuals, groups = grounder.individuals, {}
        for truth in truths:
            side, since = grounder.fork(), len(self.individuals)
            claim = problem.hypothesis if truth else negated(problem.hypothesis)
            witnesses = _namings(side, [(HYPOTHESIS, claim)])
            own = _ground(side, [(HYPOTHESIS, part) for part in conjuncts(claim)])
            is_larger = grounder.has_terms and (since == 0 or len(side.individuals) > since)
            instances = _ground(side, premises.items(), since) if is_larger else []
            groups[truth] = own, instances, side.individuals[since:], witnesses
        self._idle = self._never_stated(shared, *(g for each in groups.values() for g in each[:2]))
        self.premises = self._add(shared)
        self.sides = {
            truth: Side(self._add(own), self._add(instances), individuals, witnesses)
            for truth, (own, instances, individuals, witnesses) in groups.items()
        }

    def _never_stated(self, *groups: Iterable[tuple[int, Clause]]) -> set[int]:
        """The denials of relations that no clause states. A rule that needs one never applies."""
        if not self.works_back:
            return set()
        held = {literal for group in groups for _, clause in group for literal in clause}
        return {-n for n, formula in self.formulas.items() if formula.terms[1:] and n not in held}

    def _add(self, group: Iterable[tuple[int, Clause]]) -> range:
        """Make lines of those clauses that could be false, and return their numbers."""
        start = len(self.clauses)
        for owner, clause in group:
            self.deadline.check()
            atoms = len(set(map(abs, clause)))
            literals = clause if atoms == len(clause) else tuple(dict.fromkeys(clause))
            if atoms == len(literals) and (owner == HYPOTHESIS or self._idle.isdisjoint(clause)):
                self.clauses.append(literals)
                self.owners.append(owner)
        return range(start, len(self.clauses))


def _namings(grounder: Grounder, formulas: Iterable[tuple[int, Formula]]) -> list[Naming]:
    return [
        Naming(owner, [name], claim, example, is_asserted)
        for owner, formula in (formulas if grounder.has_terms else ())
        for name, claim, example, is_asserted in grounder.name_witnesses(formula)
    ]


def _ground(
    grounder: Grounder,
    formulas: Iterable[tuple[int, Formula]],
    since: int | None = None,
    *,
    may_be_empty: bool = False,
) -> list[tuple[int, Clause]]:
    """The clauses of the formulas, each with its owner."""
    return [
        (owner, clause)
        for owner, formula in formulas
        for clause in grounder.clauses(formula, since, may_be_empty=may_be_empty)
    ]
