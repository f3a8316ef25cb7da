"""Sets of small numbers as the bits of one word, for compiled code."""

import numpy as np

from ..jit import jit_inner

_U = np.uint64


@jit_inner
def count_bits(bits: int | np.uint64) -> int:
    """The compiler knows this idiom, and makes one instruction of it."""
    word = _U(bits)
    word = word - ((word >> _U(1)) & _U(0x5555555555555555))
    word = (word & _U(0x3333333333333333)) + ((word >> _U(2)) & _U(0x3333333333333333))
    word = (word + (word >> _U(4))) & _U(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * _U(0x0101010101010101)) >> _U(56))  # type: ignore[return-value]


@jit_inner
def lowest(bits: int) -> int:
    """The least number in a set that is not empty."""
    return count_bits(~bits & (bits - 1))
