"""Pretrained word vectors, in the text formats of GloVe and word2vec."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from logicgen.errors import UsageError

# Not str.split(): GloVe has words that are made of Unicode's other spaces.
_SEPARATOR = re.compile("[ \t]+")
# word2vec's first line gives the number of vectors and their width, as in "400000 50".
_HEADER = re.compile("[0-9]+[ \t]+[0-9]+")
_FORMAT = "Each line must be a word and then its numbers, with spaces between them."
_FLOAT32_MAX = 3.4e38


def read_vectors(path: Path, terms: Sequence[str]) -> dict[str, list[float]]:
    """The vectors of those `terms` that a file has. It may be gzipped, and of any size.

    A term takes the first vector that is spelt like it, or else the first that differs by case.
    """
    wanted, width = {term.casefold() for term in terms}, 0
    exact: dict[str, list[float]] = {}
    caseless: dict[str, list[float]] = {}
    for number, (word, *fields) in _lines(path):
        width = width or len(fields)
        extra = fields[: len(fields) - width]  # Some of GloVe's words hold a space, as "at home".
        if not fields or len(fields) < width or (extra and _is_number(extra[-1])):
            raise UsageError(
                f"{path}, line {number} has {len(fields)} numbers, and may be truncated. "
                f"{_FORMAT} All must have as many as the first."
            )
        if word.casefold() in wanted and not extra:
            if fault := next((field[:40] for field in fields if not _is_number(field)), None):
                raise UsageError(f"{path}, line {number}: {fault!r} is not a number. {_FORMAT}")
            exact.setdefault(word, list(map(float, fields)))
            caseless.setdefault(word.casefold(), exact[word])
    found = {term: exact.get(term) or caseless.get(term.casefold()) for term in terms}
    if not any(found.values()):
        raise UsageError(
            f"{path} has a vector for none of the {len(terms):,} terms, such as {terms[0]!r}. "
            f"Pass another file, or leave --vectors out. {_FORMAT}"
        )
    return {term: vector for term, vector in found.items() if vector}


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the fields of each line. The file may be gigabytes, so it is streamed."""
    try:
        with path.open("rb") as file:
            opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
        with opener(path, "rb") as unpacked:
            encoding = json.detect_encoding(unpacked.read(4))
        # word2vec cuts long words in the middle of a character, so bad bytes must be let through.
        with opener(path, "rt", encoding=encoding, errors="replace") as text:
            for number, line in enumerate((line.strip(" \t\n\x1a") for line in text), 1):
                if "\0" in line:
                    raise UsageError(
                        f"{path} is not text. Unpack it if it is an archive. If it is in "
                        "word2vec's binary format, save it from gensim with binary=False."
                    )
                if line and not (number == 1 and _HEADER.fullmatch(line)):
                    is_plain = "\t" not in line and "  " not in line
                    yield number, line.split(" ") if is_plain else _SEPARATOR.split(line)
    except (EOFError, zlib.error):
        raise UsageError(f"{path} is truncated or damaged. Download it again.") from None
    except OSError as error:
        raise UsageError(f"Cannot read the vectors in {path}: {error.strerror or error}.") from None


def _is_number(field: str) -> bool:
    try:
        return abs(float(field)) < _FLOAT32_MAX
    except ValueError:
        return False
