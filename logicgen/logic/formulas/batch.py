"""Many first-order problems in flat arrays: each formula is a shape, and symbols for its slots."""

import functools
import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..batch import Ints, starts_of
from .clause_form import clause_form
from .filling import Texts, fill, frame_of, texts_of
from .instances import needs_search
from .tree import Formula, Symbol, renamed, shape_of

OWN, WITNESS, VARIABLE = range(3)


class Programs(NamedTuple):
    """The clause forms of some shapes, as numbers for compiled code.

    Program 2s says that shape s is true, and program 2s + 1 that it is false. A program is its
    counts of witnesses and of clauses, then the clauses. A clause is its counts of variables and
    of literals, then the literals. A literal is its sign (1 or −1), its atom's frame and its count
    of symbols, then for each symbol OWN, WITNESS or VARIABLE, and which one.
    """

    code: Ints
    starts: Ints
    arities: Ints
    """Of each shape's slots in turn."""
    slot_starts: Ints


@dataclass(frozen=True, eq=False)
class Shapes:
    """Formulas with slots, and all that follows from a formula's shape alone."""

    formulas: Sequence[Formula]
    hypotheses: Collection[int]
    """Only these are ever denied."""

    @functools.cached_property
    def texts(self) -> list[str]:
        return list(map(str, self.formulas))

    @functools.cached_property
    def frames(self) -> Texts:
        return texts_of(list(map(frame_of, self.texts)))

    @functools.cached_property
    def compiled(self) -> tuple[Programs, list[Formula]]:
        """The programs, and the shapes of their atoms."""
        atoms: dict[Formula, int] = {}
        programs = [
            _program(formula, true, atoms) if true or number in self.hypotheses else []
            for number, formula in enumerate(self.formulas)
            for true in (True, False)
        ]
        arities = [[symbol.arity for symbol in shape_of(each)[1]] for each in self.formulas]
        return Programs(*ragged(programs), *ragged(arities)), list(atoms)

    @functools.cached_property
    def needs_search(self) -> NDArray[np.bool_]:
        """For each shape, whether it is beyond the compiled grounder if stated, and if denied."""
        return np.array([(needs_search(f), needs_search(f, False)) for f in self.formulas])

    @functools.cached_property
    def atoms(self) -> "Shapes":
        return Shapes(self.compiled[1], ())


def ragged(runs: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    values = np.fromiter(itertools.chain.from_iterable(runs), np.int32)
    return values, starts_of(list(map(len, runs)))


def _program(shape: Formula, true: bool, atoms: dict[Formula, int]) -> list[int]:
    witnessing, others = clause_form(shape, true)
    program = [len(witnessing), len(witnessing) + len(others)]
    for clause in (*witnessing, *others):
        variables: dict[str, int] = {}
        literals = []
        for sign, formula in clause:
            atom, slots = _one_slot_each(formula)
            literals += [1 if sign else -1, atoms.setdefault(atom, len(atoms)), len(slots)]
            for slot in slots:
                if slot[0] == "v":
                    literals += [VARIABLE, variables.setdefault(slot, len(variables))]
                else:
                    literals += [WITNESS, int(slot[1:])] if slot[0] == "w" else [OWN, int(slot)]
        program += [len(variables), len(clause), *literals]
    return program


def _one_slot_each(formula: Formula) -> tuple[Formula, list[str]]:
    """A slot for each occurrence, so that r(x, x) and r(x, y) can be grounded to one atom."""
    slots: list[str] = []

    def next_slot(symbol: Symbol) -> str:
        slots.append(symbol.name.strip("{}"))
        return f"{{{len(slots) - 1}}}"

    return renamed(formula, next_slot), slots


class Layout(NamedTuple):
    """Formula f has the shape `shapes[f]`, whose slots take the symbols from `symbol_starts[f]`.

    Problem p has the formulas from `problem_starts[p]`, and the last is its hypothesis.
    """

    shapes: Ints
    symbols: Ints
    symbol_starts: Ints
    problem_starts: Ints


@dataclass(frozen=True)
class Formulas:
    shapes: Shapes
    layout: Layout
    names: Sequence[str]
    """Of the symbols."""
    survive_existence: bool = False
    """The sampler's promise that it lets no problem become a row if it `needs_existence`."""

    def __len__(self) -> int:
        return len(self.layout.problem_starts) - 1

    @property
    def problem_starts(self) -> Ints:
        return self.layout.problem_starts

    @functools.cached_property
    def text(self) -> pa.StringArray:
        return self.spell(slice(None))

    @functools.cached_property
    def needs_search(self) -> NDArray[np.bool_]:
        """For each problem, whether it is beyond the compiled grounder."""
        shapes, starts = self.layout.shapes, self.problem_starts
        stated, denied = self.shapes.needs_search.reshape(-1, 2).astype(np.bool_).T
        found: NDArray[np.bool_] = np.logical_or.reduceat(stated[shapes], starts[:-1])
        return found | denied[shapes[starts[1:] - 1]].astype(np.bool_)

    def spell(self, chosen: Ints | slice) -> pa.StringArray:
        """These formulas as rows store them."""
        shapes, symbols, starts, _ = self.layout
        words = texts_of([name.encode() for name in self.names])
        return fill(self.shapes.frames, shapes[chosen], symbols, starts[:-1][chosen], words)


def from_trees(problems: Iterable[Iterable[Formula]]) -> Formulas:
    """The batch of these problems, each its premises and then its hypothesis."""
    shapes: dict[Formula, int] = {}
    numbers: dict[Symbol, int] = {}
    chosen, fillers, starts, hypotheses = [], [], [0], set()
    for problem in problems:
        for shape, symbols in map(shape_of, problem):
            chosen.append(shapes.setdefault(shape, len(shapes)))
            fillers.append([numbers.setdefault(symbol, len(numbers)) for symbol in symbols])
        starts.append(len(chosen))
        hypotheses.add(chosen[-1])
    layout = Layout(np.array(chosen, np.int32), *ragged(fillers), np.array(starts, np.int32))
    return Formulas(Shapes(list(shapes), hypotheses), layout, [name for name, _ in numbers])
