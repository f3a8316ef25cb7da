"""Drawing the course of a relay: layers that each permute the states (individual, lane).

Every individual starts on one of three lanes, and every state leads on, so no part of a course is
a dead end that would show where the proof does not go. A hop passes each lane along a relation,
and a switch turns it by the individual's guard. These do not commute, so leave one out, and
nothing is known of the last lane. Otherwise a lane keeps its number, which no row shows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from ...logic.batch import Ints
from ...rng import Generator, below, between, shuffle

INDIVIDUALS, LANES, RELATIONS = 6, 3, 6
FORWARDS, BACKWARDS, PLAIN, SWITCH = range(4)
"""The kinds of layer. The first two are hops, with and against the direction of a relation."""
_MOST_TRIES, _FINE = 1000, 2**30


class Course(NamedTuple):
    """Layer n leads from the lanes of level n − 1 to those of level n. Level 0 has the starts."""

    rng: Generator
    sources: Ints
    """By kind of hop, relation and individual: whose lane that individual gets."""
    kinds: Ints
    relations: Ints
    """By layer, the relation that it takes if it is a hop."""
    turns: Ints
    """By level and individual: the first lane, the guard in a switch, and otherwise 0."""
    siblings: Ints
    """By level, 1 or 2. Whoever is on a lane is also shown not to be on the one so much further."""
    ring: Ints
    votes: NDArray[np.float64]
    ways: NDArray[np.float64]
    """These three are scratch space. For two levels, `ways` counts readings by the relation that
    they took last, by individual and by lane. Sums of floats are the same on every machine."""


def new_course(depth: int) -> Course:
    return Course(
        rng=np.empty(1, np.uint64),
        sources=np.zeros((2, RELATIONS, INDIVIDUALS), np.int32),
        kinds=np.zeros(depth, np.int32),
        relations=np.zeros(depth, np.int32),
        turns=np.zeros((depth, INDIVIDUALS), np.int32),
        siblings=np.zeros(depth, np.int32),
        ring=np.zeros(INDIVIDUALS, np.int32),
        votes=np.zeros(LANES),
        ways=np.zeros((2, RELATIONS, INDIVIDUALS, LANES)),
    )


@jit_inner
def draw_course(course: Course, depth: int) -> None:
    """Draw a course of at least four levels.

    A reader who ignores which way the relations run, or which one a hop takes, can do no better
    than to vote among its readings. So a course that ends on a lane with more votes is kept less
    often, by just as much. Nothing may be picked for having the most even votes, since a reader
    could ask which of its readings would have led to that pick.
    """
    for _ in range(_MOST_TRIES):
        _draw_relations(course)
        _draw_layers(course, depth)
        lane = _last_lane(course, depth, 0)
        _vote_on_directions(course, depth)
        if _is_kept(course, lane):
            _vote_on_relations(course, depth)
            if _is_kept(course, lane):
                break
    _draw_siblings(course, depth)


@jit_inner
def _is_kept(course: Course, lane: int) -> bool:
    votes = course.votes
    return below(course.rng, _FINE) * votes[lane] < _FINE * min(votes[0], votes[1], votes[2])  # type: ignore[no-any-return]


@jit_inner
def _vote_on_directions(course: Course, depth: int) -> None:
    for lane in range(LANES):
        course.votes[lane] = 0
    for reading in range(1 << RELATIONS):
        course.votes[_last_lane(course, depth, reading)] += 1


@jit_inner
def _vote_on_relations(course: Course, depth: int) -> None:
    """The reader knows that no hop takes the same relation as the one before."""
    ways, above = course.ways[0], course.ways[1]
    ways[:] = 0
    ways[:, :, 0] = 1
    for level in range(depth):
        kind = course.kinds[level]
        for relation, who, lane in np.ndindex(ways.shape):
            total = ways[relation, who, (lane - course.turns[level, who]) % LANES]
            if kind <= BACKWARDS:
                total, source = 0.0, course.sources[kind, relation, who]
                for before in range(RELATIONS):
                    total += ways[before, source, lane] * (before != relation)
            above[relation, who, lane] = total
        ways, above = above, ways
    for lane in range(LANES):
        course.votes[lane] = 0
    for relation, lane in np.ndindex(RELATIONS, LANES):
        course.votes[lane] += ways[relation, 0, lane]


@jit_inner
def _last_lane(course: Course, depth: int, reversed_bits: int) -> int:
    """That of individual 0, if the relations whose bits are set are read the wrong way round."""
    who = lane = 0
    for level in range(depth - 1, -1, -1):
        lane += course.turns[level, who]
        kind, relation = course.kinds[level], course.relations[level]
        if kind <= BACKWARDS:
            who = course.sources[kind ^ (reversed_bits >> relation & 1), relation, who]
    return lane % LANES


@jit_inner
def _draw_relations(course: Course) -> None:
    """Cycles of all the individuals. None is another or its inverse, so no two commute."""
    ring, drawn = course.ring, 0
    for who in range(INDIVIDUALS):
        ring[who] = who
    for _ in range(_MOST_TRIES):
        shuffle(course.rng, ring)
        own = course.sources[:, drawn]
        for place in range(INDIVIDUALS):
            who, whom = ring[place - 1], ring[place]
            own[FORWARDS, whom], own[BACKWARDS, who] = who, whom
        commutes = False
        for earlier in range(drawn):
            for kind in (FORWARDS, BACKWARDS):
                same = 0
                for who in range(INDIVIDUALS):
                    same += course.sources[kind, earlier, who] == own[FORWARDS, who]
                commutes |= same == INDIVIDUALS
        drawn += not commutes
        if drawn == RELATIONS:
            break


@jit_inner
def _draw_layers(course: Course, depth: int) -> None:
    rng, kinds = course.rng, course.kinds
    hops, switches = (3 * depth + 1) // 5, depth // 4
    for level in range(depth):
        kinds[level] = SWITCH if hops < level <= hops + switches else PLAIN
    for level in range(1, hops + 1):
        kinds[level] = BACKWARDS if below(rng, 2) else FORWARDS
    # Two hops come first, so that no guard is about an individual whose start is known.
    shuffle(rng, kinds[3:depth])
    relation = below(rng, RELATIONS)
    for level in range(depth):
        if kinds[level] <= BACKWARDS:
            relation = (relation + between(rng, 1, RELATIONS - 1)) % RELATIONS
        course.relations[level] = relation
        course.turns[level] = 0
        if level == 0 or kinds[level] == SWITCH:
            for who in range(INDIVIDUALS):
                course.turns[level, who] = who % LANES
            shuffle(rng, course.turns[level])


@jit_inner
def _draw_siblings(course: Course, depth: int) -> None:
    """Draw them so that their sum, modulo 6, is uniform. That takes at least five levels.

    To a reader who ignores signs, a lane and its sibling look alike, and mistaking one for the
    other turns a 1 into a 2 or back. Its last lane is then out by the change in the sum, modulo 3.
    A reader who ignores the direction of "if" makes such mistakes in neighbouring pairs, so it
    knows the sum modulo 2. With a uniform sum, neither learns anything of the last lane.
    """
    wanted = below(course.rng, 2 * LANES)
    for _ in range(_MOST_TRIES):
        total = 0
        for level in range(depth):
            course.siblings[level] = 1 + below(course.rng, 2)
            total += course.siblings[level]
        if total % (2 * LANES) == wanted:
            break
