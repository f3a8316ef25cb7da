"""The data and the figures of benchmarks/transfer.py. Its models have a file of their own."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from teaching import outside, sources, tables
from teaching.results import Plan, Prediction, Result, write_result
from teaching.rows import VERDICTS

import logicgen

ROOT = Path(__file__).parents[2]
ORACLES = ROOT.parent / "shared/oracles/transfer"


def plan_of(source, model="encoder", seed=0):
    return Plan(Path(source).stem, str(source), {}, model, 1000, scatter=False, seed=seed)


def guesses(seed, skill, groups=60, size=3):
    """A model that is right on all the rows of a group, or else guesses."""
    rng, rows = np.random.default_rng(seed), []
    for group in range(groups):
        knows = rng.random() < skill
        for verdict in rng.choice(3, size, p=[0.6, 0.3, 0.1]):
            scores = np.eye(3)[verdict] if knows else rng.random(3)
            half = "tune" if group % 2 else "report"
            rows.append(
                Prediction(len(rows), str(group), half, "", VERDICTS[verdict], scores.tolist())
            )
    return rows


def figures(cell):
    return tuple(map(float, cell.split(" ± ")))


def command(*arguments):
    script = [sys.executable, ROOT / "benchmarks/transfer.py", *map(str, arguments)]
    return subprocess.run(script, capture_output=True, encoding="utf-8")


@pytest.mark.skipif(not ORACLES.is_dir(), reason="needs the outside sets")
def test_each_outside_set_falls_into_two_halves_that_share_no_premises():
    for name, rows in outside.read_sets(ORACLES).items():
        tune = [row for row in rows if outside.half_of(row.group) == "tune"]
        report = [row for row in rows if outside.half_of(row.group) == "report"]
        assert 0.4 < len(tune) / len(rows) < 0.6
        assert {row.premises for row in tune}.isdisjoint(row.premises for row in report)
        assert len({row.verdict for row in report}) == (2 if name == "ProntoQA" else 3)


def test_missing_and_wrong_files_are_named_with_their_addresses(tmp_path):
    with pytest.raises(logicgen.UsageError) as error:
        outside.read_sets(tmp_path)
    assert all(file.address in str(error.value) for file in outside.SETS.values())
    for file in outside.SETS.values():
        (tmp_path / file.name).write_text("404: Not Found")
        with pytest.raises(logicgen.UsageError, match=f"{file.name} is not as published"):
            file.read(tmp_path)


def test_a_stream_gives_whole_trios_with_their_own_chats(monkeypatch):
    monkeypatch.setattr(sources, "HELD_OUT", 6)
    source = sources.open_source(plan_of("rules", "worked"), Path())
    assert len(source.held_out) == 6
    for trio in itertools.islice(source.trios, 4):
        assert len({row.group for row in trio}) == 1
        assert trio[0].group not in {row.group for row in source.held_out}
        last_words = {row.verdict: row.reply.split()[-1] for row in trio}
        assert [last_words[verdict] for verdict in VERDICTS] == ["True", "False", "Unknown"]
        assert all(text in row.prompt for row in trio for text in (*row.premises, row.hypothesis))


def test_rows_with_the_premises_of_a_held_out_row_are_not_trained_on(tmp_path):
    rows = [
        {"premise": f"p{n % 250}", "hypothesis": "h", "verdict": "entailed"} for n in range(500)
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    source = sources.open_source(plan_of(tmp_path / "rows.jsonl"), Path())
    trained = [row.premises for trio in source.trios for row in trio]
    assert (len(source.held_out), len(trained)) == (300, 200)
    assert {row.premises for row in source.held_out}.isdisjoint(trained)


@pytest.mark.parametrize("line", ["[", "3", '{"premise": "p", "hypothesis": "h", "verdict": 1}'])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "rows.jsonl").write_text(line)
    with pytest.raises(logicgen.UsageError, match="Line 1 of"):
        sources.open_source(plan_of(tmp_path / "rows.jsonl"), Path())


def test_the_score_is_balanced_accuracy_among_the_verdicts_that_occur():
    rows = guesses(0, 0.3)
    said = [VERDICTS[np.argmax(row.scores)] for row in rows]
    expected = 100 * balanced_accuracy_score([row.verdict for row in rows], said)
    assert tables.balanced_accuracy(rows)[0] == pytest.approx(expected)
    two_way = [
        Prediction(0, "a", "tune", "", "entailed", [2, 1, 3]),
        Prediction(1, "b", "tune", "", "contradicted", [1, 2, 3]),
    ]
    assert tables.balanced_accuracy(two_way)[0] == 100


def test_the_interval_is_as_wide_as_scores_vary_between_samples_of_groups():
    samples = [guesses(seed, 0.4, size=8) for seed in range(100)]
    scores, widths = zip(*(figures(tables.cell([rows])) for rows in samples), strict=True)
    assert np.mean(widths) == pytest.approx(1.96 * np.std(scores), rel=0.15)


def test_seeds_that_disagree_widen_the_interval_and_a_lead_is_paired():
    weak, strong = guesses(0, 0.2), guesses(0, 0.9)
    assert figures(tables.cell([weak, strong]))[1] > 2 * figures(tables.cell([weak, weak]))[1]
    assert figures(tables.cell([weak], [weak])) == (0, 0)
    assert figures(tables.cell([strong], [weak]))[0] > 30
    assert tables.cell([weak], [weak[3:]]) == "–"


def test_the_command_shows_stored_runs_on_one_half_and_trains_over_none(tmp_path):
    rows = [row for row in guesses(0, 1) if row.half == "tune"]
    rows += [row for row in guesses(0, 0) if row.half == "report"]
    write_result(Result(plan_of("rules"), 30, 990, 3, 0.1, {"FOLIO": rows}), tmp_path)
    shown = command("rules", "--tokens", 1000, "--out", tmp_path, "--half", "tune", "--details")
    assert "| rules | encoder | 1,000 | 30 | 1 | – | 100.0 ± 0.0 | – | – | – |" in shown.stdout
    report = command("--tables", "--out", tmp_path).stdout
    assert "| rules |" in report and "100.0" not in report
    other = command("rules", "--tokens", 1000, "--out", tmp_path, "--scatter", "--name", "rules")
    assert other.returncode == 1 and "is of another run" in other.stderr


def test_a_dataset_gives_each_of_its_training_rows_once(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "HELD_OUT", 6)
    logicgen.build("rules", depth=2, train=18, validation=0, test=0, workers=1, out=tmp_path / "d")
    source = sources.open_source(plan_of(tmp_path / "d"), Path())
    trained = [row for trio in source.trios for row in trio]
    premises = logicgen.open_dataset(tmp_path / "d").read("train")["premises"].to_pylist()
    assert len(trained) == 12
    assert sorted(list(row.premises) for row in source.held_out + trained) == sorted(premises)
