"""Writing one shard, and what the manifest needs to know of it."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..files import hash_file, replacing
from .digest import hash_columns

COUNTED = ("label", "verdict", "kind", "depth", "tier", "strategy", "needed_rules")
_SHOWN = ("premises", "hypothesis", "text", "label", "verdict")
_SHOWN_OF_PUZZLES = ("premises", "question", "answer")
_EXAMPLE_CHOICES = 200
_ROW_GROUP_BYTES = 32 * 2**20
_VALUES_AT_A_TIME = 16_384


@dataclass(frozen=True)
class Written:
    rows: int
    bytes: int
    hashes: dict[str, str]
    counts: dict[str, dict[str, int]]
    examples: list[dict[str, Any]]
    file_hash: str
    key_sum: int
    """The sum of the problems' keys, by which the builder checks that it chose these problems."""


def count_values(table: pa.Table, labels: Sequence[str]) -> dict[str, dict[str, int]]:
    """For each counted column that the table has, the rows with each value."""
    counts = {}
    for column in (name for name in COUNTED if name in table.column_names):
        names = dict(enumerate(labels)) if column == "label" else {}
        is_list = pa.types.is_list(table[column].type)
        values = pc.list_flatten(table[column]) if is_list else table[column]
        counts[column] = {
            names.get(entry["values"], str(entry["values"])): entry["counts"]
            for entry in pc.value_counts(values).to_pylist()
            if entry["values"] is not None
        }
    return counts


def add_counts(shards: Sequence[dict[str, dict[str, int]]]) -> dict[str, dict[str, int]]:
    """The counts of a split, with numbers in numerical order."""
    totals = {}
    for column in shards[0]:
        total: Counter[str] = Counter()
        for counts in shards:
            total.update(counts[column])
        order = sorted(total, key=lambda value: value.zfill(12) if value.isdigit() else value)
        totals[column] = {value: total[value] for value in order}
    return totals


def write_parquet(table: pa.Table, path: Path, labels: Sequence[str]) -> None:
    """Row groups are small and indexed, as the Hub's viewer and streaming want them."""
    features = {"label": {"_type": "ClassLabel", "names": list(labels)}} if labels else {}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    nested = {field.name: field.type for field in table.schema if pa.types.is_nested(field.type)}
    repetitive = [name for name in table.column_names if name in COUNTED and name not in nested]
    listed_numbers = [path for name in nested for path in _numbers_in(name, nested[name])]
    pq.write_table(
        table.replace_schema_metadata(metadata),
        path,
        compression="zstd",
        row_group_size=max(1, len(table) * _ROW_GROUP_BYTES // max(1, table.nbytes)),
        use_dictionary=[*repetitive, *listed_numbers],
        column_encoding={"id": "DELTA_LENGTH_BYTE_ARRAY"},
        write_statistics=repetitive,
        write_page_index=True,
        write_batch_size=_VALUES_AT_A_TIME,
    )


def _numbers_in(path: str, kind: pa.DataType) -> list[str]:
    """Parquet's names for the whole numbers in a column, such as core.list.element."""
    if pa.types.is_list(kind):
        return _numbers_in(f"{path}.list.element", kind.value_type)
    if pa.types.is_struct(kind):
        return [each for field in kind for each in _numbers_in(f"{path}.{field.name}", field.type)]
    return [path] if pa.types.is_integer(kind) else []


def write_shard(table: pa.Table, path: Path, labels: Sequence[str], key_sum: int = 0) -> Written:
    with replacing(path) as temporary:
        write_parquet(table, temporary, labels)
    return Written(
        rows=len(table),
        bytes=table.nbytes,
        hashes=hash_columns(table),
        counts=count_values(table, labels),
        examples=_examples(table),
        file_hash=hash_file(path),
        key_sum=key_sum,
    )


def _examples(table: pa.Table) -> list[dict[str, Any]]:
    """For each verdict or label, a row from near the top that is short and not trivial.

    Where rows come in pairs or trios, it is the members of a short one.
    """
    top, names = table.slice(0, _EXAMPLE_CHOICES), table.column_names
    rows = top.select([n for n in ("id", "label", "verdict", "depth") if n in names]).to_pylist()
    sizes = pc.list_value_length(top["premises"]).to_pylist() if "premises" in names else None
    order = list(range(len(rows)))
    if sizes:
        order.sort(key=lambda i: (rows[i].get("depth") == 0, max(4, sizes[i]), -sizes[i]))
    for group in (name for name in ("pair", "trio") if name in names):
        if (name := top[group][order[0]]).is_valid:
            members = table.filter(pc.equal(table[group], name)).to_pylist()
            by_id = {row["id"]: row for row in sorted(members, key=lambda row: -row["label"])}
            return [
                {key: row[key] for key in (*_SHOWN, group) if key in row} for row in by_id.values()
            ]
    chosen = {(rows[i].get("label"), rows[i].get("verdict")): i for i in reversed(order)}
    shown = top.select([n for n in _SHOWN if n in names] if "label" in names else _SHOWN_OF_PUZZLES)
    return shown.take([chosen[key] for key in sorted(chosen)]).to_pylist()
