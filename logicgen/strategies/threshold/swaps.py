"""Which literal of the last premise to swap, and with which of another premise.

Swapping c in a ∨ b ∨ c with x in x ∨ y ∨ z keeps every literal's count. But the last premise is
no typical one: it rules out the last countermodels, so its literals tend to look false, and a
random swap would relieve a tension that statistics can see. So a swap must keep the sum of the
squared *couplings*, and those come first that least change a soft estimate of the countermodels.
A coupling is the number of premises in which two atoms have the same sign, less those in which
their signs differ.

The estimate uses only + − × ÷, whose results are the same on every machine.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from .dpll import LENGTH, Solver, has_clause

Triple = tuple[Any, Any, Any]
"""Where it is one side of a swap, the literal that moves comes first."""

_MOST_SWAPS = 8
_ROUNDS = 10
_STRICTNESS = 0.99
"""A false premise scales an assignment's weight by 1 less this, so that no weight reaches 0."""


class Swaps(NamedTuple):
    best: NDArray[np.int64]
    """Each as the slot in the last premise, the other premise, and the slot in that."""
    gaps: NDArray[np.float64]
    """For each of those, by how much it changes the estimate."""
    couplings: NDArray[np.int64]
    """For each two literals. Negating one negates it."""
    weights: NDArray[np.float64]
    """For each literal, the weight of its being false: the product of its premises' messages."""
    messages: NDArray[np.float64]
    false: NDArray[np.float64]
    """For each slot of each premise, the chance that its literal is false without that premise."""


def new_swaps(most_atoms: int, most_premises: int) -> Swaps:
    return Swaps(
        best=np.zeros((_MOST_SWAPS + 1, 3), np.int64),
        gaps=np.zeros(_MOST_SWAPS + 1),
        couplings=np.zeros((2 * most_atoms, 2 * most_atoms), np.int64),
        weights=np.zeros(2 * most_atoms),
        messages=np.zeros((most_premises, LENGTH)),
        false=np.zeros((most_premises, LENGTH)),
    )


@jit_inner
def _turned(table: NDArray[Any], premise: int, slot: int) -> Triple:
    """A premise's three entries, with that of one slot first."""
    row = table[np.uint64(premise)]
    return row[np.uint64(slot)], row[0 if slot else 1], row[1 if slot == 2 else 2]


@jit_inner
def _estimate(s: Solver, swaps: Swaps, hypothesis: int) -> None:
    """Damped belief propagation, on all premises but the last, with the hypothesis false."""
    last = s.counts[0].clauses - 1
    for literal in range(2 * s.counts[0].atoms):
        swaps.weights[literal] = literal != hypothesis ^ 1
    for premise in range(last + 1):
        for slot in range(LENGTH):
            swaps.messages[premise, slot] = 1
    for rounds_left in range(_ROUNDS, -1, -1):
        for premise in range(last + 1):
            false, messages = swaps.false[premise], swaps.messages[premise]
            for slot in range(LENGTH):
                literal = s.clauses[premise, slot]
                weight = swaps.weights[literal]
                false[slot] = weight / (weight + swaps.weights[literal ^ 1] * messages[slot])
            if rounds_left and premise < last:
                for slot in range(LENGTH):
                    _, one, other = _turned(swaps.false, premise, slot)
                    message = (messages[slot] + 1 - _STRICTNESS * one * other) / 2
                    swaps.weights[s.clauses[premise, slot]] *= message / messages[slot]
                    messages[slot] = message


@jit_inner
def _gap(last: Triple, other: Triple) -> float:
    """From the chances that literals are false: the relative change in that of both premises."""
    (c, a, b), (x, y, z) = last, other
    c, x = _STRICTNESS * c, _STRICTNESS * x
    before, after = (1 - a * b * c) * (1 - x * y * z), (1 - a * b * x) * (1 - c * y * z)
    return abs(before - after) / (before + after)  # type: ignore[no-any-return]


@jit_inner
def _couple(s: Solver, swaps: Swaps) -> None:
    for one in range(2 * s.counts[0].atoms):
        for other in range(2 * s.counts[0].atoms):
            swaps.couplings[one, other] = 0
    for premise in range(s.counts[0].clauses):
        for slot in range(LENGTH):
            _, a, b = _turned(s.clauses, premise, slot)
            for one, other in ((a, b), (b, a)):
                swaps.couplings[one, other] += 1
                swaps.couplings[one ^ 1, other ^ 1] += 1
                swaps.couplings[one ^ 1, other] -= 1
                swaps.couplings[one, other ^ 1] -= 1


@jit_inner
def _keeps_couplings(couplings: NDArray[np.int64], last: Triple, other: Triple) -> bool:
    """Four couplings fall by 1 and four rise, and (j ± 1)² − j² = 1 ± 2j."""
    (c, a, b), (x, y, z) = last, other
    falling = couplings[a, c] + couplings[b, c] + couplings[y, x] + couplings[z, x]
    rising = couplings[a, x] + couplings[b, x] + couplings[y, c] + couplings[z, c]
    return falling == rising + 4  # type: ignore[no-any-return]


@jit_inner
def _repeats(s: Solver, last: Triple, other: Triple) -> bool:
    (c, a, b), (x, y, z) = last, other
    return has_clause(s, a, b, x) or has_clause(s, c, y, z)


@jit_inner
def _mentions(premise: Triple, literal: int) -> bool:
    return literal >> 1 in (premise[0] >> 1, premise[1] >> 1, premise[2] >> 1)


@jit_inner
def _insert(swaps: Swaps, count: int, gap: float, swap: tuple[int, int, int]) -> None:
    """Keep the list in order of gaps. Its spare last place takes the one that drops out."""
    place = count
    while place and swaps.gaps[place - 1] > gap:
        swaps.gaps[place] = swaps.gaps[place - 1]
        for column in range(3):
            swaps.best[place, column] = swaps.best[place - 1, column]
        place -= 1
    swaps.gaps[place] = gap
    swaps.best[place, 0], swaps.best[place, 1], swaps.best[place, 2] = swap


@jit_inner
def rank_swaps(s: Solver, swaps: Swaps, hypothesis: int) -> int:
    """Fill `best`, and return how many there are.

    The two premises share no atom with each other or with the hypothesis.
    """
    last, count, false, gaps = s.counts[0].clauses - 1, 0, swaps.false, swaps.gaps
    c, a, b = _turned(s.clauses, last, 0)
    if _mentions((c, a, b), hypothesis):
        return 0
    _estimate(s, swaps, hypothesis)
    _couple(s, swaps)
    for premise in range(last):
        its = _turned(s.clauses, premise, 0)
        if _mentions(its, hypothesis) | _mentions(its, a) | _mentions(its, b) | _mentions(its, c):
            continue
        for slot in range(LENGTH):
            for its_slot in range(LENGTH):
                mine, its = _turned(s.clauses, last, slot), _turned(s.clauses, premise, its_slot)
                if not _keeps_couplings(swaps.couplings, mine, its):
                    continue
                gap = _gap(_turned(false, last, slot), _turned(false, premise, its_slot))
                if (count < _MOST_SWAPS or gap < gaps[count - 1]) and not _repeats(s, mine, its):
                    _insert(swaps, count, gap, (slot, premise, its_slot))
                    count = min(count + 1, _MOST_SWAPS)
    return count
