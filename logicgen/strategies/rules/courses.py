"""The course of a relay: layers that each permute the states (individual, lane).

Every individual starts on one of three lanes, and every state leads on, so no part of a course is
a dead end that would show where the proof does not go. The verdict is a product of permutations
that do not commute. Leave one out, and nothing is known of it.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...rng import Random

INDIVIDUALS, LANES, RELATIONS = 6, 3, 6
BLIND_TO = ("the direction of hops", "the direction of facts", "which relation a hop takes")
Permutation = tuple[int, ...]

_LANE_ORDERS = list(itertools.permutations(range(LANES)))
_STARTS = np.array(sorted(set(itertools.permutations([0, 0, 1, 1, 2, 2]))))
_CYCLES = [
    tuple(ring[(ring.index(who) + 1) % INDIVIDUALS] for who in range(INDIVIDUALS))
    for ring in ((0, *rest) for rest in itertools.permutations(range(1, INDIVIDUALS)))
]
_FLIPS = np.array(list(itertools.product((False, True), repeat=RELATIONS)))
_MOST_TRIES, _WHOLE = 100, 2**50


class Layer(NamedTuple):
    """Whoever is on lane i is next on lane `lanes[i]`."""

    lanes: Permutation
    relation: int | None = None
    """In a hop, the lane passes from each individual to the one that it is related to."""
    backwards: bool = False
    """Whether the lane passes against the direction of the relation."""
    guards: tuple[int, ...] = ()
    """In a switch, each individual's one of three guards, by which its lane is turned further."""


class Course(NamedTuple):
    relations: list[Permutation]
    starts: list[int]
    """Each individual's first lane."""
    layers: list[Layer]
    """From the facts upwards. The hypothesis is about individual 0, on the lane after the last."""

    def move(self, layer: Layer) -> Permutation:
        """To whom each individual's lane passes."""
        if layer.relation is None:
            return tuple(range(INDIVIDUALS))
        to = self.relations[layer.relation]
        return tuple(map(to.index, range(INDIVIDUALS))) if layer.backwards else to

    def finish(self) -> int:
        """The lane on which individual 0 ends."""
        lanes = self.starts
        for layer in self.layers:
            passed = [turn(layer, who)[lane] for who, lane in enumerate(lanes)]
            lanes = [passed[who] for who in map(self.move(layer).index, range(INDIVIDUALS))]
        return lanes[0]


def turn(layer: Layer, who: int) -> Permutation:
    return turned(layer.lanes, layer.guards[who] if layer.guards else 0)


def turned(lanes: Permutation, guard: int) -> Permutation:
    return tuple((lane + guard) % LANES for lane in lanes)


def draw_course(rng: Random, layers: int) -> Course:
    """A course of at least three layers.

    The facts have too few readings for a vote to tie. So a course that ends on a lane with more
    votes is kept less often, by just as much.
    """
    for _ in range(_MOST_TRIES):
        course, votes = _even_course(rng, layers)
        if not min(votes) or rng.random() * votes[course.finish()] < min(votes):
            break
    return course


def _even_course(rng: Random, layers: int) -> tuple[Course, list[int]]:
    """A course with even votes, and those of a reader who ignores the direction of facts."""
    hops, switches = -(-3 * layers // 5), max(1, (layers + 1) // 4)
    # Two hops come first, so that no guard is about an individual whose start is known.
    kinds = ["hop"] * (hops - 2) + ["switch"] * switches + ["plain"] * (layers - hops - switches)
    rng.shuffle(kinds)
    drawn, relation = [], rng.below(RELATIONS)
    for kind in ("hop", "hop", *kinds):
        lanes = rng.choice(_LANE_ORDERS)
        if kind == "hop":
            relation = (relation + rng.between(1, RELATIONS - 1)) % RELATIONS
            drawn.append(Layer(lanes, relation, bool(rng.below(2))))
        elif kind == "switch":
            drawn.append(Layer(lanes, guards=tuple(_STARTS[rng.below(len(_STARTS))].tolist())))
        else:
            drawn.append(Layer(lanes))
    course = Course(_relations(rng), [], drawn)
    votes = np.array(blind_votes(course, _STARTS))
    lead = votes.max(axis=1).sum(axis=0)
    start = rng.choice(np.flatnonzero(lead == lead.min()).tolist())
    return course._replace(starts=_STARTS[start].tolist()), votes[1, :, start].tolist()


def _relations(rng: Random) -> list[Permutation]:
    """Random cycles of the individuals, no two of which commute. Nearly every try succeeds."""
    for _ in range(_MOST_TRIES):
        drawn = rng.sample(_CYCLES, RELATIONS)
        pairs = itertools.combinations(drawn, 2)
        if all([a[who] for who in b] != [b[who] for who in a] for a, b in pairs):
            break
    return drawn


def blind_votes(course: Course, starts: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """For each of BLIND_TO, by last lane and way to start: the share of readings that end there.

    A reader who skips one of those things can do no better than to vote among its readings. So of
    all starts, a course takes one that leaves the votes as even as can be.
    """
    everyone, relations = np.arange(INDIVIDUALS), np.array(course.relations)
    moves = np.stack([relations, np.argsort(relations)])
    # By reading, last lane, individual and lane. Integers give the same on every machine.
    end = np.zeros((1, LANES, INDIVIDUALS, LANES), np.int64)
    end[0, :, 0] = _WHOLE * np.eye(LANES)
    hops, facts, which = end, end.repeat(len(_FLIPS), 0), end.repeat(RELATIONS, 0)
    for layer in reversed(course.layers):
        if (relation := layer.relation) is not None:
            both = moves[int(layer.backwards)], moves[int(not layer.backwards)]
            hops = np.add(*(hops[:, :, to[relation]] for to in both)) // 2
            flipped = _FLIPS[:, relation, None, None, None]
            facts = np.where(flipped, *(facts[:, :, to[relation]] for to in reversed(both)))
            others = (which.sum(axis=0) - which) // (RELATIONS - 1)
            which = np.take_along_axis(others, both[0][:, None, :, None], axis=2)
        turns = [turn(layer, who) for who in range(INDIVIDUALS)]
        hops, facts, which = (ways[..., everyone[:, None], turns] for ways in (hops, facts, which))
    means = (ways.sum(axis=0) // len(ways) for ways in (hops, facts, which))
    return [ways[:, everyone, starts].sum(axis=2) for ways in means]
