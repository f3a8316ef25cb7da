"""Several models, failed requests and tokens in `score`."""

import csv
import json
from pathlib import Path

import pyarrow as pa
import pytest

import logicgen
from logicgen.metrics import accuracy_by, categories

WORDS = {"entailed": "True", "contradicted": "False", "undetermined": "Unknown"}


@pytest.fixture(scope="module")
def rows(small_trios):
    return small_trios.read("test").to_pylist()


def saved(name, records):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, {key: 0 for record in records for key in record})
            writer.writeheader()
            writer.writerows(records)
        else:
            file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def up_to(tier, rows, **columns):
    """A model that knows the rows up to a tier, and says Unknown to the others."""
    said = (WORDS[row["verdict"]] if row["tier"] <= tier else "Unknown" for row in rows)
    return [
        {"id": row["id"], "prediction": f"<think>Hm.</think>Answer: {word}", **columns}
        for row, word in zip(rows, said, strict=True)
    ]


def test_two_files_are_compared_on_whole_trios(cli, small_trios, rows):
    files = saved("deep.jsonl", up_to(3, rows)), saved("shallow.csv", up_to(2, rows))
    [found] = logicgen.compare(small_trios, files)
    assert [(s.model, s.breaking_point["tier"]) for s in found.scores] == [
        ("deep", pytest.approx(3.5)),
        ("shallow", pytest.approx(2.5)),
    ]
    [pair] = found.differences
    assert (pair["models"], pair["rows"], pair["units"]) == (["deep", "shallow"], 180, 60)
    assert pair["gap"] == pytest.approx(2 / 9) and pair["p"] == pytest.approx(2 / 2**20)
    shown = cli("score", files[0], small_trios.path, files[1]).stdout
    assert "deep minus shallow, on 180 rows: +22.2 (" in shown and "3.5 (3 to 4)" in shown
    data = json.loads(cli("score", small_trios.path, *files, "--json").stdout)
    assert data["differences"][0]["p"] == pair["p"]
    assert data["scores"][1]["results"] == found.scores[1].results
    assert (
        "use logicgen view" in cli("score", small_trios.path, *files, "--plot=a.png", code=2).stderr
    )


def test_a_column_names_the_models_and_namesakes_stay_apart(cli, small_trios, rows):
    both = saved("both.csv", up_to(4, rows, model="a") + up_to(2, rows, model="b"))
    stray = saved("stray.csv", up_to(4, rows[:90], model="a") + up_to(4, rows[90:], model="A "))
    assert logicgen.score(small_trios, stray).rows == 180
    with pytest.raises(logicgen.UsageError, match="For the model 'c': The file answers"):
        logicgen.compare(small_trios, [both, saved("c.csv", up_to(4, rows[1:]))])
    again = saved("again/both.csv", up_to(3, rows, model="a"))
    [found] = logicgen.compare(small_trios, [both, again])
    assert [each.model for each in found.scores] == [f"a ({both})", "b", f"a ({again})"]
    assert len(found.differences) == 3
    with pytest.raises(logicgen.UsageError, match="holds a and b"):
        logicgen.score(small_trios, both)


def test_neither_a_failure_without_a_name_nor_a_file_named_twice_is_a_model(cli, small_trios, rows):
    failure = {"id": rows[0]["id"], "error": "429"}
    file = saved("p.jsonl", [failure, *up_to(4, rows[1:], model="a")])
    [result] = logicgen.compare(small_trios, [file, file.resolve()])[0].scores
    assert (result.model, result.accuracy, result.failed) == ("a", 1, [failure["id"]])


def test_a_task_that_asks_only_entailed_rows_has_a_breaking_point(cli, small_trios):
    logicgen.export(
        small_trios, format="prompts", split="test", task="missing", limit=6, out="p.jsonl"
    )
    records = map(json.loads, Path("p.jsonl").read_text("utf-8").splitlines())
    replies = [record | {"prediction": f"Answer: {record['answer']}"} for record in records]
    assert logicgen.score(small_trios, saved("p.jsonl", replies)).breaking_point["side"] == "above"


@pytest.mark.parametrize("name", ["p.csv", "p.jsonl"])
def test_a_row_fails_only_if_the_file_says_so(cli, small_trios, rows, name):
    records = up_to(4, rows, error=None)
    records[0] |= {"prediction": None, "error": "Timed out"}
    records[1] |= {"prediction": {"error": {"message": "Overloaded"}}}
    records[2] |= {"prediction": None}
    records.append(records[3] | {"prediction": "", "error": "429"})
    result = logicgen.score(small_trios, saved(name, records))
    assert [row["score"] for row in result.results[:4]] == [None, None, 0, 1]
    assert (result.rows, result.outcomes["failed"], result.accuracy) == (178, 3, 177 / 178)
    assert result.results[0]["samples"][0]["text"] == "Timed out"


def test_a_model_whose_requests_all_failed_has_no_accuracy(cli, small_trios, rows):
    dead = saved("dead.jsonl", [{"id": row["id"], "error": "Refused"} for row in rows])
    result = logicgen.score(small_trios, dead)
    assert (result.accuracy, result.rows, result.breaking_point) == (None, 0, None)
    assert "Accuracy: none." in cli("score", small_trios.path, dead).stdout
    shown = cli("score", small_trios.path, dead, saved("a.csv", up_to(2, rows))).stdout
    assert "no row that both answered" in shown


def test_a_key_in_another_tools_errors_reaches_no_result(cli, small_trios, rows, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret-one")
    error = "secret-one was refused by https://me:secret-two@localhost/v1?key=secret-three"
    dead = saved("dead.jsonl", [{"id": row["id"], "error": error} for row in rows[:3]])
    shown = cli("score", small_trios.path, dead, "--json").stdout
    assert "was refused by" in shown and "secret" not in shown


def test_each_row_lists_its_samples_and_tokens_go_by_tier(cli, small_trios, rows):
    records = up_to(2, rows)
    for record, row in zip(records, rows, strict=True):
        choices = [{"message": {"content": record["prediction"]}, "finish_reason": "stop"}]
        choices.append({"message": {"content": "So"}, "finish_reason": "length"})
        usage = {"completion_tokens": 200 * row["tier"]}
        record["prediction"] = {"choices": choices, "usage": usage}
    result = logicgen.score(small_trios, saved("p.jsonl", records))
    assert {tier: each["tokens"]["mean"] for tier, each in result.tiers.items()} == {
        "2": 200,
        "3": 300,
        "4": 400,
    }
    easy = next(row for row in result.results if row["tier"] == 2)
    said = f"Answer: {easy['answer']}"
    assert [list(sample.values()) for sample in easy["samples"]] == [
        ["right", f"<think>Hm.</think>{said}", said, easy["answer"], 200],
        ["cut off", "So", "", None, 200],
    ]
    lines = cli("score", small_trios.path, "p.jsonl").stdout.splitlines()
    assert next(line for line in lines if line.startswith("tier 4")).endswith(" 400")
    counted = logicgen.score(small_trios, saved("p.csv", up_to(2, rows, output_tokens="1.200")))
    assert counted.tokens == {"total": 1200 * 180, "mean": 1200, "median": 1200}


def test_rows_are_grouped_by_each_name_in_a_list_however_many_there_are():
    rules = [[f"rule {n}", f"rule {(n + 1) % 100}", f"rule {n}"] for n in range(100)]
    table = pa.table({"rules": rules, "title": [str(n) for n in range(100)]})
    assert categories(table, table.column_names) == ["rules"]
    groups = accuracy_by(table, [n > 0 for n in range(100)], ["rules"])["by"]["rules"]
    low = {name: (g["rows"], g["accuracy"]) for name, g in groups.items() if g["accuracy"] < 1}
    assert low == {"rule 0": (2, 0.5), "rule 1": (2, 0.5)}


def test_arguments_that_name_no_replies_or_no_dataset_get_a_message(cli, small_trios, rows):
    file = saved("p.csv", up_to(2, rows))
    for words in ([file], [small_trios.path]):
        assert "Name a dataset and the replies" in cli("score", *words, code=2).stderr
    assert "no folder data/rule" in cli("score", "data/rule", file, code=2).stderr
    assert "q.csv" in cli("score", small_trios.path, "q.csv", code=2).stderr
