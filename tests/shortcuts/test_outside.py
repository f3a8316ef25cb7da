"""The audit of other people's files."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from audit_cases import row, switches, write_lines, write_splits

import logicgen
from logicgen.shortcuts.audit import examine
from logicgen.shortcuts.inputs.rows import CONTRADICTED
from logicgen.shortcuts.inputs.splits import open_input
from logicgen.shortcuts.report.tables import named_rows

pytest.importorskip("sklearn")

GOOD = row([[1], [-1, 2]], [2], 1)


def rows_of(path):
    (chunks,) = open_input(path).splits.values()
    return pa.concat_tables(chunks()).select(list(GOOD)).to_pylist()


def test_every_wrong_label_is_named_even_outside_the_sample(tmp_path):
    rows = switches(30)
    rows[6] |= {"label": 1, "id": "seventh"}
    rows[29]["label"] = 0
    source = open_input(write_lines(tmp_path / "theirs.jsonl", rows))
    report, _ = examine(source, 1, False, most_rows=2)
    first, second = named_rows(report["splits"], "disputed", 10)
    assert first.endswith("line 7 (id 'seventh'): labelled 1, but the hypothesis does not follow.")
    assert second.endswith("line 30: labelled 0, but the hypothesis follows.")
    assert report["summary"].startswith("The solver disputes 2 labels")
    disputed = report["splits"]["theirs"]["disputed"]
    assert [(named["label"], named["solver"]) for named in disputed["named"]] == [(1, 0), (0, 1)]


def test_simplelogic_is_read_with_its_depths_as_tiers(tmp_path):
    problem = {"rules": [[["a", "b"], "c"]], "facts": ["a", "b"], "query": "c", "depth": 1}
    rows = [{**problem, "label": 1}, {**problem, "facts": ["a"], "label": 1, "depth": 4}]
    (tmp_path / "examples.json_test").write_text(json.dumps(rows, indent=1))
    split = logicgen.audit(tmp_path / "examples.json_test").report["splits"]["test"]
    assert [named["place"][-6:] for named in split["disputed"]["named"]] == ["item 2"]
    assert list(split["best_shortcut"]["by_tier"]) == ["1", "4"]


def test_a_simplelogic_atom_is_the_same_however_its_accent_is_stored(tmp_path):
    problem = {"rules": [], "facts": ["na\u00efve"], "query": "nai\u0308ve", "label": 1}
    file = write_lines(tmp_path / "a.jsonl", [problem])
    assert rows_of(file) == [row([[1]], [1], 1)]
    (table,) = open_input(file).splits["a"]()
    assert table["hypothesis"].to_pylist() == table["premises"].to_pylist()[0] == ["na\u00efve."]


def test_the_solver_disputes_no_label_of_the_authors_simplelogic(oracles):
    split = examine(open_input(oracles / "simplelogic"), 1, False, 30)[0]["splits"]["examples"]
    assert (split["rows"], split["disputed"]["rows"]) == (450, 0)
    assert split["probes"]["propagation, no limit"]["accuracy"] == 1


def test_the_digest_changes_with_the_file_and_nothing_is_written_beside_it(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", [GOOD])
    first = logicgen.audit(file)
    write_lines(file, [GOOD, GOOD])
    assert open_input(file).digest != first.report["digest"]
    assert first.path is None
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    "change",
    [
        *({"label": label} for label in (True, 1.0, "1", "1E+00", "Entailed", "entailment")),
        {"premise_clauses": "[[1], [-1, 2]]"},
        {"premise_clauses": [[1.0], ["-1", 2]]},
        {"tier": None, "id": 7, "premises": ["\ud800", None], "hypothesis": 3},
    ],
)
def test_values_may_be_spelled_as_other_tools_write_them(tmp_path, change):
    assert rows_of(write_lines(tmp_path / "a.jsonl", [GOOD | change])) == [GOOD]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_a_table_may_hold_its_lists_as_python_writes_them(tmp_path, name):
    with (tmp_path / name).open("w", newline="", encoding="utf-16") as file:
        header = ["Premises-FOL", "Conclusion-FOL", "label", "tier"]
        csv.writer(file).writerows([["My rows"], header, [["p -> q", "p"], "~q", "False", ""]])
    (chunks,) = open_input(tmp_path / name).splits.values()
    (found,) = next(chunks()).select(["premise_formulas", "label", "given"]).to_pylist()
    assert found == {"premise_formulas": ["p → q", "p"], "label": 0, "given": CONTRADICTED}


def test_the_greater_than_sign_of_deepminds_files_is_implication(tmp_path):
    (tmp_path / "a.txt").write_text("(p>(q>r)),(~(r)->s),0,1,1,0\r\n")
    (chunks,) = open_input(tmp_path / "a.txt").splits.values()
    (found,) = next(chunks()).to_pylist()
    assert (found["premise_formulas"], found["hypothesis_formula"]) == (["p → (q → r)"], "¬r → s")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"label": 1', "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("3", "not a JSON object"),
        (json.dumps({"premises": ["a"], "label": 1}), "no premise_clauses"),
        (json.dumps({"premise_formulas": [], "hypothesis_formula": "p", "label": 0}), "mixes"),
        (json.dumps(GOOD | {"label": None}), "no label"),
        (json.dumps(GOOD | {"label": -1}), "the label is -1"),
        (json.dumps(GOOD | {"hypothesis_clause": [2, 0]}), "holds 0"),
        (json.dumps(GOOD | {"hypothesis_clause": [2**31]}), "32-bit"),
        (json.dumps(GOOD | {"hypothesis_clause": [True]}), "holds True"),
        (json.dumps(GOOD | {"hypothesis_clause": [1.5]}), "holds 1.5"),
        (json.dumps(GOOD | {"premise_clauses": [1, 2]}), "Give a list"),
        (json.dumps(GOOD | {"tier": "hard"}), "tier is 'hard'"),
        (json.dumps({"rules": [["a", "b"]], "facts": [], "query": "a", "label": 0}), "no rule"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_line_is_named_with_its_fault(tmp_path, cli, line, words):
    (tmp_path / "a.jsonl").write_text(f"{json.dumps(GOOD)}\n{line}\n", "utf-8")
    message = cli("audit", "a.jsonl", code=2).stderr
    assert "a.jsonl, line 2" in message
    assert words in message


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.jsonl", b"\n", "holds no problem"),
        ("a.parquet", b"PAR1 cut off", "cannot be read as Parquet"),
        ("a.jsonl.gz", b"\x1f\x8b\x08", "unpack it"),
        ("a.txt", b'[{"label": 1}]', "Name it .json"),
        ("a.txt", b"(p&q),p,1\n(p&q),p\n", "line 2 needs a premise, a hypothesis and a label"),
    ],
)
def test_an_unusable_file_is_refused(tmp_path, cli, name, content, words):
    (tmp_path / name).write_bytes(content)
    assert words in cli("audit", name, code=2).stderr


def test_a_missing_file_and_a_folder_without_data_are_refused(cli):
    assert "There is no file absent.jsonl" in cli("audit", "absent.jsonl", code=2).stderr
    assert "no .jsonl or .parquet file" in cli("audit", ".", code=2).stderr


def test_splits_are_found_in_the_layouts_of_the_hub(tmp_path):
    for name in ("test/0000", "train/0000", "train/0001", "data/dev-00000-of-00001"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.Table.from_pylist([GOOD]), tmp_path / f"{name}.parquet")
    source = open_input(tmp_path)
    assert {name: len(list(chunks())) for name, chunks in source.splits.items()} == {
        "train": 2,
        "dev": 1,
        "test": 1,
    }
    assert source.training == ["train"]


def test_the_splits_in_the_folder_of_a_subset_are_kept_apart(tmp_path):
    (tmp_path / "rp").mkdir()
    for name in ("test", "train-00000-of-00002", "train-00001-of-00002"):
        write_lines(tmp_path / "rp" / f"{name}.jsonl", [GOOD])
    source = open_input(tmp_path)
    found = {name: len(list(chunks())) for name, chunks in source.splits.items()}
    assert (found, source.training) == ({"rp_train": 2, "rp_test": 1}, ["rp_train"])


def test_only_a_split_with_train_as_its_first_role_is_for_training(tmp_path):
    write_splits(tmp_path, rp_train=[GOOD], constrained=[GOOD], test_like_train=[GOOD])
    assert open_input(tmp_path).training == ["rp_train"]


@pytest.mark.parametrize(
    ("label", "words"),
    [
        (0, "Unknown UNCERTAIN undetermined neutral contradicted disproved invalid LABEL_0 False."),
        (0, "not-entailed NotEntailed non_entailment unprovable"),
        (1, "PROVED valid entails LABEL_1 True."),
    ],
)
def test_the_labels_of_other_sets_are_read_by_their_meaning(tmp_path, label, words):
    rows = [GOOD | {"label": word} for word in words.split()]
    assert {row["label"] for row in rows_of(write_lines(tmp_path / "a.jsonl", rows))} == {label}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"train": [GOOD], "test": [GOOD]}, "an object of its own"),
        ({name: [value] for name, value in GOOD.items()}, "the label is [1]"),
        (GOOD | {"label": 2}, "three classes by name"),
    ],
)
def test_an_object_with_no_one_reading_is_refused(tmp_path, cli, content, words):
    (tmp_path / "a.json").write_text(json.dumps(content, indent=1))
    assert words in cli("audit", "a.json", code=2).stderr


@pytest.mark.parametrize(
    ("files", "splits"),
    [
        ("p.6.json p.6.json_test p.6.json_train p.6.json_val", ["train", "val", "test"]),
        ("rp.json_train lp.json_train lp.json_test", ["train_lp", "train_rp", "test_lp"]),
        ("RP/p.json_train RP/p.json_test", ["RP_train", "RP_test"]),
        ("train.txt validate.txt notes.txt", ["train", "validate"]),
        ("train.jsonl test.csv verdicts.tsv", ["train", "test"]),
        ("train.jsonl train.json test.json train_config.json", ["train", "test"]),
    ],
)
def test_every_split_of_a_folder_is_found_once(tmp_path, files, splits):
    for name in files.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps([GOOD]))
    source = open_input(tmp_path)
    assert (list(source.splits), len(source.files)) == (splits, len(splits))


def test_a_split_that_cannot_be_read_is_not_left_out_in_silence(tmp_path, caplog):
    write_splits(tmp_path, train=[GOOD])
    (tmp_path / "test.xlsx").write_text("label\n1\n")
    assert list(open_input(tmp_path).splits) == ["train"]
    assert "Left out" in caplog.text and "test.xlsx" in caplog.text


@pytest.mark.parametrize(
    ("flag", "target", "file"),
    [
        ("--out", "other.jsonl", "other.jsonl"),
        ("--out", "notes", "notes"),
        ("--out", ".", "audit.json"),
        ("--html", "index.html", "index.html"),
    ],
)
def test_only_an_earlier_audit_is_ever_replaced(tmp_path, cli, flag, target, file):
    write_lines(tmp_path / "a.jsonl", [GOOD])
    (tmp_path / file).write_text('{"format_version": 1}')
    assert f"would replace {file}" in cli("audit", "a.jsonl", flag, target, code=2).stderr
    assert (tmp_path / file).read_text("utf-8") == '{"format_version": 1}'
    (tmp_path / file).write_text("")
    for _ in range(2):
        cli("audit", "a.jsonl", flag, target)
    assert open_input(tmp_path / "a.jsonl").digest in (tmp_path / file).read_text("utf-8")
