"""The partial reasoners that `relay` brings: they read its courses, and find what is planted."""

import dataclasses
from itertools import pairwise

import numpy as np
import pytest

import logicgen
from logicgen.errors import LogicgenError
from logicgen.logic.formulas.certify import certify
from logicgen.rng import seeds_at
from logicgen.settings import Range
from logicgen.strategies.rules import courses, relay
from logicgen.strategies.rules.relay_probes import PARTIAL_REASONERS, read_course

HOPS, FACTS, WHICH, GUARDS, SUBJECT = PARTIAL_REASONERS
SWAP = (1, 0, 3, 2, 5, 4)


def drawn_rows(trios, depth):
    """Rows straight from the sampler, since a preview draws far more trios than it shows."""
    drawn = relay.STRATEGY.sample(relay.RelayOptions(depth=depth), 0, seeds_at(0, np.arange(trios)))
    names = [f"s{number}" for number in range(len(drawn.batch.names))]
    formulas = dataclasses.replace(drawn.batch, names=names)
    texts, verdicts = formulas.text.to_pylist(), certify(formulas)["verdict"].to_pylist()
    return [
        {
            "premise_formulas": texts[start : end - 1],
            "hypothesis_formula": texts[end - 1],
            "verdict": verdicts[row],
            "tier": drawn.tiers[row // 3],
        }
        for row, (start, end) in enumerate(pairwise(formulas.problem_starts))
    ]


def scores(rows):
    return {
        name: np.mean([guess(row) == row["verdict"] for row in rows])
        for name, guess in PARTIAL_REASONERS.items()
    }


def test_the_course_read_back_with_nothing_skipped_gives_every_verdict(small_relay):
    for row in [*small_relay.read("train").to_pylist(), *drawn_rows(13, Range(4, 16))]:
        course, verdicts = read_course(row["premise_formulas"], row["hypothesis_formula"])
        assert (verdicts[course.finish()], len(course.layers)) == (row["verdict"], row["tier"] - 1)


def relations_that_are_their_own_inverse(course):
    orders = [np.roll(range(6), n) for n in range(6)]
    return course._replace(relations=[tuple(o[list(SWAP)][o.argsort()].tolist()) for o in orders])


def relations_that_are_all_alike(course):
    return course._replace(relations=course.relations[:1] * 6)


def switches_with_one_guard_for_all(course):
    layers = [layer._replace(guards=layer.guards[:1] * 6) for layer in course.layers]
    return course._replace(layers=layers)


def everyone_on_one_lane(course):
    return switches_with_one_guard_for_all(course)._replace(starts=course.starts[:1] * 6)


@pytest.mark.parametrize(
    ("plant", "finders", "blind"),
    [
        (relations_that_are_their_own_inverse, [HOPS, FACTS], GUARDS),
        (relations_that_are_all_alike, [WHICH], HOPS),
        (switches_with_one_guard_for_all, [GUARDS], SUBJECT),
        (everyone_on_one_lane, [SUBJECT], None),
    ],
)
def test_a_vote_finds_the_tell_that_makes_its_check_needless(monkeypatch, plant, finders, blind):
    monkeypatch.setattr(relay, "draw_course", lambda *given: plant(courses.draw_course(*given)))
    found = scores(drawn_rows(9, Range(8, 8)))
    assert [found[name] for name in finders] == [1] * len(finders)
    assert blind is None or found[blind] < 0.9


def test_partial_reasoners_that_are_not_named_functions_are_refused():
    broken = dataclasses.replace(relay.STRATEGY, name="mine", partial_reasoners=[len])
    with pytest.raises(LogicgenError, match="partial_reasoners that are not a dictionary"):
        logicgen.preview(broken)
