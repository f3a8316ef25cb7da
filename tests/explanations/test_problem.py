"""`Problem`, its words, and the readable grounder."""

import dataclasses
import json
import random
from pathlib import Path

import pytest
from explanation_cases import ENGLISH, PAPER, SYMBOLIC, formula_row, nested
from pysat.solvers import Minisat22
from wording_cases import row_of

import logicgen
from logicgen.errors import UsageError
from logicgen.logic.formulas.instances import Grounder, TooLargeError, needs_search
from logicgen.logic.formulas.syntax import parse_formula, parse_problem
from logicgen.logic.formulas.tree import negated
from logicgen.logic.solve import solve_formulas
from logicgen.problem import Problem

RELEASED = Path(__file__).parents[1] / "released" / "0.2.0"


def test_a_problem_comes_back_from_its_json_with_its_words(small_sat, small_trios):
    stored = [RELEASED / "packs" / "sat-german", RELEASED / "datasets" / "sat-varied"]
    texts = ["∀x (baker(x) → mentors(x, bob))", "rain_falls", "∃x tall(x)"]
    rows = [(formula_row(texts, wording), wording) for wording in (ENGLISH, SYMBOLIC)]
    for dataset in (small_sat, small_trios, *map(logicgen.open_dataset, stored)):
        table = dataset.read("train").select(Problem.columns(dataset.manifest.wording))
        rows += [(row, dataset.manifest.wording) for row in table.slice(0, 3).to_pylist()]
    for row, wording in rows:
        problem = Problem.from_row(row, wording)
        back = Problem.from_json(problem.to_json())
        back.check_sentences()
        assert back == problem
        for formula in (*problem.formulas, negated(problem.hypothesis)):
            assert back.words.say(formula) == problem.words.say(formula)


@pytest.mark.parametrize(
    "change",
    [
        {"formulas": ["p1", "p9"]},
        {"sentences": ["One."]},
        {"core": [5]},
        {"words": {"domain": "shop.toml"}},
        {"words": {"pack": "some/folder", "longest": 3, "phrasings": {}}},
    ],
)
def test_changed_json_is_refused(change):
    data = json.loads(Problem.from_row(row_of(PAPER, [[1]], [1, 2]), PAPER).to_json())
    for text in (json.dumps(data | change), None, "{"):
        with pytest.raises(UsageError, match="does not describe a problem"):
            Problem.from_json(text)


def test_dropping_a_premise_forgets_the_answer_until_it_is_solved_again():
    clauses = Problem.from_row(row_of(PAPER, [[7], [3], [-7, 2]], [2]), PAPER)
    texts = ["baker(ann)", "rain_falls", "∀x (baker(x) → tall(x))", "tall(ann)"]
    for problem in (clauses, Problem.from_row(formula_row(texts, ENGLISH), ENGLISH)):
        assert (problem.core, problem.without(1).verdict) == ((0, 2), None)
        assert problem.without(1).premise_sentences == problem.premise_sentences[::2]
        assert problem.without(1).solved().core == (0, 1)
        opened = problem.without(0).solved()
        assert opened.verdict == "undetermined"
        assert list(map(opened.countermodel.holds, opened.formulas)) == [True, True, False]
        assert (
            dataclasses.replace(problem, hypothesis=negated(problem.hypothesis)).solved().core
            is None
        )


def has_model(formulas, rounds):
    """None if the last round of grounding still added an individual."""
    grounder = Grounder(formulas)
    for _ in range(rounds):
        before = len(grounder.individuals)
        clauses = [clause for formula in formulas for clause in grounder.clauses(formula)]
        with Minisat22(bootstrap_with=clauses) as solver:
            if not solver.solve():
                return False
        if len(grounder.individuals) == before:
            return True
    return None


def test_the_grounder_agrees_with_the_compiled_one():
    rng, answers = random.Random(0), []
    for _ in range(150):
        texts = [nested(rng, rng.randint(1, 3)) for _ in range(rng.randint(2, 7))]
        formulas = parse_problem(texts, parse=parse_formula)
        if any(map(needs_search, formulas)) or needs_search(formulas[-1], False):
            continue
        answers.append(has_model([*formulas[:-1], negated(formulas[-1])], 3))
        assert answers[-1] is not solve_formulas(formulas).entailed and answers[-1] is not None
    assert min(answers.count(True), answers.count(False)) > 15


def test_each_individual_gets_a_witness_of_its_own():
    def decide(*texts):
        return has_model(list(map(parse_formula, texts)), 3)

    assert decide("∀x ∃y r(x, y)", "∀x ¬r(x, x)", "p(a)") is None
    assert decide("∀x ∃y r(x, y)", "∀x ∀y (r(x, y) → p(y))", "∀x ¬p(x)") is False
    assert decide("∀x (p(x) → ∃y q(y))", "p(a)") is True


def test_grounding_stops_at_its_limit():
    formulas = list(map(parse_formula, ["r(a, b, c)", "∀x ∀y ∀z ¬r(x, y, z)"]))
    assert len(Grounder(formulas, most_literals=27).clauses(formulas[1])) == 27
    with pytest.raises(TooLargeError):
        Grounder(formulas, most_literals=26).clauses(formulas[1])
