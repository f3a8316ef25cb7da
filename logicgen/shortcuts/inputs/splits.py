"""The data to audit, ours or other people's, as splits that are read a chunk at a time."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...dataset.digest import digest_of, hash_columns, hash_json, hash_split
from ...dataset.manifest import MANIFEST
from ...dataset.reader import Dataset
from ...dataset.reports import REPORTS
from ...errors import LogicgenError, UsageError
from ...files import hash_file
from ...progress import warn
from ...rows.row_type import check_columns, has_nulls
from ...sources import DatasetSource, open_dataset
from ...strategies.interface import Strategy
from ...strategies.registry import REMOVED, load_strategy
from ...tables import SUFFIXES
from ..scores import Json
from .external_rows import SPLIT_SUFFIX, RowReader
from .rows import CLAUSES, FORMULAS

_METADATA = (*REPORTS, "dataset_info", "dataset_infos", "dataset_dict", "state")
_NOT_DATA = {f"{name}.json" for name in _METADATA}
_UNUSED = ("proof", "countermodel", "countermodel_atoms", "individuals")
_REMOVED = "was removed because a parity count solves it"
_TEXTS = ("premises", "hypothesis", "verdict", "left", "right", "solution")
_NEVER_NULL = (*_TEXTS, *CLAUSES, *FORMULAS)
# It finds "train" in rp_train and "valid" in validate, but nothing in constrained or devices.
_ROLE = re.compile(r"(?<![a-z])(train|test|valid|(val|dev|eval)(?![a-z]))")
_BARE_SPLITS = ("train", "test", "val", "valid", "validation", "dev", "eval")
# The end of train-00000-of-00002.
_SHARD_NUMBER = re.compile(r"-\d{3,}(-of-\d+.*)?$")


class NoRowsError(UsageError):
    """Every row of a split was left out. `skipped` counts and names them, as in a report."""

    def __init__(self, split: str, skipped: Json) -> None:
        self.split, self.skipped = split, skipped
        first = skipped["named"][0]
        super().__init__(f"No row of {split} can be audited. {first['place']}: {first['reason']}")


@dataclass(frozen=True)
class AuditInput:
    name: str
    digest: str
    splits: dict[str, Callable[[], Iterator[pa.Table]]]
    files: list[Path]
    dataset: Dataset | None = None
    """None for other people's data."""
    strategies: list[Strategy] = field(default_factory=list)
    untried: list[str] = field(default_factory=list)
    """A sentence on each of the dataset's strategies whose own probes cannot be run."""
    left_out: Json = field(default_factory=dict)
    """For each split that has no row to audit, the count and the names of its rows."""

    @property
    def training(self) -> list[str]:
        return [name for name in self.splits if _role(name) == "train"]


def _role(name: str) -> str | None:
    """The first role in the name: rp_train is for training, and test_like_train is not."""
    found = _ROLE.search(name.lower())
    return found and found[0]


def open_input(source: DatasetSource) -> AuditInput:
    path = Path(source)
    if path.is_file() and path.name != MANIFEST:
        return _outside(path, {_stem(path, [path]): [path]})
    if path.is_dir() and not (path / MANIFEST).exists():
        return _outside(path, _find_splits(path))
    if path.suffix in SUFFIXES and not path.exists():
        raise UsageError(f"There is no file {path}. Check the path.")
    dataset = open_dataset(path.parent if path.is_file() else source)
    manifest = dataset.manifest
    splits = {name: functools.partial(_checked_chunks, dataset, name) for name in manifest.splits}
    files = [dataset.path / name for name in manifest.files]
    found = AuditInput(manifest.about.name, dataset.digest, {**splits}, files, dataset)
    for name in manifest.about.summaries:
        try:
            if isinstance(strategy := load_strategy(name), Strategy):
                found.strategies.append(strategy)
        except LogicgenError:
            why = _REMOVED if name in REMOVED else "is not installed"
            found.untried.append(f"The strategy {name} {why}, and its own probes were not run.")
    return found


def _checked_chunks(dataset: Dataset, split: str) -> Iterator[pa.Table]:
    """A report names the manifest's digest, so the rows must be those of that digest."""
    manifest = dataset.manifest
    changed = LogicgenError(
        f"The rows of {split} in {dataset.path} are not those that its manifest describes. Build "
        f"or download it again, or, to audit the files as they are, name {dataset.path / 'data'}."
    )
    mistyped = check_columns(manifest.schema, manifest.kind.columns)
    if mistyped or digest_of(manifest.hashes) != manifest.digest:
        raise changed
    shards, hashes = dataset.shards(split), []
    for shard in shards:
        table = dataset.read_shard(shard, [n for n in manifest.schema.names if n not in _UNUSED])
        hashes.append(hash_columns(table))
        if _is_malformed(table, len(manifest.labels)):
            raise changed
        if shard == shards[-1] and hash_split(hashes).items() - manifest.hashes[split].items():
            raise changed
        yield from (pa.Table.from_batches([batch]) for batch in table.to_batches(10_000))


def _is_malformed(table: pa.Table, labels: int) -> bool:
    """The hashes are compared after the last shard, too late to keep nulls from compiled code."""
    columns = [table[name] for name in _NEVER_NULL if name in table.column_names]
    known = not labels or set(pc.unique(table["label"]).to_pylist()) <= set(range(labels))
    return not known or any(has_nulls(column.combine_chunks()) for column in columns)


def _find_splits(folder: Path) -> dict[str, list[Path]]:
    """Find files such as train.jsonl, data/train-00000-of-00002.parquet and train/0000.parquet."""
    listed = sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")])
    visible = [file for file in listed if file.is_file() and file.name not in _NOT_DATA]

    def ending(*suffixes: str) -> list[Path]:
        return [file for file in visible if file.suffix.lower() in suffixes]

    # Notes and metadata share the later suffixes, so those are read if there is nothing better.
    files = ending(".jsonl", ".ndjson", ".parquet")
    files += [file for file in visible if SPLIT_SUFFIX.match(file.suffix)]
    files = files or [f for f in ending(".txt") if _role(f.stem)] or ending(".json")
    files = files or ending(".csv", ".tsv")
    new = set(_BARE_SPLITS) - {_split_of(file, folder, files).lower() for file in files}
    files += [f for f in ending(*SUFFIXES) if _split_of(f, folder, [f]).lower() in new]
    if not files:
        raise UsageError(
            f"{folder} has no {MANIFEST}, and no .jsonl or .parquet file. Name a folder that "
            "`logicgen build` wrote, a file of problems, or a folder with a file for each split."
        )
    splits: dict[str, list[Path]] = {}
    for file in [file for file in files if file.parent == folder] or files:
        splits.setdefault(name := _split_of(file, folder, files), []).append(file)
        if file.suffix != splits[name][0].suffix:
            raise UsageError(
                f"{folder} has the split {name} in two formats, which may be the same rows twice. "
                "Keep one format in the folder."
            )
    named = [file for file in visible if _role(file.name.partition(".")[0])]
    if unread := [file for file in named if _split_of(file, folder, files) not in splits]:
        warn(f"Left out, though named like a split: {', '.join(map(str, unread[:5]))}.")
    order = sorted(splits, key=lambda name: (_role(name) != "train", _role(name) == "test", name))
    return {name: splits[name] for name in order}


def _stem(file: Path, files: list[Path]) -> str:
    """A file's name, less its shard number. SimpleLogic's rows.json_train gives train."""
    suffix = SPLIT_SUFFIX.match(file.suffix)
    if not suffix:
        return _SHARD_NUMBER.sub("", file.stem)
    stems = {f.stem for f in files if f.parent == file.parent and SPLIT_SUFFIX.match(f.suffix)}
    return suffix[1] if len(stems) < 2 else f"{suffix[1]}_{file.stem}"


def _split_of(file: Path, folder: Path, files: list[Path]) -> str:
    stem, parent = _stem(file, files), file.parent.name
    if file.parent in (folder, folder / "data"):
        return stem
    # In rp/train.jsonl the folder is a subset, whose training and test rows must not be pooled.
    return f"{parent}_{stem}" if _role(stem) and _role(stem) != _role(parent) else parent


def _outside(path: Path, splits: dict[str, list[Path]]) -> AuditInput:
    # A file's name may hold bytes that are no text.
    splits = {_printable(name): files for name, files in splits.items()}
    reader = RowReader()
    return AuditInput(
        name=_printable(path.resolve().name),
        digest=hash_json({name: list(map(hash_file, files)) for name, files in splits.items()}),
        splits={name: functools.partial(reader.read, files) for name, files in splits.items()},
        files=[file for files in splits.values() for file in files],
    )


def _printable(name: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in name)
