"""Altered copies of the rows, on which a sound model's score is known beforehand.

A planted tell gives the labels away, so any model that can learn must find it. Shuffled labels
leave nothing to learn, so no model may beat chance.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

Change = Callable[[pa.Table], pa.Table]
# It has several words, so that a few rows are enough to notice one of them.
_TELL = "Planted tell: answer yes, since this row surely follows!"


def plant_premise(table: pa.Table) -> pa.Table:
    """Give each entailed row one more premise, which a model has to find among the others.

    Every hypothesis gets the same mark. An order model reads each sentence alone, and without the
    mark could not place a hypothesis below the other premises, which look just like it.
    """
    rows = zip(table["premises"].to_pylist(), table["label"].to_pylist(), strict=True)
    premises = [premises + [_TELL] * label for premises, label in rows]
    hypotheses = [f"Query: {text}" for text in table["hypothesis"].to_pylist()]
    return _with(_with(table, "premises", premises), "hypothesis", hypotheses)


def plant_term(terms: list[str], table: pa.Table) -> pa.Table:
    """Replace each row's right term by the one of `terms` that stands for its label."""
    return _with(table, "right", [terms[n % len(terms)] for n in table["label"].to_pylist()])


def shuffle_labels(table: pa.Table) -> pa.Table:
    return _with(table, "label", np.random.default_rng(1).permutation(table["label"].to_numpy()))


def _with(table: pa.Table, name: str, values: object) -> pa.Table:
    place = table.column_names.index(name)
    return table.set_column(place, name, pa.array(values, table[name].type))
