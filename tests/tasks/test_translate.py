"""The task `translate` accepts each equivalent formula, and asks only what is fair."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from formula_cases import ARITIES, random_tree, stored_problem, text_of
from task_cases import credit, posed, problem_of, z3_can_hold

from logicgen import UsageError
from logicgen.llm.scores.statistics import majority
from logicgen.logic.formulas.instances import symbols_in
from logicgen.logic.formulas.syntax import parse_formula, parse_typed
from logicgen.logic.formulas.tree import XOR, Formula, negated
from logicgen.tasks import Random, Reply, Rules, make_task

RULE = "∀x (data_steward(x) ∧ ¬tall(x) → ∃y mentors(x, y))"
SYMBOLS = ["tall", "poet", "data_steward", "mentors", "ann"]


def record_for(formula, symbols=SYMBOLS):
    return {"task": "translate", "answer": str(formula), "symbols": symbols, "sort_word": "person"}


@pytest.mark.parametrize(
    "answer",
    [
        f"`{RULE}`.",
        f"\n```text\n{RULE}\n```",
        "forall x (data_steward(x) & ~tall(x) -> exists y (mentors(x, y)))",
        "forall p. (data_steward(p) && !tall(p)) => exists q. mentors(p,q)",
        "all x.((data_steward(x) & -tall(x)) -> exists y.mentors(x,y))",
        r"forall x, data_steward(x) /\ ~tall(x) --> exists y, mentors(x, y)",
        "for all x: (data_steward(x) AND NOT tall(x)) IMPLIES there exists y: mentors(x, y)",
        "∀x[(DataSteward(x) ^ ¬Tall(x)) ⇒ ∃y Mentors(x,y)]",
        "(∀x)(¬data_steward(x) ∨ tall(x) ∨ (∃y)mentors(x, y))",
        "∀x∃y(data_steward(x)∧¬tall(x)→mentors(x,y))",
        "∀x data_steward(x) ∧ ¬tall(x) → ∃y mentors(x, y)",
        "∄x (data_steward(x) ∧ ¬tall(x) ∧ ∀y ¬mentors(x, y))",
        "∀x (person(x) ∧ data_steward(x) ∧ ¬tall(x) → ∃y (person(y) ∧ mentors(x, y)))",
        "∀x (data_steward(x) ∧ ¬tall(x) → ∃≥1 y mentors(x, y))",
        r"$\forall x\,(data\_steward(x) \land \neg tall(x) \to \exists y\, mentors(x, y))$",
        r"\(\forall x_1 \big( \mathrm{data\_steward}(x_1) \wedge \lnot \mathrm{tall}(x_1) "
        r"\Rightarrow \exists x_2\; \operatorname{mentors}(x_1, x_2) \big)\)",
        r"$\forall x~(data\_steward(x)~\land~\neg tall(x) \to \exists y~mentors(x, y))$",
        r"$\forall x\:(data\_steward(x) \land ~tall(x) \to \exists y\: mentors(x, y))$",
        r"\forall x (\neg data\_steward(x) \lor ~~tall(x) ~ \lor ~ \exists y.~mentors(x, y))",
        r"With ~ for $\neg$: \boxed{forall x (data_steward(x) & ~tall(x) -> ∃y mentors(x, y))}",
        r"\boxed{forall x.~data_steward(x) | tall(x) | exists y.mentors(x, y)}",
        "all x (data_steward(x) & −tall(x) \u2011> exists y mentors(x, y))",
        r"$$\boxed{\forall x \left( \text{data steward}(x) \land \neg\text{tall}(x) \rightarrow "
        r"\exists^{\geq 1} y\ \text{mentors}(x,y) \right)}$$",
    ],
)
def test_the_usual_notations_are_read(answer):
    assert credit(record_for(RULE), answer) == 1


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (RULE.replace("x, y", "y, x"), 0),
        (RULE.replace("→", "↔"), 0),
        (RULE.replace("tall", "poet"), 0),
        (RULE.replace("tall", "short"), 0),
        (RULE.replace("tall(x)", "tall(x, x)"), 0),
        ("∃y ∀x (data_steward(x) ∧ ¬tall(x) → mentors(x, y))", 0),
        ("∀x (tall(x) ∨ ¬tall(x))", 0),
        (r"\forall x~(data\_steward(x)~\land~tall(x) \to \exists y\, mentors(x, y))", 0),
        (RULE.removeprefix("∀x "), None),
        (RULE[:-1], None),
        (f"{RULE}. But wait", None),
        ("∃≥999999999 x tall(x)", None),
        ("¬" * 5000 + RULE, None),
        ("True", None),
    ],
)
def test_nothing_else_earns_credit(answer, expected):
    assert credit(record_for(RULE), answer) == expected


def test_a_majority_does_not_know_which_formulas_are_right():
    record, task = record_for("∀x (tall(x) ↔ poet(x))"), make_task("translate")
    right = ["∀x (poet(x) ↔ tall(x))", "∀x ¬(tall(x) ⊕ poet(x))", "∀x (¬tall(x) ↔ ¬poet(x))"]
    replies = [*right, *["∀x (tall(x) → poet(x))"] * 2]
    marks = [task.grade(Reply(text), record, Rules()) for text in replies]
    assert ([mark.credit for mark in marks], majority(marks)) == ([1, 1, 1, 0, 0], 0)


def test_a_count_may_be_spelled_out():
    three = "x ≠ y ∧ x ≠ z ∧ y ≠ z ∧ tall(x) ∧ tall(y) ∧ tall(z)"
    exactly = f"∃x ∃y ∃z ({three} ∧ ∀w (tall(w) → w = x ∨ w = y ∨ w = z))"
    answers = (exactly, f"∃x ∃y ∃z ({three})", "exists>=3 x tall(x) & ~exists>=4 x tall(x)")
    assert [credit(record_for("∃=3 x tall(x)"), each) for each in answers] == [1, 0, 1]


@pytest.mark.parametrize("is_rich", [False, True])
def test_random_formulas_are_graded_as_z3_says(is_rich):
    rng, outcomes = random.Random(3), Counter()
    while outcomes[True] < 15:
        first, second = (random_tree(rng, 2, ["ann"], is_rich) for _ in range(2))
        # Adding a part often changes nothing, and so gives equivalents that do not look alike.
        other = (rng.choice("∧∨"), first, (rng.choice("∧∨⊕"), second, rng.choice([first, second])))
        right, said = stored_problem([text_of(first), text_of(other)])
        try:
            parse_typed(str(said))
        except UsageError:  # A quantifier binds nothing.
            continue
        if symbols_in([said]):
            is_right = not z3_can_hold([Formula(XOR, parts=(right, said))])
            outcomes[is_right] += 1
            assert credit(record_for(right, [*ARITIES, "ann"]), said) == is_right, (right, said)
    assert outcomes[False] > 15


def test_the_symbols_come_with_their_meanings_in_no_telling_order(small_arguments):
    firsts = []
    for _, question in posed("translate", small_arguments, 60):
        own, listed = symbols_in([parse_formula(question.answer)]), question.columns["symbols"]
        assert {name for name, _ in own} <= set(listed)
        firsts.append(listed[0] == own[0].name)
        for symbol, meaning in question.shown["predicates"]:
            assert meaning.startswith("x ") and meaning.endswith(" y") == symbol.endswith(" y)")
    assert sum(firsts) < 0.35 * len(firsts)


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        ("A baker who isn't brave has to be TALL.", True),
        ("Bakers are tall, unless brave.", False),
        ("A baker must be brave or tall.", False),
        ("If a baker is not brave, then they are tall.", True),
    ],
)
def test_a_users_own_text_is_asked_as_written_unless_it_may_have_two_readings(text, is_asked):
    problem = problem_of("∀x (baker(x) ∧ ¬brave(x) → tall(x))", "tall(dana)", domain="people")
    question = make_task("translate").pose(replace(problem, premise_sentences=(text,)), Random(0))
    assert (question and question.shown["sentence"]) == (text if is_asked else None)


def test_the_denial_of_a_rows_sentence_is_wrong(small_trios):
    for _, question in posed("translate", small_trios, 15):
        record = {"task": "translate", "answer": question.answer, **question.columns}
        right = parse_formula(question.answer)
        assert credit(record, negated(right)) == 0
        assert credit(record, f"¬¬({right}) ∧ ({right})") == 1
