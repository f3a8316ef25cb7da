"""manifest.json: all that is needed to read, verify and rebuild a dataset."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import pyarrow as pa
from msgspec import Meta

from ..decoding import decode
from ..rows.kinds import FORMULAS, KINDS, PUZZLES, RowKind
from ..settings import MOST_ROWS
from ..strategies.plugin_checks import MOST_SHARES
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.frames import Wording
from ..wording.puzzles import PuzzleWording
from .column_types import to_arrow
from .digest import hash_json, hash_split
from .shards import Written
from .versioned_json import damaged, read_versioned

MANIFEST = "manifest.json"
CARD = "README.md"

# As in data/train-00000-of-00001-64082929c3c6fd3f.parquet. No such path leaves the folder.
ShardPath = Annotated[str, Meta(pattern=r"(?a)^data/\w[\w-]{0,200}\.parquet\Z")]
_SplitName = Annotated[str, Meta(pattern=r"(?a)^\w{1,64}\Z")]
_Rows = Annotated[int, Meta(ge=1, le=MOST_ROWS)]
_NOT_EMPTY = Meta(min_length=1)
_KINDS = {(kind.row_type, kind.format_version): kind for kind in KINDS.values()}
# So many shards all carry their split's hash, so that one pattern on the card names them.
_SHARING_A_HASH = range(11, 100_000)


@dataclass(frozen=True)
class Shard:
    path: ShardPath
    rows: _Rows


@dataclass(frozen=True)
class Share:
    """A stratum: the `strategy`, `tier` and labels of its rows, and its weight within its part."""

    strategy: str
    tier: int | None
    labels: list[int]
    share: Annotated[int, Meta(ge=1)]

    @property
    def members(self) -> int:
        return len(self.labels) or 1


@dataclass(frozen=True)
class PartInfo:
    strategy: str
    rows: _Rows
    repeats: bool
    shares: Annotated[list[Share], _NOT_EMPTY]


@dataclass(frozen=True)
class SplitInfo:
    rows: _Rows
    distinct: int
    bytes: int
    """The size of the rows in memory."""
    shards: Annotated[list[Shard], _NOT_EMPTY]
    hashes: dict[str, str]
    counts: dict[str, dict[str, int]]
    """For each counted column, the rows with each value. Nulls are left out."""
    parts: list[PartInfo]

    def patterns(self, name: str) -> list[str]:
        """How a card names the shards: by one pattern where their names allow, or one by one."""
        paths = [shard.path for shard in self.shards]
        pattern = paths[0].replace("-00000-", "-*-", 1)
        numbered = [pattern.replace("*", f"{number:05}") for number in range(len(paths))]
        return [pattern] if len(paths) in _SHARING_A_HASH and paths == numbered else paths


def name_shards(split: str, written: Sequence[Written]) -> list[Shard]:
    """End each shard's name in a hash of rows, since `datasets` caches a folder by its card."""
    count, whole = len(written), hash_split([shard.hashes for shard in written])
    shards = []
    for number, shard in enumerate(written):
        mark = hash_json(whole if count in _SHARING_A_HASH else shard.hashes)[:16]
        shards.append(Shard(f"data/{split}-{number:05}-of-{count:05}-{mark}.parquet", shard.rows))
    return shards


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
    digest: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    row_type: str
    recipe: dict[str, Any]
    labels: list[str]
    columns: list[ColumnInfo]
    splits: Annotated[dict[_SplitName, SplitInfo], _NOT_EMPTY]
    about: About
    wording_data: Any
    """The file calls this `wording`. It is null for relation rows."""
    vocabulary: list[str]

    @property
    def kind(self) -> RowKind:
        return _KINDS[self.row_type, self.format_version]

    @property
    def language(self) -> str:
        return self.kind.name

    @functools.cached_property
    def wording(self) -> AnyWording:
        if self.kind is FORMULAS:
            return FormulaWording.from_json(self.wording_data)
        if self.kind is PUZZLES:
            return PuzzleWording.from_json(self.wording_data)
        return Wording.from_json(self.wording_data, self.vocabulary)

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
        data = msgspec.to_builtins(self)
        data |= {"wording": data.pop("wording_data"), "vocabulary": data.pop("vocabulary")}
        return json.dumps(data, ensure_ascii=False, indent=1) + "\n"


def read_manifest(path: Path) -> Manifest:
    """The manifest in this file. It may be a stranger's, so nothing in it is taken on trust."""
    data = read_versioned(path, "manifest", max(version for _, version in _KINDS))
    try:
        manifest = decode(Manifest, {**data, "wording_data": data.get("wording")})
        _check(manifest)
    except (ValueError, RecursionError) as error:
        raise damaged(path, str(error)) from None
    return manifest


def _check(manifest: Manifest) -> None:
    """Check what the types of single fields cannot say."""
    names, files = manifest.schema.names, manifest.files
    if (manifest.row_type, manifest.format_version) not in _KINDS:
        raise ValueError(f"its format_version has no row_type {manifest.row_type[:80]!r}")
    shares = (s for split in manifest.splits.values() for part in split.parts for s in part.shares)
    labelled = {"label" in names, bool(manifest.labels), *(bool(each.labels) for each in shares)}
    if "id" not in names or labelled != {manifest.kind.has_labels}:
        raise ValueError("the column id is missing, or the labels do not suit the row_type")
    if len(set(names)) < len(names) or len(set(files)) < len(files):
        raise ValueError("a column or a shard is listed twice")
    for name, split in manifest.splits.items():
        if any(sum(each.share for each in part.shares) > MOST_SHARES for part in split.parts):
            raise ValueError(f"the shares of a part of {name} add up to over {MOST_SHARES:,}")
