"""Running tasks on a Dask cluster, whose workers are checked before they do anything."""

import contextlib
import functools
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

_AGAIN = "Run the command again; a build goes on from its finished shards."


class SharedWork(NamedTuple):
    """The strategies that a worker must have, and a file to read or a folder to write in."""

    strategies: Iterable[str]
    path: Path
    writes: bool


@contextlib.contextmanager
def cluster_workers(
    address: str, shared: SharedWork, *, to_connect: float = 10, for_workers: float = 60
) -> Iterator[Workers]:
    """Connect to the scheduler at `address`, and yield its workers. Waits are in seconds."""
    require_extra("cluster", "--scheduler", "distributed")
    import cloudpickle  # It comes with Dask, and can pack a strategy that a notebook defines.
    from distributed import Client, KilledWorker

    match = re.fullmatch(r"(?:(?:tcp|tls)://)?[^\s/]+:([0-9]{1,5})", str(address))
    if not match or int(match[1]) > 65535:
        raise UsageError(
            f"--scheduler {address!r} is not an address. Write it as tcp://HOST:PORT, "
            "as `dask scheduler` prints it."
        )
    file, run = shared.path.absolute(), secrets.token_hex(8)
    if shared.writes:
        # A worker's own disk may have a folder of the same name, but not this file.
        file /= f"probe-{run}"
        file.touch()
    plugins = tuple((name, _plugin_hash(name)) for name in sorted(set(shared.strategies)))
    content = None if shared.writes else hash_file(file)
    # Workers remember their answer to these, so `run` makes them check afresh for each command.
    check = functools.partial(_fault, package_hash(), plugins, str(file), content, run)

    @functools.lru_cache(maxsize=1)
    def count_threads(moment: float) -> int:
        if client.status != "running":
            raise CancelledError
        if not client.nthreads():
            client.wait_for_workers(1, timeout=for_workers)
        return sum(client.nthreads().values())

    def threads() -> int:
        """Count every 5 seconds, since a batch system starts and ends workers as it likes."""
        return count_threads(time.monotonic() // 5)

    def submit(function: Callable[[Any], Any], task: object) -> Any:
        # As bytes, the task passes the scheduler unread, and is opened only by a fit worker.
        packed = cloudpickle.dumps((function, task))
        return client.submit(_run, check, packed, key=f"logicgen-{secrets.token_hex(16)}")

    def wait(future: Any) -> Any:
        while True:
            with contextlib.suppress(TimeoutError):
                return future.result(timeout=5)
            threads()  # This ends the wait if the workers or the scheduler have gone.

    try:
        client = Client(address, timeout=to_connect, set_as_default=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise LogicgenError(
            f"No Dask scheduler answers at {address} ({error}). Start `dask scheduler` there, "
            "or correct the address."
        ) from error
    with client:
        try:
            threads()
            _check_all(client, check)
            yield Workers(threads, submit, wait)
        except KilledWorker as error:
            raise LogicgenError(
                f"Workers keep dying on one task, perhaps for lack of memory. {_AGAIN}"
            ) from error
        except TimeoutError as error:
            raise LogicgenError(
                f"The scheduler has had no worker for {for_workers} s. Start some "
                f"with `dask worker {address}`. {_AGAIN}"
            ) from error
        except (CancelledError, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise LogicgenError(f"The scheduler at {address} was lost. {_AGAIN}") from error


def _check_all(client: Any, check: Callable[[], str | None]) -> None:
    try:
        client.run_on_scheduler(_plugin_hash, "any")
    except ImportError as error:
        raise LogicgenError(f"The scheduler lacks logicgen ({error}). Install it there.") from error
    faults = [
        f"Worker {worker} cannot run this logicgen ({fault!r}). Install the driver's there."
        if isinstance(fault, Exception)
        else f"Worker {worker} {fault}"
        for worker, fault in sorted(client.run(check, on_error="return").items())
        # One that has just died takes no tasks, and is no reason to stop.
        if fault and not isinstance(fault, OSError)
    ]
    if faults:
        more = f"\n{len(faults) - 5} more workers are unfit." if len(faults) > 5 else ""
        raise LogicgenError("\n".join(faults[:5]) + more)


def _plugin_hash(name: str) -> str | None:
    """The hash of the source file that declares a strategy, or None if it is not installed."""
    for entry in entry_points(group="logicgen.strategies", name=name):
        spec = importlib.util.find_spec(entry.module)
        if spec and spec.origin:
            return hash_file(Path(spec.origin))
    return None


@functools.lru_cache(maxsize=8)
def _fault(code: str, plugins: Any, file: str, content: str | None, run: str) -> str | None:
    """On a worker, say how its code, its plugins or its view of `file` differ from the driver's."""
    if code != package_hash():
        return "runs other logicgen code than the driver. Install the same there, and restart it."
    for name, expected in plugins:
        if _plugin_hash(name) != expected:
            state = "lacks" if _plugin_hash(name) is None else "has another version of"
            return f"{state} the strategy {name}. Install the driver's there, and restart it."
    folder, fix = Path(file).parent, "Use a folder that every machine shares, under one path."
    try:
        if hash_file(Path(file)) != content and content:
            return f"sees another dataset at {folder}. {fix}"
        if content is None:  # The file is a probe, in a folder that the worker must write in.
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return f"has no access to {folder} ({error.strerror}). {fix}"
    return None


def _run(check: Callable[[], str | None], packed: bytes) -> Any:
    """Run a task. The check comes first, since a worker may have joined after `_check_all`."""
    if fault := check():
        from distributed import get_worker

        raise LogicgenError(f"Worker {get_worker().address} {fault}")
    function, task = pickle.loads(packed)
    return function(task)
