"""`train`, `evaluate` and `validate` on trios of formulas."""

import json
import shutil

import pytest

torch = pytest.importorskip("torch")

from leaky_model import leak_labels  # noqa: E402
from logicgen.baselines import evaluate, retrieve, train, validate  # noqa: E402
from logicgen.baselines.data import atoms_of  # noqa: E402
from logicgen.baselines.encoders.compact import CompactPair  # noqa: E402
from logicgen.baselines.models.order import Order  # noqa: E402
from logicgen.baselines.training.loop import History  # noqa: E402
from logicgen.baselines.validation import runs  # noqa: E402

import logicgen  # noqa: E402
from logicgen.errors import UsageError  # noqa: E402
from logicgen.rows.formula_trees import atoms, read  # noqa: E402


@pytest.fixture(autouse=True)
def no_training_in_validate(monkeypatch):
    monkeypatch.setattr(runs, "fit", lambda *arguments, **settings: History())


@pytest.fixture(scope="module")
def shallow(built):
    return built("rules", depth=2, train=45, validation=6, test=45)


@pytest.fixture
def folder(shallow, tmp_path):
    return shutil.copytree(shallow.path, tmp_path / "rules")


@pytest.mark.parametrize("model", ["order", "joint-premise-order", "bi-encoder", "joint"])
def test_each_text_model_reads_every_row(model, shallow, cli):
    shown = cli("train", shallow.path, "--model", model, "--encoder", "compact", "--epochs", 1)
    assert "Validation balanced accuracy" in shown.stdout and "left out" not in shown.stdout
    result = evaluate(f"runs/{model}", shallow, splits="test")
    test = result.splits["test"]
    assert (test["rows"], test["trios"]["trios"]) == (45, 15) and test["unseen_atoms"]
    assert "near_miss" in test["by"] and "balanced accuracy" in str(result)


def test_the_atoms_of_formulas_are_their_predicates(small_trios):
    table = small_trios.read("train")
    texts = [*table["premise_formulas"].combine_chunks().flatten(), *table["hypothesis_formula"]]
    predicates = {atom[1] for text in texts for atom, _ in atoms(read(text.as_py()))}
    assert atoms_of(small_trios, table) == predicates


def test_what_needs_clauses_says_so(shallow, tmp_path):
    for settings in ({"model": "exact"}, {"model": "hashed", "buckets": 8}):
        with pytest.raises(UsageError, match=r"clauses, but .* has none"):
            evaluate(dataset=shallow, **settings)
    checkpoint = train(shallow, encoder="compact", epochs=1, out=tmp_path / "run")
    (tmp_path / "facts.txt").write_text("Mei is tall.")
    with pytest.raises(UsageError, match="not an order model of clauses"):
        retrieve(checkpoint, "Mei is tall.", premises=tmp_path / "facts.txt")


def test_a_constant_model_passes_no_floor_above_chance(folder, monkeypatch):
    monkeypatch.setattr(Order, "predict", lambda model, scores: torch.zeros(len(scores)).long())
    result = validate(folder, profile="quick", floors={"order": 0.51})
    assert result.report["models"]["order"]["accuracy"] == 2 / 3
    assert result.failures[0] == "order scores 50.0%, below its floor of 51.0%."
    assert result.report["control"]["chance"] == 0.5
    assert "result (balanced accuracy)" in (folder / "README.md").read_text("utf-8")
    result.report["models"]["order"]["balanced"] |= {"accuracy": 0.99, "interval": [0.98, 1.0]}
    result.path.write_text(json.dumps(result.report))
    failure = validate(folder, profile="quick", against=folder).failures[0]
    assert failure.startswith("order has moved too far from its earlier score, 99.0%")


def test_leaked_labels_fail_the_control_and_a_few_short_rows_clear_no_floor(folder, monkeypatch):
    leak_labels(monkeypatch)
    rows = logicgen.open_dataset(folder).read("test").to_pylist()
    texts = [" ".join([*row["premises"], row["hypothesis"]]) for row in rows]
    lengths = sorted(CompactPair([]).tokenize(texts).lengths)
    monkeypatch.setattr(CompactPair, "most_tokens", lengths[20])
    result = validate(folder, profile="quick", floors={"joint": 0.51})
    joint, *_, control = result.failures
    assert "under half of the rows" in joint and result.report["models"]["joint"]["read"] < 0.5
    assert control.startswith("control (shuffled labels) scores 100.0%, above its ceiling")
