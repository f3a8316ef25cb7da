"""Unit propagation in rounds: every line that has become a unit fires at once.

Where there is a choice, the line with the lowest number is the reason or the conflict. Cores are
cut from these refutations, so that rule is part of the data's definition.
"""

from ...jit import jit_inlined, jit_inner
from .workspace import NONE, Workspace, sort

_NOT_A_UNIT, _FALSIFIED = 0, 2**40


@jit_inlined
def assign(w: Workspace, literal: int, reason: int) -> None:
    """Make a literal true, because of the line `reason`, or by assumption if that is NONE."""
    counts = w.counts[0]
    w.literals[literal].true = True
    w.literals[literal].reason = reason
    w.trail[counts.trail] = literal
    counts.trail += 1
    cell = w.literals[-literal].first_cell
    while cell != NONE:
        line = w.lines[w.cells[cell].line]
        if line.active and not line.queued:
            line.queued = True
            w.queue[counts.queue] = w.cells[cell].line
            counts.queue += 1
        cell = w.cells[cell].next_cell


@jit_inlined
def undo(w: Workspace, kept: int) -> None:
    """Take back all but the first `kept` literals of the trail, and empty the queue."""
    counts = w.counts[0]
    for i in range(kept, counts.trail):
        w.literals[w.trail[i]].true = False
    for i in range(counts.queue):
        w.lines[w.queue[i]].queued = False
    counts.trail, counts.queue = kept, 0


@jit_inlined
def restart(w: Workspace) -> int:
    """Start afresh with round 0, in which the active denials fire. Return a conflict or NONE."""
    counts = w.counts[0]
    counts.rounds = 0
    undo(w, counts.rounds)
    counts.lines = counts.hypothesis + 1
    counts.work += counts.lines
    for number in range(counts.lines):
        if w.lines[number].active:
            w.lines[number].queued = True
            w.queue[counts.queue] = number
            counts.queue += 1
    for number in range(counts.premises, counts.hypothesis):
        literal = w.cells[w.lines[number].start].literal
        if w.lines[number].active and not w.literals[literal].true:
            if w.literals[-literal].true:
                return number
            assign(w, literal, number)
    return NONE


@jit_inlined
def _last_open_literal(w: Workspace, number: int) -> int:
    found = _FALSIFIED
    for cell in range(w.lines[number].start, w.lines[number].end):
        literal = w.cells[cell].literal
        if not w.literals[-literal].true:
            if found != _FALSIFIED or w.literals[literal].true:
                return _NOT_A_UNIT
            found = literal
    return found


@jit_inner
def propagate(w: Workspace) -> int:
    """Run rounds until nothing fires. Return a line that is false, or NONE."""
    counts = w.counts[0]
    while counts.queue:
        conflict, units = NONE, 0
        for i in range(counts.queue):
            number = w.queue[i]
            line = w.lines[number]
            line.queued, line.unit = False, _last_open_literal(w, number)
            if line.unit == _FALSIFIED:
                conflict = number if conflict == NONE else min(conflict, number)
            elif line.unit != _NOT_A_UNIT:
                w.firing[units] = number
                units += 1
        counts.work += counts.queue
        counts.queue = 0
        if conflict != NONE or not units:
            return conflict
        counts.rounds += 1
        sort(w.firing, units)
        for i in range(units):
            literal = w.lines[w.firing[i]].unit
            if w.literals[-literal].true:
                return w.firing[i]
            if not w.literals[literal].true:
                assign(w, literal, w.firing[i])
    return NONE
