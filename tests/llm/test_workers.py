"""`export` on several cores writes the bytes that one core writes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from small_shards import build_in_shards

import logicgen
from logicgen.llm import crew
from logicgen.tasks import registry

EAGER = {"SECONDS_A_BATCH": 0, "SECONDS_WORTH_SHARING": 0}


@pytest.fixture
def pools(monkeypatch):
    """The count of workers of each pool that an export opens."""
    counts, real = [], crew.local_workers
    monkeypatch.setattr(crew, "local_workers", lambda n, **how: counts.append(n) or real(n, **how))
    return counts


@pytest.fixture
def eager(monkeypatch):
    """Work is shared from its third batch on."""
    for name, value in EAGER.items():
        monkeypatch.setattr(crew, name, value)


def content(path):
    return (
        {each.name: each.read_bytes() for each in path.iterdir()}
        if path.is_dir()
        else path.read_bytes()
    )


def assert_alike(folder, pools, datasets, name, **settings):
    one, two = (
        logicgen.export(datasets, out=folder / f"{count}{name}", workers=count, **settings)
        for count in (1, 2)
    )
    assert pools.pop() == 2 and not pools
    assert (one.shares, one.prompt_lengths) == (two.shares, two.prompt_lengths)
    assert content(one.path) == content(two.path)
    return two


def test_a_mix_with_a_plugins_task_and_a_limit_on_tokens_has_the_same_bytes(
    small_sat, small_trios, small_knights, plugins, eager, pools, tmp_path
):
    registry._entries.cache_clear()
    datasets, tasks = [small_sat, small_trios, small_knights], ["spare", "verdict"]
    tokenizers = pytest.importorskip("tokenizers")
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "a": 1}, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    words.save(str(tmp_path / "tokenizer.json"))
    limits = {"max_tokens": 700, "tokenizer": tmp_path / "tokenizer.json"}
    result = assert_alike(
        tmp_path, pools, datasets, ".jsonl", format="chat", task=tasks, split="test", **limits
    )
    registry._entries.cache_clear()
    assert {share.task for share in result.shares if share.rows} == {*tasks, "puzzle"}
    assert any(share.dropped.too_long for share in result.shares if share.dropped)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "name"),
    [
        *(("prompts", ".parquet"), ("verl", ".parquet"), ("chat", ".json"), ("jsonl", ".jsonl")),
        *(("csv", ".csv"), ("lm-eval", ""), ("tptp", ""), ("dimacs", "")),
    ],
)
def test_each_format_has_the_same_bytes(small_sat, eager, pools, tmp_path, format, name):
    assert_alike(tmp_path, pools, small_sat, name, format=format, split="test")


def test_trios_that_are_worked_on_together_come_back_in_the_order_of_their_shards(tmp_path):
    dataset = build_in_shards(
        60, tmp_path / "data", strategy="rules", depth="2", train=90, validation=0, test=0
    )
    shards = [dataset.read_shard(shard) for shard in dataset.shards("train")]
    ids = crew.Crew().results(lambda table: table["id"].to_pylist(), shards, 90)
    assert len(shards) > 1 and list(ids) == dataset.read("train")["id"].to_pylist()


def test_a_small_export_starts_no_worker(small_sat, pools, tmp_path):
    assert logicgen.export(small_sat, format="chat", limit=100, workers=8, out=tmp_path).rows == 100
    assert not pools


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize("victim", ["driver", "worker"])
def test_a_kill_leaves_no_file_and_no_worker(built, tmp_path, victim):
    dataset = built("rules", depth="2-4", train=3000, validation=0, test=0)
    script = (
        "from logicgen.llm import crew; from logicgen.cli.main import run; "
        f"vars(crew).update({EAGER}); run()"
    )
    words = [
        "export",
        dataset.path,
        "--format",
        "chat",
        "--workers",
        "2",
        "--out",
        tmp_path / "out/a.jsonl",
    ]
    with subprocess.Popen([sys.executable, "-c", script, *words], stderr=subprocess.PIPE) as run:
        workers = wait_for(lambda: len(found := workers_of(run.pid)) == 2 and found)
        os.kill(run.pid if victim == "driver" else workers[0], signal.SIGKILL)
        message = run.communicate(timeout=120)[1].decode()  # The workers hold this pipe too.
    assert run.returncode and not (tmp_path / "out" / "a.jsonl").exists()
    if victim == "worker":
        assert "A worker process was killed" in message and "Traceback" not in message
        assert not list((tmp_path / "out").iterdir())


def workers_of(driver):
    children = (path.read_text() for path in Path(f"/proc/{driver}/task").glob("*/children"))
    ids = " ".join(children).split()
    return [int(n) for n in ids if "LokyProcess" in Path(f"/proc/{n}/cmdline").read_text()]


def wait_for(find):
    for _ in range(2400):
        if found := find():
            return found
        time.sleep(0.05)
    pytest.fail("The workers did not start.")
