"""The search for a model or a refutation of formulas that one round of grounding cannot decide.

Each formula without free variables is an atom to the SAT solver. The solver proposes a world, the
formulas are evaluated there, and clauses are added only where that world violates them. One search
names new witnesses, so it finds a refutation if there is one. The other makes do with a fixed
number of individuals, so as that number grows it finds a finite model if there is one.
"""

import contextlib
import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pysat.solvers import Glucose4

from .. import glucose
from ..glucose import NO_DEADLINE, Deadline
from ..lrat import add_hints
from . import tree
from .instances import Clause, Grounder, Situation, needs_search, put, symbols_in
from .tree import ALL, AND, EQUALS, IF, IFF, NOT, OR, XOR, Formula, equal, instance, joined, negated

# A unit of work is the evaluation of one atom. These take about as long as so many units.
_ROUND, _LITERAL, _PROPAGATION, _CONFLICT = 30, 15, 0.05, 50
_MOST_SHORTFALLS = 3
_CONFLICTS_AT_A_TIME = 300


class Step(NamedTuple):
    """A line of a refutation, as docs/format.md describes it."""

    clause: list[Formula]
    uses: list[int]
    witnesses: Sequence[str] = ()
    """The individuals that it brings in."""


class _OutOfWorkError(Exception):
    """The search has done all the work that it was allowed."""


class _Meter:
    """Counts work rather than seconds, so that a search ends alike on every machine."""

    def __init__(self, most: float, deadline: Deadline) -> None:
        self.spent, self._most, self.deadline = 0.0, most, deadline

    def spend(self, work: float) -> None:
        self.spent += work
        self.deadline.check()
        if self.spent > self._most:
            raise _OutOfWorkError


class _Metered(dict[Any, None]):
    """A world's atoms or individuals. Each look at them is work."""

    meter: _Meter

    def __contains__(self, key: object) -> bool:
        self.meter.spent += 1
        return key in self.keys()

    def __iter__(self) -> Iterator[Any]:
        self.meter.spend(2)
        return super().__iter__()


def settle(
    formulas: Sequence[Formula],
    most_work: float,
    deadline: Deadline = NO_DEADLINE,
    places: Collection[int] = (),
) -> "Search":
    """Alternate the two searches until one ends, on the formulas at `places` or else on all."""
    meter, places = _Meter(most_work, deadline), sorted(places or range(len(formulas)))
    found = refuter = Search(formulas, places, meter)
    finder, unnamed, lead = Search(formulas, places, meter, 0), 0, 0.0
    with contextlib.suppress(_OutOfWorkError):
        while found.satisfiable is None:
            before = meter.spent
            if lead <= 0:
                refuter.advance()
                lead += meter.spent - before
            else:
                finder.advance()
                lead -= 2 * (meter.spent - before)
                found = finder if finder.satisfiable else refuter
                # Equality lets any model be padded, so it is safe to skip a size that is hard.
                if finder.satisfiable is False or finder.stalls > unnamed:
                    unnamed = max(unnamed + 1 + unnamed // 4, finder.largest_count)
                    finder = Search(formulas, places, meter, unnamed)
    found.work = int(meter.spent)
    return found


class Search:
    """One of the two searches. Given a number of `unnamed` individuals, it names no witness."""

    model: Situation
    used: list[int]
    """The places of formulas that have no model by themselves."""

    def __init__(
        self, formulas: Sequence[Formula], places: Sequence[int], meter: _Meter, unnamed: int = -1
    ) -> None:
        self.satisfiable: bool | None = None
        self.work = self.stalls = self.largest_count = 0
        self._is_endless = False
        """Whether a witness has needed a witness of its own."""
        self._given, self._lines = {place: formulas[place] for place in places}, len(formulas)
        self._meter, self._is_finite = meter, unnamed >= 0
        self._grounder, self._solver = Grounder(formulas), Glucose4(with_proof=not self._is_finite)
        self._numbers, self._named = self._grounder.numbers, len(self._grounder.individuals)
        for _ in range(max(unnamed, not self._named)):
            self._grounder.add_individual()
        self._domain = self._grounder.individuals[: None if self._is_finite else self._named]
        """Those over whom the quantifiers range. A witness joins only once it is needed."""
        self._witnesses: dict[int, list[str]] = {}
        self._brought_in: dict[Clause, list[str]] = {}
        self._groups: dict[Formula, set[tuple[str, ...]]] = {}
        self._clauses: dict[Clause, None] = {}
        self._atoms: dict[int, Formula] = {}
        self._defined: set[int] = set()

    def advance(self) -> None:
        """Get a world from the solver, and accept it or add clauses that rule it out."""
        given = {place: self._define(formula) for place, formula in self._given.items()}
        if (answer := self._solve(list(given.values()))) is None:
            return
        if not answer:
            core = set(self._solver.get_core() or ())
            self.satisfiable, self.used = False, [i for i, n in given.items() if n in core]
            return
        self._true, before = set(self._solver.get_model()), len(self._clauses)
        self._meter.spend(_ROUND + len(self._true) / 10 + len(self._atoms) / 3)
        self._aliases = self._identify()
        if len(self._clauses) > before:
            return
        atoms = _Metered.fromkeys(atom for n, atom in self._atoms.items() if n in self._true)
        people = _Metered.fromkeys(name for name in self._domain if name not in self._aliases)
        atoms.meter = people.meter = self._meter  # type: ignore[attr-defined]
        self._world, self._wanted = Situation(people, atoms), set[str]()  # type: ignore[arg-type]
        violated = [formula for formula in self._given.values() if not self._holds(formula)]
        for formula in violated:
            self._repair(formula)
        if not violated and people:
            self.satisfiable, self.model = True, self._model()
        elif not violated:
            self._domain += self._grounder.individuals[:1]
        elif len(self._clauses) == before:
            # An ∃ could be satisfied for ever by the newest individual, of whom little is known.
            # So the oldest get all their instances and witnesses, violated or not.
            for formula in self._given.values() if self._is_endless else ():
                self._repair(formula, self._domain[: len(self._domain) // 4])
            # The oldest come first, so that each witness that stays needed has its turn.
            waiting = [name for name in self._grounder.individuals if name in self._wanted]
            self._domain += waiting[: 1 + len(self._domain) // 8]

    def proof(self, deadline: Deadline = NO_DEADLINE) -> tuple[list[Step], list[str]]:
        """The steps of the refutation, whose first lines are the formulas, and its individuals."""
        first, formulas = self._lines, self._numbers.formulas
        lines: dict[int, Any] = {i: [self._numbers[self._given[i]]] for i in self.used}
        lines.update(enumerate(self._clauses, first))
        lemmas, end = glucose.lemmas_of(self._solver), first + len(self._clauses)
        hinted = add_hints(lines, lemmas, end, deadline)
        kept = sorted({line for step in hinted for line in step["uses"] if first <= line < end})
        order = [*range(first), *kept, *range(end, end + len(hinted))]
        places = {line: place for place, line in enumerate(order)}
        said = {number: formulas[number] for line in kept for number in lines[line]}
        names = self._renaming({name for name, _ in symbols_in(said.values())})
        say, steps = functools.cache(lambda number: put(formulas[number], names)), []
        for clause in map(lines.__getitem__, kept):
            new = [names[name] for name in self._brought_in.get(clause, ()) if name in names]
            steps.append(Step(list(map(say, clause)), [], new))
        for step in hinted:
            steps.append(Step(list(map(say, step["clause"])), [places[n] for n in step["uses"]]))
        return steps, list(names.values()) or self._grounder.individuals[:1]

    def _solve(self, given: list[int]) -> bool | None:
        """Run the solver for a while. A refuter's conflict is dear, since it becomes a step."""
        before, price = self._solver.accum_stats(), _CONFLICT * (1 if self._is_finite else 5)
        self._solver.conf_budget(_CONFLICTS_AT_A_TIME)
        answer: bool | None = self._solver.solve_limited(given, expect_interrupt=True)
        done = {name: count - before[name] for name, count in self._solver.accum_stats().items()}
        self._meter.spend(done["propagations"] * _PROPAGATION + done["conflicts"] * price)
        self.stalls += answer is None
        return answer

    def _holds(self, formula: Formula, bound: Mapping[str, str] = {}) -> bool:
        aliases = self._aliases
        return self._world.holds(
            formula, aliases | {x: aliases.get(a, a) for x, a in bound.items()}
        )

    def _add(self, *members: Formula) -> None:
        """Add a clause, whose first member is the denial of what it explains."""
        clause = tuple(dict.fromkeys(map(self._numbers.__getitem__, members)))
        if clause not in self._clauses:
            self._meter.spend(_LITERAL * len(clause))
            self._clauses[clause] = None
            self._solver.add_clause(clause)
            for place, member in enumerate(members):
                self._define(member, with_parts=place > 0)

    def _define(self, formula: Formula, *, with_parts: bool = True) -> int:
        """The formula's literal. The first time, add what its connectives and equalities imply."""
        number = self._numbers[formula]
        atom = self._numbers.formulas[abs(number)]
        if not atom.operator and abs(number) not in self._atoms:
            self._atoms[abs(number)] = atom
            if atom.name == EQUALS:
                a, b = atom.terms
                self._add(atom) if a == b else self._add(negated(atom), equal(b, a))
        elif with_parts and number not in self._defined:
            self._defined.add(number)
            for members in _unfolded(formula):
                self._add(negated(formula), *members)
        return number

    def _identify(self) -> dict[str, str]:
        """Add the laws of identity that may be violated. Map each alias to its first name."""
        equals: dict[str, list[str]] = {}
        for number, atom in self._atoms.items():
            if atom.name == EQUALS and number in self._true:
                equals.setdefault(atom.terms[0], [atom.terms[0]]).append(atom.terms[1])
        for a, others in equals.items():
            for b in others:
                self._meter.spend(len(equals[b]) / 10)
                for c in [c for c in equals[b] if c not in others]:
                    self._add(negated(equal(b, c)), negated(equal(a, b)), equal(a, c))
        order = [*dict.fromkeys(self._domain + self._grounder.individuals)] if equals else []
        firsts = {name: min(others, key=order.index) for name, others in equals.items()}
        aliases = {name: first for name, first in firsts.items() if name != first}
        for number, atom in list(self._atoms.items()) if aliases else ():
            if atom.name != EQUALS and (alias := next(filter(aliases.get, atom.terms), None)):
                same, other = equal(alias, aliases[alias]), put(atom, {alias: aliases[alias]})
                self._meter.spend(5)
                if number in self._true and self._numbers.get(other) not in self._true:
                    self._add(negated(same), negated(atom), other)
                elif (
                    number not in self._true and self._numbers.get(negated(other)) not in self._true
                ):
                    self._add(negated(equal(aliases[alias], alias)), negated(other), atom)
        return aliases

    def _repair(self, formula: Formula, oldest: list[str] | None = None) -> None:
        """Add clauses for a formula that the solver takes to be true.

        They are those that the world violates, or else all of those about the `oldest`.
        """
        for members in _unfolded(formula) or self._instances(formula, oldest):
            self._meter.spend(_LITERAL * len(members))
            self._add(negated(formula), *members)
            true = [each for each in members if self._numbers[each] in self._true]
            for member in members if len(members) == 1 else true[:1]:
                if not any(map(self._holds, members)):
                    self._repair(member)
                if oldest is not None and needs_search(member, in_universal=True):
                    self._repair(member, oldest)

    def _instances(self, formula: Formula, oldest: list[str] | None) -> Iterator[list[Formula]]:
        """What a violated quantifier says of particular individuals. An atom says nothing more."""
        claim = tree.unsigned(formula)
        if not tree.is_quantified(claim):
            return
        # Each quantifier states or denies that at least `number` individuals satisfy the body.
        kind, number = tree.counting(claim) or (claim.operator, 1)
        is_stated = (claim is formula) == (kind in (tree.SOME, tree.AT_LEAST))
        number += kind == tree.AT_MOST
        if kind == ALL:
            claim = claim._replace(parts=(negated(claim.parts[0]),))
        if oldest is None:
            fit = [a for a in self._domain if self._holds(claim.parts[0], {claim.name: a})]
        else:
            fit = [] if is_stated else oldest
        known = [a for a in fit if a not in self._aliases]
        if not is_stated:
            known = self._from_few_groups(fit, number) or known
            for start in range(len(known) - number + 1):
                yield list(map(negated, _example(claim, known[start : start + number])))
        elif self._is_finite and number == 1:
            yield [instance(claim, name) for name in self._domain]
        elif self._is_finite:
            self.largest_count = max(self.largest_count, number)
            yield [_another(claim, known)]
        elif (
            0 < len(fit) < number
            and self._are_named(fit)
            and tuple(fit) in self._shortfalls(formula, fit)
        ):
            yield [_another(claim, fit)]
        else:
            names = self._witnesses.setdefault(self._numbers[formula], [])
            self._is_endless |= not self._are_named(a for a, n in symbols_in([claim]) if n < 0)
            names += [self._grounder.add_individual() for _ in range(number - len(names))]
            self._wanted |= {self._aliases.get(name, name) for name in names} - {*self._domain}
            example = joined(AND, *_example(claim, names))
            self._brought_in[-self._numbers[formula], self._numbers[example]] = names
            yield [example]

    def _from_few_groups(self, fit: list[str], number: int) -> list[str]:
        """So many different witnesses that fit, if there are. Those of one count surely differ."""
        groups = [names for claim, names in self._witnesses.items() if claim in self._true]
        found: dict[str, str] = {}
        for group in sorted(groups, key=len, reverse=True) if number > 1 else ():
            found = {self._aliases.get(name, name): name for name in group if name in fit} | found
            if len(found) >= number:
                return list(found.values())
        return []

    def _are_named(self, names: Iterable[str]) -> bool:
        return set(names) <= set(self._domain[: self._named])

    def _shortfalls(self, formula: Formula, fit: list[str]) -> Collection[tuple[str, ...]]:
        """The first few groups that fell short of a count, which are worth asking for one more.

        If a list of names is all there are, that refutes the count at once. With n witnesses the
        solver would have to try every way to match them to the names.
        """
        groups = self._groups.setdefault(formula, set())
        if len(groups) < _MOST_SHORTFALLS:
            groups.add(tuple(fit))
        return groups

    def _model(self) -> Situation:
        """The world, without the witnesses that are aliases or were never needed."""
        names = self._renaming(set(self._world.individuals))
        atoms = [put(atom, names) for atom in self._world.atoms if names.keys() >= {*atom.terms}]
        return Situation(tuple(names.values()), frozenset(atoms)).closed()

    def _renaming(self, kept: set[str]) -> dict[str, str]:
        """A name for each named individual and each witness that is kept, leaving no gaps."""
        everyone = self._grounder.individuals
        chosen = [name for i, name in enumerate(everyone) if i < self._named or name in kept]
        return dict(zip(chosen, everyone, strict=False))


def _example(claim: Formula, names: Sequence[str]) -> list[Formula]:
    """The formulas which say that these individuals differ, and that each satisfies the body."""
    apart = [negated(equal(a, b)) for a, b in itertools.combinations(names, 2)]
    return [*(instance(claim, name) for name in names), *apart]


def _another(claim: Formula, names: Sequence[str]) -> Formula:
    """The formula which says that someone other than these individuals satisfies the body."""
    apart = (negated(equal(claim.name, name)) for name in names)
    return Formula(tree.SOME, claim.name, (), (joined(AND, claim.parts[0], *apart),))


def _unfolded(formula: Formula) -> list[Sequence[Formula]]:
    """The clauses of parts that the outermost connective amounts to. "Exactly" counts as one."""
    is_denied = formula.operator == NOT
    operator, name, _, parts = formula.parts[0] if is_denied else formula
    if operator in (IFF, XOR):
        a, b = parts[0], negated(parts[1]) if is_denied == (operator == IFF) else parts[1]
        return [(negated(a), b), (a, negated(b))]
    if operator == IF:
        operator, parts = OR, (negated(parts[0]), parts[1])
    elif operator.startswith(tree.EXACTLY):
        bounds = (kind + operator[2:] for kind in (tree.AT_LEAST, tree.AT_MOST))
        operator, parts = AND, tuple(Formula(bound, name, (), parts) for bound in bounds)
    if operator not in (AND, OR):
        return []
    parts = tuple(map(negated, parts)) if is_denied else parts
    return [(part,) for part in parts] if is_denied != (operator == AND) else [parts]
