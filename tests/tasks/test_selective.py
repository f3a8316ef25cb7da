"""What `missing`, `conflict` and `translate` share: they ask some rows, through every command."""

import itertools
import json
import runpy
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from lazy_policies import lazy_scores
from task_cases import posed, rewards

import logicgen
from logicgen.integrations.verl import compute_score
from logicgen.sources import open_dataset
from logicgen.tasks import Reply, Rules, make_task, record_of

pytestmark = pytest.mark.parametrize("task", ["missing", "conflict", "translate"])
RELEASED = Path(__file__).parents[1] / "released" / "0.2.0" / "datasets"


def exported(dataset, path, **settings):
    logicgen.export(dataset, out=path, split="test", overwrite=True, **settings)
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("rows", ["small_arguments", "small_trios", "small_scenarios", "small_sat"])
def test_each_worked_reply_earns_full_credit(task, rows, request):
    dataset, asked = request.getfixturevalue(rows), make_task(task)
    questions = posed(task, dataset, 4)
    assert questions
    for (problem, question), reasoning in zip(
        questions, itertools.cycle(["search", "certificate"])
    ):
        record = record_of(asked, problem, question)
        for reply in asked.reply(problem, question, reasoning), asked.bare_reply(problem, question):
            assert asked.grade(Reply(reply), record, Rules(strict=True)).credit == 1, reply
            assert task == "missing" or "hypothesis" not in reply


def test_an_export_is_scored_and_a_larger_limit_keeps_its_rows(task, small_trios, tmp_path, cli):
    file, settings = tmp_path / "prompts.jsonl", {"task": task, "format": "prompts"}
    few, records = (exported(small_trios, file, limit=n, **settings) for n in (3, 6))
    assert len(few) == 3 and len(records) == 6 and all(each in records for each in few)
    chats = exported(small_trios, file, task=task, format="chat", limit=6)
    replies = [chat["messages"][-1]["content"] for chat in chats]
    assert rewards(records, replies) == [1] * 6
    assert rewards(records, [record["prompt"] for record in records]) == [0] * 6
    replies[0] = "I give up."
    lines = [{"id": each["id"], "prediction": r} for each, r in zip(chats, replies, strict=True)]
    file.write_text("\n".join(map(json.dumps, lines)))
    score = logicgen.score(small_trios, file)
    assert (score.task, score.rows, score.limit, len(score.unreadable)) == (task, 6, 6, 1)
    assert score.accuracy == pytest.approx(5 / 6) and not score.trios
    assert f"Guessing: {next(iter(score.guessing))}" in cli("score", small_trios.path, file).stdout


def test_verl_and_lm_eval_grade_from_their_own_files(task, small_trios, tmp_path):
    settings = {"task": task, "split": "test", "limit": 3}
    file = logicgen.export(small_trios, format="verl", out=tmp_path / "verl.parquet", **settings)
    for row in pq.read_table(file.path).to_pylist():
        truth = row["reward_model"]["ground_truth"]
        assert compute_score("", f"Answer: {truth}", truth, row["extra_info"]) == 1
    folder = logicgen.export(small_trios, format="lm-eval", out=tmp_path / "lm", **settings).path
    hooks = runpy.run_path(str(folder / "logicgen_hooks.py"))
    doc = json.loads((folder / "problems.jsonl").read_text("utf-8").splitlines()[0])
    assert hooks["score_reply"](doc, [f"Answer: {doc['answer']}"])["acc"] == 1


def test_a_dataset_of_an_earlier_release_is_asked(task, tmp_path):
    dataset, file = open_dataset(RELEASED / "relay"), tmp_path / "prompts.jsonl"
    records = exported(dataset, file, task=task, format="prompts", limit=2)
    assert set(rewards(records, [f"Answer: {each['answer']}" for each in records])) == {1}


@pytest.mark.parametrize("rows", ["small_arguments", "small_trios", "small_scenarios"])
def test_no_lazy_policy_beats_the_floor(task, rows, request):
    """With so few questions, a policy may be one question ahead by luck."""
    dataset = request.getfixturevalue(rows)
    count, floor, scores = lazy_scores(task, dataset, most=40 if task == "translate" else 10)
    assert len(scores) == 10 and count >= 2
    assert max(scores.values()) <= floor + 1 / count, scores
    assert floor <= {"missing": 0.5, "conflict": 0.25, "translate": 0.6}[task]
