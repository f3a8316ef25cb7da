"""Scores in words, as the terminal and the report's page show them."""

from typing import Any


def format_breaking_point(point: dict[str, Any] | None) -> str:
    """As in "23 (16 to 32)", "below 4" or "above 64 (over 40)". The brackets hold the interval."""
    if point is None:
        return ""
    (low, high), (first, last) = point["interval"], point["tried"]
    if low is None:
        span = "not yet bounded" if high is None else f"under {high}"
    else:
        span = f"over {low}" if high is None else f"{low} to {high}"
    if point["side"] == "within":
        return f"{point['tier']:.{1 if point['tier'] < 10 else 0}f} ({span})"
    place, is_sure = (f"below {first}", high == first)
    if point["side"] == "above":
        place, is_sure = f"above {last}", low == last
    return place if is_sure else f"{place} ({span})"


def format_gap(gap: dict[str, Any]) -> str:
    """A gap in points with its interval, as in "+12.0 (+3.1 to +20.5)"."""
    low, high = gap["interval"]
    return f"{100 * gap['gap']:+z.1f} ({100 * low:+z.1f} to {100 * high:+z.1f})"


def format_difference(difference: dict[str, Any]) -> str:
    if difference["gap"] is None:
        return "no row that both answered"
    p = difference["p"]
    return f"{format_gap(difference)}, " + ("p < 0.001" if p < 0.001 else f"p = {p:.3f}")
