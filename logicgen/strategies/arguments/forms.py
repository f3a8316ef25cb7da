"""A sentence as a form and its letters, and what follows from a form and its signs."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ...logic.formulas import tree
from ...logic.formulas.instances import needs_search
from ...logic.formulas.tree import AND, ATOM, EQUALS, IF, IFF, NOT, OR, SOME, XOR, Formula
from ..trios import flipped

# How much rarer a negation is than its absence, by where it stands. People seldom say "whoever is
# not a baker", and never "either not tall or not rich, but not both".
_IN_CLAIM, _IN_LIST, _IN_SUBJECT, _NEVER = 0.6, 0.4, 0.08, 0.0


class Pattern(NamedTuple):
    form: Formula
    """A shape with no negated predicate."""
    letters: tuple[str, ...]
    """The letter in each of its slots."""
    denied: tuple[bool, ...]


@functools.cache
def pattern_of(formula: Formula) -> Pattern:
    """Each predicate of the formula must have one sign throughout."""
    negations = (part for part in tree.subformulas(formula) if part.operator == NOT)
    denied = {part.parts[0].name for part in negations} - {EQUALS}
    form, symbols = tree.shape_of(flipped(formula, denied))
    letters = tuple(name for name, _ in symbols)
    return Pattern(form, letters, tuple(letter in denied for letter in letters))


def signings(form: Formula) -> Iterator[tuple[int, Formula]]:
    """The form with each choice of signs. In the number, bit i says that slot i is negated."""
    symbols = tree.shape_of(form)[1]
    slots = [slot for slot, symbol in enumerate(symbols) if symbol.arity != tree.INDIVIDUAL]
    for count in range(len(slots) + 1):
        for chosen in itertools.combinations(slots, count):
            names = {f"{{{slot}}}" for slot in chosen}
            yield sum(1 << slot for slot in chosen), flipped(form, names)


def orders(formula: Formula) -> list[Formula]:
    """The formula with its pairs of literals in either order, where the form stays the same."""
    mixes = itertools.product(*map(orders, formula.parts))
    ways = [formula._replace(parts=parts) for parts in mixes]
    if formula.operator in (AND, OR, XOR, IFF) and all(map(tree.is_literal, formula.parts)):
        turned = formula._replace(parts=formula.parts[::-1])
        ways += [turned] * (pattern_of(turned).form == pattern_of(formula).form)
    return ways


ONLY_AND = 1
"""What `connectives_of` gives for a plain conjunction."""


def connectives_of(formula: Formula) -> int:
    """A bit for each connective, other than those that go with "all" and "some"."""
    bound = {part.parts[0] for part in tree.subformulas(formula) if tree.is_quantified(part)}
    found = {part.operator for part in tree.subformulas(formula) if part not in bound}
    return sum(1 << bit for bit, each in enumerate((AND, OR, XOR, IF, IFF)) if each in found)


def odds_of(formula: Formula, denial: float = _IN_CLAIM) -> float:
    """How likely a person is to say a sentence with these signs, against one with no negation."""
    operator, parts = formula.operator, formula.parts
    if tree.is_literal(formula):
        return denial if operator == NOT and parts[0].name != EQUALS else 1.0
    if tree.is_quantified(formula):
        body = parts[0]
        if body.operator == (AND if operator.startswith(SOME) else IF):
            return _odds_of_restricted(formula, denial)
        return odds_of(body, _NEVER if operator.startswith(SOME) else _IN_SUBJECT)
    if operator == IF:
        return odds_of(parts[0], 2 * _IN_SUBJECT) * odds_of(parts[1], denial)
    each = _NEVER if operator in (XOR, IFF) else denial * _IN_LIST / _IN_CLAIM
    first, second = (odds_of(part, each) for part in parts)
    # "Neither … nor" is as easily said as one "not", but "or" with one "not" is awkward.
    return min(first, second) * (0.3 if operator == OR and first != second else 1)


def _odds_of_restricted(formula: Formula, denial: float) -> float:
    subject, claim = formula.parts[0].parts
    if subject.operator == NOT and subject.parts[0].name == EQUALS:
        return odds_of(claim, _NEVER)
    is_plain = denial == _IN_CLAIM and not features_of(formula) & {"nested", "counts", "identity"}
    is_rule = is_plain and not formula.operator.startswith(SOME)
    return odds_of(subject, _IN_SUBJECT if is_rule else _NEVER) * odds_of(claim, denial)


@functools.cache
def features_of(formula: Formula) -> frozenset[str]:
    """The constructs that a sentence shows, and whether it has names, is compound or needs search.

    A rule with one literal on each side has none, so that any argument may use it.
    """
    parts = list(tree.subformulas(formula))
    atoms = [part for part in parts if part.operator == ATOM]
    operators = {part.operator for part in parts}
    variables = {part.name for part in parts if tree.is_quantified(part)}
    lists = [part for part in parts if part.operator == AND]
    has_relation = any(len(atom.terms) == 2 and atom.name != EQUALS for atom in atoms)
    is_existential = formula.operator.startswith(SOME)
    found = {
        "syllogisms": formula.operator == SOME and all(len(atom.terms) == 1 for atom in atoms),
        "conditionals": formula.operator == IF or (IFF in operators and EQUALS not in str(formula)),
        "or": bool(operators & {OR, XOR}),
        "neither": any(all(each.operator == NOT for each in part.parts) for part in lists),
        "relations": has_relation,
        "nested": has_relation and (len(variables) > 1 or is_existential),
        "counts": tree.counting(formula) is not None,
        "identity": any(atom.name == EQUALS for atom in atoms),
        "names": any(term not in variables for atom in atoms for term in atom.terms),
        "compound": bool(lists)
        and not (is_existential or len(variables) > 1 or "≠" in str(formula)),
        "search": needs_search(formula),
    }
    return frozenset(name for name, is_shown in found.items() if is_shown)
