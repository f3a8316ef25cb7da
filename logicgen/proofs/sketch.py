"""What the predicates and signs of formulas show, without following any argument."""

import functools
from collections import defaultdict
from collections.abc import Sequence

from ..logic.formulas.clause_form import Literal, clause_form
from ..logic.formulas.tree import ATOM, EQUALS, Formula

Mention = tuple[str, bool]
"""A predicate and its sign."""


@functools.lru_cache(maxsize=1 << 13)
def signed_atoms(formula: Formula) -> list[list[Literal]]:
    """The atoms of each of its clauses, with their signs. A variable is written as in {v1}."""
    witnessing, clauses = clause_form(formula, True)
    return [[each for each in c if each[1].operator == ATOM] for c in (*clauses, *witnessing)]


@functools.lru_cache(maxsize=1 << 13)
def sketch(formula: Formula) -> list[frozenset[Mention]]:
    """Its clauses, without individuals and identities. "All bakers sing" is {¬baker, sings}."""
    return [
        frozenset((atom.name, sign) for sign, atom in clause if atom.name != EQUALS)
        for clause in signed_atoms(formula)
    ]


def mentions_in(formula: Formula) -> frozenset[Mention]:
    """Each of its predicates, with each sign that it has in some clause."""
    return frozenset().union(*sketch(formula))


def opposed(formulas: Sequence[Formula], *, by_another: bool = False) -> list[int]:
    """The places left after dropping, again and again, each clause that nothing could oppose.

    That is one with a predicate that no clause has with the opposite sign. Such a clause can always
    be made true, so the formulas that are left clash if all of them do. This no longer holds if the
    opposition must be `by_another` formula.
    """
    clauses = [(place, each) for place, formula in enumerate(formulas) for each in sketch(formula)]
    if by_another:  # A clause that only names a part, as for ∃x p(x), would never be dropped.
        clauses = [(n, each) for n, each in clauses if each or not mentions_in(formulas[n])]
    while True:
        against: dict[Mention, set[int]] = defaultdict(set)
        for place, clause in clauses:
            for name, sign in clause:
                against[name, not sign].add(place)
        kept = [
            (place, clause)
            for place, clause in clauses
            if all(len(against[each]) > (by_another and place in against[each]) for each in clause)
        ]
        if len(kept) == len(clauses):
            return sorted({place for place, _ in kept})
        clauses = kept
