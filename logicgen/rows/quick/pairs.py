"""The pairs in which `pair_checks` would find no fault, among rows with sound text and logic."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...jit import jit, jit_inner
from ...settings import MOST_LITERALS
from ...wording.frames import Wording
from .columns import (
    NULL,
    Flags,
    Lists,
    Longs,
    Problems,
    Sentences,
    Texts,
    numbers_in,
    places_in,
    problems_in,
    sentences_in,
)
from .text import is_same

_IS_GAP = np.isin(np.arange(256), list(b" .,;:"))


class _Words(NamedTuple):
    """A hash table, of a power of two."""

    starts: Longs
    sizes: Longs
    counts: Longs
    taken: Longs


def sound_pairs(rows: pa.RecordBatch, pairs: Longs, wording: Wording) -> Flags:
    """`pairs` has two row numbers for each pair."""
    labels, problems = numbers_in(rows["label"]), problems_in(rows)
    # Each other kind is a broken promise: a restated or tautological hypothesis, or inconsistency.
    sound: Flags = (places_in(rows["kind"], (None, "inferred")) != NULL)[pairs].all(1)
    sound &= labels[pairs[:, 0]] != labels[pairs[:, 1]]
    # A sentence has one reading, so the clauses are then equal too.
    hypotheses = numbers_in(rows["hypothesis"].dictionary_encode().indices)
    sound &= hypotheses[pairs[:, 0]] == hypotheses[pairs[:, 1]]
    counts = np.zeros(2 * len(wording.vocabulary) + MOST_LITERALS + 1, np.int64)
    hashes = np.empty(np.diff(problems.firsts).max(initial=0), np.int64)
    _check_clauses(problems, pairs, len(wording.vocabulary), counts, hashes, sound)
    if wording.pack == "paper":
        sentences = sentences_in(rows)
        letters = int(np.diff(sentences.premises.starts[sentences.firsts]).max(initial=0))
        words = _Words(*np.zeros((4, 4 << letters.bit_length()), np.int64))
        _check_words(sentences, pairs, words, sound)
    return sound


@jit
def _check_clauses(
    problems: Problems, pairs: Longs, vocabulary: int, counts: Longs, hashes: Longs, sound: Flags
) -> None:
    """`counts` is by literal and then by length. One member adds to it, and the other takes."""
    premises = problems.premises
    for pair in range(len(pairs)):
        for turn in range(4):
            row = pairs[pair, turn & 1]
            for premise in range(problems.firsts[row], problems.firsts[row + 1]):
                start, end = premises.starts[premise], premises.starts[premise + 1]
                for at in range(start, end + 1):
                    place = vocabulary + (
                        premises.values[at] if at < end else vocabulary + at - start
                    )
                    if turn < 2:
                        counts[place] += 1 - 2 * turn
                    elif counts[place]:
                        counts[place], sound[pair] = 0, False
            if turn < 2:
                sound[pair] &= _has_no_repeats(problems, row, hashes)


@jit_inner
def _has_no_repeats(problems: Problems, row: int, hashes: Longs) -> bool:
    """Of a premise, or of an atom in a clause. Two premises with one hash raise a doubt."""
    premises, first = problems.premises, problems.firsts[row]
    holds = _atoms_differ(problems.hypotheses, row)
    for number in range(problems.firsts[row + 1] - first):
        holds &= _atoms_differ(premises, first + number)
        hashes[number] = 0
        for at in range(premises.starts[first + number], premises.starts[first + number + 1]):
            spread = (premises.values[at] + 2**32) * 0x2545F4914F6CDD1D
            hashes[number] += (spread ^ spread >> 29) * 0x2545F4914F6CDD1D
        for earlier in range(number):
            holds &= hashes[earlier] != hashes[number]
    return holds


@jit_inner
def _atoms_differ(clauses: Lists, clause: int) -> bool:
    differ = True
    for at in range(clauses.starts[clause], clauses.starts[clause + 1]):
        for earlier in range(clauses.starts[clause], at):
            differ &= abs(clauses.values[at]) != abs(clauses.values[earlier])
    return differ


@jit
def _check_words(sentences: Sentences, pairs: Longs, words: _Words, sound: Flags) -> None:
    for pair in range(len(pairs)):
        taken = 0
        for member in range(2):
            row = pairs[pair, member]
            for text in range(sentences.firsts[row], sentences.firsts[row + 1]):
                taken = _count_words(sentences.premises, text, 1 - 2 * member, words, taken)
        for number in range(taken):
            place = words.taken[number]
            sound[pair] &= words.counts[place] == 0
            words.counts[place] = words.sizes[place] = 0


@jit_inner
def _count_words(texts: Texts, text: int, sign: int, words: _Words, taken: int) -> int:
    start, end, code = texts.starts[text], texts.starts[text + 1], 0
    for at in range(start, end + 1):
        if at < end and not _IS_GAP[texts.letters[at]]:
            code = code * 31 + texts.letters[at]
            continue
        size = at - start
        if size:
            place = code & len(words.sizes) - 1
            while words.sizes[place] and not (
                words.sizes[place] == size
                and is_same(texts, start, texts, int(words.starts[place]), size)
            ):
                place = place + 1 & len(words.sizes) - 1
            if not words.sizes[place]:
                words.starts[place], words.sizes[place], words.taken[taken] = start, size, place
                taken += 1
            words.counts[place] += sign
        start, code = at + 1, 0
    return taken
