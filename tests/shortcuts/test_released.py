"""What earlier releases stored: their reports, and datasets of strategies that have gone."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest
from audit_cases import switches, write_splits

import logicgen
from logicgen.dataset.card import render_card
from logicgen.dataset.reports import current_reports, read_report
from logicgen.shortcuts.audit import examine
from logicgen.shortcuts.inputs.splits import open_input

pytest.importorskip("sklearn")

RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("*/audits/*")), ids=lambda f: f.parts[-3])
def test_a_stored_report_opens_whole_and_the_card_shows_it(folder):
    stored, dataset = (
        json.loads((folder / "audit.json").read_bytes()),
        logicgen.open_dataset(folder),
    )
    assert stored["logicgen_version"] == folder.parts[-3]
    assert read_report(folder / "audit.json") == stored
    card = render_card(dataset.manifest, current_reports(folder, dataset.digest))
    card = card.replace("\\", "")  # It escapes what Markdown would act on.
    assert stored["summary"] in card
    for table in [stored["table"], *(stored.get("more_tables") or [])]:
        assert all(cell in card for row in table for cell in row)


@pytest.mark.parametrize("name", ["twins", "cases"])
def test_a_removed_strategys_dataset_is_audited_and_the_card_says_what_was_not_run(tmp_path, name):
    folder = shutil.copytree(RELEASED / "0.1.0/datasets" / name, tmp_path / name)
    result = logicgen.audit(folder, workers=1)
    probes = result.report["splits"]["test"]["probes"]
    assert "look-up" in probes and "parity count" not in probes
    assert result.summary.endswith("a parity count solves it, and its own probes were not run.")
    assert result.summary in (folder / "README.md").read_text("utf-8")


def test_no_score_is_named_as_evidence_while_a_strategys_probes_cannot_be_run(tmp_path):
    untried = open_input(RELEASED / "0.1.0/datasets/twins").untried
    source = open_input(write_splits(tmp_path, train=switches(2, 1), test=switches(100, 2)))
    assert "only a score above" in examine(source, 1, False)[0]["summary"]
    summary = examine(dataclasses.replace(source, untried=untried), 1, False)[0]["summary"]
    assert "only a score above" not in summary and "no score can be named" in summary
