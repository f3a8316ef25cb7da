"""Scoring files of predictions."""

import contextlib
import csv
import io
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    def run(text, dataset=small_sat, encoding="utf-8", **options):
        (tmp_path / "predictions").write_bytes(text.encode(encoding))
        return logicgen.score(dataset, tmp_path / "predictions", **options)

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
    return result.missing, result.repeated, result.unknown, result.unreadable


LAYOUTS = {
    "commas": as_csv,
    "semicolons": lambda rows: as_csv(rows, (" ID", "Prediction "), delimiter=";"),
    "a title": lambda rows: "Results\n\n" + as_csv(rows, delimiter="\t"),
    "no header": lambda rows: as_csv(rows[1:], rows[0]),
    "two files joined": lambda rows: as_csv(rows[:50]) + as_csv(rows[50:]),
    "an index": lambda rows: as_csv([(7, b, a) for a, b in rows], ("", "completion", "id")),
    "completions": lambda rows: as_csv((a, f'Well, "hm";\n\nAnswer: {b}') for a, b in rows),
    "JSON in cells": lambda rows: as_csv((a, f'So:\n{{"answer": "{b}"}}') for a, b in rows),
    "numbers": lambda rows: as_csv((a, float(b == "yes")) for a, b in rows),
    "classes": lambda rows: as_csv((a, f"LABEL_{b == 'yes':d}") for a, b in rows),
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
    "separators": lambda rows: as_lines(objects((a, f"Hm\u2028{b}") for a, b in rows)),
    "messages": lambda rows: as_lines(
        objects((a, [{"role": "assistant", "content": b}]) for a, b in rows)
    ),
    "the truth beside": lambda rows: as_lines(o | {"answer": "entailed"} for o in objects(rows)),
    "a list": lambda rows: json.dumps(objects(rows)),
    "an indented list": lambda rows: json.dumps(objects(rows), indent=2),
    "indented objects": lambda rows: "\n".join(json.dumps(o, indent=2) for o in objects(rows)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_predictions_are_read_as_people_save_them(scored, truth, layout, encoding):
    flipped = [(id_, "no" if answer == "yes" else "yes") for id_, answer in truth[:30]]
    result = scored(LAYOUTS[layout]([*truth[30:], *flipped]), encoding=encoding)
    assert (result.rows, result.accuracy) == (200, 0.85)
    assert result.interval == pytest.approx(wilson(170, 200))
    assert not any(faults(result))


@pytest.mark.parametrize(
    ("gold", "own"),
    [
        ("output", "model_output"),
        ("completion", "response"),
        ("Output", "Llama 3 response"),
        ("output", "prediction"),
    ],
)
def test_two_columns_that_could_be_the_models_are_refused_until_one_is_named(
    cli, small_sat, scored, truth, gold, own
):
    header, rows = ("id", gold, own), [(id_, answer, "yes") for id_, answer in truth]
    lines = as_lines(dict(zip(header, row, strict=True)) for row in rows)
    for text in (as_csv(rows, header), lines):
        with pytest.raises(logicgen.UsageError, match=f"'{gold}' and '{own}'.*--column"):
            scored(text)
        assert scored(text, column=gold).accuracy == 1
        assert "50.0%" in cli("score", small_sat.path, "predictions", "--column", own).stdout
        with pytest.raises(logicgen.UsageError, match="absent"):
            scored(text, column="absent")


def test_a_perfect_score_from_a_column_that_often_holds_the_truth_is_doubted(scored, truth, caplog):
    assert scored(as_csv(truth)).accuracy == 1
    assert not caplog.text
    scored(as_csv([(*row, "yes") for row in truth], ("id", "output", "llama")))
    assert "Every answer in the column output is right" in caplog.text


def test_strict_scores_only_final_answers(cli, small_sat, scored, truth):
    text = as_csv([*truth[:50], *((id_, f"Hm.\nAnswer: {answer}") for id_, answer in truth[50:])])
    assert scored(text).accuracy == 1
    result = json.loads(cli("score", small_sat.path, "predictions", "--strict", "--json").stdout)
    assert (result["accuracy"], result["unreadable"]) == (0.75, [id_ for id_, _ in truth[:50]])


def test_faulty_rows_are_counted_and_named(cli, small_sat, scored, truth):
    (missing, _), (unreadable, _), agreed, (hedged, _), (cut, _) = truth[:5]
    rows = [(unreadable, "perhaps"), agreed, agreed, (hedged, "yes"), (hedged, "no"), ("p0", "no")]
    text = as_lines(objects(rows)) + f'{{"id": "{cut}", "predi\n' + as_lines(objects(truth[5:]))
    result = scored(text)
    assert faults(result) == ([missing, cut], [agreed[0], hedged], ["p0"], [unreadable, "line 7"])
    assert result.accuracy == 196 / 200
    assert (result.answered["rows"], result.answered["accuracy"]) == (197, 196 / 197)
    shown = cli("score", small_sat.path, "predictions").stdout
    assert f"2 missing (counted as wrong): {missing}, {cut}" in shown
    assert all(words in shown for words in ("2 unreadable", "2 repeated", "1 unknown", "98.0%"))
    printed = json.loads(cli("score", small_sat.path, "predictions", "--json").stdout)
    assert (
        dict.fromkeys(["balanced", "trios", "left_out", "credit"]) | printed
        == vars(result)
        != printed
    )


def test_a_cell_that_a_bare_comma_cut_in_two_is_not_half_read(scored, truth):
    text = as_csv(truth[1:]) + f"{truth[0][0]},{truth[0][1]}, or perhaps not\n"
    assert scored(text).unreadable == [truth[0][0]]


def test_groups_of_one_label_have_a_recall(scored, truth):
    result = scored(as_csv((id_, "yes") for id_, _ in truth))
    assert result.accuracy == max(result.guessing.values()) == 0.5
    assert {
        score["recall"] for name in ("kind", "depth") for score in result.by[name].values()
    } == {1}
    assert result.by["verdict"]["undetermined"]["recall"] == 0


def test_the_verdicts_baseline_is_the_commonest_verdict(small_sat, scored, truth):
    ((verdict, count),) = Counter(small_sat.read("test")["verdict"].to_pylist()).most_common(1)
    result = scored(as_csv((id_, verdict) for id_, _ in truth), task="verdict")
    assert next(iter(result.guessing.items())) == (f'always "{verdict}"', count / 200)
    assert result.accuracy == count / 200


@pytest.mark.parametrize("task", ["entailment", "verdict", "certificate"])
def test_an_export_with_predictions_added_is_scored_on_its_own_task(
    small_sat, scored, tmp_path, task
):
    path = logicgen.export(
        small_sat, format="prompts", task=task, limit=40, out=tmp_path / "p"
    ).path
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    with pytest.raises(logicgen.UsageError, match="an id and a prediction"):
        scored(as_lines(rows))
    text = as_lines(row | {"prediction": f"Answer: {row['answer']}"} for row in rows)
    result = scored(text, limit=40)
    assert (result.task, result.rows, result.accuracy) == (task, 40, 1)
    assert not any(faults(result))
    assert len(scored(text).missing) == 160
    with pytest.raises(logicgen.UsageError, match=f"--task {task}"):
        scored(text, task="verdict" if task == "entailment" else "entailment")


def test_lm_evals_logs_are_read(scored, truth):
    def logged(responses):
        docs = ({"id": id_, "answer": answer, "choices": ["no", "yes"]} for id_, answer in truth)
        return as_lines({"doc": doc, "filtered_resps": responses(doc["answer"])} for doc in docs)

    def likelihoods(answer):
        return [["-9.5" if word == answer else "-10.25", "False"] for word in ("no", "yes")]

    assert scored(logged(likelihoods)).accuracy == 1
    assert scored(logged(likelihoods), strict=True).accuracy == 1
    assert scored(logged(lambda answer: [f"So the answer is {answer}."])).accuracy == 1
    assert len(scored(logged(lambda _: [["nan", "False"], ["-1", "False"]])).unreadable) == 200


def test_a_problem_that_the_split_repeats_needs_one_prediction_or_one_a_row(scored, tmp_path):
    few = {"atoms": 3, "vocab_size": 3, "premises": 1, "literals": "1-2", "repeats": True}
    dataset = logicgen.build(out=tmp_path / "few", train=0, validation=0, test=100, **few)
    rows = [(row["id"], row["label"]) for row in dataset.read("test").to_pylist()]
    assert len(set(rows)) < 100
    for given_rows in (rows, sorted(set(rows))):
        result = scored(as_csv(given_rows), dataset)
        assert (result.rows, result.accuracy) == (100, 1)
        assert not any(faults(result))


def test_twins_are_scored_by_tier_and_pair_and_drawn(scored, tmp_path):
    twins = logicgen.build("twins", depth="2-3", train=0, validation=0, test=40, out=tmp_path / "t")
    rows = twins.read("test").to_pylist()
    text = as_csv((row["id"], row["label"] if row["tier"] == 2 else 1) for row in rows)
    result = scored(text, twins, plot=tmp_path / "tiers.png")
    assert {tier: score["accuracy"] for tier, score in result.by["tier"].items()} == {
        "2": 1,
        "3": 0.5,
    }
    assert (result.pairs["pairs"], result.pairs["accuracy"]) == (20, 0.5)
    assert (tmp_path / "tiers.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_a_plot_replaces_only_an_earlier_one(scored, truth, tmp_path, name):
    (plot := tmp_path / name).write_bytes(b"a holiday")
    with pytest.raises(logicgen.UsageError, match="would replace"):
        scored(as_csv(truth), plot=plot, limit=2)
    assert plot.read_bytes() == b"a holiday"
    plot.unlink()
    scored(as_csv(truth), plot=plot, limit=2)
    assert check_plot(plot) == plot


def test_unknown_among_the_answers_casts_doubt_on_the_default_task(scored, truth, caplog):
    scored(as_csv([(truth[0][0], "Hm.\nAnswer: Unknown")]), task="entailment")
    assert not caplog.text
    scored(as_csv([(truth[0][0], "Hm.\nAnswer: Unknown")]))
    assert "--task three-way" in caplog.text


def test_the_best_shortcut_is_that_of_this_datas_audit(cli, sat_copy, scored, truth):
    assert scored(as_csv(truth), sat_copy).shortcut is None
    best = logicgen.audit(sat_copy, workers=1).report["splits"]["test"]["best_shortcut"]
    shortcut = scored(as_csv(truth), sat_copy).shortcut
    assert (shortcut["probe"], shortcut["accuracy"]) == (best["probe"], best["accuracy"])
    assert best["probe"] in cli("score", sat_copy, "predictions", "--plot", "a.svg").stdout
    body = {"splits": {"test": {"best_shortcut": best}}}
    stale = make_report("audit", "0" * 64, body, summary="", table=[])
    save_report(stale, logicgen.open_dataset(sat_copy))
    assert scored(as_csv(truth), sat_copy).shortcut is None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("id,prediction\n", {}, "no row with an id"),
        ("id,label\nID,1\n", {}, "one column prediction"),
        ("id,prediction,prediction\nID,1,0\n", {}, "one column prediction"),
        ("id,prediction\nID,LABEL_2\n", {}, "line 2: LABEL_2.*more than two classes"),
        ("id,prediction\nID,yes\n", {"strict": "no"}, "true or false"),
        ("id,prediction\n0,yes\n", {}, "Pass the dataset"),
        ("id,prediction\nID,yes\n", {"split": "train"}, "Pass --split test"),
        ("id,prediction\nID,yes\n", {"plot": "a.docx"}, "cannot draw"),
        ("id,prediction\nID,yes\n", {"task": "verdicts"}, "Did you mean"),
    ],
)
def test_files_that_cannot_be_scored_get_a_message(scored, truth, text, options, message):
    with pytest.raises(logicgen.UsageError, match=message):
        scored(text.replace("ID", truth[0][0]), **options)


@settings(max_examples=150)
@given(
    st.sampled_from(list(LAYOUTS)),
    st.integers(0, 400),
    st.integers(0, 20),
    st.text('{}[]",:;\n a1'),
)
def test_a_damaged_file_gets_a_message_or_accounts_for_every_row(
    scored, truth, layout, at, lost, added
):
    text = LAYOUTS[layout](truth[:8])
    with contextlib.suppress(logicgen.UsageError):
        result = scored(text[:at] + added + text[at + lost :])
        named = {*result.missing, *result.unreadable} & dict(truth).keys()
        assert len(named) + (result.answered or {"rows": 0})["rows"] == 200
        assert len(result.missing) >= 192
