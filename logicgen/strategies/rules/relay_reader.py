"""A row of `relay`, read back into its layers for the audit's probes.

It also reads the rows of versions 1 and 2, whose rules have more forms and no siblings.
"""

import functools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...rows.formula_trees import Tree, parts_of, read
from .courses import INDIVIDUALS, LANES

Permutation = tuple[int, ...]
Atoms = dict[str, str]
"""By predicate, the first term of its atom in a formula."""

# Finds the sign, the predicate and the one or two terms of a literal such as `¬likes(ann, x)`.
_LITERAL = re.compile(r"(¬?)(\w+)\((\w+)(?:, (\w+))?\)")
_EVERYONE = tuple(range(INDIVIDUALS))


class Link(NamedTuple):
    """A rule that mentions a lane below its layer and a lane above it. A sign is 1 or −1."""

    lane: int
    to: int
    needs: int
    """The sign of the lower property from which something follows for the upper one."""
    gives: int
    is_contraposed: bool
    """Whether the upper property is written first."""
    individuals: Sequence[int]
    """Those who have the rule's guard, or everyone."""


class Layer(NamedTuple):
    links: list[Link]
    relation: int | None
    """In a hop, the lane passes from each individual to the one that it is related to."""
    backwards: bool
    """Whether the lane passes against the direction of the relation."""
    sign: int
    """That of the upper properties which the next layer needs, or 0 if no rule has a sibling."""


class Fact(NamedTuple):
    who: int
    lane: int
    sign: int
    is_first: bool
    """Whether this property is the first in its sentence."""


class Reading(NamedTuple):
    """The hypothesis is about individual 0."""

    relations: list[Permutation]
    facts: list[Fact]
    """Those about the first lanes."""
    layers: list[Layer]
    """From the facts upwards."""
    sign: int
    """That of the last lanes."""
    verdicts: list[str]
    """For each lane on which the subject may end."""

    def move(self, layer: Layer) -> Permutation:
        """To whom each individual's lane passes."""
        if layer.relation is None:
            return _EVERYONE
        to = self.relations[layer.relation]
        return tuple(map(to.index, _EVERYONE)) if layer.backwards else to


def read_row(premises: Sequence[str], hypothesis: str) -> Reading:
    denial, goal, subject, _ = _LITERAL.findall(hypothesis)[0]
    rules: dict[str, Atoms] = {}
    related: dict[str, dict[str, str]] = {}
    said: dict[str, list[tuple[str, int, bool]]] = {}
    for premise in premises:
        (_, first, who, whom), *_ = literals = _LITERAL.findall(premise)
        if premise.startswith("∀"):
            rules[premise] = {name: term for _, name, term, _ in literals}
        elif whom:
            related.setdefault(first, {})[who] = whom
        else:
            for name, sign in _signs(premise).items():
                said.setdefault(name, []).append((who, sign, name == first))
    people = sorted(next(iter(related.values())), key=lambda who: who != subject)
    has = {
        name: [people.index(who) for who, sign, _ in own if sign > 0] for name, own in said.items()
    }

    top = _take(rules, [goal])
    lanes = sorted({name for rule in top.values() for name in rule} - {goal, *has})
    verdicts = ["undetermined"] * LANES
    for text, rule in top.items():
        lane = _place(lanes, rule)
        sign = last_sign = -_signs(text)[lanes[lane]]
        if any(has.get(name) for name in rule):
            agrees = (_signs(text)[goal] < 0) == bool(denial)
            verdicts[lane] = "entailed" if agrees else "contradicted"

    layers: list[Layer] = []
    while below := _take(rules, lanes):
        layer, lanes = _read_layer(below, lanes, sign, list(related), has)
        layers.insert(0, layer)
        sign = layer.links[0].needs
    relations = [tuple(people.index(to[who]) for who in people) for to in related.values()]
    facts = [
        Fact(people.index(who), lane, sign, is_first)
        for lane, name in enumerate(lanes)
        for who, sign, is_first in said[name]
    ]
    return Reading(relations, facts, layers, last_sign, verdicts)


def _take(rules: dict[str, Atoms], names: Collection[str]) -> dict[str, Atoms]:
    """Remove and return the rules that hold one of these predicates."""
    found = [text for text, rule in rules.items() if not rule.keys().isdisjoint(names)]
    return {text: rules.pop(text) for text in found}


def _place(names: Sequence[str], rule: Atoms) -> int:
    return [name in rule for name in names].index(True)


@functools.lru_cache(maxsize=4096)
def _signs(formula: str) -> dict[str, int]:
    """By predicate, whether the formula favours it or its denial. ↔ counts as →, and ⊕ as ∨."""
    found = {}

    def walk(tree: Tree, sign: int) -> None:
        if tree[0] == "atom":
            found[tree[1]] = sign
        for place, part in enumerate(parts_of(tree)):
            walk(part, -sign if place == 0 and tree[0] in "¬→↔" else sign)

    walk(read(formula), 1)
    return found


def _read_layer(
    rules: dict[str, Atoms],
    above: list[str],
    sign: int,
    relations: list[str],
    has: dict[str, list[int]],
) -> tuple[Layer, list[str]]:
    """The layer that leads to the lanes `above`, and the lanes below it."""
    names = {name for rule in rules.values() for name in rule} - {*above}
    relation = next((name for name in relations if name in names), None)
    guards = {name for name in names if name in has and relation is None}
    below, links = sorted(names - {relation, *guards}), []
    for text, rule in rules.items():
        lane, to, signs, order = _place(below, rule), _place(above, rule), _signs(text), list(rule)
        lower, upper = below[lane], above[to]
        individuals = next((has[name] for name in rule if name in guards), _EVERYONE)
        is_contraposed = order.index(upper) < order.index(lower)
        links.append(Link(lane, to, -signs[lower], signs[upper], is_contraposed, individuals))
    has_siblings = len(rules) > LANES * (len(guards) or 1)
    layer = Layer(links, None, False, sign * has_siblings)
    if relation is not None:
        backwards = rule[relation] != rule[lower]
        layer = layer._replace(relation=relations.index(relation), backwards=backwards)
    return layer, below
