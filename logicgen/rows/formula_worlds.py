"""The checker's search, for formulas with equality, counting, ⊤, ⊥ or an ∃ inside a ∀.

It grounds everything over a few individuals, and then over more. It shares no code with
`logicgen.logic`, and unlike the search there it does not let a model guide it.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from pysat.solvers import Minisat22

from ..errors import LogicgenError
from .formula_trees import Tree, counted, deny, individuals, put

_MOST_CLAUSES, _MOST_CONFLICTS, _MOST_SPARE = 200_000, 20_000, 32


class CannotTellError(LogicgenError):
    """The checker reached its limit before it found a model or showed that there is none."""


def is_satisfiable(trees: Sequence[Tree], enough: int | None) -> bool:
    """Whether the formulas have a model. If so, one has `enough` unnamed individuals, if given."""
    named, claims = individuals(trees), dict[Tree, int]()
    everyone: list[str] | None = named or ["?"]
    most = _MOST_SPARE if enough is None else enough
    for spare in sorted({min(size, most) for size in (0, 1, 2, 3, 4, 6, 8, 16, most)}):
        domain = [*named, *(f"?{number}" for number in range(spare))] or ["?"]
        found = _Grounding(domain).solve(trees)
        if found or (found is False and spare == enough):
            return found
        if everyone and enough is None:
            instances = _Grounding(everyone, claims)
            if (found := instances.solve(trees)) is False:
                return False
            everyone = instances.everyone if found else None
    raise CannotTellError("The checker's search found neither a model nor a refutation.")


class _Grounding:
    """Each ∀ ranges over the domain. So does each ∃, unless `claims` numbers their witnesses."""

    def __init__(self, domain: list[str], claims: dict[Tree, int] | None = None) -> None:
        self.everyone, self._domain, self._claims = list(domain), domain, claims
        self._new_number, self._solver = itertools.count(1).__next__, Minisat22()
        self._atoms: dict[Tree, int] = defaultdict(self._new_number)
        self._known: dict[Tree, int] = {}
        self._left = _MOST_CLAUSES

    def solve(self, trees: Sequence[Tree]) -> bool | None:
        """Whether the instances have a model, or None if that is too much work."""
        with self._solver as solver:
            try:
                given = list(map(self._literal, trees))
                if any(atom[1] == "=" for atom in self._atoms):
                    self._add_identity()
            except CannotTellError:
                return None
            solver.conf_budget(_MOST_CONFLICTS)
            return solver.solve_limited(given, expect_interrupt=True)  # type: ignore[no-any-return]

    def _add(self, *clause: int) -> None:
        self._left -= 1
        if self._left < 0:
            raise CannotTellError
        self._solver.add_clause(clause)

    def _gate(self, operator: str, literals: Iterable[int]) -> int:
        """A new literal, which implies all of these if the operator is ∧, and else one of them."""
        gate = self._new_number()
        for clause in zip(literals) if operator == "∧" else [literals]:
            self._add(-gate, *clause)
        return gate

    def _literal(self, tree: Tree) -> int:
        """A literal that implies the formula."""
        if tree not in self._known:
            self._known[tree] = self._encode(tree)
        return self._known[tree]

    def _encode(self, tree: Tree) -> int:
        denied = tree[0] == "¬"
        top, *parts = positive = deny(tree) if denied else tree
        if top == "atom":
            return -self._atoms[positive] if denied else self._atoms[positive]
        if top[0] in "∀∃":
            bounds = [(sign != denied, n, parts[0], body) for sign, n, body in counted(positive)]
            return self._gate("∨" if denied else "∧", itertools.starmap(self._count, bounds))
        if top in "⊕↔":
            a, b = parts[0], deny(parts[1]) if denied != (top == "⊕") else parts[1]
            return self._literal(("∧", ("→", a, b), ("→", b, a)))
        if top == "→":
            parts[0] = deny(parts[0])
        literals = [self._literal(deny(part) if denied else part) for part in parts]
        return self._gate("∧" if denied != (top == "∧") else "∨", literals)

    def _count(self, true: bool, number: int, variable: str, body: Tree) -> int:
        """A literal which implies that at least `number` individuals satisfy the body, or fewer."""
        names = self._domain
        if true and self._claims is not None:
            # Named by their claim, the same witnesses come back when the domain has grown.
            claim = self._claims.setdefault((number, variable, body), len(self._claims))
            names = [f"?{claim}.{place}" for place in range(number)]
            self.everyone += [name for name in names if name not in self.everyone]
        # An individual counts if it satisfies the body, and is none of those before it.
        counts = []
        for place, name in enumerate(names):
            apart = [("¬", ("atom", "=", other, name)) for other in names[:place] if number > 1]
            said = ("∧", put(body, {variable: name}), *apart)
            counts.append(self._literal(said if true else deny(said)))

        @functools.cache
        def at_least(wanted: int, start: int) -> int:
            if wanted <= 0 or wanted > len(counts) - start:
                return self._gate("∧" if wanted <= 0 else "∨", [])
            if wanted in (1, len(counts) - start):
                return self._gate("∨" if wanted == 1 else "∧", counts[start:])
            one_more = self._gate("∨", [counts[start], at_least(wanted, start + 1)])
            return self._gate("∧", [at_least(wanted - 1, start + 1), one_more])

        return at_least(number if true else len(counts) - number + 1, 0)

    def _add_identity(self) -> None:
        """Each is itself, and two atoms agree if their individuals are the same."""
        atoms = self._atoms
        for name in self.everyone:
            self._add(atoms["atom", "=", name, name])
        for predicate, arity in {(atom[1], len(atom) - 2): None for atom in atoms}:
            for *terms, other in itertools.product(self.everyone, repeat=arity + 1):
                for place, term in enumerate(terms):
                    changed = atoms["atom", predicate, *terms[:place], other, *terms[place + 1 :]]
                    same = atoms["atom", "=", term, other]
                    self._add(-same, -atoms["atom", predicate, *terms], changed)


def is_model(trees: Iterable[Tree], true_atoms: Iterable[Tree], domain: Collection[str]) -> bool:
    """Whether just these atoms make the formulas true, and say the same of names that are equal."""
    true = {*true_atoms, *(("atom", "=", name, name) for name in domain)}
    same = {a: [b for b in domain if ("atom", "=", a, b) in true] for a in domain}
    different = {min(names) for names in same.values()}

    def at_least(number: int, variable: str, body: Tree) -> bool:
        found = (name for name in different if holds(put(body, {variable: name})))
        return len(list(itertools.islice(found, number))) == number

    def holds(tree: Tree) -> bool:
        operator = tree[0]
        if operator == "atom":
            return tree in true
        if operator[0] in "∀∃":
            return all(
                at_least(number, tree[1], body) == sign for sign, number, body in counted(tree)
            )
        if operator in "∧∨":
            return (all if operator == "∧" else any)(map(holds, tree[1:]))
        a, b = holds(tree[1]), operator != "¬" and holds(tree[2])
        return a <= b if operator in "¬→" else (a == b) == (operator == "↔")

    for atom in true:
        for terms in itertools.product(*(same[term] for term in atom[2:])):
            if (*atom[:2], *terms) not in true:
                return False
    return all(map(holds, trees))
