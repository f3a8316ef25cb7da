"""Worlds in which the premises hold. They are what a dead end and an example rest on."""

from collections.abc import Collection, Iterator, Sequence, Set
from itertools import combinations
from typing import Any, cast

from ..logic import glucose
from ..logic.formulas.instances import Situation
from ..logic.formulas.search import settle
from ..logic.formulas.tree import NOT, SOME, Formula, equal, negated
from ..logic.formulas.verdict import MOST_WORK
from . import kernel
from .ground import Ground, StuckError, ints
from .scope import Scope


class Atoms(Set[Formula]):
    """Numbered literals as a set of formulas, which are made only if they are all asked for."""

    def __init__(self, ground: Ground, numbers: Collection[int]) -> None:
        self._ground, self.numbers = ground, numbers

    def __contains__(self, literal: Any) -> bool:
        if literal[0] == NOT:
            return -self._ground.find(*literal[3][0][1:3]) in self.numbers
        return self._ground.find(literal[1], literal[2]) in self.numbers

    def __iter__(self) -> Iterator[Formula]:
        return map(self._ground.atom, self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)


def world_of(scope: Scope, *literals: int) -> Situation | None:
    """A world of the scope in which the literals hold too, or None if there is none."""
    if literals not in scope.worlds:
        scope.worlds[literals] = _world_of(scope, literals)
    return scope.worlds[literals]


def _world_of(scope: Scope, literals: Sequence[int]) -> Situation | None:
    if scope.conflict is not None or any(-each in scope.known for each in literals):
        return None
    if (true := _least_model(scope, literals)) is None:
        return None
    ground, holding = scope.ground, scope.lines.holding
    atoms = Atoms(ground, true - ground.operators.keys())
    world = Situation(tuple(scope.individuals), cast("frozenset[Formula]", atoms))
    world = world.closed() if ground.has_identity else world
    # The lines say all that a claim means, unless it counts or is an ∃ that is true.
    for claim, operator in list(ground.operators.items()):
        is_doubtful = claim in true if operator == SOME else ground.is_count(claim)
        if is_doubtful and (holding(claim) or holding(-claim)):
            if operator == SOME and scope.has_example(claim):
                continue
            if world.holds(ground.formula(claim)) != (claim in true):
                return _searched(scope, literals)
    return world


def holds(world: Situation, ground: Ground, literal: int) -> bool:
    if isinstance(world.atoms, Atoms) and not ground.is_claim(literal):
        return (abs(literal) in world.atoms.numbers) == (literal > 0)
    return world.holds(ground.formula(literal))


def _least_model(scope: Scope, literals: Sequence[int]) -> set[int] | None:
    """The true atoms of the first model of the lines, with false before true."""
    ground, table, count = scope.ground, scope.lines.table, len(scope.lines.owners)
    values, _, _, conflict = kernel.propagate(
        table, scope.values, ground.atoms, ints(literals), count
    )
    if conflict != kernel.NONE:
        return None
    outcome, values = kernel.least_model(table, values)
    if outcome != kernel.UNDECIDED:
        return set((values > 0).nonzero()[0].data) if outcome == kernel.SATISFIED else None
    lines = dict.fromkeys(scope.open_cells()[:, 0].tolist())
    clauses = [*map(scope.rest, lines), *([n] for n in (*scope.known, *literals))]
    model = glucose.least_model(clauses, ground.atoms, ground.deadline)
    return None if model is None else {each for each in model if each > 0}


def _searched(scope: Scope, literals: Sequence[int]) -> Situation | None:
    """If it can, the world keeps the individuals of the scope apart."""
    ground = scope.ground
    given = [each.formula for each in ground.premises.values()]
    given += map(ground.formula, (*scope.assumed, *literals))
    given += [equal(name, name) for name in scope.individuals]
    pairs = combinations(scope.individuals if ground.has_identity else (), 2)
    apart = [
        negated(equal(a, b)) for a, b in pairs if ground.number(equal(a, b)) not in scope.known
    ]
    if apart and (found := settle([*given, *apart], MOST_WORK / 100, ground.deadline)).satisfiable:
        return found.model
    if (found := settle(given, MOST_WORK / 4, ground.deadline)).satisfiable is None:
        raise StuckError
    return found.model if found.satisfiable else None


def smallest(world: Situation, formulas: Sequence[Formula], kept: Collection[str]) -> Situation:
    """The world less each individual whom the formulas can do without. It keeps their atoms."""
    for name in reversed(world.individuals):
        if name not in kept and world.individuals[1:]:
            less = Situation(tuple([n for n in world.individuals if n != name]), world.atoms)
            world = less if all(map(less.holds, formulas)) else world
    return world
