"""What must hold of any relation rows. Whether their labels are true is each strategy's check."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ..wording.relation_sentences import statement_frame
from .row_type import Failure

Splits = Mapping[str, pa.Table]
Place = tuple[str, int, str]
"""A row's split, position and id, as `Failure` takes them."""


def each_row(splits: Splits, *columns: str) -> Iterator[tuple[Any, ...]]:
    """For each row, its place and then the values of `columns`."""
    for split, table in splits.items():
        position = 0
        for batch in table.select(["id", *columns]).to_batches(max_chunksize=20_000):
            for row_id, *values in zip(*(c.to_pylist() for c in batch.columns), strict=True):
                yield (split, position, row_id), *values
                position += 1


def check_relations(splits: Splits, labels: Sequence[str]) -> Iterator[Failure]:
    """Each id and sentence must be that of its row, and no pair of terms may occur twice."""
    patterns = [_pattern(label) for label in labels]
    first_split: dict[str, dict[str, str]] = {}
    for place, left, label, right, text in each_row(splits, "left", "label", "right", "text"):
        if not (left and right and text) or label not in range(len(labels)):
            yield Failure("columns", "a term, the text or a known label is missing", *place)
            continue
        content = "\t".join((left, labels[label], right)).encode()
        if place[2] != "r" + hashlib.sha256(content).hexdigest()[:16]:
            yield Failure("id", "the id is not the hash of the terms and the label", *place)
        read = patterns[label].fullmatch(text)
        if not read or (read["left"], read["right"]) != (left, right):
            yield Failure("text", f"{text!r} does not say {left} {labels[label]} {right}", *place)
        partners = first_split.setdefault(left, {})
        if right in partners:
            check = "repeats" if partners[right] == place[0] else "split"
            yield Failure(check, f"({left}, {right}) is already in {partners[right]}", *place)
        partners.setdefault(right, place[0])


def _pattern(label: str) -> re.Pattern[str]:
    """A pattern that reads the two terms back from a sentence that states this relation."""
    pattern = ""
    for i, piece in enumerate(statement_frame(label)):
        if i % 2 == 0:
            pattern += re.escape(piece)
        else:
            pattern += (
                f"(?P={piece})" if f"(?P<{piece}>" in pattern else f"(?P<{piece}>.{{1,500}}?)"
            )
    return re.compile(pattern)
