"""From formulas to clauses: a witness for each ∃, and an instance of each ∀ for each individual.

Where no ∃ lies inside a ∀, these clauses have a model exactly if the formulas have one.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UsageError
from ...jit import jit, jit_inner
from ...settings import MOST_GROUND_LITERALS
from ..batch import Batch, Ints
from .batch import OWN, WITNESS, Formulas, Layout, Programs
from .tree import INDIVIDUAL

_LITERALS_AT_A_TIME = 500_000
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_COUNTS = np.dtype([(name, np.int64) for name in ("literals", "clauses", "atoms", "first_atom")])


class _Output(NamedTuple):
    batch: Batch
    owners: Ints
    witnessing: NDArray[np.bool_]
    atoms: Layout
    counts: NDArray[Any]
    table: Ints
    """An open-addressed set of atoms. One of an earlier problem counts as an empty place."""


@dataclass(frozen=True)
class Ground:
    """Some problems as clauses. Each has an empty hypothesis, and atoms numbered from 1."""

    batch: Batch
    owners: Ints
    """For each clause, its premise. After the last premise come the denial, then the hypothesis."""
    witnessing: NDArray[np.bool_]
    premises: Ints
    """How many each problem has."""
    atoms: Formulas
    """For each problem, the formulas that its atoms stand for."""
    individuals: Ints
    individual_starts: Ints


def ground(formulas: Formulas, problems: NDArray[np.integer]) -> Iterator[Ground]:
    """These problems in order, a few at a time, so that memory stays small."""
    programs, layout, names = formulas.shapes.compiled[0], formulas.layout, formulas.names
    problems = problems.astype(np.int64)
    individuals, starts, sizes = _survey(layout, programs, problems, len(names))
    if len(sizes) and sizes[:, 1].max() > MOST_GROUND_LITERALS:
        worst = sizes[:, 1].argmax()
        raise UsageError(
            f"Grounding the problem over its {starts[worst + 1] - starts[worst]:,} individuals "
            f"would take {sizes[worst, 1]:.3g} literals, and the limit is "
            f"{MOST_GROUND_LITERALS:,}. Use fewer individuals, or fewer variables in one formula."
        )
    taken = set(names)
    unused = (name for number in itertools.count(1) if (name := f"w{number}") not in taken)
    names = [*names, *itertools.islice(unused, max(0, individuals.max(initial=0) + 1 - len(names)))]
    pieces = np.cumsum(sizes[:, 1]) // _LITERALS_AT_A_TIME
    edges = [*np.unique(pieces, return_index=True)[1], len(problems)]
    for start, end in itertools.pairwise(edges):
        some, own = problems[start:end], starts[start : end + 1]
        out = _room(len(some), sizes[start:end].astype(np.int64))
        _ground(layout, programs, some, individuals, own, len(formulas.names), out)
        literals, clause_starts, problem_starts = out.batch
        yield Ground(
            batch=Batch(literals[: clause_starts[-1]], clause_starts, problem_starts),
            owners=out.owners,
            witnessing=out.witnessing,
            premises=np.diff(layout.problem_starts)[some] - 1,
            atoms=Formulas(formulas.shapes.atoms, out.atoms, names),
            individuals=individuals[own[0] : own[-1]],
            individual_starts=own - own[0],
        )


def _room(problems: int, sizes: NDArray[np.int64]) -> _Output:
    clauses, literals, symbols = sizes.sum(axis=0).tolist()

    def zeros(*lengths: int) -> list[Ints]:
        return [np.zeros(length, np.int32) for length in lengths]

    return _Output(
        batch=Batch(*zeros(literals, clauses + 1, problems + 1)),
        owners=np.zeros(clauses, np.int32),
        witnessing=np.zeros(clauses, np.bool_),
        atoms=Layout(*zeros(literals, symbols, literals + 1, problems + 1)),
        counts=np.zeros(1, _COUNTS),
        table=np.full(2 << int(sizes[:, 1].max()).bit_length(), -1, np.int32),
    )


@jit_inner
def _program_of(layout: Layout, programs: Programs, problem: int, owner: int) -> tuple[int, int]:
    """The formula of a premise, of the denial or of the hypothesis, and where its code starts."""
    first, last = layout.problem_starts[problem], layout.problem_starts[problem + 1] - 1
    formula = min(first + owner, last)
    return formula, programs.starts[2 * layout.shapes[formula] + (first + owner == last)]


@jit_inner
def _add_size(code: Ints, at: int, individuals: int, size: NDArray[np.float64]) -> None:
    """Add a program's clauses, literals and symbols. Floats, since they may be astronomical."""
    clauses, at = code[at + 1], at + 2
    for _ in range(clauses):
        instances, literals, at = float(individuals) ** code[at], code[at + 1], at + 2
        size[0] += instances
        size[1] += instances * literals
        for _ in range(literals):
            size[2] += instances * code[at + 2]
            at += 3 + 2 * code[at + 2]


@jit
def _survey(
    layout: Layout, programs: Programs, problems: NDArray[np.int64], names: int
) -> tuple[Ints, Ints, NDArray[np.float64]]:
    """Each problem's individuals, named and then witnesses, and its size. There is at least one."""
    individuals = [np.int32(0)][:0]
    starts, sizes = np.zeros(len(problems) + 1, np.int32), np.zeros((len(problems), 3))
    last_seen = np.full(names, -1, np.int32)
    for i, problem in enumerate(problems):
        owners, witnesses = layout.problem_starts[problem + 1] - layout.problem_starts[problem], 0
        for owner in range(owners + 1):
            formula, at = _program_of(layout, programs, problem, owner)
            witnesses += programs.code[at]
            slot = programs.slot_starts[layout.shapes[formula]]
            for place in range(layout.symbol_starts[formula], layout.symbol_starts[formula + 1]):
                symbol = layout.symbols[place]
                if programs.arities[slot] == INDIVIDUAL and last_seen[symbol] != i:
                    last_seen[symbol] = i
                    individuals.append(symbol)
                slot += 1
        for witness in range(max(witnesses, len(individuals) == starts[i])):
            individuals.append(np.int32(names + witness))
        starts[i + 1], sizes[i, 0] = len(individuals), 1
        for owner in range(owners + 1):
            at = _program_of(layout, programs, problem, owner)[1]
            _add_size(programs.code, at, starts[i + 1] - starts[i], sizes[i])
    return np.array(individuals, np.int32), starts, sizes


@jit_inner
def _number_atom(table: Ints, atoms: Layout, counts: Any, shape: int, length: int) -> int:
    """The number of the atom whose symbols have just been written after those of the last one."""
    at, (shapes, symbols, starts, _) = np.uint32, atoms  # Unsigned indices spare a test for signs.
    first, code, last = starts[at(counts.atoms)], np.uint64(shape), at(len(table) - 1)
    for i in range(length):
        code = (code + np.uint64(symbols[at(first + i)])) * _SPREAD
    place, found = at(code >> np.uint64(32)) & last, -1
    while found < 0 and table[place] >= counts.first_atom:
        atom = at(table[place])
        same = shapes[atom] == shape
        for i in range(length if same else 0):
            same &= symbols[at(starts[atom] + i)] == symbols[at(first + i)]
        found, place = table[place] if same else -1, at(place + 1) & last
    if found < 0:
        found = table[place] = counts.atoms
        shapes[found], starts[found + 1] = shape, first + length
        counts.atoms += 1
    return found - counts.first_atom + 1  # type: ignore[no-any-return]


@jit_inner
def _add_instance(
    out: _Output, code: Ints, start: int, own: Ints, witness: int, individuals: Ints, values: Ints
) -> int:
    """Add the clause at `start`, with these values of its variables. Return where its code ends."""
    at, counts, atoms = np.uint32, out.counts[0], out.atoms
    place = start + 2
    for _ in range(code[at(start + 1)]):
        sign, shape, length = code[at(place)], code[at(place + 1)], code[at(place + 2)]
        first, place = atoms.symbol_starts[at(counts.atoms)], place + 3
        for i in range(length):
            sort, which, place = code[at(place)], at(code[at(place + 1)]), place + 2
            if sort == OWN:
                atoms.symbols[at(first + i)] = own[which]
            elif sort == WITNESS:
                atoms.symbols[at(first + i)] = witness + which
            else:
                atoms.symbols[at(first + i)] = individuals[at(values[which])]
        number = _number_atom(out.table, atoms, counts, shape, length)
        out.batch.literals[at(counts.literals)] = sign * number
        counts.literals += 1
    counts.clauses += 1
    out.batch.clause_starts[at(counts.clauses)] = counts.literals
    return place


@jit_inner
def _next_values(values: Ints, variables: int, individuals: int) -> bool:
    """Count up, as an odometer does. False once all are back at 0."""
    for i in range(variables - 1, -1, -1):
        values[i] += 1
        if values[i] < individuals:
            return True
        values[i] = 0
    return False


@jit
def _ground(
    layout: Layout,
    programs: Programs,
    problems: NDArray[np.int64],
    individuals: Ints,
    starts: Ints,
    names: int,
    out: _Output,
) -> None:
    counts, code = out.counts[0], programs.code
    values = np.zeros(len(code), np.int32)
    for i, problem in enumerate(problems):
        here, witness = individuals[starts[i] : starts[i + 1]], names
        counts.first_atom = counts.atoms
        for owner in range(layout.problem_starts[problem + 1] - layout.problem_starts[problem] + 1):
            formula, start = _program_of(layout, programs, problem, owner)
            own, at = layout.symbols[layout.symbol_starts[formula] :], start + 2
            for clause in range(code[start + 1]):
                more, end = True, at
                while more:
                    out.owners[counts.clauses] = owner
                    out.witnessing[counts.clauses] = clause < code[start]
                    end = _add_instance(out, code, at, own, witness, here, values)
                    more = _next_values(values, code[at], len(here))
                at = end
            witness += code[start]
        counts.clauses += 1
        out.batch.clause_starts[counts.clauses] = counts.literals
        out.batch.problem_starts[i + 1] = counts.clauses
        out.atoms.problem_starts[i + 1] = counts.atoms
