"""Our own proofs and countermodels earn 1, in the dataset's words, whatever those are."""

import re
from dataclasses import replace

import formula_cases
import pytest
from proof_cases import numbered, of_clauses, of_formulas
from wording_cases import write_german

import logicgen
from logicgen.explanations.trace import ExplanationTooLongError
from logicgen.problem import Problem
from logicgen.proofs.write import written_proofs
from logicgen.tasks.proof import TASK
from logicgen.wording.formulas.wording import BUILT_IN_DOMAINS
from logicgen.wording.packs import BUILT_IN_PACKS


def problems_of(dataset, count=None):
    rows = dataset.read("test").slice(0, count).to_pylist()
    return [Problem.from_row(row, dataset.manifest.wording) for row in rows]


def own_proofs(dataset, count=None):
    """Our replies that are proofs, once all have earned 1."""
    proofs, problems = [], problems_of(dataset, count)
    for place, problem in enumerate(problems):
        question = TASK.pose(problem, None)
        reply = TASK.reply(problem, question, "search" if place % 2 else "certificate")
        assert logicgen.check_proof(reply, question.columns, strict=True), reply
        assert reply.endswith("Answer: entailed") == (question.answer == "proof: entailed")
        proofs += [reply] * problem.is_entailed
    assert 0 < len(proofs) < len(problems)
    return "\n".join(proofs)


@pytest.mark.parametrize("fixture", ["small_sat", "small_pairs", "small_trios", "small_relay"])
def test_our_replies_earn_1_and_hold_no_symbols(request, fixture):
    assert set(own_proofs(request.getfixturevalue(fixture), 24)).isdisjoint("¬∧∨→∀∃")


@pytest.mark.parametrize(
    ("strategy", "settings"),
    [
        ("rp", {}),
        ("lp", {"templates": "symbolic"}),
        (formula_cases.NESTED, {"templates": "symbolic"}),
        *(
            pytest.param(strategy, settings, marks=pytest.mark.slow)
            for strategies, choices in (
                ("sat patterns rp lp threshold", [{"templates": p} for p in BUILT_IN_PACKS]),
                ("rules relay", [{"domain": domain} for domain in BUILT_IN_DOMAINS]),
                ("rules relay", [{"templates": "symbolic"}]),
            )
            for strategy in strategies.split()
            for settings in choices
        ),
    ],
)
def test_our_replies_earn_1_in_every_built_in_wording(tmp_path, strategy, settings):
    sizes = {"train": 0, "validation": 0, "test": 18, "workers": 1}
    own_proofs(logicgen.build(strategy, out=tmp_path / "data", **sizes, **settings))


def small_build(folder, **settings):
    return logicgen.build("sat", out=folder / "data", train=0, validation=0, test=30, **settings)


def test_our_replies_earn_1_in_a_users_own_pack(tmp_path):
    pack, words = write_german(tmp_path)
    dataset = small_build(tmp_path, templates=str(pack), vocabulary=str(words), atoms="3")
    assert "Alice ist" in (proofs := own_proofs(dataset)) and "¬" not in proofs
    row = dataset.read("test").to_pylist()[0]
    reply = numbered(f"{row['premises'][0]} (premise 1) / Contradiction")
    assert logicgen.check_proof(reply, row, dataset.path).step == 2
    with pytest.raises(logicgen.UsageError, match="Pass the folder of its own dataset"):
        logicgen.check_proof(reply, row)


def test_our_replies_earn_1_in_a_users_own_phrases(tmp_path):
    lines = [
        "so it goes,so it stops",
        "premise 2 is signed,premise 2 is unsigned",
        "A1 is jammed,A1 is clear",
        "下雨,不下雨",
        "the_fan spins,the_fan rests",
    ]
    (tmp_path / "words.csv").write_text("\n".join(lines), encoding="utf-8")
    own_proofs(small_build(tmp_path, vocabulary=str(tmp_path / "words.csv"), atoms="5"))


@pytest.mark.parametrize(
    ("record", "shown"),
    [
        (of_clauses(*([n] for n in range(1, 10)), [*range(-9, 0), 10], [10]), " or "),
        (of_clauses([1], [-1], [2]), "Contradiction"),
        (of_clauses([1], [2, -2]), "by logic alone"),
        (of_formulas("∃x ∃y (r(x, y) ∧ p(y))", "∃x p(x)"), "Let w2 be such that"),
        (of_formulas("∃x p(x) ∧ ∀x (p(x) → q(x))", "∃x q(x)"), "q(w1) (premise 1, step 1)"),
        (of_formulas("a", "a → ∃x (p(x) ∧ q(x))", "∃x q(x)"), "→ p(w1) ∧ q(w1) (by logic alone)"),
    ],
    ids=["stages", "inconsistent", "tautology", "witnesses", "half a premise", "uncertain witness"],
)
def test_we_prove_what_needs_more_than_one_step_for_each_move(record, shown):
    proof = next(written_proofs(Problem.from_json(record["problem"])))
    assert shown in proof and logicgen.check_proof(proof, record, strict=True)


def test_the_prompts_letters_are_those_that_are_read():
    record = of_clauses([2], [-2, 10], [10])
    shown = TASK.pose(Problem.from_json(record["problem"]), None).shown
    for letter, statement in enumerate(shown["statements"], 1):
        checked = logicgen.check_proof(numbered(f"Suppose {statement} / A{letter} (1)"), record)
        assert "still rests" in checked.reason


def test_the_score_of_copying_short_premises_is_what_such_replies_earn(small_sat):
    problems, earned = problems_of(small_sat, 60), 0
    for problem in problems:
        shortest = sorted(enumerate(problem.premise_sentences, 1), key=lambda each: len(each[1]))
        copies = [f"{sentence} (premise {number})" for number, sentence in shortest[:4]]
        reply = numbered(" / ".join([*copies, f"The hypothesis (steps 1-{len(copies)})"]))
        earned += logicgen.check_proof(reply, {"problem": problem.to_json()}).valid
    (score,) = (odds for way, odds in TASK.guessing(problems).items() if re.match("copies", way))
    assert score == earned / 60 > 0.3


def test_we_give_no_reply_that_is_too_long_or_false():
    atoms = [f"{'p' * 4_000}{number}" for number in range(60)]
    chain = map("{} → {}".format, atoms, atoms[1:])
    problem = Problem.from_json(of_formulas(atoms[0], *chain, atoms[-1])["problem"])
    with pytest.raises(ExplanationTooLongError, match="200,000 characters"):
        TASK.reply(replace(problem, verdict="entailed"), None, "certificate")
    with pytest.raises(logicgen.UsageError, match="is not entailed"):
        next(written_proofs(problem.without(0)))
