"""Datasets of several parts and splits, the shipped recipes, and rebuilding from a manifest."""

import json
import shutil
from collections import Counter
from importlib import resources

import pytest

import logicgen
from logicgen.recipe import make_recipe, recipe_names
from logicgen.version import VERSION

SIZES = {"train": 130, "validation": 20, "test": 16}
MIXED = """
seed = 3
vocab_size = 30

[[splits.train]]
size = 60
[[splits.train]]
strategy = "rp"
depth = "0-2"
size = 30
[[splits.train]]
strategy = "patterns"
size = 30

[splits]
test_z = { size = 10 }
test_a = { size = 10 }
"""


@pytest.fixture
def build(tmp_path):
    def run(text=None, out="data", **flags):
        if text:
            flags["recipe"] = tmp_path / "mine.toml"
            flags["recipe"].write_text(text, "utf-8")
        return logicgen.build(out=tmp_path / out, overwrite=True, **flags)

    return run


def column(dataset, split, name="id"):
    return dataset.read(split)[name].to_pylist()


def test_paper_is_the_default_build_with_three_more_tests_that_never_change(build, small_sat):
    paper = build(recipe="paper", train=600, validation=200, test=200)
    more = ["test_rp", "test_lp", "test_patterns"]
    assert list(paper.manifest.splits) == [*small_sat.manifest.splits, *more]
    assert all(paper.read(split) == small_sat.read(split) for split in small_sat.manifest.splits)
    assert paper.manifest.vocabulary == small_sat.manifest.vocabulary
    assert paper.manifest.digest[:16] == "4cbf6499161f3172"
    default, shipped = make_recipe().splits, make_recipe("paper").splits
    assert all(shipped[split] == default[split] for split in default)


SAT, SMALL = ("sat", "5-9", "1-10"), ("5-9", "1-10")
PATTERNS = ("patterns", None, None, 30_000)
TRAINING_SETS = {
    "paper": [(*SAT, 100_000)],
    "paper-200k": [(*SAT, 200_000)],
    "paper-plus-easy": [(*SAT, 100_000), ("sat", "5-9", "1-2", 30_000)],
    "paper-plus-patterns": [(*SAT, 100_000), PATTERNS],
    "paper-patterns": [PATTERNS],
    "paper-rp": [("rp", *SMALL, 100_000)],
    "paper-lp": [("lp", *SMALL, 100_000)],
}


@pytest.mark.parametrize("name", TRAINING_SETS)
def test_each_training_set_of_the_paper_is_tested_on_the_same_rows(build, name):
    assert name in recipe_names()
    recipe, shared = make_recipe(name), dict(make_recipe("paper").splits)
    parts = recipe.to_json()["splits"]["train"]
    found = [tuple(map(part.get, ("strategy", "atoms", "premises", "size"))) for part in parts]
    assert found == TRAINING_SETS[name]
    del shared["train"]
    assert all(recipe.splits[split] == shared[split] for split in shared)
    dataset = build(recipe=name, **SIZES)
    assert logicgen.verify(dataset).ok
    paper = build(recipe="paper", out="paper", **SIZES).manifest
    assert all(dataset.manifest.hashes[split] == paper.hashes[split] for split in shared)


@pytest.mark.parametrize(("atoms", "vocab_size"), [(250, 500), (5, 500), (5, 5)])
def test_the_sweeps_of_figure_1_need_only_flags(build, atoms, vocab_size):
    dataset = build(recipe="paper", atoms=atoms, vocab_size=vocab_size, **SIZES)
    splits = dataset.manifest.recipe["splits"]
    assert {splits[name][0]["atoms"] for name in ("train", "test_rp", "test_lp")} == {str(atoms)}
    assert len(dataset.manifest.vocabulary) == vocab_size
    assert logicgen.verify(dataset).ok


def test_parts_are_mixed_and_splits_of_one_pool_are_drawn_apart(build):
    dataset = build(MIXED)
    strategies = column(dataset, "train", "strategy")
    assert (Counter(strategies)["sat"], Counter(strategies)["rp"], len(strategies)) == (60, 30, 120)
    assert {"sat", "rp"} < set(strategies[:30])
    assert not set(column(dataset, "test_a")) & set(column(dataset, "test_z"))
    assert logicgen.verify(dataset).ok


def test_repeats_are_removed_across_parts_unless_a_part_allows_them(build):
    few = "vocab_size = 4\natoms = 4\nliterals = 1\n[splits]\n"
    few += "train = [{size = 30, premises = 2}, {size = 30, premises = '1-2', repeats = %s}]"
    assert len(set(column(build(few % "false"), "train"))) == 60
    dataset = build(few % "true")
    assert len(set(column(dataset, "train"))) == dataset.manifest.splits["train"].distinct < 60
    assert logicgen.verify(dataset).ok


def test_a_smaller_split_of_several_parts_is_a_subset_of_a_larger_one(build):
    smaller = set()
    for size in (1, 2, 3, 6, 7, 8, 9, 31, 32, 120, 121):
        dataset = build(MIXED, train=size, test=0)
        ids, labels = column(dataset, "train"), Counter(column(dataset, "train", "label"))
        assert (len(ids), abs(labels[0] - labels[1])) == (size, size % 2)
        assert smaller < set(ids)
        smaller = set(ids)


def test_many_named_splits_load_under_their_names(build):
    datasets = pytest.importorskip("datasets")
    sizes = {"train": 2, "training_2": 3, "test": 4, **{f"test_{n}": n for n in range(5, 15)}}
    dataset = build("".join(f"splits.{name}.size = {size}\n" for name, size in sizes.items()))
    loaded = datasets.load_dataset(str(dataset.path), cache_dir=str(dataset.path.parent / "cache"))
    assert loaded.num_rows == sizes


def test_a_recipe_finds_its_files_and_its_manifest_needs_none_of_them(cli, tmp_path):
    home = tmp_path / "home"
    shutil.copytree(resources.files("logicgen.templates") / "packs" / "varied-2", home / "pack")
    (home / "paper").write_text("".join(f"colour{n}\n" for n in range(30)), "utf-8")
    (home / "mine.toml").write_text('vocabulary = "paper"\ntemplates = "pack"' + MIXED, "utf-8")
    cli("build", "--recipe", "home/mine.toml")
    shutil.rmtree(home)
    cli("build", "--from-manifest", "data/mine/manifest.json", "--out", "again")
    first, second = map(logicgen.open_dataset, ("data/mine", "again"))
    assert first.manifest == second.manifest
    assert "colour" in column(second, "train", "hypothesis")[0]


@pytest.fixture
def edited(build, tmp_path):
    def edit(change):
        manifest = json.loads((build(MIXED).path / "manifest.json").read_text("utf-8"))
        change(manifest)
        (tmp_path / "edited.json").write_text(json.dumps(manifest))
        return "build", "--from-manifest", "edited.json", "--out", "again"

    return edit


def test_a_rebuild_that_differs_fails_and_names_the_version(cli, edited, tmp_path):
    def older(manifest):
        manifest["logicgen_version"] = "0.0.7"
        manifest["recipe"]["splits"]["test_a"][0]["atoms"] = "5-8"

    output = cli(*edited(older), code=1).output
    assert all(words in output for words in ("0.0.7", VERSION, "test_a: id"))
    assert "test_z" not in output
    assert not (tmp_path / "again").exists()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"name": "../../elsewhere"}, "cannot be named"),
        ({"splits": {"test/../../x": [{}]}}, "cannot be named"),
        ({"splits": {"train": [{"strategy": "wordnet", "wordnet": "x"}]}}, "fixes its own splits"),
        ({"splits": {"train": [{"strategy": "os:system"}]}}, "Unknown strategy"),
        ({"splits": {"train": [{"literals": 9}]}}, "longer clauses"),
        ({"splits": {"train": [{"atoms": 31}]}}, "needs at least 31 atoms"),
    ],
)
def test_a_strangers_recipe_is_checked_like_any_other(cli, edited, changes, words):
    assert words in cli(*edited(lambda m: m["recipe"].update(changes)), code=2).output


def test_a_file_that_a_manifest_names_is_never_read(cli, edited, tmp_path):
    (tmp_path / "private.txt").write_text("".join(f"secret{n}\n" for n in range(30)), "utf-8")
    cli(*edited(lambda m: m["recipe"].update(vocabulary="private.txt", templates="absent")))
    assert "secret" not in (tmp_path / "again" / "manifest.json").read_text("utf-8")


def test_a_manifest_takes_no_other_setting(cli, edited):
    assert "Leave out --seed" in cli(*edited(dict), "--seed", 1, code=2).output
