"""Pairs of random problems that lie on either side of the edge of entailment.

Add random clauses of three literals over n atoms until they, still consistent, first settle a
chosen atom. The literal that follows is the hypothesis. Then swap a literal of the last premise
with one of another, so that the atom is open again. That is the twin.

Both members get the same names for atoms, order of premises and sentence forms.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Batch, Ints
from ...logic.kernel.workspace import sort
from ...rng import Generator, Seeds, below, between, draw_atoms, next_word, shuffle
from ...rows.row_type import Column
from ...settings import Range, option
from ..citations import DAVIS, LOGICGEN, MITCHELL, SELSAM
from ..interface import Candidates, Strategy, each_tier, require_atoms, screen_by_tier
from . import dpll
from .checks import check_threshold
from .dpll import LENGTH, Solver
from .swaps import Swaps, new_swaps, rank_swaps

_MOST_ATOMS = 100
_FEWEST_PREMISES_AN_ATOM = 3
"""The edge lies near 4. A draft that meets it by 3 is dropped, so no search is needed before."""
_DRAWS_AN_ATOM = 9
_MOST_DRAFTS = 1000
_NONE = -1


@dataclass(frozen=True)
class ThresholdOptions:
    atoms: Range = option(Range(16, 32), "Atoms in a problem.", least=8, most=_MOST_ATOMS)


class _Draft(NamedTuple):
    rng: Generator
    fewest_atoms: int
    models: NDArray[np.bool_]
    """The true literals of a model with the chosen atom false, and of one with it true."""
    order: Ints
    styles: NDArray[np.uint32]
    names: Ints
    """These three disguise a pair. Names are by atom, and the other two by premise."""
    taken: NDArray[np.bool_]


class _Pairs(NamedTuple):
    """The finished pairs, with room for more."""

    batch: Batch
    styles: NDArray[np.uint32]
    tiers: Ints
    """_NONE for a pair that failed."""
    decisions: Ints


@jit_inner
def _add_random_premise(s: Solver, rng: Generator) -> bool:
    """Draw three literals, and add them unless they repeat an atom or a premise."""
    literals = 2 * s.counts[0].atoms
    a, b, c = below(rng, literals), below(rng, literals), below(rng, literals)
    if a >> 1 == b >> 1 or c >> 1 in (a >> 1, b >> 1) or dpll.has_clause(s, a, b, c):
        return False
    dpll.add_clause(s, a, b, c)
    return True


@jit_inner
def _is_possible(s: Solver, model: NDArray[np.bool_], literal: int) -> bool:
    """Whether a literal can still be true. Mostly its last model serves, or does after one flip."""
    newest = s.clauses[s.counts[0].clauses - 1]
    if model[newest[0]] or model[newest[1]] or model[newest[2]]:
        return True
    for flipped in newest:
        if model[literal] and flipped != literal ^ 1 and not dpll.is_needed(s, model, flipped ^ 1):
            model[flipped], model[flipped ^ 1] = True, False
            return True
    if not dpll.satisfiable(s, literal):
        return False
    for denial in range(0, 2 * s.counts[0].atoms, 2):
        model[denial], model[denial + 1] = not s.true[denial + 1], s.true[denial + 1]
    return True


@jit_inner
def _grow(s: Solver, draft: _Draft, atoms: int) -> int:
    """Add premises up to the edge. Return the hypothesis, or _NONE if this draft has failed."""
    dpll.clear(s, atoms)
    denial, fewest = 2 * below(draft.rng, atoms), _FEWEST_PREMISES_AN_ATOM * atoms
    for literal in range(2 * atoms):
        draft.models[0, literal] = draft.models[1, literal] = False
    for _ in range(_DRAWS_AN_ATOM * atoms):
        if _add_random_premise(s, draft.rng) and s.counts[0].clauses >= fewest:
            can_be_false = _is_possible(s, draft.models[0], denial)
            can_be_true = _is_possible(s, draft.models[1], denial + 1)
            if not (can_be_false and can_be_true):
                at_edge = s.counts[0].clauses > fewest and (can_be_false or can_be_true)
                return denial + can_be_true if at_edge and dpll.uses_every_atom(s) else _NONE
    return _NONE


@jit_inner
def _swap(s: Solver, slot: int, other: int) -> None:
    """Turn either member into the other."""
    last = s.counts[0].clauses - 1
    mine, its = s.clauses[last, slot], s.clauses[other, slot]
    dpll.replace(s, last, slot, its)
    dpll.replace(s, other, slot, mine)


@jit_inner
def _make_twin(s: Solver, swaps: Swaps, hypothesis: int) -> tuple[int, int]:
    """Make the first swap that leaves the hypothesis undetermined. Return it, or _NONE twice."""
    for rank in range(rank_swaps(s, swaps, hypothesis)):
        slot, other, its_slot = swaps.best[rank, 0], swaps.best[rank, 1], swaps.best[rank, 2]
        # In the same slot of the same sentence form, each literal keeps its words.
        row = s.clauses[other]
        row[slot], row[its_slot] = row[its_slot], row[slot]
        _swap(s, slot, other)
        if dpll.satisfiable(s, hypothesis ^ 1) and dpll.satisfiable(s, hypothesis):
            return slot, other
        _swap(s, slot, other)
        row[slot], row[its_slot] = row[its_slot], row[slot]
    return _NONE, _NONE


@jit_inner
def _disguise(s: Solver, draft: _Draft, other: int) -> None:
    """Draw names, order and styles. Names ascend, so that the DPLL breaks ties as in the row."""
    atoms, premises = s.counts[0].atoms, s.counts[0].clauses
    draw_atoms(draft.rng, draft.names[:atoms], draft.taken)
    sort(draft.names, atoms)  # type: ignore[arg-type]
    for premise in range(premises + 1):
        draft.order[premise], draft.styles[premise] = premise, next_word(draft.rng) >> np.uint64(32)
    draft.styles[other] = draft.styles[premises - 1]
    shuffle(draft.rng, draft.order[:premises])


@jit_inner
def _write(s: Solver, draft: _Draft, hypothesis: int, pairs: _Pairs, problem: int) -> None:
    literals, clause_starts, problem_starts = pairs.batch
    first, premises = problem_starts[problem], s.counts[0].clauses
    end = clause_starts[first]
    for place in range(premises + 1):
        for slot in range(LENGTH if place < premises else 1):
            literal = s.clauses[draft.order[place], slot] if place < premises else hypothesis
            literals[end] = draft.names[literal >> 1] * (2 * (literal & 1) - 1)
            end += 1
        pairs.styles[first + place] = draft.styles[draft.order[place]]
        clause_starts[first + place + 1] = end
    problem_starts[problem + 1] = first + premises + 1


@jit
def _draw(s: Solver, swaps: Swaps, draft: _Draft, pairs: _Pairs, seeds: Seeds) -> None:
    for number, seed in enumerate(seeds):
        draft.rng[0] = seed
        atoms = between(draft.rng, draft.fewest_atoms, len(draft.names))
        hypothesis = slot = other = _NONE
        for _ in range(_MOST_DRAFTS):
            hypothesis = _grow(s, draft, atoms)
            if hypothesis != _NONE:
                slot, other = _make_twin(s, swaps, hypothesis)
                if other != _NONE:
                    break
        pairs.tiers[number] = atoms
        if other == _NONE:
            pairs.tiers[number], hypothesis, slot, other = _NONE, 0, 0, s.counts[0].clauses - 1
        _disguise(s, draft, other)
        if below(draft.rng, 2):
            _swap(s, slot, other)
        for problem in range(2 * number, 2 * number + 2):
            _swap(s, slot, other)
            _write(s, draft, hypothesis, pairs, problem)
            dpll.satisfiable(s, hypothesis ^ 1)
            pairs.decisions[problem] = s.counts[0].decisions


def _sample(options: ThresholdOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    atoms = options.atoms.high
    premises = _DRAWS_AN_ATOM * atoms
    draft = _Draft(
        rng=np.empty(1, np.uint64),
        fewest_atoms=options.atoms.low,
        models=np.empty((2, 2 * atoms), np.bool_),
        order=np.empty(premises + 1, np.int32),
        styles=np.empty(premises + 1, np.uint32),
        names=np.empty(atoms, np.int32),
        taken=np.zeros(vocab_size + 1, np.bool_),
    )
    solver, swaps = dpll.new_solver(atoms, premises), new_swaps(atoms, premises)
    room = 2 * len(seeds) * (premises + 1)
    literals, clause_starts, problem_starts = (
        np.zeros(size, np.int32) for size in (room * LENGTH, room + 1, 2 * len(seeds) + 1)
    )
    tiers, decisions = np.empty(len(seeds), np.int32), np.empty(2 * len(seeds), np.int32)
    batch, styles = Batch(literals, clause_starts, problem_starts), np.empty(room, np.uint32)
    _draw(solver, swaps, draft, _Pairs(batch, styles, tiers, decisions), seeds)
    used = problem_starts[-1]
    return Candidates(
        Batch(literals[: clause_starts[used]], clause_starts[: used + 1], problem_starts),
        tiers=tiers,
        kept=tiers != _NONE,
        styles=styles[:used],
        columns={_DECISIONS.name: pa.array(decisions)},
    )


def _validate(options: ThresholdOptions, vocab_size: int) -> None:
    require_atoms(options.atoms.high, vocab_size, f"--atoms {options.atoms}")


_DECISIONS = Column(
    "decisions",
    pa.int32(),
    "The case splits that a fixed DPLL makes, with the hypothesis assumed false, until it has a "
    "countermodel or a proof.",
)

STRATEGY = Strategy(
    name="threshold",
    summary="Random clauses at the edge of entailment, in pairs with the same words.",
    options=ThresholdOptions,
    sample=_sample,
    longest=lambda options: LENGTH,
    validate=_validate,
    strata=lambda options, pool: each_tier(options.atoms, [(0, 1)]),
    screen=screen_by_tier("atoms"),
    members=2,
    columns=(_DECISIONS,),
    check=check_threshold,
    vocab_size=_MOST_ATOMS,
    sizes=(34_000, 3_400, 6_800),
    citations=(LOGICGEN, MITCHELL, SELSAM, DAVIS),
    notes=(
        "Random clauses of three literals are added until they, still consistent, first entail the "
        "hypothesis. In the twin, two premises have swapped a literal, so that the hypothesis is "
        "undetermined. The swap is chosen to disturb simple statistics least. The members of a "
        "pair have the same words, and differ in nothing else.",
        "A pair's tier is its number of atoms, and it has about four times as many premises. The "
        "columns verdict, kind, depth, core, proof and countermodel give the label away. So, in "
        "part, does decisions, and pair does to anyone who knows the twin's label.",
        "Use this as training data for search, and as a test of smaller models. It does not test "
        "the strongest: one solved all 10 rows that it was given, of up to 64 atoms, with no "
        "tools.",
        "Limitations: a SAT solver finishes these random clauses at once, and they read like no "
        "natural argument. No row is contradicted. Show a model one row at a time, since "
        "comparing a row with its twin is easier than solving it.",
    ),
    known_shortcuts=(
        "A statistic that proves nothing, the audit's weighted cycles, scores 58% on the default "
        'build. Giving up earns far more: the guess "entailed if WalkSAT finds no countermodel in '
        '100 flips for each atom" was right on 99.8% of rows, in a longer search than the audit '
        "makes. So a right answer does not show that a model found a proof."
    ),
)
