"""`verify`: check a dataset again, trusting nothing that the builder wrote."""

import gc
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..dataset.card import intruders, loading_metadata, read_metadata
from ..dataset.digest import differences, digest_of, hash_columns, hash_split
from ..dataset.manifest import CARD, MANIFEST, Shard
from ..dataset.reader import Dataset
from ..dataset.shards import add_counts, count_values
from ..errors import LogicgenError
from ..executors import SharedWork, open_workers
from ..executors.local import worker_count
from ..progress import progress_bar
from ..rows.kinds import PUZZLES, RELATIONS
from ..rows.row_type import Failure
from ..signatures import checks_arguments
from ..sources import DatasetSource, open_dataset
from ..text_files import read_text
from .relation import RelationChecker
from .sampled import SampledChecker

_MOST_NAMED = 100
_ROWS_WORTH_PROCESSES, _PUZZLES_WORTH_PROCESSES = 20_000, 1_000


Checker = SampledChecker | RelationChecker
"""The checks that depend on the row type."""


def _checker(dataset: Dataset, plain: bool) -> Checker:
    is_table = dataset.manifest.kind is RELATIONS
    return RelationChecker(dataset) if is_table else SampledChecker(dataset, plain)


@dataclass(frozen=True)
class Verification:
    digest: str
    """The digest that the manifest claims."""
    rows: int
    failure_count: int
    failures: list[Failure]
    """The first hundred failures."""
    unchecked: list[str]

    @property
    def ok(self) -> bool:
        return not self.failure_count

    def __bool__(self) -> bool:
        return self.ok


class _Task(NamedTuple):
    dataset: Dataset
    split: str
    shard: Shard
    first_row: int
    plain: bool


class _Checked(NamedTuple):
    failure_count: int
    failures: list[Failure]
    hashes: dict[str, str]
    counts: dict[str, dict[str, int]]
    tally: Any


@checks_arguments
def verify(
    dataset: DatasetSource,
    *,
    plain: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Verification:
    """Check every row, and the balance, repeats, splits, counts, digest and card.

    Damage does not raise: the result is false, and its `failures` name the rows.
    With `plain`, python-sat decides every row of clauses, and not just a sample of them.
    """
    opened, count = open_dataset(dataset), worker_count(workers)
    manifest, checker = opened.manifest, _checker(opened, plain)
    total = sum(split.rows for split in manifest.splits.values())
    if failures := list(checker.check_manifest()):
        return Verification(manifest.digest, total, len(failures), failures[:_MOST_NAMED], [])
    tasks = list(_tasks(opened, plain))
    least = _PUZZLES_WORTH_PROCESSES if manifest.kind is PUZZLES else _ROWS_WORTH_PROCESSES
    count = min(count, len(tasks)) if total >= least else 1
    checked: dict[str, list[_Checked]] = {name: [] for name in manifest.splits}
    strategies = (part.strategy for split in manifest.splits.values() for part in split.parts)
    shared = SharedWork(strategies, opened.path / MANIFEST, writes=False)
    with (
        open_workers(count, scheduler, shared, processes=True) as pool,
        progress_bar("Verifying", total, shown=progress) as bar,
    ):
        for task, result in zip(tasks, pool.map(_check_shard, tasks), strict=True):
            checked[task.split].append(result)
            bar.update(task.shard.rows)
    results = [result for split in checked.values() for result in split]
    failures = [failure for result in results for failure in result.failures][:_MOST_NAMED]
    failure_count = sum(result.failure_count for result in results)
    for failure in _check_totals(opened, checker, checked):
        failure_count += 1
        failures += [failure][: _MOST_NAMED - len(failures)]
    return Verification(manifest.digest, total, failure_count, failures, checker.unchecked())


def _tasks(dataset: Dataset, plain: bool) -> Iterator[_Task]:
    # A worker may have another working directory.
    dataset = Dataset(dataset.path.absolute(), dataset.manifest)
    for name, split in dataset.manifest.splits.items():
        starts = itertools.accumulate((shard.rows for shard in split.shards), initial=0)
        for shard, start in zip(split.shards, starts, strict=False):
            yield _Task(dataset, name, shard, start, plain)


def _check_shard(task: _Task) -> _Checked:
    dataset, manifest = task.dataset, task.dataset.manifest
    try:
        table = dataset.read_shard(task.shard)
    except LogicgenError as error:
        return _Checked(1, [Failure("shard", str(error), task.split)], {}, {}, None)
    failures: list[Failure] = []
    checker = _checker(dataset, task.plain)
    # The checks make millions of small tuples, and collecting as often as usual takes a tenth more.
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        tally = checker.check_shard(task.split, table, failures)
    finally:
        gc.set_threshold(*usual)
    named = [
        failure if failure.row is None else failure._replace(row=failure.row + task.first_row)
        for failure in failures[:_MOST_NAMED]
    ]
    counts = count_values(table, manifest.labels)
    return _Checked(len(failures), named, hash_columns(table), counts, tally)


def _check_totals(
    dataset: Dataset, checker: Checker, checked: dict[str, list[_Checked]]
) -> Iterator[Failure]:
    manifest = dataset.manifest
    read = {name: got for name, got in checked.items() if all(s.tally is not None for s in got)}
    for name, shards in read.items():
        split, hashes = manifest.splits[name], hash_split([shard.hashes for shard in shards])
        yield from checker.check_split(name, [shard.tally for shard in shards])
        counts = add_counts([shard.counts for shard in shards])
        if counts != split.counts or sum(shard.rows for shard in split.shards) != split.rows:
            yield Failure("counts", "the manifest's counts are not those of the rows", name)
        for line in differences({name: split.hashes}, {name: hashes}):
            yield Failure("digest", f"the manifest has other hashes for {line}")
    if digest_of(manifest.hashes) != manifest.digest:
        yield Failure("digest", "it does not follow from the manifest's hashes")
    if len(read) == len(checked):
        yield from checker.check_dataset()
    yield from _check_card(dataset)


def _check_card(dataset: Dataset) -> Iterator[Failure]:
    """`load_dataset` goes by the card, so it must name the very files that were checked."""
    try:
        metadata = read_metadata(read_text(dataset.path / CARD))
    except LogicgenError as error:
        yield Failure("card", str(error))
        return
    for key, expected in loading_metadata(dataset.manifest).items():
        if not isinstance(metadata, dict) or metadata.get(key) != expected:
            yield Failure("card", f"the {key} in {CARD} do not agree with the manifest")
    files = (f"data/{path.name}" for path in dataset.path.glob("data/*"))
    for file in intruders(dataset.manifest, files):
        yield Failure("card", f"it would also load {file}, which the manifest does not list")
