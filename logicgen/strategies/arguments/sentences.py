"""A sentence of a draft: its form, and for each slot twice its symbol, plus 1 if it is negated."""

from ...jit import jit_inner
from ...logic.batch import Ints
from ..trios import NONE
from .draft import Draft
from .menus import SLOTS, Menus


@jit_inner
def copy(source: Ints, target: Ints) -> None:
    for place in range(1 + SLOTS):
        target[place] = source[place]


@jit_inner
def shape_of(menus: Menus, sentence: Ints) -> int:
    signs = 0
    for slot in range(SLOTS):
        signs |= (sentence[1 + slot] != NONE and sentence[1 + slot] % 2 == 1) << slot
    return menus.shapes[sentence[0], signs]  # type: ignore[no-any-return]


@jit_inner
def odds_of(draft: Draft, menus: Menus, sentence: Ints) -> float:
    shape = shape_of(menus, sentence)
    return 0.0 if shape == NONE else menus.odds[draft.counts[0].theme, shape]


@jit_inner
def is_usual(draft: Draft, menus: Menus, new: Ints, old: Ints) -> bool:
    return odds_of(draft, menus, new) > odds_of(draft, menus, old) / 4


@jit_inner
def goal_of(sentence: Ints) -> int:
    """Its newest property, or else a relation. The hypothesis's is called the goal."""
    last = NONE
    for code in sentence[1:]:
        last = max(last, code // 2)
    return last  # type: ignore[no-any-return]


@jit_inner
def replace_symbol(sentence: Ints, old: int, new: int, flip: bool) -> bool:
    """Put another symbol, and perhaps sign, in place of one. False if the sentence lacks it."""
    found = False
    for slot in range(1, 1 + SLOTS):
        if sentence[slot] // 2 == old:
            sentence[slot], found = 2 * new + (sentence[slot] + flip) % 2, True
    return found
