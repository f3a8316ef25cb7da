"""Scores of several samples a row: their mean, pass@k and the majority's."""

import functools
import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...metrics import accuracy_by
from ..tasks import Mark

Marks = Sequence[Mark | None]
"""Those of one row's samples. None for one that is unreadable."""


def score_samples(
    table: pa.Table, rows: Sequence[Marks], groups: Sequence[str], classes: str
) -> dict[str, Any]:
    """Each score is a mean over rows, as `accuracy_by` gives it. A row with no sample gets 0."""
    summary = functools.partial(overall, table, classes=classes)
    tallies = [(len(marks), sum(mark.credit == 1 for mark in marks if mark)) for marks in rows]
    counts = [count for count, _ in tallies if count]
    usual = statistics.median_high(counts)
    ks = sorted({usual, *(2**power for power in range(usual.bit_length()))})
    means = np.array([right / max(1, count) for count, right in tallies])
    return {
        "per_row": {"fewest": min(counts), "median": usual, "most": max(counts)},
        "unreadable": sum(mark is None for marks in rows for mark in marks),
        "mean": accuracy_by(table, means, groups, classes),
        "pass_at": {str(k): summary([pass_at(k, *tally) for tally in tallies]) for k in ks},
        "majority": summary([majority(marks) for marks in rows]),
        "all_right": summary([0 < count == right for count, right in tallies]),
    }


def mean_credit(table: pa.Table, rows: Sequence[Marks], classes: str) -> dict[str, Any]:
    """What a row's samples earn on average, with credit for progress."""
    means = [sum(mark.credit for mark in marks if mark) / max(1, len(marks)) for marks in rows]
    return overall(table, means, classes)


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
    """The chance that a sample is right, if drawn from those that make the commonest claim.

    So a tie counts as a draw by lot, and a claim of entailment still needs a valid certificate.
    """
    votes = Counter(mark.vote for mark in marks if mark)
    most = max(votes.values(), default=0)
    winners = [mark.credit == 1 for mark in marks if mark and votes[mark.vote] == most]
    return sum(winners) / max(1, len(winners))
