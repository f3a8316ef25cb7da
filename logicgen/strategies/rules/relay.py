"""Trios in which nothing is broken, and the verdict depends on every step of one long chain.

A course takes the hypothesis's subject to one of three lanes. Above it, a Latin square of lanes and
three guards leads to the hypothesis, to its denial or nowhere. The members differ in one premise:
which of the three guards the subject has.
"""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...logic.batch import starts_of
from ...logic.formulas.batch import Formulas, Layout, Shapes, ragged
from ...logic.formulas.tree import NOT, Formula, shape_of
from ...rng import Random, Seeds
from ...settings import Range, option
from ...wording.formulas.domain import Needs
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, each_tier
from .checks import check_relay
from .courses import INDIVIDUALS, LANES, RELATIONS, Course, Layer, draw_course, turned
from .depth import depths
from .relay_probes import PARTIAL_REASONERS
from .steps import Step
from .variants import parse_all, variants_of

# The looks of a rule that takes A to G: alone, along a relation either way, or given a guard B.
# Both ways have the same looks, or a rule's look would tell its direction.
_GUARDED = (
    "∀x (A(x) ∧ B(x) → G(x))",
    "∀x (B(x) ∧ ¬G(x) → ¬A(x))",
    "∀x (A(x) → ¬B(x) ∨ G(x))",
    "∀x (A(x) → ¬(B(x) ∧ ¬G(x)))",
)
_LOOKS = {
    "plain": (
        "∀x (A(x) → G(x))",
        "∀x (¬G(x) → ¬A(x))",
        "∀x (¬A(x) ∨ G(x))",
        "∀x (A(x) ↔ G(x))",
        "∀x (¬A(x) ⊕ G(x))",
        "∀x (A(x) ⊕ ¬G(x))",
    ),
    "forwards": (
        "∀x (∃y (R(y, x) ∧ A(y)) → G(x))",
        "∀x (∃y (R(x, y) ∧ ¬G(y)) → ¬A(x))",
    ),
    "backwards": ("∀x (∃y (R(x, y) ∧ A(y)) → G(x))", "∀x (∃y (R(y, x) ∧ ¬G(y)) → ¬A(x))"),
    "switch": (*_GUARDED, "∀x (B(x) → (A(x) ↔ G(x)))"),
    "top": _GUARDED,
}
_FACTS = "G(s); ¬G(s); R(s, t); A(s) ∧ ¬(B(s) ∨ C(s))"
_HAS, _LACKS, _LINK, _ONE_OF_THREE = range(4)
_FIRST_PROPERTY = INDIVIDUALS + RELATIONS

Look = tuple[int, list[str]]
"""A shape, and the letters of its slots."""
Premise = tuple[int, list[int]]
"""A shape, and the symbols of its slots."""


@dataclass(frozen=True)
class RelayOptions:
    depth: Range = option(Range(8, 16), "Rules in the proof's chain.", least=4, most=64)


@functools.cache
def _tables() -> tuple[Shapes, list[Look], dict[tuple[object, ...], list[Look]]]:
    """The shapes, the facts, and the rules by sort and by whether A, B and G are denied.

    Each rule stands in its list as often as its weight.
    """
    shapes: dict[Formula, int] = {}

    def look(formula: Formula) -> Look:
        shape, symbols = shape_of(formula)
        return shapes.setdefault(shape, len(shapes)), [name for name, _ in symbols]

    facts, rules = list(map(look, parse_all(_FACTS))), dict[tuple[object, ...], list[Look]]()
    for sort, texts in _LOOKS.items():
        for text in texts:
            for variant in variants_of(Step(sort, text, "A(s); B(s)")):
                key = (sort, *(need.operator == NOT for need in variant.needs), variant.denied)
                rules.setdefault(key, []).extend([look(variant.premises[0])] * variant.weight)
    return Shapes(list(shapes), (_HAS, _LACKS)), facts, rules


def _premise(look: Look, letters: Mapping[str, int]) -> Premise:
    return look[0], [letters[letter] for letter in look[1]]


def _fact(number: int, **letters: int) -> Premise:
    return _premise(_tables()[1][number], letters)


def _one_of(three: Sequence[int], chosen: int, who: int, rng: Random) -> Premise:
    others = [each for place, each in enumerate(three) if place != chosen]
    rng.shuffle(others)
    return _fact(_ONE_OF_THREE, A=three[chosen], B=others[0], C=others[1], s=who)


def _rule(rng: Random, sort: str, denied: tuple[bool, bool, bool], **letters: int) -> Premise:
    return _premise(rng.choice(_tables()[2][sort, *denied]), letters)


def _layer_premises(
    rng: Random,
    layer: Layer,
    lanes: Sequence[Sequence[int]],
    denied: Sequence[bool],
    guards: Sequence[int],
) -> Iterator[Premise]:
    """`lanes` and `denied` say what stands for a lane below the layer, and above it."""
    hop = "backwards" if layer.backwards else "forwards"
    sort = "switch" if layer.guards else "plain" if layer.relation is None else hop
    signs, relation = (denied[0], False, denied[1]), INDIVIDUALS + (layer.relation or 0)
    for place, guard in enumerate(guards or [0]):
        for lane, to in enumerate(turned(layer.lanes, place)):
            yield _rule(rng, sort, signs, A=lanes[0][lane], B=guard, G=lanes[1][to], R=relation)
    yield from (_one_of(guards, place, who, rng) for who, place in enumerate(layer.guards))


def _trio(rng: Random, course: Course) -> tuple[list[list[Premise]], int]:
    """Three problems, each with its hypothesis last, and which of them is entailed."""
    fresh, levels = itertools.count(_FIRST_PROPERTY), len(course.layers) + 1
    *lanes, guards = (list(itertools.islice(fresh, LANES)) for _ in range(levels + 1))
    # A lane may be the lack of a property, except beside a guard, where denials would pile up.
    beside = {n + up for n, layer in enumerate(course.layers) if layer.guards for up in (0, 1)}
    denied = [n not in {0, levels - 1, *beside} and not rng.below(2) for n in range(levels)]
    premises = [_one_of(lanes[0], lane, who, rng) for who, lane in enumerate(course.starts)]
    for number, layer in enumerate(course.layers):
        own = list(itertools.islice(fresh, LANES if layer.guards else 0))
        premises += _layer_premises(rng, layer, lanes[number:][:2], denied[number:][:2], own)
    # Unused relations are stated too, or the facts would tell which one a hop uses.
    for relation, to in enumerate(course.relations, INDIVIDUALS):
        premises += (_fact(_LINK, R=relation, s=who, t=whom) for who, whom in enumerate(to))
    goal, asks_denial = next(fresh), bool(rng.below(2))
    for place, guard in enumerate(guards):
        for against in (False, True):
            signs, lane = (False, False, asks_denial != against), (place + against) % LANES
            premises.append(_rule(rng, "top", signs, A=lanes[-1][lane], B=guard, G=goal))
    rng.shuffle(premises)
    at, first = rng.below(len(premises) + 1), rng.below(LANES)
    hypothesis = _fact(_LACKS if asks_denial else _HAS, G=goal, s=0)
    members = [
        [*premises[:at], _one_of(guards, (first + n) % LANES, 0, rng), *premises[at:], hypothesis]
        for n in range(LANES)
    ]
    return members, (course.finish() - first) % LANES


def _sample(options: RelayOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    problems: list[list[Premise]] = []
    entailed = []
    for rng in map(Random, seeds.tolist()):
        members, place = _trio(rng, draw_course(rng, rng.between(*options.depth) - 1))
        entailed.append(len(problems) + place)
        problems += members
    shapes, symbols = zip(*itertools.chain(*problems), strict=True)
    starts = starts_of(list(map(len, problems)))
    layout = Layout(np.array(shapes, np.int32), *ragged(symbols), starts)
    formulas = Formulas(_tables()[0], layout, [""] * (_FIRST_PROPERTY + _needs(options).properties))
    return Candidates(formulas, depths(formulas, np.array(entailed)))


def _needs(options: RelayOptions) -> Needs:
    """Three lanes for each rule of the chain, the guards, and the hypothesis."""
    depth = options.depth.high
    return Needs(INDIVIDUALS, 0, LANES * (depth + depth // 4 + 1) + 1, RELATIONS)


STRATEGY = Strategy(
    name="relay",
    summary="First-order trios whose verdict depends on every step of one long chain of rules.",
    options=RelayOptions,
    sample=_sample,
    longest=lambda options: 4,
    language="formulas",
    needs=_needs,
    strata=lambda options, pool: each_tier(options.depth, [(0, 0, 1)]),
    members=3,
    check=check_relay,
    sizes=(24_000, 3_000, 6_000),
    compiled=False,
    citations=(LOGICGEN,),
    partial_reasoners=PARTIAL_REASONERS,
    notes=(
        "Six individuals each start with one of three properties, their lanes. Each layer of rules "
        "permutes the lanes, and most also pass them along a relation or depend on a guard. No "
        "rule is broken, and the verdict depends on every layer. The members of a trio differ in "
        "one fact about the subject.",
        "A trio's tier is the number of rules in that chain. Tiers below 8 are warm-ups, on which "
        "shortcuts may work. The columns verdict, core, proof and countermodel_atoms give the "
        "label away.",
        "Limitations: this measures how long a chain a model can follow. It needs no search, a "
        "program solves it at once, and its rules are of a few forms.",
    ),
    known_shortcuts=(
        "The rows can be solved without reading their logical words. A reader who deletes every "
        '"not", "no", "if", "or" and "only", except in the last rule and the hypothesis, and who '
        "follows the properties that are mentioned together, got 3,000 of 3,000 rows right. With "
        "no logical word at all it got 66.7%. These figures were measured outside the audit. So a "
        "high score shows that a model can follow a long chain, and not that it reads the logic. A "
        "reader who skips one check, such as the direction of one relation, is right on about "
        "seven rows in ten."
    ),
)
