import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Cadical153
from slow_logic import (
    atoms_of,
    core_by_the_rule,
    first_model,
    has_model,
    problems,
    shallowest_refutation,
)

from logicgen.logic.batch import from_columns, from_problems, lists, problem_at, to_columns
from logicgen.logic.certify import VERDICTS, _certify_hard, certify, count_hard, decide
from logicgen.logic.glucose import Deadline
from logicgen.rows.entailment_checks import check_logic


def certified(listed):
    rows = certify(from_problems(listed)).to_pylist()
    return [
        {"premise_clauses": premises, "hypothesis_clause": hypothesis, **row}
        for (premises, hypothesis), row in zip(listed, rows, strict=True)
    ]


def random_problems(count, atoms, premises, lengths):
    rng = random.Random(atoms)

    def clause():
        return [rng.choice((1, -1)) * rng.randint(1, atoms) for _ in range(rng.choice(lengths))]

    return [([clause() for _ in range(premises)], clause()) for _ in range(count)]


def by_cadical(clauses):
    with Cadical153(bootstrap_with=clauses) as solver:
        return solver.solve()


@settings(max_examples=150)
@given(st.lists(problems(), min_size=1, max_size=4))
def test_certificates_are_those_that_the_truth_table_and_the_rules_give(listed):
    labels = decide(from_problems(listed), np.arange(len(listed))).labels
    for (premises, hypothesis), row, label in zip(listed, certified(listed), labels, strict=True):
        denied = premises + [[-literal] for literal in hypothesis]
        model = first_model(denied, atoms_of(denied))
        assert row["label"] == label == (model is None)
        assert row["countermodel"] == (model or [])
        assert row["core"] == ([] if model is not None else core_by_the_rule(premises, hypothesis))
        assert row["depth"] == (shallowest_refutation(premises, hypothesis) or [None])[0]
        assert (row["verdict"] == "inconsistent") == (not has_model(premises))
        assert list(check_logic(row)) == []


@pytest.mark.parametrize("shape", [(12, 20, (1, 2, 2, 2, 3, 3)), (14, 45, (2, 3, 3, 3))])
def test_cores_follow_the_rule_on_problems_with_many_refutations(shape):
    listed = random_problems(150, *shape)
    rows = certified(listed)
    assert 20 < sum(row["label"] for row in rows) < 145
    for (premises, hypothesis), row in zip(listed, rows, strict=True):
        assert list(check_logic(row)) == []
        if row["label"]:
            assert row["core"] == core_by_the_rule(premises, hypothesis, by_cadical)


@pytest.mark.parametrize(
    "shape", [(3, 4, (1, 2)), (7, 12, (1, 2, 3)), (10, 20, (2, 3)), (9, 31, (2, 3, 3, 4))]
)
def test_truth_tables_give_the_rows_that_the_search_gives(shape):
    """Tautologies change nothing, but so many make a problem too large for the tables."""
    listed = random_problems(300, *shape)
    padded = [(premises + [[goal[0], -goal[0]]] * 32, goal) for premises, goal in listed]
    columns = ["label", "verdict", "kind", "depth", "core", "countermodel"]
    tabled, searched = (certify(from_problems(each)).select(columns) for each in (listed, padded))
    assert tabled.equals(searched) and set(tabled["label"].to_pylist()) == {0, 1}
    labels = decide(from_problems(listed), np.arange(len(listed))).labels
    assert labels.tolist() == searched["label"].to_pylist()
    assert not any(list(check_logic(row)) for row in certified(listed))


def test_problems_beyond_the_small_search_follow_the_same_rules():
    listed = random_problems(16, 60, 250, (3,))
    assert count_hard(from_problems(listed)) >= 4
    rows = certified(listed)
    assert {row["label"] for row in rows} == {0, 1}
    labels = decide(from_problems(listed), np.arange(len(listed))).labels
    assert labels.tolist() == [row["label"] for row in rows]
    for (premises, hypothesis), row in zip(listed, rows, strict=True):
        assert list(check_logic(row)) == []
        if row["label"]:
            assert row["core"] == core_by_the_rule(premises, hypothesis, by_cadical)


@given(problems())
def test_a_row_does_not_show_which_solver_decided_it(problem):
    (row,) = certified([problem])
    refutation = shallowest_refutation(*problem)
    start = sorted(refutation[1]) if refutation else range(len(problem[0]))
    other = _certify_hard(*problem, start, Deadline())
    other["verdict"] = VERDICTS[other["verdict"]]
    assert {**other, "proof": None}.items() <= {**row, "proof": None}.items()
    assert list(check_logic({**row, "proof": other["proof"]})) == []


def test_depth_works_from_both_ends_of_a_chain():
    chain = [[1]] + [[-atom, atom + 1] for atom in range(1, 11)]
    (row,) = certified([(chain, [11])])
    assert (row["depth"], row["kind"], row["core"]) == (5, "inferred", list(range(11)))


@given(st.lists(problems(), min_size=1, max_size=4))
def test_a_batch_survives_the_trip_through_arrow(listed):
    import pyarrow as pa

    batch = from_problems(listed)
    premises, hypotheses = to_columns(
        batch.problem_starts, lists(batch.clause_starts, batch.literals)
    )
    table = pa.table({"premise_clauses": premises, "hypothesis_clause": hypotheses})
    for rows in (table, table.to_batches()[0]):
        assert [problem_at(from_columns(rows), i) for i in range(len(listed))] == listed
