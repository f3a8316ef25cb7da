"""The DPLL that finds the edge of entailment, and whose splits the column `decisions` counts.

It propagates units, and then splits on the atom with the greatest (1 + w(a)) × (1 + w(¬a)). The
weight w counts the unsatisfied clauses that hold a literal, those with two open literals four
times. The heavier literal is tried first. Ties go to the lowest atom, and to its negation.
It learns nothing and has no rule for pure literals. Rows depend on all this, so it never changes.

Atoms are numbered from 0. Literal 2a denies atom a and 2a + 1 affirms it, so `^ 1` negates.
A set of clauses is a row of 64-bit words.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from ...logic.bits import count_bits

LENGTH = 3
"""The literals in a clause."""

_U = np.uint64
_NONE = -1
_UNSATISFIED, _ONE_FALSE, _TWO_FALSE = range(3)
_COUNTS = np.dtype([(name, np.int64) for name in ("atoms", "clauses", "trail", "decisions")])


class Solver(NamedTuple):
    counts: NDArray[Any]
    """One record."""
    clauses: NDArray[np.int64]
    holding: NDArray[np.uint64]
    """For each literal, the set of clauses that hold it."""
    sets: NDArray[np.uint64]
    """For each open split, the clauses that are unsatisfied, and have one or two false literals."""
    untried: NDArray[np.int64]
    """For each open split, its second literal and the length of the trail before it."""
    trail: NDArray[np.int64]
    true: NDArray[np.bool_]
    """For each literal. After a search that succeeds, these satisfy every clause."""


def new_solver(most_atoms: int, most_clauses: int) -> Solver:
    words = most_clauses // 64 + 1
    return Solver(
        counts=np.zeros(1, _COUNTS),
        clauses=np.zeros((most_clauses, LENGTH), np.int64),
        holding=np.zeros((2 * most_atoms, words), np.uint64),
        sets=np.zeros((most_atoms + 1, 3, words), np.uint64),
        untried=np.zeros((most_atoms, 2), np.int64),
        trail=np.zeros(most_atoms, np.int64),
        true=np.zeros(2 * most_atoms, np.bool_),
    )


@jit_inner
def _words(s: Solver) -> int:
    return (s.counts[0].clauses + 63) >> 6  # type: ignore[no-any-return]


@jit_inner
def clear(s: Solver, atoms: int) -> None:
    """Start again with no clauses."""
    s.counts[0].atoms, s.counts[0].clauses = atoms, 0
    for literal in range(2 * atoms):
        for word in range(s.holding.shape[1]):
            s.holding[literal, word] = 0


@jit_inner
def _toggle(s: Solver, clause: int, literal: int) -> None:
    """Note that a clause has gained a literal, or lost it."""
    s.holding[literal, clause >> 6] ^= _U(1) << _U(clause & 63)


@jit_inner
def add_clause(s: Solver, first: int, second: int, third: int) -> None:
    clause = s.counts[0].clauses
    s.counts[0].clauses += 1
    s.clauses[clause, 0], s.clauses[clause, 1], s.clauses[clause, 2] = first, second, third
    for slot in range(LENGTH):
        _toggle(s, clause, s.clauses[clause, slot])


@jit_inner
def replace(s: Solver, clause: int, slot: int, literal: int) -> None:
    _toggle(s, clause, s.clauses[clause, slot])
    _toggle(s, clause, literal)
    s.clauses[clause, slot] = literal


@jit_inner
def has_clause(s: Solver, first: int, second: int, third: int) -> bool:
    found = _U(0)
    for word in range(_words(s)):
        found |= s.holding[first, word] & s.holding[second, word] & s.holding[third, word]
    return found != 0  # type: ignore[no-any-return]


@jit_inner
def uses_every_atom(s: Solver) -> bool:
    for denial in range(0, 2 * s.counts[0].atoms, 2):
        uses = _U(0)
        for word in range(_words(s)):
            uses |= s.holding[denial, word] | s.holding[denial + 1, word]
        if not uses:
            return False
    return True


@jit_inner
def is_needed(s: Solver, model: NDArray[np.bool_], literal: int) -> bool:
    """Whether a clause holds this literal, and none that a full model makes true besides."""
    for word in range(_words(s)):
        clauses = s.holding[literal, word]
        for atom in range(s.counts[0].atoms):
            if atom != literal >> 1:
                clauses &= ~s.holding[2 * atom + model[2 * atom + 1], word]
        if clauses:
            return True
    return False


@jit_inner
def _propagate(s: Solver, level: int, literal: int) -> bool:
    """Make a literal true, and then each that a unit forces. False on a conflict."""
    counts, sets, words = s.counts[0], s.sets[level], _words(s)
    while True:
        s.true[literal] = True
        s.trail[counts.trail] = literal
        counts.trail += 1
        unit = _NONE
        for word in range(words):
            unsatisfied = sets[_UNSATISFIED, word] & ~s.holding[literal, word]
            shortened = s.holding[literal ^ 1, word]
            if unsatisfied & shortened & sets[_TWO_FALSE, word]:
                return False
            sets[_UNSATISFIED, word] = unsatisfied
            sets[_TWO_FALSE, word] |= sets[_ONE_FALSE, word] & shortened
            sets[_ONE_FALSE, word] |= shortened
            units = unsatisfied & sets[_TWO_FALSE, word]
            if units:
                unit = 64 * word + count_bits(~units & (units - _U(1)))
        if unit == _NONE:
            return True
        for slot in range(LENGTH):
            if not s.true[s.clauses[unit, slot] ^ 1]:
                literal = s.clauses[unit, slot]


@jit_inner
def _weight(holding: NDArray[np.uint64], sets: NDArray[np.uint64], words: int) -> int:
    weight = 0
    for word in range(words):
        clauses = holding[word] & sets[_UNSATISFIED, word]
        weight += count_bits(clauses) + 3 * count_bits(clauses & sets[_ONE_FALSE, word])
    return weight


@jit_inner
def _choose(s: Solver, level: int) -> int:
    """The literal to try first, or _NONE if every clause is satisfied."""
    sets, words, chosen, best = s.sets[level], _words(s), _NONE, 1
    for atom in range(s.counts[0].atoms):
        if not s.true[2 * atom] | s.true[2 * atom + 1]:
            against = _weight(s.holding[2 * atom], sets, words)
            in_favour = _weight(s.holding[2 * atom + 1], sets, words)
            if (1 + against) * (1 + in_favour) > best:
                chosen, best = 2 * atom + (in_favour > against), (1 + against) * (1 + in_favour)
    return chosen


@jit_inner
def _undo(s: Solver, kept: int) -> None:
    for place in range(kept, s.counts[0].trail):
        s.true[s.trail[place]] = False
    s.counts[0].trail = kept


@jit_inner
def satisfiable(s: Solver, assumed: int) -> bool:
    """Whether the clauses have a model in which a literal is true. It counts its `decisions`."""
    counts = s.counts[0]
    counts.decisions = 0
    level, literal = counts.decisions, assumed
    _undo(s, level)
    for word in range(_words(s)):
        # Bits past the last clause are in no literal's set, so they do no harm.
        s.sets[0, _UNSATISFIED, word] = ~_U(0)
        s.sets[0, _ONE_FALSE, word] = s.sets[0, _TWO_FALSE, word] = 0
    while True:
        if _propagate(s, level, literal):
            literal = _choose(s, level)
            if literal == _NONE:
                return True
            counts.decisions += 1
            s.untried[level, 0], s.untried[level, 1] = literal ^ 1, counts.trail
            for kind in range(3):
                for word in range(_words(s)):
                    s.sets[level + 1, kind, word] = s.sets[level, kind, word]
            level += 1
        elif level:
            level -= 1
            literal = s.untried[level, 0]
            _undo(s, s.untried[level, 1])
        else:
            return False
