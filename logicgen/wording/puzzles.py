"""The wording of a dataset of puzzles. Their strategies write the sentences, from this data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct

from ..decoding import decode
from .frames import reading_stored_wording

FORMAT_VERSION = 3
Domains = tuple[dict[str, Any], ...]
"""Each is JSON data with a "name". Only its strategy knows what the rest means."""


class _Stored(Struct):
    format_version: Literal[3]
    built_in: bool
    domains: dict[str, Domains]


@dataclass(frozen=True)
class PuzzleWording:
    domains: dict[str, Domains]
    """By strategy, for those that take any."""
    is_built_in: bool = True
    """False if a domain came from a user's file."""
    language = "puzzles"
    pack = "english"
    vocabulary = ()

    def of(self, strategy: str) -> Domains:
        return self.domains.get(strategy, ())

    def to_json(self) -> dict[str, Any]:
        domains = {strategy: list(own) for strategy, own in self.domains.items()}
        return {"format_version": FORMAT_VERSION, "built_in": self.is_built_in, "domains": domains}

    @classmethod
    def from_json(cls, data: Any) -> "PuzzleWording":
        """The inverse of `to_json`, for data that anyone may have written."""
        with reading_stored_wording():
            stored = decode(_Stored, data, "wording")
        return cls(stored.domains, stored.built_in)


def listed(words: Iterable[str], connective: str = "and") -> str:
    """As in "Ada, Bo and Cy"."""
    *others, last = words
    return f"{', '.join(others)} {connective} {last}" if others else last
