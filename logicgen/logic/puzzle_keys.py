"""A puzzle's id and pool, from the text of its formulas. These functions never change.

The id hashes the formulas, in any order. The pool hashes only their shape, by colour refinement:
a name is known by the places in which it stands, and a formula by its signs and its names. So
other names, another order of the premises, and another order of symmetric operands keep the pool.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..jit import jit, jit_inner
from ..rng import mix
from .batch import Ints, bytes_of
from .keys import POOL_PERCENTS, Keys

_U = np.uint64
_ROUNDS = 3
_LOW, _HIGH = _U(0x082EFA98EC4E6C89), _U(0xBE5466CF34E90C6C)
_IN_WORD = np.array([b > 127 or chr(b).isalnum() or chr(b) in "_'-" for b in range(256)])
_SPACE, _OPEN, _CLOSE, _LESS, _ZERO, _NINE = b" ()<09"
_NOT, _IF, _BETWEEN = (_U(int.from_bytes(word.encode())) for word in ("¬", "→", "between"))
_Words = NDArray[np.uint64]


def hashes_of_puzzles(formulas: pa.ListArray) -> tuple[_Words, _Words, _Words]:
    """Two hashes of each puzzle's formulas, and one of their shape."""
    starts = formulas.offsets.to_numpy()
    return _hash_puzzles(*bytes_of(formulas.flatten()), starts - starts[0])


def keys_of_puzzles(formulas: pa.ListArray) -> Keys:
    key, check, shape = hashes_of_puzzles(formulas)
    pools = np.searchsorted(np.cumsum(POOL_PERCENTS), (shape % _U(100)).astype(int), "right")
    return Keys(key, check, pools.astype(np.int8))


@jit
def _hash_puzzles(
    text: NDArray[np.uint8], starts: Ints, puzzle_starts: Ints
) -> tuple[_Words, _Words, _Words]:
    count, room = len(puzzle_starts) - 1, 1
    for p in range(count):
        size = starts[puzzle_starts[p + 1]] - starts[puzzle_starts[p]]
        room = max(room, 1 + size + puzzle_starts[p + 1] - puzzle_starts[p])
    key, check, shape = np.zeros(count, _U), np.zeros(count, _U), np.zeros(count, _U)
    names, roles, signs = np.empty(room, _U), np.empty(room, _U), np.empty(room, _U)
    stack, ends = np.empty(room, _U), np.zeros(room, np.int64)
    for p in range(count):
        kept = 0
        for f in range(puzzle_starts[p], puzzle_starts[p + 1]):
            formula = text[starts[f] : starts[f + 1]]
            ends[kept + 1], signs[kept] = _scan(formula, names, roles, ends[kept], stack)
            if ends[kept + 1] > ends[kept]:  # A formula without a name only sets the scene.
                low, high = _LOW, _HIGH
                for letter in formula:
                    low, high = mix(low ^ _U(letter)), mix(high + _U(letter))
                key[p], check[p], kept = key[p] + low, check[p] + high, kept + 1
        shape[p] = _refine(names[: ends[kept]], roles, signs[:kept], ends)
    return key, check, shape


@jit_inner
def _sign_length(text: NDArray[np.uint8], at: int) -> int:
    """The bytes of the sign that starts here, such as ( or ∧, or 0 within a name or a number."""
    if at + 2 < len(text) and text[at] == 0xE2 and 0x86 <= text[at + 1] <= 0x8A:
        return 3
    if at + 1 < len(text) and text[at] == 0xC2 and text[at + 1] == 0xAC:
        return 2
    return 0 if _IN_WORD[text[at]] else 1


@jit_inner
def _scan(
    text: NDArray[np.uint8], names: _Words, roles: _Words, found: int, stack: _Words
) -> tuple[int, np.uint64]:
    """Note each name and its role, from `found` on. Return their end, and a hash of the signs."""
    at = depth = 0
    since_name = 3
    signs = last = before_last = stack[0] = _LOW
    while at < len(text):
        first, end = text[at], at + _sign_length(text, at)
        is_word = end == at
        while is_word and end < len(text) and not _sign_length(text, end):
            end += 1
        token = _U(0)
        for i in range(at, end):
            token = (token << _U(8) if i - at < 8 else mix(token)) ^ _U(text[i])
        at = end
        if first == _SPACE:
            continue
        is_number, since_name = _ZERO <= first <= _NINE, since_name + 1
        if is_word and not is_number and not (end < len(text) and text[end] == _OPEN):
            mark = last if last == _NOT or last == _U(_LESS) else _U(0)
            mark += _U(last == _U(_OPEN) and before_last == _BETWEEN)
            names[found], roles[found] = token, mix(stack[depth] + mark)
            found, since_name, token = found + 1, 0, _U(0)
        else:
            signs += mix(stack[depth] + token)
            if is_number and since_name == 2:  # As in red = 2, or red + 1.
                roles[found - 1] = mix(roles[found - 1] + mix(last) + token)
            elif token == _IF:
                stack[depth] = mix(stack[depth] + token)
            elif first == _OPEN:
                stack[depth + 1] = mix(stack[depth] + _HIGH + _U(last == _NOT))
                depth += 1
            elif first == _CLOSE and depth:
                depth -= 1
        last, before_last = token, last
    return found, signs


@jit
def _refine(names: _Words, roles: _Words, signs: _Words, ends: NDArray[np.int64]) -> np.uint64:
    firsts = np.zeros(len(names), np.int64)
    for i in range(len(names)):
        while names[firsts[i]] != names[i]:
            firsts[i] += 1
    colours, shape = np.zeros(len(names), _U), _LOW
    for _ in range(_ROUNDS):
        refined, shape = np.zeros(len(names), _U), _LOW
        for f in range(len(signs)):
            formula = signs[f]
            for i in range(ends[f], ends[f + 1]):
                formula += mix(roles[i] + colours[firsts[i]])
            for i in range(ends[f], ends[f + 1]):
                refined[firsts[i]] += mix(mix(formula) + roles[i])
            shape += mix(formula)
        colours = refined
    return mix(shape)
