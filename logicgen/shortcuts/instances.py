"""Ground clauses, for the probes that follow premises from one to the next."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from ..jit import jit_inner
from ..logic.batch import Ints, starts_of
from ..logic.formulas.batch import Formulas
from ..logic.formulas.grounding import Ground, ground
from ..logic.formulas.tree import ATOM
from ..rng import seeds_at
from .graph import DENIAL, HYPOTHESIS, NO_INTS, PREMISE, Graph, owners_of, sums_of

AS_WRITTEN, EITHER_DIRECTION, ANYONE = range(3)
"""Which atoms count as one: none, r(a, b) and r(b, a), or all that share a predicate."""
FAR = 2**20
_ROWS_AT_A_TIME = 1000

Atoms = NDArray[Any]
"""A record for each atom. It has the number of its `predicate`, and of that the `arity`, the
`uses` in premises, whether a fact has `stated` it, and its `distance` in rules from the hypothesis.
"""
_ATOM = np.dtype(
    [(name, np.int32) for name in ("predicate", "arity", "uses", "stated", "distance")]
)


class Instances(NamedTuple):
    """Ground problems. Each has clauses for its denial, and numbers its atoms from 1."""

    literals: Ints
    clause_starts: Ints
    problem_starts: Ints
    roles: Ints
    atom_starts: Ints
    atoms: Atoms = np.zeros(0, _ATOM)
    """Only formulas have these. Atom a of problem p is at `atom_starts[p] + a`, and the atoms of
    one predicate lie together."""
    rules: Ints = NO_INTS
    """For formulas, a number that the instances of one clause share. They lie together."""


class Index(NamedTuple):
    """Where each literal of one problem occurs: at `firsts[literal]`, then along `nexts` to −1."""

    firsts: Ints
    nexts: Ints
    clauses: Ints


def index_for(some: Instances) -> Index:
    slots, literals = 2 * int(np.diff(some.atom_starts).max()) + 1, len(some.literals)
    return Index(*(np.empty(length, np.int32) for length in (slots, literals, literals)))


@jit_inner
def fill_index(some: Instances, problem: int, index: Index) -> int:
    """Index one problem, and return the number of its atoms."""
    atoms = some.atom_starts[problem + 1] - some.atom_starts[problem]
    for literal in range(-atoms, atoms + 1):
        index.firsts[literal] = -1
    for clause in range(some.problem_starts[problem], some.problem_starts[problem + 1]):
        for i in range(some.clause_starts[clause], some.clause_starts[clause + 1]):
            index.nexts[i], index.clauses[i] = index.firsts[some.literals[i]], clause
            index.firsts[some.literals[i]] = i
    return atoms  # type: ignore[no-any-return]


@jit_inner
def level_of(some: Instances, clause: int, own: Atoms) -> int:
    """How near to the hypothesis a clause can lead. `own` has the atoms of its problem."""
    level = FAR
    for i in range(some.clause_starts[clause], some.clause_starts[clause + 1]):
        atom = own[abs(some.literals[i])]
        level = min(level, FAR if atom.stated else atom.distance)
    return level


def instances_of_clauses(graph: Graph, count: int) -> Iterator[Instances]:
    """The first `count` problems, a few at a time, with the hypothesis's literals denied."""
    for start in range(0, count, _ROWS_AT_A_TIME):
        edges = graph.problem_starts[start : min(start + _ROWS_AT_A_TIME, count) + 1]
        starts = graph.clause_starts[edges[0] : edges[-1] + 1]
        literals, roles = graph.literals[starts[0] : starts[-1]], graph.roles[edges[0] : edges[-1]]
        lengths, edges = np.diff(starts), edges - edges[0]
        places = np.repeat(edges[1:], asked := lengths[edges[1:] - 1])
        denials = -literals[np.repeat(roles == HYPOTHESIS, lengths)]
        yield Instances(
            literals=np.insert(literals, starts[places] - starts[0], denials),
            clause_starts=starts_of(np.insert(lengths, places, 1)),
            problem_starts=edges + starts_of(asked),
            roles=np.insert(roles, places, DENIAL),
            atom_starts=starts_of(graph.symbols[start:][: len(asked)]),
        )


def instances_of_formulas(formulas: Formulas, count: int, view: int) -> Iterator[Instances]:
    """The solver's grounding of the first `count` problems, a few at a time.

    An instance is left out if it rests on a relation that no clause can make true.
    """
    for some in ground(formulas, np.arange(count)):
        literals, starts, problem_starts = some.batch
        problems = owners_of(problem_starts)
        beyond = some.owners - some.premises[problems]
        roles = np.select([beyond < 0, beyond == 0], [PREMISE, DENIAL], HYPOTHESIS).astype(np.int32)
        merged, predicates, arities, atom_starts = _atoms_of(some, view)
        lengths, is_true = np.diff(starts), literals > 0
        offsets = np.repeat(some.atoms.layout.problem_starts[problems] - 1, lengths)
        atoms = merged[offsets + np.abs(literals)]
        # Neighbouring clauses are instances of one rule if their premise and predicates agree.
        hashes = seeds_at(0, predicates).view(np.int64)[atoms]
        marks = sums_of(np.where(is_true, hashes, -hashes), starts) + some.owners
        is_first = np.append(True, marks[1:] != marks[:-1])
        rules = csr_matrix((np.ones(len(atoms), np.bool_), predicates[atoms], starts))[is_first]
        records = np.zeros(len(predicates) + 1, _ATOM)  # Atoms count from 1.
        records[1:] = _describe_predicates(rules, roles[is_first])[predicates]
        records["arity"][1:] = arities
        records["predicate"][1:] = predicates - predicates[atom_starts[owners_of(atom_starts)]] + 1
        is_impossible = arities > 1
        is_impossible[atoms[is_true]] = False
        kept = (sums_of(is_impossible[atoms], starts) == 0) & (is_first | (view != ANYONE))
        kept[problem_starts[1:] - 1] = False  # The solver ends each problem with an empty clause.
        chosen = np.repeat(kept, lengths)
        numbers = atoms[chosen] - np.repeat(atom_starts[problems[kept]] - 1, lengths[kept])
        yield Instances(
            literals=np.where(is_true[chosen], numbers, -numbers).astype(np.int32),
            clause_starts=starts_of(lengths[kept]),
            problem_starts=starts_of(sums_of(kept, problem_starts)),
            roles=roles[kept],
            atom_starts=atom_starts,
            atoms=records,
            rules=np.cumsum(is_first, dtype=np.int32)[kept],
        )


def _atoms_of(some: Ground, view: int) -> tuple[NDArray[np.intp], Ints, Ints, Ints]:
    """Merge the atoms that the view cannot tell apart, and sort them by predicate.

    Return each old atom's new place, the new atoms' predicates and arities, and where each
    problem's atoms start. A part of a formula that serves as an atom has no arity.
    """
    shapes, symbols, starts, problem_starts = some.atoms.layout
    problems = owners_of(problem_starts)
    shapes, starts = shapes[: len(problems)], starts[: len(problems) + 1]
    symbols = symbols[: starts[-1]].astype(np.int64)
    is_term = np.array(["/" not in name for name in some.atoms.names])[symbols]
    is_atomic = np.array([shape.operator == ATOM for shape in some.atoms.shapes.formulas])
    arities = sums_of(is_term, starts) * is_atomic[shapes]
    places = np.arange(len(symbols)) - starts[owners_of(starts)]
    keys = sums_of(seeds_at(0, symbols << 32 | places) * ~is_term, starts)
    predicates = _numbered(keys + seeds_at(1, problems.astype(np.int64) << 32 | shapes))
    who = np.arange(len(shapes), dtype=np.uint64) * (view != ANYONE)
    if view == EITHER_DIRECTION:
        who = np.where(arities == 2, sums_of(seeds_at(0, symbols), starts), who)
    keys = predicates.astype(np.int64) << 32 | _numbered(who)
    _, firsts, merged = np.unique(keys, return_index=True, return_inverse=True)
    return merged, predicates[firsts], arities[firsts], starts_of(np.bincount(problems[firsts]))


def _numbered(values: NDArray[Any]) -> Ints:
    """Number the distinct values from 0, in the order in which they first occur."""
    return pa.array(values).dictionary_encode().indices.to_numpy()  # type: ignore[no-any-return]


def _describe_predicates(rules: csr_matrix, roles: Ints) -> Atoms:
    """`rules` has a row for each rule and a column for each predicate. A path ends at a fact."""
    found, is_premise = np.zeros(rules.shape[1], _ATOM), roles == PREMISE
    found["uses"] = rules.T @ is_premise.astype(np.int32)
    found["stated"] = is_stated = rules.T @ (is_premise & (np.diff(rules.indptr) == 1))
    found["distance"], reached = FAR, rules.T @ (roles == HYPOTHESIS)
    for distance in itertools.count():
        if not reached.any():
            break
        found["distance"][reached] = distance
        reached = rules.T @ (rules @ (reached & ~is_stated)) & (found["distance"] == FAR)
    return found
