"""A strategy of small nested formulas, which is not installed. It draws all four verdicts."""

from dataclasses import dataclass

import pyarrow as pa

from logicgen.strategies import Column, Problem, from_function, option

FORMULAS = (
    "p(a)",
    "¬p(a)",
    "q(b) ⊕ p(a)",
    "r(a, b)",
    "∀x (p(x) → q(x))",
    "∀x (q(x) ↔ ¬s(x))",
    "∀x ∀y (r(x, y) → s(y))",
    "∃x ¬q(x)",
    "∃x (s(x) ∧ ¬p(x))",
    "∃x s(x)",
    "p(a) ∨ ¬p(a)",
)


@dataclass(frozen=True)
class Options:
    most: int = option(4, "The most premises.", least=1, most=9)


def draw(rng, options, vocab_size):
    hypothesis, *premises = rng.sample(FORMULAS, 1 + rng.between(1, options.most))
    columns = {"quantified": "x" in hypothesis, "serial": rng.between(0, 10**6)}
    return Problem(premises, hypothesis, columns=columns)


COLUMNS = (
    Column("quantified", pa.bool_(), "Whether the hypothesis is."),
    Column("serial", pa.int32(), "A number with too many values to group by."),
)
STRATEGY = from_function(draw, name="nested", summary="Formulas.", options=Options, columns=COLUMNS)

RICH = (
    "p(a)",
    "¬p(b)",
    "a = b",
    "a ≠ b",
    "∃≥2 x p(x)",
    "∃≥3 x (p(x) ∧ q(x))",
    "∃≤1 x p(x)",
    "∃=2 x q(x)",
    "∀x (q(x) ↔ x = a)",
    "∀x (p(x) → q(x))",
    "∀x (p(x) → ∃y r(x, y))",
    "∃x (x ≠ a ∧ r(a, x))",
    "q(a) → ⊥",
    "⊤",
)
ENDLESS = ("∀x ∃y r(x, y)", "∀x ¬r(x, x)", "∀x ∀y ∀z (r(x, y) ∧ r(y, z) → r(x, z))")
"""These have only infinite models."""


def draw_rich(rng, options, vocab_size):
    hypothesis, *premises = rng.sample(RICH, rng.between(3, 5))
    return Problem(premises, hypothesis)


RICH_STRATEGY = from_function(draw_rich, name="rich", summary="Equality and counting.")
