"""The compiled drawing of a trio: a valid argument, idle premises, and two edited copies.

Nothing here knows any logic. It only follows the menus, and the solver then judges the result.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...rng import Seeds, below, next_word
from ...wording.formulas.choosing import MANNERS
from ..trios import MEMBERS, NONE, new_lines
from .applying import MOST_TRIES, choose, uniform
from .breaking import add_edits
from .counterweights import CROWD, add_counterweights, add_distractors
from .draft import ASKED, ENTAILED, FIRST_PREMISE, GRANTED, Draft, new_draft
from .growing import add_hypothesis, grow, shows_construct
from .menus import SLOTS, Menus
from .sentences import copy, goal_of, shape_of

_IN_MANNER = 0.08
"""How often a sentence that can say "only" or "unless" does so, outside their own themes."""
_WEIGHTED_IN_CROWD = 0.4


class Limits(NamedTuple):
    tier_shares: NDArray[np.float64]
    """From tier 0."""
    fewest_distractors: int
    most_distractors: int
    properties: int
    counterweights: bool


class Trios(NamedTuple):
    lines: Ints
    """By trio, member and place. The last place holds the hypothesis."""
    styles: NDArray[np.uint32]
    """By trio and place, as is the next."""
    needed: NDArray[np.bool_]
    edits: Ints
    """By trio and member."""
    themes: Ints
    """NONE where the draw failed."""


def draw_trios(menus: Menus, limits: Limits, seeds: Seeds) -> Trios:
    places = len(limits.tier_shares) + limits.most_distractors + 4
    out = Trios(
        lines=new_lines(len(seeds), places, SLOTS),
        styles=np.zeros((len(seeds), places), np.uint32),
        needed=np.zeros((len(seeds), places), np.bool_),
        edits=np.zeros((len(seeds), MEMBERS), np.int32),
        themes=np.full(len(seeds), NONE, np.int32),
    )
    _draw_all(new_draft(places, limits.properties), menus, limits, seeds, out)
    return out


@jit_inner
def _draw(draft: Draft, menus: Menus, limits: Limits, edits: Ints, tier: int) -> bool:
    rng, theme = draft.rng, menus.themes[draft.counts[0].theme]
    copy(draft.sentences[ASKED], draft.sentences[FIRST_PREMISE])
    if not grow(draft, menus, FIRST_PREMISE, tier):
        return False
    goal = goal_of(draft.sentences[ASKED])
    spread = 1 + limits.most_distractors - limits.fewest_distractors
    clutter = theme.least_clutter + (theme.most_clutter - theme.least_clutter) * uniform(rng)
    count = limits.fewest_distractors + int(spread * clutter)
    is_evened = limits.counterweights and theme.most_clutter > 0
    is_weighted = is_evened and (count < CROWD or uniform(rng) < _WEIGHTED_IN_CROWD)
    mirrored = add_counterweights(draft, menus, goal, tier, count) if is_weighted else NONE
    draft.counts[0].favourite = goal
    is_filled = add_distractors(draft, menus, FIRST_PREMISE + tier + is_weighted + count)
    draft.counts[0].favourite = NONE
    if draft.sentences[GRANTED, 0] != NONE:
        copy(draft.sentences[GRANTED], draft.sentences[draft.counts[0].end])
        draft.counts[0].end += 1
    return is_filled and add_edits(draft, menus, edits, tier, mirrored, is_evened)


@jit_inner
def _free_place(lines: Ints, skipped: int) -> int:
    """The first place that is still free, after skipping so many of them."""
    for place in range(len(lines)):
        skipped -= lines[place, 0] == NONE
        if skipped < 0:
            break
    return place


@jit_inner
def _write(draft: Draft, menus: Menus, out: Trios, trio: int, tier: int) -> None:
    """Write the members with their premises in one random order."""
    counts, rng, lines = draft.counts[0], draft.rng, out.lines[trio]
    has_manner = menus.themes[counts.theme].manner
    shown = shows_construct(draft, menus, FIRST_PREMISE, tier) if has_manner else NONE
    for at in range(counts.end):
        if ASKED < at < FIRST_PREMISE:
            continue
        place = lines.shape[1] - 1
        if at != ASKED:
            place = _free_place(lines[ENTAILED], below(rng, counts.end - at))
        for member in range(MEMBERS):
            lines[member, place, 0] = shape_of(menus, draft.members[member, at])
            for slot in range(1, 1 + SLOTS):
                lines[member, place, slot] = draft.members[member, at, slot] // 2
        manner = menus.manners[lines[ENTAILED, place, 0]] * (
            at == shown or uniform(rng) < _IN_MANNER
        )
        out.styles[trio, place] = np.int64(next_word(rng) >> np.uint64(34)) * MANNERS + manner
        out.needed[trio, place] = FIRST_PREMISE <= at < FIRST_PREMISE + tier


@jit
def _draw_all(draft: Draft, menus: Menus, limits: Limits, seeds: Seeds, out: Trios) -> None:
    for trio, seed in enumerate(seeds):
        draft.rng[0] = seed
        tier = choose(draft.rng, limits.tier_shares)
        draft.counts[0].favourite = NONE
        draft.counts[0].theme = choose(draft.rng, menus.shares[min(tier, len(menus.shares)) - 1])
        own = NONE
        for attempt in range(4 * MOST_TRIES):
            # A hypothesis gets many attempts, or those that are hard to prove would be rare.
            if own == NONE or attempt % MOST_TRIES == 0:
                own = draft.counts[0].properties if add_hypothesis(draft, menus) else NONE
            draft.counts[0].properties = own
            if own != NONE and _draw(draft, menus, limits, out.edits[trio], tier):
                _write(draft, menus, out, trio, tier)
                out.themes[trio] = draft.counts[0].theme
                break
