"""Several samples a row: their mean, pass@k and the majority's score."""

import csv
import itertools
import json
import statistics

import numpy as np
import pytest

import logicgen
from logicgen.llm.scores.statistics import majority, pass_at
from logicgen.metrics import wilson
from logicgen.tasks.base import Mark

OTHER = {"yes": "no", "no": "yes"}


@pytest.fixture(scope="module")
def drawn(small_sat):
    """Four samples for each row, of which 0, 1, 2, 3 and 4 are right in turn."""
    rows = small_sat.read("test").to_pylist()
    truth = [(row["id"], ["no", "yes"][row["label"]]) for row in rows]
    return {
        id_: [f"Answer: {answer if place < number % 5 else OTHER[answer]}" for place in range(4)]
        for number, (id_, answer) in enumerate(truth)
    }


@pytest.fixture
def scored(small_sat, tmp_path):
    def run(rows, as_csv=False, dataset=small_sat, **options):
        path = tmp_path / ("p.csv" if as_csv else "p.jsonl")
        with path.open("w", newline="", encoding="utf-8") as file:
            if as_csv:
                csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
            else:
                file.writelines(json.dumps(row) + "\n" for row in rows)
        return logicgen.score(dataset, path, **{"task": "entailment", **options})

    return run


def logged(drawn, name="none", keep=lambda replies: replies[0]):
    return [
        {"doc": {"id": id_}, "resps": [replies], "filtered_resps": [keep(replies)], "filter": name}
        for id_, replies in drawn.items()
    ]


def chats(replies):
    return [[{"role": "assistant", "content": reply}] for reply in replies]


def test_pass_at_k_is_the_share_of_subsets_with_a_right_sample():
    for k, right in itertools.product(range(1, 7), range(7)):
        subsets = itertools.combinations([n < right for n in range(6)], k)
        assert pass_at(k, 6, right) == pytest.approx(statistics.mean(map(any, subsets)))
    assert [pass_at(8, *tally) for tally in ((0, 0), (2, 0), (2, 1))] == [0, 0, 1]


def test_the_majority_draws_lots_in_a_tie_and_an_unreadable_sample_has_no_vote():
    right, wrong = Mark("yes", 1), Mark("no", 0)
    assert majority([right, None, None]) == 1
    assert majority([right, wrong]) == 0.5
    assert majority([right, wrong, wrong]) == majority([None]) == majority([]) == 0
    # Three claim entailment, but only one has a valid certificate.
    assert majority([Mark(True, 1), Mark(True, 0), Mark(True, 0), Mark(False, 0)]) == 1 / 3


def test_samples_score_the_same_however_they_are_laid_out(scored, drawn):
    repeated = [{"id": id_, "prediction": drawn[id_][n]} for n in range(4) for id_ in drawn]
    lists = [{"id": id_, "completions": replies} for id_, replies in drawn.items()]
    messages = [{"id": id_, "responses": chats(replies)} for id_, replies in drawn.items()]
    samples = scored(repeated).samples
    assert samples["per_row"] == {"fewest": 4, "median": 4, "most": 4}
    assert (
        scored(repeated).accuracy
        == samples["mean"]["accuracy"]
        == samples["majority"]["accuracy"]
        == 0.5
    )
    assert samples["mean"]["interval"] == pytest.approx(wilson(100, 200))
    assert {k: score["accuracy"] for k, score in samples["pass_at"].items()} == pytest.approx(
        {"1": 0.5, "2": 2 / 3, "4": 0.8}
    )
    assert samples["all_right"]["accuracy"] == 0.2
    objects = [
        {"id": id_, "output": [{"text": reply, "finish_reason": "stop"} for reply in replies]}
        for id_, replies in drawn.items()
    ]
    for rows, as_csv in itertools.product([lists, messages, objects], [False, True]):
        assert scored(rows, as_csv).samples == samples
    assert scored(logged(drawn)).samples == samples
    labels = {id_: [int("yes" in reply) for reply in replies] for id_, replies in drawn.items()}
    wordy = {id_: [f'It\'s "so".\n{reply}' for reply in replies] for id_, replies in drawn.items()}
    for cells, kind in itertools.product([labels, wordy], [list, np.array]):
        rows = [{"id": id_, "prediction": kind(cell)} for id_, cell in cells.items()]
        assert scored(rows, as_csv=True).samples == samples
    assert scored(repeated[:200]).samples is None
    for cells, as_csv in itertools.product([labels, wordy], [False, True]):
        rows = [{"id": id_, "prediction": cell[:1]} for id_, cell in cells.items()]
        assert scored(rows, as_csv).accuracy == 0.8


def test_the_command_leads_with_the_mean(cli, small_sat, scored, drawn):
    rows = [{"id": id_, "prediction": [*replies, "Hm."]} for id_, replies in drawn.items()]
    scored([rows[0] | {"prediction": ["Hm."]}, *rows[1:]])
    shown = cli("score", small_sat.path, "p.jsonl").stdout
    assert "40.0%" in shown.partition("\nall ")[2].splitlines()[0]
    assert all(
        words in shown for words in ("1 to 5 samples", "pass@5", "200 samples are cut off or")
    )
    assert "fewer than k" in shown and "repeated" not in shown


def test_one_of_lm_evals_filters_can_be_chosen(scored, drawn):
    log = logged(drawn, "first") + logged(drawn, "two", lambda replies: replies[:2])
    assert scored(log).samples == scored(logged(drawn)).samples
    first = scored(log, filter="first")
    assert (first.accuracy, first.samples, first.repeated) == (0.8, None, [])
    assert scored(log, filter="two").samples["mean"]["accuracy"] == pytest.approx(0.7)
    with pytest.raises(logicgen.UsageError, match="Did you mean 'first'"):
        scored(log, filter="frist")
    with pytest.raises(logicgen.UsageError, match="Leave out --filter"):
        scored([{"id": next(iter(drawn)), "prediction": "yes"}], filter="first")


def test_intervals_count_trios_and_not_samples(scored, small_trios):
    ids = small_trios.read("test")["id"].to_pylist()
    rows = [{"id": id_, "prediction": ["True", "False", "Unknown"] * 2} for id_ in ids]
    mean = scored(rows, dataset=small_trios, task="three-way").samples["mean"]
    assert mean["interval"] == pytest.approx(wilson(20, 60)) == mean["balanced"]["interval"]
    assert mean["trios"]["accuracy"] == pytest.approx(1 / 27)
