"""Worlds in which the premises hold. They are what a dead end and an example rest on."""

from collections.abc import Collection, Sequence
from itertools import combinations

from ..logic import glucose
from ..logic.formulas.instances import Situation
from ..logic.formulas.search import settle
from ..logic.formulas.tree import Formula, equal, negated
from ..logic.formulas.verdict import MOST_WORK
from .ground import StuckError
from .scope import Scope


def world_of(scope: Scope, *literals: int) -> Situation | None:
    """A world of the scope in which the literals hold too, or None if there is none."""
    ground, known = scope.ground, scope.known
    if scope.conflict is not None or any(-each in known for each in literals):
        return None
    lines = _at_stake(scope, literals)
    atoms = sorted({abs(each) for line in lines for each in line})
    places = {sign * atom: sign * place for place, atom in enumerate(atoms, 1) for sign in (1, -1)}
    clauses = [[places[each] for each in line] for line in lines]
    if (model := glucose.least_model(clauses, len(atoms), ground.deadline)) is None:
        return None
    chosen = {atom for atom, value in zip(atoms, model, strict=True) if value > 0}
    true = chosen.union(each for each in known if each > 0)
    claims = {n for n in ground.operators if scope.holding[n] or scope.holding[-n]}
    world = Situation(tuple(scope.individuals), frozenset(map(ground.atom, true - claims)))
    world = world.closed() if ground.has_identity else world
    # The lines do not say all that a claim means, so the world may have one wrong.
    if all(world.holds(ground.formula(claim)) == (claim in true) for claim in claims):
        return world
    return _searched(scope, literals)


def _at_stake(scope: Scope, literals: Sequence[int]) -> list[list[int]]:
    """The open lines, less those that stay true as long as no atom is made true without need."""
    clauses, lines = scope.ground.clauses, [[each] for each in literals]
    safe = {n for n in scope.holding if n < 0 and -n not in scope.known and -n not in literals}
    safe.update(scope.known)
    unread, done = scope.open_lines(), set[int]()
    for line in unread:
        if safe.isdisjoint(clauses[line]) and line not in done:
            done.add(line)
            lines.append(scope.rest(line))
            for atom in (each for each in lines[-1] if -each in safe):
                safe.remove(-atom)
                unread += scope.holding[-atom]
    return lines


def _searched(scope: Scope, literals: Sequence[int]) -> Situation | None:
    """If it can, the world keeps the individuals of the scope apart."""
    ground = scope.ground
    given = [*ground.premises.values(), *map(ground.formula, (*scope.assumed, *literals))]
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
    """The world less each individual whom the formulas can do without."""
    for name in reversed(world.individuals):
        if name not in kept and world.individuals[1:]:
            rest = tuple(each for each in world.individuals if each != name)
            less = Situation(
                rest, frozenset(each for each in world.atoms if name not in each.terms)
            )
            world = less if all(map(less.holds, formulas)) else world
    return world
