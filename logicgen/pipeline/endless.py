"""Rows without end, made a block at a time.

Each block scans candidates of its own, so it is a pure function of the settings and its number,
and any position can be reached without making the rows before it.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import LogicgenError, UsageError, unknown
from ..files import StrPath
from ..logic.keys import POOLS
from ..recipe import make_recipe, pool_of
from ..rng import generator, shuffle, stream_key
from ..strategies.quotas import cycle
from ..wording.formulas.wording import AnyWording
from ..wording.puzzles import PuzzleWording
from .admission import places
from .candidates import Block, CandidateSource, scan
from .cost_estimate import CostEstimate, estimate_cost
from .languages import language_for
from .materialize import columns_of, make_rows
from .stall_detector import StallDetector

# A stream's rows depend on these three. Rows are dealt to strata in turn, as in a build, and
# shuffled within windows, so that each window is balanced and its order gives no label away.
# A block has as many windows as hold about _LITERALS_IN_A_BLOCK literals.
_WINDOW, _MOST_WINDOWS, _LITERALS_IN_A_BLOCK = 100, 50, 100_000
# Large puzzles take seconds each, and have no label to hide. So their windows are short.
_SHORT_WINDOW, _LARGE_PUZZLE = 10, 1_500
# A stratum that passes the trial on opening needs, on average, a small share of this.
_MOST_DRAWS_A_ROW = 10**8
_ONLY_FOR_BUILDS = (*POOLS, "repeats", "license")


@dataclass(frozen=True)
class _StreamPart:
    """A part of the recipe, opened for drawing, and its place in the mix."""

    source: CandidateSource
    cost: CostEstimate
    cells: NDArray[np.int64]
    turns: NDArray[np.int64]
    """The strata in the order of dealing, which starts again when it ends."""
    total: int
    """The size of all parts together."""

    def dealt_before(self, row: int) -> int:
        """How many candidates this part has among the first rows of the mix."""
        return row * self.source.part.size // (self.total * self.source.members)

    def find(
        self,
        source: CandidateSource,
        strata: NDArray[np.int64],
        stalls: StallDetector | None = None,
    ) -> NDArray[np.int64]:
        """For each of `strata`, the first candidate of `source` in it that is not yet taken."""
        lacking = needed = np.bincount(strata, minlength=len(self.cells))
        found: list[list[int]] = [[] for _ in self.cells]
        start, largest = 0, self.cost.largest_block
        while lacking.any():
            if start > _MOST_DRAWS_A_ROW * len(strata):
                raise LogicgenError(
                    f"{source.part.strategy} gave too few rows in {start:,} draws. "
                    "Choose settings under which each tier and label is less rare."
                )
            # The size of a scan changes no row. This one should suffice at the rates seen so far.
            expected = lacking * (start + 1) / (needed - lacking + 1)
            count = min(largest, 64 + int(min(1.1 * expected.max(), len(strata) + 4 * start)))
            scanned = scan(Block(source, start, count, self.cells[lacking > 0]))
            homes = places(scanned.cells, self.cells)
            hits = np.bincount(homes, minlength=len(lacking))
            for stratum in np.flatnonzero(hits):
                found[stratum] += scanned.indices[homes == stratum][: lacking[stratum]].tolist()
            lacking, start = np.maximum(lacking - hits, 0), start + count
            if stalls:
                stalls.observe(scanned, hits, hits, lacking)
        chosen = np.empty(len(strata), np.int64)
        chosen[np.argsort(strata, kind="stable")] = list(itertools.chain(*found))
        return chosen


class _Find(NamedTuple):
    """One part's candidates in a block. Before the shuffle their rows run from `first` to `end`."""

    source: CandidateSource
    chosen: NDArray[np.int64]
    first: int
    end: int


@dataclass(frozen=True)
class Endless:
    """The rows of one rank. A problem may recur."""

    split: str
    rank: int
    parts: Sequence[_StreamPart]
    wording: AnyWording

    @property
    def window(self) -> int:
        is_large = max(part.cost.literals for part in self.parts) > _LARGE_PUZZLE
        return _SHORT_WINDOW if is_large and isinstance(self.wording, PuzzleWording) else _WINDOW

    @property
    def block_size(self) -> int:
        literals = max(part.cost.literals for part in self.parts)
        return self.window * min(_MOST_WINDOWS, 1 + _LITERALS_IN_A_BLOCK // (literals * _WINDOW))

    def tables(self, start: int, step: int = 1) -> Iterator[pa.Table]:
        """The rows at the positions start, start + step, …, at most a block at a time."""
        block = start // self.block_size
        # A hard problem takes seconds to certify, so the first rows do not wait for a whole block.
        hard = any(part.cost.needs_solver for part in self.parts)
        at_once = 1 if hard else 2 * self.block_size
        while True:
            first, end = self._rows_before(block), self._rows_before(block + 1)
            if start < end:
                positions = np.arange(start - first, end - first, step)
                finds, wanted = self._search(block, positions)
                while len(wanted):
                    yield self._rows(finds, wanted[:at_once])
                    wanted, at_once = wanted[at_once:], min(2 * at_once, 2 * self.block_size)
                start += step * len(positions)
            block += 1

    def _rows_before(self, block: int) -> int:
        return sum(
            part.dealt_before(block * self.block_size) * part.source.members for part in self.parts
        )

    def _search(
        self, block: int, positions: NDArray[np.int64]
    ) -> tuple[list[_Find], NDArray[np.int64]]:
        """A block's candidates, and where the rows at these positions stand among theirs."""
        address = ["stream", self.split, self.rank, block]
        edges = range(block * self.block_size, (block + 1) * self.block_size + 1, self.window)
        turns, windows = [], []
        for part in self.parts:
            dealt = [part.dealt_before(edge) for edge in edges]
            turns.append(range(dealt[0], dealt[-1]))
            counts = [end - start for start, end in itertools.pairwise(dealt)]
            windows.append(np.arange(len(counts)).repeat(counts).repeat(part.source.members))
        window_of = np.concatenate(windows)
        order = np.arange(len(window_of))
        shuffle(generator(stream_key(self.parts[0].source.seed, *address)), order)
        wanted = order[np.argsort(window_of[order], kind="stable")][positions]
        finds, first = [], 0
        for number, (part, own) in enumerate(zip(self.parts, turns, strict=True)):
            source = replace(part.source, salt=[*address, number])
            end = first + len(own) * source.members
            if np.any((first <= wanted) & (wanted < end)):
                due = own.start % len(part.turns) + np.arange(len(own))
                chosen = part.find(source, part.turns[due % len(part.turns)])
                finds.append(_Find(source, chosen, first, end))
            first = end
        return finds, wanted

    def _rows(self, finds: Sequence[_Find], wanted: NDArray[np.int64]) -> pa.Table:
        columns = columns_of(each.source.part for each in self.parts)
        tables, made = [], 0
        places_made = np.empty_like(wanted)
        for source, chosen, first, end in finds:
            ours = (first <= wanted) & (wanted < end)
            candidates, members = np.divmod(wanted[ours] - first, source.members)
            if len(candidates):
                needed, place = candidates, np.arange(len(candidates))
                if source.members > 1:  # Several wanted rows may be members of one candidate.
                    needed, place = np.unique(candidates, return_inverse=True)
                tables.append(make_rows(source, chosen[needed], self.wording, columns)[0])
                places_made[ours] = made + place * source.members + members
                made += len(tables[-1])
        table = pa.concat_tables(tables)
        return table if np.array_equal(places_made, np.arange(made)) else table.take(places_made)


def open_endless(
    split: str, rank: int, recipe: StrPath | None, settings: dict[str, Any]
) -> Endless:
    """Open the stream for `build`'s settings, or refuse them at once if they cannot be met."""
    for name in _ONLY_FOR_BUILDS:
        if settings.get(name) is not None:
            raise UsageError(
                f"A stream has no end and no folder, and may repeat a problem. Leave out {name}=."
            )
    pool = pool_of(split)
    plan = make_recipe(recipe, **settings)
    if plan.wording is None:
        raise UsageError(
            f"{plan.parts[0].strategy} is a finite table, so it has no stream. "
            "Make it with logicgen.build."
        )
    if recipe is None:
        parts = [replace(plan.splits[pool][0], size=1)]
    elif not (parts := [part for part in plan.splits.get(split, ()) if part.size]):
        filled = (name for name, own in plan.splits.items() if any(part.size for part in own))
        raise unknown("split", split, filled)
    sources = [CandidateSource(part, language_for(plan.wording), plan.seed) for part in parts]
    total = sum(part.size for part in parts)
    opened = [_open_part(split, source, place, total) for place, source in enumerate(sources)]
    return Endless(split, rank, opened, plan.wording)


def _open_part(split: str, source: CandidateSource, position: int, total: int) -> _StreamPart:
    part, pool = source.part, pool_of(split)
    strata = part.strata(pool)
    opened = _StreamPart(
        source=source,
        cost=estimate_cost(source),
        cells=np.array([source.cell(pool, stratum) for stratum in strata]),
        turns=np.array(cycle(strata, position)),
        total=total,
    )
    # Every rank makes the same trial. Judging each block's luck could end a run after hours.
    trial = np.repeat(np.arange(len(strata)), source.language.trial_rows)
    opened.find(source, trial, StallDetector(split, part, strata))
    return opened
