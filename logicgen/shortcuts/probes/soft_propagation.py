"""Belief propagation, which measures how hard the clauses pull against each other.

A clause tells each of its literals how likely all the others are to be false. No atom is ever
decided. In three steps nothing travels further than three clauses. A long run spans the problem,
and often settles on a countermodel, so it counts as search.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from ...jit import jit
from ..graph import DENIAL, HYPOTHESIS, PREMISE, columns_of, owners_of
from ..instances import Instances

Floats = NDArray[np.float64]

_GOALS = (DENIAL, HYPOTHESIS)
_STEPS, _DOUBT, _LONGEST_PAIRED = 3, 1e-4, 8
ROUNDS, STRICTNESS, _DAMPING = 50, 0.999, 0.2


def strains(ground: Instances) -> Floats:
    """Statistics of three steps: with the denial, with the hypothesis, and their differences."""
    denied, asserted = (_strains(ground, goal) for goal in _GOALS)
    return np.hstack([denied, asserted, denied - asserted])


def _strains(ground: Instances, goal: int) -> Floats:
    starts, count = ground.clause_starts, len(ground.problem_starts) - 1
    columns, clauses = columns_of(ground, ground.atom_starts), owners_of(starts)
    of_clause, of_atom = owners_of(ground.problem_starts), owners_of(ground.atom_starts)
    is_used, lengths = np.isin(ground.roles, (PREMISE, goal)), np.diff(starts)
    # For each occurrence of a literal: how likely the other clauses make it that it is false.
    false, found = np.full(len(columns), 0.5), []
    for step in range(_STEPS + 1):
        violated = is_used * np.exp(np.bincount(clauses, np.log(false), len(lengths)))
        allowed = np.maximum(1 - violated[clauses] / false, _DOUBT)
        logs = np.bincount(columns, np.log(allowed), 2 * len(of_atom)).clip(min=-460)
        weights, of_rules, worst = np.exp(logs), violated * (lengths > 1), np.zeros(count)
        pro, con = weights[::2], weights[1::2]
        if step:
            np.maximum.at(worst, of_clause, of_rules)
            by_atom = -np.maximum(logs[::2], logs[1::2]), ((pro - con) / (pro + con)) ** 2
            found += [np.bincount(of_clause, of_rules, count), worst]
            found += [np.bincount(of_atom, values, count) for values in by_atom]
        if step < _STEPS:
            own = weights[columns] / allowed
            false = (own / (own + weights[columns ^ 1])).clip(_DOUBT, 1 - _DOUBT)
    # A clause is nearly a ∨ b if its other literals are likely false. With a ∨ ¬b, that forces a.
    shares = np.sqrt(violated * (lengths <= _LONGEST_PAIRED))[clauses] / false
    matrix = csr_matrix((shares, columns, starts), (len(lengths), len(weights)))
    pairs = matrix.T @ matrix
    forced = np.ravel(pairs[:, ::2].multiply(pairs[:, 1::2]).sum(axis=1))
    against = forced[::2] * pro / (pro + con) + forced[1::2] * con / (pro + con)
    found += [np.bincount(of_atom, each, count) for each in (against, forced[::2] * forced[1::2])]
    return np.column_stack(found)


def false_premises(ground: Instances) -> NDArray[np.floating]:
    """How many premises are likely false after a long run, with the denial and the hypothesis.

    The number is rounded to a power of two, because trees fit noise in anything finer.
    """
    return np.round(np.log2(settle(ground, ROUNDS)[0] + 0.01))


@jit
def settle(ground: Instances, rounds: int) -> tuple[Floats, Floats]:
    """By problem and goal, the premises that are likely false. By goal and occurrence of a
    literal, the last message of its clause: the weight that it allows the literal's being false.

    Unlike in `_strains`, a clause hears at once what those before it said, so runs settle.
    """
    literals, starts = ground.literals, ground.clause_starts
    found = np.zeros((len(ground.problem_starts) - 1, len(_GOALS)))
    false, messages = np.empty(len(literals)), np.ones((len(_GOALS), len(literals)))
    for problem in range(len(found)):
        first, end = ground.problem_starts[problem], ground.problem_starts[problem + 1]
        atoms = ground.atom_starts[problem + 1] - ground.atom_starts[problem]
        for column, goal in enumerate(_GOALS):
            weights, allowed = np.ones(2 * atoms + 1), messages[column]
            for _ in range(rounds):
                for clause in range(first, end):
                    if ground.roles[clause] != PREMISE and ground.roles[clause] != goal:
                        continue
                    all_false = STRICTNESS
                    for i in range(starts[clause], starts[clause + 1]):
                        own = weights[literals[i]]
                        false[i] = own / (own + weights[-literals[i]] * allowed[i])
                        all_false *= false[i]
                    for i in range(starts[clause], starts[clause + 1]):
                        said = _DAMPING * allowed[i] + (1 - _DAMPING) * (1 - all_false / false[i])
                        weight = weights[literals[i]] * said / allowed[i]
                        weights[literals[i]], allowed[i] = min(max(weight, 1e-200), 1.0), said
            for clause in range(first, end):
                all_false = 1.0 if ground.roles[clause] == PREMISE else 0.0
                for i in range(starts[clause], starts[clause + 1]):
                    own = weights[literals[i]]
                    all_false *= own / (own + weights[-literals[i]])
                found[problem, column] += all_false
    return found, messages
