"""Finds the rows whose sentences say their clauses.

A sentence must spell some frame with the clause's phrases. That is its only reading, since `verify`
first shows that the wording is unambiguous.
"""

import functools
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...wording.frames import Wording
from .columns import Flags, Ints, Lists, Problems, problems_in, starts_in


class Texts(NamedTuple):
    """Text i is `letters[starts[i] : starts[i + 1]]`, in UTF-8."""

    letters: NDArray[np.uint8]
    starts: Ints


def texts_in(column: pa.StringArray) -> Texts:
    _, offsets, letters = column.buffers()
    starts = np.frombuffer(offsets or bytes(4), np.int32, len(column) + 1, 4 * column.offset)
    return Texts(np.frombuffer(memoryview(letters or b"").toreadonly(), np.uint8), starts.copy())


class Frames(NamedTuple):
    words: Texts
    """The texts of the frames, and tables with the phrase of each literal from -V to V."""
    vocabulary: int
    by_length: Ints
    """The frames of n slots are those from `by_length[n]` up to `by_length[n + 1]`."""
    first_pieces: Ints
    pieces: Ints
    """A frame is a run of pieces. Literal l says word `pieces[i] + signs[i] * l`."""
    signs: Ints


@functools.lru_cache(maxsize=4)
def frames_of(wording: Wording) -> Frames:
    words: list[str] = []
    size, tables = len(wording.vocabulary), dict[tuple[int, bool], int]()
    pieces, firsts = list[tuple[int, int]](), []
    for frame in wording.frames:
        firsts.append(len(pieces))
        for text, slot in zip(frame.texts, (*frame.slots, None), strict=True):
            pieces.append((len(words), 0))
            words.append(text)
            if slot:
                if (key := (slot.phrasing, slot.capitalized)) not in tables:
                    tables[key], phrases = len(words) + size, wording.phrases(*key)
                    words += [phrases.get(literal, "") for literal in range(-size, size + 1)]
                pieces.append((tables[key], -1 if slot.negated else 1))
    lengths = [len(frame.slots) for frame in wording.frames]
    by_length = np.searchsorted(lengths, np.arange(wording.longest + 2))
    numbers = (np.array(each, np.int32) for each in (by_length, firsts, *zip(*pieces, strict=True)))
    return Frames(texts_in(pa.array(words, pa.string())), size, *numbers)


def sound_text(rows: pa.RecordBatch, frames: Frames) -> Flags:
    sound, premises = np.zeros(len(rows), np.bool_), rows["premises"]
    texts = texts_in(premises.values), starts_in(premises), texts_in(rows["hypothesis"])
    _match_rows(frames, problems_in(rows), *texts, sound)
    return sound


@jit
def _match_rows(
    frames: Frames, problems: Problems, premises: Texts, firsts: Ints, asked: Texts, sound: Flags
) -> None:
    for row in range(len(sound)):
        first, count = problems.firsts[row], problems.firsts[row + 1] - problems.firsts[row]
        if count == firsts[row + 1] - firsts[row]:
            sound[row] = _says(frames, asked, row, problems.hypotheses, row)
            for n in range(count):
                sound[row] &= _says(frames, premises, firsts[row] + n, problems.premises, first + n)


@jit_inner
def _says(frames: Frames, texts: Texts, text: int, clauses: Lists, clause: int) -> bool:
    """Whether the text is some frame, filled with the phrases of the clause's literals."""
    first = clauses.starts[clause]
    length = clauses.starts[clause + 1] - first
    if length + 1 >= len(frames.by_length):
        return False
    for at in range(first, first + length):
        if not 0 < abs(np.int64(clauses.values[at])) <= frames.vocabulary:
            return False
    words, end = frames.words, texts.starts[text + 1]
    for frame in range(frames.by_length[length], frames.by_length[length + 1]):
        at = texts.starts[text]
        for number in range(2 * length + 1):
            piece = frames.first_pieces[frame] + number
            word = frames.pieces[piece]
            if number & 1:
                word += frames.signs[piece] * clauses.values[first + number // 2]
            size = words.starts[word + 1] - words.starts[word]
            if at + size > end or not _is_same(texts, at, words, words.starts[word], size):
                break
            at += size
        else:
            if at == end:
                return True
    return False


@jit_inner
def _is_same(one: Texts, start: int, other: Texts, other_start: int, size: int) -> bool:
    left, right = np.uint64(start), np.uint64(other_start)  # Unsigned, so no test for wrapping.
    for at in range(np.uint64(size)):  # noqa: SIM110
        if one.letters[left + at] != other.letters[right + at]:
            return False
    return True
