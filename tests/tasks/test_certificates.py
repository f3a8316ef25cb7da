"""Any valid core or countermodel earns credit, and nothing else does. Truth tables judge."""

import itertools
import statistics

import pytest

import logicgen
from logicgen.tasks import Problem, make_task
from logicgen.tasks.certificate import countermodel_odds
from logicgen.wording.packs import BUILT_IN_PACKS

ENTAILED = {
    "answer": "premises 1, 2",
    "premise_clauses": [[1], [-1, 2], [2], [3]],
    "hypothesis_clause": [2],
    "phrases": [[f"Alice is {word}", f"Alice is not {word}"] for word in ("tall", "lucky", "shy")],
}
OPEN = ENTAILED | {"answer": "countermodel …", "premise_clauses": [[1, 2], [3, -3]]}


def rewards(completions, row, strict=False):
    columns = {name: [value] * len(completions) for name, value in row.items()}
    return logicgen.reward(completions, strict=strict, **columns)


def situations(row):
    clauses = [*row["premise_clauses"], row["hypothesis_clause"]]
    atoms = sorted({abs(literal) for clause in clauses for literal in clause})
    return list(itertools.product(*[(atom, -atom) for atom in atoms]))


def refutes(situation, premises, hypothesis):
    true = set(situation)
    return true.isdisjoint(hypothesis) and not any(map(true.isdisjoint, premises))


def small_rows(count, **settings):
    rows = logicgen.stream(
        format="prompts", task="certificate", atoms=4, premises="1-5", **settings
    )
    return [row | {"label": row["answer"][0] == "p"} for row in itertools.islice(rows, count)]


def problems(count, **settings):
    rows = logicgen.stream(**settings)
    return [Problem.from_row(row, rows.wording) for row in itertools.islice(rows, count)]


def is_core(chosen, row):
    def entails(numbers):
        premises = [row["premise_clauses"][number] for number in numbers]
        return not any(refutes(s, premises, row["hypothesis_clause"]) for s in situations(row))

    return entails(chosen) and not any(entails(set(chosen) - {number}) for number in chosen)


def test_exactly_the_valid_cores_earn_credit():
    several = 0
    for row in small_rows(24):
        numbers = range(len(row["premise_clauses"]))
        sets = [
            c for size in range(len(numbers) + 1) for c in itertools.combinations(numbers, size)
        ]
        said = [", ".join(str(number + 1) for number in chosen) or "none" for chosen in sets]
        valid = [is_core(chosen, row) for chosen in sets]
        assert rewards([f"Answer: premises {text}" for text in said], row) == valid
        several += sum(valid) > 1
    assert several


@pytest.mark.parametrize("templates", ["paper", "symbolic"])
def test_exactly_the_valid_countermodels_earn_credit(templates):
    several = 0
    for row in small_rows(16, templates=templates):
        every = situations(row)
        said = [
            "; ".join(pair[literal < 0] for pair, literal in zip(row["phrases"], s, strict=True))
            for s in every
        ]
        valid = [refutes(s, row["premise_clauses"], row["hypothesis_clause"]) for s in every]
        assert rewards([f"Answer: countermodel {text}" for text in said], row) == valid
        several += sum(valid) > 1
    assert several


@pytest.mark.parametrize(
    ("completion", "reward"),
    [
        ("Answer: premises 1, 2", 1),
        ("Answer: premise 3.", 1),
        ("**Answer:** Premises 2 and 1", 1),
        ("Answer: yes. Premises: {1, 2}", 1),
        ("Answer: core [1, 2] because they chain", 0),
        ("Answer: Premise 1 and premise 2 suffice.", 0),
        ("Answer:\npremises 3\n\nPremise 3 says it outright.", 0),
        ("\\boxed{1, 2}", 0),
        ("premises 1, 2", 1),
        ("Premise 3 says so.\nPremises: 3", 0),
        ("Answer: premises 4\nNo, that is wrong.\nAnswer: premises 3", 1),
        ("Answer: premises 1-2", 1),
        ("Answer: premises 1–2.", 1),
        ("Answer: premises (1) and (2)", 1),
        ("Answer: premises 1, 2 (none to spare)", 0),
        ("Answer: premises 1-3", 0),
        ("Answer: premises 3. But let me check premise 4, which", 0),
        ("Answer: premises 3, 2-1", 0),
        ("Answer: premises 1-999999999", 0),
        ("Answer: premises 1, 2, 3", 0),
        ("Answer: premises 2", 0),
        ("Answer: premises 0, 1", 0),
        ("Answer: premises 12", 0),
        ("Answer: premises -3", 0),
        ("Answer: premises 3, " + "9" * 5000, 0),
        ("Answer: premises 3-4", 0),
        ("Answer: premises 3 or 4", 0),
        ("Answer: premises 3\nor premises 4", 0),
        ("Answer: premises 3\npremises 4", 0),
        ("Answer: premises 3. Countermodel: Alice is shy", 0),
        ("Answer: premises 4 Answer: premises 3", 0),
        ("premises 4\npremises 3", 0),
        ("Answer: no, premises 3", 0),
        ("Answer: premises none", 0),
        ("Answer: yes", 0),
        ("3", 0),
    ],
)
def test_a_core_must_make_up_the_final_answer(completion, reward):
    assert rewards([completion], ENTAILED) == [reward]


@pytest.mark.parametrize(
    ("completion", "reward"),
    [
        ("Answer: countermodel Alice is tall; Alice is not lucky; Alice is shy", 1),
        ("Answer: countermodel Alice is tall; Alice is not lucky", 1),
        ("Answer: No. Counterexample: alice is TALL and Alice is **not** lucky.", 1),
        ("Answer: countermodel\n- Alice is tall\n- Alice is not lucky", 1),
        ("Answer: countermodel Alice is tall: true, Alice is lucky = false", 1),
        ("Answer: countermodel Alice is tall, not Alice is lucky", 1),
        ("Answer: countermodel Alice is tall, not (Alice is lucky)", 1),
        ("Countermodel: Alice is tall. Alice is not lucky.", 1),
        ("Answer: countermodel\n1. Alice is tall\n2. Alice is not lucky", 1),
        ("Answer: countermodel Alice is tall; Alice isn’t lucky", 1),
        ("Answer: countermodel Alice is tall; it is not the case that Alice is lucky", 1),
        ("Answer: countermodel Alice is tall; It is false that Alice is lucky", 1),
        ("Answer: countermodel Alice is tall; It is false that Alice is not lucky", 0),
        ("Answer: countermodel Alice isn't tall; Alice isn't lucky", 0),
        ("Answer: countermodel Alice is not lucky", 0),
        ("Answer: countermodel Alice is tall", 0),
        ("Answer: countermodel Alice is tall; Alice is not tall; Alice is not lucky", 0),
        ("Answer: countermodel Alice is taller; Alice is not lucky", 0),
        ("Answer: countermodel Alice is tall or Alice is not lucky", 0),
        ("Answer: countermodel Alice is tall; Alice is not lucky\nor Alice is lucky", 0),
        ("Answer: countermodel Alice is tall; Alice is not lucky\npremises 1", 0),
        ("Answer: yes, countermodel Alice is tall; Alice is not lucky", 0),
        ("Answer: countermodel", 0),
        ("Answer: no", 0),
    ],
)
def test_a_countermodel_is_read_however_it_is_spelled(completion, reward):
    assert rewards([completion], OPEN) == [reward]


@pytest.mark.parametrize("pack", BUILT_IN_PACKS)
def test_a_countermodel_may_be_written_in_any_way_that_the_pack_states_a_fact(pack):
    wording = logicgen.stream(templates=pack).wording
    said = wording.phrases()
    row = OPEN | {"phrases": [[said[atom], said[-atom]] for atom in (1, 2, 3)]}
    for frame in (frame for frame in wording.frames if len(frame.slots) == 1):
        sign = -1 if frame.slots[0].negated else 1
        for literals, joint in itertools.product([(1, -2), (1, 2), (-1, -2)], ["; ", ". "]):
            facts = (said[sign * x].join(frame.texts).removesuffix(".") for x in literals)
            reply = f"Answer: countermodel {joint.join(facts)}."
            for strict in (False, True):
                assert rewards([reply], row, strict=strict) == [literals == (1, -2)], reply


def test_a_users_phrases_are_read_back_or_refused(tmp_path):
    def rows(*pairs):
        words = tmp_path / "words.csv"
        words.write_text(
            "\n".join(["positive\tnegative", *map("\t".join, pairs)]), encoding="utf-8"
        )
        return small_rows(40, vocabulary=words)

    awkward = [
        ("x > 1", "x <= 1"),
        ("Dr. Li's C++ runs", "Dr. Li's C++ fails"),
        ("the answer is long", "the answer is short"),
        ("2 cats purr", "not one cat purrs"),
    ]
    for row in rows(*awkward):
        assert rewards([f"Answer: {row['answer']}"], row) == [1]
        assert rewards([f"Answer: {row['answer']}"], row, strict=True) == [1]
    with pytest.raises(logicgen.UsageError, match="cannot be read back"):
        rows(*awkward[:2], ("a_b holds", "a_b fails"), ("a b holds", "a b fails"))


@pytest.mark.parametrize(
    ("completion", "row", "reward"),
    [
        ("So.\nAnswer: premises 1, 2", ENTAILED, 1),
        ("**Answer:** Premises 1 and 2.", ENTAILED, 1),
        ("\\boxed{\\text{premise } 3}", ENTAILED, 1),
        ("premises 1, 2", ENTAILED, 0),
        ("Answer: premises 1, 2 because they chain", ENTAILED, 0),
        ("Answer: premises 1, 2, 3", ENTAILED, 0),
        ("<answer>countermodel\nAlice is tall\nAlice is not lucky\n</answer>", OPEN, 1),
        ("Answer: counter\u2011model — Alice is tall; Alice is not lucky", OPEN, 1),
        ("Answer: countermodel Alice is tall; Alice is not lucky. I think so.", OPEN, 0),
        ("Answer: countermodel Alice is tall; Alice is not lucky because of 1", OPEN, 0),
    ],
)
def test_a_strict_certificate_fills_its_line(completion, row, reward):
    assert rewards([completion], row, strict=True) == [reward]


def test_guessing_baselines_are_what_the_guesses_score():
    rows = small_rows(24)
    models, premises, none = [], [], []
    for row in rows:
        denials = [s for s in situations(row) if set(s).isdisjoint(row["hypothesis_clause"])]
        valid = [refutes(s, row["premise_clauses"], row["hypothesis_clause"]) for s in denials]
        models.append(statistics.mean(valid or [0]))
        premises.append(
            statistics.mean(is_core([n], row) for n in range(len(row["premise_clauses"])))
        )
        none.append(is_core([], row))
    expected = sorted(map(statistics.mean, (models, premises, none)), reverse=True)
    guessed = make_task("certificate").guessing(problems(24, atoms=4, premises="1-5"))
    assert sorted(guessed.values(), reverse=True) == pytest.approx(expected)


def test_the_odds_of_a_countermodel_are_estimated_where_atoms_are_many():
    clauses = [[atom, atom + 1, atom + 2] for atom in range(2, 23, 3)]
    row = {"premise_clauses": clauses, "hypothesis_clause": [1], "premises": [""] * 7}
    problem = Problem.from_row(row | {"hypothesis": ""}, logicgen.stream().wording)
    assert countermodel_odds(problem) == pytest.approx((7 / 8) ** 7, abs=0.02)
