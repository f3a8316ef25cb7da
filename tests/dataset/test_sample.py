"""The sample that people are shown, and `preview` of a folder, which prints one."""

import json
from collections import Counter
from pathlib import Path

import pytest

import logicgen
from logicgen.dataset.reader import Dataset
from logicgen.dataset.sample import sample_groups
from logicgen.words import own_english

RELEASED = Path(__file__).parents[1] / "released"


def ids_of(groups):
    return [[row["id"] for row in group] for group in groups]


def test_a_sample_has_whole_trios_and_follows_from_its_seed(small_trios):
    groups = sample_groups(small_trios, "test", 32, seed=0)
    assert [len({row["trio"] for row in group}) for group in groups] == [1] * 10
    assert {len({row["verdict"] for row in group}) for group in groups} == {3}
    assert ids_of(sample_groups(small_trios, "test", 90, seed=0))[:10] == ids_of(groups)
    assert ids_of(sample_groups(small_trios, "test", 32, seed=1)) != ids_of(groups)
    assert ids_of(sample_groups(small_trios, "test", 1, seed=0)) == ids_of(groups)[:1]


def test_a_trio_that_is_read_in_pieces_stays_whole(small_trios, monkeypatch):
    whole, batches = sample_groups(small_trios, "test", 6, seed=0), Dataset.batches
    monkeypatch.setattr(Dataset, "batches", lambda *given: batches(*given, rows=5))
    assert sample_groups(small_trios, "test", 6, seed=0) == whole


def test_only_the_rows_that_are_named_are_drawn(small_sat):
    named = set(small_sat.read("test")["id"].to_pylist()[::9])
    groups = sample_groups(small_sat, "test", 1000, 0, ["id", "label"], among=named)
    assert Counter(id_ for ids in ids_of(groups) for id_ in ids) == Counter(named)


def test_preview_prints_a_folders_own_rows_with_the_members_together(small_trios, cli):
    printed = cli("preview", small_trios.path, "--split", "test", "-n", 6, "--json").stdout
    rows, stored = json.loads(printed)["rows"], small_trios.read("test").to_pylist()
    assert len(rows) == 6 and all(row in stored for row in rows)
    assert len({row["trio"] for row in rows[:3]}) == len({row["trio"] for row in rows[3:]}) == 1
    assert logicgen.preview(dataset=small_trios, split="test", rows=6).rows == rows
    assert logicgen.preview(dataset=small_trios, split="test", rows=6, seed=1).rows != rows


@pytest.mark.parametrize(
    ("folder", "flags", "words"),
    [
        ("0.1.0/datasets/twins", ["--explain"], "Therefore the hypothesis"),
        ("0.1.0/datasets/wordnet", [], "Label: "),
        ("0.3.0/datasets/grid", [], "Answer: 1: "),
    ],
)
def test_preview_takes_the_folder_of_any_kind_of_row(cli, folder, flags, words):
    assert cli("preview", RELEASED / folder, "-n", 2, *flags).stdout.count(words) == 2


def test_preview_prints_our_english_beside_each_of_a_users_rules(small_scenarios, cli):
    printed = cli("preview", small_scenarios.path, "-n", 3).stdout
    for rule, ours in own_english(small_scenarios.manifest.wording).items():
        assert printed.count(f"{rule.name}: {rule.text}\n  logicgen reads: {ours}\n") == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--atoms", "5"], "--atoms is a setting for new rows"), (["--split", "tset"], "'test'")],
)
def test_preview_refuses_what_a_folder_cannot_give(small_sat, cli, flags, words):
    assert words in cli("preview", small_sat.path, *flags, code=2).stderr
