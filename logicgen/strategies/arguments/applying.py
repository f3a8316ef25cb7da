"""Picking a rule from the menus, and applying it to a draft."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from ...logic.batch import Ints
from ...rng import Generator, below
from ..trios import NONE
from .draft import FIRST_PREMISE, FIRST_PROPERTY, INDIVIDUALS, RELATIONS, Draft
from .menus import LETTERS, SLOTS, Menus
from .sentences import copy, odds_of

MOST_TRIES = 40

_FIRST_RELATION, _FIRST_OLD, _OLD, _FIRST_SIGNED = np.array(list(map(LETTERS.index, "RNOA")))
_FAVOURED = 0.25
"""How often a letter that takes an old predicate takes `counts.favourite`, if there is one."""


@jit_inner
def uniform(rng: Generator) -> float:
    return below(rng, 1 << 30) / (1 << 30)


@jit_inner
def choose(rng: Generator, weights: NDArray[np.float64]) -> int:
    """A place, drawn by its weight, or NONE if all weigh nothing."""
    total = 0.0
    for weight in weights:
        total += weight
    left = total * uniform(rng)
    for place in range(len(weights)):
        left -= weights[place]
        if left < 0:
            return place
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _is_bound(draft: Draft, symbol: int) -> bool:
    found = False
    for held in draft.bound:
        found |= held != NONE and held // 2 == symbol
    return found


@jit_inner
def new_property(draft: Draft, is_noun: bool) -> int:
    counts = draft.counts[0]
    number = counts.properties + counts.new
    counts.new += 1
    draft.properties[number] = FIRST_PROPERTY + 2 * number + is_noun
    return draft.properties[number]  # type: ignore[no-any-return]


@jit_inner
def _new_symbol(draft: Draft, menus: Menus, letter: int) -> int:
    """A symbol for a letter, which no other letter has, or NONE."""
    counts, rng = draft.counts[0], draft.rng
    theme = menus.themes[counts.theme]
    if letter > _OLD:
        return new_property(draft, uniform(rng) < theme.nouns)
    for _ in range(MOST_TRIES):
        if letter < _FIRST_RELATION:
            symbol = below(rng, theme.people)
        elif letter < _FIRST_OLD:
            symbol = INDIVIDUALS + below(rng, RELATIONS)
        elif counts.favourite >= FIRST_PROPERTY and uniform(rng) < _FAVOURED:
            symbol = counts.favourite
        else:
            symbol = draft.properties[below(rng, counts.properties)] if counts.properties else NONE
        if not _is_bound(draft, symbol):
            return symbol
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _write_results(draft: Draft, menus: Menus, rule: Any, negated: int) -> float:
    """Write the rule's sentences with the letters whose bits are set negated. Return their odds."""
    odds = 1.0
    for number in range(rule.end - rule.first):
        line, result = menus.lines[rule.first + number], draft.results[number]
        result[0] = line[0]
        for slot in range(1, 1 + SLOTS):
            letter, result[slot] = line[slot] // 2, NONE
            if line[slot] != NONE:
                result[slot] = draft.bound[letter] ^ line[slot] % 2 ^ negated >> letter & 1
        odds *= odds_of(draft, menus, result)
    return odds


@jit_inner
def apply(draft: Draft, menus: Menus, rule: Any) -> float:
    """Bind the rule's other letters, and write its results with signs that are drawn by their odds.

    Return the sum of the odds of all signs, which is 0 if nothing can be written.
    """
    free, draft.counts[0].new = 0, 0
    for number in range(rule.first, rule.end):
        for code in menus.lines[number, 1:]:
            letter = code // 2
            if code != NONE and draft.bound[letter] == NONE:
                symbol = _new_symbol(draft, menus, letter)
                if symbol == NONE:
                    return 0.0
                draft.bound[letter] = 2 * symbol
                free |= (_FIRST_RELATION <= letter <= _OLD or letter >= _FIRST_SIGNED) << letter
    total, chosen, negated = 0.0, 0, free
    while True:
        odds = _write_results(draft, menus, rule, negated)
        total += odds
        if odds > total * uniform(draft.rng):
            chosen = negated
        if not negated:
            break
        negated = negated - 1 & free
    _write_results(draft, menus, rule, chosen)
    return total


@jit_inner
def pick(draft: Draft, menus: Menus, purpose: int, at: int) -> int:
    """The number of a rule, or NONE. If it replaces the sentence `at`, its letters are bound."""
    menu = purpose * len(menus.shapes) + (0 if at == NONE else draft.sentences[at, 0])
    first, end = menus.starts[menu], menus.starts[menu + 1]
    number = choose(draft.rng, menus.weights[draft.counts[0].theme, first:end])
    for letter in range(len(draft.bound)):
        draft.bound[letter] = NONE
    if number == NONE:
        return number
    if at == NONE:
        draft.bound[0] = 0  # The first individual is the one who is asked about.
    else:
        given = menus.lines[menus.rules[first + number].given]
        for slot in range(1, 1 + SLOTS):
            if given[slot] != NONE:
                draft.bound[given[slot] // 2] = draft.sentences[at, slot] ^ given[slot] % 2
    return first + number  # type: ignore[no-any-return]


@jit_inner
def is_said(draft: Draft, sentence: Ints) -> bool:
    """Whether a premise has the same form and symbols."""
    found = False
    for other in draft.sentences[FIRST_PREMISE : draft.counts[0].end]:
        is_same = other[0] == sentence[0]
        for slot in range(1, 1 + SLOTS):
            is_same &= other[slot] // 2 == sentence[slot] // 2
        found |= is_same
    return found


@jit_inner
def add_results(draft: Draft, count: int, at: int) -> bool:
    """Put the first result in the place `at`, and the others after the last premise."""
    counts = draft.counts[0]
    fits = counts.properties + counts.new <= draft.most_properties
    for number in range(count):
        fits &= not is_said(draft, draft.results[number])
    if fits:
        counts.properties += counts.new
        for number in range(count):
            copy(draft.results[number], draft.sentences[counts.end if number else at])
            counts.end += number > 0 or at == counts.end
    return fits  # type: ignore[no-any-return]
