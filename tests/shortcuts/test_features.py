"""The audit's features, each against a slow and obvious twin."""

import itertools
import math
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from audit_cases import read_clauses, read_formulas
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("sklearn")

from logicgen.logic.batch import Batch, problem_at
from logicgen.logic.formulas.batch import from_trees
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.shortcuts.inputs.sample import Sample
from logicgen.shortcuts.instances import instances_of_clauses
from logicgen.shortcuts.leaks import LeakFinder
from logicgen.shortcuts.probes.bags import count_words, word_bags
from logicgen.shortcuts.probes.counts import Occurrences
from logicgen.shortcuts.probes.cycles import cycle_sums, weighted_cycles
from logicgen.shortcuts.probes.graph_colours import OF_CLAUSES, colour_bags
from logicgen.shortcuts.probes.soft_propagation import STRICTNESS, strains

few = settings(max_examples=30)


def problems_on(atoms, premises=6, least=1, most=5):
    literals = st.sampled_from([sign * atom for atom in atoms for sign in (1, -1)])
    clauses = st.lists(literals, max_size=3)
    problem = st.tuples(st.lists(clauses, max_size=premises), clauses)
    return st.lists(problem, min_size=least, max_size=most)


problems = problems_on([1, 2, 3, 7, 2**31 - 1])


def as_sets(premises, hypothesis):
    return list(dict.fromkeys(map(frozenset, premises))), frozenset(hypothesis)


def rename(problem, names):
    clauses = [[names[abs(x)] * (1 if x > 0 else -1) for x in c] for c in (*problem[0], problem[1])]
    return clauses[:-1], clauses[-1]


def atoms_of(problem):
    return list(dict.fromkeys(abs(x) for clause in (*problem[0], problem[1]) for x in clause))


@few
@given(problems)
def test_normal_form_keeps_the_problem_and_drops_its_repeats(problems):
    batch = Batch(*read_clauses(problems).graph[:3])
    for index, problem in enumerate(problems):
        names = {atom: number for number, atom in enumerate(atoms_of(problem), 1)}
        premises, hypothesis = as_sets(*rename(problem, names))
        found, goal = problem_at(batch, index)
        assert list(map(sorted, [*found, goal])) == list(map(sorted, [*premises, hypothesis]))


def slow_counts(written, written_goal):
    premises, goal = as_sets(written, written_goal)
    uses = Counter(x for clause in premises for x in clause)
    units, binaries = (Counter(x for c in premises if len(c) == n for x in c) for n in (1, 2))
    atoms, denial = {abs(x) for x in uses}, {-x for x in goal}
    lengths, positives = [len(c) for c in premises], [sum(x > 0 for x in c) for c in premises]
    touching = [i for i, c in enumerate(premises, 1) if c & (goal | denial)] or [0]
    same, opposite = [uses[x] for x in goal], [uses[x] for x in denial]
    return {
        "premises": len(premises),
        "literals": sum(lengths),
        "atoms": len(atoms),
        "negations": sum(lengths) - sum(positives),
        "written_premises": len(written),
        "written_literals": sum(map(len, written)),
        "units": lengths.count(1),
        "binaries": lengths.count(2),
        "ternaries": lengths.count(3),
        "longest": max(lengths, default=0),
        "first_length": sum(lengths[:1]),
        "last_length": sum(lengths[-1:]),
        "tautologies": sum(any(-x in c for x in c) for c in premises),
        "all_positive": sum(all(x > 0 for x in c) for c in premises),
        "all_negative": positives.count(0),
        "definite": positives.count(1),
        "facts": sum(x > 0 for x in units),
        "clashing_units": sum(x > 0 and -x in units for x in units),
        "pure_atoms": sum(-x not in uses for x in uses),
        "lone_atoms": sum(uses[x] + uses[-x] == 1 for x in atoms),
        "most_uses": max(uses.values(), default=0),
        "unit_uses": sum(uses[x] for x in units),
        "unit_denials": sum(uses[-x] for x in units),
        "length": len(goal),
        "written_length": len(written_goal),
        "denied": sum(x < 0 for x in goal),
        "tautology": bool(goal & denial),
        "same_uses": sum(same),
        "least_same": min(same, default=len(premises)),
        "most_same": max(same, default=0),
        "opposite_uses": sum(opposite),
        "least_opposite": min(opposite, default=len(premises)),
        "most_opposite": max(opposite, default=0),
        "absent": sum(abs(x) not in atoms for x in goal),
        "same_units": sum(units[x] for x in goal),
        "opposite_units": sum(units[x] for x in denial),
        "same_binaries": sum(binaries[x] for x in goal),
        "opposite_binaries": sum(binaries[x] for x in denial),
        "agreeing": sum(bool(c & goal) for c in premises),
        "opposing": sum(bool(c & denial) for c in premises),
        "most_shared": max((len(c & goal) for c in premises), default=0),
        "subsets": sum(c <= goal for c in premises),
        "first_touching": touching[0],
        "last_touching": touching[-1],
    }


@few
@given(problems)
def test_counts_and_the_three_rules_are_those_of_their_definitions(problems):
    found = Occurrences(read_clauses(problems).written)
    counts = found.of_premises() | found.of_hypothesis() | found.overlaps()
    for i, problem in enumerate(problems):
        slow = slow_counts(*problem)
        assert {name: values[i] for name, values in counts.items()} == slow
        assert found.three_rules()[i] == any(
            map(slow.get, ["tautology", "subsets", "clashing_units"])
        )


def slow_purity(left, denials, rounds=0):
    present = {x for clause in left for x in clause} | denials
    kept = [clause for clause in left if all(-x in present for x in clause)]
    if kept == left:
        return [len(left), rounds, sum(map(len, left))]
    return slow_purity(kept, denials, rounds + 1)


@few
@given(problems)
def test_purity_drops_clauses_until_no_literal_is_pure(problems):
    purity = Occurrences(read_clauses(problems).written).purity()
    for found, problem in zip(np.transpose([*purity.values()]).tolist(), problems, strict=True):
        premises, goal = as_sets(*problem)
        assert found == slow_purity(premises, {-x for x in goal}) + slow_purity(premises, set())


def slow_strain(clauses):
    """The expected number of false clauses, other than units, after one step of propagation."""

    def weight(literal, but):
        others = [c for c in clauses if literal in c and c is not but]
        return math.prod(max(1 - 0.5 ** (len(c) - 1), 1e-4) for c in others)

    def false(literal, clause):
        own = weight(literal, clause)
        return np.clip(own / (own + weight(-literal, None)), 1e-4, 1 - 1e-4)

    return sum(math.prod(false(x, c) for x in c) for c in clauses if len(c) > 1)


@few
@given(problems)
def test_the_first_step_of_soft_propagation_is_that_of_belief_propagation(problems):
    (ground,) = instances_of_clauses(read_clauses(problems).graph, len(problems))
    for found, problem in zip(strains(ground), problems, strict=True):
        premises, goal = as_sets(*problem)
        denied, asserted = (
            [*map(list, premises), *more] for more in ([[-x] for x in goal], [[*goal]])
        )
        assert found[[0, len(found) // 3]] == pytest.approx(
            [slow_strain(denied), slow_strain(asserted)]
        )


def test_the_sums_over_cycles_are_those_of_walks_that_never_turn_back():
    rng = np.random.default_rng(0)
    drawn = [([(rng.choice(5, 3, False) + 1).tolist() for _ in range(6)], [1]) for _ in range(3)]
    (ground,) = instances_of_clauses(read_clauses(drawn).graph, len(drawn))
    loads, starts = rng.normal(size=len(ground.literals)), ground.clause_starts
    clauses, found = np.arange(len(starts) - 1).repeat(np.diff(starts)), cycle_sums(ground, loads)
    for problem, edges in enumerate(itertools.pairwise(starts[ground.problem_starts])):
        own = slice(*edges)
        other = ~np.eye(edges[1] - edges[0], dtype=bool)
        through = -np.outer(loads[own], loads[own]) * np.equal.outer(*[clauses[own]] * 2) * other
        step = through @ (np.equal.outer(*[abs(ground.literals[own])] * 2) * other)
        wanted = [np.trace(np.linalg.matrix_power(step, k)) / (2 * k) for k in (2, 3, 4)]
        assert [each[problem] for each in found] == pytest.approx(wanted)


@pytest.mark.parametrize(
    "ring", [[[1, -2, 3], [-1, 2, 4]], [[1, 2], [2, 3], [3, 1]], [[1, 2], [2, 3], [3, 4], [4, 1]]]
)
def test_a_cycles_sum_corrects_the_estimate_of_the_countermodels(ring):
    (ground,) = instances_of_clauses(read_clauses([(ring, [20])]).graph, 1)
    worlds = map(set, itertools.product(*((atom, -atom) for atom in atoms_of((ring, [])))))
    broken = (sum(world.isdisjoint(clause) for clause in ring) for world in worlds)
    wanted = math.log(sum((1 - STRICTNESS) ** count for count in broken))
    bethe, *sums, _ = weighted_cycles(ground)[0]
    assert abs(bethe + sum(sums) - wanted) < abs(bethe - wanted) / 10


@few
@given(problems)
def test_cycles_are_weighed_even_among_empty_clauses_and_tautologies(problems):
    (ground,) = instances_of_clauses(read_clauses(problems).graph, len(problems))
    assert np.isfinite(weighted_cycles(ground)).all()


def slow_colours(problem):
    """Colours as nested tuples, which are equal exactly when the neighbourhoods are."""
    premises, goal = as_sets(*problem)
    clauses, atoms, found = [*premises, goal], atoms_of(problem), Counter()

    def bag(items):
        return frozenset(Counter(items).items())

    for signed, rounds in ((False, 2), (True, 1)):
        of = {x: (signed, signed and x > 0) for atom in atoms for x in (atom, -atom)}
        shapes = [(i == len(premises), bag(of[x] for x in c)) for i, c in enumerate(clauses)]
        for _ in range(rounds):
            seen = {
                x: (of[x], bag(s for s, c in zip(shapes, clauses, strict=True) if x in c))
                for x in of
            }
            of = {x: (seen[x], seen[-x]) for x in of}
            shapes = [(s, bag(of[x] for x in c)) for s, c in zip(shapes, clauses, strict=True)]
            found.update([*shapes, *(frozenset([of[atom], of[-atom]]) for atom in atoms)])
    return found


def unpacked(bags):
    return [Counter(dict(zip(b.indices, np.expm1(b.data).round(), strict=True))) for b in bags]


@few
@given(problems_on([1, 2, 3], least=2, most=2))
def test_two_problems_share_as_many_colours_as_neighbourhoods(problems):
    fast, slow = (
        unpacked(colour_bags(read_clauses(problems).graph, 2, OF_CLAUSES)),
        map(slow_colours, problems),
    )
    profiles = [
        sorted((first[colour], second[colour]) for colour in first | second)
        for first, second in (fast, slow)
    ]
    assert profiles[0] == profiles[1]


@few
@given(st.lists(st.lists(st.text("aAb1 .é¬-\n", max_size=12), max_size=3), min_size=2, max_size=3))
def test_bags_count_each_word_and_mark_whatever_the_case(rows):
    column = pa.array(rows, pa.list_(pa.string()))[1:]
    fast = unpacked(word_bags(pa.chunked_array([count_words(column)])))
    slow = [Counter(re.findall(r"¬?[ab1é]+|[.¬-]", " ".join(row).lower())) for row in rows[1:]]
    profiles = [
        sorted([bag[token] for bag in found] for token in set().union(*found))
        for found in (fast, slow)
    ]
    assert profiles[0] == profiles[1]


def is_renaming(problem, other):
    atoms, others = atoms_of(problem), atoms_of(other)
    premises, goal = as_sets(*other)
    renamings = (
        as_sets(*rename(problem, dict(zip(atoms, order, strict=True))))
        for order in itertools.permutations(others)
    )
    return len(atoms) == len(others) and any(
        (set(p), h) == (set(premises), goal) for p, h in renamings
    )


def renamed(held_out, training, signed=True, read=read_clauses):
    """None where the test is undecided."""
    finder = LeakFinder([read(held_out)], signed)
    finder.see_training(read(training))
    found, alike = finder.find(read(held_out))
    return np.where(alike & ~found, None, found).tolist()


def flips_of(problem):
    atoms = atoms_of(problem)
    for signs in itertools.product((1, -1), repeat=len(atoms)):
        yield rename(problem, {atom: sign * atom for atom, sign in zip(atoms, signs, strict=True)})


@few
@given(problems_on([1, 2, 3], 2, 5, 8), problems_on([1, 2, 3], 2, 5, 8))
def test_shapes_are_those_that_trying_every_permutation_and_flip_finds(held_out, training):
    flipped = [flip for problem in training for flip in flips_of(problem)]
    expected = [any(is_renaming(problem, other) for other in flipped) for problem in held_out]
    assert renamed(held_out, training, signed=False) == expected


@few
@given(problems_on([1, 2, 3], 2, 5, 12), problems_on([1, 2, 3], 2, 5, 12))
def test_renamings_are_those_that_trying_every_permutation_finds(held_out, training):
    expected = [any(is_renaming(problem, other) for other in training) for problem in held_out]
    assert renamed(held_out, training) == expected


@few
@given(problems_on(range(1, 7), 10), st.permutations(range(11, 17)))
def test_a_problem_is_found_again_with_other_atoms_and_in_another_order(training, names):
    copies = [rename(problem, dict(enumerate(names, 1))) for problem in training]
    held_out = [([clause[::-1] for clause in premises[::-1]], goal) for premises, goal in copies]
    assert renamed(held_out, training) == [True] * len(training)


def rings(*lengths, first=1):
    """Rings of implications, in which every atom has the same colour."""
    ends = list(itertools.accumulate(lengths, initial=first))
    pairs = itertools.pairwise(ends)
    return [
        [-x, x + 1 if x + 1 < end else start] for start, end in pairs for x in range(start, end)
    ], []


def test_problems_that_colours_cannot_tell_apart_are_never_called_renamings():
    held_out = [rings(9), rings(3, 3, 3, first=20), rings(3, 6), rings(8)]
    assert renamed(held_out, [rings(3, 3, 3)]) == [None, True, None, False]


RULE = "∀x (∃y (r(x, y) ∧ p(y)) → q(x))"


@pytest.mark.parametrize(
    ("problem", "by_names", "by_signs"),
    [
        (["é(t)", "é(t)", "s(é, t)", "∀y (∃x (é(x) ∧ s(y, x)) → u(y))", "u(é)"], True, True),
        (["∀x (∃y (r(x, y) ∧ ¬p(y)) → ¬q(x))", "r(a, b)", "¬p(b)", "¬q(a)"], False, True),
        ([RULE, "r(b, a)", "p(b)", "q(a)"], False, False),
        ([RULE.replace("x, y", "y, x"), "r(a, b)", "p(b)", "q(a)"], False, False),
        ([RULE, "r(a, b)", "p(a)", "q(a)"], False, False),
        ([RULE, "r(a, b)", "¬p(b)", "q(a)"], False, False),
        ([RULE, "r(a, b)", "p(b)", "∃x q(x)"], False, False),
        ([RULE, "r(a, b)", "q(a)", "p(b)"], False, False),
    ],
)
def test_formulas_are_matched_up_to_names_and_flips_but_not_who_is_who(problem, by_names, by_signs):
    training = [["p", "p"], [RULE, "r(a, b)", "p(b)", "q(a)"]]
    for signed, expected in ((True, by_names), (False, by_signs)):
        assert renamed([problem], training, signed, read_formulas) == [expected]


def test_formulas_of_one_pattern_are_read_as_if_each_were_parsed():
    problems = [
        ["r(a, b)", "r(a, a)", "a(r, r)", "s(b, s)", "∀x r(x, a)", "∀y r(y, x)", "∀x r(a, x)"],
        ["p ∧ q", "q ∧ q", "p(p) ∧ ∃p q(p)", "q(é) ∧ ∃é p(é)", "r(a, b)"],
    ]
    ours = read_formulas(problems).formulas
    parsed = from_trees([list(map(parse_formula, problem)) for problem in problems])
    assert ours.layout.symbols.tolist() == parsed.layout.symbols.tolist()
    assert [name.partition("/")[0] for name in ours.names] == parsed.names


def sampled(pairs, most_rows, most_size, step):
    sample = Sample(most_rows, most_size)
    table = pa.table({"pair": pa.array(pairs, pa.string()), "row": range(len(pairs))})
    for start in range(0, len(table), step):
        chunk = table.slice(start, step)
        sample.add(sample.ranked(chunk, np.full(len(chunk), 10)))
    return sample.table()


def test_a_sample_keeps_pairs_whole_within_its_bounds_however_it_is_read():
    pairs = [f"pair {i % 1000}" for i in range(2000)]
    table = sampled(pairs, 101, 10**6, 70)
    assert Counter(Counter(table["pair"].to_pylist()).values()) == {2: 50}
    assert table.equals(sampled(pairs, 101, 10**6, 2000))
    assert table.equals(sampled(pairs, 10**6, 1010, 300))


def test_a_sample_is_spread_over_a_sorted_file():
    rows = sampled([None] * 10_000, 1000, 10**6, 500)["row"].to_numpy()
    assert len(rows) == 1000
    assert np.bincount(rows // 2500).min() > 200
