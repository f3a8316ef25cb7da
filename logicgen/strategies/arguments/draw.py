"""The compiled drawing of a trio: a valid argument, idle premises, and two edited copies.

Nothing here knows any logic. It only follows the menus, and the solver then judges the result.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...rng import Generator, Seeds, below, next_word
from .edits import EDIT_NAMES, NEGATION, OPPOSITE_HYPOTHESIS
from .menus import DISTRACTOR, EDIT, HYPOTHESIS, LETTERS, NONE, RIVAL, SLOTS, STEP, Menus

INDIVIDUALS, RELATIONS = 4, 4
FIRST_PROPERTY = INDIVIDUALS + RELATIONS
"""Symbols are individuals, relations and then two for each property. The second asks for a noun."""
ENTAILED, CONTRADICTED, UNDETERMINED = range(3)
MANNERS = 4
"""A style, modulo this, is a wish for a manner of wording."""

_FIRST_RELATION, _OLD, _FIRST_SIGNED, _GOAL = (np.int64(LETTERS.index(each)) for each in "ROAG")
_NEGATION, _OPPOSITE = map(EDIT_NAMES.index, (NEGATION, OPPOSITE_HYPOTHESIS))
_MOST_RESULTS, _MOST_TRIES = 3, 40
_RESTATED = 0.25
"""Of arguments with one premise, at least this share only repeat it."""
_RIVALLED, _IN_MANNER, _NEGATED_PREMISE, _EDITED_HYPOTHESIS = 0.55, 0.12, 0.6, 0.3


class Limits(NamedTuple):
    tier_shares: NDArray[np.float64]
    """From tier 0."""
    fewest_distractors: int
    most_distractors: int
    properties: int


class Trios(NamedTuple):
    lines: Ints
    """By trio, member and place: a shape, and its symbols. NONE fills what is not used.

    The last place holds the hypothesis.
    """
    styles: NDArray[np.uint32]
    """By trio and place, as is the next."""
    needed: NDArray[np.bool_]
    edits: Ints
    """By trio and member."""
    themes: Ints
    """NONE where the draw failed."""


class _Draft(NamedTuple):
    """A sentence is a form, and for each slot twice its symbol, plus 1 if it is negated."""

    rng: Generator
    sentences: Ints
    """The hypothesis, its opposite, and then the premises."""
    results: Ints
    """What the last rule wrote."""
    bound: Ints
    """For each letter, what a slot would hold."""
    properties: Ints
    order: Ints
    counts: NDArray[Any]


_COUNTS = np.dtype([(name, np.int64) for name in ("theme", "end", "properties", "new")])
_ASKED, _OPPOSED, _FIRST_PREMISE = np.arange(3)


def draw_trios(menus: Menus, limits: Limits, seeds: Seeds) -> Trios:
    places = len(limits.tier_shares) + limits.most_distractors
    out = Trios(
        lines=np.full((len(seeds), 3, places, 1 + SLOTS), NONE, np.int32),
        styles=np.zeros((len(seeds), places), np.uint32),
        needed=np.zeros((len(seeds), places), np.bool_),
        edits=np.zeros((len(seeds), 3), np.int32),
        themes=np.full(len(seeds), NONE, np.int32),
    )
    draft = _Draft(
        rng=np.zeros(1, np.uint64),
        sentences=np.zeros((places + 1, 1 + SLOTS), np.int32),
        results=np.zeros((_MOST_RESULTS, 1 + SLOTS), np.int32),
        bound=np.zeros(len(LETTERS), np.int32),
        properties=np.zeros(limits.properties + len(LETTERS), np.int32),
        order=np.zeros(places + 1, np.int32),
        counts=np.zeros(1, _COUNTS),
    )
    _draw_all(draft, menus, limits, seeds, out)
    return out


@jit_inner
def _uniform(rng: Generator) -> float:
    return below(rng, 1 << 30) / (1 << 30)


@jit_inner
def _choose(rng: Generator, weights: NDArray[np.float64]) -> int:
    """A place, drawn by its weight, or NONE if all weigh nothing."""
    total = 0.0
    for weight in weights:
        total += weight
    left = total * _uniform(rng)
    for place in range(len(weights)):
        left -= weights[place]
        if left < 0:
            return place
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _copy(source: Ints, target: Ints) -> None:
    for place in range(1 + SLOTS):
        target[place] = source[place]


@jit_inner
def _shape(menus: Menus, sentence: Ints) -> int:
    signs = 0
    for slot in range(SLOTS):
        signs |= (sentence[1 + slot] != NONE and sentence[1 + slot] % 2 == 1) << slot
    return menus.shapes[sentence[0], signs]  # type: ignore[no-any-return]


@jit_inner
def _odds(draft: _Draft, menus: Menus, sentence: Ints) -> float:
    shape = _shape(menus, sentence)
    return 0.0 if shape == NONE else menus.odds[draft.counts[0].theme, shape]


@jit_inner
def _is_bound(draft: _Draft, symbol: int) -> bool:
    found = False
    for held in draft.bound:
        found |= held != NONE and held // 2 == symbol
    return found


@jit_inner
def _new_symbol(draft: _Draft, menus: Menus, letter: int) -> int:
    """A symbol for a letter, which no other letter has, or NONE."""
    counts, rng = draft.counts[0], draft.rng
    theme = menus.themes[counts.theme]
    if letter > _OLD:
        number = counts.properties + counts.new
        counts.new += 1
        draft.properties[number] = FIRST_PROPERTY + 2 * number + (_uniform(rng) < theme.nouns)
        return draft.properties[number]  # type: ignore[no-any-return]
    for _ in range(_MOST_TRIES):
        if letter < _FIRST_RELATION:
            symbol = below(rng, theme.people)
        elif letter < _OLD:
            symbol = INDIVIDUALS + below(rng, RELATIONS)
        else:
            symbol = draft.properties[below(rng, counts.properties)] if counts.properties else NONE
        if not _is_bound(draft, symbol):
            return symbol
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _write_results(draft: _Draft, menus: Menus, rule: Any, negated: int) -> float:
    """Write the rule's sentences with the letters whose bits are set negated. Return their odds."""
    odds = 1.0
    for number in range(rule.end - rule.first):
        line, result = menus.lines[rule.first + number], draft.results[number]
        result[0] = line[0]
        for slot in range(1, 1 + SLOTS):
            letter, result[slot] = line[slot] // 2, NONE
            if line[slot] != NONE:
                result[slot] = draft.bound[letter] ^ line[slot] % 2 ^ negated >> letter & 1
        odds *= _odds(draft, menus, result)
    return odds


@jit_inner
def _apply(draft: _Draft, menus: Menus, rule: Any) -> float:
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
        if odds > total * _uniform(draft.rng):
            chosen = negated
        if not negated:
            break
        negated = negated - 1 & free
    _write_results(draft, menus, rule, chosen)
    return total


@jit_inner
def _pick(draft: _Draft, menus: Menus, purpose: int, at: int) -> int:
    """The number of a rule, or NONE. If it replaces the sentence `at`, its letters are bound."""
    menu = purpose * len(menus.shapes) + (0 if at == NONE else draft.sentences[at, 0])
    first, end = menus.starts[menu], menus.starts[menu + 1]
    number = _choose(draft.rng, menus.weights[draft.counts[0].theme, first:end])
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
def _is_said(draft: _Draft, sentence: Ints) -> bool:
    """Whether a premise has the same form and symbols."""
    found = False
    for other in draft.sentences[_FIRST_PREMISE : draft.counts[0].end]:
        is_same = other[0] == sentence[0]
        for slot in range(1, 1 + SLOTS):
            is_same &= other[slot] // 2 == sentence[slot] // 2
        found |= is_same
    return found


@jit_inner
def _add_results(draft: _Draft, limits: Limits, count: int, at: int) -> bool:
    """Put the first result in the place `at`, and the others after the last premise."""
    counts = draft.counts[0]
    fits = counts.properties + counts.new <= limits.properties
    for number in range(count):
        fits &= not _is_said(draft, draft.results[number])
    if fits:
        counts.properties += counts.new
        for number in range(count):
            _copy(draft.results[number], draft.sentences[counts.end if number else at])
            counts.end += number > 0 or at == counts.end
    return fits  # type: ignore[no-any-return]


@jit_inner
def _add_hypothesis(draft: _Draft, menus: Menus) -> int:
    """Start from a hypothesis that is its own premise. Return its last literal, or NONE."""
    counts = draft.counts[0]
    counts.properties, counts.end = 0, _FIRST_PREMISE + 1
    number = _pick(draft, menus, HYPOTHESIS, NONE)
    if number == NONE or not _apply(draft, menus, menus.rules[number]):
        return NONE  # type: ignore[no-any-return]
    counts.properties, side = counts.new, below(draft.rng, 2)
    _copy(draft.results[side], draft.sentences[_ASKED])
    _copy(draft.results[side], draft.sentences[_FIRST_PREMISE])
    _copy(draft.results[1 - side], draft.sentences[_OPPOSED])
    goal = 0
    for slot in range(1, 1 + SLOTS):
        goal = max(goal, draft.results[side, slot])
    return goal


@jit_inner
def _add_steps(draft: _Draft, menus: Menus, limits: Limits, tier: int) -> bool:
    """Replace premises by what they follow from, until there are `tier` of them."""
    counts, rng = draft.counts[0], draft.rng
    spare = 1 + tier // 2 if tier > 1 else 12 * (_uniform(rng) > _RESTATED)
    for _ in range(_MOST_TRIES * tier):
        room = _FIRST_PREMISE + tier - counts.end
        if not room and not spare:
            break
        spare -= not room
        at = _FIRST_PREMISE + below(rng, counts.end - _FIRST_PREMISE)
        number = _pick(draft, menus, STEP, at)
        if number != NONE:
            rule = menus.rules[number]
            count = rule.end - rule.first
            fits = count <= room + 1 and _apply(draft, menus, rule) > _uniform(rng) / 2
            if fits and _add_results(draft, limits, count, at) and tier == 1:
                break
    return counts.end == _FIRST_PREMISE + tier  # type: ignore[no-any-return]


@jit_inner
def _add_idle(draft: _Draft, menus: Menus, limits: Limits, count: int, goal: int) -> bool:
    counts, end = draft.counts[0], draft.counts[0].end + count
    wants_rival = goal >= 2 * FIRST_PROPERTY and _uniform(draft.rng) < _RIVALLED
    for attempt in range(_MOST_TRIES * count):
        if counts.end == end:
            break
        wants_rival &= attempt < 4
        number = _pick(draft, menus, RIVAL if wants_rival else DISTRACTOR, NONE)
        draft.bound[_GOAL] = goal if wants_rival else NONE
        if number != NONE and _apply(draft, menus, menus.rules[number]) > _uniform(draft.rng) / 4:
            wants_rival &= not _add_results(draft, limits, np.int64(1), counts.end)
    return counts.end == end  # type: ignore[no-any-return]


@jit_inner
def _write_line(menus: Menus, sentence: Ints, line: Ints) -> None:
    line[0] = _shape(menus, sentence)
    for slot in range(1, 1 + SLOTS):
        line[slot] = sentence[slot] // 2


@jit_inner
def _write_members(draft: _Draft, menus: Menus, out: Trios, trio: int, tier: int) -> bool:
    """Write three copies with the premises shuffled. False if none shows the theme's construct."""
    counts, rng, order = draft.counts[0], draft.rng, draft.order
    for at in range(_FIRST_PREMISE, counts.end):
        other = _FIRST_PREMISE + below(rng, at - _FIRST_PREMISE + 1)
        order[at] = order[other]
        order[other] = at - _FIRST_PREMISE
    order[_ASKED] = order[_OPPOSED] = out.styles.shape[1] - 1
    is_shown, manner = False, menus.themes[counts.theme].manner
    for at in range(counts.end):
        if at == _OPPOSED:
            continue
        for member in range(3):
            _write_line(menus, draft.sentences[at], out.lines[trio, member, order[at]])
        shape, is_needed = _shape(menus, draft.sentences[at]), at < _FIRST_PREMISE + tier
        shows = is_needed and menus.shows[counts.theme, shape] and not (manner and at == _ASKED)
        in_manner = (shows and manner and not is_shown) or _uniform(rng) < _IN_MANNER
        style = np.int64(next_word(rng) >> np.uint64(34)) * MANNERS
        out.styles[trio, order[at]] = style + menus.manners[shape] * in_manner
        out.needed[trio, order[at]] = is_needed and at != _ASKED
        is_shown |= shows
    return is_shown


@jit_inner
def _negate_in_premises(draft: _Draft, menus: Menus, lines: Ints, goal: int) -> bool:
    """Give the goal the other sign in every premise, if that contradicts the hypothesis.

    It does if the hypothesis states the goal outright, as a fact or a conjunction does.
    """
    result, shape = draft.results[0], _shape(menus, draft.sentences[_ASKED])
    for is_writing in (False, True):
        for at in range(_FIRST_PREMISE, draft.counts[0].end):
            _copy(draft.sentences[at], result)
            for slot in range(1, 1 + SLOTS):
                result[slot] ^= result[slot] // 2 == goal // 2
            odds = _odds(draft, menus, result) / _odds(draft, menus, draft.sentences[at])
            if is_writing:
                _write_line(menus, result, lines[draft.order[at]])
            elif odds < 0.25 or not menus.outright[shape]:
                return False
    return True


@jit_inner
def _break(draft: _Draft, menus: Menus, lines: Ints, tier: int, asked: int) -> int:
    """Edit the hypothesis or a premise that is needed. Return the edit's number, or NONE."""
    rng, result = draft.rng, draft.results[0]
    for _ in range(_MOST_TRIES):
        at = asked if _uniform(rng) < _EDITED_HYPOTHESIS else _FIRST_PREMISE + below(rng, tier)
        number = _pick(draft, menus, EDIT, at)
        if number == NONE or not _apply(draft, menus, menus.rules[number]):
            continue
        # Edits that make a sentence less usual are rarer, so that they do not stand out.
        is_usual = _odds(draft, menus, result) > _uniform(rng) * _odds(
            draft, menus, draft.sentences[at]
        )
        edit = menus.rules[number].edit
        if is_usual and (edit == _NEGATION or not _is_said(draft, result)):
            _write_line(menus, result, lines[draft.order[at]])
            return edit  # type: ignore[no-any-return]
    return NONE  # type: ignore[no-any-return]


@jit_inner
def _draw(draft: _Draft, menus: Menus, limits: Limits, out: Trios, trio: int, tier: int) -> bool:
    rng, theme = draft.rng, menus.themes[draft.counts[0].theme]
    spread = theme.clutter * (1 + limits.most_distractors - limits.fewest_distractors)
    idle = limits.fewest_distractors + int(spread * _uniform(rng))
    goal = _add_hypothesis(draft, menus)
    if goal == NONE or not _add_steps(draft, menus, limits, tier):
        return False
    if not _add_idle(draft, menus, limits, idle, goal):
        return False
    lines, edits = out.lines[trio], out.edits[trio]
    for member in range(3):
        for place in range(lines.shape[1]):
            lines[member, place, 0], out.needed[trio, place] = NONE, False
    if not _write_members(draft, menus, out, trio, tier):
        return False
    asked, edits[CONTRADICTED] = _ASKED, _NEGATION
    by_premise = _uniform(rng) < _NEGATED_PREMISE
    if not (by_premise and _negate_in_premises(draft, menus, lines[CONTRADICTED], goal)):
        # The undetermined member asks either question, so that neither tells its verdict.
        asked, edits[CONTRADICTED] = _ASKED + below(rng, 2), _OPPOSITE
        _write_line(menus, draft.sentences[_OPPOSED], lines[CONTRADICTED, -1])
        _write_line(menus, draft.sentences[asked], lines[UNDETERMINED, -1])
    edits[UNDETERMINED] = _break(draft, menus, lines[UNDETERMINED], tier, asked)
    return edits[UNDETERMINED] != NONE  # type: ignore[no-any-return]


@jit
def _draw_all(draft: _Draft, menus: Menus, limits: Limits, seeds: Seeds, out: Trios) -> None:
    for trio, seed in enumerate(seeds):
        draft.rng[0] = seed
        tier = _choose(draft.rng, limits.tier_shares)
        theme = _choose(draft.rng, menus.shares[min(tier, len(menus.shares)) - 1])
        draft.counts[0].theme = theme
        for _ in range(_MOST_TRIES):
            if _draw(draft, menus, limits, out, trio, tier):
                out.themes[trio] = theme
                break
