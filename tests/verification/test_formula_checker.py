"""The checker's grounding and forward reasoning, against slow and obvious definitions."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

import logicgen
from logicgen.rows.formula_checks import check_formulas, countermodel_fault
from logicgen.rows.formula_judge import FormulaJudge
from logicgen.rows.formula_trees import deny, evaluate, read
from logicgen.strategies.rules.chaining import Chain, Trio

ATOMS = ["p(a)", "p(b)", "q(a)", "q(b)", "r(a, a)", "r(a, b)", "r(b, a)", "r(b, b)"]
FORMULAS = st.recursive(
    st.sampled_from([*ATOMS, "p(x)", "q(x)", "r(x, a)", "r(x, x)"]),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("∧∨→↔⊕"), part)
        | st.builds("{}({})".format, st.sampled_from(["¬", "∀x ", "∃x "]), part)
    ),
    max_leaves=14,
)


@settings(max_examples=150)
@given(FORMULAS, st.sampled_from("∀∃"), st.sets(st.sampled_from(ATOMS)))
def test_a_model_passes_exactly_if_the_formula_is_true_in_it(body, quantifier, true_atoms):
    known, true = read(" ∨ ".join([*ATOMS, "¬p(a)"])), set(map(read, true_atoms))

    def value(tree):
        return tree in true if tree[0] == "atom" else evaluate(tree, value, "ab")

    tree = read(f"{quantifier}x ({body})")
    for each in (tree, deny(tree)):
        assert (countermodel_fault([known, each], true_atoms, "ab") is None) == value(each)


def test_a_formula_too_large_to_multiply_out_is_still_decided():
    names = [f"p{number}" for number in range(41)]
    parity, all_true = read(" ⊕ ".join(names)), read(" ∧ ".join(names))
    judge = FormulaJudge([parity, deny(parity), all_true])
    assert judge.satisfiable([0, 2]) and not judge.satisfiable([1, 2])


def test_too_few_individuals_cannot_make_a_row_look_entailed():
    premises, hypothesis = ["∃x p(x)"], "p(a)"
    row = vars(logicgen.solve(premises, hypothesis)) | {"label": 0}
    row |= {"premise_formulas": premises, "hypothesis_formula": hypothesis}
    assert dict(check_formulas(row)) == {}
    forged = row | {"individuals": ["a"], "verdict": "entailed", "label": 1}
    assert {"label", "verdict"} <= set(dict(check_formulas(forged)))
    assert set(dict(check_formulas(row | {"individuals": ["a", "anybody"]}))) == {"individuals"}


def rounds_until_known(clauses):
    """For each literal, the first round in which a unit, or both cases of a pair, give it."""
    since = {literal: 0 for clause in clauses if len(clause) == 1 for literal in clause}
    for now in itertools.count(1):
        false = set(map(deny, since))
        rests = [clause - false for clause in clauses if clause.isdisjoint(since)]
        pairs = [tuple(rest) for rest in rests if len(rest) == 2]
        gives = {literal: {literal} for pair in pairs for literal in pair}
        for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
            gives.get(deny(one), set()).add(other)
        new = {literal for rest in rests if len(rest) == 1 for literal in rest}
        new.update(*(gives[one] & gives[other] for one, other in pairs))
        if not new:
            break
        since |= dict.fromkeys(new, now)
    return since


LITERALS = [f"{sign}{name}(a)" for sign in ("", "¬") for name in "pqrst"]


@settings(max_examples=100)
@given(st.lists(st.lists(st.sampled_from(LITERALS), min_size=1, max_size=3), min_size=4))
def test_forward_reasoning_takes_the_rounds_that_its_definition_gives(clauses):
    since = rounds_until_known([frozenset(map(read, clause)) for clause in clauses])
    for goal in LITERALS:
        trio = Trio([{"premise_formulas": map(" ∨ ".join, clauses), "hypothesis_formula": goal}])
        assert Chain(trio, trio.members[0]).depth() == since.get(read(goal))
