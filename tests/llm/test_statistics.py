"""The intervals and tests of `score`, judged on simulated models whose true scores are known."""

import itertools
import math

import numpy as np
import pytest

from logicgen.llm.scores.breaking_point import Tier, breaking_point
from logicgen.llm.scores.paired import difference, sign_flip
from logicgen.llm.scores.report import format_breaking_point
from logicgen.metrics import share

RUNS = 400
# Of 400 runs, a method that errs in 5% exceeds this once in a hundred times.
MOST_ERRORS = 0.0775
LADDER = [4, 8, 12, 16, 24, 32, 40]


def chances(rng, units, size, accuracy):
    """Each row's chance to be right. A trio's rows share theirs, and trios differ widely."""
    return rng.beta(accuracy, 1 - accuracy, units).repeat(size)


def answers(rng, chance, samples):
    return dict(enumerate((rng.random((len(chance), samples)) < chance[:, None]).tolist()))


def units_of(rows, size):
    return {row: row // size for row in range(rows)}


@pytest.mark.parametrize(("size", "samples", "accuracy"), [(1, 1, 0.05), (3, 1, 0.5), (3, 8, 0.9)])
def test_the_interval_of_an_accuracy_covers_it(size, samples, accuracy):
    rng, units = np.random.default_rng(0), np.arange(20).repeat(size)
    drawn = (rng.binomial(samples, chances(rng, 20, size, accuracy)) for _ in range(RUNS))
    intervals = [share(right / samples, units)[1] for right in drawn]
    assert np.mean([not low <= accuracy <= high for low, high in intervals]) < MOST_ERRORS


def test_the_p_value_is_that_of_trying_every_sign():
    rng = np.random.default_rng(0)
    for _ in range(20):
        gaps = rng.integers(-12, 13, 9) / 4
        totals = np.array(list(itertools.product([1, -1], repeat=9))) @ gaps
        assert sign_flip(gaps, 4) == pytest.approx(np.mean(abs(totals) >= abs(gaps.sum())))
    mcnemar = 2 * sum(math.comb(1000, k) for k in range(461)) / 2**1000
    assert sign_flip(np.array([1] * 540 + [-1] * 460 + [0] * 9)) == pytest.approx(mcnemar)


def test_the_interval_allows_for_rare_failures_of_whole_trios():
    rng, units, missed = np.random.default_rng(1), units_of(75, 3), []
    for _ in range(RUNS):
        weaker = np.where(rng.random(25) < 0.06, 0, 0.9).repeat(3)
        found = difference(answers(rng, np.full(75, 0.9), 16), answers(rng, weaker, 16), units)
        missed.append(not found["interval"][0] <= 0.06 * 0.9 <= found["interval"][1])
    assert np.mean(missed) < MOST_ERRORS


@pytest.mark.parametrize("samples", [[5], [64], [1000], [3, 16], range(50, 65)])
def test_a_gap_of_one_sample_counts_however_many_there_are(samples):
    counts = dict(zip(range(15), itertools.cycle(samples)))
    first = {row: [True] * count for row, count in counts.items()}
    second = {row: [False, *hits[1:]] for row, hits in first.items()}
    assert difference(first, second, units_of(15, 1))["p"] == pytest.approx(2 / 2**15)


@pytest.mark.parametrize(
    ("size", "samples", "accuracy"),
    [(1, (1, 1), 0.5), (3, (1, 1), 0.6), (3, (4, 4), 0.6), (1, (1, 16), 0.95)],
)
def test_equal_models_are_seldom_told_apart(size, samples, accuracy):
    """Each model finds other trios hard, which a test over single rows would take for evidence."""
    rng, units = np.random.default_rng(1), units_of(30 * size, size)

    def model(count):
        chance = chances(rng, 30, size, accuracy) if size > 1 else np.full(30, accuracy)
        return answers(rng, chance, count)

    found = [difference(*map(model, samples), units) for _ in range(RUNS)]
    assert np.mean([each["p"] < 0.05 for each in found]) < MOST_ERRORS
    assert (
        np.mean([not low <= 0 <= high for low, high in (e["interval"] for e in found)])
        < MOST_ERRORS
    )


@pytest.mark.parametrize(("size", "samples"), [(1, 1), (3, 1), (3, 4)])
def test_a_real_gap_is_found_and_its_interval_covers_it(size, samples):
    rng, units = np.random.default_rng(2), units_of(60 * size, size)

    def compared():
        chance = chances(rng, 60, size, 0.8)
        return difference(answers(rng, chance, samples), answers(rng, chance / 2, samples), units)

    found = [compared() for _ in range(RUNS)]
    assert np.mean([each["p"] < 0.05 for each in found]) > 0.95
    covered = [low <= 0.4 <= high for low, high in (each["interval"] for each in found)]
    assert 1 - np.mean(covered) < MOST_ERRORS


def test_a_model_gains_nothing_by_failing_the_rows_that_it_gets_wrong():
    both = {row: [row % 2 == 0] for row in range(60)}
    failing = {row: [] if row % 6 == 1 else hits for row, hits in both.items()}
    found = difference(failing, both, units_of(60, 3))
    assert [found[key] for key in ("gap", "p", "rows", "units", "left_out")] == [0, 1, 30, 10, 30]
    assert difference({0: []}, both, units_of(60, 3))["gap"] is None


@pytest.mark.parametrize("units", [4, 10, 200])
@pytest.mark.parametrize(
    ("chance", "middle", "slope"),
    [(0, 20, 3), (0, 16, 1), (1 / 3, 9, 2), (0, 3, 2), (0.5, 55, 2), (0, 41, 0.05)],
)
def test_the_interval_of_a_breaking_point_covers_it(units, chance, middle, slope):
    """The true point may lie on a tier, between two, below them all or above them all."""
    rng = np.random.default_rng(3)
    curve = chance + (1 - chance) / (1 + (np.array(LADDER) / middle) ** slope)
    misses = 0
    for shares in rng.binomial(units, curve, (RUNS // 2, len(LADDER))) / units:
        point = breaking_point([Tier(*t, units) for t in zip(LADDER, shares, strict=True)], chance)
        low, high = point["interval"]
        misses += not (low or 0) <= middle <= (high or math.inf)
        assert (point["tier"] is None) == (point["side"] != "within")
        assert point["tier"] is None or (low or 4) <= point["tier"] <= (high or 40)
    assert misses / (RUNS // 2) < MOST_ERRORS


@pytest.mark.parametrize(
    ("shares", "units", "chance", "words"),
    [
        ([1, 0.9, 0.1, 0], 20, 0, "12 (8 to 16)"),
        ([0, 0, 0, 0], 20, 0, "below 4"),
        ([0.45, 0.3, 0.35, 0.3], 20, 1 / 3, "below 4"),
        ([0.4, 0, 0, 0], 10, 0, "below 4 (under 8)"),
        ([1, 1, 1, 0.9], 20, 0, "above 32"),
        ([1, 1, 1, 0.6], 10, 0, "above 32 (over 16)"),
        ([1, 0, 1, 0], 1, 0, "16 (not yet bounded)"),
        ([1], 20, 0, ""),
    ],
)
def test_a_breaking_point_outside_the_tiers_is_never_invented(shares, units, chance, words):
    tiers = [Tier(*each, units) for each in zip([4, 8, 16, 32], shares, strict=False)]
    assert format_breaking_point(breaking_point(tiers, chance)) == words
