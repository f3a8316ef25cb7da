"""Checkpoints and reports that released versions wrote. Never rewrite those files."""

import json
import shutil
from pathlib import Path

import pytest

pytest.importorskip("torch")

from logicgen.baselines import evaluate, retrieve, train, validate
from logicgen.baselines.training.loop import History
from logicgen.baselines.validation import runs

from logicgen.dataset.reports import read_report

RELEASED = Path(__file__).parents[1] / "released"
# Every file here was made from this dataset, which has the first list of words.
SAT = RELEASED / "0.1.0" / "datasets" / "sat"
CHECKPOINTS = {
    "0.1.0": RELEASED / "0.1.0" / "checkpoints" / "order",
    "0.2.0": RELEASED / "0.2.0" / "baselines" / "order",
}


def test_a_checkpoint_of_truth_values_gives_the_scores_that_it_gave():
    result = evaluate(CHECKPOINTS["0.2.0"], SAT)
    stored = json.loads((CHECKPOINTS["0.2.0"].parent / "scores.json").read_text("utf-8"))
    assert {name: split["accuracy"] for name, split in result.splits.items()} == stored
    assert result.saw_truth_values and not result.warnings


@pytest.mark.parametrize(
    ("version", "flags"),
    [
        ("0.1.0", {"batch_size": 8, "epochs": 20}),
        ("0.2.0", {"objective": "truth-table", "epochs": 40}),
    ],
)
def test_repeating_its_command_returns_a_stored_run_whole(version, flags, tmp_path):
    folder = shutil.copytree(CHECKPOINTS[version], tmp_path / "run")
    stored = json.loads((folder / "checkpoint.json").read_text("utf-8"))
    found = train(SAT, encoder="compact", patience=0, out=folder, **flags)
    assert (found.settings, found.history) == (stored["settings"], stored["history"])
    assert list(found.atoms) == stored["atoms"]


@pytest.mark.parametrize("version", CHECKPOINTS)
def test_a_score_on_the_new_default_words_says_that_they_are_new(version, small_sat):
    result = evaluate(CHECKPOINTS[version], small_sat, splits="test")
    assert result.splits["test"]["unseen_atoms"] > 10 and result.warnings
    assert "this is a score on new wording" in str(result)


@pytest.mark.parametrize("version", CHECKPOINTS)
def test_the_solver_checks_sentences_in_the_first_words(version, tmp_path):
    facts = tmp_path / "facts.txt"
    facts.write_text("Alice is musical.\nIf Alice is tall then Alice is honest.\nAlice is tall.")
    found = retrieve(CHECKPOINTS[version], "Alice is honest.", premises=facts, threshold=1000)
    assert (found.status, found.lines) == ("proved", [2, 3])


@pytest.mark.parametrize("version", CHECKPOINTS)
def test_a_stored_report_opens_whole_and_can_be_compared_with(version, tmp_path, monkeypatch):
    path = RELEASED / version / "baselines" / "validation.json"
    stored = json.loads(path.read_text("utf-8"))
    assert read_report(path) == stored and stored["logicgen_version"] == version
    monkeypatch.setattr(runs, "fit", lambda *arguments, **settings: History())
    report = validate(SAT, profile="quick", against=path.parent, out=tmp_path).report
    assert report["against"] == stored["digest"]
    for name, score in stored["models"].items():
        earlier = report["models"][name]["earlier"]
        assert earlier["accuracy"] == score.get("balanced", score)["accuracy"]
