"""Partial credit: the share of the core's premises that the derived facts have made needless.

It depends on the set of those facts alone, so no other step and no repeat can raise it.
"""

from ..logic.formulas.instances import conjuncts, symbols_in
from ..logic.formulas.tree import (
    ALL,
    AND,
    FALSE,
    IF,
    SOME,
    TRUE,
    Formula,
    is_literal,
    joined,
    negated,
)
from ..problem import Problem, names_in
from .deduction import Deduction
from .prover import OutOfWorkError, Prover, quantified

MOST_CREDIT = 0.5
_MOST_WORK, _MOST_CONDITIONS = 500_000, 3


def progress(problem: Problem, deduction: Deduction) -> float:
    """The credit for the accepted steps. A row that is not entailed has no core, and pays none."""
    prover, needless = Prover(_MOST_WORK, _MOST_WORK), 0
    core = [each for place, each in enumerate(problem.premises) if place in (problem.core or ())]
    try:
        facts = _derived_facts(problem, deduction, prover) if core else []
        for place in range(len(core) if facts else 0):
            others = [*core[:place], *core[place + 1 :], *facts]
            needless += prover.follows(problem.hypothesis, others)
    except OutOfWorkError:
        pass  # What has been counted so far is still earned.
    return MOST_CREDIT * needless / max(1, len(core))


def _derived_facts(problem: Problem, deduction: Deduction, prover: Prover) -> list[Formula]:
    """The derived literals and contradictions that no single source gives by itself.

    A source is a premise or the denial of the hypothesis. A fact may rest on suppositions that a
    source gives. If the problem does not name w, then "w is tall", resting on "w is a baker",
    counts as "every baker is tall".
    """
    denial, named = negated(problem.hypothesis), set(problem.individuals)
    sources: dict[str, list[Formula]] = {}
    for source in (*problem.premises, denial):
        for predicate in _predicates(source):
            sources.setdefault(predicate, []).append(source)

    def is_given(formula: Formula) -> bool:
        near = dict.fromkeys(each for name in _predicates(formula) for each in sources[name])
        if problem.needs_search:  # A source may give a = b, or ⊥, and share no predicate with it.
            near = dict.fromkeys((*problem.premises, denial))
        return formula == TRUE or any(prover.follows(formula, [each]) for each in near)

    def new_names(*formulas: Formula) -> list[str]:
        return [name for name in names_in(*formulas) if name not in named]

    claims = [line.claim for line in deduction.lines]
    of_strangers = {place for place, claim in enumerate(claims) if new_names(claim)}
    granted = {
        place
        for place in deduction.suppositions
        if is_given(quantified(SOME, new_names(claims[place]), claims[place]))
    }
    facts = []
    for claim, _, rests in deduction.lines:
        conditions = [claims[place] for place in sorted(rests & of_strangers)]
        if rests & deduction.suppositions <= granted and len(conditions) <= _MOST_CONDITIONS:
            for fact in [FALSE] if claim == FALSE else filter(is_literal, conjuncts(claim)):
                rule = Formula(IF, parts=(joined(AND, *conditions), fact)) if conditions else fact
                prover.spend(len(symbols_in([rule])))
                facts.append(quantified(ALL, new_names(rule), rule))
    return [fact for fact in dict.fromkeys(facts) if not is_given(fact)]


def _predicates(formula: Formula) -> list[str]:
    return [name for name, arity in symbols_in([formula]) if arity >= 0]
