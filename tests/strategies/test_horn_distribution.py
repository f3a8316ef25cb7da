"""`rp` and `lp` draw what the published methods draw."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from horn_cases import compiled_label_and_depth, draw, plain, problems_of

from logicgen.logic.certify import decide


def labels_of(drawn):
    return decide(drawn.batch, np.arange(len(drawn.kept))).labels


def test_the_unbalanced_rp_draw_has_the_figures_of_the_original_sampler():
    count, original = 50_000, 10_000
    drawn = draw("rp", count)
    labels = labels_of(drawn)
    shares = {
        1: [50.0, 13.2, 5.2, 2.3, 1.0, 0.5, 0.2],
        0: [12.0, 4.1, 2.6, 2.2, 1.7, 1.3, 0.9],
    }
    pairs = [(labels.mean(), 0.726)] + [
        (np.mean((labels == label) & (drawn.tiers == tier)), percent / 100)
        for label, percents in shares.items()
        for tier, percent in enumerate(percents)
    ]
    for found, expected in pairs:
        error = np.sqrt(expected * (1 - expected) * (1 / count + 1 / original))
        assert found == pytest.approx(expected, abs=3 * error + 0.0005)
    # The original's 34.6 and 8.6 are samples of these: n averages 17.5.
    assert np.sum(drawn.cuts > 0) / count == pytest.approx(2 * 17.5, abs=0.4)
    assert np.sum(drawn.cuts == 0) / count - 1 == pytest.approx(17.5 / 2, abs=0.1)


def features(problem):
    rules, facts, hypothesis = problem
    label, depth = compiled_label_and_depth(problem, cap=7)
    lengths = Counter(len(body) for body, _ in rules)
    heads = [head for _, head in rules]
    return [
        *(label == y and min(depth, 7) == d for y in (0, 1) for d in range(8)),
        *(lengths[length] for length in (1, 2, 3)),
        len(facts),
        len(rules) - len({(frozenset(body), head) for body, head in rules}),
        len(set(heads)),
        heads.count(hypothesis),
        sum(head in facts for head in heads),
        sum(set(body) <= set(facts) for body, _ in rules),
        sum(hypothesis in body for body, _ in rules),
    ]


def assert_alike(ours, theirs):
    ours, theirs = (np.array(list(map(features, each)), float) for each in (ours, theirs))
    error = np.sqrt(ours.var(0) / len(ours) + theirs.var(0) / len(theirs))
    assert np.all(abs(ours.mean(0) - theirs.mean(0)) <= 4 * error)


@pytest.mark.parametrize(
    ("name", "low", "high"), [("rp", 1, 4), ("rp", 5, 14), ("lp", 4, 5), ("lp", 6, 20)]
)
def test_the_compiled_draw_is_distributed_as_the_plain_statement(name, low, high):
    rng, method = Random(0), {"rp": plain.rule_priority, "lp": plain.label_priority}[name]
    theirs = [method(rng, list(range(1, rng.randint(low, high) + 1))) for _ in range(3000)]
    assert_alike(problems_of(draw(name, 3000, atoms=(low, high))), theirs)


def test_rp_with_premises_is_the_whole_draw_given_its_size():
    whole = problems_of(draw("rp", 30_000, atoms=4))
    theirs = [problem for problem in whole if len(problem[0]) + len(problem[1]) == 6]
    assert_alike(problems_of(draw("rp", 2000, atoms=4, premises=6)), theirs)


@pytest.mark.parametrize("name", ["rp", "lp"])
@pytest.mark.parametrize("atoms", ["5-9", "250"])
def test_every_number_of_premises_is_equally_likely(name, atoms):
    drawn = draw(name, 5000, vocab_size=500, atoms=atoms, premises="1-10")
    counts = np.bincount(np.diff(drawn.batch.problem_starts) - 1)
    assert drawn.kept.all()
    assert counts.tolist() == pytest.approx([0] + [500] * 10, rel=0.15)


@pytest.mark.parametrize("atoms", [7, 250])
def test_a_cut_lp_problem_keeps_its_label_and_its_chains(atoms):
    drawn = draw("lp", 4000, vocab_size=500, atoms=atoms, premises="1-10")
    measured = np.array([compiled_label_and_depth(each, 9) for each in problems_of(drawn)])
    labels, depths = measured.T
    assert labels.mean() == pytest.approx(0.5, abs=0.03)
    assert np.mean(depths[labels == 1] > 0) > 0.25
    assert all(facts for _, facts, _ in problems_of(drawn))


@pytest.mark.parametrize("name", ["rp", "lp"])
def test_neither_place_nor_name_tells_a_premise_or_an_atom(name):
    drawn = draw(name, 6000, vocab_size=12, atoms=8)
    starts = drawn.batch.problem_starts
    long = np.diff(starts) > 2
    first, last = drawn.cuts[starts[:-1][long]], drawn.cuts[starts[1:][long] - 2]
    assert np.mean(first == 0) == pytest.approx(np.mean(last == 0), abs=0.03)
    facts = drawn.batch.literals[drawn.batch.clause_starts[:-1][drawn.cuts == 0]]
    assert np.bincount(facts)[1:] / len(facts) == pytest.approx([1 / 12] * 12, rel=0.1)
    bodies = [body for rules, _, _ in problems_of(drawn)[:1000] for body, _ in rules if body[1:]]
    assert np.mean([body[0] < body[1] for body in bodies]) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("name", "flags", "deepest"),
    [
        ("rp", {"atoms": 4}, 3),
        ("rp", {"atoms": 5, "premises": 3}, 2),
        ("lp", {"atoms": 9}, 3),
        ("lp", {"atoms": 10}, 4),
        ("lp", {"atoms": 20, "premises": 6}, 2),
        ("lp", {"atoms": 20, "premises": 7}, 3),
    ],
)
def test_the_deepest_tier_allowed_is_the_deepest_there_is(cli, name, flags, deepest):
    drawn = draw(name, 20_000, depth="0-9", **flags)
    assert drawn.tiers[labels_of(drawn) == 1].max() == deepest
    words = ["--strategy", name, *(f"--{flag}={value}" for flag, value in flags.items())]
    cli("preview", *words, "--depth", deepest)
    refusal = cli("preview", *words, "--depth", f"0-{deepest + 1}", code=2).output
    assert f"pass --depth 0-{deepest}." in refusal
