"""Drawing who says what about whom, and solving it. No solution is known while drawing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...logic.kernel.workspace import sort
from ...logic.puzzles.constraints import (
    AT,
    Solver,
    add_constraint,
    add_statement,
    add_unknown,
    clear,
)
from ...logic.puzzles.search import search
from ...logic.puzzles.solve import MOST_DECISIONS, TRUE_OR_FALSE
from ...rng import Generator, Seeds, below, between, draw_atoms, shuffle

_SWAPS_A_MENTION = 3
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
    names: Table
    claims: Table
    slots: Table
    """For each person: that person, and then those whom the claim names."""
    kept: Table


@jit_inner
def _names(slots: Table, speaker: int, width: int, person: int) -> bool:
    found = False
    for slot in range(width + 1):
        found |= slots[speaker, slot] == person
    return found


@jit_inner
def _draw_mentions(rng: Generator, slots: Table, seats: Ints, width: int) -> None:
    """Everyone is named equally often, so that counting mentions tells nothing.

    They sit in a ring and name their next neighbours. Then speakers swap names at random. At
    width 1 they do not, since that would make several rings, each in need of a lopsided claim.
    """
    people = len(seats)
    for seat in range(people):
        seats[seat] = seat
    shuffle(rng, seats)
    for seat in range(people):
        for slot in range(width + 1):
            slots[seats[seat], slot] = seats[(seat + slot) % people]
    for _ in range(_SWAPS_A_MENTION * people * width if width > 1 else 0):
        a, b = below(rng, people), below(rng, people)
        i, j = 1 + below(rng, width), 1 + below(rng, width)
        if not (_names(slots, a, width, slots[b, j]) or _names(slots, b, width, slots[a, i])):
            slots[a, i], slots[b, j] = slots[b, j], slots[a, i]


@jit
def draw(islands: Islands, claims: Claims, seeds: Seeds, low: int, high: int, names: int) -> None:
    """Fill in a puzzle for each seed, with `low` to `high` people out of so many `names`."""
    rng, taken = np.empty(1, np.uint64), np.zeros(names + 1, np.bool_)
    scratch = np.empty(high, np.int32)
    for i in range(len(seeds)):
        rng[0] = seeds[i]
        people = islands.people[i] = between(rng, low, high)
        width = islands.widths[i] = between(rng, claims.widths[people, 0], claims.widths[people, 1])
        draw_atoms(rng, scratch[:people], taken)
        for person in range(people):
            islands.names[i, person] = scratch[person] - 1
        sort(islands.names[i], people)
        _draw_mentions(rng, islands.slots[i], scratch[:people], width)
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


@jit
def solve(
    s: Solver, islands: Islands, claims: Claims, places: Table
) -> tuple[NDArray[np.bool_], Table, NDArray[np.bool_]]:
    """For the puzzles at these places: whether each has one solution, its decisions and knights."""
    is_unique, decisions = np.zeros(len(places), np.bool_), np.zeros(len(places), np.int64)
    knights = np.zeros((len(places), islands.names.shape[1]), np.bool_)
    for n, i in enumerate(places):
        clear(s)
        for _ in range(islands.people[i]):
            add_unknown(s, TRUE_OR_FALSE)
        for person in range(islands.people[i]):
            claim = islands.claims[i, person]
            for truth, slot, weight in claims.statements[claim]:
                if weight:
                    add_statement(s, AT, truth, islands.slots[i, person, slot], 1, 0, weight)
            add_constraint(s, claims.allowed[claim])
        is_unique[n] = search(s, len(s.solutions), MOST_DECISIONS) == 1
        decisions[n] = s.counts[0].decisions
        for person in range(islands.people[i]):
            knights[n, person] = s.solutions[0, person]
    return is_unique, decisions, knights


@jit
def tokens_of(islands: Islands, templates: Ints) -> tuple[Ints, Ints]:
    """The pieces of each person's text, and where each text starts.

    A template lists pieces, and then 0s. In it, ~k stands for the name in slot k. The pieces from
    1 on are the names.
    """
    starts = np.zeros(islands.people.sum() + 1, np.int32)
    tokens = np.empty(len(starts) * templates.shape[1], np.int32)
    used = text = 0
    for i in range(len(islands.people)):
        for person in range(islands.people[i]):
            for piece in templates[islands.claims[i, person]]:
                if piece < 0:
                    piece = 1 + islands.names[i, islands.slots[i, person, ~piece]]
                tokens[used] = piece
                used += piece != 0
            text += 1
            starts[text] = used
    return tokens[:used], starts
