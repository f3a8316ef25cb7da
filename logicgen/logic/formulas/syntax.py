"""Reading formulas as people type them, and refusing those that logicgen cannot decide."""

import functools
import re
import unicodedata
from collections.abc import Sequence

from ...errors import UsageError
from ...settings import MOST_CHARACTERS, MOST_NESTING
from .tree import (
    ALL,
    AND,
    ATOM,
    FALSE,
    IF,
    IFF,
    INDIVIDUAL,
    NOT,
    OR,
    QUANTIFIERS,
    SOME,
    TRUE,
    XOR,
    Formula,
    equal,
    joined,
    negated,
    shape_of,
    with_usual_variables,
)

_TOKEN = re.compile(r"∃[≥≤=][0-9]{1,9}|\w+|<->|->|\S")
_NAME = re.compile(r"\w+")
# ">" is the implication of Evans et al. (2018).
_SPELLINGS = {"~": NOT, "&": AND, "|": OR, "^": XOR, "->": IF, ">": IF, "<->": IFF}
_SPELLINGS |= {"forall": ALL, "exists": SOME}
_LOOSEST_FIRST = (IFF, IF, XOR, OR, AND)
_END, _MORE_TERMS = "the end", '"," or ")"'
_SHOWN = 40
_HINTS = {
    (".", "a formula"): "Give a quantifier its scope with parentheses, as in ∀x (p(x) → q(x)).",
    (".", _MORE_TERMS): "A name is letters, digits and _.",
    ("(", _MORE_TERMS): "An argument is a variable or an individual: there are no functions.",
}
_USUAL_HINT = "The connectives are ¬ ∧ ∨ ⊕ → ↔ ∀ ∃, or ~ & | ^ -> <-> forall exists."


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        found = list(_TOKEN.finditer(text))
        self._tokens = [_SPELLINGS.get(token[0], token[0]) for token in found] + [_END]
        self._places = [token.start() for token in found] + [len(text.rstrip())]
        self._at = 0

    def whole(self) -> Formula:
        formula = self._formula(0, 0)
        self._expect(_END, "a connective or the end")
        return formula

    def _formula(self, loosest: int, depth: int) -> Formula:
        """Precedence climbing. Only ∧ and ∨ join any number of parts on one level."""
        formula = self._operand(depth)
        while (operator := self._tokens[self._at]) in _LOOSEST_FIRST[loosest:]:
            tighter = _LOOSEST_FIRST.index(operator) + (operator != IF)
            parts = [formula]
            while (operator in (AND, OR) or len(parts) == 1) and self._take(operator):
                parts.append(self._formula(tighter, depth + 1))
            formula, depth = joined(operator, *parts), depth + 1
        return formula

    def _operand(self, depth: int) -> Formula:
        if depth > 2 * MOST_NESTING:  # A level is a connective and its parentheses.
            raise _too_deep()
        if self._take(NOT):
            return negated(self._operand(depth + 1))
        if self._take("⊤") or self._take("⊥"):
            return TRUE if self._tokens[self._at - 1] == "⊤" else FALSE
        if (quantifier := self._tokens[self._at]).startswith(QUANTIFIERS):
            self._at += 1
            return Formula(quantifier, self._name("a variable"), (), (self._operand(depth + 1),))
        if self._take("("):
            formula = self._formula(0, depth + 1)
            self._expect(")", 'a connective or ")"')
            return formula
        predicate, terms = self._name("a formula"), []
        if self._take("="):
            return equal(predicate, self._name("an argument"))
        if self._take("≠"):
            return negated(equal(predicate, self._name("an argument")))
        if self._take("("):
            terms.append(self._name("an argument"))
            while self._take(","):
                terms.append(self._name("an argument"))
            self._expect(")", _MORE_TERMS)
        return Formula(ATOM, predicate, tuple(terms))

    def _take(self, token: str) -> bool:
        found = self._tokens[self._at] == token
        self._at += found
        return found

    def _name(self, wanted: str) -> str:
        name = self._tokens[self._at]
        self._expect(name if _NAME.fullmatch(name) else "", wanted)
        return name

    def _expect(self, token: str, wanted: str) -> None:
        if self._take(token):
            return
        place, found = self._places[self._at], self._tokens[self._at]
        start = max(0, place - _SHOWN)
        shown = "".join(c if c.isprintable() else " " for c in self._text[start : place + _SHOWN])
        hint = _HINTS.get((found, wanted), _HINTS.get((found, ""), _USUAL_HINT))
        raise UsageError(
            f"has a syntax error at character {place + 1}: expected {wanted}, but found "
            f"{found if found == _END else repr(found[:_SHOWN])}. {hint}\n"
            f"  {shown}\n  {' ' * (place - start)}^"
        )


def _too_deep() -> UsageError:
    return UsageError(
        f"is nested more than {MOST_NESTING} levels deep, which is the limit. "
        "Name a part with a new predicate, and define it in a premise of its own."
    )


@functools.lru_cache(maxsize=4096)
def _parse(text: str) -> Formula:
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"is longer than {MOST_CHARACTERS:,} characters. Split it into premises.")
    formula = _Reader(unicodedata.normalize("NFC", text)).whole()
    level = [formula]
    for _ in range(MOST_NESTING + 1):
        if not (level := [part for each in level for part in each.parts]):
            return formula
    raise _too_deep()


def parse_formula(text: str, place: str = "The formula") -> Formula:
    """The formula in `text`. A message about it starts with `place`."""
    try:
        return _parse(text)
    except UsageError as error:
        raise UsageError(f"{place} {error}") from None


def places_of(premises: int) -> list[str]:
    """What messages call the formulas of a problem. Premises count from 1, as in explanations."""
    return [*(f"Premise {number + 1}" for number in range(premises)), "The hypothesis"]


def parse_problem(texts: Sequence[str], places: Sequence[str] = ()) -> list[Formula]:
    """The premises and then the hypothesis, if logicgen can decide them together."""
    places = places or places_of(len(texts) - 1)
    return check_problem(list(map(parse_formula, texts, places)), places)


def check_problem(formulas: Sequence[Formula], places: Sequence[str]) -> list[Formula]:
    """The formulas, with variables that no individual is named like."""
    first_use: dict[str, tuple[int, str]] = {}
    individuals = set()
    for formula, place in zip(formulas, places, strict=True):
        for name, arity in shape_of(formula)[1]:
            if arity == INDIVIDUAL:
                individuals.add(name)
            elif first_use.setdefault(name, (arity, place))[0] != arity:
                other, there = first_use[name]
                raise UsageError(
                    f"{place} gives the predicate {name} {arity} argument{'s' * (arity != 1)}, but "
                    f"{there.lower()} gives it {other}. A predicate has one arity: rename one."
                )
    return [with_usual_variables(formula, individuals) for formula in formulas]
