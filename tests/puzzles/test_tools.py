"""Puzzles in exports, streams, scores and curricula."""

import csv
import itertools
import json
import runpy
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from corpus_cases import read_records
from pysat.formula import CNF
from pysat.solvers import Glucose4

import logicgen
from logicgen.explanations import puzzles
from logicgen.integrations import verl


@pytest.fixture(params=["small_knights", "small_grid"])
def dataset(request):
    return request.getfixturevalue(request.param)


def exported(dataset, format, folder, name="out.jsonl", **settings):
    return logicgen.export(dataset, format=format, split="test", out=folder / name, **settings)


def test_an_outside_solver_counts_one_solution_which_is_the_answer(dataset, tmp_path):
    folder = exported(dataset, "dimacs", tmp_path, "cnf").path
    for row in dataset.read("test").to_pylist():
        cnf = CNF(from_file=str(folder / f"{row['id']}.cnf"))
        (decided,) = (line.split()[2:] for line in cnf.comments if line.startswith("c answer"))
        atoms = dict(line.split(" ", 3)[2:] for line in cnf.comments if line.startswith("c atom"))
        with Glucose4(bootstrap_with=cnf) as solver:
            (model,) = solver.enum_models()
        assert {atoms[n] for n in decided if int(n) in model} == set(row["solution"])


def test_every_format_asks_the_puzzle_and_pays_its_worked_reply(dataset, tmp_path):
    rows = {row["id"]: row for row in dataset.read("test").to_pylist()}
    chats = read_records(exported(dataset, "chat", tmp_path, limit=6))
    asked = pq.read_table(exported(dataset, "verl", tmp_path, "v.parquet", limit=6).path)
    assert len({chat["tier"] for chat in chats}) > 1
    for chat, record in zip(chats, asked.to_pylist(), strict=True):
        row, (prompt, reply) = rows[chat["id"]], (m["content"] for m in chat["messages"])
        assert all(text in prompt for text in [*row["premises"], row["question"]])
        assert reply == f"{logicgen.explain(row, dataset)}\nAnswer: {row['answer']}"
        truth = record["reward_model"]["ground_truth"]
        assert verl.compute_score("", reply, truth, record["extra_info"]) == 1
    folder = exported(dataset, "lm-eval", tmp_path, "harness").path
    score_reply = runpy.run_path(str(folder / "logicgen_hooks.py"))["score_reply"]
    example = json.loads((folder / "examples.jsonl").read_text("utf-8").splitlines()[0])
    assert [score_reply(example, [text])["acc"] for text in (example["reply"], "?")] == [1, 0]
    with exported(dataset, "csv", tmp_path, "out.csv").path.open(encoding="utf-8") as file:
        assert all(line["answer"] == rows[line["id"]]["answer"] for line in csv.DictReader(file))


def test_a_chat_leaves_out_a_search_that_is_too_long(small_knights, cli, monkeypatch):
    rows = small_knights.read("test").to_pylist()
    monkeypatch.setattr(puzzles, "MOST_EFFORT", 20)
    long = sum(row["decisions"] * row["tier"] > 20 for row in rows)
    words = ["export", small_knights.path, "--format=chat", "--split=test", "--overwrite"]
    assert 0 < long < 40 and f"Left out the {long} rows" in cli(*words).stdout
    monkeypatch.setattr(puzzles, "MOST_EFFORT", -1)
    assert "--reasoning none" in cli(*words, code=2).output
    assert "Wrote 40 rows" in cli(*words, "--reasoning=none").stdout
    with pytest.raises(logicgen.UsageError, match="too long"):
        logicgen.stream("knights", people=4, format="chat")


def test_a_task_goes_only_to_rows_that_it_suits(small_knights, small_sat, cli, tmp_path):
    for dataset, task in ((small_knights, "proof"), (small_sat, "puzzle")):
        said = cli("export", dataset.path, "--format=chat", "--task", task, code=2).output
        assert f"The task {task} asks" in said
    assert "--format dimacs" in cli("export", small_knights.path, "--format=tptp", code=2).output
    with pytest.raises(logicgen.UsageError, match="asks entailment rows"):
        logicgen.stream("knights", people=4, format="prompts", task="entailment")
    mix = exported(
        [small_sat, small_knights], "prompts", tmp_path, task=["puzzle", "verdict"], limit=8
    )
    records = read_records(mix)
    assert {(r["strategy"], r["task"]) for r in records} == {
        ("sat", "verdict"),
        ("knights", "puzzle"),
    }


def test_score_counts_whole_solutions_and_reports_the_right_parts(small_knights, cli):
    rows = small_knights.read("test").to_pylist()
    replies = [f"Answer: {row['answer'] if n < 10 else 'none'}" for n, row in enumerate(rows)]

    def score(replies, *flags, code=0):
        lines = (
            json.dumps({"id": r["id"], "prediction": p}) for r, p in zip(rows, replies, strict=True)
        )
        Path("replies.jsonl").write_text("\n".join(lines), "utf-8")
        return cli("score", small_knights.path, "replies.jsonl", *flags, code=code).output

    result = json.loads(score(replies, "--json"))
    shares = [1 if n < 10 else 1 - len(row["solution"]) / row["tier"] for n, row in enumerate(rows)]
    assert result["task"] == "puzzle" and list(result["by"]["tier"]) == list("45678")
    assert result["accuracy"] == pytest.approx(shares.count(1) / 40)
    assert result["parts"]["accuracy"] == pytest.approx(sum(shares) / 40)
    assert result["guessing"]["naming no one"] == sum(not row["solution"] for row in rows) / 40
    assert "40 unreadable" in score(["I give up."] * 40)
    assert "asks entailment rows" in score(replies, "--task=proof", code=2)


def test_a_stream_resumes_and_keeps_to_its_pool(small_knights):
    rows = list(itertools.islice(logicgen.stream("knights", people="4-8"), 150))
    assert next(logicgen.stream("knights", people="4-8", start=149)) == rows[-1]
    assert {row["tier"] for row in rows} == {4, 5, 6, 7, 8}
    assert {row["id"] for row in rows}.isdisjoint(small_knights.read("test")["id"].to_pylist())


@pytest.mark.parametrize(("says", "reaches"), [("answer", 6), ("names", 4)])
def test_a_curriculum_rises_only_for_a_learner_that_solves(says, reaches):
    curriculum = logicgen.Curriculum("knights", people="4-6")
    for _ in range(4):
        drawn = curriculum.draw(50)
        columns = {name: [record[name] for record in drawn] for name in drawn[0]}
        curriculum.reward([f"Answer: {text}" for text in columns[says]], **columns)
    assert curriculum.tier == reaches
