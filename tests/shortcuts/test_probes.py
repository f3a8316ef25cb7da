"""Each probe finds the shortcut that it looks for, and none finds one in clean data."""

import dataclasses
import random
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from audit_cases import row, switch, switches, write_lines, write_splits

import logicgen
from logicgen.errors import LogicgenError
from logicgen.shortcuts.audit import examine
from logicgen.shortcuts.inputs.external_labels import with_certificates
from logicgen.shortcuts.inputs.splits import open_input
from logicgen.shortcuts.probes.learners import fit_look_up

pytest.importorskip("sklearn")

SHORTCUTS = {
    *("majority", "three rules", "hypothesis only", "premises only"),
    *("bag of words", "boosted trees", "graph colours", "pure literals", "look-up"),
    "soft propagation",
}


def audited(folder, plant=lambda row, rng: row):
    write_splits(folder, train=switches(200, 1, plant), test=switches(200, 2, plant))
    return logicgen.audit(folder, workers=1)


def scores(result, split="test"):
    return {name: p["accuracy"] for name, p in result.report["splits"][split]["probes"].items()}


def test_no_probe_beats_clean_data_until_propagation_is_deep_enough(tmp_path):
    result = audited(tmp_path)
    found = scores(result)
    assert all(0.4 < found[probe] < 0.6 for probe in SHORTCUTS)
    assert [found[f"propagation, {k} rounds"] for k in (3, 4)] == [0.5, 1.0]
    assert result.report["splits"]["test"]["best_shortcut"]["probe"] in SHORTCUTS
    assert "beats the 50.0% of chance" in result.summary
    assert "unit propagation reaches 100.0% in 4 rounds" in result.summary
    long_run = result.report["splits"]["test"]["probes"]["soft propagation, 50 rounds"]
    assert long_run["accuracy"] > 0.8 and long_run["family"] == "search"


def adding(if_entailed, otherwise):
    def plant(problem, rng):
        added = if_entailed if problem["label"] else otherwise
        return {**problem, "premise_clauses": problem["premise_clauses"] + added}

    return plant


def word_in_a_premise(problem, rng):
    return {**problem, "premises": ["It is so, " + ("sadly.", "indeed.")[problem["label"]]] * 3}


def atom_in_the_hypothesis(problem, rng):
    return {**problem, "hypothesis_clause": [*problem["hypothesis_clause"], 300 + problem["label"]]}


def restated(problem, rng):
    return adding([problem["hypothesis_clause"]], [[300]])(problem, rng)


RING = [[-301, 302], [-302, 303], [-303, 304], [-304, 301]]


@pytest.mark.parametrize(
    ("plant", "finders", "blind"),
    [
        (
            word_in_a_premise,
            {"bag of words", "premises only"},
            {"hypothesis only", "boosted trees"},
        ),
        (atom_in_the_hypothesis, {"hypothesis only"}, {"premises only", "graph colours"}),
        (restated, {"three rules", "boosted trees"}, {"hypothesis only"}),
        (
            adding([*RING, [-301, 303], [-303, 301]], [*RING, [-301, 303], [-302, 304]]),
            {"graph colours"},
            {"pure literals", "hypothesis only", "three rules"},
        ),
        (
            adding([[-301, 302], [-302, 301]], [[-301, 302], [-302, 303]]),
            {"pure literals"},
            {"hypothesis only", "three rules"},
        ),
    ],
)
def test_a_planted_shortcut_is_found_by_the_probes_that_can_see_it(tmp_path, plant, finders, blind):
    result = audited(tmp_path, plant)
    found = scores(result)
    assert all(found[probe] > 0.97 for probe in finders), found
    assert all(found[probe] < 0.62 for probe in blind), found
    assert "no score on it is evidence of reasoning" in result.summary
    assert result.report["splits"]["test"]["disputed"]["rows"] == 0


def test_a_shape_is_looked_up_through_flips(tmp_path):
    def problem(rng, label):
        signs, fixed = [rng.choice((1, -1)) for _ in range(200)], switch(random.Random(0), label, 8)
        clauses = [*fixed["premise_clauses"], fixed["hypothesis_clause"]]
        *premises, hypothesis = ([x * signs[abs(x)] for x in clause] for clause in clauses)
        return row(premises, hypothesis, label)

    rng = random.Random(1)
    train, test = ([problem(rng, n % 2) for n in range(40)] for _ in range(2))
    result = logicgen.audit(write_splits(tmp_path, train=train, test=test), workers=1)
    overlap = result.report["splits"]["test"]["overlap"]
    assert (scores(result)["look-up"], overlap["shapes"]["rows"], overlap["renamed"]["rows"]) == (
        1,
        40,
        0,
    )


def test_a_new_shape_gets_the_label_of_those_that_were_seen_once():
    hashes, labels = np.array([7] * 6 + [1, 2, 3], np.uint64), np.array([0] * 6 + [1] * 3)
    odds = fit_look_up(hashes, labels, hashes)(np.array([7, 1, 99], np.uint64))
    assert (odds > 0).tolist() == [False, True, True]


def test_soft_propagation_finds_a_short_proof_that_colours_miss(tmp_path):
    rng = random.Random(0)
    train, test = ([switch(rng, n % 2, length=6) for n in range(100)] for _ in range(2))
    found = scores(logicgen.audit(write_splits(tmp_path, train=train, test=test), workers=1))
    assert found["soft propagation"] > 0.97 and found["graph colours"] < 0.62


def test_cycles_are_weighed_only_where_unit_propagation_decides_nothing(small_pairs, small_sat):
    for dataset, is_weighed in ((small_pairs, True), (small_sat, False)):
        probes = examine(open_input(dataset), 1, False, 20)[0]["splits"]["test"]["probes"]
        assert ("weighted cycles" in probes) == is_weighed


def with_probes(dataset, **brought):
    source = open_input(dataset)
    strategies = [dataclasses.replace(source.strategies[0], **brought)]
    return examine(dataclasses.replace(source, strategies=strategies), 1, False, 20)[0]


def test_a_strategys_probe_that_fails_is_named(small_sat):
    with pytest.raises(LogicgenError, match="'mine' of sat failed"):
        with_probes(small_sat, probes={"mine": lambda row: "maybe"})


def test_a_strategys_partial_reasoners_are_never_counted_as_shortcuts(small_sat):
    probes, reasoners = {"mine": lambda row: 0, "look-up": lambda row: 0}, {"mine": lambda row: 1}
    split = with_probes(small_sat, probes=probes, partial_reasoners=reasoners)["splits"]["test"]
    assert (
        split["probes"]["mine"]["family"]
        == split["probes"]["look-up (sat)"]["family"]
        == "shortcut"
    )
    assert split["best_partial_reasoner"]["probe"] == "mine (partial reasoner)"


def test_learners_are_scored_on_rows_that_they_have_not_seen(tmp_path):
    def flipped(problem, rng):
        return {
            **word_in_a_premise({**problem, "label": 1 - problem["label"]}, rng),
            "label": problem["label"],
        }

    write_splits(tmp_path, train=switches(30, 1, word_in_a_premise), test=switches(30, 2, flipped))
    result = logicgen.audit(tmp_path, workers=1)
    assert scores(result)["bag of words"] < 0.05
    assert "bag of words" not in scores(result, "train")


def test_a_shortcut_in_one_tier_is_shown_in_that_tier_alone(tmp_path):
    def tiered(problem, rng):
        tier = rng.choice([2, 10])
        return {**(restated(problem, rng) if tier == 2 else problem), "tier": tier}

    write_splits(tmp_path, train=switches(200, 1, tiered), test=switches(1200, 2, tiered))
    result = logicgen.audit(tmp_path, workers=1)
    by_tier = result.report["splits"]["test"]["best_shortcut"]["by_tier"]
    assert by_tier["2"]["accuracy"] == 1
    assert by_tier["10"]["accuracy"] < 0.56


@pytest.mark.slow
def test_the_figures_on_sat_are_near_those_known_for_it(built, tmp_path):
    result = logicgen.audit(built("sat", train=8000, validation=0, test=4000), out=tmp_path)
    found = scores(result)
    assert found["three rules"] == pytest.approx(0.934, abs=0.012)
    assert found["boosted trees"] > 0.945
    assert found["graph colours"] > 0.9
    assert 0.55 < found["hypothesis only"] < 0.7
    kinds = result.report["splits"]["test"]["mix"]["kind"]
    assert kinds["inferred"]["share"] == pytest.approx(0.079, abs=0.02)


def test_cross_validation_keeps_pairs_together(tmp_path):
    """Apart, a learner would remember one member's words and be always wrong about the other."""
    rng = random.Random(0)
    rows = [
        {**switch(rng, label), "pair": pair, "premises": [f"w{pair}"] * 20, "hypothesis": "so"}
        for pair in range(20)
        for label in (0, 1) * 3
    ]
    result = logicgen.audit(write_lines(tmp_path / "all.jsonl", rows))
    assert scores(result, "all")["bag of words"] == 0.5
    assert result.report["learning"]["folds"] == 5
    assert "cross-validated" in result.report["notes"][0]
    assert "leaks" not in result.report["splits"]["all"]["overlap"]
    assert result.report["splits"]["all"]["distinct"] == 20


def test_repeats_leaks_and_renamings_are_counted_against_all_of_a_sampled_train(tmp_path):
    known = row([[1], [-1, 2]], [2], 1)
    reordered, other_atoms = row([[2, -1, 2], [1], [1]], [2], 1), row([[7], [-7, 5]], [5], 1)
    other_signs, new = row([[-1], [1, 2]], [2], 1), row([[1]], [2], 0)
    test = [reordered, other_atoms, other_signs, new, new]
    source = open_input(write_splits(tmp_path, train=[*switches(199), known], test=test))
    report, _ = examine(source, 1, False, most_rows=20)
    train, overlap = report["splits"]["train"], report["splits"]["test"]["overlap"]
    assert {name: found["rows"] for name, found in overlap.items()} == {
        "repeats": 1,
        "leaks": 1,
        "renamed": 2,
        "shapes": 3,
    }
    assert (train["rows"], train["audited_rows"]) == (200, 20)
    assert any("train split was sampled: 20 of its 200" in n for n in report["notes"])


def test_leaks_raise_the_score_that_counts_as_reasoning(tmp_path):
    train = switches(20, 1)
    result = logicgen.audit(write_splits(tmp_path, train=train, test=train[:20] + switches(180, 2)))
    high = result.report["splits"]["test"]["best_shortcut"]["interval"][1]
    assert "20 of 200 rows are training problems" in result.summary
    assert f"only a score above {high + (1 - high) / 10:.1%}" in result.summary


@pytest.mark.parametrize(
    ("train", "test", "words"),
    [
        (slice(1), slice(2, 4), "too few distinct problems"),
        (slice(0, 60, 2), slice(60, None), "more than 30 training rows"),
        (slice(60), slice(60, None, 2), "one label only"),
    ],
)
def test_tiny_and_one_label_splits_get_an_honest_sentence(tmp_path, train, test, words):
    rows = switches(180)
    folder = write_splits(tmp_path, train=rows[train], test=rows[test])
    assert words in logicgen.audit(folder).summary


def test_one_row_with_nothing_in_it_is_audited(tmp_path):
    file = write_lines(tmp_path / "one.jsonl", [row([], [], 0)])
    assert "one label only" in logicgen.audit(file, html=tmp_path / "page.html").summary


def test_of_hard_problems_only_some_are_certified():
    pigeons = [[6 * pigeon + hole for hole in range(1, 7)] for pigeon in range(7)]
    clashes = [[-a, -b] for hole in zip(*pigeons, strict=True) for a, b in combinations(hole, 2)]
    rows = [row(pigeons + clashes, [99], 1)] * 5
    table = with_certificates(pa.Table.from_pylist(rows), most_hard=2)
    assert table["verdict"].to_pylist() == ["inconsistent"] * 2 + [None] * 3
    assert table["depth"].null_count == 5
