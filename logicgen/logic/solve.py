"""Decide and certify one problem."""

import numbers
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import UsageError
from .batch import from_problems, renumbered
from .certify import certify
from .formulas.batch import from_trees
from .formulas.certify import certify as certify_formulas
from .formulas.syntax import parse_problem, places_of
from .formulas.tree import Formula
from .formulas.verdict import MOST_WORK, NOT_MINIMAL, find_verdict
from .glucose import NO_DEADLINE, Deadline
from .lrat import add_hints


@dataclass(frozen=True)
class Solution:
    """The answer to one problem. Each field means what the column of that name does.

    Formulas have no `kind` or `depth`, and their `countermodel` is `countermodel_atoms`.
    """

    entailed: bool
    verdict: str
    kind: str | None
    depth: int | None
    core: list[int]
    proof: list[Any]
    countermodel: list[Any]
    individuals: list[str] = field(default_factory=list)
    countermodel_atoms: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    """A sentence for each question that the search left open. If it is not known whether the
    premises contradict the hypothesis, the verdict is "not entailed"."""

    @property
    def core_is_minimal(self) -> bool:
        """False if some premise in the core is not known to be needed."""
        return NOT_MINIMAL not in self.caveats


def start_clock(timeout: float | Deadline | None, *, formulas: bool = True) -> Deadline:
    """The deadline that `timeout` sets, counted from when the compiled code has been loaded."""
    if timeout is None or isinstance(timeout, Deadline):
        return timeout or NO_DEADLINE
    if isinstance(timeout, bool) or not (isinstance(timeout, numbers.Real) and timeout > 0):
        raise UsageError(f"timeout is {timeout!r}. Pass a positive number of seconds, or None.")
    solve(["p"], "p") if formulas else solve([], [])
    add_hints({0: [1], 1: [-1]}, [[]], 2, NO_DEADLINE)
    return Deadline(timeout, time.monotonic())


def solve(
    premises: Iterable[Iterable[int]] | Iterable[str],
    hypothesis: Iterable[int] | str,
    *,
    timeout: float | Deadline | None = None,
) -> Solution:
    """Decide whether the premises entail the hypothesis, with a certificate either way.

    Clauses are lists of DIMACS literals: `[-1, 2]` is "not atom 1, or atom 2". The empty clause
    is false, so an empty hypothesis asks whether the premises are inconsistent. First-order
    formulas are strings: `solve(["∀x (baker(x) → tall(x))", "baker(dana)"], "tall(dana)")`.
    After `timeout` seconds, not counting compilation on first use, a `TimeoutError` is raised.
    Without one, the search that equality, counting and ∃ inside ∀ need has a fixed limit on its
    work, and raises the same error there.
    """
    deadline = start_clock(timeout, formulas=isinstance(hypothesis, str))
    if isinstance(hypothesis, str):
        texts = [*_items(premises, "premises", '["p → q", "p"]'), hypothesis]
        for place, text in zip(places_of(len(texts) - 1), texts, strict=True):
            if not isinstance(text, str):
                raise UsageError(f"{place} is {text!r}. Pass formulas only, or clauses only.")
        return solve_formulas(parse_problem(texts, watch=deadline.watch), deadline)
    clauses = [
        _clause(clause, f"Premise {number}")
        for number, clause in enumerate(_items(premises, "premises", "[[1], [-1, 2]]"))
    ]
    clauses, goal, back = renumbered(clauses, _clause(hypothesis, "The hypothesis"))
    (row,) = certify(from_problems([(clauses, goal)]), deadline).to_pylist()
    for step in row["proof"]:
        step["clause"] = [back[literal] for literal in step["clause"]]
    row["countermodel"] = [back[literal] for literal in row["countermodel"]]
    return Solution(entailed=bool(row.pop("label")), **row)


def solve_formulas(problem: Sequence[Formula], timeout: float | Deadline | None = None) -> Solution:
    """`solve`, for the premises and then the hypothesis as `check_problem` gives them."""
    deadline = start_clock(timeout)
    if (batch := from_trees([deadline.watch(problem)])).needs_search[0]:
        row, caveats = find_verdict(problem, MOST_WORK, deadline, patient=True)
        row["caveats"] = caveats
    else:
        (row,) = certify_formulas(batch, deadline).to_pylist()
    return Solution(
        bool(row.pop("label")), kind=None, depth=None, countermodel=row["countermodel_atoms"], **row
    )


def _items(value: Any, name: str, example: str) -> list[Any]:
    if isinstance(value, str | bytes | bytearray | Mapping) or not isinstance(value, Iterable):
        raise UsageError(f"{name} is {value!r}. Pass a list, such as {example}.")
    return list(value)


def _clause(value: Any, name: str) -> list[int]:
    literals = _items(value, name, "[-1, 2]")
    for literal in literals:
        if isinstance(literal, bool) or not isinstance(literal, numbers.Integral) or literal == 0:
            raise UsageError(
                f"{name} holds {literal!r}, which is no literal. Use whole numbers other than 0, "
                "and leave out the 0 that ends a DIMACS line."
            )
    return [int(literal) for literal in literals]
