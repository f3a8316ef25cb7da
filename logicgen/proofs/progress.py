"""Partial credit: the share of the core's premises that the derived facts have made needless.

It depends on the set of those facts alone, so no other step and no repeat can raise it.
"""

from collections.abc import Iterator

from ..logic.formulas.tree import (
    ALL,
    AND,
    ATOM,
    IF,
    NOT,
    OR,
    SOME,
    Formula,
    joined,
    negated,
    subformulas,
)
from .deduction import Deduction
from .problem import Problem
from .prover import FALSE, TRUE, OutOfWorkError, Prover, names_in, quantified

MOST_CREDIT = 0.5
_MOST_WORK, _MOST_CONDITIONS = 500_000, 3


def progress(problem: Problem, deduction: Deduction) -> float:
    """A row that is not entailed has no core, and so pays nothing."""
    prover, needless = Prover(_MOST_WORK, _MOST_WORK), 0
    core = [problem.premises[index] for index in problem.core]
    try:
        facts = _derived_facts(problem, deduction, prover) if core else []
        for place in range(len(core) if facts else 0):
            others = [*core[:place], *core[place + 1 :], *facts]
            needless += prover.follows(problem.hypothesis, others)
    except OutOfWorkError:
        pass  # What has been counted so far is still earned.
    return needless and MOST_CREDIT * needless / len(core)


def _derived_facts(problem: Problem, deduction: Deduction, prover: Prover) -> list[Formula]:
    """Literals and contradictions that no premise gives alone, nor the denial of the hypothesis.

    They may rest on suppositions that one of those gives. If w is no individual of the problem,
    "w is tall" that rests on "w is a baker" counts as "every baker is tall".
    """
    denial, named = negated(problem.hypothesis), set(names_in(*problem.parts))
    sources: dict[str, list[Formula]] = {}
    for source in (*problem.premises, denial):
        for predicate in _predicates(source):
            sources.setdefault(predicate, []).append(source)

    def is_given(formula: Formula) -> bool:
        near = dict.fromkeys(each for name in _predicates(formula) for each in sources[name])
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
            for fact in [FALSE] if claim == FALSE else _literals(claim, True):
                rule = Formula(IF, parts=(joined(AND, *conditions), fact)) if conditions else fact
                prover.spend(sum(1 for _ in subformulas(rule)))
                facts.append(quantified(ALL, new_names(rule), rule))
    return [fact for fact in dict.fromkeys(facts) if not is_given(fact)]


def _predicates(formula: Formula) -> list[str]:
    return sorted({part.name for part in subformulas(formula) if part.operator == ATOM})


def _literals(formula: Formula, true: bool) -> Iterator[Formula]:
    """Those that the formula states outright."""
    if formula.operator == ATOM:
        yield formula if true else negated(formula)
    elif formula.operator in ((NOT, AND) if true else (NOT, OR, IF)):
        for place, part in enumerate(formula.parts):
            yield from _literals(part, true != (formula.operator in (NOT, IF) and place == 0))
