"""The plain checker of clauses judges the compiled one."""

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
from logicgen.rows.quick.logic import sound_logic
from logicgen.rows.row_type import has_nulls
from logicgen.verification import languages
from logicgen.verification.shard_rows import ShardRows

RELEASED = Path(__file__).parents[1] / "released"
NAMES = ["sat", "rp", "patterns", "threshold"]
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
        return rng.choice([value[:-1], value + " ", "", donor, donor, value.replace(" not ", " ")])
    return donor


def shard_of(dataset, rows):
    batch = pa.RecordBatch.from_pylist(rows, dataset.manifest.schema)
    return batch, ShardRows(dataset.manifest, "train", batch)


@pytest.mark.parametrize("name", NAMES)
def test_the_plain_checker_is_left_only_its_sample_of_sound_rows(name, monkeypatch):
    dataset, candidates = released(name)
    rows, read = [row for candidate in candidates for row in candidate], []
    monkeypatch.setattr(languages, "check_logic", lambda row: read.append(row["id"]) or ())
    _, shard = shard_of(dataset, rows)
    assert list(shard.failures(plain=False)) == []
    assert sorted(read) == sorted(row["id"] for row in rows[::50])
    read.clear()
    assert list(shard.failures(plain=True)) == [] and len(read) == len(rows)


@pytest.mark.parametrize(("name", "trials"), [("sat", 100), ("patterns", 50)])
def test_random_damage_gets_the_same_failures_either_way(name, trials, request):
    (dataset, candidates), rng, checks = released(name), random.Random(0), Counter()
    for _ in range(trials * (40 if request.config.getoption("--slow") else 1)):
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


@settings(max_examples=60)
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
