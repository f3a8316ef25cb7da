"""A step with all its signs and orders, as far as a careful writer could say them."""

import functools
import itertools
from typing import NamedTuple

from ...logic.formulas.tree import AND, ATOM, IFF, NOT, OR, XOR, Formula, subformulas, unsigned
from ..trios import flipped, parse_all
from .steps import Step

_COMMUTING = (AND, OR, XOR, IFF)


class Variant(NamedTuple):
    """A step with one choice of signs and orders. If `denied`, it concludes ¬G(s)."""

    step: Step
    denied: bool
    premises: tuple[Formula, ...]
    needs: tuple[Formula, ...]
    weight: int


def _is_property(formula: Formula) -> bool:
    return unsigned(formula).operator == ATOM and len(unsigned(formula).terms) == 1


def _negations(formula: Formula) -> int:
    return sum(part.operator == NOT for part in subformulas(formula))


def _orders(formula: Formula) -> list[Formula]:
    """The formula with its runs of literals in every order, so that no place marks the proof."""
    commutes = formula.operator in _COMMUTING and all(map(_is_property, formula.parts))
    commutes &= all(part.name != "K" for part in formula.parts)
    orders = itertools.permutations if commutes else lambda parts: [parts]
    mixes = itertools.product(*map(_orders, formula.parts))
    return [formula._replace(parts=order) for mix in mixes for order in orders(mix)]


def _is_sayable(formula: Formula) -> bool:
    """A negation comes last in a list, is never inside another, and has few others around it."""
    for part in subformulas(formula):
        counts = list(map(_negations, part.parts))
        if part.operator == NOT and part.parts[0].operator != ATOM and _negations(formula) > 1:
            return False
        if part.operator in _COMMUTING and any(counts[: None if part.operator == XOR else -1]):
            return False
        compound = [each for each in part.parts if unsigned(each).operator in (OR, AND)]
        if part.operator in (AND, IFF) and any(_negations(unsigned(each)) for each in compound):
            return False
    return _negations(formula) <= 2


@functools.cache
def variants_of(step: Step) -> list[Variant]:
    premises, needs = parse_all(step.premises), parse_all(step.needs)
    letters = [letter for letter in "GABCMN" if letter in step.premises]
    found = []
    for flips in itertools.product((False, True), repeat=len(letters)):
        chosen = list(itertools.compress(letters, flips))
        ways = [list(filter(_is_sayable, _orders(flipped(each, chosen)))) for each in premises]
        signed = tuple(flipped(need, chosen) for need in needs)
        for way in itertools.product(*ways):
            # People deny less than they affirm, and seldom within an "or".
            parts = [part for premise in way for part in subformulas(premise)]
            cost = sum(map(_negations, way)) + 2 * sum(
                _negations(p) for p in parts if p.operator == OR
            )
            found.append(Variant(step, "G" in chosen, way, signed, 64 >> min(cost, 6)))
    return found
