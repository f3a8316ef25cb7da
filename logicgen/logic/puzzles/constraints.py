"""A puzzle as compiled code holds it.

An unknown has a set of possible values from 0 to 61, as the bits of a word. False is 0 and true
is 1. A statement relates up to three unknowns. A constraint gives each of its statements a weight,
and allows some totals for the weights of those that are true. Weights of 1 count, so "exactly two
of" allows the total 2. Weights of 1, 2, 4 and so on give any truth table. A group is a constraint
whose unknowns take its values, one each.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from ..kernel.workspace import record_type

MOST_VALUES = 62
"""Values and totals are below this."""
AT, SAME, OFFSET, LESS, NEXT, BETWEEN = range(6)
"""x has the value y; x = y; x + z = y for a number z ≥ 0; x < y; x and y differ by 1; and x lies
strictly between y and z, in either order."""


_COUNTS = record_type("unknowns", "constraints", "statements", "decisions", "work", "steps")
_STATEMENT = record_type("relation", "truth", "x", "y", "z", "weight", "can_be", "before")
_CONSTRAINT = record_type("start", "end", "allowed", "active", "is_group")
_STEP = record_type("cause", "unknown", "values")


class Solver(NamedTuple):
    counts: NDArray[Any]
    """One record. `work` is the number of statements that the last search looked at."""
    statements: NDArray[Any]
    """`can_be` and `before` are scratch space for the search."""
    constraints: NDArray[Any]
    """`allowed` and `active` may be changed between searches."""
    mentions: NDArray[np.int64]
    """For each unknown, the set of its constraints. The last row holds those still to be used."""
    values: NDArray[np.int64]
    """The possible values of each unknown: as given, and then at each level of the search."""
    splits: NDArray[np.int64]
    """For each level, the unknown that was last split there."""
    scores: NDArray[np.int64]
    solutions: NDArray[np.int64]
    """The value of each unknown in the first solution and in the second."""
    steps: NDArray[Any]
    """The start of what the last search did, as far as there is room."""


def new_solver(
    most_unknowns: int, most_constraints: int, most_statements: int, most_steps: int = 0
) -> Solver:
    """Room for any puzzle within these sizes. The groups that `add_group` makes come on top."""
    most_constraints += most_unknowns
    return Solver(
        counts=np.zeros(1, _COUNTS),
        statements=np.zeros(most_statements + most_unknowns, _STATEMENT),
        constraints=np.zeros(most_constraints, _CONSTRAINT),
        mentions=np.zeros((most_unknowns + 1, most_constraints // 64 + 1), np.int64),
        values=np.zeros((most_unknowns + 2, most_unknowns), np.int64),
        splits=np.zeros(most_unknowns + 2, np.int64),
        scores=np.zeros(most_unknowns, np.int64),
        solutions=np.zeros((2, most_unknowns), np.int64),
        steps=np.zeros(most_steps, _STEP),
    )


@jit_inner
def clear(s: Solver) -> None:
    """Start a new puzzle."""
    counts = s.counts[0]
    counts.unknowns = counts.constraints = counts.statements = 0


@jit_inner
def add_unknown(s: Solver, values: int) -> int:
    unknown = s.counts[0].unknowns
    s.counts[0].unknowns += 1
    s.values[0, unknown] = values
    for word in range(s.mentions.shape[1]):
        s.mentions[unknown, word] = 0
    return unknown  # type: ignore[no-any-return]


@jit_inner
def add_statement(
    s: Solver, relation: int, truth: int, x: int, y: int, z: int, weight: int
) -> None:
    """With a `truth` of 0, the statement denies the relation."""
    new = s.statements[s.counts[0].statements]
    s.counts[0].statements += 1
    new.relation, new.truth, new.weight = relation, truth, weight
    new.x, new.y, new.z = x, y, z


@jit_inner
def add_constraint(s: Solver, allowed: int) -> int:
    """Make a constraint of the statements that were added since the last, and return its number."""
    number = s.counts[0].constraints
    s.counts[0].constraints += 1
    new = s.constraints[number]
    new.start, new.end = s.constraints[number - 1].end if number else 0, s.counts[0].statements
    new.allowed, new.active, new.is_group = allowed, True, False
    word, bit = number >> 6, 1 << (number & 63)
    for place in range(new.start, new.end):
        statement = s.statements[place]
        s.mentions[statement.x, word] |= bit
        if statement.relation != AT:
            s.mentions[statement.y, word] |= bit
        if statement.relation == BETWEEN:
            s.mentions[statement.z, word] |= bit
    return number  # type: ignore[no-any-return]


@jit_inner
def add_group(s: Solver, count: int) -> int:
    """Add unknowns that take the values below `count`, one each. Return the first of them."""
    first, values = s.counts[0].unknowns, (1 << count) - 1
    for _ in range(count):
        add_statement(s, AT, 1, add_unknown(s, values), 0, 0, 0)
    s.constraints[add_constraint(s, values)].is_group = True
    return first  # type: ignore[no-any-return]
