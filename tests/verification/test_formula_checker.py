"""The checker's grounding and forward reasoning, against slow and obvious definitions."""

import contextlib
import itertools
import operator
import random
from collections import Counter

import pytest
from formula_cases import random_problem, stored_problem, text_of
from hypothesis import given, settings
from hypothesis import strategies as st

import logicgen
from logicgen.rows.formula_checks import check_formulas, countermodel_fault
from logicgen.rows.formula_judge import FormulaJudge, Solvers
from logicgen.rows.formula_trees import deny, put, read
from logicgen.rows.formula_worlds import CannotTellError
from logicgen.strategies.rules.chaining import Chain, Trio
from logicgen.verification.languages import entailment_language
from logicgen.wording.formulas.wording import load_formula_wording

ATOMS = ["p(a)", "p(b)", "q(a)", "q(b)", "r(a, a)", "r(a, b)", "r(b, a)", "r(b, b)"]
QUANTIFIERS = ["∀x ", "∃x ", "∃≥2 x ", "∃≤1 x ", "∃=2 x ", "∃≥3 x ", "∃≤0 x "]
FORMULAS = st.recursive(
    st.sampled_from([*ATOMS, "p(x)", "q(x)", "r(x, a)", "r(x, x)", "x = a", "x ≠ b", "⊤", "⊥"]),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("∧∨→↔⊕"), part)
        | st.builds("{}({})".format, st.sampled_from(["¬", *QUANTIFIERS]), part)
    ),
    max_leaves=14,
)


def holds(tree, true, domain):
    """The meaning of a formula in a world of different individuals."""
    if tree[0] == "atom":
        return tree in true or tree[1:] == ("=", *tree[2:3] * 2)
    if tree[0][0] in "∀∃":
        count = sum(holds(put(tree[2], {tree[1]: name}), true, domain) for name in domain)
        bound = {"∀": f"={len(domain)}", "∃": "≥1"}.get(tree[0], tree[0][1:])
        return {"=": operator.eq, "≥": operator.ge, "≤": operator.le}[bound[0]](
            count, int(bound[1])
        )
    values = [holds(part, true, domain) for part in tree[1:]]
    by_operator = {"∧": all(values), "∨": any(values), "¬": values == [False]}
    by_operator |= {"→": values != [True, False], "⊕": sum(values) == 1, "↔": sum(values) != 1}
    return by_operator[tree[0]]


@settings(max_examples=200)
@given(
    FORMULAS,
    st.sampled_from(QUANTIFIERS),
    st.sets(st.sampled_from([*ATOMS, "p(c)", "p(d)", "q(c)", "r(c, a)", "r(d, d)"])),
    st.sampled_from(["ab", "abc", "abcd"]),
)
def test_a_model_passes_exactly_if_the_formula_is_true_in_it(body, quantifier, atoms, domain):
    atoms = [atom for atom in atoms if {*read(atom)[2:]} <= {*domain}]
    known, tree = read(" ∨ ".join([*ATOMS, "¬p(a)"])), read(f"{quantifier}({body})")
    for each in (tree, deny(tree)):
        judge = FormulaJudge([known, each])
        fault = countermodel_fault(judge, judge.formulas, atoms, domain)
        assert (fault is None) == holds(each, set(map(read, atoms)), domain)


def test_a_model_that_needs_many_individuals_is_found_though_a_small_world_is_hard_to_refute():
    """Among 15 named individuals, the 20 kinds are pigeons with too few holes."""
    kinds, names = [f"k{n}" for n in range(20)], [f"n{n}" for n in range(15)]
    texts = [f"∃x {kind}(x)" for kind in kinds] + [f"named({name})" for name in names]
    texts += [f"∀x ¬({a}(x) ∧ {b}(x))" for a, b in itertools.combinations(kinds, 2)]
    assert FormulaJudge(list(map(read, texts))).satisfiable(range(len(texts)))


def row_of(*texts):
    solution = logicgen.solve(list(texts[:-1]), texts[-1])
    row = vars(solution) | {"label": int(solution.entailed)}
    return row | {"premise_formulas": list(texts[:-1]), "hypothesis_formula": texts[-1]}


RULES = ["∀x (p(x) → q(x))", "∀x (q(x) → r(x))", "∀x (s(x) → ¬r(x))", "∀x (t(x) → s(x))"]


@pytest.mark.parametrize("more", [[], ["∃≤1 x t(x)"], ["∀x ∃y boss(y, x)"]])
@pytest.mark.parametrize(
    ("sound", "change", "column"),
    [
        # The solver still holds a premise that the forged row has dropped.
        (["p(b)", "u(b)", "r(b)"], {"premise_formulas": ["t(b)", "u(b)"]}, "proof"),
        (["p(b) ∧ u(b)", "s(b)"], {"premise_formulas": ["u(b)"]}, "verdict"),
        # The name a takes the place that b had, so the shared premise about b must move.
        (
            ["p(b) ∧ u(b)", "u(c)", "s(b)"],
            {"premise_formulas": ["p(b) ∧ u(b)", "u(a)"], "hypothesis_formula": "s(a)"}
            | {"individuals": ["b", "a"]},
            "verdict",
        ),
        # A world that was a model for the last row, and an atom that only the last row knew.
        (["u(b)", "p(b)"], {"premise_formulas": ["u(b) ∧ q(b)"]}, "countermodel_atoms"),
        (["u(b)", "p(b)"], {"premise_formulas": ["¬t(b)"]}, "countermodel_atoms"),
    ],
)
def test_a_forged_row_gains_nothing_from_the_solver_of_the_row_before(more, sound, change, column):
    solvers, row = Solvers(), row_of(*RULES, *more, *sound)
    assert not list(check_formulas(row, solvers, pytest.fail))
    before = list(solvers.by_size.values())
    forged = row | change | {"premise_formulas": [*RULES, *more, *change["premise_formulas"]]}
    faults = list(check_formulas(forged, solvers, pytest.fail))
    assert before[0] in solvers.by_size.values()
    assert column in dict(faults) and faults == list(check_formulas(forged))


@pytest.mark.parametrize("is_rich", [False, True])
def test_solvers_that_are_kept_answer_as_new_ones_do(is_rich):
    def answer(judge):
        with contextlib.suppress(CannotTellError):
            return judge.satisfiable(range(len(judge.formulas)))

    rng, solvers, lines, answers = random.Random(0), Solvers(), [], Counter()
    for _ in range(150):
        new = stored_problem([text_of(random_problem(rng, is_rich=is_rich)[0])])
        lines = [*lines[-3:], read(str(new[0]))]
        found = answer(FormulaJudge(lines, solvers))
        assert found == answer(FormulaJudge(lines))
        answers[found] += 1
    assert min(answers[True], answers[False]) > 5


@pytest.mark.parametrize("pack", ["english", "everyday"])
def test_a_forged_sentence_is_found_after_a_sound_one_with_the_same_words_or_formula(pack):
    checker = entailment_language(load_formula_wording(pack, ["people", "machines"]))
    sentence, formula = "Every baker is tall.", "∀x (baker(x) → tall(x))"
    assert checker.text_fault(sentence, formula, "people") is None
    assert checker.text_fault(sentence, formula, "machines")
    assert checker.text_fault(sentence, "∀x (tall(x) → baker(x))", "people")
    assert checker.text_fault(sentence, "∀x (baker(x) → calm(x))", "people")
    assert checker.text_fault("Every baker is calm.", formula, "people")


def test_a_formula_too_large_to_multiply_out_is_still_decided():
    names = [f"p{number}" for number in range(41)]
    parity, all_true = read(" ⊕ ".join(names)), read(" ∧ ".join(names))
    judge = FormulaJudge([parity, deny(parity), all_true])
    assert judge.satisfiable([0, 2]) and not judge.satisfiable([1, 2])


def test_too_few_individuals_cannot_make_a_row_look_entailed():
    row = row_of("∃x p(x)", "p(a)")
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
