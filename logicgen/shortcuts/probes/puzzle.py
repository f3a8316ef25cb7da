"""Probes that guess each part of a puzzle's solution, without ever trying one guess on another.

An option is a name with one of the values that it may have: 0 or 1, or its numbers. Each probe is
a view of every option, from which trees learn how likely the option is to be true.
"""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...rows.puzzle_formulas import Tree, read, unknowns_in
from ...tasks.puzzle import NAME_IN_FORMULA

Floats = NDArray[np.float64]

_SIGNS = ("", *"¬∧∨→↔⊕#=≠≥≤∈<+", "next", "between")
_LEAST_CHANCE = 1e-4


class Options(NamedTuple):
    """Those of one puzzle. The options of a name lie together."""

    owners: NDArray[np.intp]
    """For each option, the number of its name."""
    values: NDArray[np.int64]
    is_true: NDArray[np.bool_]
    views: dict[str, NDArray[np.float32]]


def options_of(formulas: Sequence[str], solution: Sequence[str]) -> Options:
    """It raises ValueError for a formula that cannot be read."""
    unknowns, atoms = unknowns_in(map(read, formulas)), set(solution)
    ranges = {name: numbers or range(2) for name, numbers in unknowns.items()}
    places = {name: place for place, name in enumerate(ranges)}
    # Each array is by name and value, and is cut down to the options at the end.
    shape = len(ranges), max(each.stop for each in ranges.values())
    is_option, is_true = np.zeros((2, *shape), np.bool_)
    for name, place in places.items():
        is_option[place, ranges[name]] = True
        for value in ranges[name]:
            is_true[place, value] = f"{name} = {value}" in atoms
        if unknowns[name] is None:
            is_true[place, int(name in atoms)] = True

    # The first index is 0 for the sentences that start with the name, and 1 for its other mentions.
    signs, fits = np.zeros((2, len(ranges), len(_SIGNS))), np.zeros((2, *shape))
    together, first_seen = np.zeros((len(ranges), len(ranges))), np.ones(len(ranges))
    for number, formula in enumerate(formulas):
        if formula.startswith("{") or not (names := NAME_IN_FORMULA.findall(formula)):
            continue
        slots = list(dict.fromkeys(names))
        form = NAME_IN_FORMULA.sub(lambda name: f"n{slots.index(name[0])}", formula)  # noqa: B023
        counts, chances = _looks(form, tuple(ranges[name] for name in slots))
        own = [places[name] for name in slots]
        for slot, (place, name) in enumerate(zip(own, slots, strict=True)):
            signs[min(slot, 1), place] += counts
            fits[min(slot, 1), place, ranges[name]] += chances[slot]
        together[np.ix_(own, own)] += 1 - np.eye(len(own))
        first_seen[own] = np.minimum(first_seen[own], number / len(formulas))

    owners, values = np.nonzero(is_option)
    beliefs = np.exp(fits.sum(axis=0)) * is_option + 1e-300
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    together /= together.sum(axis=1, keepdims=True).clip(min=1)
    near, far = together @ beliefs, together @ together @ beliefs
    own_sentence = [signs[0][owners], fits[0][is_option]]
    mentions = [signs[1][owners], first_seen[owners]]
    views = {
        "own sentence": own_sentence,
        "counts of mentions": mentions,
        "mentioned together": [near[is_option], far[is_option]],
        "each sentence alone": [*own_sentence, *mentions, beliefs[is_option]],
    }
    always = [values, is_option.sum(axis=1)[owners], np.full(len(owners), len(ranges))]
    stacked = {n: np.column_stack([*always, *v]).astype(np.float32) for n, v in views.items()}
    return Options(owners, values, is_true[is_option], stacked)


@functools.lru_cache(maxsize=1 << 14)
def _looks(form: str, ranges: tuple[range, ...]) -> tuple[list[int], list[Floats]]:
    """A formula's count of each sign, and for each name the log-odds that it gives each value.

    The count of the empty sign is 1, so that it counts mentions.
    """
    tree, slots = read(form), {f"n{slot}": own for slot, own in enumerate(ranges)}
    found = []
    for name, own in slots.items():
        chances = [_chance(tree, slots | {name: range(value, value + 1)}) for value in own]
        floored = np.maximum(chances, _LEAST_CHANCE)
        found.append(np.log(floored / floored.mean()))
    return [form.count(sign) if sign else 1 for sign in _SIGNS], found


def _chance(tree: Tree, ranges: Mapping[str, range]) -> float:
    """That the formula is true if each mention of a name gets a value at random."""
    kind, first, *rest = tree
    if kind == "name":
        return sum(ranges[first]) / len(ranges[first])
    if kind == "test":
        return _chance_of_test(first, tuple(ranges[name] for name in rest))
    counts = [1.0]
    for true in (_chance(part, ranges) for part in rest):
        counts = [
            same * (1 - true) + one * true for one, same in itertools.pairwise([0, *counts, 0])
        ]
    return sum(itertools.compress(counts, first))


@functools.lru_cache(maxsize=1 << 14)
def _chance_of_test(test: Callable[..., bool], ranges: tuple[range, ...]) -> float:
    return float(np.mean(list(itertools.starmap(test, itertools.product(*ranges)))))
