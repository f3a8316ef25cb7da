"""Reading the formulas of a puzzle. Every connective is read as a count of its true parts."""

import re
from typing import NamedTuple, NoReturn

from ...errors import UsageError
from ...settings import MOST_NESTING
from .constraints import AT, BETWEEN, LESS, MOST_VALUES, NEXT, OFFSET, SAME

MOST_PARTS = MOST_VALUES // 2 - 1

_NAME = re.compile(r"[^\W\d_][\w'-]*")
_NUMBER = re.compile(r"[0-9]{1,9}")
_TOKEN = re.compile(rf"{_NAME.pattern}|{_NUMBER.pattern}|\.\.|\S")
_CALLS = {"next": (NEXT, 2), "between": (BETWEEN, 3)}
_END = "the end"


class Statement(NamedTuple):
    relation: int
    names: tuple[str, ...]
    number: int | None = None
    """The value of AT or the distance of OFFSET. A bare name is AT with no number."""
    truth: bool = True


class Count(NamedTuple):
    parts: tuple["Count | Statement", ...]
    allowed: int
    """The set of those numbers of true parts that make it true."""
    text: str


class Rule(NamedTuple):
    """Each name takes one of the values. In a group, no two take the same."""

    names: tuple[str, ...]
    values: range
    is_group: bool


def parse(text: str) -> Count | Statement | Rule:
    """A premise's formula, such as `Ada ↔ #(Ben, Cleo, ¬Dev) ≥ 2` or `{red, blue} = 1..2`."""
    return _Reader(text).whole()


def negated(formula: Count | Statement) -> Count | Statement:
    if isinstance(formula, Statement):
        return formula._replace(truth=not formula.truth)
    return formula._replace(allowed=~formula.allowed, text=f"¬({formula.text})")


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        tokens = list(_TOKEN.finditer(text))[::-1]
        self._unread = [_END, *(token[0] for token in tokens)]
        self._starts = [len(text), *(token.start() for token in tokens)]

    def whole(self) -> Count | Statement | Rule:
        premise = self._rule() if self._take("{") else self._formula(0)
        self._expect(_END, "the end. Mixed connectives need brackets")
        return premise

    def _rule(self) -> Rule:
        names = self._list(_NAME, "}")
        is_group = self._take("=")
        if not is_group:
            self._expect("⊆", '"=" or "⊆"')
        low = int(self._word(_NUMBER))
        self._expect("..")
        values = range(low, int(self._word(_NUMBER)) + 1)
        if not values or len({*names}) < len(names) or (is_group and len(values) != len(names)):
            self._refuse("needs different names, a rising range, and with = a number for each name")
        return Rule(tuple(names), values, is_group)

    def _formula(self, depth: int) -> Count | Statement:
        start, parts, sign = self._place(), [self._operand(depth)], self._unread[-1]
        if sign not in ("∧", "∨", "→", "↔", "⊕"):
            return parts[0]
        while (sign in "∧∨" or len(parts) == 1) and self._take(sign):
            parts.append(self._operand(depth))
        if sign == "→":
            parts[0] = negated(parts[0])
        allowed = {"∧": 1 << len(parts), "∨": ~1, "→": ~1, "↔": 0b101, "⊕": 0b010}[sign]
        return self._count(parts, allowed, start)

    def _operand(self, depth: int) -> Count | Statement:
        if depth > MOST_NESTING:
            self._refuse(f"is nested more than {MOST_NESTING} levels deep")
        if self._take("¬"):
            return negated(self._operand(depth + 1))
        if self._take("⊤"):
            return Count((), 1, "⊤")
        if self._take("("):
            formula = self._formula(depth + 1)
            self._expect(")", '")". Mixed connectives need brackets')
            return formula
        start = self._place()
        if not self._take("#"):
            return self._statement()
        self._expect("(")
        parts = [self._formula(depth + 1)]
        while self._take(","):
            parts.append(self._formula(depth + 1))
        self._expect(")", '"," or ")"')
        return self._count(parts, self._counts(), start)

    def _counts(self) -> int:
        """The set that `≥ 2` or `∈ {1, 3}` stands for."""
        if self._take("∈"):
            self._expect("{")
            return sum({1 << min(int(word), MOST_VALUES) for word in self._list(_NUMBER, "}")})
        sign = next(filter(self._take, "=≠≥≤"), None) or self._fail("one of = ≠ ≥ ≤ ∈")
        bit = 1 << min(int(self._word(_NUMBER)), MOST_VALUES)
        return {"=": bit, "≠": ~bit, "≥": -bit, "≤": 2 * bit - 1}[sign]

    def _count(self, parts: list[Count | Statement], allowed: int, start: int) -> Count:
        if len(parts) > MOST_PARTS:
            self._refuse(f"joins more than {MOST_PARTS} parts. Put some of them in brackets")
        return Count(tuple(parts), allowed, self._text[start : self._place()].rstrip())

    def _place(self) -> int:
        return self._starts[len(self._unread) - 1]

    def _statement(self) -> Statement:
        name = self._word(_NAME)
        if name in _CALLS:
            self._expect("(")
            (relation, arity), names = _CALLS[name], self._list(_NAME, ")")
            if len(names) != arity:
                self._refuse(f"must give {name} {arity} names")
            return Statement(relation, tuple(names))
        if self._take("<"):
            return Statement(LESS, (name, self._word(_NAME)))
        if self._take("+"):
            distance = int(self._word(_NUMBER))
            self._expect("=")
            return Statement(OFFSET, (name, self._word(_NAME)), distance)
        sign = next(filter(self._take, "=≠"), None)
        if sign is None:
            return Statement(AT, (name,))
        if _NUMBER.fullmatch(self._unread[-1]):
            return Statement(AT, (name,), int(self._word(_NUMBER)), sign == "=")
        return Statement(SAME, (name, self._word(_NAME)), None, sign == "=")

    def _list(self, kind: re.Pattern[str], closing: str) -> list[str]:
        words = [self._word(kind)]
        while self._take(","):
            words.append(self._word(kind))
        self._expect(closing, f'"," or "{closing}"')
        return words

    def _word(self, kind: re.Pattern[str]) -> str:
        if not kind.fullmatch(self._unread[-1]):
            self._fail("a name" if kind is _NAME else "a number")
        return self._unread.pop()

    def _take(self, token: str) -> bool:
        if found := self._unread[-1] == token:
            self._unread.pop()
        return found

    def _expect(self, token: str, wanted: str = "") -> None:
        if not self._take(token):
            self._fail(wanted or f'"{token}"')

    def _fail(self, wanted: str) -> NoReturn:
        found = self._unread[-1]
        self._refuse(f"has {found if found == _END else repr(found)} where it needs {wanted}")

    def _refuse(self, fault: str) -> NoReturn:
        raise UsageError(f"The formula {self._text[:200]!r} {fault}.")
