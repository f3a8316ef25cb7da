"""No reply earns 1 for a wrong label, and none makes the checker fail."""

import contextlib
import functools
import itertools
import random
import re
from collections import Counter

import pytest
from formula_cases import z3_verdict
from hypothesis import given, settings
from hypothesis import strategies as st
from proof_cases import numbered, of_clauses, of_formulas

import logicgen
from logicgen import check_proof
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.problem import Problem
from logicgen.proofs.deduction import Deduction
from logicgen.proofs.prover import OutOfWorkError
from logicgen.proofs.statements import Reader
from logicgen.proofs.steps import BadStepError, read_step
from logicgen.tasks.proof import TASK

CLOSED = [
    *(f"{each}x {body}" for each in "∀∃" for body in ("p(x)", "q(x)", "¬p(x)", "m(x, x)")),
    *("∀x (p(x) → q(x))", "∃x (p(x) ∧ q(x))", "∀x (p(x) ∨ q(x))", "∀x p(x) ∨ ∀x q(x)"),
    *("∃x ∃y m(x, y)", "∀x ∀y m(x, y)", "∀x ∀y (m(x, y) → q(y))"),
    *("p(a)", "q(a)", "¬q(a)", "p(a) → q(a)"),
]
# x is free in these, and bound in those above.
OF_NAMES = [
    *(form.format(n) for n in ("x", "w1") for form in ("p({})", "q({})", "¬p({})", "¬q({})")),
    *(form.format(n) for n in ("x", "w1") for form in ("m({0}, {0})", "p({0}) → q({0})")),
    *("m(x, w1)", "∀y m(w1, y)", "p(w1) ∧ q(w1)", "contradiction"),
]
WITNESSES = ["∃x p(x)", "∃x q(x)"], ["∃x (p(x) ∧ q(x))"], ["p(w1)", "q(w1)"]
"""Premises, and claims few enough for a walk to find how one name could stand for two."""
RICH = [
    (
        ["∀x ∃y m(x, y)", "∀x ∀y (m(x, y) → q(y))"],
        ["∃y ∀x m(x, y)", "∀x ∃y m(x, y)", "∃x m(x, x)", "∀x q(x)", "∃x q(x)", "∀x ∃y m(y, x)"],
        ["m(c, w1)", "m(a, w1)", "m(w1, w2)", "∃y m(c, y)", "∀x m(x, w1)", "m(w1, w1)", "q(w1)"],
    ),
    (
        ["∃≥2 x p(x)", "∃x q(x)"],
        ["∃≥3 x p(x)", "∃x (p(x) ∧ x ≠ a)", "∃x (p(x) ∧ q(x))", "∃≥2 x q(x)", "∀x x = a", "p(a)"],
        ["p(w1) ∧ p(w2) ∧ w1 ≠ w2", "p(w2) ∧ p(w3) ∧ w2 ≠ w3", "q(w3)", "w1 ≠ w3", "c = a"],
    ),
]
"""For nested quantifiers and for counts: premises, closed claims, and claims about new names."""
IDLE = "p(a) ∨ ¬p(a) ∨ q(a) ∨ m(a, a)"  # So that every problem has every symbol.


def tree_of(formula):
    operator, name, terms, parts = formula
    return (*filter(None, (operator, name)), *terms, *map(tree_of, parts))


@functools.cache
def is_entailed(*formulas):
    return z3_verdict([tree_of(parse_formula(f)) for f in formulas]) in ("entailed", "inconsistent")


def wander(rng, premises, claims, length):
    """Random steps, of which those are kept that the checker takes."""
    problem = Problem.from_json(of_formulas(*premises, IDLE)["problem"])
    deduction, steps = Deduction(problem), []
    for _ in range(length):
        number, claim = len(steps) + 1, rng.choice(claims)
        near = range(max(1, number - 4), number)
        cited = [f"premise {rng.randint(1, 2)}"] * rng.randint(0, 1)
        for last in rng.sample(near, min(len(near), rng.randint(0, 2))):
            cited.append(f"steps {rng.choice([last, rng.randint(1, last)])}-{last}")
        text = f"suppose {claim}" if rng.random() < 0.03 else f"{claim} ({', '.join(cited)})"
        with contextlib.suppress(BadStepError, OutOfWorkError):
            deduction.add(str(number), read_step(str(number), text, (), Reader(problem)))
            steps.append(text)
            yield claim, " / ".join(steps)


def proved_and_refused(rng, given, closed, others):
    """Check each closed claim of one walk as a whole proof. Z3 must agree with all that pass."""
    premises, counts = [*given, IDLE], Counter()
    for claim, steps in wander(rng, premises, closed + others, 60):
        if claim in closed:
            checked = check_proof(numbered(steps), of_formulas(*premises, claim), partial=False)
            assert not checked or is_entailed(*premises, claim), (premises, steps)
            counts[checked.valid] += 1
    return counts


@pytest.mark.parametrize("walks", [30, pytest.param(1000, marks=pytest.mark.slow)])
def test_random_steps_prove_only_what_z3_finds_entailed(walks):
    rng, counts = random.Random(0), Counter()
    for walk in range(walks):
        usual = rng.sample([*CLOSED, "∃x ∀y m(x, y)"], 2), CLOSED, OF_NAMES
        counts += proved_and_refused(rng, *(usual if walk % 3 else WITNESSES))
    assert min(counts[True], counts[False]) > walks


@pytest.mark.parametrize("walks", [3, pytest.param(150, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", RICH)
def test_random_steps_never_swap_quantifiers_or_count_one_individual_twice(case, walks):
    rng = random.Random(0)
    assert sum(proved_and_refused(rng, *case)[True] for _ in range(walks)) >= walks / 3


def mutated(rng, reply):
    lines = reply.split("\n")
    place, other = rng.randrange(len(lines)), rng.choice(lines)
    number, _, line = lines[place].partition(" ")
    lines[place] = rng.choice(
        [
            "",
            f"{number} {other.partition(' ')[2]}",
            f"{number} Suppose that {line}",
            f"{number} The hypothesis ({line.rpartition('(')[2]}",
            f"{number} Contradiction ({line.rpartition('(')[2]}",
            f"{number} {line.replace(' not ', ' ', 1) if ' not ' in line else f'not {line}'}",
            number + re.sub(r"\d+", lambda n: str(int(n[0]) + rng.randint(-1, 1)), f" {line}"),
            f"{number} {line.replace(', ', '-') if ', ' in line else line.replace('-', ', ')}",
        ]
    )
    return "\n".join(lines)


def moved(reply, row, to):
    """With the numbers that the other row gives to the same premises."""
    places = {premise: place for place, premise in enumerate(to["premises"], 1)}
    return re.sub(
        r"(?<=premise )\d+", lambda n: str(places.get(row["premises"][int(n[0]) - 1], n[0])), reply
    )


@pytest.mark.parametrize("groups", [4, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("fixture", ["small_trios", "small_sat"])
def test_a_reply_to_a_row_of_the_other_label_never_earns_1(request, fixture, groups):
    """The rows of a trio have the same sentences, apart from a few words."""
    dataset, rng, tried = request.getfixturevalue(fixture), random.Random(0), 0
    rows = sorted(dataset.read("test").to_pylist(), key=lambda row: row.get("trio", 0))
    wording = dataset.manifest.wording
    for start in range(0, 3 * groups, 3):
        for row, other in itertools.permutations(rows[start : start + 3], 2):
            if row["label"] != other["label"]:
                reply = TASK.reply(Problem.from_row(row, wording), None, "certificate")
                reply, record = moved(reply, row, other), Problem.from_row(other, wording).to_json()
                for _ in range(6):
                    assert not check_proof(reply, {"problem": record}, partial=False), reply
                    reply, tried = mutated(rng, reply), tried + 1
    assert tried >= 6 * groups


@given(
    st.lists(st.lists(st.sampled_from([1, -1, 2, -2, 3, -3]), min_size=1, max_size=3), max_size=7)
)
@settings(max_examples=20)
def test_a_proof_by_truth_table_earns_1_exactly_if_the_row_is_entailed(premises):
    """A proof that our search would never write. A countermodel is right exactly otherwise."""
    premises = [[1, -1, 2], [3, -3], *premises]
    record, steps, worlds = of_clauses(*premises, [1], core=[]), ["Suppose ¬A1"], []

    def refute(world, cited):
        if len(world) == 3:
            worlds.append("; ".join(f"{'¬' * (n < 0)}A{abs(n)}" for n in world))
            false = (n for n, each in enumerate(premises, 1) if set(world).isdisjoint(each))
            return steps.append(f"Contradiction (premise {next(false, 1)}, steps {cited})")
        cases = []
        for literal in (len(world) + 1, -len(world) - 1):
            steps.append(f"Suppose {'¬' * (literal < 0)}A{abs(literal)}")
            first = len(steps)
            refute([*world, literal], f"{cited}, {first}")
            cases.append(f"{first}-{len(steps)}")
        return steps.append(f"Contradiction (steps {', '.join(cases)})")

    refute([-1], "1")
    rest = itertools.product((2, -2), (3, -3))
    entailed = all(any({-1, *world}.isdisjoint(each) for each in premises) for world in rest)
    proof = numbered(" / ".join([*steps, f"A1 (steps 1-{len(steps)})"]))
    assert bool(check_proof(proof, record)) == entailed
    assert any(check_proof(f"Answer: countermodel {w}", record) for w in worlds) != entailed


RECORDS = [
    of_clauses([1, 2], [-2], [3], core=[]),
    of_clauses([1, 2], [-2], [3], core=[], pack="symbolic"),
    of_formulas("∃x busy(x)", "monitors(castor, rigel)", "∀x busy(x)", core=[], domain="machines"),
    of_formulas("p → q", "r(a, b)", "q", core=[]),
]
PIECES = [
    *"()[]{}|,.;:!-–¬∧∨⊕→↔∀∃⊥*_$\\\0²٣İß\ud800",
    *("\n", "\n2. ", "\n3) ", "\n2.1 ", "\nStep 2a: ", "\n| 2 |", "0", "1", "2", "1-2", "9" * 5000),
    *("premise", "steps", "P1", "(premise 1)", "(step 1)", "(given)", "Suppose", "case", "let"),
    *("be", "a", "an arbitrary", "by", "so", "if", "then", "or", "and", "not", "neither", "is"),
    *(
        "Alice is honest",
        "curious",
        "she",
        "A3",
        "p1",
        "p",
        "q",
        "r(a, b)",
        "x",
        "w1",
        "x9990",
        "{0}",
    ),
    *("Castor", "is busy", "monitors", "every server", "some server", "it", "busy(x)", "∀x"),
    *("the hypothesis", "contradiction", "Answer:", "entailed", "<think>", "</think>", "\\boxed{"),
    *("(" * 300, "¬" * 300, "p → " * 150, "(" * 40 + "Castor is busy" + ")" * 40),
]
OPENINGS = ["1. ", "1. Suppose the hypothesis\n2. ", "1. Suppose "]


@pytest.mark.parametrize("replies", [400, pytest.param(8000, marks=pytest.mark.slow)])
def test_any_text_gets_a_reason_and_no_credit_on_a_row_that_is_not_entailed(replies):
    rng, reasons = random.Random(0), set()
    for _ in range(replies):
        said = rng.choice([" ", " ", ""]).join(rng.choices(PIECES, k=rng.randint(0, 9)))
        reply = rng.choice(OPENINGS) + said + rng.choice(["", " (step 1)", " (P1)"])
        checked = check_proof(f"{reply}\nAnswer: entailed", rng.choice(RECORDS))
        assert (checked.valid, checked.credit) == (False, 0) and 0 < len(checked.reason) < 300
        reasons.add(tuple(checked.reason.split()[2:5]))
    assert len(reasons) >= 5


@pytest.mark.parametrize("reply", [None, 7, b"\xff1. q", [], [{"role": "assistant"}]])
def test_what_is_no_text_is_unreadable(reply):
    assert not logicgen.check_proof(reply, RECORDS[-1]).readable
