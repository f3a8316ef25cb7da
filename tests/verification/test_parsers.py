"""The checker's parsers give the builder's tree or a finding, for any text. --slow runs more."""

import itertools
import re
import sys

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import logicgen
from logicgen.logic.formulas import tree as built_trees
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.puzzles.solve import solve_puzzle
from logicgen.rows import puzzle_formulas
from logicgen.rows.formula_checks import check_formulas
from logicgen.rows.formula_shapes import formula_of
from logicgen.rows.formula_trees import deny, read
from logicgen.rows.puzzle_checks import solutions
from logicgen.verification.shard_rows import installed_strategies, language_of

EXAMPLES = settings(max_examples=2000 if "--slow" in sys.argv else 60)
STRAYS = [*"(){},.#=≠≥≤∈⊆<+¬∧∨⊕→↔∀∃⊤⊥ '-_0²é\n", "..", "x", "7", "100", "9" * 10, "next(", ""]


def texts(leaves, *forms):
    """Formulas with and without brackets, so that the rules of binding are tried too."""
    joined = [f"{{}} {sign} {{}}" for sign in "∧∨⊕→↔"]
    patterns = st.sampled_from([*joined, *(f"({each})" for each in joined), "¬{}", "({})", *forms])
    return st.recursive(
        st.sampled_from(leaves),
        lambda part: st.builds(str.format, patterns, part, part),
        max_leaves=6,
    )


@st.composite
def edited(draw, sound):
    pieces = re.findall(r"\w+|\W", draw(sound))
    for _ in range(draw(st.integers(0, 2))):
        at = draw(st.integers(0, len(pieces)))
        pieces[at : at + draw(st.integers(0, 2))] = [draw(st.sampled_from(STRAYS))]
    return "".join(pieces)


FORMULAS = edited(
    texts(
        ["p", "q(a)", "q(x)", "r(x, o'neil)", "r(st.louis, gate-4)", "x = a", "a ≠ é", "⊤", "⊥"],
        *("∀x {}", "∃x {}", "∃≥2 x {}", "∃≤10 x {}", "∃=0 x {}"),
    )
)
HUGE = [
    "(" * 5000 + "p" + ")" * 5000,
    "¬" * 5000 + "p",
    "¬p → " * 400 + "p",
    "∃≥999999999 x q(x)",
    "∃≥" + "9" * 5000 + " x q(x)",
    "".join(f"∀x{n} " for n in range(40)) + "q(x0)",
]


def as_checked(formula):
    """The builder's tree in the checker's notation."""
    parts = list(map(as_checked, formula.parts))
    if formula.operator == built_trees.ATOM:
        return "atom", formula.name, *formula.terms
    if built_trees.is_quantified(formula):
        return formula.operator, formula.name, *parts
    return deny(*parts) if formula.operator == built_trees.NOT else (formula.operator, *parts)


def attempt(parse, text, error=ValueError):
    try:
        return parse(text)
    except error:
        return None


@EXAMPLES
@given(FORMULAS)
@example("p ∧ ⊤")
def test_a_formula_has_the_builders_tree_or_is_refused(text):
    tree, shaped = attempt(read, text), attempt(formula_of, text)
    assert shaped is None or shaped.tree() == tree
    if theirs := attempt(parse_formula, text, logicgen.UsageError):
        assert tree in (None, as_checked(theirs))
        assert read(str(theirs)) == formula_of(str(theirs)).tree() == as_checked(theirs)


@pytest.fixture(scope="module")
def sound_rows():
    premises = ["∃x q(x)", "∀x (q(x) → p)"]
    found = [(each, logicgen.solve(premises, each)) for each in ("p", "q(a)")]
    return [
        vars(solution)
        | {"label": int(solution.entailed), "premise_formulas": premises}
        | {"hypothesis_formula": hypothesis}
        for hypothesis, solution in found
    ]


def faults_with(text, rows):
    """The faulty columns, with the text as a premise, as a step of a proof, and as a true atom."""
    proved, refuted = rows
    steps = [[{"clause": [text], "uses": uses}, *proved["proof"]] for uses in ([], [1])]
    forged = [row | {"premise_formulas": [text, row["premise_formulas"][1]]} for row in rows]
    forged += [proved | {"proof": each} for each in steps]
    forged.append(refuted | {"countermodel_atoms": [text]})
    return [dict(check_formulas(row, unchecked=str)) for row in forged]


@EXAMPLES
@given(FORMULAS)
def test_a_row_with_any_text_for_a_formula_gets_findings_and_no_error(sound_rows, text):
    faults = faults_with(text, sound_rows)
    assert all(faults) or attempt(read, text)


@pytest.mark.parametrize("text", HUGE, ids=lambda text: text[:12])
def test_a_huge_formula_is_a_finding(sound_rows, text, monkeypatch):
    monkeypatch.setattr("logicgen.rows.formula_checks.MOST_WORK", 1000)
    assert all(faults_with(text, sound_rows))


RULES = ["{a, b, O'Neil} = 1..3", "{é} ⊆ 0..1"]
CLUES = texts(
    ["Ada", "Bo", "a = 2", "a ≠ b", "a < é", "a + 1 = b", "next(a, b)", "between(a, b, é)", "⊤"],
    *("#({}, {}) = 1", "#({}) ≥ 1", "#({}, {}) ∈ {{0, 2}}", "#({}, {}) ≠ 2", "#({}, {}) ≤ 0"),
)
PUZZLE_FORMULAS = edited(CLUES | st.sampled_from([*RULES, "{a, c} ⊆ 2..4", "{c, d} = 0..1"]))


def models(formulas):
    """By the checker's trees alone."""
    trees = list(map(puzzle_formulas.read, formulas))
    unknowns = puzzle_formulas.unknowns_in(trees)
    for values in itertools.product(*(each or (0, 1) for each in unknowns.values())):
        given = dict(zip(unknowns, values, strict=True))
        if all(puzzle_formulas.holds(tree, given) for tree in trees):
            yield {f"{n} = {v}" if unknowns[n] else n for n, v in given.items() if v or unknowns[n]}


@EXAMPLES
@given(PUZZLE_FORMULAS)
@example("{c, c} = 0..1")
def test_a_puzzles_formula_has_the_builders_meaning_or_is_refused(text):
    """The builder lists only two solutions, so it is also asked about each of a few in turn."""
    formulas = [*RULES, text]
    theirs = attempt(solve_puzzle, formulas, logicgen.UsageError)
    ours = attempt(lambda each: list(models(each)), formulas)
    if ours is None:
        assert theirs is None
        return
    assert sorted(map(sorted, solutions(formulas, 999))) == sorted(map(sorted, ours))
    if theirs is not None:
        assert len(theirs[0]) == min(2, len(ours)) and all({*each} in ours for each in theirs[0])
        assert all(solve_puzzle([*formulas, *sorted(each)])[0] for each in ours[::3])


@pytest.fixture(scope="module")
def puzzle_faults(small_grid):
    """The checks that a grid fails, with some text as its last formula."""
    manifest, sound = small_grid.manifest, small_grid.read("test").to_pylist()[0]
    language = language_of(manifest.wording, installed_strategies(manifest))

    def faults(text):
        row = sound | {"premise_formulas": [*sound["premise_formulas"][:-1], text]}
        language.keys(pa.RecordBatch.from_pylist([row], manifest.schema), False)
        return dict(language.check(row)).keys()

    return faults


@EXAMPLES
@given(PUZZLE_FORMULAS)
def test_a_puzzle_with_any_text_for_a_clue_gets_findings_and_no_error(puzzle_faults, text):
    assert puzzle_faults(text) & {"premise_formulas", "text"}


@pytest.mark.parametrize(
    "text",
    [*HUGE[:2], " ∨ ".join("p" * 5000), "{c} ⊆ 0..999999999", "c = " + "9" * 5000],
    ids=lambda text: text[:12],
)
def test_a_huge_formula_in_a_puzzle_is_a_finding(puzzle_faults, text):
    assert "premise_formulas" in puzzle_faults(text)
