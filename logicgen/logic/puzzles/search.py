"""The search that solves every puzzle, and whose splits the column `decisions` counts.

It deduces until nothing more follows, by these rules:

- If a constraint can reach an allowed total only with some statement true, or only with it false,
  then the unknowns of that statement lose the values that do not fit.
- In a group, a value that one unknown has taken leaves the others, and a value that only one
  unknown can still take is its value.

Then it splits: an unknown has its lowest possible value, or it has not. It takes the unknown with
the greatest score for each possible value, and the first among equals. A constraint that could
still fail, and has k open statements, adds 2⁻ᵏ to the score of each unknown in those.

It learns nothing. To show that a solution is the only one it tries every case, so `decisions` owes
nothing to luck or to the order of the constraints. Rows depend on all this, so it never changes.
"""

from typing import Any

from ...jit import jit_inlined, jit_inner
from ..bits import count_bits, lowest
from .constraints import AT, BETWEEN, Solver
from .relations import is_settled, supported

GAVE_UP = -1
FIRST_CASE, SECOND_CASE, SOLVED = -1, -2, -3
"""The causes of those steps that no constraint causes. A step that leaves no value is a conflict,
and its unknown is NO_UNKNOWN if the constraint fails as a whole."""
NO_UNKNOWN = -1

_FALSE, _TRUE = 0, 1
_EITHER = 0b11
"""What an open statement `can_be`: the set of both truth values."""
_PENDING = -1
_SCORE_BITS = 32


@jit_inlined
def _note(s: Solver, cause: int, unknown: int, values: int) -> None:
    if s.counts[0].steps < len(s.steps):
        step = s.steps[s.counts[0].steps]
        step.cause, step.unknown, step.values = cause, unknown, values
    s.counts[0].steps += 1


@jit_inlined
def _narrow(s: Solver, level: int, cause: int, unknown: int, kept: int) -> bool:
    """Leave an unknown only values that are in `kept`. False if it then has none."""
    values = s.values[level, unknown]
    if values & ~kept:
        s.values[level, unknown] = values & kept
        _note(s, cause, unknown, values & kept)
        for word in range(s.mentions.shape[1]):
            s.mentions[_PENDING, word] |= s.mentions[unknown, word]
    return values & kept != 0  # type: ignore[no-any-return]


@jit_inlined
def _supported(s: Solver, level: int, statement: Any, truth: int) -> tuple[int, int, int]:
    x, y = s.values[level, statement.x], s.values[level, statement.y]
    z = s.values[level, statement.z] if statement.relation == BETWEEN else 0
    return supported(statement, truth == statement.truth, x, y, z)


@jit_inlined
def _totals(s: Solver, level: int, constraint: Any) -> int:
    """The totals that a constraint can still reach.

    It notes what each statement can be, and the totals of those before it.
    """
    totals = 1
    for place in range(constraint.start, constraint.end):
        statement = s.statements[place]
        if statement.relation == AT:
            values, value = s.values[level, statement.x], 1 << statement.y
            holds, fails = values & value != 0, values != value
            can_be_true, can_be_false = (holds, fails) if statement.truth else (fails, holds)
        else:
            can_be_true = _supported(s, level, statement, _TRUE)[0] != 0
            can_be_false = _supported(s, level, statement, _FALSE)[0] != 0
        statement.can_be, statement.before = 2 * can_be_true + can_be_false, totals
        totals = (totals << statement.weight) * can_be_true | totals * can_be_false
    s.counts[0].work += constraint.end - constraint.start
    return totals


@jit_inlined
def _enforce(s: Solver, level: int, cause: int, statement: Any, truth: int) -> bool:
    if statement.relation == AT:
        value = 1 << statement.y
        return _narrow(s, level, cause, statement.x, value if truth == statement.truth else ~value)
    x, y, z = _supported(s, level, statement, truth)
    return (
        _narrow(s, level, cause, statement.x, x)
        and _narrow(s, level, cause, statement.y, y)
        and (statement.relation != BETWEEN or _narrow(s, level, cause, statement.z, z))
    )


@jit_inlined
def _use_constraint(s: Solver, level: int, number: int) -> bool:
    constraint = s.constraints[number]
    totals, good = _totals(s, level, constraint), constraint.allowed
    if not totals & good:
        _note(s, number, NO_UNKNOWN, 0)
        return False
    if not totals & ~good:
        return True
    # From the last statement back, `good` holds the totals so far that can still end well.
    for place in range(constraint.end - 1, constraint.start - 1, -1):
        statement = s.statements[place]
        if_true = (good >> statement.weight) * (statement.can_be >> _TRUE)
        if_false = good * (statement.can_be & 1)
        may_be_true, may_be_false = statement.before & if_true, statement.before & if_false
        is_forced = statement.can_be == _EITHER and not (may_be_true and may_be_false)
        if is_forced and not _enforce(s, level, number, statement, int(may_be_true != 0)):
            return False
        good = if_true | if_false
    return True


@jit_inner
def _use_group(s: Solver, level: int, number: int) -> bool:
    group = s.constraints[number]
    s.counts[0].work += group.end - group.start
    taken = once = twice = clashes = 0
    for place in range(group.start, group.end):
        values = s.values[level, s.statements[place].x]
        if is_settled(values):
            clashes |= taken & values
            taken |= values
        twice |= once & values
        once |= values
    if clashes or once != group.allowed:
        _note(s, number, NO_UNKNOWN, 0)
        return False
    for place in range(group.start, group.end):
        unknown = s.statements[place].x
        values = s.values[level, unknown]
        if not is_settled(values):
            own = values & ~twice
            kept = ~taken if not own else own if is_settled(own) else 0
            if not _narrow(s, level, number, unknown, kept):
                return False
    return True


@jit_inlined
def _deduce(s: Solver, level: int) -> bool:
    """Use the first pending constraint until none is left. False on a conflict."""
    word, is_consistent = 0, True
    while word < s.mentions.shape[1]:
        pending = s.mentions[_PENDING, word]
        if not pending:
            word += 1
            continue
        s.mentions[_PENDING, word] = pending & (pending - 1) if is_consistent else 0
        number = 64 * word + lowest(pending)
        if is_consistent and s.constraints[number].active:
            if s.constraints[number].is_group:
                is_consistent = _use_group(s, level, number)
            else:
                is_consistent = _use_constraint(s, level, number)
            word = 0
    return is_consistent


@jit_inner
def _choose(s: Solver, level: int) -> int:
    """The unknown to split, or NO_UNKNOWN if all are settled."""
    counts = s.counts[0]
    for unknown in range(counts.unknowns):
        s.scores[unknown] = 1
    for number in range(counts.constraints):
        constraint = s.constraints[number]
        is_plain = constraint.active and not constraint.is_group
        if is_plain and _totals(s, level, constraint) & ~constraint.allowed:
            _add_scores(s, constraint)
    chosen, best, best_size = NO_UNKNOWN, 0, 1
    for unknown in range(counts.unknowns):
        size = count_bits(s.values[level, unknown])
        if size > 1 and s.scores[unknown] * best_size > best * size:
            chosen, best, best_size = unknown, s.scores[unknown], size
    return chosen


@jit_inlined
def _add_scores(s: Solver, constraint: Any) -> None:
    score = 1 << _SCORE_BITS
    for place in range(constraint.start, constraint.end):
        score >>= s.statements[place].can_be == _EITHER
    for place in range(constraint.start, constraint.end):
        statement = s.statements[place]
        share = score * (statement.can_be == _EITHER)
        s.scores[statement.x] += share
        if statement.relation != AT:
            s.scores[statement.y] += share
        if statement.relation == BETWEEN:
            s.scores[statement.z] += share


@jit_inner
def _enter(s: Solver, level: int) -> None:
    """Start a level with the values of the one before."""
    for unknown in range(s.counts[0].unknowns):
        s.values[level, unknown] = s.values[level - 1, unknown]


@jit_inner
def search(s: Solver, wanted: int, limit: int) -> int:
    """Find up to `wanted` solutions, which is 1 or 2, and return how many there were.

    It returns GAVE_UP in place of making more than `limit` decisions.
    """
    counts = s.counts[0]
    counts.decisions = counts.work = counts.steps = 0
    for number in range(counts.constraints):
        s.mentions[_PENDING, number >> 6] |= 1 << (number & 63)
    found, level = counts.decisions, counts.decisions + 1
    _enter(s, level)
    while True:
        if _deduce(s, level):
            unknown = _choose(s, level)
            if unknown != NO_UNKNOWN:
                if counts.decisions == limit:
                    return GAVE_UP
                counts.decisions += 1
                s.splits[level] = unknown
                level += 1
                _enter(s, level)
                values = s.values[level, unknown]
                _narrow(s, level, FIRST_CASE, unknown, values & -values)
                continue
            _note(s, SOLVED, NO_UNKNOWN, 0)
            for unknown in range(counts.unknowns):
                s.solutions[found, unknown] = lowest(s.values[level, unknown])
            found += 1
        level -= 1
        if found == wanted or level == 0:
            return found  # type: ignore[no-any-return]
        # The second case needs no level of its own, since nothing is tried after it.
        unknown = s.splits[level]
        values = s.values[level, unknown]
        _narrow(s, level, SECOND_CASE, unknown, values & (values - 1))
