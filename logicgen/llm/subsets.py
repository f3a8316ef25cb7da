"""The rows that `export` writes and `score` expects: a split, or a fixed subset of it."""

import functools
import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..dataset.reader import Dataset
from ..errors import UsageError
from ..metrics import naming
from ..rows.entailment import group_of
from ..rows.row_type import rows_of
from ..settings import size
from ..tasks import VERDICTS, Task, pose_rows
from ..tasks.base import columns_posed
from .crew import Crew, Job, Result
from .parts import Part

_log = logging.getLogger("logicgen")
_ROWS_AT_A_TIME = 2000

_Labels = dict[str, Any]
"""By id, its label or its verdict. A group is one row, a pair or a trio."""
_Strata = dict[tuple[Any, ...], dict[int, dict[str, _Labels]]]
"""By labels, then by tier, then by the name of the group."""


@dataclass(frozen=True)
class Subset:
    dataset: Dataset
    split: str
    ids: frozenset[str] | None
    """None for the whole split, repeats included."""
    excluded: frozenset[str] = frozenset()
    """The ids of rows that are left out, such as those that do not suit the task."""
    left_out: int | None = None
    """How many rows do not suit the task. It is None if the task takes every row."""
    by_verdict: bool = False
    """Whether a limit balances the verdicts in place of the labels."""
    parts: tuple[Part, ...] = ()
    """A row must lie in each of these."""
    is_selected: bool = False
    """Whether a selective task chose the rows, so that their labels need no balance."""

    def __len__(self) -> int:
        return self._rows if self.ids is None else len(self.ids)

    @functools.cached_property
    def _rows(self) -> int:
        if self.parts or self.excluded:
            return sum(map(len, self.shards(["id"])))
        return self.dataset.manifest.splits[self.split].rows

    def without(self, ids: Set[str]) -> "Subset":
        if self.ids is None:
            return replace(self, excluded=self.excluded | ids)
        return replace(self, ids=self.ids - ids)

    def tables(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The rows in the split's order, with one shard in memory at a time."""
        for table in self.shards(columns):
            for start in range(0, len(table), _ROWS_AT_A_TIME):
                yield table.slice(start, _ROWS_AT_A_TIME).select(columns or table.column_names)

    def results(self, job: Job[Result], crew: Crew) -> Iterator[Result]:
        """The job's result for each row, in the split's order."""
        return crew.results(job, self.shards(), len(self))

    def shards(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The rows of each shard, in these columns and in those that name their groups."""
        names = naming(self.dataset.manifest.schema.names)
        read = columns and list(dict.fromkeys([*columns, *names]))
        excluded, due = pa.array(self.excluded, pa.string()), set(self.ids or ())
        for shard in self.dataset.shards(self.split):
            table = self.dataset.read_shard(shard, read)
            if self.ids is not None:
                found = pc.index_in(pa.array(sorted(due), pa.string()), value_set=table["id"])
                table = table.take(found.drop_null().sort())
                due.difference_update(table["id"].to_pylist())
            else:
                for part in self.parts:
                    table = table.filter(pa.array(part.holds(table), pa.bool_()))
                if self.excluded:
                    table = table.filter(~pc.field("id").isin(excluded))
            if len(table):
                yield table


def choose_subset(
    dataset: Dataset, split: str, limit: int | str | None, task: Task, *, quiet: bool = False
) -> Subset:
    """The rows that suit the task, or as many of them as the limit allows."""
    dataset.shards(split)
    rows = parse_limit(limit)
    if not (whole := suited(Subset(dataset, split, None), task, rows, Crew())):
        raise no_row_suits(split, [task])
    return whole if rows is None else limited(whole, rows, quiet=quiet)


def no_row_suits(split: str, tasks: Sequence[Task]) -> UsageError:
    if tasks[0].unsuited != Task.unsuited:
        return UsageError(f"All rows of {split} {tasks[0].unsuited}.")
    task = " or ".join(dict.fromkeys(task.name for task in tasks))
    return UsageError(f"No row of {split} suits the task {task}. Pass another --task or --split.")


def parse_limit(limit: int | str | None) -> int | None:
    if (rows := None if limit is None else size(limit, "--limit")) == 0:
        raise UsageError("--limit 0 leaves no rows. Pass 1 or more, or leave it out for all.")
    return rows


def suited(whole: Subset, task: Task, enough: int | None, crew: Crew) -> Subset:
    """Those of the rows that suit the task, which may be none, or of a selective task `enough`."""
    if task.is_selective:
        return _selected(whole, task, enough, crew)
    if task.verdicts is not None and set(task.verdicts) == set(VERDICTS):
        return whole
    if task.verdicts:
        wrong = ~pc.field("verdict").isin(task.verdicts)
        tables = (table.filter(wrong) for table in whole.shards(["id", "verdict"]))
        unsuited = [id_ for table in tables for id_ in table["id"].to_pylist()]
    else:
        unsuited = [id_ for id_, suits in _posed(whole, task, crew) if not suits]
    by_verdict = task.classes == "verdict"
    return replace(whole.without(set(unsuited)), left_out=len(unsuited), by_verdict=by_verdict)


def limited(whole: Subset, rows: int, *, quiet: bool) -> Subset:
    """At most this many rows, balanced by label and tier, with pairs and trios whole.

    Each id comes once, and a smaller subset lies within a larger one.
    """
    strata = _strata(whole, rows)
    if not (labels := _deal(strata, rows, whole.by_verdict)):
        raise UsageError(
            f"The rows of {whole.split} come in pairs or trios, which stay whole. "
            f"Pass --limit {min(map(len, strata))}."
        )
    counts = Counter(labels.values()).values()
    # Trios are balanced by verdict, and `export` reports the counts of verdicts itself.
    is_even = max(counts) - min(counts) < 2 or whole.by_verdict or max(map(len, strata)) > 2
    is_even |= whole.is_selected
    if not quiet and (len(labels) < rows or not is_even):
        _log.warning(
            "--limit gives %d rows%s, since no id repeats and pairs and trios stay whole.",
            len(labels),
            "" if is_even else ", which are not balanced",
        )
    return replace(whole, ids=frozenset(labels))


def _selected(whole: Subset, task: Task, enough: int | None, crew: Crew) -> Subset:
    """Posing is slow, so the tiers take turns, each in the order of its ids, until enough suit."""
    tiers: dict[int, set[str]] = defaultdict(set)
    ids = []
    for row in rows_of(whole.tables(["id", "tier", "verdict"])):
        ids.append(row["id"])
        if row["verdict"] in (task.verdicts or VERDICTS):
            tiers[-1 if row["tier"] is None else row["tier"]].add(row["id"])
    rounds = itertools.zip_longest(*(sorted(tiers[tier]) for tier in sorted(tiers)))
    order = list(filter(None, itertools.chain.from_iterable(rounds)))
    dataset = whole.dataset
    suits, tried = _suitability(dataset.path, dataset.digest, task), 0
    kept: list[str] = []
    while tried < len(order) and len(kept) <= (enough or len(order)):
        tried = max(2 * tried, 2 * (enough or len(order)))
        due = Subset(dataset, whole.split, frozenset(order[:tried]).difference(suits))
        suits.update(_posed(due, task, crew) if due else ())
        kept = list(filter(suits.get, order[:tried]))
    if enough and len(kept) > enough:
        return replace(whole, ids=frozenset(kept[:enough]), is_selected=True)
    unsuited = [id_ for id_ in ids if not suits.get(id_)]
    return replace(whole.without(set(unsuited)), left_out=len(unsuited), is_selected=True)


@functools.lru_cache(maxsize=4)
def _suitability(path: object, digest: str, task: Task) -> dict[str, bool]:
    """By id, whether a row that has been posed suits. `score` tries one limit after another."""
    return {}


def _posed(subset: Subset, task: Task, crew: Crew) -> Iterator[tuple[str, bool]]:
    """Each row's id, and whether the task poses it."""
    wording = subset.dataset.manifest.wording

    def job(table: pa.Table) -> Iterator[tuple[str, bool]]:
        return ((row.id, bool(question)) for row, question in pose_rows(task, table, wording))

    return crew.results(job, subset.shards(columns_posed(wording)), len(subset))


def _strata(whole: Subset, most: int) -> _Strata:
    """Of each stratum, those whose names come first. Names are hashes, so they are a fair draw."""
    label, known = "verdict" if whole.by_verdict else "label", whole.dataset.manifest.schema.names
    columns = [name for name in (label, "tier") if name in known]
    strata: _Strata = defaultdict(lambda: defaultdict(dict))
    for table in whole.shards(columns):
        groups: dict[str, _Labels] = defaultdict(dict)
        tiers: dict[str, int] = {}
        for row in rows_of([table]):
            name = group_of(row) or row["id"]
            groups[name][row["id"]] = row.get(label)
            tiers.setdefault(name, -1 if row.get("tier") is None else row["tier"])
        for name, labels in groups.items():
            strata[tuple(sorted(labels.values()))][tiers[name]][name] = labels
        for by_tier in strata.values():
            for tier, stratum in by_tier.items():
                by_tier[tier] = dict(sorted(stratum.items())[:most])
    return strata


def _deal(strata: _Strata, rows: int, by_verdict: bool) -> _Labels:
    """The kinds of group take turns, and within a kind its tiers do.

    By verdict, the next group is of the kind whose verdicts are rarest so far. Taking turns would
    not do there, since a pair of an entailed and a contradicted row brings in no third verdict.
    """
    turns = {kind: _in_turn(tiers) for kind, tiers in sorted(strata.items())}
    counts: Counter[Any] = Counter()  # This counts both the verdicts and the kinds.
    chosen: _Labels = {}

    def rarity(kind: tuple[Any, ...]) -> tuple[float, ...]:
        mean = sum(counts[verdict] for verdict in kind) / len(kind)
        return (mean, counts[kind] * len(kind), len(kind)) if by_verdict else (counts[kind],)

    while turns and len(chosen) < rows:
        kind = min(turns, key=rarity)
        group = next((group for group in turns[kind] if chosen.keys().isdisjoint(group)), None)
        if group and len(chosen) + len(group) <= rows:
            chosen.update(group)
            counts.update([kind, *kind])
        elif group and by_verdict:
            break  # A smaller group in its place would be missing from some larger subset.
        else:
            del turns[kind]
    return chosen


def _in_turn(tiers: dict[int, dict[str, _Labels]]) -> Iterator[_Labels]:
    rounds = itertools.zip_longest(*(tiers[tier].values() for tier in sorted(tiers)))
    return filter(None, itertools.chain.from_iterable(rounds))
