"""The readable grounder: from formulas to clauses of DIMACS literals, in plain Python.

Each ∀ gets an instance for every individual so far, and each ∃ a new individual as its witness.
If these clauses have no model, the formulas have none. If grounding added no individual, the
converse holds too. `grounding` does the same for whole batches, in compiled code.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...errors import UsageError
from ...settings import MOST_GROUND_LITERALS
from ..glucose import NO_DEADLINE, Deadline
from .clause_form import clause_form
from .tree import (
    ALL,
    AND,
    AT_LEAST,
    AT_MOST,
    ATOM,
    EQUALS,
    IF,
    IFF,
    INDIVIDUAL,
    NOT,
    OR,
    SOME,
    XOR,
    Formula,
    Symbol,
    counting,
    equal,
    is_quantified,
    negated,
    part_signs,
    renamed,
    shape_of,
    unsigned,
)

Clause = tuple[int, ...]
# The rows of a dataset share most of their literals, and those of a trio most of their premises.
_negated = functools.lru_cache(maxsize=1 << 12)(negated)
cached_shape_of = functools.lru_cache(maxsize=1 << 12)(shape_of)


class TooLargeError(UsageError):
    """Grounding would take more literals than it was allowed."""


class Witness(NamedTuple):
    """A new individual. If `claim`, which is ∃x … or ¬∀x …, holds, then so does `example`."""

    name: str
    claim: Formula
    example: Formula
    is_asserted: bool
    """Whether the grounded formula states the claim outright."""


class Situation(NamedTuple):
    """A world of just these individuals, in which just these atoms are true.

    The atoms `a = b` say which names denote one individual. `holds` expects them to be `closed`.
    """

    individuals: tuple[str, ...]
    atoms: frozenset[Formula]

    def holds(self, formula: Formula, bound: Mapping[str, str] = {}) -> bool:
        """Whether the formula is true here, with its free variables standing for `bound`."""
        operator, name, terms, parts = formula
        if operator == ATOM:
            terms = tuple(map(bound.get, terms, terms))
            return (ATOM, name, terms, ()) in self.atoms or (name == EQUALS and len({*terms}) == 1)
        if operator == NOT:
            return not self.holds(parts[0], bound)
        if operator == IF:
            return not self.holds(parts[0], bound) or self.holds(parts[1], bound)
        if operator in (IFF, XOR):
            same = self.holds(parts[0], bound) == self.holds(parts[1], bound)
            return same == (operator == IFF)
        if operator in (AND, OR):
            members = map(self.holds, parts, itertools.repeat(bound))
            return all(members) if operator == AND else any(members)
        values = (self.holds(parts[0], {**bound, name: each}) for each in self.individuals)
        if not (count := counting(formula)):
            return all(values) if operator == ALL else any(values)
        names = list(itertools.compress(self.individuals, values))
        repeats = {b for a, b in itertools.combinations(names, 2) if equal(a, b) in self.atoms}
        excess = len(names) - len(repeats) - count[1]
        return {AT_LEAST: excess >= 0, AT_MOST: excess <= 0}.get(count[0], excess == 0)

    def closed(self) -> "Situation":
        """The world with all that its equalities imply: a = b and p(a) give b = a and p(b)."""
        aliases: dict[str, set[str]] = {}
        for atom in self.atoms:
            if atom.name == EQUALS:
                names = {name for term in atom.terms for name in aliases.get(term, [term])}
                aliases.update(dict.fromkeys(names, names))
        atoms = (
            Formula(ATOM, atom.name, terms)
            for atom in self.atoms
            for terms in itertools.product(*(aliases.get(term, [term]) for term in atom.terms))
            if atom.name != EQUALS or terms[0] != terms[1]
        )
        return Situation(self.individuals, frozenset(atoms))


class Numbering(dict[Formula, int]):
    """Gives a formula without free variables its DIMACS literal, when first asked for it.

    Most are atoms. A large or existential part of a formula gets a number too, as if an atom.
    """

    def __init__(self) -> None:
        self.formulas: dict[int, Formula] = {}
        """The other way round, for both signs."""

    def __missing__(self, formula: Formula) -> int:
        number, denial = len(self) // 2 + 1, _negated(formula)
        number = -number if formula.operator == NOT else number
        self[formula], self[denial] = number, -number
        self.formulas[number], self.formulas[-number] = formula, denial
        return number


class Grounder:
    """Grounds formulas over a growing list of individuals, none of them named like a variable.

    It starts with those that `formulas` name. A witness takes the first unused one of
    `spare_names`, and then of w1, w2 and so on. After `most_literals`, it raises TooLargeError.
    Equality is a predicate like any other in its clauses. `search` adds the laws of identity.
    """

    def __init__(
        self,
        formulas: Iterable[Formula],
        spare_names: Iterable[str] = (),
        most_literals: int = 3 * MOST_GROUND_LITERALS,
        deadline: Deadline = NO_DEADLINE,
    ) -> None:
        symbols, self._deadline = symbols_in(formulas), deadline
        self.individuals = [name for name, arity in symbols if arity == INDIVIDUAL]
        self.witnesses: dict[Formula, Witness] = {}
        """By claim, in the order in which they were named."""
        self.numbers = Numbering()
        self.literals_left = most_literals
        self.has_terms = any(arity for _, arity in symbols)
        """False if the formulas are propositional."""
        taken = dict(symbols)
        names = itertools.chain(spare_names, map("w{}".format, itertools.count(1)))
        self._names = (name for name in names if name not in taken)

    def fork(self) -> "Grounder":
        """A grounder that numbers atoms alike, but keeps its new individuals to itself."""
        other = object.__new__(Grounder)
        vars(other).update(vars(self))
        other.individuals, other.witnesses = list(self.individuals), dict(self.witnesses)
        return other

    def add_individual(self) -> str:
        """Add an individual of whom nothing is known, and return its name."""
        self.individuals.append(name := next(self._names))
        return name

    def name_witnesses(self, formula: Formula) -> list[Witness]:
        """Name the witnesses that depend on no variable, and return those that are new."""
        before = len(self.witnesses)
        for rule, symbols in self._rules(formula):
            if not rule.variables:
                self._with_witnesses(rule, dict(symbols))
        return list(self.witnesses.values())[before:]

    def clauses(
        self, formula: Formula, since: int | None = None, *, may_be_empty: bool = False
    ) -> list[Clause]:
        """The instances of the formula, or only those with one of `individuals[since:]`.

        An individual that is added meanwhile or later needs another call. If a variable has
        nobody to stand for, one is added first, unless the world `may_be_empty` for now.
        """
        if since is None and (members := literals_of(formula)):
            self._spend(len(members))
            return [tuple(map(self.numbers.__getitem__, members))]
        rules, found, numbers = list(self._rules(formula)), [], self.numbers
        if not (self.individuals or may_be_empty) and any(rule.variables for rule, _ in rules):
            self.add_individual()
        individuals, old = tuple(self.individuals), set(self.individuals[:since])
        for rule, symbols in rules:
            self._spend(len(individuals) ** len(rule.variables) * len(rule.literals))
            names = dict(symbols)
            for values in itertools.product(individuals, repeat=len(rule.variables)):
                self._deadline.check()
                if since is None or not old.issuperset(values):
                    names.update(zip(rule.variables, values, strict=True))
                    self._with_witnesses(rule, names)
                    literals = [
                        sign * numbers[_filled(part, names)] for sign, part in rule.literals
                    ]
                    found.append(tuple(literals))
        return found

    def _rules(self, formula: Formula) -> Iterator[tuple["_Rule", dict[str, str]]]:
        """Each rule, with the symbols for its slots. An ∃ that is stated outright is named now."""
        for part in conjuncts(formula):
            if _operator(part) in (SOME, NOT + ALL):
                yield from self._rules(self._witness(part, is_asserted=True).example)
            else:
                shape, symbols = cached_shape_of(part)
                names = {f"{{{slot}}}": name for slot, (name, _) in enumerate(symbols)}
                yield from zip(_rules_of(shape), itertools.repeat(names))

    def _with_witnesses(self, rule: "_Rule", names: dict[str, str]) -> None:
        for slot, claim in rule.claims:
            names[slot] = self._witness(_filled(claim, names), is_asserted=False).name

    def _witness(self, claim: Formula, *, is_asserted: bool) -> Witness:
        if claim not in self.witnesses:
            name, quantified = self.add_individual(), unsigned(claim)
            example = put(quantified.parts[0], {quantified.name: name})
            example = example if claim is quantified else negated(example)
            self.witnesses[claim] = Witness(name, claim, example, is_asserted)
        return self.witnesses[claim]

    def _spend(self, literals: int) -> None:
        self.literals_left -= literals
        if self.literals_left < 0:
            raise TooLargeError(
                "The problem is too large to ground. Use fewer individuals, or fewer variables "
                "in one formula."
            )


class _Rule(NamedTuple):
    """A clause with slots: {0} for a formula's symbol, {v1} for a variable, {w0} for a witness."""

    variables: Sequence[str]
    claims: Sequence[tuple[str, Formula]]
    """The slot and the claim of each witness that it needs, outermost first."""
    literals: Sequence[tuple[int, Formula]]
    """Each is a sign, 1 or -1, and a formula."""


@functools.lru_cache(maxsize=1 << 12)
def _rules_of(shape: Formula) -> list[_Rule]:
    witnessing, clauses = clause_form(shape, True)
    claims = [
        (f"{{w{number}}}", negated(part) if sign else part)
        for number, ((sign, part), _) in enumerate(witnessing)
    ]
    rules = []
    for clause in (*clauses, *witnessing):
        literals = [(1 if sign else -1, part) for sign, part in clause]
        terms, needed = dict(symbols_in(part for _, part in clause)), list[tuple[str, Formula]]()
        # A witness depends on the variables and the outer witnesses of its claim.
        for slot, claim in reversed(claims):
            if slot in terms:
                needed.insert(0, (slot, claim))
                terms.update(symbols_in([claim]))
        rules.append(_Rule([term for term in terms if term.startswith("{v")], needed, literals))
    return rules


@functools.lru_cache(maxsize=1 << 12)
def needs_search(formula: Formula, true: bool = True, in_universal: bool = False) -> bool:
    """Whether it has equality, counting, ⊤ or ⊥, or with negations pushed inward an ∃ inside a ∀.

    One round of grounding decides all other formulas.
    """
    operator, name, _, parts = formula
    if not parts or counting(formula):
        return operator != ATOM or name == EQUALS
    if is_quantified(formula):
        is_universal = true == (operator == ALL)
        return (in_universal and not is_universal) or needs_search(parts[0], true, is_universal)
    return any(
        needs_search(part, sign, in_universal)
        for part, own in zip(parts, part_signs(formula, true), strict=True)
        for sign in ((True, False) if operator in (IFF, XOR) else (own,))
    )


def symbols_in(formulas: Iterable[Formula]) -> list[Symbol]:
    """The predicates and the individuals, in order of appearance."""
    parts = [each.parts if each.operator == OR else (each,) for each in formulas]
    shapes = map(cached_shape_of, itertools.chain.from_iterable(parts))
    return list(dict.fromkeys([symbol for _, symbols in shapes for symbol in symbols]))


def literals_of(formula: Formula) -> Sequence[Formula]:
    """The literals of a formula that is a clause, and none for any other formula."""
    members = formula.parts if formula.operator == OR else (formula,)
    for operator, _, _, parts in members:
        if operator != ATOM and (operator != NOT or parts[0].operator != ATOM):
            return ()
    return members


@functools.lru_cache(maxsize=1 << 12)
def conjuncts(formula: Formula) -> Sequence[Formula]:
    """What the formula states side by side: ¬(p → q) ∧ r gives p, ¬q and r."""
    operator, parts = _operator(formula), unsigned(formula).parts
    if operator == NOT + OR:
        parts = tuple(map(negated, parts))
    elif operator == NOT + IF:
        parts = (parts[0], negated(parts[1]))
    elif operator != AND:
        return (formula,)
    return tuple(dict.fromkeys(each for part in parts for each in conjuncts(part)))


def put(formula: Formula, names: Mapping[str, str]) -> Formula:
    """The formula with other names for these individuals or free variables."""
    return renamed(formula, lambda s: names.get(s.name, s.name) if s.arity < 0 else s.name)


def _filled(part: Formula, names: Mapping[str, str]) -> Formula:
    """Part of a rule, with a name in each slot."""
    if part.operator == ATOM:
        terms = tuple(map(names.__getitem__, part.terms))
        return Formula(ATOM, names.get(part.name, EQUALS), terms)
    return renamed(part, lambda slot: names[slot.name])


def _operator(formula: Formula) -> str:
    """The operator, together with the one beneath if it is a negation, as in "¬∀"."""
    return NOT + formula.parts[0].operator if formula.operator == NOT else formula.operator
