"""Formulas that differ only in their symbols are read, and grounded, once."""

import functools
import itertools
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..formula_judge import witnesses_for
from ..formula_trees import Tree, atoms, deny, ground_clauses, individuals, put, read

Clause = tuple[int, ...]

_NAME = re.compile(r"(\w+)")
_MOST_CLAUSES = 5_000


class Shape:
    """A formula whose symbols are the numerals 0, 1, … Those are its slots."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.named = list(map(int, individuals([tree])))
        uses = [atom for atom, _ in atoms(tree)]
        self.predicates = list(dict.fromkeys((int(atom[1]), len(atom) - 2) for atom in uses))
        """Each one's slot and arity."""
        self.symbols = [int(name) for atom in uses for name in atom[1:]]

    @functools.cached_property
    def witnesses(self) -> int:
        return len(witnesses_for(self.tree))

    @functools.cached_property
    def denial(self) -> "Shape":
        return Shape(deny(self.tree))

    @functools.cached_property
    def parts(self) -> list["Shape"]:
        """Those of a connective, or a quantifier's body with the slot -1 for its variable."""
        top, *parts = self.tree
        if top in "∀∃":
            return [Shape(put(parts[1], {parts[0]: "-1"}))]
        return [] if top == "atom" else list(map(Shape, parts))


class Formula(NamedTuple):
    shape: Shape
    names: list[str]
    """By slot."""

    def named(self) -> list[str]:
        return [self.names[slot] for slot in self.shape.named]

    def said_of(self, name: str) -> "Formula":
        """The body of a quantifier, with this individual for the variable."""
        return Formula(self.shape.parts[0], [*self.names, name])

    def tree(self) -> Tree:
        return _filled(self.shape.tree, self.names)


def _filled(tree: Tree, names: Sequence[str]) -> Tree:
    parts = [names[int(p)] if isinstance(p, str) else _filled(p, names) for p in tree[1:]]
    return (tree[0], *parts)


@functools.lru_cache(maxsize=1 << 12)
def formula_of(text: str) -> Formula:
    """Raises ValueError for anything but the stored syntax."""
    parts = _NAME.split(text)
    names = list(dict.fromkeys(parts[1::2]))
    parts[1::2] = map(names.index, parts[1::2])
    return Formula(_shape(tuple(parts)), names)


@functools.lru_cache(maxsize=1 << 14)
def _shape(parts: tuple[object, ...]) -> Shape:
    return Shape(read("".join(map(str, parts))))


@functools.lru_cache(maxsize=1 << 14)
def _pattern(shape: Shape, named: tuple[int, ...], size: int) -> list[Callable[[Any], Clause]]:
    """Each picks a clause from a list: a lead, then each predicate's atoms and their denials."""
    domain = {f"?{place}": place for place in range(size)}
    tree = put(
        shape.tree, {str(s): f"?{place}" for s, place in zip(shape.named, named, strict=True)}
    )
    ends = itertools.accumulate((2 * size**arity for _, arity in shape.predicates), initial=1)
    starts = dict(zip(shape.predicates, ends, strict=False))

    def place(literal: Tree) -> int:
        is_denied = literal[0] == "¬"
        _, slot, *terms = literal[1] if is_denied else literal
        return (
            starts[int(slot), len(terms)] + is_denied * size ** len(terms) + _place(terms, domain)
        )

    clauses = ground_clauses(tree, list(domain), _MOST_CLAUSES)
    if not all(clauses):
        raise ValueError("there is no individual")
    return [operator.itemgetter(0, *map(place, clause)) for clause in clauses]


def _place(terms: Sequence[str], domain: Mapping[str, int]) -> int:
    place = 0
    for term in terms:
        place = place * len(domain) + domain[term]
    return place


class World:
    """Numbers from 1 for the atoms over some distinct individuals.

    It raises KeyError for a stranger, and ValueError for what is too large.
    """

    def __init__(self, domain: Sequence[str]) -> None:
        self.domain = {name: place for place, name in enumerate(domain)}
        self.size = 0
        self._literals: dict[tuple[str, int], list[int]] = {}
        """By predicate and arity: its atoms, and then their denials."""

    def take(self, count: int) -> int:
        """The first of so many new numbers."""
        self.size += count
        if self.size > 100 * _MOST_CLAUSES:
            raise ValueError("there are too many atoms")
        return self.size - count + 1

    def atom(self, predicate: str, terms: Sequence[str]) -> int:
        return self._literals[predicate, len(terms)][_place(terms, self.domain)]

    def clauses(self, formula: Formula, lead: int) -> list[Clause]:
        """Each starts with the `lead`."""
        (shape, names), size, literals = formula, len(self.domain), [lead]
        for slot, arity in shape.predicates:
            if (key := (names[slot], arity)) not in self._literals:
                first = self.take(count := size**arity)
                self._literals[key] = [
                    *range(first, first + count),
                    *range(-first, -first - count, -1),
                ]
            literals += self._literals[key]
        pattern = _pattern(shape, tuple([self.domain[names[slot]] for slot in shape.named]), size)
        return [pick(literals) for pick in pattern]
