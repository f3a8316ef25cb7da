"""Whether a formula follows from a few others, within a bound on the work."""

from collections.abc import Sequence

from pysat.solvers import Minisat22

from ..logic.formulas.instances import Grounder, TooLargeError, symbols_in
from ..logic.formulas.tree import AND, INDIVIDUAL, OR, Formula, negated, with_usual_variables

TRUE, FALSE = Formula(AND), Formula(OR)
# One round of grounding decides every question with no ∃ inside a ∀. Denying a step can put one
# there, as in restating ∃x ∀y r(x, y). Each further round takes in the witnesses of the last.
_ROUNDS = 3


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

    def follows(self, claim: Formula, given: Sequence[Formula]) -> bool:
        """Whether some instances of the given formulas contradict the denial of the claim."""
        formulas, allowed = [negated(claim), *given], min(self._most_at_once, self._left)
        if names := names_in(*formulas):  # A step may call an individual x.
            formulas = [with_usual_variables(formula, names) for formula in formulas]
        grounder = Grounder(formulas, most_literals=allowed)
        try:
            return _is_refuted(formulas, grounder)
        except TooLargeError:
            raise OutOfWorkError from None
        finally:
            self._left -= allowed - max(0, grounder.literals_left)


def _is_refuted(formulas: Sequence[Formula], grounder: Grounder) -> bool:
    for formula in formulas:
        grounder.name_witnesses(formula)
    for _ in range(_ROUNDS):
        before = len(grounder.individuals)
        clauses = [clause for formula in formulas for clause in grounder.clauses(formula)]
        with Minisat22(bootstrap_with=clauses) as solver:
            solver.conf_budget(grounder.literals_left + 1)
            # `solve` would replace the handler of Ctrl-C with one that crashes other threads.
            satisfiable = solver.solve_limited(expect_interrupt=True)
            grounder.literals_left -= solver.accum_stats()["conflicts"]
        if satisfiable is None:
            raise OutOfWorkError
        if not satisfiable or len(grounder.individuals) == before:
            break
    return not satisfiable


def quantified(quantifier: str, names: Sequence[str], formula: Formula) -> Formula:
    """The formula with these individuals turned into variables: p(c) becomes ∀c p(c)."""
    for name in names:
        formula = Formula(quantifier, name, (), (formula,))
    return formula


def names_in(*formulas: Formula) -> list[str]:
    """The individuals that the formulas name, in order of appearance."""
    return [name for name, arity in symbols_in(formulas) if arity == INDIVIDUAL]
