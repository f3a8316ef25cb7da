"""A sample of entailment rows, with the views of it that several probes share."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...metrics import group_names
from ..graph import Words, sizes_of
from ..inputs.rows import Truths, read_problems
from ..instances import AS_WRITTEN, Instances, instances_of_clauses, instances_of_formulas
from .counts import Occurrences


class Limit(NamedTuple):
    """The most rows of a split, and the most literals and terms, that a slow probe is given."""

    rows: int
    size: int


GROUNDED = Limit(rows=6_000, size=25_000_000)
"""No more formulas than this are grounded. Their ground literals are held to the size too."""


class Problems:
    """The rows are in random order, so a slow probe takes the first few."""

    def __init__(self, table: pa.Table) -> None:
        self.table, self.read = table, read_problems(table)
        self.truths: Truths = table["truth"].to_numpy()
        self.units: Words = group_names(table).to_numpy()
        """Hashes that a pair, a trio or the repeats of a problem share."""

    @functools.cached_property
    def occurrences(self) -> Occurrences:
        return Occurrences(self.read.written)

    def count_within(self, limit: Limit) -> int:
        """How many of the first rows fit the limit, with the last pair or trio kept whole."""
        priority, sizes = self.table["priority"].to_numpy(), np.cumsum(sizes_of(self.read.graph))
        last = min(int(np.searchsorted(sizes, limit.size)), limit.rows - 1, len(priority) - 1)
        return int(np.searchsorted(priority, priority[last], "right"))

    def ground(
        self, look: Callable[[Instances], NDArray[Any]], limit: Limit, view: int = AS_WRITTEN
    ) -> NDArray[Any]:
        """What `look` finds in the ground clauses of the rows within the limit."""
        count, found = self.count_within(limit), []
        if self.read.formulas is None:
            return np.concatenate(list(map(look, instances_of_clauses(self.read.graph, count))))
        for some in self._as_written if view == AS_WRITTEN else self._instances(view):
            found.append(look(some))
            if sum(map(len, found)) >= count:
                break
        return np.concatenate(found)[:count]

    @functools.cached_property
    def _as_written(self) -> list[Instances]:
        return list(self._instances(AS_WRITTEN))

    def _instances(self, view: int) -> Iterator[Instances]:
        assert self.read.formulas is not None
        size = 0
        for some in instances_of_formulas(self.read.formulas, self.count_within(GROUNDED), view):
            yield some
            if (size := size + len(some.literals)) > GROUNDED.size:
                return
