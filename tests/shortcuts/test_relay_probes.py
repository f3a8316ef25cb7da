"""The probes that `relay` brings: they read its rows, find what is planted, and find no more."""

import dataclasses
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import logicgen
from logicgen.errors import LogicgenError
from logicgen.logic.formulas.certify import certify
from logicgen.rng import seeds_at
from logicgen.settings import Range
from logicgen.strategies.rules import relay
from logicgen.strategies.rules.relay_probes import GUESSERS, IGNORERS, SHORTCUTS, last_lanes
from logicgen.strategies.rules.relay_reader import read_row

HOPS, FACTS, WHICH, GUARDS, SUBJECT = GUESSERS
VOTES = IGNORERS | GUESSERS
SWAP = (1, 0, 3, 2, 5, 4)
WITHOUT_SIBLINGS = Path(__file__).parents[1] / "released/0.2.0/datasets/relay"


def drawn(trios, depth):
    batch = relay.STRATEGY.sample(relay.RelayOptions(depth), 0, seeds_at(0, np.arange(trios))).batch
    return dataclasses.replace(batch, names=[f"s{n}" for n in range(len(batch.names))])


def read_back(formulas, step=1):
    for start, end in list(pairwise(formulas.problem_starts))[::step]:
        *premises, hypothesis = formulas.text[start:end].to_pylist()
        yield read_row(premises, hypothesis)


@pytest.fixture(scope="module")
def readings():
    """One member of each of some trios, at the lowest tier of which anything is promised."""
    return list(read_back(drawn(400, Range(8, 8)), step=3))


def score(votes, readings):
    return np.mean([votes(each).argmax() == last_lanes(each)[0].argmax() for each in readings])


def test_a_row_read_back_with_nothing_skipped_gives_the_solvers_verdict():
    formulas = drawn(13, Range(4, 16))
    found = [each.verdicts[last_lanes(each)[0].argmax()] for each in read_back(formulas)]
    assert found == certify(formulas)["verdict"].to_pylist()


@pytest.mark.parametrize("name", SHORTCUTS)
def test_stored_rows_without_siblings_are_solved_by_ignoring_the_logic(name):
    dataset = logicgen.open_dataset(WITHOUT_SIBLINGS)
    rows = [row for split in ("train", "test") for row in dataset.read(split).to_pylist()]
    assert rows and [SHORTCUTS[name](row) for row in rows] == [row["verdict"] for row in rows]


@pytest.mark.parametrize("name", [*IGNORERS, HOPS, FACTS, WHICH])
def test_a_reader_who_ignores_the_logic_or_the_relations_is_near_chance(readings, name):
    """Nor may the vote be worth going against. The margin is three standard errors."""
    votes = VOTES[name]
    assert score(votes, readings) < 0.405 and score(lambda each: -votes(each), readings) < 0.405


def test_the_signs_of_each_layer_change_the_last_lane(readings):
    for reading in readings[:10]:
        layers, lane = reading.layers, last_lanes(reading)[0].argmax()
        for n, layer in enumerate(layers):
            misread = [*layers[:n], layer._replace(sign=-layer.sign), *layers[n + 1 :]]
            assert last_lanes(reading._replace(layers=misread))[0].argmax() != lane


def test_in_no_layer_do_signs_and_direction_tell_each_other(readings):
    for layers in zip(*(reading.layers for reading in readings), strict=True):
        looks = [(k.needs, k.gives, k.is_contraposed) for layer in layers for k in layer.links]
        counts = np.unique(looks, axis=0, return_counts=True)[1]
        assert len(counts) == 8 and counts.max() < 1.5 * counts.min()


def test_the_order_of_the_hops_matters(readings):
    """Sorting the relations that they take keeps every count of them, and must lose the lane."""

    def in_order(reading):
        hops = iter(sorted(layer[1:3] for layer in reading.layers if layer.relation is not None))
        layers = [
            layer if layer.relation is None else type(layer)(layer.links, *next(hops), layer.sign)
            for layer in reading.layers
        ]
        return last_lanes(reading._replace(layers=layers))[0]

    assert score(in_order, readings) < 0.45


def relations_that_are_their_own_inverse(reading):
    orders = [np.roll(range(6), n) for n in range(6)]
    return reading._replace(relations=[tuple(o[list(SWAP)][o.argsort()].tolist()) for o in orders])


def relations_that_are_all_alike(reading):
    return reading._replace(relations=reading.relations[:1] * 6)


def switches_with_one_guard_for_all(reading):
    def alike(layer):
        own = (link for link in layer.links if 0 in link.individuals)
        return layer._replace(links=[link._replace(individuals=range(6)) for link in own])

    return reading._replace(layers=list(map(alike, reading.layers)))


def everyone_on_one_lane(reading):
    facts = [f._replace(who=who) for f in reading.facts if f.who == 0 for who in range(6)]
    return switches_with_one_guard_for_all(reading)._replace(facts=facts)


def no_siblings(reading):
    needed = reading.layers[0].links[0].needs
    layers = [
        layer._replace(links=[link for link in layer.links if link.gives == layer.sign])
        for layer in reading.layers
    ]
    return reading._replace(facts=[f for f in reading.facts if f.sign == needed], layers=layers)


@pytest.mark.parametrize(
    ("plant", "finders", "blind"),
    [
        (no_siblings, list(IGNORERS), HOPS),
        (relations_that_are_their_own_inverse, [HOPS, FACTS], GUARDS),
        (relations_that_are_all_alike, [WHICH], HOPS),
        (switches_with_one_guard_for_all, [GUARDS], SUBJECT),
        (everyone_on_one_lane, [SUBJECT], None),
    ],
)
def test_a_vote_finds_the_tell_that_makes_its_check_needless(readings, plant, finders, blind):
    planted = list(map(plant, readings[:20]))
    assert [score(VOTES[name], planted) for name in finders] == [1] * len(finders)
    assert blind is None or score(GUESSERS[blind], planted) < 0.9


def test_partial_reasoners_that_are_not_named_functions_are_refused():
    broken = dataclasses.replace(relay.STRATEGY, name="mine", partial_reasoners=[len])
    with pytest.raises(LogicgenError, match="partial_reasoners that are not a dictionary"):
        logicgen.preview(broken)
