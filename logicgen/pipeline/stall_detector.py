"""When to give up on a stratum, and what to tell the user."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import UsageError
from ..logic.keys import POOLS
from ..recipe import Part, pool_of
from ..rows.entailment import GROUPS, LABELS
from ..strategies.interface import Stratum
from .candidates import Scan

Counts = NDArray[np.int64]

_RAREST = 1 / 100_000
_MANY_DRAWS = 3_000
_ENOUGH_DRAWS = 300_000
_ENOUGH_WORK = 300_000_000
"""This takes a few seconds. It replaces `_ENOUGH_DRAWS` where problems are large or hard."""
_ENOUGH_ROWS = 50
_RUNNING_OUT = 1 / 500
_TOO_MANY_REPEATS = 1_000_000
_ENOUGH_TURNS, _TURNS_A_ROW, _HITS_A_ROW = 150, 25, 8
"""For a strategy that takes the pools and strata in turn, and whose draws are slow."""


class StallDetector:
    """Watches the rate at which each stratum of one part gains rows.

    A stratum's counts start again whenever they show it to be doing well, so they describe the
    present: new problems get rarer as a split uses them up.
    """

    def __init__(self, split: str, part: Part, strata: Sequence[Stratum]) -> None:
        self._split, self._part, self._strata = split, part, strata
        self._pool = pool_of(split)
        self._recent = np.zeros((5, len(strata)), np.int64)
        self._found = np.zeros(len(strata), np.int64)

    def observe(self, scan: Scan, hits: Counts, new: Counts, lacking: Counts) -> None:
        """Note a block, with each stratum's candidates in it, rows gained and rows lacking."""
        self._found += new
        pool_draws = scan.pool_draws[POOLS.index(self._pool)]
        self._recent += np.broadcast_arrays(scan.draws, pool_draws, scan.work, hits, new)
        draws, in_pool, work, hits, new = self._recent
        if self._part.plugin.in_turn:
            turns = draws // (len(POOLS) * len(self._strata))
            is_dry = (new < turns / _TURNS_A_ROW) | (new < hits / _HITS_A_ROW)
            if np.any((lacking > 0) & (turns >= _ENOUGH_TURNS) & is_dry):
                raise self._exhausted(lacking)
        # The test is made after every block, so a stratum that has come up gets a wide margin.
        at_most = np.where(self._found > 0, new + 3 * np.sqrt(new) + 6, 0)
        rare = (in_pool >= _ENOUGH_DRAWS) & (at_most < _RAREST * in_pool)
        no_pool = (draws >= _ENOUGH_DRAWS) & (in_pool == 0)
        barren = (work >= _ENOUGH_WORK) & (new == 0) & ((self._found == 0) | (hits >= 100))
        barren &= draws >= self._part.plugin.patience * len(self._strata)
        # By the rule of three, the share of hits that are new is hardly more than this.
        fresh = (new + 3) / np.maximum(hits, 1)
        running_out = (fresh < _RUNNING_OUT) & (lacking / fresh > _TOO_MANY_REPEATS)
        hopeless = (lacking > 0) & (rare | no_pool | barren | running_out)
        if hopeless.any():
            # A stratum that has never come up is the likelier cause, even if another ran out first.
            absent = (lacking > 0) & (self._found == 0) & (in_pool >= _MANY_DRAWS)
            worst = min(np.flatnonzero(hopeless | absent), key=lambda index: hits[index])
            raise self._refusal(int(worst), lacking)
        self._recent[:, (new >= _ENOUGH_ROWS) | (new > 0) & (hits >= 20_000)] = 0

    def _exhausted(self, lacking: Counts) -> UsageError:
        """It names a size that is sure to be met, since a smaller build takes the same rows."""
        shares, members = np.array([each.share for each in self._strata]), self._part.plugin.members
        rows = members * int((self._found // shares).min() * shares.sum())
        found = (f"{n:,} {_describe(s)}" for n, s in zip(self._found, self._strata, strict=True))
        more = ", add rules or [names] to the theory" * bool(self._part.plugin.review)
        return UsageError(
            f"There are too few distinct problems: {self._split} needs "
            f"{members * (self._found + lacking).sum():,} rows, and {self._part.strategy} has "
            f"about {rows:,}. It found {', '.join(found)}, and then few that were new. Pass "
            f"--{self._pool} {rows} or less, pass --repeats{more}, or change {self._part.flags}."
        )

    def _refusal(self, index: int, lacking: Counts) -> UsageError:
        draws, in_pool, _, hits, new = self._recent[:, index].tolist()
        part, flags, found = self._part, self._part.flags, int(self._found[index])
        wanted = f"{part.strategy} {_describe(self._strata[index])}"
        flags += " or --vocab-size" * (part.plugin.drawn_language == "clauses")
        if not in_pool:
            return UsageError(
                f"There are too few distinct problems: 0 of {draws:,} draws of {part.strategy} "
                f"fell in the {self._pool} pool, from which {self._split} draws. Pass "
                f"--{self._pool} 0, or widen {flags}."
            )
        if hits > 2 * new:
            return UsageError(
                f"There are too few distinct problems: {self._split} needs "
                f"{found + lacking[index]:,} {wanted} and has {found:,}, and of the last {hits:,} "
                f"drawn, {new:,} were new. Lower --{self._pool}, pass --repeats, or widen {flags}."
            )
        bar = f"where 1 in {1 / _RAREST:,.0f} is needed"
        if in_pool < _ENOUGH_DRAWS:
            bar = "which is too few to go on drawing"
        return UsageError(
            f"With these settings {wanted} are too rare to fill {self._split}: {hits:,} in "
            f"{in_pool:,} draws of the {self._pool} pool, {bar}. "
            f"Change {flags}."
        )


def _describe(stratum: Stratum) -> str:
    noun = "puzzles with one solution"
    if group := GROUPS.get(len(stratum.labels)):
        noun = f"{group.name}s"
    elif stratum.labels:
        noun = f"rows labelled {LABELS[stratum.labels[0]]}"
    tier = "" if stratum.tier is None else f" at tier {stratum.tier}"
    return noun + tier + (f" ({stratum.variant})" if stratum.variant else "")
