"""What a released version stored, every later one must open whole. Never rewrite these files."""

import json
import shutil
from pathlib import Path

import datasets
import pytest

import logicgen

RELEASED = Path(__file__).parents[1] / "released"
DATASETS = sorted(file.parent for file in RELEASED.glob("*/datasets/*/manifest.json"))
CHECKPOINTS = sorted(file.parent for file in RELEASED.glob("*/checkpoints/*/checkpoint.json"))
CANNOT_BE_REBUILT = {"twins": "was removed.*Use relay", "cases": "was removed.*Use threshold"}
HAVE_CHANGED = {
    "0.2.0-rules": r"\(train: premises; test: premises\)",  # Only its English.
    "0.2.0-relay": r"premise_formulas.*logicgen 0\.2\.0 made that dataset",
}

pytestmark = pytest.mark.usefixtures("wordnet_read_once")


def short(folder):
    return f"{folder.parents[1].name}-{folder.name}"


def test_every_built_in_strategy_has_a_stored_dataset():
    stored = {folder.name for folder in DATASETS}
    assert stored >= {strategy["name"] for strategy in logicgen.list_strategies()}
    assert CHECKPOINTS


@pytest.mark.parametrize("folder", DATASETS, ids=short)
def test_a_stored_dataset_verifies_loads_and_rebuilds(folder, tmp_path):
    dataset = logicgen.open_dataset(folder)
    assert logicgen.verify(dataset).failures == []
    loaded = datasets.load_dataset(str(folder), cache_dir=tmp_path)
    assert {name: split.to_list() for name, split in loaded.items()} == {
        name: dataset.read(name).to_pylist() for name in dataset.manifest.splits
    }
    if folder.name.startswith("wordnet") and not Path("/usr/share/wordnet").is_dir():
        pytest.skip("rebuilding needs Debian's wordnet-base")
    if folder.name in CANNOT_BE_REBUILT:
        with pytest.raises(logicgen.UsageError, match=CANNOT_BE_REBUILT[folder.name]):
            logicgen.build(from_manifest=folder, out=tmp_path / "again")
    elif short(folder) in HAVE_CHANGED:
        with pytest.raises(logicgen.LogicgenError, match=HAVE_CHANGED[short(folder)]):
            logicgen.build(from_manifest=folder, out=tmp_path / "again")
    else:
        assert logicgen.build(from_manifest=folder, out=tmp_path / "again").digest == dataset.digest


@pytest.mark.parametrize("name", ["twins", "cases"])
def test_rows_of_a_removed_strategy_are_partly_verified_exported_and_scored(name, cli, tmp_path):
    folder = RELEASED / "0.1.0" / "datasets" / name
    assert "threshold" in cli("build", "--strategy", name, code=2).output
    said = cli("verify", folder).stdout
    assert f"{name} was removed" in said and "only partly verified" in said
    cli("export", folder, "--format", "prompts", "--split", "test", "--out", "asked.jsonl")
    rows = logicgen.open_dataset(folder).read("test").to_pylist()
    assert len((tmp_path / "asked.jsonl").read_text("utf-8").splitlines()) == len(rows)
    answers = [{"id": row["id"], "prediction": ("no", "yes")[row["label"]]} for row in rows]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, answers)), "utf-8")
    assert json.loads(cli("score", folder, "answers.jsonl", "--json").stdout)["accuracy"] == 1


@pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="needs wordnet-base")
def test_a_stored_wordnet_is_held_to_the_words_that_it_claims_to_leave_out(tmp_path):
    """These rows hold "putz", which WordNet marks, and "berk", which only our own list has."""
    folder = shutil.copytree(RELEASED / "0.2.0" / "datasets" / "wordnet-pair", tmp_path / "copy")
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))

    def faults(**claim):
        claimed = manifest | {"recipe": manifest["recipe"] | claim}
        (folder / "manifest.json").write_text(json.dumps(claimed), "utf-8")
        return {failure.message.split()[0] for failure in logicgen.verify(folder).failures}

    assert faults(exclude_offensive=False) == set()
    assert faults(exclude_offensive=True) == {"putz"}
    assert faults(include_offensive=False) > {"putz", "berk"}


@pytest.mark.parametrize("folder", CHECKPOINTS, ids=short)
def test_a_stored_checkpoint_gives_the_scores_that_it_gave(folder):
    pytest.importorskip("torch")
    from logicgen.baselines import evaluate

    expected = json.loads((folder.parent / "scores.json").read_text("utf-8"))[folder.name]
    result = evaluate(folder, folder.parents[1] / "datasets" / expected["dataset"])
    accuracies = {name: split["accuracy"] for name, split in result.splits.items()}
    assert accuracies == pytest.approx(expected["accuracy"])
