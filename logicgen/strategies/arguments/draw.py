"""The compiled drawing of a trio: a valid argument, idle premises, and two edited copies.

Nothing here knows any logic. It only follows the menus, and the solver then judges the result.

The counts of "not", "some" and "or" would tell much of a verdict, as the classical rules of the
syllogism show. So an idle counterweight has the signs and form that the opposite hypothesis would
need. And where an edit changes the form of a premise, an idle twin changes the other way.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...rng import Seeds, below, next_word
from ...wording.formulas.choosing import MANNERS
from .draft import (
    ASKED,
    FIRST_PREMISE,
    FIRST_PROPERTY,
    GRANTED,
    INDIVIDUALS,
    MOST_TRIES,
    OPPOSED,
    RELATIONS,
    Draft,
    add_results,
    apply,
    choose,
    copy,
    is_said,
    new_draft,
    new_property,
    odds_of,
    pick,
    shape_of,
    uniform,
)
from .edits import EDIT_NAMES, NEGATION, OPPOSITE_HYPOTHESIS
from .forms import ONLY_AND
from .menus import DISTRACTOR, EDIT, HYPOTHESIS, NONE, SLOTS, STEP, Menus

ENTAILED, CONTRADICTED, UNDETERMINED = range(3)

_NEGATION, _OPPOSITE = map(EDIT_NAMES.index, (NEGATION, OPPOSITE_HYPOTHESIS))
_OTHER_TERM, _NEW_TERM, _HEDGED = map(EDIT_NAMES.index, ("other_term", "new_term", "hedged_fact"))
_ADDED, _DROPPED = map(EDIT_NAMES.index, ("added_part", "dropped_part"))
_ZERO, _ONE = np.arange(2)
# How often each of these happens, where it can.
_RESTATED, _RIVALLED, _IN_MANNER, _NEGATED_PREMISE = 0.3, 0.35, 0.08, 0.6
_GLARING, _SHORTENED, _LENGTHENED = 0.35, 0.65, 0.42
"""How often a compound hypothesis gets a new term or loses a part, and how often a fact gains one.
After only subtle flaws, a small model calls any compound that it cannot follow undetermined, and
takes a part of "A or B" for a fact. Losses and gains match, so that length tells nothing."""
_LONGEST_SHADOW, _SHADOW_TRIES = np.int64(2), 16
_CROWD, _WEIGHTED_IN_CROWD = 4, 0.4
"""So many distractors blur the counts by themselves, so a counterweight serves only as a rival."""


class Limits(NamedTuple):
    tier_shares: NDArray[np.float64]
    """From tier 0."""
    fewest_distractors: int
    most_distractors: int
    properties: int
    counterweights: bool


class Trios(NamedTuple):
    lines: Ints
    """By trio, member and place: a shape, and its symbols. NONE fills what is not used.

    The last place holds the hypothesis.
    """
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
        lines=np.full((len(seeds), 3, places, 1 + SLOTS), NONE, np.int32),
        styles=np.zeros((len(seeds), places), np.uint32),
        needed=np.zeros((len(seeds), places), np.bool_),
        edits=np.zeros((len(seeds), 3), np.int32),
        themes=np.full(len(seeds), NONE, np.int32),
    )
    draft = new_draft(places, limits.properties)
    members = np.zeros((3, *draft.sentences.shape), np.int32)
    _draw_all(draft._replace(sentences=members[ENTAILED]), members, menus, limits, seeds, out)
    return out


@jit_inner
def _add_hypothesis(draft: Draft, menus: Menus) -> bool:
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
def _add_step(draft: Draft, menus: Menus, at: int, most: int) -> bool:
    """Try to replace a premise by what it follows from, with at most so many more."""
    number = pick(draft, menus, STEP, at)
    if number == NONE:
        return False
    rule = menus.rules[number]
    count = rule.end - rule.first
    fits = count <= most + 1 and apply(draft, menus, rule) > uniform(draft.rng) / 2
    return fits and add_results(draft, count, at)


@jit_inner
def _grow(draft: Draft, menus: Menus, first: int, size: int) -> bool:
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
        if _add_step(draft, menus, at, room) and size == 1:
            break
    return counts.end == first + size and _shows_construct(draft, menus, first, size) != NONE


@jit_inner
def _add_distractors(draft: Draft, menus: Menus, end: int) -> bool:
    counts = draft.counts[0]
    for _ in range(MOST_TRIES * (end - counts.end)):
        if counts.end == end:
            break
        number = pick(draft, menus, DISTRACTOR, NONE)
        if number != NONE and apply(draft, menus, menus.rules[number]) > uniform(draft.rng) / 4:
            add_results(draft, _ONE, counts.end)
    return counts.end >= end  # type: ignore[no-any-return]


@jit_inner
def _last_predicate(sentence: Ints) -> int:
    """Its newest property, or else a relation. The hypothesis's is called the goal."""
    last = NONE
    for code in sentence[1:]:
        last = max(last, code // 2)
    return last  # type: ignore[no-any-return]


@jit_inner
def _other_predicate(hedge: Ints, fact: Ints) -> int:
    return hedge[3 if hedge[1] // 2 == fact[1] // 2 else 1] // 2  # type: ignore[no-any-return]


@jit_inner
def _replace(sentence: Ints, old: int, new: int, flip: int) -> bool:
    """Put another symbol, and perhaps sign, in place of one. False if the sentence lacks it."""
    found = False
    for slot in range(1, 1 + SLOTS):
        if sentence[slot] // 2 == old:
            sentence[slot], found = 2 * new + (sentence[slot] + flip) % 2, True
    return found


@jit_inner
def _make_idle(draft: Draft, spared: int) -> None:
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
def _mirror_conclusion(draft: Draft, menus: Menus, goal: int) -> bool:
    """Make the result a premise that has the goal, with the other sign. False if that is odd."""
    for premise in draft.sentences[FIRST_PREMISE : draft.counts[0].end]:
        copy(premise, draft.results[0])
        if _replace(draft.results[0], goal, goal, _ONE):
            return _is_usual(draft, menus, draft.results[0], premise)
    return False


@jit_inner
def _is_usual(draft: Draft, menus: Menus, new: Ints, old: Ints) -> bool:
    return odds_of(draft, menus, new) > odds_of(draft, menus, old) / 4


@jit_inner
def _add_disguised(draft: Draft, menus: Menus, goal: int, spared: int) -> int:
    """Add the result in other predicates. Return the one that stands for the goal, or NONE."""
    result, slot = draft.results[0], 1
    while slot < SLOTS and result[slot] // 2 != goal:
        slot += 1
    _make_idle(draft, spared)
    return result[slot] // 2 if _add_idle(draft, menus) else NONE  # type: ignore[no-any-return]


@jit_inner
def _add_shadow(draft: Draft, menus: Menus, goal: int, size: int) -> int:
    """Add an idle argument for the opposite hypothesis."""
    counts = draft.counts[0]
    first, properties = counts.end, counts.properties
    for _ in range(_SHADOW_TRIES):
        counts.end, counts.properties = first, properties
        copy(draft.sentences[OPPOSED], draft.results[0])
        mirrored = _add_disguised(draft, menus, goal, NONE)
        if mirrored == NONE or _grow(draft, menus, first, size):
            break
    return mirrored  # type: ignore[no-any-return]


@jit_inner
def _add_compound(draft: Draft, menus: Menus) -> None:
    """Add an idle compound, such as a hypothesis that has lost a part would have behind it."""
    for _ in range(MOST_TRIES):
        number = pick(draft, menus, DISTRACTOR, NONE)
        if number != NONE and apply(draft, menus, menus.rules[number]) > uniform(draft.rng) / 4:
            is_wide = menus.connectives[shape_of(menus, draft.results[0])] > ONLY_AND
            if is_wide and add_results(draft, _ONE, draft.counts[0].end):
                return


@jit_inner
def _add_counterweights(draft: Draft, menus: Menus, goal: int, tier: int, count: int) -> int:
    """Return the predicate that stands in them for the goal, or NONE.

    For a fact, one mirrors the premise that concludes it, and may be a rival about the goal itself.
    """
    result, theme, spared = draft.results[0], menus.themes[draft.counts[0].theme], NONE
    is_fact = menus.is_fact[shape_of(menus, draft.sentences[ASKED])]
    if not (is_fact and _mirror_conclusion(draft, menus, goal)):
        return _add_shadow(draft, menus, goal, min(tier, _LONGEST_SHADOW))  # type: ignore[no-any-return]
    if count >= _CROWD or uniform(draft.rng) < _RIVALLED:
        spared = goal
        if menus.is_outright[shape_of(menus, result)]:
            _replace(result, _ZERO, theme.people - 1, _ZERO)
    mirrored = _add_disguised(draft, menus, goal, spared)
    if theme.has_compounds:
        _add_compound(draft, menus)
    elif count and mirrored != NONE:
        _add_step(draft, menus, FIRST_PREMISE + tier, _ONE)
    return mirrored  # type: ignore[no-any-return]


@jit_inner
def _add_idle(draft: Draft, menus: Menus) -> bool:
    """Add the first result, unless it has no predicate, repeats a symbol or is not allowed."""
    result = draft.results[0]
    fits = odds_of(draft, menus, result) > 0 and _last_predicate(result) >= INDIVIDUALS
    for slot in range(2, 1 + SLOTS):
        for other in range(1, slot):
            fits &= result[slot] == NONE or result[slot] // 2 != result[other] // 2
    return fits and add_results(draft, _ONE, draft.counts[0].end)


@jit_inner
def _negate_in_premises(draft: Draft, menus: Menus, member: Ints, goal: int, mirrored: int) -> bool:
    """Give both predicates the other sign in every premise. False if that is not usual wording."""
    is_usual, old = True, draft.results[0]
    for at in range(FIRST_PREMISE, draft.counts[0].end):
        copy(member[at], old)
        _replace(member[at], goal, goal, _ONE)
        if mirrored not in (goal, NONE):
            _replace(member[at], mirrored, mirrored, _ONE)
        is_usual &= _is_usual(draft, menus, member[at], old)
    return is_usual


@jit_inner
def _plain_edit(draft: Draft, menus: Menus) -> int:
    """One of the edits that are made only to a hypothesis, or NONE."""
    counts, shape = draft.counts[0], shape_of(menus, draft.sentences[ASKED])
    has_room, edit = counts.properties < draft.most_properties, NONE
    if menus.connectives[shape] not in (0, ONLY_AND) and uniform(draft.rng) < _SHORTENED:
        edit = _DROPPED
    elif menus.connectives[shape]:
        edit = _NEW_TERM if has_room and uniform(draft.rng) < _GLARING else NONE
    elif menus.is_fact[shape] and menus.themes[counts.theme].has_compounds:
        edit = _ADDED if has_room and uniform(draft.rng) < _LENGTHENED else NONE
    return edit  # type: ignore[no-any-return]


@jit_inner
def _break(
    draft: Draft, menus: Menus, members: Ints, tier: int, asked: int, denied: int, twinned: bool
) -> int:
    """Edit the hypothesis or a premise that is needed. Return the edit's number, or NONE."""
    rng, result, counts = draft.rng, draft.results[0], draft.counts[0]
    wanted = _plain_edit(draft, menus)
    for _ in range(MOST_TRIES):
        is_asked = wanted != NONE or uniform(rng) < menus.themes[counts.theme].questioned
        at = asked if is_asked else FIRST_PREMISE + below(rng, tier)
        number, old = pick(draft, menus, EDIT, at), draft.sentences[at]
        if number == NONE:
            continue
        edit = menus.rules[number].edit
        is_plain = edit in (_NEW_TERM, _ADDED, _DROPPED)
        if wanted != (edit if is_plain else NONE) or (is_asked and edit == _HEDGED):
            continue
        if not apply(draft, menus, menus.rules[number]):
            continue
        # "And" reopens what was proved, and the other connectives what was disproved.
        if edit == _ADDED and denied == (menus.connectives[shape_of(menus, result)] == ONLY_AND):
            continue
        for slot in range(1, 1 + SLOTS if edit in (_OTHER_TERM, _NEW_TERM) else 1):
            result[slot] += old[slot] % 2 - result[slot] % 2  # The term keeps the old one's sign.
        # Edits that make a sentence less usual are rarer.
        least = 0.0 if is_plain or edit == _HEDGED else uniform(rng) * odds_of(draft, menus, old)
        if odds_of(draft, menus, result) <= least or (edit != _NEGATION and is_said(draft, result)):
            continue
        copy(result, members[UNDETERMINED, ASKED if at == asked else at])
        if twinned and at != asked and shape_of(menus, result) != shape_of(menus, old):
            copy(old, draft.results[1])
            # The other term of a hedge stays, so that the members share their pool.
            _make_idle(draft, _other_predicate(result, old) if edit == _HEDGED else NONE)
            if _add_idle(draft, menus):
                copy(draft.results[1], members[UNDETERMINED, counts.end - 1])
        return edit  # type: ignore[no-any-return]
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _copy_argument(draft: Draft, member: Ints) -> None:
    for at in range(draft.counts[0].end):
        copy(draft.sentences[at], member[at])


@jit_inner
def _draw(
    draft: Draft, members: Ints, menus: Menus, limits: Limits, edits: Ints, tier: int
) -> bool:
    rng, theme = draft.rng, menus.themes[draft.counts[0].theme]
    copy(draft.sentences[ASKED], draft.sentences[FIRST_PREMISE])
    if not _grow(draft, menus, FIRST_PREMISE, tier):
        return False
    goal = _last_predicate(draft.sentences[ASKED])
    spread = 1 + limits.most_distractors - limits.fewest_distractors
    clutter = theme.least_clutter + (theme.most_clutter - theme.least_clutter) * uniform(rng)
    count = limits.fewest_distractors + int(spread * clutter)
    is_evened = limits.counterweights and theme.most_clutter > 0
    is_weighted = is_evened and (count < _CROWD or uniform(rng) < _WEIGHTED_IN_CROWD)
    mirrored = _add_counterweights(draft, menus, goal, tier, count) if is_weighted else NONE
    draft.counts[0].favourite = goal
    is_filled = _add_distractors(draft, menus, FIRST_PREMISE + tier + is_weighted + count)
    draft.counts[0].favourite = NONE
    if draft.sentences[GRANTED, 0] != NONE:
        copy(draft.sentences[GRANTED], draft.sentences[draft.counts[0].end])
        draft.counts[0].end += 1
    return is_filled and _add_edits(draft, members, menus, edits, tier, mirrored, is_evened)


@jit_inner
def _add_edits(
    draft: Draft, members: Ints, menus: Menus, edits: Ints, tier: int, mirrored: int, twinned: bool
) -> bool:
    """The undetermined member is as likely to be an edit of either of the others."""
    rng, denied, open_ = draft.rng, members[CONTRADICTED], members[UNDETERMINED]
    goal, is_from_denied = _last_predicate(draft.sentences[ASKED]), below(rng, 2)
    _copy_argument(draft, denied)
    _copy_argument(draft, open_)
    is_outright = menus.is_outright[shape_of(menus, draft.sentences[ASKED])]
    by_premise = is_outright and uniform(rng) < _NEGATED_PREMISE
    by_premise = by_premise and _negate_in_premises(draft, menus, denied, goal, mirrored)
    asked = ASKED if by_premise else ASKED + is_from_denied
    copy(draft.sentences[asked], open_[ASKED])
    edit = _break(draft, menus, members, tier, asked, is_from_denied, twinned)
    edits[CONTRADICTED], edits[UNDETERMINED] = _NEGATION if by_premise else _OPPOSITE, edit
    _copy_argument(draft, denied)  # It may have gained a twin.
    if edit == NONE or not by_premise:
        copy(draft.sentences[OPPOSED], denied[ASKED])
        return edit != NONE  # type: ignore[no-any-return]
    # Another term might be one of those two, and would then change its sign as well.
    if is_from_denied and edit != _OTHER_TERM:
        by_premise = _negate_in_premises(draft, menus, open_, goal, mirrored)
    return by_premise and _negate_in_premises(draft, menus, denied, goal, mirrored)


@jit_inner
def _shows_construct(draft: Draft, menus: Menus, first: int, size: int) -> int:
    """The place of one of these premises that shows the theme's construct, or NONE."""
    for at in range(first, first + size):
        if menus.shows[draft.counts[0].theme, shape_of(menus, draft.sentences[at])]:
            return at
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _free_place(lines: Ints, skipped: int) -> int:
    """The first place that is still free, after skipping so many of them."""
    for place in range(len(lines)):
        skipped -= lines[place, 0] == NONE
        if skipped < 0:
            break
    return place


@jit_inner
def _write(draft: Draft, members: Ints, menus: Menus, out: Trios, trio: int, tier: int) -> None:
    """Write the members with their premises in one random order."""
    counts, rng, lines = draft.counts[0], draft.rng, out.lines[trio]
    has_manner = menus.themes[counts.theme].manner
    shown = _shows_construct(draft, menus, FIRST_PREMISE, tier) if has_manner else NONE
    for at in range(counts.end):
        if ASKED < at < FIRST_PREMISE:
            continue
        place = lines.shape[1] - 1
        if at != ASKED:
            place = _free_place(lines[ENTAILED], below(rng, counts.end - at))
        for member in range(3):
            lines[member, place, 0] = shape_of(menus, members[member, at])
            for slot in range(1, 1 + SLOTS):
                lines[member, place, slot] = members[member, at, slot] // 2
        manner = menus.manners[lines[ENTAILED, place, 0]] * (
            at == shown or uniform(rng) < _IN_MANNER
        )
        out.styles[trio, place] = np.int64(next_word(rng) >> np.uint64(34)) * MANNERS + manner
        out.needed[trio, place] = FIRST_PREMISE <= at < FIRST_PREMISE + tier


@jit
def _draw_all(
    draft: Draft, members: Ints, menus: Menus, limits: Limits, seeds: Seeds, out: Trios
) -> None:
    for trio, seed in enumerate(seeds):
        draft.rng[0] = seed
        tier = choose(draft.rng, limits.tier_shares)
        draft.counts[0].favourite = NONE
        draft.counts[0].theme = choose(draft.rng, menus.shares[min(tier, len(menus.shares)) - 1])
        own = NONE
        for attempt in range(4 * MOST_TRIES):
            # A hypothesis gets many attempts, or those that are hard to prove would be rare.
            if own == NONE or attempt % MOST_TRIES == 0:
                own = draft.counts[0].properties if _add_hypothesis(draft, menus) else NONE
            draft.counts[0].properties = own
            if own != NONE and _draw(draft, members, menus, limits, out.edits[trio], tier):
                _write(draft, members, menus, out, trio, tier)
                out.themes[trio] = draft.counts[0].theme
                break
