"""Idle premises: random distractors, and counterweights.

The counts of "not", "some" and "or" would tell much of a verdict, as the classical rules of the
syllogism show. So a counterweight has the signs and forms that the opposite hypothesis would need.
"""

from ...jit import jit_inner
from ...rng import below
from ..trios import NONE
from .applying import MOST_TRIES, add_results, apply, new_property, pick, uniform
from .draft import ASKED, FIRST_PREMISE, FIRST_PROPERTY, INDIVIDUALS, OPPOSED, RELATIONS, Draft
from .forms import ONLY_AND
from .growing import add_step, grow
from .menus import DISTRACTOR, SLOTS, Menus
from .sentences import copy, goal_of, is_usual, odds_of, replace_symbol, shape_of

CROWD = 4
"""So many distractors blur the counts by themselves, so a counterweight serves only as a rival."""
_RIVALLED = 0.35
"""How often the counterweight of a fact is about the fact's own predicate."""
_LONGEST_SHADOW, _SHADOW_TRIES = 2, 16


@jit_inner
def _draw_distractor(draft: Draft, menus: Menus) -> bool:
    """Try to make the result a random idle premise. Those with unusual signs are rarer."""
    number = pick(draft, menus, DISTRACTOR, NONE)
    return number != NONE and apply(draft, menus, menus.rules[number]) > uniform(draft.rng) / 4


@jit_inner
def add_distractors(draft: Draft, menus: Menus, end: int) -> bool:
    counts = draft.counts[0]
    for _ in range(MOST_TRIES * (end - counts.end)):
        if counts.end == end:
            break
        if _draw_distractor(draft, menus):
            add_results(draft, 1, counts.end)
    return counts.end >= end  # type: ignore[no-any-return]


@jit_inner
def make_idle(draft: Draft, spared: int) -> None:
    """Give the first two results other predicates, the same in both, except for one."""
    first, second = draft.results[0], draft.results[1]
    draft.counts[0].new = 0
    for slot in range(1, 1 + SLOTS):
        old = new = first[slot] // 2
        if old != spared and old >= FIRST_PROPERTY:
            new = new_property(draft, old % 2 == 1)
        elif old != spared and old >= INDIVIDUALS:
            new = INDIVIDUALS + (old + 1 + below(draft.rng, RELATIONS - 1)) % RELATIONS
        draft.bound[slot] = 2 * (new - old)
    for own in range(1, 1 + SLOTS):
        for slot in range(1, 1 + SLOTS):
            if second[own] // 2 == first[slot] // 2:
                second[own] += draft.bound[slot]
                break
    for slot in range(1, 1 + SLOTS):
        first[slot] += draft.bound[slot]


@jit_inner
def add_idle(draft: Draft, menus: Menus) -> bool:
    """Add the first result, unless it has no predicate, repeats a symbol or is not allowed."""
    result = draft.results[0]
    fits = odds_of(draft, menus, result) > 0 and goal_of(result) >= INDIVIDUALS
    for slot in range(2, 1 + SLOTS):
        for other in range(1, slot):
            fits &= result[slot] == NONE or result[slot] // 2 != result[other] // 2
    return fits and add_results(draft, 1, draft.counts[0].end)


@jit_inner
def _mirror_conclusion(draft: Draft, menus: Menus, goal: int) -> bool:
    """Make the result a premise that has the goal, with the other sign. False if that is odd."""
    for premise in draft.sentences[FIRST_PREMISE : draft.counts[0].end]:
        copy(premise, draft.results[0])
        if replace_symbol(draft.results[0], goal, goal, True):
            return is_usual(draft, menus, draft.results[0], premise)
    return False


@jit_inner
def _add_disguised(draft: Draft, menus: Menus, goal: int, spared: int) -> int:
    """Add the result in other predicates. Return the one that stands for the goal, or NONE."""
    result, slot = draft.results[0], 1
    while slot < SLOTS and result[slot] // 2 != goal:
        slot += 1
    make_idle(draft, spared)
    return result[slot] // 2 if add_idle(draft, menus) else NONE  # type: ignore[no-any-return]


@jit_inner
def _add_shadow(draft: Draft, menus: Menus, goal: int, size: int) -> int:
    """Add an idle argument for the opposite hypothesis."""
    counts = draft.counts[0]
    first, properties = counts.end, counts.properties
    for _ in range(_SHADOW_TRIES):
        counts.end, counts.properties = first, properties
        copy(draft.sentences[OPPOSED], draft.results[0])
        mirrored = _add_disguised(draft, menus, goal, NONE)
        if mirrored == NONE or grow(draft, menus, first, size):
            break
    return mirrored  # type: ignore[no-any-return]


@jit_inner
def _add_compound(draft: Draft, menus: Menus) -> None:
    """Add an idle compound, such as a hypothesis that has lost a part would have behind it."""
    for _ in range(MOST_TRIES):
        if _draw_distractor(draft, menus):
            is_wide = menus.connectives[shape_of(menus, draft.results[0])] > ONLY_AND
            if is_wide and add_results(draft, 1, draft.counts[0].end):
                return


@jit_inner
def add_counterweights(draft: Draft, menus: Menus, goal: int, tier: int, count: int) -> int:
    """Return the predicate that stands in them for the goal, or NONE.

    For a fact, one mirrors the premise that concludes it, and may be a rival about the goal itself.
    """
    result, theme, spared = draft.results[0], menus.themes[draft.counts[0].theme], NONE
    is_fact = menus.is_fact[shape_of(menus, draft.sentences[ASKED])]
    if not (is_fact and _mirror_conclusion(draft, menus, goal)):
        return _add_shadow(draft, menus, goal, min(tier, _LONGEST_SHADOW))
    if count >= CROWD or uniform(draft.rng) < _RIVALLED:
        spared = goal
        if menus.is_outright[shape_of(menus, result)]:
            replace_symbol(result, 0, theme.people - 1, False)  # It is about someone else.
    mirrored = _add_disguised(draft, menus, goal, spared)
    if theme.has_compounds:
        _add_compound(draft, menus)
    elif count and mirrored != NONE:
        add_step(draft, menus, FIRST_PREMISE + tier, 1)
    return mirrored  # type: ignore[no-any-return]
