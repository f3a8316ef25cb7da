"""Typed formulas and TPTP give the formula that was meant, or a message. --slow tries far more."""

import re

import pytest
from formula_cases import ARITIES, random_tree, text_of
from hypothesis import given, settings
from hypothesis import strategies as st

from logicgen.errors import UsageError
from logicgen.logic.formulas.syntax import check_problem, parse_formula, parse_problem
from logicgen.logic.formulas.tptp import read_tptp
from logicgen.rows.formula_trees import read

TYPED = {
    "¬": ["¬", "~", "!", "not ", "NOT "],
    "∧": ["∧", "&", "&&", "/\\", "and"],
    "∨": ["∨", "|", "||", "\\/", "Or"],
    "⊕": ["⊕", "⊻", "xor"],
    "→": ["→", "->", "=>", "⊃", "implies"],
    "↔": ["↔", "<->", "<=>", "≡", "iff"],
    "⊤": ["⊤", "true"],
    "⊥": ["⊥", "False"],
    "=": ["=", "=="],
    "∀": ["∀{} {}", "forall {} {}", "(∀{}) {}", "(all {}. {})", "[∀{}: {}]"],
    "∃": ["∃{} {}", "exists {} {}", "(∃{}) {}", "(some {}. {})"],
}
FOF = {"∧": "&", "∨": "|", "⊕": "<~>", "→": "=>", "↔": "<=>", "⊤": "$true", "⊥": "$false"}
STRAYS = [
    *"()[]{},.:!?'\"\\%=≠~&|$_-²é\u0301\0\n ∀∃⊤xX",
    *["<=", "~|", "!=", "∃!", "∃≥", ">=2", "9" * 12, "/*", "*/", "'{d800}'", "'{2200}'", "''", ""],
    *["all", "not", "true", "forall", "w1", "fof(", ").", "conjecture", "'the end'", "x.y", "3.5"],
]


def typed(tree, rng):
    kind, *parts = tree
    if kind in ARITIES:
        return text_of(tree)
    if kind[0] in "∀∃":
        counting = [f"{kind}{{}} {{}}", kind.replace("∃", "exists").replace("≥", ">=") + "{} {}"]
        return rng.choice(TYPED.get(kind, counting)).format(parts[0], typed(parts[1], rng))
    sign = rng.choice(TYPED[kind])
    if kind in "=⊤⊥":
        return f" {sign} ".join(parts) or sign
    inner = [typed(part, rng) for part in parts]
    return sign + inner[0] if kind == "¬" else f"({f' {sign} '.join(inner)})"


def fof(tree, rng):
    kind, *parts = tree
    gap = rng.choice(["", " ", "\n", " /* ). */ ", " % it's\n"])
    if kind in (*ARITIES, "="):
        terms = [p.upper() if p in "xyz" else rng.choice([p, f"'{p}'"]) for p in parts]
        return " = ".join(terms) if kind == "=" else kind + f"({','.join(terms)})" * bool(terms)
    if kind[0] in "∀∃":
        return f"{'!' if kind == '∀' else '?'}{gap}[{parts[0].upper()}]: {fof(parts[1], rng)}"
    inner = [fof(part, rng) for part in parts]
    if kind == "→" and rng.random() < 0.5:
        return f"({inner[1]} <= {inner[0]})"
    return (
        f"~{gap}{inner[0]}"
        if kind == "¬"
        else f"({f' {FOF[kind]}{gap} '.join(inner) or FOF[kind]})"
    )


def without_counts(tree):
    kind, *parts = tree
    if kind[0] in "∀∃":
        return kind[0], parts[0], without_counts(parts[1])
    return tree if kind in (*ARITIES, "=") else (kind, *map(without_counts, parts))


NOTATIONS = {
    "typed": (lambda tree: tree, typed, lambda text: parse_problem([text])),
    "TPTP": (without_counts, lambda *given: f"fof(a, conjecture, {fof(*given)}).", read_tptp),
}


@pytest.mark.parametrize("notation", NOTATIONS)
def test_a_formula_is_read_as_meant_and_after_edits_is_sound_or_refused(notation, request):
    restricted, write, parse = NOTATIONS[notation]

    @settings(max_examples=20_000 if request.config.getoption("--slow") else 100)
    @given(st.randoms(use_true_random=True), st.lists(st.sampled_from(STRAYS), max_size=3))
    def check(rng, strays):
        tree = restricted(random_tree(rng, 3, ["ann", "bo"], is_rich=True))
        text = write(tree, rng)
        try:
            assert parse(text) == check_problem([parse_formula(text_of(tree))], ["It"])
        except UsageError as error:
            assert notation == "typed" and "binds nothing" in str(error)
        pieces = re.findall(r"\w+|\W", text)
        for stray in strays:
            at = rng.randint(0, len(pieces))
            pieces[at : at + rng.randint(0, 2)] = [stray]
        try:
            formulas = parse("".join(pieces))
        except UsageError as error:
            assert re.match(r"The hypothesis |statement \d", str(error))
        else:
            for formula in formulas:
                assert parse_formula(str(formula)) == formula and read(str(formula))

    check()
