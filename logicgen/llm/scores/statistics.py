"""The figures of a score: the mean of samples, pass@k, the majority, and gaps within tiers."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...metrics import accuracy_by
from ...tasks.base import Mark

Marks = Sequence[Mark | None]
"""The marks of one row's samples. A sample that is cut off or unreadable has None."""


def right_shares(rows: Sequence[Marks]) -> NDArray[np.float64]:
    """The share of each row's samples that are right. A row with no sample gets 0."""
    return np.array([sum(m.credit == 1 for m in row if m) / max(1, len(row)) for row in rows])


def mean_credit(rows: Sequence[Marks]) -> list[float]:
    """What each row's samples earn on average, with credit for progress."""
    return [sum(mark.credit for mark in row if mark) / max(1, len(row)) for row in rows]


def right_parts(rows: Sequence[Marks]) -> list[float]:
    """The share of an answer's parts that each row's samples have right, on average."""
    return [sum(mark.parts or 0 for mark in row if mark) / max(1, len(row)) for row in rows]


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


def adjust_for_tier(
    by: dict[str, Any], table: pa.Table, scores: NDArray[Any], columns: Sequence[str], classes: str
) -> None:
    """Give each group of these columns its gap to the rows of the same tiers and right answers.

    A deep proof has more kinds of step than a shallow one. So a model that fails deep proofs has
    a low score under every kind of step, though no kind is to blame.
    """
    strata = [str(row) for row in table.select(["tier", classes]).to_pylist()]
    _, places, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    usual = accuracy_by(table, (np.bincount(places, scores) / sizes)[places], columns, classes)
    for column, groups in usual["by"].items():
        for value, group in groups.items():
            own, expected = by[column][value], group[group["metric"]]
            gap, *interval = (each - expected for each in [own[own["metric"]], *own["interval"]])
            own["adjusted"] = {"expected": expected, "gap": gap, "interval": interval}


def count_answers(
    by: dict[str, Any],
    table: pa.Table,
    rows: Sequence[Marks],
    columns: Sequence[str],
    words: Sequence[str],
) -> None:
    """Give each group of these columns the share of its samples that say each of the words."""
    for word in words:
        said = [sum(mark.vote == word for mark in row if mark) / max(1, len(row)) for row in rows]
        for column, groups in accuracy_by(table, np.array(said), columns)["by"].items():
            for value, group in groups.items():
                by[column][value].setdefault("answers", {})[word] = group[group["metric"]]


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
