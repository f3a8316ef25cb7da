"""Finding held-out problems in training: as they stand, renamed, or with signs flipped too."""

import numpy as np
from numpy.typing import NDArray

from .graph import Words
from .inputs.rows import Read
from .probes.graph_colours import forms_of, invariants_of

SIGNED = {"leaks": None, "renamed": True, "shapes": False}
"""For each kind of leak, whether a renaming must keep signs. None allows no renaming at all."""


class LeakFinder:
    """It is shown training a chunk at a time, from any thread, and keeps only what matches."""

    def __init__(self, held_out: list[Read], signed: bool | None) -> None:
        self._signed = signed
        self._wanted = np.concatenate(list(map(self._invariants, held_out)))
        self._seen_invariants: set[int] = set()
        self._seen_forms: set[int] = set()

    def see_training(self, read: Read) -> None:
        invariants = self._invariants(read)
        alike = np.isin(invariants, self._wanted)
        self._seen_invariants.update(invariants[alike].tolist())
        self._seen_forms.update(self._forms(read, alike).tolist())

    def find(self, read: Read) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which problems are in training for certain, and which look like some that are."""
        alike = np.isin(self._invariants(read), np.fromiter(self._seen_invariants, np.uint64))
        found = alike.copy()
        found[alike] = np.isin(self._forms(read, alike), np.fromiter(self._seen_forms, np.uint64))
        return found, alike

    def _invariants(self, read: Read) -> Words:
        return read.keys if self._signed is None else invariants_of(read.graph, self._signed)

    def _forms(self, read: Read, chosen: NDArray[np.bool_]) -> Words:
        if self._signed is None:
            return read.keys[chosen]
        forms = forms_of(read.graph, np.flatnonzero(chosen), self._signed)
        if read.formulas is None:
            return forms
        # The graph blurs equality and ∃ inside ∀, so such a problem surely matches only itself.
        return np.where(read.formulas.needs_search[chosen], read.keys[chosen], forms)
