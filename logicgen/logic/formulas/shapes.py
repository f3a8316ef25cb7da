"""Formulas as a shape and its names, so that costly work is done once for each shape.

The rows of a dataset hold endless formulas, but only a few thousand shapes.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...errors import UsageError
from .instances import needs_search
from .syntax import parse_formula
from .tree import INDIVIDUAL, Formula, is_quantified, shape_of, subformulas

# A single letter is most likely a variable, which is part of the shape.
_LONG_NAME = re.compile(r"([a-zA-Z]\w+)", re.ASCII)


class Shape:
    """A formula with the slots {0}, {1} and so on. It is compared by identity, which is quick."""

    def __init__(self, formula: Formula, arities: Sequence[int]) -> None:
        self.formula, self.arity = formula, max(arities, default=0)
        self.slots = [f"{{{slot}}}" for slot in range(len(arities))]
        self.is_individual = bytes(arity == INDIVIDUAL for arity in arities)
        """For each slot, whether it takes an individual."""
        self.has_terms = any(part.terms or is_quantified(part) for part in subformulas(formula))
        self.needs_search = needs_search(formula)
        self.is_universal = not needs_search(formula, in_universal=True)
        """Whether it has no equality, counting or truth constant, and says of nobody that they
        exist."""


class Shaped(NamedTuple):
    shape: Shape
    names: tuple[str, ...]
    """What the formula has in each slot."""

    @property
    def formula(self) -> Formula:
        return _tree(self)


_shape = functools.lru_cache(maxsize=1 << 14)(Shape)


@functools.lru_cache(maxsize=1 << 12)
def shaped(formula: Formula) -> Shaped:
    slotted, symbols = shape_of(formula)
    names, arities = zip(*symbols, strict=True) if symbols else ((), ())
    return Shaped(_shape(slotted, arities), names)


@functools.lru_cache(maxsize=1 << 12)
def read_shaped(text: str) -> Shaped:
    """The same as `shaped(parse_formula(text))`, but the parser sees each shape only once."""
    pieces = _LONG_NAME.split(text)
    found = pieces[1::2]
    if shape := _read_outline("#".join(pieces[::2]), *map(found.index, found)):
        return Shaped(shape, tuple(dict.fromkeys(found)))
    return shaped(parse_formula(text))


@functools.lru_cache(maxsize=1 << 14)
def _read_outline(outline: str, *firsts: int) -> Shape | None:
    """The outline has "#" for each name, and `firsts` tells which of those are the same name.

    It gives None unless these names are exactly the symbols of a formula.
    """
    names = [f"n{first}" for first in firsts]
    try:
        pieces = zip(outline.split("#"), [*names, ""], strict=True)
        shape, symbols = shaped(parse_formula("".join(map("".join, pieces))))
    except (UsageError, ValueError):
        return None
    # A variable may have a long name too, and so may an individual in the same formula.
    has_variable = any(part.name in names for part in subformulas(shape.formula))
    return shape if symbols == tuple(dict.fromkeys(names)) and not has_variable else None


@functools.lru_cache(maxsize=1 << 12)
def _tree(formula: Shaped) -> Formula:
    return _filled(
        formula.shape.formula, dict(zip(formula.shape.slots, formula.names, strict=True))
    )


def _filled(formula: Formula, names: Mapping[str, str]) -> Formula:
    operator, name, terms, parts = formula
    if parts:
        return Formula(operator, name, (), tuple([_filled(part, names) for part in parts]))
    return Formula(operator, names.get(name, name), tuple(map(names.get, terms, terms)))
