"""A seeded sample of a split, for people to read. Pairs and trios stay whole."""

import hashlib
import heapq
from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..metrics import naming
from ..rows.entailment import group_of
from ..rows.row_type import rows_of
from .reader import Dataset

Group = list[dict[str, Any]]
"""A pair, a trio or a single row."""


def sample_groups(
    dataset: Dataset,
    split: str,
    most_rows: int,
    seed: int,
    columns: Sequence[str] | None = None,
    among: Collection[str] | None = None,
) -> list[Group]:
    """As many groups as fit in `most_rows`, but at least one. A repeated row comes once.

    Only the ids `among` are drawn, if they are given. A larger sample starts with a smaller one.
    """
    chosen: list[list[str]] = []
    rows = 0
    for ids in _first_groups(dataset, split, most_rows, seed, among):
        if chosen and rows + len(ids) > most_rows:
            break
        chosen.append(ids)
        rows += len(ids)
    wanted = pa.array({id_ for ids in chosen for id_ in ids}, pa.string())
    found: dict[str, dict[str, Any]] = {}
    for shard in dataset.shards(split):
        is_wanted = pc.is_in(dataset.read_shard(shard, ["id"])["id"], wanted)
        if pc.any(is_wanted).as_py():
            table = dataset.read_shard(shard, columns).filter(is_wanted)
            found |= {row["id"]: row for row in rows_of([table])}
    return [[found[id_] for id_ in ids] for ids in chosen]


def _first_groups(
    dataset: Dataset, split: str, count: int, seed: int, among: Collection[str] | None
) -> list[list[str]]:
    """The ids of the groups whose names have the lowest hashes."""
    groups: dict[bytes, dict[str, None]] = {}
    for batch in dataset.batches(split, naming(dataset.manifest.schema.names)):
        for row in batch.to_pylist():
            if among is None or row["id"] in among:
                rank = hashlib.sha256(f"{seed} {group_of(row) or row['id']}".encode()).digest()
                groups.setdefault(rank, {})[row["id"]] = None
        if len(groups) > 2 * count:
            groups = {rank: groups[rank] for rank in heapq.nsmallest(count, groups)}
    return [list(groups[rank]) for rank in heapq.nsmallest(count, groups)]
