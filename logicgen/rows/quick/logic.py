"""Finds the rows in which `entailment_checks` would find no fault.

A replayed proof or a checked countermodel proves the label. A search is needed only for the
verdict, and for whether the core has a premise to spare.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...jit import jit, jit_inner
from .board import (
    NO,
    UNDECIDED,
    YES,
    Board,
    board_for,
    falsify,
    literal_of,
    load,
    rest_of,
    rounds_to_conflict,
    satisfiable,
    undo,
    write_line,
)
from .columns import (
    NULL,
    Flags,
    Ints,
    Lists,
    Longs,
    Problems,
    lists_in,
    numbers_in,
    places_in,
    problems_in,
    starts_in,
)

_VERDICTS = ("contradicted", "undetermined", "inconsistent", "entailed")
"""A verdict's place is twice the label, plus 1 if the search finds a model."""
_KINDS = (None, "tautology", "restated", "inconsistent", "inferred")
_TAUTOLOGY, _RESTATED, _INCONSISTENT, _INFERRED = range(1, 5)


class _Claims(NamedTuple):
    labels: Longs
    verdicts: Longs
    kinds: Longs
    depths: Longs
    cores: Lists
    models: Lists
    first_steps: Ints
    clauses: Lists
    uses: Lists


def sound_logic(rows: pa.RecordBatch, vocabulary: int) -> Flags:
    steps, problems = rows["proof"].values, problems_in(rows)
    claims = _Claims(
        numbers_in(rows["label"]),
        places_in(rows["verdict"], _VERDICTS),
        places_in(rows["kind"], _KINDS),
        numbers_in(rows["depth"]),
        lists_in(rows["core"]),
        lists_in(rows["countermodel"]),
        starts_in(rows["proof"]),
        lists_in(steps.field("clause")),
        lists_in(steps.field("uses")),
    )
    sizes = (claims.first_steps, claims.clauses.starts[claims.first_steps])
    board = board_for(problems, vocabulary, *(int(np.diff(each).max(initial=0)) for each in sizes))
    sound = np.zeros(len(rows), np.bool_)
    _check_rows(board, problems, claims, sound)
    return sound


@jit
def _check_rows(board: Board, problems: Problems, claims: _Claims, sound: Flags) -> None:
    for row in range(len(sound)):
        atoms, label = load(board, problems, row), claims.labels[row]
        if atoms < 0 or not 0 <= label <= 1:
            continue
        given = problems.firsts[row + 1] - problems.firsts[row]
        last = given + problems.hypotheses.starts[row + 1] - problems.hypotheses.starts[row]
        for line in range(last + 1):
            board.active[line] = line < given or (line == last and not label)
        found = satisfiable(board, last + 1)
        if found == UNDECIDED or claims.verdicts[row] != 2 * label + found:
            continue
        if label:
            kind, depth = _kind_and_depth(board, given, last, found)
            sound[row] = (
                (claims.kinds[row], claims.depths[row]) == (kind, depth)
                and claims.models.starts[row] == claims.models.starts[row + 1]
                and _select_core(board, claims.cores, row, given, last)
                and _replays(board, claims, row, last)
                and _none_is_spare(board, given, last)
            )
        else:
            sound[row] = (
                (claims.kinds[row], claims.depths[row]) == (0, NULL)
                and claims.cores.starts[row] == claims.cores.starts[row + 1]
                and claims.first_steps[row] == claims.first_steps[row + 1]
                and _is_countermodel(board, claims.models, row, last, atoms)
            )


@jit_inner
def _kind_and_depth(board: Board, given: int, last: int, consistency: int) -> tuple[int, int]:
    top, kind = 0, _INCONSISTENT if consistency == NO else _INFERRED
    for at in range(board.starts[last], board.starts[last + 1]):
        top = falsify(board, board.literals[at], top)
    for line in range(given):
        if not rest_of(board, line)[0]:
            kind = _RESTATED
    for at in range(top):
        if board.false[board.trail[at] ^ 1]:
            kind = _TAUTOLOGY
    return kind, rounds_to_conflict(board, given, top)


@jit_inner
def _select_core(board: Board, cores: Lists, row: int, given: int, last: int) -> bool:
    """Make the core and the denials the active lines."""
    for line in range(last):
        board.active[line] = line >= given
    for at in range(cores.starts[row], cores.starts[row + 1]):
        premise = cores.values[at]
        if not 0 <= premise < given or board.active[premise]:
            return False
        board.active[premise] = True
    return True


@jit_inner
def _replays(board: Board, claims: _Claims, row: int, last: int) -> bool:
    """Whether the proof holds. Its steps follow the hypothesis, which its numbering leaves out."""
    uses, line = claims.uses, last
    for step in range(claims.first_steps[row], claims.first_steps[row + 1]):
        line += 1
        if not write_line(board, line, claims.clauses, step):
            return False
        top, holds = 0, False
        for at in range(board.starts[line], board.starts[line + 1]):
            top = falsify(board, board.literals[at], top)
        for at in range(uses.starts[step], uses.starts[step + 1]):
            used = uses.values[at] + (uses.values[at] >= last)
            if not 0 <= used < line or (used < last and not board.active[used]):
                break
            count, literal, _ = rest_of(board, used)
            if at + 1 == uses.starts[step + 1]:
                holds = count == 0
            elif count != 1:
                break
            else:
                top = falsify(board, literal ^ 1, top)
        undo(board, top, 0)
        if not holds:
            return False
    return line > last and board.starts[line] == board.starts[line + 1]


@jit_inner
def _none_is_spare(board: Board, given: int, last: int) -> bool:
    for premise in range(given):
        if board.active[premise]:
            board.active[premise] = False
            if satisfiable(board, last) != YES:
                return False
            board.active[premise] = True
    return True


@jit_inner
def _is_countermodel(board: Board, models: Lists, row: int, last: int, atoms: int) -> bool:
    top, holds = 0, models.starts[row + 1] - models.starts[row] == atoms
    for at in range(models.starts[row], models.starts[row + 1]):
        literal = literal_of(board, models.values[at])
        if literal >= 0 and not board.false[literal]:
            top = falsify(board, literal ^ 1, top)
    holds &= top == atoms
    for line in range(last):
        holds &= rest_of(board, line)[2]
    undo(board, top, 0)
    return holds  # type: ignore[no-any-return]
