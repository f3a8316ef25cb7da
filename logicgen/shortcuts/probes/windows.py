"""Counting the paths of rules to the hypothesis on which every few neighbouring steps fit.

A window of steps fits if some individuals satisfy its guards and relations, whoever those of the
next window are. The facts that start a path count as a step, and the last window must end at the
hypothesis's individual. So nothing is carried further than a window is wide.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ..graph import HYPOTHESIS, PREMISE
from ..instances import FAR, Atoms, Instances, level_of

_U = np.uint64
_ANYONE = ~_U(0)
_MOST_SORTS, _WIDEST, _FEATURES = 48, 4, 6
_FACTS = -1


class _Paths(NamedTuple):
    """For each signed predicate, the paths that end at it. Those that are alike are one sort."""

    sorts: Ints
    counts: NDArray[np.float64]
    masks: NDArray[np.uint64]
    """Mask j has a bit for each atom that the path's last j steps can lead to."""
    new: NDArray[np.uint64]


class _Problem(NamedTuple):
    atoms: Atoms
    stated: NDArray[np.bool_]
    """Whether each literal is a fact."""


def count_paths(ground: Instances, widest: int) -> NDArray[np.float64]:
    """For each width of window, the paths that fit for and against the hypothesis, and the odds."""
    shape = 2 * ground.atoms["predicate"].max() + 1, _MOST_SORTS
    masks = np.empty((*shape, _WIDEST + 1), np.uint64)
    paths = _Paths(np.empty(shape[0], np.int32), np.empty(shape), masks, masks[0, 0].copy())
    found = np.log1p(np.hstack([_count(ground, paths, k + 1) for k in range(widest)]))
    return np.hstack([found, found[:, ::2] - found[:, 1::2]])


@jit_inner
def _bit(literal: int) -> np.uint64:
    """A predicate's atoms lie together, so up to 64 of them have a bit each."""
    return _U(1) << _U(abs(literal) % 64)


@jit_inner
def _signed(literal: int, p: _Problem) -> int:
    return p.atoms[abs(literal)].predicate * (1 if literal > 0 else -1)  # type: ignore[no-any-return]


@jit_inner
def _paths_to(literal: int, steps: int, p: _Problem, paths: _Paths) -> float:
    """How many paths can lead to this literal in their last so many steps. A fact is one."""
    end = _signed(literal, p)
    total = 1.0 if p.stated[literal] else 0.0
    for sort in range(paths.sorts[end]):
        if paths.masks[end, sort, steps] & _bit(literal):
            total += paths.counts[end, sort]
    return total


@jit_inner
def _add(end: int, count: float, width: int, paths: _Paths) -> None:
    """Add the paths of `paths.new`, if their last window fits. The last sort takes any overflow."""
    if not paths.new[width]:
        return
    place = min(paths.sorts[end], _MOST_SORTS - 1)
    for sort in range(paths.sorts[end]):
        same = True
        for j in range(1, width + 1):
            same &= paths.masks[end, sort, j] == paths.new[j]
        place = sort if same else place
    is_new = place == paths.sorts[end]
    paths.sorts[end] += is_new
    paths.counts[end, place] = count + (0.0 if is_new else paths.counts[end, place])
    for j in range(width + 1):
        before = _U(0) if is_new else paths.masks[end, place, j]
        paths.masks[end, place, j] = before | paths.new[j]


@jit_inner
def _step(
    ground: Instances,
    rule: tuple[int, int],
    head: int,
    main: int,
    sort: int,
    width: int,
    p: _Problem,
    paths: _Paths,
) -> None:
    """Set `paths.new` by taking one sort of path on from position `main` of a rule to `head`."""
    literals, starts = ground.literals, ground.clause_starts
    for j in range(width + 1):
        paths.new[j] = _U(0) if j else _ANYONE
    for clause in range(rule[0], rule[1]):
        start, fits, is_stated = starts[clause], True, True
        level = p.atoms[abs(literals[start + head])].distance
        for position in range(starts[clause + 1] - start):
            needed = -np.int64(literals[start + position])
            predicate = p.atoms[abs(needed)]
            is_case = predicate.distance == level and not predicate.stated
            if position != main and position != head and not is_case:
                holds = _paths_to(needed, width - 1, p, paths) > 0  # type: ignore[arg-type]
                is_start = main == _FACTS and predicate.arity < 2 and predicate.stated > 0
                fits &= holds or is_start
                is_stated &= holds
        before = -np.int64(literals[start + max(main, 0)])
        for j in range(width if fits else 0):
            if main == _FACTS:
                reached = is_stated or j == 0
            else:
                reached = paths.masks[_signed(before, p), sort, j] & _bit(before) > 0  # type: ignore[arg-type, index]
            if reached:
                paths.new[j + 1] |= _bit(np.int64(literals[start + head]))  # type: ignore[arg-type]


@jit_inner
def _apply(
    ground: Instances, rule: tuple[int, int], width: int, level: int, p: _Problem, paths: _Paths
) -> None:
    """Extend the paths by a rule, to each of its literals that is `level` from the hypothesis."""
    literals = ground.literals[ground.clause_starts[rule[0]] : ground.clause_starts[rule[0] + 1]]
    for head, literal in enumerate(literals):
        if p.atoms[abs(literal)].distance != level or p.atoms[abs(literal)].stated:
            continue
        target, is_first_step = _signed(np.int64(literal), p), True  # type: ignore[arg-type]
        for main, other in enumerate(literals):
            if p.atoms[abs(other)].distance > level and not p.atoms[abs(other)].stated:
                source, is_first_step = -_signed(np.int64(other), p), False  # type: ignore[arg-type]
                for sort in range(np.int64(paths.sorts[source])):
                    _step(ground, rule, head, main, sort, width, p, paths)
                    _add(target, paths.counts[source, sort], width, paths)
        if is_first_step:
            _step(ground, rule, head, np.int64(_FACTS), np.int64(0), width, p, paths)  # type: ignore[arg-type]
            _add(target, 1.0, width, paths)


@jit
def _count(ground: Instances, paths: _Paths, width: int) -> NDArray[np.float64]:
    found, starts = np.zeros((len(ground.problem_starts) - 1, _FEATURES)), ground.clause_starts
    for problem in range(len(found)):
        first, end = ground.problem_starts[problem], ground.problem_starts[problem + 1]
        atoms = ground.atoms[ground.atom_starts[problem] : ground.atom_starts[problem + 1] + 1]
        p = _Problem(atoms, np.zeros(2 * len(atoms), np.bool_))
        # Each rule is its first instance, the end of its instances, and its level.
        rules, count, deepest = np.empty((end - first, 3), np.int64), 0, -1
        for clause in range(first, end):
            if ground.roles[clause] != PREMISE:
                break
            if starts[clause + 1] == starts[clause] + 1:
                p.stated[ground.literals[starts[clause]]] = True
            elif count and ground.rules[clause] == ground.rules[rules[count - 1, 0]]:
                rules[count - 1, 1] = clause + 1
            else:
                level = level_of(ground, clause, atoms)
                rules[count, 0], rules[count, 1], rules[count, 2] = clause, clause + 1, level
                count, deepest = count + 1, max(deepest, level if level < FAR else -1)
        for signed in range(len(paths.sorts)):
            paths.sorts[signed] = 0
        for level in range(deepest, -1, -1):
            for rule in range(count):
                if rules[rule, 2] == level:
                    _apply(ground, (rules[rule, 0], rules[rule, 1]), width, level, p, paths)
        for clause in range(first, end):
            role, refuting = ground.roles[clause], 1.0
            for i in range(starts[clause], starts[clause + 1] if role != PREMISE else 0):
                literal, side = np.int64(ground.literals[i]), int(role == HYPOTHESIS)
                against = _paths_to(-literal, width, p, paths)  # type: ignore[arg-type]
                refuting *= against
                if not p.atoms[abs(literal)].stated:
                    found[problem, 2 + side] += against
                    found[problem, 4 + side] += _paths_to(-literal, np.int64(0), p, paths)  # type: ignore[arg-type]
            if role != PREMISE:
                found[problem, int(role == HYPOTHESIS)] += min(refuting, 1e300)
    return found
