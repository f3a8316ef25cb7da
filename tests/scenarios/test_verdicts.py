"""The rows of `scenarios`: their verdicts, their tiers, their trios and their pools."""

import itertools
import re
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from tampering import rewrite
from theory_cases import judged_by_z3, write_theory

import logicgen

THEORIES = Path(__file__).with_name("theories")
KINDS = {
    "named individuals": [
        "amber(dana)",
        "∀x (amber(x) → bold(x))",
        "∀x (helps(dana, x) → calm(x))",
    ],
    "existential rules": [
        "∀x (amber(x) → ∃y (helps(y, x) ∧ bold(y)))",
        "∀x (∃y (helps(y, x) ∧ bold(y)) → calm(x))",
        "∃x (deft(x) ∧ ¬calm(x))",
    ],
    "counting": [
        "∀x (amber(x) → ∃=2 y helps(x, y))",
        "∀x (∃≥3 y trusts(x, y) → ¬amber(x))",
        "∃≤1 x bold(x)",
        "∀x (calm(x) → ∃≤7 y trusts(y, x))",
    ],
    "equality": [
        "∀x (amber(x) ↔ x = dana)",
        "∀x ∀y (helps(x, y) → x ≠ y)",
        "∀x (x ≠ bo ∧ bold(x) → calm(x))",
    ],
    "exceptions and disjunctions": [
        "∀x (amber(x) → (¬bold(x) → calm(x)))",
        "∀x (calm(x) → deft(x) ∨ eager(x))",
        "∀x (eager(x) → fair(x) ⊕ bold(x))",
    ],
    "no quantifier": ["rain_falls → wind_blows", "wind_blows ∧ amber(ann) → ¬snow_lies"],
    "cycles": [
        "∀x (amber(x) → bold(x))",
        "∀x (bold(x) → calm(x))",
        "∀x (calm(x) → amber(x))",
        "∀x ∀y ∀z (trusts(x, y) ∧ trusts(y, z) → trusts(x, z))",
    ],
    "a closed world": ["∀x (x = ann ∨ x = bo)", "∃x amber(x)", "∀x (bold(x) → ¬amber(x))"],
}


def trios_of(rows):
    trios = defaultdict(list)
    for row in rows:
        trios[row["trio"]].append(row)
    return list(trios.values())


def build(theory, out, rows, **settings):
    sizes = {"train": rows, "validation": 0, "test": 0} | settings
    return logicgen.build("scenarios", theory=theory, out=out, workers=1, **sizes)


@pytest.mark.parametrize("kind", KINDS)
def test_z3_agrees_and_every_rule_is_covered(kind, tmp_path):
    dataset = build(
        write_theory(tmp_path, KINDS[kind]), tmp_path / "out", 24, context=2, repeats=True
    )
    rows, theory = dataset.read("train").to_pylist(), dataset.manifest.wording.theory
    assert judged_by_z3(rows, theory) > 0.9
    missed = {rule.formula for rule in theory.rules} - {
        rule.formula for rule in theory.rules for row in rows if rule.name in row["needed_rules"]
    }
    assert missed <= {"∀x (x = ann ∨ x = bo)"}  # All that it proves is an identity.
    assert logicgen.verify(dataset).failures == []


def test_z3_agrees_on_the_example(small_scenarios):
    rows, theory = (
        small_scenarios.read("train").to_pylist(),
        small_scenarios.manifest.wording.theory,
    )
    assert judged_by_z3(rows, theory) > 0.9
    assert [rule for rule in theory.rules if rule.remarks] == []


@pytest.mark.slow
@pytest.mark.parametrize("theory", ["handbook", *sorted(THEORIES.iterdir())], ids=str)
def test_z3_agrees_on_many_rows(theory, tmp_path):
    dataset = build(theory, tmp_path / "out", 360, context=10)
    assert judged_by_z3(dataset.read("train").to_pylist(), dataset.manifest.wording.theory) > 0.9
    assert logicgen.verify(dataset).failures == []


def test_a_trio_shows_the_rules_as_written_and_differs_in_two_facts_at_most(small_scenarios):
    texts = [rule.text for rule in small_scenarios.manifest.wording.theory.rules]
    assert any("\n" in text for text in texts)
    for trio in trios_of(small_scenarios.read("test").to_pylist()):
        assert all(row["premises"][: len(texts)] == texts for row in trio)
        for one, other in itertools.combinations(trio, 2):
            assert len({*one["premises"]} - {*other["premises"]}) <= 2
        (entailed,) = (row for row in trio if row["label"])
        assert sum(place < len(texts) for place in entailed["core"]) == entailed["tier"]


def test_context_shows_so_many_rules_and_names_keep_to_their_sorts():
    shown = logicgen.preview("scenarios", theory=THEORIES / "lending.toml", context=5, rows=24)
    texts = {rule.text for rule in shown.wording.theory.rules}
    assert {sum(each in texts for each in row["premises"]) for row in shown.rows} == {5}
    stated = " ".join(
        " ".join([*r["premise_formulas"], r["hypothesis_formula"]]) for r in shown.rows
    )
    assert re.search(r"borrows\([a-w]+, item_", stated)
    assert not re.search(
        r"(borrows|member|barred)\(item_|(rare|overdue)\([a-w]\w+(?<!\d)\)", stated
    )


def test_no_scenario_recurs_under_other_names_within_or_across_splits(tmp_path):
    file, free = (
        write_theory(tmp_path, KINDS["cycles"][:2]),
        ("ann", "cleo", "dana", "eve", "bo", "finn"),
    )

    def renamings(row):
        text = "\n".join([*row["premise_formulas"], f"? {row['hypothesis_formula']}"])
        used = [name for name in free if f"({name})" in text]
        for order in itertools.permutations(used):
            renamed = re.sub(
                r"\w+", lambda w, o=order: str(o.index(w[0])) if w[0] in o else w[0], text
            )
            yield sorted(renamed.split("\n"))

    train = build(file, tmp_path / "a", 60, needed=1).read("train").to_pylist()
    test = build(file, tmp_path / "b", 0, test=12, needed=1, seed=5).read("test").to_pylist()
    assert len({str(min(renamings(row))) for row in train + test}) == 72


def test_a_small_theory_says_how_many_rows_it_has_and_has_them(tmp_path):
    file = write_theory(tmp_path, KINDS["no quantifier"][:1])
    with pytest.raises(
        logicgen.UsageError, match=r"needs 3,000 rows, and scenarios has about \d"
    ) as error:
        build(file, tmp_path / "out", 3000)
    rows = int(re.search(r"--train (\d+)", str(error.value))[1])
    assert build(file, tmp_path / "out", rows).manifest.splits["train"].distinct == rows > 0


def member(rows, verdict):
    return next(row for row in rows["test"] if row["verdict"] == verdict and row["tier"] == 2)


def reworded(rows):
    member(rows, "entailed")["premises"][3] += " Usually."


def with_another_formula(rows):
    member(rows, "undetermined")["premise_formulas"][0] = "∀x (employee(x) → ¬on_call(x))"


def with_another_fact(rows):
    member(rows, "entailed")["premises"][-1] = "Dana is on call."


def with_verdicts_swapped(rows):
    one = member(rows, "contradicted")
    other = next(r for r in rows["test"] if r["trio"] == one["trio"] and r["verdict"][0] == "u")
    for column in ("verdict", "needed_rules"):
        one[column], other[column] = other[column], one[column]


def with_a_spare_rule(rows):
    member(rows, "contradicted")["needed_rules"].append("4.3 first aid cover")


def with_an_empty_world(rows):
    member(rows, "undetermined")["countermodel_atoms"] = []


def with_a_short_proof(rows):
    del member(rows, "entailed")["proof"][:-1]


@pytest.mark.parametrize(
    ("change", "checks"),
    [
        (reworded, {"text"}),
        (with_another_formula, {"text", "id"}),
        (with_another_fact, {"text"}),
        (with_verdicts_swapped, {"verdict"}),
        (with_a_spare_rule, {"needed_rules", "promise"}),
        (with_an_empty_world, {"countermodel_atoms"}),
        (with_a_short_proof, {"proof"}),
    ],
)
def test_verify_finds_a_forgery(small_scenarios, tmp_path, change, checks):
    rewrite(folder := shutil.copytree(small_scenarios.path, tmp_path / "copy"), change)
    assert {failure.check for failure in logicgen.verify(folder).failures} >= checks


def test_verify_heeds_a_rule_that_no_row_shows(tmp_path):
    """The hidden rule makes the first one redundant, which only the whole theory can reveal."""
    file = write_theory(tmp_path, ["∀x (amber(x) → bold(x))", "∀x (calm(x) → deft(x))"])
    dataset = build(file, tmp_path / "out", 6, context=1)
    manifest = dataset.path / "manifest.json"
    extra = '{"name": "r3", "text": "More.", "formula": "∀x (¬amber(x) ∨ bold(x))"},'
    manifest.write_text(
        manifest.read_text("utf-8").replace('"rules": [', f'"rules": [{extra}'), "utf-8"
    )
    assert "needed_rules" in {failure.check for failure in logicgen.verify(dataset.path).failures}
