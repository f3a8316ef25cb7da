"""What the compiled samplers of first-order trios share: tables to read, and lines to write.

A line is a formula as a row of numbers: its shape, and then the symbols in its slots. A problem is
some lines, of which the last is its hypothesis. NONE fills the slots and lines that are not in use.
"""

from collections.abc import Collection, Sequence

import numpy as np

from ..jit import jit
from ..logic.batch import Ints
from ..logic.formulas.batch import Formulas, Layout, Shapes
from ..logic.formulas.syntax import parse_formula
from ..logic.formulas.tree import Formula, is_literal, negated, unsigned, with_usual_variables

NONE = -1
MEMBERS = 3


def parse_all(text: str) -> tuple[Formula, ...]:
    """The formulas of a table's entry, which are separated by semicolons."""
    return tuple(with_usual_variables(parse_formula(each)) for each in text.split(";") if each)


def flipped(formula: Formula, predicates: Collection[str]) -> Formula:
    """The formula with the other sign for each of these predicates."""
    if is_literal(formula):
        return negated(formula) if unsigned(formula).name in predicates else formula
    return formula._replace(parts=tuple(flipped(part, predicates) for part in formula.parts))


def new_lines(trios: int, places: int, slots: int) -> Ints:
    """Empty lines, by trio, member and place."""
    return np.full((trios, MEMBERS, places, 1 + slots), NONE, np.int32)


def formulas_of(lines: Ints, shapes: Shapes, names: Sequence[str]) -> Formulas:
    """The batch of these problems, or of these trios' members."""
    return Formulas(shapes, Layout(*_without_gaps(lines.reshape(-1, *lines.shape[-2:]))), names)


@jit
def _without_gaps(lines: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    problems, places, width = lines.shape
    shapes, symbols = np.empty(problems * places, np.int32), np.empty(lines.size, np.int32)
    symbol_starts = np.empty(len(shapes) + 1, np.int32)
    problem_starts = np.empty(problems + 1, np.int32)
    formulas = end = symbol_starts[0] = problem_starts[0] = 0
    for problem in range(problems):
        for place in range(places):
            if lines[problem, place, 0] != NONE:
                for slot in range(1, width):
                    symbols[end] = lines[problem, place, slot]
                    end += lines[problem, place, slot] != NONE
                shapes[formulas], symbol_starts[formulas + 1] = lines[problem, place, 0], end
                formulas += 1
        problem_starts[problem + 1] = formulas
    return shapes[:formulas], symbols[:end], symbol_starts[: formulas + 1], problem_starts
