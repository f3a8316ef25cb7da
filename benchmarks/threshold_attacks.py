"""Classifiers on `threshold` that see more than the audit's do. Needs the extra `audit`.

python benchmarks/threshold_attacks.py PAIRS ATOMS...

Each view adds features to the one before. Half the pairs train and half test, and a cell is the
better of logistic regression and boosted trees. "Both members" classifies the difference between
a row's features and its twin's.
"""

import sys

import numpy as np
from numba import njit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from logicgen.logic.certify import decide
from logicgen.rng import seeds_at
from logicgen.settings import Range
from logicgen.strategies.threshold.sampler import STRATEGY, ThresholdOptions

VIEWS = ("structure", "3 soft rounds", "10 soft rounds", "30 soft rounds", "100 soft rounds")
ROUNDS = np.array([1, 2, 3, 6, 10, 20, 30, 60, 100])


def structure(clauses: np.ndarray, hypothesis: int, atoms: int, forms: np.ndarray) -> list[float]:
    """Degrees, shared pairs, cycles, near repeats, and the order and form of the premises."""
    holds = np.zeros((len(clauses), 2 * atoms))
    np.put_along_axis(holds, clauses, 1, axis=1)
    negation = np.arange(2 * atoms) ^ 1
    degrees, together = holds.sum(axis=0), holds.T @ holds
    np.fill_diagonal(together, 0)
    signs = holds[:, 1::2] - holds[:, ::2]
    couplings, lean = signs.T @ signs, signs.sum(axis=0)
    np.fill_diagonal(couplings, 0)
    spectrum = np.linalg.eigvalsh(couplings)
    same, opposed = holds @ holds.T, holds @ holds[:, negation].T
    support = signs @ lean
    found = [len(clauses), hypothesis & 1, *degrees[[hypothesis, hypothesis ^ 1]], degrees.max()]
    found += [lean @ lean, degrees @ degrees, lean @ couplings @ lean, *spectrum[[0, 1, -2, -1]]]
    found += [np.sum(spectrum**power) for power in range(2, 7)]
    found += [np.sum(together * other) for other in (together, together[negation])]
    found += [np.sum((same == i) & (opposed == j)) for i in range(3) for j in range(4 - i)]
    found += [*np.sort(support)[[0, 1, 2, -1]], *(np.sum(support**power) for power in (2, 3))]
    found += [np.argmin(support), support[0], support[-1], *np.bincount(forms, support, 3)]
    found += [*np.bincount((clauses & 1).sum(axis=1), minlength=4), np.ptp(clauses, axis=1).sum()]
    for literal in (hypothesis, hypothesis ^ 1):
        near = together[literal]
        found += [near @ degrees, near @ degrees[negation], near @ near[negation]]
        found += [near @ together @ near[negation], near[negation] @ together @ near[negation]]
    return found


@njit(error_model="numpy")
def mean_field(clauses: np.ndarray, hypothesis: int, atoms: int, rate: float) -> np.ndarray:
    """After each of ROUNDS, how likely the premises are to be false, and how sure the atoms are."""
    false, found = np.full(2 * atoms, 0.5), np.empty((len(ROUNDS), 4))
    for done in range(ROUNDS[-1] + 1):
        false[hypothesis], false[hypothesis ^ 1] = 1, 0
        pull, broken = np.zeros(2 * atoms), np.empty(len(clauses))
        for i in range(len(clauses)):
            a, b, c = clauses[i, 0], clauses[i, 1], clauses[i, 2]
            pull[a] += false[b] * false[c]
            pull[b] += false[a] * false[c]
            pull[c] += false[a] * false[b]
            broken[i] = false[a] * false[b] * false[c]
        if done in ROUNDS:
            sure = (false - 0.5) ** 2
            found[np.sum(done > ROUNDS)] = broken.sum(), (broken**2).sum(), broken.max(), sure.sum()
        for literal in range(2 * atoms):
            wanted = 1 / (1 + np.exp(rate * (pull[literal] - pull[literal ^ 1])))
            false[literal] = (false[literal] + wanted) / 2
    return found


@njit(error_model="numpy")
def beliefs(clauses: np.ndarray, hypothesis: int, atoms: int, strictness: float) -> np.ndarray:
    """The like from damped belief propagation, with Bethe's estimate of the countermodels."""
    messages, false = np.ones(clauses.shape), np.empty(clauses.shape)
    found = np.empty((len(ROUNDS), 4))
    for done in range(ROUNDS[-1] + 1):
        weights, broken = np.ones(2 * atoms), np.empty(len(clauses))
        weights[hypothesis ^ 1] = 0
        for (i, slot), literal in np.ndenumerate(clauses):
            weights[literal] *= messages[i, slot]
        for (i, slot), literal in np.ndenumerate(clauses):
            against = weights[literal ^ 1] * messages[i, slot]
            false[i, slot] = weights[literal] / (weights[literal] + against)
        for i in range(len(clauses)):
            broken[i] = false[i, 0] * false[i, 1] * false[i, 2]
        if done in ROUNDS:
            totals = weights[::2] + weights[1::2]
            bethe = np.log(totals).sum() + np.log(1 - strictness * broken).sum()
            bethe -= np.log(1 - false + false * messages).sum()
            sure = np.abs(weights[::2] - weights[1::2]) / totals
            found[np.sum(done > ROUNDS)] = bethe, broken.sum(), broken.max(), sure.sum()
        for i, slot in np.ndindex(clauses.shape):
            message = 1 - strictness * false[i, slot - 1] * false[i, slot - 2]
            messages[i, slot] = (messages[i, slot] + message) / 2
    return found


def features(pairs: int, atoms: int) -> tuple[list[np.ndarray], np.ndarray]:
    """A matrix for each view, and the labels."""
    options, seeds = ThresholdOptions(Range(atoms, atoms)), seeds_at(atoms, np.arange(pairs))
    drawn = STRATEGY.sample(options, STRATEGY.vocab_size, seeds)
    literals, clause_starts, problem_starts = drawn.batch
    assert drawn.styles is not None
    fixed, soft = [], []
    for problem in range(2 * pairs):
        first, end = problem_starts[problem : problem + 2]
        signed = literals[clause_starts[first] : clause_starts[end]]
        coded = 2 * np.unique(abs(signed), return_inverse=True)[1] + (signed > 0)
        given = coded[:-1].reshape(-1, 3), coded[-1], atoms
        fixed.append([problem % 2, *structure(*given, drawn.styles[first : end - 1] % 3)])
        runs = [mean_field(*given, rate) for rate in (1.0, 3.0)]
        runs += [beliefs(*given, strictness) for strictness in (0.9, 0.999)]
        soft.append(np.hstack(runs))
    stages = [0, *(np.sum(int(view.split()[0]) >= ROUNDS) for view in VIEWS[1:])]
    views = [np.hstack([fixed, np.array(soft)[:, :end].reshape(len(soft), -1)]) for end in stages]
    return views, decide(drawn.batch, np.arange(2 * pairs)).labels


def accuracy(matrix: np.ndarray, labels: np.ndarray) -> float:
    matrix, half = scale(matrix), len(labels) // 4 * 2
    trees = HistGradientBoostingClassifier(max_iter=150, max_depth=5, early_stopping=False)
    return 100 * max(
        model.fit(matrix[:half], labels[:half]).score(matrix[half:], labels[half:])
        for model in (LogisticRegression(solver="newton-cholesky"), trees)
    )


def main(pairs: int, *tiers: int) -> None:
    for atoms in tiers:
        views, labels = features(pairs, atoms)
        for name, matrix in zip(VIEWS, views, strict=True):
            print(f"{atoms} atoms, {name}: {accuracy(matrix, labels):.1f}", flush=True)
        differences = views[1] - views[1][np.arange(len(labels)) ^ 1]
        print(f"{atoms} atoms, {VIEWS[1]}, both members: {accuracy(differences, labels):.1f}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or not all(word.isdigit() for word in sys.argv[1:]):
        sys.exit(__doc__)
    main(*map(int, sys.argv[1:]))
