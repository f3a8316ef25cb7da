"""Many problems in three flat arrays, which become Arrow columns without a copy per row."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..jit import jit, jit_inner

Ints = NDArray[np.int32]
Clause = Sequence[int]


class Batch(NamedTuple):
    """Problems as DIMACS clauses. The last clause of each problem is its hypothesis.

    Clause c is `literals[clause_starts[c] : clause_starts[c + 1]]`, and problem p has the clauses
    from `problem_starts[p]` up to `problem_starts[p + 1]`.
    """

    literals: Ints
    clause_starts: Ints
    problem_starts: Ints


@jit_inner
def premises_in(batch: Batch, problem: int) -> int:
    return int(batch.problem_starts[problem + 1] - batch.problem_starts[problem] - 1)


def starts_of(lengths: Sequence[int] | NDArray[np.integer]) -> Ints:
    """The offsets of consecutive runs with these lengths, with the end of the last."""
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    return starts


def from_problems(problems: Iterable[tuple[Sequence[Clause], Clause]]) -> Batch:
    """The batch of these (premises, hypothesis) pairs."""
    clauses: list[Clause] = []
    ends = [0]
    for premises, hypothesis in problems:
        clauses += premises
        clauses.append(hypothesis)
        ends.append(len(clauses))
    literals = np.fromiter(itertools.chain.from_iterable(clauses), np.int32)
    return Batch(literals, starts_of(list(map(len, clauses))), np.array(ends, np.int32))


def problem_at(batch: Batch, index: int) -> tuple[list[list[int]], list[int]]:
    """The premises and the hypothesis of one problem."""
    first, end = batch.problem_starts[index : index + 2]
    starts = batch.clause_starts[first : end + 1].tolist()
    clauses = [batch.literals[start:stop].tolist() for start, stop in itertools.pairwise(starts)]
    return clauses[:-1], clauses[-1]


def renumbered(
    premises: Sequence[Clause], hypothesis: Clause
) -> tuple[list[list[int]], list[int], dict[int, int]]:
    """The same problem on atoms 1 to n, in the same order, and each new literal's old one."""
    atoms = sorted({abs(literal) for clause in (*premises, hypothesis) for literal in clause})
    back = {sign * i: sign * atom for i, atom in enumerate(atoms, 1) for sign in (1, -1)}
    forth = {old: new for new, old in back.items()}
    clauses = [[forth[literal] for literal in clause] for clause in (*premises, hypothesis)]
    return clauses[:-1], clauses[-1], back


def lists(starts: Ints, values: pa.Array | Ints) -> pa.ListArray:
    """The Arrow lists that `starts` cuts from `values`."""
    return pa.ListArray.from_arrays(pa.array(starts), pa.array(values))


def bytes_of(strings: pa.Array) -> tuple[NDArray[np.uint8], Ints]:
    _, starts, text = strings.buffers()
    # A read-only and a writable array would each have the compiler make a version of its own.
    data = np.frombuffer(memoryview(text or b"").toreadonly(), np.uint8)
    if not len(strings):
        return data, np.zeros(1, np.int32)
    return data, np.frombuffer(starts, np.int32, len(strings) + 1, 4 * strings.offset).copy()


def to_columns(problem_starts: Ints, clauses: pa.Array) -> tuple[pa.ListArray, pa.Array]:
    """Divide an array with one entry for each clause into premises and hypotheses."""
    hypotheses = problem_starts[1:] - 1
    is_premise = np.ones(len(clauses), np.bool_)
    is_premise[hypotheses] = False
    starts = problem_starts - np.arange(len(problem_starts))
    return lists(starts.astype(np.int32), clauses.filter(is_premise)), clauses.take(hypotheses)


@jit
def hypotheses_last(batch: Batch) -> tuple[Ints, Ints, Ints]:
    """The literals and the starts of all premises and then all hypotheses, and their old places."""
    literals, starts, problem_starts = batch
    problems, clauses = len(problem_starts) - 1, len(starts) - 1
    order, moved_starts = np.empty(clauses, np.int32), np.zeros(clauses + 1, np.int32)
    moved, place = np.empty(len(literals), np.int32), 0
    for is_premise in (1, 0):
        for problem in range(problems):
            end = problem_starts[problem + 1] - is_premise
            first = problem_starts[problem] if is_premise else end - 1
            shift = moved_starts[place] - starts[first]
            for i in range(starts[first], starts[end]):
                moved[i + shift] = literals[i]
            for clause in range(first, end):
                order[place], moved_starts[place + 1] = clause, starts[clause + 1] + shift
                place += 1
    return moved, moved_starts, order


def joined(premises: pa.ListArray, hypotheses: pa.Array) -> tuple[Ints, pa.Array]:
    """The inverse of `to_columns`."""
    problem_starts = starts_of(premises.value_lengths().to_numpy() + 1)
    is_hypothesis = np.zeros(problem_starts[-1], np.bool_)
    is_hypothesis[problem_starts[1:] - 1] = True
    order = np.empty(len(is_hypothesis), np.int64)
    order[np.argsort(is_hypothesis, kind="stable")] = np.arange(len(order))
    return problem_starts, pa.concat_arrays([premises.flatten(), hypotheses]).take(order)


def from_columns(rows: pa.Table | pa.RecordBatch) -> Batch:
    """The batch in `premise_clauses` and `hypothesis_clause`, which must hold no nulls."""
    premises, hypotheses = (
        pa.chunked_array(rows.column(name)).combine_chunks()
        for name in ("premise_clauses", "hypothesis_clause")
    )
    clause = pa.list_(pa.int32())
    problem_starts, clauses = joined(premises.cast(pa.list_(clause)), hypotheses.cast(clause))
    literals = np.array(clauses.flatten().to_numpy(), np.int32)
    return Batch(literals, starts_of(clauses.value_lengths().to_numpy()), problem_starts)


@jit
def with_room(values: Ints, needed: int) -> Ints:
    """`values`, or a copy twice as long as `needed` if it is shorter than that."""
    if needed <= len(values):
        return values
    longer = np.empty(2 * needed, np.int32)
    for i in range(len(values)):
        longer[i] = values[i]
    return longer
