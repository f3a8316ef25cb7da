"""The tier at which a model falls halfway from 100% to chance.

The one assumption is that no tier is easier than a lower one. No curve is fitted, so nothing is
ever said of the tiers beyond those that were tried.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...metrics import Z_95


class Tier(NamedTuple):
    number: int
    accuracy: float
    units: int
    """How many problems, pairs or trios the accuracy rests on."""


def breaking_point(tiers: Sequence[Tier], chance: float) -> dict[str, Any] | None:
    """Where the falling fit of these tiers, given in order, crosses the halfway "level".

    "side" is "below" or "above" if it does not cross between the tiers "tried", and "tier" is then
    None. The 95% "interval" spans every place of crossing that a likelihood-ratio test does not
    rule out. Its ends are tiers that were tried, or None where it is open.
    """
    if len(tiers) < 2 or chance >= 1:
        return None
    level, fit = (1 + chance) / 2, _falling(tiers)
    passed = sum(share >= level for share in fit)
    side, tier = "above" if passed else "below", None
    if 0 < passed < len(tiers):
        easier, harder = tiers[passed - 1].number, tiers[passed].number
        way = (fit[passed - 1] - level) / (fit[passed - 1] - fit[passed])
        side, tier = "within", easier + way * (harder - easier)

    def likelihood_if(count: int) -> float:
        """That of the best falling fit that passes just the first `count` tiers."""
        upper = [max(share, level) for share in _falling(tiers[:count])]
        lower = [min(share, level) for share in _falling(tiers[count:])]
        return _log_likelihood(tiers, upper + lower)

    # A model may stay just to one side of the level on all tiers, and any of them may then stray
    # across it by chance. So it takes more to rule out a point beyond the tiers.
    within, beyond = Z_95**2, Z_95**2 + math.log(len(tiers))
    allowed = [beyond, *[within] * (len(tiers) - 1), beyond]
    best = _log_likelihood(tiers, fit)
    ratios = [2 * (best - likelihood_if(count)) for count in range(len(tiers) + 1)]
    counts = [count for count, most in enumerate(allowed) if ratios[count] <= most]
    numbers = [None, *(each.number for each in tiers), None]
    interval = [numbers[counts[0]], numbers[counts[-1] + 1]]
    tried = [tiers[0].number, tiers[-1].number]
    return {"level": level, "side": side, "tier": tier, "interval": interval, "tried": tried}


def _falling(tiers: Sequence[Tier]) -> list[float]:
    """Isotonic regression: a tier that scores above an easier one is pooled with it."""
    pools: list[tuple[float, int, int]] = []
    for tier in tiers:
        hits, units, members = tier.accuracy * tier.units, tier.units, 1
        while pools and pools[-1][0] / pools[-1][1] < hits / units:
            last = pools.pop()
            hits, units, members = hits + last[0], units + last[1], members + last[2]
        pools.append((hits, units, members))
    return [hits / units for hits, units, members in pools for _ in range(members)]


def _log_likelihood(tiers: Sequence[Tier], shares: Sequence[float]) -> float:
    return sum(
        tier.units * seen * math.log(max(expected, 1e-12))
        for tier, share in zip(tiers, shares, strict=True)
        for seen, expected in ((tier.accuracy, share), (1 - tier.accuracy, 1 - share))
    )
