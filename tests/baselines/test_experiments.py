import json

import pytest

pytest.importorskip("torch")
pytest.importorskip("matplotlib")

from logicgen.baselines import reproduce
from logicgen.baselines.experiments.ariyani import figure1, paper_results, trials


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """One folder for all, in which the experiments share their runs."""
    return tmp_path_factory.mktemp("experiments")


def run(name, out, **flags):
    return reproduce(name, profile="quick", out=out, max_steps=1, **flags)


def test_table_1_sets_ours_beside_the_papers_and_says_that_it_is_quick(cli, out):
    words = ["reproduce", "table1", "--profile", "quick", "--max-steps", 1, "--out", out]
    text = cli(*words).stdout
    report = json.loads((out / "table1-trial.json").read_text("utf-8"))
    assert [row["name"] for row in report["rows"]] == list(paper_results.TABLE_1)
    ours = report["rows"][3]["ours"]
    assert f"| Order embeddings (1L, d=1000) | {ours[0]:.1f} (92.8) | {ours[1]:.1f} (94.8)" in text
    assert "Profile: quick" in text and "only a trial, with --max-steps 1" in text


def test_an_experiment_goes_on_from_where_it_stopped(out, monkeypatch):
    whole = run("table1", out)
    next((out / "results").glob("bi-encoder*test-rp*")).unlink()
    trained, real = [], trials.train
    monkeypatch.setattr(
        trials, "train", lambda *a, **k: trained.append(k["model"]) or real(*a, **k)
    )
    assert run("table1", out).text == whole.text
    assert trained == ["bi-encoder"]


def test_table_2_trains_in_two_stages_where_the_paper_does(out):
    rows = run("table2", out).report["rows"]
    assert len(rows) == 14 and all(0 <= value <= 100 for row in rows for value in row["ours"])
    records = [
        json.loads(path.read_text("utf-8")) for path in out.glob("checkpoints/*/checkpoint.json")
    ]
    assert sum(record["settings"]["init"] is not None for record in records) == 2
    assert sum(record["settings"]["schedule"]["epochs"] == 5 for record in records) == 2


def test_table_3_has_every_pattern_and_a_higher_threshold_finds_more(out):
    report = run("table3", out).report
    rows = {row["name"]: row["ours"] for row in report["rows"]}
    assert len(rows) == 12 and all(None not in row and len(row) == 8 for row in rows.values())
    tuned, fixed = (rows[f"Order embeddings (1L, d=1000){end}"] for end in ("", ", λ = 1"))
    assert sum(fixed[:5]) >= sum(tuned[:5]) and sum(fixed[5:]) <= sum(tuned[5:])


def test_table_4_marks_the_encoders_that_were_not_run(out):
    result = run("table4", out, encoder="compact")
    assert [row["name"] for row in result.report["rows"] if row["ours"]] == ["compact"]
    assert "| FacebookAI/roberta-base | not run (90.7) |" in result.text


def test_figure_1_is_drawn_from_data_of_each_size(out, monkeypatch):
    monkeypatch.setattr(figure1, "ATOMS", (5, 250))
    monkeypatch.setattr(figure1, "VOCABULARIES", (10, 500))
    result = run("figure1", out)
    assert [row[:2] for row in result.report["rows"]] == [[5, 500], [250, 500], [5, 10]]
    manifests = [json.loads(path.read_text("utf-8")) for path in out.glob("data/*/manifest.json")]
    assert {10, 500} <= {len(manifest["vocabulary"]) for manifest in manifests}
    assert (out / "figure1-trial.png").read_bytes().startswith(b"\x89PNG")


def test_an_unknown_experiment_lists_the_known_ones(cli):
    assert "table1, table2" in cli("reproduce", "table9", code=2).stderr


@pytest.mark.parametrize("file", ["figure1.json", "figure1.md", "figure1.png"])
def test_a_users_file_with_the_name_of_a_result_is_kept(cli, tmp_path, file):
    (tmp_path / file).write_text("mine")
    assert "would replace" in cli("reproduce", "figure1", "--out", ".", code=2).stderr
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["mine"]
