"""The pairs of `twins` in which `checks` would find no fault."""

import numpy as np
import pyarrow as pa

from ...jit import jit
from ...rows.quick.board import Board, board_for, falsify, load, rounds_to_conflict
from ...rows.quick.columns import NULL, Flags, Longs, Problems, numbers_in, places_in, problems_in
from ...rows.quick.pairs import sound_pairs
from ...wording.frames import Wording


def sound_twins(rows: pa.RecordBatch, pairs: Longs, wording: Wording) -> Flags:
    tiers, problems = numbers_in(rows["tier"]), problems_in(rows)
    holds = (tiers != NULL) & (
        (numbers_in(rows["label"]) == 0) | (numbers_in(rows["depth"]) == tiers)
    )
    refuted = pairs[places_in(rows["verdict"], ["contradicted"])[pairs] == 0]
    rounds = np.empty(len(refuted), np.int64)
    _count_rounds(board_for(problems, len(wording.vocabulary)), problems, refuted, rounds)
    holds[refuted] &= (rounds == NULL) | (rounds >= tiers[refuted])
    return sound_pairs(rows, pairs, wording) & holds[pairs].all(1)  # type: ignore[no-any-return]


@jit
def _count_rounds(board: Board, problems: Problems, rows: Longs, rounds: Longs) -> None:
    """Those in which propagation refutes each row's hypothesis."""
    for number, row in enumerate(rows):
        load(board, problems, row)
        given = problems.firsts[row + 1] - problems.firsts[row]
        entries = problems.hypotheses.starts[row + 1] - problems.hypotheses.starts[row]
        top = falsify(board, board.literals[board.starts[given]], 0) if entries == 1 else 0
        rounds[number] = rounds_to_conflict(board, given, given + entries, top)
