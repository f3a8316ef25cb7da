"""Formulas as a shape and its names, so that costly work is done once for each shape.

The rows of a dataset hold endless formulas, but only a few thousand shapes.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...errors import UsageError
from .instances import needs_search
from .syntax import parse_formula
from .tree import ATOM, INDIVIDUAL, Formula, is_quantified, shape_of, subformulas

# A single letter is most likely a variable, which is part of the shape.
_LONG_NAME = re.compile(r"([a-zA-Z]\w+)", re.ASCII)
# A NamedTuple's own constructor runs in Python, and takes twice as long.
_new = tuple.__new__
_Filler = Callable[[tuple[str, ...]], Formula]


class Shape:
    """A formula with the slots {0}, {1} and so on. It is compared by identity, which is quick."""

    def __init__(self, formula: Formula, arities: Sequence[int]) -> None:
        self.formula, self.arity = formula, max(arities, default=0)
        self.is_individual = bytes(arity == INDIVIDUAL for arity in arities)
        """For each slot, whether it takes an individual."""
        self.has_terms = any(part.terms or is_quantified(part) for part in subformulas(formula))
        self.needs_search = needs_search(formula)
        self.is_universal = not needs_search(formula, in_universal=True)
        """Whether it has no equality, counting or truth constant, and says of nobody that they
        exist."""


class Shaped(NamedTuple):
    formula: Formula
    shape: Shape
    names: tuple[str, ...]
    """What the formula has in each slot."""


_shape = functools.lru_cache(maxsize=1 << 14)(Shape)


@functools.lru_cache(maxsize=1 << 12)
def shaped(formula: Formula) -> Shaped:
    slotted, symbols = shape_of(formula)
    shape = _shape(slotted, tuple(symbol.arity for symbol in symbols))
    return Shaped(formula, shape, tuple(symbol.name for symbol in symbols))


@functools.lru_cache(maxsize=1 << 12)
def read_shaped(text: str) -> Shaped:
    """The same as `shaped(parse_formula(text))`, but the parser sees each shape only once."""
    pieces = _LONG_NAME.split(text)
    found = pieces[1::2]
    if known := _read_outline("#".join(pieces[::2]), *map(found.index, found)):
        names = tuple(dict.fromkeys(found))
        return _new(Shaped, (known[1](names), known[0], names))
    return shaped(parse_formula(text))


@functools.lru_cache(maxsize=1 << 14)
def _read_outline(outline: str, *firsts: int) -> tuple[Shape, _Filler] | None:
    """The outline has "#" for each name, and `firsts` tells which of those are the same name.

    It gives None unless these names are exactly the symbols of a formula.
    """
    names = [f"n{first}" for first in firsts]
    try:
        pieces = zip(outline.split("#"), [*names, ""], strict=True)
        _, shape, symbols = shaped(parse_formula("".join(map("".join, pieces))))
    except (UsageError, ValueError):
        return None
    is_whole = symbols == tuple(dict.fromkeys(names))
    # A variable may have a long name too, and so may an individual in the same formula.
    is_whole &= not any(part.name in names for part in subformulas(shape.formula))
    return (shape, _filler(shape.formula)) if is_whole else None


@functools.lru_cache(maxsize=1 << 14)
def _filler(part: Formula) -> _Filler:
    """The function that puts names into the slots of this part of a shape."""
    kind, name, terms, parts = part
    if kind != ATOM:
        fillers = list(map(_filler, parts))
        if len(fillers) == 1:
            (inner,) = fillers
            return lambda names: _new(Formula, (kind, name, (), (inner(names),)))
        return lambda names: _new(Formula, (kind, name, (), tuple([f(names) for f in fillers])))
    places = [int(each[1:-1]) if each[0] == "{" else each for each in (name, *terms)]
    if isinstance(slot := places[0], int) and places[1:] == list(terms):
        return lambda names: _new(Formula, (ATOM, names[slot], terms, ()))

    def atom(names: tuple[str, ...]) -> Formula:
        predicate, *filled = [names[each] if isinstance(each, int) else each for each in places]
        return _new(Formula, (ATOM, predicate, tuple(filled), ()))

    return atom
