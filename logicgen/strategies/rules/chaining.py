"""The checker's forward reasoning on the members of a trio. It shares no code with the samplers.

Facts are known in round 0. In each later round, a literal becomes known if one instance of a
premise gives it, or if an instance leaves two cases that both give it.
"""

import functools
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...jit import jit
from ...rows.formula_shapes import Formula, formula_of, named_in
from ...rows.formula_trees import atoms, deny, put, read, value_given
from ...rows.formula_worlds import Terms, World
from ...rows.row_type import Row

ANYONE = "?anyone"
NEVER = 2**40
Longs = NDArray[np.int64]


class Trio:
    """The members of a trio over one domain, in which each formula is grounded once.

    A premise "some A is B" is taken to be about a new individual. For a hypothesis about every K
    or some K, the new individual ANYONE is supposed to be a K, and the goal is about ANYONE.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        self.hypothesis = goal = read(rows[0]["hypothesis_formula"])
        self.members = [list(map(formula_of, row["premise_formulas"])) for row in rows]
        for lines in self.members:
            lines[:] = [
                f.said_of(f"?{n}") if f.shape.tree[0] == "∃" else f for n, f in enumerate(lines)
            ]
            if self.hypothesis[0] in "∀∃":
                _, supposed, goal = put(self.hypothesis[2], {self.hypothesis[1]: ANYONE})
                lines.append(formula_of(supposed))
        self.lines = list(dict.fromkeys(itertools.chain(*self.members)))
        named = named_in([*self.lines, formula_of(goal)])
        self.world = world = World(named, len(named))
        literals, counts = list[int](), []
        for line in self.lines:
            grounding = world.grounding(line)
            literals += world.literals(grounding, line.names, 0)
            counts.append(len(grounding.clauses))
        self.literals = np.fromiter(literals, np.int64, len(literals))
        """Those of all clauses. Each clause starts with a 0, which is no literal."""
        self.owners = np.arange(len(counts)).repeat(counts)
        """For each clause, the place in `lines` of the line that it is from."""
        self.starts = np.append(np.flatnonzero(self.literals == 0), len(self.literals))
        self.goal_literals = [s * world.number_of(atom) for atom, _ in atoms(goal) for s in (1, -1)]
        self.goals = [goal]
        """The hypothesis is known once any of these is."""
        if self.hypothesis[0] == "∃":
            self.goals = [put(self.hypothesis[2], {self.hypothesis[1]: who}) for who in named]
        self.asked = {atom: world.number_of(atom) for each in self.goals for atom, _ in atoms(each)}

    def clause(self, number: int) -> list[int]:
        return self.literals[self.starts[number] + 1 : self.starts[number + 1]].tolist()  # type: ignore[no-any-return]

    @functools.cached_property
    def atoms(self) -> dict[int, tuple[str, Terms]]:
        """By number, each atom's predicate and the places of its individuals."""
        blocks = self.world.numbers.items()
        return {n: (name, terms) for (name, _), block in blocks for terms, n in block.items()}


class Chain:
    """All that forward reasoning finds from some lines of a trio."""

    def __init__(self, trio: Trio, lines: Iterable[Formula]) -> None:
        self.trio, self.lines = trio, set(lines)
        self._active = np.array([line in self.lines for line in trio.lines])[trio.owners]
        atoms = trio.world.new_number()
        self._since, self.reasons = _chain(trio.literals, trio.starts, self._active, atoms)
        self.since: list[int] = self._since.tolist()
        """By literal, the round in which it becomes known, or NEVER."""

    def known(self, predicate: str, arity: int, sign: int) -> list[Terms]:
        """Those of whom the predicate is known to hold or, if the sign is −1, to fail."""
        block = self.trio.world.numbers[predicate, arity]
        return [terms for terms, number in block.items() if self.since[sign * number] < NEVER]

    def clauses_about(self, literal: int) -> list[tuple[list[int], Formula]]:
        """The clauses that hold the literal or its negation, each with the line that it is from."""
        trio = self.trio
        numbers = trio.starts.searchsorted((abs(trio.literals) == abs(literal)).nonzero()[0]) - 1
        own = numbers[self._active[numbers]].tolist()
        return [(trio.clause(n), trio.lines[trio.owners[n]]) for n in own]

    def depth(self) -> int | None:
        """The round after which the hypothesis is known, if there is one."""
        since, goals = {}, self.trio.goals
        for atom, number in self.trio.asked.items():
            since[atom], since[deny(atom)] = self.since[number], self.since[-number]
        for now in sorted({0, *since.values()} - {NEVER}):
            known = {literal for literal, first in since.items() if first <= now}
            if any(value_given(known, (), goal) for goal in goals):
                return now
        return None


@jit
def _chain(
    literals: Longs, starts: Longs, active: NDArray[np.bool_], atoms: int
) -> tuple[Longs, Longs]:
    """By literal, its round and the clauses that gave it: one, or three in an argument by cases."""
    since, reasons = np.full(2 * atoms + 1, NEVER), np.full((2 * atoms + 1, 3), -1)
    pairs = np.empty((2 * len(starts), 3), np.int64)
    unsettled = np.flatnonzero(active)
    for now in range(2 * atoms + 2):
        paired = kept = 0
        for clause in unsettled:
            count = one = other = 0
            for i in range(starts[clause] + 1, starts[clause + 1]):
                literal = literals[i]
                if since[literal] < now:
                    count = 0
                    break
                if since[-literal] >= now and literal != one and literal != other:
                    count, one, other = count + 1, literal, one
            unsettled[kept], kept = clause, kept + (count > 0)
            if count == 1:
                since[one], reasons[one, 0] = now, clause
            elif count == 2 and now:
                for a, b in ((one, other), (other, one)):
                    pairs[paired, 0], pairs[paired, 1], pairs[paired, 2] = a, b, clause
                    paired += 1
        unsettled = unsettled[:kept]
        _argue_by_cases(pairs[:paired], since, reasons, now)
        if now and not (since == now).any():
            break
    return since, reasons


@jit
def _argue_by_cases(pairs: Longs, since: Longs, reasons: Longs, now: int) -> None:
    """From a ∨ b and ¬a ∨ c comes c, if b is c or ¬b ∨ c is a pair too."""
    # The pairs that start with one literal form a linked list.
    last, before = np.full(len(since), -1), np.empty(len(pairs), np.int64)
    for i in range(len(pairs)):
        before[i], last[pairs[i, 0]] = last[pairs[i, 0]], i
    for i in range(len(pairs)):
        j = last[-pairs[i, 0]]
        while j >= 0:
            goal = pairs[j, 1]
            k = i if pairs[i, 1] == goal else last[-pairs[i, 1]]
            while k >= 0 and pairs[k, 1] != goal:
                k = before[k]
            if k >= 0 and since[goal] > now:
                since[goal] = now
                for place, pair in enumerate((i, j, k)):
                    reasons[goal, place] = pairs[pair, 2]
            j = before[j]
