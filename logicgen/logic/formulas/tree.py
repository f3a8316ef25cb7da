"""A formula as a tree, and as the text that rows store."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

ATOM, NOT, AND, OR, XOR, IF, IFF, ALL, SOME = "", "¬", "∧", "∨", "⊕", "→", "↔", "∀", "∃"
QUANTIFIERS = (ALL, SOME)
AT_LEAST, AT_MOST, EXACTLY = "∃≥", "∃≤", "∃="
"""A counting quantifier's operator is one of these and then its number, as in "∃≥2"."""
EQUALS = "="
"""The predicate of `a = b`. It is part of the logic, so it is never a symbol or a slot."""
INDIVIDUAL = -1
"""Stands for an individual where a predicate has its number of arguments."""


class Formula(NamedTuple):
    operator: str
    name: str = ""
    """An atom's predicate, or a quantifier's variable."""
    terms: tuple[str, ...] = ()
    parts: tuple["Formula", ...] = ()

    def __str__(self) -> str:
        if self.name == EQUALS:
            return " = ".join(self.terms)
        if self.operator == ATOM:
            return f"{self.name}({', '.join(self.terms)})" if self.terms else self.name
        if not self.parts:
            return "⊤" if self.operator == AND else "⊥"
        if self.operator == NOT and self.parts[0].name == EQUALS:
            return " ≠ ".join(self.parts[0].terms)
        bare = (AND, OR, XOR) if self.operator in (IF, IFF) else ()
        parts = [
            f"({part})" if len(part.parts) > 1 and part.operator not in bare else str(part)
            for part in self.parts
        ]
        if is_quantified(self):
            space = " " if counting(self) else ""
            return f"{self.operator}{space}{self.name} {parts[0]}"
        return NOT + parts[0] if self.operator == NOT else f" {self.operator} ".join(parts)


TRUE, FALSE = Formula(AND), Formula(OR)


class Symbol(NamedTuple):
    name: str
    arity: int
    """Or INDIVIDUAL."""


def is_quantified(formula: Formula) -> bool:
    """Whether the formula starts with ∀, ∃ or a counting quantifier, and so binds its `name`."""
    return formula.operator.startswith(QUANTIFIERS)


def counting(formula: Formula) -> tuple[str, int] | None:
    """The kind and the number of a counting quantifier: (AT_LEAST, 2) for ∃≥2 x p(x)."""
    operator = formula.operator
    return (operator[:2], int(operator[2:])) if len(operator) > 2 else None


def equal(left: str, right: str) -> Formula:
    """The atom which says that two names or variables denote one individual."""
    return Formula(ATOM, EQUALS, (left, right))


def negated(formula: Formula) -> Formula:
    """Two negations cancel."""
    return formula.parts[0] if formula.operator == NOT else Formula(NOT, parts=(formula,))


def unsigned(formula: Formula) -> Formula:
    """The formula without the negation that it may start with."""
    return formula.parts[0] if formula.operator == NOT else formula


def part_signs(formula: Formula, true: bool) -> list[bool]:
    """The value of each part that helps a ¬, ∧, ∨ or → to have this value."""
    is_denying = formula.operator in (NOT, IF)
    return [true != (is_denying and not place) for place in range(len(formula.parts))]


def is_literal(formula: Formula) -> bool:
    """Whether the formula is an atom or the negation of one."""
    return unsigned(formula).operator == ATOM


def joined(operator: str, *parts: Formula) -> Formula:
    """A conjunction takes in the parts of its conjunctions, and a disjunction likewise."""
    if operator in (AND, OR):
        runs = (part.parts if part.operator == operator else (part,) for part in parts)
        parts = tuple(itertools.chain.from_iterable(runs))
    return parts[0] if len(parts) == 1 else Formula(operator, parts=parts)


def subformulas(formula: Formula) -> Iterator[Formula]:
    """From left to right, each before its parts."""
    unread = [formula]
    while unread:
        yield (formula := unread.pop())
        unread += reversed(formula.parts)


def renamed(
    formula: Formula, rename: Callable[[Symbol], str], bound: Collection[str] = ()
) -> Formula:
    """With each predicate and individual under a new name, asked for from left to right."""
    operator, name, terms, parts = formula
    if operator == ATOM:
        name = name if name == EQUALS else rename(Symbol(name, len(terms)))
        terms = tuple(term if term in bound else rename(Symbol(term, INDIVIDUAL)) for term in terms)
        return Formula(ATOM, name, terms)
    inner = (*bound, name) if is_quantified(formula) else bound
    return Formula(operator, name, (), tuple(renamed(part, rename, inner) for part in parts))


def instance(quantified: Formula, term: str) -> Formula:
    """What a quantified formula says of one individual."""
    variable = Symbol(quantified.name, INDIVIDUAL)
    return renamed(quantified.parts[0], lambda symbol: term if symbol == variable else symbol.name)


def shape_of(formula: Formula) -> tuple[Formula, list[Symbol]]:
    """The formula with the slots {0}, {1}, … in place of its symbols, and those symbols."""
    slots: dict[Symbol, str] = {}
    shape = renamed(formula, lambda symbol: slots.setdefault(symbol, f"{{{len(slots)}}}"))
    return shape, list(slots)


def with_usual_variables(formula: Formula, taken: Collection[str] = ()) -> Formula:
    """With the variables x, y, z, x4, … from the outside in, less those that are `taken`."""

    def walk(part: Formula, variables: Mapping[str, str], used: tuple[str, ...]) -> Formula:
        operator, name, terms, parts = part
        if is_quantified(part):
            usual = itertools.chain("xyz", (f"x{number}" for number in itertools.count(4)))
            new = next(each for each in usual if each not in taken and each not in used)
            name, variables, used = new, {**variables, name: new}, (*used, new)
        terms = tuple(variables.get(term, term) for term in terms)
        return Formula(operator, name, terms, tuple(walk(each, variables, used) for each in parts))

    return walk(formula, {}, ())
