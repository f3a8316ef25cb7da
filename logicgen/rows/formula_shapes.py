"""The checker splits a formula into its shape and its names, and works on each shape only once.

`tall(ann) → calm(ann)` and `rich(bo) → wise(bo)` have the one shape `0(1) → 2(1)`.
"""

import functools
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .formula_trees import NAME, Tree, atoms, counted, deny, individuals, parts_of, put, read

# The number in `∃≥12 x` is no name.
_NAME = re.compile(rf"(?<![≥≤=\w])({NAME})")


class Witnesses(NamedTuple):
    number: int
    """One for each ∃, and n for "at least n"."""
    are_endless: bool
    """Whether an ∃ lies inside a ∀, so that no number of witnesses need suffice."""


@functools.lru_cache(maxsize=1 << 14)
def witnesses_for(tree: Tree, truths: tuple[bool, ...] = (True,)) -> Witnesses:
    """The unnamed individuals that a formula needs, so that it can have any of these values."""
    operator, found = tree[0], []
    if operator[0] in "∀∃":
        for is_stated, least, body in counted(tree):
            for exists in (is_stated == truth for truth in truths):
                inner, endless = witnesses_for(body, (exists,))
                found.append((least * (1 + inner), endless) if exists else (inner, inner > 0))
    else:
        for place, part in enumerate(parts_of(tree)):
            own = tuple(truth != (operator in "¬→" and not place) for truth in truths)
            found.append(witnesses_for(part, (True, False) if operator in "⊕↔" else own))
    return Witnesses(sum(number for number, _ in found), any(endless for _, endless in found))


class Shape:
    """A formula whose names are the numerals 0, 1, …, which are called its slots."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.named = list(map(int, individuals([tree])))
        self.atoms = [atom for atom, _ in atoms(tree)]
        self.predicates = {(int(atom[1]), len(atom) - 2) for atom in self.atoms if atom[1] != "="}
        """The slot and the arity of each."""
        self.witnesses = witnesses_for(tree)
        self.is_plain = _is_simple(tree) and not self.witnesses.are_endless
        """Whether it has no equality, no count, no ⊤ or ⊥, and no ∃ inside a ∀."""

    @functools.cached_property
    def denied(self) -> "Shape":
        return shape_of(deny(self.tree))


def _is_simple(tree: Tree) -> bool:
    if tree[0] == "atom":
        return bool(tree[1] != "=")
    return len(tree[0]) == 1 < len(tree) and all(map(_is_simple, parts_of(tree)))


shape_of = functools.lru_cache(maxsize=1 << 14)(Shape)


class Formula(NamedTuple):
    shape: Shape
    names: tuple[str, ...]
    """The name in each slot."""

    def tree(self) -> Tree:
        names = {str(slot): name for slot, name in enumerate(self.names)}
        return _renamed(self.shape.tree, names.__getitem__)

    def denied(self) -> "Formula":
        return Formula(self.shape.denied, self.names)

    def said_of(self, individual: str) -> "Formula":
        """The body of a quantified formula, with this individual for its variable."""
        _, variable, body = self.shape.tree
        body = put(body, {variable: str(len(self.names))})
        return Formula(shape_of(body), (*self.names, individual))


@functools.lru_cache(maxsize=1 << 13)
def formula_of(source: str | Tree) -> Formula:
    """The shape and the names of a text or a tree. Raises ValueError if the text is no formula."""
    if not isinstance(source, str):
        slots: dict[str, str] = {}
        tree = _renamed(source, lambda name: slots.setdefault(name, str(len(slots))))
        return Formula(shape_of(tree), tuple(slots))
    pieces = _NAME.split(source)
    found = pieces[1::2]
    names = tuple(dict.fromkeys(found))
    pieces[1::2] = map(names.index, found)
    if shape := _read_shape(tuple(pieces)):
        return Formula(shape, names)
    raise ValueError(f"{source[:200]!r} is no formula")


def _renamed(tree: Tree, new: Callable[[str], str]) -> Tree:
    kept = 2 if tree[:2] == ("atom", "=") else 1
    return *tree[:kept], *[
        new(part) if isinstance(part, str) else _renamed(part, new) for part in tree[kept:]
    ]


@functools.lru_cache(maxsize=1 << 14)
def _read_shape(pieces: tuple[object, ...]) -> Shape | None:
    try:
        return shape_of(read("".join(map(str, pieces))))
    except (ValueError, RecursionError):
        return None


def named_in(formulas: Iterable[Formula]) -> list[str]:
    """The individuals that the formulas name, in order of appearance."""
    return list(dict.fromkeys([names[slot] for shape, names in formulas for slot in shape.named]))
