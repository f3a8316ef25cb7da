"""What a person may claim, in English and as a formula.

In both, {0} is the speaker, and {1}, {2} and so on are the people named. Each claim is as likely as
its denial. So every way to be knights and knaves is equally likely to be a solution.

A claim is fair if it is true about half the time. A lopsided one, such as "A and B are knights",
hints at the kind of its speaker, so large puzzles have few of them.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MOST_WIDTH = 8
WIDEST_NARROW = 3
QUESTION = (
    "Each of these people is a knight, whose claim is true, or a knave, whose claim is false. "
    '{}Who are the knights? List their names, separated by commas, or answer "none".'
)
_NARROW = (
    '"Or" allows both unless it says otherwise, and "if A, then B" is false only when A is true '
    "and B is false. "
)
_MOST = '"Most" means more than half. '
_NUMBERS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight")
_FAIR_BIAS, _MOST_BIAS = 5, 20
"""By how many points a claim that counts may miss being true 50% of the time."""
# For each width, the percentage of lopsided claims from 16 people on. It keeps a guess under 55%.
_LOPSIDED = {1: 2, 2: 9, 3: 20, 4: 14, 5: 7, 6: 7, 7: 8, 8: 4}
_LARGE, _MOST_LOPSIDED = 16, 75


class Claim(NamedTuple):
    english: str
    formula: str
    odds: float = 1.0
    """By what factor it changes the expected number of solutions."""


class Menu(NamedTuple):
    """The claims of one width. One that is listed twice is drawn twice as often."""

    fair: Sequence[Claim]
    lopsided: Sequence[Claim]


def question(width: int) -> str:
    return QUESTION.format(_NARROW * (width <= WIDEST_NARROW) + _MOST * (width >= WIDEST_NARROW))


def lopsided_percent(people: int, width: int) -> int:
    """Small puzzles have more, so that they read like the classic ones."""
    return min(_MOST_LOPSIDED, _LOPSIDED[width] * _LARGE**2 // min(people, _LARGE) ** 2)


def menu(width: int) -> Menu:
    if width == 1:
        same = Claim("{1} and I are of the same kind", "({0} ↔ {1})")
        different = Claim("{1} and I are of different kinds", "({0} ⊕ {1})")
        return Menu(_kinds_of(1), [*_joined(0, 1), *[same, different] * 8])
    if width == 2:
        return Menu(list(_compared()), list(_joined(1, 2)))
    if width == 3:
        return Menu([*_either_way(), *_most(3) * 2], list(_nested()))
    return _counting(width)


def _kinds_of(slot: int) -> list[Claim]:
    subject = "I am" if slot == 0 else f"{{{slot}}} is"
    return [
        Claim(f"{subject} a knight", f"{{{slot}}}"),
        Claim(f"{subject} a knave", f"¬{{{slot}}}"),
    ]


def _filled(slots: Sequence[int], *forms: tuple[str, str]) -> Iterator[Claim]:
    """The forms, with each choice of "is a knight" and "is a knave" for these people."""
    for parts in itertools.product(*map(_kinds_of, slots)):
        phrases, literals, _ = zip(*parts, strict=True)
        for english, formula in forms:
            yield Claim(english.format(*phrases), formula.format(*literals).replace("¬¬", ""))


def _joined(first: int, second: int) -> Iterator[Claim]:
    both = "{} and {}", "({} ∧ {})"  # It denies each of the other two.
    either, implied = ("{} or {}", "({} ∨ {})"), ("If {}, then {}", "({} → {})")
    return _filled((first, second), both, both, either, implied)


def _compared() -> Iterator[Claim]:
    same = "{} if and only if {}", "({} ↔ {})"
    return _filled((1, 2), same, ("Either {} or {}, but not both", "({} ⊕ {})"))


def _either_way() -> Iterator[Claim]:
    form = "If {0}, then {1}, and otherwise {2}", "(({0} → {1}) ∧ (¬{0} → {2}))"
    return _filled((1, 2, 3), form)


def _nested() -> Iterator[Claim]:
    either = "{}, and also {} or {}", "({} ∧ ({} ∨ {}))"
    implied = "If {}, then it is true both that {} and that {}", "({} → ({} ∧ {}))"
    return _filled((1, 2, 3), either, implied)


def _count(width: int, amount: str, comparison: str, kind: str = "knights") -> Claim:
    *others, last = slots = _slots(width)
    verb = "is a knight" if amount.endswith("one") else f"are {kind}"
    english = f"{amount} of {', '.join(others)} and {last} {verb}"
    return Claim(english, f"#({', '.join(slots)}) {comparison}")


def _slots(width: int) -> list[str]:
    return [f"{{{slot}}}" for slot in range(1, width + 1)]


def _most(width: int) -> list[Claim]:
    """At an even width the speaker is counted too, so that there is no tie."""
    many, few = f"≥ {width // 2 + 1}", f"≤ {width // 2}"
    if width % 2:
        return [_count(width, "Most", many), _count(width, "Most", few, "knaves")]
    names, tie = ", ".join(_slots(width)), math.comb(width, width // 2) / 2**width
    return [
        Claim(f"Among {names} and me, most are knights", f"#({names}, {{0}}) {many}", 1 + tie),
        Claim(f"Among {names} and me, most are knaves", f"#({names}, {{0}}) {few}", 1 - tie),
    ]


def _among(counts: Sequence[int]) -> str:
    return f"∈ {{{{{', '.join(map(str, counts))}}}}}"


def _counting(width: int) -> Menu:
    fair: list[Claim] = []
    lopsided: list[Claim] = []
    for low, high in itertools.combinations_with_replacement(range(1, width + 1), 2):
        ways = sum(math.comb(width, knights) for knights in range(low, high + 1))
        bias = abs(100 * ways / 2**width - 50)
        if 0 < bias <= _MOST_BIAS and high in (low, low + 1, width):
            (fair if bias <= _FAIR_BIAS else lopsided).extend(_span(width, low, high))
    # Other claims force so little that, with many of them, 64 people would take the solver minutes.
    return Menu([*_most(width) * max(1, 2 * len(fair)), *fair], lopsided)


def _span(width: int, low: int, high: int) -> list[Claim]:
    """The claim that from `low` to `high` are knights, and its denial."""
    first, last = _NUMBERS[low], _NUMBERS[high]
    if high == width:
        at_most = _count(width, f"At most {_NUMBERS[low - 1]}", f"≤ {low - 1}")
        return [_count(width, f"At least {first}", f"≥ {low}"), at_most]
    fewer = "Either none" if low == 1 else f"Either fewer than {first}"
    more = f"all {_NUMBERS[width]}" if high == width - 1 else f"more than {last}"
    others = [n for n in range(width + 1) if not low <= n <= high]
    denial = _count(width, f"{fewer} or {more}", f"≠ {low}" if low == high else _among(others))
    if low == high:
        return [_count(width, f"Exactly {first}", f"= {low}"), denial]
    return [_count(width, f"Exactly {first} or {last}", _among([low, high])), denial]
