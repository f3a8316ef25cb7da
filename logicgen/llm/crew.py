"""Work on many rows, shared among the cores once it has proved long enough to be worth it."""

import contextlib
import functools
import logging
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..executors.local import Workers, local_workers
from ..progress import progress_bar
from ..rows.entailment import TRIO

Result = TypeVar("Result")
Job = Callable[[pa.Table], Iterable[Result]]
"""Gives one result for each row, which depends on that row alone."""

SECONDS_A_BATCH, SECONDS_WORTH_SHARING = 0.15, 4.0
"""A worker takes about two seconds to start. The pace is judged after a quarter of this time."""
_FEWEST_ROWS, _MOST_ROWS = 16, 4096


class Crew(contextlib.ExitStack):
    """Up to `count` processes, which end with the `with` block."""

    def __init__(self, count: int = 1, *, progress: bool = False) -> None:
        super().__init__()
        self._count, self._progress = count, progress
        self._workers: Workers | None = None
        self._seconds = 0.0
        """How long this process has worked alone."""

    def bar(self, description: str, rows: int) -> Any:
        return progress_bar(description, rows, shown=self._progress)

    def results(self, job: Job[Result], shards: Iterable[pa.Table], rows: int) -> Iterator[Result]:
        """The job's result for each of the shards' `rows`, in their order.

        It holds the results of about one shard at a time.
        """
        waiting: dict[int, Result] = {}
        due = 0
        for places, results in self._done(job, _Batches(shards), rows):
            waiting.update(zip(places, results, strict=True))
            while due in waiting:
                yield waiting.pop(due)
                due += 1

    def _done(self, job: Job[Any], batches: "_Batches", rows: int) -> Iterator[tuple[Any, Any]]:
        """The first batches are done here, which also compiles and warns only once."""
        for number, (places, table) in enumerate(unread := iter(batches)):
            start = time.monotonic()
            results = list(job(table))
            seconds, rows = time.monotonic() - start, rows - len(table)
            yield places, results
            # The first batch fills caches, so it says little about the pace.
            self._seconds += seconds * bool(number)
            if seconds < SECONDS_A_BATCH and batches.size < _MOST_ROWS:
                batches.size *= 2
            elif number and self._is_worth_sharing(rows * seconds / len(table)):
                break
        else:
            return
        if not self._workers:
            self._workers = self.enter_context(local_workers(self._count, processes=True))
        yield from self._workers.map(functools.partial(_run, cloudpickle.dumps(job)), unread)

    def _is_worth_sharing(self, seconds_left: float) -> bool:
        is_long = min(4 * self._seconds, seconds_left) >= SECONDS_WORTH_SHARING
        return self._count > 1 and (is_long or self._workers is not None)


class _Batches:
    """Cuts shards into batches of `size` rows, each with the places of its rows.

    A trio's rows come together, since they share most of their formulas, and so of the work.
    """

    def __init__(self, shards: Iterable[pa.Table]) -> None:
        self._shards, self.size = shards, _FEWEST_ROWS

    def __iter__(self) -> Iterator[tuple[list[int], pa.Table]]:
        first = 0
        for shard in self._shards:
            has_trios = TRIO.name in shard.column_names
            order = np.asarray(
                pc.sort_indices(shard[TRIO.name]) if has_trios else range(len(shard))
            )
            while len(order):
                taken, order = order[: self.size], order[self.size :]
                # A slice would be pickled with all of its shard.
                yield (first + taken).tolist(), shard.take(taken)
            first += len(shard)


def _run(job: bytes, batch: tuple[list[int], pa.Table]) -> tuple[list[int], list[Any]]:
    logging.disable()
    return batch[0], list(_loaded(job)(batch[1]))


_loaded = functools.lru_cache(maxsize=64)(pickle.loads)
"""A job stays the same object from batch to batch, so that all caches of its wording hold."""
