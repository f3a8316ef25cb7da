"""The verdict and the certificate of one problem that needs the search."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

from ..glucose import NO_DEADLINE, Deadline, SolverTimeout, UndecidedError
from .search import Search, settle
from .tree import Formula, negated

MOST_WORK = 4_000_000
"""For the label. The rest of the verdict gets a quarter as much, and the core half."""
NOT_MINIMAL = "The search ended before it could show that each premise in the core is needed."
_MAY_BE_INCONSISTENT = (
    "The hypothesis follows, but the search ended before it could tell whether the premises can "
    "all be true."
)
_MAY_BE_CONTRADICTED = (
    "The hypothesis does not follow, but the search ended before it could tell whether it is "
    "contradicted or undetermined."
)


def find_verdict(
    problem: Sequence[Formula], most: int, deadline: Deadline = NO_DEADLINE, patient: bool = False
) -> tuple[dict[str, Any], list[str]]:
    """The problem's columns, and a sentence for each question that stays open.

    If `patient`, a deadline replaces the limit on the work for the label.
    """
    *premises, hypothesis = problem
    given = [*premises, negated(hypothesis)]
    found = settle(given, math.inf if patient and deadline.left < math.inf else most, deadline)
    if found.satisfiable is None:
        raise UndecidedError(
            "The problem was not decided: the search found neither a proof nor a finite "
            "countermodel within its limit. Pass a timeout to search for that long instead, but "
            "note that some problems have only infinite countermodels."
        )
    if found.satisfiable:
        possible = _attempt(problem, most / 4, deadline)
        verdict = {True: "undetermined", False: "contradicted", None: "not entailed"}[possible]
        row = {"label": 0, "verdict": verdict, "core": [], "proof": []}
        row["individuals"] = list(found.model.individuals)
        row["countermodel_atoms"] = sorted(map(str, found.model.atoms))
        return row, [_MAY_BE_CONTRADICTED] * (possible is None)
    row = {"label": 1, "countermodel_atoms": [], **_certificate(found, len(premises))}
    is_consistent = len(premises) in found.used and _attempt(premises, most / 4, deadline)
    row["verdict"] = "inconsistent" if is_consistent is False else "entailed"
    caveats = [_MAY_BE_INCONSISTENT] * (is_consistent is None)
    try:
        smaller, is_minimal = _cut_core(given, found, most / 4, deadline)
        row |= _certificate(smaller, len(premises)) if smaller is not found else {}
    except SolverTimeout:
        is_minimal = False
    return row, caveats + [NOT_MINIMAL] * (not is_minimal)


def _attempt(formulas: Sequence[Formula], most: float, deadline: Deadline) -> bool | None:
    """Whether the formulas have a model, or None if work or time ran out."""
    with contextlib.suppress(SolverTimeout):
        return settle(formulas, most, deadline).satisfiable
    return None


def _cut_core(
    given: list[Formula], found: Search, most: float, deadline: Deadline
) -> tuple[Search, bool]:
    """From last to first, drop each premise that the refutation can do without.

    Return the last refutation, and whether each premise that it uses is known to be needed.
    """
    doubtful, left = set(), 2 * most
    for place in reversed(range(len(given) - 1)):
        if place in found.used and left <= 0:
            return found, False
        if place in found.used:
            kept = set(found.used) - {place} | {len(given) - 1}
            trial = settle(given, min(most, left), deadline, kept)
            left -= trial.work
            if trial.satisfiable is False:
                found = trial
            elif trial.satisfiable is None:
                doubtful.add(place)
    return found, doubtful.isdisjoint(found.used)


def _certificate(refutation: Search, premises: int) -> dict[str, Any]:
    steps, individuals = refutation.proof()
    proof = [{"clause": list(map(str, step.clause)), "uses": step.uses} for step in steps]
    core = [place for place in refutation.used if place < premises]
    return {"core": core, "proof": proof, "individuals": individuals}
