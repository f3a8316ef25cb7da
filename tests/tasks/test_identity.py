"""Explanations, proofs, cores and countermodels with equality, counting, ⊤, ⊥ and ∃ inside ∀."""

import random

import pytest
from formula_cases import random_problem, stored_problem, text_of
from formula_plugin import ENDLESS
from proof_cases import numbered, of_formulas
from reply_reader import ReplyReader

from logicgen import check_proof
from logicgen.explanations.trace import worked
from logicgen.problem import Problem
from logicgen.proofs.layout import tidy
from logicgen.proofs.sentences import reader_for
from logicgen.proofs.write import written_proofs
from logicgen.rng import Random
from logicgen.tasks import certificate
from logicgen.tasks.base import Rules, record_of
from logicgen.tasks.countermodels import check_countermodel, most_individuals
from logicgen.tasks.registry import load_task
from logicgen.tasks.replies import Reply

POSSIBLE = {
    "entailed": {False: False, True: True},
    "contradicted": {False: True, True: False},
    "undetermined": {False: True, True: True},
    "inconsistent": {False: False, True: False},
}
WRITTEN = (
    "ann = bo / tall(ann) / tall(bo)",
    "∀x (key(x) ↔ x = dana) / key(bo) / dana = bo",
    "∃≤1 x boss(x) / boss(ann) / ann ≠ bo / ¬boss(bo)",
    "∃≥3 x (baker(x) ∧ tall(x)) / ∀x (baker(x) → calm(x)) / ∃≥2 x calm(x)",
    "∃=2 x p(x) / ∀x (p(x) → x = ann ∨ x = bo) / ann ≠ bo",
    "∀x (staff(x) → ∃y leads(y, x)) / ∀x ∀y (leads(x, y) → boss(x)) / staff(ann) / ∃x boss(x)",
    "p(ann) → ∃=3 y (r(ann, y) ∧ p(y)) / p(ann) / ∃y (ann ≠ y ∧ r(ann, y))",
    "∀x ∃≥2 y r(x, y) / ∀x ∃y (x ≠ y ∧ r(x, y))",
    "p → ⊥ / ¬p",
    "⊥ / p",
    "p / p → ⊥ / p → p",
    "⊤",
    "∃≤1 x p(x) / p(ann) / p(bo) / q(ann)",
)


def problem_of(texts):
    *premises, hypothesis = stored_problem(texts.split(" / ") if isinstance(texts, str) else texts)
    return Problem(tuple(premises), hypothesis, tuple(map(str, premises)), str(hypothesis))


def check_all_tasks(problem):
    for reasoning in ("search", "certificate"):
        for task in (None, "entailment", "three-way", "verdict"):
            text = worked(problem, task, reasoning).text
            shown = ReplyReader(list(map(str, problem.formulas)), None, text).judge()
            assert shown.items() <= POSSIBLE[problem.verdict].items()
        for task in map(load_task, ("certificate", "proof")):
            question = task.pose(problem, Random(0))
            reply = Reply(task.reply(problem, question, reasoning))
            assert task.grade(reply, record_of(task, problem, question), Rules(True)).credit == 1


@pytest.mark.parametrize("texts", WRITTEN)
def test_each_sentence_is_true_and_our_replies_earn_full_credit(texts):
    check_all_tasks(problem_of(texts).solved())


@pytest.mark.parametrize("count", [10, pytest.param(300, marks=pytest.mark.slow)])
def test_so_it_is_for_random_problems(count):
    for rng in map(random.Random, range(count)):
        trees = random_problem(rng, depth=3, is_rich=True)
        check_all_tasks(problem_of(list(map(text_of, trees))).solved())


def test_our_proof_can_name_many_witnesses_at_once():
    problem = problem_of("∃≥9 x (p(x) ∧ r(x)) / ∀x (p(x) → q(x)) / ∃≥2 x q(x)").solved()
    assert check_proof(next(written_proofs(problem)), {"problem": problem.to_json()})


def test_a_situation_says_who_is_who():
    problem = problem_of("∃≤1 x p(x) / p(ann) / p(bo) / ¬p(cy) / q(ann)").solved()
    text = worked(problem, None, "certificate").text
    assert "  ann and bo are one and the same individual.\n  No other two of these names" in text


@pytest.mark.parametrize(
    ("texts", "answer", "is_valid"),
    [
        ("p(ann) / p(bo) / ∃≥2 x p(x)", "p(ann); p(bo)", False),
        ("p(ann) / p(bo) / ∃≥2 x p(x)", "p(ann); ann = bo", True),
        ("p(ann) / p(bo) / ∃≥2 x p(x)", "p(w1), bo=w1, w1 = ann", True),
        ("p(ann) / p(bo) / ∃≥2 x p(x)", "p(ann); ann = bo; ¬p(bo)", False),
        ("p(ann) / p(bo) / ∃≥2 x p(x)", "p(ann); bo = w1; w1 = ann; ann != bo", False),
        ("∃≥2 x p(x) / q(ann)", "p(ann); p(w1); not (ann = w1)", True),
        ("∃≥2 x p(x) / q(ann)", "p(ann); p(w1); ann ≠ w1", True),
        ("∃≥2 x p(x) / q(ann)", "p(ann); p(w1); ann = w1", False),
        ("p(ann) / ¬p(bo) / ann ≠ bo", "p(ann); ann = bo", False),
        ("∀x ∃y (r(x, y) ∧ x ≠ y) / r(ann, ann)", "r(ann, w1)", False),
        ("∀x ∃y (r(x, y) ∧ x ≠ y) / r(ann, ann)", "r(ann, w1); r(w1, ann)", True),
    ],
)
def test_names_that_are_equal_count_as_one_individual(texts, answer, is_valid):
    assert check_countermodel(problem_of(texts), f"countermodel {answer}") is is_valid


def test_the_limit_on_individuals_leaves_room_for_a_right_answer():
    deep = "∀x ∀y ∀z ∀x4 ∀x5 ∀x6 ∀x7 ∀x8 (p ∨ x = y ∨ z = x4 ∨ x5 = x6 ∨ x7 = x8)"
    cycle = "∀x ∃y r(x, y) / ∀x ∀y ¬(r(x, y) ∧ r(y, x))"
    problem = problem_of(f"{cycle} / p / {deep} / ¬p")
    assert most_individuals(problem) >= 3
    assert check_countermodel(problem, "countermodel p; r(w1, w2); r(w2, w3); r(w3, w1)")


def test_a_core_that_cannot_be_decided_earns_nothing(monkeypatch):
    monkeypatch.setattr(certificate, "_MOST_WORK", 20_000)
    problem = problem_of([*ENDLESS, "p", "p"])
    assert certificate.is_core(problem, [3]) and not certificate.is_core(problem, [0, 1, 2])


@pytest.mark.parametrize(
    ("texts", "steps", "bad"),
    [
        ("a = b / p(a) / p(b)", "b=a (premise 1) / p(b) (premise 2, step 1)", None),
        ("p(a) / ¬p(b) / a ≠ b", "p(a) (premise 1) / a != b (premise 2, step 1)", None),
        ("p(a) / ¬p(b) / a ≠ b", r"p(a) (premise 1) / $a \neq b$ (premise 2, step 1)", None),
        ("∃=3 x p(x) / ∃≥2 x p(x)", "exists>=2 y p(y) (premise 1)", None),
        ("∃=3 x p(x) / ∃≥2 x p(x)", r"$\exists^{\geq 2} y\, p(y)$ (premise 1)", None),
        ("∀x (p(x) ↔ x = a) / ∃=1 x p(x)", "∃!x p(x) (premise 1)", None),
        (
            "∀x ∃y r(x, y) / ∀x ∀y (r(x, y) → s(y, x)) / ∀x ∃y s(y, x)",
            "r(c, w1) (premise 1) / s(w1, c) (premise 2, step 1) / ∀x ∃y s(y, x) (step 2)",
            None,
        ),
        ("∀x ∃y r(x, y) / ∀x ∃y r(y, x)", "r(c, w1) (premise 1) / ∀x ∃y r(y, x) (step 1)", 2),
        (
            "∀x ∃y r(x, y) / ∃y ∀x r(x, y)",
            "r(c, w1) (premise 1) / ∃y ∀x r(x, y) (step 1)",
            2,
        ),
        (
            "∀x ∃y r(x, y) / ∀x ∀y (r(x, y) → s(y, x)) / ∀x ∃y s(y, x)",
            "∃y r(c, y) (premise 1) / r(c, w1) (step 1) / s(w1, c) (premise 2, step 2) / "
            "∃y s(y, c) (step 3) / ∀x ∃y s(y, x) (step 4)",
            None,
        ),
        (
            "∀x ∃y r(x, y) / ∃y ∀x r(x, y)",
            "∃y r(c, y) (premise 1) / r(c, w1) (step 1) / ∀x r(x, w1) (step 2)",
            3,
        ),
        ("p(a) ∧ p(b) / ∃≥2 x p(x)", "∃≥2 x p(x) (premise 1)", 1),
        ("∃x p(x) / ∃≥2 x p(x)", "p(w1) ∧ p(w2) ∧ w1 ≠ w2 (premise 1)", 1),
        ("∃≥2 x p(x) / q(a)", "p(w1) ∧ p(w2) ∧ q(w2) ∧ w1 ≠ w2 (premise 1)", 1),
        ("p(a) / ∀x p(x)", "c = a (by logic) / p(c) (premise 1, step 1) / ∀x p(x) (step 2)", 3),
        ("p(a) / q(a)", "∃≥99999999999 x p(x) (premise 1)", 1),
        (f"{' ∧ '.join(f'({e})' for e in ENDLESS)} / p", "p (premise 1)", 1),
    ],
)
def test_a_models_steps_are_checked(texts, steps, bad):
    checked = check_proof(numbered(steps), of_formulas(*texts.split(" / ")), partial=False)
    assert (checked.valid, checked.step) == (bad is None, bad), checked.reason


@pytest.mark.parametrize("packed", ["({}) ∨ ⊥", "∃≤0 x ¬({})", "∃=0 x ¬({})", "¬⊤ ∨ ({})"])
def test_no_new_symbol_hides_rules(packed):
    rules = [f"(p{n}(a) → p{n + 1}(a))" for n in range(5)]
    step = f"Suppose {packed.format(' ∧ '.join(rules))}"
    assert "more than 4 rules" in check_proof(numbered(step), of_formulas(*rules, "p5(a)")).reason


def test_a_copied_equality_is_no_progress():
    record = of_formulas("a = b", "b = c", "p(a)", "p(c)")
    assert check_proof(numbered("a = b (premise 1) / c = b (premise 2)"), record).credit == 0
    assert check_proof(numbered("a = b (premise 1) / a = c (premise 2, step 1)"), record).credit > 0


@pytest.mark.parametrize(
    ("said", "formula"),
    [
        ("c is Alice", "c = alice"),
        ("Alice is not Dana", "alice ≠ dana"),
        ("Alice and Dana are not the same person", "alice ≠ dana"),
        ("w1 is a baker and w1 and w2 are different people", "baker(w1) ∧ w1 ≠ w2"),
        ("w1 is not different from w2", "w1 = w2"),
        ("If c is a baker, then c is the same person as Alice", "baker(c) → c = alice"),
        ("There are at least 2 bakers", "∃≥2 x baker(x)"),
        ("A tautology holds", "⊤"),
    ],
)
def test_a_step_may_say_who_is_who_in_english(said, formula):
    record = of_formulas("baker(alice)", "alice = dana", domain="people")
    assert str(reader_for(Problem.from_json(record["problem"])).read(tidy(said))) == formula
