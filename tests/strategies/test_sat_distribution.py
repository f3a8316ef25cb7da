"""The sampler against figures measured on the method as published, on 20,000 entailed problems."""

from collections import Counter

import numpy as np
import pytest

import logicgen
from logicgen.logic.certify import certify
from logicgen.pipeline.candidates import CandidateSource
from logicgen.pipeline.languages import ClauseLanguage
from logicgen.recipe import Part
from logicgen.strategies.sat import SatOptions


@pytest.fixture(scope="module")
def drawn():
    return (
        CandidateSource(Part("sat", SatOptions()), ClauseLanguage(25), seed=0)
        .draw(np.arange(100_000))
        .batch
    )


def percentages(values):
    return {value: 100 * count / len(values) for value, count in Counter(values).items()}


def test_labels_kinds_and_depths_have_the_published_shares(drawn):
    rows = certify(drawn).select(["label", "kind", "depth"]).to_pydict()
    assert percentages(rows["label"])[1] == pytest.approx(43.2, abs=0.8)
    kinds = percentages([kind for kind in rows["kind"] if kind])
    expected = {"tautology": 21.4, "restated": 50.5, "inconsistent": 20.3, "inferred": 7.9}
    assert kinds == pytest.approx(expected, abs=1)
    depths = [depth for depth, label in zip(rows["depth"], rows["label"], strict=True) if label]
    depths = percentages([depth if depth in (0, 1, 2) else "more" for depth in depths])
    assert depths == pytest.approx({0: 71.8, 1: 26.8, 2: 1.2, "more": 0.2}, abs=1)


def test_counts_lengths_atoms_and_signs_are_uniform(drawn):
    for values, support in (
        (np.diff(drawn.problem_starts) - 1, range(1, 11)),
        (np.diff(drawn.clause_starts), range(1, 4)),
        (drawn.literals, [*range(-25, 0), *range(1, 26)]),
    ):
        uniform = dict.fromkeys(support, 100 / len(support))
        assert percentages(values.tolist()) == pytest.approx(uniform, rel=0.04)


def test_a_problem_has_no_more_atoms_than_asked_for():
    rows = logicgen.preview(atoms=(5, 9), premises=60, literals=6, rows=80, vocab_size=500).rows
    counts = {len({abs(x) for clause in row["premise_clauses"] for x in clause}) for row in rows}
    assert counts == {5, 6, 7, 8, 9}


@pytest.mark.parametrize(
    "settings",
    [
        {"atoms": 250, "vocab_size": 500},
        {"atoms": 50, "premises": "200-230", "literals": 3, "vocab_size": 50},
        {"atoms": 1000, "premises": 1000, "literals": "1-32", "vocab_size": 100_000},
    ],
)
@pytest.mark.parametrize("rows", [2, pytest.param(12, marks=pytest.mark.slow)])
def test_extreme_settings_build_and_verify(tmp_path, settings, rows):
    sizes = {"train": rows, "validation": 0, "test": 0}
    assert logicgen.verify(logicgen.build(out=tmp_path / "d", workers=1, **sizes, **settings)).ok
