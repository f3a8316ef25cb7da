"""Drawing who says what about whom, and solving it. No solution is known while drawing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_at_once, jit_inner
from ...logic.batch import Ints
from ...logic.kernel.workspace import sort
from ...logic.puzzles import constraints
from ...logic.puzzles.constraints import AT, Solver
from ...logic.puzzles.search import search
from ...logic.puzzles.solve import MOST_DECISIONS, TRUE_OR_FALSE
from ...rng import Generator, Seeds, below, between, draw_atoms, shuffle

_SWAPS_A_MENTION = 6
_REACH = 16
"""How many seats away a person who is named may sit. With no such limit, the search for 64 people
at width 8 takes millions of decisions, and a build minutes for each puzzle."""
_LEAST_ODDS, _MOST_ODDS = 0.4, 4.0
"""A draw that is expected to have fewer or more solutions is seldom worth a search."""

Table = NDArray[np.int64]


class Claims(NamedTuple):
    """The menus, with each claim as a number."""

    widths: Table
    """For each number of people, the least and the greatest width."""
    lopsided_percents: Table
    """By people and width."""
    menus: Table
    """For each width, where its fair claims start, where its lopsided ones do, and their end."""
    is_sorted: NDArray[np.bool_]
    """Whether a claim counts, and so lists its names in the order of the alphabet."""
    odds: NDArray[np.float64]
    allowed: Table
    statements: Table
    """For each claim, the truth, slot and weight of its statements, and then rows of 0."""


class Islands(NamedTuple):
    """One puzzle for each seed. People are numbered in the order of the alphabet."""

    people: Table
    widths: Table
    names: Ints
    """They are numbered from 1."""
    claims: Ints
    slots: Table
    """For each person: that person, and then those whom the claim names."""
    kept: NDArray[np.bool_]
    is_unique: NDArray[np.bool_]
    """This and the next two are known once a puzzle is solved."""
    decisions: Table
    knights: NDArray[np.bool_]


def new_islands(count: int, most_people: int, most_width: int) -> Islands:
    return Islands(
        people=np.zeros(count, np.int64),
        widths=np.zeros(count, np.int64),
        names=np.zeros((count, most_people), np.int32),
        claims=np.zeros((count, most_people), np.int32),
        slots=np.zeros((count, most_people, most_width + 1), np.int64),
        kept=np.zeros(count, np.bool_),
        is_unique=np.zeros(count, np.bool_),
        decisions=np.zeros(count, np.int64),
        knights=np.zeros((count, most_people), np.bool_),
    )


@jit_inner
def _may_name(ring: Table, speaker: int, width: int, person: int) -> bool:
    distance = abs(speaker - person)
    may = min(distance, len(ring) - distance) <= _REACH
    for slot in range(width + 1):
        may &= ring[speaker, slot] != person
    return may


@jit_inner
def _draw_mentions(rng: Generator, ring: Table, width: int) -> None:
    """Everyone is named equally often, so that counting mentions tells nothing.

    They sit in a ring and name their neighbours. Then speakers swap names at random. At width 1
    they do not, since that would make several rings, each in need of a lopsided claim.
    """
    people = len(ring)
    for seat in range(people):
        for slot in range(width + 1):
            ring[seat, slot] = (seat + ((slot + 1) // 2 if slot % 2 else -slot // 2)) % people
    for _ in range(_SWAPS_A_MENTION * people * width if width > 1 else 0):
        a = below(rng, people)
        b = (a + 1 + below(rng, min(people - 1, _REACH))) % people
        i, j = 1 + below(rng, width), 1 + below(rng, width)
        if _may_name(ring, a, width, ring[b, j]) and _may_name(ring, b, width, ring[a, i]):
            ring[a, i], ring[b, j] = ring[b, j], ring[a, i]


@jit_inner
def _seat(rng: Generator, ring: Table, seated: Ints, slots: Table, width: int) -> None:
    """Put a random person on each seat, so that neither names nor order show the ring."""
    for seat in range(len(seated)):
        seated[seat] = seat
    shuffle(rng, seated)
    for seat in range(len(seated)):
        for slot in range(width + 1):
            slots[seated[seat], slot] = seated[ring[seat, slot]]


@jit
def draw(islands: Islands, claims: Claims, seeds: Seeds, low: int, high: int, names: int) -> None:
    """Fill in a puzzle for each seed, with `low` to `high` people out of so many `names`."""
    rng, taken = np.empty(1, np.uint64), np.zeros(names + 1, np.bool_)
    seated, ring = np.empty(high, np.int32), np.empty(islands.slots.shape[1:], np.int64)
    for i in range(len(seeds)):
        rng[0] = seeds[i]
        people = islands.people[i] = between(rng, low, high)
        width = islands.widths[i] = between(rng, claims.widths[people, 0], claims.widths[people, 1])
        draw_atoms(rng, islands.names[i, :people], taken)
        sort(islands.names[i], people)  # type: ignore[arg-type]
        _draw_mentions(rng, ring[:people], width)
        _seat(rng, ring, seated[:people], islands.slots[i], width)
        odds = 1.0
        for person in range(people):
            part = int(below(rng, 100) < claims.lopsided_percents[people, width])
            claim = between(rng, claims.menus[width, part], claims.menus[width, part + 1] - 1)
            islands.claims[i, person] = claim
            odds *= claims.odds[claim]
            if claims.is_sorted[claim]:
                sort(islands.slots[i, person, 1:], width)
            else:
                shuffle(rng, islands.slots[i, person, 1 : width + 1])
        islands.kept[i] = _LEAST_ODDS < odds < _MOST_ODDS


@jit_inner
def _solve(s: Solver, islands: Islands, claims: Claims, i: int) -> bool:
    """Whether a puzzle has exactly one solution. It fills in its knights and decisions."""
    constraints.clear(s)
    for _ in range(islands.people[i]):
        constraints.add_unknown(s, TRUE_OR_FALSE)
    for person in range(islands.people[i]):
        claim, named = islands.claims[i, person], islands.slots[i, person]
        for truth, slot, weight in claims.statements[claim]:
            if weight:
                constraints.add_statement(s, AT, truth, named[slot], 1, 0, weight)
        constraints.add_constraint(s, claims.allowed[claim])
    found = search(s, len(s.solutions), MOST_DECISIONS)
    islands.decisions[i] = s.counts[0].decisions
    for person in range(islands.people[i]):
        islands.knights[i, person] = s.solutions[0, person]
    return found == 1


@jit_at_once
def solve_each(s: Solver, islands: Islands, claims: Claims, places: Table) -> None:
    for i in places:
        islands.is_unique[i] = _solve(s, islands, claims, i)
