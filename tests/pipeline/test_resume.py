import contextlib
import random
import time
from types import SimpleNamespace

import faulty_build
import psutil
import pyarrow as pa
import pytest
from small_shards import build_in_shards

import logicgen
from logicgen.pipeline import write
from logicgen.strategies import Column, Problem, from_function

FAULTS = ("kill", "interrupt", "truncate", "no-space", "worker")
KINDS = ('strategy = "knights"\npeople = "5-9"\n', "", 'strategy = "rules"\ndepth = 2\n')
"""Rows of puzzles, clauses and formulas. Within 15 seeds, each meets each fault."""
STEPS = 160
"""A little more than a build takes, from its first folder to the end of its tidying."""
# Eight splits make eight shards.
SPLITS = "".join(f"splits.train_{number}.size = 30\n" for number in range(8))
FLAGS = ["build", "--recipe", "../mine.toml", "--out", "sat"]


@pytest.fixture
def folder(cli, tmp_path, monkeypatch):
    """An empty working directory, beside the recipe."""
    (tmp_path / "mine.toml").write_text(SPLITS)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def build(**settings):
    return logicgen.build(**{"recipe": "../mine.toml", "out": "sat", "workers": 1} | settings)


@pytest.fixture
def written(monkeypatch):
    """Lists the shards that are written, and interrupts the build at the third."""
    names, write_shard = [], write.write_shard

    def stop_at_the_third(table, path, *rest):
        names.append(path.name)
        if len(names) == 3:
            raise KeyboardInterrupt
        return write_shard(table, path, *rest)

    monkeypatch.setattr(write, "write_shard", stop_at_the_third)
    return names


def run_with(fault, step, *flags):
    with faulty_build.started(fault, step, *FLAGS, *flags) as (process, finish):
        errors = finish()
        return SimpleNamespace(returncode=process.exitcode, stderr=errors)


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(200 if metafunc.config.option.slow else len(FAULTS)))


@pytest.mark.posix
def test_after_any_fault_the_folder_is_whole_and_a_rerun_ends_the_job(seed, folder):
    rng, out, fault = random.Random(seed), folder / "sat", FAULTS[seed % len(FAULTS)]
    (folder.parent / "mine.toml").write_text(KINDS[seed % len(KINDS)] + SPLITS)
    new, old = build(out="../new"), None
    if overwrite := rng.random() < 0.6:
        old = build(seed=1).digest
        (out / "notes.txt").write_text("mine")
    flags = ["--workers=2", *["--overwrite"] * overwrite]
    run = run_with("kill" if fault == "truncate" else fault, rng.randrange(STEPS), *flags)
    assert "Traceback" not in run.stderr, run.stderr
    if overwrite or out.exists() or run.returncode == 0:
        allowed = [new.digest] + [old] * (overwrite and run.returncode != 0)
        result = logicgen.verify(out)
        assert result.ok and result.digest in allowed
    assert not list(folder.glob(".sat.building/shards-*/*.parquet"))
    if fault == "truncate" and (shards := sorted(folder.glob(".sat.building/*/[!.]*.part"))):
        with rng.choice(shards).open("r+b") as shard:
            shard.truncate(rng.randrange(2000))
    # A fault may come so late that the build has finished, which only `resume` accepts.
    build(overwrite=overwrite, resume=out.exists() and not overwrite)
    result = logicgen.verify(out)
    assert result.ok and result.digest == new.digest
    assert [path.name for path in folder.iterdir()] == ["sat"]
    assert not overwrite or (out / "notes.txt").read_text("utf-8") == "mine"


@pytest.mark.posix
def test_after_a_kill_the_same_command_keeps_the_finished_shards(cli, folder):
    assert run_with("kill", 50, "--workers=1").returncode == -9
    shards = [marker.with_suffix(".part") for marker in folder.glob(".sat.building/*/*.done")]
    assert 0 < len(shards) < 8 and not (folder / "sat").exists()
    for number, shard in enumerate(shards):
        (folder.parent / f"link-{number}").hardlink_to(shard)
    assert f"Resuming from {len(shards)} finished shards" in cli(*FLAGS).stderr
    assert logicgen.open_dataset("sat").digest == build(out="../whole").digest
    links = {link.stat().st_ino for link in folder.parent.glob("link-*")}
    assert links < {shard.stat().st_ino for shard in folder.glob("sat/data/*")}
    assert [path.name for path in folder.iterdir()] == ["sat"]


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("settings", [{}, {"strategy": "rules", "depth": 2}], ids=["sat", "rules"])
def test_no_finished_shard_is_written_twice(settings, resume, written, tmp_path):
    settings = {"train": 36, "validation": 0, "test": 12, **settings}
    with pytest.raises(KeyboardInterrupt):
        build_in_shards(12, tmp_path / "data", **settings)
    resumed = build_in_shards(12, tmp_path / "data", resume=resume, **settings)
    assert len(written) == len(set(written)) + 1
    assert resumed.digest == build_in_shards(12, tmp_path / "whole", **settings).digest


def test_other_settings_leave_the_finished_shards_to_their_own_command(cli, folder, written):
    assert "finished shards are kept" in cli(*FLAGS, "--workers=1", code=130).stderr
    assert "other settings" in cli(*FLAGS, "--resume", "--seed=1", code=2).stderr
    (shards,) = folder.glob(".sat.building/shards-*")
    for flags in (["--seed=1"], ["--seed=2", "--overwrite"]):
        assert f"left 2 finished shards in {shards}" in cli(*FLAGS, *flags).stderr
    written[:] = ["seen"] * 3
    assert "Resuming from 2" in cli(*FLAGS, "--overwrite").stderr
    assert len(written) == 3 + 6 and [path.name for path in folder.iterdir()] == ["sat"]


def test_shards_from_before_a_plugin_was_edited_are_written_again(tmp_path, written):
    def run(note):
        def draw(rng, options, vocab_size):
            clauses = [[rng.between(1, 25)] for _ in range(4)]
            return Problem(clauses[1:], clauses[0], columns={"note": note})

        column = Column("note", pa.string(), "A remark.")
        strategy = from_function(draw, name="edited", summary="Edited.", columns=[column])
        return build_in_shards(
            10, tmp_path / "d", strategy=strategy, train=40, validation=0, test=0
        )

    with pytest.raises(KeyboardInterrupt):
        run("old")
    assert set(run("new").read("train")["note"].to_pylist()) == {"new"}


def test_a_kill_just_after_the_last_step_needs_no_flag_either(cli, folder, monkeypatch):
    def interrupt(staging):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("logicgen.dataset.staging.Staging.discard", interrupt)
        cli(*FLAGS, code=130)
    assert "finished already" in cli(*FLAGS).stderr
    assert "--overwrite" in cli(*FLAGS, code=2).stderr


def test_resume_leaves_a_finished_build_alone_but_mends_a_damaged_one(cli, folder):
    cli(*FLAGS)
    before = {path: path.stat().st_mtime_ns for path in folder.glob("sat/**/*")}
    assert "finished already" in cli(*FLAGS, "--resume").stderr
    assert before == {path: path.stat().st_mtime_ns for path in folder.glob("sat/**/*")}
    assert "other settings" in cli(*FLAGS, "--resume", "--templates", "varied-2", code=2).stderr
    next(folder.glob("sat/data/train_3-*")).write_bytes(b"PAR1")
    cli(*FLAGS, "--resume")
    assert logicgen.verify("sat").ok


@pytest.mark.posix
def test_a_full_disk_is_named(folder):
    run = run_with("file-limit", 20)
    assert run.returncode == 1 and "The disk is full" in run.stderr
    assert not list(folder.iterdir())


@pytest.mark.parametrize("number", [2, 9], ids=["SIGINT", "SIGKILL"])
@pytest.mark.posix
def test_no_worker_outlives_its_driver(folder, number):
    hard = "--atoms=50 --premises=200-230 --literals=3 --vocab-size=50 --workers=2 --train=100k"
    workers = []
    with faulty_build.started("interrupt", -1, "build", *hard.split()) as (process, finish):
        driver = psutil.Process(process.pid)
        for _ in range(1200):
            with contextlib.suppress(psutil.NoSuchProcess):  # Other children come and go.
                workers = [one for one in driver.children() if "LokyProcess" in str(one.cmdline())]
            if len(workers) == 2:
                break
            time.sleep(0.1)
        driver.send_signal(number)
        errors = finish()  # This returns only when the workers have ended too.
    assert len(workers) == 2 and not (folder / "data/sat").exists()
    if number == 2:
        assert process.exitcode == 130 and "Interrupted" in errors and "Traceback" not in errors
