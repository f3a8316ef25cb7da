"""Trios from six random proof trees, of which three lower ones feed three upper ones.

The upper trees lead to the hypothesis, to its denial, and nowhere. One lower tree is sound. The
other two, and the third upper tree, fail by the same sort of near miss, each at a random step. The
members differ only in which lower tree feeds which upper one, so they share all their symbols. The
sound lower tree decides the verdict: it is that of the upper tree which it feeds.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import UsageError
from ...jit import jit, jit_inner
from ...logic.batch import Ints, lists, starts_of
from ...logic.formulas.batch import Formulas, Layout
from ...rng import Seeds, below, between
from ...rows.row_type import Column
from ...settings import MOST_PREMISES, Range, option
from ...wording.formulas.domain import Needs
from ...wording.formulas.naming import ANY_NOUN
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, each_tier
from .checks import check_rules
from .depth import depths
from .draft import (
    ASKED_ABOUT,
    FIRST_PROPERTY,
    FIRST_SOCKET,
    INDIVIDUALS,
    RELATIONS,
    SCOPE_SYMBOL,
    SHARED_RELATIONS,
    TREES,
    Draft,
    add_premise,
    new_draft,
    new_layout,
    new_property,
    state_facts,
    trimmed,
    write_members,
)
from .menus import (
    HYPOTHESIS_MENU,
    IDLE_IF_MENU,
    IDLE_THEN_MENU,
    MOST_SYMBOLS,
    NONE,
    Menus,
    Records,
    all_shapes,
    menus_for,
    pick,
    records,
)
from .steps import (
    CONCLUSION,
    FIRST_NEED,
    FORMS,
    GUARD,
    KINDS,
    MISSES,
    OTHER,
    RELATION,
    SCOPE,
    SUBJECT,
    Form,
    Kind,
)
from .trees import grow_tree, meet_need, someone_but

_TO_HYPOTHESIS, _TO_DENIAL, _TO_NOWHERE = range(TREES)
"""The upper trees."""
_SOUND = 0
"""The sound one among the lower trees."""
_MOST_DRAFTS, _MOST_TRIES = 200, 200
_IDLE_PROPERTIES = 20
_SIDE_RULES = 2 * TREES
"""Idle rules about the lower trees' conclusions. They hide some local patterns."""
_SHALLOWEST_QUANTIFIED = 3
"""One step leads from "every baker" to the facts, and each tree takes another."""
_FIRST_QUANTIFIED = len(KINDS) + FORMS.index("universal")
_NOTES = "kept first_fed miss form rounds proof_kinds disproof_kinds"
"""What is noted of each trio, for its columns. The last two have a bit for each kind of step."""

COLUMNS = (
    Column(
        "steps",
        pa.list_(pa.string()),
        "The kinds of step in the proof that was drawn for the hypothesis, or for its denial if "
        "the row is contradicted. Empty if it is undetermined.",
    ),
    Column(
        "near_miss",
        pa.string(),
        "For an undetermined row, the sort of flaw that stops each of its would-be proofs. Null "
        "for the others.",
    ),
    Column("hypothesis_form", pa.string(), f"One of {', '.join(FORMS)}."),
)


@dataclass(frozen=True)
class RulesOptions:
    depth: Range = option(Range(2, 8), "Steps on the longest path of a proof.", least=2, most=32)
    distractors: Range = option(
        Range(0, 0), "Irrelevant premises to add to a problem.", least=0, most=MOST_PREMISES
    )
    constructs: tuple[Literal[Kind, Form], ...] = option(
        (*KINDS, *FORMS), "A kind of step or of hypothesis to use. Repeat the flag for more."
    )

    def __post_init__(self) -> None:
        if not self.constructs:
            raise UsageError(
                f"--constructs names nothing. Choose from: {', '.join(KINDS + FORMS)}."
            )
        # The options name the random stream, so their order and repeats must not count.
        kinds = tuple(kind for kind in KINDS if kind in self.constructs) or KINDS
        forms = tuple(form for form in FORMS if form in self.constructs) or FORMS[:1]
        object.__setattr__(self, "constructs", kinds + forms)


class _Limits(NamedTuple):
    shallowest: int
    deepest: int
    fewest_distractors: int
    most_distractors: int
    properties: int
    """This limit and the next do not count idle rules. A draft that has more is drawn again."""
    premises: int


def _limits(options: RulesOptions) -> _Limits:
    depth = options.depth.high
    return _Limits(*options.depth, *options.distractors, 10 * depth + 8, 12 * depth + 16)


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
def _add_trees(draft: Draft, menus: Menus, notes: Any, depth: int, limits: _Limits) -> bool:
    """Draw the hypothesis and the six trees. False if they cannot be finished within the limits."""
    counts, goal, form = draft.counts[0], draft.goals[0], _add_hypothesis(draft, menus)
    rounds, asked = depth - counts.quantified, draft.symbol_of[CONCLUSION]
    if rounds < 2:
        return False
    upper_rounds = between(draft.rng, 1, rounds - 1)
    notes.form, notes.rounds = form.kind, rounds
    goal.miss, goal.miss_relation, goal.end_who = notes.miss, SHARED_RELATIONS, NONE
    # Every upper tree must end with the sign and the individual with which the first one ends.
    for tree in (_TO_NOWHERE, _TO_HYPOTHESIS, _TO_DENIAL):
        against = below(draft.rng, 2) if tree == _TO_NOWHERE else int(tree == _TO_DENIAL)
        goal.predicate, goal.denied, goal.who = asked, form.denied ^ against, ASKED_ABOUT
        goal.rounds, goal.socket = upper_rounds, FIRST_SOCKET + tree
        goal.miss_at = between(draft.rng, 1, goal.rounds) if tree == _TO_NOWHERE else NONE
        kinds = grow_tree(draft, menus)
        if kinds == NONE or counts.properties > limits.properties:
            return False
        if tree == _TO_NOWHERE:
            goal.end_denied, goal.end_who = goal.denied, goal.who
        elif tree == _TO_HYPOTHESIS:
            notes.proof_kinds = kinds
        else:
            notes.disproof_kinds = kinds
    joint_denied, joint_who = goal.end_denied, goal.end_who
    goal.socket = goal.end_who = NONE
    for tree in (2, _SOUND, 1):
        goal.predicate = draft.lower_conclusions[tree] = new_property(draft)
        goal.denied, goal.who, goal.rounds = joint_denied, joint_who, rounds - upper_rounds
        goal.miss_at = NONE if tree == _SOUND else between(draft.rng, 1, goal.rounds)
        goal.miss_relation = SHARED_RELATIONS + tree
        kinds = grow_tree(draft, menus)
        if kinds == NONE or counts.properties > limits.properties:
            return False
        if tree == _SOUND:
            notes.proof_kinds |= kinds
            notes.disproof_kinds |= kinds
    state_facts(draft, menus)
    return counts.premises <= limits.premises + 1  # type: ignore[no-any-return]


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
        if added < _SIDE_RULES:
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


def _idle_properties(idle_rules: int) -> int:
    return min(_IDLE_PROPERTIES, 4 + idle_rules // 4 * 2)


_idle_count = jit_inner(_idle_properties)


@jit
def _draw_trios(
    draft: Draft, menus: Menus, seeds: Seeds, limits: _Limits, out: Layout, all_notes: Records
) -> None:
    for number, seed in enumerate(seeds):
        draft.rng[0], notes = seed, all_notes[number]
        depth = between(draft.rng, limits.shallowest, limits.deepest)
        distractors = between(draft.rng, limits.fewest_distractors, limits.most_distractors)
        for attempt in range(_MOST_DRAFTS):
            # A near miss gets ten attempts, or those that are hard to place would be rare.
            if attempt % 10 == 0:
                notes.miss = menus.misses[below(draft.rng, len(menus.misses))]
            if _add_trees(draft, menus, notes, depth, limits):
                notes.kept = _add_idle_rules(draft, menus, _SIDE_RULES + distractors)
                break
        if not notes.kept:
            draft.counts[0].premises = 1  # Only the hypothesis is written.
        notes.first_fed = below(draft.rng, TREES)
        write_members(draft, out, TREES * number, notes.first_fed)


def _sample(options: RulesOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    limits, notes = _limits(options), records(len(seeds), _NOTES)
    most_lines = limits.premises + _SIDE_RULES + limits.most_distractors + 1
    out = new_layout(TREES * len(seeds), most_lines, MOST_SYMBOLS)
    _draw_trios(new_draft(most_lines), menus_for(options.constructs), seeds, limits, out, notes)
    names = [""] * (FIRST_PROPERTY + limits.properties + _IDLE_PROPERTIES)
    names[SCOPE_SYMBOL] = ANY_NOUN
    formulas = Formulas(all_shapes()[0], trimmed(out), names)
    # For each row, the upper tree that the sound lower one feeds.
    fed = ((notes["first_fed"][:, None] + np.arange(TREES)) % TREES).ravel()
    tiers = depths(formulas, np.flatnonzero(fed == _TO_HYPOTHESIS))
    # A proof that is shorter than the one drawn came about by accident, and has other steps.
    kept = (notes["kept"] > 0) & (tiers >= notes["rounds"])
    return Candidates(formulas, tiers, kept=kept, columns=_columns(notes.repeat(TREES), fed))


def _columns(notes: Records, fed: Ints) -> dict[str, pa.Array]:
    kinds = np.choose(fed, [notes["proof_kinds"], notes["disproof_kinds"], 0])
    used: Ints = kinds[:, None] >> np.arange(len(KINDS)) & 1
    return {
        "steps": lists(starts_of(used.sum(axis=1)), pa.array(KINDS).take(used.nonzero()[1])),
        "near_miss": pa.array(MISSES).take(pa.array(notes["miss"], mask=fed != _TO_NOWHERE)),
        "hypothesis_form": pa.array((*KINDS, *FORMS)).take(notes["form"]),
    }


def _validate(options: RulesOptions, vocab_size: int) -> None:
    premises = _limits(options).premises + _SIDE_RULES
    if premises + options.distractors.high > MOST_PREMISES:
        raise UsageError(
            f"--depth {options.depth} takes up to {premises} premises, and a problem may "
            f"have {MOST_PREMISES:,}. Pass --distractors {MOST_PREMISES - premises} or less."
        )
    if options.depth.low < _SHALLOWEST_QUANTIFIED and not {*FORMS[:2]} & {*options.constructs}:
        raise UsageError(
            f"A universal or existential hypothesis takes at least {_SHALLOWEST_QUANTIFIED} steps. "
            f"Start --depth at {_SHALLOWEST_QUANTIFIED}, or add --constructs literal."
        )


def _needs(options: RulesOptions) -> Needs:
    relational = {"relation", "inverse_relation", "some"} & set(options.constructs)
    idle = _idle_properties(_SIDE_RULES + options.distractors.high)
    properties = _limits(options).properties + 1 + idle
    return Needs(INDIVIDUALS, 0, properties, RELATIONS * bool(relational))


STRATEGY = Strategy(
    name="rules",
    summary="First-order rules in English, in trios that differ only in where their proofs lead.",
    options=RulesOptions,
    sample=_sample,
    longest=lambda options: MOST_SYMBOLS,
    language="formulas",
    validate=_validate,
    needs=_needs,
    strata=lambda options, pool: each_tier(options.depth, [(0, 0, 1)]),
    members=3,
    columns=COLUMNS,
    check=check_rules,
    sizes=(90_000, 9_000, 9_000),
    citations=(LOGICGEN,),
    notes=(
        "Each trio is made of six random proof trees. Three upper trees lead to the hypothesis, to "
        "its denial and nowhere, and three lower trees feed them, of which one is sound. The rest "
        "fail by a near miss, such as a fact about the wrong individual. The members differ in "
        "which lower tree feeds which upper one. Six side rules at those joints prove nothing.",
        "A trio's tier is the number of steps on the longest path of its entailed member's proof. "
        "The columns verdict, core, proof, countermodel_atoms, steps and near_miss give the label "
        "away.",
        "Limitations: the sentences come from a small grammar, and the proofs need no search.",
    ),
    known_shortcuts=(
        "This is varied data for training, and for finding which check a model skips. It is not "
        "proof against shortcuts: each broken proof fails at one step, so a solver that looks only "
        "at neighbouring steps, or skips a kind of check, can be right on many rows."
    ),
)
