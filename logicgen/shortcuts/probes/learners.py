"""The learners behind the probes. Each is fitted on one thread, with a fixed seed.

A learner takes a matrix, its rows' labels and their `units`, and returns a model. Units are hashes
that a pair, a trio or repeats share. They keep those rows on one side of any division, because a
learner that has seen one row of a pair does worse than chance on the other.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..graph import Words
from .bags import BUCKETS

Labels = NDArray[np.integer]
Model = Callable[[Any], NDArray[Any]]
"""It gives each row's log-odds of label 1."""
Learner = Callable[[Any, Labels, Words], Model]

_LEAST_ROWS_TO_SPLIT = 40  # A leaf of scikit-learn's trees has at least 20 rows.
_ROWS_WORTH_STOPPING = 5000


def fit_trees(numbers: Any, labels: Labels, units: Words) -> Model:
    aside = (units >> np.uint64(40)) % np.uint64(10) == 0
    is_hopeless = len(labels) < _LEAST_ROWS_TO_SPLIT or len(np.unique(labels)) < 2
    if is_hopeless or not (varying := np.ptp(numbers, axis=0) > 0).any():
        return _constant(labels)
    numbers = numbers[:, varying]
    stops = len(labels) >= _ROWS_WORTH_STOPPING and all(
        len(np.unique(labels[side])) == 2 for side in (aside, ~aside)
    )
    model = HistGradientBoostingClassifier(
        max_iter=200 if stops else 50, early_stopping=stops, n_iter_no_change=15, random_state=0
    )
    if stops:
        model.fit(numbers[~aside], labels[~aside], X_val=numbers[aside], y_val=labels[aside])
    else:
        model.fit(numbers, labels)
    return lambda rows: model.decision_function(rows[:, varying])


def fit_linear(bags: Any, labels: Labels, units: Words) -> Model:
    """Logistic regression on the tokens that occur in at least three rows, pairs or trios."""
    members = min(round(len(units) / max(len(np.unique(units)), 1)), 3)
    columns = np.flatnonzero(np.bincount(bags.indices, minlength=1) >= 3 * members)
    if len(np.unique(labels)) < 2 or not len(columns):
        return _constant(labels)
    model = LogisticRegression(max_iter=60).fit(bags[:, columns], labels)
    return lambda rows: rows[:, columns] @ model.coef_[0] + model.intercept_[0]


def fit_weights(numbers: Any, labels: Labels, units: Words) -> Model:
    """Logistic regression on a few numbers. It finds a faint trend that trees would miss."""
    if len(np.unique(labels)) < 2:
        return _constant(labels)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(numbers, labels)
    return model.decision_function  # type: ignore[no-any-return]


def fit_stacked(both: Any, labels: Labels, units: Words) -> Model:
    """Trees on a few numbers, and on a linear model of the bags that follow those in the matrix."""
    # The trees must see the linear model's scores on rows that it was not fitted on.
    width, first = both.shape[1] % BUCKETS, (units >> np.uint64(32)) % np.uint64(2) == 0
    linear = fit_linear(both[first][:, width:], labels[first], units[first])

    def stack(rows: Any) -> NDArray[Any]:
        return np.column_stack([rows[:, :width].toarray(), linear(rows[:, width:])])

    trees = fit_trees(stack(both[~first]), labels[~first], units[~first])
    return lambda rows: trees(stack(rows))


def fit_look_up(hashes: Words, labels: Labels, units: Words) -> Model:
    """Remember how often each hash has each label.

    A new hash gets the odds of those that were seen only once. Small problems repeat most, and
    their labels may lean one way, so the overall odds would be a worse guess.
    """
    seen = Counter(zip(hashes.tolist(), labels.tolist(), strict=True))
    _, places, times = np.unique(hashes, return_inverse=True, return_counts=True)
    shares = np.where(times[places] == 1, 1, 1 / (len(labels) + 1))
    priors = (np.bincount(labels, shares, minlength=2) + 1e-9) / (100 * shares.sum() + 1)

    def weights(rows: Words, label: int) -> NDArray[Any]:
        return np.array([seen[key, label] for key in rows.tolist()]) + priors[label]

    return lambda rows: np.log(weights(rows, 1) / weights(rows, 0))


def _constant(labels: Labels) -> Model:
    odds = (labels.sum() + 1e-9) / (len(labels) - labels.sum() + 1e-9)
    return lambda rows: np.full(rows.shape[0], np.log(odds))
