"""How much a statement holds, so that joining many rules into one step gains nothing."""

import math

from ..logic.formulas import tree
from ..logic.formulas.tree import AND, ATOM, IF, IFF, NOT, QUANTIFIERS, XOR, Formula, negated

Count = tuple[int, int]
"""The number of clauses of one literal, and the number of longer ones."""


def rules_in(formula: Formula) -> int:
    """The clauses of two or more literals, once it is multiplied out. Quantifiers are ignored."""
    return _clauses(formula)[0][1]


def outline(formula: Formula) -> Formula:
    """The formula without individuals and quantifiers, which is the same for all its instances."""
    operator, name, _, parts = formula
    if operator in QUANTIFIERS:
        return outline(parts[0])
    inner = tuple(map(outline, parts))
    if count := tree.counting(formula):  # "At most" is the denial of some "at least".
        least = Formula(tree.AT_LEAST, parts=inner)
        return negated(least) if count[0] == tree.AT_MOST else least
    if operator == NOT and inner[0].operator == NOT:
        return inner[0].parts[0]
    return Formula(operator, name, (), inner)


def _clauses(formula: Formula) -> tuple[Count, Count]:
    """The count for the formula, and the count for its negation."""
    operator = formula.operator
    if operator == ATOM:
        return (1, 0), (1, 0)
    parts = list(map(_clauses, formula.parts))
    if count := tree.counting(formula):  # "At most" denies its body of all but a few.
        least, most = parts[0][0], _any([parts[0][1]])
        if count[0] == tree.EXACTLY:
            return _all([least, most]), _any([least, most])
        return (least, most) if count[0] == tree.AT_LEAST else (most, least)
    if operator in (NOT, IF, XOR):
        parts[0] = parts[0][::-1]
    if operator in (NOT, *QUANTIFIERS):
        return parts[0]
    true, false = [part[0] for part in parts], [part[1] for part in parts]
    if operator in (IFF, XOR):
        same = _all([_any([false[0], true[1]]), _any([true[0], false[1]])])
        return same, _all([_any(true), _any(false)])
    return (_all(true), _any(false)) if operator == AND else (_any(true), _all(false))


def _all(counts: list[Count]) -> Count:
    return sum(count[0] for count in counts), sum(count[1] for count in counts)


def _any(counts: list[Count]) -> Count:
    """⊥ counts as one short clause, or else "… ∨ ⊥" would hide any number of rules."""
    return (0, math.prod(map(sum, counts))) if counts else (1, 0)
