"""Trios in which nothing is broken, and the verdict depends on every step of one long chain.

A course takes the hypothesis's subject to one of three lanes. Above it, a Latin square of lanes and
three guards leads to the hypothesis, to its denial or nowhere. The members differ in one premise:
which of the three guards the subject has.

Each rule A → G has a true sibling A → ¬G′, about another lane. Only the signs tell G from G′. The
lanes of a level are as likely to be the lack of properties, so the next layer may need either G or
¬G′, and only the direction of its "if" tells which. Each rule is as likely to be contraposed, or
its direction would tell its signs. No rule has "or" or ↔, since those have no direction to read.
"""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...logic.formulas.batch import Shapes
from ...logic.formulas.tree import shape_of
from ...rng import Generator, Seeds, below, between, shuffle
from ...settings import Range, option
from ...wording.formulas.domain import Needs
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, each_tier, screen_by_tier
from ..trios import NONE, formulas_of, new_lines, parse_all
from . import courses
from .checks import check_relay
from .courses import BACKWARDS, INDIVIDUALS, LANES, RELATIONS, SWITCH, Course
from .relay_probes import PARTIAL_REASONERS, SHORTCUTS

_FACTS = (
    "G(s)",
    "¬G(s)",
    "R(s, t)",
    "A(s) ∧ ¬B(s) ∧ ¬C(s)",
    "¬A(s) ∧ B(s) ∧ ¬C(s)",
    "¬A(s) ∧ ¬B(s) ∧ C(s)",
)
_HAS, _LACKS, _LINK, _FIRST_OF_THREE = range(4)
_RULES = (
    "∀x (∃y (R(y, x) ∧ {}A(y)) → {}G(x))",
    "∀x (∃y (R(x, y) ∧ {}A(y)) → {}G(x))",
    "∀x ({}A(x) → {}G(x))",
    "∀x (B(x) ∧ {}A(x) → {}G(x))",
)
"""One for each kind of layer, with room for two signs."""
_FIRST_RULE = len(_FACTS)
_FIRST_PROPERTY = INDIVIDUALS + RELATIONS
_SLOTS = 4
_SUBJECT = 0


@dataclass(frozen=True)
class RelayOptions:
    depth: Range = option(Range(8, 16), "Rules in the proof's chain.", least=4, most=64)


class _Draft(NamedTuple):
    """The premises that the members share. A literal is twice its symbol, plus 1 if denied."""

    rng: Generator
    premises: Ints
    """Each is a line, as `trios` describes it."""
    used: Ints
    """One number: the lines that are written."""


@functools.cache
def _shapes() -> Shapes:
    signs = list(itertools.product(("", "¬"), repeat=2))
    texts = [*_FACTS, *(rule.format(*each) for rule in _RULES for each in signs)]
    return Shapes([shape_of(formula)[0] for formula in parse_all(";".join(texts))], (_HAS, _LACKS))


@jit_inner
def _add(draft: _Draft, shape: int, first: int, second: int, third: int) -> None:
    row = draft.premises[draft.used[0]]
    row[0], row[1], row[2], row[3], row[4] = shape, first, second, third, NONE
    draft.used[0] += 1


@jit_inner
def _add_rule(draft: _Draft, kind: int, relation_or_guard: int, given: int, gives: int) -> None:
    if below(draft.rng, 2):
        kind, given, gives = 1 - kind if kind <= BACKWARDS else kind, gives ^ 1, given ^ 1
    shape = _FIRST_RULE + 4 * kind + 2 * (given & 1) + (gives & 1)
    _add(draft, shape, relation_or_guard, given >> 1, gives >> 1)


@jit_inner
def _one_of(three: int, place: int) -> int:
    """One of three literals that are known by the first."""
    return three + 2 * (place % LANES)


@jit_inner
def _add_facts(draft: _Draft, three: int, places: Ints, sibling: int) -> None:
    """Say which of the three each individual has, and one that it lacks."""
    for who in range(INDIVIDUALS):
        for fact in (_one_of(three, places[who]), _one_of(three, places[who] + sibling) ^ 1):
            _add(draft, _LACKS if fact & 1 else _HAS, fact >> 1, who, NONE)


@jit_inner
def _add_layer(draft: _Draft, course: Course, level: int, lanes: int) -> int:
    """Lead on from these lanes, whose symbols are the last in use. Return the next lanes."""
    kind, guards = course.kinds[level], (lanes >> 1) + LANES
    above = 2 * (guards + LANES * (kind == SWITCH)) + below(draft.rng, 2)
    relation = INDIVIDUALS + course.relations[level] if kind <= BACKWARDS else NONE
    for turn in range(LANES if kind == SWITCH else 1):
        also = guards + turn if kind == SWITCH else relation
        for lane in range(LANES):
            given, sibling = _one_of(lanes, lane), lane + turn + course.siblings[level]
            _add_rule(draft, kind, also, given, _one_of(above, lane + turn))
            _add_rule(draft, kind, also, given, _one_of(above, sibling) ^ 1)
    if kind == SWITCH:
        _add_facts(draft, 2 * guards, course.turns[level], 1 + below(draft.rng, 2))
    return above


@jit_inner
def _add_premises(draft: _Draft, course: Course, depth: int) -> tuple[int, int]:
    """Return the first symbol of the last three guards, and the hypothesis's literal."""
    draft.used[0], lanes = 0, 2 * _FIRST_PROPERTY + below(draft.rng, 2)
    _add_facts(draft, lanes, course.turns[0], course.siblings[0])
    for level in range(1, depth):
        lanes = _add_layer(draft, course, level, lanes)
    # Unused relations are stated too, or the facts would tell which one a hop uses.
    for relation in range(RELATIONS):
        for who in range(INDIVIDUALS):
            whom = course.sources[BACKWARDS, relation, who]
            _add(draft, _LINK, INDIVIDUALS + relation, who, whom)
    guards = (lanes >> 1) + LANES
    goal = 2 * (guards + LANES) + below(draft.rng, 2)
    for place in range(LANES):
        for against in range(2):
            given = _one_of(lanes, place + against)
            _add_rule(draft, SWITCH, guards + place, given, goal ^ against)
    return guards, goal


@jit
def _draw_trios(draft: _Draft, course: Course, seeds: Seeds, depths: Range, lines: Ints) -> Ints:
    """Write the members of each trio, and return the trios' depths."""
    tiers = np.empty(len(seeds), np.int32)
    for number, seed in enumerate(seeds):
        draft.rng[0] = seed
        tiers[number] = depth = between(draft.rng, depths.low, depths.high)
        courses.draw_course(course, depth)
        guards, goal = _add_premises(draft, course, depth)
        # The members name the subject's guards in one order, and differ in which is not denied.
        own, names = draft.premises[draft.used[0]], np.arange(LANES, dtype=np.int32)
        shuffle(draft.rng, names)
        own[1], own[3], own[4] = guards + names[0], guards + names[1], guards + names[2]
        own[2] = _SUBJECT
        draft.used[0] += 1
        _add(draft, _LACKS if goal & 1 else _HAS, goal >> 1, _SUBJECT, NONE)
        order = np.arange(draft.used[0], dtype=np.int32)
        shuffle(draft.rng, order[:-1])
        for member in range(LANES):
            own[0] = _FIRST_OF_THREE + member
            for place, slot in np.ndindex(len(order), 1 + _SLOTS):
                lines[number, member, place, slot] = draft.premises[order[place], slot]
    return tiers


def _sample(options: RelayOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    depth = options.depth.high
    # A level takes 6 premises, or 30 if it is a switch. Then come the relations and the top.
    places = 12 * depth + INDIVIDUALS * RELATIONS + 14
    lines, course = new_lines(len(seeds), places, _SLOTS), courses.new_course(depth)
    draft = _Draft(course.rng, np.zeros((places, 1 + _SLOTS), np.int32), np.zeros(1, np.int32))
    tiers = _draw_trios(draft, course, seeds, options.depth, lines)
    names = [""] * (_FIRST_PROPERTY + _needs(options).properties)
    return Candidates(formulas_of(lines, _shapes(), names), tiers)


def _needs(options: RelayOptions) -> Needs:
    """Three lanes for each rule of the chain, the guards, and the hypothesis."""
    depth = options.depth.high
    return Needs(INDIVIDUALS, 0, LANES * (depth + depth // 4 + 1) + 1, RELATIONS)


STRATEGY = Strategy(
    name="relay",
    summary="First-order trios whose verdict depends on every step of one long chain of rules.",
    options=RelayOptions,
    sample=_sample,
    language="formulas",
    needs=_needs,
    strata=lambda options, pool: each_tier(options.depth, [(0, 0, 1)]),
    screen=screen_by_tier("depth"),
    members=3,
    check=check_relay,
    sizes=(24_000, 3_000, 6_000),
    citations=(LOGICGEN,),
    probes=SHORTCUTS,
    partial_reasoners=PARTIAL_REASONERS,
    notes=(
        "Six individuals each start on one of three lanes, each of which is a property or the lack "
        "of one. Each layer of rules permutes the lanes, and most also pass them along a relation "
        "or depend on a guard. No rule is broken, and the verdict depends on every layer. The "
        "members of a trio differ in one fact about the subject.",
        "Beside each rule stands a true sibling that leads off the course. Only the signs, and the "
        'direction of "if" in the next layer, tell the two apart.',
        "A trio's tier is the number of rules in its chain. Tiers below 8 are warm-ups, on which "
        "shortcuts may work. The columns verdict, core, proof and countermodel_atoms give the "
        "label away.",
        "Limitations: this measures how long a chain a model can follow. It needs no search, a "
        "program solves it at once, and its rules are of a few forms. A reader who skips one "
        "check, such as the direction of one relation, is right on about seven rows in ten.",
    ),
)
