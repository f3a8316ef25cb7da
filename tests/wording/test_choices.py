"""Choosing a pack and a vocabulary, and what becomes of data with a withdrawn one."""

import json
import re
import shlex
from pathlib import Path

import pytest
from wording_cases import every_form, row_of, write_german, write_pack

import logicgen
from logicgen.errors import UsageError
from logicgen.wording.explanation_sentences import ENGLISH
from logicgen.wording.packs import load_wording

TINY = {"train": 8, "validation": 0, "test": 0}
STORED = Path(__file__).parents[1] / "released" / "0.2.0" / "datasets" / "sat-varied"
NEUTRAL = load_wording("paper", "neutral", 150)


def test_the_default_words_are_neutral_and_the_cards_command_rebuilds_them(cli):
    built = logicgen.build(templates="varied-2", out="a", **TINY)
    assert built.manifest.vocabulary == list(NEUTRAL.vocabulary[:25])
    cli(*shlex.split(built.manifest.about.command)[1:], "--vocabulary", "neutral", "--out", "b")
    assert logicgen.open_dataset("b").digest == built.digest


def test_the_ids_are_those_that_the_withdrawn_words_and_pack_had(tmp_path):
    built = logicgen.build(vocab_size=150, train=8, validation=0, test=8, out=tmp_path / "a")
    new, old = built.read("test"), logicgen.open_dataset(STORED).read("test")
    assert new["id"] == old["id"] and new["premises"] != old["premises"]


def test_data_with_the_withdrawn_words_and_pack_verifies_explains_and_exports(tmp_path):
    dataset = logicgen.open_dataset(STORED)
    assert dataset.manifest.wording.is_withdrawn and not NEUTRAL.is_withdrawn
    assert logicgen.verify(dataset).failures == []
    rows = dataset.read("test").to_pylist()
    assert all("Alice is" in logicgen.explain(row, dataset) for row in rows)
    path = logicgen.export(dataset, format="prompts", split="test", out=tmp_path / "p").path
    prompts = [json.loads(line)["prompt"] for line in path.read_text("utf-8").splitlines()]
    assert all(row["premises"][0] in prompt for row, prompt in zip(rows, prompts, strict=True))


def test_asking_for_the_withdrawn_pack_names_the_one_to_use(cli):
    assert "Did you mean 'varied-2'?" in cli("preview", "--templates", "varied", code=2).stderr


def test_only_the_built_in_vocabulary_has_a_name():
    for name in ("../people", ["neutral"]):
        with pytest.raises(UsageError, match="word_list"):
            NEUTRAL.from_json(NEUTRAL.to_json() | {"word_list": name}, NEUTRAL.vocabulary)


def test_a_file_or_folder_with_a_built_in_name_is_reached_by_its_path(cli, tmp_path):
    (tmp_path / "neutral").write_text("wet\ncold\n")
    write_pack(tmp_path / "paper", '{{ literals | join(" / ") }}!')
    ours = cli("preview", "--vocabulary", "neutral", "--templates", "paper", "--atoms", 2).stdout
    theirs = cli("preview", "--vocabulary", "./neutral", "--templates", "./paper", "--atoms", 2)
    assert all(text in theirs.stdout and text not in ours for text in ("Alice is wet", "!"))


def test_varied_2_closes_each_long_condition_and_adds_no_negation():
    wording = load_wording("varied-2", None, 6, 6)
    for length in range(1, 7):
        for form in every_form(wording, range(1, length + 1)):
            bare = re.sub(r"Alice is (not )?\w+", "A", form)
            assert not re.search(r"(?i)\b(not?|false|unless|neither|never|provided)\b", bare)
            assert ", A or " not in bare
            assert " if " not in bare or bare in ("A if A.", "A only if A.")


def test_the_prompts_of_varied_2_say_how_to_read_each_of_its_connectives():
    pack = "varied-2"
    record = next(logicgen.stream(templates=pack, format="prompts", split="test"))
    rules = record["prompt"].partition("\n")[0].lower()
    texts = {text for frame in load_wording(pack, None, 1, 5).frames for text in frame.texts}
    pieces = {x.strip(" ,.;").lower() for text in texts for x in text.split(" then ")}
    assert [piece for piece in pieces if piece not in rules] == []


@pytest.mark.parametrize(
    ("pack", "rows"),
    [
        ("paper", ["| If A and B then C. | A is true and B is true and C is false |"]),
        ("varied-2", ["| A only if B. | A is true and B is false |"]),
        ("symbolic", ["| A → B | A is true and B is false |", '¬ means "not"']),
    ],
)
def test_the_card_says_how_to_read_every_connective_of_its_pack(tmp_path, pack, rows):
    card = (
        logicgen.build(templates=pack, out=tmp_path / "a", **TINY).path / "README.md"
    ).read_text("utf-8")
    section = card.partition("## How to read the sentences")[2].partition("\n## ")[0]
    assert [row for row in rows if row not in section] == []
    texts = {text for frame in load_wording(pack, None, 1, 8).frames for text in frame.texts}
    assert [text for text in texts if text.strip("() ") not in section] == []


def test_a_pack_that_lacks_sentences_has_them_named_when_loaded_and_once_when_used(
    tmp_path, caplog
):
    folder, words = write_german(tmp_path)
    wording = load_wording(folder.rename(tmp_path / "deutsch"), words)
    for _ in range(2):
        logicgen.explain(row_of(wording, [[1]], [2]), wording)
    loaded, used = (r.message for r in caplog.records if r.levelname == "WARNING")
    named = set(re.findall(r"\w+", loaded.rpartition(":")[2]))
    assert loaded == used and named == set(ENGLISH) - set(dict(wording.explanation))
    caplog.clear()
    whole = "\n".join(f"{key} = {json.dumps(text)}" for key, text in ENGLISH.items())
    load_wording(
        write_pack(tmp_path / "whole", '{{ literals | join(" or ") }}', None, whole), None, 2
    )
    load_wording("symbolic", None, 2)
    assert not caplog.records
