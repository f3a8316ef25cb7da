"""Forward reasoning that skips one kind of check.

Such a reasoner soon derives both a literal and its negation, and goes on regardless. So it reports
when it refuted the denial and when the hypothesis, and a learner turns that into a verdict.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ..graph import DENIAL, HYPOTHESIS, PREMISE
from ..instances import FAR, Atoms, Index, Instances, fill_index, index_for, level_of

NOTHING, GUARDS, SIGNS, UPPER_HALF, LOWER_HALF = range(5)
_ASSUMED = (PREMISE, HYPOTHESIS, DENIAL)


class _State(NamedTuple):
    skipped: NDArray[np.bool_]
    """The occurrences of literals that are taken to be false without a check."""
    open_counts: Ints
    """How many of each clause's literals are not known to be false."""
    rounds: Ints
    """The round in which each literal was derived, or FAR."""
    queue: Ints


def reason(ground: Instances, skip: int) -> Ints:
    """Reason three times: from the premises alone, with the hypothesis, and with the denial.

    Each run gives the number of literals derived, and the first round in which a premise, the
    hypothesis and the denial became false, or FAR for never. Some differences are added for trees.
    """
    index = index_for(ground)
    rounds, queue = np.empty((2, len(index.firsts)), np.int32)
    state = _State(np.zeros(len(index.nexts), np.bool_), ground.roles.copy(), rounds, queue)
    alone, asserted, denied = _reason(ground, index, state, skip).transpose(1, 0, 2)
    gaps = alone[:, HYPOTHESIS] - alone[:, DENIAL], asserted[:, HYPOTHESIS] - denied[:, DENIAL]
    return np.column_stack([alone, asserted, denied, *gaps, asserted - denied])


@jit_inner
def _skip_guards(ground: Instances, clause: int, own: Atoms, s: _State) -> None:
    """A guard is a rule's side condition: a property that facts give or that is used only there."""
    start, end = ground.clause_starts[clause], ground.clause_starts[clause + 1]
    used = derived = 0
    for i in range(start, end):
        atom = own[abs(ground.literals[i])]
        counts = atom.arity < 2 and (atom.uses > 1 or atom.distance == 0)
        used += counts
        derived += counts and not atom.stated
    for i in range(start, end):
        atom = own[abs(ground.literals[i])]
        is_lone = atom.uses == 1 and atom.distance > 0 and used > 1
        s.skipped[i] = atom.arity < 2 and (is_lone or (atom.stated > 0 and derived > 1))


@jit_inner
def _derive(literal: int, now: int, count: int, s: _State) -> int:
    if s.rounds[literal] < FAR:
        return count
    s.rounds[literal], s.queue[count] = now, literal
    return count + 1


@jit_inner
def _fire(ground: Instances, clause: int, now: int, count: int, s: _State) -> int:
    """Derive the one literal that is left open, or each if none is."""
    for i in range(ground.clause_starts[clause], ground.clause_starts[clause + 1]):
        literal = np.int64(ground.literals[i])
        # If one literal is open, the negations of the others were derived in earlier rounds.
        if not s.skipped[i] and (s.open_counts[clause] == 0 or s.rounds[-literal] >= now):
            count = _derive(literal, now, count, s)  # type: ignore[arg-type]
    return count


@jit
def _reason(ground: Instances, index: Index, s: _State, skip: int) -> Ints:
    found = np.full((len(ground.problem_starts) - 1, len(_ASSUMED), 4), FAR, np.int32)
    starts = ground.clause_starts
    # Adding it gives a 64-bit value, so that what is called is compiled for one type only.
    zero: int = np.int64(0)  # type: ignore[assignment]
    for problem in range(len(found)):
        atoms, own = fill_index(ground, problem, index), ground.atoms[ground.atom_starts[problem] :]
        first, end, half = ground.problem_starts[problem], ground.problem_starts[problem + 1], 0
        for atom in own[1 : atoms + 1]:
            half = max(half, atom.distance // 2 if atom.distance < FAR else 0)
        for clause in range(first, end if skip in (GUARDS, UPPER_HALF) else first):
            nearest = level_of(ground, clause, own)
            if ground.roles[clause] == PREMISE and (skip == GUARDS or nearest < half):
                _skip_guards(ground, clause, own, s)
        for run, assumed in enumerate(_ASSUMED):
            count = done = zero
            for literal in range(-atoms, atoms + 1):
                s.rounds[literal] = FAR
            for literal in range(-atoms, atoms + 1 if skip == LOWER_HALF else -atoms):
                if literal and own[abs(literal)].distance > half and not own[abs(literal)].stated:
                    count = _derive(literal, zero, count, s)
            for clause in range(first, end):
                s.open_counts[clause] = 0
                for i in range(starts[clause], starts[clause + 1]):
                    s.open_counts[clause] += not s.skipped[i]
                role = ground.roles[clause]
                if s.open_counts[clause] == 1 and role in (PREMISE, assumed):
                    count = _fire(ground, clause, zero, count, s)
                    if skip == SIGNS and role == PREMISE:
                        count = _derive(zero - ground.literals[starts[clause]], zero, count, s)
            while done < count:
                literal, done = zero + s.queue[done], done + 1
                now, at = s.rounds[literal] + 1, index.firsts[-literal]
                while at >= 0:
                    clause, role = zero + index.clauses[at], ground.roles[index.clauses[at]]
                    s.open_counts[clause] -= not s.skipped[at]
                    if s.open_counts[clause] == 0:
                        found[problem, run, role] = min(found[problem, run, role], now)
                    if s.open_counts[clause] <= 1 and role in (PREMISE, assumed):
                        count = _fire(ground, clause, now, count, s)
                    at = index.nexts[at]
                atom = own[abs(literal)]
                if skip == UPPER_HALF and atom.distance <= half and not atom.stated:
                    # What holds of someone holds of everyone: pass it to the atoms on each side.
                    for other in range(max(1, abs(literal) - 1), min(atoms, abs(literal) + 1) + 1):
                        if own[other].predicate == atom.predicate:
                            count = _derive(other if literal > 0 else -other, now, count, s)
            found[problem, run, 0] = count
    return found
