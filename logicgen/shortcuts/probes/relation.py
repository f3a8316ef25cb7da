"""Cheap solvers for relation rows: how far the training rows go without any learned embedding.

A probe gives a label for each held-out row, or UNDECIDED.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from ...logic.natural_logic import NO_RELATION, RELATIONS, close

UNDECIDED = NO_RELATION
CLOSURE = "transitive closure"

Pair = tuple[str, str]
Facts = Mapping[Pair, int]
Probe = Callable[[str, str], int]


def pairs_of(table: pa.Table) -> list[Pair]:
    return list(zip(table["left"].to_pylist(), table["right"].to_pylist(), strict=True))


def fit_probes(train: pa.Table, labels: Sequence[str]) -> dict[str, Probe]:
    """The probes by name. There is a closure only for relations whose rules we know."""
    facts = dict(zip(pairs_of(train), train["label"].to_pylist(), strict=True))
    majority = int(np.bincount(train["label"].to_numpy()).argmax())
    by_left = _commonest((left, label) for (left, _), label in facts.items())
    by_right = _commonest((right, label) for (_, right), label in facts.items())
    probes: dict[str, Probe] = {
        "majority": lambda left, right: majority,
        "left only": lambda left, right: by_left.get(left, UNDECIDED),
        "right only": lambda left, right: by_right.get(right, UNDECIDED),
        "naive Bayes": _naive_bayes(facts, len(labels)),
        "look-up": _look_up(facts),
    }
    if tuple(labels) == RELATIONS:
        probes[CLOSURE] = _join_closure(facts)
    elif set(labels) == {"hypernym", "hyponym", "coordinate"}:
        probes[CLOSURE] = _taxonomy_closure(facts, labels)
    return probes


def _commonest(votes: Iterable[tuple[object, int]]) -> dict[object, int]:
    """For each key, the label that it most often comes with; the lowest, if there is a tie."""
    ranked = sorted(Counter(votes).items(), key=lambda vote: (vote[1], -vote[0][1]))
    return {key: label for (key, label), _ in ranked}


def _naive_bayes(facts: Facts, labels: int) -> Probe:
    """Add up what each term says by itself, such as that "animal" is mostly the more general."""
    prior = np.ones(labels)
    counts: list[dict[str, np.ndarray]] = [defaultdict(lambda: np.zeros(labels)) for _ in range(2)]
    for (left, right), label in facts.items():
        prior[label] += 1
        counts[0][left][label] += 1
        counts[1][right][label] += 1
    prior /= prior.sum()

    def probe(left: str, right: str) -> int:
        # P(label | left) P(label | right) / P(label), with one row's worth of the prior added.
        return int(((counts[0][left] + prior) * (counts[1][right] + prior) / prior).argmax())

    return probe


def _look_up(facts: Facts) -> Probe:
    """Find the pair or its mirror image in training, from which each converse is learnt too."""
    converse = _commonest(
        (label, facts[b, a]) for (a, b), label in facts.items() if (b, a) in facts
    )

    def probe(left: str, right: str) -> int:
        return facts.get((left, right), converse.get(facts.get((right, left)), UNDECIDED))

    return probe


def _join_closure(facts: Facts) -> Probe:
    number = {term: i for i, term in enumerate(sorted({term for pair in facts for term in pair}))}
    rows = np.array([(number[a], label, number[b]) for (a, b), label in facts.items()])
    proved = close(len(number), *rows.T).relation

    def probe(left: str, right: str) -> int:
        known = left in number and right in number
        return int(proved[number[left], number[right]]) if known else UNDECIDED

    return probe


def _taxonomy_closure(facts: Facts, labels: Sequence[str]) -> Probe:
    """Follow chains of hyponyms, or else of siblings, which mislead if a term has two parents."""
    hypernym, hyponym, coordinate = map(labels.index, ("hypernym", "hyponym", "coordinate"))
    upward, sideways = defaultdict(set), defaultdict(set)
    for (left, right), label in facts.items():
        if label == coordinate:
            sideways[left].add(right)
            sideways[right].add(left)
        elif label == hyponym:
            upward[left].add(right)
        else:
            upward[right].add(left)

    def probe(left: str, right: str) -> int:
        if _reaches(upward, left, right):
            return hyponym
        if _reaches(upward, right, left):
            return hypernym
        return coordinate if _reaches(sideways, left, right) else UNDECIDED

    return probe


def _reaches(links: Mapping[str, set[str]], start: str, goal: str) -> bool:
    seen, newest = {start}, {start}
    while newest and goal not in newest:
        newest = {further for term in newest for further in links.get(term, ())} - seen
        seen |= newest
    return goal in newest
