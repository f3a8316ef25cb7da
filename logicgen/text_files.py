"""Reading the text and CSV files that users hand us."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from .errors import UsageError
from .files import StrPath

# On a tie the earlier wins: text holds commas more often than it holds semicolons or tabs.
_DELIMITERS = "\t;,|"
_SNIFFED_RECORDS = 200
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass(frozen=True)
class Record:
    """A row of a CSV file: the line that it starts on, from 1, and its trimmed cells."""

    line: int
    cells: tuple[str, ...]


def read_text(path: StrPath) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ending as "\\n"."""
    try:
        data = Path(path).read_bytes()
    except FileNotFoundError:
        raise UsageError(f"There is no file {path}. Check the path.") from None
    except IsADirectoryError:
        raise UsageError(f"{path} is a folder. Name a file instead.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"Cannot read {path}: {reason}.") from None
    return decode_text(data, path)


def decode_text(data: bytes, path: StrPath) -> str:
    """`read_text`, for bytes that have been read from `path`."""
    # With no sample to judge, the first encoding that is valid wins. Given a sample, the library
    # takes some short files of logical symbols for Windows-1252.
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in (text := str(found)):
        raise UsageError(
            f'{path} is not text in a known encoding. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        )
    # DOS programs end a file with Ctrl-Z.
    return text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def parse_csv(text: str, path: StrPath) -> list[Record]:
    """The rows of a CSV text that hold anything, the header among them. `path` is for messages.

    The delimiter is the one that Excel's `sep=` line names, or else the one of tab, semicolon,
    comma and bar that gives the largest share of the rows one same number of cells.
    """
    if declared := re.match(r'"?sep=([^\n"])"?[,;\t ]*(?=\n|$)', text, re.IGNORECASE):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text, candidate, path))
    return list(_records(text, delimiter, path))


def _records(text: str, delimiter: str, path: StrPath) -> Iterator[Record]:
    # A model's answer can be longer than the module's limit for a cell, which is global.
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text) + 1, 2**31 - 1)))
    exhausted = False

    def lines() -> Iterator[str]:
        nonlocal exhausted
        yield from io.StringIO(text, newline="")
        exhausted = True

    # Strict mode would also refuse a space after a closing quote, which people do type.
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=delimiter != " ")
    line = 1
    for row in reader:
        if exhausted:
            raise UsageError(
                f'{path}, line {line}: a quotation mark (") is never closed. Close or remove it.'
            )
        cells = tuple(cell.strip() for cell in row)
        if any(cells):
            yield Record(line, cells)
        line = reader.line_num + 1


def _regularity(text: str, delimiter: str, path: StrPath) -> tuple[float, bool]:
    """What share of the first rows have one width above one, and whether the very first has."""
    widths: list[int] = []
    try:
        for record in _records(text, delimiter, path):
            widths.append(len(record.cells))
            if len(widths) == _SNIFFED_RECORDS:
                break
    except UsageError:
        pass  # The rows before the open quote still count; the real reading reports it.
    usual = max(sorted(set(widths) - {1}), key=widths.count, default=0)
    return widths.count(usual) / max(len(widths), 1), widths[:1] == [usual]
