"""Copies of the rows that give their labels away, to show that a model could have learned."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

Change = Callable[[pa.Table], pa.Table]
# Several words, so that a few rows are enough to notice one of them.
_TELL = "Planted tell: answer yes, since this row surely follows!"


def plant_premise(table: pa.Table) -> pa.Table:
    """Each entailed row gets one more premise, which a model has to find among the others.

    Every hypothesis gets the same mark. An order model reads each sentence alone, and without the
    mark could not place a hypothesis below the other premises, which look just like it.
    """
    rows = zip(table["premises"].to_pylist(), table["label"].to_pylist(), strict=True)
    premises = [premises + [_TELL] * label for premises, label in rows]
    hypotheses = [f"Query: {text}" for text in table["hypothesis"].to_pylist()]
    return _with(_with(table, "premises", premises), "hypothesis", hypotheses)


def plant_term(sample: pa.Table) -> Change:
    """The right term of each row becomes one of the sample's, which stands for the label."""
    terms = pc.unique(pa.chunked_array(sample["left"].chunks + sample["right"].chunks)).to_pylist()
    return lambda table: _with(
        table, "right", [terms[label % len(terms)] for label in table["label"].to_pylist()]
    )


def _with(table: pa.Table, name: str, values: list) -> pa.Table:
    return table.set_column(
        table.column_names.index(name), name, pa.array(values, table[name].type)
    )
