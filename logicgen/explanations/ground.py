"""The lines of a problem of formulas, which grow as a reply brings in individuals."""

import functools
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..logic.formulas import tree
from ..logic.formulas.clause_form import clause_form
from ..logic.formulas.instances import Clause, cached_shape_of, symbols_in
from ..logic.formulas.tree import ALL, ATOM, EQUALS, IF, OR, SOME, XOR, Formula, negated
from ..logic.glucose import Deadline
from ..problem import Problem, names_in, uses_identity
from .claims import Claims, unsigned
from .lines import LOGIC

_MOST_LINES = 2_000_000


class StuckError(Exception):
    """The problem is beyond plain reasoning, so the solver's own findings must be told."""


class _Rule(NamedTuple):
    """A clause with the variables 0, 1 and so on. Each literal has a sign, a name and terms."""

    variables: int
    literals: Sequence[tuple[int, str, tuple[str | int, ...]]]


class _Atoms(dict[tuple[str, tuple[str, ...]], int]):
    """Numbers each predicate with its terms. Few of them are ever needed as formulas."""

    def __init__(self, claims: Claims) -> None:
        self.listed: list[tuple[str, tuple[str, ...]]] = [("", ())]
        self.operators: dict[int, str] = {}
        """For the number of each claim, its operator."""
        self._claims = claims.operators

    def __missing__(self, atom: tuple[str, tuple[str, ...]]) -> int:
        name, terms = atom
        if name == EQUALS and (name, terms[::-1]) in self:  # So no step need turn it round.
            return self[name, terms[::-1]]
        number = self[atom] = len(self.listed)
        self.listed.append(atom)
        if name in self._claims:
            self.operators[number] = self._claims[name]
        return number


class Ground:
    """What all the scopes of one reply share. It is made of the premises at `places`."""

    def __init__(self, problem: Problem, places: Sequence[int], deadline: Deadline) -> None:
        self.premises = {place: problem.premises[place] for place in places}
        formulas = [*self.premises.values(), problem.hypothesis]
        self.named, self.deadline = problem.individuals, deadline
        self.has_identity = problem.needs_search and uses_identity(*formulas)
        self.has_terms = any(part.terms or tree.is_quantified(part) for part in _parts(formulas))
        if problem.needs_search and any(map(_is_constant, _parts(formulas))):
            raise StuckError
        self.claims = claims = Claims(self.named, keeps_whole=problem.needs_search)
        self._atoms, self._literals = _Atoms(claims), dict[int, Formula]()
        self.operators = self._atoms.operators
        self.hypothesis = self.number(claims.literal(problem.hypothesis))
        flat = list(zip(places, claims.premises(formulas[:-1], problem.hypothesis), strict=True))
        if self.has_identity:
            claims.add_identity(formulas)
        flat += [(LOGIC, law) for law in claims.laws]
        self._rules = [(owner, rule) for owner, formula in flat for rule in _rules_of(formula)]
        self.clauses: list[Clause] = []
        self.owners: list[int] = []
        """For each line, the place of its premise, or else LOGIC."""
        self.strangers = map("#{}".format, itertools.count(100))
        """Symbols for new individuals. The narrator gives names to those that it mentions."""

    def lines(self, individuals: Sequence[str], *, is_last_new: bool = False) -> range:
        """Add the lines about these individuals, or only those that speak of the last."""
        start, choices = len(self.clauses), dict[int, list[tuple[str, ...]]]()
        # For each atom of a rule, its number in each of the rule's instances.
        columns: dict[object, list[int]] = {}
        for owner, (variables, literals) in self.deadline.watch(self._rules):
            if variables not in choices:
                if len(individuals) ** variables * len(self._rules) > _MOST_LINES:
                    raise StuckError
                every = itertools.product(individuals, repeat=variables)
                choices[variables] = [n for n in every if not is_last_new or individuals[-1] in n]
            if not choices[variables]:
                continue
            own = []
            for sign, name, terms in literals:
                if (key := (variables, name, terms)) not in columns:
                    columns[key] = self._column(name, terms, choices[variables])
                own.append(columns[key] if sign > 0 else map(operator.neg, columns[key]))
            clauses = zip(*own, strict=True)
            may_repeat = self.has_identity or len({each[1] for each in literals}) < len(literals)
            self.clauses += self._tidied(clauses) if may_repeat else clauses
            self.owners += [owner] * (len(self.clauses) - len(self.owners))
        return range(start, len(self.clauses))

    def atom(self, literal: int) -> Formula:
        """The literal as the lines have it, with a claim as one atom."""
        if literal not in self._literals:
            atom = Formula(ATOM, *self._atoms.listed[abs(literal)])
            self._literals[literal] = atom if literal > 0 else negated(atom)
        return self._literals[literal]

    def number(self, literal: Formula) -> int:
        """The inverse of `atom`."""
        atom = unsigned(literal)
        return self._atoms[atom.name, atom.terms] * (1 if atom is literal else -1)

    def formula(self, literal: int) -> Formula:
        atom = self.atom(literal)
        return self.claims.meaning(atom) if self.is_claim(literal) else atom

    def terms(self, literal: int) -> tuple[str, ...]:
        return self._atoms.listed[abs(literal)][1]

    def is_claim(self, literal: int) -> bool:
        return abs(literal) in self.operators

    def operator(self, literal: int) -> str:
        """That of the literal's claim, whatever the sign."""
        return self.operators.get(abs(literal), ATOM)

    def is_trivial(self, literal: int) -> bool:
        """Whether it is `a = a` or its denial, which no line holds."""
        return _is_constant(self.atom(abs(literal)))

    def is_count(self, literal: int) -> bool:
        return self.operator(literal).startswith(tree.AT_LEAST)

    def some(self, count: int) -> int:
        """The claim that there is anybody at all for the count to count."""
        return self.number(self.claims.literal(self.formula(count)._replace(operator=SOME)))

    def parts(self, claim: int, individual: str = "") -> list[int]:
        """The literals that make this ∃ true of the individual, an ∧ true, or a → or ∨ false."""
        return list(map(self.number, self.claims.parts(self.atom(claim), individual)))

    def needs(self, line: int, literal: int) -> list[int]:
        """What must hold for the line to give the literal."""
        return [-each for each in self.clauses[line] if each != literal]

    def is_shared(self, literal: int) -> bool:
        """Whether more than one premise has its predicate, so that it may lead somewhere."""
        name = self.atom(abs(literal)).name
        return sum(name in dict(symbols_in([each])) for each in self.premises.values()) > 1

    def named_in(self, owner: int) -> set[str]:
        """The individuals whom a line's owner speaks of by name."""
        return set(names_in(self.premises[owner])) if owner in self.premises else set()

    @functools.cached_property
    def choices(self) -> set[int]:
        """The places of the premises that conclude with an "or"."""
        return {place for place, each in self.premises.items() if _offers_cases(each)}

    def _column(
        self, name: str, terms: Sequence[str | int], choices: Sequence[Sequence[str]]
    ) -> list[int]:
        places = [
            map(operator.itemgetter(term), choices)
            if isinstance(term, int)
            else [term] * len(choices)
            for term in terms
        ]
        filled = zip(*places, strict=True) if terms else [()] * len(choices)
        return [self._atoms[name, each] for each in filled]

    def _tidied(self, clauses: Iterable[Clause]) -> Iterator[Clause]:
        """Those that could be false, with no literal twice and none that says `a ≠ a`."""
        for clause in clauses:
            trivial = list(filter(self.is_trivial, clause)) if self.has_identity else []
            kept = tuple(each for each in dict.fromkeys(clause) if each not in trivial)
            if max(trivial, default=0) <= 0 and len(set(map(abs, kept))) == len(kept):
                if not kept:
                    raise StuckError
                yield kept


def _parts(formulas: Iterable[Formula]) -> Iterator[Formula]:
    return itertools.chain.from_iterable(map(tree.subformulas, formulas))


def _is_constant(formula: Formula) -> bool:
    """Whether it is ⊤, ⊥ or `a = a`, of which nobody would speak."""
    return formula in (tree.TRUE, tree.FALSE) or (
        formula.name == EQUALS and len({*formula.terms}) < 2
    )


@functools.lru_cache(maxsize=1 << 12)
def _rules_of(formula: Formula) -> list[_Rule]:
    """The clauses of a formula whose quantifiers all say "every"."""
    shape, symbols = cached_shape_of(formula)
    names = {f"{{{slot}}}": name for slot, (name, _) in enumerate(symbols)}
    return [
        _Rule(
            count,
            [(sign, names.get(name, name), _named(terms, names)) for sign, name, terms in own],
        )
        for count, own in _rules_of_shape(shape)
    ]


def _named(terms: Sequence[str | int], names: dict[str, str]) -> tuple[str | int, ...]:
    return tuple([term if isinstance(term, int) else names[term] for term in terms])


@functools.lru_cache(maxsize=1 << 12)
def _rules_of_shape(shape: Formula) -> list[_Rule]:
    rules = []
    for clause in clause_form(shape, True).clauses:
        # A part that is no atom would have given too many clauses.
        if any(atom.operator != ATOM for _, atom in clause):
            raise StuckError
        terms = dict.fromkeys(term for _, atom in clause for term in atom.terms)
        places = {n: place for place, n in enumerate(n for n in terms if n.startswith("{v"))}
        literals = [
            (1 if sign else -1, atom.name, tuple(places.get(term, term) for term in atom.terms))
            for sign, atom in clause
        ]
        rules.append(_Rule(len(places), literals))
    return rules


def _offers_cases(formula: Formula) -> bool:
    while formula.operator in (ALL, IF):
        formula = formula.parts[-1]
    return any(part.operator in (OR, XOR) for part in tree.subformulas(formula))
