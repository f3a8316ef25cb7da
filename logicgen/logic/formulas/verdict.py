"""The verdict and the certificate of one problem that needs the search."""

import contextlib
import math
import time
from collections.abc import Sequence
from typing import Any

from ..glucose import NO_DEADLINE, Deadline, SolverTimeout, UndecidedError
from ..kernel.search import UNDECIDED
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
    # The other questions leave half of the time for the proof and for whatever the caller does.
    sooner = Deadline(deadline.left / 2, time.monotonic())
    if found.satisfiable:
        possible = _attempt(problem, most / 4, sooner)
        verdict = {True: "undetermined", False: "contradicted", None: "not entailed"}[possible]
        row = {"label": 0, "verdict": verdict, "core": [], "proof": []}
        row["individuals"] = list(found.model.individuals)
        row["countermodel_atoms"] = sorted(map(str, found.model.atoms))
        return row, [_MAY_BE_CONTRADICTED] * (possible is None)
    is_consistent = len(premises) in found.used and _attempt(premises, most / 4, sooner)
    found, is_minimal = _cut_core(given, found, most / 2, sooner)
    steps, individuals = found.proof(deadline)
    # Cutting the core may have shown that the premises clash without the denial.
    is_consistent = len(premises) in found.used and is_consistent
    row = {
        "label": 1,
        "verdict": "inconsistent" if is_consistent is False else "entailed",
        "core": [place for place in found.used if place < len(premises)],
        "proof": [{"clause": list(map(str, step.clause)), "uses": step.uses} for step in steps],
        "individuals": individuals,
        "countermodel_atoms": [],
    }
    return row, [_MAY_BE_INCONSISTENT] * (is_consistent is None) + [NOT_MINIMAL] * (not is_minimal)


def find_bare_verdict(problem: Sequence[Formula], most: int) -> int:
    """The verdict's place in VERDICTS, or UNDECIDED. It seeks no core and no proof."""
    *premises, hypothesis = problem
    can_fail = settle([*premises, negated(hypothesis)], most).satisfiable
    possible = settle(problem if can_fail else premises, most / 4).satisfiable
    return UNDECIDED if None in (can_fail, possible) else 2 * (not can_fail) + (not possible)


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
    denial, needed, left = len(given) - 1, set[int](), most
    with contextlib.suppress(SolverTimeout):
        for place in reversed(range(denial)):
            if left > 0 and place in found.used:
                kept = {*found.used, denial} - {place}
                trial = settle(given, min(most / 2, left), deadline, kept)
                left -= trial.work
                found = trial if trial.satisfiable is False else found
                needed |= {place} if trial.satisfiable else set()
    return found, set(found.used) <= needed | {denial}
