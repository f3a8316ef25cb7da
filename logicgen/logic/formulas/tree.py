"""A formula as a tree, and as the text that rows store."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

ATOM, NOT, AND, OR, XOR, IF, IFF, ALL, SOME = "", "¬", "∧", "∨", "⊕", "→", "↔", "∀", "∃"
QUANTIFIERS = (ALL, SOME)
INDIVIDUAL = -1
"""Stands for an individual where a predicate has its number of arguments."""


class Formula(NamedTuple):
    operator: str
    name: str = ""
    """An atom's predicate, or a quantifier's variable."""
    terms: tuple[str, ...] = ()
    parts: tuple["Formula", ...] = ()

    def __str__(self) -> str:
        if self.operator == ATOM:
            return f"{self.name}({', '.join(self.terms)})" if self.terms else self.name
        bare = (AND, OR, XOR) if self.operator in (IF, IFF) else ()
        parts = [
            f"({part})" if len(part.parts) > 1 and part.operator not in bare else str(part)
            for part in self.parts
        ]
        if self.operator in QUANTIFIERS:
            return f"{self.operator}{self.name} {parts[0]}"
        return NOT + parts[0] if self.operator == NOT else f" {self.operator} ".join(parts)


class Symbol(NamedTuple):
    name: str
    arity: int
    """Or INDIVIDUAL."""


def negated(formula: Formula) -> Formula:
    """Two negations cancel."""
    return formula.parts[0] if formula.operator == NOT else Formula(NOT, parts=(formula,))


def is_literal(formula: Formula) -> bool:
    """Whether the formula is an atom or the negation of one."""
    return (formula.parts[0] if formula.operator == NOT else formula).operator == ATOM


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
        name = rename(Symbol(name, len(terms)))
        terms = tuple(term if term in bound else rename(Symbol(term, INDIVIDUAL)) for term in terms)
        return Formula(ATOM, name, terms)
    inner = (*bound, name) if operator in QUANTIFIERS else bound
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
        if operator in QUANTIFIERS:
            usual = itertools.chain("xyz", (f"x{number}" for number in itertools.count(4)))
            new = next(each for each in usual if each not in taken and each not in used)
            name, variables, used = new, {**variables, name: new}, (*used, new)
        terms = tuple(variables.get(term, term) for term in terms)
        return Formula(operator, name, terms, tuple(walk(each, variables, used) for each in parts))

    return walk(formula, {}, ())
