"""Dividing rows by their content, so that every format, seed and run divides them alike."""

import hashlib
import re
from typing import NamedTuple

import pyarrow as pa

from ..errors import UsageError
from ..metrics import group_names

_MOST_PARTS = 100


class Part(NamedTuple):
    """The groups whose hash lies in one of `total` equal ranges. So 1/2 is 1/4 and 2/4 together."""

    number: int
    total: int
    purpose: str = "part"
    """Divisions for different purposes are independent of each other."""

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    def holds(self, table: pa.Table) -> list[bool]:
        """Whether each row is in this part."""
        return [draw == self.number - 1 for draw in draws(table, self.purpose, self.total)]


def parse_part(value: object, name: str) -> Part | None:
    """A part, written "1/2". `name` is the flag or keyword that messages call it by."""
    if value is None:
        return None
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", str(value))
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= _MOST_PARTS:
        raise UsageError(
            f'{name} is {value!r}. Write "1/2" for the first of two parts and "2/2" for the '
            f"second. There may be up to {_MOST_PARTS} parts."
        )
    return Part(int(found[1]), int(found[2]))


def draws(table: pa.Table, purpose: str, bound: int) -> list[int]:
    """For each row, a number below `bound` that depends only on its group and the purpose.

    Users rely on a part being the same in every release, so this function never changes.
    """
    texts = (f"{purpose} {name}".encode() for name in group_names(table).to_pylist())
    return [int.from_bytes(hashlib.sha256(text).digest()[:8]) * bound >> 64 for text in texts]
