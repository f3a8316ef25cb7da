"""The trios in which `checks` would find no fault. Atoms are numbers here, and not trees."""

import contextlib
import itertools
import operator
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...rows.formula_trees import deny, ground_clauses
from ...rows.quick.columns import Flags, Longs, in_turn
from ...rows.quick.shapes import Formula, World, formula_of
from ...rows.row_type import Row
from .checks import ANYONE, differences, is_shown, knowledge, own_faults

_UNREAD = ("premises", "proof", "core", "individuals", "countermodel_atoms")


def sound_rules(rows: pa.RecordBatch, trios: Longs, wording: object) -> Flags:
    return sound_trios(rows, trios, wording, are_rules=True)


def sound_trios(
    rows: pa.RecordBatch, trios: Longs, wording: object, are_rules: bool = False
) -> Flags:
    members = (row for _, row in in_turn(rows.drop_columns(_UNREAD), trios.ravel()))
    sound = np.zeros(len(trios), np.bool_)
    for number, trio in enumerate(zip(members, members, members, strict=True)):
        with contextlib.suppress(KeyError, ValueError, RecursionError):
            sound[number] = not (are_rules and any(own_faults(trio))) and _holds(trio)
    return sound


def _holds(trio: Sequence[Row]) -> bool:
    shared = set.intersection(*(set(row["premise_formulas"]) for row in trio))
    symbols = []
    for row in trio:
        own: Counter[str] = Counter(row["premise_formulas"]) - Counter(shared)
        formulas = map(formula_of, own.elements())
        symbols.append(sorted(names[slot] for shape, names in formulas for slot in shape.symbols))
    (proved,) = (row for row in trio if row["verdict"] == "entailed")
    return (
        not any(differences(trio))
        and symbols[0] == symbols[1] == symbols[2]
        and _depth(proved["premise_formulas"], proved["hypothesis_formula"]) == proved["tier"]
    )


def _depth(texts: Sequence[str], hypothesis: str) -> int | None:
    premises = [
        each.said_of(f"?{number}") if each.shape.tree[0] == "∃" else each
        for number, each in enumerate(map(formula_of, texts))
    ]
    goal = formula_of(hypothesis)
    if goal.shape.tree[0] == "∀":
        if (body := goal.said_of(ANYONE)).shape.tree[0] != "→":
            raise ValueError("the hypothesis is of no known form")
        supposed, goal = (Formula(part, body.names) for part in body.shape.parts)
        premises.append(supposed)
    domain = list(dict.fromkeys(name for each in (*premises, goal) for name in each.named()))
    world = World(domain)
    clauses = list(map(frozenset, itertools.chain.from_iterable(map(world.clauses, premises))))
    world.clauses(goal)  # This numbers its atoms.
    tree, numbers = goal.tree(), {}
    for literal in frozenset().union(*ground_clauses(tree, domain)):
        atom = literal[1] if literal[0] == "¬" else literal
        numbers[atom] = world.atom(atom[1], atom[2:])
        numbers[deny(atom)] = -numbers[atom]
    for rounds, known in enumerate(knowledge(clauses, operator.neg)):
        if is_shown(tree, {each for each, number in numbers.items() if number in known}, domain):
            return rounds
    return None
