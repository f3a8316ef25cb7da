"""Which arguments of which predicates take the names that are listed under a noun."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...logic.formulas.tree import EQUALS, NOT, Formula, is_quantified, subformulas
from ...wording.formulas.theory import Theory

Place = tuple[str, int]
"""A predicate, and the number of one of its arguments."""


def sorts_of_places(theory: Theory) -> dict[Place, str]:
    """The sort of each place that has one. Two places share a sort if one variable fills both.

    With `claim` as a sort, ∀x ∀y (claim(y) ∧ approves(x, y) → paid(y)) gives it to the second
    argument of `approves`, and to `paid`. A rule such as "no claim is a person" joins nothing.
    """
    nouns = {word.name for word in theory.domain.words if word.sort == "noun"}
    linked = defaultdict[object, list[object]](list)
    for rule in theory.formulas if theory.sorts else ():
        parts = list(subformulas(rule))
        if not (all(p.name in nouns for p in parts if p.terms) and NOT in {p[0] for p in parts}):
            for place, term in _fillers(rule, {}):
                linked[place].append(term)
                linked[term].append(place)
    sorts: dict[object, str] = {(sort, 0): sort for sort in theory.sorts}
    sorts |= {name: sort for sort, names in theory.sorts.items() for name in names}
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
