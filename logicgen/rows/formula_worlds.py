"""The checker's grounding, which turns formulas into clauses over a few individuals.

Each shape is grounded once, and a formula only fills in its names. Two individuals may be the same
one, so `a = b` is an atom like any other, and `identity_laws` give it its meaning.
"""

import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..errors import LogicgenError
from .formula_shapes import Formula, Shape
from .formula_trees import Tree, atoms, counted, deny, put

Clause = tuple[int, ...]
Terms = tuple[int, ...]
"""The places of an atom's individuals in a world."""
Predicate = tuple[str, int]
"""A name and an arity."""
EQUALS = ("=", 2)
MOST_WORK = 5_000_000
_MOST_MULTIPLIED = 200
_FALSE: list[Clause] = [()]


class CannotTellError(LogicgenError):
    """The checker reached its limit before it found a model or showed that there is none."""


class Grounding(NamedTuple):
    """A shape's clauses."""

    atoms: list[tuple[int, int, list[Terms]]]
    """For each predicate, its slot (−1 for =), its arity, and the terms of its atoms."""
    parts: int
    """The number of further atoms, which stand for parts of the formula."""
    pick: Callable[[list[int]], tuple[int, ...]]
    """Picks all literals from a list with the lead at 0, atom k at k, and its negation at −k."""
    clauses: list[slice]
    """Where each clause lies among those literals."""


class World:
    """Gives a number to each atom over `size` individuals, and turns formulas into clauses."""

    def __init__(self, named: Iterable[str], size: int) -> None:
        self.places, self.size = dict(zip(sorted(named), itertools.count())), size
        self.new_number = itertools.count(1).__next__
        self.numbers: dict[Predicate, dict[Terms, int]] = defaultdict(
            functools.partial(defaultdict, self.new_number)
        )

    def number_of(self, atom: Tree) -> int:
        return self.numbers[atom[1], len(atom) - 2][tuple(map(self.places.__getitem__, atom[2:]))]

    def grounding(self, formula: Formula, most: int = MOST_WORK) -> Grounding:
        shape, names = formula
        named = tuple([self.places[names[slot]] for slot in shape.named]) if shape.named else ()
        return _grounded(shape, named, self.size, most)

    def literals(self, grounding: Grounding, names: Sequence[str], lead: int) -> tuple[int, ...]:
        """The clauses with these names, one after another, each with `lead` in front."""
        literals, numbers = [lead], self.numbers
        for slot, arity, terms in grounding.atoms:
            literals += map(numbers["=" if slot < 0 else names[slot], arity].__getitem__, terms)
        if grounding.parts:
            literals += [self.new_number() for _ in range(grounding.parts)]
        literals += map(operator.neg, literals[:0:-1])
        return grounding.pick(literals)

    def identity_laws(self, predicate: Predicate, most: int) -> Iterator[Clause]:
        """Each is itself, and two atoms agree if their individuals are the same."""
        own, same, arity = self.numbers[predicate], self.numbers[EQUALS], predicate[1]
        if arity * self.size ** (arity + 1) > most:
            raise CannotTellError("the formulas are too large to ground")
        if predicate == EQUALS:
            yield from ((same[place, place],) for place in range(self.size))
        for terms in itertools.product(range(self.size), repeat=arity):
            for (at, term), other in itertools.product(enumerate(terms), range(self.size)):
                if other != term:
                    yield -same[term, other], -own[terms], own[*terms[:at], other, *terms[at + 1 :]]


@functools.lru_cache(maxsize=1 << 14)
def _grounded(shape: Shape, named: Terms, size: int, most: int) -> Grounding:
    if sum(size ** len(bound) for _, bound in atoms(shape.tree)) > MOST_WORK:
        raise CannotTellError("the formulas are too large to ground")
    return Grounder(size, most).ground(shape, named)


class Grounder:
    """Each ∀ ranges over `size` individuals. So does each ∃, unless `witnesses` gives it its own.

    That is a defaultdict, which has a new place for each new claim that someone exists.
    """

    def __init__(self, size: int, most: int, witnesses: dict[Tree, int] | None = None) -> None:
        self._everyone, self._left, self._witnesses = range(size), most, witnesses
        self._new_number = itertools.count(1).__next__
        self._atoms: dict[Tree, int] = defaultdict(self._new_number)
        self._parts: list[int] = []
        self._definitions: list[Clause] = []
        self._known: dict[Tree, list[Clause]] = {}

    def ground(self, shape: Shape, named: Terms) -> Grounding:
        """`named` has the places of the individuals that the shape names."""
        tree = put(shape.tree, dict(zip(map(str, shape.named), named, strict=True)))
        clauses = self._clauses(tree) + self._definitions
        blocks: dict[tuple[int, int], dict[Terms, int]] = defaultdict(dict)
        for (_, slot, *terms), number in self._atoms.items():
            blocks[-1 if slot == "=" else int(slot), len(terms)][tuple(terms)] = number
        order = [*(number for block in blocks.values() for number in block.values()), *self._parts]
        new = {sign * number: sign * at for at, number in enumerate(order, 1) for sign in (1, -1)}
        picked, places = list[int](), []
        for clause in clauses:
            places.append(slice(len(picked), len(picked) + 1 + len(clause)))
            picked += 0, *map(new.__getitem__, clause)
        # A getter of fewer than two items would give no tuple.
        pick = operator.itemgetter(*picked) if picked[1:] else lambda own: (own[0],) * len(picked)
        listed = [(*predicate, list(block)) for predicate, block in blocks.items()]
        return Grounding(listed, len(self._parts), pick, places)

    def _spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise CannotTellError("the formulas are too large to ground")

    def _clauses(self, tree: Tree) -> list[Clause]:
        if (known := self._known.get(tree)) is None:
            known = self._known[tree] = self._encode(tree)
        self._spend(1)
        return known

    def _encode(self, tree: Tree) -> list[Clause]:
        denied = tree[0] == "¬"
        top, *parts = positive = tree[1] if denied else tree
        if top == "atom":
            return [(-self._atoms[positive] if denied else self._atoms[positive],)]
        if top in "⊕↔":
            a, b = parts[0], deny(parts[1]) if denied != (top == "⊕") else parts[1]
            return self._clauses(("∧", ("→", a, b), ("→", b, a)))
        if top[0] in "∀∃":
            claims = [(sign != denied, n, parts[0], body) for sign, n, body in counted(positive)]
            forms = list(itertools.starmap(self._count, claims))
            return self._at_least(1 if denied else len(forms), forms)
        if top == "→":
            parts[0] = deny(parts[0])
        forms = [self._clauses(deny(part) if denied else part) for part in parts]
        return self._at_least(len(forms) if denied != (top == "∧") else 1, forms)

    def _count(self, true: bool, number: int, variable: str, body: Tree) -> list[Clause]:
        """Say that at least `number` individuals satisfy the body, or else that fewer do."""
        places: Sequence[int] = self._everyone
        if true and self._witnesses is not None:
            self._spend(number)
            places = [self._witnesses[number, variable, body, copy] for copy in range(number)]
        # An individual counts if it satisfies the body, and is none of those before it.
        forms = []
        for at, place in enumerate(places):
            said = put(body, {variable: place})
            if number > 1:
                said = ("∧", said, *[deny(("atom", "=", other, place)) for other in places[:at]])
            forms.append(self._clauses(said if true else deny(said)))
        return self._at_least(number if true else len(forms) - number + 1, forms)

    def _at_least(self, wanted: int, forms: list[list[Clause]]) -> list[Clause]:
        if not 0 < wanted <= len(forms):
            return _FALSE if wanted > 0 else []
        if wanted == len(forms):
            return list(itertools.chain(*forms))
        if wanted == 1:
            return self._any_of(forms)
        # By n, the claim that n of the forms so far are true.
        reached: dict[int, list[Clause]] = {0: []}
        for done, form in enumerate(map(self._part, forms), 1):
            reached = {0: []} | {
                n: self._part(reached[n - 1] + self._any_of([reached.get(n, _FALSE), form]))
                for n in range(max(1, wanted - len(forms) + done), min(wanted, done) + 1)
            }
        return reached[wanted]

    def _any_of(self, forms: list[list[Clause]]) -> list[Clause]:
        """Multiply out one part of a disjunction. To stay small, give each other part an atom."""
        product = _FALSE
        for form in forms:
            if len(form) > (1 if len(product) > 1 else _MOST_MULTIPLIED):
                form = self._part(form)
            product = [one + other for one in product for other in form]
        return product

    def _part(self, form: list[Clause]) -> list[Clause]:
        """A new atom that implies these clauses."""
        self._spend(len(form))
        self._parts.append(part := self._new_number())
        self._definitions += [(-part, *clause) for clause in form]
        return [(part,)]
