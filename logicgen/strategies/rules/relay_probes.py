"""The probes that `relay` brings to `audit`. Each follows the course, but ignores something.

It then votes among the readings that are left. A tie goes to the lane whose name sorts first.
Every probe reads the last rules, the guards and the hypothesis in full, unless its name says not.
"""

import functools
import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...rows.row_type import Row
from .courses import INDIVIDUALS, LANES, RELATIONS
from .relay_reader import Fact, Layer, Link, Reading, read_row

Floats = NDArray[np.float64]
Sources = NDArray[np.integer]
Votes = Callable[[Reading], Floats]
"""For each last lane, the readings in which the subject ends there."""

_FLIPS = np.array(list(itertools.product((0, 1), repeat=RELATIONS)))


def first_lanes(reading: Reading, weight: Callable[[Fact], int] | None = None) -> Floats:
    """By individual and lane. Without a `weight`, the facts are read rightly."""
    found, needed = np.zeros((INDIVIDUALS, LANES)), reading.layers[0].links[0].needs
    for fact in reading.facts:
        found[fact.who, fact.lane] = weight(fact) if weight else fact.sign == needed
    return found


def _turns(layer: Layer, weight: Callable[[Link], int] | None = None) -> Floats:
    """By individual, lane below and lane above. Without a `weight`, the rules are read rightly."""
    found = np.zeros((INDIVIDUALS, LANES, LANES))
    for link in layer.links:
        leads_on = link.gives != -layer.sign
        for who in link.individuals:
            found[who, link.lane, link.to] += weight(link) if weight else leads_on
    return found


def _turned(ways: Floats, turns: Floats) -> Floats:
    return np.einsum("...wl,wlt->...wt", ways, turns)  # type: ignore[no-any-return]


def passed(
    reading: Reading, layer: Layer, ways: Floats, turns: Callable[[Layer], Floats] = _turns
) -> Floats:
    """The readings above a layer, from those below. The last axes are individual and lane."""
    return _turned(ways, turns(layer))[..., np.argsort(reading.move(layer)), :]


def last_lanes(
    reading: Reading,
    of_fact: Callable[[Fact], int] | None = None,
    turns: Callable[[Layer], Floats] = _turns,
) -> Floats:
    """By individual and lane, the readings that end there."""
    ways = first_lanes(reading, of_fact)
    for layer in reading.layers:
        ways = passed(reading, layer, ways, turns)
    return ways


def _ignores_logical_words(reading: Reading) -> Floats:
    """A fact states its first property, and a rule says that its properties go together."""
    turns = functools.partial(_turns, weight=lambda link: 1)
    return last_lanes(reading, lambda fact: fact.is_first, turns)[0]  # type: ignore[no-any-return]


def _ignores_signs(reading: Reading) -> Floats:
    """The same, but a rule counts double if it is written in the direction of the chain."""
    turns = functools.partial(_turns, weight=lambda link: 2 - link.is_contraposed)
    return last_lanes(reading, lambda fact: fact.is_first, turns)[0]  # type: ignore[no-any-return]


def _ignores_if(reading: Reading) -> Floats:
    """A rule says that its two literals are both true or both false."""
    turns = functools.partial(_turns, weight=lambda link: link.needs * link.gives)
    return reading.sign * last_lanes(reading, lambda fact: fact.sign, turns)[0]  # type: ignore[no-any-return]


def _hops(reading: Reading, count: int, hop: Callable[[Floats, int, Sources], Floats]) -> Floats:
    """Follow `count` sets of readings, which `hop` moves along a relation.

    It gets the sets, the relation, and each individual's source by direction and relation. The
    true direction is the first.
    """
    relations = np.array(reading.relations)
    sources = np.stack([np.argsort(relations), relations])
    ways = np.tile(first_lanes(reading), (count, 1, 1))
    for layer in reading.layers:
        ways = _turned(ways, _turns(layer))
        if layer.relation is not None:
            ways = hop(ways, layer.relation, sources[:: -1 if layer.backwards else 1])
    return ways[:, 0].sum(axis=0)  # type: ignore[no-any-return]


def _moved(ways: Floats, sources: Sources) -> Floats:
    return np.take_along_axis(ways, sources[..., None], axis=1)


def _guesses_hops(reading: Reading) -> Floats:
    return _hops(reading, 1, lambda ways, n, sources: ways[:, sources[:, n]].sum(axis=1))


def _guesses_facts(reading: Reading) -> Floats:
    return _hops(reading, len(_FLIPS), lambda ways, n, to: _moved(ways, to[_FLIPS[:, n], n]))


def _guesses_relations(reading: Reading) -> Floats:
    """Set n took relation n last. The reader knows that no hop takes the same as the one before."""
    return _hops(reading, RELATIONS, lambda ways, _, to: _moved(ways.sum(axis=0) - ways, to[0]))


def _guesses_guards(reading: Reading) -> Floats:
    """Each individual's guard may be anyone's."""

    def turns(layer: Layer) -> Floats:
        return np.tile(_turns(layer).sum(axis=0), (INDIVIDUALS, 1, 1))

    return last_lanes(reading, turns=turns)[0]  # type: ignore[no-any-return]


IGNORERS: dict[str, Votes] = {
    "ignores logical words": _ignores_logical_words,
    "ignores signs": _ignores_signs,
    'ignores the direction of "if"': _ignores_if,
}
GUESSERS: dict[str, Votes] = {
    "guesses the direction of hops": _guesses_hops,
    "guesses the direction of facts": _guesses_facts,
    "guesses which relation a hop takes": _guesses_relations,
    "guesses the guards of switches": _guesses_guards,
    "guesses only the subject": lambda reading: last_lanes(reading).sum(axis=0),
}


# The audit asks one probe about all its rows before it asks the next.
@functools.lru_cache(maxsize=4096)
def _guesses(premises: str, hypothesis: str) -> dict[str, str]:
    reading = read_row(premises.splitlines(), hypothesis)
    probes = (IGNORERS | GUESSERS).items()
    return {name: reading.verdicts[votes(reading).argmax()] for name, votes in probes}


def _guess(name: str, row: Row) -> str:
    return _guesses("\n".join(row["premise_formulas"]), row["hypothesis_formula"])[name]


SHORTCUTS = {name: functools.partial(_guess, name) for name in IGNORERS}
PARTIAL_REASONERS = {name: functools.partial(_guess, name) for name in GUESSERS}
