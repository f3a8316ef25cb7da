"""SimpleLogic's two samplers and its depth, in plain Python with nothing pruned.

This is the yardstick of horn.py, and the tests hold the compiled samplers against it.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from random import Random

Rule = tuple[list[int], int]
Problem = tuple[list[Rule], list[int], int]
"""Rules, facts and a hypothesis."""


def body_from(rng: Random, atoms: list[int], head: int) -> list[int]:
    others = [atom for atom in atoms if atom != head]
    return rng.sample(others, rng.randint(1, min(3, len(others))))


def rule_priority(rng: Random, atoms: list[int]) -> Problem:
    n = len(atoms)
    count = min(rng.randint(0, 4 * n), n * sum(math.comb(n - 1, k) for k in (1, 2, 3)))
    rules: dict[tuple[frozenset[int], int], Rule] = {}
    while len(rules) < count:
        head = rng.choice(atoms)
        body = body_from(rng, atoms, head)
        rules[frozenset(body), head] = body, head
    return list(rules.values()), rng.sample(atoms, rng.randint(0, n)), rng.choice(atoms)


def label_priority(rng: Random, atoms: list[int]) -> Problem:
    n = len(atoms)
    count = rng.randint(1, n // 2)
    unused = iter(atoms)
    levels = [[next(unused) for _ in range(n // count)] for _ in range(count)]
    for level, atom in zip(levels[1:], unused, strict=False):
        level.append(atom)

    value = {atom: rng.random() < 0.5 for atom in atoms}
    for level in levels:
        value |= zip(level, [False, True] * (2 if count == 1 else 1), strict=False)

    rules = []
    for before, level in itertools.pairwise(levels):
        for head in level:
            alike = [atom for atom in before if value[atom] == value[head]]
            rules.append((body_from(rng, alike, head), head))

    false_atoms = [atom for atom in atoms if not value[atom]]
    end = len(rules) + rng.randint(0, 3 * n)
    while len(rules) < end:
        head = rng.choice(atoms)
        body = body_from(rng, atoms, head)
        while all(value[atom] for atom in body) and not value[head]:
            body = body_from(rng, atoms, head)
        rules.append((body, head))
        if all(value[atom] for atom in body):
            head = rng.choice(false_atoms)
            rules.append((body_from(rng, false_atoms, head), head))
    return rules, [atom for atom in levels[0] if value[atom]], rng.choice(atoms)


def label_and_depth(problem: Problem, cap: int) -> tuple[int, float]:
    rules, facts, hypothesis = problem

    def fail(atom: int, depth: int, path: frozenset[int]) -> float:
        if atom in facts:
            return math.inf
        if atom in path or depth == cap:
            return depth
        depths = [
            min(fail(other, depth + 1, path | {atom}) for other in body)
            for body, head in rules
            if head == atom
        ]
        return max([depth, *depths])

    known, rounds = set(facts), 0
    while hypothesis not in known:
        new = {head for body, head in rules if known.issuperset(body)} - known
        if not new:
            return 0, fail(hypothesis, 0, frozenset())
        known |= new
        rounds += 1
    return 1, rounds


def balanced(method: Callable[[Random, list[int]], Problem], each: int) -> Iterator[Problem]:
    """`each` problems of each label and depth from 0 to 6, on 5 to 30 of 150 atoms."""
    rng = Random(0)
    lacking: dict[tuple[int, float], int] = {(y, d): each for y in (0, 1) for d in range(7)}
    while any(lacking.values()):
        problem = method(rng, rng.sample(range(1, 151), rng.randint(5, 30)))
        stratum = label_and_depth(problem, cap=7)
        if lacking.get(stratum):
            lacking[stratum] -= 1
            yield problem
