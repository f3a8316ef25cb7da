"""The clauses of one formula, still with variables.

Small formulas are multiplied out. A part that would make too many clauses is treated as an atom
of its own, with clauses that say what it means (Plaisted and Greenbaum's encoding). Such an atom
is the part itself, so a proof over these clauses speaks of nothing but formulas.
"""

import itertools
from typing import NamedTuple

from . import tree
from .tree import ALL, AND, ATOM, IF, IFF, NOT, OR, XOR, Formula, instance, negated, subformulas

_MOST_MULTIPLIED = 8
_PLAIN = (ATOM, NOT, AND, OR, IF)

Literal = tuple[bool, Formula]
"""A sign, and a formula that is no negation."""
Clause = tuple[Literal, ...]


class ClauseForm(NamedTuple):
    """Terms are the formula's own, variables {v0}, {v1}, … and witnesses {w0}, {w1}, …"""

    witnessing: list[Clause]
    """For each witness in turn: either the ∃ is false, or the witness bears it out."""
    clauses: list[Clause]


def clause_form(formula: Formula, true: bool) -> ClauseForm:
    """Clauses that can all hold exactly if the formula can have this truth value."""
    encoder = _Encoder()
    own = encoder.encode(formula, true)
    return ClauseForm(encoder.witnessing, own + encoder.definitions)


def spelled_out(formula: Formula) -> Formula:
    """A count in terms of ∃ and =. For ∃≥2 x p(x), it is ∃x (p(x) ∧ ∃x′ (p(x′) ∧ x ≠ x′))."""

    def at_least(number: int, earlier: tuple[str, ...] = ()) -> Formula:
        if len(earlier) == number:
            return tree.TRUE
        name = formula.name + "′" * len(earlier)
        apart = [negated(tree.equal(other, name)) for other in earlier]
        rest = at_least(number, (*earlier, name))
        body = tree.joined(AND, instance(formula, name), *apart, rest)
        return Formula(tree.SOME, name, (), (body,))

    kind, number = tree.counting(formula) or (tree.AT_LEAST, 1)
    least = at_least(0 if kind == tree.AT_MOST else number)
    if kind == tree.AT_LEAST:
        return least
    return tree.joined(AND, least, negated(at_least(number + 1)))


def _literal(formula: Formula, true: bool) -> Literal:
    return (not true, formula.parts[0]) if formula.operator == NOT else (true, formula)


class _Encoder:
    def __init__(self) -> None:
        self.witnessing: list[Clause] = []
        self.definitions: list[Clause] = []
        self._defined: set[Literal] = set()
        self._variables = 0

    def encode(self, formula: Formula, true: bool) -> list[Clause]:
        true, formula = _literal(formula, true)
        operator, parts = formula.operator, formula.parts
        if operator == ATOM:
            return [((true, formula),)]
        if tree.counting(formula):
            return self.encode(spelled_out(formula), true)
        if operator in (XOR, IFF):
            same = true == (operator == IFF)
            halves = [[sign, sign != same] for sign in (False, True)]
            if all(each.operator in _PLAIN for part in parts for each in subformulas(part)):
                return [clause for signs in halves for clause in self._any_of(parts, signs)]
            # Each part is needed both ways, which would double the work at every level.
            return [
                self._named(parts[0], one) + self._named(parts[1], other) for one, other in halves
            ]
        if operator in (AND, OR, IF):
            signs = tree.part_signs(formula, true)
            if true == (operator == AND):
                return [clause for part in map(self.encode, parts, signs) for clause in part]
            return self._any_of(parts, signs)
        if true == (operator == ALL):
            self._variables += 1
            return self.encode(instance(formula, f"{{v{self._variables}}}"), true)
        witnessed = instance(formula, f"{{w{len(self.witnessing)}}}")
        self.witnessing.append(((not true, formula), _literal(witnessed, true)))
        self._named(witnessed, true)
        return [((true, formula),)]

    def _any_of(self, parts: tuple[Formula, ...], signs: list[bool]) -> list[Clause]:
        choices: list[list[Clause]] = []
        first_variable, count = self._variables, 1
        for part, sign in zip(parts, signs, strict=True):
            before = self._variables
            clauses = self.encode(part, sign)
            # The variables of two parts in one clause would multiply its instances.
            crowded = first_variable < before < self._variables
            if crowded or count * len(clauses) > _MOST_MULTIPLIED:
                clauses = [self._named(part, sign, clauses)]
            choices.append(clauses)
            count *= len(clauses)
        return [tuple(itertools.chain(*choice)) for choice in itertools.product(*choices)]

    def _named(self, formula: Formula, true: bool, clauses: list[Clause] | None = None) -> Clause:
        """The formula as one literal, which implies its clauses."""
        sign, named = literal = _literal(formula, true)
        if literal not in self._defined:
            self._defined.add(literal)
            clauses = clauses or self.encode(formula, true)
            self.definitions += [((not sign, named), *c) for c in clauses if c != (literal,)]
        return (literal,)
