"""The task `conflict` accepts each clash with none to spare, and nothing else."""

import itertools
import random
from collections import Counter

import pytest
from formula_cases import random_problem, stored_problem, text_of
from task_cases import credit, posed, z3_can_hold

from logicgen import UsageError
from logicgen.proofs.sketch import opposed

# Statements 1, 3 and 4 clash, and so do 2, 3 and 5.
FORMULAS = ["∀x (p(x) → q(x))", "∀x (r(x) → ¬p(x))", "p(ann)", "¬q(ann)", "∀x r(x)", "q(bo)"]


def record_for(formulas):
    return {"task": "conflict", "answer": "", "statement_formulas": list(map(str, formulas))}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *((each, 1) for each in ("1, 3, 4", "4,1,3", "5 3 2", "{2, 3, 5}", "[1, 3, 4].")),
        *((each, 1) for each in ("Statements 1, 3, and 4", "1, 3-4", "#1, #3 & #4", "S2, S3, S5")),
        *((each, 1) for each in (r"$\boxed{\{1, 3, 4\}}$", "**(1), (3), (4)**", "\n- 1\n- 3\n- 4")),
        ("Statements 2, 3 and 5 cannot all be true.", 1),
        *((each, 0) for each in ("1, 3", "1, 3, 4, 6", "1-5", "0, 1, 3, 4", "1, 3, 4, 7")),
        ("1, 3, 4; 2, 3, 5", 0),
        *((each, None) for each in ("1, 3, 4 or 2, 3, 5", "not 1, 3, 4", "all", "1-999999999")),
    ],
)
def test_the_numbers_are_read_in_any_order_and_notation(answer, expected):
    assert credit(record_for(FORMULAS), answer) == expected


@pytest.mark.parametrize("is_rich", [False, True])
def test_every_set_of_random_statements_is_graded_as_z3_says(is_rich):
    rng, sizes = random.Random(2), Counter()
    while sizes[2] < 2 or not sizes[3]:
        trees = [*random_problem(rng, 2, is_rich), *random_problem(rng, 1)][:6]
        formulas = stored_problem(list(map(text_of, trees)))
        if z3_can_hold(formulas):
            continue
        everyone, holds = range(len(formulas)), {(): True}
        for places in (s for n in everyone for s in itertools.combinations(everyone, n + 1)):
            is_tight = all(holds[rest] for rest in itertools.combinations(places, len(places) - 1))
            holds[places] = is_tight and z3_can_hold([formulas[n] for n in places])
            sizes[len(places)] += (is_right := is_tight and not holds[places])
            answer = ", ".join(str(place + 1) for place in places)
            assert credit(record_for(formulas), answer) == is_right, (formulas, answer)


def test_dropping_what_nothing_opposes_keeps_a_clash():
    rng, outcomes = random.Random(4), Counter()
    for _ in range(60):
        trees = [*random_problem(rng, 2, is_rich=True), *random_problem(rng, 1)]
        formulas = stored_problem(list(map(text_of, trees)))
        kept = [formulas[place] for place in opposed(formulas)]
        can_hold = z3_can_hold(formulas)
        assert z3_can_hold(kept) == can_hold, formulas
        outcomes[can_hold] += len(kept) < len(formulas)
    assert min(outcomes[False], outcomes[True]) >= 3


@pytest.mark.slow
def test_a_check_that_does_not_end_earns_nothing():
    """These have only infinite models."""
    order = ["∀x ∃y r(x, y)", "∀x ¬r(x, x)", "∀x ∀y ∀z (r(x, y) ∧ r(y, z) → r(x, z))"]
    assert credit(record_for(order), "1, 2, 3") == 0


def test_the_statements_are_the_rows_own_sentences_in_a_new_order(small_trios):
    lasts = []
    for problem, question in posed("conflict", small_trios, 15):
        assert Counter(problem.premise_sentences) <= Counter(question.shown["premises"])
        lasts.append(question.shown["premises"][-1] in problem.premise_sentences)
    assert sum(lasts) > 0.8 * len(lasts) > 5


def test_a_damaged_record_is_refused():
    with pytest.raises(UsageError, match="statement_formulas"):
        credit({"task": "conflict", "statement_formulas": None}, "1, 2")
