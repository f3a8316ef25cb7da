"""Bags of hashed tokens, as sparse matrices with a row for each problem."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import HashingVectorizer

from ...logic.batch import Ints, lists
from ..graph import Words

BUCKETS = 2**20
_MOST_COUNT = 2**11 - 1
# The tokens of "Al: ¬p ∨ q" are al, the colon, ¬p, ∨ and q.
_WORDS = HashingVectorizer(
    token_pattern=r"¬?\w+|\S", n_features=BUCKETS, alternate_sign=False, norm=None, dtype=np.int32
)


def bags_of(tokens: Words, starts: Ints) -> csr_matrix:
    """log(1 + count) of the tokens between each start and the next."""
    entries = np.ones(len(tokens), np.float32), (tokens % BUCKETS).astype(np.int32), starts.copy()
    counts = csr_matrix(entries, (len(starts) - 1, BUCKETS))
    counts.sum_duplicates()
    return counts.log1p()


def count_words(texts: pa.Array) -> pa.ListArray:
    """Count the words of each string, or list of strings, as a column that a sample can hold.

    An entry packs a word's bucket and its count into one number. `word_bags` unpacks them.
    """
    joined = pc.binary_join(texts, " ") if pa.types.is_list(texts.type) else texts
    pieces = pc.ascii_split_whitespace(joined)
    # scikit-learn is slow, so it is given each distinct piece once. It refuses an empty list.
    distinct = pieces.flatten().dictionary_encode()
    words = _WORDS.transform([*distinct.dictionary.to_pylist(), ""])
    entries = np.ones(len(distinct), np.int32), np.array(distinct.indices), np.array(pieces.offsets)
    counts = csr_matrix(entries, (len(texts), words.shape[0])) @ words
    return lists(counts.indptr, counts.indices + BUCKETS * counts.data.clip(max=_MOST_COUNT))


def word_bags(column: pa.ChunkedArray) -> csr_matrix:
    packed = column.combine_chunks()
    counts, buckets = np.divmod(packed.values.to_numpy(), BUCKETS)
    entries = np.log1p(counts, dtype=np.float32), buckets, np.array(packed.offsets)
    return csr_matrix(entries, (len(column), BUCKETS))
