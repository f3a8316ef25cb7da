import os
import sys
import tomllib
import zipfile
from collections import Counter

import pytest
from hub_fixtures import ROOT
from relation_cases import (
    DAMAGE_ANYWHERE,
    HYPONYMS,
    damaged,
    failures_of,
    restated,
    rows_of,
    write_wordnet,
)

import logicgen
from logicgen.errors import UsageError
from logicgen.strategies.wordnet import database
from logicgen.strategies.wordnet.offensive import EDITIONS, offensive_words

LABELS = ("hypernym", "hyponym", "coordinate")


@pytest.fixture
def nowhere(tmp_path, monkeypatch):
    """A machine without WordNet."""
    monkeypatch.setattr(database, "DEBIAN_FOLDER", tmp_path / "debian")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("WNSEARCHDIR", "NLTK_DATA"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def toy(tmp_path, nowhere):
    return write_wordnet(tmp_path / "debian")


@pytest.fixture
def build(tmp_path):
    def run(**flags):
        return logicgen.build(strategy="wordnet", out=tmp_path / "out", overwrite=True, **flags)

    return run


def facts(dataset, *splits):
    rows = rows_of(dataset)
    return {(r["left"], LABELS[r["label"]], r["right"]) for s in splits or rows for r in rows[s]}


@pytest.fixture(scope="module")
def real(wordnet_readers):
    read_nouns, _ = wordnet_readers
    try:
        return read_nouns()
    except UsageError as error:
        if "was not found" not in str(error) or os.environ.get("CI"):
            raise
        pytest.skip("WordNet is not installed")


@pytest.fixture
def read_once(real, wordnet_read_once):
    """The installed WordNet, without which the test is skipped."""


def test_the_default_has_no_slur_and_no_test_row_with_its_mirror_image_in_train(read_once, build):
    dataset = build()
    rows = rows_of(dataset)
    terms = {term for split in rows.values() for row in split for term in row["path"]}
    assert terms.isdisjoint({"paleface", "squaw", "mulatto", "mongoloid", "jewess", "cripple"})
    assert {"jew", "arab", "lesbian", "navaho", "dinosaur"} <= terms
    trained = {(row["left"], row["right"]) for row in rows["train"]}
    assert trained.isdisjoint((row["right"], row["left"]) for row in rows["test"])
    listed = tomllib.loads((ROOT / "hub_scripts" / "releases.toml").read_text("utf-8"))
    assert dataset.digest == listed["wordnet"]["digest"]


def test_the_papers_settings_give_its_dataset(read_once, build):
    dataset = build(include_offensive=True, split_by="row")
    rows = facts(dataset)
    assert len({left for left, _, _ in rows}) == 3_217
    counts = Counter(label for _, label, _ in rows)
    assert counts == {"hypernym": 13_625, "hyponym": 13_625, "coordinate": 9_522}
    assert {("dinosaur", "hyponym", "animal"), ("animal", "hypernym", "dinosaur")} <= rows
    assert dataset.digest == "3dbbe80a59e6124755971640943f6f34c00f51935ee90cae91534d18cae5e636"
    card = (dataset.path / "README.md").read_text(encoding="utf-8")
    assert "WordNet 3.0 Copyright 2006 by Princeton University" in card


@pytest.mark.parametrize("root", ["bird.n.01", pytest.param(None, marks=pytest.mark.slow)])
def test_rows_from_the_installed_wordnet_verify(read_once, build, root):
    dataset = build(root=root, include_offensive=True, split_by="row")
    verified = logicgen.verify(dataset)
    assert (verified.failures, verified.unchecked) == ([], [])


def test_wordnets_marks_are_found_by_pointer_by_gloss_and_in_any_sense(real):
    offensive = offensive_words(real, edition=0)
    # By a pointer to the synset, by one to the word, by the gloss, and in a later sense.
    assert {"paleface", "blackamoor", "hillbilly", "queen"} <= offensive
    # These share a synset with a marked word, or their glosses tell of offensive things.
    assert not {"black", "indian", "bird", "censor", "fullback", "euphemism"} & offensive
    assert set(" ".join(EDITIONS).split()) <= real.senses.keys() - offensive


def test_offensive_words_leave_rows_and_paths_and_verify_checks_it(toy, build, tmp_path):
    write_wordnet(toy, HYPONYMS | {"oak2": ["dog2"]}, glosses={"dog2": "a derogatory term for x"})
    dataset = build()
    terms = {term for rows in rows_of(dataset).values() for row in rows for term in row["path"]}
    assert "puppy" in terms and not terms & {"dog", "pug", "corgi"}
    assert "words (1), and those that lie only below them (2)" in dataset.manifest.about.notes[-1]
    assert logicgen.verify(dataset).ok
    write_wordnet(toy, glosses={"pet": "an offensive name for x"})
    assert "pet is offensive" in failures_of(dataset.path)
    with pytest.raises(UsageError, match="Choose another root"):
        build(root="pet.n.01")


def test_a_word_on_our_own_list_is_left_out_and_verify_finds_it(toy, build):
    write_wordnet(toy, HYPONYMS | {"pet": ["puppy", "squaw"]})
    assert "squaw" not in {left for left, _, _ in facts(build())}
    dataset = build(include_offensive=True)
    assert ("squaw", "hyponym", "pet") in facts(dataset) and logicgen.verify(dataset).ok
    manifest = dataset.path / "manifest.json"
    claim = '"include_offensive": '
    manifest.write_text(manifest.read_text("utf-8").replace(f"{claim}true", f"{claim}false"))
    assert "squaw is offensive" in failures_of(dataset.path)


def test_other_settings_never_change_either(toy, build):
    dataset = build(seed=7, fold=3, train_fraction=0.5, split_by="pair")
    assert dataset.digest == "605e993eee0c0e1ea6358a09177d457f7806cf5b375d9285cdd178551038f719"


def test_only_first_senses_of_single_words_are_entered(toy, build):
    rows = facts(build())
    above = {(left, right) for left, label, right in rows if label == "hyponym"}
    assert {left for left, right in above if right == "organism"} == {
        *("animal", "dog", "cat", "pet", "pug", "corgi", "puppy"),
        *("plant", "oak", "elm", "fir", "yew"),
    }
    assert {right for left, right in above if left == "puppy"} == {
        "dog",
        "pet",
        "animal",
        "organism",
    }
    assert {(right, left) for left, label, right in rows if label == "hypernym"} == above


def test_a_root_that_no_single_word_names_keeps_its_synsets_name(toy, build):
    dataset = build(root="Jack.n.2")
    assert ("mule", "hyponym", "jack.n.02") in facts(dataset)
    assert logicgen.verify(dataset).ok


@pytest.mark.parametrize(("split_by", "size"), [("row", 7), ("pair", 6)])
def test_the_five_test_folds_are_disjoint_tenths_of_the_same_rows(toy, build, split_by, size):
    everything, tested = facts(build()), set()
    for fold in range(5):
        dataset = build(fold=fold, split_by=split_by)
        test = facts(dataset, "test")
        assert facts(dataset) == everything
        assert len(test) == size
        assert test.isdisjoint(tested | facts(dataset, "train"))
        assert logicgen.verify(dataset).ok
        tested |= test


def test_splitting_by_pair_leaves_no_mirror_image_in_train(toy, build):
    def mirrored(**flags):
        dataset = build(**flags)
        trained = {(left, right) for left, _, right in facts(dataset, "train")}
        return sum((right, left) in trained for left, _, right in facts(dataset, "test"))

    assert mirrored(split_by="row") > 4
    assert mirrored() == mirrored(train_fraction=0.5) == 0


def test_a_smaller_fraction_is_a_subset_of_train_with_the_same_test(toy, build):
    parts = []
    for fraction in (1, 0.5, 0.25):
        dataset = build(train_fraction=fraction, split_by="row")
        assert logicgen.verify(dataset).ok
        parts.append((facts(dataset, "train"), facts(dataset, "test")))
    assert parts[0][0] > parts[1][0] > parts[2][0]
    assert [len(train) for train, _ in parts] == [63, 32, 16]
    assert parts[0][1] == parts[1][1] == parts[2][1]


def test_the_rows_and_the_card_do_not_depend_on_where_wordnet_lies(toy, build, tmp_path):
    private = write_wordnet(tmp_path / "private" / "dict", step=-7).parent
    dataset = build(wordnet=private)
    for name in ("README.md", "manifest.json"):
        assert "private" not in (dataset.path / name).read_text(encoding="utf-8")
    assert logicgen.build(from_manifest=dataset.path, out=tmp_path / "b").digest == dataset.digest


@pytest.mark.parametrize("place", ["WNSEARCHDIR", "NLTK_DATA", "zipped"])
def test_wordnet_is_found_in_the_usual_places(nowhere, build, tmp_path, monkeypatch, place):
    folder = write_wordnet(tmp_path / "nltk" / "corpora" / "wordnet")
    if place == "zipped":
        corpora = tmp_path / "home" / "nltk_data" / "corpora"
        corpora.mkdir(parents=True)
        with zipfile.ZipFile(corpora / "wordnet.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for file in folder.iterdir():
                archive.write(file, f"wordnet/{file.name}")
    else:
        monkeypatch.setenv(place, str(folder if place == "WNSEARCHDIR" else tmp_path / "nltk"))
    assert ("pug", "hyponym", "animal") in facts(build())


def test_without_wordnet_the_message_gives_the_command_that_installs_it(nowhere, cli):
    message = cli("build", "--strategy", "wordnet", code=2).stderr
    assert "apt-get install wordnet-base" in message or "nltk.downloader wordnet" in message


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"root": "organsim.n.01"}, "no noun 'organsim'. Did you mean organism.n.01"),
        ({"root": "jack.n.03"}, "the last sense of 'jack' is jack.n.02"),
        ({"root": "run.v.01"}, "not the name of a noun synset"),
        ({"root": "pug.n.01"}, "has 0 related pairs"),
        ({"train_fraction": 0}, "leaves no training row"),
        ({"fold": 5}, "--fold 5"),
        ({"wordnet": "absent"}, "--wordnet names absent, which does not hold"),
    ],
)
def test_bad_settings_get_a_message_that_names_the_cause(toy, build, flags, cause):
    with pytest.raises(UsageError, match=cause):
        build(**flags)


@pytest.mark.parametrize("name", ["data.noun", "index.noun"])
def test_a_file_cut_anywhere_is_refused_or_read_the_same(toy, name):
    whole, text = database.read_nouns(), (toy / name).read_text("utf-8")
    needed = text.rindex("|") + 1 if name == "data.noun" else len(text.rstrip())
    line_ends = [i + 1 for i, character in enumerate(text) if character == "\n"]
    for length in (*range(0, len(text), 29), *line_ends, *range(len(text) - 40, len(text))):
        (toy / name).write_text(text[:length], "utf-8")
        if length >= needed:
            # Only the last gloss can have lost anything.
            cut = database.read_nouns()
            last = max(whole.synsets)
            cut.synsets[last] = cut.synsets[last]._replace(gloss=whole.synsets[last].gloss)
            assert cut == whole
        else:
            with pytest.raises(UsageError, match=rf"{name}.* truncated"):
                database.read_nouns()


def test_a_cycle_in_wordnet_is_refused(toy, build):
    write_wordnet(toy, HYPONYMS | {"pug": ["animal"]})
    with pytest.raises(UsageError, match="is its own hyponym"):
        build()


def find(splits, left, right):
    return next(
        r for rows in splits.values() for r in rows if (r["left"], r["right"]) == (left, right)
    )


def turn_upside_down(splits):
    row = find(splits, "animal", "dog")
    row.update(restated(row, LABELS, 1))


def invent_a_link(splits):
    find(splits, "pug", "animal").update(path=["pug", "wolf", "animal"])


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        (turn_upside_down, "the paths contradict animal hyponym dog"),
        (invent_a_link, "in WordNet, wolf is not a direct hypernym of pug"),
        (lambda s: find(s, "pug", "dog").update(path=["pug", "pet", "dog"]), "not a shortest"),
        (lambda splits: find(splits, "pug", "dog").update(path=["pug"]), "does not show"),
        (lambda splits: splits["train"].pop(), "its mirror image is in no split"),
        (lambda splits: splits["test"].append(splits["train"].pop()), "a tenth must be in test"),
        *DAMAGE_ANYWHERE,
    ],
)
def test_verify_finds_damage_although_the_digest_was_recomputed(
    toy, build, tmp_path, damage, found
):
    assert found in failures_of(damaged(build(split_by="row"), tmp_path / "damaged", damage))


def test_verify_finds_a_pair_that_was_split(toy, build, tmp_path):
    def swap(splits):
        splits["train"][0], splits["test"][0] = splits["test"][0], splits["train"][0]

    assert "not in the same split" in failures_of(damaged(build(split_by="pair"), tmp_path, swap))


def test_without_wordnet_verify_says_what_it_could_not_check(toy, build, tmp_path):
    dataset = build()
    (toy / "data.noun").unlink()
    verified = logicgen.verify(dataset)
    assert verified.ok
    assert "not against WordNet" in verified.unchecked[0]
    assert "contradict" in failures_of(damaged(dataset, tmp_path / "damaged", turn_upside_down))
