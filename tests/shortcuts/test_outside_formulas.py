"""Other people's formulas: FOLIO's folder, ProverQA's layout, and rows that get no verdict."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from audit_cases import write_lines

import logicgen
from logicgen.logic.formulas import certify
from logicgen.shortcuts.inputs.external_labels import checked
from logicgen.shortcuts.inputs.rows import CONTRADICTED, ENTAILED, UNDETERMINED
from logicgen.shortcuts.inputs.splits import open_input


def folio(premises, conclusion, label="True"):
    return {"premises-FOL": premises, "conclusion-FOL": conclusion, "label": label}


def solved(file):
    """The truths of the rows that are kept, and the causes of the others. None is disputed."""
    objections = {name: {"rows": 0, "named": []} for name in ("skipped", "disputed")}
    (chunks,) = open_input(file).splits.values()
    truths = checked(next(chunks()), objections)["truth"].to_pylist()
    assert objections["disputed"]["named"] == []
    return truths, [row["reason"] for row in objections["skipped"]["named"]]


def test_rows_that_differ_only_in_a_count_or_inside_a_name_are_kept_apart(tmp_path):
    rows = [
        folio(["∃≥3 x p(x)"], "∃≥2 x p(x)"),
        folio(["∃≥2 x p(x)"], "∃≥3 x p(x)", "Unknown"),
        folio(["∃≥2 x r(x, 2)"], "∃≤1 x r(x, 2)", "False"),
        folio(["p(gate-4)"], "p(gate-5)", "Unknown"),
        folio(["p(o'hara.2)", "o'hara.2 = bo"], "p(bo)"),
    ]
    truths = [ENTAILED, UNDETERMINED, CONTRADICTED, UNDETERMINED, ENTAILED]
    assert solved(write_lines(tmp_path / "a.jsonl", rows)) == (truths, [])


def test_a_misread_or_undecided_row_is_left_out_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(certify.decide, "__defaults__", (20_000,))
    endless = ["∀x ∃y r(x, y)", "∀x ¬r(x, x)", "∀x, y, z (r(x, y) ∧ r(y, z) → r(x, z))"]
    rows = [folio(["∀x p(x) → q(x)", "n > 2"], "q(a)"), folio(endless, "s"), folio(["s"], "s")]
    truths, (misread, undecided) = solved(write_lines(tmp_path / "a.jsonl", rows))
    assert truths == [ENTAILED] and "reached its limit" in undecided
    assert "∀x (p(x) → q(x))" in misread and "no comparisons" in misread and "\n" not in misread


@pytest.mark.parametrize("name", ["a.json", "a.parquet"])
def test_proverqa_gives_its_label_as_the_letter_of_an_option(tmp_path, name):
    options, said = ["A) True", "B) False", "C) Uncertain"], {"Bo hums.": "hums(Bo)"}
    rows = [
        {"answer": "A", "nl2fol": said, "conclusion_fol": "hums(Bo)"},
        {"answer": "B", "nl2fol": said, "conclusion_fol": "¬hums(Bo)"},
        {"answer": "C", "nl2fol": {"Al hums.": "hums(Al)"}, "conclusion_fol": "hums(Bo)"},
    ]
    rows = [row | {"options": options} for row in rows]
    write_lines(tmp_path / "a.json", rows)
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert solved(tmp_path / name) == ([ENTAILED, CONTRADICTED, UNDETERMINED], [])


def test_a_split_whose_conclusions_have_no_formula_is_counted_as_left_out(tmp_path):
    pytest.importorskip("sklearn")
    write_lines(tmp_path / "folio-train.jsonl", [{"premises-FOL": ["p"], "label": "True"}] * 2)
    write_lines(tmp_path / "folio-validation.jsonl", [folio(["p"], "p"), folio(["p"], "")])
    found = logicgen.audit(tmp_path)
    assert found.summary.startswith("With 3 rows left out")
    assert list(found.report["splits"]) == ["folio-validation"]
    assert found.report["splits_left_out"]["folio-train"]["rows"] == 2
    assert any("line 1: The conclusion has no formula" in note for note in found.report["notes"])
