"""Asks python-sat which formulas can be true together, with the checker's own grounding."""

import functools
from collections.abc import Collection, Iterable, Sequence

from pysat.solvers import Minisat22

from .formula_shapes import Formula, Shape, World, formula_of, named_in
from .formula_trees import Tree


@functools.lru_cache(maxsize=1 << 14)
def witnesses_for(tree: Tree, true: bool = True, inside: bool = False) -> set[tuple[int, ...]]:
    """The path to each ∃, once negations are pushed inward. ValueError if one is inside a ∀."""
    operator = tree[0]
    if operator == "atom":
        return set()
    if operator in "∀∃":
        universal = true == (operator == "∀")
        if inside and not universal:
            raise ValueError("a formula has an ∃ inside a ∀")
        inner = {(0, *path) for path in witnesses_for(tree[2], true, inside or universal)}
        return inner if universal else {(), *inner}
    return {
        (place, *path)
        for place, part in enumerate(tree[1:])
        for sign in (
            (True, False) if operator in "⊕↔" else [true != (operator in "¬→" and not place)]
        )
        for path in witnesses_for(part, sign, inside)
    }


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

    Formulas that have any model have one with an individual for each name and for each ∃. A
    `solver` that is passed in must have so many for each selection that will be asked about.
    """

    def __init__(self, lines: Sequence[Tree | Formula], solver: Solver | None = None) -> None:
        formulas = as_formulas(lines)
        if solver is None:
            named = named_in(formulas)
            witnesses = sum(witness_count(formula.shape) for formula in formulas)
            solver = Solver(padded(named, len(named) + witnesses))
        self._solver, self._switches = solver, solver.switches(formulas)

    def satisfiable(self, selection: Iterable[int]) -> bool:
        return self._solver.satisfiable([self._switches[number] for number in selection])


def as_formulas(lines: Iterable[Tree | Formula]) -> list[Formula]:
    return [line if isinstance(line, Formula) else formula_of(line) for line in lines]
