"""Whether formulas clash, or one follows from others, within a bound on the work."""

import functools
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
from ..wording.formulas.domain import VARIABLE
from .sketch import opposed

_MANY = 12
"""Among more formulas than this, most of the search's time would go to idle ones."""
_SEARCH_UNITS = 5
"""So many units of the search's work count as one here."""
_with_usual_variables = functools.lru_cache(maxsize=1 << 13)(with_usual_variables)


class OutOfWorkError(Exception):
    """The bound was reached before an answer."""


class Prover:
    """A unit of work is a literal of a ground clause, or one of the solver's conflicts."""

    def __init__(self, most_at_once: int = 400_000, most_in_all: int = 1_000_000) -> None:
        self._most_at_once, self.left = most_at_once, most_in_all

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfWorkError

    @property
    def allowed(self) -> int:
        """The work that the next question may take."""
        return min(self._most_at_once, self.left)

    def follows(self, claim: Formula, given: Sequence[Formula], *, or_no: bool = False) -> bool:
        """Whether the claim follows. With `or_no`, a search that does not end counts as no."""
        formulas = [negated(claim), *given]
        return Claims(formulas, self).clash(range(len(formulas)), or_no=or_no) is not None


class Claims:
    """Formulas that are grounded once, so that many sets of them can be tested quickly."""

    def __init__(self, formulas: Sequence[Formula], prover: Prover) -> None:
        # A step may call an individual x, or a variable w1.
        taken = tuple(filter(VARIABLE.fullmatch, names_in(*formulas)))
        self._formulas = [_with_usual_variables(formula, taken) for formula in formulas]
        self._prover = prover
        self._solver, self._is_complete = Minisat22(), False
        self._switches: list[int] = []
        """For each formula, the literal that puts its ground clauses in force."""
        if not uses_identity(*formulas):
            self._ground()

    def clash(self, places: Sequence[int], *, or_no: bool = False) -> list[int] | None:
        """Some of the places whose formulas cannot all be true, or None if they all can."""
        if not places:
            return None
        if self._switches and not self._solve(places):
            return sorted(switch - self._switches[0] for switch in self._solver.get_core())
        if self._is_complete:
            return None
        if len(places) > _MANY:
            places = [places[n] for n in opposed([self._formulas[place] for place in places])]
        allowed = self._prover.allowed
        search = settle([self._formulas[place] for place in places], allowed * _SEARCH_UNITS)
        self._prover.left -= min(allowed, search.work // _SEARCH_UNITS)
        if search.satisfiable is None and not or_no:
            raise OutOfWorkError
        return [places[n] for n in search.used] if search.satisfiable is False else None

    def _ground(self) -> None:
        """One round of grounding is complete unless it brings in a further witness."""
        allowed = self._prover.allowed
        grounder = Grounder(self._formulas, most_literals=allowed)
        try:
            for formula in self._formulas:
                grounder.name_witnesses(formula)
            before = len(grounder.witnesses)
            groups = list(map(grounder.clauses, self._formulas))
        except TooLargeError:
            raise OutOfWorkError from None
        finally:
            self._prover.left -= allowed - max(0, grounder.literals_left)
        self._is_complete = len(grounder.witnesses) == before
        for switch, clauses in enumerate(groups, len(grounder.numbers) // 2 + 1):
            self._switches.append(switch)
            for clause in clauses:
                self._solver.add_clause((*clause, -switch))

    def _solve(self, places: Sequence[int]) -> bool:
        before = self._solver.accum_stats()["conflicts"]
        self._solver.conf_budget(self._prover.allowed + 1)
        # `solve` would replace the handler of Ctrl-C with one that crashes other threads.
        switches = [self._switches[place] for place in places]
        can_hold: bool | None = self._solver.solve_limited(switches, expect_interrupt=True)
        self._prover.spend(self._solver.accum_stats()["conflicts"] - before)
        if can_hold is None:
            raise OutOfWorkError
        return can_hold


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
