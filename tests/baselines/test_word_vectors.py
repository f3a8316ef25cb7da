import gzip
import struct

import pytest
from logicgen.baselines.encoders.word_vectors import read_vectors

from logicgen.errors import UsageError

TERMS = ["dog", "cat", "wolf"]
GLOVE = "the 0.1 0.2\nDog 9 9\ndog 1 -2.5\n. . . 0 0\nCat 3e-1 4\n\x85 5 5\ndog 7 7\n"


@pytest.mark.parametrize(
    "data",
    [
        GLOVE.encode(),
        ("7 2\n" + GLOVE.replace("\n", " \n")).encode(),
        GLOVE.replace("\n", "\r\n").encode("utf-8-sig"),
        GLOVE.replace(" ", "\t").encode("utf-16"),
        gzip.compress(GLOVE.encode(), mtime=0),
    ],
    ids=["glove", "word2vec", "notepad", "tabs", "gzip"],
)
def test_each_term_gets_its_own_vector(tmp_path, data):
    (tmp_path / "vectors").write_bytes(data)
    assert read_vectors(tmp_path / "vectors", TERMS) == {"dog": [1, -2.5], "cat": [0.3, 4]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"dog 1 2\nthe 1 2 3\n", "line 2 has 3 numbers"),
        (b"dog 1 2\n\nthe 1", "line 3 has 1 numbers, and may be truncated"),
        (b"the 1 2\ndog 1 nan\n", "line 2: 'nan' is not a number"),
        (b"dog 0,5 1,5\n", "line 1: '0,5' is not a number"),
        (b"dog,1,2\n", "line 1 has 0 numbers"),
        (b"the 1 2\n", "none of the 3 terms"),
        (b"", "none of the 3 terms"),
        (b"1 2\ndog " + struct.pack("ff", 1, 2), "binary format"),
        (gzip.compress(GLOVE.encode(), mtime=0)[:-12], "truncated"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, data, cause):
    (tmp_path / "vectors").write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        read_vectors(tmp_path / "vectors", TERMS)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"glove\.txt: No such file"):
        read_vectors(tmp_path / "glove.txt", TERMS)
