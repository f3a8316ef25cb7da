"""The audit of formulas: our trios, and FOLIO's and DeepMind's files."""

import csv
import json
import random
import shutil
from itertools import pairwise

import pytest
from audit_cases import formula_row, write_lines, write_splits

import logicgen
from logicgen.shortcuts.audit import examine
from logicgen.shortcuts.inputs.splits import open_input

pytest.importorskip("sklearn")

VERDICTS = ("undetermined", "contradicted", "entailed")


def trios(count, seed, plant=lambda verdict, rng: {}):
    """Three long chains, of which the one with a fact leads to h, to its denial or elsewhere."""
    rng, rows = random.Random(seed), []
    for trio in range(count):
        names = iter(f"p{number}(a)" for number in rng.sample(range(60), 60))
        goal, other = next(names), next(names)
        chains = [[next(names) for _ in range(12)] for _ in VERDICTS]
        ends = [other, f"¬{goal}", goal]
        rules = [f"{a} → {b}" for c in chains for a, b in pairwise(c)]
        rules += [f"{chain[-1]} → {end}" for chain, end in zip(chains, ends, strict=True)]
        for chain, verdict in zip(chains, VERDICTS, strict=True):
            premises = rng.sample([*rules, chain[0]], len(rules) + 1)
            row = formula_row(premises, goal, verdict, trio=f"{seed} {trio}", premises=["So."])
            rows.append(row | plant(verdict, rng))
    return rows


def accuracies(task):
    return {name: probe["accuracy"] for name, probe in task["probes"].items()}


def test_always_saying_no_scores_a_half_and_a_trio_counts_once(tmp_path):
    result = logicgen.audit(write_lines(tmp_path / "all.jsonl", trios(20, 0)), workers=1)
    split = result.report["splits"]["all"]
    assert (split["distinct"], split["disputed"]["rows"]) == (20, 0)
    assert split["probes"]["majority"]["accuracy"] == pytest.approx(2 / 3)
    balanced, verdicts = (accuracies(split["tasks"][task]) for task in ("balanced", "verdicts"))
    # The members look alike to these, and share a fold, so the scores are exactly chance.
    for probe in ("majority", "bag of words", "hypothesis only", "graph colours"):
        assert (balanced[probe], verdicts[probe]) == pytest.approx((1 / 2, 1 / 3))
    assert verdicts["look-up"] == 1


def test_a_word_that_tells_one_verdict_is_found_in_the_tasks_that_it_helps(tmp_path):
    def plant(verdict, rng):
        return {"premises": ["Alas." if verdict == "contradicted" else "So."]}

    write_splits(tmp_path, train=trios(30, 1, plant), test=trios(10, 2, plant))
    tasks = logicgen.audit(tmp_path, workers=1).report["splits"]["test"]["tasks"]
    found = {task: accuracies(scores)["bag of words"] for task, scores in tasks.items()}
    assert found == pytest.approx({"balanced": 3 / 4, "verdicts": 2 / 3, "contradicted": 1})


def test_our_trios_are_reported_by_tier_in_the_terminal_the_card_and_the_page(
    small_trios, tmp_path, cli
):
    dataset = logicgen.open_dataset(shutil.copytree(small_trios.path, tmp_path / "rules"))
    output = cli("audit", "rules", "--html", "page.html", "--workers", 1).stdout
    split = json.loads((dataset.path / "audit.json").read_text("utf-8"))["splits"]["test"]
    assert split["distinct"] == 60
    assert "Known shortcuts of rules" in output
    assert list(split["overlap"]["shapes"]["by_tier"]) == ["2", "3", "4"]
    best = split["tasks"]["verdicts"]["best_shortcut"]["by_tier"]["3"]["accuracy"]
    files = [(dataset.path / "README.md"), (tmp_path / "page.html")]
    for text in (output, *(file.read_text("utf-8") for file in files)):
        assert "three verdicts" in text and "label, balanced" in text and f"{best:.1%}" in text


def test_problems_that_cannot_be_taken_are_named_and_the_rest_audited(tmp_path, cli):
    crowd = [f"p(a{number})" for number in range(40)]
    rows = [
        formula_row(["p -> q", "p"], "q", 1),
        formula_row(["p ->"], "q", 1, id="cut"),
        formula_row(["forall x r(x, y)"], "q", 0),
        formula_row([*crowd, "∀x ∀y ∀z ∀u s(x, y, z, u)"], "q", 0),
        formula_row(["p"], "~p", "neutral"),
    ]
    output = cli("audit", write_lines(tmp_path / "a.jsonl", rows)).stdout
    assert "line 2 (id 'cut'): left out. Premise 1 has a syntax error" in output
    assert "line 3: left out. Premise 1 has y with no quantifier" in output
    assert "line 4: left out. Grounding" in output
    assert "line 5: labelled undetermined, but the hypothesis is contradicted." in output
    assert output.splitlines()[-1].startswith("With 3 rows left out, the solver disputes 1 label")
    message = cli("audit", write_lines(tmp_path / "b.jsonl", rows[1:3]), code=2).stderr
    assert "can be audited" in message and "line 1" in message


def test_folios_disputed_labels_are_those_that_z3_disputes(oracles):
    with (oracles / "folio/verdicts.tsv").open() as file:
        verdicts = {row["line"]: row["verdict"] for row in csv.DictReader(file, delimiter="\t")}
    split = examine(open_input(oracles / "folio"), 1, False, 20)[0]["splits"]["validation"]
    assert (split["rows"], split["skipped"]["rows"], split["disputed"]["rows"]) == (94, 8, 4)
    for row in split["disputed"]["named"]:
        assert row["verdict"] != row["solver_verdict"] == verdicts[row["place"].split()[-1]]


def test_deepminds_files_are_splits_with_no_disputed_label(oracles, tmp_path):
    for name in ("test_exam.txt", "test_easy.txt"):
        lines = (oracles / "logical-entailment" / name).read_text("utf-8").splitlines()[:100]
        (tmp_path / name).write_text("\n".join(lines))
    (tmp_path / "notes.txt").write_text("Downloaded today, with care.")
    splits = examine(open_input(tmp_path), 1, False, 5)[0]["splits"]
    found = {name: (split["rows"], split["disputed"]["rows"]) for name, split in splits.items()}
    assert found == {"test_easy": (100, 0), "test_exam": (100, 0)}
