"""`bench`, with the real Inspect against a server that is slow, refuses, cuts off and dies."""

import gzip
import json
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from model_server import ModelServer

import logicgen
from logicgen.benchmarking.ladders import ladder_names

inspect_ai = pytest.importorskip("inspect_ai")

KEY = "sk-0123456789abcdefghij"


@pytest.fixture(scope="module")
def answers(small_trios, small_knights, tmp_path_factory):
    """The right answer to each prompt that `export` writes."""
    out = tmp_path_factory.mktemp("prompts") / "all.jsonl"
    logicgen.export([small_trios, small_knights], format="prompts", split="test", out=out)
    records = map(json.loads, out.read_text("utf-8").splitlines())
    return {record["prompt"]: record["answer"] for record in records}


@pytest.fixture
def server(answers, monkeypatch, tmp_path):
    """Its model "good" is always right, and any other says Unknown."""

    def behave(body):
        return f"Answer: {answers[prompt_of(body)] if body['model'] == 'good' else 'Unknown'}"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))  # Inspect's traces go there.
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    running = ModelServer(behave)
    running.usual = behave
    yield running
    running.stop()


@pytest.fixture
def run(server, small_knights):
    """The score of a run, and how many requests it sent."""

    def bench(**settings):
        before = len(server.requests)
        usual = {"model": "openai/good", "base_url": server.url, "limit": 10, "retries": 0}
        result = logicgen.bench(small_knights, **usual | settings)
        return result.comparisons[0].scores[0], len(server.requests) - before

    return bench


def prompt_of(body):
    return body["messages"][-1]["content"]


def all_text(folder):
    """What every file holds, with Inspect's logs and traces unpacked."""
    for file in filter(Path.is_file, Path(folder).rglob("*")):
        if file.suffix == ".eval":
            yield inspect_ai.log.read_eval_log(file).model_dump_json().encode()
        else:
            yield gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def test_two_models_are_compared_and_the_run_can_be_scored_and_viewed(
    cli, server, small_trios, small_knights
):
    server.behave = lambda body: time.sleep(0.05) or server.usual(body)
    models = ["--model", "openai/good", "--model", "openai/Qwen/vague", "--base-url", server.url]
    result = cli("bench", small_trios.path, small_knights.path, *models, "--limit", 9)
    assert "Making 36 requests" in result.stderr and "36/36" in result.stderr
    assert (
        "rules, three-way: openai/good minus openai/Qwen/vague, on 9 rows: +66.7" in result.stdout
    )
    assert result.stdout.endswith("Report: runs/bench/report.html\n")
    assert "openai/Qwen/vague" in Path("runs/bench/report.html").read_text("utf-8")
    assert len(server.requests) == 36
    assert all(body.keys() == {"model", "messages", "path", "key"} for body in server.requests)
    scores = json.loads(cli("score", "runs/bench", "--json").stdout)["scores"]
    assert {(s["task"], s["model"]): s["accuracy"] for s in scores} == {
        ("three-way", "openai/good"): 1,
        ("three-way", "openai/Qwen/vague"): 1 / 3,
        ("puzzle", "openai/good"): 1,
        ("puzzle", "openai/Qwen/vague"): 0,
    }
    sample = scores[0]["results"][0]["samples"][0]
    assert sample["text"].startswith("<think>Let me see.</think>") and sample["tokens"] == 11
    cli("view", "runs/bench", "--out", "again.html")


def test_only_new_requests_are_sent_and_other_settings_reuse_nothing(run, server, small_knights):
    assert run(limit=2)[1] == 2
    assert run(limit=3, samples=2, model=["openai/good", "openai/vague"])[1] == 4 + 6
    result, sent = run(limit=3, samples=2, connections=2, retries=3)
    assert (sent, result.outcomes["right"], result.tokens["total"]) == (0, 6, 6 * 11)
    assert run(limit=2, max_tokens=7, temperature=0.5)[1] == 2
    assert [server.requests[-1][key] for key in ("max_tokens", "temperature")] == [7, 0.5]
    [whole] = logicgen.compare([], "runs/bench")
    assert {each.model: sum(each.outcomes.values()) for each in whole.scores} == {
        "openai/good": 6,
        "openai/vague": 6,
        "openai/good (max_tokens=7, temperature=0.5)": 2,
    }


def test_a_server_that_only_the_environment_names_shares_no_reply(run, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert run(base_url=(), limit=2)[0].accuracy == 1
    other = ModelServer(lambda body: "I give up.")
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    assert run(base_url=(), limit=2)[0].accuracy == 0
    other.stop()


def test_faults_are_told_apart_and_only_failed_requests_are_sent_again(run, server):
    too_long = {"message": "The prompt is too long.", "code": "context_length_exceeded"}
    faults = [429, 500, {"message": "Bad."}, too_long, ("Answer: no", "length"), "Hm.", "none"]
    plan = {}

    def behave(body):
        if prompt_of(body) not in plan:
            plan[prompt_of(body)] = faults.pop() if faults else server.usual(body)
        return plan[prompt_of(body)]

    server.behave = behave
    result, _ = run(connections=1)
    assert list(result.outcomes.values()) == [3, 1, 1, 1, 4] and result.accuracy == 3 / 6
    errors = " ".join(row["samples"][0]["text"] for row in result.results if row["score"] is None)
    assert all(words in errors for words in ("429", "500", "Bad.", "too long"))
    server.behave = server.usual
    result, sent = run()
    assert (sent, result.accuracy, result.failed) == (4, 0.7, [])
    assert logicgen.compare([], "runs/bench")[0].scores[0].outcomes == result.outcomes


def test_a_failure_in_the_shape_of_a_reply_is_not_wrong_and_is_not_kept(run, server):
    faults = [None, ("", "error"), ("Let me", "abort")]
    server.behave = lambda body: faults.pop() if faults else server.usual(body)
    result, _ = run(limit=4, connections=1)
    assert (result.accuracy, result.outcomes["failed"]) == (1, 3)
    result, sent = run(limit=4)
    assert (sent, result.outcomes["right"]) == (3, 4)


def test_datasets_that_share_a_name_and_ids_stay_apart(cli, server, built):
    few, more = (built("rules", depth="2", train=0, validation=0, test=rows) for rows in (3, 6))
    server.behave = lambda body: "Answer: True"
    shown = cli("bench", few.path, more.path, "--model=openai/a", "--base-url", server.url).stdout
    assert f"{few.path}, three-way" in shown and f"{more.path}, three-way" in shown
    result = logicgen.score(more, "runs/bench")
    assert {*few.read("test")["id"].to_pylist()} < {row["id"] for row in result.results}
    assert sum(result.outcomes.values()) == 6 and not result.samples


def test_a_users_report_is_noticed_before_any_request(run, server):
    Path("report.html").write_text("<p>Mine</p>")
    with pytest.raises(logicgen.UsageError, match="would replace"):
        run(out=".")
    assert not server.requests and Path("report.html").read_text() == "<p>Mine</p>"


def test_prompts_that_always_fail_do_not_keep_the_others_from_their_turn(run, server, monkeypatch):
    monkeypatch.setattr("logicgen.benchmarking.guard._MOST_FAILURES", 2)
    server.behave = lambda body: 413 if len(server.requests) < 3 else server.usual(body)
    result, sent = run(limit=3, connections=1)
    assert (sent, result.rows) == (3, 1)


def test_a_rate_limit_is_waited_out_but_not_for_ever(run, server, monkeypatch):
    monkeypatch.setattr("inspect_ai.model.ModelAPI.retry_wait", lambda _: lambda _: 0)
    server.behave = lambda body: 429 if len(server.requests) < 8 else server.usual(body)
    assert run(limit=1, retries=None)[0].accuracy == 1
    server.behave = lambda body: 429
    with pytest.raises(logicgen.LogicgenError, match=r"1 requests failed.*429"):
        run(limit=1, retries=None, model="openai/other")


def test_a_dead_server_ends_the_run_early_and_its_replies_are_kept(cli, server, small_knights):
    def dies(body):
        if len(server.answered) >= 6:
            raise ConnectionError
        return server.usual(body)

    server.behave = dies
    words = ["bench", small_knights.path, "--model=openai/good", "--base-url", server.url]
    words += ["--limit=24", "--json"]
    result = cli(*words, "--retries=0", "--connections=5", code=1)
    [score], kept = json.loads(result.stdout)["scores"], len(server.answered)
    assert (score["accuracy"], score["outcomes"]["failed"]) == (1, 24 - kept)
    assert "Connection error" in result.stderr and "run the same command again" in result.stderr
    assert len(set(map(prompt_of, server.requests))) < 24
    server.behave = server.usual
    assert json.loads(cli(*words).stdout)["scores"][0]["rows"] == len(server.answered) == 24


@pytest.mark.posix
def test_a_killed_run_keeps_every_reply_and_no_key(run, server, small_knights, monkeypatch):
    """Whether the server quotes the key in a refusal, in a header or in a reply."""
    waits, release = threading.Event(), threading.Event()
    faults = [401, {"message": f"Not for {KEY}."}, f"Your key is {KEY}."]

    def stalls(body):
        if len(server.answered) == 4:
            waits.set()
            release.wait(60)
            raise ConnectionError
        return faults.pop() if faults else server.usual(body)

    server.behave = stalls
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    words = ["bench", small_knights.path, "--model=openai/good", "--base-url", server.url]
    command = [sys.executable, "-m", "logicgen", *words, "--connections=1", "--limit=10"]
    with open("said.txt", "w") as said:  # noqa: PTH123
        process = subprocess.Popen(command, stdout=said, stderr=said)
        assert waits.wait(120)
        process.kill()
        process.wait()
    release.set()
    assert logicgen.compare([], "runs/bench")[0].scores[0].outcomes["failed"] >= 6
    server.behave = server.usual
    result, sent = run(limit=10)
    assert (sent, result.rows, result.outcomes["right"]) == (6, 10, 9)
    assert server.requests[0]["key"] == f"Bearer {KEY}" and any(Path("home").rglob("trace*.log"))
    assert any(b"Refused Bearer <key>" in text for text in all_text("."))
    assert not any(KEY.encode() in text for text in all_text("."))


def test_a_wrong_key_gets_one_message_without_it(cli, server, small_knights, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "short1")
    server.behave = lambda body: 401
    words = ["--model=openai/good", "--base-url", server.url, "--connections=2", "--limit=12"]
    said = cli("bench", small_knights.path, *words, code=1).output
    assert "12 requests failed" in said and "401" in said and "short1" not in said
    assert len(server.requests) < 10 and not Path("runs/bench/report.html").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--base-url=http://me:secret@127.0.0.1/v1"], "holds a key"),
        (["--base-url=http://127.0.0.1/v1?key=secret"], "holds a key"),
        (["--base-url=http://127.0.0.1/secret-of-mine/v1"], "holds a key"),
        (["--base-url=127.0.0.1:8000"], "not an address"),
        (["--base-url=URL"] * 2, "2 of --base-url for 1 models"),
        ([], "OPENAI_API_KEY"),
        (["--base-url=URL", "--model=llama"], "PROVIDER/NAME"),
        (["--base-url=URL", "--seed=1"], "Leave out --seed"),
        (["--base-url=URL", "--task=proof"], "asks entailment rows"),
        (["--base-url=URL", "--split=dev"], "Unknown split"),
        (["--base-url=URL", "--samples=0"], "--samples"),
        (["--base-url=URL", "knihgts"], "no folder knihgts"),
    ],
)
def test_wrong_settings_are_refused_before_any_request(
    cli, server, small_knights, monkeypatch, words, message
):
    monkeypatch.setenv("OTHER_API_KEY", "secret-of-mine")
    words = [word.replace("URL", server.url) for word in words]
    said = cli("bench", small_knights.path, "--model=openai/good", *words, code=2).output
    assert message in said and "secret" not in said
    assert not server.requests and not Path("runs").exists()


@pytest.mark.parametrize("seeds", [[1], pytest.param([None, 1], marks=pytest.mark.slow)])
def test_a_ladder_depends_on_its_seed_and_its_run_can_be_moved(server, cli, seeds):
    settings = {"model": "openai/vague", "base_url": server.url, "limit": 15}
    server.behave = lambda body: "Answer: Unknown"
    found = [logicgen.bench("rules", seed=seed, **settings).comparisons[0] for seed in seeds]
    ids = {row["id"] for each in found for row in each.scores[0].results}
    assert len(ids) == len(server.requests) == 15 * len(seeds)
    assert found[-1].dataset.manifest.recipe["seed"] == 1
    assert list(found[0].scores[0].tiers) == ["2", "4", "8", "16", "32"]
    shutil.move("runs/bench", "sent")
    assert cli("score", "sent").stdout.count("as the task three-way") == len(seeds)
    shutil.rmtree("sent/data")
    assert "no longer in" in cli("score", "sent", code=2).stderr


def test_a_folder_of_runs_outlives_one_of_its_datasets(server, cli, small_knights, small_trios):
    def scored(*datasets):
        result = cli("score", *datasets, "runs/bench", "--json")
        return json.loads(result.stdout)["model"], result.stderr

    settings = {"base_url": server.url, "limit": 9}
    logicgen.bench(shutil.copytree(small_trios.path, "trios"), model="openai/vague", **settings)
    logicgen.bench(small_knights, model="openai/good", **settings)
    model, warnings = scored("trios")
    assert model == "openai/vague" and "'openai/good' is left out" in warnings

    shutil.move("trios", "moved")
    logicgen.build("rules", train=0, validation=0, test=30, seed=5, out="trios", workers=1)
    model, warnings = scored()
    assert model == "openai/good" and "no longer in" in warnings
    assert scored("moved")[0] == "openai/vague"
    assert "No id of the predictions" in cli("score", "trios", "runs/bench", code=2).stderr


def test_with_no_dataset_a_ladder_that_cannot_be_asked_is_left_out(
    cli, server, small_knights, small_trios, monkeypatch
):
    drawn = []

    def ladder(name, *_):
        drawn.append(name)
        return small_knights if name in ("grid", "knights") else small_trios

    monkeypatch.setattr("logicgen.benchmarking.bench.ladder", ladder)
    words = ["bench", "--model=openai/good", "--base-url", server.url, "--limit=1"]
    assert "Pass --limit 3" in cli(*words, "--task=three-way", code=2).stderr
    assert drawn == ["relay", "rules", "threshold"]
    result = cli(*words)
    assert f"Leaving out {small_trios.path}" in result.stderr and "knights, puzzle" in result.stdout


def test_inspect_finds_our_tasks_and_score_reads_its_json_log(server, small_trios, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    from inspect_ai._util.registry import registry_lookup

    assert all(registry_lookup("task", f"logicgen/{name}") for name in ladder_names())
    [log] = inspect_ai.eval(
        "logicgen/dataset",
        task_args={"path": str(small_trios.path), "rows": 9},
        model="openai-api/openai/vague",
        model_base_url=server.url,
        log_format="json",
        log_dir="logs",
        display="none",
        ctl_server=False,
    )
    result = logicgen.score(small_trios, log.location)
    theirs = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
    assert theirs == pytest.approx(dict.fromkeys(["tier 2", "tier 3", "tier 4", "all"], 1 / 3))
    assert (result.rows, result.accuracy, result.skipped) == (9, 1 / 3, [])
    Path("logs/torn.eval").write_bytes(b"PK")
    assert logicgen.score(small_trios, "logs").accuracy == 1 / 3
    with pytest.raises(logicgen.UsageError, match="Inspect cannot read"):
        logicgen.score(small_trios, "logs/torn.eval")


def test_the_entry_point_imports_nothing_heavy_of_ours():
    """Inspect loads it for every evaluation. A mock spares us Inspect's own slow import."""
    code = (
        "import sys, unittest.mock; sys.modules['inspect_ai'] = unittest.mock.Mock();"
        "import logicgen.benchmarking.registered; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not {"numba", "numpy", "pyarrow", "jinja2"} & set(loaded.split())
