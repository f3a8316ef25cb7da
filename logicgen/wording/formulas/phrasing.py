"""The ways in which a grammar can say a formula, as frames with slots for its words."""

import functools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...errors import UsageError
from ...logic.formulas.syntax import parse_formula
from ...logic.formulas.tree import (
    ALL,
    ATOM,
    EQUALS,
    Formula,
    instance,
    is_quantified,
    joined,
    renamed,
    subformulas,
)
from .grammar import FORMER, LEXICAL, NUMBER, NUMBERS, SLOT, Grammar

WITH_ARTICLE, CAPITALIZED, FORMS = 3, 6, 12
"""A slot takes one of a word's own three forms, this or a plural, with or without a capital."""

_MOST_PARTS = 100

Bindings = Mapping[str, Any]
"""What each letter of a pattern stands for: a symbol, a term, or a formula and its subject."""
Way = tuple[str, float, int]
"""A phrase, its weight and its marks."""


class _Rule(NamedTuple):
    pattern: Formula
    pieces: list[str]
    """Words, a slot's letter, its category, words, and so on."""
    categories: dict[str, str]
    weight: float
    marks: int


@functools.cache
def _rules(grammar: Grammar) -> dict[str, list[list[_Rule]]]:
    """The grammar's rules, grouped by category and then by rank."""
    rules: dict[str, list[list[_Rule]]] = {}
    for category, rank, pattern, words, weight, marks in grammar.constructions:
        if rank == FORMER:
            continue
        ranks = rules.setdefault(category, [])
        ranks += [[] for _ in range(rank + 1 - len(ranks))]
        parsed = parse_formula(pattern.replace("N", "0"))
        ranks[rank].append(
            _Rule(parsed, SLOT.split(words), dict(SLOT.findall(words)), weight, marks)
        )
    return rules


@functools.lru_cache(maxsize=1 << 16)
def frames_for(grammar: Grammar, shape: Formula, sorts: tuple[str, ...]) -> list[str]:
    """The sentences for a shape whose slots hold words of these sorts."""
    return [finished(text) for text, _, _ in ways_for(grammar, shape, sorts)]


def ways_for(grammar: Grammar, shape: Formula, sorts: tuple[str, ...]) -> list[Way]:
    """The same sentences, not yet finished, with their weights and marks."""
    if sum(1 for _ in subformulas(shape)) > _MOST_PARTS:
        raise UsageError(
            f"A formula has over {_MOST_PARTS} atoms and connectives, the most that is put into "
            "English. Draw shorter ones, or pass --templates symbolic."
        )
    # With the sorts in the slots' names, a phrase is worked out once for all shapes that hold it.
    sorted_shape = renamed(shape, lambda slot: f"{slot.name} {sorts[int(slot.name[1:-1])]}")
    return _say.__wrapped__(grammar, "sentence", sorted_shape, None, ())


def finished(text: str) -> str:
    """Turn "{0:0} is a {1:0}," into "{0:4} is {1:3}.", with a capital, an article and a stop."""
    text = re.sub(r",+(?=[,.)])", "", f"{text}.")
    text = re.sub(r"\ba \{(\d+):0\}", rf"{{\1:{WITH_ARTICLE}}}", text)
    if first := re.match(r"(\(*\{\d+:)(\d)", text):
        return f"{first[1]}{int(first[2]) + CAPITALIZED}{text[first.end() :]}"
    return re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)


@functools.lru_cache(maxsize=1 << 16)
def _say(
    grammar: Grammar, category: str, formula: Formula, subject: str | None, shown: tuple[str, ...]
) -> list[Way]:
    """The phrases for what `formula` says of `subject`. `shown` are the variables with names."""
    for rules in _fitting(grammar, category, tuple(map(_operator, (formula, *formula.parts[:1])))):
        ways = {
            way[0]: way
            for rule in rules
            for bound in _match(rule, rule.pattern, formula, {"s": subject})
            for way in _fill(grammar, rule, bound, shown)
        }
        if ways:
            return list(ways.values())[: grammar.most_ways]
    return []


@functools.cache
def _fitting(grammar: Grammar, category: str, operators: tuple[str, ...]) -> list[list[_Rule]]:
    """The rules, by rank, that may fit a formula with this operator and that of its first part."""

    def may_fit(rule: _Rule, pattern: Formula, own: tuple[str, ...]) -> bool:
        if inner := pattern.operator == ATOM and rule.categories.get(pattern.name):
            return own[0] == ATOM if inner in LEXICAL else bool(_fitting(grammar, inner, own))
        first = pattern.parts and own[1:]
        return pattern.operator == own[0] and (not first or may_fit(rule, pattern.parts[0], first))

    ranks = _rules(grammar).get(category, [])
    kept = ([rule for rule in rules if may_fit(rule, rule.pattern, operators)] for rules in ranks)
    return list(filter(None, kept))


def _operator(formula: Formula) -> str:
    """The operator of the patterns that can fit, where 0 stands for N: ∃≥0 for ∃≥3, but not ∃≥1."""
    return formula.operator if formula.operator[2:] in ("", "1") else f"{formula.operator[:2]}0"


def _match(rule: _Rule, pattern: Formula, formula: Formula, bound: Bindings) -> list[Bindings]:
    if pattern.operator == ATOM:
        return _match_slot(rule, pattern, formula, bound)
    parts, count = formula.parts, len(pattern.parts)
    if pattern.operator != _operator(formula) or len(parts) < count or (parts and not count):
        return []
    if is_quantified(pattern):
        bound = {**bound, pattern.name: formula.name, "N": formula.operator[2:]}
    elif len(parts) > count:
        parts = (*parts[: count - 1], joined(pattern.operator, *parts[count - 1 :]))
    ways = [bound]
    for own, part in zip(pattern.parts, parts, strict=True):
        ways = [more for way in ways for more in _match(rule, own, part, way)]
    return ways


def _match_slot(rule: _Rule, slot: Formula, formula: Formula, bound: Bindings) -> list[Bindings]:
    if slot.name == EQUALS and formula.name != EQUALS:
        return []
    if slot.name == EQUALS or rule.categories[slot.name] in LEXICAL:
        if formula.operator != ATOM or len(formula.terms) != len(slot.terms):
            return []
        more, pairs = (
            {**bound, slot.name: formula.name},
            zip(slot.terms, formula.terms, strict=True),
        )
        return [more] if all(more.setdefault(own, term) == term for own, term in pairs) else []
    if slot.name in bound:  # As in A(a) ∧ A(b).
        first, subject = bound[slot.name]
        said = Formula(ALL, subject, (), (first,))
        terms = (term for term in _terms(formula) if instance(said, term) == formula)
        return [{**bound, slot.terms[0]: term} for term in terms]
    if not slot.terms or slot.terms[0] in bound:
        return [{**bound, slot.name: (formula, bound[slot.terms[0]] if slot.terms else None)}]
    return [{**bound, slot.terms[0]: term, slot.name: (formula, term)} for term in _terms(formula)]


def _terms(formula: Formula) -> list[str]:
    return list(dict.fromkeys(term for part in subformulas(formula) for term in part.terms))


def _fill(grammar: Grammar, rule: _Rule, bound: Bindings, shown: tuple[str, ...]) -> list[Way]:
    shown += (bound["v"],) if "v" in bound else ()
    ways, pieces = [(rule.pieces[0], rule.weight, rule.marks)], iter(rule.pieces[1:])
    for letter, category, after in zip(pieces, pieces, pieces, strict=True):
        if category in LEXICAL:
            phrases = _word(bound[letter], category, bound["s"], shown)
        elif category == NUMBER:
            number = int(bound["N"])
            phrases = [(NUMBERS[number] if number < len(NUMBERS) else bound["N"], 1, 0)]
        else:
            phrases = _say(grammar, category, *bound[letter], shown)
        if not phrases:
            return []
        ways = [
            (start + phrase + after, weight * share, marks | more)
            for start, weight, marks in ways
            for phrase, share, more in phrases
        ][: grammar.most_ways]
    return ways


def _word(symbol: str, category: str, subject: str | None, shown: tuple[str, ...]) -> list[Way]:
    (sorts, form), (slot, _, sort) = LEXICAL[category], symbol.partition(" ")
    if symbol == subject or ("variable" if symbol in shown else sort) not in sorts:
        return []
    return [(f"{slot[:-1]}:{form}}}" if sort else symbol, 1, 0)]
