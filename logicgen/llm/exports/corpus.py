"""A corpus: which rows of which datasets each task asks, and their records in one mixed order."""

import bisect
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from ...dataset.reader import Dataset
from ...errors import UsageError
from ...metrics import group_names
from ...progress import warn
from ...rng import Random, stream_key
from ...rows.entailment import GROUPS
from ...rows.row_type import Row
from ...tasks import Task
from ...tasks.choice import ChoiceTask
from ..crew import Crew, Result
from ..parts import Part
from ..records import Recorder
from ..subsets import Subset, limited, suited
from .lengths import Dropped, Sieve


@dataclass(frozen=True)
class Share:
    """What one dataset gave to one task."""

    dataset: str
    task: str
    rows: int
    counts: dict[str, int] | None
    """How many rows have each answer, if that is a word."""
    left_out: int | None
    """For a task that some rows do not suit, how many such rows it was offered."""
    repeated: int
    """How many rows were passed over because an earlier dataset has their problem."""
    dropped: Dropped | None
    unsuited: str
    """Why the rows that are `left_out` were."""


@dataclass(frozen=True)
class Source:
    """The rows of one dataset that one task asks."""

    subset: Subset
    task: Task
    repeated: int = 0
    recorder: Recorder | None = None
    """None for a format without prompts."""
    sieve: Sieve | None = None
    dropped: Dropped | None = None

    @property
    def members(self) -> int:
        """The most rows that must stay together."""
        names = self.subset.dataset.manifest.schema.names
        return max((count for count, column in GROUPS.items() if column.name in names), default=1)

    def columns(self) -> list[str]:
        """Those of its records."""
        assert self.recorder
        return list(next(self.recorder.all_records([next(self.subset.shards()).slice(0, 1)])))

    def records(self, finish: Callable[[Row], Result], crew: Crew) -> Iterator[Result]:
        assert self.recorder
        return self.subset.results(self.recorder.job(finish), crew)

    def take(self, rows: int | None, *, quiet: bool) -> "Source":
        """At most this many rows that fit. No more are measured than it takes to find them."""
        kept, dropped = self.subset, None
        if self.sieve and self.recorder and kept:
            tried = rows or len(kept)
            while True:
                is_all = tried >= len(self.subset)
                pool = self.subset if is_all else limited(self.subset, tried, quiet=True)
                kept, dropped = self.sieve.sift(pool, self.recorder)
                if is_all or len(kept) + self.members > (rows or 0):
                    break
                tried *= 2
        if rows and kept:
            kept = limited(kept, rows, quiet=quiet)
        return replace(self, subset=kept, dropped=dropped)

    def summary(self) -> Share:
        subset, counts = self.subset, None
        if isinstance(self.task, ChoiceTask) and subset.dataset.manifest.row_type == "entailment":
            words, tables = self.task.answer_by_verdict, subset.tables(["id", "verdict"])
            found = Counter(words[each] for t in tables for each in t["verdict"].to_pylist())
            counts = {word: found[word] for word in self.task.words}
        name, lost = str(subset.dataset.path), (subset.left_out, self.repeated, self.dropped)
        return Share(name, self.task.name, len(subset), counts, *lost, self.task.unsuited)


def deal_tasks(
    asked: Sequence[tuple[Dataset, Sequence[Task]]],
    split: str,
    part: Part | None,
    enough: int | None,
    crew: Crew,
) -> list[Source]:
    """Give each problem to one task. A pair or a trio goes to one task whole.

    A problem that several datasets hold is taken from the first. A task that suits no row of a
    dataset gets an empty source, and the other tasks share its rows. No source will need more than
    `enough` rows, if that is given.
    """
    sources, earlier = [], list[pa.Array]()
    for place, (dataset, tasks) in enumerate(asked, 1):
        whole = Subset(dataset, split, None, parts=(part,) if part else ())
        repeats = frozenset(_repeats(whole, earlier))
        if place < len(asked):
            earlier += (ids for table in whole.shards(["id"]) for ids in table["id"].chunks)
        subsets = [suited(whole.without(repeats), task, enough, crew) for task in tasks]
        count = sum(map(bool, subsets))
        turns = itertools.count(1)
        for task, subset in zip(tasks, subsets, strict=True):
            if subset and count > 1:
                parts = (*whole.parts, Part(next(turns), count, "task"))
                subset = suited(replace(whole, parts=parts).without(repeats), task, enough, crew)
            sources.append(Source(subset, task, len(repeats) if task is tasks[0] else 0))
    return sources


def _repeats(whole: Subset, earlier: Sequence[pa.Array]) -> Iterator[str]:
    """The ids of the groups that have a row among the earlier ones."""
    for table in whole.shards(["id"]) if earlier else ():
        # The set that is hashed is the shard's, since the earlier ids may be many more.
        own, names = table["id"].combine_chunks(), group_names(table)
        shared = pa.concat_arrays([ids.filter(pc.is_in(ids, own)) for ids in earlier])
        taken = names.filter(pc.is_in(own, shared)).combine_chunks()
        yield from table["id"].filter(pc.is_in(names, taken)).to_pylist()


def take_rows(sources: Sequence[Source], limit: int | None) -> list[Source]:
    """The sources share a limit equally. What one cannot fill goes to the others."""
    if limit is None or len(sources) == 1:
        return [source.take(limit, quiet=False) for source in sources]
    taken = list(sources)
    # Trios come first, so that single rows can make up for what rounding leaves.
    waiting = sorted(
        (place for place, source in enumerate(sources) if source.subset),
        key=lambda place: -sources[place].members,
    )
    if limit < (least := max((sources[p].members for p in waiting), default=0) * len(waiting)):
        raise UsageError(
            f"--limit {limit} is too small to give each dataset and task a share. "
            f"Pass --limit {least} or more."
        )
    free = limit
    while waiting:
        left, exhausted = free, []
        for done, place in enumerate(waiting):
            share = left // (len(waiting) - done)
            taken[place] = sources[place].take(share, quiet=True)
            left -= len(taken[place].subset)
            if len(taken[place].subset) + sources[place].members <= share:
                exhausted.append(place)
        free -= sum(len(taken[place].subset) for place in exhausted)
        waiting = [place for place in waiting if place not in exhausted] if exhausted else []
    if 0 < (rows := sum(len(source.subset) for source in taken)) < limit:
        warn(f"--limit gives {rows:,} rows, since no id repeats and pairs and trios stay whole.")
    return taken


def mixed(
    sources: Sequence[Source], finish: Callable[[Row], Result], crew: Crew
) -> Iterator[tuple[Source, Result]]:
    """Each record, finished and with its source, in a random order that the sizes fix.

    Every record has every column, with null for those of other sources. The first of each source
    comes first, because `datasets` and Parquet take the columns' types from the start of a file.
    """
    blank = dict.fromkeys(name for source in sources for name in source.columns())
    streams = [
        source.records(lambda record: finish({**blank, **record}), crew) for source in sources
    ]
    yield from zip(sources, map(next, streams), strict=True)
    sizes = [len(source.subset) for source in sources]
    left, rng = [size - 1 for size in sizes], Random(stream_key("mix", sizes))
    if len(sources) == 1:
        yield from zip(itertools.repeat(sources[0]), streams[0])
        return
    for total in range(sum(left), 0, -1):
        place = bisect.bisect(list(itertools.accumulate(left)), rng.below(total))
        left[place] -= 1
        yield sources[place], next(streams[place])
