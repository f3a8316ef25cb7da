"""The checker's own reading of stored formulas. It shares no code with `logicgen.logic`.

A tree is ("atom", predicate, *terms), (quantifier, variable, body) or (connective, *parts).
The predicate of `a = b` is "=", ⊤ is ("∧",), ⊥ is ("∨",), and "∃≥2" is a quantifier.
"""

import functools
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

Tree = tuple[Any, ...]

NAME = r"\w++(?:[-.'’]\w++)*+"
"""A name, such as `w1` or `o'neil-smith`."""
_COUNT = r"∃[≥≤=][0-9]{1,4}(?![0-9])"
# A token is an atom such as `likes(ann, x)` or `x ≠ bo`, a count such as `∃≥2`, or one character.
_TOKEN = re.compile(rf"({NAME})(?:\(({NAME}(?:, {NAME})*)\)| ([=≠]) ({NAME}))?|{_COUNT}|\S")
# Most texts are one literal, such as `¬likes(ann, bo)`, which is quicker to read by itself.
_LITERAL = re.compile(r"(¬?)(\w+)\((\w+(?:, \w+)*)\)")
_CONSTANTS = {"⊤": ("∧",), "⊥": ("∨",)}
_BINDING = {"↔": 1, "→": 2, "⊕": 3, "∨": 4, "∧": 5}


@functools.lru_cache(maxsize=1 << 14)
def read(text: str) -> Tree:
    """The tree of a formula. Raises ValueError for anything but the stored syntax."""
    if literal := _LITERAL.fullmatch(text):
        atom = ("atom", literal[2], *literal[3].split(", "))
        return deny(atom) if literal[1] else atom
    tokens: list[Any] = []
    for found in _TOKEN.finditer(text):
        terms = found[2].split(", ") if found[2] else ()
        if found[3]:
            atom = ("atom", "=", found[1], found[4])
            tokens.append(atom if found[3] == "=" else deny(atom))
        else:
            tokens.append(("atom", found[1], *terms) if found[1] else found[0])
    tokens = ["", *reversed(tokens)]
    try:
        tree = _connect(tokens, 1)
    except (IndexError, RecursionError):
        tree = None
    if tree is None or tokens != [""]:
        raise ValueError(f"{text[:200]!r} is no formula")
    return tree


def _connect(tokens: list[Any], weakest: int) -> Tree:
    left = _unit(tokens)
    while _BINDING.get(tokens[-1], 0) >= weakest:
        connective = tokens.pop()
        sides = left, _connect(tokens, _BINDING[connective] + (connective != "→"))
        flat = connective in "∧∨"
        runs = [side[1:] if flat and side[0] == connective else [side] for side in sides]
        parts = (*runs[0], *runs[1])
        left = parts[0] if len(parts) == 1 else (connective, *parts)  # p ∧ ⊤ has one part.
    return left


def _unit(tokens: list[Any]) -> Tree:
    token = tokens.pop()
    if isinstance(token, tuple):
        return token
    if token in _CONSTANTS:
        return _CONSTANTS[token]
    if token == "¬":
        return deny(_unit(tokens))
    if token[0] in "∀∃" and len(tokens[-1]) == 2 and tokens[-1][0] == "atom":
        return token, tokens.pop()[1], _unit(tokens)
    if token == "(":
        token = _connect(tokens, 1)
        token = tokens.pop() == ")" and token
    if not isinstance(token, tuple):
        raise IndexError
    return token


def deny(tree: Tree) -> Tree:
    return tree[1] if tree[0] == "¬" else ("¬", tree)  # type: ignore[no-any-return]


def unsigned(tree: Tree) -> Tree:
    return tree[1] if tree[0] == "¬" else tree  # type: ignore[no-any-return]


def parts_of(tree: Tree) -> Tree:
    """The formulas that lie directly inside this one."""
    return () if tree[0] == "atom" else tree[2:] if tree[0][0] in "∀∃" else tree[1:]


def put(tree: Tree, terms: Mapping[str, object]) -> Tree:
    """The tree with each free term that `terms` lists replaced by its value."""
    operator = tree[0]
    if operator == "atom":
        own = tree[2:]
        return operator, tree[1], *map(terms.get, own, own)
    if operator == "¬":
        return "¬", put(tree[1], terms)
    if operator[0] in "∀∃":
        return operator, tree[1], put(tree[2], {**terms, tree[1]: tree[1]})
    return operator, *[put(part, terms) for part in tree[1:]]


def counted(tree: Tree) -> list[tuple[bool, int, Tree]]:
    """A quantifier as one or two claims that at least n individuals do, or do not, satisfy a body.

    For ∃≤2 x p(x), it is [(False, 3, p(x))]: it is false that at least 3 individuals are p.
    """
    kind, number, body = tree[0][:2], int(tree[0][2:] or 1), tree[2]
    least, most = (True, number, body), (False, number + 1, body)
    return {"∀": [(False, 1, deny(body))], "∃≤": [most], "∃=": [least, most]}.get(kind, [least])


def up_to_variables(tree: Tree, bound: tuple[str, ...] = ()) -> Tree:
    """The tree with each variable replaced by the distance to its quantifier."""
    if tree[0] == "atom":
        return (*tree[:2], *[bound.index(term) if term in bound else term for term in tree[2:]])
    if tree[0][0] in "∀∃":
        return tree[0], up_to_variables(tree[2], (tree[1], *bound))
    return (tree[0], *[up_to_variables(part, bound) for part in tree[1:]])


def atoms(tree: Tree, bound: frozenset[str] = frozenset()) -> Iterator[tuple[Tree, frozenset[str]]]:
    """Each atom, with the variables that are bound there."""
    if tree[0] == "atom":
        yield tree, bound
    for part in parts_of(tree):
        yield from atoms(part, bound | {tree[1]} if tree[0][0] in "∀∃" else bound)


@functools.lru_cache(maxsize=1 << 14)
def _named(tree: Tree) -> tuple[str, ...]:
    return tuple(term for atom, bound in atoms(tree) for term in atom[2:] if term not in bound)


def individuals(trees: Iterable[Tree]) -> list[str]:
    """The individuals that the formulas name, in order of appearance."""
    return list(dict.fromkeys(name for tree in trees for name in _named(tree)))


def evaluate(
    tree: Tree, value_of: Callable[[Tree], bool | None], domain: Sequence[str]
) -> bool | None:
    """The value that a formula's parts give it, or None if they leave it open (Kleene's logic)."""
    operator, parts = tree[0], tree[1:]
    if len(operator) > 1:  # An atom has no parts, and no list of names settles a count.
        return None
    if operator in "⊕↔":
        a, b = map(value_of, parts)
        return None if None in (a, b) else (a == b) == (operator == "↔")
    # One true part settles ∨, and one false part ∧. A → B is ¬A ∨ B.
    decisive, is_negated, is_open = operator not in "∧∀", operator in "¬→", False
    for part in domain if operator in "∀∃" else parts:
        value = value_of(put(tree[2], {tree[1]: part}) if isinstance(part, str) else part)
        if value is None:
            is_open = True
        elif (value != is_negated) == decisive:
            return decisive
        is_negated = False
    return None if is_open else not decisive


def value_given(true: Container[Tree], domain: Sequence[str], tree: Tree) -> bool | None:
    """The value of a formula that is, or whose parts are, among those known to be true or false."""
    if tree in true:
        return True
    if deny(tree) in true:
        return False
    return evaluate(tree, functools.partial(value_given, true, domain), domain)
