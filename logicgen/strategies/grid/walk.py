"""Choosing a grid's clues, by a walk on which every puzzle has one solution and no spare clue.

The walk starts from clues that give each place outright. A step takes some clues away, adds new
ones until no rival solution is left, and drops all that have become spare. It is undone if the
puzzle then needs too many decisions. So the walk never meets a search that it cannot afford.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.puzzles.constraints import (
    AT,
    Solver,
    add_constraint,
    add_group,
    add_statement,
    clear,
    new_solver,
)
from ...logic.puzzles.search import GAVE_UP, search
from ...rng import Generator, Random, generator
from ...settings import Range
from .clues import CLUE, HARD_MIX, IS, USUAL_MIX, draw_clue, holds

_FAILED = -1
_CLUES_A_VALUE = 5
_DRAWS = 100
_CLIMBS_A_VALUE = 30
_HARD = 100
"""From this many decisions, a grid has the hard mix from the start."""


class Grid(NamedTuple):
    places: list[int]
    clues: list[tuple[int, list[list[int]]]]
    """Each is a form and its parts."""
    decisions: int


# A build draws each of its rows twice, and a hard grid takes seconds.
@functools.lru_cache(maxsize=2048)
def draw_grid(seed: int, items: int, attributes: int, decisions: Range) -> Grid | None:
    """A grid whose decisions are in the range, or None if the walk does not get there."""
    walk = _Walk(Random(seed), items, attributes, decisions.high)
    walk.replace_givens(HARD_MIX if decisions.low >= _HARD else USUAL_MIX)
    if not walk.climb(decisions.low):
        return None
    fields = (walk.clues[field].tolist() for field in ("form", "length", "parts"))
    clues = [(form, parts[:length]) for form, length, parts in zip(*fields, strict=True)]
    return Grid(walk.solution.tolist(), clues, walk.decisions)


class _Walk:
    def __init__(self, rng: Random, items: int, attributes: int, most_decisions: int) -> None:
        self._rng, self._items, self._most = rng, items, most_decisions
        self._generator = generator(rng.below(2**64))
        values = items * attributes
        self._room = np.zeros(_CLUES_A_VALUE * values, CLUE)
        self._solver = new_solver(values, len(self._room), 3 * len(self._room))

        places = [place for _ in range(attributes) for place in rng.sample(range(items), items)]
        given = [
            first + value
            for first in range(0, values, items)
            for value in rng.sample(range(items), items - 1)
        ]
        rng.shuffle(given)
        self.solution, self.decisions = np.array(places, np.int64), 0
        self.clues = np.zeros(len(given), CLUE)
        self.clues["form"], self.clues["length"], self.clues["is_given"] = IS, 1, True
        self.clues["parts"][:, 0] = [(AT, value, places[value], 0) for value in given]

    def replace_givens(self, mix: NDArray[np.int64]) -> None:
        """Try all at once, and half as many after each failure. One that fails alone stays."""
        stride = len(self.clues)
        while len(taken := np.flatnonzero(self.clues["is_given"])[:stride]):
            if not self._step(taken, mix, 0):
                self.clues["is_given"][taken] = stride > 1
                stride = (stride + 1) // 2

    def climb(self, least: int) -> bool:
        """Replace one clue at a time, never for the easier, until there are `least` decisions."""
        for _ in range(_CLIMBS_A_VALUE * len(self.solution)):
            if self.decisions >= least:
                break
            self._step(self._rng.below(len(self.clues)), HARD_MIX, self.decisions)
        return self.decisions >= least

    def _step(self, taken: Any, mix: NDArray[np.int64], least: int) -> bool:
        rest, room = np.delete(self.clues, taken), self._room
        room[: len(rest)] = rest
        count, decisions = _mend(
            self._solver,
            self._generator,
            room,
            len(rest),
            mix,
            self._items,
            self.solution,
            self._most,
        )
        if succeeds := count != _FAILED and decisions >= least:
            self.clues, self.decisions = room[:count].copy(), decisions
        return succeeds


@jit
def _mend(
    s: Solver,
    rng: Generator,
    clues: NDArray[Any],
    count: int,
    mix: NDArray[np.int64],
    items: int,
    solution: NDArray[np.int64],
    most: int,
) -> tuple[int, int]:
    """Make a puzzle of the first `count` clues. Return its number of clues, and its decisions."""
    clear(s)
    for _ in range(len(solution) // items):
        add_group(s, items)
    for i in range(count):
        _impose(s, clues[i])
    # Even where nothing is hard, reaching a solution may take a decision for each value.
    limit = 4 * most + 2 * len(solution)
    count = _add_clues(s, rng, clues, count, mix, items, solution, limit)
    if count == _FAILED or s.counts[0].decisions > most:
        return _FAILED, 0
    count = _drop_spare_clues(s, clues, count, limit)
    if count == _FAILED or search(s, 2, most) == GAVE_UP:
        return _FAILED, 0
    return count, s.counts[0].decisions


@jit_inner
def _impose(s: Solver, clue: Any) -> None:
    for i in range(clue.length):
        part = clue.parts[i]
        add_statement(s, part[0], 1, part[1], part[2], part[3], 1 << i)
    add_constraint(s, clue.form)


@jit_inner
def _keep_rival(clue: Any, rival: NDArray[np.int64]) -> None:
    """A rival shows that a clue is needed, which saves a search until a new clue rules it out."""
    clue.has_rival = True
    for value in range(len(rival)):
        clue.rival[value] = rival[value]


@jit_inner
def _found_ours_first(s: Solver, solution: NDArray[np.int64]) -> int:
    same = 1
    for value in range(len(solution)):
        same &= s.solutions[0, value] == solution[value]
    return same


@jit_inner
def _add_clues(
    s: Solver,
    rng: Generator,
    clues: NDArray[Any],
    count: int,
    mix: NDArray[np.int64],
    items: int,
    solution: NDArray[np.int64],
    limit: int,
) -> int:
    """Add a clue against each rival solution that turns up. Return the new number of clues."""
    for new in range(count, len(clues)):
        found = search(s, 2, limit)
        if found != 2:
            return _FAILED if found == GAVE_UP else new
        clue, rival = clues[new], s.solutions[_found_ours_first(s, solution)]
        for _ in range(_DRAWS):
            if draw_clue(rng, clue, mix, items, solution, rival):
                break
        else:
            return _FAILED
        clue.is_given = False
        _keep_rival(clue, rival)
        _impose(s, clue)
        for old in range(new):
            clues[old].has_rival &= holds(clue, clues[old].rival)
    return _FAILED


@jit_inner
def _drop_spare_clues(s: Solver, clues: NDArray[Any], count: int, limit: int) -> int:
    """A clue is spare if its denial and the other clues have no solution."""
    kept, first = 0, s.counts[0].constraints - count
    for i in range(count):
        clue, constraint = clues[i], s.constraints[first + i]
        if not clue.has_rival:
            constraint.allowed = ~constraint.allowed
            found = search(s, 1, limit)
            constraint.allowed, constraint.active = ~constraint.allowed, found
            if found == GAVE_UP:
                return _FAILED
            if found:
                _keep_rival(clue, s.solutions[0])
        if clue.has_rival:
            clues[kept] = clue
            kept += 1
    return kept
