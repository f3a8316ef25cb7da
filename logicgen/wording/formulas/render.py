"""Named formulas to sentences. The grammar runs once for each shape and mix of sorts of words."""

import functools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...logic.batch import starts_of
from ...logic.formulas.batch import Formulas
from ...logic.formulas.filling import Texts, fill, frame_of, texts_of
from ...logic.formulas.tree import Formula
from ..frames import capitalize
from .choosing import Menu, choose, everyday_ways
from .domain import SORTS, Domain, Word
from .grammar import KIND, KINDS, PLURAL, VOICES, english
from .naming import domains_of, lexicon_of
from .phrasing import CAPITALIZED, FORMS, WITH_ARTICLE, finished, ways_for
from .wording import FormulaWording

_SORTS = list(SORTS)


def render(
    wording: FormulaWording,
    named: Formulas,
    styles: NDArray[np.uint32],
    verdicts: NDArray[np.integer],
) -> pa.StringArray:
    """One sentence for each formula. `verdicts` has a row for each candidate.

    Of the sentences in `english` that say a formula, it gets number `styles` modulo their count.
    """
    if wording.pack == "symbolic":
        return named.text
    shapes, symbols, starts, problem_starts = named.layout
    words, sort_of = _words(wording)
    buffers = [None, pa.py_buffer(starts), pa.py_buffer(sort_of[symbols])]
    mixes = pa.Array.from_buffers(pa.binary(), len(shapes), buffers).dictionary_encode()
    sorts = [tuple(_SORTS[sort] for sort in mix) for mix in mixes.dictionary.to_pylist()]
    domains = domains_of(named, wording).repeat(np.diff(problem_starts))
    voices = np.array([VOICES.index(domain.voice) for domain in wording.domains])
    cases, case_of = _distinct(voices[domains], shapes, mixes.indices.to_numpy())
    texts, weights, marks = zip(
        *(
            _ways(wording.pack, VOICES[voice], named.shapes.formulas[shape], sorts[mix])
            for voice, shape, mix in cases
        ),
        strict=True,
    )
    counts = np.array(list(map(len, texts)))
    if wording.pack == "english":
        choices = styles % counts[case_of]
    else:
        menu = Menu(starts_of(counts), np.concatenate(weights), np.concatenate(marks), case_of)
        choices = choose(menu, named, styles, verdicts)
    used, chosen = _distinct(case_of, choices)
    frames = [_frame(texts[case][choice], len(sorts[cases[case][2]])) for case, choice in used]
    # Each formula gets one more symbol, for its domain's kind.
    symbols = np.insert(symbols, starts[1:], len(sort_of) + domains)
    firsts = starts[:-1] + np.arange(len(shapes))
    return fill(texts_of(frames), chosen, symbols, firsts, words, FORMS)


def _distinct(*columns: NDArray[np.integer]) -> tuple[list[list[int]], NDArray[np.int32]]:
    """The distinct rows of these columns, and each row's place among them."""
    sizes = [int(column.max()) + 1 for column in columns]
    codes = pa.array(np.ravel_multi_index(columns, sizes)).dictionary_encode()
    rows = np.column_stack(np.unravel_index(codes.dictionary.to_numpy(), sizes))
    return rows.tolist(), codes.indices.to_numpy()


@functools.lru_cache(maxsize=1 << 16)
def _ways(
    pack: str, voice: str, shape: Formula, sorts: tuple[str, ...]
) -> tuple[Sequence[str], NDArray[np.float64], NDArray[np.int16]]:
    if pack == "english":
        ways = ways_for(english(voice), shape, sorts)
    else:
        ways = everyday_ways(voice, shape, sorts)
    texts, weights, marks = zip(*ways, strict=True)
    return texts, np.array(weights, np.float64), np.array(marks, np.int16)


@functools.lru_cache(maxsize=1 << 17)
def _frame(text: str, kind_slot: int) -> bytes:
    text = text.replace(KIND, f"{{{kind_slot}:0}}").replace(KINDS, f"{{{kind_slot}:{PLURAL}}}")
    return frame_of(finished(text))


@functools.lru_cache(maxsize=4)
def _words(wording: FormulaWording) -> tuple[Texts, NDArray[np.uint8]]:
    """Every form of every word and then of each domain's kind, and each word's sort."""
    words = [(domain, word) for domain in wording.domains for word in domain.words]
    words += [(domain, Word("", "noun", (domain.kind,))) for domain in wording.domains]
    forms = [form.encode() for domain, word in words for form in _forms(domain, word)]
    sorts = [_SORTS.index(word.sort) for word in lexicon_of(wording).words]
    return texts_of(forms), np.array(sorts, np.uint8)


def _forms(domain: Domain, word: Word) -> list[str]:
    known = domain.forms(word) | {WITH_ARTICLE: domain.with_article(word.forms[0])}
    own = [known.get(form, word.forms[0]) for form in range(CAPITALIZED)]
    return [*own, *map(capitalize, own)]
