"""Trios from six random proof trees, of which three lower ones feed three upper ones.

The upper trees lead to the hypothesis, to its denial, and nowhere. One lower tree is sound. The
other two, and the third upper tree, fail by the same sort of near miss, each at a random step. The
members differ only in which lower tree feeds which upper one, so they share all their symbols. The
sound lower tree decides the verdict: it is that of the upper tree which it feeds.
"""

from typing import Any, NamedTuple

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...rng import Seeds, below, between, shuffle
from ..trios import NONE, new_lines
from .draft import (
    ASKED_ABOUT,
    FIRST_PROPERTY,
    FIRST_SOCKET,
    INDIVIDUALS,
    SCOPE_SYMBOL,
    SHARED_RELATIONS,
    TREES,
    Draft,
    add_premise,
    new_draft,
    new_property,
    state_facts,
)
from .menus import HYPOTHESIS_MENU, IDLE_IF_MENU, IDLE_THEN_MENU, SLOTS, Menus, pick, records
from .steps import CONCLUSION, FIRST_NEED, FORMS, GUARD, KINDS, OTHER, RELATION, SCOPE, SUBJECT
from .trees import grow_tree, meet_need, someone_but

TO_HYPOTHESIS, TO_DENIAL, TO_NOWHERE = range(TREES)
"""The upper trees."""
SIDE_RULES = 2 * TREES
"""Idle rules about the lower trees' conclusions. They hide some local patterns."""

_SOUND = 0
"""The sound one among the lower trees."""
_MOST_DRAFTS, _MOST_TRIES, _MOST_IDLE_PROPERTIES = 200, 200, 20
_FIRST_QUANTIFIED = len(KINDS) + FORMS.index("universal")


class Limits(NamedTuple):
    shallowest: int
    deepest: int
    fewest_distractors: int
    most_distractors: int
    properties: int
    """This limit and the next do not count idle rules. A draft that has more is drawn again."""
    premises: int


def draw_trios(menus: Menus, limits: Limits, seeds: Seeds) -> tuple[Ints, Any]:
    """The lines of a trio for each seed, and a record of notes on it.

    The two notes on kinds have a bit for each kind of step. In the first member, the sound lower
    tree feeds the upper tree `first_fed`, and in each further member it feeds the next.
    """
    places = limits.premises + SIDE_RULES + limits.most_distractors + 1
    lines = new_lines(len(seeds), places, SLOTS)
    notes = records(len(seeds), "kept first_fed miss form rounds proof_kinds disproof_kinds")
    _draw_all(new_draft(places), menus, limits, seeds, lines, notes)
    return lines, notes


@jit_inner
def _add_hypothesis(draft: Draft, menus: Menus) -> Any:
    """Start the draft again, with a hypothesis and the facts that it needs. Return its form."""
    counts, symbol_of = draft.counts[0], draft.symbol_of
    form = pick(draft.rng, menus, HYPOTHESIS_MENU)
    counts.individuals = between(draft.rng, 3, INDIVIDUALS)
    counts.quantified = form.kind >= _FIRST_QUANTIFIED
    counts.properties = counts.premises = counts.facts = counts.links = 0
    symbol_of[CONCLUSION], symbol_of[GUARD] = new_property(draft), new_property(draft)
    symbol_of[SUBJECT], symbol_of[OTHER] = ASKED_ABOUT, someone_but(draft, ASKED_ABOUT, NONE)
    symbol_of[SCOPE] = SCOPE_SYMBOL
    add_premise(draft, menus, form.first_premise)
    for need in menus.needs[form.first_need : form.end_need]:
        meet_need(draft, need, NONE, 0)
    return form


@jit_inner
def _add_upper_trees(draft: Draft, menus: Menus, limits: Limits, notes: Any, form: Any) -> int:
    """Return the rounds that each of them takes, or NONE if they cannot be finished."""
    goal, asked = draft.goals[0], draft.symbol_of[CONCLUSION]
    rounds = between(draft.rng, 1, notes.rounds - 1)
    goal.miss, goal.miss_relation, goal.end_who = notes.miss, SHARED_RELATIONS, NONE
    # Every upper tree must end with the sign and the individual with which the first one ends.
    for tree in (TO_NOWHERE, TO_HYPOTHESIS, TO_DENIAL):
        against = below(draft.rng, 2) if tree == TO_NOWHERE else int(tree == TO_DENIAL)
        goal.predicate, goal.denied, goal.who = asked, form.denied ^ against, ASKED_ABOUT
        goal.rounds, goal.socket = rounds, FIRST_SOCKET + tree
        goal.miss_at = between(draft.rng, 1, rounds) if tree == TO_NOWHERE else NONE
        kinds = grow_tree(draft, menus)
        if kinds == NONE or draft.counts[0].properties > limits.properties:
            return NONE
        if tree == TO_NOWHERE:
            goal.end_denied, goal.end_who = goal.denied, goal.who
        elif tree == TO_HYPOTHESIS:
            notes.proof_kinds = kinds
        else:
            notes.disproof_kinds = kinds
    return rounds


@jit_inner
def _add_lower_trees(draft: Draft, menus: Menus, limits: Limits, notes: Any, rounds: int) -> bool:
    """Each concludes a property of its own, with the sign and individual that a socket needs."""
    goal = draft.goals[0]
    denied, who = goal.end_denied, goal.end_who
    goal.socket = goal.end_who = NONE
    for tree in (2, _SOUND, 1):
        goal.predicate = draft.lower_conclusions[tree] = new_property(draft)
        goal.denied, goal.who, goal.rounds = denied, who, rounds
        goal.miss_at = NONE if tree == _SOUND else between(draft.rng, 1, rounds)
        goal.miss_relation = SHARED_RELATIONS + tree
        kinds = grow_tree(draft, menus)
        if kinds == NONE or draft.counts[0].properties > limits.properties:
            return False
        if tree == _SOUND:
            notes.proof_kinds |= kinds
            notes.disproof_kinds |= kinds
    return True


@jit_inner
def _add_proofs(draft: Draft, menus: Menus, limits: Limits, notes: Any, depth: int) -> bool:
    """Draw the hypothesis and the six trees. False if they cannot be finished within the limits."""
    form = _add_hypothesis(draft, menus)
    if depth - draft.counts[0].quantified < 2:
        return False
    notes.form, notes.rounds = form.kind, depth - draft.counts[0].quantified
    upper = _add_upper_trees(draft, menus, limits, notes, form)
    if upper == NONE or not _add_lower_trees(draft, menus, limits, notes, notes.rounds - upper):
        return False
    state_facts(draft, menus)
    return draft.counts[0].premises <= limits.premises + 1  # type: ignore[no-any-return]


@jit_inner
def _add_idle_rules(draft: Draft, menus: Menus, count: int) -> bool:
    """Add rules that lead from the problem to a new property, or from a new property into it.

    They all hold if the even new properties are true of everyone and the odd ones of no one, so
    they change no verdict and shorten no proof. The first are the side rules.
    """
    counts, symbol_of, rng = draft.counts[0], draft.symbol_of, draft.rng
    first_idle, start = FIRST_PROPERTY + counts.properties, counts.premises
    idle = _idle_count(count)
    for _ in range(_MOST_TRIES * count):
        added = counts.premises - start
        if added == count:
            break
        menu = IDLE_IF_MENU if below(rng, 2) else IDLE_THEN_MENU
        if menus.starts[menu] == menus.starts[menu + 1]:
            continue
        rule = pick(rng, menus, menu)
        for letter in range(SCOPE):
            symbol_of[letter] = FIRST_PROPERTY + below(rng, counts.properties + idle)
        idle_end, other_end, is_false = CONCLUSION, FIRST_NEED, rule.denied
        if menu == IDLE_IF_MENU:
            idle_end, other_end = other_end, idle_end
            is_false = 1 - menus.needs[rule.first_need].denied
        symbol_of[idle_end] = first_idle + 2 * below(rng, idle // 2) + is_false
        if added < SIDE_RULES:
            symbol_of[other_end] = draft.lower_conclusions[added % TREES]
        symbol_of[RELATION] = INDIVIDUALS + below(rng, SHARED_RELATIONS)
        symbol_of[OTHER] = between(rng, 1, counts.individuals - 1)
        repeats_a_property = False
        for letter in range(SCOPE):
            for other in range(letter):
                uses_both = rule.letters >> letter & rule.letters >> other & 1
                repeats_a_property |= uses_both == 1 and symbol_of[letter] == symbol_of[other]
        if not repeats_a_property:
            add_premise(draft, menus, rule.first_premise)
    return counts.premises - start == count  # type: ignore[no-any-return]


def idle_properties(idle_rules: int) -> int:
    return min(_MOST_IDLE_PROPERTIES, 4 + idle_rules // 4 * 2)


_idle_count = jit_inner(idle_properties)


@jit_inner
def _write_members(draft: Draft, members: Ints, first_fed: int) -> None:
    """Put the premises in one random order, and plug a lower tree's conclusion into each socket."""
    count = draft.counts[0].premises
    for place in range(count):
        draft.order[place] = (place + 1) % count
    shuffle(draft.rng, draft.order[: count - 1])
    for member in range(TREES):
        fed = first_fed + member
        for place in range(count):
            for slot, number in enumerate(draft.premises[draft.order[place]]):
                if slot and FIRST_SOCKET <= number < FIRST_PROPERTY:
                    number = draft.lower_conclusions[(number - FIRST_SOCKET - fed) % TREES]
                members[member, place, slot] = number


@jit
def _draw_all(
    draft: Draft, menus: Menus, limits: Limits, seeds: Seeds, lines: Ints, all_notes: Any
) -> None:
    for number, seed in enumerate(seeds):
        draft.rng[0], notes = seed, all_notes[number]
        depth = between(draft.rng, limits.shallowest, limits.deepest)
        distractors = between(draft.rng, limits.fewest_distractors, limits.most_distractors)
        for attempt in range(_MOST_DRAFTS):
            # A near miss gets ten attempts, or those that are hard to place would be rare.
            if attempt % 10 == 0:
                notes.miss = menus.misses[below(draft.rng, len(menus.misses))]
            if _add_proofs(draft, menus, limits, notes, depth):
                notes.kept = _add_idle_rules(draft, menus, SIDE_RULES + distractors)
                break
        if not notes.kept:
            draft.counts[0].premises = 1  # Only the hypothesis is written.
        notes.first_fed = below(draft.rng, TREES)
        _write_members(draft, lines[number], notes.first_fed)
