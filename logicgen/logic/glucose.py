"""python-sat, for the problems that outgrow the small search.

Cores and models follow the same rules as there, so a row does not show which of them decided it.
"""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pysat.solvers import Glucose4

from ..errors import LogicgenError
from .batch import Clause

_CONFLICTS_AT_A_TIME = 2000


class SolverTimeout(LogicgenError, TimeoutError):
    """The time allowed for one problem ran out."""


class UndecidedError(SolverTimeout):
    """The search for a proof and the search for a countermodel both reached their limit."""


@dataclass(frozen=True)
class Deadline:
    seconds: float = math.inf
    start: float = 0.0

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return self.start + self.seconds - time.monotonic()

    def check(self) -> None:
        if self.left < 0:
            raise SolverTimeout(
                f"The problem was not solved and certified in {self.seconds:g} s. "
                "Pass a larger timeout, or none."
            )


NO_DEADLINE = Deadline()


def _solve(solver: Glucose4, assumptions: Sequence[int], deadline: Deadline) -> bool:
    """Solve in slices, between which the deadline and Ctrl-C take effect."""
    answer = None
    while answer is None:
        deadline.check()
        solver.conf_budget(_CONFLICTS_AT_A_TIME)
        answer = solver.solve_limited(assumptions, expect_interrupt=True)
    return answer


def _solver_with(clauses: Iterable[Clause], *, with_proof: bool = False) -> Glucose4:
    solver = Glucose4(with_proof=with_proof)
    for clause in clauses:
        solver.add_clause(clause)
    return solver


def satisfiable(clauses: Iterable[Clause], deadline: Deadline) -> bool:
    with _solver_with(clauses) as solver:
        return _solve(solver, (), deadline)


def refute(clauses: Iterable[Clause]) -> tuple[bool, int]:
    """Whether the clauses have no model, and how many literals were propagated to find out."""
    with _solver_with(clauses) as solver:
        return not _solve(solver, (), Deadline()), solver.accum_stats()["propagations"]


def least_model(clauses: Sequence[Clause], atoms: int, deadline: Deadline) -> list[int] | None:
    """The first model of atoms 1 to `atoms`, with false before true. None if there is no model."""
    with _solver_with(clauses) as solver:
        if not _solve(solver, (), deadline):
            return None
        true, model = set(solver.get_model()), []
        for atom in range(1, atoms + 1):
            if atom in true and _solve(solver, [-atom], deadline):
                true = set(solver.get_model())
            model.append(atom if atom in true else -atom)
            solver.add_clause(model[-1:])
        return model


def cut_core(
    premises: Mapping[int, Iterable[Clause]],
    denial: Iterable[Clause],
    atoms: int,
    deadline: Deadline,
) -> list[int]:
    """From last to first, drop each premise without which the rest still refute the denial."""
    switches = {atoms + 1 + i: number for i, number in enumerate(sorted(premises))}
    switched = [[*clause, -switch] for switch, n in switches.items() for clause in premises[n]]
    with _solver_with([*switched, *denial]) as solver:
        undecided, used, core = list(switches), set(switches), []
        while undecided:
            switch = undecided.pop()
            needed = switch in used and _solve(solver, [*undecided, -switch], deadline)
            if needed:
                core.append(switches[switch])
            elif switch in used:
                used = set(solver.get_core() or ())
            solver.add_clause([switch if needed else -switch])
    return core[::-1]


def lemmas(clauses: Sequence[Clause], deadline: Deadline) -> list[list[int]]:
    """A refutation without hints: clauses that each follow by propagation, the last one empty."""
    with _solver_with(clauses, with_proof=True) as solver:
        if _solve(solver, (), deadline):
            raise LogicgenError("python-sat found a model of a core. Please report this as a bug.")
        lines = solver.get_proof() or ()
    learnt = ([int(word) for word in line.split()[:-1]] for line in lines if line[:1] != "d")
    return [*filter(None, learnt), []]
