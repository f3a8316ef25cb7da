"""`stream`: training rows without end and without disk."""

import multiprocessing.context
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ..errors import LogicgenError, UsageError
from ..files import StrPath
from ..pipeline.endless import Endless, open_endless
from ..pipeline.materialize import columns_of
from ..recipe import pool_of
from ..rows.kinds import KINDS
from ..rows.row_type import rows_of
from ..settings import parse_value, switch, whole_number
from ..strategies.interface import Strategy
from ..tasks import Task, default_task, make_task, pose_rows
from ..tasks.registry import require_suited
from ..wording.formulas.wording import AnyWording
from .parts import Part, parse_part
from .prompts import load_prompt
from .records import Reasoning, Recorder, parse_system

Format = Literal["rows", "prompts", "chat"]
_MOST_WRAPPERS = 8
_MOST_WORKERS = 1024
_ROWS_IN_A_PASS = 10**12
_MOST_LEFT_OUT = 10_000


class Stream:
    """An iterator of rows that can be pickled, and that DataLoader workers share among them."""

    def __init__(
        self,
        endless: Endless,
        recorder: Recorder | None,
        part: Part | None,
        position: int,
        passes: Any = None,
    ) -> None:
        self._endless, self._recorder, self._position = endless, recorder, position
        self._part = part
        self._rows: Iterator[dict[str, Any] | None] | None = None
        self.left_out = 0
        """How many rows this copy has passed over, because they do not suit the task or part."""
        self._share = (0, 1)
        self._passes = passes
        """For each worker, how many passes it has begun. It lies in memory that they share."""
        self._process = os.getpid() if passes is None else None
        self._prepare_for_workers()

    @property
    def position(self) -> int:
        """The `start` that resumes from here. Rows that workers' copies yield are not counted."""
        return self._position

    @property
    def wording(self) -> AnyWording:
        """With this, the stream can stand for the manifest in `explain`."""
        return self._endless.wording

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> dict[str, Any]:
        for _ in range(_MOST_LEFT_OUT):
            if (row := self._advance()) is not None:
                return row
            self.left_out += 1
        raise LogicgenError(
            f"Of {_MOST_LEFT_OUT:,} rows in a row, none suited the task. Choose other settings."
        )

    def _advance(self) -> dict[str, Any] | None:
        worker, workers = share = _worker_share()
        if self._passes is not None and self._process != os.getpid():
            self._begin_pass(worker, workers)
        # A generator that was interrupted is dead, so it is put back only once it has yielded.
        rows, self._rows = self._rows, None
        if rows is None or share != self._share:
            rows, self._share = self._generate(self._position + worker, workers), share
        row = next(rows)
        self._rows, self._position = rows, self._position + workers
        return row

    def __reduce__(self) -> tuple[Any, ...]:
        # Shared memory can be pickled only for a process that is being started.
        passes = self._passes if multiprocessing.context.get_spawning_popen() else None
        return Stream, (self._endless, self._recorder, self._part, self._position, passes)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # A DataLoader iterates only over torch's IterableDataset. `isinstance` looks here first,
        # so this is the one moment at which torch is sure to have been imported by the user.
        if base := getattr(sys.modules.get("torch.utils.data"), "IterableDataset", None):
            base.register(Stream)
            self._prepare_for_workers()
        return Stream

    def _prepare_for_workers(self) -> None:
        if self._passes is None and "torch.utils.data" in sys.modules:
            self._passes = multiprocessing.RawArray("i", _MOST_WORKERS)

    def _begin_pass(self, worker: int, workers: int) -> None:
        """Each pass over a DataLoader starts workers with new copies of a stream that stood still.

        They cannot know how many of their rows were used, so each pass has a stretch of its own.
        """
        self._process = os.getpid()
        if worker_info() is None or worker >= _MOST_WORKERS:
            return
        earlier = self._passes[worker]
        # The last worker also counts for those that a later, larger DataLoader may add.
        for slot in range(worker, _MOST_WORKERS if worker == workers - 1 else worker + 1):
            self._passes[slot] = earlier + 1
        if earlier:
            self._position, self._rows = self._position + earlier * _ROWS_IN_A_PASS, None

    def _generate(self, start: int, step: int) -> Iterator[dict[str, Any] | None]:
        """A row that is left out gives None, so that positions are the same in every task."""
        convert = self._recorder.records if self._recorder else lambda table: rows_of([table])
        for table in self._endless.tables(start, step):
            if self._part is None:
                yield from convert(table)
            else:
                held = self._part.holds(table)
                rows = convert(table.filter(held))
                yield from (next(rows) if is_held else None for is_held in held)


def tiers_of(rows: Stream) -> list[int | None]:
    """The tiers that a stream deals, in order. None, for rows without one, comes first."""
    pool = pool_of(rows._endless.split)
    tiers = {each.tier for part in rows._endless.parts for each in part.source.part.strata(pool)}
    return sorted(tiers, key=lambda tier: -1 if tier is None else tier)


def narrowed(rows: Stream, tiers: Sequence[int | None], start: int) -> Stream:
    """A stream with the settings and the pool of `rows` that deals only some of its tiers."""
    endless, parts = rows._endless, []
    for part in endless.parts:
        strata = part.source.part.strata(pool_of(endless.split))
        wanted = np.array([stratum.tier in tiers for stratum in strata])
        if wanted.any():
            parts.append(replace(part, turns=part.turns[wanted[part.turns]]))
    total = sum(part.source.part.size for part in parts)
    parts = [replace(part, total=total) for part in parts]
    # The name is part of a block's address, so no two tiers have their labels in the same order.
    name = f"{endless.split}_tiers_{'_'.join(map(str, tiers))}"
    return Stream(replace(endless, split=name, parts=parts), rows._recorder, rows._part, start)


def worker_info() -> Any:
    ask = getattr(sys.modules.get("torch.utils.data"), "get_worker_info", None)
    return ask and ask()


def _worker_share() -> tuple[int, int]:
    """This DataLoader worker's number, and how many workers read the stream."""
    if (worker := worker_info()) is None:
        return 0, 1
    dataset = worker.dataset
    for _ in range(_MOST_WRAPPERS):
        dataset = getattr(dataset, "dataset", dataset)
    # `datasets` runs a generator that has one shard in a single worker, and stops the others.
    if type(dataset).__module__.startswith("datasets.") and dataset.n_shards == 1:
        return 0, 1
    return worker.id, worker.num_workers


def _worked(task: Task, endless: Endless) -> Task:
    """Rows that are too hard for a reply are slow to draw, so the first ones must have some use."""
    if (worked := task.for_worked_replies()) is not task:
        first = next(endless.tables(0))
        if not any(question for _, question in pose_rows(worked, first, endless.wording)):
            raise UsageError(f"The first {len(first):,} rows all {worked.unsuited}.")
    return worked


def stream(
    strategy: str | Strategy | None = None,
    *,
    recipe: StrPath | None = None,
    split: str = "train",
    format: Format = "rows",
    task: str | None = None,
    answers: str | Sequence[str] | None = None,
    reasoning: Reasoning | None = None,
    prompt: StrPath | None = None,
    system: str | None = None,
    conversational: bool = False,
    part: str | None = None,
    rank: int = 0,
    world_size: int = 1,
    start: int = 0,
    position: int | None = None,
    **settings: Any,
) -> Stream:
    """Balanced, certified rows of the pool of `split`, without end. A problem may recur.

    `settings` are those of `build`, less the sizes: `stream("sat", seed=1, atoms=(5, 9))`. The
    formats "prompts" and "chat" give what `export` writes. Each rank has a sequence of its own,
    and `start` is the number of its rows to pass over, which takes no time. `position` is another
    name for it. Rows that do not suit the task, or that lie outside the `part`, are passed over.
    """
    world_size = whole_number(world_size, "world_size", 1)
    rank = whole_number(rank, f"With world_size {world_size}, rank", 0, world_size - 1)
    if start and position is not None:
        raise UsageError("start and position are two names for one setting. Pass one of them.")
    start = whole_number(start if position is None else position, "start", 0)
    conversational = switch(conversational, "conversational")
    format = parse_value(Format, format, "format")
    if reasoning not in (None, "none") and format != "chat":
        raise UsageError('reasoning is that of the worked replies, so it needs format="chat".')
    is_asked = task not in (None, "entailment") or conversational or prompt or answers
    if format == "rows" and (is_asked or reasoning or system is not None):
        raise UsageError(
            "task, answers, reasoning, prompt, system and conversational need "
            'format="prompts" or "chat".'
        )
    told = parse_value(Reasoning, reasoning or "search", "reasoning")
    system, which = parse_system(system, "system"), parse_part(part, "part")
    split = parse_value(str, split, "split")
    endless = open_endless(split, rank, recipe, {"strategy": strategy, **settings})
    if format == "rows":
        return Stream(endless, None, which, start)
    columns = [column.name for column in columns_of(each.source.part for each in endless.parts)]
    asked = make_task(task or default_task(columns, answers), answers)
    require_suited(asked, KINDS[endless.wording.language].row_type)
    if format == "chat" and told != "none":
        asked = _worked(asked, endless)
    training = pool_of(split) == "train"
    template = load_prompt(asked, prompt, endless.wording, training=training, bare=told == "none")
    is_chat = format == "chat"
    recorder = Recorder(asked, endless.wording, template, is_chat, conversational, told, system)
    return Stream(endless, recorder, which, start)
