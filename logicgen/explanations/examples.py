"""The few facts of a world that a reply tells, as an example or a counterexample."""

import functools
import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ..logic.formulas import tree
from ..logic.formulas.instances import Situation, conjuncts
from ..logic.formulas.shapes import Shaped
from ..logic.formulas.tree import (
    ALL,
    AND,
    EQUALS,
    IF,
    NOT,
    OR,
    SOME,
    Formula,
    equal,
    negated,
    unsigned,
)
from ..problem import names_in

_MOST_TRAITS, _MOST_FACTS = 5, 7
# Beside literals, these can be reasons why a formula holds in a world.
_COMPLETE, _EVERYONE, _COUNTED = "complete", Formula("everyone"), Formula("counted")


class Example(NamedTuple):
    """Part of a world of the premises. It gives the hypothesis its value, whatever else is so."""

    facts: Sequence[Formula]
    complete: Sequence[str]
    """The properties that nobody has, except those who have them by the facts."""
    everyone: Sequence[str]
    """All the individuals, if it matters that there are no more."""
    are_counted: bool
    """Whether it matters that two names stand for two individuals, unless a fact says not."""


def example(
    world: Situation,
    claim: Formula,
    traits: Iterable[Formula],
    premises: Collection[Shaped],
    known: Collection[Formula],
    has_identity: bool,
) -> Example:
    """Why the claim holds, and the first few of the `traits` that do.

    If that stays short, it adds why the premises hold that bear on these, less what is `known`.
    """
    reasons = _Reasons(world, known, has_identity)
    fitting = (n for n in traits if {*unsigned(n).terms} <= {*world.individuals} and world.holds(n))
    reasons.chosen = dict.fromkeys(list(dict.fromkeys(fitting))[:_MOST_TRAITS])
    brief = dict.fromkeys(reasons.why(claim)) | reasons.chosen
    reasons.chosen = dict(brief)
    reasons.add_premises(premises)
    is_short = len(reasons.chosen) <= _MOST_FACTS
    chosen = reasons.chosen if is_short else brief
    complete = [each.name for each in chosen if each.operator == _COMPLETE]
    # Those who have a complete property are all listed, even if that was known.
    members = (Formula(tree.ATOM, n, (a,)) for n in complete for a in reasons.everyone)
    facts = [*filter(world.holds, members), *filter(tree.is_literal, chosen)]
    if complete or _EVERYONE in chosen or _COUNTED in chosen:
        facts += (equal(name, first) for name, first in reasons.firsts.items() if name != first)
    facts = list({_unordered(each): each for each in facts}.values())
    everyone = reasons.everyone * (_EVERYONE in chosen)
    is_counted = _COUNTED in chosen and len({*everyone, *names_in(*facts)}) > 1
    return Example(facts, complete, everyone, is_counted)


def _unordered(literal: Formula) -> object:
    atom = unsigned(literal)
    return frozenset(atom.terms) if atom.name == EQUALS else literal


@functools.lru_cache(maxsize=1 << 10)
def _instances(formula: Formula, everyone: tuple[str, ...]) -> list[tuple[Formula, set[Formula]]]:
    """What the formula says of each individual, with the parts of that."""
    found = []
    for part in conjuncts(formula):
        if part.operator != ALL:
            found.append((part, set(tree.subformulas(part))))
        for name in everyone if part.operator == ALL else ():
            found += _instances(tree.instance(part, name), everyone)
    return found


class _Reasons:
    """Finds the literals that give a formula its value in a world, with few that are new."""

    def __init__(self, world: Situation, known: Collection[Formula], has_identity: bool) -> None:
        self.chosen: dict[Formula, None] = {}
        names = world.individuals
        self.firsts = dict(zip(names, names, strict=True))
        for a, b in itertools.combinations(names, 2) if has_identity else ():
            if self.firsts[b] == b and equal(b, a) in world.atoms:
                self.firsts[b] = a
        self.everyone = tuple(dict.fromkeys(self.firsts.values()))
        self._world, self._known = world, known

    def add_premises(self, premises: Collection[Shaped]) -> None:
        """Choose why the instances hold that have a chosen atom, until too much is chosen."""
        done = set[Formula]()
        while len(self.chosen) <= _MOST_FACTS:
            atoms = {unsigned(each) for each in self.chosen if each not in self._known}
            names = {atom.name for atom in atoms}
            near = (n for n in premises if EQUALS in names or not names.isdisjoint(n.names))
            instances = (each for n in near for each in _instances(n.formula, self.everyone))
            bearing = (n for n, parts in instances if not atoms.isdisjoint(parts) and n not in done)
            if (part := next(bearing, None)) is None:
                return
            done.add(part)
            if all(map(tree.is_literal, more := self.new(self.why(part)))):
                self.chosen |= dict.fromkeys(more)

    def new(self, literals: Iterable[Formula]) -> list[Formula]:
        return [each for each in literals if each not in self.chosen and each not in self._known]

    def why(self, formula: Formula) -> list[Formula]:
        operator, name, terms, parts = formula
        if operator == NOT:
            return self.why(parts[0])
        value = self._world.holds(formula)
        if operator == tree.ATOM:
            is_trivial = name == EQUALS and terms[0] == terms[1]
            return [] if is_trivial else [formula if value else negated(formula)]
        if tree.is_quantified(formula):
            parts = tuple(tree.instance(formula, each) for each in self.everyone)
        elif operator == IF:
            parts = (negated(parts[0]), parts[1])
        if operator in ((OR, IF, SOME) if value else (AND, ALL)):
            ways = (self.why(part) for part in parts if self._world.holds(part) == value)
            return min(ways, key=lambda way: len(self.new(way)))
        closing: list[Formula] = []
        if tree.is_quantified(formula):
            parts, closing = self._those_who_matter(formula, parts, value)
        return [*(each for part in parts for each in self.why(part)), *closing]

    def _those_who_matter(
        self, formula: Formula, instances: Sequence[Formula], value: bool
    ) -> tuple[tuple[Formula, ...], list[Formula]]:
        """The instances on which a quantified formula depends, and why there are no others."""
        kind, number = tree.counting(formula) or (formula.operator, 0)
        closing, body = [_COUNTED] * (kind not in (ALL, SOME)), formula.parts[0]
        if kind == ALL:
            body = body.parts[0] if body.operator == IF else negated(body)
        sort = next(iter(conjuncts(body)), body)
        is_enough = (kind, value) in ((tree.AT_LEAST, True), (tree.AT_MOST, False))
        if is_enough and unsigned(sort).terms == (formula.name,):
            fitting = tuple(filter(self._world.holds, instances))
            return fitting[: number + (kind == tree.AT_MOST)], closing
        if sort.terms != (formula.name,):
            return tuple(instances), [*closing, _EVERYONE]
        pairs = zip(instances, self.everyone, strict=True)
        members = (each for each, name in pairs if self._world.holds(sort, {formula.name: name}))
        return tuple(members), [*closing, Formula(_COMPLETE, sort.name)]
