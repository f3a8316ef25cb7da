"""Arrow columns as flat arrays, for compiled code. The columns must hold no nulls."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..row_type import Row

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

NULL = -(2**40)
"""No int32 is this."""
_ROWS_AT_A_TIME = 600


class Lists(NamedTuple):
    """List i is `values[starts[i] : starts[i + 1]]`."""

    values: Ints
    starts: Ints


class Texts(NamedTuple):
    letters: NDArray[np.uint8]
    starts: Ints


class Problems(NamedTuple):
    premises: Lists
    firsts: Ints
    """Row r has the premises from `firsts[r]` up to `firsts[r + 1]`."""
    hypotheses: Lists


class Sentences(NamedTuple):
    premises: Texts
    firsts: Ints
    hypotheses: Texts


def starts_in(column: pa.ListArray) -> Ints:
    return np.array(column.offsets, np.int32)


def lists_in(column: pa.ListArray) -> Lists:
    return Lists(np.array(column.values, np.int32), starts_in(column))


def texts_in(column: pa.StringArray) -> Texts:
    _, offsets, letters = column.buffers()
    starts = np.frombuffer(offsets or bytes(4), np.int32, len(column) + 1, 4 * column.offset)
    return Texts(np.frombuffer(memoryview(letters or b"").toreadonly(), np.uint8), starts.copy())


def problems_in(rows: pa.RecordBatch) -> Problems:
    premises = rows["premise_clauses"]
    hypotheses = lists_in(rows["hypothesis_clause"])
    return Problems(lists_in(premises.values), starts_in(premises), hypotheses)


def sentences_in(rows: pa.RecordBatch) -> Sentences:
    premises = rows["premises"]
    return Sentences(texts_in(premises.values), starts_in(premises), texts_in(rows["hypothesis"]))


def numbers_in(column: pa.Array) -> Longs:
    """This column may hold nulls."""
    return np.array(column.cast(pa.int64()).fill_null(NULL))


def places_in(column: pa.Array, known: Sequence[str | None]) -> Longs:
    """The place of each value in `known`, which may list None, or else NULL."""
    return numbers_in(pc.index_in(column, pa.array(known, pa.string())))


def in_turn(rows: pa.RecordBatch, order: Longs) -> Iterator[tuple[int, Row]]:
    """These rows with their numbers. Only a few at a time are held as Python objects."""
    for start in range(0, len(order), _ROWS_AT_A_TIME):
        numbers = order[start : start + _ROWS_AT_A_TIME]
        yield from zip(numbers.tolist(), rows.take(numbers).to_pylist(), strict=True)
