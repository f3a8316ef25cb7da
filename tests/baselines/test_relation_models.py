import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from relation_cases import damaged, flip_a_label, write_wordnet

import logicgen
from logicgen.errors import UsageError

torch = pytest.importorskip("torch")

from logicgen.baselines.experiments import bowman  # noqa: E402
from logicgen.baselines.models.relation import NN, NTN  # noqa: E402
from logicgen.baselines.options import ComparisonOptions  # noqa: E402
from logicgen.baselines.validation.floors import relation_floors  # noqa: E402

from logicgen import baselines  # noqa: E402


@pytest.fixture(scope="module")
def world(built):
    return built("natlog", terms=30, entities=3)


@pytest.fixture
def nouns(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(write_wordnet(tmp_path / "dict")))
    return logicgen.build(strategy="wordnet", out=tmp_path / "nouns")


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "glove.txt").write_text("the 0 0 1\npug 1 2 3\nanimal -1 0.5 0\n")
    return tmp_path / "glove.txt"


@pytest.mark.parametrize("kind", [NN, NTN])
def test_the_scores_are_those_of_the_papers_formula(nouns, kind):
    model = kind.create(ComparisonOptions(), nouns)
    torch.nn.init.normal_(model.embed.weight)
    row = nouns.read("test").slice(0, 1)
    x, y = (
        torch.tanh(model.project[0](model.embed.weight[model.layout.terms.index(term.as_py())]))
        for term in (row["left"][0], row["right"][0])
    )
    inner = model.matrix.weight @ torch.cat([x, y]) + model.matrix.bias
    if kind is NTN:
        inner += torch.stack([x @ each @ y for each in model.tensor.weight.view(80, 25, 25)])
    expected = model.classify(torch.maximum(inner, 0.01 * inner))
    scores = model(model.read(row, "test").inputs, torch.tensor([0]))
    assert torch.allclose(scores[0], expected, atol=1e-5)


@pytest.mark.parametrize(("kind", "features"), [(NN, 75), (NTN, 90)])
def test_on_natlog_the_models_have_the_papers_shape_and_optimizer(world, kind, features):
    model = kind.create(ComparisonOptions(), world)
    assert model.embed.weight.shape == (30, 11)
    assert model.classify.weight.shape == (7, features)
    assert not list(model.project.parameters())
    assert model.default_schedule().optimizer == "adagrad"
    assert model.default_schedule().weight_decay > 0


@pytest.mark.parametrize("model", ["nn", "ntn"])
def test_a_saved_model_labels_pairs_that_it_never_saw(world, tmp_path, model):
    checkpoint = baselines.train(world, model=model, epochs=100, out=tmp_path / "run")
    test = baselines.evaluate(checkpoint.path, world).splits["test"]
    assert test["by"]["depth"]["2"]["accuracy"] > 0.9
    rows = {name: score["rows"] for name, score in test["by"]["label"].items()}
    assert rows == world.manifest.splits["test"].counts["label"]
    assert test["left_out"] == 0


def test_vectors_start_the_embeddings_and_their_coverage_is_reported(nouns, vectors, cli):
    model = NTN.create(ComparisonOptions(vectors=vectors), nouns)
    start = dict(zip(model.layout.terms, model.embed.weight.tolist(), strict=True))
    assert (start["pug"], start["animal"]) == ([1, 2, 3], [-1, 0.5, 0])
    assert 0 < max(map(abs, start["oak"])) < 0.1
    assert "cover 2 of 13 terms (15.4%)" in cli("train", nouns.path, "--vectors", vectors).stdout
    assert "other settings" in cli("train", nouns.path, code=2).stderr
    vectors.unlink()
    assert "accuracy" in cli("evaluate", "runs/ntn", nouns.path).stdout


def test_a_model_refuses_another_world_and_other_labels(world, nouns, tmp_path):
    run = baselines.train(world, max_steps=1, out=tmp_path / "run").path
    other = logicgen.build(strategy="natlog", terms=30, entities=3, seed=1, out=tmp_path / "other")
    with pytest.raises(UsageError, match="not the world that the model learned"):
        baselines.evaluate(run, other)
    with pytest.raises(UsageError, match="not the world that the model learned"):
        baselines.evaluate(run, nouns)


def test_another_fold_gets_a_warning_and_unknown_terms_are_counted(nouns, tmp_path):
    animals = logicgen.build(strategy="wordnet", root="animal.n.01", out=tmp_path / "animals")
    run = baselines.train(animals, max_steps=1, out=tmp_path / "run").path
    result = baselines.evaluate(run, nouns)
    assert "may have been training rows" in result.warnings[0]
    known = set(animals.read("train")["left"].to_pylist())
    strange = [not {r["left"], r["right"]} <= known for r in nouns.read("train").to_pylist()]
    assert result.splits["train"]["left_out"] == sum(strange) > 0


@pytest.fixture
def short_schedules(monkeypatch):
    for kind in (NN, NTN):
        monkeypatch.setattr(kind, "sets_schedule", replace(kind.sets_schedule, epochs=60))


def test_validate_trains_both_models_and_can_fail(world, tmp_path, short_schedules):
    floors = {"ntn": 0.85, "nn": 0.85}
    passed = baselines.validate(world, floors=floors, out=tmp_path / "a.json")
    assert passed.failures == []
    assert list(passed.report["models"]) == ["ntn", "nn"]
    assert passed.report["control"]["true_label_accuracy"] < 0.5
    broken = baselines.validate(damaged(world, tmp_path / "damaged", flip_a_label))
    assert broken.failures[0].startswith("verify: test row 0")


def test_validate_fails_when_there_is_too_little_to_learn_from(tmp_path, short_schedules):
    sparse = logicgen.build(strategy="natlog", terms=10, out=tmp_path / "sparse")
    assert "below its floor" in baselines.validate(sparse, floors={"ntn": 0.9}).failures[0]


def test_the_floors_follow_the_settings(world, tmp_path):
    def floor(**flags):
        dataset = logicgen.build(strategy="natlog", out=tmp_path / "d", overwrite=True, **flags)
        return relation_floors(dataset).floors.get("ntn")

    assert floor(seed=3) == 0.93
    assert 0.4 < floor(entities=6) < 0.7
    assert floor(terms=20) is None


def test_a_mean_says_how_many_of_its_runs_collapsed():
    labels = np.array([0, 1, 1, 2] * 50)
    assert bowman.has_collapsed(labels, np.ones(200))
    assert not bowman.has_collapsed(labels, labels)
    runs = [{"accuracy": {"test": x}, "collapsed": x < 50} for x in (96, 37, 98)]
    assert bowman.mean_of(runs, "test") == "77.00 ± 20.01 (1 collapsed)"
    assert bowman.mean_of(runs[::2], "test") == "97.00 ± 1.00"


def test_reproduce_natlog_sets_the_mean_of_several_worlds_beside_the_papers(cli, monkeypatch):
    monkeypatch.setattr(bowman, "RUNS", 2)
    report = json.loads(cli("reproduce", "natlog", "--max-steps", 30, "--json").stdout)
    runs = report["models"]["ntn"]["runs"]
    assert runs[0]["digest"] != runs[1]["digest"]
    mean = sum(run["accuracy"]["test"] for run in runs) / 2
    (line,) = (line for line in report["text"].splitlines() if "NTN, provable" in line)
    assert line.startswith(f"| NTN, provable | {mean:.2f} ± ")
    assert line.endswith("| 98.1 ± 0.67 |")


def test_reproduce_wordnet_asks_for_the_papers_rows_and_reports_both_splits(
    nouns, cli, monkeypatch
):
    monkeypatch.setattr(bowman, "RUNS", 2)
    report = json.loads(cli("reproduce", "wordnet", "--max-steps", 1, "--json").stdout)
    assert [each["split_by"] for each in report["results"]] == ["row", "pair"] * 6
    papers = logicgen.build("wordnet", split_by="row", include_offensive=True, out="papers")
    assert report["results"][0]["runs"][0]["digest"] == papers.digest != nouns.digest
    recipes = [
        logicgen.open_dataset(data).manifest.recipe for data in Path().glob("runs/*/data/*/")
    ]
    assert [recipe["include_offensive"] for recipe in recipes] == [True] * 12


@pytest.mark.slow
def test_ntn_learns_the_join_table_at_the_papers_size(tmp_path):
    world = logicgen.build(strategy="natlog", out=tmp_path / "world")
    run = baselines.train(world, out=tmp_path / "run").path
    assert baselines.evaluate(run, world).splits["test"]["accuracy"] > 0.95
