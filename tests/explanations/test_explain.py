"""Explanations, judged by a reader who sees only their text and the problem's clauses."""

import itertools
import json
import random
import re
from collections import Counter
from types import SimpleNamespace

import pytest
from explanation_cases import random_row
from explanation_reader import PAPER, judge
from wording_cases import row_of, write_german

from logicgen.errors import UsageError
from logicgen.explanations import argument
from logicgen.explanations.explain import explain
from logicgen.wording.packs import load_wording


@pytest.mark.parametrize("pack", ["paper", "varied"])
def test_every_step_follows_in_every_kind_of_argument(pack):
    rng, wording = random.Random(0), load_wording(pack, None, 6)
    rows = (random_row(rng, wording, 6, rng.randint(0, 14), (1, 2, 2, 3)) for _ in range(1000))
    kinds = Counter(judge(row, wording) for row in rows)
    assert len(kinds) == 7, kinds


def test_every_step_follows_in_nested_cases():
    rng = random.Random(1)
    rows = [random_row(rng, PAPER, 14, 85, (3,), goal=[rng.choice((1, 50))]) for _ in range(40)]
    assert {"refutation", "inconsistent"} <= set(map(judge, rows))
    assert any("    Case 1.1.1:" in explain(row, PAPER) for row in rows)


def test_every_step_follows_in_a_solvers_proof():
    pigeons = [[5 * pigeon + hole for hole in range(1, 6)] for pigeon in range(6)]
    apart = [
        [-a, -b] for x, y in itertools.combinations(pigeons, 2) for a, b in zip(x, y, strict=True)
    ]
    wording = load_wording("paper", None, 50, 5)
    row = row_of(wording, pigeons + apart, [50])
    assert judge(row, wording) == "refutation"
    assert "Stage 10 showed" in explain(row, wording)


def test_any_proof_can_be_told_in_stages(monkeypatch):
    monkeypatch.setattr(argument, "_MAX_SPLITS", 0)
    rng = random.Random(2)
    rows = [random_row(rng, PAPER, 10, 50, (3,), goal=[1, -2]) for _ in range(60)]
    for row in rows:
        judge(row)
    assert any("We supposed" in explain(row, PAPER) for row in rows)


def test_a_chain_of_rules_is_told_forward_and_in_order():
    rules = [[-atom, atom + 1] for atom in range(1, 50)]
    row = row_of(PAPER, [*reversed(rules), [1]], [50], cuts=[1] * 49 + [0, 0])
    assert judge(row) == "forward"
    text = explain(row, PAPER)
    assert re.findall(r"Premise (\d+)", text) == [str(number) for number in range(50, 0, -1)]
    assert " not " not in text


def test_a_conditional_is_proved_by_supposing_its_condition():
    row = row_of(PAPER, [[-1, 2], [-2, 3]], [-1, 3], cuts=[1, 0, 1])
    assert explain(row, PAPER).splitlines() == [
        "Suppose that Alice is tall, which is the condition of the hypothesis.",
        'Premise 1 says: "If Alice is tall then Alice is honest." Since Alice is tall, it follows '
        "that Alice is honest.",
        'Premise 2 says: "Alice is not honest or Alice is curious." Since Alice is honest, it '
        "follows that Alice is curious.",
        "That is all that the hypothesis requires when its condition is met.",
        "Therefore the hypothesis follows from the premises.",
    ]


def test_a_pack_explains_in_its_own_language_and_word_order(tmp_path):
    german = load_wording(*write_german(tmp_path))
    assert explain(row_of(german, [[1], [-1, -2]], [-2], cuts=[0, 1, 0]), german).split("\n") == [
        "Prämisse 1 besagt, dass Alice müde ist.",
        "Prämisse 2 lautet: „Wenn Alice müde ist, dann ist Alice nicht klug.“ "
        "Da Alice müde ist, folgt: Alice ist nicht klug.",
        "Genau das besagt die Hypothese.",
        "Also folgt die Hypothese aus den Prämissen.",
    ]


def test_formulas_are_explained_in_symbols():
    symbolic = load_wording("symbolic", None, 3)
    text = explain(row_of(symbolic, [[1], [-1, 2, 3]], [2, 3], cuts=[0, 1, 0]), symbolic)
    assert "Premise 2 says that p1 → (p2 ∨ p3). Since p1, it follows that p2 ∨ p3." in text


def test_the_manifest_may_come_in_any_of_its_forms(tmp_path):
    row = row_of(PAPER, [[1]], [1, 2])
    content = {"wording": PAPER.to_json(), "vocabulary": list(PAPER.vocabulary)}
    (tmp_path / "manifest.json").write_text(json.dumps(content))
    forms = [
        content,
        content,
        tmp_path,
        str(tmp_path / "manifest.json"),
        SimpleNamespace(wording=PAPER),
    ]
    assert {explain(row, manifest) for manifest in forms} == {explain(row, PAPER)}
    for wrong in (None, {}, {"wording": None}, tmp_path / "absent"):
        with pytest.raises(UsageError, match="folder"):
            explain(row, wrong)


def test_a_dataset_rebuilt_in_the_same_folder_is_read_again(tmp_path):
    for wording in (PAPER, load_wording("symbolic", None, 2)):
        content = {"wording": wording.to_json(), "vocabulary": wording.vocabulary}
        (tmp_path / "manifest.json").write_text(json.dumps(content))
        assert wording.vocabulary[0] in explain(row_of(wording, [[1]], [1, 2]), tmp_path)


@pytest.mark.parametrize(
    ("hypothesis", "change", "message"),
    [
        ([2], {"label": 0}, "countermodel"),
        ([2], {"core": [0]}, "proof"),
        ([2], {"core": [0, 7]}, "core"),
        ([-2], {"label": 1}, "proof"),
        ([-2], {"countermodel": [-1, 2]}, "countermodel"),
        ([-2], {"countermodel": [1, 2, -2]}, "countermodel"),
        ([2], {"hypothesis": "Bob is tall."}, "manifest of the row's dataset"),
        ([2], {"hypothesis_clause": [99]}, "manifest of the row's dataset"),
        ([2], {"premise_clauses": [[[1]], [[2]]]}, "one row"),
    ],
)
def test_a_row_that_does_not_hold_is_never_explained(hypothesis, change, message):
    with pytest.raises(UsageError, match=message):
        explain(row_of(PAPER, [[1], [-1, 2]], hypothesis) | change, PAPER)


def test_a_row_without_its_certificate_names_the_missing_column():
    with pytest.raises(UsageError, match="no 'label'"):
        explain({"premises": [], "hypothesis": "x"}, PAPER)
