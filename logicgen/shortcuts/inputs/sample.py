"""Samples and counts of a split that is read once, in memory that does not grow with it."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...executors.local import Workers
from ...logic.keys import keys_of_formulas
from ...metrics import GROUPS
from ...rng import seeds_at, stream_key
from ..graph import sizes_of
from ..leaks import LeakFinder
from ..probes.bags import count_words
from ..scores import Json
from .external_labels import checked, with_certificates
from .rows import CLAUSES, ENTAILED, FORMULAS, TRUTHS, Read, read_problems
from .splits import NoRowsError

_MOST_KEYS = 2_000_000
_STREAM = stream_key("audit")
_TEXT, _WHOLES = ("premises", "hypothesis"), ("pair", "trio")
_KEPT = ("priority", "size", "label", "truth", "verdict", "core", *GROUPS, *CLAUSES, *FORMULAS)


class Sample:
    """Keeps the rows of lowest `priority`, up to a number of rows and a total `size`."""

    def __init__(self, most_rows: int, most_size: float = math.inf) -> None:
        self._most_rows, self._most_size = most_rows, most_size
        self._cutoff = np.uint64(2**64 - 1)
        self._chunks: list[pa.Table] = []
        self.rows_seen = 0

    def ranked(self, chunk: pa.Table, sizes: NDArray[Any]) -> pa.Table:
        """The next rows, each with its `size` and a random `priority` that its group shares."""
        each_row = np.arange(len(chunk) + 1, dtype=np.int32)
        priority = seeds_at(_STREAM, self.rows_seen + np.arange(len(chunk)))
        self.rows_seen += len(chunk)
        for name in set(_WHOLES) & set(chunk.column_names):
            hashes = keys_of_formulas(chunk[name].combine_chunks(), each_row).key
            priority = np.where(chunk[name].is_valid().to_numpy(), hashes, priority)
        return chunk.append_column("size", [sizes]).append_column("priority", [priority])

    def candidates(self, chunk: pa.Table) -> pa.Table:
        """The rows that may still be kept."""
        return chunk.filter(chunk["priority"].to_numpy() <= self._cutoff)

    def add(self, chunk: pa.Table) -> None:
        self._chunks.append(self.candidates(chunk))
        sizes = pa.concat_tables(self._chunks)["size"].to_numpy()
        if len(sizes) > 1.5 * self._most_rows or sizes.sum() > 1.5 * self._most_size:
            self.table()

    def table(self) -> pa.Table:
        """The sample so far, by ascending priority."""
        table = pa.concat_tables(self._chunks).sort_by("priority")
        priority, sizes = table["priority"].to_numpy(), np.cumsum(table["size"].to_numpy())
        fitting = min(self._most_rows, int(np.searchsorted(sizes, self._most_size, "right")))
        if fitting < len(table):
            # Cut just below the first row that does not fit, so that its pair or trio goes too.
            self._cutoff = max(priority[fitting] - np.uint64(1), priority[0])
            table = self.candidates(table)
        self._chunks = [table]
        return table


class Scan(NamedTuple):
    rows: int
    sample: pa.Table
    """Its text is reduced to counts of words. `id`, `pair` and `trio` are hashes."""
    examples: list[Json]
    """The shortest row of each verdict, with its text."""
    repeats: tuple[int, int]
    """Among the rows of lowest key, how many problems are distinct, and how many rows there are."""
    objections: Json
    """For other people's data, the rows that are `disputed` and `skipped`."""


def scan(
    split: str,
    chunks: Iterable[pa.Table],
    sample: Sample,
    trusted: bool,
    finders: Collection[LeakFinder],
    workers: Workers,
    advance: Callable[[int], object],
) -> Scan:
    """Rows that are not `trusted` are solved. The `finders` see each row as a training problem."""
    keys = np.empty(0, np.uint64)
    shortest: list[pa.Table] = []
    objections: Json = {n: {"rows": 0, "named": []} for n in ("disputed", "skipped") if not trusted}

    def look_at(chunk: pa.Table) -> tuple[pa.Table, Read]:
        read = read_problems(chunk)
        for finder in finders:
            finder.see_training(read)
        return chunk, read

    chunks = (_with_truths(chunk) if trusted else checked(chunk, objections) for chunk in chunks)
    for chunk, read in workers.map(look_at, filter(len, chunks)):
        keys = np.sort(np.append(keys, read.keys), kind="stable")[:_MOST_KEYS]
        chunk = sample.ranked(chunk, sizes_of(read.written)).append_column("key", [read.keys])
        sample.add(_reduced(sample.candidates(chunk)))
        shortest = [_shortest([*shortest, chunk.select(["truth", "size", *_TEXT])])]
        advance(len(chunk))
    if not sample.rows_seen:
        raise NoRowsError(split, objections["skipped"])
    table = sample.table() if trusted else with_certificates(sample.table())
    entailed = pc.is_in(table["verdict"], pa.array(["entailed", "inconsistent"]))
    core_sizes = pc.if_else(entailed, pc.list_value_length(table["core"]), None)
    table = table.append_column("core_size", core_sizes).drop_columns("core")
    examples = [{**row, "answer": TRUTHS[row["truth"]]} for row in shortest[0].to_pylist()]
    return Scan(sample.rows_seen, table, examples, (len(np.unique(keys)), len(keys)), objections)


def _with_truths(chunk: pa.Table) -> pa.Table:
    contradicted = pc.equal(chunk["verdict"], "contradicted").to_numpy()
    truths = np.where(chunk["label"].to_numpy(), ENTAILED, contradicted)
    return chunk.append_column("truth", [truths.astype(np.int8)])


def _shortest(tables: list[pa.Table]) -> pa.Table:
    table = pa.concat_tables(tables).sort_by("size")
    return table.take(np.unique(table["truth"].to_numpy(), return_index=True)[1])


def _reduced(chunk: pa.Table) -> pa.Table:
    columns = {name: chunk[name] for name in _KEPT if name in chunk.column_names}
    columns |= {name: count_words(chunk[name].combine_chunks()) for name in _TEXT}
    for name in set(_WHOLES) & set(chunk.column_names):
        columns[name] = pc.if_else(chunk[name].is_valid(), chunk["priority"], None)
    return pa.table({**columns, "id": chunk["key"]})
