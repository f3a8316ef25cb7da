"""Choosing the sentences of `everyday`: by weight, and plain only if no verdict depends on it."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit
from ...logic.batch import Ints
from ...logic.formulas import readings, tree
from ...logic.formulas.batch import Formulas, Shapes
from ...logic.formulas.tree import Formula, shape_of, subformulas
from .domain import SORTS
from .grammar import MARKS, everyday, explicit
from .phrasing import Way, ways_for

Marks = NDArray[np.int16]

MANNERS, ONLY, UNLESS = 4, 2, 3
"""A style's remainder by MANNERS may ask for "only" or "unless". The rest of it picks the way."""

_ALL = MARKS["all"] | MARKS["granted"] | MARKS["objects"]
_SOME = MARKS["some"]
_UNLESS = MARKS["unless"]
_OR = MARKS["or"] | MARKS["xor"]
_CONVENTIONS = (0, MARKS["or"], MARKS["xor"]), (0, _SOME), (0, _ALL), (0, _UNLESS)
_READINGS = list(itertools.product(*_CONVENTIONS))[1:]
"""Each has a convention for each family of plain words. If it fails, its first family gives way."""
_WISHES = np.array([0, 0, MARKS["only"], _UNLESS], np.int16)
"""The mark that each manner asks for."""
_ANY_MANNER = MARKS["only"] | _UNLESS
_LAST_RESORT = 1e-15
"""A weight too small for any style to reach, unless no other way is allowed."""
_A_SORT = {arity: sort for sort, (arity, _) in reversed(SORTS.items())}


class Menu(NamedTuple):
    """The ways to say each case, which is a shape with a mix of sorts, and each formula's case."""

    starts: Ints
    weights: NDArray[np.float64]
    marks: Marks
    cases: Ints


def everyday_ways(voice: str, shape: Formula, sorts: tuple[str, ...]) -> list[Way]:
    """At least one of them has no marks."""
    ways = ways_for(everyday(voice), shape, sorts)
    if _count_ors(shape) > 1:  # A reading changes all of them or none.
        ways = [way for way in ways if not way[2] & _OR]
    if all(marks for _, _, marks in ways):
        ways += [(text, _LAST_RESORT, 0) for text, _, _ in ways_for(explicit(voice), shape, sorts)]
    return ways


@functools.lru_cache(maxsize=1 << 14)
def _count_ors(shape: Formula) -> int:
    return sum(part.operator in (tree.OR, tree.XOR) for part in subformulas(shape))


@functools.lru_cache(maxsize=4)
def _counts(shapes: Shapes) -> NDArray[np.bool_]:
    """For each shape, whether it has identity or a count."""
    parts = map(subformulas, shapes.formulas)
    return np.array([any(p.name == tree.EQUALS or tree.counting(p) for p in own) for own in parts])


@functools.lru_cache(maxsize=4)
def _has_unless(shapes: Shapes) -> NDArray[np.bool_]:
    """For each shape, whether it can be said with "unless", which no sort of word changes."""

    def ways(shape: Formula) -> list[Way]:
        sorts = tuple(_A_SORT[arity] for _, arity in shape_of(shape)[1])
        return ways_for(everyday("people"), shape, sorts)

    return np.array([any(way[2] & _UNLESS for way in ways(each)) for each in shapes.formulas])


def loses_unless(
    formulas: Formulas,
    problems: NDArray[np.integer],
    verdicts: NDArray[np.integer],
    styles: NDArray[np.uint32],
) -> NDArray[np.bool_]:
    """Which of these problems would make its candidate give up "unless" in the premises."""
    says = (styles % MANNERS == UNLESS) & _has_unless(formulas.shapes)[formulas.layout.shapes]
    says[formulas.problem_starts[1:] - 1] = False
    return readings.changes(formulas, problems, verdicts, says * _UNLESS)


def choose(
    menu: Menu, formulas: Formulas, styles: NDArray[np.uint32], verdicts: NDArray[np.integer]
) -> Ints:
    """For each formula, the number of its way.

    A candidate starts with all plain wording allowed. Whenever a reading changes a verdict, all
    its members give up one family of words: in the hypothesis if that has any, or else everywhere.
    """
    starts, members = formulas.problem_starts, verdicts.shape[1]
    firsts, hypotheses = starts[:-1:members], starts[1:] - 1
    candidates = np.arange(len(verdicts)).repeat(np.diff(starts[::members]))
    places = np.zeros(len(styles), np.int8)
    places[hypotheses] = 1
    banned = np.zeros((len(verdicts), 2), np.int16)  # In the premises, and in the hypothesis.
    counts = np.logical_or.reduceat(_counts(formulas.shapes)[formulas.layout.shapes], firsts)
    banned[counts] = MARKS["numbered"]
    # A plain "some" or "or" seldom survives as an entailed hypothesis. If it could stand in only
    # the other members, it would give their verdicts away.
    offered = np.bitwise_or.reduceat(menu.marks, menu.starts[:-1])[menu.cases[hypotheses]]
    for family in (_SOME, _OR, _UNLESS):
        banned[~(offered & family).reshape(-1, members).all(axis=1), 1] |= family
    chosen, pending = np.empty(len(styles), np.int32), np.ones(len(verdicts), np.bool_)
    while pending.any():  # Each round bans more, and with no marks no reading is tried.
        _pick(menu, np.flatnonzero(pending[candidates]), styles, banned[candidates, places], chosen)
        marks = menu.marks[chosen]
        blamed = _blame(formulas, marks, verdicts, pending)
        pending = blamed != 0
        is_elsewhere = ~(marks[hypotheses].reshape(-1, members) & blamed[:, None]).any(axis=1)
        banned[:, 0] |= blamed * is_elsewhere
        banned[:, 1] |= blamed
    return np.asarray(chosen - menu.starts[menu.cases])


def _blame(
    formulas: Formulas, marks: Marks, verdicts: NDArray[np.integer], asked: NDArray[np.bool_]
) -> Marks:
    """For each candidate that is asked about, a family of words that it must give up, or 0."""
    blamed, members, stated = np.zeros(len(verdicts), np.int16), verdicts.shape[1], verdicts.ravel()
    used = np.bitwise_or.reduceat(marks, formulas.problem_starts[:-1])
    for reading in _READINGS:
        families = list(filter(None, reading))
        is_open = (asked & (blamed == 0)).repeat(members)
        is_open &= np.all([used & each for each in families], axis=0)
        if families == [_ALL] and formulas.survive_existence:
            # A verdict that survives with all rules fitted also survives with only some. But an
            # "all" in the hypothesis claims more than that.
            is_open &= marks[formulas.problem_starts[1:] - 1] & MARKS["all"] != 0
        if len(problems := np.flatnonzero(is_open)):
            changed = readings.changes(formulas, problems, stated[problems], marks & sum(families))
            blamed[problems[changed] // members] = families[0]
    return blamed


@jit
def _pick(
    menu: Menu, some: NDArray[np.int64], styles: NDArray[np.uint32], banned: Marks, chosen: Ints
) -> None:
    """A style is a point along the allowed ways, so that like formulas get like sentences."""
    for formula in some:
        first, end = menu.starts[menu.cases[formula]], menu.starts[menu.cases[formula] + 1]
        tested, total, manner = banned[formula] | _ANY_MANNER, 0.0, np.int64(0)
        for manner in (np.int64(_WISHES[styles[formula] % MANNERS]), np.int64(0)):
            for way in range(first, end):
                total += menu.weights[way] * (menu.marks[way] & tested == manner)
            if total and not manner & banned[formula]:
                break
            total = 0.0
        left = total * (styles[formula] // MANNERS) / (2**32 // MANNERS)
        for way in range(first, end):
            if menu.marks[way] & tested == manner and left >= 0:
                chosen[formula], left = way, left - menu.weights[way]
