"""The figures of a score: the mean of samples, pass@k, the majority, and gaps within tiers."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...metrics import GROUPS, accuracy_by, categories, groups_of, units_of
from ...tasks.base import Mark, Task
from .breaking_point import Tier, breaking_point

Marks = Sequence[Mark | None]
"""The marks of one row's samples. One that is cut off or unreadable has None."""


def right_shares(rows: Sequence[Marks]) -> NDArray[np.float64]:
    return _mean_of(rows, lambda mark: mark.credit == 1)


def mean_credit(rows: Sequence[Marks]) -> NDArray[np.float64]:
    """What each row's samples earn on average, with credit for progress."""
    return _mean_of(rows, lambda mark: mark.credit)


def right_parts(rows: Sequence[Marks]) -> NDArray[np.float64]:
    """The share of an answer's parts that each row's samples have right, on average."""
    return _mean_of(rows, lambda mark: mark.parts or 0)


def _mean_of(rows: Sequence[Marks], value: Callable[..., float]) -> NDArray[np.float64]:
    """For each row, the mean over its samples. One without a mark counts 0, as does no sample."""
    return np.array([sum(map(value, filter(None, row))) / max(1, len(row)) for row in rows])


def score_samples(table: pa.Table, rows: Sequence[Marks], classes: str) -> dict[str, Any]:
    """pass@k for k = 1, 2, 4, … up to the usual number of samples, and the majority's score."""
    tallies = [(len(marks), sum(mark.credit == 1 for mark in marks if mark)) for marks in rows]
    counts = [count for count, _ in tallies if count]
    usual = statistics.median_high(counts)
    ks = sorted({usual, *(2**power for power in range(usual.bit_length()))})
    return {
        "per_row": {"fewest": min(counts), "median": usual, "most": max(counts)},
        "unreadable": sum(mark is None for marks in rows for mark in marks),
        "pass_at": {str(k): overall(table, [pass_at(k, *t) for t in tallies], classes) for k in ks},
        "majority": overall(table, list(map(majority, rows)), classes),
        "all_right": overall(table, right_shares(rows) == 1, classes),
    }


def break_down(
    table: pa.Table, rows: Sequence[Marks], own: Sequence[str], task: Task
) -> dict[str, Any]:
    """`accuracy_by`, also for verdicts and for a strategy's `own` columns.

    A deep proof has more kinds of step than a shallow one. So a model that fails deep proofs has
    a low score under every kind of step, though no kind is to blame. The groups of own columns
    therefore get their gap to the rows of the same tiers and right answers.
    """
    shares, own = right_shares(rows), categories(table, own)
    whole = accuracy_by(table, shares, (*GROUPS, "verdict", *own), task.classes)
    strata = [str(row) for row in table.select(["tier", task.classes]).to_pylist()]
    _, places, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    usual = (np.bincount(places, shares) / sizes)[places]
    said = {word: _mean_of(rows, lambda mark, word=word: mark.vote == word) for word in task.words}
    for column in whole["by"].keys() & {"verdict", *own}:
        for value, members in groups_of(table[column]).items():
            group = whole["by"][column][value]
            if said:
                group["answers"] = {word: float(said[word][members].mean()) for word in said}
            if column in own:
                expected = float(usual[members].mean())
                gap, *ends = (
                    each - expected for each in [shares[members].mean(), *group["interval"]]
                )
                group["adjusted"] = {"expected": expected, "gap": float(gap), "interval": ends}
    return whole


def breaking_point_of(
    table: pa.Table, by_tier: dict[str, Any], chance: float, task: Task
) -> dict[str, Any] | None:
    """None for a mix of strategies, whose tiers measure different things.

    A tier whose rows all have one label is passed over, since a constant answer may get it. That is
    not so for a task that selects its rows and asks something other than their label.
    """
    if len(table["strategy"].unique()) > 1:
        return None
    units, ignores_label = units_of(table), task.is_selective and not task.words
    tiers = [
        Tier(int(tier), by_tier[tier][metric], len(np.unique(units[members])))
        for tier, members in groups_of(table["tier"]).items()
        if (metric := by_tier[tier]["metric"]) == "accuracy" or ignores_label
    ]
    return breaking_point(tiers, chance)


def overall(
    table: pa.Table, scores: Sequence[float] | NDArray[Any], classes: str
) -> dict[str, Any]:
    """The mean of the rows' scores, with its interval and with no groups."""
    figures = accuracy_by(table, np.array(scores), (), classes)
    return {key: figures[key] for key in figures if key not in ("by", "pairs", "trios")}


def pass_at(k: int, samples: int, right: int) -> float:
    """1 − C(n − c, k) / C(n, k): the chance that k of the n samples hold one of the c right ones.

    It is an unbiased estimate for k fresh samples. With fewer than k, the rest count as wrong.
    """
    k = min(k, samples)
    return 1 - math.comb(samples - right, k) / math.comb(samples, k)


def majority(marks: Marks) -> float:
    """The chance that a sample is right, if it is drawn from those with the commonest claim.

    So a tie counts as a draw by lot, and a claim of entailment still needs a valid certificate.
    """
    votes = Counter(mark.vote for mark in marks if mark)
    most = max(votes.values(), default=0)
    winners = [mark.credit == 1 for mark in marks if mark and votes[mark.vote] == most]
    return sum(winners) / max(1, len(winners))
