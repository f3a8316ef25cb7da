import importlib.util
import itertools
import json
import math
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logicgen.baselines import evaluate
from logicgen.baselines.models import truth_table
from pysat.solvers import Solver

literals = st.integers(1, 7).flatmap(lambda atom: st.sampled_from([atom, -atom]))
clauses = st.lists(literals, min_size=1, max_size=3)


@settings(max_examples=150)
@given(st.lists(clauses, max_size=9), clauses, st.sampled_from([0, 2, 12]))
def test_truth_tables_agree_with_a_solver_however_they_are_cut(premises, hypothesis, block):
    with Solver(bootstrap_with=premises + [[-x] for x in hypothesis]) as solver:
        entailed = not solver.solve()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(truth_table, "BLOCK_ATOMS", block)
        assert truth_table.exact_entails(premises, hypothesis) == entailed


def test_the_score_counts_the_countermodels():
    assert truth_table.violated_coordinates([[1, 2]], [1], [1, 2, 3]) == 2


@pytest.fixture
def small_rp(built):
    return built("rp", train=0, validation=0, test=140)


@pytest.mark.parametrize("fixture", ["small_sat", "small_rp", "small_pairs"])
def test_exact_is_always_right(fixture, request):
    dataset = request.getfixturevalue(fixture)
    test = evaluate(dataset=dataset, model="exact", splits="test").splits["test"]
    assert (test["accuracy"], test["rows"]) == (1, dataset.manifest.splits["test"].rows)
    assert (test["pairs"] is not None) == (fixture == "small_pairs")


def test_a_table_beyond_the_budget_is_left_out_and_counted(small_rp, monkeypatch):
    monkeypatch.setattr(truth_table, "MOST_BLOCKS", 3)
    test = evaluate(dataset=small_rp, model="exact").splits["test"]
    assert 0 < test["left_out"] == 140 - test["rows"]
    assert test["accuracy"] == 1


@pytest.mark.parametrize(("atoms", "buckets"), [(1, 1), (3, 4), (4, 4), (5, 4)])
def test_the_collision_formula_counts_hash_functions(atoms, buckets):
    functions = list(itertools.product(range(buckets), repeat=atoms))
    colliding = sum(len(set(function)) < atoms for function in functions)
    assert truth_table.chance_of_collision(atoms, buckets) == pytest.approx(
        colliding / len(functions)
    )


@pytest.mark.parametrize("buckets", [8, 16, 64])
def test_hashed_collides_as_often_as_the_formula_says_and_errs_only_then(small_sat, buckets):
    train = evaluate(None, small_sat, model="hashed", buckets=buckets).splits["train"]
    rate, expected = train["collisions"]["rate"], train["collisions"]["expected"]
    assert abs(rate - expected) < 3 * math.sqrt(expected * (1 - expected) / train["rows"])
    assert 0 < 1 - train["accuracy"] < rate
    # Merging atoms can create an entailment, but never undo one.
    assert all(kind["recall"] == 1 for kind in train["by"]["kind"].values())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Name a checkpoint"),
        ("--model hashed", "--buckets"),
        ("--model exact --buckets 4", "--buckets"),
        ("--model hashed --buckets 0", "1 or more"),
        ("--model order", "needs training"),
        ("--model exact --split tset", "Did you mean 'test'"),
    ],
)
def test_wrong_flags_name_the_fix(cli, small_sat, flags, message):
    assert message in cli("evaluate", small_sat.path, *flags.split(), code=2).stderr


@pytest.mark.parametrize(
    "words",
    ["train d", "evaluate c {}", "validate d", "reproduce table1", "retrieve c h --premises p"],
)
def test_without_the_extra_a_command_says_what_to_install(cli, small_sat, monkeypatch, words):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util,
        "find_spec",
        lambda name, *rest: None if name == "torch" else find(name, *rest),
    )
    words = [word.format(small_sat.path) for word in words.split()]
    assert 'pip install ".[baselines]"' in cli(*words, code=2).stderr


def test_the_references_need_no_torch(small_sat):
    script = "import sys; sys.modules['torch'] = None; from logicgen.cli.main import run; run()"
    words = ["evaluate", small_sat.path, "--model", "exact", "--json"]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, check=True)
    assert json.loads(done.stdout)["splits"]["test"]["accuracy"] == 1
