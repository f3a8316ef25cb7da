"""Replies about formulas: what is known, what is needed, where the chain breaks, and examples."""

import random
import re
import statistics

import pytest
from explanation_cases import formula_row
from reply_reader import read_trace

import logicgen
from logicgen.explanations.ground import Ground
from logicgen.explanations.scope import Scope
from logicgen.explanations.trace import worked, worked_text
from logicgen.explanations.worlds import world_of
from logicgen.logic.glucose import NO_DEADLINE, least_model
from logicgen.problem import Problem
from logicgen.wording.formulas.domain import make_domain
from logicgen.wording.formulas.wording import FormulaWording
from logicgen.words import clause_formula

WORDS = {
    "kind": "person",
    "adjectives": ["tall", "calm"],
    "nouns": ["baker", "poet"],
    "verbs": [["sings", "does not sing"]],
    "relations": [["mentors", "does not mentor", "mentored by"]],
    "names": {"she": ["Ann", "Cleo", "Eve", "Gwen"], "he": ["Bob", "Dan", "Hal", "Lee"]},
}
ENGLISH = FormulaWording("english", (make_domain("few", WORDS, built_in=False),))
CONVERSE = "∀x (baker(x) → sings(x)) / sings(ann) / ∀x (baker(x) → tall(x)) / tall(ann)"
# For each problem, sentences that its reply has, in this order.
TOLD = {
    CONVERSE: """
        We know that Ann sings (premise 2). We need to know whether Ann is tall.
        Premise 3 would show that Ann is tall if Ann is a baker.
        But nothing shows this.
        Although Ann sings, premise 1 only goes the other way.
        Nor does anything show that Ann is not tall.
        The hypothesis can be false: say that Ann is not tall and is not a baker, with the rest
        It can also be true: say instead that Ann is tall.""",
    "∀x (baker(x) → sings(x)) / ∀x (tall(x) → ¬sings(x)) / ∃x (baker(x) ∧ tall(x))": """
        whether some baker is tall, or whether no baker is tall.
        Take any baker, say Ann.
        So by premise 1, Ann sings.
        So by premise 2, Ann is not tall.
        So no baker is tall.""",
    "∃x (baker(x) ∧ sings(x)) / ∀x (sings(x) → tall(x)) / ∃x (baker(x) ∧ tall(x))": """
        Take a baker as in premise 1, say Ann. Then Ann sings.
        Since Ann is a baker and is tall, it follows that some baker is tall.""",
    "baker(ann) ∨ poet(ann) / ∀x (baker(x) → calm(x)) / ∀x (poet(x) → calm(x)) / calm(ann)": """
        By premise 1, Ann is a baker or Ann is a poet.
        Suppose instead that Ann is a poet.
        In each case, Ann is calm.""",
    "∀x (baker(x) → tall(x) ⊕ calm(x)) / baker(ann) / tall(ann) ↔ calm(ann)": """
        Since Ann is a baker, premise 1 shows that the hypothesis is false.""",
    "∀x (baker(x) → calm(x)) / calm(ann) → tall(bob) / baker(ann) → tall(bob)": """
        Suppose that Ann is a baker.
        So by premise 2, Bob is tall.
        So the hypothesis is true.""",
    "∀x (baker(x) → ∀y (poet(y) → ¬mentors(x, y))) / baker(ann) / "
    "∃x (poet(x) ∧ mentors(ann, x))": """
        Take any poet, say Cleo.
        So Ann mentors no poet.""",
    "∀x (baker(x) → ∃y (poet(y) ∧ mentors(x, y))) / ∀x (poet(x) → tall(x)) / "
    "∀x (baker(x) → ∃y (tall(y) ∧ mentors(x, y)))": """
        Take any baker, say Ann.
        So by premise 1, Ann mentors some poet.
        Take such a poet, say Cleo. Then Ann mentors Cleo.""",
    "∃≥3 x (baker(x) ∧ sings(x)) / ∀x (sings(x) → tall(x)) / ∃≥2 x (baker(x) ∧ tall(x))": """
        Take any baker who sings, say Ann.
        Since at least three bakers sing (premise 1) and any baker who sings is tall, it follows""",
    "∃≤3 x (baker(x) ∧ tall(x)) / ∃≥2 x (baker(x) ∧ tall(x))": """
        It is not enough that at most three bakers are tall (premise 1).
        say that Ann is a baker and is tall, and that nobody else is a baker,
        each of Ann and Cleo is a baker and is tall
        and that no two of those named are the same.""",
    "∀x (baker(x) ↔ x = ann) / bob ≠ ann / baker(bob)": """
        Since Bob is not the same person as Ann, premise 1 shows that Bob is not a baker.""",
    "∀x (mentors(x, bob) → tall(x)) / mentors(bob, ann) / tall(ann)": """
        Premise 1 would show that Ann is tall if Ann mentors Bob.
        It is not enough that Bob mentors Ann.""",
}


def told(problem):
    row = formula_row(problem.split(" / "), ENGLISH)
    return row, logicgen.explain(row, ENGLISH, task="three-way")


@pytest.mark.parametrize("problem", TOLD, ids=range(len(TOLD)))
def test_each_form_of_argument_is_told_as_a_person_would(problem):
    row, text = told(problem)
    sentences = (re.escape(line.strip()) for line in TOLD[problem].strip().split("\n"))
    assert re.search(".*".join(sentences), text, re.S), text
    assert "search" not in read_trace(row, ENGLISH, text).seen


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(premise 2)", "(premise 3)"),
        (" (premise 2)", ""),
        ("whether Ann is tall", "whether Ann is calm"),
        ("Premise 3 would", "Premise 1 would"),
        ("nothing shows this", "nothing shows that Ann sings"),
        ("premise 1 only", "premise 3 only"),
        ("is not tall and is not a baker", "is not tall and is a baker"),
        ("is not tall and is not a baker", "is not a baker"),
        (", with the rest as the premises require", ""),
        ("\nIt can also be true: say instead that Ann is tall.", ""),
        ("leave the hypothesis open", "make the hypothesis true"),
    ],
)
def test_the_reader_notices_a_wrong_line(old, new):
    row, text = told(CONVERSE)
    assert old in text
    with pytest.raises(AssertionError):
        read_trace(row, ENGLISH, text.replace(old, new))


@pytest.mark.parametrize(
    ("place", "old", "new"),
    [
        (1, "So by premise 2", "So by premise 1"),
        (1, "Take any baker", "Take any baker who is calm"),
        (2, "Then Ann sings", "Then Ann is tall"),
        (3, "Suppose instead that Ann is a poet", "Suppose instead that Ann is calm"),
        (9, ", and that nobody else is a baker", ""),
        (9, ", and that no two of those named are the same", ""),
    ],
)
def test_the_reader_notices_a_gap_in_a_scope_or_an_example(place, old, new):
    row, text = told(list(TOLD)[place])
    assert old in text
    with pytest.raises(AssertionError):
        read_trace(row, ENGLISH, text.replace(old, new))


def test_every_line_holds_in_the_replies_to_arguments_and_they_are_short(small_arguments):
    wording, seen, lengths = small_arguments.manifest.wording, set(), []
    for number, row in enumerate(small_arguments.read("test").to_pylist()):
        text = logicgen.explain(row, wording)
        lengths.append(len(text.split()))
        other = logicgen.explain(row, wording, task=("verdict", "entailment")[number % 2])
        for each in (text, other):
            seen |= read_trace(row, wording, each).seen
            assert not re.search(r"\b[wxy]\d*\b|[_#¬∀∃]|no harm|Every premise", each), each
    assert "search" not in seen
    assert {"any", "witness", "would", "dead end", "denied", "converse", "example"} <= seen
    assert statistics.mean(lengths) < 120


def test_a_proof_names_each_premise_of_its_core(small_trios):
    for row in small_trios.read("test").to_pylist()[:60]:
        problem = Problem.from_row(row, small_trios.manifest.wording)
        text = worked_text(problem, "three-way", "certificate")
        assert text == worked(problem, "three-way", "certificate").text
        assert {int(number) - 1 for number in re.findall(r"(?<=remise )\d+", text)} >= {
            *row["core"]
        }


@pytest.mark.parametrize("seed", range(4))
def test_the_compiled_search_finds_the_model_that_python_sat_finds(seed):
    rng, outcomes = random.Random(seed), set()
    for _ in range(25):
        clauses = [[rng.choice((n, -n)) for n in rng.sample(range(1, 15), 3)] for _ in range(60)]
        premises = tuple(map(clause_formula, clauses))
        ground = Ground(Problem(premises, premises[0].parts[0], (), ""), range(60), NO_DEADLINE)
        world = world_of(Scope(ground))
        numbered = [list(map(ground.number, premise.parts)) for premise in premises]
        model = least_model(numbered, ground.atoms, NO_DEADLINE)
        assert (world and set(world.atoms)) == (model and {ground.atom(n) for n in model if n > 0})
        outcomes.add(model is None)
    assert outcomes == {False, True}


def test_the_opening_depends_only_on_the_hypothesis_and_the_stated_facts():
    rules = ("sings(x) → tall(x)", "sings(x) → ¬tall(x)", "tall(x) → sings(x)")
    replies = [told(f"sings(ann) / ∀x ({rule}) / tall(ann)") for rule in rules]
    assert len({row["verdict"] for row, _ in replies}) == 3
    assert len({text.split("\n")[0] for _, text in replies}) == 1


def test_nobody_is_mentioned_who_does_not_matter():
    _, text = told(f"poet(bob) ∨ calm(bob) / ∃x (poet(x) ∧ ¬calm(x)) / {CONVERSE}")
    assert set(re.findall("|".join([*WORDS["names"]["she"], "Bob"]), text)) == {"Ann"}


def test_a_problem_beyond_plain_reasoning_is_told_as_the_solver_found_it():
    row, text = told("∃≥2 x (baker(x) ∧ tall(x)) / ∃x (baker(x) ∧ ¬tall(x)) / ∃≥3 x baker(x)")
    assert row["verdict"] == "entailed" and "search" in read_trace(row, ENGLISH, text).seen
