"""Whether a verdict survives the other ways in which people read plain words such as "or"."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..batch import Ints, starts_of
from . import tree
from .batch import Formulas, Layout, Shapes, ragged
from .certify import DRAW_WORK, decide
from .marks import ALL, GRANTED, OBJECTS, OR, READINGS, SOME, UNLESS, XOR
from .tree import AND, ATOM, IF, IFF, Formula, joined, negated, shape_of, subformulas


def read_as(formula: Formula, reading: int) -> list[Formula]:
    """What this reading takes for granted, and then what it takes the formula to say."""
    formula = _with_other_or(formula, reading)
    granted = _objects(formula) if reading & OBJECTS else []
    is_rule = formula.operator == tree.ALL
    body, said = formula.parts[0] if is_rule else formula, [formula]
    if reading & UNLESS and body.operator == IF:
        exact = _made_exact(*body.parts)
        said = [formula._replace(parts=(exact,)) if is_rule else exact]
    if is_rule and body.operator == IF:
        fits = formula._replace(operator=tree.SOME, parts=body.parts[:1])
        granted += [fits] if reading & GRANTED else []
        said += [fits] if reading & ALL else []
    if reading & SOME and formula.operator == tree.SOME:
        body = formula.parts[0]
        *subject, predicate = body.parts if body.operator == AND and body.parts else [body]
        said.append(formula._replace(parts=(joined(AND, *subject, negated(predicate)),)))
    return [*granted, joined(AND, *said)]


def _with_other_or(formula: Formula, reading: int) -> Formula:
    if not reading & (OR | XOR):
        return formula
    operator, parts = formula.operator, tuple(_with_other_or(p, reading) for p in formula.parts)
    if len(parts) == 2 and reading & {tree.OR: OR, tree.XOR: XOR}.get(operator, 0):
        operator = tree.XOR if operator == tree.OR else tree.OR
    return formula._replace(operator=operator, parts=parts)


def _made_exact(condition: Formula, result: Formula) -> Formula:
    """In "bakers sing unless they are tall", only the last condition becomes necessary."""
    *subject, last = (
        condition.parts if condition.operator == AND and condition.parts else [condition]
    )
    exact = Formula(IFF, parts=(last, result))
    return Formula(IF, parts=(joined(AND, *subject), exact)) if subject else exact


def _objects(formula: Formula) -> list[Formula]:
    """For each part that says "mentors every poet" or "mentors no poet", that there is a poet."""
    found = []
    for part in subformulas(formula):
        if part.operator == tree.ALL and part.parts[0].operator == IF:
            fits, link = map(tree.unsigned, part.parts[0].parts)
            if fits.terms == (part.name,) and link.operator == ATOM and len(link.terms) == 2:
                found.append(part._replace(operator=tree.SOME, parts=part.parts[0].parts[:1]))
    return found


class _Table(NamedTuple):
    """What each reading makes of each shape: a run of new formulas, in the old one's slots."""

    shapes: Shapes
    runs: Ints
    """By shape and reading."""
    run_starts: Ints
    new_shapes: Ints
    slots: Ints
    slot_starts: Ints


@functools.lru_cache(maxsize=4)
def _table(shapes: Shapes) -> _Table:
    runs = np.empty((len(shapes.formulas), READINGS), np.int32)
    made: list[list[Formula]] = []
    for number, shape in enumerate(shapes.formulas):
        felt, firsts = _felt(shape), {}
        for reading in dict.fromkeys(each & felt for each in range(READINGS)):
            firsts[reading] = len(made)
            made.append(read_as(shape, reading))
        runs[number] = [firsts[each & felt] for each in range(READINGS)]
    numbers: dict[Formula, int] = {}
    new_shapes, slots = [], []
    for shape, symbols in map(shape_of, itertools.chain.from_iterable(made)):
        new_shapes.append(numbers.setdefault(shape, len(numbers)))
        slots.append([int(name.strip("{}")) for name, _ in symbols])
    starts, chosen = starts_of(list(map(len, made))), np.array(new_shapes, np.int32)
    hypotheses = set(chosen[starts[runs[list(shapes.hypotheses)] + 1] - 1].ravel().tolist())
    return _Table(Shapes(list(numbers), hypotheses), runs, starts, chosen, *ragged(slots))


@functools.lru_cache(maxsize=1 << 14)
def _felt(shape: Formula) -> int:
    """The parts of a reading that make a difference to this shape."""
    parts = (ALL, GRANTED, OBJECTS, SOME, OR, XOR, UNLESS)
    return sum(part for part in parts if read_as(shape, part) != [shape])


def _spans(starts: Ints, chosen: NDArray[np.integer]) -> tuple[NDArray[np.int64], Ints]:
    """The places in the chosen runs of a ragged array, end to end, and where each run starts."""
    lengths = starts[chosen + 1] - starts[chosen]
    own = starts_of(lengths)
    return np.arange(own[-1]) + (starts[chosen] - own[:-1]).repeat(lengths), own


def changes(
    formulas: Formulas,
    problems: NDArray[np.integer],
    verdicts: NDArray[np.integer],
    readings: NDArray[np.integer],
) -> NDArray[np.bool_]:
    """Which of these problems get another verdict, or none, if formula f is read as readings[f]."""
    table, found = _table(formulas.shapes), np.zeros(len(problems), np.bool_)
    shapes, symbols, symbol_starts, problem_starts = formulas.layout
    old, old_starts = _spans(problem_starts, problems)
    differs = table.runs[shapes[old], readings[old]] != table.runs[shapes[old], 0]
    asked = np.logical_or.reduceat(differs, old_starts[:-1])
    if not asked.any():
        return found
    old, old_starts = _spans(problem_starts, problems[asked])
    new, new_starts = _spans(table.run_starts, table.runs[shapes[old], readings[old]])
    slots, starts = _spans(table.slot_starts, new)
    firsts = symbol_starts[old].repeat(np.diff(new_starts)).repeat(np.diff(starts))
    layout = Layout(
        table.new_shapes[new], symbols[firsts + table.slots[slots]], starts, new_starts[old_starts]
    )
    read = Formulas(table.shapes, layout, formulas.names)
    decided = decide(read, np.arange(len(read)), DRAW_WORK, certifiable=False)
    found[asked] = decided.verdicts != verdicts[asked]
    return found


def needs_existence(
    formulas: Formulas, problems: NDArray[np.integer], verdicts: NDArray[np.integer]
) -> NDArray[np.bool_]:
    """Which of these problems have their verdict only because a rule may have nothing to fit it."""
    readings = np.full(len(formulas.layout.shapes), GRANTED | OBJECTS)
    return changes(formulas, problems, verdicts, readings)
