"""Candidate i of a source: a pure function of the seed, the strategy, its options and i."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import LogicgenError
from ..logic.kernel.search import UNDECIDED
from ..logic.keys import POOL_PERCENTS, POOLS
from ..recipe import Part
from ..rng import Seeds, seeds_at, stream_key
from ..settings import MOST_PREMISES, options_to_json
from ..strategies.interface import NO_TIER, Candidates, Strategy, Stratum
from .admission import places

IMPURE = (
    "drew other problems the second time, so it has randomness that is not from the generator or "
    "the seeds that it was given"
)

_TIERS, _LABELLINGS = 2**31 + 1, 3

# The rough costs of a draw in Python and of a call of python-sat. Drawing one literal costs 1.
_PYTHON_DRAW, _SOLVER_CALL = 1_000, 30_000


@dataclass(frozen=True)
class CandidateSource:
    """An endless sequence of candidates."""

    part: Part
    language: Any
    """One of the classes in `languages`."""
    seed: int
    salt: object = 0
    """Any JSON value. It sets apart two sequences that would otherwise be the same."""

    @property
    def strategy(self) -> Strategy:
        return self.part.plugin

    @property
    def members(self) -> int:
        return self.strategy.members

    @property
    def key(self) -> int:
        # Only changed options count, so that a later release can add one and keep the rows.
        options = options_to_json(self.part.options, changed_only=True)
        return stream_key("candidates", self.seed, self.part.strategy, options, self.salt)

    def seeds(self, indices: NDArray[np.integer]) -> Seeds:
        if self.strategy.in_turn:
            return np.uint64(self.key // 2) + indices.astype(np.uint64)
        return seeds_at(self.key, indices)

    def draw(self, indices: NDArray[np.integer]) -> Candidates:
        seeds, words = self.seeds(indices), self.language.words(self.strategy)
        try:
            drawn = self.strategy.sample(self.part.options, words, seeds)
            fault = self._fault(drawn, len(indices))
        except (LogicgenError, OSError, MemoryError):
            raise
        except Exception as error:
            raise self.blame(f"raised {error!r}") from error
        if fault:
            raise self.blame(fault)
        return replace(drawn, batch=self.language.named(drawn.batch, seeds, self.part.strategy))

    def blame(self, fault: str) -> LogicgenError:
        return LogicgenError(f"The strategy {self.part.strategy} {fault}. Mend its sampler.")

    def _fault(self, drawn: Candidates, count: int) -> str | None:
        """Compiled code checks no bounds, so whatever a sampler returns is checked here."""
        starts = drawn.batch.problem_starts
        if len(starts) != count * self.members + 1:
            return "returned a malformed batch, or not one candidate for each seed"
        sized: list[tuple[Any, int]] = [(drawn.cuts, starts[-1]), (drawn.styles, starts[-1])]
        sized += [(values, count) for values in (drawn.tiers, drawn.variants, drawn.kept)]
        sized += [(drawn.columns[column.name], len(starts) - 1) for column in self.strategy.columns]
        if any(values is not None and len(values) != length for values, length in sized):
            return "returned an array of the wrong length"
        if np.diff(starts).max() > MOST_PREMISES + 1:
            return f"drew more than {MOST_PREMISES:,} premises"
        return self.language.fault(drawn, self.members, self.strategy.longest(self.part.options))

    def cell(self, pool: str, stratum: Stratum) -> int:
        """The number by which a scan names the candidates of this pool and stratum."""
        variant = self.strategy.variants.index(stratum.variant) if stratum.variant else 0
        tier = NO_TIER if stratum.tier is None else stratum.tier
        return _cell(variant, tier, POOLS.index(pool)) + sum(stratum.labels)


def _cell(variant: Any, tier: Any, pool: Any) -> Any:
    return ((variant * _TIERS + tier - NO_TIER) * len(POOLS) + pool) * _LABELLINGS


class Block(NamedTuple):
    """Consecutive candidates, which one task scans."""

    source: CandidateSource
    start: int
    count: int  # type: ignore[assignment]
    cells: NDArray[np.int64]
    """The cells that still want candidates. No other candidate is decided."""


class Scan(NamedTuple):
    """The candidates of a block that lie in a wanted cell, in index order."""

    indices: NDArray[np.int64]
    cells: NDArray[np.int64]
    keys: NDArray[np.uint64]
    """One row for each candidate, with one key for each of its problems."""
    draws: int
    pool_draws: NDArray[np.int64]
    work: int


def scan(block: Block) -> Scan:
    """Pass one: draw a block, and decide what is needed to say where each candidate belongs."""
    source, part = block.source, block.source.part
    indices = np.arange(block.start, block.start + block.count)
    if source.strategy.screen is None:
        return _scan(block, indices)
    cells = set(block.cells.tolist())
    strata = [
        stratum
        for pool in POOLS
        for stratum in part.strata(pool)
        if source.cell(pool, stratum) in cells
    ]
    passed, work = source.strategy.screen(part.options, source.seeds(indices), strata)
    indices = indices[passed]
    skipped = (block.count - len(indices)) * np.array(POOL_PERCENTS) // 100
    if not len(indices):
        keys = np.empty((0, source.members), np.uint64)
        return Scan(indices, indices, keys, block.count, skipped, work)
    found = _scan(block, indices)
    return found._replace(pool_draws=found.pool_draws + skipped, work=found.work + work)


def _scan(block: Block, indices: NDArray[np.int64]) -> Scan:
    source, members = block.source, block.source.members
    drawn = source.draw(indices)
    keys = source.language.keys(drawn.batch, source.strategy)
    pools = keys.pool.reshape(-1, members)
    kept = (pools[:, 0] == pools[:, -1]) & (pools[:, 0] == pools[:, members // 2])
    if drawn.kept is not None:
        kept &= drawn.kept
    variants = 0 if drawn.variants is None else drawn.variants.astype(np.int64)
    tiers = NO_TIER if drawn.tiers is None else drawn.tiers.astype(np.int64)
    cells = _cell(variants, tiers, pools[:, 0].astype(np.int64))
    wanted = np.flatnonzero(kept & (places(cells, block.cells - block.cells % _LABELLINGS) >= 0))
    problems = (wanted[:, None] * members + np.arange(members)).ravel()
    decided = source.language.decide(drawn.batch, problems)
    cells = cells[wanted] + decided.labels.reshape(-1, members).sum(axis=1)
    hit = places(cells, block.cells) >= 0
    if decided.verdicts is not None:
        verdicts = decided.verdicts.reshape(-1, members)
        hit &= (verdicts != UNDECIDED).all(axis=1)
        hit &= members != 3 or (np.sort(verdicts) == np.arange(members)).all(axis=1)
        if drawn.vet and hit.any():
            hit[hit] = drawn.vet(wanted[hit], verdicts[hit])
    work = source.language.size(drawn.batch) + decided.work + decided.solver_calls * _SOLVER_CALL
    # A failed draw has no pool. It counts in all, so that a sampler that always fails is "rare".
    pool_draws = np.bincount(pools[kept, 0], minlength=len(POOLS)) + np.sum(~kept) // len(POOLS)
    return Scan(
        indices=indices[wanted[hit]],
        cells=cells[hit],
        keys=keys.key.reshape(-1, members)[wanted[hit]],
        draws=block.count,
        pool_draws=pool_draws,
        work=work + (0 if source.strategy.compiled else block.count * _PYTHON_DRAW),
    )
