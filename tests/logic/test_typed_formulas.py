"""A typed formula is read as its writer meant it, or refused with the way to write it."""

import pytest

import logicgen
from logicgen.logic.formulas.syntax import parse_formula, parse_problem, parse_typed
from logicgen.logic.glucose import Deadline
from logicgen.strategies import Problem, from_function
from logicgen.wording.formulas.problem_file import read_problem

READ = {
    "TRUE → true(a)": "⊤ → true(a)",
    "p -> FALSE": "p → ⊥",
    "a != b && !(c == d) || !p": "(a ≠ b ∧ c ≠ d) ∨ ¬p",
    "not p And q or r implies s iff t xor u": "((¬p ∧ q) ∨ r → s) ↔ t ⊕ u",
    "(p ⟷ q) ⇔ (p <=> (q ⇒ r=>s-->t))": "(p ↔ q) ↔ (p ↔ (q → (r → (s → t))))",
    r"[p /\ q] \/ r.": "(p ∧ q) ∨ r",
    "open(gate-4)->in(st.louis, o'hara, 3.5)": "open(gate-4) → in(st.louis, o'hara, 3.5)",
    "∀x, y (r(x, y) → x = y)": "∀x ∀y (r(x, y) → x = y)",
    "∀x,y r(x, y) → p": "∀x ∀y r(x, y) → p",
    "forall x. p(x) -> q(x)": "∀x (p(x) → q(x))",
    "all x.exists y.r(x,y) & q(x)": "∀x ∃y (r(x, y) ∧ q(x))",
    "∀x: p(x) → q(x)": "∀x (p(x) → q(x))",
    "∀x, p(x) → q(x)": "∀x (p(x) → q(x))",
    "∀x, x = a": "∀x x = a",
    "forall x y. r(x, y)": "∀x ∀y r(x, y)",
    "forall x exists y. r(x, y)": "∀x ∃y r(x, y)",
    "(Forall x. p(x)) -> q": "∀x p(x) → q",
    "(∀x)(∃y)[r(x, y)]": "∀x ∃y r(x, y)",
    "exists>=2 x p(x) & exists <= 03 x p(x)": "∃≥2 x p(x) ∧ ∃≤3 x p(x)",
    "∃!x p(x) ∨ exists=0 x p(x) ∨ ∃≥2x ⊤": "∃=1 x p(x) ∨ ∃=0 x p(x) ∨ ∃≥2 x ⊤",
    "all(w1) ∧ some ∧ Exists(god) ∧ x": "all(w1) ∧ some ∧ Exists(god) ∧ x",
    "∀x (ill(x) → gets(x, x-ray))": "∀x (ill(x) → gets(x, x-ray))",
}
REFUSED = {
    "∀x baker(x) → tall(x)": ["(∀x baker(x)) → tall(x)", "∀x (baker(x) → tall(x))"],
    "∃n p(n) ∧ q(n)": ["(∃n p(n)) ∧ q(n)", "∃n (p(n) ∧ q(n))"],
    "p(X) -> q(X, z2)": ["∀X ∀z2 (p(X) → q(X, z2))", "longer name"],
    "p(a, _)": ["has _ with no quantifier"],
    "w = a": ["has w with no quantifier"],
    "∀x (Hx → Mx)": ["binds nothing", "H(x)"],
    "∀x ∃x p(x)": ["binds nothing"],
    "∀xP(x)": ["leave a space after the variable"],
    "∀x (p(x) → x)": ["variable x as a statement"],
    "∀n (p(n) → p(n-1))": ["no functions"],
    "∀x (p(x) → p(x.mother))": ["no functions"],
    "p(f(a))": ["no functions"],
    "a = f(b)": ["no functions"],
    "f(b) = a": ["no functions"],
    "p ^ q": ["∧", "⊕"],
    **{f"age(a) {sign} 40": ["no comparisons"] for sign in ("<", ">", "<=", ">=", "≥")},
    "age(a) => 40": ["number 40 as a statement"],
    "p = true": ["write p or ¬p"],
    "Implies(p, q)": ["p → q"],
    "Imp(p, q) ∧ p": ["uses p as an individual", "statement"],
    "q(X) :- p(X).": ["condition first"],
    "∀x ∈ S p(x)": ["no sets"],
    "p ↔ q ↔ r": ["(p ↔ q) ∧ (q ↔ r)", "(p ↔ q) ↔ r"],
    "∃≥2 x, y r(x, y)": ["its own quantifier"],
    "∃>2 x p(x)": ["∃≥2 x p(x)"],
    "∃≥21 x p(x)": ["counts past 20"],
    "-p": ["¬ or ~"],
    "(p ∧ q]": ["syntax error at character 7"],
    "p ∧ q)": ["do not balance"],
    "p&" * 40_000 + "p": ["longer than 100,000"],
    "∀" + ", ".join(f"x{n}" for n in range(5000)) + " p": ["nested more than 100"],
}


@pytest.mark.parametrize(("typed", "stored"), READ.items())
def test_other_notations_are_read_and_their_stored_form_reads_back(typed, stored):
    formula = parse_typed(typed)
    assert str(formula) == stored
    assert parse_formula(stored) == parse_typed(stored) == formula


@pytest.mark.parametrize("typed", REFUSED, ids=lambda typed: typed[:30])
def test_what_may_be_misread_is_refused_with_the_way_to_write_it(typed):
    with pytest.raises(logicgen.UsageError) as error:
        logicgen.solve([typed], "goal")
    assert str(error.value).startswith("Premise 1 ")
    assert all(words in str(error.value) for words in REFUSED[typed]), error.value


def test_a_name_that_another_premise_binds_is_refused_only_in_a_rule():
    assert logicgen.solve(["∀a p(a)", "q(a)"], "p(a) → q(a)").entailed
    with pytest.raises(logicgen.UsageError, match=r"Premise 2 .* ∀e \(p\(e\) → q\(e\)\)"):
        parse_problem(["∀e p(e)", "p(e) → q(e)", "q(ann)"])


@pytest.mark.parametrize(
    "stored", ["p(x) ∧ ∀y r(y, X)", "true → not(or, w1)", "∀x all", "p(p) ∧ q(false) ∧ 1"]
)
def test_stored_formulas_keep_names_that_are_refused_when_typed(stored):
    assert str(parse_formula(stored)) == stored


def test_a_plugins_formulas_count_as_typed():
    plugin = from_function(lambda *_: Problem(["p(x)"], "p(a)"), name="loose", summary="Loose.")
    with pytest.raises(logicgen.UsageError, match=r"loose drew .* has x with no quantifier"):
        logicgen.preview(plugin, domain="people")


@pytest.mark.parametrize(("content", "file"), [("p\nq", "a.txt"), ("fof(a, axiom, p).", "a.p")])
def test_reading_stops_once_the_time_is_up(content, file):
    with pytest.raises(TimeoutError):
        read_problem(content, file, None, Deadline(seconds=0).watch)


def test_all_faults_of_a_file_are_reported_at_once():
    content = "p(x)\nq(a)\nq(a, b)\n# fine\nr ^ s\nEvery baker sings.\n∴ a"
    with pytest.raises(logicgen.UsageError) as error:
        read_problem(content, "f.txt", None)
    for words in ("1 has x", "3 gives the", "5 has a syntax", "6 is words", "2 uses a as an"):
        assert f"line {words}" in str(error.value)
