"""Giving each drawn candidate a domain, and that domain's words for its symbols."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UsageError
from ...jit import jit, jit_inner
from ...logic.batch import Ints, starts_of
from ...logic.formulas.batch import Formulas, Layout, Programs
from ...logic.formulas.tree import INDIVIDUAL
from ...rng import Generator, Seeds, below, mix
from .domain import Needs, Word
from .wording import FormulaWording

ANY_NOUN = "(noun)"
"""As a symbol's name, it asks for a noun, which can head a phrase such as "every baker"."""
ANY_ALIAS = "(alias)"
"""It asks for a name with the same pronoun as the other aliases, so that two may be one person."""
ANY_DEALING = "(dealing)"
"""It asks for a relation between people, since few relations between things read well at random."""

_NAMING = np.uint64(0x082EFA98EC4E6C89)
_ARITIES = len(Needs._fields)
_FREE, _WISHES = -1, {ANY_NOUN: -2, ANY_ALIAS: -3, ANY_DEALING: -4}
_POOLS = _ARITIES + len(_WISHES)
_PLAIN_WEIGHT = 4
"""A word from a frame weighs 1, so that a long list of fillers does not crowd out the others."""
_MOST_TRIES = 20


class _Pools(NamedTuple):
    """For each domain, its words of each arity and for each wish, each as often as its weight."""

    words: Ints
    starts: Ints
    arities: Ints
    """The arity of each word."""


class Lexicon(NamedTuple):
    """The words of all of a wording's domains, end to end."""

    words: list[Word]
    names: list[str]
    homes: Ints
    """Each word's domain."""
    numbers: list[dict[str, int]]
    """For each domain, its words by name."""
    pools: _Pools


@functools.lru_cache(maxsize=4)
def lexicon_of(wording: FormulaWording) -> Lexicon:
    words: list[Word] = []
    numbers, pools = [], []
    for domain in wording.domains:
        own = list(enumerate(domain.words, len(words)))
        words += domain.words
        numbers.append({word.name: number for number, word in own})
        own = [(number, word) for number, word in own if not word.is_former]
        dealt = [each for each in own for _ in range(1 if each[1].from_frame else _PLAIN_WEIGHT)]
        for arity in range(INDIVIDUAL, INDIVIDUAL + _ARITIES):
            pools.append([number for number, word in dealt if word.arity == arity])
        pools.append([number for number, word in dealt if word.sort == "noun"])
        sorts = sorted({word.sort for _, word in own if word.arity == INDIVIDUAL})
        alike = sorts[len(numbers) % len(sorts)] if sorts else None
        pools.append([number for number, word in dealt if word.sort == alike])
        dealings = dealt if domain.voice == "people" else []
        pools.append([number for number, word in dealings if word.sort == "relation"])
    drawn = _Pools(
        np.array([number for pool in pools for number in pool], np.int32),
        starts_of(list(map(len, pools))),
        np.array([word.arity for word in words], np.int32),
    )
    homes = np.arange(len(numbers), dtype=np.int32).repeat([len(d.words) for d in wording.domains])
    return Lexicon(words, [word.name for word in words], homes, numbers, drawn)


def named(drawn: Formulas, wording: FormulaWording, seeds: Seeds, strategy: str) -> Formulas:
    """The same problems in a domain's words. Those of one seed share the domain and the words.

    The domain is one of those that know most of the candidate's names and dealings. The names
    that it knows stay, and each other symbol gets a word at random.
    """
    lexicon, programs = lexicon_of(wording), drawn.shapes.compiled[0]
    if programs.arities.max(initial=0) >= INDIVIDUAL + _ARITIES:
        raise UsageError(
            f"The strategy {strategy} drew a predicate with {programs.arities.max()} arguments, "
            "but domains have words for at most 2. Mend its sampler."
        )
    wishes = np.array(
        [
            [own.get(name, _WISHES.get(name, _FREE)) for name in drawn.names]
            for own in lexicon.numbers
        ],
        np.int32,
    )
    starts = drawn.layout.problem_starts[:: len(drawn) // len(seeds)].copy()
    symbols, needs = _name(drawn.layout, programs, starts, seeds, wishes, lexicon.pools)
    for domain, needed in zip(wording.domains, needs.tolist(), strict=True):
        domain.require(Needs(*needed), f"a problem of {strategy}")
    return replace(drawn, layout=drawn.layout._replace(symbols=symbols), names=lexicon.names)


def domains_of(problems: Formulas, wording: FormulaWording) -> Ints:
    """For each named problem, the place of its domain. One with no symbols gets the first."""
    _, symbols, symbol_starts, problem_starts = problems.layout
    starts = symbol_starts[problem_starts]
    firsts = np.where(np.diff(starts), np.append(symbols, 0)[starts[:-1]], 0)
    return lexicon_of(wording).homes[firsts]


@jit_inner
def _draw_word(rng: Generator, pools: _Pools, pool: int, taken: Ints, mark: int) -> int:
    """A word of the pool that is not yet marked, or _FREE if none is left."""
    words, place = pools.words[pools.starts[pool] : pools.starts[pool + 1]], 0
    for attempt in range(_MOST_TRIES + len(words) if len(words) else 0):
        place = below(rng, len(words)) if attempt < _MOST_TRIES else (place + 1) % len(words)
        if taken[words[place]] != mark:
            return words[place]  # type: ignore[no-any-return]
    return _FREE


@jit_inner
def _kept_name(wishes: Ints, pools: _Pools, domain: int, symbol: int, arity: int) -> int:
    word = wishes[domain, symbol]
    return word if word >= 0 and pools.arities[word] == arity else _FREE  # type: ignore[no-any-return]


@jit_inner
def _wished_pool(wishes: Ints, pools: _Pools, domain: int, symbol: int) -> int:
    """The pool for the symbol's wish, or _FREE if it has none that the domain can grant."""
    pool = domain * _POOLS + _ARITIES + _FREE - 1 - wishes[domain, symbol]
    is_granted = wishes[domain, symbol] < _FREE and pools.starts[pool] < pools.starts[pool + 1]
    return pool if is_granted else _FREE  # type: ignore[no-any-return]


@jit_inner
def _choose_domain(rng: Generator, wishes: Ints, pools: _Pools, own: Ints, arities: Ints) -> int:
    chosen = most = ties = 0
    for domain in range(len(wishes)):
        known = 0
        for symbol in own:
            known += _kept_name(wishes, pools, domain, symbol, arities[symbol]) != _FREE
            known += _wished_pool(wishes, pools, domain, symbol) != _FREE and arities[symbol] == 2
        if known >= most:
            most, ties = known, ties + 1 if known == most else 1
            chosen = chosen if below(rng, ties) else domain
    return chosen


@jit
def _name(
    layout: Layout, programs: Programs, starts: Ints, seeds: Seeds, wishes: Ints, pools: _Pools
) -> tuple[Ints, NDArray[np.int64]]:
    """The new symbols, and for each domain the most words of each arity that it was asked for."""
    symbols, needs = np.empty_like(layout.symbols), np.zeros((len(wishes), _ARITIES), np.int64)
    scratch = np.empty((3, wishes.shape[1]), np.int32)
    arities, words, found = scratch[0], scratch[1], scratch[2]
    seen, taken = np.full(wishes.shape[1], -1, np.int32), np.full(len(pools.arities), -1, np.int32)
    rng = np.empty(1, np.uint64)
    for candidate, seed in enumerate(seeds):
        rng[0], needed, count = mix(seed ^ _NAMING), np.zeros(_ARITIES, np.int64), 0
        for formula in range(starts[candidate], starts[candidate + 1]):
            slot = programs.slot_starts[layout.shapes[formula]] - layout.symbol_starts[formula]
            for place in range(layout.symbol_starts[formula], layout.symbol_starts[formula + 1]):
                symbol = layout.symbols[place]
                if seen[symbol] != candidate:
                    seen[symbol], arities[symbol] = candidate, programs.arities[slot + place]
                    found[count] = symbol
                    count += 1
        domain = _choose_domain(rng, wishes, pools, found[:count], arities)
        for symbol in found[:count]:
            words[symbol] = _kept_name(wishes, pools, domain, symbol, arities[symbol])
            if words[symbol] != _FREE:
                taken[words[symbol]] = candidate
        for symbol in found[:count]:
            first, sort = domain * _POOLS, arities[symbol] - INDIVIDUAL
            needed[sort] += 1
            needs[domain, sort] = max(needs[domain, sort], needed[sort])
            wished = _wished_pool(wishes, pools, domain, symbol)
            if wished != _FREE:
                words[symbol] = _draw_word(rng, pools, wished, taken, candidate)
            if words[symbol] == _FREE:
                words[symbol] = _draw_word(rng, pools, first + sort, taken, candidate)
            taken[words[symbol]] = candidate
        first, end = starts[candidate], starts[candidate + 1]
        for place in range(layout.symbol_starts[first], layout.symbol_starts[end]):
            symbols[place] = words[layout.symbols[place]]
    return symbols, needs
