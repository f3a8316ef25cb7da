"""What `verify` asks of a trio, in plain code that shares nothing with the samplers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...rows.formula_trees import (
    Tree,
    atoms,
    deny,
    ground_clauses,
    individuals,
    put,
    read,
    value_given,
)
from ...rows.row_type import Row

ANYONE = "?anyone"


def check_rules(rows: Sequence[Row], wording: object) -> Iterator[str]:
    """The promises of `rules` that a trio breaks. Its certificates are checked elsewhere."""
    yield from check_trio(rows, wording)
    yield from own_faults(rows)


def own_faults(rows: Sequence[Row]) -> Iterator[str]:
    """In the columns that only `rules` has."""
    if len({row["hypothesis_form"] for row in rows}) > 1:
        yield "the members differ in their hypothesis_form"
    for row in rows:
        is_open = row["verdict"] == "undetermined"
        if bool(row["steps"]) == is_open or (row["near_miss"] is None) == is_open:
            yield "an undetermined row must have a near miss, and any other must have steps"


def check_trio(rows: Sequence[Row], wording: object) -> Iterator[str]:
    """The members share their hypothesis and their symbols, and the tier is the depth."""
    yield from differences(rows)
    symbols = [
        Counter(name for text in row["premise_formulas"] for name in _symbols(read(text)))
        for row in rows
    ]
    if any(each != symbols[0] for each in symbols):
        yield "the members differ in their symbols"
    for row in (row for row in rows if row["verdict"] == "entailed"):
        found = depth(list(map(read, row["premise_formulas"])), read(row["hypothesis_formula"]))
        if found != row["tier"]:
            yield f"its tier is {row['tier']}, but the entailed member's depth is {found}"


def differences(rows: Sequence[Row]) -> Iterator[str]:
    for name in ("hypothesis", "hypothesis_formula", "domain"):
        if len({row[name] for row in rows}) > 1:
            yield f"the members differ in their {name}"


def _symbols(tree: Tree) -> Iterator[str]:
    return (name for atom, _ in atoms(tree) for name in atom[1:])


def depth(premises: Sequence[Tree], hypothesis: Tree) -> int | None:
    """The rounds of forward reasoning after which the hypothesis is known.

    To prove "every K is H", suppose someone new to be K. In a round, one instance of a premise
    gives a literal, or leaves two cases that both give it.
    """
    premises = [
        put(each[2], {each[1]: f"?{number}"}) if each[0] == "∃" else each
        for number, each in enumerate(premises)
    ]
    if hypothesis[0] == "∀":
        _, supposed, hypothesis = put(hypothesis[2], {hypothesis[1]: ANYONE})
        premises.append(supposed)
    domain = individuals([*premises, hypothesis])
    clauses = [clause for premise in premises for clause in ground_clauses(premise, domain)]
    for rounds, known in enumerate(knowledge(clauses)):
        if value_given(known, domain, hypothesis):
            return rounds
    return None


def knowledge(clauses: list[frozenset[Tree]]) -> Iterator[set[Tree]]:
    """The literals that are known at first, and after each round that adds any."""
    known = {literal for clause in clauses if len(clause) == 1 for literal in clause}
    while True:
        yield known
        false = set(map(deny, known))
        clauses = [clause - false for clause in clauses if known.isdisjoint(clause)]
        pairs = [tuple(clause) for clause in clauses if len(clause) == 2]
        gives = {literal: {literal} for pair in pairs for literal in pair}
        for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
            gives.get(deny(one), set()).add(other)
        new = {literal for clause in clauses if len(clause) == 1 for literal in clause}
        new.update(*(gives[one] & gives[other] for one, other in pairs))
        if not new:
            return
        known |= new
