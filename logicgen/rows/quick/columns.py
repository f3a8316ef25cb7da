"""Arrow columns as flat arrays, for compiled code. The columns must hold no nulls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

NULL = -(2**40)
"""Stands for a null. It lies outside the range of int32, so no stored number equals it."""


class Lists(NamedTuple):
    """List i is `values[starts[i] : starts[i + 1]]`."""

    values: Ints
    starts: Ints


class Problems(NamedTuple):
    premises: Lists
    firsts: Ints
    """Row r has the premises from `firsts[r]` up to `firsts[r + 1]`."""
    hypotheses: Lists


def starts_in(column: pa.ListArray) -> Ints:
    return np.array(column.offsets, np.int32)


def lists_in(column: pa.ListArray) -> Lists:
    return Lists(np.array(column.values, np.int32), starts_in(column))


def problems_in(rows: pa.RecordBatch) -> Problems:
    premises = rows["premise_clauses"]
    hypotheses = lists_in(rows["hypothesis_clause"])
    return Problems(lists_in(premises.values), starts_in(premises), hypotheses)


def numbers_in(column: pa.Array) -> Longs:
    """The column's numbers, with NULL for each null."""
    return np.array(column.cast(pa.int64()).fill_null(NULL))


def places_in(column: pa.Array, known: Sequence[str | None]) -> Longs:
    """The place of each value in `known`, which may list None, or else NULL."""
    return numbers_in(pc.index_in(column, pa.array(known, pa.string())))
