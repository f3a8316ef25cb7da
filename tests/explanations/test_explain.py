"""`explain` and `preview --explain`: their arguments, packs, stored datasets and damaged rows."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from explanation_cases import PAPER, SYMBOLIC, formula_row
from reply_reader import read_trace
from wording_cases import row_of

import logicgen
from logicgen import explain
from logicgen.errors import UsageError
from logicgen.wording import explanation_sentences
from logicgen.wording.packs import load_wording

RELEASED = Path(__file__).parents[1] / "released"
PACKS = RELEASED / "0.2.0" / "packs"
REASONINGS = ("search", "certificate")


def german_with(tmp_path, line):
    folder = shutil.copytree(PACKS / "german", tmp_path / tmp_path.name)
    with (folder / "explanation.toml").open("a", encoding="utf-8") as file:
        file.write(f"{line}\n")
    return load_wording(folder, PACKS / "words.txt")


def test_a_pack_words_the_search_and_is_told_which_sentences_it_lacks(tmp_path, caplog):
    sentence = "Da {known.verb_last}, folgt aus {number}: {conclusion.verb_first.capitalized}?"
    wording = german_with(tmp_path, f'by_premise = "{sentence}"')
    caplog.clear()
    lines = explain(row_of(wording, [[1], [-1, -2], [2, 3]], [3]), wording).split("\n")
    assert lines[1] == "  Da Alice müde ist (premise 1), folgt aus 2: Ist Alice nicht klug?"
    assert lines[-1] == "Also folgt die Hypothese aus den Prämissen."
    named = set(re.findall(r"\w+", caplog.records[0].message.rpartition(":")[2]))
    assert set(explanation_sentences.ENGLISH) - named == {"and", "or", "by_premise", "entailed"}


def test_a_pack_may_hold_unused_sentences_but_no_misspelt_one(tmp_path):
    assert german_with(tmp_path / "unused", 'stage = "Stufe {number}: {known}."')
    with pytest.raises(UsageError, match="by_premise"):
        german_with(tmp_path / "misspelt", 'by_premis = "Da {known}."')


@pytest.mark.parametrize("reasoning", REASONINGS)
def test_a_stored_dataset_is_explained_in_the_words_of_its_own_pack(reasoning):
    folder = PACKS / "sat-german"
    for row in logicgen.open_dataset(folder).read("train").to_pylist():
        text = explain(row, folder, reasoning=reasoning)
        assert text.endswith("aus den Prämissen.") == bool(row["label"])
        assert "Alice is " not in text


@pytest.mark.parametrize(
    "name",
    [
        "0.1.0/datasets/twins",
        "0.1.0/datasets/rp",
        "0.2.0/datasets/sat-varied",
        "0.2.0/datasets/rules",
    ],
)
def test_every_step_follows_in_stored_datasets(name):
    dataset = logicgen.open_dataset(RELEASED / name)
    for row in dataset.read("train").slice(0, 3).to_pylist():
        for reasoning in REASONINGS:
            read_trace(row, dataset.manifest.wording, explain(row, dataset, reasoning=reasoning))


def test_the_manifest_may_come_in_any_of_its_forms(tmp_path):
    row = row_of(PAPER, [[1]], [1, 2])
    content = {"wording": PAPER.to_json(), "vocabulary": list(PAPER.vocabulary)}
    (tmp_path / "manifest.json").write_text(json.dumps(content))
    file = str(tmp_path / "manifest.json")
    forms = [content, content, tmp_path, file, SimpleNamespace(wording=PAPER)]
    assert {explain(row, manifest) for manifest in forms} == {explain(row, PAPER)}
    for wrong in (None, {}, {"wording": None}, tmp_path / "absent"):
        with pytest.raises(UsageError, match="folder"):
            explain(row, wrong)


def test_a_dataset_rebuilt_in_the_same_folder_is_read_again(tmp_path):
    for wording in (PAPER, load_wording("symbolic", None, 2)):
        content = {"wording": wording.to_json(), "vocabulary": wording.vocabulary}
        (tmp_path / "manifest.json").write_text(json.dumps(content))
        assert wording.vocabulary[0] in explain(row_of(wording, [[1]], [1, 2]), tmp_path)


@pytest.mark.parametrize("reasoning", REASONINGS)
def test_a_row_of_pandas_gives_the_same_text(small_sat, small_trios, reasoning):
    pytest.importorskip("pandas")
    for dataset in (small_sat, small_trios):
        table = dataset.read("test").slice(0, 4)
        for (_, series), row in zip(table.to_pandas().iterrows(), table.to_pylist(), strict=True):
            texts = (explain(each, dataset.path, reasoning=reasoning) for each in (series, row))
            assert len(set(texts)) == 1


@pytest.mark.parametrize(
    ("hypothesis", "change", "message"),
    [
        ([2], {"label": 0}, "label of this row"),
        ([2], {"label": 0, "verdict": "undetermined"}, "Run logicgen verify"),
        ([2], {"verdict": "inconsistent"}, "verdict of this row"),
        ([-2], {"label": 1, "verdict": "entailed"}, "Run logicgen verify"),
        ([3], {"verdict": "contradicted"}, "verdict of this row"),
        ([3], {"verdict": "perhaps"}, "verdict of this row"),
        ([2], {"hypothesis": "Bob is tall."}, "manifest of the row's dataset"),
        ([2], {"hypothesis_clause": [99]}, "manifest of the row's dataset"),
        ([2], {"hypothesis_clause": []}, "one whole row"),
        ([2], {"premise_clauses": [[[1]], [[2]]]}, "one whole row"),
        ([2], {"premises": []}, "differ in number"),
    ],
)
@pytest.mark.parametrize("reasoning", REASONINGS)
def test_a_row_that_does_not_hold_is_never_explained(hypothesis, change, message, reasoning):
    with pytest.raises(UsageError, match=message):
        explain(row_of(PAPER, [[1], [-1, 2]], hypothesis) | change, PAPER, reasoning=reasoning)


def test_a_certificate_that_does_not_hold_is_never_told():
    yes, no = (row_of(PAPER, [[1], [-1, 2]], hypothesis) for hypothesis in ([2], [3]))
    everyone = formula_row(["tall(ann)", "∀x tall(x)"], SYMBOLIC)
    for row, wording, what in [
        (yes | {"core": [0]}, PAPER, "core"),
        (yes | {"core": [0, 7]}, PAPER, "core"),
        (no | {"countermodel": [-1, 2, -3]}, PAPER, "countermodel"),
        (everyone | {"countermodel_atoms": []}, SYMBOLIC, "countermodel"),
        (everyone | {"countermodel_atoms": ["tall(ann)", "unheard_of"]}, SYMBOLIC, "countermodel"),
        (everyone | {"individuals": ["ann"]}, SYMBOLIC, "countermodel"),
        (everyone | {"label": 1, "verdict": "entailed", "core": [0]}, SYMBOLIC, "core"),
    ]:
        with pytest.raises(UsageError, match=f"The {what} of this row does not hold"):
            explain(row, wording, reasoning="certificate")


def test_a_row_that_is_not_of_the_manifests_dataset_is_refused(small_sat, small_trios):
    clauses, formulas = (each.read("test").to_pylist()[0] for each in (small_sat, small_trios))
    premises = formulas["premises"]
    for row, dataset, message in [
        (clauses, small_trios, "it has no 'premise_formulas'"),
        (formulas, small_sat, "it has no 'premise_clauses'"),
        (formulas | {"domain": "elsewhere"}, small_trios, "elsewhere"),
        (formulas | {"premises": [*premises[1:], premises[0]]}, small_trios, "wording does not"),
        ("a row", small_sat, "one whole row"),
    ]:
        with pytest.raises(UsageError, match=message):
            explain(row, dataset)


@pytest.mark.parametrize("settings", [{"reasoning": "serch"}, {"task": "verdicts"}])
def test_an_unknown_setting_is_refused(settings):
    with pytest.raises(UsageError, match=next(iter(settings))):
        explain(row_of(PAPER, [[1]], [1]), PAPER, **settings)


def test_preview_explains_by_a_search_unless_asked_for_certificates(cli):
    searched = cli("preview", "--explain").stdout
    assert searched.count("Therefore") == 5 and "Consider the situation" not in searched
    assert "Consider the situation" in cli("preview", "--reasoning", "certificate").stdout


@pytest.mark.parametrize("flags", [["--explain"], ["--reasoning", "certificate"]])
def test_preview_explains_each_row_of_a_trio_as_what_it_is(cli, flags):
    shown = cli("preview", "--strategy", "rules", "--depth", 2, "--rows", 3, *flags).stdout
    assert dict(re.findall(r"verdict (\w+).*?Therefore the premises ([^.]*)", shown, re.S)) == {
        "entailed": "make the hypothesis true",
        "contradicted": "make the hypothesis false",
        "undetermined": "leave the hypothesis open",
    }
