"""The columns of puzzle rows."""

import pyarrow as pa

from .row_type import Column

_STRINGS = pa.list_(pa.string())

COLUMNS = (
    Column("id", pa.string(), "A hash of the formulas, whatever their order."),
    Column("premises", _STRINGS, "The sentences of the puzzle."),
    Column("premise_formulas", _STRINGS, "What each sentence says, as a formula."),
    Column("question", pa.string(), "What is asked, and in what form to answer."),
    Column("answer", pa.string(), 'The whole solution, as the text that follows "Answer:".'),
    Column("solution", _STRINGS, "The atoms that are true in the only solution."),
    Column(
        "decisions",
        pa.int64(),
        "The case splits that a fixed search makes to find the solution and to rule out any "
        "other. It is 0 if that search needs deduction alone.",
    ),
    Column("strategy", pa.string(), "The strategy that drew the row."),
    Column("tier", pa.int32(), "The size of the puzzle. Null if the strategy has no tiers."),
)
