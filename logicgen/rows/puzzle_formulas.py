"""The checker's own reading of a puzzle's formulas: as trees, and then as clauses."""

import functools
import itertools
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

Tree = tuple[Any, ...]
"""("count", truths, *parts) is true if truths[k], where k of its parts are. ("rule", numbers,
whether one each, *names) gives names their numbers. ("test", predicate, *names) compares those."""

NAME = re.compile(r"[^\W\d_][\w'-]*")
_TOKEN = re.compile(rf"{NAME.pattern}|[0-9]+|\.\.|\S")
_COMPARISONS = {"=": operator.eq, "≠": operator.ne, "≥": operator.ge, "≤": operator.le}
_CONNECTIVES: dict[str, Callable[[int, int], bool]] = {
    "∧": operator.eq,
    "∨": lambda true, parts: true > 0,
    "→": lambda true, parts: true > 0,
    "↔": lambda true, parts: true != 1,
    "⊕": lambda true, parts: true == 1,
}
_PREDICATES: dict[tuple[str, int], Callable[..., bool]] = {
    ("next", 2): lambda a, b: abs(a - b) == 1,
    ("between", 3): lambda middle, a, b: min(a, b) < middle < max(a, b),
}
_HIGHEST = 99


@functools.lru_cache(maxsize=4096)
def read(formula: str) -> Tree:
    """The tree, in which ("name", name) is a name that is true or false. It raises ValueError."""
    reader = _Reader(formula)
    tree = reader.rule() if reader.skip("{") else reader.formula()
    reader.take("")
    return tree


def _negated(tree: Tree) -> Tree:
    return "count", (True, False), tree


class _Reader:
    def __init__(self, formula: str) -> None:
        self._formula, self._tokens = formula, ["", *reversed(_TOKEN.findall(formula))]

    def skip(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in wanted else ""

    def take(self, pattern: str | re.Pattern[str]) -> str:
        if not re.fullmatch(pattern, token := self._tokens[-1]):
            raise ValueError(f"{self._formula!r} cannot be read at {token or 'its end'}")
        return self._tokens.pop()

    def name(self) -> str:
        return self.take(NAME)

    def number(self) -> int:
        return int(self.take("[0-9]{1,4}"))

    def listed(self, item: Callable[[], Any], closing: str) -> list[Any]:
        items = [item()]
        while self.skip(","):
            items.append(item())
        self.take(re.escape(closing))
        return items

    def rule(self) -> Tree:
        names, sign = self.listed(self.name, "}"), self.take("[=⊆]")
        low, _, high = self.number(), self.take(r"\.\."), self.number()
        if not low <= high <= _HIGHEST or (sign == "=" and len(names) != high - low + 1):
            raise ValueError(f"the numbers in {self._formula!r} do not suit its names")
        return "rule", range(low, high + 1), sign == "=", *names

    def formula(self) -> Tree:
        parts = [self.operand()]
        if not (sign := self.skip(*_CONNECTIVES)):
            return parts[0]
        parts.append(self.operand())
        while sign in "∧∨" and self.skip(sign):
            parts.append(self.operand())
        parts[0] = _negated(parts[0]) if sign == "→" else parts[0]
        counts = range(len(parts) + 1)
        return "count", tuple(_CONNECTIVES[sign](true, len(parts)) for true in counts), *parts

    def operand(self) -> Tree:
        if self.skip("⊤"):
            return "count", (True,)
        if self.skip("¬"):
            return _negated(self.operand())
        if self.skip("("):
            inner, _ = self.formula(), self.take(r"\)")
            return inner
        return self.count() if self.skip("#") else self.statement(self.name())

    def count(self) -> Tree:
        self.take(r"\(")
        parts, sign = self.listed(self.formula, ")"), self.take("[=≠≥≤∈]")
        counts = range(len(parts) + 1)
        if sign == "∈":
            _, numbers = self.take("{"), self.listed(self.number, "}")
            return "count", tuple(true in numbers for true in counts), *parts
        number = self.number()
        return "count", tuple(_COMPARISONS[sign](true, number) for true in counts), *parts

    def statement(self, name: str) -> Tree:
        if self.skip("("):
            names = self.listed(self.name, ")")
            if (name, len(names)) not in _PREDICATES:
                raise ValueError(f"{self._formula!r} has no known relation {name}")
            return "test", _PREDICATES[name, len(names)], *names
        if self.skip("+"):
            gap, _ = self.number(), self.take("=")
            return "test", lambda a, b: a + gap == b, name, self.name()
        if self.skip("<"):
            return "test", operator.lt, name, self.name()
        if not (sign := self.skip("=", "≠")):
            return "name", name
        if self._tokens[-1].isdigit():
            return "test", functools.partial(_COMPARISONS[sign], self.number()), name
        return "test", _COMPARISONS[sign], name, self.name()


def unknowns_in(trees: Iterable[Tree]) -> dict[str, range | None]:
    """Each name with the numbers that it may have, or with None if it is true or false."""
    numbered: dict[str, range] = {}
    bare, compared, unread = dict[str, None](), set[str](), list(trees)
    for kind, *rest in unread:
        if kind == "count":
            unread += rest[1:]
        elif kind == "test":
            compared.update(rest[1:])
        elif kind == "name":
            bare[rest[0]] = None
        for name in rest[2:] if kind == "rule" else ():
            both = [*numbered.get(name, ()), *rest[0]]
            numbered[name] = range(min(both), max(both) + 1)
    if wrong := (compared - numbered.keys()) | (bare.keys() & numbered.keys()):
        raise ValueError(f"{min(wrong)} must be listed in a rule if, and only if, it has a number")
    return {**numbered, **bare}


def holds(tree: Tree, values: Mapping[str, int]) -> bool:
    """Whether the formula is true if the names have these values. A true name has 1."""
    kind, first, *rest = tree
    if kind == "count":
        return bool(first[sum(holds(part, values) for part in rest)])
    if kind == "test":
        return bool(first(*(values[name] for name in rest)))
    if kind == "name":
        return bool(values[first])
    own = [values[name] for name in rest[1:]]
    return sorted(own) == list(first) if rest[0] else set(own) <= set(first)


class Encoding:
    """Clauses in which the atoms fix every other variable, so models and solutions are as many.

    `atoms` numbers "Ada" and "red = 2" from 1. A formula holds if its `literal` is asserted.
    """

    def __init__(self, unknowns: Mapping[str, range | None]) -> None:
        self._unknowns, self.atoms = unknowns, dict[str, int]()
        self._at: dict[str, dict[int, int]] = {}
        for name, numbers in unknowns.items():
            spelt = {1: name} if numbers is None else {n: f"{name} = {n}" for n in numbers}
            self._at[name] = {n: len(self.atoms) + i for i, n in enumerate(spelt, 1)}
            self.atoms |= {atom: self._at[name][n] for n, atom in spelt.items()}
        self._true = self.variables = len(self.atoms) + 1
        self.clauses = [[self._true]]
        for name in (name for name, numbers in unknowns.items() if numbers):
            own = list(self._at[name].values())
            self.clauses += [own, *([-a, -b] for a, b in itertools.combinations(own, 2))]

    def literal(self, tree: Tree) -> int:
        kind, first, *rest = tree
        if kind == "name":
            return self._at[first][1]
        if kind == "count":
            return self._count(first, [self.literal(part) for part in rest])
        if kind == "test":
            return self._test(first, rest)
        places = [self._at[name] for name in rest[1:]]
        demands = [-variable for at in places for n, variable in at.items() if n not in first]
        for column in ([at[number] for at in places] for number in first if rest[0]):
            demands.append(self._count([true == 1 for true in range(len(column) + 1)], column))
        return self._count([true == len(demands) for true in range(len(demands) + 1)], demands)

    def _new(self) -> int:
        self.variables += 1
        return self.variables

    def _test(self, predicate: Callable[..., bool], names: Sequence[str]) -> int:
        """Given the numbers of all names but the last, the test says which the last may have."""
        *others, last = (self._at[name] for name in names)
        result = self._new()
        for numbers in itertools.product(*others):
            given = [-at[number] for at, number in zip(others, numbers, strict=True)]
            true = [variable for n, variable in last.items() if predicate(*numbers, n)]
            false = [variable for variable in last.values() if variable not in true]
            self.clauses += [-result, *given, *true], [result, *given, *false]
        return result

    def _count(self, truths: Sequence[bool], parts: Sequence[int]) -> int:
        """A decision diagram, whose nodes are known by the counts that the later parts may have."""
        nodes: dict[tuple[bool, ...], int] = {(True,): self._true, (False,): -self._true}
        for done in reversed(range(len(parts))):
            part, left = parts[done], len(parts) - done
            for state in dict.fromkeys(tuple(truths[k : k + left + 1]) for k in range(done + 1)):
                yes, no = nodes[state[1:]], nodes[state[:-1]]
                nodes[state] = self._either(part, yes, no)
        return nodes[tuple(truths)]

    def _either(self, condition: int, yes: int, no: int) -> int:
        if yes == no:
            return yes
        if abs(yes) == abs(no) == self._true:
            return condition if yes > 0 else -condition
        node = self._new()
        self.clauses += [-node, -condition, yes], [-node, condition, no], [-node, yes, no]
        self.clauses += [node, -condition, -yes], [node, condition, -no], [node, -yes, -no]
        return node
