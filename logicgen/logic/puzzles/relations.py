"""Which values of its unknowns a statement leaves, given that it is true or that it is false."""

from typing import Any

from ...jit import jit_inner
from .constraints import BETWEEN, LESS, NEXT, OFFSET


@jit_inner
def is_settled(values: int) -> bool:
    return values & (values - 1) == 0


@jit_inner
def _from_least(values: int, strictly: int) -> int:
    """All numbers from the least of these values up, or with `strictly` 1, above it."""
    return -(values & -values) << strictly


@jit_inner
def _to_greatest(values: int, strictly: int) -> int:
    for step in range(6):
        values |= values >> (1 << step)
    return values >> strictly


@jit_inner
def _beside(values: int) -> int:
    return values << 1 | values >> 1


@jit_inner
def _beside_all(values: int) -> int:
    """The numbers that are next to every one of these values."""
    least = values & -values
    if values == least:
        return _beside(least)
    return least << 1 if values == least | least << 2 else 0


@jit_inner
def _between(x: int, y: int, z: int) -> tuple[int, int, int]:
    rising = x & _from_least(y, 1) & _to_greatest(z, 1)
    falling = x & _from_least(z, 1) & _to_greatest(y, 1)
    y &= _to_greatest(rising, 1) | _from_least(falling, 1)
    z &= _from_least(rising, 1) | _to_greatest(falling, 1)
    return rising | falling, y, z


@jit_inner
def _outside(x: int, y: int, z: int) -> tuple[int, int, int]:
    first = x & _to_greatest(y, 0) & _to_greatest(z, 0)
    last = x & _from_least(y, 0) & _from_least(z, 0)
    others = _from_least(first, 0) | _to_greatest(last, 0)
    return first | last, y & others, z & others


@jit_inner
def supported(statement: Any, holds: bool, x: int, y: int, z: int) -> tuple[int, int, int]:
    """Those of the values x, y and z with which a relation other than AT holds, or fails.

    If there is no way, none of x is left.
    """
    if statement.relation == BETWEEN:
        return _between(x, y, z) if holds else _outside(x, y, z)
    if statement.relation == LESS:
        if holds:
            return x & _to_greatest(y, 1), y & _from_least(x, 1), z
        return x & _from_least(y, 0), y & _to_greatest(x, 0), z
    if statement.relation == NEXT:
        if holds:
            return x & _beside(y), y & _beside(x), z
        return x & ~_beside_all(y), y & ~_beside_all(x), z
    shift = statement.z if statement.relation == OFFSET else 0
    if holds:
        return x & y >> shift, y & x << shift, z
    return x & ~(y >> shift) if is_settled(y) else x, y & ~(x << shift) if is_settled(x) else y, z
