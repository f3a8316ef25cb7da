"""The depth of a finished problem: the rounds of forward reasoning that prove its hypothesis.

Facts are known in round 0. In each later round, a literal becomes known if one instance of a
premise gives it from what was known before, or if an instance leaves two cases that both give it.
"""

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Batch, Ints
from ...logic.formulas.batch import Formulas
from ...logic.formulas.grounding import ground
from ...logic.formulas.tree import ATOM

NEVER = -1


def depths(formulas: Formulas, problems: NDArray[np.int64]) -> Ints:
    """The depth of each of these problems, or NEVER."""
    is_compound = np.array([shape.operator != ATOM for shape in formulas.shapes.atoms.formulas])
    found = []
    for some in ground(formulas, problems):
        atoms = some.atoms.layout
        compound = is_compound[atoms.shapes[: atoms.problem_starts[-1]]]
        found.append(
            _depths(some.batch, some.owners, some.premises, atoms.problem_starts, compound)
        )
    return np.concatenate(found)


@jit_inner
def _open_literals(batch: Batch, clause: int, known: Ints, before: int) -> tuple[int, int, int]:
    """How many literals were open before this round, and the last two. −1 if one was true."""
    count = first = second = 0
    for i in range(batch.clause_starts[clause], batch.clause_starts[clause + 1]):
        literal = batch.literals[i]
        if known[literal] < before:
            return -1, 0, 0
        if known[-literal] >= before and literal != second:
            count, first, second = count + 1, second, literal
    return count, first, second


@jit_inner
def _argue_by_cases(pairs: Ints, count: int, heads: Ints, known: Ints, now: int) -> bool:
    """`pairs` has each open pair a ∨ b both ways round, linked by its a from `heads`."""
    found = False
    for pair in range(count):
        case = heads[-pairs[pair, 0]]
        while case >= 0:
            goal, other = pairs[case, 1], heads[-pairs[pair, 1]]
            while other >= 0 and pairs[other, 1] != goal:
                other = pairs[other, 2]
            if (other >= 0 or pairs[pair, 1] == goal) and known[goal] > now:
                known[goal], found = now, True
            case = pairs[case, 2]
    for pair in range(count):
        heads[pairs[pair, 0]] = -1
    return found


@jit
def _depths(
    batch: Batch, owners: Ints, premises: Ints, atom_starts: Ints, compound: NDArray[np.bool_]
) -> Ints:
    found, unknown = np.full(len(premises), NEVER, np.int32), 2**30
    pairs = np.empty((2 * len(owners), 3), np.int32)
    for problem in range(len(premises)):
        slots = 2 * (atom_starts[problem + 1] - atom_starts[problem]) + 1
        known, heads = np.full(slots, unknown, np.int32), np.full(slots, -1, np.int32)
        first = denial = end = batch.problem_starts[problem]
        for clause in range(first, batch.problem_starts[problem + 1] - 1):
            denial += owners[clause] < premises[problem]
            end += owners[clause] <= premises[problem]
        # A denied universal starts with its witness. All but its last clause is the supposition.
        opening = abs(batch.literals[batch.clause_starts[denial]])
        goal = end - 1 if compound[atom_starts[problem] + opening - 1] else denial
        # A clause with a compound atom only unpacks a witness's facts, and takes no round.
        for _ in range(3):
            for clause in range(first, goal):
                count, _, literal = _open_literals(batch, clause, known, 1)
                start, stop = batch.clause_starts[clause], batch.clause_starts[clause + 1]
                free = compound[atom_starts[problem] + abs(batch.literals[start]) - 1]
                if count == 1 and (free or stop == start + 1):
                    known[literal] = 0
        now, changed = 0, True
        while changed and found[problem] == NEVER:
            now, changed, paired = now + 1, False, 0
            for clause in range(first, end):
                count, one, other = _open_literals(batch, clause, known, now)
                if clause >= goal:
                    found[problem] = now - 1 if count == 0 else found[problem]
                elif count == 1:
                    known[other], changed = now, True
                elif count == 2:
                    for a, b in ((one, other), (other, one)):
                        pairs[paired, 0], pairs[paired, 1], pairs[paired, 2] = a, b, heads[a]
                        heads[a], paired = paired, paired + 1
            changed |= _argue_by_cases(pairs, paired, heads, known, now)
    return found
