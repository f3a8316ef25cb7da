"""Running tasks on this machine."""

import contextlib
import functools
import gc
import itertools
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from ..errors import LogicgenError
from ..settings import whole_number

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    count: Callable[[], int] = lambda: 1
    submit: Callable[..., Any] | None = None
    """Like `Executor.submit`. Without it, tasks run in the caller's thread."""
    wait: Callable[[Any], Any] = Future.result
    cancels: bool = True
    """Whether tasks that were taken ahead and are not needed can be called off."""

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Generator[Result, None, None]:
        """The results in order. `tasks` may be endless: only a few are taken ahead of need."""
        if self.submit is None:
            yield from map(function, tasks)
            return
        started = (self.submit(function, task) for task in tasks)
        running: deque[Any] = deque()
        try:
            while True:
                running += itertools.islice(started, max(0, 2 * (self.count() or 1) - len(running)))
                if not running:
                    return
                yield self.wait(running[0])
                running.popleft()
        finally:
            for future in running if self.cancels else ():
                future.cancel()


def worker_count(workers: int | None) -> int:
    """The number asked for, or the cores that this process may use."""
    if workers is not None:
        return whole_number(workers, "--workers", 1, 1024)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def local_workers(count: int, *, processes: bool) -> Iterator[Workers]:
    """Threads, for compiled work, or processes, for work that holds the GIL.

    No task is still running after the block, however it ends.
    """
    if count == 1:
        yield Workers()
    elif not processes:
        threads = ThreadPoolExecutor(count)
        try:
            yield Workers(lambda: count, threads.submit)
        finally:
            threads.shutdown(cancel_futures=True)
    else:
        # Unlike multiprocessing, loky does not run the caller's script again in each worker.
        import loky

        pool = loky.ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(),))
        try:
            # loky fails to end its workers if it finds a cancelled task while doing so.
            yield Workers(lambda: count, functools.partial(_submit_shielded, pool), cancels=False)
        except BrokenExecutor as error:
            raise LogicgenError(
                "A worker process was killed, perhaps for lack of memory. "
                "Run the command again, with fewer --workers if it recurs."
            ) from error
        finally:
            pool.shutdown(kill_workers=True)


def _submit_shielded(pool: Any, function: Callable[[Task], Result], task: Task) -> Future[Result]:
    """Workers start here and inherit the mask, so that Ctrl-C reaches the driver alone."""
    if not hasattr(signal, "pthread_sigmask"):
        return pool.submit(function, task)
    with _interrupt_deferred():
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return pool.submit(function, task)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextlib.contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Another thread may take a signal that this one blocks, and a worker be left half started."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    signal.signal(signal.SIGINT, lambda number, frame: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if caught:
        handler(signal.SIGINT, None)


def _follow(driver: int) -> None:
    """End this worker when its driver is killed."""

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(100_000)  # As in the command line, for the imports that follow.
