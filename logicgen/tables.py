"""Reading a user's table from CSV, TSV, JSON Lines, JSON or Parquet. The suffix tells which."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import UsageError
from .files import StrPath
from .text_files import read_text

# Excel saves "Unicode text", a table with tabs, as .txt.
CSV_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (*CSV_SUFFIXES, ".jsonl", ".ndjson", ".json", ".parquet")
# On a tie the earlier wins, because a cell holds a comma more often than a semicolon or a tab.
_DELIMITERS = "\t;,|"
_MOST_TITLE_ROWS = 20
# Excel names the delimiter on a first line such as `sep=;`.
_DECLARED = re.compile(r'"?sep=([^\n"])"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
# Files that were joined keep their byte-order marks.
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


@dataclass(frozen=True)
class Record:
    """One row of a table."""

    place: str
    """Where it is, for a message, as in "a.csv, line 3" or "a.parquet, row 3"."""
    number: int
    """The number in `place`."""
    fields: dict[str, Any]
    """The values by `column_name`. Those of a CSV file are trimmed strings."""


def column_name(header: str) -> str:
    """The spelling by which headers are compared: "Premises-FOL" becomes "premises_fol"."""
    return re.sub(r"\W+", "_", header.lower()).strip("_")


def read_table(
    path: StrPath, known: Collection[str], suffix: str | None = None
) -> Iterator[Record]:
    """The rows of a table, each with all of its columns. `suffix` overrides that of the path.

    A CSV file's header is the first row that holds one of the names in `known`. Rows above it are
    a title. A JSON file holds a list of objects, or objects one after another.
    """
    suffix = suffix or Path(path).suffix.lower()
    if suffix in CSV_SUFFIXES:
        return under_header(csv_rows(read_text(path), path), known, path)
    if suffix == ".parquet":
        return _parquet(path)
    if suffix in SUFFIXES:
        return _json(read_text(path), path)
    raise UsageError(
        f"The name of {path} does not tell a format that logicgen reads. Save or unpack it as "
        ".csv, .tsv, .jsonl, .json or .parquet."
    )


def csv_rows(text: str, path: StrPath) -> dict[int, list[str]]:
    """The trimmed cells of each row that is not blank, by the line on which the row starts.

    The delimiter is the one that splits most of the first rows into the same number of cells.
    """
    # A model's reply can be longer than the module's limit for a cell, which is global.
    csv.field_size_limit(2**31 - 1)
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda mark: _regularity(text[:200_000], mark))
    # An unclosed quotation mark would swallow the rest of the file, and so this last line too.
    rows = dict(_split(text + "\n\0", delimiter))
    line, last = rows.popitem()
    if last != ["\0"]:
        raise UsageError(
            f'{path}, line {line}: a quotation mark (") is never closed. Close or remove it.'
        )
    return rows


def under_header(
    rows: dict[int, list[str]], known: Collection[str], path: StrPath
) -> Iterator[Record]:
    """`read_table`, for the result of `csv_rows`."""
    top = header_line(rows, known)
    if top is None:
        found = f"starts with {', '.join(rows[min(rows)])[:200]!r}" if rows else "is empty"
        raise UsageError(f"{path} {found}. It needs a header with {' or '.join(known)}.")
    header = rows[top]
    for line, cells in rows.items():
        # Files that were joined repeat the header.
        if line > top and cells != header:
            if any(cells[len(header) :]):
                raise UsageError(
                    f"{path}, line {line} has more cells than the header. Put a cell that holds "
                    'a comma in "quotes".'
                )
            yield _record(path, "line", line, itertools.zip_longest(header, cells, fillvalue=""))


def header_line(rows: dict[int, list[str]], known: Collection[str]) -> int | None:
    """The line of the first row near the top that holds one of the `known` names."""
    top = itertools.islice(rows, _MOST_TITLE_ROWS)
    return next((n for n in top if any(column_name(cell) in known for cell in rows[n])), None)


def _record(path: StrPath, unit: str, number: int, items: Iterable[tuple[str, Any]]) -> Record:
    place, fields = f"{path}, {unit} {number}", {}
    for header, value in items:
        if (name := column_name(header)) in fields:
            raise UsageError(f"{place}: two columns are named {name!r}. Rename one.")
        if name:
            fields[name] = value
    return Record(place, number, fields)


def _split(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " ")
    line = 1
    for row in reader:
        if any(cells := [cell.strip().lstrip("\ufeff") for cell in row]):
            yield line, cells
        line = reader.line_num + 1


def _regularity(text: str, delimiter: str) -> tuple[float, bool]:
    """The share of rows with the commonest width above one, and whether the first row has it."""
    widths = [len(cells) for _, cells in itertools.islice(_split(text, delimiter), 200)]
    [(usual, count)] = Counter(width for width in widths if width > 1).most_common(1) or [(0, 0)]
    return count / max(len(widths), 1), widths[:1] == [usual]


def _json(text: str, path: StrPath) -> Iterator[Record]:
    for line, value in _json_values(text, path):
        unit, values = ("item", value) if isinstance(value, list) else ("line", [value])
        for number, each in enumerate(values, 1 if unit == "item" else line):
            if not isinstance(each, dict):
                raise UsageError(
                    f'{path}, {unit} {number} is not a JSON object. Write a row as {{"name": …}}.'
                )
            yield _record(path, unit, number, each.items())


def _json_values(text: str, path: StrPath) -> Iterator[tuple[int, Any]]:
    """Each value with the line on which it starts. It may be indented over several lines."""
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise UsageError(
                f"{path}, line {line}: what starts here is not JSON ({error}). Mend or remove it."
            ) from None
        yield line, value


def _parquet(path: StrPath) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with Path(path).open("rb") as source, pq.ParquetFile(source, pre_buffer=False) as file:
            batches = file.iter_batches(2000, use_threads=False)
            rows = itertools.chain.from_iterable(batch.to_pylist() for batch in batches)
            for number, row in enumerate(rows, 1):
                yield _record(path, "row", number, row.items())
    except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
        raise UsageError(
            f"{path} cannot be read as Parquet ({error}). Check the path, or save it again."
        ) from None
