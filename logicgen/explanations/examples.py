"""The few facts of a world that a reply tells, as an example or a counterexample."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..logic.formulas import tree
from ..logic.formulas.instances import Situation, conjuncts
from ..logic.formulas.tree import ALL, AND, EQUALS, IF, NOT, OR, SOME, Formula, equal, negated
from ..problem import names_in
from .claims import unsigned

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
    premises: Iterable[Formula],
    known: Collection[Formula],
) -> Example:
    """Why the claim holds, and the first few of the `traits` that do.

    If that stays short, it adds why the premises hold that bear on these, less what is `known`.
    """
    reasons = _Reasons(world, known)
    fitting = (n for n in traits if {*names_in(n)} <= {*world.individuals} and world.holds(n))
    reasons.chosen = dict.fromkeys(list(dict.fromkeys(fitting))[:_MOST_TRAITS])
    brief = dict.fromkeys(reasons.why(claim)) | reasons.chosen
    reasons.chosen = dict(brief)
    waiting = [part for premise in premises for part in _instances(premise, reasons.everyone)]
    while part := next(filter(reasons.bears_on, waiting), None):
        waiting.remove(part)
        if all(map(tree.is_literal, more := reasons.new(reasons.why(part)))):
            reasons.chosen |= dict.fromkeys(more)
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


def _instances(formula: Formula, individuals: Sequence[str]) -> Iterator[Formula]:
    for part in conjuncts(formula):
        if part.operator == ALL:
            for name in individuals:
                yield from _instances(tree.instance(part, name), individuals)
        else:
            yield part


class _Reasons:
    """Finds the literals that give a formula its value in a world, with few that are new."""

    def __init__(self, world: Situation, known: Collection[Formula]) -> None:
        self.chosen: dict[Formula, None] = {}
        names = world.individuals
        self.firsts = {a: next(b for b in names if world.holds(equal(a, b))) for a in names}
        self.everyone = list(dict.fromkeys(self.firsts.values()))
        self._world, self._known = world, known

    def bears_on(self, formula: Formula) -> bool:
        """Whether it has an atom that was chosen."""
        atoms = set(map(unsigned, self.chosen.keys() - self._known))
        return not atoms.isdisjoint(tree.subformulas(formula))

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
