"""The audit of puzzles finds a tell that is planted, and none where there is none."""

import itertools
import json
import shutil

import pytest
from tampering import rewrite

import logicgen
from logicgen.strategies import Puzzle, from_puzzle

pytest.importorskip("sklearn")

from logicgen.shortcuts.probes.puzzle import options_of

OWN, MENTIONS, TOGETHER, ALONE = PROBES = (
    "own sentence",
    "counts of mentions",
    "mentioned together",
    "each sentence alone",
)


def chains(folder, tell=lambda name, is_true: [], share_true=0.5):
    """`one` is true, and each other name is the same as the one before it, or its opposite."""

    def draw(rng, options):
        truths = {"one": True} | {f"n{n}": rng.random() < share_true for n in range(19)}
        pairs = itertools.pairwise(truths)
        formulas = ["one", *(f"{b} {'⊕↔'[truths[a] == truths[b]]} {a}" for a, b in pairs)]
        formulas += [each for name in list(truths)[1:] for each in tell(name, truths[name])]
        return Puzzle(formulas, formulas, "Which are true?")

    strategy = from_puzzle(draw, name="chains", summary="Chains of equivalences.")
    return logicgen.build(strategy, train=60, validation=0, test=100, workers=1, out=folder)


def scores(result, task=None):
    split = result.report["splits"]["test"]
    return {
        n: p["accuracy"] for n, p in (split["tasks"][task] if task else split)["probes"].items()
    }


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return chains(tmp_path_factory.mktemp("puzzles") / "chains")


def test_no_probe_follows_a_chain_and_the_report_says_what_does_not_apply(clean, cli, tmp_path):
    said = cli("audit", clean.path, "--out", "audit.json", "--html", "audit.html").stdout
    report = json.loads((tmp_path / "audit.json").read_bytes())["splits"]["test"]
    assert list(report["probes"]) == ["majority", *PROBES]
    assert all(probe["accuracy"] == 0 for probe in report["probes"].values())
    for probe in report["tasks"]["parts"]["probes"].values():
        low, high = probe["interval"]
        assert 0.4 < low < probe["accuracy"] < high < min(0.65, low + 0.12)
    assert report["overlap"]["renamed"]["rows"] == 0
    assert "test: whole solution" in said and "do not apply" in said
    page = (tmp_path / "audit.html").read_text("utf-8")
    assert "Which are true?" in page and "<dt>own sentence" in page and "closure" not in page


@pytest.mark.parametrize(
    ("tell", "finders", "blind"),
    [
        (lambda name, is_true: [f"{name} {'→↔'[is_true]} {name}"], [OWN, ALONE], MENTIONS),
        (lambda name, is_true: [f"one ∨ {name}"] * is_true, [MENTIONS, TOGETHER], OWN),
    ],
)
def test_a_planted_tell_is_found_by_the_probes_that_can_see_it(tmp_path, tell, finders, blind):
    result = logicgen.audit(chains(tmp_path / "told", tell))
    parts = scores(result, "parts")
    assert all(parts[name] > 0.9 for name in finders) and parts[blind] < 0.7, parts
    assert scores(result)[finders[0]] > 0.9
    assert "on the parts of the solutions, the best shortcut" in result.summary


def test_the_majority_is_the_answer_all_alike(tmp_path):
    result = logicgen.audit(chains(tmp_path / "lopsided", share_true=0.85))
    rows = logicgen.open_dataset(tmp_path / "lopsided").read("test")["solution"].to_pylist()
    assert scores(result, "parts")["majority"] == pytest.approx(sum(map(len, rows)) / 20 / 100)
    assert scores(result)["majority"] == sum(len(row) == 20 for row in rows) / 100


def test_a_training_puzzle_is_found_in_the_test_split_under_other_names(clean, tmp_path):
    def leak(splits):
        same, other = splits["train"][:2]
        renamed = [formula.replace("n1", "m1") for formula in other["premise_formulas"]]
        splits["test"][:2] = same, other | {"premise_formulas": renamed}

    rewrite(folder := shutil.copytree(clean.path, tmp_path / "copy"), leak)
    overlap = logicgen.audit(folder).report["splits"]["test"]["overlap"]
    assert (overlap["leaks"]["rows"], overlap["renamed"]["rows"]) == (1, 2)


def test_a_formula_that_cannot_be_read_is_named(clean, tmp_path):
    folder = shutil.copytree(clean.path, tmp_path / "copy")
    rewrite(folder, lambda splits: splits["test"][0].update(premise_formulas=["one ∧"]))
    with pytest.raises(logicgen.LogicgenError, match="damaged: 'one ∧' cannot be read"):
        logicgen.audit(folder)


def test_each_sentence_alone_weighs_the_numbers_that_a_name_may_have():
    found = options_of(["{a, b, c} = 1..3", "a = 1", "b < c"], ["a = 1", "b = 2", "c = 3"])
    assert found.values.tolist() == [1, 2, 3] * 3 and found.values[found.is_true].tolist() == [
        1,
        2,
        3,
    ]
    beliefs = [1, 0, 0, 2 / 3, 1 / 3, 0, 0, 1 / 3, 2 / 3]
    assert found.views[ALONE][:, -1] == pytest.approx(beliefs, abs=0.001)
