"""The plain checker judges the quick one."""

import copy
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slow_logic import problems
from tampering import rewrite

import logicgen
from logicgen.rows import entailment
from logicgen.rows.entailment_checks import check_logic
from logicgen.rows.formula_checks import check_formulas
from logicgen.rows.formula_trees import read
from logicgen.rows.quick.formulas import FormulaRows
from logicgen.rows.quick.logic import sound_logic
from logicgen.rows.row_type import has_nulls
from logicgen.strategies.registry import load_strategy
from logicgen.strategies.rules import checks, quick_checks
from logicgen.verification import languages
from logicgen.verification.shard_rows import ShardRows

RELEASED = Path(__file__).parents[1] / "released"
NAMES = ["sat", "rp", "patterns", "twins", "cases", "threshold", "rules", "relay"]
SCHEMA = pa.schema([(name, kind) for name, kind, _ in entailment.COLUMNS])


def released(name):
    """A dataset, and its training rows by candidate."""
    dataset, candidates = (
        logicgen.open_dataset(min(RELEASED.glob(f"*/datasets/{name}"))),
        defaultdict(list),
    )
    for row in dataset.read("train").to_pylist():
        candidates[entailment.group_of(row) or row["id"]].append(row)
    return dataset, list(candidates.values())


def mutated(value, donor, rng):
    """`value` with one small change, at any depth. `donor` is another value of the column."""
    if isinstance(value, dict):
        key = rng.choice(list(value))
        return value | {key: mutated(value[key], value[key], rng)}
    if isinstance(value, list) and value and rng.random() < 0.9:
        at = rng.randrange(len(value))
        other = rng.choice(donor or value)
        middle = rng.choice([[], [value[at]] * 2, [other], *[[mutated(value[at], other, rng)]] * 3])
        return rng.choice([value[::-1], *[[*value[:at], *middle, *value[at + 1 :]]] * 9])
    if isinstance(value, int):
        return rng.choice([value + 1, value - 1, -value, 0, -(2**31), donor])
    if isinstance(value, str):
        negations = [
            value.replace(no, yes, 1) for no, yes in ((" not ", " "), ("¬", ""), ("∧", "∨"))
        ]
        return rng.choice([value[:-1], value + " ", "", donor, donor, *negations])
    return donor


def shard_of(dataset, rows):
    batch = pa.RecordBatch.from_pylist(rows, dataset.manifest.schema)
    return batch, ShardRows(dataset.manifest, "train", batch)


@pytest.mark.parametrize("name", NAMES)
def test_the_plain_checker_is_left_only_its_sample_of_sound_rows(name, monkeypatch):
    dataset, candidates = released(name)
    rows, read = [row for candidate in candidates for row in candidate], []
    for judge in ("check_logic", "check_formulas"):
        monkeypatch.setattr(languages, judge, lambda row: read.append(row["id"]) or ())
    _, shard = shard_of(dataset, rows)
    assert list(shard.failures(plain=False)) == []
    assert sorted(read) == sorted(row["id"] for row in rows[::50])
    read.clear()
    assert list(shard.failures(plain=True)) == [] and len(read) == len(rows)


@pytest.mark.parametrize(
    ("name", "trials"), [("sat", 400), ("patterns", 50), ("twins", 200), ("rules", 60)]
)
def test_random_damage_gets_the_same_failures_either_way(name, trials, request):
    (dataset, candidates), rng, checks = released(name), random.Random(0), Counter()
    for _ in range(trials * (20 if request.config.getoption("--slow") else 1)):
        # The sample takes the first row, so the damage goes elsewhere.
        clean, damaged = copy.deepcopy(rng.sample(candidates, 2))
        row, donor = rng.choice(damaged), rng.choice(rng.choice(candidates))
        column = rng.choice(list(row))
        row[column] = mutated(row[column], donor[column], rng)
        batch, shard = shard_of(dataset, [*clean, *damaged])
        if column in ("tier", "kind", "depth") or not has_nulls(batch[column]):
            failures = list(shard.failures(plain=True))
            assert list(shard.failures(plain=False)) == failures, (column, row)
            checks.update(failure.check for failure in failures)
    assert {"id", "text", "label", "verdict", "core"} <= set(checks)


def solved(premises, hypothesis):
    found = logicgen.solve(premises, hypothesis)
    return vars(found) | {"label": int(found.entailed)}


@settings(max_examples=150)
@given(problems(), st.randoms(use_true_random=False))
def test_both_checkers_agree_on_the_certificates_of_any_clauses(problem, rng):
    premises, hypothesis = problem
    row = solved(*problem) | {"premise_clauses": premises, "hypothesis_clause": hypothesis}
    donor = {"verdict": "inconsistent", "kind": "restated", "depth": 1, "label": 0, "proof": []}
    donor |= {"core": list(range(len(premises))), "countermodel": [1, -2]}
    rows = [row, *(row | {name: mutated(row[name], donor[name], rng)} for name in [*donor] * 3)]
    batch = pa.RecordBatch.from_pylist(rows, SCHEMA)
    if not any(has_nulls(batch[name]) for name in ("core", "proof", "countermodel")):
        assert sound_logic(batch, 1000).tolist() == [not any(check_logic(each)) for each in rows]


FORMULAS = [
    *("p(a)", "¬p(b)", "q(a) ⊕ q(b)", "r(a, b)", "∃x p(x)", "∃x (q(x) ∧ ¬p(x))", "∀x ¬q(x)"),
    *("∀x (p(x) → q(x))", "∀x ∀y (r(x, y) → (p(x) ↔ q(y)))", "∀x r(x, x) ∨ ∃y ¬q(y)", "s", "¬s"),
]


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from(FORMULAS), max_size=5),
    st.sampled_from([each for each in FORMULAS if "∀x ∀y" not in each]),  # Too large, if denied.
    st.randoms(use_true_random=False),
)
def test_the_quick_checker_passes_no_formulas_that_the_plain_one_fails(premises, hypothesis, rng):
    row = solved(premises, hypothesis)
    row |= {"id": "p", "premise_formulas": premises, "hypothesis_formula": hypothesis}
    donor = {"verdict": rng.choice(["inconsistent", "contradicted", "undetermined"]), "label": 0}
    donor |= {"core": list(range(len(premises))), "proof": [], "individuals": ["a", "w1"]}
    donor |= {"countermodel_atoms": ["p(a)", "q(w1)", "t(a)", "¬s"], "premise_formulas": FORMULAS}
    quick = FormulaRows()
    assert quick.is_sound(row)
    for name in [*donor] * 2:
        changed = row | {name: mutated(row[name], donor[name], rng)}
        assert not (quick.is_sound(changed) and any(check_formulas(changed))), changed


def assert_promises_agree(name, dataset, candidates, faults):
    check, wording = load_strategy(name).check, dataset.manifest.wording
    rows = [row for candidate in candidates for row in candidate]
    batch = pa.RecordBatch.from_pylist(rows, dataset.manifest.schema)
    broken = [list(check(candidate, wording)) for candidate in candidates]
    sound = check.quick(batch, np.arange(len(rows)).reshape(len(candidates), -1), wording)
    assert sound.tolist() == [not each for each in broken] and sound.any()
    for fault in faults:
        assert any(all(fault in message for message in each) for each in broken if each), fault


def worded(wording, clause):
    frame = next(each for each in wording.frames if each.negations == (False,) * len(clause))
    phrases = (wording.phrases(s.phrasing, s.capitalized) for s in frame.slots)
    said = [*map(dict.get, phrases, clause), ""]
    return "".join(text + phrase for text, phrase in zip(frame.texts, said, strict=True))


def test_both_checkers_agree_on_the_promises_of_twins():
    (dataset, candidates), rng, pairs = released("twins"), random.Random(0), []
    wording = dataset.manifest.wording
    for pair in candidates * (1 + 12 // len(candidates)):
        clauses, goal = pair[0]["premise_clauses"], pair[0]["hypothesis_clause"]
        x, y, z = rng.sample(range(1, len(wording.vocabulary) + 1), 3)
        additions = [
            *([added] * 2 for added in ([], [[x, x]], [[x, -x]], [[x, y], [y, x]], [goal])),
            *([added] * 2 for added in ([[x, y, z]], [[-each] for each in goal], clauses[:1])),
            ([[x, y]], [[x, -y]]),
            ([[x, y, z], [-x]], [[x, y], [z, -x]]),
        ]
        for added in additions:
            pairs.append([])
            for row, more in zip(pair, added, strict=True):
                premises = row["premise_clauses"] + more
                texts = row["premises"] + [worded(wording, clause) for clause in more]
                own = {"premise_clauses": premises, "premises": texts}
                pairs[-1].append(row | solved(premises, goal) | own)
        pairs.append([row | {"tier": row["tier"] + 1} for row in pair])
        pairs.append(
            [
                pair[0],
                pair[1] | {"premises": [worded(wording, c) for c in pair[1]["premise_clauses"]]},
            ]
        )
        pairs.append([pair[0], rng.choice(candidates)[1]])
    faults = ["repeats a literal", "is a tautology", "repeats a premise", "opposite labels"]
    assert_promises_agree("twins", dataset, pairs, [*faults, "its tier is", "bag of words"])


@pytest.mark.parametrize("name", ["rules", "relay"])
def test_both_checkers_agree_on_the_promises_of_trios(name):
    (dataset, candidates), trios = released(name), []
    for first, *others in candidates[:4]:
        premises = first["premise_formulas"]
        changes = [{}, {"domain": "other"}, {"premise_formulas": [*premises, premises[0]]}]
        trios += [[first | change, *others] for change in changes]
        trios.append([row | {"tier": row["tier"] + 1} for row in (first, *others)])
    assert_promises_agree(name, dataset, trios, ["their domain", "their symbols", "its tier is"])


LITERALS = [f"{sign}{name}(a)" for sign in ("", "¬") for name in "pqrst"]
CLAUSES = st.lists(st.sampled_from(LITERALS), min_size=1, max_size=3).map(" ∨ ".join)


@settings(max_examples=300)
@given(st.lists(CLAUSES, min_size=4, max_size=12))
def test_both_checkers_count_the_same_rounds(premises):
    for goal in LITERALS:
        expected = checks.depth(list(map(read, premises)), read(goal))
        assert quick_checks._depth(premises, goal) == expected


def test_the_sample_catches_a_quick_checker_that_passes_everything(sat_copy, monkeypatch, cli):
    def damage(rows, numbers):
        for number in numbers:
            rows["train"][number]["depth"] = 99

    def named(**settings):
        return [each.row for each in logicgen.verify(sat_copy, **settings).failures if each.id]

    monkeypatch.setattr(languages, "sound_logic", lambda rows, _: np.ones(len(rows), bool))
    rewrite(sat_copy, lambda rows: damage(rows, [7]))
    assert named() == [] and named(plain=True) == [7]
    assert "train row 7" in cli("verify", sat_copy, "--plain", code=1).stdout
    rewrite(sat_copy, lambda rows: damage(rows, [100]))
    assert named() == [7, 100]
