import json
import shlex
import shutil

import datasets
import pytest

import logicgen
from logicgen.dataset.card import (
    as_code,
    as_text,
    read_metadata,
    save_report,
    write_card,
)
from logicgen.dataset.reports import make_report
from logicgen.rows.entailment import COLUMNS

TINY = {"train": 20, "validation": 0, "test": 10}


def card_of(folder):
    return (folder / "README.md").read_text("utf-8")


def test_datasets_opens_the_folder_with_a_named_label(small_sat, tmp_path):
    loaded = datasets.load_dataset(str(small_sat.path), cache_dir=tmp_path)
    assert list(loaded) == ["train", "validation", "test"]
    assert loaded["test"].features["label"].names == ["not_entailed", "entailed"]
    assert loaded["test"].to_list() == small_sat.read("test").to_pylist()


def test_a_rebuilt_folder_is_not_served_from_the_stale_cache(tmp_path):
    for seed in (0, 1):
        built = logicgen.build(out=tmp_path / "sat", seed=seed, overwrite=True, **TINY)
        loaded = datasets.load_dataset(str(built.path), cache_dir=tmp_path / "cache")
        assert list(loaded) == ["train", "test"]
        assert loaded["train"].to_list() == built.read("train").to_pylist()
    assert "Left out, as they have no rows: validation." in card_of(built.path)


def test_the_card_tells_a_stranger_what_they_need(small_sat):
    card = " ".join(card_of(small_sat.path).split())
    counts = small_sat.manifest.splits["train"].counts
    for words in (
        '"Or" is inclusive',
        '"If" is material implication',
        "Inconsistent premises entail everything",
        "license: cc-by-4.0",
        "Ariyani",
        small_sat.digest,
        small_sat.manifest.about.examples[0]["hypothesis"],
        *(f"| {column.name} |" for column in COLUMNS),
        *(
            f"| {value} | {n} |"
            for c in ("label", "verdict", "kind", "depth")
            for value, n in counts[c].items()
        ),
    ):
        assert words in card


def test_the_commands_on_the_card_rebuild_the_dataset(cli, tmp_path, monkeypatch):
    built = logicgen.build(out="one", seed=5, atoms=4, templates="varied-2", license="MIT", **TINY)
    commands = [line for line in card_of(built.path).splitlines() if line.startswith("logicgen b")]
    assert len(commands) == 2
    monkeypatch.chdir(built.path)
    for command in commands:
        assert json.loads(cli(*shlex.split(command)[1:], "--json").stdout)["digest"] == built.digest


def test_users_text_stays_text(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("property\n<script>x</script>\n[a](b)\n**bold**|cell\n`code`\n")
    licence = "no: <b>mine</b> # yes"
    built = logicgen.build(out=tmp_path / "d", vocabulary=words, atoms=4, license=licence, **TINY)
    card = card_of(built.path)
    assert read_metadata(card)["license"] == "other"
    assert "&lt;script&gt;" in card and "&lt;b&gt;mine" in card
    assert not any(raw in card for raw in ("<script", "<b>", "[a](b)", "**bold", "`code`"))
    assert str(tmp_path) not in card + (built.path / "manifest.json").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "shown"),
    [("a_b", "a_b"), ("_a_", r"\_a\_"), ("- a\n# b", r"\- a \# b"), ("1. a", r"1\. a")],
)
def test_markup_is_escaped_only_where_it_would_act(text, shown):
    assert as_text(text) == shown


def test_a_code_block_cannot_be_closed_from_within():
    assert as_code("```\nx") == "````\n```\nx\n````"


def test_the_card_shows_a_report_only_for_its_own_digest(sat_copy):
    dataset = logicgen.open_dataset(sat_copy)
    save_report(make_report("audit", dataset.digest, {}, summary="Seen.", table=[["a"]]), dataset)
    assert "Seen." in card_of(sat_copy)
    sizes = {"train": 600, "validation": 200, "test": 200}
    logicgen.build(out=sat_copy, overwrite=True, **sizes)
    assert "Seen." in card_of(sat_copy)
    logicgen.build(out=sat_copy, overwrite=True, seed=1, **sizes)
    assert "Seen." not in card_of(sat_copy) and (sat_copy / "audit.json").exists()


@pytest.mark.parametrize("name", ["twins", "cases", "sat"])
def test_a_stored_card_has_its_strategys_known_shortcuts_when_rewritten(name, tmp_path, request):
    released = request.config.rootpath / "tests/released/0.1.0/datasets"
    folder = shutil.copytree(released / name, tmp_path / name)
    for _ in range(2):
        write_card(folder, logicgen.open_dataset(folder).manifest)
        assert card_of(folder).count("does not show that a model reasons") == (name != "sat")
        assert " | A is true and B is false |" in card_of(folder)
