"""Searches for a model that give up early. A model is proof, but a failure is not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...rng import Generator, below, generator
from ..graph import DENIAL, HYPOTHESIS, PREMISE
from ..instances import Index, Instances, fill_index, index_for

Flags = NDArray[np.bool_]

PROPAGATION, RANDOM_DIVE, GREEDY_DIVE = 0, -1, -2
METHODS = {
    "random dive": RANDOM_DIVE,
    "greedy dive": GREEDY_DIVE,
    "WalkSAT, n flips": 1,
    "WalkSAT, 10n flips": 10,
}
"""A positive method is WalkSAT, with that many flips for each atom."""
_GOALS = (DENIAL, HYPOTHESIS)


class _Search(NamedTuple):
    ground: Instances
    index_: Index
    true: Flags
    """This and the next two are indexed by literal."""
    fixed: Flags
    scores: NDArray[np.float64]
    trail: Ints
    supports: Ints
    """How many true literals each clause has."""
    broken: Ints
    places: Ints
    """Where each false clause stands in `broken`."""
    rng: Generator


def finds_no_model(ground: Instances, method: int) -> Flags:
    """Whether the search fails on each problem: once with the denial, once with the hypothesis."""
    index = index_for(ground)
    true, fixed = np.zeros((2, len(index.firsts)), np.bool_)
    by_literal = true, fixed, np.zeros(len(true)), np.zeros(len(true), np.int32)
    supports, broken, places = np.zeros((3, len(ground.roles)), np.int32)
    search = _Search(ground, index, *by_literal, supports, broken, places, generator(0))
    return _search(search, method)


@jit_inner
def _open_literals(ground: Instances, clause: int, goal: int, true: Flags) -> tuple[int, int]:
    """How many literals have no value, and one of them. A true or unused clause has −1."""
    count = last = 0
    if ground.roles[clause] != PREMISE and ground.roles[clause] != goal:
        return -1, 0
    for i in range(ground.clause_starts[clause], ground.clause_starts[clause + 1]):
        literal = ground.literals[i]
        if true[literal]:
            return -1, 0
        if not true[-literal] and literal != last:
            count, last = count + 1, literal
    return count, last


@jit_inner
def _assume(s: _Search, literal: int, goal: int) -> bool:
    """Make the literal true, and propagate. Return False on a conflict."""
    s.true[literal], s.trail[0], count = True, literal, 1
    while count:
        count -= 1
        at = s.index_.firsts[-s.trail[count]]
        while at >= 0:
            left, unit = _open_literals(s.ground, np.int64(s.index_.clauses[at]), goal, s.true)  # type: ignore[arg-type]
            if left == 0:
                return False
            if left == 1:
                s.true[unit], s.trail[count] = True, unit
                count += 1
            at = s.index_.nexts[at]
    return True


@jit_inner
def _choose(s: _Search, first: int, end: int, atoms: int, goal: int, method: int) -> int:
    """The next literal to assume, or 0 if no clause is open. Greed favours short clauses."""
    for literal in range(-atoms, atoms + 1):
        s.scores[literal] = 0
    for clause in range(first, end):
        left = _open_literals(s.ground, clause, goal, s.true)[0]
        if left > 0:
            weight = 0.2 ** min(left, 16)
            for i in range(s.ground.clause_starts[clause], s.ground.clause_starts[clause + 1]):
                s.scores[s.ground.literals[i]] += weight
    best, chosen = 0.0, 0
    for atom in range(1, atoms + 1):
        pro, con = s.scores[atom], s.scores[-atom]
        if pro + con > 0 and not s.true[atom] and not s.true[-atom]:
            if method == RANDOM_DIVE:
                pro, con = float(1 + below(s.rng, 2**30)), 0.0
                pro, con = (pro, con) if below(s.rng, 2) else (con, pro)
            if abs(pro - con) + 1e-3 * (pro + con) > best:
                best, chosen = abs(pro - con) + 1e-3 * (pro + con), atom if pro >= con else -atom
    return chosen


@jit_inner
def _support(s: _Search, literal: int, step: int, broken: int) -> int:
    """Add `step` to the supports of the literal's clauses. Return how many clauses are false."""
    at = s.index_.firsts[literal]
    while at >= 0:
        clause, at = s.index_.clauses[at], s.index_.nexts[at]
        s.supports[clause] += step
        if s.supports[clause] == 0:
            s.broken[broken], s.places[clause] = clause, broken
            broken += 1
        elif s.supports[clause] == 1 and step > 0:
            broken -= 1
            s.broken[s.places[clause]] = last = s.broken[broken]
            s.places[last] = s.places[clause]
    return broken


@jit_inner
def _pick(s: _Search, clause: int) -> int:
    """Selman, Kautz and Cohen's rule: a free flip, or else a random or the least harmful one."""
    best = anyone = options = 0
    least = 2**31
    for i in range(s.ground.clause_starts[clause], s.ground.clause_starts[clause + 1]):
        literal, breaks = s.ground.literals[i], 0
        if s.fixed[literal]:
            continue
        at = s.index_.firsts[-literal]
        while at >= 0:
            breaks, at = breaks + (s.supports[s.index_.clauses[at]] == 1), s.index_.nexts[at]
        options += 1
        anyone = literal if below(s.rng, options) == 0 else anyone
        best, least = (literal, breaks) if breaks < least else (best, least)
    return anyone if least and below(s.rng, 2) else best


@jit_inner
def _walk(s: _Search, first: int, end: int, atoms: int, goal: int, flips: int) -> bool:
    """Run WalkSAT on the atoms that propagation left open. Return whether it found a model."""
    broken, used = np.int64(0), 0
    for clause in range(first, end):
        role = s.ground.roles[clause]
        s.supports[clause] = role != PREMISE and role != goal
        if not s.supports[clause]:
            s.broken[broken], s.places[clause] = clause, broken
            broken += 1
    for atom in range(1, atoms + 1):
        s.fixed[atom] = s.fixed[-atom] = s.true[atom] or s.true[-atom]
        used += s.index_.firsts[atom] >= 0 or s.index_.firsts[-atom] >= 0
        is_true = s.true[atom] if s.fixed[atom] else below(s.rng, 2) > 0
        broken = _support(s, atom if is_true else -atom, np.int64(1), broken)  # type: ignore[arg-type, assignment]
    for _ in range(flips * used):
        if not broken:
            break
        literal = _pick(s, np.int64(s.broken[below(s.rng, broken)]))  # type: ignore[arg-type]
        broken = _support(s, literal, np.int64(1), broken)  # type: ignore[arg-type, assignment]
        broken = _support(s, -literal, np.int64(-1), broken)  # type: ignore[arg-type, assignment]
    return not broken


@jit
def _search(s: _Search, method: int) -> Flags:
    starts = s.ground.problem_starts
    failed = np.zeros((len(starts) - 1, len(_GOALS)), np.bool_)
    for problem in range(len(failed)):
        atoms = fill_index(s.ground, problem, s.index_)
        first, end = np.int64(starts[problem]), np.int64(starts[problem + 1])
        for column, goal in enumerate(_GOALS):
            for literal in range(-atoms, atoms + 1):
                s.true[literal] = False
            alive = True
            for clause in range(first, end):
                left, unit = _open_literals(s.ground, clause, goal, s.true)
                alive = alive and left != 0 and (left != 1 or _assume(s, unit, goal))
            if alive and method > 0:
                alive = _walk(s, first, end, atoms, goal, method)  # type: ignore[arg-type]
            for _ in range(atoms if method < 0 else 0):
                chosen = _choose(s, first, end, atoms, goal, method) if alive else 0  # type: ignore[arg-type]
                if not chosen:
                    break
                alive = _assume(s, chosen, goal)
            failed[problem, column] = not alive
    return failed
