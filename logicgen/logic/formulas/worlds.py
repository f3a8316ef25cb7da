"""Small finite worlds of a large theory, in which different names denote different individuals.

The theory is grounded once for each size of world, and one of its models is kept as the
background. A question then gives the solver only those clauses that a departure from the background
can violate, so its cost depends on the rules that it touches, and not on how many there are.

A world that is found proves that the formulas are consistent. If none is found, a larger one may
still exist, so only `search.settle` can show that formulas contradict each other.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from operator import neg

from pysat.solvers import Minisat22

from . import tree
from .instances import Situation, TooLargeError, symbols_in
from .tree import ALL, AND, ATOM, EQUALS, IF, IFF, INDIVIDUAL, NOT, OR, XOR, Formula

MOST_ATOMS = 1_000_000
"""In the instances of all rules over one world."""
_MOST_CONFLICTS = 20_000

Clause = tuple[tuple[Hashable, bool], ...]
"""Each literal is a variable and a value. An atom's variable is (predicate, *individuals)."""
_Keys = tuple[Hashable, ...]


def bounds_of(formula: Formula, true: bool) -> list[tuple[bool, int, bool]]:
    """A quantifier as claims (stated, n, value): that at least n do, or do not, give that value.

    If the formula is to be true, all of them hold. If it is to be false, one does.
    """
    kind, number = tree.counting(formula) or (formula.operator, 1)
    least, most = (true, number, True), (not true, number + 1, True)
    others = {ALL: [(not true, 1, False)], tree.AT_MOST: [most], tree.EXACTLY: [least, most]}
    return others.get(kind, [least])


@functools.lru_cache(maxsize=1 << 14)
def _witnesses(formula: Formula, true: bool) -> int:
    """About how many individuals the formula asks for. With 0, it never asks for any."""
    operator, parts = formula.operator, formula.parts
    if tree.is_quantified(formula):
        return sum(
            number * stated + _witnesses(parts[0], value == stated)
            for stated, number, value in bounds_of(formula, true)
        )
    if operator in (IFF, XOR):
        return sum(max(_witnesses(part, True), _witnesses(part, False)) for part in parts)
    return sum(map(_witnesses, parts, tree.part_signs(formula, true)))


class _Encoder:
    """Turns formulas into clauses over the individuals 0 to `size` − 1."""

    def __init__(self, size: int) -> None:
        self._size, self._atoms_left = size, MOST_ATOMS
        self._definitions: list[Clause] = []

    def clauses(self, formula: Formula, names: Mapping[str, int]) -> list[Clause]:
        self._definitions = []
        return self._encode(formula, True, names) + self._definitions

    def _encode(self, formula: Formula, true: bool, names: Mapping[str, int]) -> list[Clause]:
        operator, name, terms, parts = formula
        if operator == ATOM:
            self._atoms_left -= 1
            if self._atoms_left < 0:
                raise TooLargeError
            if name == EQUALS:
                return [] if true == (names[terms[0]] == names[terms[1]]) else [()]
            return [(((name, *map(names.__getitem__, terms)), true),)]
        if operator == NOT:
            return self._encode(parts[0], not true, names)
        if operator in (IFF, XOR):
            left, right = (
                parts[0],
                parts[1] if true == (operator == IFF) else tree.negated(parts[1]),
            )
            halves = (Formula(IF, parts=pair) for pair in ((left, right), (right, left)))
            return self._encode(Formula(AND, parts=tuple(halves)), True, names)
        if operator in (AND, OR, IF):
            signs = tree.part_signs(formula, true)
            forms = list(map(self._encode, parts, signs, itertools.repeat(names)))
            return self._at_least(len(forms) if true == (operator == AND) else 1, forms)
        claims = []
        for stated, number, value in bounds_of(formula, true):
            everyone = ({**names, name: each} for each in range(self._size))
            forms = [self._encode(parts[0], value == stated, each) for each in everyone]
            claims.append(self._at_least(number if stated else self._size - number + 1, forms))
        return self._at_least(len(claims) if true else 1, claims)

    def _at_least(self, number: int, forms: Sequence[list[Clause]]) -> list[Clause]:
        """Clauses which say that so many of these sets of clauses hold."""
        if not 0 < number <= len(forms):
            return [] if number <= 0 else [()]
        if number == len(forms):
            return list(itertools.chain(*forms))
        if number == 1:
            return [tuple(itertools.chain(*map(self._as_one, forms)))] if all(forms) else []
        # A sequential counter. enough[n] says that over n of the forms so far hold.
        enough: list[Clause] = [()] * number
        for holds in map(self._as_one, forms):
            enough = [
                self._named([before + holds, *[before + enough[n - 1]] * (n > 0)])
                for n, before in enumerate(enough)
            ]
        return [enough[-1]]

    def _as_one(self, form: list[Clause]) -> Clause:
        return form[0] if len(form) == 1 else self._named(form)

    def _named(self, form: list[Clause]) -> Clause:
        """A new literal, which implies the clauses."""
        name = object()
        self._definitions += [((name, False), *clause) for clause in form]
        return ((name, True),)


class _Ground:
    """The clauses of a theory over one size of world. Threads share it, so it never changes."""

    def __init__(self, rules: Sequence[Formula], names: Mapping[str, int], size: int) -> None:
        encoder, numbers = _Encoder(size), defaultdict[Hashable, int](itertools.count(1).__next__)
        owned = [(r, c) for r, rule in enumerate(rules) for c in encoder.clauses(rule, names)]
        with Minisat22() as solver:
            for _, clause in owned:
                solver.add_clause(
                    [numbers[key] if value else -numbers[key] for key, value in clause]
                )
            true = set(solver.get_model() if _solve(solver, []) else ())
        self.background = {key: None for key, number in numbers.items() if number in true}
        """The true variables of a model. If there is none, all are false."""
        self.watching = defaultdict[Hashable, list[tuple[int, _Keys, _Keys]]](list)
        """For each variable, the clauses that it satisfies in the background: each one's rule, and
        its `sides`. Those that the background violates are under None."""
        for rule, clause in owned:
            staying, changing = self.sides(clause)
            for key in dict.fromkeys(staying or [None]):
                self.watching[key].append((rule, staying, changing))

    def sides(self, clause: Clause) -> tuple[_Keys, _Keys]:
        """The variables that satisfy the clause as they are in the background, and if changed."""
        staying = tuple(key for key, value in clause if value == (key in self.background))
        return staying, tuple(key for key, value in clause if value != (key in self.background))


def _solve(solver: Minisat22, assumptions: Sequence[int]) -> bool | None:
    solver.conf_budget(_MOST_CONFLICTS)
    return solver.solve_limited(assumptions, expect_interrupt=True)  # type: ignore[no-any-return]


class Worlds:
    """A theory, and its clauses for each size of world that has been asked about."""

    def __init__(self, rules: Sequence[Formula]) -> None:
        self.rules = rules
        self.named = [name for name, arity in symbols_in(rules) if arity == INDIVIDUAL]
        most = max(_witnesses(rule, true) for rule in rules for true in (True, False))
        self.spares = sorted({0, 1, 2, min(most, 22) + 2})
        """The numbers of unnamed individuals that are tried."""
        self.ground = functools.cache(self._ground)

    def _ground(self, size: int) -> _Ground | None:
        """None if there would be too many clauses."""
        try:
            return _Ground(self.rules, dict(zip(self.named, itertools.count())), size)
        except TooLargeError:
            return None


class _Solver:
    """The clauses of one size of world that have mattered so far.

    Its variables are true where the world departs from the background.
    """

    def __init__(self, ground: _Ground, size: int, names: Mapping[str, int]) -> None:
        self._ground, self._encoder, self._names = ground, _Encoder(size), names
        self._solver, self._new_number = Minisat22(), itertools.count(1).__next__
        self._numbers = defaultdict[Hashable, int](self._new_number)
        self._rules = defaultdict[int, int](self._new_number)
        self._statements = defaultdict[Formula, int](self._new_number)
        """Like `_rules`, it gives each the variable that switches its clauses on."""
        self._departed: set[Hashable] = set()
        self._depart([None])

    def solve(self, statements: Sequence[Formula], without: Collection[int]) -> bool | None:
        for statement in (each for each in statements if each not in self._statements):
            switch = self._statements[statement]
            for clause in self._encoder.clauses(statement, self._names):
                self._depart(self._add(switch, *self._ground.sides(clause)))
        stated = [self._statements[each] for each in statements]
        while True:
            rules = [switch for rule, switch in self._rules.items() if rule not in without]
            if not (found := _solve(self._solver, stated + rules)):
                return found
            true = set(self._solver.get_model())
            self._changed = [key for key, number in self._numbers.items() if number in true]
            if self._departed.issuperset(self._changed):
                return True
            self._depart(self._changed)

    def core(self) -> list[int]:
        """The rules that the last refutation used."""
        used = set(self._solver.get_core() or ())
        return [rule for rule, switch in self._rules.items() if switch in used]

    def true_atoms(self) -> list[tuple[str, *tuple[int, ...]]]:
        """Those of the last model."""
        keys = self._ground.background.keys() ^ self._changed
        return [key for key in keys if isinstance(key, tuple)]

    def _depart(self, keys: Iterable[Hashable]) -> None:
        """Add the clauses that may be false once these variables change, and follow them up."""
        waiting, watching, departed = list(keys), self._ground.watching, self._departed
        for key in waiting:
            if key not in departed:
                departed.add(key)
                for rule, staying, changing in watching.get(key, ()):
                    if departed.issuperset(staying):
                        waiting += self._add(self._rules[rule], staying, changing)

    def _add(self, switch: int, staying: _Keys, changing: _Keys) -> _Keys:
        """Add a clause. If only one change can make it true, return that variable."""
        number = self._numbers.__getitem__
        self._solver.add_clause([-switch, *map(neg, map(number, staying)), *map(number, changing)])
        return changing if len(changing) == 1 else ()


class Inquiry:
    """Some questions about the theory's own individuals and a few more, the `cast`.

    The same questions in the same order always get the same answers, and the same worlds.
    """

    def __init__(self, worlds: Worlds, cast: Iterable[str] = ()) -> None:
        self._worlds, self._solvers = worlds, dict[int, _Solver]()
        self._names = dict(zip(dict.fromkeys([*worlds.named, *cast]), itertools.count()))
        self.blamed: list[int] = []
        """After a refusal, rules that suffice for it, unless the solver gave up."""

    def is_possible(self, statements: Sequence[Formula], without: Collection[int] = ()) -> bool:
        """Whether a world is found in which these hold, and all rules but those `without`."""
        blamed: set[int] = set()
        for size, solver in self._in_turn():
            if found := solver.solve(statements, without):
                self._found = size, solver
                return True
            core = [] if found is None else solver.core()
            blamed.update(core)
            used = [*statements, *(self._worlds.rules[rule] for rule in core)]
            # If these ask for nobody, any larger world of theirs would hold one of this size.
            if found is False and not any(_witnesses(each, True) for each in used):
                break
        self.blamed = sorted(blamed)
        return False

    def world(self, named: Sequence[str]) -> Situation:
        """The last world that was found. All but the `named` go by w1, w2 and so on."""
        size, solver = self._found
        names = {self._names[name]: name for name in named}
        unnamed = (name for n in itertools.count(1) if (name := f"w{n}") not in named)
        names |= {place: next(unnamed) for place in range(size) if place not in names}
        atoms = solver.true_atoms()
        true = (Formula(ATOM, name, tuple(map(names.__getitem__, own))) for name, *own in atoms)  # type: ignore[arg-type]
        return Situation(tuple(names.values()), frozenset(true))

    def _in_turn(self) -> Iterator[tuple[int, _Solver]]:
        for size in dict.fromkeys(max(1, len(self._names) + n) for n in self._worlds.spares):
            if size not in self._solvers:
                if not (ground := self._worlds.ground(size)):
                    return
                self._solvers[size] = _Solver(ground, size, self._names)
            yield size, self._solvers[size]
