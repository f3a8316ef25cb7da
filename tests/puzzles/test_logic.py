"""The checker's reading of formulas, and the keys, against brute force and the builder's search."""

import itertools
import random
import re
from collections import Counter

import pyarrow as pa
import pytest
from pysat.solvers import Minisat22

from logicgen.logic.puzzle_keys import keys_of_puzzles
from logicgen.logic.puzzles.solve import solve_puzzle
from logicgen.rows.puzzle_checks import (
    are_equivalent,
    check_puzzle,
    encode,
    solutions,
    spare_premises,
)
from logicgen.rows.puzzle_formulas import holds, read, unknowns_in

BARE, NUMBERED = ["Ada", "Bo", "Cy"], ["red", "ice_tea", "Zoë", "O'Neil"]
RULES = ["{red, ice_tea, Zoë} = 1..3", "{O'Neil} ⊆ 2..4"]


def statement(rng, mix):
    (a, b, c), number = rng.sample(NUMBERED, 3), rng.randint(1, 4)
    x, y = mix([a, b])
    plain = [f"{a} = {number}", f"{x} = {y}", f"{x} ≠ {y}", f"{a} < {b}", f"{a} + 1 = {b}"]
    return rng.choice([*plain, f"¬next({x}, {y})", f"between({c}, {x}, {y})", *BARE, "¬Ada"])


def formula(rng, mix, depth=2):
    """`mix` orders the operands whose order makes no difference."""
    if not depth or rng.random() < 0.3:
        return statement(rng, mix)
    sign = rng.choice("∧∨→↔⊕#")
    parts = [f"({formula(rng, mix, depth - 1)})" for _ in range(2 + (sign in "∧∨#"))]
    if sign == "#":
        return f"#({', '.join(mix(parts))}) {rng.choice(['= 1', '≠ 2', '≥ 2', '≤ 1', '∈ {0, 2}'])}"
    return f" {sign} ".join(parts if sign == "→" else mix(parts))


def puzzle(seed, mix=list):
    rng = random.Random(seed)
    return [*RULES, *(formula(rng, mix) for _ in range(4))]


def keys(puzzles):
    return keys_of_puzzles(pa.array(puzzles, pa.list_(pa.string())))


@pytest.mark.parametrize("seed", range(4))
def test_the_clauses_have_one_model_for_each_solution_and_the_builder_agrees(seed):
    for formulas in map(puzzle, range(seed, 120, 4)):
        trees = list(map(read, formulas))
        unknowns, expected = unknowns_in(trees), []
        for values in itertools.product(*(each or (0, 1) for each in unknowns.values())):
            given = dict(zip(unknowns, values, strict=True))
            if all(holds(tree, given) for tree in trees):
                true = (f"{n} = {v}" if unknowns[n] else n for n, v in given.items() if v)
                expected.append(sorted(true))
        encoding, asserted = encode(formulas)
        with Minisat22(bootstrap_with=[*encoding.clauses, *zip(asserted)]) as solver:
            assert sum(1 for _ in solver.enum_models()) == len(expected), formulas
        assert sorted(map(sorted, solutions(formulas, 999))) == sorted(expected), formulas
        built = solve_puzzle(formulas)[0]
        assert len(built) == min(2, len(expected)) and all(sorted(s) in expected for s in built)


@pytest.mark.parametrize(
    "text",
    ["", "a ∧ b ∨ c", "a → b → c", "(a", "#(a) < 2", "far(a, b)", "{a, b} = 1..3", "a < b", "a b"],
)
def test_the_checker_refuses_what_is_not_a_formula(text):
    with pytest.raises(ValueError, match=r"cannot be read|relation|suit|rule"):
        unknowns_in([read(text)])


def test_spare_and_equivalent_formulas_are_found():
    formulas = ["⊤", "{a, b, c} = 1..3", "a < b", "b < c", "a < c"]
    assert spare_premises(formulas) == [4]
    assert are_equivalent("next(a, b)", "a + 1 = b ∨ b + 1 = a", formulas)
    assert not are_equivalent("a < b", "b < a", formulas)
    assert not are_equivalent("a < b", "a < b ∧ (d ∨ ¬d)", formulas)


def test_a_forged_puzzle_gains_nothing_from_the_clauses_of_the_one_before():
    formulas = ["{a, b, c} = 1..3", "a + 1 = b", "b + 1 = c"]
    row = {"premise_formulas": formulas, "solution": ["a = 1", "b = 2", "c = 3"]}
    row["answer"] = "1: a; 2: b; 3: c"
    assert not dict(check_puzzle(row)) and not spare_premises(formulas)
    assert "solution" in dict(check_puzzle(row | {"solution": ["a = 2", "b = 1", "c = 3"]}))
    formulas[0] = "{a, b, c} ⊆ 1..4"  # The same list and the same clues, over other numbers.
    assert "unique" in dict(check_puzzle(row))


def test_names_and_order_never_change_the_pool_and_order_never_changes_the_id():
    rng, names = random.Random(0), BARE + NUMBERED
    other = dict(zip(names, ["Bo", "Ada", "a_very_long_name", "x", "Émile", "y", "z"], strict=True))

    def shuffled(items):
        return rng.sample(items, len(items))

    def renamed(text):
        return re.sub("|".join(names), lambda found: other[found[0]], text)

    puzzles = list(map(puzzle, range(2000)))
    first, again = keys(puzzles), keys([shuffled([*each, "⊤"]) for each in puzzles])
    disguised = keys([shuffled(list(map(renamed, puzzle(n, shuffled)))) for n in range(2000)])
    assert (first.key == again.key).all() and (first.check == again.check).all()
    assert (first.pool == disguised.pool).all() and not (first.key == disguised.key).any()
    shares = Counter(first.pool.tolist())
    assert [shares[n] / 2000 for n in range(3)] == pytest.approx([0.75, 0.15, 0.1], abs=0.03)


def test_the_pool_sees_who_speaks_of_whom():
    """These puzzles all have the same signs, and each name occurs as often."""
    rng, puzzles = random.Random(0), []
    for _ in range(300):
        a, b = (rng.sample(range(9), 9) for _ in range(2))
        puzzles.append([f"p{n} ↔ #(p{a[n]}, ¬p{b[n]}) = {1 + n % 2}" for n in range(9)])
    assert 190 < Counter(keys(puzzles).pool.tolist())[0] < 260
