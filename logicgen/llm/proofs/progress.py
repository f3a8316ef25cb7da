"""Partial credit: the share of the core's premises that the derived facts have made needless.

It depends on the set of those facts alone, so no other step and no repeat can raise it.
"""

from collections.abc import Iterator

from ...logic.formulas.tree import AND, ATOM, IF, NOT, OR, Formula, negated, subformulas
from .deduction import Deduction
from .problem import Problem
from .prover import FALSE, OutOfWorkError, Prover, names_in

MOST_CREDIT = 0.5
_MOST_WORK = 1_000_000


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
    """Literals about named individuals that no premise gives alone.

    They may rest on the denial of the hypothesis, as in a proof by contradiction, and on no more.
    """
    denial, named = negated(problem.hypothesis), set(names_in(*problem.parts))
    granted = {
        place
        for place in deduction.suppositions
        if prover.follows(deduction.lines[place].claim, [denial])
    }
    claims = [
        line.claim for line in deduction.lines if line.rests & deduction.suppositions <= granted
    ]
    if FALSE in claims:  # Every fact follows from it, so listing some must gain nothing.
        return [FALSE]
    stated = (fact for claim in claims for fact in _literals(claim, True))
    facts = dict.fromkeys(fact for fact in stated if named.issuperset(names_in(fact)))
    sources: dict[str, list[Formula]] = {}
    for source in (*problem.premises, denial):
        for name in {part.name for part in subformulas(source) if part.operator == ATOM}:
            sources.setdefault(name, []).append(source)
    return [
        fact
        for fact in facts
        if not any(prover.follows(fact, [each]) for each in sources[(fact.parts or [fact])[0].name])
    ]


def _literals(formula: Formula, true: bool) -> Iterator[Formula]:
    """Those that the formula states outright."""
    if formula.operator == ATOM:
        yield formula if true else negated(formula)
    elif formula.operator in ((NOT, AND) if true else (NOT, OR, IF)):
        for place, part in enumerate(formula.parts):
            yield from _literals(part, true != (formula.operator in (NOT, IF) and place == 0))
