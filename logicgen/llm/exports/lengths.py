"""`--max-tokens`: dropping the rows that are too long, without tilting the answers."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import pyarrow as pa

from ...metrics import group_names
from ..crew import Crew
from ..records import NO_TIER, Recorder
from ..subsets import Subset
from ..tokens import TokenCounter

_ROWS_AT_A_TIME = 500


@dataclass
class Dropped:
    """What --max-tokens did. Rows are counted by tier, which is −1 for those without one."""

    measured: Counter[int] = field(default_factory=Counter)
    too_long: Counter[int] = field(default_factory=Counter)
    """The rows that are too long, with the rest of their pairs or trios."""
    for_balance: Counter[int] = field(default_factory=Counter)
    """The rows that fit, but whose label would otherwise be too common in their tier."""
    fewest_tokens: int | None = None
    """The least --max-tokens at which any row, pair or trio fits."""


class _Group(NamedTuple):
    ids: list[str]
    tier: int
    label: int | None
    """None if its rows have both labels, or none."""


class Sieve:
    """Measures the records of one dataset and task."""

    def __init__(self, counter: TokenCounter, most: int, crew: Crew) -> None:
        self._counter, self._most, self._crew = counter, most, crew
        self._known: dict[str, int] = {}
        """The lengths within a limit, whose rows are sifted again if too few of them fit."""

    def sift(self, subset: Subset, recorder: Recorder) -> tuple[Subset, Dropped]:
        """The rows that fit, with pairs and trios whole and each tier's labels in proportion."""
        report, long = Dropped(), set[str]()
        before, after = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        with self._crew.bar("measure", len(subset)) as bar:
            for shard in subset.shards():
                lengths = self._known if subset.ids else {}
                new = shard.filter([id_ not in lengths for id_ in shard["id"].to_pylist()])
                bar.update(len(shard) - len(new))
                records = self._crew.results(
                    recorder.job(dict), [new], len(subset) - report.measured.total()
                )
                # The tokenizer has threads of its own, and is slow to load in a worker.
                while batch := list(itertools.islice(records, _ROWS_AT_A_TIME)):
                    counts = self._counter.count(batch)
                    lengths.update(zip((record["id"] for record in batch), counts, strict=True))
                    bar.update(len(batch))
                for ids, tier, label in _groups(shard):
                    tokens = max(map(lengths.__getitem__, ids))
                    report.fewest_tokens = min(tokens, report.fewest_tokens or tokens)
                    report.measured[tier] += len(ids)
                    if tokens > self._most:
                        report.too_long[tier] += len(ids)
                        long.update(ids)
                    if label is not None:
                        before[tier, label] += 1
                        after[tier, label] += tokens <= self._most
        subset, surplus, spare = subset.without(long), _surplus(before, after), set[str]()
        shards = subset.shards(["id", "label", "tier"]) if surplus else ()
        for ids, tier, label in itertools.chain.from_iterable(map(_groups, shards)):
            # A split is shuffled, so its first rows are a fair draw.
            if label is not None and surplus[tier, label] > 0:
                surplus[tier, label] -= 1
                report.for_balance[tier] += len(ids)
                spare.update(ids)
        return subset.without(spare), report


def _groups(shard: pa.Table) -> Iterator[_Group]:
    """A pair or a trio never lies across two shards."""
    known = shard["label"] if "label" in shard.column_names else pa.nulls(len(shard))
    columns = group_names(shard), shard["id"], shard["tier"].fill_null(NO_TIER), known
    members = defaultdict(list)
    for name, *row in zip(*(column.to_pylist() for column in columns), strict=True):
        members[name].append(row)
    for rows in members.values():
        ids, tiers, labels = zip(*rows, strict=True)
        yield _Group(list(ids), tiers[0], labels[0] if len(set(labels)) == 1 else None)


def _surplus(
    before: Counter[tuple[int, int]], after: Counter[tuple[int, int]]
) -> Counter[tuple[int, int]]:
    """By tier and label, how many more must go for both labels to lose the same share.

    The tiers that have only one label are balanced against each other.
    """
    sides: dict[int | None, dict[int, list[tuple[int, int]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for tier, label in sorted(before):
        sides[tier if (tier, 1 - label) in before else None][label].append((tier, label))
    surplus = Counter[tuple[int, int]]()
    for cells_by_label in sides.values():
        totals = [
            (cells, sum(before[cell] for cell in cells), sum(after[cell] for cell in cells))
            for cells in cells_by_label.values()
        ]
        share = min(Fraction(left, had) for _, had, left in totals)
        for cells, had, left in totals:
            due = left - math.ceil(share * had)
            for cell in reversed(cells):
                surplus[cell] = min(due, after[cell])
                due -= surplus[cell]
    return +surplus
