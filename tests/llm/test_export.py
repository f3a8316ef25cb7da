"""Exports: their rows, their subsets and their files."""

import csv
import itertools
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pysat.formula import CNF
from pysat.solvers import Minisat22
from small_shards import build_in_shards

import logicgen
from logicgen.llm.prompts import load_prompt
from logicgen.llm.records import Recorder
from logicgen.progress import progress_bar
from logicgen.tasks import make_task

TASKS = ["entailment", "verdict", "certificate"]
FORMATS = ["lm-eval", "chat", "dimacs", "csv"]


def read_jsonl(path):
    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        return [json.loads(line) for line in lines]


@pytest.fixture
def exported(tmp_path):
    def run(dataset, format="jsonl", **settings):
        out, settings = tmp_path / "out.jsonl", {"split": "test"} | settings
        return read_jsonl(
            logicgen.export(dataset, format=format, out=out, overwrite=True, **settings)
        )

    return run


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
    dataset = logicgen.build(vocabulary=words, atoms=5, workers=1, out=tmp_path / "data", **sizes)
    path = logicgen.export(dataset, format="csv", out=tmp_path / "a.csv").path
    for delimiter in ",;":
        with path.open(newline="", encoding="utf-8") as file:
            cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
        assert any(cell.startswith("'=") for cell in cells)


@pytest.mark.parametrize("task", TASKS)
def test_a_chat_holds_the_prompt_and_a_search_that_earns_its_reward(small_sat, exported, task):
    prompts, chats = (
        exported(small_sat, each, task=task, limit=40) for each in ("prompts", "chat")
    )
    columns = {name: [row[name] for row in prompts] for name in prompts[0]}
    assert set(logicgen.reward([chat["messages"] for chat in chats], **columns)) == {1.0}
    for row, prompt, chat in zip(exported(small_sat, limit=40), prompts, chats, strict=True):
        question, reply = (message["content"] for message in chat["messages"])
        assert (question, prompt["task"], chat["task"]) == (prompt["prompt"], task, task)
        assert reply.startswith(logicgen.explain(row, small_sat, reasoning="search", task=task))
        numbered = "".join(f"{n}. {text}\n" for n, text in enumerate(row["premises"], 1))
        assert f"{numbered}\nHypothesis: {row['hypothesis']}\n" in question
        if task != "certificate":
            truth = row["verdict"] if task == "verdict" else ["no", "yes"][row["label"]]
            assert prompt["answer"] == truth


@pytest.mark.parametrize("format", ["prompts", "chat"])
def test_the_stream_yields_what_export_writes(small_sat, exported, format):
    task, wording = make_task("certificate"), small_sat.manifest.wording
    recorder = Recorder(task, wording, load_prompt(task, None, wording), format == "chat")
    written = exported(small_sat, format, task="certificate")
    assert list(recorder.records(small_sat.read("test")[:20])) == written[:20]
    recorder = replace(recorder, prompt=load_prompt(task, None, wording, training=True))
    rows = pa.Table.from_pylist(
        list(itertools.islice(logicgen.stream(), 20)), small_sat.manifest.schema
    )
    streamed = itertools.islice(logicgen.stream(format=format, task="certificate"), 20)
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
        logicgen.export(small_sat, split="test", limit=10, out=tmp_path / name, **settings)
    assert pq.read_table(tmp_path / "t.Parquet").to_pylist() == rows
    assert json.loads((tmp_path / "t.json").read_bytes()) == rows


def test_prompts_without_a_tier_have_a_number_all_the_same(small_sat, exported):
    """`datasets` infers no type from nulls, and could not load them beside prompts with tiers."""
    assert {row["tier"] for row in exported(small_sat, "prompts", limit=4)} == {-1}


@pytest.mark.parametrize("name", ["overwrite", "conversational", "progress"])
def test_text_is_not_taken_for_true(small_sat, tmp_path, name):
    (tmp_path / "t").write_text("mine")
    with pytest.raises(logicgen.UsageError, match=f"{name} is 'false'"):
        logicgen.export(small_sat, format="prompts", out=tmp_path / "t", **{name: "false"})
    assert (tmp_path / "t").read_text("utf-8") == "mine"


def test_prompts_need_a_split_and_no_default_contradicts_the_name_of_the_file(cli, small_sat):
    for words in (
        "prompts",
        "csv --out train.csv",
        "jsonl --out my_training.jsonl",
        "verl --out val.parquet",
    ):
        command = ["export", small_sat.path, "--limit", 2, "--format", *words.split()]
        assert "Pass --split with one of: train" in cli(*command, code=2).stderr
        assert "rows of validation" in cli(*command, "--split", "validation").stdout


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


def test_a_limit_is_balanced_by_tier_and_label_with_pairs_whole(small_pairs, exported):
    rows = exported(small_pairs, limit=36)
    assert Counter((row["tier"], row["label"]) for row in rows) == dict.fromkeys(
        itertools.product([8, 9, 10], [0, 1]), 6
    )
    assert set(Counter(row["pair"] for row in rows).values()) == {2}
    assert exported(small_pairs, limit=37) == rows
    assert all(row in rows for row in exported(small_pairs, limit=10))


def test_the_subset_of_a_limit_never_changes(small_sat, exported):
    assert [row["id"] for row in exported(small_sat, limit=4)] == [
        "p02f8c907381b18bea322a25c",
        "p006021cc14f1ea1a47c171f2",
        "p01a11c5a3cf3852966968f5a",
        "p00a79df1c748bfeb4505ad0b",
    ]


def test_a_limit_gives_each_id_once_across_shards(tmp_path, exported, caplog):
    few = {"atoms": 3, "vocab_size": 3, "premises": 1, "literals": "1-2", "repeats": True}
    dataset = build_in_shards(100, tmp_path / "few", train=0, validation=0, test=400, **few)
    assert len(dataset.shards("test")) == 4
    distinct = set(dataset.read("test")["id"].to_pylist())
    assert sorted(row["id"] for row in exported(dataset, limit="1k")) == sorted(distinct)
    assert f"gives {len(distinct)} rows" in caplog.text
    assert "not balanced" in caplog.text
    assert Counter(row["label"] for row in exported(dataset, limit=6)) == {0: 3, 1: 3}


@pytest.mark.parametrize(
    ("task", "answers"),
    [
        ("entailment", "100%,0%s"),
        ("three-way", "a,b,c %d"),
        ("verdict", None),
        ("certificate", None),
    ],
)
def test_a_copy_of_our_template_gives_our_prompts(
    small_sat, small_trios, exported, tmp_path, task, answers
):
    copy = tmp_path / "own.jinja"
    copy.write_text(make_task(task).template.read_text("utf-8"), encoding="utf-16")
    for dataset in (small_sat, small_trios):
        settings = {"task": task, "answers": answers, "limit": 9}
        ours = exported(dataset, "prompts", **settings)
        assert exported(dataset, "prompts", prompt=copy, **settings) == ours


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
    words = ["export", small_sat.path, "--format", "chat", "--prompt", "own.jinja"]
    assert message in cli(*words, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["own.jinja"]


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_is_replaced_only_on_request_and_only_whole(
    cli, small_sat, tmp_path, monkeypatch, format
):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def interrupted(bar):
        raise KeyboardInterrupt

    words = ["export", small_sat.path, "--format", format]
    result = json.loads(cli(*words, "--limit", 4, "--json").stdout)
    assert (result["rows"], result["split"]) == (4, "train" if format == "chat" else "test")
    before = files()
    assert "--overwrite" in cli(*words, code=2).stderr
    with monkeypatch.context() as patch:
        patch.setattr(type(progress_bar("", 1, shown=False)), "update", interrupted)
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
        ("dimacs --prompt own.jinja", "Leave out --prompt"),
        ("verl --reasoning search", "Leave out --reasoning"),
        ("chat --task proofs", "Did you mean 'proof'"),
        ("chat --conversational", "formats prompts, verl"),
        ("chat --prompt none.jinja", "There is no file"),
        ("chat --out t.csv", "End --out in .jsonl"),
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
