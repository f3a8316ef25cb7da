"""First-order problems: `solve` against Z3, other people's labels and the independent checker."""

import csv
import json
import random
from collections import Counter

import numpy as np
import pytest
from formula_cases import random_problem, text_of, z3_verdict
from hypothesis import given
from hypothesis import strategies as st

import logicgen
from logicgen.logic.formulas.batch import from_trees
from logicgen.logic.formulas.certify import certify, decide
from logicgen.logic.formulas.syntax import parse_formula, parse_problem
from logicgen.rows.formula_checks import check_formulas
from logicgen.rows.formula_trees import read


def certified(problems):
    """A row for each list of formulas."""
    parsed = [parse_problem(texts, parse=parse_formula) for texts in problems]
    rows = certify(from_trees(parsed)).to_pylist()
    for row, (*premises, hypothesis) in zip(rows, parsed, strict=True):
        row.update(premise_formulas=list(map(str, premises)), hypothesis_formula=str(hypothesis))
    return rows


def pigeons(holes):
    birds = [f"b{number}" for number in range(holes + 1)]
    homes = [" ∨ ".join(f"h{hole}({bird})" for hole in range(holes)) for bird in birds]
    apart = [
        " ∧ ".join(f"¬(h{hole}({a}) ∧ h{hole}({b}))" for a in birds for b in birds if a < b)
        for hole in range(holes)
    ]
    return homes + apart


def test_thousands_of_random_problems_have_z3s_verdict_and_a_sound_certificate():
    rng = random.Random(0)
    problems = [random_problem(rng) for _ in range(2000)]
    rows = certified([list(map(text_of, trees)) for trees in problems])
    assert [row["verdict"] for row in rows] == list(map(z3_verdict, problems))
    assert [(row, fault) for row in rows for fault in check_formulas(row)] == []
    assert min(Counter(row["verdict"] for row in rows).values()) > 100
    assert sum(not step["uses"] for row in rows for step in row["proof"]) > 50


def test_a_problem_that_outgrows_the_small_search_is_certified_by_premises():
    *rest, last = pigeons(6)
    problems = [["spare", *rest, f"¬({last})"], [*rest, last, "∃x goal(x)"], [*rest[1:], last, "p"]]
    formulas = from_trees(parse_problem(texts, parse=parse_formula) for texts in problems)
    decided = decide(formulas, np.arange(3))
    rows = certified(problems)
    assert decided.solver_calls >= 2 and decided.labels.tolist() == [1, 1, 0]
    assert [row["verdict"] for row in rows] == ["entailed", "inconsistent", "undetermined"]
    assert rows[0]["core"] == list(range(1, len(rest) + 1))
    assert [fault for row in rows for fault in check_formulas(row)] == []


@pytest.mark.parametrize(
    ("premises", "hypothesis", "verdict"),
    [
        (["tall(alice)", "tall(bob)"], "∀x tall(x)", "undetermined"),
        (["∀x (baker(x) → tall(x))"], "∃x baker(x)", "undetermined"),
        (["∀x tall(x)"], "∃x tall(x)", "entailed"),
        (
            ["forall x (exists y (m(x, y) & t(y)) -> b(x))", "m(a, c)", "t(c)"],
            "~b(a)",
            "contradicted",
        ),
        (["∀x p(x) → q(a)", "∀y p(y)"], "q(a)", "entailed"),
        (["∃x p(x)", "¬p(w1)"], "∀x ¬p(x)", "contradicted"),
        (["p(p)"], "∃p p(p)", "entailed"),
        ([], "p <-> ~~p", "entailed"),
        (["p ⊕ p"], "q", "inconsistent"),
    ],
)
def test_the_logic_is_classical_and_the_world_open(premises, hypothesis, verdict):
    assert logicgen.solve(premises, hypothesis).verdict == verdict
    assert list(check_formulas(certified([[*premises, hypothesis]])[0])) == []


def test_solve_gives_a_core_of_premises_or_the_true_atoms():
    premises = ["q", "∀x (baker(x) → tall(x) ∧ calm(x))", "baker(dana)"]
    assert logicgen.solve(premises, "tall(dana)", timeout=60).core == [1, 2]
    found = logicgen.solve(premises, "∀x tall(x)")
    assert (found.entailed, found.individuals) == (False, ["dana", "w1"])
    assert set(found.countermodel) == {"q", "baker(dana)", "tall(dana)", "calm(dana)"}


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("a | b & c ⊕ d -> e -> f <-> g", "((a ∨ (b ∧ c)) ⊕ d → (e → f)) ↔ g"),
        ("forall x ~p(x) & q(x)", "∀x ¬p(x) ∧ q(x)"),
        ("∀x∀y(m(x,y)∧¬t(y)→b(x)∨c(x))", "∀x ∀y (m(x, y) ∧ ¬t(y) → b(x) ∨ c(x))"),
        ("(a & b) & ~~(c & forall_(d))", "a ∧ b ∧ c ∧ forall_(d)"),
    ],
)
def test_connectives_bind_as_documented(typed, stored):
    assert str(parse_formula(typed)) == stored


@given(st.text("pq(x),∀∃¬∧∨⊕→↔ <->~&|.=1\n", max_size=20))
def test_any_text_gives_a_message_or_a_formula_that_reads_back(text):
    try:
        formula = parse_formula(text)
    except logicgen.UsageError as error:
        assert "character" in str(error)
    else:
        assert parse_formula(str(formula)) == formula and read(str(formula))


@pytest.mark.parametrize(
    ("premises", "hypothesis", "message"),
    [
        (["p", "p ∧ ∧ q"], "q", r"(?s)Premise 2 has a syntax error at character 5.*\n {6}\^"),
        ([], "p(f(a))", "no functions"),
        ([], "", "expected a formula, but found the end"),
        (["p(a)"], "p(a, b)", "predicate p 2 arguments, but premise 1 gives it 1"),
        ([], "(" * 5000 + "p" + ")" * 5000, "nested more than 100"),
        ([], " ⊕ ".join("p" * 150), "nested more than 100"),
        ([], "p ∧ " * 30_000 + "p", "longer than 100,000"),
        ([f"p(a{n})" for n in range(40)], "∃w ∃x ∃y ∃z m(w, x, y, z)", "limit is 1,000,000"),
        ([[1]], "p", "formulas only, or clauses only"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_cannot_be_decided_is_refused_with_the_cause(premises, hypothesis, message):
    with pytest.raises(logicgen.UsageError, match=message):
        logicgen.solve(premises, hypothesis)


def test_formulas_nested_to_the_limit_are_decided():
    chain = "p0"
    for number in range(1, 100):
        chain = f"({chain} {'↔⊕∧∨'[number % 4]} p{number})"
    assert logicgen.solve([chain], chain).core == [0]


def test_folios_formulas_have_z3s_verdicts_and_the_ill_formed_are_refused(oracles):
    with (oracles / "folio" / "verdicts.tsv").open(encoding="utf-8") as file:
        expected = {
            int(row["line"]): row["verdict"] for row in csv.DictReader(file, delimiter="\t")
        }
    lines = (oracles / "folio" / "validation.jsonl").read_text(encoding="utf-8").splitlines()
    found = {}
    for number, row in enumerate(map(json.loads, lines), 1):
        try:
            found[number] = logicgen.solve(row["premises-FOL"], row["conclusion-FOL"]).verdict
        except logicgen.UsageError as error:
            assert "syntax error" in str(error) or "with no quantifier" in str(error)
    # Three lines name an individual y1984, which looks like a variable.
    assert [expected.pop(line) for line in (50, 51, 52)]
    # Z3 was not given these three, whose names hold an apostrophe. The verdicts are FOLIO's.
    assert found == expected | {72: "undetermined", 73: "contradicted", 74: "entailed"}


@pytest.mark.parametrize(("name", "count"), [("exam", 100), ("easy", 5000), ("big", 1696)])
def test_every_logical_entailment_row_has_our_label_as_it_is_written(oracles, name, count):
    text = (oracles / "logical-entailment" / f"test_{name}.txt").read_text(encoding="utf-8")
    rows = [line.split(",") for line in text.replace(">", "→").split()]
    labels = certify(from_trees(parse_problem(row[:2]) for row in rows))["label"]
    assert labels.to_pylist() == [int(row[2]) for row in rows] and len(rows) == count
