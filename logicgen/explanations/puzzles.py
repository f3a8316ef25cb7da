"""A worked reply to a puzzle: the steps of the search that `decisions` counts, in plain sentences.

The search sees only the formulas, tries the lowest value first, and goes on after a solution until
no case is left. So a reply never rests on a supposition that happened to be right.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence

from ..errors import LogicgenError, UsageError
from ..logic.puzzles.constraints import AT, BETWEEN
from ..logic.puzzles.search import FIRST_CASE, NO_UNKNOWN, SECOND_CASE, SOLVED
from ..logic.puzzles.solve import Constraint, Constraints
from ..puzzle import Puzzle
from ..strategies.interface import Strategy
from ..strategies.registry import load_strategy
from ..wording.puzzles import listed
from .trace import ExplanationTooLongError

MOST_EFFORT = 5_000
"""The greatest product of decisions and premises that is told."""

Step = tuple[int, int, int]
"""A cause, an unknown and the values that are left to it."""


def is_tellable(puzzle: Puzzle) -> bool:
    return puzzle.decisions * len(puzzle.formulas) <= MOST_EFFORT


def puzzle_reply(puzzle: Puzzle) -> str:
    """The search, with one step a line. Premises are numbered from 1."""
    if not is_tellable(puzzle):
        raise ExplanationTooLongError(
            f"The search for {puzzle.id} has {puzzle.decisions:,} decisions, which is too long to "
            "tell. Use smaller puzzles, or pass --reasoning none."
        )
    constraints = Constraints(puzzle.formulas)
    # A case takes a step to open and one to end, and each step between rules out a value.
    most_steps = (2 * puzzle.decisions + 2) * (2 + sum(map(int.bit_count, constraints.values())))
    solver, found = constraints.search(puzzle.decisions, most_steps)
    if found != 1 or {*constraints.atoms(solver.solutions[0].tolist())} != {*puzzle.solution}:
        raise UsageError(f"The solution of {puzzle.id} does not hold. Run logicgen verify.")
    teller = _Teller(constraints, truth_words(puzzle.strategy))
    return "\n".join(teller.lines(solver.steps[: solver.counts[0]["steps"]].tolist()))


def truth_words(name: str) -> Sequence[tuple[str, str]]:
    """What the strategy of this name calls a false and a true name, each with its plural."""
    with contextlib.suppress(LogicgenError):
        if isinstance(strategy := load_strategy(name), Strategy):
            return strategy.truth_words
    return Strategy.truth_words


def _bits(values: int) -> list[int]:
    return [bit for bit in range(values.bit_length()) if values >> bit & 1]


def _unknowns_of(constraint: Constraint) -> list[int]:
    sizes = {AT: 1, BETWEEN: 3}
    named = (each[2 : 2 + sizes.get(each[0], 2)] for each in constraint.statements)
    return sorted({*itertools.chain.from_iterable(named)})


class _Teller:
    def __init__(self, puzzle: Constraints, truth_words: Sequence[tuple[str, str]]) -> None:
        self._puzzle, self._truth_words = puzzle, truth_words
        self._given = puzzle.values()
        self._values = list(self._given)
        self._cases: list[tuple[int, list[int]]] = []
        """For each open case, its number and the values that were possible before it."""
        self._begun = self._solved_in = 0

    def lines(self, steps: Sequence[Step]) -> Iterator[str]:
        if any(constraint.is_group for constraint in self._puzzle.constraints):
            yield "Whenever a number is taken, I cross it off for the others of the same list."
        for cause, run in itertools.groupby(steps, lambda step: step[0]):
            changes = [step[1:] for step in run]
            if cause == SOLVED:
                yield self._solution()
            elif cause in (FIRST_CASE, SECOND_CASE):
                yield from itertools.starmap(
                    self._suppose if cause == FIRST_CASE else self._go_back, changes
                )
            elif (constraint := self._puzzle.constraints[cause]).is_group:
                for change in changes:
                    yield from self._use_group(constraint, *change)
            else:
                yield self._use(constraint, dict(changes))
        if steps[-1][0] != SOLVED:
            yield "No case is left, so the solution above is the only one."

    def _suppose(self, unknown: int, values: int) -> str:
        self._begun += 1
        self._cases.append((self._begun, list(self._values)))
        self._values[unknown] = values
        within = f", within case {self._cases[-2][0]}" if len(self._cases) > 1 else ""
        return f"Case {self._begun}{within}: suppose that {self._facts([unknown])}."

    def _go_back(self, unknown: int, values: int) -> str:
        number, self._values = self._cases.pop()
        self._values[unknown] = values
        where = f" in case {self._cases[-1][0]}" if self._cases else ""
        if number <= self._solved_in:
            done = f"Case {number} has that solution and no other."
            return f"{done} To look for another{where}, suppose that {self._facts([unknown])}."
        return f"So case {number} is impossible, and{where} {self._facts([unknown])}."

    def _solution(self) -> str:
        self._solved_in = self._begun
        facts = self._facts(range(len(self._puzzle.names)))
        doubt = " That rests on a supposition, so I check the other cases." * bool(self._cases)
        return f"Now all is settled, and every premise holds: {facts}.{doubt}"

    def _use(self, constraint: Constraint, changes: dict[int, int]) -> str:
        known = [x for x in _unknowns_of(constraint) if self._values[x] != self._given[x]]
        premise = f"premise {constraint.premise + 1}"
        opening = f"Since {self._facts(known)}, {premise}" if known else premise.capitalize()
        if not all(changes.values()):
            return f"{opening} cannot hold."
        for unknown, values in changes.items():
            self._values[unknown] = values
        return f"{opening} means that {self._facts(changes)}."

    def _use_group(self, group: Constraint, unknown: int, values: int) -> Iterator[str]:
        """A number that is taken is crossed off silently, unless that settles something."""
        members, premise = _unknowns_of(group), f"premise {group.premise + 1}"
        if not values:
            yield f"Now {self._clash(members, group.allowed, unknown)}, against {premise}."
            return
        lost, self._values[unknown] = self._values[unknown] & ~values, values
        name, number = self._name(unknown), self._numbers_in(values)
        if lost & ~self._taken(members):
            yield f"Of those in {premise}, only {name} can still be at {number}, so it is settled."
        elif values.bit_count() == 1:
            yield f"The others in {premise} leave only {number} for {name}."

    def _taken(self, members: Iterable[int]) -> int:
        return sum({self._values[x] for x in members if self._values[x].bit_count() == 1})

    def _clash(self, members: list[int], numbers: int, unknown: int) -> str:
        """Why a group cannot take its numbers, one each."""
        for bit in _bits(numbers):
            if len(sharing := [x for x in members if self._values[x] == 1 << bit]) > 1:
                return self._facts(sharing)
        if unknown != NO_UNKNOWN and not self._values[unknown] & ~self._taken(members):
            return f"every number that {self._name(unknown)} could have is taken"
        for other in {*members} - {unknown}:
            numbers &= ~self._values[other]
        if unknown == NO_UNKNOWN:
            return f"nothing is left to be at {self._numbers_in(numbers)}"
        return f"only {self._name(unknown)} is left for {self._numbers_in(numbers, 'and')}"

    def _facts(self, unknowns: Iterable[int]) -> str:
        """As in "Ada and Bo are knights, and Cy is a knave", or "tea is at 2 or 3"."""
        names: dict[tuple[str, str], list[str]] = {}
        for unknown in sorted(unknowns):
            names.setdefault(self._state(unknown), []).append(self._name(unknown))
        facts = [
            f"{listed(each)} are {plural}" if len(each) > 1 else f"{each[0]} is {singular}"
            for (singular, plural), each in names.items()
        ]
        if len(facts) > 1 and any(len(each) > 1 for each in names.values()):
            facts[-2] += ","
        return listed(facts)

    def _state(self, unknown: int) -> tuple[str, str]:
        """What is known of an unknown, in the singular and the plural."""
        values, name = self._values[unknown], self._puzzle.unknowns[unknown]
        if name not in self._puzzle.numbered:
            is_helper = unknown >= len(self._puzzle.names)
            return (Strategy.truth_words if is_helper else self._truth_words)[values >> 1]
        lost = self._given[unknown] & ~values
        if 0 < lost.bit_count() < values.bit_count():
            return (f"not at {self._numbers_in(lost)}",) * 2
        return (f"at {self._numbers_in(values)}",) * 2

    def _name(self, unknown: int) -> str:
        return self._puzzle.unknowns[unknown].replace("_", " ")

    def _numbers_in(self, values: int, connective: str = "or") -> str:
        return listed((str(bit + self._puzzle.offset) for bit in _bits(values)), connective)
