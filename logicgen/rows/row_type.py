"""What the row types have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

Row = Mapping[str, Any]
"""One row, as `datasets` or pyarrow gives it."""
Faults = Iterator[tuple[str, str]]
"""Each is the name of a check, and what it found."""

SCALARS = {
    name: pa.type_for_alias(name)
    for name in ("string", "bool", "int8", "int16", "int32", "int64", "float32", "float64")
}
_ROWS_AT_A_TIME, _BYTES_AT_A_TIME = 32, 2**20


class Column(NamedTuple):
    name: str
    type: pa.DataType
    """One of `SCALARS`, or lists and structs of those."""
    meaning: str
    """The card's description of the column."""


class Failure(NamedTuple):
    """Something that `verify` found wrong, and where, as far as it has a place."""

    check: str
    message: str
    split: str | None = None
    row: int | None = None
    """The position within the split, from 0."""
    id: str | None = None

    def __str__(self) -> str:
        row = None if self.row is None else f"row {self.row}"
        place = " ".join(filter(None, (self.split, row, self.id and f"({self.id})")))
        return f"{place}{': ' if place else ''}{self.check}: {self.message}"


def check_columns(schema: pa.Schema, columns: Sequence[Column]) -> list[Failure]:
    types = dict(zip(schema.names, schema.types, strict=True))
    wrong = [name for name, kind, _ in columns if types.get(name) != kind]
    return [Failure("columns", f"{name} is missing or of the wrong type") for name in wrong]


def rows_of(tables: Iterable[pa.Table]) -> Iterator[dict[str, Any]]:
    """Each row as a dictionary. Converting a few at a time keeps garbage collection quick."""
    for table in tables:
        for batch in table.to_batches():
            rows = batch.to_struct_array()
            # One hard row's proof can hold millions of numbers.
            step = min(_ROWS_AT_A_TIME, 1 + len(rows) * _BYTES_AT_A_TIME // (1 + rows.nbytes))
            for start in range(0, len(rows), step):
                yield from rows.slice(start, step).to_pylist()


def has_nulls(values: pa.Array) -> bool:
    if pa.types.is_list(values.type):
        return bool(values.null_count) or has_nulls(values.flatten())
    fields = values.flatten() if pa.types.is_struct(values.type) else ()
    return bool(values.null_count) or any(map(has_nulls, fields))
