"""The trios in which `checks` would find no fault. Atoms are numbers here, and not trees."""

import contextlib
import itertools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...jit import jit
from ...rows.formula_trees import deny, ground_clauses, value_given
from ...rows.quick.columns import Flags, Longs, in_turn
from ...rows.quick.shapes import Formula, World, formula_of
from ...rows.row_type import Row
from .checks import ANYONE, differences, own_faults

_UNREAD = ("premises", "proof", "core", "individuals", "countermodel_atoms")
_NEVER = 2**40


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
    premises = [set(row["premise_formulas"]) for row in trio]
    shared, symbols = set.intersection(*premises), []
    for row, distinct in zip(trio, premises, strict=True):
        if len(distinct) < len(row["premise_formulas"]):
            return False
        formulas = map(formula_of, distinct - shared)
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
    clauses = itertools.chain.from_iterable([world.clauses(each, 0) for each in premises])
    world.clauses(goal, 0)  # This numbers its atoms.
    tree, numbers = goal.tree(), {}
    for literal in frozenset().union(*ground_clauses(tree, domain)):
        atom = literal[1] if literal[0] == "¬" else literal
        numbers[atom] = world.atom(atom[1], atom[2:])
        numbers[deny(atom)] = -numbers[atom]
    literals = np.fromiter(itertools.chain.from_iterable(clauses), np.int64)
    starts = np.append(np.flatnonzero(literals == 0), len(literals))
    rounds = _rounds_until_known(literals, starts, world.size)
    since = {each: rounds.item(number) for each, number in numbers.items()}
    for now in sorted({0, *since.values()} - {_NEVER}):
        if value_given({each for each, first in since.items() if first <= now}, domain, tree):
            return now
    return None


@jit
def _rounds_until_known(literals: Longs, starts: Longs, atoms: int) -> Longs:
    """By literal, the round in which `checks.knowledge` first has it. A 0 leads each clause."""
    since, pairs = np.full(2 * atoms + 1, _NEVER), np.empty((2 * len(starts), 2), np.int64)
    for now in range(2 * atoms + 2):
        paired = 0
        for clause in range(len(starts) - 1):
            count = one = other = 0
            for i in range(starts[clause] + 1, starts[clause + 1]):
                literal = literals[i]
                if since[literal] < now:
                    count = 3
                elif since[-literal] >= now and literal != one and literal != other:
                    count, one, other = count + 1, literal, one
            if count == 1:
                since[one] = now
            elif count == 2 and now:
                pairs[paired, 0], pairs[paired, 1] = one, other
                pairs[paired + 1, 0], pairs[paired + 1, 1] = other, one
                paired += 2
        _argue_by_cases(pairs[:paired], since, now)
        if now and not (since == now).any():
            break
    return since


@jit
def _argue_by_cases(pairs: Longs, since: Longs, now: int) -> None:
    """From a ∨ b and ¬a ∨ c comes c, if b is c or ¬b ∨ c is a pair. Each comes both ways round."""
    # The pairs that start with one literal form a linked list.
    last, before = np.full(len(since), -1), np.empty(len(pairs), np.int64)
    for i in range(len(pairs)):
        before[i], last[pairs[i, 0]] = last[pairs[i, 0]], i
    for i in range(len(pairs)):
        j = last[-pairs[i, 0]]
        while j >= 0:
            goal, k = pairs[j, 1], last[-pairs[i, 1]]
            while k >= 0 and pairs[k, 1] != goal:
                k = before[k]
            if k >= 0 or pairs[i, 1] == goal:
                since[goal] = now
            j = before[j]
