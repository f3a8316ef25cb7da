"""Naming the individuals of a case. A name that is listed under a noun is of that sort."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from ...logic.formulas.tree import ATOM, EQUALS, NOT, Formula, is_quantified, subformulas
from ...rng import Random
from ...wording.formulas.theory import Theory
from .breaches import UNKNOWN, Claim

Place = tuple[str, int]
"""A predicate, and the number of one of its arguments."""


class Casting:
    """The sorts of one theory's names and places. Most have the sort None."""

    def __init__(self, theory: Theory) -> None:
        self.free, self.named = theory.free_names, theory.worlds.named
        self.nouns = {word.name for word in theory.domain.words if word.sort == "noun"}
        self.of_name = {name: sort for sort, names in theory.sorts.items() for name in names}
        self.of_place = _sorts_of_places(theory, self.nouns, self.of_name)


class Cast:
    """The individuals of one case. Its methods give the name "" if a sort has too few.

    It takes the names that no rule mentions first, unless it `prefers_named`.
    """

    def __init__(self, casting: Casting, rng: Random, prefers_named: bool) -> None:
        self.names: list[str] = []
        self._casting, self._rng = casting, rng
        self._supplies = [casting.free, casting.named][:: -1 if prefers_named else 1]

    def names_for(self, claims: Iterable[Claim]) -> dict[str, str]:
        """A new name for each unknown individual."""
        sorts: dict[str, str | None] = {}
        for claim in claims:
            atoms = (part for part in subformulas(claim.form) if part.terms)
            places = {slot: (atom.name, n) for atom in atoms for n, slot in enumerate(atom.terms)}
            for slot, term in enumerate(claim.terms):
                sorts[term] = sorts.get(term) or self._casting.of_place.get(places[f"{{{slot}}}"])
        self.names += (term for term in sorts if term[0] != UNKNOWN)
        return {term: self._newcomer(sort) for term, sort in sorts.items() if term[0] == UNKNOWN}

    def fact(self, form: Formula, subjects: Collection[str]) -> Claim:
        """A random fact with this predicate. Most are about the subjects."""
        terms: list[str] = []
        for place in range(len(form.terms)):
            sort = self._casting.of_place.get((form.name, place))
            fitting = self._of_sort(sort, subjects, terms)
            is_subject = fitting and self._rng.below(3)
            terms.append(fitting[0] if is_subject else self._someone(sort, [*terms, *fitting]))
        return Claim(self._rng.below(3) > 0, form, tuple(terms))

    def variants(self, fact: Claim, subjects: Collection[str]) -> list[Claim]:
        """The fact and its negation, said of the same individuals and with one of them changed."""
        variants = [fact]
        if terms := [term for term in fact.terms if term in subjects] or fact.terms:
            term = self._rng.choice(terms)
            if other := self._someone(self._casting.of_name.get(term), fact.terms):
                variants.append(fact.about({term: other}))
        return variants + [each.denial for each in variants]

    def sort_facts(self) -> list[Claim]:
        """A reader takes it for granted that Claim 12 is a claim, so the case must say it."""
        sorts = ((name, self._casting.of_name.get(name)) for name in self.names)
        return [Claim(True, Formula(ATOM, sort, ("{0}",)), (name,)) for name, sort in sorts if sort]

    def _of_sort(self, sort: str | None, names: Iterable[str], but: Collection[str]) -> list[str]:
        return [n for n in names if self._casting.of_name.get(n) == sort and n not in but]

    def _someone(self, sort: str | None, but: Collection[str]) -> str:
        known = self._of_sort(sort, self.names, but)
        return self._rng.choice(known) if known else self._newcomer(sort)

    def _newcomer(self, sort: str | None) -> str:
        for supply in self._supplies:
            if unused := self._of_sort(sort, supply, self.names):
                self.names.append(self._rng.choice(unused))
                return self.names[-1]
        return ""


def _sorts_of_places(
    theory: Theory, nouns: Collection[str], of_name: Mapping[str, str]
) -> dict[Place, str]:
    """The sort of each place that has one. Two places share a sort if one variable fills both.

    With `claim` as a sort, ∀x ∀y (claim(y) ∧ approves(x, y) → paid(y)) gives it to the second
    argument of `approves`, and to `paid`. A rule such as "no claim is a person" joins nothing.
    """
    linked = defaultdict[object, list[object]](list)
    for rule in theory.formulas if theory.sorts else ():
        parts = list(subformulas(rule))
        if not (all(p.name in nouns for p in parts if p.terms) and NOT in {p[0] for p in parts}):
            for place, term in _fillers(rule, {}):
                linked[place].append(term)
                linked[term].append(place)
    sorts: dict[object, str] = {(sort, 0): sort for sort in theory.sorts}
    sorts |= of_name.items()
    waiting = list(sorts)
    for known in waiting:  # If two sorts are linked, each place takes the nearer.
        new = [each for each in dict.fromkeys(linked[known]) if each not in sorts]
        sorts |= zip(new, itertools.repeat(sorts[known]))
        waiting += new
    return {place: sort for place, sort in sorts.items() if isinstance(place, tuple)}


def _fillers(formula: Formula, variables: Mapping[str, object]) -> Iterator[tuple[Place, object]]:
    """Each place, and what fills it: a name, or an object that stands for one variable."""
    if is_quantified(formula):
        variables = {**variables, formula.name: object()}
    for number, term in enumerate(formula.terms if formula.name != EQUALS else ()):
        yield (formula.name, number), variables.get(term, term)
    for part in formula.parts:
        yield from _fillers(part, variables)
