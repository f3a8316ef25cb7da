"""`export --format tptp`. With --slow, the prover E judges it: apt-get install eprover."""

import csv
import re
import shutil
import subprocess

import formula_plugin
import pytest

import logicgen
from logicgen.llm.exports.tptp import tptp_lines
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tptp import read_tptp
from logicgen.logic.solve import solve_formulas
from logicgen.problem import Problem

THEOREM, OPEN = "Theorem", "CounterSatisfiable"
AWKWARD = [
    (["∀x (rose(x) → Tall(x))", "rose(rose)", "Tall(rose)"], THEOREM),
    (["Tall(a)", "tall(a)"], OPEN),
    (["p(X1)", "∀x p(x)"], OPEN),
    (["p(7)", "¬p(07)", "é(a)"], OPEN),
    (["é(zoë) ⊕ _e9_(zoë)", "¬(é(zoë) ↔ _e9_(zoë))"], THEOREM),
    (["equal(a, b)", "p(a)", "p(b)"], OPEN),
    (["fof → include(axiom)", "fof", "∃x include(x)"], THEOREM),
    (["∃x ∀y r(x, y)", "∃x r(x, x)"], THEOREM),
    (["∀x (p(x) → ∀x q(x))", "p(a)", "q(b)"], THEOREM),
    (["¬∀x p(x) ∧ q", "∃y ¬p(y)"], THEOREM),
    (["(a → b) → c", "a → b → c"], THEOREM),
    (["a → b → c", "(a → b) → c"], OPEN),
    (["∃=2 x p(x)", "∃≥2 x p(x) ∧ ∃≤2 x p(x)"], THEOREM),
    (["∃=2 x p(x)", "∃≥3 x p(x) ∨ ∃≤1 x p(x) ∨ ⊥"], OPEN),
    (["p(o'hara) ∧ p(gate-4)", "∃≥2 x p(x)"], OPEN),
    (["p(o'hara) ∧ p(gate-4) ∧ o'hara ≠ gate-4", "∃≥2 x p(x) ∧ ∃≥0 x q(x)"], THEOREM),
    (["∃≥2 x ∃=1 y r(x, y)", "∃≤0 x r(x, a)", "∃x x ≠ a"], THEOREM),
]


def lines_of(formulas, sentences):
    *premises, hypothesis = map(parse_formula, formulas)
    return tptp_lines(Problem(tuple(premises), hypothesis, tuple(sentences[:-1]), sentences[-1]))


def labels_of(folder):
    return list(csv.DictReader((folder / "labels.tsv").read_text().splitlines(), delimiter="\t"))


def test_names_are_quoted_and_kept_apart():
    formulas = ["∀x (rose(x) → ¬Tall(x) ⊕ ∃y é(y, 7))", "rose(rose)"]
    assert lines_of(formulas, ["Zoë\nfof(", "B."]) == [
        r"% Zo\xeb\nfof(",
        "fof(premise_1, axiom, (! [X1] : (rose(X1) => (~ 'Tall'(X1) <~> "
        "(? [X2] : '{e9}'(X2, '7')))))).",
        "% B.",
        "fof(goal, conjecture, rose('rose (individual)')).",
    ]


@pytest.mark.parametrize("name", ["small_trios", "small_sat"])
def test_each_problem_has_a_file_with_its_status(name, request, cli, tmp_path):
    dataset, out = request.getfixturevalue(name), tmp_path / "problems"
    for flags in ([], ["--overwrite"]):
        cli("export", dataset.path, "--format", "tptp", "--limit", 30, "--out", out, *flags)
    rows = {f"{row['id']}.p": row for row in dataset.read("test").to_pylist()}
    assert len(labels_of(out)) == len(list(out.glob("*.p"))) == 30
    for entry in labels_of(out):
        row, text = rows[entry["file"]], (out / entry["file"]).read_text("ascii")
        assert (entry["label"], entry["verdict"]) == (str(row["label"]), row["verdict"])
        assert (entry["status"] == OPEN) == (row["label"] == 0)
        assert f"% Status : {entry['status']}\n" in text
        assert (text.count(", axiom, "), text.count(", conjecture, ")) == (len(row["premises"]), 1)


@pytest.mark.parametrize(("formulas", "status"), AWKWARD)
def test_an_export_reads_back_with_its_status(formulas, status):
    problem = read_tptp("\n".join(lines_of(formulas, formulas)))
    assert solve_formulas(problem).entailed == (status == THEOREM)


def status_of(text):
    if not shutil.which("eprover"):
        pytest.skip("needs eprover")
    command = ["eprover", "--auto", "--tstp-format", "--silent", "--cpu-limit=20"]
    run = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    found = re.search(r"SZS status (\w+)", run.stdout)
    assert found, run.stderr
    return found[1]


@pytest.mark.slow
@pytest.mark.parametrize(("formulas", "status"), AWKWARD)
def test_a_prover_reads_awkward_names_and_scopes(formulas, status):
    assert status_of("\n".join(lines_of(formulas, formulas))) == status


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["rules", "sat", "rp", formula_plugin.STRATEGY])
def test_a_prover_agrees_with_every_status(strategy, tmp_path):
    dataset = logicgen.build(strategy, train=0, validation=0, test=126, out=tmp_path / "data")
    out = logicgen.export(dataset, format="tptp", out=tmp_path / "problems").path
    for entry in labels_of(out):
        status = status_of((out / entry["file"]).read_text("ascii"))
        # A prover may find a proof that uses the conjecture before it sees that none is needed.
        assert status == entry["status"] or (status, entry["verdict"]) == (THEOREM, "inconsistent")
