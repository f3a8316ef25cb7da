"""Reading a formula by its shape gives what the parser gives."""

import pytest

from logicgen.errors import UsageError
from logicgen.logic.formulas.shapes import read_shaped, shaped
from logicgen.logic.formulas.syntax import parse_formula


@pytest.mark.parametrize(
    "text",
    [
        "∀x (tall(x) → ¬calm(x))",
        "∀x (tall(x) → ¬tall(x))",
        "∀x (∃y (likes(y, x) ∧ calm(y)) → likes(x, ann) ⊕ rain)",
        "∃≥2 x (tall(x) ∧ x ≠ ann) ↔ ann = bob",
        "ann(ann) ∨ p(a)",
        "∀x4 tall(x4) ∧ calm(x4)",
        "∀who tall(who)",
        "gate-4(st.louis) ∨ café(o'hara) ∨ ⊤",
        "forall x. tall(x) -> calm(x)",
    ],
)
def test_a_formula_read_by_its_shape_is_the_parsed_one(text):
    read, parsed = read_shaped(text), shaped(parse_formula(text))
    assert (read.formula, read.names) == (parse_formula(text), parsed.names)
    assert read.shape.formula == parsed.shape.formula


@pytest.mark.parametrize("text", ["tall(ann", "tall(#)", "#(ann)", "tall calm", ""])
def test_a_damaged_formula_is_refused_in_its_own_words(text):
    read_shaped("tall(ann)")
    with pytest.raises(UsageError, match="syntax error") as error:
        read_shaped(text)
    assert text in str(error.value)
