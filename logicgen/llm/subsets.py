"""The rows that `export` writes and `score` expects: a split, or a fixed subset of it."""

import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..dataset.reader import Dataset
from ..errors import UsageError
from ..problem import Problem
from ..rows.entailment import TRIO, group_of
from ..rows.row_type import rows_of
from ..settings import size
from ..tasks import VERDICTS, Task, pose_rows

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
    unsuited: frozenset[str] = frozenset()
    """The ids of the rows that do not suit the task, which are left out."""
    left_out: int | None = None
    """How many such rows the split has. It is None if the task takes every row."""
    by_verdict: bool = False
    """Whether a limit balances the verdicts in place of the labels."""

    def __len__(self) -> int:
        rows = self.dataset.manifest.splits[self.split].rows
        return rows - (self.left_out or 0) if self.ids is None else len(self.ids)

    def tables(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The rows in the split's order, with one shard in memory at a time."""
        due = set(self.ids or ())
        for table in self.shards(columns):
            if self.ids is not None:
                found = pc.index_in(pa.array(sorted(due), pa.string()), value_set=table["id"])
                table = table.take(found.drop_null().sort())
                due.difference_update(table["id"].to_pylist())
            for start in range(0, len(table), _ROWS_AT_A_TIME):
                yield table.slice(start, _ROWS_AT_A_TIME)

    def shards(self, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        """All rows of the split that suit the task, whatever the limit."""
        unsuited = pa.array(self.unsuited, pa.string())
        for shard in self.dataset.shards(self.split):
            table = self.dataset.read_shard(shard, columns)
            yield table.filter(~pc.field("id").isin(unsuited)) if self.unsuited else table


def choose_subset(
    dataset: Dataset, split: str, limit: int | str | None, task: Task, *, quiet: bool = False
) -> Subset:
    """The rows that suit the task, or as many of them as the limit allows.

    Those are balanced by label and tier, with pairs and trios whole and each id once. A smaller
    subset lies within a larger one.
    """
    dataset.shards(split)
    whole = Subset(dataset, split, None)
    if task.verdicts is None or set(task.verdicts) != set(VERDICTS):
        unsuited = list(_unsuited(whole, task))
        by_verdict = task.classes == "verdict"
        whole = Subset(dataset, split, None, frozenset(unsuited), len(unsuited), by_verdict)
        if not whole:
            raise UsageError(
                f"No row of {split} suits the task {task.name}. Pass another --task or --split."
            )
    if limit is None:
        return whole
    rows = size(limit, "--limit")
    if not rows:
        raise UsageError("--limit 0 leaves no rows. Pass 1 or more, or leave it out for all.")
    strata = _strata(whole, rows)
    groups = _deal_evenly(strata, rows) if whole.by_verdict else _deal(strata, rows)
    labels = {id_: label for group in groups for id_, label in group.items()}
    wholes = "trios" if TRIO.name in dataset.manifest.schema.names else "pairs"
    if not labels:
        raise UsageError(
            f"The rows of {split} come in {wholes}, which stay whole. "
            f"Pass --limit {min(map(len, strata))}."
        )
    # A trio is balanced by verdict, and so not by label.
    counted = Counter(label for group in groups if len(group) < 3 for label in group.values())
    counts = sorted(counted.values()) or [0]
    if len(labels) < rows and not quiet:
        _log.warning(
            "--limit gives %d rows: no id repeats, and %s stay whole.", len(labels), wholes
        )
    # Where verdicts are balanced, `export` reports their counts.
    if counts[-1] - counts[0] > 1 and not (quiet or whole.by_verdict):
        _log.warning(
            "The subset is not balanced: one label has %d rows, and another has only %d to give.",
            counts[-1],
            counts[0],
        )
    return replace(whole, ids=frozenset(labels))


def _unsuited(whole: Subset, task: Task) -> Iterator[str]:
    wording = whole.dataset.manifest.wording
    for table in whole.tables(["id", "verdict"] if task.verdicts else Problem.columns(wording)):
        if task.verdicts:
            yield from table.filter(~pc.field("verdict").isin(task.verdicts))["id"].to_pylist()
        else:
            posed = pose_rows(task, table, wording)
            yield from (problem.id for problem, question in posed if question is None)


def _strata(whole: Subset, most: int) -> _Strata:
    """Of each stratum, those whose names come first. Names are hashes, so they are a fair draw."""
    label, known = "verdict" if whole.by_verdict else "label", whole.dataset.manifest.schema.names
    columns = [name for name in ("id", label, "tier", "pair", "trio") if name in known]
    strata: _Strata = defaultdict(lambda: defaultdict(dict))
    for table in whole.shards(columns):
        groups: dict[str, _Labels] = defaultdict(dict)
        tiers: dict[str, int] = {}
        for row in rows_of([table]):
            name = group_of(row) or row["id"]
            groups[name][row["id"]] = row[label]
            tiers.setdefault(name, -1 if row.get("tier") is None else row["tier"])
        for name, labels in groups.items():
            strata[tuple(sorted(labels.values()))][tiers[name]][name] = labels
        for by_tier in strata.values():
            for tier, stratum in by_tier.items():
                by_tier[tier] = dict(sorted(stratum.items())[:most])
    return strata


def _deal(strata: _Strata, rows: int) -> list[_Labels]:
    """Labels take turns, and within a label its tiers do. So a smaller subset lies in a larger."""
    turns = _turns(strata)
    chosen: _Labels = {}
    groups = []
    while turns and len(chosen) < rows:
        for labels, turn in list(turns.items()):
            group = next((group for group in turn if chosen.keys().isdisjoint(group)), None)
            if group is None or len(chosen) + len(group) > rows:
                del turns[labels]
            else:
                chosen.update(group)
                groups.append(group)
    return groups


def _deal_evenly(strata: _Strata, rows: int) -> list[_Labels]:
    """The next group is of the kind whose verdicts are rarest so far.

    Taking turns would not do: a pair of an entailed and a contradicted row brings in no third.
    """
    turns, dealt = _turns(strata), dict.fromkeys(strata, 0)
    counts: Counter[str] = Counter()
    chosen: _Labels = {}
    groups = []
    while turns and len(chosen) < rows:
        kind = min(
            turns, key=lambda k: (sum(counts[each] for each in k) / len(k), dealt[k], len(k))
        )
        group = next((group for group in turns[kind] if chosen.keys().isdisjoint(group)), None)
        if group is None:
            del turns[kind]
        elif len(chosen) + len(group) > rows:
            break  # A smaller group in its place would be missing from some larger subset.
        else:
            chosen.update(group)
            groups.append(group)
            counts.update(kind)
            dealt[kind] += len(kind)
    return groups


def _turns(strata: _Strata) -> dict[tuple[Any, ...], Iterator[_Labels]]:
    return {
        labels: _in_turn([list(tiers[tier].values()) for tier in sorted(tiers)])
        for labels, tiers in sorted(strata.items())
    }


def _in_turn(lists: Sequence[Sequence[_Labels]]) -> Iterator[_Labels]:
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*lists)))
