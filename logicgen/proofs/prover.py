"""Whether a formula follows from a few others, within a bound on the work."""

import itertools
import math
from collections.abc import Sequence

from pysat.solvers import Minisat22

from ..logic.formulas.instances import Grounder, TooLargeError, put
from ..logic.formulas.search import settle
from ..logic.formulas.tree import (
    AND,
    AT_LEAST,
    IF,
    Formula,
    equal,
    joined,
    negated,
    with_usual_variables,
)
from ..problem import names_in, uses_identity

_SEARCH_UNITS = 5
"""So many units of the search's work count as one here."""


class OutOfWorkError(Exception):
    """The bound was reached before an answer."""


class Prover:
    """A unit of work is a literal of a ground clause, or one of the solver's conflicts."""

    def __init__(self, most_at_once: int, most_in_all: int) -> None:
        self._most_at_once, self._left = most_at_once, most_in_all

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise OutOfWorkError

    def follows(self, claim: Formula, given: Sequence[Formula], *, or_no: bool = False) -> bool:
        """Whether the claim follows. With `or_no`, a search that does not end counts as no."""
        formulas = [negated(claim), *given]
        if names := names_in(*formulas):  # A step may call an individual x.
            formulas = [with_usual_variables(formula, names) for formula in formulas]
        is_possible = None if uses_identity(*formulas) else self._ground(formulas)
        if is_possible is None:
            allowed = min(self._most_at_once, self._left)
            search = settle(formulas, allowed * _SEARCH_UNITS)
            self._left -= min(allowed, search.work // _SEARCH_UNITS)
            is_possible = search.satisfiable
        if is_possible is None and not or_no:
            raise OutOfWorkError
        return is_possible is False

    def _ground(self, formulas: Sequence[Formula]) -> bool | None:
        """Whether they can all be true, or None if one round of grounding cannot tell."""
        allowed = min(self._most_at_once, self._left)
        grounder = Grounder(formulas, most_literals=allowed)
        try:
            for formula in formulas:
                grounder.name_witnesses(formula)
            before = len(grounder.witnesses)
            clauses = [clause for formula in formulas for clause in grounder.clauses(formula)]
            with Minisat22(bootstrap_with=clauses) as solver:
                solver.conf_budget(grounder.literals_left + 1)
                # `solve` would replace the handler of Ctrl-C with one that crashes other threads.
                satisfiable = solver.solve_limited(expect_interrupt=True)
                grounder.literals_left -= solver.accum_stats()["conflicts"]
        except TooLargeError:
            raise OutOfWorkError from None
        finally:
            self._left -= allowed - max(0, grounder.literals_left)
        if satisfiable is None:
            raise OutOfWorkError
        return None if satisfiable and len(grounder.witnesses) > before else satisfiable


def quantified(quantifier: str, names: Sequence[str], formula: Formula) -> Formula:
    """The formula with these individuals turned into variables: p(c) becomes ∀c p(c)."""
    for name in names:
        formula = Formula(quantifier, name, (), (formula,))
    return formula


def as_count(claim: Formula, names: Sequence[str]) -> Formula | None:
    """∃≥2 a p(a), if the claim is p(a) ∧ p(b) ∧ a ≠ b. That is far easier to check than ∃a ∃b …."""
    if claim.operator == IF and {*names}.isdisjoint(names_in(claim.parts[0])):
        count = as_count(claim.parts[1], names)
        return count and Formula(IF, parts=(claim.parts[0], count))
    if claim.operator != AND or not 0 < math.comb(len(names), 2) <= len(claim.parts):
        return None
    body = [part for part in claim.parts if {*names[1:]}.isdisjoint(names_in(part))]
    alike = {put(part, {names[0]: name}) for name in names for part in body}
    apart = {negated(equal(*pair)) for pair in itertools.permutations(names, 2)}
    rest = {*claim.parts} - alike
    if not rest <= apart or 2 * len({frozenset(names_in(each)) for each in rest}) < len(apart):
        return None
    return quantified(f"{AT_LEAST}{len(names)}", names[:1], joined(AND, *body))
