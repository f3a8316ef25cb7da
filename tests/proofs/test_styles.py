"""Valid proofs earn 1 however they are laid out. These are model-written, from the prompt."""

import re
from pathlib import Path

import pytest
from proof_cases import numbered, of_clauses, of_formulas

import logicgen

# Alice is honest. If so, she is curious or polite. Each of those two makes her punctual.
ALICE = of_clauses([1], [-1, 2, 3], [-2, 4], [-3, 4], [4])
INVENTORS = of_formulas(
    "∀x (inventor(x) → audits(x, kofi))",
    "∀x (data_steward(x) ∧ audits(x, kofi) → certified(x))",
    "∀x (inventor(x) → data_steward(x) ⊕ electrician(x))",
    "∀x (inventor(x) → ¬electrician(x))",
    "∀x (inventor(x) → certified(x))",
    domain="access",
)
SERVERS = of_formulas(
    "∃x (renderer(x) ∧ ¬busy(x))",
    "∀x (renderer(x) → metered(x))",
    "∀x (metered(x) → busy(x) ∨ critical(x))",
    "∃x (renderer(x) ∧ critical(x))",
    domain="machines",
)
CASTOR = of_formulas(
    "renderer(castor) ∧ ¬busy(castor)",
    "∀x (renderer(x) → busy(x) ∨ monitors(x, rigel))",
    "∀x (∃y monitors(y, x) → critical(x))",
    "critical(rigel) ∧ renderer(castor)",
    domain="machines",
)

REPLIES = {
    "cases": (
        ALICE,
        """The premises entail the hypothesis.

1. Alice is honest (premise 1).
2. Alice is curious or Alice is polite (premise 2, step 1).
3. Suppose that Alice is curious.
4. Alice is punctual (premise 3, step 3).
5. Suppose that Alice is polite.
6. Alice is punctual (premise 4, step 5).
7. Alice is punctual (step 2, steps 3-4, steps 5-6).

Answer: entailed""",
    ),
    "markdown": (
        ALICE,
        """### Proof

**1.** Alice is honest. *(Premise 1)*
**2.** Suppose, for contradiction, that Alice is **not** punctual.
**3.** Then Alice is not curious. *(Premise 3, Step 2; modus tollens)*
**4.** Likewise, Alice is not polite. *(Premise 4 and Step 2)*
**5.** Contradiction! *(Premise 2; Steps 1, 3, and 4)*
**6.** Therefore, Alice is punctual. *(Steps 2–5, reductio)* ∎

---

**Answer: entailed**""",
    ),
    "after notes": (
        ALICE,
        """Let me translate the premises:
1. A1
2. A1 → A2 ∨ A3
3. A2 → A4
4. A3 → A4

We want A4. Either case gives it, so the answer should be yes.

```
1. A1                [P1]
2. A2 ∨ A3           [P2, 1]
3. A3 ∨ A4           [P3, 2]
4. A4                [P4, 3]
```
Step 4 is the hypothesis.

Answer: entailed""",
    ),
    "latex": (
        ALICE,
        r"""1. $A_1$ (premise 1)
2. \( A_2 \lor A_3 \) (premise 2, step 1)
3. $\neg A_{2} \rightarrow A_{4}$ (premise 4, step 2)
4. $A_4 \quad \text{(premise 3, step 3)}$

$$\boxed{\text{entailed}}$$""",
    ),
    "table": (
        ALICE,
        """| Step | Statement | Justification |
|---|---|---|
| 1 | A1 | Premise 1 |
| 2 | A2 or A3 | Premise 2, step 1 |
| 3 | not A4 | Assumption |
| 4 | not A2 | Premise 3, step 3 |
| 5 | A3 | Steps 2, 4 |
| 6 | ⊥ | Premise 4, steps 3, 5 |
| 7 | A4 | Steps 3-6 |

Answer: entailed""",
    ),
    "reasons first": (
        ALICE,
        """Step 1: By premise 1, Alice is honest.
Step 2: From premise 2 and step 1, we get that Alice is curious or polite.
Step 3: Using premise 3 and step 2: Alice is polite or punctual.
Step 4: Hence, by premise 4 and step 3, Alice is punctual.
Answer: entailed""",
    ),
    "reasons below": (
        ALICE,
        """1) Alice is honest
   - Justification: Premise 1
2) Either Alice is curious or Alice is polite
   - Justification: Premise 2, Step 1
3) If Alice is not punctual, Alice is polite
   (from premise 3 and step 2)
4) Alice is punctual — premise #4, step #3
Final answer: entailed""",
    ),
    "indented cases": (
        ALICE,
        """1. Alice is honest (A1) (premise 1).
2. A2 ∨ A3 (premise 2, step 1).
3. **Case 1:** Suppose that Alice is curious (A2).
    4. Alice is punctual (A4) (premise 3, step 3).
5. **Case 2:** Suppose that Alice is polite.
    6. She is punctual (premise 4, step 5).
7. In both cases, Alice is punctual (steps 2, 3-4, 5-6).
Answer: entailed""",
    ),
    "premises copied": (
        ALICE,
        """1. Alice is honest. (Given)
2. If Alice is honest then Alice is curious or Alice is polite. (Given)
3. A2 -> A4 (Premise)
4. A3 -> A4 (Premise)
5. A2 | A3 (1, 2, MP)
6. A4 (3, 4, 5, constructive dilemma)
Answer: entailed""",
    ),
    "remarks": (
        ALICE,
        """<think>1. Hmm (premise 9). Answer: countermodel?</think>
1. Alice is honest (premise 1). This is given.
2. Alice is curious or Alice is polite (premise 2, step 1), by modus ponens.
3. Alice is polite or Alice is punctual (premise 3) (step 2)
4. Alice is punctual (premise 4, step 3), which is the hypothesis.
Answer: entailed""",
    ),
    "reasons on both sides": (
        ALICE,
        """(1) Premise 1: Alice is honest.
(2) Premise 2 and (1) give that Alice is curious or Alice is polite.
(3) Assume Alice is not punctual (to derive a contradiction).
(4) By premise 3, Alice is not curious (step 3).
(5) Since Alice is not curious, Alice is polite (steps 2, 4).
(6) This contradicts premise 4 (steps 3, 5).
(7) Discharging (3)-(6): the hypothesis is true.
8. Answer: entailed""",
    ),
    "arbitrary name": (
        INVENTORS,
        """1. Suppose that a is an inventor.
2. a audits Kofi (premise 1, step 1).
3. a is not an electrician (premise 4, step 1).
4. a is a data steward (premise 3, steps 1, 3).
5. a is certified (premise 2, steps 2, 4).
6. Every inventor is certified (steps 1-5).
Answer: entailed""",
    ),
    "let x be": (
        INVENTORS,
        """1. Let x be an arbitrary inventor.
2. x audits Kofi (premise 1, step 1).
3. x is either a data steward or an electrician, but not both (premise 3, step 1).
4. x is a data steward (premise 4, steps 1, 3).
5. x is certified (premise 2, steps 2 & 4).
6. If x is an inventor, then x is certified (steps 1–5).
7. Since x was arbitrary, every inventor is certified (step 6).
Answer: entailed""",
    ),
    "formulas": (
        INVENTORS,
        """1. Suppose `inventor(c)` for an arbitrary c.
2. `audits(c, Kofi)` (premise 1, step 1)
3. `data_steward(c) XOR electrician(c)` (premise 3, step 1)
4. `data_steward(c)` (premise 4, steps 1 and 3)
5. `certified(c)` (premise 2, steps 2, 4)
6. `inventor(c) → certified(c)` (steps 1-5, →-intro)
7. `∀x(inventor(x) → certified(x))` (step 6, universal generalization on c)
Answer: entailed""",
    ),
    "rules chained": (
        INVENTORS,
        r"""1. No inventor is an electrician (premise 4).
2. Every inventor is a data steward (premise 3, step 1).
3. $\forall x\,(\text{inventor}(x) \to \text{data\_steward}(x) \land \text{audits}(x,\text{kofi}))$ (premise 1, step 2).
4. All inventors are certified (premise 2, step 3).
Answer: entailed""",  # noqa: E501
    ),
    "witness": (
        SERVERS,
        """1. w1 is a renderer and w1 is not busy (premise 1).
2. w1 is metered (premise 2, step 1).
3. w1 is critical (premise 3, steps 1, 2).
4. Some renderer is critical (steps 1, 3).
Answer: entailed""",
    ),
    "witness in LaTeX": (
        SERVERS,
        r"""1. $\exists x\,(renderer(x) \wedge \lnot busy(x))$ (premise 1).
2. $renderer(w_1) \wedge \lnot busy(w_1)$ for a new name $w_1$ (step 1, ∃-elimination).
3. $metered(w_1)$ (premise 2, step 2).
4. $critical(w_1)$ (premise 3, steps 2-3).
5. $\exists x\,[renderer(x) \wedge critical(x)]$ (steps 2, 4).
Answer: entailed""",
    ),
    "witness supposed": (
        SERVERS,
        """1. Suppose that w1 is a renderer but is not busy.
2. w1 is metered (premise 2, step 1).
3. w1 is critical (premise 3, steps 1, 2).
4. At least one renderer is critical (steps 1, 3).
5. At least one renderer is critical (premise 1, steps 1-4).
Answer: entailed""",
    ),
    "witness described": (
        SERVERS,
        """1. There is a renderer that is not busy; call it w1 (premise 1).
2. w1 is a metered server (premise 2, step 1).
3. w1 is a critical renderer (premise 3, steps 1, 2).
4. There is a critical renderer (step 3).
Answer: entailed""",
    ),
    "relations": (
        CASTOR,
        """1. Castor is a renderer and is not busy (Premise 1).
2. Castor is busy or monitors Rigel (Premise 2, Step 1).
3. Rigel is monitored by Castor (Steps 1, 2).
4. Some server monitors Rigel (Step 3).
5. Rigel is critical (Premise 3, Step 4).
6. Rigel is critical and Castor is a renderer (Steps 1, 5). QED

Answer: Entailed.""",
    ),
}


@pytest.mark.parametrize("style", REPLIES)
def test_a_valid_proof_earns_1(style):
    record, reply = REPLIES[style]
    checked = logicgen.check_proof(reply, record, strict=True)
    assert (checked.reason, checked.credit) == ("", 1)


@pytest.mark.parametrize(
    "said",
    [
        "Alice is curious or polite",
        "Alice is either curious or polite",
        "Alice is curious, or she is polite",
        "Alice is curious or is polite",
        "Alice must be curious or polite",
        "If Alice isn't curious, then she is polite",
        "Not Alice is curious implies Alice is polite",
        "It is not the case that Alice is neither curious nor polite",
        "At least one of these is true: Alice is curious; Alice is polite",
        "¬(¬A2 ∧ ¬A3)",
        "(A2 v A3)",
        "A2 ∨ A3, i.e. Alice is curious or Alice is polite",
        "Alice is curious (A2) or Alice is polite (A3)",
        "Alice is curious or Alice is polite (A2 ∨ A3)",
        "A₂ ∨ A₃",
    ],
)
def test_a_statement_means_the_same_in_any_words(said):
    """It must follow, and be strong enough for what comes after it."""
    steps = f"A1 (P1) / {said} (premise 2, step 1) / A3 ∨ A4 (P3, 2) / A4 (P4, 3)"
    assert logicgen.check_proof(numbered(steps), ALICE).reason == ""


@pytest.mark.parametrize(
    "said",
    [
        "Alice is honest; Alice is not curious; Alice is polite",
        "A1; ¬A2; A3",
        "Alice is honest (A1); Alice is not curious (¬A2); A3",
        r"$A_1; \neg A_2; A_{3}$",
    ],
)
def test_a_countermodel_may_use_the_prompts_letters(said):
    reply = f"**Answer:** countermodel {said}"
    assert logicgen.check_proof(reply, of_clauses([1], [-1, 2, 3], [2], core=[]), strict=True)
    assert "does not make" in logicgen.check_proof(reply, of_clauses([1], [-3], [2])).reason


# Every swimmer obeys some animal, and every animal that does is loyal.
SWIMMERS = of_formulas(
    "∀x (swimmer(x) → obeys(x, mango))",
    "∀x (∃y obeys(x, y) → loyal(x))",
    "∀x (swimmer(x) → loyal(x))",
    domain="animals",
)
AFTER_THE_FIRST = "c obeys Mango (P1, 1) / c is loyal (P2, 2) / Every swimmer is loyal (steps 1-3)"
PROOF = numbered(f"Suppose that c is a swimmer / {AFTER_THE_FIRST}")


@pytest.mark.parametrize(
    "opening",
    [
        "Relevant premises:\n8. Mango is fast.\n15. Mango snores.\n\nProof:\n",
        "I use\n15. Mango snores.\n8. Mango is fast.\n",
        "**Premises**\n- (2) Every animal that obeys one is loyal.\n\n**Steps**\n",
        "1. Every swimmer obeys Mango.\n2. Whoever obeys is loyal.\n\nProof: ",
        "thought\nI should chain the two premises.\n",
        "thought\nTry this:\n1. c is loyal (premise 2)\nNo, start from a swimmer.",
        "Answer: countermodel all false\nNo, that fails premise 1. It does follow.\n",
    ],
)
def test_what_comes_before_the_proof_is_passed_over(opening):
    assert logicgen.check_proof(opening + PROOF, SWIMMERS, strict=True).reason == ""


@pytest.mark.parametrize(
    ("ending", "is_valid"),
    [
        ("", True),
        (" Answer: entailed", True),
        ("\nSo the hypothesis follows. ∎", True),
        ("\nA swimmer cannot fail to be loyal, so the answer is yes.", True),
        ("\nAnswer: entailed<|im_end|>\n1. Mango is fast (premise 1).", True),
        (" Answer: not entailed", False),
        ("\nAnswer: entailed. But wait, step 3 may be wrong", False),
        ("\nLet me check each step again", False),
    ],
)
def test_steps_count_unless_the_reply_goes_on_to_doubt_them(ending, is_valid):
    reply = PROOF.removesuffix("\nAnswer: entailed") + ending
    assert logicgen.check_proof(reply, SWIMMERS).valid == is_valid


@pytest.mark.parametrize(
    "said",
    [
        "Let c be a swimmer.",
        "Let $c$ be any swimmer",
        "Let c denote an arbitrary swimmer (for a universal introduction).",
        "Let c be an arbitrary animal that is a swimmer",
        "Let c be an arbitrary individual with swimmer(c)",
        "Let c be arbitrary, and suppose that c is a swimmer",
        "Let c be an arbitrary individual. Assume c is a swimmer.",
        "Let c be such that swimmer(c)",
        "Suppose c is an arbitrary swimmer.",
        "Suppose that an arbitrary individual c is a swimmer.",
        "Suppose some animal c is a swimmer",
        "Suppose c is a swimmer, where c is arbitrary",
        "Suppose c is arbitrary and c is a swimmer",
        "Suppose we have an arbitrary swimmer c",
        "Suppose an arbitrary animal, c, is a swimmer",
        "Assume that c is any swimmer",
        "For an arbitrary c, suppose that c is a swimmer",
        "Take an arbitrary swimmer c",
        "Consider any swimmer, say c",
        "Pick an arbitrary swimmer and call it c",
        "Fix an arbitrary c such that c is a swimmer",
    ],
)
def test_any_way_to_bring_in_an_arbitrary_individual_is_a_supposition(said):
    assert logicgen.check_proof(numbered(f"{said} / {AFTER_THE_FIRST}"), SWIMMERS).reason == ""
    leap = logicgen.check_proof(numbered(f"{said} / ∀x swimmer(x) (step 1)"), SWIMMERS)
    assert leap.reason == "Step 2 does not follow from what it cites."


@pytest.mark.parametrize(
    "said", ["Let c be arbitrary", "Take an arbitrary animal", "Choose c arbitrarily", "Fix any c"]
)
def test_a_step_may_bring_in_an_individual_and_say_nothing_of_it(said):
    steps = f"{said} / Suppose c is a swimmer / c obeys Mango (P1, 2) / c is loyal (P2, 3)"
    assert logicgen.check_proof(numbered(f"{steps} / The hypothesis (1-4)"), SWIMMERS).reason == ""


@pytest.mark.parametrize(
    ("said", "formula"),
    [
        ("w1 obeys some animal", "∃y obeys(w1, y)"),
        ("w1 obeys an animal", "∃y obeys(w1, y)"),
        ("w1 obeys someone", "∃y obeys(w1, y)"),
        ("w1 obeys some individual", "∃y obeys(w1, y)"),
        ("w1 is obeyed by an animal", "∃y obeys(y, w1)"),
        ("An animal obeys w1", "∃y obeys(y, w1)"),
        ("w1 obeys some loyal swimmer", "∃y (loyal(y) ∧ swimmer(y) ∧ obeys(w1, y))"),
        ("w1 obeys no animal", "∀y ¬obeys(w1, y)"),
        ("w1 doesn't obey any swimmer", "∀y (swimmer(y) → ¬obeys(w1, y))"),
        ("w1 does not obey an animal", "∀y ¬obeys(w1, y)"),
        ("w1 does not obey some animal", "∃y ¬obeys(w1, y)"),
        ("w1 does not obey every animal", "∃y ¬obeys(w1, y)"),
        ("w1 obeys all swimmers", "∀y (swimmer(y) → obeys(w1, y))"),
        ("Some swimmer obeys some animal", "∃x ∃y (swimmer(x) ∧ obeys(x, y))"),
        ("w1 is loyal or obeys an animal", "loyal(w1) ∨ ∃y obeys(w1, y)"),
        ("w1 obeys an animal and is loyal", "∃y obeys(w1, y) ∧ loyal(w1)"),
        ("If w1 obeys some animal, then w1 is loyal", "∃y obeys(w1, y) → loyal(w1)"),
        ("Every animal that obeys some animal is loyal", "∀x (∃y obeys(x, y) → loyal(x))"),
        ("There is a swimmer that obeys an animal", "∃x ∃y (swimmer(x) ∧ obeys(x, y))"),
    ],
)
def test_a_quantified_phrase_means_what_it_says(said, formula):
    """Each must follow from the other."""
    for first, second in ((said, formula), (formula, said)):
        checked = logicgen.check_proof(numbered(f"Suppose {first} / {second} (step 1)"), SWIMMERS)
        assert checked.reason == "Step 2 is the last, but still rests on the supposition in step 1."


def test_the_manuals_proof_is_valid():
    page = (Path(__file__).parents[2] / "docs" / "tasks.md").read_text("utf-8")
    (proof,) = re.findall(r"```text\n(1\. .*?)```", page, re.DOTALL)
    record = of_formulas(
        "∀x (data_steward(x) → certified(x))",
        "∀x (electrician(x) → certified(x))",
        "∀x (inventor(x) → data_steward(x) ∨ electrician(x))",
        "∀x (inventor(x) → certified(x))",
        domain="access",
    )
    assert logicgen.check_proof(proof, record, strict=True)
