"""What a source's first candidates cost, which decides how its work is cut up and where it runs."""

from typing import Any, NamedTuple

import numpy as np

from ..logic.batch import Batch
from ..logic.formulas.batch import Formulas
from ..puzzle import Puzzles
from ..strategies.interface import Candidates
from .candidates import IMPURE, CandidateSource

_LITERALS_IN_A_BLOCK, _WORK_IN_A_BLOCK = 2_000_000, 10_000_000
_ROWS_WORTH_PROCESSES = 5_000
_HASTY_DRAWS = 2


class CostEstimate(NamedTuple):
    literals: int
    """The size of an average problem. Shards are sized by it, so digests depend on it."""
    needs_solver: bool
    largest_block: int

    def wants_processes(self, source: CandidateSource) -> bool:
        """Threads cannot share python-sat or a Python sampler, but a process is slow to start."""
        is_large = source.part.size >= _ROWS_WORTH_PROCESSES
        return self.needs_solver or (is_large and not source.strategy.compiled)


def estimate_cost(source: CandidateSource, *, hasty: bool = False) -> CostEstimate:
    """Draw the first candidates twice, which also shows whether the sampler is deterministic.

    A `hasty` estimate, for a preview, draws fewer and solves none, unless they may be undecidable.
    """
    count = _HASTY_DRAWS if hasty else source.language.trial_draws
    drawn, again = (source.draw(np.arange(count)) for _ in range(2))
    if not all(map(np.array_equal, _contents(drawn), _contents(again))):
        raise source.blame(IMPURE)
    if hasty and isinstance(drawn.batch, Formulas) and drawn.batch.needs_search.any():
        return estimate_cost(source)
    literals = 1 + source.language.size(drawn.batch) // (count * source.members)
    needs_solver = not hasty and source.language.needs_solver(drawn.batch)
    largest = max(1, _LITERALS_IN_A_BLOCK // (literals * source.members))
    if needs_solver or not source.strategy.compiled:
        largest = min(largest, 256 if needs_solver else 8192)
    if isinstance(drawn.batch, Puzzles):  # One draw may take seconds, so few must go spare.
        largest = min(largest, 1 + _WORK_IN_A_BLOCK * count // (1 + drawn.batch.work))
    return CostEstimate(literals, needs_solver, largest)


def _contents(drawn: Candidates) -> list[Any]:
    problems = drawn.batch if isinstance(drawn.batch, Batch) else [drawn.batch.text.to_pylist()]
    columns = [repr(column.to_pylist()) for column in drawn.columns.values()]
    return [*problems, drawn.tiers, drawn.variants, drawn.kept, drawn.cuts, drawn.styles, columns]
