"""Searches and certificates, judged by a reader who has only their text."""

import dataclasses
import random
import re

import pytest
from explanation_cases import ENGLISH, PAPER, SYMBOLIC, WORDS, formula_row, nested_rows, random_row
from reply_reader import read_trace
from wording_cases import row_of

import logicgen
from logicgen.explanations.trace import ExplanationTooLongError, worked
from logicgen.logic.formulas.tree import negated
from logicgen.logic.glucose import Deadline
from logicgen.problem import Problem
from logicgen.rows.formula_trees import deny
from logicgen.wording.formulas.domain import make_domain
from logicgen.wording.formulas.wording import FormulaWording
from logicgen.wording.packs import load_wording

TASKS = ("entailment", "three-way", "verdict", "certificate", None)
REASONINGS = ("search", "certificate")
ENDINGS = {
    "entailed": "make the hypothesis true.",
    "contradicted": "make the hypothesis false.",
    "undetermined": "leave the hypothesis open.",
    "inconsistent": "are inconsistent.",
}


def search(row, wording, task="entailment"):
    return logicgen.explain(row, wording, reasoning="search", task=task)


def judged(row, wording, task, reasoning="search"):
    """The kinds of move in a text whose every line holds."""
    text, verdict = logicgen.explain(row, wording, task=task, reasoning=reasoning), row["verdict"]
    try:
        reader = read_trace(row, wording, text)
        assert (task, reasoning) != ("verdict", "search") or len(reader.possible) == 2
        assert task not in ("three-way", "verdict") or text.endswith(ENDINGS[verdict])
        if verdict in ("contradicted", "inconsistent") and task in (None, "three-way", "verdict"):
            assert reader.possible[True] is False
        if (reasoning, verdict) == ("certificate", "entailed"):
            assert {number - 1 for number in reader.cited} <= set(row["core"])
        assert wording is not ENGLISH or not re.search(r"\bw\d|_", text)
    except (AssertionError, ValueError, TypeError, KeyError) as error:
        raise AssertionError(f"{row['premises']} {row['hypothesis']}\n{text}") from error
    return reader.seen


def kinds_in(rows, wording, reasoning):
    assert len({row["verdict"] for row in rows}) == 4
    seen = (judged(row, wording, TASKS[n % 5], reasoning) for n, row in enumerate(rows))
    return set().union(*seen)


@pytest.mark.parametrize("pack", ["paper", "varied-2"])
def test_every_step_follows_for_clauses_of_any_verdict(pack):
    rng, wording = random.Random(pack), load_wording(pack, None, 6)
    rows = [random_row(rng, wording, 6, rng.randint(0, 14), (1, 2, 2, 3)) for _ in range(100)]
    proofs = {"refuted", "inconsistent"}
    assert {*proofs, "assumed", "changed"} <= kinds_in(rows, wording, "search")
    assert {*proofs, "settled", "stored"} <= kinds_in(rows, wording, "certificate")


def test_a_contradiction_backs_out_past_the_cases_that_it_did_not_use():
    signs = [(a, b, c) for a in (1, -1) for b in (1, -1) for c in (1, -1)]
    hard = [[a * 3, b * 4, c * 5, 6] for a, b, c in signs]
    # The search tries these first, though they do not matter.
    idle = [[1, 2, 9], [-1, -2, 9]] * 3
    assert "no case" in judged(row_of(PAPER, idle + hard, [6, 9]), PAPER, "entailment")
    first, hard = [[6, 7, 9]] * 9 + [[-6, -7, 9]] * 6, [[*each[:3], -6] for each in hard]
    assert "jump" in judged(row_of(PAPER, first + idle + hard, [9]), PAPER, "entailment")


@pytest.mark.parametrize("wording", [ENGLISH, SYMBOLIC], ids=lambda each: each.pack)
def test_every_step_follows_for_nested_formulas_of_any_verdict(wording):
    rows, both = list(nested_rows(2, 70, wording)), {"witness", "any", "clash"}
    assert {*both, "would", "dead end", "example"} <= kinds_in(rows, wording, "search")
    assert {*both, "stored"} <= kinds_in(rows, wording, "certificate")


@pytest.mark.parametrize(
    ("fixture", "count"),
    [("small_sat", 30), ("small_pairs", 6), ("small_trios", 15), ("small_relay", 6)],
)
def test_every_step_follows_in_the_rows_of_each_strategy(request, fixture, count):
    dataset = request.getfixturevalue(fixture)
    wording, seen = dataset.manifest.wording, set()
    for row in dataset.read("test").slice(0, count).to_pylist():
        seen |= judged(row, wording, "verdict")
        assert "would" not in judged(row, wording, None, "certificate")
        task = "three-way" if "trio" in row else None
        assert logicgen.explain(row, dataset) == search(row, wording, task)
    assert "search" not in seen
    breaks = {"small_trios": "dead end", "small_relay": "denied"}
    assert fixture not in breaks or {"would", breaks[fixture], "example"} <= seen


def test_a_trace_is_made_from_the_premises_and_the_hypothesis_alone():
    rng = random.Random(1)
    clauses = [(random_row(rng, PAPER, 8, 16, (1, 2, 3, 3)), PAPER) for _ in range(20)]
    hidden = {"core", "proof", "countermodel", "countermodel_atoms", "individuals", "kind", "depth"}
    for row, wording in [*clauses, *((each, ENGLISH) for each in nested_rows(3, 10, ENGLISH))]:
        bare = {name: value for name, value in row.items() if name not in hidden}
        assert search(bare, wording, "verdict") == search(row, wording, "verdict")
        problem = dataclasses.replace(Problem.from_row(bare, wording), verdict=None)
        assert worked(problem, "verdict").text == search(row, wording, "verdict")


def test_two_problems_are_told_alike_until_the_search_meets_their_difference():
    start = [[1], [-1, 2], [-2, 3]]
    yes, no = (
        search(row_of(PAPER, [*start, [-3, sign * 4]], [4]), PAPER, "three-way").split("\n")
        for sign in (1, -1)
    )
    assert yes[:2] == no[:2] and yes != no


def test_the_first_line_for_clauses_depends_on_the_hypothesis_alone(small_sat):
    rows, wording = small_sat.read("test").to_pylist(), small_sat.manifest.wording
    assert len({row["verdict"] for row in rows}) == 4
    for row in rows:
        alone = Problem.from_row(row, wording).keeping([])
        assert logicgen.explain(row, wording).split("\n")[0] == worked(alone).text.split("\n")[0]


def test_a_disproof_comes_after_all_that_the_yes_or_no_question_needs():
    row = row_of(PAPER, [[1], [-1, -2]], [2])
    *asked, last = search(row, PAPER).split("\n")
    whole = logicgen.explain(row, PAPER).split("\n")
    assert whole[: len(asked)] == asked
    assert whole[-2:] == ["So the hypothesis cannot be true.", last]


def test_premises_that_share_nothing_with_the_hypothesis_stay_out_of_its_proof():
    apart = [[5], [-5, 6], [-6, 7], [-7, 8]]
    text = search(row_of(PAPER, [*apart, [1], [-1, 2], [-2, 3]], [3]), PAPER)
    assert re.findall(r"premise (\d)", text) == ["5", "6", "7"]


def test_a_chain_too_long_to_work_back_along_is_still_proved():
    chain = [f"p{n}(a) → p{n + 1}(a)" for n in range(300)]
    text = search(formula_row(["p0(a)", *chain, "p300(a)"], SYMBOLIC), SYMBOLIC)
    assert text.count("would") == 200 and text.endswith(" follows from the premises.")


def test_a_witness_has_a_name_even_if_the_domain_has_none_to_spare():
    domain = make_domain("one", WORDS | {"names": {"she": ["Ann"]}}, built_in=False)
    wording = FormulaWording("english", (domain,))
    texts = ["∃x baker(x)", "∀x (baker(x) → mentors(x, ann))", "∃x mentors(x, ann)"]
    row = formula_row(texts, wording)
    assert "Take a baker as in premise 1, say w1." in search(row, wording)
    assert "by premise 2, w1 mentors Ann." in search(row, wording)


@pytest.mark.parametrize("reasoning", REASONINGS)
def test_the_certificate_that_comes_with_a_text_is_the_one_that_it_told(reasoning):
    rng, spared = random.Random(4), 0
    clauses = [(random_row(rng, PAPER, 8, 30, (2, 3, 3)), PAPER) for _ in range(40)]
    for row, wording in [*clauses, *((each, ENGLISH) for each in nested_rows(5, 30, ENGLISH))]:
        problem = Problem.from_row(row, wording)
        text, core, countermodel = worked(problem, "certificate", reasoning)
        reader = read_trace(row, wording, text)
        if row["label"]:
            assert problem.keeping(core).solved().core == tuple(range(len(core)))
            spared += "could do without" in text
        else:
            true = {("atom", atom.name, *atom.terms) for atom in countermodel.atoms}
            assert all(map(countermodel.holds, [*problem.premises, negated(problem.hypothesis)]))
            if (told := getattr(reader, "examples", {}).get(False)) is not None:
                assert all(deny(n) not in true if n[0] == "¬" else n in true for n in told)
            else:
                assert true == reader.true
    assert bool(spared) == (reasoning == "search")


@pytest.mark.parametrize("reasoning", REASONINGS)
def test_an_explanation_stops_at_its_timeout_and_at_its_longest(reasoning):
    problem = Problem.from_row(row_of(PAPER, [[1], [-1, 2]], [2]), PAPER)
    with pytest.raises(TimeoutError):
        worked(problem, None, reasoning, deadline=Deadline(-1))
    with pytest.raises(ExplanationTooLongError, match="limit of 100 characters"):
        worked(problem, None, reasoning, most_characters=100)


def test_symbols_keep_their_case_and_their_or():
    wording = load_wording("symbolic", None, 4)
    text = search(row_of(wording, [[1], [-1, 2, 3]], [2, 4]), wording, "three-way")
    assert "Suppose that the hypothesis is true. Then p2 ∨ p4." in text
