import itertools
import operator
import random

import pytest

from logicgen.errors import UsageError
from logicgen.logic.puzzles.solve import solve_puzzle

NUMBERED, BARE = ("a", "b", "c", "d", "e"), ("P", "Q", "R")
RULES = ["{a, b, c} = 2..4", "{d, e} ⊆ 3..5", "P ∨ ¬P", "Q ∨ ¬Q", "R ∨ ¬R"]
WORLDS = [
    dict(zip(NUMBERED + BARE, group + free + truths, strict=True))
    for group in itertools.permutations((2, 3, 4))
    for free in itertools.product((3, 4, 5), repeat=2)
    for truths in itertools.product((False, True), repeat=3)
]
COMPARISONS = {"=": operator.eq, "≠": operator.ne, "≥": operator.ge, "≤": operator.le}


def statement(rng):
    """A formula, and its meaning as a function of a world."""
    x, y, z = rng.choices(NUMBERED, k=3)
    name, number = rng.choice(BARE), rng.randrange(7)
    return rng.choice(
        [
            (name, lambda w: w[name]),
            (f"{x} = {number}", lambda w: w[x] == number),
            (f"{x} ≠ {number}", lambda w: w[x] != number),
            (f"{x} = {y}", lambda w: w[x] == w[y]),
            (f"{x} ≠ {y}", lambda w: w[x] != w[y]),
            (f"{x} < {y}", lambda w: w[x] < w[y]),
            (f"{x} + {number % 3} = {y}", lambda w: w[x] + number % 3 == w[y]),
            (f"next({x}, {y})", lambda w: abs(w[x] - w[y]) == 1),
            (f"between({x}, {y}, {z})", lambda w: w[y] < w[x] < w[z] or w[z] < w[x] < w[y]),
        ]
    )


def formula(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        text, holds = statement(rng)
        return (text, holds) if rng.random() < 0.6 else (f"¬({text})", lambda w: not holds(w))
    texts, parts = zip(*(formula(rng, depth - 1) for _ in range(rng.randint(2, 5))), strict=True)
    texts, (p, q, *_) = [f"({text})" for text in texts], parts
    sign, number, count = rng.choice("=≠≥≤"), rng.randrange(4), f"#({', '.join(texts)})"
    compare = COMPARISONS[sign]
    return rng.choice(
        [
            (" ∧ ".join(texts), lambda w: all(part(w) for part in parts)),
            (" ∨ ".join(texts), lambda w: any(part(w) for part in parts)),
            (" → ".join(texts[:2]), lambda w: q(w) or not p(w)),
            (" ↔ ".join(texts[:2]), lambda w: p(w) == q(w)),
            (" ⊕ ".join(texts[:2]), lambda w: p(w) != q(w)),
            (f"{count} {sign} {number}", lambda w: compare(sum(f(w) for f in parts), number)),
            (f"¬({count} ∈ {{1, 3}})", lambda w: sum(f(w) for f in parts) not in (1, 3)),
        ]
    )


def atoms(world):
    return [f"{name} = {world[name]}" for name in NUMBERED] + [n for n in BARE if world[n]]


def test_the_search_agrees_with_trying_every_world():
    rng, seen = random.Random(0), set()
    for _ in range(60):
        formulas, worlds = list(RULES), WORLDS
        while worlds and len(formulas) < 25:
            text, holds = formula(rng, rng.randrange(3))
            kept = list(filter(holds, worlds))
            solutions, _ = solve_puzzle([*formulas, text])
            assert len({*map(tuple, solutions)}) == len(solutions) == min(2, len(kept))
            assert all(each in map(atoms, kept) for each in solutions)
            seen.add(len(solutions))
            if kept:
                formulas, worlds = [*formulas, text], kept
    assert seen == {0, 1, 2}


def test_decisions_count_the_splits_of_the_whole_search_in_any_order_of_premises():
    assert solve_puzzle(["⊤", "{a, b, c} = 1..3", "a < b", "b < c"]) == (
        [["a = 1", "b = 2", "c = 3"]],
        0,
    )
    for sign, formulas in itertools.product(("", "¬"), itertools.permutations(["∨", "↔"])):
        solutions, decisions = solve_puzzle([f"{sign}A {each} {sign}B" for each in formulas])
        assert (solutions, decisions) == ([[] if sign else ["A", "B"]], 1)


def test_a_search_beyond_its_limit_gives_no_solution():
    assert solve_puzzle(["A ∨ B", "A ↔ B"], limit=0) == ([], 0)


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        (["A ∧ B ∨ C"], "Mixed connectives need brackets"),
        (["A →"], "has the end where it needs a name"),
        (["#(A, B) > 1"], "needs one of = ≠ ≥ ≤ ∈"),
        (["{a, b} = 1..3"], "a number for each name"),
        (["a < b"], "a is used as a number"),
        (["{a} ⊆ 1..2", "a"], "a has a rule"),
        (["{a} ⊆ 1..99"], "span over 62 numbers"),
        (["next(a)"], "must give next 2 names"),
        (["¬" * 5000 + "A"], "nested more than"),
        ([" ∨ ".join(f"p{n}" for n in range(31))], "joins more than 30 parts"),
    ],
)
def test_a_bad_formula_is_refused_with_its_fault(formulas, message):
    with pytest.raises(UsageError, match=message):
        solve_puzzle(formulas)
