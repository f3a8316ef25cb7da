"""Growing one proof tree from its conclusion down to its facts, sound or with one near miss."""

from typing import Any

from ...jit import jit_inner
from ...rng import below
from ..trios import NONE
from .draft import ASKED_ABOUT, INDIVIDUALS, SHARED_RELATIONS, Draft, add_premise, new_property
from .menus import FIRST_MISS_MENU, SOUND_MENU, Menus, pick
from .steps import CONCLUSION, FIRST_NEED, OTHER, RELATION, SCOPE, SUBJECT, THIRD

WRONG_SIGN, WRONG_INDIVIDUAL, MISSING_GUARD, REVERSED_RELATION = range(4)
"""The near misses that spoil one need of a sound step, in the order of SLIPS."""

_MOST_TRIES = 300
_BRANCH_ONE_IN = 4


@jit_inner
def grow_tree(draft: Draft, menus: Menus) -> int:
    """Prove the draft's first goal, and then the side branches that this opens.

    Returns a bit for each kind of step that was used, or NONE if no step fits at some place.
    """
    kinds, number, draft.counts[0].goals = 0, 0, 1
    while number < draft.counts[0].goals:
        goal = draft.goals[number]
        while goal.rounds:
            kind = _add_step(draft, menus, goal, number == 0)
            if kind == NONE:
                return NONE
            kinds |= 1 << kind
        if goal.socket == NONE:
            _add_fact(draft, goal.predicate, goal.denied, goal.who)
        number += 1
    return kinds


@jit_inner
def _add_step(draft: Draft, menus: Menus, goal: Any, may_branch: bool) -> int:
    """Add a step that concludes the goal, and return its kind. Its first need is the new goal."""
    miss, symbol_of = goal.miss if goal.miss_at == goal.rounds else NONE, draft.symbol_of
    is_slip = WRONG_SIGN <= miss <= REVERSED_RELATION
    for _ in range(_MOST_TRIES):
        step = pick(draft.rng, menus, SOUND_MENU if miss == NONE else FIRST_MISS_MENU + miss)
        symbol_of[SUBJECT], symbol_of[OTHER] = goal.who, someone_but(draft, goal.who, NONE)
        symbol_of[THIRD] = someone_but(draft, goal.who, symbol_of[OTHER])
        spoilt = _need_to_spoil(draft, menus, step, miss) if is_slip else NONE
        if not _fits(draft, menus, step, goal) or (is_slip and spoilt == NONE):
            continue
        first_need = menus.needs[step.first_need]
        denied, who = first_need.denied, symbol_of[first_need.who]
        if spoilt == step.first_need:
            denied ^= miss == WRONG_SIGN
            who = someone_but(draft, who, NONE) if miss == WRONG_INDIVIDUAL else who
        must_meet_joint = goal.rounds == step.rounds and goal.end_who != NONE
        if must_meet_joint and (denied != goal.end_denied or who != goal.end_who):
            continue
        _state_rules(draft, menus, step, goal, miss != NONE)
        goal.predicate, goal.denied, goal.who = symbol_of[first_need.predicate], denied, who
        goal.rounds -= step.rounds
        for need in range(step.first_need + 1, step.end_need):
            slip = miss if need == spoilt else NONE
            meet_need(draft, menus.needs[need], slip, goal.rounds if may_branch else 0)
        return step.kind  # type: ignore[no-any-return]
    return NONE


@jit_inner
def someone_but(draft: Draft, one: int, another: int) -> int:
    """A random individual other than these two. A draft has at least three."""
    who = below(draft.rng, draft.counts[0].individuals)
    while who in (one, another):
        who = (who + 1) % draft.counts[0].individuals
    return who


@jit_inner
def _need_to_spoil(draft: Draft, menus: Menus, step: Any, slip: int) -> int:
    """A random need of the step, or NONE if this slip cannot spoil the one that is drawn."""
    need = step.first_need + below(draft.rng, step.end_need - step.first_need)
    is_link = menus.needs[need].predicate == RELATION
    if slip == MISSING_GUARD:
        return NONE if is_link or need == step.first_need else need
    return need if slip == WRONG_INDIVIDUAL or is_link == (slip == REVERSED_RELATION) else NONE


@jit_inner
def _fits(draft: Draft, menus: Menus, step: Any, goal: Any) -> bool:
    """Whether the step has the goal's sign, and leaves room for a near miss that is still due."""
    left = goal.rounds - step.rounds
    if step.denied != goal.denied or left < (goal.miss_at if goal.miss_at < goal.rounds else 0):
        return False
    # Members differ in one place for each socket, and only the upper trees mention the hypothesis.
    needs_own_conclusion = menus.needs[step.first_need].predicate == CONCLUSION
    if step.repeats_first_need and goal.socket != NONE and (left == 0 or needs_own_conclusion):
        return False
    # No rule can name the subject of a quantified hypothesis.
    for letter in (SUBJECT, OTHER):
        is_named = step.named_letters >> letter & 1
        if draft.counts[0].quantified and is_named and draft.symbol_of[letter] == ASKED_ABOUT:
            return False
    return True


@jit_inner
def _state_rules(draft: Draft, menus: Menus, step: Any, goal: Any, is_miss: bool) -> None:
    """Give the step new properties and a relation, and add its premises."""
    for letter in range(FIRST_NEED, SCOPE):
        if letter == FIRST_NEED and goal.socket != NONE and goal.rounds == step.rounds:
            draft.symbol_of[letter] = goal.socket
        elif step.letters >> letter & 1:
            draft.symbol_of[letter] = new_property(draft)
    # Another step's fact could make good a near miss, so that gets a relation of its own.
    relation = goal.miss_relation if is_miss else below(draft.rng, SHARED_RELATIONS)
    draft.symbol_of[CONCLUSION], draft.symbol_of[RELATION] = goal.predicate, INDIVIDUALS + relation
    for row in range(step.first_premise, step.end_premise):
        add_premise(draft, menus, row)


@jit_inner
def meet_need(draft: Draft, need: Any, slip: int, most_rounds: int) -> None:
    """Meet a need with a fact or with a short side branch, or make the slip in doing so."""
    counts, predicate = draft.counts[0], draft.symbol_of[need.predicate]
    denied, who = need.denied ^ (slip == WRONG_SIGN), draft.symbol_of[need.who]
    whom = draft.symbol_of[need.whom] if need.predicate == RELATION else NONE
    if slip == WRONG_INDIVIDUAL:
        who = someone_but(draft, who, whom)
    elif slip == REVERSED_RELATION:
        who, whom = whom, who
    elif slip == MISSING_GUARD:
        return
    if need.predicate == RELATION:
        link = draft.links[counts.links]
        link.predicate, link.who, link.whom = predicate, who, whom
        counts.links += 1
    elif most_rounds and not below(draft.rng, _BRANCH_ONE_IN):
        branch = draft.goals[counts.goals]
        branch.predicate, branch.denied, branch.who = predicate, denied, who
        branch.rounds = min(most_rounds, 2 if below(draft.rng, 4) == 0 else 1)
        branch.miss = branch.miss_at = branch.socket = branch.end_who = NONE
        counts.goals += 1
    else:
        _add_fact(draft, predicate, denied, who)


@jit_inner
def _add_fact(draft: Draft, predicate: int, denied: int, who: int) -> None:
    fact = draft.facts[draft.counts[0].facts]
    fact.predicate, fact.denied, fact.who = predicate, denied, who
    draft.counts[0].facts += 1
