"""What `view` writes into its page, where it writes it, and what it refuses."""

import json
from collections import Counter
from pathlib import Path

import pytest
from page_cases import posed, sections_in, two_models, write_replies

import logicgen
from logicgen.logic.formulas.instances import Situation
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.metrics import format_score
from logicgen.tasks import task_names
from logicgen.viewer import evidence, section

RELEASED = Path(__file__).parents[1] / "released"


def shown(tmp_path, *given, **settings):
    (found,) = sections_in(logicgen.view(*given, out=tmp_path / "page.html", **settings))
    return found


def prompt_of(found, row):
    """As the page's script puts it together."""
    texts = [found["sentences"][number][0] for number in row["sentences"][:-1]]
    listing = "\n".join(f"{number}. {text}" for number, text in enumerate(texts, 1))
    return listing.join(row["prompts"][0]["parts"])


def test_a_sample_is_stated_seeded_and_keeps_trios_whole(small_trios, cli, tmp_path):
    assert "rules.html" in cli("view", small_trios.path, "--rows", 20).stdout
    first = (page := tmp_path / "rules.html").read_bytes()
    rows = sections_in(page)[0]["rows"]
    assert list(Counter(row["group"] for row in rows).values()) == [3] * 6
    assert (
        b"sample of 18 of the 180 distinct rows of test, drawn with seed 0 in whole trios" in first
    )
    cli("view", small_trios.path, "--rows", 20)
    assert page.read_bytes() == first
    cli("view", small_trios.path, "--rows", 20, "--seed", 1)
    assert sections_in(page)[0]["rows"] != rows


def test_long_rows_get_a_smaller_sample_unless_more_are_asked_for(small_sat, tmp_path, monkeypatch):
    monkeypatch.setattr(section, "_MOST_BYTES", small_sat.manifest.splits["test"].bytes / 9.9)
    assert len(shown(tmp_path, small_sat)["rows"]) == 20
    assert len(shown(tmp_path, small_sat, rows=50)["rows"]) == 50


def test_a_rule_that_every_row_shows_is_stored_once(small_scenarios, tmp_path):
    found = json.dumps(shown(tmp_path, small_scenarios, rows=6))
    rules = small_scenarios.manifest.wording.theory.rules
    # Our English for a rule may be the same as its text.
    assert {found.count(json.dumps(rule.text)[1:-1]) for rule in rules} <= {1, 2}


def test_the_scores_are_of_all_rows_though_few_are_shown(small_trios, tmp_path):
    files = two_models(small_trios, tmp_path)
    assert len(shown(tmp_path, small_trios, files, rows=3)["rows"]) == 3
    text = (tmp_path / "page.html").read_text("utf-8")
    assert "the figures use all 180 scored rows" in text and "sample of 3 of the 180" in text
    for score in logicgen.compare(small_trios, files)[0].scores:
        for tier, group in score.by["tier"].items():
            assert f"{score.model}, tier {tier}: {format_score(group)} of 60 rows" in text
    assert "steady, tier 3: 300 tokens a reply" in text


@pytest.mark.parametrize("task", task_names())
def test_the_prompt_and_the_answer_are_those_of_an_export(small_trios, small_grid, tmp_path, task):
    dataset = small_grid if task == "puzzle" else small_trios
    found = shown(tmp_path, dataset, task=task, split="validation")
    out = tmp_path / "prompts.jsonl"
    logicgen.export(dataset, format="prompts", split="validation", task=task, out=out)
    records = {each["id"]: each for each in map(json.loads, out.read_text("utf-8").splitlines())}
    asked = [row for row in found["rows"] if "answer" in row]
    assert asked and {row["id"] for row in asked} == {*records}
    for row in asked:
        record = records[row["id"]]
        assert (prompt_of(found, row), row["answer"]) == (record["prompt"], record["answer"])


def test_the_prompt_in_a_file_takes_the_place_of_ours(small_sat, tmp_path):
    problem, _ = posed(small_sat, "entailment")[0]
    row = {"id": problem.id, "task": "entailment", "prompt": "Well?", "prediction": "yes"}
    found = shown(tmp_path, small_sat, write_replies(tmp_path / "a.jsonl", [row]), missing="skip")
    assert [row["prompts"] for row in found["rows"]] == [[{"parts": ["Well?"], "models": [0]}]]


def test_a_table_of_a_countermodel_makes_the_premises_true_and_the_hypothesis_false(
    built, tmp_path
):
    dataset = built("rules", depth="2", train=0, validation=0, test=12, templates="symbolic")
    problems = {problem.id: problem for problem, _ in posed(dataset, "entailment")}
    rows = [row for row in shown(tmp_path, dataset)["rows"] if "table" in row]
    assert len(rows) == 8
    for row in rows:
        (_, *names), *lines = row["table"]
        true = frozenset(
            parse_formula(line.replace("…", name))
            for line, *values in lines
            for name, value in zip(names, values, strict=True)
            if value
        )
        world, problem = Situation(tuple(names), true), problems[row["id"]]
        assert all(map(world.holds, problem.premises)) and not world.holds(problem.hypothesis)


def test_a_solution_is_a_table_that_says_what_the_answer_says(small_grid, small_knights, tmp_path):
    for row in shown(tmp_path, small_grid)["rows"]:
        lines = [(number, sorted(names)) for number, *names in row["table"][1:]]
        groups = (group.split(": ") for group in row["answer"].split("; "))
        assert lines == [(number, sorted(names.split(", "))) for number, names in groups]
    for row in shown(tmp_path, small_knights, rows=5)["rows"]:
        knights = [name for name, kind in row["table"][1:] if kind == "a knight"]
        assert len(row["table"]) == row["facts"]["tier"] + 1
        assert knights == sorted({*row["answer"].split(", ")} - {"none"})


def test_a_proof_that_is_too_long_is_left_out_but_its_core_stays(
    small_pairs, tmp_path, monkeypatch
):
    monkeypatch.setattr(evidence, "_MOST_CHARACTERS", 50)
    entailed, _ = shown(tmp_path, small_pairs, rows=2)["rows"]
    assert "too long" in entailed["no_steps"] and entailed["core"] and "steps" not in entailed


def test_a_plugins_puzzle_is_shown(plugins, tmp_path):
    dataset = logicgen.build("lamps", train=0, validation=0, test=2, out=tmp_path / "a", workers=1)
    for row in shown(tmp_path, dataset)["rows"]:
        lit = [name for name, value in row["table"][1:] if value == "true"]
        assert lit == sorted(row["answer"].split(", ")) and row["steps"]


def test_only_an_earlier_page_is_replaced_without_leave(small_sat, cli, tmp_path):
    (page := tmp_path / "sat.html").write_text("<p>Mine</p>")
    assert "would replace sat.html" in cli("view", small_sat.path, code=2).stderr
    assert page.read_text() == "<p>Mine</p>"
    cli("view", small_sat.path, "--rows", 1, "--overwrite")
    cli("view", small_sat.path, "--rows", 2)
    assert len(sections_in(page)[0]["rows"]) == 2
    assert [file.name for file in tmp_path.iterdir()] == ["sat.html"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sat", "--out", "sat"], "is a folder"),
        (["sat", "--out", "sat/manifest.json", "--overwrite"], "a file in use"),
        (["sat", "a.jsonl", "--out", "a.jsonl", "--overwrite"], "a file in use"),
        (["sat", "--rows", "0"], "--rows"),
        (["sat", "--split", "tset"], "Did you mean 'test'"),
        (["sat", "--limit", "5"], "pass --rows"),
        (["sat", "--task", "puzzle"], "asks puzzle rows"),
        (["a.jsonl"], "Name a dataset"),
        (["tas"], "There is no folder tas"),
        ([RELEASED / "0.1.0/datasets/natlog", "a.jsonl"], "holds relations"),
    ],
)
def test_wrong_use_gets_a_message_and_no_page(sat_copy, cli, tmp_path, words, message):
    write_replies(tmp_path / "a.jsonl", [{"id": "p0", "prediction": "yes"}])
    assert message in cli("view", *words, code=2).stderr
    assert not list(tmp_path.glob("*.html"))
