"""Scoring files of predictions."""

import csv
import io
import json
import random
import shutil
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import logicgen
from logicgen.dataset.card import save_report
from logicgen.dataset.reports import make_report
from logicgen.llm.scores.plot import check_plot
from logicgen.metrics import wilson


@pytest.fixture(scope="module")
def truth(small_sat):
    """The id and the right answer of each test row."""
    return [(row["id"], ["no", "yes"][row["label"]]) for row in small_sat.read("test").to_pylist()]


@pytest.fixture
def scored(small_sat, tmp_path):
    def run(text, dataset=small_sat, **options):
        path = tmp_path / ("p.jsonl" if text.startswith(("{", "[")) else "p.csv")
        path.write_text(text, "utf-8", newline="")
        return logicgen.score(dataset, path, **options)

    return run


def as_csv(rows, header=("id", "prediction"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def as_lines(objects):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)


def objects(rows):
    return [{"id": id_, "prediction": prediction} for id_, prediction in rows]


def faults(result):
    return result.missing, result.cut_off, result.unknown, result.unreadable


def chat(text, reason="stop"):
    message = {"role": "assistant", "content": text}
    return {"choices": [{"index": 0, "message": message, "finish_reason": reason}]}


def openai_line(id_, text, reason="stop"):
    response = {"status_code": 200, "body": chat(text, reason)}
    return {"id": "batch_req_1", "custom_id": id_, "response": response, "error": None}


def anthropic_line(id_, text, reason="end_turn"):
    content = [{"type": "thinking", "thinking": "No."}, {"type": "text", "text": text}]
    message = {"role": "assistant", "content": content, "stop_reason": reason}
    return {"custom_id": id_, "result": {"type": "succeeded", "message": message}}


def exported(dataset, tmp_path, format="prompts", **options):
    out = tmp_path / "asked.jsonl"
    logicgen.export(dataset, format=format, split="test", out=out, overwrite=True, **options)
    return [json.loads(line) for line in out.read_text("utf-8").splitlines()]


LAYOUTS = {
    "commas": as_csv,
    "semicolons": lambda rows: as_csv(rows, (" ID", "Prediction "), delimiter=";"),
    "an index": lambda rows: as_csv([(7, b, a) for a, b in rows], ("", "completion", "id")),
    "completions": lambda rows: as_csv((a, f'Well, "hm";\n\nAnswer: {b}') for a, b in rows),
    "numbers": lambda rows: as_csv((a, float(b == "yes")) for a, b in rows),
    "classes": lambda rows: as_csv((a, f"LABEL_{b == 'yes':d}") for a, b in rows),
    "names": lambda rows: as_csv((a, "not_" * (b == "no") + "entailed") for a, b in rows),
    "a pipeline": lambda rows: as_lines(
        objects((a, [{"label": f"LABEL_{b == 'yes':d}", "score": 0.9}]) for a, b in rows)
    ),
    "messages in cells": lambda rows: as_csv(
        (a, [{"role": "assistant", "content": b, "reasoning": "Answer: no"}]) for a, b in rows
    ),
    "facts beside": lambda rows: as_csv(
        [(*row, 7, "no") for row in rows], ("id", "model_output", "output_tokens", "gold_output")
    ),
    "lines": lambda rows: as_lines(objects(rows)),
    "booleans": lambda rows: as_lines(objects((a, b == "yes") for a, b in rows)),
    "messages": lambda rows: as_lines(
        objects((a, [{"role": "assistant", "content": b}]) for a, b in rows)
    ),
    "the truth beside": lambda rows: as_lines(o | {"answer": "entailed"} for o in objects(rows)),
    "responses": lambda rows: as_lines({"id": a, "response": chat(b)} for a, b in rows),
    "responses in cells": lambda rows: as_csv((a, json.dumps(chat(b))) for a, b in rows),
    "OpenAI's batch": lambda rows: as_lines(openai_line(*row) for row in rows),
    "Anthropic's batch": lambda rows: as_lines(anthropic_line(*row) for row in rows),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_predictions_are_read_as_people_save_them(scored, truth, layout):
    flipped = [(id_, "no" if answer == "yes" else "yes") for id_, answer in truth[:30]]
    result = scored(LAYOUTS[layout]([*truth[30:], *flipped]))
    assert (result.task, result.rows, result.accuracy) == ("entailment", 200, 0.85)
    assert result.interval == pytest.approx(wilson(170, 200))
    assert not any(faults(result))


def test_predictions_in_parquet_are_read(small_sat, truth, tmp_path):
    rows = [{"id": id_, "response": chat(answer)} for id_, answer in truth]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "p.parquet")
    assert logicgen.score(small_sat, tmp_path / "p.parquet").accuracy == 1


@pytest.mark.parametrize("own", ["model_output", "Llama 3 response", "llama"])
def test_a_column_that_may_hold_the_truth_is_not_read_beside_a_rival(scored, truth, own):
    text = as_csv([(*row, "yes") for row in truth], ("id", "output", own))
    with pytest.raises(logicgen.UsageError, match="with --column"):
        scored(text)
    assert scored(text, column=own).accuracy == 0.5


def test_strict_scores_only_final_answers(scored, truth):
    text = as_csv([*truth[:50], *((id_, f"Hm.\nAnswer: {answer}") for id_, answer in truth[50:])])
    result = scored(text, strict=True)
    assert (result.accuracy, result.unreadable) == (0.75, [id_ for id_, _ in truth[:50]])


def test_faulty_rows_are_told_apart_and_only_failed_requests_are_left_out(
    cli, small_sat, scored, truth
):
    missing, vague, failed, errored, long, longer = (id_ for id_, _ in truth[:6])
    lines = [
        openai_line(vague, "perhaps"),
        {"id": "batch_req_2", "custom_id": failed, "response": None, "error": {"code": "expired"}},
        {"custom_id": errored, "result": {"type": "errored", "error": {"type": "overloaded"}}},
        openai_line(*truth[4], "length"),
        anthropic_line(*truth[5], "max_tokens"),
        *(openai_line(*row) for row in [*truth[6:], ("p0", "no")]),
    ]
    result = scored(as_lines(lines), missing="wrong")
    assert faults(result) == ([missing], [long, longer], ["p0"], [vague])
    assert result.failed == [failed, errored]
    assert list(result.outcomes.values()) == [194, 0, 2, 1, 2]
    assert (result.accuracy, result.answered["accuracy"]) == (194 / 198, 1)
    assert [row["score"] for row in result.results[:7]] == [0, 0, None, None, 0, 0, 1]
    command = ("score", small_sat.path, "p.jsonl", "--missing", "wrong")
    shown = cli(*command).stdout
    assert shown.startswith("Scored only 198 rows of test, as the task entailment.\n1 missing")
    assert all(words in shown for words in ("1 unreadable", "2 cut off", "2 failed", "98.0%"))
    assert json.loads(cli(*command, "--json").stdout) == vars(result)


def test_groups_of_one_label_have_a_recall(scored, truth):
    result = scored(as_csv((id_, "yes") for id_, _ in truth))
    assert result.accuracy == max(result.guessing.values()) == 0.5
    assert {score["recall"] for score in result.by["kind"].values()} == {1}
    assert result.by["verdict"]["undetermined"]["recall"] == 0


def test_the_verdicts_baseline_is_the_commonest_verdict(small_sat, scored, truth):
    ((verdict, count),) = Counter(small_sat.read("test")["verdict"].to_pylist()).most_common(1)
    result = scored(as_csv((id_, verdict) for id_, _ in truth), task="verdict")
    assert next(iter(result.guessing.items())) == (f'always "{verdict}"', count / 200)
    assert result.accuracy == count / 200


@pytest.mark.parametrize("task", ["entailment", "three-way", "verdict", "certificate", "proof"])
@pytest.mark.parametrize("dataset", ["small_sat", "small_trios"])
def test_the_task_and_the_limit_are_worked_out_from_bare_replies(
    request, scored, tmp_path, dataset, task
):
    dataset = request.getfixturevalue(dataset)
    chats = exported(dataset, tmp_path, "chat", task=task, limit=12, reasoning="certificate")
    result = scored(as_csv((c["id"], c["messages"][-1]["content"]) for c in chats), dataset)
    assert (result.task, result.limit, result.rows, result.accuracy) == (task, 12, 12, 1)


def test_the_split_is_the_one_that_holds_the_ids(small_sat, scored):
    rows = small_sat.read("validation").to_pylist()
    result = scored(as_csv((row["id"], row["label"]) for row in rows))
    assert (result.split, result.limit, result.accuracy) == ("validation", None, 1)


def test_an_export_with_predictions_added_names_its_own_task(small_sat, scored, tmp_path):
    rows = exported(small_sat, tmp_path, task="entailment", answers="ja,nein", limit=40)
    with pytest.raises(logicgen.UsageError, match="no column prediction"):
        scored(as_lines(rows))
    text = as_lines(row | {"prediction": row["answer"]} for row in rows)
    assert scored(text).accuracy == scored(text, task="entailment").accuracy == 1
    with pytest.raises(logicgen.UsageError, match="task entailment with ja,nein"):
        scored(text, task="verdict")
    bare = as_csv((row["id"], row["answer"]) for row in rows)
    with pytest.raises(logicgen.UsageError, match="--answers of the export"):
        scored(bare)
    assert scored(bare, answers="ja,nein").accuracy == 1


def test_replies_that_two_tasks_would_score_differently_need_the_task(small_trios, scored):
    rows = small_trios.read("test").to_pylist()
    text = as_csv((row["id"], bool(row["label"])) for row in rows)
    with pytest.raises(logicgen.UsageError, match="three-way or entailment"):
        scored(text, small_trios)
    assert scored(text, small_trios, task="entailment").accuracy == 1
    strays = [(row["id"], row["label"] if n else "Unknown") for n, row in enumerate(rows)]
    assert scored(as_csv(strays), small_trios).task == "entailment"


def test_a_task_is_not_chosen_for_reading_replies_that_ignore_the_prompt(small_trios, scored):
    rows = small_trios.read("test").to_pylist()
    verdicts = [(row["id"], f"Answer: {'' if row['label'] else 'not '}entailed") for row in rows]
    slips = [
        (row["id"], (["False", "True"] if n % 10 else ["No", "Yes"])[row["label"]])
        for n, row in enumerate(rows)
    ]
    for replies in (verdicts, slips):
        with pytest.raises(logicgen.UsageError, match="could answer the task entailment or"):
            scored(as_csv(replies), small_trios)
    assert scored(as_csv(verdicts), small_trios, task="proof").accuracy == 0


def test_a_common_word_that_no_task_reads_needs_the_answers(small_trios, scored, tmp_path):
    asked = exported(small_trios, tmp_path, answers="yes,no,maybe")
    text = as_csv((row["id"], row["answer"]) for row in asked)
    with pytest.raises(logicgen.UsageError, match="Many replies answer 'maybe'"):
        scored(text, small_trios)
    assert scored(text, small_trios, answers="yes,no,maybe").accuracy == 1


@pytest.mark.parametrize("layout", [as_csv, lambda rows: as_lines(objects(rows))])
def test_a_list_is_one_answer_where_the_task_asks_for_one(small_trios, scored, tmp_path, layout):
    asked = exported(small_trios, tmp_path, task="conflict", limit=6)
    for cell in (lambda answer: f"[{answer}]", lambda answer: json.loads(f"[{answer}]")):
        result = scored(layout((row["id"], cell(row["answer"])) for row in asked), small_trios)
        assert (result.task, result.rows, result.accuracy) == ("conflict", 6, 1)
        assert result.samples is None
    twice = layout((row["id"], json.dumps([row["answer"], "1"])) for row in asked)
    assert scored(twice, small_trios, task="conflict").accuracy == 0.5


def test_a_list_of_numbers_holds_samples_where_numbers_are_the_answers(
    small_trios, scored, tmp_path
):
    asked = exported(small_trios, tmp_path, answers="1,2,3")
    text = as_csv((row["id"], "[1, 2, 3]") for row in asked)
    assert scored(text, small_trios, answers="1,2,3").accuracy == pytest.approx(1 / 3)


def test_absent_rows_are_neither_blamed_on_the_model_nor_passed_over(small_sat, scored, tmp_path):
    rows = [(row["id"], row["answer"]) for row in exported(small_sat, tmp_path, limit=40)]
    gaps = as_csv(rows[:10] + rows[14:])
    with pytest.raises(logicgen.UsageError, match="36 problems, of 40 in the smallest"):
        scored(gaps)
    assert scored(gaps, limit=40).accuracy == scored(gaps, missing="wrong").accuracy == 0.9
    only = scored(gaps, missing="skip")
    assert (only.rows, only.accuracy, len(only.skipped)) == (36, 1, 164)
    start = scored(as_csv(rows[:10]))
    assert (start.rows, start.accuracy, start.missing) == (10, 1, []) and start.skipped
    for text, limit in ((as_csv(rows), 100), (as_csv(rows[:10]), 40)):
        with pytest.raises(logicgen.UsageError, match="whether the others were asked"):
            scored(text, limit=limit)


def test_lm_evals_logs_are_read(scored, truth):
    def logged(responses, prompt="Does it follow?", **noted):
        docs = (
            {"id": id_, "answer": answer, "choices": ["no", "yes"], **noted}
            for id_, answer in truth
        )
        asked = {"arguments": {"gen_args_0": {"arg_0": prompt}}}
        return as_lines({"doc": d, "filtered_resps": responses(d["answer"]), **asked} for d in docs)

    def likelihoods(answer):
        return [["-9.5" if word == answer else "-10.25", "False"] for word in ("no", "yes")]

    assert scored(logged(likelihoods), strict=True).accuracy == 1
    nans = scored(logged(lambda _: [["nan", "False"], ["-1", "False"]]), task="entailment")
    assert len(nans.unreadable) == 200
    assert scored(logged(lambda answer: [f"So the answer is {answer}"])).accuracy == 1
    opened = "<|im_start|>user\nDoes it follow?<|im_end|>\n<|im_start|>assistant\n<think>\n"
    cut = scored(logged(lambda answer: [f"So the answer is {answer}"], opened))
    assert (cut.accuracy, len(cut.cut_off), cut.unreadable) == (0, 200, [])
    assert scored(logged(lambda answer: [f"Hm.</think>Answer: {answer}"], opened)).accuracy == 1
    assert scored(logged(lambda answer: [answer], opened, thought_removed=True)).accuracy == 1


def test_a_problem_that_the_split_repeats_needs_one_prediction_or_one_a_row(scored, built):
    few = {"atoms": 3, "vocab_size": 3, "premises": 1, "literals": "1-2", "repeats": True}
    dataset = built("sat", train=0, validation=0, test=100, **few)
    rows = [(row["id"], row["label"]) for row in dataset.read("test").to_pylist()]
    assert len(set(rows)) < 100
    for given_rows in (rows, sorted(set(rows))):
        result = scored(as_csv(given_rows), dataset)
        assert (result.rows, result.accuracy, result.samples) == (100, 1, None)


def test_pairs_are_scored_by_tier_and_as_wholes_and_drawn(small_pairs, scored, tmp_path):
    rows = small_pairs.read("test").to_pylist()
    text = as_csv((row["id"], row["label"] if row["tier"] == 8 else 1) for row in rows)
    result = scored(text, small_pairs, plot=tmp_path / "tiers.png")
    assert [score["accuracy"] for score in result.by["tier"].values()] == [1, 0.5, 0.5]
    assert (result.pairs["pairs"], result.pairs["accuracy"]) == (60, 1 / 3)
    assert (tmp_path / "tiers.png").read_bytes().startswith(b"\x89PNG")


def test_a_kind_of_step_stands_out_only_if_it_is_to_blame(cli, small_trios, scored):
    rows, words = small_trios.read("test").to_pylist(), ["True", "False", "Unknown"]
    draw = random.Random(0).choice

    def steps(is_known):
        right = dict(zip(["entailed", "contradicted", "undetermined"], words, strict=True))
        said = ((r["id"], right[r["verdict"]] if is_known(r) else draw(words)) for r in rows)
        return scored(as_csv(said), small_trios).by["steps"]

    for group in steps(lambda row: row["tier"] < 4).values():
        low, high = group["adjusted"]["interval"]
        assert low < 0 < high
    counts = Counter(step for row in rows for step in set(row["steps"]))
    blamed = min(counts, key=lambda step: abs(counts[step] - len(rows) / 3))
    assert steps(lambda row: blamed not in row["steps"])[blamed]["adjusted"]["interval"][1] < 0
    plain, adjusted = cli("score", small_trios.path, "p.csv").stdout.split("same tier")
    assert "steps" not in plain and f"steps {blamed}" in adjusted


def test_the_score_shows_which_fallacy_a_model_commits(cli, small_arguments, scored):
    rows = small_arguments.read("test").to_pylist()
    right = {"entailed": "True", "contradicted": "False", "undetermined": "Unknown"}
    said = ((r["id"], "True" if r["edit"] == "converse" else right[r["verdict"]]) for r in rows)
    result = scored(as_csv(said), small_arguments)
    edits, converses = result.by["edit"], sum(row["edit"] == "converse" for row in rows)
    assert edits.pop("converse")["answers"] == {"True": 1, "False": 0, "Unknown": 0}
    assert {group[group["metric"]] for group in edits.values()} == {1}
    assert result.by["construct"].keys() == {row["construct"] for row in rows}
    lines = [
        line.split() for line in cli("score", small_arguments.path, "p.csv").stdout.split("\n")
    ]
    assert ["edit", "converse", str(converses), "0%", "100%", "0%", "0%"] in [c[:7] for c in lines]


@pytest.mark.parametrize("name", ["a.svg", "a.pdf"])
def test_a_plot_replaces_only_an_earlier_one(scored, truth, tmp_path, name):
    (plot := tmp_path / name).write_bytes(b"a holiday")
    with pytest.raises(logicgen.UsageError, match="would replace"):
        scored(as_csv(truth), plot=plot, limit=2)
    assert plot.read_bytes() == b"a holiday"
    plot.unlink()
    scored(as_csv(truth), plot=plot, limit=2)
    assert check_plot(plot) == plot


def test_the_best_shortcut_is_that_of_this_datas_audit(cli, sat_copy, scored, truth):
    assert scored(as_csv(truth), sat_copy).shortcut is None
    best = logicgen.audit(sat_copy, workers=1).report["splits"]["test"]["best_shortcut"]
    shortcut = scored(as_csv(truth), sat_copy).shortcut
    assert (shortcut["probe"], shortcut["accuracy"]) == (best["probe"], best["accuracy"])
    assert best["probe"] in cli("score", sat_copy, "p.csv", "--plot", "a.svg").stdout
    body = {"splits": {"test": {"best_shortcut": best}}}
    stale = make_report("audit", "0" * 64, body, summary="", table=[])
    save_report(stale, logicgen.open_dataset(sat_copy))
    assert scored(as_csv(truth), sat_copy).shortcut is None


@pytest.mark.parametrize(("task", "accuracy"), [("entailment", 0.7), ("three-way", 0.6)])
def test_on_trios_the_best_shortcut_is_that_of_the_task(small_trios, tmp_path, task, accuracy):
    trios = logicgen.open_dataset(shutil.copytree(small_trios.path, tmp_path / "rules"))
    tasks = {
        key: {"best_shortcut": {"probe": "windows", "accuracy": score, "interval": [0, 1]}}
        for key, score in (("balanced", 0.7), ("verdicts", 0.6))
    }
    body = {"splits": {"test": {"tasks": tasks}}}
    save_report(make_report("audit", trios.digest, body, summary="", table=[]), trios)
    replies = tmp_path / "replies.csv"
    replies.write_text(as_csv((id_, "True") for id_ in trios.read("test")["id"].to_pylist()))
    assert logicgen.score(trios, replies, task=task).shortcut["accuracy"] == accuracy


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,prediction\n", {}, "has no rows"),
        ("id,label\nID,1\n", {}, "no column prediction"),
        ("id,prediction\n,yes\n", {}, "line 2 has no id"),
        ("id,prediction\nID,LABEL_2\n", {}, "line 2: LABEL_2.*more than two classes"),
        ("id,prediction\nID,yes\n", {"strict": "no"}, "true or false"),
        ("id,prediction\n0,yes\n", {}, "Pass the dataset"),
        ("id,prediction\nID,yes\n", {"split": "train"}, "Leave out --split"),
        ("id,prediction\nID,yes\n", {"plot": "a.docx"}, "cannot draw"),
        ("id,prediction\nID,yes\n", {"task": "verdicts"}, "Did you mean"),
        ("id,prediction\nID,yes\n", {"partial": True}, "no partial credit"),
    ],
)
def test_files_that_cannot_be_scored_get_a_message(scored, truth, text, options, message):
    with pytest.raises(logicgen.UsageError, match=message):
        scored(text.replace("ID", truth[0][0]), **options)
