"""The compiled loops that sort candidates into strata and drop repeats.

They stand apart because compiled code is cached under a hash of all that its module imports.
"""

import numpy as np
from numpy.typing import NDArray

from ..jit import jit


@jit
def places(cells: NDArray[np.int64], known: NDArray[np.int64]) -> NDArray[np.int64]:
    """The index of each cell in `known`, or −1 if it is not there."""
    found = np.full(len(cells), -1)
    for place, cell in enumerate(known):
        for i in range(len(cells)):
            found[i] = place if cells[i] == cell else found[i]
    return found


@jit
def _slot(seen: NDArray[np.uint64], key: np.uint64) -> int:
    """Where the key is, or would go, in an open-addressed set whose empty slots are 0."""
    slot = np.int64(key % np.uint64(len(seen)))
    while seen[slot] and seen[slot] != key:
        slot = slot + 1 if slot + 1 < len(seen) else np.int64(0)
    return slot  # type: ignore[return-value]


@jit
def admit(
    seen: NDArray[np.uint64],
    keys: NDArray[np.uint64],
    strata: NDArray[np.int64],
    lacking: NDArray[np.int64],
    repeats: bool,
) -> tuple[NDArray[np.bool_], int]:
    """Which candidates are taken, and how many problems among them are new.

    A key's lowest bit is set, so that none looks like an empty slot.
    """
    taken, new = np.zeros(len(strata), np.bool_), 0
    for i in range(len(strata)):
        if strata[i] < 0 or not lacking[strata[i]]:
            continue
        taken[i] = True
        for member in range(keys.shape[1]):
            taken[i] &= repeats or not seen[_slot(seen, keys[i, member] | np.uint64(1))]
        if taken[i]:
            lacking[strata[i]] -= 1
            for member in range(keys.shape[1]):
                slot = _slot(seen, keys[i, member] | np.uint64(1))
                new += not seen[slot]
                seen[slot] = keys[i, member] | np.uint64(1)
    return taken, new
