"""Claims that a reply treats as a whole, such as "Ann admires some poet" or the hypothesis.

Each stands in the lines as one atom. Laws of logic, which are formulas too, say what it means.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from ..logic.formulas import tree
from ..logic.formulas.instances import conjuncts, put, symbols_in
from ..logic.formulas.tree import (
    ALL,
    AND,
    ATOM,
    IF,
    IFF,
    NOT,
    OR,
    SOME,
    XOR,
    Formula,
    negated,
    unsigned,
)
from ..problem import names_in

_BOTH = (False, True)
_NEW = "#new"
"""Stands for the individual whom a claim brings in. Its other terms are #0, #1 and so on."""


class _Claim(NamedTuple):
    formula: Formula
    terms: Sequence[str]
    parts: Sequence[Formula]
    """The literals that would make an ∃ or an ∧ true, or a → or an ∨ false."""

    def places(self, terms: Sequence[str]) -> dict[str, str]:
        return dict(zip(self.terms, terms, strict=True))


class Claims:
    """The claims of one problem.

    With `keeps_whole`, every inner quantifier starts one. A claim about somebody who is `named`
    may then be an instance of a claim about anybody.
    """

    def __init__(self, named: Sequence[str], *, keeps_whole: bool) -> None:
        self.laws: list[Formula] = []
        self.operators: dict[str, str] = {}
        """By the name of each claim's atom, the claim's operator."""
        self.has_identity = False
        self._claims: dict[str, _Claim] = {}
        self._counts: list[Formula] = []
        self._keeps_whole, self._fixed = keeps_whole, () if keeps_whole else named

    def premises(self, formulas: Sequence[Formula], hypothesis: Formula) -> list[Formula]:
        """Each with no ∃ or count left. A rule stays a rule, unless it is needed as a claim."""
        flat = [self._flat(each, (True,), is_outer=True) for each in formulas]
        pairs = zip(formulas, flat, strict=True)
        return [
            self.literal(n) if n == hypothesis or self._is_needed(n) else own for n, own in pairs
        ]

    def _general(self, formula: Formula) -> tuple[Formula, tuple[str, ...]]:
        """The formula with #0, #1 and so on for the free terms that may vary, and all its terms."""
        terms = tuple(names_in(formula))
        places = {term: f"#{n}" for n, term in enumerate(terms) if term not in self._fixed}
        return tree.with_usual_variables(put(formula, places)), terms

    def _is_needed(self, rule: Formula) -> bool:
        if not (self._keeps_whole and rule.operator == ALL):
            return False
        exception = rule._replace(operator=SOME, parts=(_denial(rule.parts[0]),))
        return str(self._general(exception)[0]) in self._claims

    def literal(self, formula: Formula) -> Formula:
        """The literal for any formula. ∀ is a denied ∃, and "at most" a denied "at least"."""
        if tree.is_literal(formula):
            return formula
        if formula.operator == NOT:
            return negated(self.literal(formula.parts[0]))
        kind, number = tree.counting(formula) or (formula.operator, 0)
        if kind == ALL and formula.parts[0].operator != IFF:
            example = _denial(formula.parts[0])
            return negated(self.literal(formula._replace(operator=SOME, parts=(example,))))
        if kind == tree.AT_MOST:
            return negated(self.literal(_at_least(number + 1, formula)))
        if (kind, number) == (tree.AT_LEAST, 1):
            formula = formula._replace(operator=SOME)
        general, terms = self._general(formula)
        if (name := str(general)) not in self._claims:
            self._define(Formula(ATOM, name, tuple(names_in(general))), general)
        return Formula(ATOM, name, terms)

    def meaning(self, literal: Formula) -> Formula:
        """The literal's claim, written out."""
        atom = unsigned(literal)
        claim = self._claims[atom.name]
        said = claim.formula
        said = said if atom.terms == claim.terms else put(said, claim.places(atom.terms))
        return said if atom is literal else negated(said)

    def parts(
        self, name: str, terms: Sequence[str], individual: str
    ) -> tuple[Sequence[Formula], dict[str, str]]:
        """A claim's parts, and the names to put into them. Only an ∃ has use for `individual`."""
        claim = self._claims[name]
        return claim.parts, {**claim.places(terms), _NEW: individual}

    def add_identity(self, formulas: Sequence[Formula]) -> None:
        """Add the laws by which what holds under one name holds under the other."""
        self.has_identity = True
        self.laws.append(_closed(tree.equal("#0", "#0")))
        for name, arity in [*symbols_in(formulas), (tree.EQUALS, 2)]:
            atom = Formula(ATOM, name, tuple(f"#{place}" for place in range(arity)))
            for term in atom.terms:
                self._imply([tree.equal(term, _NEW), atom], put(atom, {term: _NEW}))

    def _flat(self, formula: Formula, signs: Sequence[bool], *, is_outer: bool) -> Formula:
        """`signs` holds the truth values that the premise needs of this part."""
        operator, parts = formula.operator, formula.parts
        if tree.is_literal(formula):
            return formula
        if operator.startswith(tree.EXACTLY):
            return tree.joined(AND, *map(self.literal, _bounds(formula)))
        if not tree.is_quantified(formula):
            is_outer &= operator in (NOT, AND if signs[0] else OR)
        elif (
            tree.counting(formula)
            or signs != (operator == ALL,)
            or (self._keeps_whole and not is_outer)
        ):
            return self.literal(formula)
        flat = []
        for place, part in enumerate(parts):
            is_denied = operator in (NOT, IF) and not place
            own = _BOTH if operator in (IFF, XOR) else tuple(sign != is_denied for sign in signs)
            flat.append(self._flat(part, own, is_outer=is_outer))
        return negated(flat[0]) if operator == NOT else formula._replace(parts=tuple(flat))

    def _define(self, atom: Formula, said: Formula) -> None:
        formula = _both_ways(said) if said.operator == ALL else said
        operator = formula.operator
        members = {AND: formula.parts, OR: list(map(negated, formula.parts))}.get(operator, ())
        if operator in (SOME, IF):
            members = _members(
                tree.instance(formula, _NEW) if operator == SOME else negated(formula)
            )
        parts = list(map(self.literal, members))
        self._claims[atom.name], self.operators[atom.name] = (
            _Claim(said, atom.terms, parts),
            operator,
        )
        if operator == SOME:
            self._imply(parts, atom)
        elif operator.startswith(tree.AT_LEAST):
            self._count(atom, formula)
        else:
            flat = self._flat(formula, _BOTH, is_outer=False)
            self._imply([flat], atom)
            self._imply([atom], flat)
        if operator == IFF:
            ways = (Formula(IF, parts=formula.parts[::step]) for step in (1, -1))
            self._imply(list(map(self.literal, ways)), atom)

    def _count(self, atom: Formula, count: Formula) -> None:
        """So many are some, two who differ are two, and a part is no larger than the whole."""
        if not (number := _number(count)):
            self._imply([], atom)
            return
        self._imply([atom], self.literal(_at_least(1, count)))
        if number == 2:
            two = (_members(tree.instance(count, name)) for name in (_NEW, "#other"))
            apart = negated(tree.equal(_NEW, "#other"))
            self._imply([*map(self.literal, itertools.chain(*two)), apart], atom)
        if atom.terms:
            return
        for other in self._counts:
            for part, whole in ((count, other), (other, count)):
                if _number(part) >= _number(whole):
                    inside = map(self.literal, _inclusion(part, whole))
                    self._imply([self.literal(part), *inside], self.literal(whole))
        self._counts.append(count)

    def _imply(self, conditions: Sequence[Formula], result: Formula) -> None:
        self.laws.append(_closed(tree.joined(OR, *map(negated, conditions), result)))


def spoken(formula: Formula) -> Formula:
    """A claim as people put it: a denied ∃ is a ∀, and a denied "at least" is an "at most"."""
    claim = unsigned(formula)
    if claim is formula or not claim.operator.startswith(SOME):
        return formula
    if claim.operator.startswith(tree.AT_LEAST) and _number(claim):
        return claim._replace(operator=f"{tree.AT_MOST}{_number(claim) - 1}")
    if claim.operator != SOME:
        return formula
    *conditions, last = _members(claim.parts[0])
    rule = Formula(IF, parts=(tree.joined(AND, *conditions), negated(last)))
    return claim._replace(operator=ALL, parts=(rule if conditions else negated(last),))


def _closed(formula: Formula) -> Formula:
    for term in reversed(names_in(formula)):
        formula = Formula(ALL, term, (), (formula,)) if term.startswith("#") else formula
    return formula


def _members(formula: Formula) -> Sequence[Formula]:
    """Like `conjuncts`, except that the denial of "or" or of a conditional's result stays whole."""
    if formula.operator == NOT and formula.parts[0].operator == IF:
        condition, result = formula.parts[0].parts
        return [*conjuncts(condition), negated(result)]
    return formula.parts if formula.operator == AND and formula.parts else [formula]


def _both_ways(rule: Formula) -> Formula:
    """A rule with ↔ as two with →. "Whoever is Ann sings" is just "Ann sings"."""
    ways = []
    for condition, result in itertools.permutations(rule.parts[0].parts):
        others = {*condition.terms} - {rule.name}
        if condition.name == tree.EQUALS and rule.name in condition.terms and others:
            ways.append(put(result, {rule.name: others.pop()}))
        else:
            ways.append(rule._replace(parts=(Formula(IF, parts=(condition, result)),)))
    return Formula(AND, parts=tuple(ways))


def _denial(formula: Formula) -> Formula:
    return tree.joined(AND, *_members(negated(formula)))


def _number(count: Formula) -> int:
    return int(count.operator[2:])


def _at_least(number: int, count: Formula) -> Formula:
    return count._replace(operator=f"{tree.AT_LEAST}{number}")


def _bounds(count: Formula) -> list[Formula]:
    return [_at_least(_number(count), count), negated(_at_least(_number(count) + 1, count))]


def _inclusion(part: Formula, whole: Formula) -> list[Formula]:
    """What it takes for all whom one count counts to be counted by the other."""
    given = _members(part.parts[0])
    lacking = (each for each in _members(whole.parts[0]) if each not in given)
    rules = (Formula(IF, parts=(part.parts[0], each)) for each in lacking)
    return [Formula(ALL, part.name, (), (rule,)) for rule in rules]
