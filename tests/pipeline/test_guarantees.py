import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_shards import build_in_shards

import logicgen
from logicgen.executors.local import Workers
from logicgen.pipeline.select import plan_splits, select
from logicgen.recipe import make_recipe
from logicgen.strategies.interface import Stratum
from logicgen.strategies.quotas import quotas

SMALL = {"train": 600, "validation": 200, "test": 200}
# So few problems exist that builds would overlap, were they not kept apart.
CROWDED = {"atoms": 3, "premises": "1-2", "vocab_size": 4}


@pytest.fixture
def build(tmp_path):
    folders = (tmp_path / f"d{number}" for number in range(100))
    return lambda **settings: logicgen.build(**{**SMALL, **settings}, out=next(folders))


def column(dataset, split, name="id"):
    return dataset.read(split, [name])[name].to_pylist()


def test_the_rows_of_a_seed_never_change(small_sat):
    assert small_sat.digest == "cbfa582b4cfc3dcf9da2637391c609b260a2992a31b48e490fedf83bfa5fccda"


def test_workers_do_not_change_the_digest(small_sat, build):
    assert build(workers=3).digest == small_sat.digest


def test_the_size_of_blocks_does_not_change_the_choice():
    plans = plan_splits(make_recipe(**SMALL))
    small = [replace(plan, costs=[plan.costs[0]._replace(largest_block=37)]) for plan in plans]
    for one, other in zip(select(plans, Workers()), select(small, Workers()), strict=True):
        assert np.array_equal(one.chosen, other.chosen)


def test_another_process_and_hash_seed_give_the_same_digest(small_sat, tmp_path):
    command = "-m logicgen build --train 600 --validation 200 --test 200 --json"
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    run = subprocess.run(
        [sys.executable, *command.split()], cwd=tmp_path, env=environment, capture_output=True
    )
    assert json.loads(run.stdout)["digest"] == small_sat.digest
    assert b"Writing" in run.stderr
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["sat"]


def test_processes_give_the_digest_of_one_thread_where_the_solver_is_needed(build):
    hard = {"atoms": 50, "premises": "200-230", "literals": 3, "vocab_size": 50}
    sizes = {"train": 10, "validation": 2, "test": 2}
    assert build(workers=2, **hard, **sizes).digest == build(workers=1, **hard, **sizes).digest


def test_neighbouring_seeds_share_next_to_nothing(small_sat, build):
    assert len(set(column(small_sat, "train")) & set(column(build(seed=1), "train"))) < 3


def test_labels_are_half_and_half_and_order_gives_none_away(build):
    dataset = build(train=20_001, validation=1, test=0, premises="1-3")
    labels = np.array(column(dataset, "train", "label"))
    assert abs(2 * labels.sum() - len(labels)) == 1
    assert all(abs(part.mean() - 0.5) < 0.04 for part in np.array_split(labels, 10))
    assert abs(np.mean(labels[1:] == labels[:-1]) - 0.5) < 0.02


def test_no_test_problem_of_one_build_is_a_training_problem_of_another(build):
    builds = [build(seed=seed, **CROWDED) for seed in range(3)]
    builds.append(build(atoms=2, premises=2, vocab_size=5, templates="varied-2"))
    train, validation, test = ([i for d in builds for i in column(d, split)] for split in SMALL)
    assert len(set(test)) < len(test) - 20
    assert not set(train) & set(test) and not set(validation) & {*train, *test}


def test_problems_repeat_only_when_allowed(build):
    assert len(set(column(build(**CROWDED), "train"))) == 600
    dataset = build(repeats=True, **CROWDED)
    distinct = len(set(column(dataset, "train")))
    assert distinct == dataset.manifest.splits["train"].distinct < 600
    assert f"| train | 600 | {distinct} |" in (dataset.path / "README.md").read_text("utf-8")
    assert logicgen.verify(dataset).ok


def test_a_smaller_build_is_a_subset_of_a_larger_one(build):
    small, large = build(train=101, validation=0, test=33, **CROWDED), build(**CROWDED)
    for split in ("train", "test"):
        assert set(column(small, split)) < set(column(large, split))


def test_another_pack_gives_the_same_problems_in_other_words(small_sat, build):
    varied = build(templates="varied-2")
    assert column(varied, "test") == column(small_sat, "test")
    assert column(varied, "test", "premises") != column(small_sat, "test", "premises")


def test_a_split_of_several_shards_is_whole(small_sat, tmp_path):
    dataset = build_in_shards(70, tmp_path / "d", **SMALL)
    assert len(dataset.shards("train")) == 9
    assert dataset.read("train").equals(small_sat.read("train"))
    assert logicgen.verify(dataset).ok


@given(st.lists(st.integers(1, 5), min_size=1, max_size=6), st.integers(0, 200), st.integers(0, 1))
def test_quotas_never_shrink_and_keep_each_tier_and_the_whole_balanced(shares, rows, position):
    strata = [Stratum((y,), t, share=share) for t, share in enumerate(shares) for y in (0, 1)]
    now, later = quotas(strata, rows, position), quotas(strata, rows + 1, position)
    assert sum(now) == rows
    assert Counter(np.subtract(later, now)) == {1: 1, 0: len(strata) - 1}
    assert abs(sum(now[::2]) - sum(now[1::2])) <= 1
    assert np.abs(np.subtract(now[::2], now[1::2])).max() <= 1
