"""A real scheduler and real workers, on loopback."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from small_shards import build_in_shards

import logicgen
from logicgen.executors import cluster
from logicgen.strategies import Problem, from_function

distributed = pytest.importorskip("distributed")

SMALL = ["--train", 600, "--validation", 200, "--test", 200]
# The `dask` command, without its profiler and with fewer passes of the garbage collector.
DASK = """
import gc, runpy
gc.set_threshold(100_000)
import dask
dask.config.set({"distributed.worker.profile.enabled": False})
runpy.run_module("dask", run_name="__main__")
"""


@contextlib.contextmanager
def dask(*words, **options):
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-c", DASK, *map(str, words), *local]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def worker(client, folder, **options):
    """One more worker, whose address comes with its process."""
    before = set(client.nthreads())
    words = ("worker", client.scheduler.address, "--nthreads", 1, "--no-nanny")
    with dask(*words, "--local-directory", folder, cwd=folder, **options) as process:
        client.wait_for_workers(len(before) + 1, timeout=120)
        (address,) = set(client.nthreads()) - before
        yield process, address
    for _ in range(600):
        if address not in client.nthreads():
            break
        time.sleep(0.05)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """A client, and the processes of its two workers. One test kills the first of them."""
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    with (
        dask("scheduler", "--port", 0, "--scheduler-file", file, cwd=folder),
        distributed.Client(scheduler_file=str(file), timeout=120, set_as_default=False) as client,
        worker(client, folder) as (first, _),
        worker(client, folder) as (second, _),
    ):
        yield client, [first, second]


@pytest.fixture
def client(running):
    return running[0]


def test_a_cluster_builds_and_verifies_what_one_thread_builds(cli, client, small_sat):
    scheduler = ["--scheduler", client.scheduler.address]
    built = json.loads(cli("build", *SMALL, *scheduler, "--json").stdout)
    assert built["digest"] == small_sat.digest
    assert "All 1,000 rows" in cli("verify", "data/sat", *scheduler).stdout
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_worker_with_other_code_is_named_before_work_starts(cli, client, tmp_path):
    other = tmp_path / "other"
    shutil.copytree(Path(logicgen.__file__).parent, other / "logicgen")
    with (other / "logicgen/rng.py").open("a", encoding="utf-8") as file:
        file.write("# Changed.\n")
    with worker(client, other, env={**os.environ, "PYTHONPATH": str(other)}) as (_, address):
        errors = cli("build", *SMALL, "--scheduler", client.scheduler.address, code=1).stderr
    assert f"Worker {address} runs other logicgen code" in errors and errors.count("Worker") == 1
    assert "Selecting" not in errors and not (tmp_path / "data").exists()


def test_a_worker_without_the_plugin_is_named(cli, client, plugins):
    errors = cli(
        "build", "--strategy=chain", "--scheduler", client.scheduler.address, code=1
    ).stderr
    assert all(f"{address} lacks the strategy chain" in errors for address in client.nthreads())


def test_a_worker_that_does_not_see_the_folder_is_named(cli, client, monkeypatch):
    # To the workers, a folder that they do not share looks like one without the driver's probe.
    monkeypatch.setattr(Path, "touch", lambda path: None)
    errors = cli("build", *SMALL, "--scheduler", client.scheduler.address, code=1).stderr
    assert all(f"{address} has no access to" in errors for address in client.nthreads())


def test_a_build_survives_the_death_of_a_worker(running, tmp_path):
    client, (process, _) = running
    sizes = {"train": 1500, "validation": 0, "test": 0}

    def kill_while_writing(process):
        for _ in range(60_000):
            if any(tmp_path.glob(".many.building/*/*.done")):
                process.kill()
                return
            time.sleep(0.002)

    threading.Thread(target=kill_while_writing, args=(process,), daemon=True).start()
    many = build_in_shards(50, tmp_path / "many", scheduler=client.scheduler.address, **sizes)
    assert process.wait(timeout=60) == -9
    assert many.digest == build_in_shards(50, tmp_path / "one", **sizes).digest
    assert logicgen.verify(many).ok


def test_a_cluster_builds_formulas_even_of_a_strategy_that_is_not_installed(
    client, small_trios, tmp_path
):
    scheduler = client.scheduler.address
    again = logicgen.build(from_manifest=small_trios, scheduler=scheduler, out=tmp_path / "rules")
    assert again.digest == small_trios.digest and logicgen.verify(again, scheduler=scheduler).ok

    def draw(rng, options, vocab_size):
        return Problem(["∀x (p(x) → q(x))", rng.choice(["p(a)", "p(b)"])], "q(a)")

    strategy = from_function(draw, name="notebook", summary="Defined on the spot.")
    there, here = (
        logicgen.build(strategy, train=20, validation=0, test=0, out=tmp_path / name, **where)
        for name, where in (("there", {"scheduler": scheduler}), ("here", {"workers": 1}))
    )
    assert there.digest == here.digest and logicgen.verify(there, scheduler=scheduler).ok


def test_a_cluster_builds_and_verifies_puzzles(client, small_knights, tmp_path):
    scheduler = client.scheduler.address
    again = logicgen.build(from_manifest=small_knights, scheduler=scheduler, out=tmp_path / "d")
    assert again.digest == small_knights.digest and logicgen.verify(again, scheduler=scheduler).ok


def refusal_of(address, folder, to_connect=10):
    shared = cluster.SharedWork([], folder, writes=True)
    with (
        pytest.raises(logicgen.LogicgenError) as raised,
        cluster.cluster_workers(address, shared, to_connect=to_connect, for_workers=0.2),
    ):
        pass
    return str(raised.value)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert "No Dask scheduler" in refusal_of(address, tmp_path, to_connect=0.3)


def test_a_scheduler_without_workers_is_not_awaited_for_ever(tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **local) as empty:
        assert "has had no worker" in refusal_of(empty.scheduler_address, tmp_path)
