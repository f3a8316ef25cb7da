"""Bags of hashed tokens, one for each row, as Arrow lists and then as a sparse matrix.

An entry of a bag packs a token's bucket and its count into one number, which halves the memory.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints, bytes_of, lists
from ...rng import mix
from ..normal_form import Words

BUCKETS = 2**20
_MOST_COUNT = 2**11 - 1
_U = np.uint64


def bags_of(tokens: Ints, starts: Ints) -> pa.ListArray:
    """Count the buckets in `tokens` between each start and the next."""
    return lists(*_count_tokens(tokens, starts))


def as_sparse(bags: pa.Array | pa.ChunkedArray) -> Any:
    """A matrix of log(1 + count), with a column for each bucket."""
    from scipy.sparse import csr_matrix

    starts, entries = flatten(bags)
    packed = entries.to_numpy()
    values = np.log1p(packed // BUCKETS, dtype=np.float32)
    return csr_matrix((values, packed % BUCKETS, starts), (len(bags), BUCKETS))


def word_bags(sentences: pa.Array) -> pa.ListArray:
    """The words and marks of each string, or list of strings, whatever their case."""
    if pa.types.is_list(sentences.type):
        rows, sentences = flatten(sentences)
    else:
        rows = np.arange(len(sentences) + 1, dtype=np.int32)
    tokens, starts = _split_words(*bytes_of(sentences))
    return bags_of(tokens, starts[rows])


def literal_bags(clauses: pa.Array) -> pa.ListArray:
    """The literals of each clause, or list of clauses: the words of data that has no text."""
    starts, items = flatten(clauses)
    if pa.types.is_list(items.type):
        inner, items = flatten(items)
        starts = inner[starts]
    return bags_of(items.to_numpy() % BUCKETS, starts)


def hash_strings(strings: pa.Array) -> Words:
    return _hash_strings(*bytes_of(strings))


def flatten(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    starts = array.offsets.to_numpy()
    return starts - starts[0], array.flatten()


@jit_inner
def bucket_of(token: np.uint64) -> int:
    return np.int32(token % _U(BUCKETS))  # type: ignore[return-value]


@jit
def _hash_strings(text: NDArray[np.uint8], starts: Ints) -> Words:
    hashes = np.ones(len(starts) - 1, np.uint64)
    for string in range(len(hashes)):
        for i in range(starts[string], starts[string + 1]):
            hashes[string] = mix(hashes[string] + _U(text[i]))
    return hashes


@jit
def _split_words(text: NDArray[np.uint8], starts: Ints) -> tuple[Ints, Ints]:
    """Letters, digits and whatever is not ASCII make up words. Any other mark is a word alone."""
    tokens, token_starts = np.empty(starts[-1] - starts[0], np.int32), np.zeros_like(starts)
    count = 0
    for string in range(len(starts) - 1):
        word, end = _U(0), starts[string + 1]
        for i in range(starts[string], end + 1):
            byte = text[i] if i < end else 32
            if 97 <= byte | 32 <= 122 or 48 <= byte <= 57 or byte > 127:
                word = word * _U(257) + _U(byte if byte > 127 else byte | 32)
                continue
            if word:
                tokens[count], word = bucket_of(mix(word)), _U(0)
                count += 1
            if byte > 32:
                tokens[count] = bucket_of(mix(_U(byte)))
                count += 1
        token_starts[string + 1] = count
    return tokens[:count], token_starts


@jit
def _count_tokens(tokens: Ints, starts: Ints) -> tuple[Ints, Ints]:
    entries, entry_starts = np.empty_like(tokens), np.zeros_like(starts)
    counts = np.zeros(BUCKETS, np.int16)
    end = 0
    for row in range(len(starts) - 1):
        for i in range(starts[row], starts[row + 1]):
            if not counts[tokens[i]]:
                entries[end] = tokens[i]
                end += 1
            counts[tokens[i]] = min(counts[tokens[i]] + 1, _MOST_COUNT)
        for i in range(entry_starts[row], end):
            bucket = entries[i]
            entries[i], counts[bucket] = bucket + BUCKETS * counts[bucket], 0
        entry_starts[row + 1] = end
    return entry_starts, entries[:end].copy()
