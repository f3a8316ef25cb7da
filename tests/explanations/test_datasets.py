"""Packs, vocabularies and explanations, through a whole build."""

import json
from pathlib import Path

import pyarrow as pa
import pytest
from explanation_reader import judge
from wording_cases import write_german

import logicgen
from logicgen.explanations.tables import explain_table

RELEASED = Path(__file__).parents[1] / "released"
SIZES = {"train": 60, "validation": 0, "test": 0}


def test_a_users_pack_builds_verifies_and_explains_once_the_pack_is_gone(tmp_path):
    datasets = pytest.importorskip("datasets")
    pack, words = write_german(tmp_path)
    out = tmp_path / "out"
    logicgen.build(atoms=(2, 3), templates=pack, vocabulary=words, out=out, **SIZES)
    pack.rename(tmp_path / "gone")
    words.unlink()
    assert logicgen.verify(out).ok
    manifest = json.loads((out / "manifest.json").read_text(encoding="utf-8"))
    rows = datasets.load_dataset(str(out), split="train", cache_dir=str(tmp_path / "cache"))
    texts = [logicgen.explain(row, manifest) for row in rows]
    assert [text.endswith("aus den Prämissen.") for text in texts] == [
        bool(x) for x in rows["label"]
    ]
    assert logicgen.explain(rows.to_pandas().iloc[0], out) == texts[0]


def test_the_pack_changes_the_text_and_not_the_problems():
    previews = [
        logicgen.preview(rows=20, templates=pack, **SIZES).rows
        for pack in ("paper", "varied", "symbolic")
    ]
    assert len({tuple(row["id"] for row in rows) for rows in previews}) == 1
    assert len({tuple(row["hypothesis"] for row in rows) for rows in previews}) == 3


@pytest.mark.parametrize("strategy", ["sat", "rp", "lp", "patterns", "twins", "cases"])
def test_every_step_follows_in_the_rows_of_each_strategy(strategy):
    shown = logicgen.preview(rows=50, strategy=strategy)
    assert len({judge(row, shown.wording) for row in shown.rows}) > 1


def test_a_table_is_explained_as_its_rows_are_one_by_one():
    def told(table, wording):
        return [text for _, text in explain_table(table, wording, "certificate", "entailment")]

    for name in ("sat", "rp", "twins", "cases", "threshold"):
        dataset = logicgen.open_dataset(min(RELEASED.glob(f"*/datasets/{name}")))
        table, wording = dataset.read("train").slice(1), dataset.manifest.wording
        rows = table.to_pylist()
        expected = [logicgen.explain(row, wording, reasoning="certificate") for row in rows]
        assert told(table, wording) == expected
        refuted = next(row for row in rows if not row["label"])
        for change, message in [
            ({"hypothesis": "Something else."}, "which this wording does not"),
            ({"countermodel": []}, "countermodel does not bear out"),
            ({"countermodel": [None]}, "cannot read this one"),
        ]:
            with pytest.raises(logicgen.LogicgenError, match=message):
                told(pa.Table.from_pylist([refuted | change], table.schema), wording)
