"""Pass one: which candidates become rows.

Workers scan blocks. The driver takes their candidates in index order, drops repeats and fills
each stratum's quota, so the choice depends on neither the blocks nor the workers. It holds 20
bytes a row: 12 for the set of keys and 8 for the chosen index.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..executors.local import Workers
from ..recipe import Recipe, pool_of
from ..rng import generator, shuffle, stream_key
from ..strategies.quotas import quotas
from .admission import admit, places
from .candidates import Block, CandidateSource, Scan, scan
from .cost_estimate import CostEstimate, estimate_cost
from .forecast import Forecast
from .languages import language_for
from .stall_detector import StallDetector

INDEX_BITS = 52
"""A chosen candidate is one number: its index, with its part's position above these bits."""


@dataclass(frozen=True)
class SplitPlan:
    """A split's parts that have rows, as sources."""

    split: str
    sources: Sequence[CandidateSource]
    costs: Sequence[CostEstimate]

    @property
    def rows(self) -> int:
        return sum(source.part.size for source in self.sources)


@dataclass
class Selection:
    plan: SplitPlan
    chosen: NDArray[np.int64]
    distinct: int = 0
    key_sum: int = 0
    """The sum of the chosen problems' keys, modulo 2⁶⁴. Pass two must arrive at the same."""


def plan_splits(recipe: Recipe, *, hasty: bool = False) -> list[SplitPlan]:
    """Plan each split that has rows. `estimate_cost` says what `hasty` means."""
    assert recipe.wording
    plans, costs = [], {}
    uses: Counter[tuple[str, int]] = Counter()
    for split, parts in recipe.splits.items():
        sources = []
        for part in parts:
            source = CandidateSource(part, language_for(recipe.wording), recipe.seed)
            # Two parts with one pool and the same settings would otherwise get the same rows.
            use = (pool_of(split), source.key)
            source = CandidateSource(part, source.language, source.seed, salt=uses[use])
            uses[use] += 1
            if part.size:
                sources.append(source)
                if source.key not in costs:
                    costs[source.key] = estimate_cost(source, hasty=hasty)
        if sources:
            plans.append(SplitPlan(split, sources, [costs[source.key] for source in sources]))
    return plans


class _Filling:
    """One part of one split, while it is being filled."""

    def __init__(self, selection: Selection, position: int, seen: NDArray[np.uint64]) -> None:
        plan = selection.plan
        self.source, self.cost = plan.sources[position], plan.costs[position]
        self._selection, self._position, self._seen = selection, position, seen
        self._end = sum(source.part.size // source.members for source in plan.sources[:position])
        part, pool = self.source.part, pool_of(plan.split)
        strata = part.strata(pool)
        self._cells = np.array([self.source.cell(pool, stratum) for stratum in strata])
        self.lacking = np.array(quotas(strata, part.size // self.source.members, position))
        self._stalls = StallDetector(plan.split, part, strata)

    def open_cells(self) -> NDArray[np.int64]:
        return self._cells[self.lacking > 0]

    def take(self, found: Scan) -> int:
        """Take what the part lacks from a block. Return the number of rows."""
        strata, before = places(found.cells, self._cells), self.lacking.copy()
        taken, new = admit(self._seen, found.keys, strata, self.lacking, self.source.part.repeats)
        selection, indices = self._selection, found.indices[taken]
        start, self._end = self._end, self._end + len(indices)
        selection.chosen[start : self._end] = indices | self._position << INDEX_BITS
        selection.distinct += new
        selection.key_sum = (selection.key_sum + int(found.keys[taken].sum())) % 2**64
        hits = np.bincount(strata[strata >= 0], minlength=len(before))
        self._stalls.observe(found, hits, before - self.lacking, self.lacking)
        return len(indices) * self.source.members


def select(
    plans: Sequence[SplitPlan], workers: Workers, advance: Callable[[int], object] = int
) -> list[Selection]:
    """Choose and shuffle each split's candidates. `advance` is told of the rows found."""
    selections = [
        Selection(plan, np.empty(sum(s.part.size // s.members for s in plan.sources), np.int64))
        for plan in plans
    ]
    seen = [np.zeros(plan.rows * 3 // 2 + 1, np.uint64) for plan in plans]
    # A split fills its parts in turn. Splits that draw on one source share its scan.
    for position in range(max(len(plan.sources) for plan in plans)):
        by_source: dict[int, list[_Filling]] = {}
        for selection, keys in zip(selections, seen, strict=True):
            if position < len(selection.plan.sources):
                filling = _Filling(selection, position, keys)
                by_source.setdefault(filling.source.key, []).append(filling)
        for fillings in by_source.values():
            _fill(fillings, workers, advance)
    for selection in selections:
        # The rarer label's last rows are found last, so index order would give labels away.
        key = stream_key("order", selection.plan.sources[0].seed, selection.plan.split)
        shuffle(generator(key), selection.chosen)
    return selections


def _fill(fillings: Sequence[_Filling], workers: Workers, advance: Callable[[int], object]) -> None:
    source, cost = fillings[0].source, fillings[0].cost

    def open_cells() -> NDArray[np.int64]:
        return np.concatenate([filling.open_cells() for filling in fillings])

    def blocks() -> Iterator[Block]:
        start, wanted = 0, sum(int(filling.lacking.sum()) for filling in fillings)
        while True:
            # Blocks grow, so that a short scan wastes few draws and a long one has few tasks.
            count = min(cost.largest_block, 1 + min(wanted // 16, 512) + start // 8)
            yield Block(source, start, count, open_cells())
            start += count

    forecast = Forecast("Finding", source)
    with contextlib.closing(workers.map(scan, blocks())) as scans:
        for found in scans:
            advance(sum(filling.take(found) for filling in fillings if len(filling.open_cells())))
            if not len(open_cells()):
                return
            forecast.observe(np.concatenate([each.lacking for each in fillings]))
