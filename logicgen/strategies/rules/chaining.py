"""The checker's forward reasoning on the members of a trio. It shares no code with the samplers.

Facts are known in round 0. In each later round, a literal becomes known if one instance of a
premise gives it, or if an instance leaves two cases that both give it.
"""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...jit import jit
from ...rows.formula_shapes import Clause, Formula, World, formula_of, named_in
from ...rows.formula_trees import atoms, deny, put, read, value_given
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
        self.goal = self.hypothesis = read(rows[0]["hypothesis_formula"])
        self.members = [list(map(formula_of, row["premise_formulas"])) for row in rows]
        for lines in self.members:
            lines[:] = [
                f.said_of(f"?{n}") if f.shape.tree[0] == "∃" else f for n, f in enumerate(lines)
            ]
            if self.hypothesis[0] in "∀∃":
                _, supposed, self.goal = put(self.hypothesis[2], {self.hypothesis[1]: ANYONE})
                lines.append(formula_of(supposed))
        distinct = dict.fromkeys(itertools.chain(*self.members))
        self.world = World(named_in([*distinct, formula_of(self.goal)]))
        grounded = {line: self.world.clauses(line, 0) for line in distinct}
        self.clauses = list(itertools.chain(*grounded.values()))
        """Each starts with a 0, which is no literal."""
        self.lines = list(grounded)
        self.owners = np.arange(len(grounded)).repeat(list(map(len, grounded.values())))
        """For each clause, the place in `lines` of the line that it is from."""
        self.literals = np.fromiter(itertools.chain(*self.clauses), np.int64)
        self.starts = np.append(np.flatnonzero(self.literals == 0), len(self.literals))
        asked = [self.world.numbers[self.world.atom_of(atom)] for atom, _ in atoms(self.goal)]
        self.goal_literals = [sign * number for number in asked for sign in (1, -1)]
        self.atoms = {number: atom for atom, number in self.world.numbers.items()}


class Chain:
    """All that forward reasoning finds from some lines of a trio."""

    def __init__(self, trio: Trio, lines: Iterable[Formula]) -> None:
        self.trio, self.lines = trio, set(lines)
        self._active = np.array([line in self.lines for line in trio.lines])[trio.owners]
        atoms = trio.world.new_number()
        self._since, self.reasons = _chain(trio.literals, trio.starts, self._active, atoms)
        self.since: list[int] = self._since.tolist()
        """By literal, the round in which it becomes known, or NEVER."""

    def known(self) -> list[int]:
        places, size = np.flatnonzero(self._since < NEVER).tolist(), len(self.since)
        return [place - size if place > size // 2 else place for place in places]

    def clauses_about(self, literal: int) -> list[tuple[Clause, Formula]]:
        """The clauses that hold the literal or its negation, each with the line that it is from."""
        trio = self.trio
        numbers = trio.starts.searchsorted((abs(trio.literals) == abs(literal)).nonzero()[0]) - 1
        own = numbers[self._active[numbers]].tolist()
        return [(trio.clauses[n][1:], trio.lines[trio.owners[n]]) for n in own]

    def depth(self) -> int | None:
        """The round after which the hypothesis is known, if there is one."""
        trio, goals = self.trio, [self.trio.goal]
        if trio.hypothesis[0] == "∃":
            goals = [put(trio.hypothesis[2], {trio.hypothesis[1]: w}) for w in trio.world.places]
        since = {}
        for atom, _ in itertools.chain.from_iterable(map(atoms, goals)):
            number = trio.world.numbers.get(trio.world.atom_of(atom), 0)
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
    for now in range(2 * atoms + 2):
        paired = 0
        for clause in np.flatnonzero(active):
            count = one = other = 0
            for i in range(starts[clause] + 1, starts[clause + 1]):
                literal = literals[i]
                if since[literal] < now:
                    count = 3
                elif since[-literal] >= now and literal != one and literal != other:
                    count, one, other = count + 1, literal, one
            if count == 1:
                since[one], reasons[one, 0] = now, clause
            elif count == 2 and now:
                for a, b in ((one, other), (other, one)):
                    pairs[paired, 0], pairs[paired, 1], pairs[paired, 2] = a, b, clause
                    paired += 1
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
