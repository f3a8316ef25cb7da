"""From the formulas of a puzzle to its constraints, and to its solutions."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UsageError
from ...jit import jit
from .constraints import (
    AT,
    MOST_VALUES,
    Solver,
    add_constraint,
    add_statement,
    add_unknown,
    new_solver,
)
from .search import search
from .syntax import MOST_PARTS, Count, Rule, Statement, parse

MOST_DECISIONS = 10_000_000
TRUE_OR_FALSE = 0b11
_parse = functools.lru_cache(maxsize=4096)(parse)


class Constraint(NamedTuple):
    statements: list[tuple[int, int, int, int, int, int]]
    """The arguments of `add_statement`."""
    allowed: int
    premise: int
    is_group: bool = False


class Constraints:
    """A puzzle as the search takes it, with one constraint for each premise that is not too large.

    The unknowns are the names in rules, in order, and then the bare names, sorted. After those
    come helpers, each of which is true exactly if a part of a large formula is.
    """

    def __init__(self, formulas: Sequence[str]) -> None:
        premises = [_parse(formula) for formula in formulas]
        rules = [premise for premise in premises if isinstance(premise, Rule)]
        self.offset = min((rule.values.start for rule in rules), default=0)
        """The number that the value 0 stands for."""
        self.numbered: dict[str, int] = {}
        """The values of each name that has a rule."""
        for rule in rules:
            for name in rule.names:
                self.numbered[name] = self.numbered.get(name, -1) & self._values_of(rule)
        self.names = list(dict.fromkeys(itertools.chain.from_iterable(map(_names_in, premises))))
        self.unknowns = [
            *self.numbered,
            *sorted({*self.names} - {*self.numbered}),
        ]
        self._numbers = {name: number for number, name in enumerate(self.unknowns)}
        self.constraints: list[Constraint] = []
        for place, premise in enumerate(premises):
            self._add(place, premise)

    def search(self, limit: int = MOST_DECISIONS, most_steps: int = 0) -> tuple[Solver, int]:
        """The solver after a search for two solutions, and what the search returned."""
        statements = [each for constraint in self.constraints for each in constraint.statements]
        heads = [(len(c.statements), c.allowed, c.is_group) for c in self.constraints]
        solver = new_solver(len(self.unknowns), len(heads), len(statements), most_steps)
        values = np.array(self.values(), np.int64)
        tables = np.array(heads, np.int64).reshape(-1, 3), np.array(statements, np.int64)
        found = _search(solver, values, tables[0], tables[1].reshape(-1, 6), limit)
        return solver, found if values.all() else 0

    def values(self) -> list[int]:
        """What each unknown may be at the start."""
        return [*self.numbered.values()] + [TRUE_OR_FALSE] * (
            len(self.unknowns) - len(self.numbered)
        )

    def atoms(self, solution: Sequence[int]) -> list[str]:
        """The true atoms, by the first appearance of their names."""
        values = {name: solution[self._numbers[name]] for name in self.names}
        return [
            f"{name} = {value + self.offset}" if name in self.numbered else name
            for name, value in values.items()
            if value or name in self.numbered
        ]

    def _values_of(self, rule: Rule) -> int:
        if rule.values.stop - self.offset > MOST_VALUES:
            raise UsageError(f"The rules of a puzzle span over {MOST_VALUES} numbers. Use fewer.")
        return (1 << len(rule.values)) - 1 << rule.values.start - self.offset

    def _add(self, place: int, premise: Count | Statement | Rule) -> None:
        if not isinstance(premise, Rule):
            count = premise if isinstance(premise, Count) else Count((premise,), 0b10, "")
            weighted, truths = self._table(place, count, MOST_VALUES)
            statements = [(*self._statement(each), weight) for each, weight in weighted]
            allowed = sum(truth << total for total, truth in enumerate(truths))
            self.constraints.append(Constraint(statements, allowed, place))
        elif premise.is_group:
            members = [(AT, 1, self._numbers[name], 0, 0, 0) for name in premise.names]
            self.constraints.append(Constraint(members, self._values_of(premise), place, True))

    def _table(
        self, place: int, count: Count, room: int
    ) -> tuple[list[tuple[Statement, int]], list[bool]]:
        """Statements with weights, and for each of up to `room` totals whether the count is true.

        A total is a number whose digits are the count of plain statements, and the inner totals.
        """
        plain = [part for part in count.parts if isinstance(part, Statement)]
        inner = [part for part in count.parts if isinstance(part, Count)]
        tables = [self._table(place, part, MOST_PARTS + 1) for part in inner]
        while (len(plain) + 1) * math.prod(len(truths) for _, truths in tables) > room:
            plain.append(self._helper(place, inner.pop(), *tables.pop()))
        weighted, true_parts = [(part, 1) for part in plain], list(range(len(plain) + 1))
        for statements, truths in tables:
            weighted += [(part, weight * len(true_parts)) for part, weight in statements]
            true_parts = [number + truth for truth in truths for number in true_parts]
        return weighted, [bool(count.allowed >> number & 1) for number in true_parts]

    def _helper(
        self, place: int, part: Count, weighted: list[tuple[Statement, int]], truths: list[bool]
    ) -> Statement:
        name = f'"{part.text}"'
        if name not in self._numbers:
            self._numbers[name] = len(self.unknowns)
            self.unknowns.append(name)
        helper = Statement(AT, (name,))
        statements = [(*self._statement(s), w) for s, w in (*weighted, (helper, len(truths)))]
        allowed = sum(1 << total + len(truths) * truth for total, truth in enumerate(truths))
        self.constraints.append(Constraint(statements, allowed, place))
        return helper

    def _statement(self, statement: Statement) -> tuple[int, int, int, int, int]:
        relation, names, number, truth = statement
        is_bare = relation == AT and number is None
        for name in names:
            if is_bare and name in self.numbered:
                raise UsageError(f"{name} has a rule, so it is a number. Write it as {name} = 1.")
            if not is_bare and name not in self.numbered:
                raise UsageError(f"{name} is used as a number. Give it a rule: {{{name}}} ⊆ 1..3.")
        x, y, z = (*(self._numbers[name] for name in names), 0, 0)[:3]
        if relation == AT:
            y = 1 if number is None else number - self.offset
            y = y if 0 <= y < MOST_VALUES else MOST_VALUES
        elif number is not None:
            z = min(number, MOST_VALUES)
        return relation, int(truth), x, y, z


def _names_in(premise: Count | Statement | Rule) -> Iterator[str]:
    if isinstance(premise, Count):
        for part in premise.parts:
            yield from _names_in(part)
    else:
        yield from premise.names


@jit
def _search(
    s: Solver,
    values: NDArray[np.int64],
    heads: NDArray[np.int64],
    statements: NDArray[np.int64],
    limit: int,
) -> int:
    for each in values:
        add_unknown(s, each)
    for size, allowed, is_group in heads:
        start = s.counts[0].statements
        for relation, truth, x, y, z, weight in statements[start : start + size]:
            add_statement(s, relation, truth, x, y, z, weight)
        s.constraints[add_constraint(s, allowed)].is_group = is_group
    return search(s, len(s.solutions), limit)


def solve_puzzle(
    formulas: Sequence[str], limit: int = MOST_DECISIONS
) -> tuple[list[list[str]], int]:
    """Up to two solutions, each as its true atoms, and the decisions that the search made.

    A search that would need more than `limit` decisions gives no solutions.
    """
    puzzle = Constraints(formulas)
    solver, found = puzzle.search(limit)
    solutions = solver.solutions[: max(found, 0)].tolist()
    return [puzzle.atoms(each) for each in solutions], int(solver.counts[0]["decisions"])
