"""Partial reasoners for `audit`: each reads a relay's course from a row, but skips one thing.

It then votes among the readings that are left. A tie goes to the lane whose name sorts first.
"""

import functools
import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from ...rows.formula_trees import Tree, read
from ...rows.row_type import Row
from .courses import BLIND_TO, INDIVIDUALS, LANES, Course, Layer, blind_votes, turn

Atoms = dict[str, str]
"""By predicate, the first term of its atom in a formula."""
Has = dict[str, list[str]]
"""By property, the individuals who are said to have it."""

# Finds the predicate and the one or two terms of an atom such as `likes(ann, x)`.
_ATOM = re.compile(r"(\w+)\((\w+)(?:, (\w+))?\)")
_SKIPS = (
    *(f"guesses {what}" for what in BLIND_TO),
    "guesses the guards of switches",
    "guesses only the subject",
)


def read_course(premises: Sequence[str], hypothesis: str) -> tuple[Course, list[str]]:
    """The course, and the verdict for each lane on which the subject may end."""
    goal, subject, _ = _ATOM.findall(hypothesis)[0]
    rules: dict[str, Atoms] = {}
    links: dict[str, dict[str, str]] = {}
    has: Has = {}
    for premise in premises:
        (name, who, whom), *others = atoms = _ATOM.findall(premise)
        if premise.startswith("∀"):
            rules[premise] = {name: term for name, term, _ in atoms}
        elif whom:
            links.setdefault(name, {})[who] = whom
        else:
            has.setdefault(name, []).append(who)
            has |= {other: [] for other, _, _ in others if other not in has}
    people = sorted(next(iter(links.values())), key=lambda who: who != subject)

    top = _take(rules, [goal])
    lanes = sorted({name for rule in top.values() for name in rule} - {goal, *has})
    verdicts = ["undetermined"] * LANES
    for text, rule in top.items():
        if any(has.get(name) for name in rule):
            agrees = _sign(read(text), goal) == _sign(read(hypothesis), goal)
            verdicts[_place(lanes, rule)] = "entailed" if agrees else "contradicted"

    layers: list[Layer] = []
    while below := list(_take(rules, lanes).values()):
        layer, lanes = _read_layer(below, lanes, list(links), has, people)
        layers.insert(0, layer)
    relations = [tuple(people.index(to[who]) for who in people) for to in links.values()]
    starts = [[who in has[lane] for lane in lanes].index(True) for who in people]
    return Course(relations, starts, layers), verdicts


def _take(rules: dict[str, Atoms], names: Collection[str]) -> dict[str, Atoms]:
    """Remove and return the rules that hold one of these predicates."""
    found = [text for text, rule in rules.items() if not rule.keys().isdisjoint(names)]
    return {text: rules.pop(text) for text in found}


def _place(names: Sequence[str], rule: Atoms) -> int:
    return [name in rule for name in names].index(True)


def _sign(tree: Tree, predicate: str) -> int:
    """1 or −1, as the formula favours the predicate or its denial. 0 if it is absent."""
    if tree[0] == "atom":
        return int(tree[1] == predicate)
    signs = [_sign(part, predicate) for part in tree[1:] if isinstance(part, tuple)]
    return sum(signs[1:]) + (-signs[0] if tree[0] in "¬→" else signs[0])


def _read_layer(
    rules: list[Atoms], above: list[str], relations: list[str], has: Has, people: list[str]
) -> tuple[Layer, list[str]]:
    """The layer that leads to the lanes `above`, and the lanes below it."""
    names = {name for rule in rules for name in rule} - {*above}
    relation = next((name for name in relations if name in names), None)
    guards = [name for name in names if name in has] if len(rules) > LANES else []
    below = sorted(names - {relation, *guards})

    def lanes_of(some: list[Atoms]) -> tuple[int, ...]:
        to = {_place(below, rule): _place(above, rule) for rule in some}
        return tuple(to[lane] for lane in range(LANES))

    if guards:
        ways = {guard: lanes_of([rule for rule in rules if guard in rule]) for guard in guards}
        turns = {who: ways[guard][0] for guard in guards for who in has[guard]}
        return Layer(min(ways.values()), guards=tuple(turns[who] for who in people)), below
    if relation is None:
        return Layer(lanes_of(rules)), below
    rule = rules[0]
    backwards = rule[relation] != rule[below[_place(below, rule)]]
    return Layer(lanes_of(rules), relations.index(relation), backwards), below


def _last_lanes(course: Course, reads_guards: bool) -> NDArray[np.int64]:
    """By individual and lane, the readings that end there. An unread guard may be anyone's."""
    ways = np.eye(LANES, dtype=np.int64)[course.starts]
    for layer in course.layers:
        sources = np.argsort([turn(layer, who) for who in range(INDIVIDUALS)])
        if layer.guards and not reads_guards:
            ways = ways[:, sources].sum(axis=1)
        else:
            ways = np.take_along_axis(ways, sources, axis=1)[np.argsort(course.move(layer))]
    return ways


# The audit asks one probe about all its rows before it asks the next.
@functools.lru_cache(maxsize=4096)
def _guesses(premises: str, hypothesis: str) -> list[str]:
    """One verdict for each of _SKIPS."""
    course, verdicts = read_course(premises.splitlines(), hypothesis)
    votes = (
        *blind_votes(course, np.array([course.starts])),
        _last_lanes(course, reads_guards=False)[0],
        _last_lanes(course, reads_guards=True).sum(axis=0),
    )
    return [verdicts[each.argmax()] for each in votes]


def _guess(skip: int, row: Row) -> str:
    return _guesses("\n".join(row["premise_formulas"]), row["hypothesis_formula"])[skip]


PARTIAL_REASONERS = {name: functools.partial(_guess, n) for n, name in enumerate(_SKIPS)}
