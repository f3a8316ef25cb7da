"""A strategy from a plain Python function that draws one problem, or one puzzle."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import UsageError
from ..logic.batch import Batch, Clause, from_problems
from ..logic.formulas.batch import Formulas, from_trees
from ..logic.formulas.syntax import parse_problem
from ..logic.puzzles.solve import solve_puzzle
from ..puzzle import Puzzle, Puzzles
from ..rng import Random, Seeds
from ..rows.row_type import Column
from ..settings import MOST_LITERALS, Range
from .interface import (
    ANY_CUT,
    NO_TIER,
    Candidates,
    RefusedFormulaError,
    Strategy,
    Stratum,
    each_tier,
)

_WORK_A_FORMULA = 5_000


@dataclass(frozen=True, slots=True)
class Problem:
    """Clauses of DIMACS literals over atoms 1 to `vocab_size`, or else formulas as strings."""

    premises: Sequence[Clause] | Sequence[str]
    hypothesis: Clause | str
    tier: int | None = None
    variant: str | None = None
    cuts: Sequence[int] | None = None
    """For each premise and then the hypothesis, how many literals come before "then"."""
    columns: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class NoOptions:
    pass


DrawProblem = Callable[[Random, Any, int], Problem | None]
DrawPuzzle = Callable[[Random, Any], Puzzle | None]
_NO_PROBLEM, NO_PUZZLE = Problem((), ()), Puzzle((), (), "")
"""These stand in a batch for the draws that failed."""


def from_function(
    draw: DrawProblem, *, name: str, options: type = NoOptions, **fields: Any
) -> Strategy:
    """The strategy whose candidates are `draw(rng, options, vocab_size)`.

    `draw` must take all its randomness from `rng`, and may return None to drop a draw. `fields`
    are a `summary` and any others of `Strategy`, except that `longest` is a plain number.
    """
    declared = name, fields.get("variants", ()), fields.get("columns", ())
    sample = functools.partial(_sample_problems, draw, *declared)
    longest = fields.get("longest", MOST_LITERALS)
    fields = {"language": None, **fields, "longest": lambda _: longest, "compiled": False}
    return Strategy(name=name, options=options, sample=sample, **fields)


def _sample_problems(
    draw: DrawProblem,
    name: str,
    variants: Sequence[str],
    columns: Sequence[Column],
    options: Any,
    vocab_size: int,
    seeds: Seeds,
) -> Candidates:
    drawn = [draw(Random(seed), options, vocab_size) or _NO_PROBLEM for seed in seeds.tolist()]
    batch = _batch(drawn, name)
    cuts = np.full(batch.problem_starts[-1], ANY_CUT, np.int8)
    for i, problem in enumerate(drawn):
        if problem.cuts is not None:
            cuts[batch.problem_starts[i] : batch.problem_starts[i + 1]] = problem.cuts
    chosen = np.array([variants.index(each.variant) if each.variant else 0 for each in drawn], int)
    return replace(candidates_of(batch, drawn, columns), variants=chosen, cuts=cuts)


def _batch(problems: Sequence[Any], name: str) -> Batch | Formulas:
    if not any(isinstance(problem.hypothesis, str) for problem in problems):
        return from_problems((problem.premises, problem.hypothesis) for problem in problems)
    texts = ([*p.premises, "p(a)" if p is _NO_PROBLEM else p.hypothesis] for p in problems)
    try:
        return from_trees(map(parse_problem, texts))
    except UsageError as error:
        message = f"The strategy {name} drew a problem that is refused. {error}"
        raise RefusedFormulaError(message) from None


def from_puzzle(
    draw: DrawPuzzle,
    *,
    name: str,
    options: type = NoOptions,
    tiers: Callable[[Any], Range] | None = None,
    **fields: Any,
) -> Strategy:
    """The strategy whose rows are those of `draw(rng, options)` that have exactly one solution.

    `draw` must take all its randomness from `rng`, and may return None to drop a draw. `tiers`
    takes the options and gives the range of `Puzzle.tier`, whose values get equal shares. `fields`
    are a `summary` and any others of `Strategy`.
    """

    def strata(options: Any, pool: str) -> Sequence[Stratum]:
        return each_tier(tiers(options), [()]) if tiers else [Stratum()]

    is_tiered = bool(tiers or "strata" in fields)
    sample = functools.partial(_sample_puzzles, draw, name, is_tiered, fields.get("columns", ()))
    fields = {"strata": strata, "sizes": (10_000, 1_000, 1_000), "patience": 500, **fields}
    fields |= {"language": "puzzles", "compiled": False}
    return Strategy(name=name, options=options, sample=sample, **fields)


def _sample_puzzles(
    draw: DrawPuzzle,
    name: str,
    is_tiered: bool,
    columns: Sequence[Column],
    options: Any,
    domains: object,
    seeds: Seeds,
) -> Candidates:
    """A puzzle is solved only if the builder wants it."""
    drawn = [draw(Random(seed), options) or NO_PUZZLE for seed in seeds.tolist()]
    for puzzle in drawn:
        if isinstance(puzzle.premises, str) or len(puzzle.premises) != len(puzzle.formulas):
            raise ValueError("a puzzle needs a list of premises, and one formula for each")
        if puzzle.tier is not None and not is_tiered:
            raise ValueError("a puzzle has a tier, but from_puzzle was given no tiers=")

    def solved(puzzle: Puzzle) -> Puzzle | None:
        try:
            solutions, decisions = solve_puzzle(puzzle.formulas)
        except UsageError as error:
            message = f"The strategy {name} drew a puzzle that is refused. {error}"
            raise UsageError(message) from None
        is_unique = len(solutions) == 1
        return replace(puzzle, solution=solutions[0], decisions=decisions) if is_unique else None

    def unique(places: NDArray[np.integer]) -> NDArray[np.bool_]:
        return np.array([solved(drawn[place]) is not None for place in places], bool)

    def write() -> Mapping[str, Any]:
        puzzles = list(filter(None, map(solved, drawn)))
        if len(puzzles) < len(drawn):
            raise UsageError(f"The strategy {name} has randomness that is not from `rng`. Mend it.")
        return Puzzles.of(puzzles, work).write()

    work = _WORK_A_FORMULA * sum(len(puzzle.formulas) for puzzle in drawn)
    batch = replace(Puzzles.of(drawn, work), write=write, unique=unique)
    return candidates_of(batch, drawn, columns)


def candidates_of(
    batch: Any, drawn: Sequence[Problem | Puzzle], columns: Sequence[Column]
) -> Candidates:
    """The batch, with the tiers and the own columns of the draws from which it was made."""
    return Candidates(
        batch,
        tiers=np.array([NO_TIER if each.tier is None else each.tier for each in drawn], int),
        kept=np.array([each is not _NO_PROBLEM and each is not NO_PUZZLE for each in drawn], bool),
        columns={
            name: pa.array([each.columns.get(name) for each in drawn], kind)
            for name, kind, _ in columns
        },
    )
