"""The checker of natural-logic rows. It shares no code, and no table, with their producer.

Two sets cut the domain into four regions, and their relation says which of those are empty.
Converse and join are worked out here from that definition alone.
"""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ...rows.relation import COLUMNS
from ...rows.relation_checks import Splits, each_row
from ...rows.row_type import Column, Failure, check_columns

STEP = pa.struct(
    [
        ("left", pa.string()),
        ("relation", pa.string()),
        ("right", pa.string()),
        ("converse", pa.bool_()),
    ]
)
NATLOG_COLUMNS = (
    *COLUMNS,
    Column("left_set", pa.list_(pa.int32()), "The entities that left denotes, numbered from 0."),
    Column("right_set", pa.list_(pa.int32()), "The entities that right denotes."),
    Column(
        "derivation",
        pa.list_(STEP),
        "In test, a shortest chain of training rows from left to right, whose relations join to "
        "the label. A step marked converse is a training row read from right to left. Else empty.",
    ),
    Column(
        "depth",
        pa.int32(),
        "The number of steps in the derivation: 1 if the row's mirror image is in train. Null "
        "outside test.",
    ),
)

# Whether anything is in: both sets, only the left, only the right, neither.
_BY_REGIONS = {
    (True, False, False, True): "equivalence",
    (True, False, True, True): "entailment",
    (True, True, False, True): "reverse_entailment",
    (False, True, True, False): "negation",
    (False, True, True, True): "alternation",
    (True, True, True, False): "cover",
    (True, True, True, True): "independence",
}
_CONVERSE = {name: _BY_REGIONS[b, r, l, n] for (b, l, r, n), name in _BY_REGIONS.items()}  # noqa: E741

Facts = Mapping[tuple[str, str], str]


def check_natlog(
    splits: Splits, labels: Sequence[str], terms: int, entities: int
) -> Iterator[Failure]:
    """Recompute each relation from the sets, replay each derivation, and look for shorter ones."""
    if wrong := check_columns(next(iter(splits.values())).schema, NATLOG_COLUMNS):
        yield from wrong
        return
    number = {f"t{term}": term for term in range(terms)}
    failures = list(_check_labels(splits, labels, number, frozenset(range(entities))))
    yield from failures
    counts = {split: table.num_rows for split, table in splits.items()}
    if sum(counts.values()) != terms**2 or counts.get("train") != terms**2 // 2:
        yield Failure("counts", f"there must be {terms**2:,} rows, half in train, not {counts}")
    if failures or "train" not in splits:
        return  # Nothing sound follows from false premises.
    train = each_row({"train": splits["train"]}, "left", "label", "right")
    facts = {(left, right): labels[label] for _, left, label, right in train}
    shortest = _shortest_chains(facts, number)
    columns = ("left", "label", "right", "derivation", "depth")
    for place, left, label, right, steps, depth in each_row(splits, *columns):
        least = int(shortest[number[left], number[right]])
        if place[0] == "test":
            if fault := _replay(steps or [], left, labels[label], right, facts):
                yield Failure("derivation", fault, *place)
            elif not depth == len(steps) == least:
                found = f"depth is {depth}, with {len(steps)} steps, and the shortest has {least}"
                yield Failure("depth", found, *place)
        elif steps != [] or depth is not None:
            yield Failure("derivation", "only rows of test have a derivation or a depth", *place)
        elif place[0] != "train" and (least or place[0] != "test_unprovable"):
            yield Failure(
                "split", f"it belongs in {'test' if least else 'test_unprovable'}", *place
            )


def _relation(left: frozenset[Any], right: frozenset[Any], domain: frozenset[Any]) -> str | None:
    """None if either set is empty or everything."""
    regions = (bool(left & right), bool(left - right), bool(right - left), left | right != domain)
    return _BY_REGIONS.get(regions)


@functools.cache
def _joins() -> dict[tuple[str, str], str]:
    """Three sets cut the domain into eight regions: try every way to leave some of them empty."""
    outcomes: dict[tuple[Any, Any], set[Any]] = {}
    for inhabited in itertools.product((False, True), repeat=8):
        domain = frozenset(itertools.compress(range(8), inhabited))
        a, b, c = (frozenset(region for region in domain if region & bit) for bit in (1, 2, 4))
        premises = _relation(a, b, domain), _relation(b, c, domain)
        if all(premises):
            outcomes.setdefault(premises, set()).add(_relation(a, c, domain))
    return {premises: found.pop() for premises, found in outcomes.items() if len(found) == 1}


def _check_labels(
    splits: Splits, labels: Sequence[str], number: Mapping[str, int], domain: frozenset[int]
) -> Iterator[Failure]:
    meanings: dict[str, tuple[list[int], frozenset[int]]] = {}
    columns = ("label", "left", "right", "left_set", "right_set")
    for place, label, left, right, left_set, right_set in each_row(splits, *columns):
        for term, members in ((left, left_set), (right, right_set)):
            if term not in meanings and term in number and members and set(members) < domain:
                meanings[term] = members, frozenset(members)
            if term not in meanings:
                yield Failure("sets", f"{term} = {members} is no term of this world", *place)
                break
            if members != meanings[term][0]:
                found = f"{term} is {members} here, and {meanings[term][0]} in an earlier row"
                yield Failure("sets", found, *place)
                break
        else:
            true = _relation(meanings[left][1], meanings[right][1], domain)
            if labels[label] != true:
                yield Failure("label", f"the sets give {true}, not {labels[label]}", *place)


def _replay(steps: Sequence[Any], left: str, label: str, right: str, facts: Facts) -> str | None:
    """What is wrong with a derivation, if anything."""
    reached, proved = left, "equivalence"
    for index, step in enumerate(steps):
        if step is None or step["left"] != reached:
            return f"step {index} does not start at {reached}"
        if step["converse"]:
            stated = _CONVERSE.get(facts.get((step["right"], reached), ""))
        else:
            stated = facts.get((reached, step["right"]))
        if stated is None or stated != step["relation"]:
            return f"step {index} is not a row of train"
        if (proved, stated) not in _joins():
            return f"nothing follows from {proved} and {stated}, at step {index}"
        reached, proved = step["right"], _joins()[proved, stated]
    if not steps or (proved, reached) != (label, right):
        return f"it does not prove {left} {label} {right}"
    return None


def _shortest_chains(facts: Facts, number: Mapping[str, int]) -> np.ndarray:
    """For each pair, the fewest training rows that prove its relation, or 0.

    Round k multiplies matrices to find all that k rows prove: what k − 1 do, and one row more.
    """
    shape = (len(number), len(number))
    stated = {name: np.zeros(shape, np.float32) for name in _CONVERSE}
    for (left, right), name in facts.items():
        stated[name][number[left], number[right]] = 1
        stated[_CONVERSE[name]][number[right], number[left]] = 1
    shortest = np.zeros(shape, np.int32)
    newest = {name: matrix > 0 for name, matrix in stated.items()}
    for length in itertools.count(1):
        newest = {name: found & (shortest == 0) for name, found in newest.items()}
        for found in newest.values():
            shortest[found] = length
        if shortest.all() or not (shortest == length).any():
            break
        longer = {name: np.zeros(shape, bool) for name in stated}
        for (first, second), joined in _joins().items():
            longer[joined] |= newest[first] @ stated[second] > 0
        newest = longer
    return shortest
