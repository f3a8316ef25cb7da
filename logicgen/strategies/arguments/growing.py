"""A valid argument, grown backwards from its hypothesis by the steps of the menus."""

from ...jit import jit_inner
from ...rng import below
from ..trios import NONE
from .applying import MOST_TRIES, add_results, apply, pick, uniform
from .draft import ASKED, GRANTED, OPPOSED, Draft
from .menus import HYPOTHESIS, STEP, Menus
from .sentences import copy, shape_of

_RESTATED = 0.3
"""How often an argument of one premise only restates it."""


@jit_inner
def add_hypothesis(draft: Draft, menus: Menus) -> bool:
    counts = draft.counts[0]
    counts.properties = 0
    number = pick(draft, menus, HYPOTHESIS, NONE)
    if number == NONE or not apply(draft, menus, menus.rules[number]):
        return False
    counts.properties = counts.new
    copy(draft.results[0], draft.sentences[ASKED])
    copy(draft.results[1], draft.sentences[OPPOSED])
    copy(draft.results[2], draft.sentences[GRANTED])
    if menus.rules[number].end - menus.rules[number].first == 2:
        draft.sentences[GRANTED, 0] = NONE
    return True


@jit_inner
def add_step(draft: Draft, menus: Menus, at: int, most: int) -> bool:
    """Try to replace a premise by what it follows from, with at most so many more."""
    number = pick(draft, menus, STEP, at)
    if number == NONE:
        return False
    rule = menus.rules[number]
    count = rule.end - rule.first
    fits = count <= most + 1 and apply(draft, menus, rule) > uniform(draft.rng) / 2
    return fits and add_results(draft, count, at)


@jit_inner
def shows_construct(draft: Draft, menus: Menus, first: int, size: int) -> int:
    """The place of one of these premises that shows the theme's construct, or NONE."""
    for at in range(first, first + size):
        if menus.shows[draft.counts[0].theme, shape_of(menus, draft.sentences[at])]:
            return at
    return NONE  # type: ignore[no-any-return]


@jit_inner
def grow(draft: Draft, menus: Menus, first: int, size: int) -> bool:
    """Go back from the claim at `first` to so many premises, of which one shows the construct."""
    counts, rng = draft.counts[0], draft.rng
    counts.end = first + 1
    spare = 1 + size // 2 if size > 1 else 12 * (uniform(rng) > _RESTATED)
    for _ in range(MOST_TRIES * size):
        room = first + size - counts.end
        if not room and not spare:
            break
        spare -= not room
        at = first + below(rng, counts.end - first)
        if add_step(draft, menus, at, room) and size == 1:
            break
    return counts.end == first + size and shows_construct(draft, menus, first, size) != NONE
