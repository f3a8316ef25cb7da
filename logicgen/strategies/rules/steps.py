"""The steps of which proofs are made, and the near misses that look like them.

A step concludes G(s) from its premises, given that its needs are met. For example, the step with
the premise "∀x (A(x) ∧ B(x) → G(x))" needs A(s) and B(s). The first need is proved by the next step
down, and the others by facts or short side branches. Other capitals are new properties, R is a
relation, and t and u are other individuals. A capital may stand for a denied property, as long as a
careful writer could say the result. Released rows depend on every line here, and on their order.
"""

from typing import Literal, NamedTuple, get_args

Kind = Literal[
    "modus_ponens",
    "modus_tollens",
    "conjunction",
    "simplification",
    "addition",
    "disjunctive_syllogism",
    "cases",
    "exactly_if",
    "exclusive_or",
    "de_morgan",
    "relation",
    "inverse_relation",
    "some",
]
Form = Literal["literal", "compound", "universal", "existential"]
KINDS: tuple[Kind, ...] = get_args(Kind)
FORMS: tuple[Form, ...] = get_args(Form)

LETTERS = "GABCMNKRstu"
CONCLUSION, FIRST_NEED, GUARD, SCOPE, RELATION, SUBJECT, OTHER, THIRD = map(
    LETTERS.index, "GABKRstu"
)


class Step(NamedTuple):
    kind: str
    premises: str
    """Separated by semicolons, as the needs are."""
    needs: str = "A(s)"
    rounds: int = 1
    """What it adds to the depth."""


STEPS = (
    Step("modus_ponens", "∀x (A(x) → G(x))"),
    Step("modus_ponens", "∀x (A(x) → G(x))"),
    Step("modus_ponens", "A(s) → G(s)"),
    Step("modus_ponens", "A(t) → G(s)", "A(t)"),
    Step("modus_ponens", "∀x (A(x) → M(x)); M(t) → A(s); M(s) → G(s)", "A(t)", 4),
    Step("modus_tollens", "∀x (¬G(x) → ¬A(x))"),
    Step("modus_tollens", "∀x (B(x) ∧ ¬G(x) → ¬A(x))", "A(s); B(s)"),
    Step("modus_tollens", "¬G(s) → ¬A(s)"),
    Step("modus_tollens", "¬G(s) → ¬A(t)", "A(t)"),
    Step("conjunction", "∀x (A(x) ∧ B(x) → G(x))", "A(s); B(s)"),
    Step("conjunction", "∀x (A(x) ∧ B(x) ∧ C(x) → G(x))", "A(s); B(s); C(s)"),
    Step("conjunction", "A(s) ∧ B(s) → G(s)", "A(s); B(s)"),
    Step("conjunction", "A(s) ∧ B(t) → G(s)", "A(s); B(t)"),
    Step("conjunction", "∀x (A(x) → M(x)); M(s) ∧ M(t) → G(s)", "A(s); A(t)", 2),
    Step("simplification", "∀x (A(x) → G(x) ∧ N(x))"),
    Step("simplification", "∀x (A(x) → G(x) ∧ N(x))"),
    Step("simplification", "A(s) → G(s) ∧ N(s)"),
    Step("addition", "∀x (A(x) ∨ N(x) → G(x))"),
    Step("addition", "∀x (B(x) ∧ (A(x) ∨ N(x)) → G(x))", "A(s); B(s)"),
    Step("addition", "A(s) ∨ N(s) → G(s)"),
    Step("disjunctive_syllogism", "∀x (A(x) → ¬B(x) ∨ G(x))", "A(s); B(s)"),
    Step("disjunctive_syllogism", "∀x (B(x) → ¬A(x) ∨ G(x))", "A(s); B(s)"),
    Step("disjunctive_syllogism", "∀x (¬A(x) ∨ G(x))"),
    Step("disjunctive_syllogism", "¬A(s) ∨ G(s)"),
    Step("disjunctive_syllogism", "¬A(t) ∨ G(s)", "A(t)"),
    Step("cases", "∀x (A(x) → M(x) ∨ N(x)); ∀x (M(x) → G(x)); ∀x (N(x) → G(x))"),
    Step("cases", "∀x (A(x) → M(x) ∨ N(x)); ∀x (M(x) ∨ N(x) → G(x))"),
    Step("cases", "∀x (A(x) ∧ M(x) → G(x)); ∀x (¬M(x) → G(x))"),
    Step("cases", "M(s) ∨ N(s); ∀x (A(x) ∧ M(x) → G(x)); ∀x (N(x) → G(x))"),
    Step("exactly_if", "∀x (A(x) ↔ G(x))"),
    Step("exactly_if", "∀x (B(x) → (A(x) ↔ G(x)))", "A(s); B(s)"),
    Step("exactly_if", "∀x (A(x) → (B(x) ↔ G(x)))", "A(s); B(s)"),
    Step("exactly_if", "∀x (G(x) ↔ A(x) ∧ B(x))", "A(s); B(s)"),
    Step("exactly_if", "A(s) ↔ G(s)"),
    Step("exclusive_or", "∀x (¬A(x) ⊕ G(x))"),
    Step("exclusive_or", "∀x (A(x) ⊕ ¬G(x))"),
    Step("exclusive_or", "∀x (A(x) → ¬B(x) ⊕ G(x))", "A(s); B(s)"),
    Step("exclusive_or", "∀x (A(x) → B(x) ⊕ ¬G(x))", "A(s); B(s)"),
    Step("exclusive_or", "¬A(s) ⊕ G(s)"),
    Step("exclusive_or", "A(s) ⊕ ¬G(s)"),
    Step("de_morgan", "∀x (¬(¬A(x) ∨ ¬B(x)) → G(x))", "A(s); B(s)"),
    Step("de_morgan", "∀x (A(x) ∧ ¬(¬B(x) ∨ ¬C(x)) → G(x))", "A(s); B(s); C(s)"),
    Step("de_morgan", "∀x (A(x) → ¬(¬G(x) ∨ N(x)))"),
    Step("de_morgan", "∀x (A(x) → ¬(B(x) ∧ ¬G(x)))", "A(s); B(s)"),
    Step("de_morgan", "∀x ¬(A(x) ∧ ¬G(x))"),
    Step("de_morgan", "¬(A(s) ∧ ¬G(s))"),
    Step("relation", "∀x (∃y (R(x, y) ∧ A(y)) → G(x))", "A(t); R(s, t)"),
    Step("relation", "∀x (B(x) ∧ ∃y (R(x, y) ∧ A(y)) → G(x))", "A(t); B(s); R(s, t)"),
    Step("relation", "∀x (A(x) ∧ ∃y (R(x, y) ∧ B(y)) → G(x))", "A(s); B(t); R(s, t)"),
    Step("relation", "∀x (A(x) ∧ R(x, t) → G(x))", "A(s); R(s, t)"),
    Step("relation", "∀x (∃y (R(x, y) ∧ G(y)) → G(x))", "G(u); R(s, t); R(t, u)", 2),
    Step("inverse_relation", "∀x (∃y (R(y, x) ∧ A(y)) → G(x))", "A(t); R(t, s)"),
    Step("inverse_relation", "∀x (A(x) ∧ ∃y (R(y, x) ∧ B(y)) → G(x))", "A(s); B(t); R(t, s)"),
    Step("inverse_relation", "∀x (A(x) → ∀y (R(x, y) → G(y)))", "A(t); R(t, s)"),
    Step("inverse_relation", "∀x (∃y (R(y, x) ∧ G(y)) → G(x))", "G(u); R(t, s); R(u, t)", 2),
    Step("some", "∃x A(x) → G(s)", "A(t)"),
    Step("some", "∃x (A(x) ∧ B(x)) → G(s)", "A(t); B(t)"),
    Step("some", "∀x (A(x) ∧ ∃y R(x, y) → G(x))", "A(s); R(s, t)"),
    Step("some", "∃x (M(x) ∧ N(x)); ∃x N(x) ∧ A(s) → G(s)"),
    Step(
        "some",
        "∃y (R(s, y) ∧ M(y)); ∀x (M(x) → N(x)); ∀x (A(x) ∧ ∃y (R(x, y) ∧ N(y)) → G(x))",
    ),
)

# These near misses spoil one need of a sound step.
SLIPS = ("wrong_sign", "wrong_individual", "missing_guard", "reversed_relation")
# These meet every need, but their premises do not give G(s).
FALLACIES = {
    "affirmed_consequent": (
        Step("modus_ponens", "∀x (G(x) → A(x))"),
        Step("modus_ponens", "G(s) → A(s)"),
        Step("conjunction", "∀x (B(x) ∧ G(x) → A(x))", "A(s); B(s)"),
    ),
    "denied_antecedent": (
        Step("modus_tollens", "∀x (¬A(x) → ¬G(x))"),
        Step("modus_tollens", "∀x (B(x) ∧ ¬A(x) → ¬G(x))", "A(s); B(s)"),
    ),
    "affirmed_disjunct": (
        Step("disjunctive_syllogism", "∀x (A(x) → B(x) ∨ ¬G(x))", "A(s); B(s)"),
        Step("disjunctive_syllogism", "A(s) ∨ ¬G(s)"),
    ),
    "open_case": (
        Step("cases", "∀x (A(x) → M(x) ∨ N(x)); ∀x (M(x) → G(x)); ∀x (N(x) → C(x))"),
        Step("cases", "∀x (A(x) → M(x) ∨ N(x)); ∀x (M(x) ∨ C(x) → G(x))"),
    ),
    "some_for_every": (Step("some", "∃x (A(x) ∧ G(x))"),),
}
MISSES = (*SLIPS, *FALLACIES)

# Once its needs are met, each hypothesis is true exactly if G(s) is. In a quantified one, s stands
# for anyone who is K, and a premise says that someone is.
HYPOTHESES = (
    Step("literal", "G(s)", ""),
    Step("compound", "G(s) ∧ B(s)", "B(s)"),
    Step("compound", "G(s) ∧ B(t)", "B(t)"),
    Step("compound", "G(s) ∨ ¬B(s)", "B(s)"),
    Step("compound", "G(s) ⊕ ¬B(s)", "B(s)"),
    Step("compound", "B(s) → G(s)", "B(s)"),
    Step("compound", "B(t) → G(s)", "B(t)"),
    Step("compound", "B(s) ↔ G(s)", "B(s)"),
    Step("universal", "∀x (K(x) → G(x))", ""),
    Step("existential", "∃x (K(x) ∧ G(x))", ""),
)

# How facts are stated. A form's number below, plus the count of denied properties, is its place.
FACTS = (
    "A(s)",
    "¬A(s)",
    "∀x (K(x) → A(x))",
    "∀x (K(x) → ¬A(x))",
    "R(s, t)",
    "∀x (K(x) → R(x, t))",
    "∀x (K(x) → R(s, x))",
    "K(s)",
    "∃x K(x)",
    "A(s) ∧ B(s)",
    "A(s) ∧ ¬B(s)",
    "¬(A(s) ∨ B(s))",
    "A(s) ∧ B(s) ∧ C(s)",
    "A(s) ∧ B(s) ∧ ¬C(s)",
    "A(s) ∧ ¬(B(s) ∨ C(s))",
)
FACT, FACT_OF_EVERY, LINK, LINK_FROM_EVERY, LINK_TO_EVERY = 0, 2, 4, 5, 6
SOMEONE_IS_IN_SCOPE, TWO_FACTS, THREE_FACTS = 7, 9, 12
