"""python-sat, for the problems that outgrow the small search.

Cores and models follow the same rules as there, so a row does not show which of them decided it.
"""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pysat.solvers import Glucose4

from ..errors import LogicgenError
from .batch import Clause

_CONFLICTS_AT_A_TIME = 2000
_Item = TypeVar("_Item")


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

    def watch(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """The items, for as long as there is time."""
        for number, item in enumerate(items):
            if not number % 100:
                self.check()
            yield item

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


def _solver_with(
    clauses: Iterable[Clause], deadline: Deadline, *, with_proof: bool = False
) -> Glucose4:
    solver = Glucose4(with_proof=with_proof)
    for clause in deadline.watch(clauses):
        solver.add_clause(clause)
    return solver


def satisfiable(clauses: Iterable[Clause], deadline: Deadline) -> bool:
    with _solver_with(clauses, deadline) as solver:
        return _solve(solver, (), deadline)


def refute(clauses: Iterable[Clause]) -> tuple[bool, int]:
    """Whether the clauses have no model, and how many literals were propagated to find out."""
    with _solver_with(clauses, NO_DEADLINE) as solver:
        return not _solve(solver, (), Deadline()), solver.accum_stats()["propagations"]


def least_model(clauses: Sequence[Clause], atoms: int, deadline: Deadline) -> list[int] | None:
    """The first model of atoms 1 to `atoms`, with false before true. None if there is no model."""
    with _solver_with(clauses, deadline) as solver:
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
    groups = {switch: list(premises[n]) for switch, n in switches.items()} | {0: list(denial)}
    switched = ([*clause, -switch] for switch in switches for clause in groups[switch])
    with _solver_with(itertools.chain(switched, groups[0]), deadline) as solver:
        undecided, used, core = list(switches), set(switches), []
        rotation = _Rotation(groups, deadline)
        while undecided:
            switch = undecided.pop()
            if switch in used and switch not in rotation.needed:
                if _solve(solver, [*undecided, -switch], deadline):
                    rotation.follow(switch, set(solver.get_model()))
                else:
                    used = set(solver.get_core() or ())
            if switch in rotation.needed:
                core.append(switches[switch])
            else:
                rotation.dropped.add(switch)
            solver.add_clause([switch if switch in rotation.needed else -switch])
    return core[::-1]


class _Rotation:
    """Model rotation (Marques-Silva and Lynce), which spares a chain of rules a search for each.

    A model that violates only one group of clauses shows that the group is needed. If flipping
    some atoms mends that group and violates only one other, then that one is needed too.
    """

    def __init__(self, groups: Mapping[int, Sequence[Clause]], deadline: Deadline) -> None:
        self.needed, self.dropped, self._groups, self._deadline = {0}, set[int](), groups, deadline
        self._holders: dict[int, list[tuple[int, Clause]]] = defaultdict(list)
        for group, clauses in groups.items():
            for clause in deadline.watch(clauses):
                for literal in clause:
                    self._holders[literal].append((group, clause))

    def follow(self, group: int, true: set[int]) -> None:
        """Mark the group, which alone the `true` literals violate, and all that it leads to."""
        tasks: list[tuple[set[int], bool]] = []

        def mark(group: int, false: list[Clause]) -> None:
            self.needed.add(group)
            tasks.extend((set(flips), True) for flips in zip(*false, strict=False))

        mark(group, [clause for clause in self._groups[group] if true.isdisjoint(clause)])
        while tasks:
            self._deadline.check()
            flips, is_forward = tasks.pop()
            denials = {-literal for literal in flips}
            if not denials.isdisjoint(flips):
                continue
            true -= denials
            true |= flips
            if is_forward:
                tasks.append((denials, False))
                held = (holder for literal in denials for holder in self._holders[literal])
                false = [(g, c) for g, c in held if g not in self.dropped and true.isdisjoint(c)]
                if len(others := {g for g, _ in false}) == 1 and others.isdisjoint(self.needed):
                    mark(others.pop(), [clause for _, clause in false])


def lemmas(clauses: Sequence[Clause], deadline: Deadline) -> list[list[int]]:
    """A refutation without hints: clauses that each follow by propagation, the last one empty."""
    # A unit that came early would shorten each clause of a chain, and each would be a lemma.
    clauses = sorted(clauses, key=lambda clause: len(clause) == 1)
    with _solver_with(clauses, deadline, with_proof=True) as solver:
        if _solve(solver, (), deadline):
            raise LogicgenError("python-sat found a model of a core. Please report this as a bug.")
        return lemmas_of(solver)


def lemmas_of(solver: Glucose4) -> list[list[int]]:
    """All that a solver made `with_proof` has learnt, and then the empty clause."""
    lines = solver.get_proof() or ()
    learnt = ([int(word) for word in line.split()[:-1]] for line in lines if line[:1] != "d")
    return [*filter(None, learnt), []]
