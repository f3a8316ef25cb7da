"""Trios from six random proof trees, of which three lower ones feed three upper ones.

The upper trees lead to the hypothesis, to its denial, and nowhere. One lower tree is sound. The
other two, and the third upper tree, fail by the same sort of near miss, each at a random step. The
members differ only in which lower tree feeds which upper one, so they share all their symbols.
"""

import functools
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import UsageError
from ...jit import jit, jit_inner
from ...logic.batch import Ints, lists, starts_of
from ...logic.formulas.batch import Formulas, Layout
from ...rng import Seeds, below, between
from ...rows.quick.promises import Promises
from ...rows.row_type import Column
from ...settings import MOST_PREMISES, Range, option
from ...wording.formulas.domain import Needs
from ...wording.formulas.naming import ANY_NOUN
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, each_tier
from .checks import check_rules
from .depth import depths
from .draft import (
    FIRST_PROPERTY,
    FIRST_SOCKET,
    INDIVIDUALS,
    LANES,
    RELATIONS,
    SCOPE,
    SHARED_RELATIONS,
    Draft,
    add_premise,
    new_draft,
    new_property,
    state_facts,
    write_members,
)
from .menus import (
    HYPOTHESIS,
    IDLE_HEAD,
    MOST_SYMBOLS,
    NONE,
    A,
    B,
    G,
    K,
    Menus,
    R,
    S,
    T,
    all_shapes,
    menus_for,
)
from .quick_checks import sound_rules
from .steps import FORMS, KINDS, MISSES, Form, Kind
from .trees import TREE, grow, meet, other_than, pick

_MOST_DRAFTS, _MOST_TRIES = 200, 200
_IDLE_PROPERTIES = 20
_SIDE_RULES = 2 * LANES
"""Idle rules at the lower trees' heads. Without them, a few local patterns tell many verdicts."""
_SHALLOWEST_QUANTIFIED = 3
"""A step from "every baker" to the facts, and one for each tree."""
_FIRST_QUANTIFIED = len(KINDS) + FORMS.index("universal")
_FIELDS = "kept turn miss form rounds kinds against"
_NOTES = np.dtype([(name, np.int64) for name in _FIELDS.split()])
"""Of each trio. `kinds` and `against` have a bit for each step in the two proofs."""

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
    """Without idle rules, as the next is. A draft that has more is drawn again."""
    premises: int


def _limits(options: RulesOptions) -> _Limits:
    depth = options.depth.high
    return _Limits(*options.depth, *options.distractors, 10 * depth + 8, 12 * depth + 16)


@jit_inner
def _add_hypothesis(d: Draft, m: Menus, depth: int) -> Any:
    state, form = d.state[0], pick(d, m, np.int64(HYPOTHESIS))  # type: ignore[arg-type]
    state.cast, state.scoped = between(d.rng, 3, INDIVIDUALS), form.kind >= _FIRST_QUANTIFIED
    state.properties = state.premises = state.facts = state.links = state.pending = 0
    d.values[G], d.values[B], d.values[K] = new_property(d), new_property(d), SCOPE
    d.values[S], d.values[T] = 0, other_than(d, depth * 0, depth * 0)
    add_premise(d, m, form.premises)
    for need in range(form.needs, form.needs_end):
        meet(d, m, need, np.int64(NONE), depth * 0)  # type: ignore[arg-type]
    return form


@jit_inner
def _add_trees(d: Draft, m: Menus, trees: Any, notes: Any, depth: int, limits: _Limits) -> bool:
    """Draw the hypothesis and the six trees. False if they cannot be finished within the limits."""
    state, tree, form = d.state[0], trees[0], _add_hypothesis(d, m, depth)
    rounds, goal, subject = depth - state.scoped, d.values[G], 0
    if rounds < 2:
        return False
    upper, notes.form, notes.rounds = between(d.rng, 1, rounds - 1), form.kind, rounds
    tree.end_who = NONE
    for number in range(2 * LANES):
        # The broken upper tree comes first, and sets the sign and the individual of the joint.
        lane, is_upper = (number + 2) % LANES, number < LANES
        if is_upper:
            against = below(d.rng, 2) if lane == 2 else lane
            tree.predicate, tree.denied, tree.who = goal, form.denied ^ against, subject
            tree.rounds, tree.socket = upper, FIRST_SOCKET + lane
        else:
            d.heads[lane] = tree.predicate = new_property(d)
            tree.denied, tree.who = trees[2].denied, trees[2].who
            tree.rounds, tree.socket, tree.end_who = rounds - upper, NONE, NONE
        broken = lane == 2 if is_upper else lane > 0
        tree.miss, tree.miss_at = notes.miss, between(d.rng, 1, tree.rounds) if broken else NONE
        tree.lane, state.kinds = 0 if is_upper else lane, 0
        if not grow(d, m, tree, trees[1]) or state.properties > limits.properties:
            return False
        if number == 0:
            trees[2].denied = tree.end_denied = tree.denied
            trees[2].who = tree.end_who = tree.who
            notes.kinds = notes.against = 0
        notes.kinds |= state.kinds * (lane == 0)
        notes.against |= state.kinds * (lane == is_upper)
    state_facts(d, m)
    return state.premises <= limits.premises + 1  # type: ignore[no-any-return]


@jit_inner
def _add_idle_rules(d: Draft, m: Menus, count: int) -> bool:
    """Rules that lead from the problem to a new property, or from a new property into it.

    They all hold if the even new properties are true of everyone and the odd ones of no one, so
    they change no verdict and shorten no proof. The first are the side rules.
    """
    state = d.state[0]
    first, start, end = FIRST_PROPERTY + state.properties, state.premises, state.premises + count
    idle = min(_IDLE_PROPERTIES, 4 + count // 4 * 2)
    for _ in range(_MOST_TRIES * count):
        if state.premises == end:
            break
        menu = IDLE_HEAD + below(d.rng, 2)
        if m.starts[menu] == m.starts[menu + 1]:
            continue
        rule, distinct = pick(d, m, menu), True
        for letter in range(K):
            d.values[letter] = FIRST_PROPERTY + below(d.rng, state.properties + idle)
        own, false = (G, rule.denied) if menu == IDLE_HEAD else (A, 1 - m.needs[rule.needs, 1])
        d.values[own] = first + 2 * below(d.rng, idle // 2) + false
        if state.premises - start < _SIDE_RULES:
            d.values[A + G - own] = d.heads[(state.premises - start) % LANES]
        d.values[R] = INDIVIDUALS + below(d.rng, SHARED_RELATIONS)
        d.values[T] = between(d.rng, 1, state.cast - 1)
        for letter in range(K):
            for other in range(letter):
                both = rule.letters >> letter & rule.letters >> other & 1
                distinct &= not both or d.values[letter] != d.values[other]
        if distinct:
            add_premise(d, m, rule.premises)
    return state.premises == end  # type: ignore[no-any-return]


@jit
def _draw(
    d: Draft, m: Menus, seeds: Seeds, limits: _Limits, trees: Any, out: Layout, all_notes: Any
) -> None:
    for number, seed in enumerate(seeds):
        d.rng[0], notes = seed, all_notes[number]
        depth = between(d.rng, limits.shallowest, limits.deepest)
        distractors = between(d.rng, limits.fewest_distractors, limits.most_distractors)
        for draft in range(_MOST_DRAFTS):
            if draft % 10 == 0:  # Or the near misses that are hard to place would be rare.
                notes.miss = m.misses[below(d.rng, len(m.misses))]
            if _add_trees(d, m, trees, notes, depth, limits):
                notes.kept = _add_idle_rules(d, m, _SIDE_RULES + distractors)
                break
        d.state[0].premises = d.state[0].premises if notes.kept else 1
        notes.turn = below(d.rng, LANES)
        write_members(d, out, LANES * number, notes.turn)


def _sample(options: RulesOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    limits, notes = _limits(options), np.zeros(len(seeds), _NOTES)
    most = limits.premises + _SIDE_RULES + limits.most_distractors + 1
    room = LANES * len(seeds) * most
    lengths = (room, MOST_SYMBOLS * room + 1, room + 1, LANES * len(seeds) + 1)
    out = Layout(*(np.zeros(length, np.int32) for length in lengths))
    menus = menus_for(options.constructs)
    _draw(new_draft(most), menus, seeds, limits, np.zeros(3, TREE), out, notes)
    count = out.problem_starts[-1]
    starts = out.symbol_starts[: count + 1]
    layout = Layout(out.shapes[:count], out.symbols[: starts[-1]], starts, out.problem_starts)
    formulas = Formulas(all_shapes()[0], layout, _names(limits.properties))
    entailed = LANES * np.arange(len(seeds)) + -notes["turn"] % LANES
    tiers = depths(formulas, entailed)
    # A proof that is shorter than the one drawn came about by accident, and has other steps.
    kept = (notes["kept"] > 0) & (tiers >= notes["rounds"])
    return Candidates(formulas, tiers, kept=kept, columns=_columns(notes))


@functools.cache
def _names(properties: int) -> list[str]:
    count = FIRST_PROPERTY + properties + _IDLE_PROPERTIES
    return [ANY_NOUN if symbol == SCOPE else "" for symbol in range(count)]


def _columns(notes: NDArray[Any]) -> dict[str, pa.Array]:
    turns = ((notes["turn"][:, None] + np.arange(LANES)) % LANES).ravel()
    notes = notes.repeat(LANES)
    kinds = np.choose(turns, [notes["kinds"], notes["against"], 0])
    used: Ints = kinds[:, None] >> np.arange(len(KINDS)) & 1
    return {
        "steps": lists(starts_of(used.sum(axis=1)), pa.array(KINDS).take(used.nonzero()[1])),
        "near_miss": pa.array(MISSES).take(pa.array(notes["miss"], mask=turns != 2)),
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
    idle = min(_IDLE_PROPERTIES, 4 + (_SIDE_RULES + options.distractors.high) // 4 * 2)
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
    trios=True,
    columns=COLUMNS,
    check=Promises(check_rules, sound_rules),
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
