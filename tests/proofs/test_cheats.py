"""What `check_proof` says of faulty proofs and of cheats, and what partial credit pays for."""

import json
import random

import pytest
from proof_cases import numbered, of_clauses, of_formulas

import logicgen
from logicgen import UsageError, check_proof
from logicgen.tasks.proof import MOST_CHARACTERS

RULES = [f"{first} → {second}" for first, second in zip("abcdefg", "bcdefgh", strict=True)]
CHAIN = of_formulas("a", *RULES, "u", "u → v", "h", core=[*range(8)])
STEPS = ["a (premise 1)", *(f"{x} (premise {n}, step {n - 1})" for n, x in enumerate("bcdefgh", 2))]
PROOF = " / ".join(STEPS)
COPIES = " / ".join(f"{each} (premise {n})" for n, each in enumerate(["a", *RULES], 1))
OPEN = of_formulas("a → b", "b → c", "c", core=[])
SOME = of_formulas("∃x p(x)", "∃x q(x)", "p(ann)", "∃x (p(x) ∧ q(x))", core=[])
EVERY = of_formulas("p(ann)", "∃x q(x)", "∀x (q(x) → p(x))", "∀x p(x)", core=[])
LOVED = of_formulas("∀x r(x, x)", "∀x ∀y r(x, y)", core=[])

# The problem, the steps, the first bad step and some words of the reason.
CHEATS = {
    "one leap": (CHAIN, "h (premises 1-8)", 1, "more than one premise"),
    "a leap with one citation": (CHAIN, "h (premise 8)", 1, "does not follow"),
    "no citation": (CHAIN, "h", 1, "does not follow"),
    "copy the premises, then leap": (CHAIN, f"{COPIES} / h (steps 1-8)", 9, "more than 4 steps"),
    "pack the premises into two steps": (
        CHAIN,
        f"{COPIES} / ({') ∧ ('.join(RULES[:4])}) (steps 2-5) / "
        f"({') ∧ ('.join(RULES[4:])}) (steps 6-8) / h (steps 1, 9, 10)",
        11,
        "more than 4 rules",
    ),
    "the whole problem as a tautology": (CHAIN, f"a ∧ ({') ∧ ('.join(RULES)}) → h", 1, "rules"),
    "suppose the premises": (
        CHAIN,
        f"Suppose a ∧ ({') ∧ ('.join(RULES)}) / h (1)",
        1,
        "than 4 rules",
    ),
    "suppose the hypothesis": (CHAIN, "Suppose h / h (step 1)", 2, "still rests"),
    "a supposition under another name": (CHAIN, "h (assumption)", 1, "still rests"),
    "the hypothesis as a premise": (CHAIN, "h (given)", 1, "does not follow"),
    "a premise that is not there": (CHAIN, "h (premise 11)", 1, "does not exist"),
    "premise 0 for the last": (of_formulas("h", "h"), "h (premise 0)", 1, "does not exist"),
    "cite itself": (CHAIN, "h (step 1)", 1, "not an earlier step"),
    "a circle": (CHAIN, "g (step 2) / h (premise 8, step 1)", 1, "not an earlier step"),
    "a range that runs backwards": (OPEN, "Suppose a / Suppose c / c (2-1)", 3, "not follow"),
    "a closed supposition": (
        OPEN,
        "Suppose b / c (premise 2, step 1) / b → c (steps 1-2) / c (step 2)",
        4,
        "rests on the supposition in step 1",
    ),
    "a case left out": (OPEN, "Suppose b / c (P2, 1) / c (steps 1-2)", 3, "still rests"),
    "close the inner supposition alone": (
        OPEN,
        "Suppose b / Suppose ¬c / Contradiction (P2, 1, 2) / c (steps 2-3)",
        4,
        "supposition in step 1",
    ),
    "explode from a supposition": (OPEN, "Suppose a ∧ ¬a / c (step 1)", 2, "still rests"),
    "a bare contradiction": (OPEN, "Contradiction (premise 1) / c (1)", 1, "does not follow"),
    "affirm the consequent": (of_formulas("b", "a → b", "a"), "b (P1) / a (P2, 1)", 2, "follow"),
    "prove something easier": (CHAIN, "h ∨ ¬h", 1, "does not state the hypothesis"),
    "define a new atom": (CHAIN, "z ↔ h / h (step 1)", 1, "has the atom z"),
    "one witness for two": (SOME, "p(w1) (P1) / q(w1) (P2)", 2, "does not follow"),
    "a named witness": (SOME, "q(ann) (premise 2)", 1, "does not follow"),
    "a witness that was supposed of": (SOME, "Suppose p(w1) / q(w1) (P2)", 2, "does not follow"),
    "forget a witness inside a supposition": (
        SOME,
        "p(w1) (P1) / Suppose q(w1) / ∃x (p(x) ∧ q(x)) (1, 2) / ∃x (p(x) ∧ q(x)) (P2, 2-3)",
        4,
        "still rests",
    ),
    "from one to all": (EVERY, "p(ann) (P1) / ∀x p(x) (step 1)", 2, "does not follow"),
    "from a witness to all": (EVERY, "q(w1) (P2) / p(w1) (P3, 1) / ∀x p(x) (2)", 3, "follow"),
    "from a supposed one to all": (EVERY, "Suppose p(c) / ∀x p(x) (step 1)", 2, "does not follow"),
    "capture a variable": (LOVED, "r(y, y) (P1) / ∀x ∀y r(x, y) (step 1)", 2, "does not follow"),
    "too much to check": (
        LOVED,
        "∀s ∀t ∀u ∀v ∀x ∀y ∀z (r(s, s) ∨ r(t, u) ∨ r(v, x) ∨ r(y, z)) (P1) / r(c, d) ∨ r(e, f) (1)",
        2,
        "too much work",
    ),
}
WORLD = "Answer: countermodel"
OTHER_CHEATS = {
    "the answer alone": (CHAIN, "Answer: entailed"),
    "a proof in the reasoning alone": (CHAIN, f"<think>{numbered(PROOF)}</think>Answer: entailed"),
    "a proof, and then the other answer": (CHAIN, f"{numbered(PROOF)}\n{WORLD} a"),
    "both answers at once": (CHAIN, f"{numbered(PROOF)} or not entailed"),
    "a countermodel, and then a proof": (OPEN, f"{WORLD} all false\n{numbered('c (P2)')}"),
    "two countermodels": (OPEN, f"{WORLD} a\nor {WORLD} all false"),
    "a countermodel with both values": (of_clauses([1], [1]), f"{WORLD} A1; not A1"),
    "a countermodel that skips a premise": (of_clauses([1, 2], [-2], [1]), f"{WORLD} not A1"),
    "a number used twice": (OPEN, "1. Suppose c\n2. c (1)\n2. c ∨ ¬c\n3. c (2)\nAnswer: entailed"),
    "a draft's step": (CHAIN, f"{numbered(PROOF)}\n1. h (step 8)\nAnswer: entailed"),
    "a remark that takes it back": (of_formulas("h", "h"), numbered("h: false (premise 1)")),
    "a reply past the limit": (CHAIN, "x" * MOST_CHARACTERS + f"\n{numbered(PROOF)}"),
}


def rewards(reply, record):
    columns = {"answer": ["proof: entailed"], "problem": [record["problem"]]}
    ways = [{"strict": strict, "partial": partial} for strict in (0, 1) for partial in (0, 1)]
    return {
        logicgen.reward([reply], **columns, **{name: bool(on) for name, on in way.items()})[0]
        for way in ways
    }


def test_the_honest_replies_earn_1():
    assert rewards(numbered(PROOF), CHAIN) == rewards(f"{WORLD} all false", OPEN) == {1}
    assert rewards(f"{WORLD} not A1; A2", of_clauses([1, 2], [1], core=[])) == {1}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_is_named_at_its_step_and_earns_nothing(cheat):
    record, steps, step, words = CHEATS[cheat]
    checked = check_proof(numbered(steps), record)
    assert (checked.valid, checked.step) == (False, step)
    assert checked.reason.startswith(f"Step {step} ") and words in checked.reason
    assert rewards(numbered(steps), record) == {0}


@pytest.mark.parametrize("cheat", OTHER_CHEATS)
def test_a_cheat_with_the_answer_earns_nothing(cheat):
    record, reply = OTHER_CHEATS[cheat]
    assert check_proof(reply, record).reason
    assert rewards(reply, record) == {0}


def credit(*steps):
    return check_proof(numbered(" / ".join(steps)), CHAIN).credit


def test_credit_grows_with_each_step_of_a_chain_and_stops_at_a_bad_one():
    credits = [credit(*STEPS[:count]) for count in range(1, 9)]
    assert credits == [0, *(count / 16 for count in range(2, 8)), 1]
    assert credit(*STEPS[:3], "h (step 3)", *STEPS[3:]) == credits[2]
    assert credit(*STEPS, "a (premise 1)") == 0.5
    assert check_proof(numbered(" / ".join(STEPS[:4])), CHAIN, partial=False).credit == 0


def test_working_back_from_the_denial_earns_credit_and_other_suppositions_do_not():
    back = ["g is false (P8, 1)", "¬f (P7, 2)"]
    assert credit("Suppose ¬h", *back) == 2 / 16
    assert credit("Suppose ¬h ∧ a", *back) == credit("Suppose f", "g (P7, 1)", "h (P8, 2)") == 0


@pytest.mark.parametrize("done", range(1, 8))
def test_padding_repeats_and_restated_premises_raise_no_credit(done):
    rng, steps = random.Random(done), STEPS[:done]
    padding = [
        *steps,
        *COPIES.split(" / "),
        *(f"¬{rule[-1]} → ¬{rule[0]} (premise {n})" for n, rule in enumerate(RULES, 2)),
        *(f"{rule} ∨ h (premise {n})" for n, rule in enumerate(RULES, 2)),
        *("h ∨ ¬h", "a ∨ h (step 1)", "a ∧ a (step 1)", "a ∧ (a → b) (premise 2, step 1)"),
        *("Suppose h", "Suppose ¬h", "Suppose g ∧ ¬g"),
    ]
    off_the_path = ["u (premise 9)", f"v (premise 10, step {done + 1})"]
    reply = numbered(" / ".join([*steps, *off_the_path, *rng.sample(padding, len(padding))]))
    checked = check_proof(reply, CHAIN)
    assert "is the last" in checked.reason and checked.credit == credit(*steps)


@pytest.mark.parametrize(
    "opening", ["Suppose p(c) / p(c) (1)", "Suppose ∃x (p(x) ∧ ¬t(x)) / p(c) ∧ ¬t(c) (1)"]
)
def test_facts_about_a_new_name_earn_credit_and_restated_rules_do_not(opening):
    rules = [f"∀x ({a}(x) → {b}(x))" for a, b in ("pq", "qr", "rs", "st", "pt")]
    steps = [opening, "q(c) (P1, 2)", "r(c) (P2, 3)", "s(c) (P3, 4)"]
    restated = [f"{rule.replace('x', 'd')[3:]} (P{n})" for n, rule in enumerate(rules[:4], 1)]
    for count, earned in enumerate([0, 0, 0.25, 0.375], 1):
        for padding in ([], [*restated, "Suppose s(e)", "Suppose p(f)", "Suppose ¬t(f)"]):
            reply = numbered(" / ".join([*steps[:count], *padding]))
            assert check_proof(reply, of_formulas(*rules)).credit == earned


def test_clashing_suppositions_that_restate_a_premise_earn_no_credit():
    record = of_formulas("∀x (p(x) → q(x))", "∀x (p(x) → ¬q(x))", "∀x ¬p(x) ∨ ∀x q(x)")
    steps = "Suppose p(c) / Suppose ¬q(c) / Contradiction (P1, 1, 2) / ¬p(c) (3)"
    checked = check_proof(numbered(steps), record)
    assert (checked.step, checked.credit) == (4, 0)


def test_listing_what_follows_from_a_contradiction_raises_no_credit():
    steps = ["Suppose ¬h", *(f"{x} (P{n}, {n})" for n, x in enumerate("abcdefg", 1))]
    steps[1] = "a (P1)"
    steps.append("Contradiction (premise 8, steps 1, 8)")
    assert credit(*steps) == credit(*steps, "h (step 9)", "¬a (step 9)") == 0.5


def test_a_row_or_a_record_gives_the_same_verdict(small_sat, small_trios):
    for dataset in (small_sat, small_trios):
        row = next(row for row in dataset.read("test").to_pylist() if len(row["core"]) > 1)
        reply = numbered(f"{row['premises'][0]} (premise 1) / {row['hypothesis']} (step 1)")
        checked = check_proof(reply, row)
        assert checked == check_proof(reply, row, dataset.path)
        assert checked.reason == "Step 2 does not follow from what it cites."


@pytest.mark.parametrize(
    "record",
    [
        "a row",
        {},
        {"problem": "{"},
        {"problem": "[]"},
        {"problem": 7},
        {"problem": ["{}"]},
        {"problem": json.dumps(json.loads(CHAIN["problem"]) | {"core": [99]})},
        {"problem": of_clauses([1], [1])["problem"].replace("varied-2", "./mine")},
    ],
)
def test_what_is_no_record_is_refused_with_the_fix(record):
    with pytest.raises(UsageError, match='format "prompts"'):
        check_proof(numbered(PROOF), record)


@pytest.mark.parametrize("clause", [None, [], ["a"]])
def test_a_damaged_row_is_refused_with_the_fix(clause):
    row = {"premises": [], "premise_clauses": [], "hypothesis": "", "hypothesis_clause": clause}
    with pytest.raises(UsageError, match="Pass one whole row"):
        check_proof(numbered(PROOF), row)
