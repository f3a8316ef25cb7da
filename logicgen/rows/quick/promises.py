"""A strategy's `check`, with a quick one beside it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..row_type import Row
from .columns import Flags, Longs


@dataclass(frozen=True)
class Promises:
    """The two are one value, so that a strategy with another `check` loses the quick one too."""

    plain: Callable[[Sequence[Row], Any], Iterable[str]]
    quick: Callable[[pa.RecordBatch, Longs, Any], Flags]
    """(rows, each candidate's row numbers, the wording). Those rows have sound text and logic.
    True only for a candidate that breaks no promise."""

    def __call__(self, rows: Sequence[Row], wording: Any) -> Iterable[str]:
        return self.plain(rows, wording)
