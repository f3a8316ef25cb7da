"""Telling why the hypothesis is open: a situation where it is false, and one where it is true."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...logic.formulas.tree import (
    ALL,
    AND,
    ATOM,
    IF,
    IFF,
    NOT,
    OR,
    QUANTIFIERS,
    SOME,
    Formula,
    negated,
    subformulas,
)
from .deduction import form_of, said_of
from .phrases import Phrases, individuals_in, listed
from .steps import indented

_MOST_DROPPED = 4
_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five"}


class Situation(NamedTuple):
    """A world of just these individuals, in which just these atoms are true."""

    individuals: Sequence[str]
    atoms: Mapping[Formula, None]

    def holds(self, formula: Formula, bound: Mapping[str, str] = {}) -> bool:
        operator, name, terms, parts = formula
        if operator == ATOM:
            return (ATOM, name, tuple(map(bound.get, terms, terms)), ()) in self.atoms
        if operator == NOT:
            return not self.holds(parts[0], bound)
        if operator == IF:
            return not self.holds(parts[0], bound) or self.holds(parts[1], bound)
        if operator in QUANTIFIERS:
            values = (self.holds(parts[0], {**bound, name: each}) for each in self.individuals)
        else:
            values = (self.holds(part, bound) for part in parts)
        if operator in (AND, ALL, OR, SOME):
            return all(values) if operator in (AND, ALL) else any(values)
        return (next(values) == next(values)) == (operator == IFF)

    def reasons(self, formula: Formula) -> Iterator[Formula | None]:
        """Literals that make a true formula true. None says that there is nobody else."""
        operator, parts = form_of(formula)
        if operator == ATOM:
            yield formula
            return
        if operator in QUANTIFIERS:
            parts = [said_of(formula, each) for each in self.individuals]
        if operator == IFF and not self.holds(parts[0]):
            parts = list(map(negated, parts))
        for part in [next(filter(self.holds, parts))] if operator in (OR, SOME) else parts:
            yield from self.reasons(part)
        if operator == ALL:
            yield None

    def without(self, individual: str) -> "Situation":
        return Situation(
            [each for each in self.individuals if each != individual],
            {atom: None for atom in self.atoms if individual not in atom.terms},
        )


def tell_situations(
    formulas: Sequence[Formula], phrases: Phrases, false: Situation, true: Situation
) -> Iterator[str]:
    """The premises hold in both situations, which have the same individuals."""
    *premises, hypothesis = formulas
    unnamed = [each for each in false.individuals if each not in phrases.named]
    for spare in reversed(unnamed[-_MOST_DROPPED:]):
        smaller = false.without(spare), true.without(spare)
        if smaller[0].individuals and all(
            situation.holds(formula)
            for situation, last in zip(smaller, (negated(hypothesis), hypothesis), strict=True)
            for formula in (last, *premises)
        ):
            false, true = smaller
    if any(part.terms for each in formulas for part in subformulas(each)):
        yield _opening(false, phrases)
        rest = "All else is false: no other property or relation holds."
    else:
        yield "Consider this situation."
        rest = "Every other basic statement is false."
    yield from indented(facts_of(false.atoms, false.individuals, phrases))
    yield from indented([rest if false.atoms else "Every basic statement is false."])
    but = "Every premise is true there. But the" if premises else "There are no premises. The"
    yield f"{but} hypothesis is false there, because {_why(false, negated(hypothesis), phrases)}."
    changes = [atom for atom in true.atoms if atom not in false.atoms]
    changes += [negated(atom) for atom in false.atoms if atom not in true.atoms]
    yield "Now change only the following."
    yield from indented(facts_of(changes, false.individuals, phrases))
    still = "Every premise is still true, and now" if premises else "Now"
    yield f"{still} the hypothesis is true, because {_why(true, hypothesis, phrases)}."
    yield "So the premises leave the hypothesis open."


def _opening(situation: Situation, phrases: Phrases) -> str:
    names = [phrases.name(each) for each in situation.individuals if each in phrases.named]
    others = [phrases.name(each) for each in situation.individuals if each not in phrases.named]
    if others[1:]:
        count = _COUNTS.get(len(others), len(others))
        names.append(f"{count} {'others' if names else 'individuals'}: call them {listed(others)}")
    elif others:
        kind = phrases.kind
        names.append(f"one {'other ' * bool(names)}{kind}: call that {kind} {others[0]}")
    return f"Consider a situation with just {listed(names)}."


def facts_of(
    literals: Iterable[Formula], individuals: Sequence[str], phrases: Phrases
) -> Iterator[str]:
    """A line for each individual, after one for the literals that have none."""
    groups: dict[str, list[Formula]] = {each: [] for each in ("", *individuals)}
    for literal in literals:
        groups[next(iter(individuals_in(literal)), "")].append(literal)
    for individual, own in groups.items():
        if own and not (individual and phrases.domain):
            yield f"It holds that {phrases.listed(own)}."
        elif own:
            name = phrases.name(individual)
            said = [phrases.clause(literal).removeprefix(f"{name} ") for literal in own]
            states = [each for each in said if each.startswith("is ") and each[3:7] != "not "]
            # Short ones first, so that nothing seems to hang on a long one's last word.
            what = sorted((each.removeprefix("is ") for each in states), key=_length)
            rest = [each for each in said if each not in states]
            sentences = [f"{name} is {listed(what)}."] * bool(what)
            yield " ".join(sentences + [f"{name} {listed(rest)}."] * bool(rest))


def _length(phrase: str) -> int:
    return phrase.count(" ")


def _why(situation: Situation, formula: Formula, phrases: Phrases) -> str:
    reasons = dict.fromkeys(situation.reasons(formula))
    rest = f", and there is no other {phrases.kind}" if None in reasons else ""
    return phrases.listed(list(filter(None, reasons))) + rest
