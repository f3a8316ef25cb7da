"""Reading formulas, as rows store them or as people type them."""

import functools
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from ...errors import UsageError
from ...settings import MOST_CHARACTERS, MOST_COUNTED, MOST_NESTING
from .misreadings import Watch, clashes, misreadings
from .notation import CONSTANTS, END, NAME, QUANTIFIER, SIGNS, TOKEN, WORDS, hint
from .tree import (
    ALL,
    AND,
    ATOM,
    EQUALS,
    EXACTLY,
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
    counting,
    equal,
    joined,
    negated,
    shape_of,
    subformulas,
    with_usual_variables,
)

_LOOSEST_FIRST = (IFF, IF, XOR, OR, AND)
_SHOWN = 40
_MOST_FAULTS = 100
_TOO_DEEP = (
    f"is nested more than {MOST_NESTING} levels deep, which is the limit. "
    "Name a part with a new predicate, and define it in a premise of its own."
)
_TOO_LONG = f"is longer than {MOST_CHARACTERS:,} characters. Split it into premises."


class Reader:
    """Reads stored formulas, in which a word such as "true" or "not" is a name like any other."""

    tokens = TOKEN

    def whole(self, text: str) -> Formula:
        if len(text) > MOST_CHARACTERS:
            raise UsageError(_TOO_LONG)
        self._start(unicodedata.normalize("NFC", text), 0)
        formula = self._formula(0, 0)
        self._expect(END, "a connective or the end")
        return within_limits(formula)

    def _formula(self, loosest: int, depth: int) -> Formula:
        """Precedence climbing. Only ∧ and ∨ join any number of parts on one level."""
        formula = self._operand(depth)
        while (operator := self._token) in _LOOSEST_FIRST[loosest:]:
            tighter = _LOOSEST_FIRST.index(operator) + (operator != IF)
            parts = [formula]
            while (operator in (AND, OR) or len(parts) == 1) and self._take(operator):
                parts.append(self._formula(tighter, depth + 1))
            if operator == self._token == IFF:
                raise UsageError(
                    "has a chain of ↔, which can be read in two ways. For p ↔ q ↔ r, write "
                    "(p ↔ q) ∧ (q ↔ r) if all three agree, or else (p ↔ q) ↔ r."
                )
            formula, depth = joined(operator, *parts), depth + 1
        return formula

    def _operand(self, depth: int) -> Formula:
        self._check_depth(depth)
        if found := QUANTIFIER.match(self._text, self._place):
            return self._quantified(found, depth)
        token = self._token
        if token not in (NOT, "⊤", "⊥", "(", "["):
            return self._atom("≠")
        self._move(self._end)
        if token == NOT:
            return negated(self._operand(depth + 1))
        if token in "⊤⊥":
            return TRUE if token == "⊤" else FALSE
        formula, closing = self._formula(0, depth + 1), ")" if token == "(" else "]"
        self._expect(closing, f'a connective or "{closing}"')
        return formula

    def _quantified(self, found: re.Match[str], depth: int) -> Formula:
        operator, variables = SOME if found["some"] else ALL, NAME.findall(found["variables"])
        if found["one"]:
            operator = f"{EXACTLY}1"
        elif kind := found["kind"]:
            operator += {">=": "≥", "<=": "≤"}.get(kind, kind) + str(int(found["number"]))
        if operator not in QUANTIFIERS and len(variables) > 1:
            raise UsageError(f"counts {found['variables']} at once. Give each its own quantifier.")
        self._move(found.end())
        formula = self._formula(0, depth + 1) if found["to_the_end"] else self._operand(depth + 1)
        for variable in reversed(variables):
            formula = Formula(operator, variable, (), (formula,))
        return formula

    def _atom(self, unequal: str) -> Formula:
        name, terms = self._name("a formula"), []
        for sign in filter(self._take, (EQUALS, unequal)):
            identity = equal(name, self._name("an argument"))
            if self._token == "(":
                self._expect("", "the end of the identity")
            return identity if sign == EQUALS else negated(identity)
        if self._take("("):
            terms.append(self._name("an argument"))
            while self._take(","):
                terms.append(self._name("an argument"))
            self._expect(")", '"," or ")"')
        return Formula(ATOM, name, tuple(terms))

    def _check_depth(self, depth: int) -> None:
        if depth > 2 * MOST_NESTING:  # A level is a connective and its parentheses.
            raise UsageError(_TOO_DEEP)

    def _start(self, text: str, place: int) -> None:
        self._text = text.rstrip()
        self._move(place)

    def _move(self, place: int) -> None:
        """Make the first token from this place the current one."""
        found = self.tokens.search(self._text, place)
        self._place, self._end = found.span() if found else (len(self._text),) * 2
        self._token = self._spelled(found[0]) if found else END

    def _spelled(self, written: str) -> str:
        return SIGNS.get(written, written)

    def _take(self, token: str) -> bool:
        if found := self._token == token:
            self._move(self._end)
        return found

    def _name(self, wanted: str) -> str:
        name = self._token
        self._expect(name if NAME.fullmatch(name) else "", wanted)
        return name

    def _hint(self, wanted: str) -> str:
        return hint(wanted, self._token)

    def _expect(self, token: str, wanted: str) -> None:
        if self._take(token):
            return
        place, found = self._place, self._text[self._place : self._end]
        start = max(0, place - _SHOWN)
        shown = "".join(c if c.isprintable() else " " for c in self._text[start : place + _SHOWN])
        raise UsageError(
            f"has a syntax error at character {place + 1}: expected {wanted}, but found "
            f"{repr(found[:_SHOWN]) if found else END}. {self._hint(wanted)}\n"
            f"  {shown}\n  {' ' * (place - start)}^"
        )


class _TypedReader(Reader):
    """Also reads words as connectives and constants, and a final full stop."""

    def _spelled(self, written: str) -> str:
        word = written.lower()
        if word in CONSTANTS and not self._text.startswith("(", self._end):
            return CONSTANTS[word]
        if word == "." and self._end == len(self._text):
            return END
        return WORDS.get(word) or super()._spelled(written)


def within_limits(formula: Formula) -> Formula:
    """The formula, unless it is too deep for the code that walks it."""
    level = [formula]
    for _ in range(MOST_NESTING + 1):
        if not (level := [part for each in level for part in each.parts]):
            return formula
    raise UsageError(_TOO_DEEP)


@functools.lru_cache(maxsize=4096)
def _parse(text: str) -> Formula:
    return Reader().whole(text)


def parse_formula(text: str, place: str = "The formula") -> Formula:
    """The formula that a row stores as `text`. A message about it starts with `place`."""
    try:
        return _parse(text)
    except UsageError as error:
        raise UsageError(f"{place} {error}") from None


@functools.lru_cache(maxsize=4096)
def parse_typed(text: str) -> Formula:
    """The formula that a person means by `text`. A message lacks its subject, as in "has …"."""

    def widened() -> Formula:
        dotted = QUANTIFIER.sub(lambda found: found[0] + ". " * (not found["to_the_end"]), text)
        return _TypedReader().whole(dotted)

    formula = _TypedReader().whole(text)
    if len(text) > MOST_CHARACTERS / 5 and len(str(formula)) > MOST_CHARACTERS:
        raise UsageError(_TOO_LONG)  # The stored form has more spaces, and must read back.
    if faults := dict.fromkeys(misreadings(formula, widened)):
        raise UsageError(" It also ".join(faults))
    return formula


def places_of(premises: int) -> list[str]:
    """What messages call the formulas of a problem. Premises count from 1, as in explanations."""
    return [*(f"Premise {number + 1}" for number in range(premises)), "The hypothesis"]


def read_each(
    texts: Mapping[str, str], read: Callable[[str], Formula], watch: Watch
) -> tuple[dict[str, Formula], list[str]]:
    """By place, the formulas that `read` gives, and a message for each refusal."""
    formulas, faults = {}, []
    for place, text in watch(texts.items()):
        try:
            formulas[place] = read(text)
        except UsageError as error:
            faults.append(f"{place} {error}")
    return formulas, faults


def parse_problem(
    texts: Sequence[str],
    places: Sequence[str] = (),
    parse: Callable[[str], Formula] = parse_typed,
    watch: Watch = iter,
) -> list[Formula]:
    """The premises and then the hypothesis, as typed. One error lists all of their faults."""
    placed = dict(zip(places or places_of(len(texts) - 1), texts, strict=True))
    read, faults = read_each(placed, parse, watch)
    return check_problem(list(read.values()), list(read), [*faults, *clashes(read, watch)], watch)


def check_problem(
    formulas: Sequence[Formula],
    places: Sequence[str],
    faults: Sequence[str] = (),
    watch: Watch = iter,
) -> list[Formula]:
    """The formulas, with variables that no individual is named like.

    Any fault is raised together with the `faults` that were found in reading.
    """
    first_use: dict[str, tuple[int, str]] = {}
    individuals, faults = set(), list(faults)
    for formula, place in watch(zip(formulas, places, strict=True)):
        for name, arity in shape_of(formula)[1]:
            if arity == INDIVIDUAL:
                individuals.add(name)
            elif first_use.setdefault(name, (arity, place))[0] != arity:
                other, there = first_use[name]
                faults.append(
                    f"{place} gives the predicate {name} {arity} argument{'s' * (arity != 1)}, but "
                    f"{there.lower()} gives it {other}. A predicate has one arity: rename one."
                )
        if any(
            count > MOST_COUNTED for _, count in filter(None, map(counting, subformulas(formula)))
        ):
            faults.append(f"{place} counts past {MOST_COUNTED}, the limit. Use a smaller number.")
    if more := faults[_MOST_FAULTS:]:
        faults[_MOST_FAULTS:] = [f"And {len(more):,} more."]
    if faults:
        raise UsageError("\n".join(faults))
    return [with_usual_variables(formula, individuals) for formula in watch(formulas)]
