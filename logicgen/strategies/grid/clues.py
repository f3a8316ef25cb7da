"""The kinds of clue, and drawing one that is true of the solution and false of a rival.

A grid's values are numbered attribute by attribute. A solution gives each value its place, from 0.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from ...logic.puzzles.constraints import AT, BETWEEN, LESS, NEXT, SAME
from ...rng import Generator, below

MOST_ITEMS, MOST_ATTRIBUTES = 12, 8

# A clue's form is its truth table: bit i is set if it holds where its true parts spell i in binary.
IS, IS_NOT, EITHER, IF, EXACTLY_TWO = 0b10, 0b01, 0b0110, 0b1101, 0b01101000
ANY = -1
_PART_RELATIONS = (AT, SAME, LESS, NEXT)
# An if-then whose parts are both true is the likeliest to be needed, and one with a false "if" and
# a true "then" the least. So only these percentages of each case are kept.
_IF_KEPT = np.array([30, 0, 100, 12])
_TRIES = 400

CLUE = np.dtype(
    [
        ("form", np.int64),
        ("length", np.int64),
        ("parts", np.int64, (3, 4)),  # A relation and its x, y and z, as the search takes them.
        ("is_given", np.bool_),  # One of the clues with which every grid starts.
        ("has_rival", np.bool_),
        ("rival", np.int64, MOST_ITEMS * MOST_ATTRIBUTES),  # Places that fit all other clues.
    ]
)

# The form, the number of parts and their relation; then its weight in the usual and the hard mix.
_KINDS = np.array(
    [
        (IS, 1, AT, 1, 0),
        (IS, 1, SAME, 3, 0),
        (IS_NOT, 1, AT, 1, 0),
        (IS_NOT, 1, SAME, 2, 1),
        (IS, 1, LESS, 3, 2),
        (IS, 1, NEXT, 2, 2),
        (IS, 1, BETWEEN, 2, 3),
        (EITHER, 2, ANY, 2, 3),
        (IF, 2, ANY, 2, 1),
        (EXACTLY_TWO, 3, ANY, 1, 2),
    ]
)
USUAL_MIX, HARD_MIX = (np.repeat(_KINDS[:, :3], _KINDS[:, mix], axis=0) for mix in (3, 4))


@jit_inner
def _is_true(part: NDArray[np.int64], places: NDArray[Any]) -> bool:
    relation, x = part[0], places[part[1]]
    if relation == AT:
        return x == part[2]
    y, z = places[part[2]], places[part[3]]
    if relation == BETWEEN:
        return y < x < z or z < x < y
    return x == y if relation == SAME else x < y if relation == LESS else abs(x - y) == 1


@jit_inner
def _truths(clue: Any, places: NDArray[Any]) -> int:
    truths = 0
    for i in range(clue.length):
        truths |= _is_true(clue.parts[i], places) << i
    return truths


@jit_inner
def holds(clue: Any, places: NDArray[Any]) -> bool:
    return clue.form >> _truths(clue, places) & 1 == 1


@jit_inner
def _draw_part(rng: Generator, part: NDArray[np.int64], items: int, values: int) -> bool:
    """Draw the terms of a part's relation. False if the lists alone would settle it."""
    relation, x = part[0], below(rng, values)
    y = below(rng, items if relation == AT else values)
    z = below(rng, values) if relation == BETWEEN else 0
    part[1], part[2], part[3] = x, y, z
    if relation == SAME:
        return x // items != y // items
    return relation == AT or (x != y and (relation != BETWEEN or x != z != y))


@jit_inner
def _repeats(parts: NDArray[np.int64], last: int) -> bool:
    """Whether an earlier part is about the same two terms, as in "either a < b or b < a"."""
    relation, x, y = parts[last][0], parts[last][1], parts[last][2]
    for part in parts[:last]:
        is_turned = relation != AT and (part[1], part[2]) == (y, x)
        is_alike = is_turned or (part[1], part[2]) == (x, y)
        if is_alike and (part[0] == AT) == (relation == AT):
            return True
    return False


@jit_inner
def draw_clue(
    rng: Generator,
    clue: Any,
    mix: NDArray[np.int64],
    items: int,
    solution: NDArray[np.int64],
    rival: NDArray[np.int64],
) -> bool:
    """Try to fill in `clue`.

    Its parts are drawn blind, and all again until the whole clue fits. To decide first which parts
    are true would make "Ada drinks tea" true more often than the clue itself implies.
    """
    kind = mix[below(rng, len(mix))]
    clue.form, clue.length = kind[0], kind[1]
    for part in clue.parts[: clue.length]:
        part[0] = _PART_RELATIONS[below(rng, len(_PART_RELATIONS))] if kind[2] == ANY else kind[2]
    for _ in range(_TRIES):
        is_sound = True
        for i in range(clue.length):
            is_sound &= _draw_part(rng, clue.parts[i], items, len(solution))
            is_sound &= not _repeats(clue.parts, i)
        if clue.form == IF:
            is_sound &= below(rng, 100) < _IF_KEPT[_truths(clue, solution)]
        if is_sound and holds(clue, solution) and not holds(clue, rival):
            return True
    return False
