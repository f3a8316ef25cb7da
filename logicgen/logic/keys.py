"""What a problem's content fixes, whatever the seed: its id and its pool.

A set is hashed as the sum of its members' hashes, so order and repeats make no difference.
These functions define every dataset's ids and splits, and never change.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..jit import jit, jit_inner
from ..rng import mix
from .batch import Batch, Ints, bytes_of

POOLS = ("train", "validation", "test")
POOL_PERCENTS = (75, 15, 10)

_U = np.uint64
_LOW, _HIGH, _POOL = _U(0x243F6A8885A308D3), _U(0x13198A2E03707344), _U(0x452821E638D01377)
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
_ID_LENGTH = 25
_BRACKET = ord("(")
_IN_NAME = np.array([bytes([byte]).isalnum() or byte == ord("_") for byte in range(256)])


class Keys(NamedTuple):
    """For each problem, two independent hashes and the index of its pool in `POOLS`."""

    key: NDArray[np.uint64]
    check: NDArray[np.uint64]
    pool: NDArray[np.int8]


def keys_of(batch: Batch) -> Keys:
    """Hash each problem's set of premises and its hypothesis.

    The pool comes from the hypothesis and the multiset of literals in the distinct premises,
    which the members of a pair share. Each pool takes its `POOL_PERCENTS` of the hash values.
    """
    hashes = _hash_clauses(batch.literals, batch.clause_starts)
    return Keys(*_hash_problems(hashes, batch.problem_starts))


def keys_of_formulas(
    formulas: pa.StringArray, problem_starts: Ints, by_predicates: bool | NDArray[np.bool_] = False
) -> Keys:
    """As `keys_of`, from the formulas' text. The multiset is of its bytes, which a trio shares.

    For the problems that are pooled `by_predicates`, only the set of those in the premises counts.
    """
    letters, starts = bytes_of(formulas)
    keys = Keys(*_hash_problems(_hash_texts(letters, starts), problem_starts))
    if not np.any(by_predicates):
        return keys
    pools = _pools_of_predicates(letters, starts, problem_starts)
    return keys._replace(pool=np.where(by_predicates, pools, keys.pool))


def ids(key: NDArray[np.uint64], check: NDArray[np.uint64], letter: str = "p") -> pa.StringArray:
    """A letter, so that no spreadsheet sees a number, and 96 bits in hexadecimal."""
    starts = np.arange(len(key) + 1, dtype=np.int32) * _ID_LENGTH
    text = _spell(key, check, ord(letter))
    return pa.StringArray.from_buffers(len(key), pa.py_buffer(starts), pa.py_buffer(text))


@jit
def _hash_clauses(literals: Ints, starts: Ints) -> NDArray[np.uint64]:
    """For each clause, two hashes of its set of literals. The first also stands for their bag."""
    hashes = np.empty((len(starts) - 1, 3), np.uint64)
    for clause in range(len(hashes)):
        low = high = _U(0)
        for i in range(starts[clause], starts[clause + 1]):
            new = True
            for j in range(starts[clause], i):
                new &= literals[j] != literals[i]
            if new:
                low += mix(_U(np.int64(literals[i])) + _LOW)
                high += mix(_U(np.int64(literals[i])) + _HIGH)
        hashes[clause, 0], hashes[clause, 1], hashes[clause, 2] = low, high, low
    return hashes


@jit
def _hash_texts(letters: NDArray[np.uint8], starts: Ints) -> NDArray[np.uint64]:
    """For each text, two hashes of its bytes, and one of their bag."""
    hashes, of_byte = np.empty((len(starts) - 1, 3), np.uint64), np.empty(256, np.uint64)
    for byte in range(256):
        of_byte[byte] = mix(_U(byte) + _POOL)
    for text in range(len(hashes)):
        low, high, bag = _LOW, _HIGH, _U(0)
        for first in range(starts[text], starts[text + 1], 8):
            word = _U(0)
            for i in range(_U(first), _U(min(first + 8, starts[text + 1]))):
                word, bag = word << _U(8) | _U(letters[i]), bag + of_byte[letters[i]]
            low, high = mix(low ^ word), mix(high + word)
        hashes[text, 0], hashes[text, 1], hashes[text, 2] = low, high, bag
    return hashes


@jit
def _hash_problems(
    hashes: NDArray[np.uint64], problem_starts: Ints
) -> tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.int8]]:
    count = len(problem_starts) - 1
    key, check = np.empty(count, np.uint64), np.empty(count, np.uint64)
    pool = np.empty(count, np.int8)
    for problem in range(count):
        hypothesis = problem_starts[problem + 1] - 1
        premises_low = premises_high = bag = _U(0)
        for premise in range(problem_starts[problem], hypothesis):
            new = True
            for earlier in range(problem_starts[problem], premise):
                new &= hashes[earlier, 0] != hashes[premise, 0]
            if new:
                premises_low += mix(hashes[premise, 0] + _HIGH)
                premises_high += mix(hashes[premise, 1] + _LOW)
                bag += hashes[premise, 2]
        low, high = hashes[hypothesis, 0], hashes[hypothesis, 1]
        key[problem] = mix(mix(premises_low + _LOW) + low)
        check[problem] = mix(mix(premises_high + _HIGH) + high)
        pool[problem] = _pool_of(mix(bag + _POOL) + high)
    return key, check, pool


@jit_inner
def _pool_of(word: np.uint64) -> int:
    percentile = int(mix(word) % _U(100))
    return (percentile >= POOL_PERCENTS[0]) + (percentile >= 100 - POOL_PERCENTS[2])


@jit
def _pools_of_predicates(
    letters: NDArray[np.uint8], starts: Ints, problem_starts: Ints
) -> NDArray[np.int8]:
    """A predicate is known by the run of ASCII letters, digits and _ that ends at its bracket."""
    pools = np.empty(len(problem_starts) - 1, np.int8)
    for problem in range(len(pools)):
        found = {_LOW}
        for text in range(problem_starts[problem], problem_starts[problem + 1] - 1):
            word = _LOW
            for letter in letters[starts[text] : starts[text + 1]]:
                if letter == _BRACKET:
                    found.add(word)
                word = mix(word + _U(letter)) if _IN_NAME[letter] else _LOW
        total = _POOL
        for word in found:
            total += word
        pools[problem] = _pool_of(total)
    return pools


@jit
def _spell(key: NDArray[np.uint64], check: NDArray[np.uint64], letter: int) -> NDArray[np.uint8]:
    text = np.empty(len(key) * _ID_LENGTH, np.uint8)
    for row in range(len(key)):
        at = row * _ID_LENGTH
        text[at] = letter
        for digit in range(_ID_LENGTH - 1):
            word = key[row] if digit < 16 else check[row]
            text[at + 1 + digit] = _HEX[(word >> _U(60 - 4 * (digit % 16))) & _U(15)]
    return text
