"""Whether one model does better than another on the same rows."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...metrics import Z_95

Hits = Mapping[str, Sequence[bool]]
"""By id, whether each sample is right. Failed requests are absent, so a list may be empty."""

_MOST_PARTS = 256
_LEAST_P = 1e-12  # Below this, the transform's rounding errors show.


def difference(first: Hits, second: Hits, units: Mapping[str, object]) -> dict[str, Any]:
    """By how much the first model's accuracy exceeds the second's, with an interval and a p-value.

    `units` gives the problem, pair or trio of each id. A unit is left out for both models if a row
    of it failed for either, so neither gains by failing hard rows. A row counts as many samples
    as both have. Only then are the gaps of two equal models symmetric, as the test assumes.
    """
    shared = [id_ for id_ in first if id_ in second]
    spoilt = {units[id_] for id_ in shared if not (first[id_] and second[id_])}
    gaps: dict[object, list[float]] = {}
    samples = set()
    for id_ in shared:
        if units[id_] not in spoilt:
            paired = [a - b for a, b in zip(first[id_], second[id_], strict=False)]
            gaps.setdefault(units[id_], []).append(sum(paired) / len(paired))
            samples.add(len(paired))
    sums, sizes = (np.array(list(map(total, gaps.values()))) for total in (sum, len))
    rows = int(sizes.sum())
    counts = {"rows": rows, "units": len(gaps), "left_out": len(first.keys() | second) - rows}
    if not rows:
        return counts | {"gap": None, "interval": [-1.0, 1.0], "p": 1.0}
    gap = float(sums.sum() / rows)
    low, high = _interval(sums, sizes)
    p = sign_flip(sums, _parts(samples))
    return counts | {"gap": gap, "interval": [min(low, gap), max(high, gap)], "p": p}


def _parts(samples: Collection[int]) -> int:
    """Into how many parts a row is cut, so that each of its samples is a whole number of them.

    If rows differ too much in their numbers of samples, that holds only for those with the most.
    The other gaps are rounded alike for both signs, so the test stays valid.
    """
    if (parts := math.lcm(*samples)) <= _MOST_PARTS:
        return parts
    return max(samples) * max(1, _MOST_PARTS // max(samples))


def _interval(sums: NDArray[Any], sizes: NDArray[Any]) -> tuple[float, float]:
    """The normal interval of a ratio, after adding one unit that each model wins outright.

    For single rows this is Bonett and Price's. Without those two, models that happen to agree on
    a few rows would get an interval of no width. Smaller wins would make it too narrow where a
    model fails a few whole units, as the test of rare failures shows.
    """
    size = sizes.mean()
    sums, sizes = np.append(sums, [size, -size]), np.append(sizes, [size, size])
    centre = sums.sum() / sizes.sum()
    radius = Z_95 * np.linalg.norm(sums - centre * sizes) / sizes.sum()
    return max(-1.0, float(centre - radius)), min(1.0, float(centre + radius))


def sign_flip(gaps: NDArray[Any], parts: int = 1) -> float:
    """The exact chance of a total this far from 0, if each gap were as likely to have either sign.

    The gaps are multiples of 1 / `parts`. For gaps of 1 and -1 this is McNemar's exact test.
    """
    weights = np.rint(gaps * parts).astype(np.int64)
    if not weights.any():
        return 1.0
    weights //= np.gcd.reduce(weights)
    # The weight that falls to the first model is a sum of coins. Its law is their convolution.
    whole, won = int(abs(weights).sum()), int(weights[weights > 0].sum())
    length = 1 << whole.bit_length()
    angles = np.pi * np.fft.rfftfreq(length)
    spectrum = np.exp(-1j * whole * angles)
    for weight, count in Counter(abs(weights).tolist()).items():
        spectrum *= np.cos(weight * angles) ** count
    tail = np.fft.irfft(spectrum, length)[: min(won, whole - won) + 1].sum()
    return float(np.clip(2 * tail, _LEAST_P, 1))
