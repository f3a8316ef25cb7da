"""Exports: their rows, their subsets and their files."""

import csv
import itertools
import json
import shutil
import subprocess
import sys
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from pysat.formula import CNF
from pysat.solvers import Minisat22

import logicgen
from logicgen.llm.exports import export
from logicgen.llm.prompts import template_file
from logicgen.llm.records import make_recorder

TASKS = ["entailment", "verdict", "certificate"]
FORMATS = ["lm-eval", "chat", "prompts", "jsonl", "dimacs", "csv"]


def read_jsonl(path):
    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        return [json.loads(line) for line in lines]


@pytest.fixture
def exported(tmp_path):
    def run(dataset, format="jsonl", **settings):
        out = tmp_path / "out.jsonl"
        return read_jsonl(
            logicgen.export(dataset, format=format, out=out, overwrite=True, **settings)
        )

    return run


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    out = tmp_path_factory.mktemp("export") / "twins"
    return logicgen.build("twins", depth="2-4", train=60, validation=0, test=120, out=out)


def test_jsonl_holds_every_row_and_column(small_sat, exported):
    assert exported(small_sat) == small_sat.read("test").to_pylist()


def test_dimacs_files_give_back_the_clauses_and_a_solver_the_labels(small_sat, tmp_path):
    folder = logicgen.export(small_sat, format="dimacs", out=tmp_path / "cnf").path
    with (folder / "labels.tsv").open(encoding="utf-8") as file:
        status = {row["file"]: row["status"] for row in csv.DictReader(file, delimiter="\t")}
    rows = small_sat.read("test").to_pylist()
    assert len(status) == len(rows)
    for row in rows:
        cnf = CNF(from_file=str(folder / f"{row['id']}.cnf"))
        count = int(cnf.comments[0].removeprefix("c premises "))
        assert cnf.clauses[:count] == row["premise_clauses"]
        assert [-literal for (literal,) in cnf.clauses[count:]] == row["hypothesis_clause"]
        with Minisat22(cnf.clauses) as solver:
            assert status[f"{row['id']}.cnf"] == ("SAT" if solver.solve() else "UNSAT")


@pytest.mark.parametrize(("task", "column"), [("entailment", "label"), ("verdict", "verdict")])
def test_csv_has_sentence_pairs(small_sat, tmp_path, task, column):
    path = logicgen.export(small_sat, format="csv", task=task, out=tmp_path / "a.csv").path
    with path.open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == [["id", "sentence1", "sentence2", "label"]] + [
            [row["id"], " ".join(row["premises"]), row["hypothesis"], str(row[column])]
            for row in small_sat.read("test").to_pylist()
        ]


def test_no_cell_becomes_a_formula(tmp_path):
    words = tmp_path / "words.csv"
    phrases = ["=1+1", "@SUM(A1)", "-2 holds", "+3 holds", "x;=cmd"]
    words.write_text(
        "positive\tnegative\n" + "".join(f"{p}\t{p} never\n" for p in phrases), "utf-8"
    )
    sizes = {"train": 0, "validation": 0, "test": 100}
    dataset = logicgen.build(vocabulary=words, atoms=5, out=tmp_path / "data", **sizes)
    path = logicgen.export(dataset, format="csv", out=tmp_path / "a.csv").path
    for delimiter in ",;":
        with path.open(newline="", encoding="utf-8") as file:
            cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
        assert any(cell.startswith("'=") for cell in cells)


@pytest.mark.parametrize("task", TASKS)
def test_each_worked_answer_earns_the_reward_of_its_prompt(small_sat, twins, exported, task):
    for dataset in (small_sat, twins):
        prompts = exported(dataset, "prompts", task=task)
        chats = exported(dataset, "chat", task=task, split="test")
        columns = {name: [row[name] for row in prompts] for name in prompts[0]}
        assert set(logicgen.reward([chat["messages"] for chat in chats], **columns)) == {1.0}
        rows = dataset.read("test").to_pylist()
        for row, prompt, chat in zip(rows, prompts, chats, strict=True):
            reply = f"{logicgen.explain(row, dataset)}\nAnswer: {prompt['answer']}"
            assert chat["messages"] == [
                {"role": "user", "content": prompt["prompt"]},
                {"role": "assistant", "content": reply},
            ]
            numbered = "".join(f"{n}. {text}\n" for n, text in enumerate(row["premises"], 1))
            assert f"{numbered}\nHypothesis: {row['hypothesis']}\n" in prompt["prompt"]
            if task != "certificate":
                truth = row["verdict"] if task == "verdict" else ["no", "yes"][row["label"]]
                assert prompt["answer"] == truth


@pytest.mark.parametrize("format", ["prompts", "chat"])
def test_the_stream_yields_what_export_writes(small_sat, exported, format):
    recorder = make_recorder(format, "certificate", small_sat.manifest.wording, None, False)
    written = exported(small_sat, format, task="certificate", split="test")
    assert list(recorder.records(small_sat.read("test"))) == written
    rows = pa.Table.from_pylist(list(itertools.islice(logicgen.stream(), 50)))
    streamed = itertools.islice(logicgen.stream(format=format, task="certificate"), 50)
    assert list(streamed) == list(recorder.records(rows))


@pytest.mark.parametrize(
    "settings",
    [
        {"format": "prompts"},
        {"format": "prompts", "task": "certificate", "conversational": True},
        {"format": "chat"},
    ],
)
def test_a_files_ending_chooses_parquet_or_a_json_array(small_sat, exported, tmp_path, settings):
    rows = exported(small_sat, limit=10, **settings)
    for name in ("t.Parquet", "t.json"):
        logicgen.export(small_sat, limit=10, out=tmp_path / name, **settings)
    assert pq.read_table(tmp_path / "t.Parquet").to_pylist() == rows
    assert json.loads((tmp_path / "t.json").read_bytes()) == rows


def test_prompts_with_and_without_tiers_load_as_splits_of_one_dataset(small_sat, twins, tmp_path):
    import datasets

    files = {
        name: str(logicgen.export(data, format="prompts", limit=4, out=tmp_path / name).path)
        for name, data in (("sat", small_sat), ("twins", twins))
    }
    loaded = datasets.load_dataset("json", data_files=files, cache_dir=str(tmp_path / "cache"))
    assert set(loaded["sat"]["tier"]) == {-1}
    assert set(loaded["twins"]["tier"]) == {2, 3}


@pytest.mark.parametrize("name", ["overwrite", "conversational", "progress"])
def test_text_is_not_taken_for_true(small_sat, tmp_path, name):
    (tmp_path / "t").write_text("mine")
    with pytest.raises(logicgen.UsageError, match=f"{name} is 'false'"):
        logicgen.export(small_sat, format="prompts", out=tmp_path / "t", **{name: "false"})
    assert (tmp_path / "t").read_text("utf-8") == "mine"


def test_an_explanation_past_the_limit_is_refused(cli, small_sat, tmp_path, monkeypatch):
    row = small_sat.read("test").to_pylist()[0]
    limit = "logicgen.explanations.explain.MOST_CHARACTERS"
    monkeypatch.setattr(limit, length := len(logicgen.explain(row, small_sat)))
    assert len(logicgen.explain(row, small_sat)) == length
    monkeypatch.setattr(limit, length - 1)
    with pytest.raises(logicgen.UsageError, match=f"{row['id']} goes beyond the limit"):
        logicgen.explain(row, small_sat)
    monkeypatch.setattr(limit, 20)
    monkeypatch.setattr("logicgen.explanations.tables.MOST_CHARACTERS", 20)
    with pytest.raises(logicgen.UsageError, match="limit of 20 characters"):
        next(logicgen.stream(format="chat"))
    for words in (["export", small_sat.path, "--format", "chat"], ["preview", "--explain"]):
        assert "limit of 20 characters" in cli(*words, code=2).stderr
    assert not list(tmp_path.iterdir())
    tasks = logicgen.export(small_sat, format="lm-eval", limit=2, out=tmp_path / "tasks").path
    examples = read_jsonl(tasks / "examples.jsonl")
    assert {(row["reply"], row["tier"]) for row in examples} == {
        ("Answer: yes", None),
        ("Answer: no", None),
    }


WRITER = """
import sys
from pathlib import Path
from logicgen.files import replacing, replacing_folder
with replacing("t.csv", sweep=True) as file, replacing_folder(Path("cnf")) as folder:
    file.write_text("half")
    (folder / "labels.tsv").write_text("half")
    print(flush=True)
    sys.stdin.read()
"""


def test_an_export_removes_what_a_killed_one_left_but_not_a_running_ones_files(small_sat, tmp_path):
    def hidden_after_exports():
        for format, name in (("csv", "t.csv"), ("dimacs", "cnf")):
            logicgen.export(small_sat, format=format, limit=2, out=tmp_path / name, overwrite=True)
        return set(tmp_path.glob(".*"))

    (mine := tmp_path / ".t.0123abcd.tmp.csv").write_text("mine")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER], cwd=tmp_path, **pipes) as writer:
        writer.stdout.readline()
        running = set(tmp_path.glob(".*"))
        assert len(running) == 5
        assert hidden_after_exports() == running
        writer.kill()
    assert hidden_after_exports() == {mine}


def test_conversational_prompts_are_messages(small_sat, exported):
    (plain,) = exported(small_sat, "prompts", limit=1)
    (row,) = exported(small_sat, "prompts", limit=1, conversational=True)
    assert row == plain | {"prompt": [{"role": "user", "content": plain["prompt"]}]}


def test_a_limit_is_balanced_by_tier_and_label_with_pairs_whole(twins, exported):
    rows = exported(twins, limit=36)
    assert Counter((row["tier"], row["label"]) for row in rows) == dict.fromkeys(
        itertools.product([2, 3, 4], [0, 1]), 6
    )
    assert set(Counter(row["pair"] for row in rows).values()) == {2}
    assert exported(twins, limit=37) == rows
    assert all(row in rows for row in exported(twins, limit=10))


def test_the_subset_of_a_limit_never_changes(small_sat, exported):
    assert [row["id"] for row in exported(small_sat, limit=4)] == [
        "p02f8c907381b18bea322a25c",
        "p006021cc14f1ea1a47c171f2",
        "p01a11c5a3cf3852966968f5a",
        "p00a79df1c748bfeb4505ad0b",
    ]


def test_a_limit_gives_each_id_once_across_shards(tmp_path, exported, monkeypatch, caplog):
    monkeypatch.setattr("logicgen.pipeline.materialize._SMALL_SHARD", 100)
    few = {"atoms": 3, "vocab_size": 3, "premises": 1, "literals": "1-2", "repeats": True}
    dataset = logicgen.build(out=tmp_path / "few", train=0, validation=0, test=400, **few)
    assert len(dataset.shards("test")) == 4
    distinct = set(dataset.read("test")["id"].to_pylist())
    assert sorted(row["id"] for row in exported(dataset, limit="1k")) == sorted(distinct)
    assert f"gives {len(distinct)} rows" in caplog.text
    assert "not balanced" in caplog.text
    assert Counter(row["label"] for row in exported(dataset, limit=6)) == {0: 3, 1: 3}


@pytest.mark.parametrize("task", TASKS)
def test_a_copy_of_our_template_gives_our_prompts(small_sat, exported, tmp_path, task):
    (tmp_path / "own.jinja").write_text(template_file(f"{task}.jinja"), encoding="utf-16")
    ours = exported(small_sat, "prompts", task=task, limit=20)
    assert (
        exported(small_sat, "prompts", task=task, limit=20, prompt=tmp_path / "own.jinja") == ours
    )


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ premises }} {{ hypothesis }} {{ label }}", "Unknown variable 'label'"),
        ("{{ premises }} {{ hypotesis }}", "Did you mean 'hypothesis'"),
        ("{{ premises }}", "never shows the hypothesis"),
        ("{{ premises }}\n{% for %}", "line 2"),
        ("{{ premises[3] }} {{ hypothesis }}", "line 1"),
        ("{{ premises.__class__ }} {{ hypothesis }}", "unsafe"),
    ],
)
def test_a_faulty_template_is_named_and_nothing_is_written(
    cli, small_sat, tmp_path, template, message
):
    (tmp_path / "own.jinja").write_text(template, "utf-8")
    words = ["export", small_sat.path, "--format", "prompts", "--prompt", "own.jinja"]
    assert message in cli(*words, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["own.jinja"]


def test_lm_eval_tasks_take_examples_from_train_and_score_each_tier(twins, tmp_path):
    result = logicgen.export(twins, format="lm-eval", limit=12, out=tmp_path / "tasks")
    assert result.tasks == ["logicgen_twins_choice", "logicgen_twins_generate"]
    examples = read_jsonl(result.path / "examples.jsonl")
    assert {row["id"] for row in examples} == set(twins.read("train")["id"].to_pylist())
    assert all(row["reply"].endswith(f"Answer: {row['answer']}") for row in examples)
    config = yaml.load((result.path / "generative.yaml").read_text("utf-8"), yaml.BaseLoader)
    metrics = [entry["metric"] for entry in config["metric_list"]]
    assert metrics == ["acc", "acc_tier_2", "acc_tier_3", "acc_tier_4"]
    assert config["fewshot_delimiter"].startswith(config["generation_kwargs"]["until"][0])
    hooks = {"__file__": str(shutil.move(result.path, tmp_path / "moved") / "logicgen_hooks.py")}
    exec((tmp_path / "moved" / "logicgen_hooks.py").read_text("utf-8"), hooks)
    for doc in hooks["load"]()["problems"]:
        right = dict.fromkeys(["acc", f"acc_tier_{doc['tier']}"], float(doc["answer"] == "yes"))
        assert hooks["score_reply"](doc, ["**Yes.**"]) == right
        likelihoods = [(-1.0 if choice == "yes" else -2.0, False) for choice in doc["choices"]]
        assert hooks["score_choice"](doc, likelihoods) == right


def test_lm_eval_never_takes_examples_from_the_problems(small_sat, tmp_path):
    result = logicgen.export(small_sat, format="lm-eval", split="train", out=tmp_path / "tasks")
    assert "num_fewshot: 0" in (result.path / "generative.yaml").read_text("utf-8")


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_is_replaced_only_on_request_and_only_whole(
    cli, small_sat, tmp_path, monkeypatch, format
):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def interrupted(bar, rows):
        raise KeyboardInterrupt

    words = ["export", small_sat.path, "--format", format]
    result = json.loads(cli(*words, "--limit", 4, "--json").stdout)
    assert (result["rows"], result["split"]) == (4, "train" if format == "chat" else "test")
    before = files()
    assert "--overwrite" in cli(*words, code=2).stderr
    with monkeypatch.context() as patch:
        patch.setattr(type(export.progress_bar("", 1, shown=False)), "update", interrupted)
        cli(*words, "--overwrite", code=130)
    assert files() == before
    cli(*words, "--overwrite", "--limit", 2)
    assert files() != before
    assert [path.name for path in tmp_path.iterdir()] == [result["path"]]


def test_a_file_goes_into_a_folder_that_is_named(small_sat, tmp_path):
    for out in (tmp_path, f"{tmp_path}/new/"):
        written = logicgen.export(small_sat, format="csv", limit=2, out=out).path
        assert written.is_file()
        assert written.parent.samefile(out)


def test_a_users_files_are_never_replaced(cli, sat_copy, tmp_path):
    cli("export", sat_copy, "--format", "dimacs", "--limit", 2, "--out", "cnf")
    (tmp_path / "cnf" / "notes.txt").write_text("mine")
    again = ["export", sat_copy, "--overwrite", "--format"]
    assert "notes.txt" in cli(*again, "dimacs", "--out", "cnf", code=2).stderr
    assert "itself" in cli(*again, "csv", "--out", sat_copy / "manifest.json", code=2).stderr
    assert (tmp_path / "cnf" / "notes.txt").read_text("utf-8") == "mine"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("jsonl --split tset", "Did you mean 'test'"),
        ("jsonl --limit 0", "leaves no rows"),
        ("jsonl --limit many", "not a number of rows"),
        ("csv --task certificate", "has no task certificate"),
        ("dimacs --prompt own.jinja", "has no prompts"),
        ("chat --conversational", "is for --format prompts"),
        ("chat --prompt none.jinja", "There is no file"),
        ("prompts --out t.csv", "End --out in .jsonl"),
        ("chat --out t.jsonl.gz", "does not write a .gz file"),
        ("jsonl --out t.parquet", "does not write a .parquet file"),
        ("csv --out t.XLSX", "End --out in .csv"),
        ("dimacs --out t.cnf", "It writes a folder"),
        ("lm-eval --out .", "a folder of its own"),
    ],
)
def test_wrong_flags_get_a_message(cli, small_sat, words, message):
    assert message in cli("export", small_sat.path, "--format", *words.split(), code=2).stderr


def test_relations_are_exported_as_tables_and_not_as_prompts(cli, tmp_path, exported):
    dataset = logicgen.build("natlog", terms=12, out=tmp_path / "natlog")
    rows = dataset.read("train").to_pylist()
    assert exported(dataset, split="train") == rows
    cli("export", dataset.path, "--format", "csv", "--split", "train")
    with (tmp_path / "natlog-train.csv").open(newline="", encoding="utf-8") as file:
        first = list(csv.reader(file))[1]
    label = dataset.manifest.labels[rows[0]["label"]]
    assert first == [rows[0]["id"], rows[0]["left"], rows[0]["right"], label]
    assert "--format jsonl" in cli("export", dataset.path, "--format", "chat", code=2).stderr
    assert "evaluate" in cli("score", dataset.path, "natlog-train.csv", code=2).stderr
