"""The partial reasoners that `relay` brings: they read its courses, and find what is planted."""

import dataclasses

import numpy as np
import pytest

import logicgen
from logicgen.errors import LogicgenError
from logicgen.strategies.rules import courses, relay
from logicgen.strategies.rules.relay_probes import PARTIAL_REASONERS, read_course

HOPS, FACTS, WHICH, GUARDS, SUBJECT = PARTIAL_REASONERS
SWAP = (1, 0, 3, 2, 5, 4)


def scores(rows):
    return {
        name: np.mean([guess(row) == row["verdict"] for row in rows])
        for name, guess in PARTIAL_REASONERS.items()
    }


def test_the_course_read_back_with_nothing_skipped_gives_every_verdict():
    for row in logicgen.preview("relay", rows=15, depth="4-16").rows:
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
    found = scores(logicgen.preview("relay", rows=12, depth="8").rows)
    assert [found[name] for name in finders] == [1] * len(finders)
    assert blind is None or found[blind] < 0.9


def test_partial_reasoners_that_are_not_named_functions_are_refused():
    broken = dataclasses.replace(relay.STRATEGY, name="mine", partial_reasoners=[len])
    with pytest.raises(LogicgenError, match="partial_reasoners that are not a dictionary"):
        logicgen.preview(broken)
