import contextlib
import random
import shutil
import subprocess
import sys
import time

import faulty_build
import psutil
import pytest

import logicgen
from logicgen.pipeline import materialize

SIZES = {"train": 600, "validation": 100, "test": 100}
TRIOS = {"strategy": "rules", "depth": 2, "train": 300, "validation": 30, "test": 30}
FAULTS = ("kill", "interrupt", "truncate", "no-space", "worker", "kill", "file-limit")
STEPS = 160
"""A little more than a build takes, from its first folder to the end of its tidying."""


def flags_of(settings):
    return ["build", "--out", "sat", *(f"--{name}={value}" for name, value in settings.items())]


FLAGS = flags_of(SIZES)


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(materialize, "_SMALL_SHARD", faulty_build.SHARD_ROWS)


@pytest.fixture
def settings(request):
    """Every fifth of the runs with a fault builds formulas."""
    seed = request.getfixturevalue("seed") if "seed" in request.fixturenames else 0
    return TRIOS if seed % 5 == 3 else SIZES


@pytest.fixture
def digests(tmp_path_factory, settings):
    """Of the old dataset and of the new."""
    root = tmp_path_factory.mktemp("whole")
    return [logicgen.build(seed=seed, out=root / f"{seed}", **settings) for seed in (1, 0)]


def run_with(fault, step, folder, *flags, settings=SIZES):
    command = [sys.executable, faulty_build.__file__, fault, str(step), *flags_of(settings), *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(200 if metafunc.config.option.slow else len(FAULTS)))


@pytest.mark.posix
def test_after_any_fault_the_folder_is_whole_and_a_resume_ends_the_job(
    seed, settings, digests, tmp_path
):
    rng, (old, new), out = random.Random(seed), digests, tmp_path / "sat"
    fault, overwrite = FAULTS[seed % len(FAULTS)], rng.random() < 0.6
    if overwrite:
        shutil.copytree(old.path, out)
        (out / "notes.txt").write_text("mine")
    flags = ["--workers=2", *["--overwrite"] * overwrite]
    run = run_with(
        "kill" if fault == "truncate" else fault,
        rng.randrange(STEPS),
        tmp_path,
        *flags,
        settings=settings,
    )
    assert "Traceback" not in run.stderr, run.stderr
    if overwrite or out.exists() or run.returncode == 0:
        allowed = [new.digest] + [old.digest] * (overwrite and run.returncode != 0)
        result = logicgen.verify(out)
        assert result.ok and result.digest in allowed
    assert not list(tmp_path.glob(".sat.building/shards-*/*.parquet"))
    if fault == "truncate" and (shards := sorted(tmp_path.glob(".sat.building/*/[!.]*.part"))):
        with rng.choice(shards).open("r+b") as shard:
            shard.truncate(rng.randrange(5000))
    logicgen.build(out=out, resume=True, overwrite=overwrite, **settings)
    result = logicgen.verify(out)
    assert result.ok and result.digest == new.digest
    assert [path.name for path in tmp_path.iterdir()] == ["sat"]
    assert not overwrite or (out / "notes.txt").read_text("utf-8") == "mine"


@pytest.mark.posix
def test_a_resume_keeps_finished_shards_and_refuses_other_settings(cli, digests, tmp_path):
    assert run_with("kill", 50, tmp_path, "--workers=1").returncode == -9
    markers = list(tmp_path.glob(".sat.building/*/*.done"))
    assert 0 < len(markers) < 8 and not (tmp_path / "sat").exists()
    # Holding the files open keeps their inode numbers from being used again.
    kept = [marker.with_suffix(".part").open("rb") for marker in markers]
    inodes = {marker.with_suffix(".part").stat().st_ino for marker in markers}
    assert "other settings" in cli(*FLAGS, "--resume", "--seed", 1, code=2).stderr
    assert digests[1].digest[:16] in cli(*FLAGS, "--resume").stdout
    assert inodes < {shard.stat().st_ino for shard in tmp_path.glob("sat/data/*")}
    for file in kept:
        file.close()


def test_a_resume_leaves_a_finished_build_alone_but_mends_a_damaged_one(cli, tmp_path):
    cli(*FLAGS)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("sat/**/*")}
    assert "finished already" in cli(*FLAGS, "--resume").stderr
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.glob("sat/**/*")}
    assert "other settings" in cli(*FLAGS, "--resume", "--templates", "varied", code=2).stderr
    next(tmp_path.glob("sat/data/test-*")).write_bytes(b"PAR1")
    cli(*FLAGS, "--resume")
    assert logicgen.verify(tmp_path / "sat").ok


@pytest.mark.posix
def test_a_full_disk_is_named(tmp_path):
    run = run_with("file-limit", 20, tmp_path)
    assert run.returncode == 1 and "The disk is full" in run.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", [2, 9], ids=["SIGINT", "SIGKILL"])
@pytest.mark.posix
def test_no_worker_outlives_its_driver(tmp_path, number):
    hard = "--atoms=50 --premises=200-230 --literals=3 --vocab-size=50 --workers=2 --train=100k"
    command = [sys.executable, faulty_build.__file__, "interrupt", "-1", *FLAGS, *hard.split()]
    driver = psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    workers = []
    try:
        for _ in range(1200):
            with contextlib.suppress(psutil.NoSuchProcess):  # Other children come and go.
                workers = [one for one in driver.children() if "LokyProcess" in str(one.cmdline())]
            if len(workers) == 2:
                break
            time.sleep(0.1)
        driver.send_signal(number)
        # The workers share this pipe, so it ends only when they all have.
        errors = driver.communicate(timeout=120)[1]
    finally:
        if driver.poll() is None:
            driver.kill()
    assert len(workers) == 2 and not (tmp_path / "sat").exists()
    if number == 2:
        assert driver.returncode == 130 and "Interrupted" in errors and "Traceback" not in errors
