"""The pruned depths, compiled and plain, against the definition."""

import pytest
from horn_cases import compiled_label_and_depth, draw, plain, problems_of, with_facts
from hypothesis import given, settings
from hypothesis import strategies as st

from logicgen.strategies.horn.checks import check_horn, has_depth
from logicgen.strategies.horn.depth import GAVE_UP

atoms = st.integers(1, 6)
rules = st.lists(atoms, min_size=2, max_size=4, unique=True).map(lambda a: (a[1:], a[0]))
problems = st.tuples(st.lists(rules, max_size=14), st.lists(atoms, max_size=2), atoms)


@settings(max_examples=150)
@given(problems, st.integers(0, 8))
def test_pruning_never_changes_the_depth(problem, cap):
    assert compiled_label_and_depth(problem, cap) == plain.label_and_depth(problem, cap)


@pytest.mark.parametrize("name", ["rp", "lp"])
def test_drawn_tiers_are_the_defined_ones_and_the_checker_accepts_no_other(name):
    drawn = draw(name, 800, atoms="5-12", depth="0-4")
    assert set(drawn.tiers) == set(range(6))
    for problem, tier in zip(problems_of(drawn), drawn.tiers, strict=True):
        assert min(plain.label_and_depth(problem, cap=5)[1], 5) == tier
        rules = with_facts(*problem[:2])
        accepted = [depth for depth in range(-1, 5) if has_depth(rules, problem[2], depth)]
        assert accepted == [tier] * int(tier < 5)


def test_a_search_that_would_take_for_ever_is_given_up():
    everything = range(1, 15)
    complete = [([b], a) for a in everything for b in everything if a != b]
    assert compiled_label_and_depth((complete, [], 1), cap=14) == (0, 14)
    assert compiled_label_and_depth((complete, [], 1), cap=15) == (0, GAVE_UP)


@pytest.mark.parametrize(
    ("premise", "hypothesis", "tier", "words"),
    [
        ([-1, 2], [2], 0, "tier is 0"),
        ([-3, 2], [2], 2, "tier is 2"),
        ([1, 2], [2], None, "neither a fact nor a rule"),
        ([-2], [2], None, "neither a fact nor a rule"),
        ([], [2], None, "neither a fact nor a rule"),
        ([-2, 2], [2], None, "neither a fact nor a rule"),
        ([-1, -1, 2], [2], None, "neither a fact nor a rule"),
        ([-1, -3, -4, -5, 2], [2], None, "neither a fact nor a rule"),
        ([-1, 2], [-2], None, "not an atom"),
        ([-1, 2], [1, 2], None, "not an atom"),
    ],
)
def test_the_checker_names_what_is_not_horn_or_not_of_its_tier(premise, hypothesis, tier, words):
    row = {"premise_clauses": [[1], premise], "hypothesis_clause": hypothesis, "tier": tier}
    (fault,) = check_horn([row], None)
    assert words in fault
