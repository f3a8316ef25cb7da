"""A strategy from a plain Python function that draws one problem."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import UsageError
from ..logic.batch import Batch, Clause, from_problems
from ..logic.formulas.batch import Formulas, from_trees
from ..logic.formulas.syntax import parse_problem
from ..rng import Random, Seeds
from ..rows.row_type import Column
from ..settings import MOST_LITERALS
from .interface import ANY_CUT, NO_TIER, Candidates, RefusedFormulaError, Strategy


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


Draw = Callable[[Random, Any, int], Problem | None]
_FAILED = Problem((), ())


def from_function(
    draw: Draw,
    *,
    name: str,
    summary: str,
    options: type = NoOptions,
    longest: int = MOST_LITERALS,
    **more: Any,
) -> Strategy:
    """The strategy whose candidates are `draw(rng, options, vocab_size)`.

    `draw` must take all its randomness from `rng`, and may return None to drop a draw. `longest`
    is the most literals in a clause. `more` may set any other field of `Strategy`.
    """
    declared = more.get("variants", ()), more.get("columns", ())
    sample = functools.partial(_sample, draw, name, *declared)
    return Strategy(
        name=name,
        summary=summary,
        options=options,
        sample=sample,
        longest=lambda _: longest,
        compiled=False,
        language=more.pop("language", None),
        **more,
    )


def _sample(
    draw: Draw,
    name: str,
    variants: Sequence[str],
    columns: Sequence[Column],
    options: Any,
    vocab_size: int,
    seeds: Seeds,
) -> Candidates:
    problems = [draw(Random(seed), options, vocab_size) or _FAILED for seed in seeds.tolist()]
    batch = _batch(problems, name)
    cuts = np.full(batch.problem_starts[-1], ANY_CUT, np.int8)
    for i, problem in enumerate(problems):
        if problem.cuts is not None:
            cuts[batch.problem_starts[i] : batch.problem_starts[i + 1]] = problem.cuts
    return Candidates(
        batch,
        tiers=np.array([NO_TIER if each.tier is None else each.tier for each in problems], int),
        variants=np.array(
            [variants.index(each.variant) if each.variant else 0 for each in problems], int
        ),
        kept=np.array([problem is not _FAILED for problem in problems], bool),
        cuts=cuts,
        columns={
            column: pa.array([problem.columns.get(column) for problem in problems], kind)
            for column, kind, _ in columns
        },
    )


def _batch(problems: Sequence[Any], name: str) -> Batch | Formulas:
    if not any(isinstance(problem.hypothesis, str) for problem in problems):
        return from_problems((problem.premises, problem.hypothesis) for problem in problems)
    texts = ([*each.premises, "p(a)" if each is _FAILED else each.hypothesis] for each in problems)
    try:
        return from_trees(map(parse_problem, texts))
    except UsageError as error:
        message = f"The strategy {name} drew a problem that is refused. {error}"
        raise RefusedFormulaError(message) from None
