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
_NUMBER = re.compile("[0-9]{1,9}")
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


def _counted(parts: Sequence[Tree], is_allowed: Callable[[int], bool]) -> Tree:
    if len(parts) > _HIGHEST:
        raise ValueError(f"a formula that joins more than {_HIGHEST} parts cannot be read")
    return "count", tuple(map(is_allowed, range(len(parts) + 1))), *parts


def _negated(tree: Tree) -> Tree:
    return "count", (True, False), tree


@functools.lru_cache(maxsize=256)
def _with_number(sign: str, number: int) -> Callable[..., bool]:
    """The test in `a + 2 = b` or `a ≠ 2`. Equal tests are one object, so they share a `_table`."""
    if sign == "+":
        return lambda a, b: a + number == b
    return functools.partial(_COMPARISONS[sign], number)


class _Reader:
    def __init__(self, formula: str) -> None:
        self._formula, self._tokens = formula, ["", *reversed(_TOKEN.findall(formula))]

    def skip(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in wanted else ""

    def take(self, *wanted: str) -> str:
        return self._take_if(self._tokens[-1] in wanted)

    def name(self) -> str:
        return self._take_if(NAME.fullmatch(self._tokens[-1]))

    def number(self) -> int:
        return int(self._take_if(_NUMBER.fullmatch(self._tokens[-1])))

    def _take_if(self, fits: object) -> str:
        if not fits:
            raise ValueError(f"{self._formula!r} cannot be read at {self._tokens[-1] or 'its end'}")
        return self._tokens.pop()

    def listed(self, item: Callable[[], Any], closing: str) -> list[Any]:
        items = [item()]
        while self.skip(","):
            items.append(item())
        self.take(closing)
        return items

    def rule(self) -> Tree:
        names, sign = self.listed(self.name, "}"), self.take("=", "⊆")
        low, _, high = self.number(), self.take(".."), self.number()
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
        return _counted(parts, lambda true: _CONNECTIVES[sign](true, len(parts)))

    def operand(self) -> Tree:
        if self.skip("⊤"):
            return "count", (True,)
        if self.skip("¬"):
            return _negated(self.operand())
        if self.skip("("):
            inner, _ = self.formula(), self.take(")")
            return inner
        return self.count() if self.skip("#") else self.statement(self.name())

    def count(self) -> Tree:
        self.take("(")
        parts, sign = self.listed(self.formula, ")"), self.take(*_COMPARISONS, "∈")
        if sign == "∈":
            _, numbers = self.take("{"), self.listed(self.number, "}")
            return _counted(parts, numbers.__contains__)
        number = self.number()
        return _counted(parts, lambda true: _COMPARISONS[sign](true, number))

    def statement(self, name: str) -> Tree:
        if self.skip("("):
            names = self.listed(self.name, ")")
            if (name, len(names)) not in _PREDICATES:
                raise ValueError(f"{self._formula!r} has no known relation {name}")
            return "test", _PREDICATES[name, len(names)], *names
        if self.skip("+"):
            gap, _ = self.number(), self.take("=")
            return "test", _with_number("+", gap), name, self.name()
        if self.skip("<"):
            return "test", operator.lt, name, self.name()
        if not (sign := self.skip("=", "≠")):
            return "name", name
        if self._tokens[-1].isdigit():
            return "test", _with_number(sign, self.number()), name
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
        self.clauses: list[Sequence[int]] = [[self._true]]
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
        # There are as many names as numbers, so if each number is taken, each is taken once.
        places = [self._at[name] for name in rest[1:]]
        demands = [-variable for at in places for n, variable in at.items() if n not in first]
        columns = [[at[number] for at in places] for number in first if rest[0]]
        result = self._all(demands + [-self._all([-n for n in column]) for column in columns])
        for column in columns:  # These follow from the other clauses, but shorten the search.
            self.clauses += [(-result, -a, -b) for a, b in itertools.combinations(column, 2)]
        return result

    def _new(self) -> int:
        self.variables += 1
        return self.variables

    def _all(self, parts: Sequence[int]) -> int:
        result = self._new()
        self.clauses += (result, *[-part for part in parts]), *[(-result, part) for part in parts]
        return result

    def _test(self, predicate: Callable[..., bool], names: Sequence[str]) -> int:
        own = [self._new(), *itertools.chain(*[self._at[name].values() for name in names])]
        literals = [0, *own, *map(operator.neg, reversed(own))]
        pickers = _table(predicate, tuple(map(self._unknowns.__getitem__, names)))
        self.clauses += [pick(literals) for pick in pickers]
        return own[0]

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


@functools.lru_cache(maxsize=256)
def _table(predicate: Callable[..., bool], ranges: tuple[range, ...]) -> list[Callable[..., Any]]:
    """Given the numbers of all names but the last, a test says which the last may have.

    Each getter picks such a clause from a list with the test's result at 1, then the atoms of each
    name, and with the negation of item k at −k.
    """
    places, clauses = itertools.count(2), []
    *others, last = ([(number, next(places)) for number in each] for each in ranges)
    for chosen in itertools.product(*others):
        numbers, given = [number for number, _ in chosen], [-place for _, place in chosen]
        for result, truth in ((-1, True), (1, False)):
            allowed = [place for number, place in last if predicate(*numbers, number) == truth]
            clauses.append([result, *given, *allowed])
    # A getter of one item would give no tuple.
    return [operator.itemgetter(*each * (1 if each[1:] else 2)) for each in clauses]
