"""Labels and depths against data that other people's programs labelled."""

import itertools
import json

import pytest
from horn_cases import compiled_label_and_depth, with_facts
from solve_cases import solved

from logicgen.logic.batch import from_problems, renumbered
from logicgen.logic.certify import certify
from logicgen.rows.entailment_checks import check_logic
from logicgen.strategies.horn.checks import has_depth


def test_every_simplelogic_row_has_our_label_and_tier(oracles):
    lines = (oracles / "simplelogic" / "examples.jsonl").read_text("utf-8").splitlines()
    assert len(lines) == 450
    for row in map(json.loads, lines):
        numbers = {}

        def atom(word, numbers=numbers):
            return numbers.setdefault(word, len(numbers) + 1)

        rules = [(list(map(atom, body)), atom(head)) for body, head in row["rules"]]
        facts, query = list(map(atom, row["facts"])), atom(row["query"])
        premises = [[*(-each for each in body), head] for body, head in with_facts(rules, facts)]
        assert solved(premises, [query]).entailed == row["label"]
        found = compiled_label_and_depth((rules, facts, query), cap=9)
        assert found == (row["label"], row["depth"])
        if row["depth"] < 9:
            assert has_depth(with_facts(rules, facts), query, row["depth"])


def encode(formula, clauses, fresh):
    """Tseitin's encoding: add clauses that define a literal for the formula, and return it."""
    symbols = iter(formula)

    def literal():
        symbol = next(symbols)
        if symbol.isalpha():
            return ord(symbol)
        if symbol == "~":
            return -literal()
        left, operator = literal(), next(symbols)
        if operator == ")":
            return left
        right, _ = literal(), next(symbols)
        # Each is a conjunction, with some signs turned.
        a, b, sign = {"&": (left, right, 1), "|": (-left, -right, -1), ">": (left, -right, -1)}[
            operator
        ]
        both = next(fresh)
        clauses.extend([[-both, a], [-both, b], [both, -a, -b]])
        return sign * both

    whole = literal()
    assert next(symbols, None) is None
    return whole


@pytest.mark.parametrize(("name", "rows"), [("exam", 100), ("easy", 5000), ("big", 1696)])
def test_every_logical_entailment_row_has_our_label(oracles, name, rows):
    lines = (oracles / "logical-entailment" / f"test_{name}.txt").read_text("utf-8").split()
    assert len(lines) == rows
    problems = []
    for line in lines:
        a, b, *_ = line.split(",")
        clauses, fresh = [], itertools.count(1000)
        premise, hypothesis = encode(a, clauses, fresh), encode(b, clauses, fresh)
        problems.append(renumbered([*clauses, [premise]], [hypothesis])[:2])
    # This is what `solve` does, but in one batch.
    found = certify(from_problems(problems)).to_pylist()
    for line, (premises, hypothesis), row in zip(lines, problems, found, strict=True):
        assert row["label"] == int(line.split(",")[2]), line
        row |= {"premise_clauses": premises, "hypothesis_clause": hypothesis}
        assert not list(check_logic(row)), line


def test_every_cadical_formula_is_inconsistent_exactly_if_it_is_unsat(oracles):
    words = (oracles / "cadical" / "labels.tsv").read_text("utf-8").split()
    labels = dict(zip(words[::2], words[1::2], strict=True))
    assert set(labels) == {file.name for file in (oracles / "cadical").glob("*.cnf")}
    for name, label in labels.items():
        clauses = [[]]
        for line in (oracles / "cadical" / name).read_text("utf-8").splitlines():
            for literal in map(int, () if line.startswith(("c", "p")) else line.split()):
                clauses[-1].append(literal) if literal else clauses.append([])
        assert solved(clauses[:-1], []).entailed == (label == "UNSAT"), name
