"""Partial reasoners, windows and search, on trios whose decoys fail by one planted flaw."""

import random
from itertools import product

import numpy as np
import pytest
from audit_cases import read_clauses, read_formulas
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("sklearn")

from logicgen.shortcuts.inputs.rows import read_problems
from logicgen.shortcuts.instances import (
    AS_WRITTEN,
    FAR,
    instances_of_clauses,
    instances_of_formulas,
)
from logicgen.shortcuts.probes import local_search, partial_reasoners, windows
from logicgen.shortcuts.probes.local_search import PROPAGATION, finds_no_model
from logicgen.shortcuts.probes.table import SKIPS

LENGTH = 8


def lane(name, flaw, end):
    """Rules from a fact about b, through a hop to a, to `end`. A flaw stops the proof."""
    p = [f"{name}{step}" for step in range(LENGTH)] + [end]
    rules = [f"∀x ({p[step]}(x) → {p[step + 1]}(x))" for step in range(LENGTH)]
    rules[0] = f"∀x ∀y ({name}r(x, y) ∧ {p[0]}(y) → {p[1]}(x))"
    facts = [
        f"{'¬' * (flaw == 'sign')}{p[0]}({'c' if flaw == 'who' else 'b'})",
        f"{name}r(b, a)" if flaw == "direction" else f"{name}r(a, b)",
    ]
    for place, step in (("low guard", 1), ("high guard", LENGTH - 2)):
        rules[step] = f"∀x ({p[step]}(x) ∧ {name}g{step}(x) → {p[step + 1]}(x))"
        facts += [f"{name}g{step}({'c' if flaw == place else 'a'})"]
        facts += [f"{name}g{step}(d)"]
    return rules + facts


def graph(problems, view=AS_WRITTEN):
    formulas = read_formulas([[*premises, "h(a)"] for premises in problems]).formulas
    (ground,) = instances_of_formulas(formulas, len(problems), view)
    return ground


def ground_clauses(problems):
    (ground,) = instances_of_clauses(read_clauses(problems).graph, len(problems))
    return ground


def trio(flaw, view=AS_WRITTEN):
    """Undetermined, contradicted and entailed."""
    ends = ["n", "¬h", "h"]
    return graph(
        [
            [f for i, end in enumerate(ends) for f in lane("uvw"[i], i != sound and flaw, end)]
            for sound in range(3)
        ],
        view,
    )


def tells_apart(features):
    return len(np.unique(features, axis=0)) == 3


FOOLED_BY = {
    "skips guards": {"low guard", "high guard"},
    "skips signs of facts": {"sign"},
    "skips direction": {"direction"},
    "skips who is who": {"who", "direction", "low guard", "high guard"},
    "skips upper half": {"high guard"},
    "skips lower half": {"who", "sign", "direction", "low guard"},
}
FLAWS = sorted(set().union(*FOOLED_BY.values()))


@pytest.mark.parametrize("name", SKIPS)
def test_a_partial_reasoner_is_fooled_by_just_the_flaws_that_it_does_not_check(name):
    fooled, (skip, view) = set(), SKIPS[name]
    for flaw in FLAWS:
        found = partial_reasoners.reason(trio(flaw, view), skip)
        derived = (found[:, 2:4] < FAR).tolist()  # ¬h and h, from the premises alone.
        if derived != [[False, False], [True, False], [False, True]]:
            assert derived == [[True, True]] * 3
            fooled.add(flaw)
    assert fooled == FOOLED_BY[name]


@pytest.mark.parametrize("flaw", FLAWS)
def test_propagation_with_every_check_is_right(flaw):
    entailed, contradicted = finds_no_model(trio(flaw), PROPAGATION).T
    assert (entailed.tolist(), contradicted.tolist()) == ([0, 0, 1], [0, 1, 0])


@pytest.mark.parametrize(("gap", "least_width"), [(1, 2), (2, 3), (3, 4), (4, 5)])
def test_a_window_sees_two_guards_that_clash_only_if_it_spans_them(gap, least_width):
    def guarded(name, sound, end):
        p = [f"{name}{step}" for step in range(14)] + [end]
        guards = {5: f" ∧ {name}f(x)", 5 + gap: f" ∧ {name}g(x)"}
        rules = [f"∀x ({p[i]}(x){guards.get(i, '')} → {p[i + 1]}(x))" for i in range(14)]
        return [*rules, f"{p[0]}(a)", f"{name}f(a)", f"{name}g({'a' if sound else 'b'})"]

    lanes = list(enumerate(["n", "¬h", "h"]))
    rows = graph(
        [[f for i, end in lanes for f in guarded("uvw"[i], i == s, end)] for s in range(3)]
    )
    for width in (1, 2, 3, 4):
        assert tells_apart(windows.count_paths(rows, width)) == (width >= least_width)


def test_an_instance_is_left_out_if_it_rests_on_a_relation_that_nothing_states():
    ground = graph([["∀x ∀y (r(x, y) ∧ p(y) → h(x))", "r(a, b)", "p(c)"]])
    # One of the rule's nine instances, the two facts, the denial and the hypothesis.
    assert np.diff(ground.clause_starts).tolist() == [3, 1, 1, 1, 1]


def has_model(clauses):
    worlds = product(*((atom, -atom) for atom in range(1, 5)))
    return any(all(set(clause) & set(world) for clause in clauses) for world in worlds)


CLAUSES = st.lists(st.sampled_from([1, -1, 2, -2, 3, -3, 4, -4]), max_size=3)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.lists(CLAUSES, max_size=12), CLAUSES), min_size=1, max_size=4))
def test_search_finds_a_model_only_where_there_is_one(problems):
    rows = ground_clauses(problems)
    possible = [[has_model([*p, *([-x] for x in h)]), has_model([*p, h])] for p, h in problems]
    for method in local_search.METHODS.values():
        assert (local_search.finds_no_model(rows, method) | possible).all()


def test_more_effort_finds_more_planted_models():
    def planted(rng):
        drawn = ([rng.choice((a, -a)) for a in rng.sample(range(1, 31), 3)] for _ in range(140))
        return [clause for clause in drawn if max(clause) > 0], [-1]

    rng = random.Random(0)
    rows = ground_clauses([planted(rng) for _ in range(200)])
    dive, greedy, short, long = (
        1 - local_search.finds_no_model(rows, method)[:, 0].mean()
        for method in local_search.METHODS.values()
    )
    assert dive + 0.3 < greedy and short + 0.2 < long and long > 0.85


def test_sound_probes_never_contradict_the_verdicts_of_real_trios(small_trios):
    rows = small_trios.read("test")
    pieces = list(instances_of_formulas(read_problems(rows).formulas, len(rows), AS_WRITTEN))
    verdicts = np.array(rows["verdict"].to_pylist())
    truths = np.column_stack([verdicts == "entailed", verdicts == "contradicted"])
    refuted, failed = (
        np.concatenate([finds_no_model(ground, method) for ground in pieces])
        for method in (PROPAGATION, local_search.GREEDY_DIVE)
    )
    assert not (refuted & ~truths).any() and refuted.sum() > 0.7 * truths.sum()
    assert not (truths & ~failed).any() and (failed == truths).mean() > 0.9
