"""A trio while it is being drawn: its rules, its facts, and the goals that are still open."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from ...logic.batch import Ints
from ...rng import Generator, below, shuffle
from ..trios import NONE
from . import steps
from .menus import SLOTS, Menus, Records, records
from .steps import FIRST_NEED, LETTERS, OTHER, RELATION, SCOPE, SUBJECT

INDIVIDUALS, SHARED_RELATIONS, TREES = 5, 5, 3
RELATIONS = SHARED_RELATIONS + TREES
# Symbols are numbered in this order: individuals, relations, the scope, sockets and properties.
ASKED_ABOUT = 0
"""The individual whom the hypothesis is about. If that is quantified, it stands for every K."""
SCOPE_SYMBOL = INDIVIDUALS + RELATIONS
"""The K in "every K is G" or "some K is G"."""
FIRST_SOCKET = SCOPE_SYMBOL + 1
"""An upper tree rests on a socket, into which each member plugs another lower tree's conclusion."""
FIRST_PROPERTY = FIRST_SOCKET + TREES

_ROOM = 1600
"""For a draft that overshoots its limits, which are checked only after each tree."""


class Draft(NamedTuple):
    rng: Generator
    counts: Records
    """One record: how much of each array is in use, and whether the hypothesis is quantified."""
    symbol_of: NDArray[np.int64]
    """For each letter of the step that is being added, the symbol that it stands for."""
    premises: Ints
    """Each row is a shape and its symbols. Row 0 is the hypothesis."""
    facts: Records
    links: Records
    """Facts that relate two individuals."""
    goals: Records
    """What a tree has still to prove, and then the same for each of its side branches. A goal has
    `rounds` of reasoning left, and its `miss` is made when `miss_at` are left. An upper tree ends
    in its `socket`, with the sign `end_denied` and the individual `end_who` if there is one."""
    order: Ints
    lower_conclusions: Ints


def new_draft(most_premises: int) -> Draft:
    room = most_premises + _ROOM
    return Draft(
        rng=np.empty(1, np.uint64),
        counts=records(1, "individuals properties premises facts links goals quantified"),
        symbol_of=np.zeros(len(LETTERS), np.int64),
        premises=np.zeros((3 * room, 1 + SLOTS), np.int32),
        facts=records(room, "predicate denied who"),
        links=records(room, "predicate who whom"),
        goals=records(
            room, "predicate denied who rounds miss miss_at miss_relation socket end_denied end_who"
        ),
        order=np.zeros(3 * room, np.int32),
        lower_conclusions=np.zeros(TREES, np.int32),
    )


@jit_inner
def new_property(draft: Draft) -> int:
    draft.counts[0].properties += 1
    return FIRST_PROPERTY + draft.counts[0].properties - 1  # type: ignore[no-any-return]


@jit_inner
def add_premise(draft: Draft, menus: Menus, row: int) -> None:
    """Add a premise of the menus, with symbols for its letters, unless the draft has it already."""
    new = draft.premises[draft.counts[0].premises]
    new[0] = menus.premises[row, 0]
    for slot in range(1, len(new)):
        letter = menus.premises[row, slot]
        new[slot] = NONE if letter == NONE else draft.symbol_of[letter]
    for earlier in range(draft.counts[0].premises):
        slot = 0
        while slot < len(new) and draft.premises[earlier, slot] == new[slot]:
            slot += 1
        if slot == len(new):
            return
    draft.counts[0].premises += 1


@jit_inner
def state_facts(draft: Draft, menus: Menus) -> None:
    """Turn the links and the facts into premises."""
    counts, symbol_of = draft.counts[0], draft.symbol_of
    for link in draft.links[: counts.links]:
        symbol_of[RELATION], symbol_of[SUBJECT] = link.predicate, link.who
        symbol_of[OTHER], form = link.whom, steps.LINK
        if counts.quantified and ASKED_ABOUT in (link.who, link.whom):
            form = steps.LINK_FROM_EVERY if link.who == ASKED_ABOUT else steps.LINK_TO_EVERY
        add_premise(draft, menus, form)
    for place in range(counts.facts):
        draft.order[place] = place
    shuffle(draft.rng, draft.order[: counts.facts])
    for who in range(counts.individuals):
        _state_facts_about(draft, menus, who)
    if counts.quantified:
        symbol_of[SUBJECT] = ASKED_ABOUT
        add_premise(draft, menus, steps.SOMEONE_IS_IN_SCOPE + below(draft.rng, 2))


@jit_inner
def _state_facts_about(draft: Draft, menus: Menus, who: int) -> None:
    """Put up to three facts into a sentence. The denied ones, at most two, come last."""
    draft.symbol_of[SUBJECT], properties = who, draft.symbol_of[FIRST_NEED:SCOPE]
    of_every = draft.counts[0].quantified and who == ASKED_ABOUT
    single = steps.FACT_OF_EVERY if of_every else steps.FACT
    forms = (single, steps.TWO_FACTS, steps.THREE_FACTS)
    held = denied = wanted = 0
    for number in draft.order[: draft.counts[0].facts]:
        fact = draft.facts[number]
        if fact.who != who:
            continue
        if held and (held == wanted or denied + fact.denied == 3):
            add_premise(draft, menus, forms[held - 1] + denied)
            held = denied = 0
        if not held:
            wanted = 1 + below(draft.rng, 3) if menus.joins_facts and not of_every else 1
        place = held if fact.denied else held - denied
        for later in range(held, place, -1):
            properties[later] = properties[later - 1]
        properties[place] = fact.predicate
        held, denied = held + 1, denied + fact.denied
    if held:
        add_premise(draft, menus, forms[held - 1] + denied)
