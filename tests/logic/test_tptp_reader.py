"""`logicgen solve FILE.p`."""

import re

import pytest

import logicgen
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.rows.formula_trees import read
from logicgen.wording.formulas.problem_file import read_problem


def stored(content, file="a.p"):
    return [str(formula) for formula in read_problem(content, file, None).formulas]


@pytest.mark.parametrize(
    ("written", "formula"),
    [
        ("![X,Y]: r(X,Y) => ?[X]: ~ X = a", "∀x ∀y r(x, y) → ∃x x ≠ a"),
        ("(p <= q) <~> ((p ~| q) ~& $false)", "(q → p) ⊕ ¬(¬(p ∨ q) ∧ ⊥)"),
        ("p & q & (a != b <=> $true)", "p ∧ q ∧ (a ≠ b ↔ ⊤)"),
        ("![X]: ![Y]: r(X, 'X', x)", "∀y ∀z r(y, X, x)"),
        ("true | not | 'true' | forall", "true ∨ not ∨ true ∨ forall_2"),
        (r"r('a b', a_b, 'a%). b', '{e9}', 'o\'s', '=')", "r(a_b, a_b_2, a_b_3, é, o_s, _)"),
        ("p % a comment).\n /* and\n another */ | q, file('x.p', [a(1.5)])", "p ∨ q"),
    ],
)
def test_formulas_are_read_as_fof_defines_them(written, formula):
    assert stored(f"% Ann's\nfof('a, 1', conjecture, {written}).") == [formula]
    assert str(parse_formula(formula)) == formula and read(formula)


def test_conjectures_go_last_and_together_and_without_one_the_goal_is_false(caplog):
    content = "fof(a, conjecture, p). fof(1, lemma, q).\nfof(c, conjecture, r)."
    assert stored(content) == stored(content, "Standard input") == ["q", "p ∧ r"]
    assert not caplog.text
    assert stored("fof(a, negated_conjecture, ~p).") == ["¬p", "⊥"]
    assert "no conjecture" in caplog.text


def test_every_statement_that_is_not_read_is_named_with_its_cause():
    faults = {
        "include('Axioms/SET001.ax').": "has an include",
        "cnf(a, axiom, p | q).": "the only dialect",
        "fof(a, axiom, ![X]: p(f(X))).": "no functions",
        "fof(a, axiom, f(a) = b).": "no functions",
        "fof(a, axiom, p(X)).": "bound variable, but found 'X'",
        "fof(a, axiom, ![X]: p(X) => q(X)).": "bound variable, but found 'X'",
        "fof(a, axiom, ![X]: X).": "variable X as a predicate",
        "fof(a, axiom, p & q | r).": "need parentheses",
        "fof(a, axiom, 1 != 2).": "found '1'",
        'fof(a, axiom, "a" != "b").': "in 'quotes'",
        "fof(a, question, p).": "the role question",
        "fof(a, axiom, p, x) fof(b, axiom, q).": "a full stop",
        f"fof(a, axiom, {'~' * 5000} p).": "nested more than",
        "fof(a, axiom, p": "found the end",
    }
    with pytest.raises(logicgen.UsageError) as error:
        stored("\n".join(faults))
    for line, words in enumerate(faults.values(), 1):
        assert re.search(rf"\(line {line}\) .*{words}", str(error.value))


@pytest.mark.parametrize("quote", "'\"")
@pytest.mark.parametrize("start", ["fof(a, axiom, ", "fof(a, axiom, p, "], ids=["name", "note"])
def test_a_quote_that_is_never_closed_is_refused_and_does_not_hang(start, quote):
    with pytest.raises(logicgen.UsageError, match="syntax error"):
        stored(start + f"{quote}\\" * 500_000 + f"{quote}\n")


def test_every_file_of_the_library_is_read_and_reads_back(oracles):
    files = sorted((oracles / "tptp").glob("*.p"))
    for file in files:
        content = file.read_text("utf-8")
        formulas = read_problem(content, file.name, None).formulas
        assert len(formulas) == int(re.search(r"Number of formulae +: +(\d+)", content)[1])
        assert all(parse_formula(str(each)) == each and read(str(each)) for each in formulas)
    assert len(files) == 105
