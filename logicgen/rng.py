"""Random numbers that are addressed, not consumed.

A stream is named by a key, and its i-th seed is a pure function of the key and i. Each seed
starts a SplitMix64 generator (Steele, Lea and Flood 2014). The compiled functions and the plain
`Random` class give the same numbers. Every dataset depends on them, so they never change.
"""

import hashlib
import json
from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .jit import jit, jit_at_once

Item = TypeVar("Item")
Seeds = NDArray[np.uint64]
Generator = NDArray[np.uint64]
"""The state of a compiled generator: an array of one word, which each draw advances."""

_STEP, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_WORD = 2**64 - 1
_U = np.uint64


def stream_key(*address: object) -> int:
    """The key of the stream with this address, which is any JSON data."""
    text = json.dumps(address, sort_keys=True, separators=(",", ":"))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little")


def seeds_at(key: int, indices: NDArray[np.integer]) -> Seeds:
    """The seeds at these positions of a stream."""
    return _seeds_at(_U(key), indices.astype(np.uint64))


@jit
def _seeds_at(key: np.uint64, indices: NDArray[np.uint64]) -> Seeds:
    seeds = np.empty(len(indices), np.uint64)
    for i in range(len(indices)):
        # Mixing the index first keeps the streams of two keys from being shifts of each other.
        seeds[i] = mix(key ^ mix(indices[i] + _U(_STEP)))
    return seeds


@jit
def mix(word: np.uint64) -> np.uint64:
    """SplitMix64's finalizer: a bijection in which each bit affects all others."""
    word = (word ^ (word >> _U(30))) * _U(_FIRST)
    word = (word ^ (word >> _U(27))) * _U(_SECOND)
    return word ^ (word >> _U(31))


@jit
def next_word(rng: Generator) -> np.uint64:
    """64 random bits."""
    rng[0] += _U(_STEP)
    return mix(rng[0])


@jit_at_once
def below(rng: Generator, bound: int) -> int:
    """A uniform number from 0 to `bound` − 1, for a bound under 2³²: ⌊word × bound / 2⁶⁴⌋."""
    word = next_word(rng)
    carry = ((word & _U(0xFFFFFFFF)) * _U(bound)) >> _U(32)
    return np.int64(((word >> _U(32)) * _U(bound) + carry) >> _U(32))  # type: ignore[return-value]


@jit
def between(rng: Generator, low: int, high: int) -> int:
    """A uniform number from `low` to `high`, inclusive."""
    return low + below(rng, high - low + 1)


@jit
def shuffle(rng: Generator, items: NDArray[Any]) -> None:
    """Put `items` in a uniformly random order."""
    for i in range(len(items) - 1, 0, -1):
        j = below(rng, i + 1)
        items[i], items[j] = items[j], items[i]


@jit
def draw_atoms(rng: Generator, atoms: NDArray[np.int32], taken: NDArray[np.bool_]) -> None:
    """Fill `atoms` with distinct atoms of the vocabulary, in random order.

    `taken` is scratch space, all False before and after, with a place for each atom and for 0.
    This is Floyd's algorithm, whose time does not depend on the size of the vocabulary.
    """
    first = len(taken) - len(atoms)
    for i in range(len(atoms)):
        atom = 1 + below(rng, first + i)
        atoms[i] = first + i if taken[atom] else atom
        taken[atoms[i]] = True
    for atom in atoms:
        taken[atom] = False
    shuffle(rng, atoms)


def generator(key: int) -> Generator:
    """A compiled generator that starts from `key`."""
    return np.array([key], np.uint64)


class Random:
    """The generator for plain Python. Its numbers are the same on every version and machine."""

    __slots__ = ("_state",)

    def __init__(self, seed: int) -> None:
        self._state = seed & _WORD

    def below(self, bound: int) -> int:
        """A uniform number from 0 to `bound` − 1."""
        if bound < 1:
            raise ValueError("there is nothing to draw from")
        word = self._state = (self._state + _STEP) & _WORD
        word = (word ^ (word >> 30)) * _FIRST & _WORD
        word = (word ^ (word >> 27)) * _SECOND & _WORD
        return (word ^ (word >> 31)) * bound >> 64

    def between(self, low: int, high: int) -> int:
        """A uniform number from `low` to `high`, inclusive."""
        return low + self.below(high - low + 1)

    def random(self) -> float:
        """A uniform number from 0 up to, but not including, 1."""
        return self.below(2**53) / 2**53

    def choice(self, items: Sequence[Item]) -> Item:
        """One of `items`."""
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Put `items` in a uniformly random order."""
        for i in range(len(items) - 1, 0, -1):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]

    def sample(self, items: Sequence[Item], count: int) -> list[Item]:
        """`count` of the items, without replacement and in random order."""
        if count > len(items):
            raise ValueError(f"{count} distinct items cannot be drawn from {len(items)}")
        positions: dict[int, None] = {}
        for last in range(len(items) - count, len(items)):
            position = self.below(last + 1)
            positions[last if position in positions else position] = None
        drawn = [items[position] for position in positions]
        self.shuffle(drawn)
        return drawn
