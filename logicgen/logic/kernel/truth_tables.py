"""Truth tables for a problem of few atoms, which answer sooner than a search can be set up.

A table has one bit for each assignment. The lowest atom is the highest digit of an assignment's
number, so the first model in a table is the one that the search would find.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inlined
from ..batch import Batch, Ints
from .workspace import NONE, Workspace

_U = np.uint64
_MOST_ATOMS, _MOST_CLAUSES = 9, 32
_ATOMS_IN_A_WORD = 6
_WORDS = 2 ** (_MOST_ATOMS - _ATOMS_IN_A_WORD)

_DIGITS = np.arange(2**_MOST_ATOMS) >> np.arange(_MOST_ATOMS)[:, None] & 1
_WHERE_TRUE = np.packbits(_DIGITS, axis=1, bitorder="little").view("<i8")
"""For each digit, the table of its atom."""


class TruthTables(NamedTuple):
    clauses: NDArray[np.int64]
    """The table of each premise, and then of the hypothesis."""
    atoms: NDArray[np.int64]
    """The problem's atoms, by digit."""
    digits: NDArray[np.int8]
    """Indexed by atom."""
    met: NDArray[np.int64]
    """The problem's atoms, in the order in which they occur."""


def tables_for(w: Workspace) -> TruthTables:
    """Room for any small problem over the workspace's atoms."""
    return TruthTables(
        clauses=np.empty((_MOST_CLAUSES, _WORDS), np.int64),
        atoms=np.empty(_MOST_ATOMS, np.int64),
        digits=np.full(len(w.literals), NONE, np.int8),
        met=np.zeros(_MOST_ATOMS + 1, np.int64),
    )


@jit_inlined
def tabulate(t: TruthTables, batch: Batch, problem: int) -> int:
    """Make the problem's tables. Return the number of its atoms, or NONE if it is too large."""
    literals, starts, problem_starts = batch
    first, end = problem_starts[problem], problem_starts[problem + 1]
    if end - first > _MOST_CLAUSES:
        return NONE
    for i in range(_MOST_ATOMS + 1):
        t.digits[_U(t.met[i])], t.met[i] = NONE, 0
    count = 0
    for i in range(_U(starts[first]), _U(starts[end])):
        atom = _U(abs(literals[i]))
        t.met[_U(count)] = atom
        count += t.digits[atom] == NONE
        t.digits[atom] = 0
        if count > _MOST_ATOMS:
            return NONE
    t.met[count] = 0
    for i in range(count):
        digit = 0
        for j in range(_MOST_ATOMS):
            digit += t.met[j] > t.met[i]
        t.digits[_U(t.met[i])], t.atoms[digit] = digit, t.met[i]
    for clause in range(end - first):
        for word in range(_WORDS):
            t.clauses[clause, word] = 0
        for i in range(_U(starts[first + clause]), _U(starts[first + clause + 1])):
            place, negated = _U(t.digits[_U(abs(literals[i]))]), literals[i] >> 31
            for word in range(_WORDS):
                t.clauses[clause, word] |= _WHERE_TRUE[place, word] ^ negated
    return count


@jit_inlined
def first_model(t: TruthTables, atoms: int, true: int, false: int) -> tuple[int, int]:
    """The word and the lone bit of the first assignment that gives clauses these values.

    `true` has a bit for each clause that must hold. `false` is a clause that must not, or NONE.
    The bit is 0 if there is no such assignment.
    """
    for word in range(1 << max(atoms - _ATOMS_IN_A_WORD, 0)):
        models, clause = -1 if false == NONE else ~t.clauses[false, word], 0
        while true >> clause:
            models &= t.clauses[clause, word] | (true >> clause & 1) - 1
            clause += 1
        if models:
            return word, models & -models
    return 0, 0


@jit_inlined
def write_model(t: TruthTables, atoms: int, word: int, bit: int, models: Ints, at: int) -> None:
    """Write an assignment's literals, in ascending order of their atoms."""
    for i in range(atoms):
        digit = atoms - 1 - i
        models[at + i] = t.atoms[digit] * (2 * (_WHERE_TRUE[digit, word] & bit != 0) - 1)
