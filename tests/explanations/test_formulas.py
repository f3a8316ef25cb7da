"""Explanations of rows of formulas, judged by a reader who has only their text."""

import functools
import json
import re

import pytest
from explanation_cases import ENGLISH, SYMBOLIC, WORDS, formula_row, nested_rows
from formula_reader import read_row

import logicgen
from logicgen.errors import UsageError
from logicgen.explanations import argument
from logicgen.explanations import explain as explaining
from logicgen.wording.formulas.domain import make_domain
from logicgen.wording.formulas.wording import FormulaWording

told = functools.partial(logicgen.explain, reasoning="certificate")


def judged(row, wording):
    text = told(row, wording)
    try:
        assert wording.pack == "symbolic" or not re.search(r"\bw\d|_", text)
        return read_row(row, wording, text)
    except (AssertionError, ValueError, TypeError) as error:
        raise AssertionError(
            f"{row['premise_formulas']} {row['hypothesis_formula']}\n{text}"
        ) from error


@pytest.fixture(scope="module")
def shown():
    return logicgen.preview("rules", rows=90)


def test_every_step_follows_in_rows_of_rules_and_none_argues_backwards(shown):
    readers = [judged(row, shown.wording) for row in shown.rows]
    kinds = set().union(*(reader.seen for reader in readers))
    assert {"cases", "witness", "arbitrary"} <= kinds and "reductio" not in kinds
    for row, reader in zip(shown.rows, readers, strict=True):
        assert row["verdict"] != "entailed" or reader.cited == set(row["core"])


@pytest.mark.parametrize(
    "settings", [{"templates": "symbolic"}, {"domain": "invented", "depth": 20}]
)
def test_every_step_follows_in_other_wordings_and_at_depth(settings):
    shown = logicgen.preview("rules", rows=6, **settings)
    for row in shown.rows:
        assert "reductio" not in judged(row, shown.wording).seen


@pytest.mark.parametrize("wording", [ENGLISH, SYMBOLIC], ids=lambda each: each.pack)
def test_every_step_follows_for_nested_formulas_of_any_verdict(wording):
    rows = list(nested_rows(1, 150, wording))
    kinds = set().union(*(judged(row, wording).seen for row in rows))
    assert len({row["verdict"] for row in rows}) == 4
    assert {"reductio", "condition", "witness", "arbitrary"} <= kinds


@pytest.mark.parametrize(("splits", "kind"), [(15, "refuted cases"), (0, "stage")])
def test_a_proof_that_needs_search_is_told_by_cases_or_else_in_stages(monkeypatch, splits, kind):
    monkeypatch.setattr(argument, "_MAX_SPLITS", splits)
    signs = [(a, b, c) for a in ("", "¬") for b in ("", "¬") for c in ("", "¬")]
    rules = [f"∀x ({a}tall(x) ∨ {b}baker(x) ∨ {c}sings(x) ∨ rain_falls)" for a, b, c in signs]
    assert kind in judged(formula_row([*rules, "rain_falls"], ENGLISH), ENGLISH).seen


def test_a_witness_that_may_not_exist_is_named_with_that_caution():
    texts = ["∃x tall(x) ∨ ∃x baker(x)", "∀x (tall(x) ∨ baker(x) → rain_falls)", "rain_falls"]
    assert "choice" in judged(formula_row(texts, ENGLISH), ENGLISH).seen


def test_a_witness_has_a_name_even_if_the_domain_has_none_to_spare():
    wording = FormulaWording(
        "english", (make_domain("one", WORDS | {"names": {"she": ["Ann"]}}, built_in=False),)
    )
    row = formula_row(
        ["∃x baker(x)", "∀x (baker(x) → mentors(x, ann))", "∃x mentors(x, ann)"], wording
    )
    assert "Call one such person Person 1. So Person 1 is a baker." in told(row, wording)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("is a baker, it", "is tall, it"),
        ("that Cleo sings", "that Cleo does not sing"),
        ("Cleo", "Ann"),
        ("Premise 1", "Premise 2"),
    ],
)
def test_the_reader_notices_a_wrong_step(old, new):
    row = formula_row(
        ["∀x (baker(x) → sings(x))", "tall(ann)", "∀x (baker(x) → sings(x) ∨ tall(x))"], ENGLISH
    )
    text = told(row, ENGLISH)
    read_row(row, ENGLISH, text)
    with pytest.raises(AssertionError):
        read_row(row, ENGLISH, text.replace(old, new))


def test_a_damaged_row_is_never_told(shown):
    by_verdict = {row["verdict"]: row for row in shown.rows}
    entailed, contradicted, open_ = map(
        by_verdict.get, ("entailed", "contradicted", "undetermined")
    )
    proof, premises = entailed["proof"], entailed["premises"]
    for damaged in [
        entailed | {"proof": proof[1:]},
        entailed | {"proof": [proof[0] | {"clause": ["tall(nobody)"]}, *proof[1:]]},
        entailed | {"core": entailed["core"][1:]},
        entailed | {"label": 0, "verdict": "undetermined"},
        entailed | {"verdict": "inconsistent"},
        entailed | {"premises": [*premises[1:], premises[0]]},
        entailed | {"premises": premises[1:]},
        entailed | {"domain": "elsewhere"},
        entailed | {"hypothesis_formula": "p ∧"},
        contradicted | {"verdict": "undetermined"},
        contradicted | {"label": 1, "verdict": "entailed"},
        contradicted | {"countermodel_atoms": ["unheard_of"]},
        open_ | {"verdict": "contradicted"},
        open_ | {"individuals": []},
        formula_row(["tall(ann)", "sings(ann)"], SYMBOLIC) | {"countermodel_atoms": []},
    ]:
        with pytest.raises(UsageError):
            told(damaged, SYMBOLIC if "entailed" in damaged else shown.wording)


def test_a_universal_does_not_follow_from_all_the_listed_individuals():
    row = formula_row(["tall(ann)", "∀x tall(x)"], SYMBOLIC)
    row |= {"label": 1, "verdict": "entailed", "core": [0], "individuals": ["ann"]}
    with pytest.raises(UsageError, match="proof does not bear out"):
        told(row | {"proof": [{"clause": [], "uses": [0, 1]}]}, SYMBOLIC)


def test_a_row_and_a_manifest_of_different_languages_are_refused(shown):
    clauses = logicgen.preview("sat", rows=1)
    for row, wording in ((shown.rows[0], clauses.wording), (clauses.rows[0], shown.wording)):
        with pytest.raises(UsageError, match="Pass the manifest of the row's dataset"):
            told(row, wording)


def test_the_limit_on_an_explanations_size_holds(shown, monkeypatch):
    monkeypatch.setattr(explaining, "MOST_CHARACTERS", 100)
    with pytest.raises(explaining.ExplanationTooLongError, match="smaller --depth"):
        told(shown.rows[0], shown.wording)


def test_every_way_to_give_the_manifest_and_the_row_gives_one_text(tmp_path):
    out = tmp_path / "out"
    built = logicgen.build(
        "rules", depth=2, domain="people", train=6, validation=0, test=0, out=out
    )
    file = out / "manifest.json"
    frame = pytest.importorskip("pandas").read_parquet(next(out.rglob("*.parquet")))
    for number in range(len(frame)):
        manifests = out, str(file), json.loads(file.read_text("utf-8")), built
        assert len({told(frame.iloc[number], each) for each in manifests}) == 1
