"""`rp` and `lp` datasets, as a user builds them."""

import dataclasses
import re
from collections import Counter

import pytest
from tampering import rewrite

import logicgen
from logicgen.recipe import Part
from logicgen.wording.packs import BUILT_IN_PACKS

SIZES = {"train": 140, "validation": 28, "test": 28}
SMALL = {"atoms": "5-9", "premises": "1-10"}
both = pytest.mark.parametrize("name", ["rp", "lp"])


@pytest.fixture
def build(tmp_path):
    def run(name, **flags):
        return logicgen.build(name, out=tmp_path / name, overwrite=True, workers=1, **SIZES | flags)

    return run


def cells(dataset, split):
    return Counter((row["tier"], row["label"]) for row in dataset.read(split).to_pylist())


@pytest.mark.parametrize(
    ("name", "flags", "digest"),
    [
        ("rp", {}, "b49b72b32412d01e"),
        ("lp", {}, "80feed96baaff8ba"),
        ("rp", SMALL, "449777f8b214b486"),
        ("lp", SMALL, "266c723ea795752f"),
        (
            "lp",
            {"atoms": "250", "vocab_size": 500, "premises": "1-10", "depth": "1-3"},
            "ffb3589baee107ba",
        ),
    ],
)
def test_the_rows_of_a_seed_never_change_and_pass_verify(build, name, flags, digest):
    dataset = build(name, **flags)
    assert logicgen.verify(dataset).failures == []
    assert dataset.manifest.digest[:16] == digest


@both
def test_each_tier_and_label_gets_equal_rows(build, name):
    assert cells(build(name), "train") == {(t, y): 10 for t in range(7) for y in (0, 1)}
    assert cells(build(name, depth="2-3"), "test") == {(t, y): 7 for t in (2, 3) for y in (0, 1)}


@both
def test_premises_alone_balance_by_label_and_leave_no_tier(build, name):
    dataset = build(name, atoms=250, vocab_size=250, premises="3-5")
    assert cells(dataset, "train") == {(None, 0): 70, (None, 1): 70}
    assert set(map(len, dataset.read("train")["premises"].to_pylist())) == {3, 4, 5}


@both
@pytest.mark.parametrize("flags", [{}, SMALL, {**SMALL, "depth": "1-2"}])
def test_the_screen_changes_no_row(build, monkeypatch, name, flags):
    screened = build(name, **flags).manifest.digest
    strategy = dataclasses.replace(Part(name, None).plugin, screen=None)
    monkeypatch.setattr(Part, "plugin", strategy)
    assert build(name, **flags).manifest.digest == screened


@both
def test_naming_the_default_depth_changes_nothing(build, name):
    assert build(name, depth="0-6").manifest.digest == build(name).manifest.digest


@both
@pytest.mark.parametrize("pack", BUILT_IN_PACKS)
def test_nothing_is_negated_in_the_text(name, pack):
    rows = logicgen.preview(name, templates=pack, rows=40).rows
    sentences = [each for row in rows for each in (*row["premises"], row["hypothesis"])]
    negation = re.compile(r"\b(not|false|unless|never|no|or)\b|n't|[¬∨]", re.IGNORECASE)
    assert not list(filter(negation.search, sentences))
    if pack == "paper":
        for row in rows:
            for text, clause in zip(row["premises"], row["premise_clauses"], strict=True):
                words = [word for word in text.split() if word in ("If", "and", "then")]
                assert words == ["If", *["and"] * (len(clause) - 2), "then"] * (len(clause) > 1)


def test_a_problem_without_premises_is_a_row_like_any_other(build):
    dataset = build("rp", atoms=2, depth=0)
    assert [] in dataset.read("train")["premises"].to_pylist()
    assert logicgen.verify(dataset).ok


@both
def test_verify_notices_two_rows_that_swapped_tiers(build, name):
    def swap(rows):
        a, b = (next(r for r in rows["train"] if (r["label"], r["tier"]) == (0, t)) for t in (2, 5))
        a["tier"], b["tier"] = b["tier"], a["tier"]

    dataset = build(name)
    rewrite(dataset.path, swap)
    assert [failure.check for failure in logicgen.verify(dataset.path).failures] == ["promise"] * 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("rp --atoms 5 --depth 12", "depth 12 needs at least 13 atoms"),
        ("lp --atoms 5 --depth 12", "depth 12 needs at least 26 atoms"),
        ("lp --atoms 5-9", "pass --depth 0-3"),
        ("rp --premises 1-3 --depth 3", "at least 4 premises"),
        ("lp --atoms 3-30", "at least 4 atoms"),
        ("rp --atoms 5 --premises 26", "at most 25 facts and rules"),
        ("lp --atoms 5 --premises 20", "at most 19 facts and rules"),
        ("rp --atoms 250 --vocab-size 500", "--atoms 200 or fewer, or set --premises"),
        ("rp --atoms 5-151", "Pass --vocab-size 151"),
        pytest.param("rp --atoms 13 --depth 12", "too rare", marks=pytest.mark.slow),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_cause(cli, tmp_path, flags, words):
    assert words in cli("build", "--strategy", *flags.split(), code=2).output
    assert not list(tmp_path.glob("data/*"))
