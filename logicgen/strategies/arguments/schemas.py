"""What arguments are made of: valid steps, pairs of hypotheses, idle premises and themes.

A capital stands for a predicate or for its negation, and a, b, c and o for individuals. A letter
that is not yet bound gets a new predicate, except that N and O get ones that the problem already
has. P and Q are never negated when they are new, and R and S are relations. The letter o is a
bystander. Each line starts with its weight, and its ∧, ∨, ⊕ and ↔ are also used in the other order.
"""

from typing import Literal, NamedTuple, get_args

Construct = Literal[
    "syllogisms",
    "rules",
    "conditionals",
    "only",
    "unless",
    "or",
    "neither",
    "relations",
    "nested",
    "counts",
    "identity",
]
CONSTRUCTS: tuple[Construct, ...] = get_args(Construct)

_COUNTING_STEPS = """
    2 ∃≥{more} x (A(x) ∧ B(x)) ⊢ ∃≥{n} x (A(x) ∧ B(x))
    2 ∃={n} x (A(x) ∧ B(x)) ⊢ ∃≥{n} x (A(x) ∧ B(x))
    4 ∃≥{n} x (A(x) ∧ P(x)); ∀x (P(x) → B(x)) ⊢ ∃≥{n} x (A(x) ∧ B(x))
    3 ∃≥{n} x A(x); ∀x (A(x) → B(x)) ⊢ ∃≥{n} x (A(x) ∧ B(x))
    2 ∃≤{fewer} x A(x) ⊢ ∃≤{fewer} x (A(x) ∧ B(x))
    2 ∃={fewer} x (A(x) ∧ B(x)) ⊢ ∃≤{fewer} x (A(x) ∧ B(x))
    6 ∃≤{fewer} x (P(x) ∧ B(x)); ∀x (A(x) → P(x)) ⊢ ∃≤{fewer} x (A(x) ∧ B(x))
"""

STEPS = """
    40 ∀x (F(x) → G(x)); F(a) ⊢ G(a)
    22 ∀x (¬G(x) → F(x)); ¬F(a) ⊢ G(a)
    12 ∀x (F(x) ∧ H(x) → G(x)); F(a); H(a) ⊢ G(a)
    3 ∀x (F(x) ∧ H(x) → G(x)); F(a) ∧ H(a) ⊢ G(a)
    5 G(a) ∧ F(a) ⊢ G(a)
    1 G(a) ∧ G(b) ⊢ G(a)
    1 ∀x G(x) ⊢ G(a)
    10 F(a) → G(a); F(a) ⊢ G(a)
    8 ¬G(a) → F(a); ¬F(a) ⊢ G(a)
    3 F(b) → G(a); F(b) ⊢ G(a)
    2 ¬G(a) → F(b); ¬F(b) ⊢ G(a)
    1 F(a) ↔ G(a); F(a) ⊢ G(a)
    2 F(a) ∧ H(a) → G(a); F(a); H(a) ⊢ G(a)
    1 ¬P(a) → G(a); ¬P(a) ⊢ G(a)
    1 ∀x (¬P(x) → G(x)); ¬P(a) ⊢ G(a)
    6 F(a) ∨ G(a); ¬F(a) ⊢ G(a)
    1 F(b) ∨ G(a); ¬F(b) ⊢ G(a)
    1 G(b) ∨ G(a); ¬G(b) ⊢ G(a)
    3 F(a) ⊕ G(a); ¬F(a) ⊢ G(a)
    4 F(a) ⊕ ¬G(a); F(a) ⊢ G(a)
    2 ∀x (F(x) ∨ G(x)); ¬F(a) ⊢ G(a)
    3 ∀x (F(x) → G(x) ∨ H(x)); F(a); ¬H(a) ⊢ G(a)
    2 ∀x (F(x) → ¬G(x) ⊕ H(x)); F(a); H(a) ⊢ G(a)
    2 F(a) ∨ H(a); ∀x (F(x) → G(x)); ∀x (H(x) → G(x)) ⊢ G(a)
    2 F(a) ∨ G(a); ∀x (F(x) → G(x)) ⊢ G(a)
    1 F(a) ⊕ G(a); ∀x (F(x) → G(x)) ⊢ G(a)
    2 F(a) ⊕ ¬G(a); ∀x (¬G(x) → F(x)) ⊢ G(a)
    2 ¬G(a) → F(a); ∀x (F(x) → G(x)) ⊢ G(a)
    2 F(a) → G(a) ∧ H(a); F(a) ⊢ G(a)
    2 F(a) ∨ H(a) → G(a); F(a) ⊢ G(a)
    1 F(a) ∨ H(a); ∀x (F(x) ∨ H(x) → G(x)) ⊢ G(a)
    2 ¬P(a) ∧ G(a) ⊢ G(a)
    1 ∀x (¬P(x) ∧ ¬Q(x) → G(x)); ¬P(a) ∧ ¬Q(a) ⊢ G(a)
    1 ∀x (F(x) → ¬P(x) ∧ G(x)); F(a) ⊢ G(a)
    6 ∀x (R(x, b) → G(x)); R(a, b) ⊢ G(a)
    3 ∀x (R(b, x) → G(x)); R(b, a) ⊢ G(a)
    2 ∀x (F(x) ∧ R(x, b) → G(x)); F(a); R(a, b) ⊢ G(a)
    1 R(a, b) → G(a); R(a, b) ⊢ G(a)
    2 ∀x (∃y (P(y) ∧ R(x, y)) → G(x)); ∃x (P(x) ∧ R(a, x)) ⊢ G(a)
    1 ∀x (∃y (P(y) ∧ R(y, x)) → G(x)); ∃x (P(x) ∧ R(x, a)) ⊢ G(a)
    1 G(b); a = b ⊢ G(a)
    1 ∀x (G(x) ↔ x = a) ⊢ G(a)
    8 ∀x (¬G(x) ↔ x = b); a ≠ b ⊢ G(a)
    3 ∀x (P(x) ∧ x ≠ b → G(x)); P(a); a ≠ b ⊢ G(a)

    6 A(a); B(a) ⊢ A(a) ∧ B(a)
    4 ∀x (F(x) → A(x) ∧ B(x)); F(a) ⊢ A(a) ∧ B(a)
    2 F(a) → A(a) ∧ B(a); F(a) ⊢ A(a) ∧ B(a)
    4 A(a); ∀x (A(x) → B(x)) ⊢ A(a) ∧ B(a)
    3 F(a) ∧ B(a); ∀x (F(x) → A(x)) ⊢ A(a) ∧ B(a)
    3 ∀x (¬A(x) ∨ ¬B(x) → F(x)); ¬F(a) ⊢ A(a) ∧ B(a)
    1 B(a) ∧ A(a) ⊢ A(a) ∧ B(a)
    6 A(a) ⊢ A(a) ∨ B(a)
    2 A(a) ⊕ B(a) ⊢ A(a) ∨ B(a)
    1 ∀x (A(x) ∨ B(x)) ⊢ A(a) ∨ B(a)
    1 ¬A(a) → B(a) ⊢ A(a) ∨ B(a)
    9 F(a) ∨ B(a); ∀x (F(x) → A(x)) ⊢ A(a) ∨ B(a)
    4 ∀x (F(x) → A(x) ∨ B(x)); F(a) ⊢ A(a) ∨ B(a)
    2 F(a) → A(a) ∨ B(a); F(a) ⊢ A(a) ∨ B(a)
    2 ∀x (¬A(x) ∧ ¬B(x) → F(x)); ¬F(a) ⊢ A(a) ∨ B(a)
    4 A(a); ¬B(a) ⊢ A(a) ⊕ B(a)
    2 A(a) ∧ ¬B(a) ⊢ A(a) ⊕ B(a)
    2 ∀x (F(x) → A(x) ⊕ B(x)); F(a) ⊢ A(a) ⊕ B(a)
    1 ∀x (A(x) ⊕ B(x)) ⊢ A(a) ⊕ B(a)
    1 A(a) → B(a); B(a) → A(a) ⊢ A(a) ↔ B(a)
    1 ∀x (A(x) ↔ B(x)) ⊢ A(a) ↔ B(a)
    2 A(a) ∧ B(a) ⊢ A(a) ↔ B(a)
    4 A(a); B(a) ⊢ A(a) ↔ B(a)
    6 ∀x (A(x) → B(x)) ⊢ A(a) → B(a)
    4 A(a) → F(a); F(a) → B(a) ⊢ A(a) → B(a)
    2 ¬B(a) → ¬A(a) ⊢ A(a) → B(a)
    1 A(a) → B(a) ∧ F(a) ⊢ A(a) → B(a)
    1 A(a) ∨ F(a) → B(a) ⊢ A(a) → B(a)
    1 ¬A(a) ∨ B(a) ⊢ A(a) → B(a)
    1 A(a) ⊕ ¬B(a) ⊢ A(a) → B(a)
    2 ∀x (A(x) ∨ B(x) → G(x)) ⊢ A(a) ∨ B(a) → G(a)
    3 ∀x (A(x) → G(x)); ∀x (B(x) → G(x)) ⊢ A(a) ∨ B(a) → G(a)
    3 ∀x (A(x) → B(x)); ∀x (B(x) → G(x)) ⊢ A(a) ∨ B(a) → G(a)
    2 ∀x (A(x) → B(x) ∧ G(x)) ⊢ A(a) → B(a) ∧ G(a)
    3 ∀x (A(x) → B(x)); ∀x (B(x) → G(x)) ⊢ A(a) → B(a) ∧ G(a)
    2 ∀x (A(x) → B(x)); G(a) ⊢ A(a) → B(a) ∧ G(a)

    20 ∀x (A(x) → F(x)); ∀x (F(x) → B(x)) ⊢ ∀x (A(x) → B(x))
    10 ∀x (A(x) → F(x)); ∀x (¬B(x) → ¬F(x)) ⊢ ∀x (A(x) → B(x))
    5 ∀x (¬F(x) → ¬A(x)); ∀x (¬B(x) → ¬F(x)) ⊢ ∀x (A(x) → B(x))
    3 ∀x (¬B(x) → ¬A(x)) ⊢ ∀x (A(x) → B(x))
    3 ∀x (A(x) → B(x) ∧ F(x)) ⊢ ∀x (A(x) → B(x))
    3 ∀x (A(x) ∨ F(x) → B(x)) ⊢ ∀x (A(x) → B(x))
    1 ∀x (A(x) ↔ B(x)) ⊢ ∀x (A(x) → B(x))
    2 ∀x (A(x) → B(x) ∨ F(x)); ∀x (A(x) → ¬F(x)) ⊢ ∀x (A(x) → B(x))
    1 ∀x (A(x) → R(x, b)); ∀x (R(x, b) → B(x)) ⊢ ∀x (A(x) → B(x))
    3 ∃x (B(x) ∧ A(x)) ⊢ ∃x (A(x) ∧ B(x))
    10 ∃x (A(x) ∧ F(x)); ∀x (F(x) → B(x)) ⊢ ∃x (A(x) ∧ B(x))
    8 ∃x (F(x) ∧ B(x)); ∀x (F(x) → A(x)) ⊢ ∃x (A(x) ∧ B(x))
    8 ∃x (A(x) ∧ F(x)); ∀x (¬B(x) → ¬F(x)) ⊢ ∃x (A(x) ∧ B(x))
    3 ∃x A(x); ∀x (A(x) → B(x)) ⊢ ∃x (A(x) ∧ B(x))
    2 ∃x P(x); ∀x (P(x) → A(x)); ∀x (P(x) → B(x)) ⊢ ∃x (A(x) ∧ B(x))
    10 A(a); B(a) ⊢ ∃x (A(x) ∧ B(x))
    6 A(a) ∧ B(a) ⊢ ∃x (A(x) ∧ B(x))

    6 ∀x (F(x) → R(x, b)); F(a) ⊢ R(a, b)
    3 ∀x (F(x) → R(a, x)); F(b) ⊢ R(a, b)
    5 ∀x (S(x, c) → R(x, b)); S(a, c) ⊢ R(a, b)
    1 F(a) → R(a, b); F(a) ⊢ R(a, b)
    1 ∀x ∀y (S(x, y) → R(x, y)); S(a, b) ⊢ R(a, b)
    1 ∀x ∀y (S(x, y) → R(y, x)); S(b, a) ⊢ R(a, b)
    1 ∀x (P(x) → ∀y (Q(y) → R(x, y))); P(a); Q(b) ⊢ R(a, b)
    2 A(b); R(a, b) ⊢ ∃x (A(x) ∧ R(a, x))
    2 A(b); R(b, a) ⊢ ∃x (A(x) ∧ R(x, a))
    2 ∃x (P(x) ∧ R(a, x)); ∀x (P(x) → A(x)) ⊢ ∃x (A(x) ∧ R(a, x))
    2 ∃x (P(x) ∧ R(x, a)); ∀x (P(x) → A(x)) ⊢ ∃x (A(x) ∧ R(x, a))
    2 ∀x (P(x) → ∃y (A(y) ∧ R(x, y))); P(a) ⊢ ∃x (A(x) ∧ R(a, x))
    2 ∀x (A(x) → P(x)); ∀x (P(x) → R(a, x)) ⊢ ∀x (A(x) → R(a, x))
    1 ∀x (P(x) → ∀y (A(y) → R(x, y))); P(a) ⊢ ∀x (A(x) → R(a, x))
    2 ∀x (B(x) → ∀y (A(y) → R(y, x))) ⊢ ∀x (A(x) → ∀y (B(y) → R(x, y)))
    2 ∀x (A(x) → P(x)); ∀x (P(x) → ∀y (B(y) → R(x, y))) ⊢ ∀x (A(x) → ∀y (B(y) → R(x, y)))
    2 ∀x (B(x) → P(x)); ∀x (A(x) → ∀y (P(y) → R(x, y))) ⊢ ∀x (A(x) → ∀y (B(y) → R(x, y)))
    2 ∃x (B(x) ∧ ∃y (A(y) ∧ R(y, x))) ⊢ ∃x (A(x) ∧ ∃y (B(y) ∧ R(x, y)))
    2 ∀x (P(x) → B(x)); ∃x (A(x) ∧ ∃y (P(y) ∧ R(x, y))) ⊢ ∃x (A(x) ∧ ∃y (B(y) ∧ R(x, y)))
    2 A(a); ∃x (B(x) ∧ R(a, x)) ⊢ ∃x (A(x) ∧ ∃y (B(y) ∧ R(x, y)))
    3 ∃x (B(x) ∧ ∀y (A(y) → R(y, x))) ⊢ ∀x (A(x) → ∃y (B(y) ∧ R(x, y)))
    2 ∀x (A(x) → P(x)); ∀x (P(x) → ∃y (B(y) ∧ R(x, y))) ⊢ ∀x (A(x) → ∃y (B(y) ∧ R(x, y)))
    2 ∀x (P(x) → B(x)); ∀x (A(x) → ∃y (P(y) ∧ R(x, y))) ⊢ ∀x (A(x) → ∃y (B(y) ∧ R(x, y)))
    2 A(a); ∀x (B(x) → R(a, x)) ⊢ ∃x (A(x) ∧ ∀y (B(y) → R(x, y)))
    2 ∀x (B(x) → P(x)); ∃x (A(x) ∧ ∀y (P(y) → R(x, y))) ⊢ ∃x (A(x) ∧ ∀y (B(y) → R(x, y)))

    3 A(b); b ≠ a ⊢ ∃x (x ≠ a ∧ A(x))
    2 ∃x (x ≠ a ∧ P(x)); ∀x (P(x) → A(x)) ⊢ ∃x (x ≠ a ∧ A(x))
    2 ∃x A(x); ¬A(a) ⊢ ∃x (x ≠ a ∧ A(x))
    2 ∀x (P(x) ↔ x = a); ∀x (P(x) ↔ A(x)) ⊢ ∀x (A(x) ↔ x = a)
    3 ∀x (P(x) ↔ x = a); ∀x (A(x) → P(x)); A(a) ⊢ ∀x (A(x) ↔ x = a)
""" + "".join(_COUNTING_STEPS.format(fewer=n - 1, n=n, more=n + 1) for n in (2, 3))
"""An argument grows backwards: a premise is replaced by those of a step that concludes it."""

HYPOTHESES = {
    "fact": "G(a); ¬G(a)",
    "compound": "A(a) ∧ G(a); ¬A(a) ∨ ¬G(a)",
    "exclusive": "A(a) ⊕ G(a); A(a) ↔ G(a)",
    "conditional": "A(a) ∧ ¬G(a); A(a) → G(a)",
    "wide_if": "A(a) ∧ ¬G(a); A(a) ∨ B(a) → G(a)",
    "wide_then": "A(a) ∧ ¬G(a); A(a) → B(a) ∧ G(a)",
    "categorical": "∀x (P(x) → G(x)); ∃x (P(x) ∧ ¬G(x))",
    "contrary": "∀x (P(x) → G(x)); ∀x (P(x) → ¬G(x)); ∃x (P(x) ∧ F(x))",
    "relation": "R(a, b); ¬R(a, b)",
    "object": "∃x (P(x) ∧ R(a, x)); ∀x (P(x) → ¬R(a, x))",
    "each_all": "∀x (P(x) → ∀y (Q(y) → R(x, y))); ∃x (P(x) ∧ ∃y (Q(y) ∧ ¬R(x, y)))",
    "each_some": "∀x (P(x) → ∃y (Q(y) ∧ R(x, y))); ∃x (P(x) ∧ ∀y (Q(y) → ¬R(x, y)))",
    "other": "∃x (x ≠ a ∧ P(x)); ∀x (P(x) ↔ x = a)",
    "count_2": "∃≥2 x (P(x) ∧ Q(x)); ∃≤1 x (P(x) ∧ Q(x))",
    "count_3": "∃≥3 x (P(x) ∧ Q(x)); ∃≤2 x (P(x) ∧ Q(x))",
}
"""Each excludes its partner, given any third sentence, which becomes an idle premise. Either is as
likely to be proved, so neither gives a verdict away."""
LEANINGS = {"compound": 1.9, "conditional": 2.3, "wide_if": 2, "wide_then": 2, "categorical": 1.12}
"""How much more often the first of a pair is drawn, since more of its drafts are dropped."""

IDLE = """
    12 ∀x (O(x) → F(x))
    4 ∀x (F(x) → O(x))
    3 ∀x (O(x) → N(x))
    5 ∀x (O(x) ∧ N(x) → F(x))
    4 ∀x (F(x) ∧ O(x) → N(x))
    5 P(a)
    12 O(o)
    2 P(o)
    1 P(a) ∧ F(a)
    3 ∃x (O(x) ∧ F(x))
    2 F(a) → O(a)
    2 O(a) → F(a)
    1 O(a) → N(a)
    4 O(a) ∨ F(a)
    1 O(a) ⊕ F(a)
    1 O(o) ⊕ N(o)
    2 ∀x (O(x) → F(x) ∨ N(x))
    6 R(a, o)
    8 R(o, b)
    3 ∀x (O(x) → R(x, o))
    3 ∀x (R(x, o) → O(x))
    3 ∀x (S(x, b) → R(x, o))
"""
"""They mention the argument's own predicates, so that a mere mention tells nothing."""


class Theme(NamedTuple):
    """A sort of argument, which always holds its construct."""

    construct: Construct
    shares: tuple[int, ...]
    """Its weight at tier 1, 2 and so on. The last stands for all higher tiers."""
    hypotheses: dict[str, int]
    company: str
    """What else its sentences may have, as `features_of` names it."""
    clutter: tuple[float, float] = (0, 0.27)
    """The part of the range of --distractors that it uses. With none, it has no counterweights."""
    nouns: float = 0.35
    """The share of its predicates that must be nouns."""
    questioned: float = 0.3
    """The share of its edits that are tried on the hypothesis."""


_FACT, _SIMPLE = {"fact": 1}, "names bystanders compound"
_MIXED = {"fact": 14, "compound": 12, "categorical": 3}
_MIXED |= {"conditional": 4, "wide_if": 2, "wide_then": 2}
_ANY = f"{_SIMPLE} conditionals or neither syllogisms"
_CATEGORICAL = {"categorical": 4, "contrary": 1}
_NESTED = {"fact": 2, "object": 3, "each_all": 3}

# The last three need the slow search. With few premises their shapes recur, and are solved once.
THEMES = (
    Theme("syllogisms", (14, 38, 10, 4, 2), _CATEGORICAL, "", (0, 0.13), 0.75, questioned=0.6),
    Theme("rules", (10, 8, 10, 12), _FACT, _SIMPLE, questioned=0.5),
    Theme("rules", (18, 12, 14, 16, 22), _FACT, _SIMPLE, (0.3, 1), questioned=0.5),
    Theme("rules", (17, 15, 24), _MIXED | {"categorical": 10, "exclusive": 18}, _ANY),
    Theme("conditionals", (7, 7, 9), _MIXED, _ANY),
    Theme("only", (2, 2, 2), _MIXED | {"categorical": 10}, _ANY, nouns=0.5),
    Theme("unless", (1, 3, 2), _MIXED, _ANY),
    Theme("or", (9, 11, 18), _MIXED, _ANY),
    Theme("neither", (4, 2, 3), _MIXED, _ANY),
    Theme("relations", (9, 6, 8), {"fact": 2, "relation": 3}, _SIMPLE, (0, 0.8)),
    Theme("nested", (2, 2, 2), _NESTED, "names relations", (0, 0.13), nouns=0.8),
    Theme("nested", (1, 2, 0), {"each_some": 1}, "names relations search", (0, 0), nouns=1),
    Theme("counts", (3, 2, 0), {"count_2": 1, "count_3": 1}, "search", (0, 0), nouns=0.6),
    Theme("identity", (1, 3, 1, 0), {"fact": 2, "other": 1}, "names search", (0, 0), questioned=0),
)
