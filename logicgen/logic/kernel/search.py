"""A small search for a model of the active lines, which leaves a proof when there is none.

It assumes the lowest open atom false, and propagates. Each conflict gives a lemma: not all the
assumptions behind it hold. So the first model found is the least one, reading atoms in ascending
order with false before true.
"""

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ..batch import Batch, premises_in
from .propagation import assign, propagate, restart, undo
from .truth_tables import TruthTables, first_model, tabulate
from .workspace import MOST_LEMMAS, NONE, Workspace, load

SATISFIED, REFUTED, UNDECIDED = 0, 1, -1
"""With the hypothesis denied, the first two are also the problem's label."""


@jit_inner
def learn(w: Workspace, conflict: int) -> int:
    """Add the lemma that a conflict proves, with its uses.

    Return the place on the trail of the latest assumption behind it, or NONE if it is empty.
    """
    counts = w.counts[0]
    before, lemma = w.lines[counts.lines - 1], w.lines[counts.lines]
    lemma.start = lemma.end = before.end
    lemma.uses_start = before.uses_end if counts.lines - 1 > counts.hypothesis else 0
    lemma.uses_end = lemma.uses_start
    counts.lines += 1
    latest, at, reason = NONE, counts.trail, conflict
    while True:
        if reason != NONE:
            w.uses[lemma.uses_end] = reason
            lemma.uses_end += 1
            for cell in range(w.lines[reason].start, w.lines[reason].end):
                cause = w.literals[-w.cells[cell].literal]
                cause.marked = cause.true
        at -= 1
        while at >= 0 and not w.literals[w.trail[at]].marked:
            at -= 1
        if at < 0:
            return latest
        w.literals[w.trail[at]].marked = False
        reason = w.literals[w.trail[at]].reason
        if reason == NONE:
            w.cells[lemma.end].literal = -w.trail[at]
            lemma.end += 1
            latest = max(latest, at)


@jit_inner
def search(w: Workspace) -> int:
    """Return SATISFIED with a model on the trail, REFUTED with an empty last lemma, or UNDECIDED.

    After a refutation with one lemma, propagation sufficed, and `rounds` is its depth.
    """
    counts = w.counts[0]
    conflict = restart(w)
    position = 0
    while True:
        if conflict == NONE:
            conflict = propagate(w)
        if conflict == NONE:
            if counts.trail == counts.atoms:
                return SATISFIED
            while w.literals[w.atoms[position]].true or w.literals[-w.atoms[position]].true:
                position += 1
            literal, reason = -w.atoms[position], NONE
        else:
            latest = learn(w, conflict)
            if latest == NONE:
                return REFUTED
            if counts.lines - counts.hypothesis > MOST_LEMMAS:
                return UNDECIDED
            literal, reason = -w.trail[latest], counts.lines - 1
            undo(w, latest)
            conflict, position = NONE, 0
        assign(w, literal, reason)


@jit
def search_labels(
    w: Workspace, t: TruthTables, batch: Batch, problems: NDArray[np.int64]
) -> NDArray[np.int8]:
    """The label of each of these problems, or UNDECIDED."""
    labels = np.empty(len(problems), np.int8)
    for i in range(len(problems)):
        atoms = tabulate(t, batch, problems[i])
        if atoms == NONE:
            load(w, batch, problems[i])
            labels[i] = search(w)
        else:
            premises = premises_in(batch, problems[i])
            labels[i] = not first_model(t, atoms, (1 << premises) - 1, premises)[1]
            w.counts[0].work += premises
    return labels
