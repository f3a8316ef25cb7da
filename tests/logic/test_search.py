"""Equality, counting and ∃ inside ∀, against Z3, published answers and the independent checker."""

import ast
import itertools
import json
import random
import re
from collections import Counter

import numpy as np
import pytest
from formula_cases import random_problem, stored_problem, text_of, z3_verdict

import logicgen
from logicgen.logic import glucose
from logicgen.logic.formulas import certify as formula_logic
from logicgen.logic.formulas.batch import from_trees
from logicgen.logic.formulas.instances import Situation
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tptp import read_tptp
from logicgen.logic.formulas.verdict import find_verdict
from logicgen.logic.glucose import NO_DEADLINE, Deadline, UndecidedError
from logicgen.logic.kernel.evidence import VERDICTS
from logicgen.logic.solve import solve_formulas
from logicgen.rows.formula_checks import check_formulas
from logicgen.rows.formula_laws import is_law, names_witnesses
from logicgen.rows.formula_trees import read

NAMES = [f"n{number}" for number in range(12)]
DIFFERENT = " ∧ ".join(f"{a} ≠ {b}" for a, b in itertools.combinations(NAMES, 2))
MEMBERS = f"∀x (member(x) ↔ {' ∨ '.join(f'x = {name}' for name in NAMES)})"
ONLY_INFINITE = "∀x (¬r(x, x) ∧ ∃y r(x, y) ∧ ∀y ∀z (r(x, y) ∧ r(y, z) → r(x, z)))"


def row_of(formulas):
    solution, texts = solve_formulas(formulas), list(map(str, formulas))
    row = vars(solution) | {"label": int(solution.entailed)}
    return row | {"premise_formulas": texts[:-1], "hypothesis_formula": texts[-1]}


def faults_of(row):
    """The faulty columns, and the claims that the checker could not check."""
    unchecked = []
    return [column for column, _ in check_formulas(row, unchecked=unchecked.append)], unchecked


@pytest.mark.parametrize("count", [200, pytest.param(3000, marks=pytest.mark.slow)])
def test_random_problems_have_z3s_verdict_and_a_sound_certificate(count):
    seen = Counter()
    for seed in range(count):
        trees = random_problem(random.Random(seed), is_rich=True)
        row, expected = row_of(stored_problem(list(map(text_of, trees)))), z3_verdict(trees)
        faults, unchecked = faults_of(row)
        assert not faults and not row["caveats"] and expected in (None, row["verdict"]), row
        seen.update([expected, *unchecked])
    assert all(seen[verdict] > count / 20 for verdict in VERDICTS)
    assert seen.total() - sum(map(seen.get, VERDICTS)) <= count / 100


def test_the_checker_passes_a_changed_row_only_if_its_verdict_still_holds():
    changes, caught = [("∃≥", "∃≤"), ("∃≤", "∃≥"), ("2 ", "3 "), ("1 ", "2 ")], 0

    def changed(tree, old, new):
        return (
            tree
            if isinstance(tree, str)
            else (tree[0].replace(old, new), *(changed(part, old, new) for part in tree[1:]))
        )

    for seed in range(120):
        trees = random_problem(random.Random(seed), is_rich=True)
        row = row_of(stored_problem(list(map(text_of, trees))))
        for change in changes:
            others = [changed(tree, *change) for tree in trees]
            if others != trees and z3_verdict(others) not in (None, row["verdict"]):
                *premises, hypothesis = map(str, stored_problem(list(map(text_of, others))))
                assert faults_of(
                    row | {"premise_formulas": premises, "hypothesis_formula": hypothesis}
                )[0]
                caught += 1
    assert caught > 5


@pytest.mark.parametrize(
    ("texts", "verdict"),
    [
        (["tall(ann)", "tall(bo)", "∃≥2 x tall(x)"], "undetermined"),
        (["tall(ann)", "tall(bo)", "ann ≠ bo", "∃≤1 x tall(x)"], "contradicted"),
        (["o'neil = mary-jo", "tall(o'neil)", "tall(mary-jo)"], "entailed"),
        (["p → ⊥", "¬p ∧ ⊤"], "entailed"),
        (["∀x ∃y boss(y, x)", "∃y ∀x boss(y, x)"], "undetermined"),
        (["∀x ∃y m(y, x)", "∀y ∃x (m(x, y) ∨ q)"], "entailed"),
        (["∀x ∃≥2 y r(x, y)", "∀x ∃y (x ≠ y ∧ r(x, y))"], "entailed"),
        (["∀x ∃y ∀z h(x, y, z)", "∀x ∃y h(x, y, y)"], "entailed"),
        ([DIFFERENT, MEMBERS, "∃=12 x member(x)"], "entailed"),
        ([DIFFERENT, "∃=3 x ok(x)", "ok(n0) ∧ ok(n1) ∧ ok(n2)", "ok(n7)"], "contradicted"),
        ([DIFFERENT, "∀x ∃≥5 y approves(y, x)", "∃≥5 y approves(y, n3)"], "entailed"),
        (["∃≥5 x ok(x)", "∃≤2 x (ok(x) ∧ new(x))", "∃≥3 x (ok(x) ∧ ¬new(x))"], "entailed"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else value,
)
def test_names_may_coincide_and_counts_count_individuals(texts, verdict):
    row = row_of(stored_problem(texts))
    assert (row["verdict"], row["caveats"], faults_of(row)) == (verdict, [], ([], []))


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ({"premise_formulas": ["p(a)", "p(b)", "a = a ∧ b = b", "q"]}, "proof"),
        ({"hypothesis_formula": "∃≥3 x p(x)"}, "proof"),
        ({"core": [0, 1, 2, 3]}, "core"),
        ({"verdict": "inconsistent"}, "verdict"),
    ],
)
def test_the_checker_fails_a_row_that_was_changed(change, column):
    row = row_of(stored_problem(["p(a)", "p(b)", "a ≠ b", "q", "∃≥2 x p(x)"]))
    assert column in faults_of(row | change)[0]


def test_a_countermodel_must_say_the_same_of_names_that_are_equal():
    row = row_of(stored_problem(["a = b", "p(a)", "q"]))
    assert row["countermodel_atoms"] == ["a = b", "b = a", "p(a)", "p(b)"]
    assert faults_of(row | {"countermodel_atoms": ["a = b", "b = a", "p(a)"]})[0]
    world = Situation(("a", "b"), frozenset(map(parse_formula, ["b = a", "p(a)"]))).closed()
    assert world.holds(parse_formula("p(b) ∧ ∃=1 x p(x) ∧ a = b ∧ a = a"))


@pytest.mark.parametrize(
    "clause",
    [
        "a = b",
        "¬p(a) | p(b)",
        "a ≠ b | ¬r(a, c) | r(c, b)",
        "∃≥2 x p(x) | ¬p(a) | ¬p(b)",
        "∃≥3 x p(x) | ¬p(a) | ¬p(b) | a = b",
        "¬∃≤2 x p(x) | ¬p(a) | ¬p(b) | a = b",
        "¬∃≥2 x p(x) | ∃x (p(x) ∧ x ≠ a ∧ x ≠ b)",
        "¬∃≥2 x p(x) | ∃x (p(x) ∧ q(x))",
        "¬∃≥2 x p(x) | p(w1) ∧ p(a) ∧ w1 ≠ a",
        "¬∃≥1 x p(x) | p(w1) ∧ p(w2) ∧ w1 ≠ w2",
        "¬∃=2 x p(x) | ∃≥3 x p(x)",
        "∀x p(x) | ¬p(a)",
        "¬∀x ∃y r(x, y) | ∃y r(y, y) | p(y)",
        "¬(p ∨ q) | p",
        "⊥",
    ],
)
def test_a_step_that_is_not_valid_is_no_law(clause):
    members = list(map(read, clause.split(" | ")))
    assert not is_law(members) and not names_witnesses(members, [[read("p(a)")]])


@pytest.mark.parametrize(
    ("texts", "verdict", "caveat"),
    [
        ([ONLY_INFINITE, "q", "q"], "entailed", "whether the premises can all be true"),
        ([ONLY_INFINITE], "not entailed", "contradicted or undetermined"),
        ([f"{ONLY_INFINITE} ∨ q", "¬q", "q ∨ s ∨ ∃x r(x, x)"], None, None),
        (["q", f"q ∨ {ONLY_INFINITE}", f"q ∧ (q ∨ {ONLY_INFINITE})"], "entailed", ""),
    ],
)
def test_what_the_search_leaves_open_is_said(texts, verdict, caveat):
    if verdict is None:
        with pytest.raises(UndecidedError, match="not decided"):
            find_verdict(stored_problem(texts), 40_000)
    else:
        row, caveats = find_verdict(stored_problem(texts), 40_000)
        assert row["verdict"] == verdict and caveat in " ".join(caveats)


def test_a_core_is_called_minimal_only_if_that_is_known():
    row, caveats = find_verdict(stored_problem([f"q ∨ {ONLY_INFINITE}", "∀x r(x, x)", "q"]), 40_000)
    assert row["core"] == [0, 1] and "each premise in the core is needed" in " ".join(caveats)


def test_a_batch_keeps_its_order_and_gives_no_verdict_where_any_question_is_open():
    texts = [
        ["a = b", "b = a"],
        ["p(a)", "¬p(a)"],
        ["⊥", "p"],
        [ONLY_INFINITE],
        [ONLY_INFINITE, "q"],
    ]
    problems = list(map(stored_problem, texts))
    decided = formula_logic.decide(from_trees(problems), np.arange(5), 20_000)
    assert decided.verdicts.tolist() == [2, 1, 3, -1, -1]
    assert decided.labels.tolist() == [1, 0, 1, 0, -1]
    verdicts = formula_logic.certify(from_trees(problems[:3]))["verdict"]
    assert verdicts.to_pylist() == ["entailed", "contradicted", "inconsistent"]


def test_the_checker_reports_what_it_cannot_check_and_does_not_fail_it(monkeypatch):
    monkeypatch.setattr("logicgen.rows.formula_judge._MOST_WORK", 2000)
    texts = [ONLY_INFINITE, "q", "q"]
    row = find_verdict(stored_problem(texts), 20_000)[0]
    faults, unchecked = faults_of(row | {"premise_formulas": texts[:2], "hypothesis_formula": "q"})
    assert not faults and "the verdict is entailed" in unchecked[0]


@pytest.mark.parametrize("texts", [[ONLY_INFINITE, "q"], ["∀x p(x)", "p(a)"]])
def test_a_deadline_that_has_passed_stops_either_path(texts):
    with pytest.raises(TimeoutError, match="larger timeout"):
        solve_formulas(stored_problem(texts), Deadline(1, -10))


def test_a_long_chain_needs_few_searches_for_its_core(monkeypatch):
    calls, solve = [], glucose._solve
    monkeypatch.setattr(glucose, "_solve", lambda *given: calls.append(1) or solve(*given))
    rules = {n: [[-n, n + 1], [-n - 500, n + 501]] for n in range(1, 400)}
    core = glucose.cut_core({0: [[1], [501]], **rules, 400: [[2, 3]]}, [[-400]], 900, NO_DEADLINE)
    assert core == list(range(400)) and len(calls) < 5


def test_a_core_that_python_sat_finishes_is_the_small_searchs_core(monkeypatch):
    rng = random.Random(1)
    batch = from_trees(stored_problem([*map(text_of, random_problem(rng))]) for _ in range(100))
    cores = formula_logic.certify(batch)["core"]
    monkeypatch.setattr(formula_logic, "MOST_CORE_WORK", 1e-12)
    assert formula_logic.certify(batch, Deadline(1e9, 0))["core"] == cores


@pytest.mark.parametrize("step", [15, pytest.param(1, marks=pytest.mark.slow)])
def test_knights_and_knaves_have_their_published_solutions(oracles, step):
    def said(tree):
        kind, *parts = tree
        if kind in ("telling-truth", "lying"):
            return f"{'¬' * (kind == 'lying')}knight(n{parts[0]})"
        sign = {"and": "∧", "or": "∨", "->": "→", "<=>": "↔", "not": ""}[kind]
        return f"{'¬' * (kind == 'not')}({sign.join(map(said, parts))})"

    lines = (oracles / "knights" / "test.jsonl").read_text(encoding="utf-8").splitlines()
    for puzzle in map(json.loads, lines[::step]):
        statements, solution = ast.literal_eval(puzzle["statements"]), puzzle["solution"]
        names = NAMES[: len(solution)]
        premises = [f"knight(n{n}) ↔ {said(each)}" for n, each in enumerate(statements)]
        premises += [f"{a} ≠ {b}" for a, b in itertools.combinations(names, 2)]
        premises.append(f"∀x ({' ∨ '.join(f'x = {name}' for name in names)})")
        expected = {f"∃={n} x knight(x)": n == sum(solution) for n in range(len(names) + 1)}
        expected |= {f"knight(n{n})": is_knight for n, is_knight in enumerate(solution)}
        for hypothesis, is_true in expected.items():
            verdict = logicgen.solve(premises, hypothesis).verdict
            assert verdict == ("entailed" if is_true else "contradicted")


@pytest.mark.parametrize("step", [10, pytest.param(1, marks=pytest.mark.slow)])
def test_tptp_problems_have_their_published_status(oracles, step):
    undecided = []
    for path in sorted((oracles / "tptp").glob("*.p"))[::step]:
        text = path.read_text(encoding="utf-8")
        try:
            row = row_of(read_tptp(text))
        except UndecidedError:
            undecided.append(path.name)
            continue
        assert row["label"] == (re.search(r"Status +: (\w+)", text)[1] != "CounterSatisfiable")
        assert not faults_of(row)[0], path.name
    assert len(undecided) <= 3 // step, undecided
