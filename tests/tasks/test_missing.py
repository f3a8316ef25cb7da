"""The task `missing` accepts each fact that settles the question, and nothing else."""

import itertools
import random
from collections import Counter
from pathlib import Path

import pytest
from formula_cases import random_problem, stored_problem, text_of
from task_cases import credit, posed, problem_of, z3_can_hold

from logicgen.logic.formulas.instances import conjuncts
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tree import ATOM, EQUALS, Formula, is_literal, negated
from logicgen.problem import Problem, uses_identity
from logicgen.wording.formulas.domain import make_domain
from logicgen.words import domain_words

RULES = (
    "∀x (baker(x) ∧ ¬brave(x) → tall(x))",
    "∀x (mentors(dana, x) → baker(x))",
    "∀x (poet(x) → tall(x) ∧ brave(x))",
    "¬brave(olga)",
)


def record_for(problem):
    return {"task": "missing", "answer": "", "problem": problem.to_json()}


def facts_about(problem):
    arities = [*problem.symbols, *[(EQUALS, 2)] * uses_identity(*problem.formulas)]
    for name, arity in arities:
        for terms in itertools.product(problem.individuals, repeat=arity) if arity >= 0 else ():
            yield from (atom := Formula(ATOM, name, terms), negated(atom))


def z3_settles(fact, problem):
    denial = negated(problem.hypothesis)
    return (
        not z3_can_hold([*problem.premises, fact, denial])
        and z3_can_hold([*problem.premises, fact])
        and z3_can_hold([fact, denial])
    )


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Olga is a baker.", 1),
        ("baker(olga)", 1),
        ("**Baker(Olga)**", 1),
        ("`mentors(dana, olga)`", 1),
        (r"$\text{mentors}(\text{dana}, \text{olga})$", 1),
        ("Olga is mentored by Dana", 1),
        ('"Dana mentors Olga."', 1),
        ("The missing fact is that Olga is a baker.", 1),
        ("Olga is a baker (baker(olga))", 1),
        ("baker(olga) (Olga is a baker)", 1),
        ("baker(olga), i.e. Olga is a baker", 1),
        ("Olga is tall", 0),  # It suffices alone.
        ("Olga is a poet", 0),  # It contradicts the premises.
        ("Olga is brave", 0),
        ("Olga mentors Dana", 0),
        ("Olga isn't a baker", 0),
        (r"$\neg baker(olga)$", 0),
        ("Olga is a baker and Dana is a baker", 0),
        ("Olga is a baker or Olga is tall", 0),
        ("Everyone is a baker", 0),
        ("olga = dana", 0),
        ("Olga is a baker (poet(olga))", None),
        ("Olga is a baker. But wait", None),
        ("baker(x)", None),
        ("baker(olga, dana)", None),
        ("pilot(olga)", None),
        ("True", None),
    ],
)
def test_a_fact_is_read_in_english_or_in_symbols(answer, expected):
    record = record_for(problem_of(*RULES, "tall(olga)", domain="people"))
    assert credit(record, answer) == expected


def test_an_identity_is_a_fact_only_in_a_problem_that_has_identity():
    plain = problem_of("tall(dana)", "tall(olga)", domain="people")
    counted = problem_of("tall(dana)", "∃≤3 x poet(x)", "tall(olga)", domain="people")
    assert [credit(record_for(each), "olga = dana") for each in (plain, counted)] == [0, 1]
    assert credit(record_for(counted), "Olga and Dana are the same person") == 1


def test_a_symbol_of_several_words_may_be_spelled_loosely():
    record = record_for(problem_of("∀x (¬data_steward(x) → tall(x))", "tall(ann_lee)"))
    for answer in (
        "~DataSteward(Ann Lee)",
        r"<final_answer>\neg data\_steward(AnnLee)</final_answer>",
    ):
        assert credit(record, answer) == 1


def test_a_name_may_be_its_symbol_in_a_sentence_and_its_words_in_an_atom():
    data = {
        "kind": "individual",
        "adjectives": ["paid"],
        "relations": [["signs", "does not sign", "signed by"]],
        "names": {"it": ["Dr. O'Neil", "Claim 12"]},
    }
    words = domain_words(make_domain("claims", data, built_in=False))
    rule, paid = map(parse_formula, ("∀x (signs(dr_o_neil, x) → paid(x))", "paid(claim_12)"))
    problem = Problem((rule,), paid, (words.sentence(rule),), words.sentence(paid), words)
    answers = ("dr_o_neil signs claim_12", "signs(Dr. O'Neil, Claim 12)", "claim_12 is paid")
    assert [credit(record_for(problem), answer) for answer in answers] == [1, 1, 0]


def test_the_sort_of_a_name_is_not_withheld(built):
    theory = Path(__file__).parents[1] / "scenarios/theories/lending.toml"
    dataset = built("scenarios", theory=theory, context=6, train=0, validation=0, test=60)
    answers = [question.answer for _, question in posed("missing", dataset, 20)]
    assert answers and not any(answer.endswith("is an item") for answer in answers)


def test_a_fact_may_name_someone_new():
    record = record_for(problem_of("∀x (baker(x) → tall(x))", "∃x tall(x)", domain="people"))
    assert [credit(record, each) for each in ("Dana is a baker", "tall(dana)")] == [1, 0]


@pytest.mark.parametrize("is_rich", [False, True])
def test_every_fact_about_a_random_problem_is_graded_as_z3_says(is_rich):
    rng, outcomes = random.Random(1), Counter()
    while outcomes[True] < 5:
        texts = map(text_of, random_problem(rng, 2, is_rich))
        problem = problem_of(*map(str, stored_problem(list(texts))))
        if len(problem.individuals) > 2 or not z3_can_hold(problem.premises):
            continue
        for fact in facts_about(problem):
            outcomes[is_right := z3_settles(fact, problem)] += 1
            assert credit(record_for(problem), fact) == is_right, (problem, fact)
    assert outcomes[False] > outcomes[True]


def test_one_needed_fact_is_withheld_and_the_rest_is_shown_as_it_was(small_trios):
    for problem, question in (asked := posed("missing", small_trios, 5)):
        shown = Problem.from_json(question.columns["problem"])
        (withheld,) = set(problem.premises) - set(shown.premises)
        assert all(map(is_literal, conjuncts(withheld)))
        assert question.shown["premises"] == [
            text
            for text, each in zip(problem.premise_sentences, problem.premises, strict=True)
            if each != withheld
        ]
        assert not shown.solved().is_entailed
    assert len(asked) == 5
