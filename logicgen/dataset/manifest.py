"""manifest.json: all that is needed to read, verify and rebuild a dataset."""

import dataclasses
import functools
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..decoding import decode
from ..errors import UsageError
from ..settings import MOST_ROWS
from ..strategies.plugin_checks import MOST_SHARES
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.frames import Wording
from .column_types import to_arrow
from .versioned_json import damaged, read_versioned

FORMAT_VERSIONS = {"clauses": 1, "formulas": 2}
"""By language. Relation rows have version 1."""
MANIFEST = "manifest.json"
CARD = "README.md"
ROW_TYPES = ("entailment", "relation")

SHARD_PATH = re.compile(r"data/\w[\w-]{0,200}\.parquet", re.ASCII)


@dataclass(frozen=True)
class Shard:
    path: str
    rows: int


@dataclass(frozen=True)
class Share:
    """A stratum: the `strategy`, `tier` and labels of its rows, and its weight within its part."""

    strategy: str
    tier: int | None
    labels: list[int]
    share: int


@dataclass(frozen=True)
class PartInfo:
    strategy: str
    rows: int
    repeats: bool
    shares: list[Share]


@dataclass(frozen=True)
class SplitInfo:
    rows: int
    distinct: int
    bytes: int
    """The size of the rows in memory."""
    shards: list[Shard]
    hashes: dict[str, str]
    counts: dict[str, dict[str, int]]
    """For each counted column, the rows with each value. Nulls are left out."""
    parts: list[PartInfo]

    def patterns(self, name: str) -> list[str]:
        """How a card names the shards: by one pattern where their names allow, or one by one."""
        paths = [shard.path for shard in self.shards]
        mark = paths[0].removesuffix(".parquet").rpartition("-")[2]
        if shares_a_mark(len(paths)) and paths == shard_paths(name, [mark] * len(paths)):
            return [paths[0].replace("-00000-", "-*-", 1)]
        return paths


def shares_a_mark(shards: int) -> bool:
    """Whether so many shards are named by their split's hash. Six digits would sort wrongly."""
    return 10 < shards < 100_000


def shard_paths(split: str, marks: list[str]) -> list[str]:
    """`datasets` caches a folder by its card's YAML, so each name ends in a hash of rows."""
    count = len(marks)
    return [f"data/{split}-{n:05}-of-{count:05}-{mark}.parquet" for n, mark in enumerate(marks)]


@dataclass(frozen=True)
class ColumnInfo:
    name: str
    type: Any
    meaning: str


@dataclass(frozen=True)
class About:
    """What the card says beyond the counts."""

    name: str
    license: str
    summaries: dict[str, str]
    command: str | None
    """A command that needs no file, if there is one that builds this dataset."""
    left_out: list[str]
    notes: list[str]
    notice: str
    citations: list[str]
    examples: list[dict[str, Any]]


@dataclass(frozen=True)
class Manifest:
    format_version: int
    logicgen_version: str
    digest: str
    row_type: str
    recipe: dict[str, Any]
    labels: list[str]
    columns: list[ColumnInfo]
    splits: dict[str, SplitInfo]
    about: About
    wording_data: Any
    """Stored as `wording`. Null for relation rows."""
    vocabulary: list[str]

    @property
    def language(self) -> str:
        """Of entailment rows: "clauses" or "formulas"."""
        return "formulas" if self.format_version == FORMAT_VERSIONS["formulas"] else "clauses"

    @functools.cached_property
    def wording(self) -> AnyWording:
        if self.language == "formulas":
            return FormulaWording.from_json(self.wording_data)
        return Wording.from_json(self.wording_data, self.vocabulary)

    def clause_wording(self, purpose: str, fix: str) -> Wording:
        """The wording, for a `purpose` that only rows of clauses serve."""
        if not isinstance(self.wording, Wording):
            raise UsageError(f"{purpose} needs rows of clauses, and these are formulas. {fix}")
        return self.wording

    @functools.cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, to_arrow(column.type)) for column in self.columns])

    @property
    def hashes(self) -> dict[str, dict[str, str]]:
        return {name: split.hashes for name, split in self.splits.items()}

    @property
    def files(self) -> list[str]:
        """Every file that the builder wrote, relative to the folder."""
        shards = [shard.path for split in self.splits.values() for shard in split.shards]
        return [CARD, MANIFEST, *shards]

    def to_json(self) -> str:
        # Copying a large vocabulary item by item, as `asdict` would, takes longer than writing it.
        data = dataclasses.asdict(dataclasses.replace(self, vocabulary=[], wording_data=None))
        del data["wording_data"], data["vocabulary"]
        data |= {"wording": self.wording_data, "vocabulary": self.vocabulary}
        return json.dumps(data, ensure_ascii=False, indent=1) + "\n"


def read_manifest(path: Path) -> Manifest:
    """The manifest in this file. It may be a stranger's, so nothing in it is taken on trust."""
    data = read_versioned(path, "manifest", max(FORMAT_VERSIONS.values()))
    try:
        manifest: Manifest = decode(Manifest, {**data, "wording_data": data.get("wording")})
        _check(manifest)
    except (ValueError, RecursionError) as error:
        raise damaged(path, str(error)) from None
    return manifest


def _check(manifest: Manifest) -> None:
    if manifest.row_type not in ROW_TYPES[: 1 if manifest.language == "formulas" else None]:
        raise ValueError(f"row_type is {manifest.row_type!r}")
    if not re.fullmatch("[0-9a-f]{64}", manifest.digest):
        raise ValueError("digest is not a SHA-256 hash")
    if not {"id", "label"} <= set(manifest.schema.names) or not manifest.labels:
        raise ValueError("the columns id and label, and the labels' names, must be there")
    if len(set(manifest.schema.names)) < len(manifest.columns):
        raise ValueError("a column is listed twice")
    if not manifest.splits or len(set(manifest.files)) < len(manifest.files):
        raise ValueError("it lists no split, or a shard twice")
    for name, split in manifest.splits.items():
        if not re.fullmatch(r"\w{1,64}", name, re.ASCII):
            raise ValueError(f"a split cannot be named {name!r}")
        sizes = [split.rows, *(s.rows for s in split.shards), *(p.rows for p in split.parts)]
        if not split.shards or not all(0 < size <= MOST_ROWS for size in sizes):
            raise ValueError(f"{name} has no shard, or a size that cannot be")
        for part in split.parts:
            weights = [share.share if share.labels else 0 for share in part.shares]
            if min(weights, default=0) < 1 or sum(weights) > MOST_SHARES:
                raise ValueError(f"a part of {name} has shares that cannot be")
        for shard in split.shards:
            if not SHARD_PATH.fullmatch(shard.path):
                raise ValueError(f"{shard.path!r} is not a Parquet file in the folder data")
