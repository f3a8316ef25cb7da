"""Named formulas to sentences. The grammar runs once for each shape and mix of sorts of words."""

import functools
import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...logic.formulas.batch import Formulas
from ...logic.formulas.filling import Texts, fill, frame_of, texts_of
from ..frames import capitalize
from .domain import SORTS, Domain
from .grammar import KIND, KINDS, VOICES, english
from .naming import domains_of, lexicon_of
from .phrasing import CAPITALIZED, FORMS, WITH_ARTICLE, frames_for
from .wording import FormulaWording

_SORTS = list(SORTS)


def render(wording: FormulaWording, named: Formulas, styles: NDArray[np.uint32]) -> pa.StringArray:
    """One sentence for each formula: of those that say it, number `styles` modulo their count."""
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
    ways = [
        frames_for(english(VOICES[voice]), named.shapes.formulas[shape], sorts[mix])
        for voice, shape, mix in cases
    ]
    choices = styles % np.array(list(map(len, ways)))[case_of]
    used, chosen = _distinct(case_of, choices, domains)
    kinds = [(each.kind, each.with_article(each.kind), each.kinds) for each in wording.domains]
    frames = [_frame(ways[case][choice], *kinds[domain]) for case, choice, domain in used]
    return fill(texts_of(frames), chosen, symbols, starts[:-1], words, FORMS)


def _distinct(*columns: NDArray[np.integer]) -> tuple[list[list[int]], NDArray[np.int32]]:
    """The distinct rows of these columns, and each row's place among them."""
    sizes = [int(column.max()) + 1 for column in columns]
    codes = pa.array(np.ravel_multi_index(columns, sizes)).dictionary_encode()
    rows = np.column_stack(np.unravel_index(codes.dictionary.to_numpy(), sizes))
    return rows.tolist(), codes.indices.to_numpy()


@functools.lru_cache(maxsize=1 << 17)
def _frame(text: str, kind: str, a_kind: str, kinds: str) -> bytes:
    text = re.sub(rf"\b([Aa]) (?={KIND})", rf"\1{a_kind.split()[0][1:]} ", text)
    return frame_of(text.replace(KIND, kind).replace(KINDS, kinds))


@functools.lru_cache(maxsize=4)
def _words(wording: FormulaWording) -> tuple[Texts, NDArray[np.uint8]]:
    """Every form of every word, and each word's sort."""
    forms = [form.encode() for domain in wording.domains for form in _forms(domain)]
    sorts = [_SORTS.index(word.sort) for word in lexicon_of(wording).words]
    return texts_of(forms), np.array(sorts, np.uint8)


def _forms(domain: Domain) -> list[str]:
    forms = []
    for word in domain.words:
        known = domain.forms(word) | {WITH_ARTICLE: domain.with_article(word.forms[0])}
        own = [known.get(form, word.forms[0]) for form in range(CAPITALIZED)]
        forms += [*own, *map(capitalize, own)]
    return forms
