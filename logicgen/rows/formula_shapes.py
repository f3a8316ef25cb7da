"""The checker's grounding, which works once for all formulas that differ only in their names.

`tall(ann) → calm(ann)` and `rich(bo) → wise(bo)` have the one shape `0(1) → 2(1)`. A dataset has
few shapes, so each is read and turned into clauses once, and a formula only fills in its names.
"""

import functools
import itertools
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from .formula_trees import NAME, Tree, atoms, deny, individuals, put, read

Clause = tuple[int, ...]
Atom = tuple[str, tuple[int, ...]]
"""A predicate, and the places of its individuals in a world's domain."""

# The number in `∃≥12 x` is no name.
_NAME = re.compile(rf"(?<![≥≤=\w])({NAME})")
_MOST_ATOMS = 5_000_000
_MOST_MULTIPLIED = 200
_PART = -1
"""In place of a predicate's slot, for an atom that stands for a part of the formula."""


class Shape:
    """A formula whose names are the numerals 0, 1, …, which are called its slots."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.named = list(map(int, individuals([tree])))
        self.atoms = [atom for atom, _ in atoms(tree)]
        self.predicates = {(int(atom[1]), len(atom) - 2) for atom in self.atoms if atom[1] != "="}
        """The slot and the arity of each."""


shape_of = functools.lru_cache(maxsize=1 << 14)(Shape)


class Formula(NamedTuple):
    shape: Shape
    names: tuple[str, ...]
    """The name in each slot."""

    def tree(self) -> Tree:
        def named(tree: Tree) -> Tree:
            parts = (named(p) if isinstance(p, tuple) else names.get(p, p) for p in tree[1:])
            return tree[0], *parts

        names = {str(slot): name for slot, name in enumerate(self.names)}
        return named(self.shape.tree)

    def denied(self) -> "Formula":
        return Formula(shape_of(deny(self.shape.tree)), self.names)

    def said_of(self, individual: str) -> "Formula":
        """The body of a quantified formula, with this individual for its variable."""
        _, variable, body = self.shape.tree
        body = put(body, {variable: str(len(self.names))})
        return Formula(shape_of(body), (*self.names, individual))


@functools.lru_cache(maxsize=1 << 12)
def formula_of(source: str | Tree) -> Formula:
    """The shape and the names of a text or a tree. Raises ValueError if the text is no formula."""
    if not isinstance(source, str):
        slots: dict[str, int] = {}
        return Formula(shape_of(_numbered(source, slots)), tuple(slots))
    pieces = _NAME.split(source)
    names = tuple(dict.fromkeys(pieces[1::2]))
    pieces[1::2] = map(names.index, pieces[1::2])
    if shape := _read_shape(tuple(pieces)):
        return Formula(shape, names)
    raise ValueError(f"{source[:200]!r} is no formula")


def _numbered(tree: Tree, slots: dict[str, int]) -> Tree:
    kept = 2 if tree[:2] == ("atom", "=") else 1
    return *tree[:kept], *[
        str(slots.setdefault(part, len(slots))) if isinstance(part, str) else _numbered(part, slots)
        for part in tree[kept:]
    ]


@functools.lru_cache(maxsize=1 << 14)
def _read_shape(pieces: tuple[object, ...]) -> Shape | None:
    try:
        return shape_of(read("".join(map(str, pieces))))
    except ValueError:
        return None


def named_in(formulas: Sequence[Formula]) -> list[str]:
    """The individuals that the formulas name, in order of appearance."""
    return list(dict.fromkeys([names[slot] for shape, names in formulas for slot in shape.named]))


class World:
    """Gives a number to each atom over some individuals, and turns formulas into clauses."""

    def __init__(self, domain: Iterable[str]) -> None:
        self.places = {name: place for place, name in enumerate(sorted(set(domain)))}
        self.new_number = itertools.count(1).__next__
        self.numbers: dict[Atom, int] = defaultdict(self.new_number)

    def atom_of(self, tree: Tree) -> Atom:
        return tree[1], tuple([self.places[who] for who in tree[2:]])

    def clauses(self, formula: Formula, lead: int) -> list[Clause]:
        """The formula's clauses, each with the literal `lead` in front."""
        shape, names = formula
        named = tuple([self.places[names[slot]] for slot in shape.named])
        slots, terms, parts, pickers = _grounded(shape, named, len(self.places))
        keys = zip(map(names.__getitem__, slots), terms, strict=True)
        own = list(map(self.numbers.__getitem__, keys))
        for place in parts:
            own.insert(place, self.new_number())
        literals = [lead, *own, *map(operator.neg, reversed(own))]
        return [pick(literals) for pick in pickers]


class _Grounding(NamedTuple):
    slots: tuple[int, ...]
    terms: tuple[tuple[int, ...], ...]
    """With `slots`, the predicate and the individuals of each atom."""
    parts: tuple[int, ...]
    """The places among those atoms of the further ones that stand for parts of the formula."""
    pickers: list[Callable[[list[int]], Clause]]
    """Each picks a clause from a list with the lead at 0, atom k at k, and its negation at −k."""


@functools.lru_cache(maxsize=1 << 14)
def _grounded(shape: Shape, named: tuple[int, ...], size: int) -> _Grounding:
    """A shape's atoms and clauses over `size` individuals, where ∀ is "and" and ∃ is "or"."""
    if sum(size ** len(bound) for _, bound in atoms(shape.tree)) > _MOST_ATOMS:
        raise ValueError("the formulas are too large to ground")
    numbers: dict[tuple[int, tuple[int, ...]], int] = defaultdict(lambda: len(numbers) + 1)
    definitions: list[Clause] = []

    @functools.cache
    def clauses_of(tree: Tree) -> list[Clause]:
        denied = tree[0] == "¬"
        top, *parts = tree[1] if denied else tree
        if top == "atom":
            number = numbers[int(parts[0]), tuple(int(term[1:]) for term in parts[1:])]
            return [(-number if denied else number,)]
        if top in "⊕↔":
            a, b = parts[0], deny(parts[1]) if denied != (top == "⊕") else parts[1]
            return clauses_of(("∧", ("→", a, b), ("→", b, a)))
        if top in "∀∃":
            parts = [put(parts[1], {parts[0]: f"?{place}"}) for place in range(size)]
        elif top == "→":
            parts[0] = deny(parts[0])
        forms = [clauses_of(deny(part) if denied else part) for part in parts]
        return [*itertools.chain(*forms)] if denied != (top in "∧∀") else any_of(forms)

    def any_of(forms: list[list[Clause]]) -> list[Clause]:
        """Multiply out one part of a disjunction. To stay small, give each other part an atom."""
        product: list[Clause] = [()]
        for form in forms:
            if len(form) > (1 if len(product) > 1 else _MOST_MULTIPLIED):
                part = numbers[_PART, (len(numbers),)]
                definitions.extend((-part, *clause) for clause in form)
                form = [(part,)]
            product = [one + other for one in product for other in form]
        return product

    places = {str(slot): f"?{place}" for slot, place in zip(shape.named, named, strict=True)}
    clauses = clauses_of(put(shape.tree, places)) + definitions
    slots, terms = zip(*(key for key in numbers if key[0] != _PART), strict=True)
    parts = tuple(number - 1 for (slot, _), number in numbers.items() if slot == _PART)
    return _Grounding(slots, terms, parts, [operator.itemgetter(0, *each) for each in clauses])
