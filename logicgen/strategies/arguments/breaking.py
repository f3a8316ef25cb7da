"""The two edited copies of a valid argument.

Where an edit changes the form of a premise, an idle twin changes the other way, so that the counts
of words stay the same.
"""

from ...jit import jit_inner
from ...logic.batch import Ints
from ...rng import below
from ..trios import NONE
from .applying import MOST_TRIES, apply, is_said, pick, uniform
from .counterweights import add_idle, make_idle
from .draft import ASKED, CONTRADICTED, FIRST_PREMISE, OPPOSED, UNDETERMINED, Draft
from .edits import EDIT_NAMES, NEGATION, OPPOSITE_HYPOTHESIS
from .forms import ONLY_AND
from .menus import EDIT, SLOTS, Menus
from .sentences import copy, goal_of, is_usual, odds_of, replace_symbol, shape_of

_NEGATION, _OPPOSITE = map(EDIT_NAMES.index, (NEGATION, OPPOSITE_HYPOTHESIS))
_OTHER_TERM, _NEW_TERM, _HEDGED = map(EDIT_NAMES.index, ("other_term", "new_term", "hedged_fact"))
_ADDED, _DROPPED = map(EDIT_NAMES.index, ("added_part", "dropped_part"))
_NEGATED_PREMISE = 0.6
"""How often a hypothesis is contradicted by a change to the premises, where it can be."""
_GLARING, _SHORTENED, _LENGTHENED = 0.35, 0.65, 0.42
"""How often a compound hypothesis gets a new term or loses a part, and how often a fact gains one.
After only subtle flaws, a small model calls any compound that it cannot follow undetermined, and
takes a part of "A or B" for a fact. Losses and gains match, so that length tells nothing."""


@jit_inner
def _other_predicate(hedge: Ints, fact: Ints) -> int:
    return hedge[3 if hedge[1] // 2 == fact[1] // 2 else 1] // 2  # type: ignore[no-any-return]


@jit_inner
def _negate_in_premises(draft: Draft, menus: Menus, member: Ints, goal: int, mirrored: int) -> bool:
    """Give both predicates the other sign in every premise. False if that is not usual wording."""
    sounds_usual, old = True, draft.results[0]
    for at in range(FIRST_PREMISE, draft.counts[0].end):
        copy(member[at], old)
        replace_symbol(member[at], goal, goal, True)
        if mirrored not in (goal, NONE):
            replace_symbol(member[at], mirrored, mirrored, True)
        sounds_usual &= is_usual(draft, menus, member[at], old)
    return sounds_usual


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
def _break(draft: Draft, menus: Menus, tier: int, asked: int, denied: int, twinned: bool) -> int:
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
        copy(result, draft.members[UNDETERMINED, ASKED if at == asked else at])
        if twinned and at != asked and shape_of(menus, result) != shape_of(menus, old):
            copy(old, draft.results[1])
            # The other term of a hedge stays, so that the members share their pool.
            make_idle(draft, _other_predicate(result, old) if edit == _HEDGED else NONE)
            if add_idle(draft, menus):
                copy(draft.results[1], draft.members[UNDETERMINED, counts.end - 1])
        return edit  # type: ignore[no-any-return]
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _copy_argument(draft: Draft, member: Ints) -> None:
    for at in range(draft.counts[0].end):
        copy(draft.sentences[at], member[at])


@jit_inner
def add_edits(
    draft: Draft, menus: Menus, edits: Ints, tier: int, mirrored: int, twinned: bool
) -> bool:
    """The undetermined member is as likely to be an edit of either of the others."""
    rng, denied, open_ = draft.rng, draft.members[CONTRADICTED], draft.members[UNDETERMINED]
    goal, is_from_denied = goal_of(draft.sentences[ASKED]), below(rng, 2)
    _copy_argument(draft, denied)
    _copy_argument(draft, open_)
    is_outright = menus.is_outright[shape_of(menus, draft.sentences[ASKED])]
    by_premise = is_outright and uniform(rng) < _NEGATED_PREMISE
    by_premise = by_premise and _negate_in_premises(draft, menus, denied, goal, mirrored)
    asked = ASKED if by_premise else ASKED + is_from_denied
    copy(draft.sentences[asked], open_[ASKED])
    edit = _break(draft, menus, tier, asked, is_from_denied, twinned)
    edits[CONTRADICTED], edits[UNDETERMINED] = _NEGATION if by_premise else _OPPOSITE, edit
    _copy_argument(draft, denied)  # It may have gained a twin.
    if edit == NONE or not by_premise:
        copy(draft.sentences[OPPOSED], denied[ASKED])
        return edit != NONE  # type: ignore[no-any-return]
    # Another term might be one of those two, and would then change its sign as well.
    if is_from_denied and edit != _OTHER_TERM:
        by_premise = _negate_in_premises(draft, menus, open_, goal, mirrored)
    return by_premise and _negate_in_premises(draft, menus, denied, goal, mirrored)
