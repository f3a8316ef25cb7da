"""The memory in which compiled code works on one problem at a time.

A problem is a list of lines, each a set of literals: the premises, one denial (a negated unit)
for each entry of the hypothesis, the hypothesis itself, and then the lemmas of a search.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inlined, jit_inner
from ..batch import Batch

NONE = -1
MOST_LEMMAS = 128
"""A search that needs more is left to python-sat."""


def record_type(*fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int64) for field in fields])


_LITERAL = record_type("true", "reason", "marked", "first_cell")
_LINE = record_type("start", "end", "active", "queued", "unit", "used", "uses_start", "uses_end")
_CELL = record_type("literal", "line", "next_cell")
_COUNTS = record_type(
    "atoms", "premises", "hypothesis", "lines", "trail", "queue", "rounds", "work"
)


class Workspace(NamedTuple):
    literals: NDArray[Any]
    """Indexed by DIMACS literal: the negative ones wrap around to the end."""
    lines: NDArray[Any]
    cells: NDArray[Any]
    """Each line's literals in turn. The cells of one literal form a linked list."""
    atoms: NDArray[np.int64]
    """The problem's atoms, ascending."""
    trail: NDArray[np.int64]
    """The literals now true, in the order in which they became so."""
    queue: NDArray[np.int64]
    """Lines that may have become a unit, or false."""
    firing: NDArray[np.int64]
    uses: NDArray[np.int64]
    """For each lemma in turn, the lines from which it follows, last first."""
    counts: NDArray[Any]
    """One record: how much of each array is in use. `hypothesis` is that line's number."""


def workspace_for(batch: Batch) -> Workspace:
    """A workspace large enough for each problem of the batch."""
    largest_atom = max(int(batch.literals.max(initial=0)), -int(batch.literals.min(initial=0)))
    literals = int(np.diff(batch.clause_starts[batch.problem_starts]).max(initial=0))
    clauses = int(np.diff(batch.problem_starts).max(initial=0))
    atoms = min(largest_atom, literals)
    lines = clauses + literals + MOST_LEMMAS + 1
    table = np.zeros(2 * largest_atom + 1, _LITERAL)
    table["first_cell"] = NONE
    return Workspace(
        literals=table,
        lines=np.zeros(lines, _LINE),
        cells=np.empty(2 * literals + MOST_LEMMAS * atoms, _CELL),
        atoms=np.empty(atoms, np.int64),
        trail=np.empty(atoms, np.int64),
        queue=np.empty(lines, np.int64),
        firing=np.empty(lines, np.int64),
        uses=np.empty(MOST_LEMMAS * (atoms + 1), np.int64),
        counts=np.zeros(1, _COUNTS),
    )


@jit_inner
def sort(values: NDArray[np.int64], count: int) -> None:
    """Sort the first `count` values. Shell's method: no memory, and quick on a handful."""
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            value, at = values[i], i
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value
        gap //= 3


@jit_inlined
def _add_line(w: Workspace, literals: NDArray[np.int32], start: int, end: int, sign: int) -> None:
    counts = w.counts[0]
    line = w.lines[counts.lines]
    line.start = line.end = w.lines[counts.lines - 1].end if counts.lines else 0
    line.active, line.queued = True, False
    for i in range(start, end):
        literal = sign * literals[i]
        latest = w.literals[literal].first_cell
        if latest >= line.start:  # The line has this literal already.
            continue
        if latest == NONE and w.literals[-literal].first_cell == NONE:
            w.atoms[counts.atoms] = abs(literal)
            counts.atoms += 1
        cell = w.cells[line.end]
        cell.literal, cell.line, cell.next_cell = literal, counts.lines, latest
        w.literals[literal].first_cell = line.end
        line.end += 1
    counts.lines += 1


@jit_inner
def load(w: Workspace, batch: Batch, problem: int) -> None:
    """Replace the workspace's problem. Its premises and denials are active."""
    counts = w.counts[0]
    for i in range(counts.atoms):
        for literal in (w.atoms[i], -w.atoms[i]):
            w.literals[literal].first_cell = NONE
            w.literals[literal].true = False
    counts.atoms = counts.lines = counts.trail = counts.queue = 0
    literals, starts, problem_starts = batch
    hypothesis = problem_starts[problem + 1] - 1
    for clause in range(problem_starts[problem], hypothesis + 1):
        start, end = np.int64(starts[clause]), np.int64(starts[clause + 1])
        if clause == hypothesis:
            counts.premises = counts.lines
            for i in range(start, end):
                _add_line(w, literals, i, i + 1, -1)
            counts.hypothesis = counts.lines
        _add_line(w, literals, start, end, 1)  # type: ignore[arg-type]
    w.lines[counts.hypothesis].active = False
    sort(w.atoms, counts.atoms)
