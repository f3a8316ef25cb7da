"""Clauses to sentences: a compiled loop copies the pieces of frames and phrases into one buffer."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..errors import LogicgenError
from ..jit import jit, jit_inner
from .frames import Wording

_U = np.uint64
_WORD, _STRIDE = 8, 24
"""Text is copied in words, three at a time, so both buffers have a stride to spare."""


class _Tables(NamedTuple):
    """A wording as arrays. A piece is a phrase, or a text between the slots of a frame."""

    words: np.ndarray  # Of the UTF-8 of all pieces, end to end.
    piece_starts: np.ndarray
    frame_texts: np.ndarray  # Frame → the piece of its first text; the others follow it.
    # A slot that comes after text piece t shows piece origins[t] + signs[t] * literal.
    origins: np.ndarray
    signs: np.ndarray
    # The frames for [length, cut + 1] are choices[first : first + count].
    choices: np.ndarray
    firsts: np.ndarray
    counts: np.ndarray


def render(
    wording: Wording,
    literals: np.ndarray,
    clause_starts: np.ndarray,
    cuts: np.ndarray,
    styles: np.ndarray,
) -> pa.StringArray:
    """One sentence for each clause `literals[clause_starts[c]:clause_starts[c + 1]]`.

    The candidates are the frames of the clause's length, in the pack's order. With `cuts[c]` = k
    ≥ 0 they are only those that show exactly the first k literals negated, if the pack has any.
    The sentence takes candidate number `styles[c]` modulo their count.
    """
    literals = np.ascontiguousarray(literals, np.int32)
    starts = np.ascontiguousarray(clause_starts, np.int32)
    cuts = np.ascontiguousarray(cuts, np.int8)
    styles = np.ascontiguousarray(styles, np.uint32)
    _check(wording, literals, starts, cuts, styles)
    tables = _tables(wording)
    frames = np.empty(len(cuts), np.int32)
    offsets = np.zeros(len(cuts) + 1, np.int32)
    size = _plan(tables, literals, starts, cuts, styles, frames, offsets)
    if size > np.iinfo(np.int32).max:
        raise LogicgenError(
            "The text of one batch of rows is over 2 GB. Use shorter phrases or fewer premises."
        )
    text = np.empty(size + _STRIDE, np.uint8)
    _write(tables, literals, starts, frames, _words_of(text))
    return pa.StringArray.from_buffers(len(cuts), pa.py_buffer(offsets), pa.py_buffer(text[:size]))


def _words_of(letters: np.ndarray) -> np.ndarray:
    """A view that has, for each byte, the word that starts there."""
    return np.ndarray(len(letters) - _WORD + 1, np.uint64, letters, strides=(1,))


def _check(
    wording: Wording, literals: np.ndarray, starts: np.ndarray, cuts: np.ndarray, styles: np.ndarray
) -> None:
    """The compiled loops check no index, so a wrong argument would read foreign memory."""
    if not len(starts) - 1 == len(cuts) == len(styles):
        raise ValueError("Each clause needs one cut and one style.")
    if not len(cuts):
        return
    if starts[0] < 0 or starts[-1] > len(literals):
        raise ValueError("clause_starts points outside literals.")
    lengths = np.diff(starts)
    if lengths.min() < 1 or lengths.max() > wording.longest:
        raise ValueError(f"This wording says only clauses of 1 to {wording.longest} literals.")
    used, atoms = literals[starts[0] : starts[-1]], len(wording.vocabulary)
    if used.min() < -atoms or used.max() > atoms or np.count_nonzero(used) < len(used):
        raise ValueError(f"This wording has phrases only for the atoms 1 to {atoms}.")


@lru_cache(maxsize=4)
def _tables(wording: Wording) -> _Tables:
    pieces = [text for frame in wording.frames for text in frame.texts]
    origins, signs = np.zeros(len(pieces), np.int64), np.zeros(len(pieces), np.int64)
    frame_texts = np.cumsum([0] + [len(frame.texts) for frame in wording.frames])
    atoms = len(wording.vocabulary)
    placed: dict[tuple[int, bool], int] = {}
    for frame, first in zip(wording.frames, frame_texts, strict=False):
        for piece, slot in enumerate(frame.slots, first):
            key = slot.phrasing, slot.capitalized
            if key not in placed:
                placed[key] = len(pieces) + atoms
                phrases = wording.phrases(*key)
                pieces += [phrases.get(literal, "") for literal in range(-atoms, atoms + 1)]
            origins[piece], signs[piece] = placed[key], -1 if slot.negated else 1
    encoded = [piece.encode() for piece in pieces]
    words = _words_of(np.frombuffer(b"".join(encoded) + bytes(_STRIDE), np.uint8))
    piece_starts = np.cumsum([0, *map(len, encoded)])
    return _Tables(words, piece_starts, frame_texts, origins, signs, *_choices(wording))


def _choices(wording: Wording) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    groups: dict[tuple[int, int], list[int]] = {}
    for number, frame in enumerate(wording.frames):
        for cut in (-1,) if frame.cut is None else (-1, frame.cut):
            groups.setdefault((len(frame.slots), cut), []).append(number)
    firsts, counts = np.zeros((2, wording.longest + 1, wording.longest + 2), np.uint32)
    choices: list[int] = []
    for (length, cut), members in sorted(groups.items()):
        # All frames of a length come first, and stand in for each cut that has none of its own.
        where = (length, slice(None) if cut < 0 else cut + 1)
        firsts[where], counts[where] = len(choices), len(members)
        choices += members
    return np.array(choices, np.int32), firsts, counts


@jit
def _plan(
    tables: _Tables,
    literals: np.ndarray,
    starts: np.ndarray,
    cuts: np.ndarray,
    styles: np.ndarray,
    frames: np.ndarray,
    offsets: np.ndarray,
) -> int:
    """Choose each sentence's frame and find where it ends. Returns the bytes of all."""
    _, bounds, frame_texts, origins, signs, choices, firsts, counts = tables
    size = 0
    for clause in range(len(cuts)):
        length = starts[clause + 1] - starts[clause]
        column = cuts[clause] + 1 if 0 <= cuts[clause] <= length else 0
        frame = choices[firsts[length, column] + styles[clause] % counts[length, column]]
        first = frame_texts[frame]
        size += bounds[first + length + 1] - bounds[first]
        for slot in range(length):
            phrase = origins[first + slot] + signs[first + slot] * literals[starts[clause] + slot]
            size += bounds[phrase + 1] - bounds[phrase]
        frames[clause] = frame
        offsets[clause + 1] = size
    return size


@jit_inner
def _copy(words: np.ndarray, bounds: np.ndarray, piece: int, text: np.ndarray, end: int) -> int:
    """Put a piece at `end`, and return its own end. Some bytes after that are overwritten."""
    # Unsigned indices spare numba's test for negative ones, which would halve the speed.
    source, length, done = bounds[_U(piece)], bounds[_U(piece + 1)] - bounds[_U(piece)], 0
    while True:
        for offset in range(0, _STRIDE, _WORD):
            text[_U(end + done + offset)] = words[_U(source + done + offset)]
        done += _STRIDE
        if done >= length:
            return end + length  # type: ignore[no-any-return]


@jit
def _write(
    tables: _Tables, literals: np.ndarray, starts: np.ndarray, frames: np.ndarray, text: np.ndarray
) -> None:
    words, bounds, frame_texts, origins, signs, _, _, _ = tables
    end = 0
    for clause in range(len(frames)):
        piece = frame_texts[frames[clause]]
        for i in range(_U(starts[clause]), _U(starts[clause + 1])):
            end = _copy(words, bounds, piece, text, end)
            phrase = origins[_U(piece)] + signs[_U(piece)] * literals[i]
            end = _copy(words, bounds, phrase, text, end)
            piece += 1
        end = _copy(words, bounds, piece, text, end)
