"""A plugin that draws equality, counting, ⊤, ⊥ and ∃ inside ∀, from its build to its audit."""

import itertools
import json
import re
import shutil

import pytest
from formula_plugin import ENDLESS, RICH_STRATEGY, draw_rich
from tampering import rewrite

import logicgen
from logicgen.logic.formulas import certify
from logicgen.rows import formula_judge
from logicgen.rows.formula_worlds import CannotTellError
from logicgen.strategies import Problem, from_function

SIZES = {"train": 40, "validation": 0, "test": 10, "workers": 1}
SLOW = pytest.mark.slow


@pytest.fixture(scope="module", params=["english", pytest.param("symbolic", marks=SLOW)])
def built(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("rich") / "data"
    logicgen.build(strategy=RICH_STRATEGY, templates=request.param, out=out, **SIZES)
    return out


def test_it_verifies(built):
    verified = logicgen.verify(built)
    assert verified.ok and not any("refute" in note for note in verified.unchecked)


def test_verify_says_what_it_could_not_check(built, monkeypatch):
    def give_up(*_):
        raise CannotTellError

    monkeypatch.setattr(formula_judge.FormulaJudge, "_search", give_up)
    assert any("neither confirm nor refute" in note for note in logicgen.verify(built).unchecked)


CHANGES = {
    "premises": [("at least", "at most"), ("three", "four"), ("two", "3"), (" different", "")],
    "premise_formulas": [("≥", "≤"), ("≥3", "≥4"), ("=2", "=3"), ("≠", "=")],
}


@pytest.mark.parametrize("column", CHANGES)
def test_verify_fails_on_a_changed_bound_number_or_difference(built, column, tmp_path):
    is_english = logicgen.open_dataset(built).manifest.wording.pack == "english"

    def change(splits):
        rows, changed = list(splits["train"]), set()
        for old, new in CHANGES[column if is_english else "premise_formulas"]:
            row = next(row for row in rows if old in " ".join(row[column]))
            row[column] = [text.replace(old, new) for text in row[column]]
            rows.remove(row)
            changed.add(row["id"])
        return changed

    changed = rewrite(shutil.copytree(built, tmp_path / "copy"), change)
    failures = logicgen.verify(tmp_path / "copy").failures
    assert {failure.id for failure in failures if failure.check == "text"} == changed


def lines_of(built, folder, format, **options):
    logicgen.export(built, format=format, split="test", out=folder / format, **options)
    return list(map(json.loads, (folder / format).read_text("utf-8").splitlines()))


@pytest.mark.parametrize("task", ["entailment", "three-way", "verdict", "certificate", "proof"])
@pytest.mark.parametrize("reasoning", ["search", pytest.param("certificate", marks=SLOW)])
def test_our_replies_score_full_marks(built, task, reasoning, tmp_path):
    prompts = lines_of(built, tmp_path, "prompts", task=task)
    chats = lines_of(built, tmp_path, "chat", task=task, reasoning=reasoning)
    replies = [chat["messages"][-1]["content"] for chat in chats]
    given = ({"id": p["id"], "prediction": r} for p, r in zip(prompts, replies, strict=True))
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, given)))
    assert logicgen.score(built, tmp_path / "replies.jsonl", task=task).accuracy == 1
    if logicgen.open_dataset(built).manifest.wording.pack == "english":
        assert not re.search("[∀∃∧∨→⊤⊥]", "".join(replies))


@pytest.mark.parametrize("format", ["lm-eval", "verl", "jsonl", "tptp", "csv"])
def test_it_exports(built, format, tmp_path):
    out = tmp_path / ("out.parquet" if format == "verl" else "out")
    assert logicgen.export(built, format=format, split="test", out=out).rows == 10


@SLOW
def test_it_streams():
    records = list(itertools.islice(logicgen.stream(RICH_STRATEGY, format="prompts"), 4))
    assert len({record["id"] for record in records}) > 1


def test_the_audit_says_which_probes_it_skips(built, tmp_path):
    report = logicgen.audit(built, out=tmp_path / "audit.json", workers=1).report
    assert any("were skipped" in note for note in report["notes"])
    probes = report["splits"]["test"]["probes"]
    assert "graph colours" in probes and not any("propagation" in name for name in probes)


def endless_in(draws):
    """A strategy of which one in so many draws is not decided."""

    def draw(rng, options, vocab_size):
        is_endless = rng.below(draws) == 0
        return (
            Problem([*ENDLESS, f"p({rng.choice('ab')})"], "q(a)")
            if is_endless
            else draw_rich(rng, options, 0)
        )

    return from_function(draw, name="endless", summary="Some have no finite model.")


@SLOW
def test_a_draw_that_is_not_decided_is_dropped_unless_most_are(monkeypatch, tmp_path):
    monkeypatch.setattr(certify, "DRAW_WORK", 30_000)
    sizes = SIZES | {"train": 10, "test": 0}
    rows = logicgen.build(strategy=endless_in(4), out=tmp_path / "some", **sizes).read("train")
    assert len(rows) == 10 and "∀z" not in str(rows["premise_formulas"].to_pylist())
    with pytest.raises(logicgen.LogicgenError, match="32 of the strategy's first 32 problems"):
        logicgen.build(strategy=endless_in(1), out=tmp_path / "all", **sizes)
