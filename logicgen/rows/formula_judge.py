"""Asks python-sat which formulas can be true together, with the checker's own grounding."""

import functools
from collections.abc import Collection, Iterable, Sequence

from pysat.solvers import Minisat22

from .formula_shapes import Formula, Shape, World, formula_of, named_in
from .formula_trees import Tree, counted
from .formula_worlds import is_satisfiable

ENDLESS = -1


@functools.lru_cache(maxsize=1 << 14)
def witnesses_for(tree: Tree, true: bool = True, inside: bool = False) -> set[tuple[int, ...]]:
    """A path for each witness that the formula needs: one for an ∃, and n for "at least n".

    A path ends in ENDLESS if its ∃ lies inside a ∀, so that no number of witnesses need suffice.
    """
    operator, paths = tree[0], set[tuple[int, ...]]()
    if operator == "atom":
        return paths
    if operator[0] in "∀∃":
        for sign, number, body in counted(tree):
            inner = witnesses_for(body, sign == true, inside or sign != true)
            own = {(ENDLESS if inside else 0,)} if sign == true else set()
            copies = range(number if sign == true else 1)
            paths |= {(sign, copy, *path) for copy in copies for path in inner | own}
        return paths
    return {
        (place + 1, *path)
        for place, part in enumerate(tree[1:])
        for sign in (
            (True, False) if operator in "⊕↔" else [true != (operator in "¬→" and not place)]
        )
        for path in witnesses_for(part, sign, inside)
    }


@functools.lru_cache(maxsize=1 << 14)
def is_plain(shape: Shape) -> bool:
    """Whether the formula has no equality, no count, no ⊤ or ⊥, and no ∃ inside a ∀."""

    def is_simple(tree: Tree) -> bool:
        if tree[0] == "atom":
            return bool(tree[1] != "=")
        parts = [part for part in tree[1:] if isinstance(part, tuple)]
        return len(tree[0]) == 1 and bool(parts) and all(map(is_simple, parts))

    return is_simple(shape.tree) and all(path[-1] != ENDLESS for path in witnesses_for(shape.tree))


@functools.lru_cache(maxsize=1 << 14)
def witness_count(shape: Shape) -> int:
    return len(witnesses_for(shape.tree))


def padded(domain: Sequence[str], size: int) -> frozenset[str]:
    """The domain, with spare individuals up to this size."""
    return frozenset([*domain, *(f"?{number}" for number in range(len(domain), max(size, 1)))])


class Solver:
    """Decides formulas over one domain. It grounds each formula once, so rows can share it."""

    def __init__(self, domain: Iterable[str]) -> None:
        self._world, self._solver = World(domain), Minisat22()
        self._switches: dict[Formula, int] = {}

    def switches(self, formulas: Iterable[Formula]) -> list[int]:
        """For each formula, a literal that makes it hold."""
        return [self._switches.get(formula) or self._add(formula) for formula in formulas]

    def satisfiable(self, literals: list[int]) -> bool:
        # `solve` would replace the handler of Ctrl-C with one that crashes other threads.
        return bool(self._solver.solve_limited(literals, expect_interrupt=True))

    def is_model(self, true_atoms: Collection[Tree], formulas: Iterable[Formula]) -> bool:
        """Whether the formulas hold if these atoms are true and all others are false."""
        switches, true = self.switches(formulas), set(map(self._world.atom_of, true_atoms))
        values = [n if atom in true else -n for atom, n in self._world.numbers.items()]
        return self.satisfiable(values + switches)

    def _add(self, formula: Formula) -> int:
        switch = self._world.new_number()
        self._solver.append_formula(self._world.clauses(formula, -switch))
        return self._switches.setdefault(formula, switch)


class FormulaJudge:
    """Says which selections of some formulas, given by their positions, can all be true.

    Plain formulas that have any model have one with an individual for each name and for each ∃. A
    `solver` that is passed in must have so many for each selection that will be asked about.
    About other formulas, `satisfiable` may raise CannotTellError.
    """

    def __init__(self, lines: Sequence[Tree | Formula], solver: Solver | None = None) -> None:
        formulas = as_formulas(lines)
        self.is_plain = all(map(is_plain, [shape for shape, _ in formulas]))
        if not self.is_plain:
            self._trees = [formula.tree() for formula in formulas]
            return
        if solver is None:
            named = named_in(formulas)
            witnesses = sum(witness_count(formula.shape) for formula in formulas)
            solver = Solver(padded(named, len(named) + witnesses))
        self._solver, self._switches = solver, solver.switches(formulas)

    def satisfiable(self, selection: Iterable[int]) -> bool:
        if not self.is_plain:
            trees = [self._trees[number] for number in selection]
            ends = [path[-1] for tree in trees for path in witnesses_for(tree)]
            return is_satisfiable(trees, None if ENDLESS in ends else len(ends))
        return self._solver.satisfiable([self._switches[number] for number in selection])


def as_formulas(lines: Iterable[Tree | Formula]) -> list[Formula]:
    return [line if isinstance(line, Formula) else formula_of(line) for line in lines]
