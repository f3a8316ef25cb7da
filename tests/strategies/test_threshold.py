import copy
import functools
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tampering import rewrite

import logicgen
from logicgen.logic.batch import problem_at
from logicgen.logic.certify import decide
from logicgen.rng import seeds_at
from logicgen.settings import Range
from logicgen.strategies.threshold.checks import check_threshold, dpll
from logicgen.strategies.threshold.sampler import STRATEGY, ThresholdOptions

SPARE = 5000


@functools.cache
def pairs():
    """Each pair as (the entailed member, its twin). No test may change them."""
    rows = logicgen.preview("threshold", rows=600, atoms=10).rows
    both = zip(rows[::2], rows[1::2], strict=True)
    return [sorted(pair, key=lambda row: -row["label"]) for pair in both]


def draw(atoms, indices):
    return STRATEGY.sample(ThresholdOptions(Range(*atoms)), 100, seeds_at(0, np.array(indices)))


@pytest.mark.parametrize(
    ("options", "digest"),
    [
        ({"train": 34}, "80f16cb1897d07c9"),
        (
            {"train": 200, "atoms": "8-9", "vocab_size": 9, "templates": "varied-2"},
            "d1133a1f9ecc71ef",
        ),
        ({"train": 20, "atoms": 12, "templates": "symbolic", "seed": 1}, "ac909fb2e21e200a"),
        ({"train": 4, "atoms": "64-65"}, "0a57ca5b6700904b"),
    ],
)
def test_builds_verify_and_keep_their_digests(tmp_path, options, digest):
    sizes = {"validation": 0, "test": 0, "workers": 1}
    dataset = logicgen.build(strategy="threshold", out=tmp_path / "data", **sizes, **options)
    assert not logicgen.verify(dataset).failures
    cells = Counter((row["tier"], row["label"]) for row in dataset.read("train").to_pylist())
    assert len(set(cells.values())) == 1
    assert dataset.manifest.digest[:16] == digest


def test_every_draw_is_a_pair_and_either_member_may_come_first():
    drawn = draw((8, 20), range(400))
    labels = decide(drawn.batch, np.arange(800)).labels
    assert drawn.kept.all() and (labels[::2] != labels[1::2]).all()
    assert 160 < labels[::2].sum() < 240


def test_a_pair_depends_on_its_own_seed_alone():
    together = draw((8, 100), range(12))
    for index in range(12):
        alone = draw((8, 100), [index])
        assert problem_at(alone.batch, 1) == problem_at(together.batch, 2 * index + 1)
        assert alone.columns["decisions"][1] == together.columns["decisions"][2 * index + 1]


def test_the_changed_premises_stand_anywhere_and_the_hypothesis_has_either_sign():
    thirds, slots, signs = Counter(), Counter(), Counter()
    for entailed, twin in pairs():
        premises = np.array(entailed["premise_clauses"])
        places, columns = np.nonzero(premises != twin["premise_clauses"])
        thirds.update((3 * places // len(premises)).tolist())
        slots[columns[0]] += 1
        signs[entailed["hypothesis_clause"][0] > 0] += 1
    assert all(160 < thirds[i] < 240 and 70 < slots[i] < 130 for i in range(3))
    assert 120 < signs[True] < 180


def test_the_entailed_member_is_not_the_one_whose_premises_join_rare_literals():
    """With random swaps it is in about 59% of pairs, because its last premise is such a one."""

    def tension(premises):
        uses = np.bincount(premises.ravel() + 100, minlength=201)
        own, opposite = uses[100 + premises], uses[100 - premises]
        return (opposite / (own + opposite)).prod(axis=1).sum()

    drawn = draw((24, 24), range(800))
    tensions = np.array([tension(np.array(problem_at(drawn.batch, i)[0])) for i in range(1600)])
    labels = decide(drawn.batch, np.arange(1600)).labels
    assert np.mean(tensions[labels == 1] > tensions[labels == 0]) < 0.53


def changed_places(entailed, twin):
    premises = enumerate(zip(entailed["premise_clauses"], twin["premise_clauses"], strict=True))
    return [place for place, (one, other) in premises if one != other]


def recount(row):
    denial = [-row["hypothesis_clause"][0]]
    row["decisions"] = dpll(list(map(frozenset, [*row["premise_clauses"], denial])))[1]


def reorder(entailed, twin):
    twin["premise_clauses"].reverse()


def reword(entailed, twin):
    place = min({0, 1, 2} - set(changed_places(entailed, twin)))
    twin["premises"][place] = " ".join(reversed(twin["premises"][place].split()))


def punctuate(entailed, twin):
    twin["premises"][changed_places(entailed, twin)[0]] += "."


def shorten(*pair):
    place = min({0, 1, 2} - set(changed_places(*pair)))
    for row in pair:
        row["premise_clauses"][place].pop()


def ask_about_a_changed_premise(*pair):
    literal = pair[0]["premise_clauses"][changed_places(*pair)[0]][0]
    for row in pair:
        row["hypothesis_clause"] = [literal]
        recount(row)


def couple(*pair):
    """Both gain a premise with two literals that stand together in only one of them."""
    place = changed_places(*pair)[0]
    before, after = (set(row["premise_clauses"][place]) for row in pair)
    for row in pair:
        row["premise_clauses"].append([*(before - after), min(before & after), SPARE])
        row["premises"].append("Alice is new.")
        row["tier"] += 1
        recount(row)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda entailed, twin: twin.update(label=1), "opposite labels"),
        (lambda entailed, twin: entailed.update(verdict="inconsistent"), "inconsistent"),
        (lambda entailed, twin: twin.update(verdict="contradicted"), "is contradicted"),
        (lambda entailed, twin: twin.update(tier=11), "its tier is 11, but it has 10 atoms"),
        (lambda entailed, twin: twin.update(decisions=99), "decisions are 99"),
        (lambda entailed, twin: entailed.update(decisions=None), "decisions are None"),
        (lambda entailed, twin: twin.update(hypothesis="Alice is new."), "their hypothesis"),
        (lambda entailed, twin: twin["premise_clauses"].pop(), "multiset of literals"),
        (lambda entailed, twin: twin["premise_clauses"].append([1, -1, 2]), "repeats an atom"),
        (lambda entailed, twin: twin["premise_clauses"].extend([[1, 2, 3]] * 2), "a premise"),
        (shorten, "three literals"),
        (reorder, "only in a swap"),
        (reword, "word the same premise differently"),
        (punctuate, "bag of words"),
        (ask_about_a_changed_premise, "share an atom"),
        (couple, "squared couplings"),
    ],
)
def test_a_broken_promise_is_named(damage, fault):
    pair = copy.deepcopy(pairs()[0])
    assert not list(check_threshold(pair, None))
    damage(*pair)
    assert fault in "\n".join(check_threshold(pair, None))


def test_verify_finds_a_wrong_count_of_decisions(tmp_path):
    def miscount(splits):
        splits["train"][0]["decisions"] += 1

    sizes = {"train": 4, "validation": 0, "test": 0}
    dataset = logicgen.build(strategy="threshold", atoms=8, out=tmp_path / "data", **sizes)
    rewrite(dataset.path, miscount)
    (failure,) = logicgen.verify(dataset.path).failures
    assert "but the DPLL makes" in str(failure)


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ([[1], [-1, 2], [-2]], (False, 0)),
        ([[1, 2, 3]], (True, 1)),
        ([[1, 2], [1, -2], [-1, 2], [-1, -2]], (False, 1)),
        (list(product((1, -1), (2, -2), (3, -3))), (False, 3)),
        ([[1, 2], [-1, 3, 4], [-1, 3, -4], [-1, -3, 4]], (True, 2)),
    ],
)
def test_the_checking_dpll_counts_as_documented(clauses, expected):
    assert dpll(list(map(frozenset, clauses))) == expected


@settings(max_examples=40)
@given(st.lists(st.frozensets(st.integers(-4, 4).filter(bool), min_size=1, max_size=3)))
def test_the_checking_dpll_agrees_with_a_truth_table(clauses):
    models = product(*((atom, -atom) for atom in range(1, 5)))
    possible = any(not any(map(set(model).isdisjoint, clauses)) for model in models)
    assert dpll(clauses)[0] == possible


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--atoms", "7-16"), "Use 8 or more"),
        (("--atoms", "101"), "Use at most 100"),
        (("--vocab-size", "25"), "--atoms 16-32 needs at least 32 atoms"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(cli, flags, message):
    assert message in cli("build", "--strategy", "threshold", *flags, code=2).output
