"""Asks python-sat which formulas can be true together, with the checker's own grounding.

It looks for a model among a few individuals, and then among more. It shares no code with
`logicgen.logic`, and unlike the search there it does not let a model guide it.
"""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from pysat.solvers import Minisat22

from .entailment_checks import has_model
from .formula_shapes import Formula, formula_of, named_in
from .formula_trees import Tree, unsigned
from .formula_worlds import EQUALS, MOST_WORK, CannotTellError, Grounder, Grounding, World

# The limits for formulas that are not plain, where no search is sure to end.
_MOST_WORK, _MOST_CONFLICTS, _MOST_SPARE, _MOST_ROUNDS = 200_000, 20_000, 32, 9
_NO_LIMIT = -1


class _Solver:
    """Decides formulas over some number of individuals. It grounds each formula once."""

    def __init__(self, named: list[str], size: int) -> None:
        self.world, self._sat, self._named = World(named, size), Minisat22(), named
        self.added = 0
        """How many formulas have clauses here, those that are no longer asked about included."""
        self._switches: dict[Formula, int] = {}
        self._lawful = 0
        """So many of the world's predicates have their laws of identity."""

    def rename(self, named: list[str]) -> None:
        """Give places to these names. A formula that names anyone else must be grounded again."""
        if named != self._named:
            gone, switches = self.world.places.keys() - named, self._switches.items()
            self._named, self.world.places = named, self.places_for(named)
            if gone:
                self._switches = {each: on for each, on in switches if gone.isdisjoint(each.names)}

    def places_for(self, names: Sequence[str]) -> dict[str, int]:
        """Those who have a place keep it, and the others take what is left."""
        kept = {name: place for name, place in self.world.places.items() if name in names}
        free = (place for place in range(self.world.size) if place not in kept.values())
        return {name: kept[name] if name in kept else next(free) for name in names}

    def switches(self, formulas: Iterable[Formula], most: int = MOST_WORK) -> list[int]:
        """For each formula, a literal that makes it hold."""
        known = self._switches.get
        return [known(formula) or self._add(formula, most) for formula in formulas]

    def _add(self, formula: Formula, most: int) -> int:
        grounding = self.world.grounding(formula, most)
        if unsigned(formula.shape.tree)[0] == "atom":  # A literal is its own switch.
            _, switch = self.world.literals(grounding, formula.names, 0)
        else:
            switch = self.switch_for(grounding, formula.names)
        self._switches[formula] = switch
        return switch

    def switch_for(self, grounding: Grounding, names: Sequence[str]) -> int:
        switch, self.added = self.world.new_number(), self.added + 1
        literals, add = self.world.literals(grounding, names, -switch), self._sat.add_clause
        for clause in grounding.clauses:
            add(literals[clause])
        return switch

    def solve(self, literals: list[int], conflicts: int) -> bool | None:
        """Whether the literals can all be true, or None if that takes more conflicts."""
        self._sat.conf_budget(conflicts)
        return has_model(self._sat, literals)

    def add_identity(self) -> None:
        """Give = its meaning, if any formula has needed it."""
        if EQUALS in self.world.numbers:
            for predicate in list(self.world.numbers)[self._lawful :]:
                self._sat.append_formula(self.world.identity_laws(predicate, _MOST_WORK))
                self._lawful += 1

    def clash(self, formulas: Sequence[Formula], switches: list[int]) -> list[Formula]:
        """After `solve` has said no, those of the formulas that it needed to say so."""
        by_switch = dict(zip(switches, formulas, strict=True))
        return [by_switch[switch] for switch in self._sat.get_core()]


class Solvers:
    """Solvers by their number of individuals, kept for as long as problems share their formulas."""

    def __init__(self) -> None:
        self.by_size: dict[int, _Solver] = {}
        self._last: set[Formula] = set()

    def turn_to(self, formulas: Collection[Formula]) -> None:
        """Clauses that are switched off still take time, so start afresh if most would be."""
        last, self._last = self._last, set(formulas)
        added = max([solver.added for solver in self.by_size.values()], default=0)
        if 2 * len(last & self._last) < len(self._last) or added > 2 * len(formulas) + 50:
            self.by_size.clear()


class FormulaJudge:
    """Says which selections of some formulas can all be true.

    If they are not plain, or are far too large, it may raise CannotTellError. `size` is a guess at
    the number of individuals that a model needs. Neither it nor `solvers` changes an answer.
    """

    def __init__(
        self, lines: Sequence[Tree | Formula], solvers: Solvers | None = None, size: int = 1
    ) -> None:
        self.formulas = [line if isinstance(line, Formula) else formula_of(line) for line in lines]
        self.named, self.is_plain = named_in(self.formulas), _are_plain(self.formulas)
        solvers = solvers or Solvers()
        solvers.turn_to(self.formulas)
        self._solvers, self._size = solvers.by_size, max(size, len(self.named))

    def _solver(self, size: int) -> _Solver:
        if size not in self._solvers:
            self._solvers[size] = _Solver(self.named, size)
        self._solvers[size].rename(self.named)
        return self._solvers[size]

    def satisfiable(self, selection: Iterable[int]) -> bool:
        """Whether the formulas at these positions can all be true."""
        formulas = list(map(self.formulas.__getitem__, selection))
        return self._decide(formulas) if self.is_plain else self.can_hold(formulas)

    def can_hold(self, formulas: Sequence[Formula]) -> bool:
        """As `satisfiable`, for any formulas that name no further individuals."""
        return self._decide(formulas) if _are_plain(formulas) else self._search(formulas)

    def _decide(self, formulas: Sequence[Formula]) -> bool:
        """Try the guessed size first. A world that is too small may take very long to refute."""
        solver = self._solver(size := self._size)
        found = solver.solve(switches := solver.switches(formulas), _MOST_CONFLICTS)
        if found or (found is False and _suffices(size, solver.clash(formulas, switches))):
            return found
        solver = self._solver(max(size, _enough(formulas)))
        return bool(solver.solve(solver.switches(formulas), _NO_LIMIT))

    def _search(self, formulas: Sequence[Formula]) -> bool:
        """Try ever larger worlds. Where one has no model, try to refute the formulas that clash."""
        size = least = len(self.named) or 1
        endless = _are_endless(formulas)
        most = least + _MOST_SPARE if endless else max(least, _enough(formulas))
        attempts: dict[frozenset[Formula], Iterator[bool]] = {}
        with contextlib.suppress(CannotTellError):
            while True:
                solver = self._solver(size)
                switches = solver.switches(formulas, _MOST_WORK)
                solver.add_identity()
                if found := solver.solve(switches, _MOST_CONFLICTS):
                    return True
                clash = formulas if found is None else solver.clash(formulas, switches)
                if found is False and _suffices(size, clash):
                    return False
                if next(attempts.setdefault(frozenset(clash), _refutations(clash)), False):
                    return False
                if size == most:
                    break
                size = min(most, size + max(1, (size - least) // 2))
        if any(attempts.get(frozenset(formulas)) or _refutations(formulas)):
            return False
        raise CannotTellError("The checker's search found neither a model nor a refutation.")

    def has_world(self, formulas: Sequence[Formula]) -> bool:
        """Whether a finite model is found in which no two names are the same individual."""
        with contextlib.suppress(CannotTellError):
            for size in range(len(self.named) or 1, len(self.named) + _MOST_SPARE):
                solver = self._solver(size)
                switches = solver.switches(formulas, _MOST_WORK)
                equations = solver.world.numbers.get(EQUALS, {}).items()
                apart = [number if a == b else -number for (a, b), number in equations]
                if solver.solve([*apart, *switches], 10 * _MOST_CONFLICTS):
                    return True
        return False

    def is_model(self, formulas: Sequence[Formula], true: set[Tree], domain: Sequence[str]) -> bool:
        """Whether the formulas hold in a world of just these individuals and just these atoms.

        The world needs room for all whom the judge's own formulas name, under any name.
        """
        missing = set(self.named).difference(domain)
        if len(domain) < max(1, len(self.named)) or (missing and missing & {*named_in(formulas)}):
            return False
        solver = self._solver(len(domain))
        switches, numbers = solver.switches(formulas), solver.world.numbers
        places = solver.places_for(domain)
        values = {n: -n for block in numbers.values() for n in block.values()}
        for atom in true:
            block = numbers.get((atom[1], len(atom) - 2))
            if block and (number := block.get(tuple(map(places.__getitem__, atom[2:])))):
                values[number] = number
        return bool(solver.solve([*values.values(), *switches], _NO_LIMIT))


def _are_plain(formulas: Iterable[Formula]) -> bool:
    return all(shape.is_plain for shape, _ in formulas)


def _are_endless(formulas: Iterable[Formula]) -> bool:
    return any(shape.witnesses.are_endless for shape, _ in formulas)


def _enough(formulas: Sequence[Formula]) -> int:
    return len(named_in(formulas)) + sum([shape.witnesses.number for shape, _ in formulas])


def _suffices(size: int, formulas: Sequence[Formula]) -> bool:
    """Formulas that have any model have one with just their names and their witnesses."""
    return _enough(formulas) <= size and not _are_endless(formulas)


def _refutations(formulas: Sequence[Formula]) -> Iterator[bool]:
    """Whether their instances clash, round by round. Each round's witnesses join the next."""
    shape, names = formula_of(("∧", *sorted((each.tree() for each in formulas), key=str)))
    size = least = len(shape.named) or 1
    witnesses: dict[Tree, int] = defaultdict(itertools.count(least).__next__)
    with contextlib.suppress(CannotTellError):
        for _ in range(_MOST_ROUNDS if shape.witnesses.are_endless else 0):
            grounder = Grounder(size, _MOST_WORK, witnesses)
            grounding = grounder.ground(shape, tuple(range(len(shape.named))))
            solver = _Solver([], size := least + len(witnesses))
            switch = solver.switch_for(grounding, names)
            solver.add_identity()
            if (found := solver.solve([switch], _MOST_CONFLICTS)) is None:
                return
            yield not found
