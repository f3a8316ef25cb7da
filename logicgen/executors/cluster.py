"""Running tasks on a Dask cluster, whose workers are checked before they do anything."""

import contextlib
import functools
import hashlib
import importlib.util
import pickle
import re
import secrets
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import LogicgenError, UsageError, require_extra
from ..files import hash_file
from ..jit import package_hash
from .local import Workers

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 60
_SECONDS_BETWEEN_COUNTS = 5
_AGAIN = "Run the command again; a build goes on with --resume."


class SharedWork(NamedTuple):
    """The strategies that a worker must have, and a file to read or a folder to write in."""

    strategies: Iterable[str]
    path: Path
    writes: bool


class _Needs(NamedTuple):
    """What a worker must share with the driver."""

    code: str
    run: str
    """Workers remember their answer for one run only."""
    plugins: tuple[tuple[str, str | None], ...]
    file: str
    content: str
    writes: bool


@contextlib.contextmanager
def cluster_workers(address: str, shared: SharedWork) -> Iterator[Workers]:
    """The workers of the scheduler at `address`."""
    strategies, file, writes = shared
    require_extra("cluster", "--scheduler", "distributed")
    from distributed import Client, KilledWorker

    match = re.fullmatch(r"(?:(?:tcp|tls)://)?[^\s/]+:([0-9]{1,5})", str(address))
    if not match or int(match[1]) > 65535:
        raise UsageError(
            f"--scheduler {address!r} is not an address. Write it as tcp://HOST:PORT, "
            "as `dask scheduler` prints it."
        )
    run = secrets.token_hex(8)
    if writes:
        # A worker's own disk may have a folder of the same name, but not this file.
        file /= f"probe-{run}"
        file.touch()
    content = hashlib.sha256().hexdigest() if writes else hash_file(file)
    plugins = tuple((name, _plugin_hash(name)) for name in sorted(set(strategies)))
    needs = _Needs(package_hash(), run, plugins, str(file.absolute()), content, writes)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise LogicgenError(
            f"No Dask scheduler answers at {address} ({error}). Start `dask scheduler` there, "
            "or correct the address."
        ) from error
    with client:
        cluster = _Cluster(client, needs)
        cluster.check()
        try:
            yield Workers(cluster.threads, cluster.submit, cluster.wait)
        except KilledWorker as error:
            raise LogicgenError(
                f"Workers keep dying on one task, perhaps for lack of memory. {_AGAIN}"
            ) from error
        except (CancelledError, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise LogicgenError(f"The scheduler at {address} was lost. {_AGAIN}") from error


class _Cluster:
    def __init__(self, client: Any, needs: _Needs) -> None:
        self._client, self._needs = client, needs
        self._threads, self._counted = 0, -float("inf")

    def threads(self) -> int:
        """Counted again and again, since a batch system starts and ends workers as it likes."""
        if not self._threads or time.monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:
            if self._client.status != "running":
                raise CancelledError
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return self._threads

    def _await_workers(self) -> None:
        deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
        while not self.threads():
            if time.monotonic() > deadline:
                address = self._client.scheduler.address
                raise LogicgenError(
                    f"The scheduler has had no worker for {_SECONDS_WITHOUT_WORKERS} s. "
                    f"Start some with `dask worker {address}`. {_AGAIN}"
                )
            time.sleep(0.2)

    def check(self) -> None:
        try:
            self._client.run_on_scheduler(_plugin_hash, "any")
        except ImportError as error:
            raise LogicgenError(
                f"The scheduler cannot import logicgen ({error}). Install it there too."
            ) from error
        self._await_workers()
        answers = self._client.run(_fault, tuple(self._needs), on_error="return")
        faults = [
            f"Worker {worker} cannot run this logicgen ({fault!r}). Install the driver's there."
            if isinstance(fault, Exception)
            else f"Worker {worker} {fault}"
            for worker, fault in sorted(answers.items())
            # One that has just died takes no tasks, and is no reason to stop.
            if fault and not isinstance(fault, OSError)
        ]
        if faults:
            more = f"\n{len(faults) - 5} more workers are unfit." if len(faults) > 5 else ""
            raise LogicgenError("\n".join(faults[:5]) + more)

    def submit(self, function: Callable[[Any], Any], task: object) -> Any:
        import cloudpickle  # Comes with Dask. It can pack a strategy that a notebook defines.

        # As bytes, the task passes the scheduler unread, and is opened only by a fit worker.
        packed = cloudpickle.dumps((function, task))
        key = f"logicgen-{secrets.token_hex(16)}"
        return self._client.submit(_run, list(self._needs), packed, key=key)

    def wait(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=_SECONDS_BETWEEN_COUNTS)
            except TimeoutError:
                self._await_workers()


def _plugin_hash(name: str) -> str | None:
    """Of the source file that declares a strategy. None if it is not installed."""
    for entry in entry_points(group="logicgen.strategies", name=name):
        spec = importlib.util.find_spec(entry.module)
        if spec and spec.origin:
            return hash_file(Path(spec.origin))
    return None


@functools.lru_cache(maxsize=8)
def _fault(given: tuple[Any, ...]) -> str | None:
    needs = _Needs(*given)
    if needs.code != package_hash():
        return "runs other logicgen code than the driver. Install the same there, and restart it."
    for name, expected in needs.plugins:
        if _plugin_hash(name) != expected:
            state = "lacks" if _plugin_hash(name) is None else "has another version of"
            return (
                f"{state} the strategy {name}. Install the driver's plugin there, and restart it."
            )
    file = Path(needs.file)
    try:
        if hash_file(file) != needs.content:
            return f"sees another dataset at {file.parent}. Use a folder that every machine shares."
        if needs.writes:
            tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as error:
        return (
            f"has no access to {file.parent} ({error.strerror}). Use a folder that every machine "
            "shares, under one path."
        )
    return None


def _run(needs: list[Any], packed: bytes) -> Any:
    """Workers that join later have missed the first check."""
    if fault := _fault(tuple(needs)):
        from distributed import get_worker

        raise LogicgenError(f"Worker {get_worker().address} {fault}")
    function, task = pickle.loads(packed)
    return function(task)
