"""A strategy from a plain Python function that draws one puzzle."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import UsageError
from ..logic.puzzles.solve import solve_puzzle
from ..puzzle import Puzzle, Puzzles
from ..rng import Random, Seeds
from ..rows.row_type import Column
from ..settings import Range
from ..wording.puzzles import Domains
from .adapter import NoOptions
from .interface import NO_TIER, Candidates, Strategy, Stratum, each_tier

Draw = Callable[[Random, Any], Puzzle | None]
_FAILED = Puzzle((), (), "")
_WORK_A_FORMULA = 5_000


def from_puzzle(
    draw: Draw,
    *,
    name: str,
    summary: str,
    options: type = NoOptions,
    tiers: Callable[[Any], Range] | None = None,
    **more: Any,
) -> Strategy:
    """The strategy whose rows are those of `draw(rng, options)` that have exactly one solution.

    `draw` must take all its randomness from `rng`, and may return None to drop a draw. `tiers`
    takes the options and gives the range of `Puzzle.tier`, whose values get equal shares. `more`
    may set any other field of `Strategy`.
    """

    def strata(options: Any, pool: str) -> Sequence[Stratum]:
        return each_tier(tiers(options), [()]) if tiers else [Stratum()]

    is_tiered = bool(tiers or "strata" in more)
    sample = functools.partial(_sample, draw, name, is_tiered, more.get("columns", ()))
    fields = {"strata": strata, "sizes": (10_000, 1_000, 1_000), **more}
    return Strategy(
        name=name,
        summary=summary,
        options=options,
        sample=sample,
        language="puzzles",
        compiled=False,
        **fields,
    )


def _sample(
    draw: Draw,
    name: str,
    is_tiered: bool,
    columns: Sequence[Column],
    options: Any,
    domains: Domains,
    seeds: Seeds,
) -> Candidates:
    puzzles = [draw(Random(seed), options) or _FAILED for seed in seeds.tolist()]
    for puzzle in puzzles:
        if isinstance(puzzle.premises, str) or len(puzzle.premises) != len(puzzle.formulas):
            raise ValueError("a puzzle needs a list of premises, and one formula for each")
        if puzzle.tier is not None and not is_tiered:
            raise ValueError("a puzzle has a tier, but from_puzzle was given no tiers=")

    def solve(puzzle: Puzzle) -> tuple[list[list[str]], int]:
        try:
            return solve_puzzle(puzzle.formulas)
        except UsageError as error:
            raise UsageError(
                f"The strategy {name} drew a puzzle that is refused. {error}"
            ) from None

    def unique(places: NDArray[np.integer]) -> NDArray[np.bool_]:
        return np.array([len(solve(puzzles[place])[0]) == 1 for place in places], bool)

    def write() -> dict[str, Any]:
        solved = list(map(solve, puzzles))
        if any(len(solutions) != 1 for solutions, _ in solved):
            raise UsageError(f"The strategy {name} has randomness that is not from `rng`. Mend it.")
        return {
            "premises": [list(puzzle.premises) for puzzle in puzzles],
            "question": [puzzle.question for puzzle in puzzles],
            "solution": [solutions[0] for solutions, _ in solved],
            "decisions": [decisions for _, decisions in solved],
        }

    formulas = pa.array([list(puzzle.formulas) for puzzle in puzzles], pa.list_(pa.string()))
    return Candidates(
        Puzzles(formulas, write, unique, _WORK_A_FORMULA * len(formulas.values)),
        tiers=np.array([NO_TIER if each.tier is None else each.tier for each in puzzles], int),
        kept=np.array([puzzle is not _FAILED for puzzle in puzzles], bool),
        columns={
            column: pa.array([puzzle.columns.get(column) for puzzle in puzzles], kind)
            for column, kind, _ in columns
        },
    )
