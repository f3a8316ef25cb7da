"""Whether a formula follows from a few others, within a bound on the work."""

from collections.abc import Sequence

from pysat.solvers import Minisat22

from ..logic.formulas.tree import ALL, AND, ATOM, IF, IFF, NOT, OR, QUANTIFIERS, XOR, Formula

TRUE, FALSE = Formula(AND), Formula(OR)
# The first round finds the witnesses, and the second decides every problem with no ∃ inside a ∀.
# Denying a step can put one there, as in restating ∃x ∀y r(x, y), and the third is for those.
_ROUNDS = 3

_Values = tuple[tuple[str, str], ...]


class OutOfWorkError(Exception):
    """The bound was reached before an answer."""


class Prover:
    """A unit of work is a ground atom or connective, or one of the solver's conflicts."""

    def __init__(self, most_at_once: int, most_in_all: int) -> None:
        self._most_at_once, self._left = most_at_once, most_in_all

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise OutOfWorkError

    def follows(self, claim: Formula, given: Sequence[Formula]) -> bool:
        """Herbrand's method: instances that contradict each other prove it, whatever they are."""
        left = min(self._most_at_once, self._left)
        domain = names_in(claim, *given) or ["?"]
        witnesses: dict[object, str] = {}
        for _ in range(_ROUNDS):
            before = len(witnesses)
            ground = _Grounding([*domain, *witnesses.values()], witnesses, left)
            roots = [ground.literal(each, each_is, ()) for each, each_is in _signed(claim, given)]
            with Minisat22(bootstrap_with=ground.clauses) as solver:
                solver.conf_budget(ground.left + 1)
                # `solve` would replace the handler of Ctrl-C with one that crashes other threads.
                satisfiable = solver.solve_limited(roots, expect_interrupt=True)
                work = left - ground.left + solver.accum_stats()["conflicts"]
            self.spend(work)
            left -= work
            if satisfiable is None:
                raise OutOfWorkError
            if not satisfiable or len(witnesses) == before:
                break
        return not satisfiable


def _signed(claim: Formula, given: Sequence[Formula]) -> list[tuple[Formula, bool]]:
    return [(claim, False), *((each, True) for each in given)]


def quantified(quantifier: str, names: Sequence[str], formula: Formula) -> Formula:
    """The names of individuals become its variables."""
    for name in names:
        formula = Formula(quantifier, name, (), (formula,))
    return formula


def names_in(*formulas: Formula) -> list[str]:
    """The individuals, in order of appearance."""
    names: dict[str, None] = {}
    unread: list[tuple[Formula, tuple[str, ...]]] = [(each, ()) for each in reversed(formulas)]
    while unread:
        (operator, name, terms, parts), bound = unread.pop()
        names.update((term, None) for term in terms if term not in bound)
        bound = (*bound, name) if operator in QUANTIFIERS else bound
        unread += [(part, bound) for part in reversed(parts)]
    return list(names)


class _Grounding:
    """Each ∀ is taken for every individual of the domain, and each ∃ for a witness of its own."""

    def __init__(self, domain: list[str], witnesses: dict[object, str], left: int) -> None:
        self.clauses: list[list[int]] = []
        self.left = left
        self._domain, self._witnesses = domain, witnesses
        self._variables: dict[object, int] = {}

    def literal(self, formula: Formula, true: bool, values: _Values) -> int:
        """A literal that forces the formula to have this value (Plaisted and Greenbaum)."""
        self.left -= 1
        if self.left < 0:
            raise OutOfWorkError
        operator, name, terms, parts = formula
        if operator == NOT:
            return self.literal(parts[0], not true, values)
        if operator == ATOM:
            atom = (name, *map(dict(values).get, terms, terms))
            own = self._variables.setdefault(atom, len(self._variables) + 1)
            return own if true else -own
        key = id(formula), true, values
        if key in self._variables:
            return self._variables[key]
        own = self._variables[key] = len(self._variables) + 1
        if operator in (XOR, IFF):
            same = true == (operator == IFF)
            for sign in (True, False):
                first = self.literal(parts[0], sign, values)
                self.clauses.append([-own, first, self.literal(parts[1], sign != same, values)])
        elif operator in QUANTIFIERS:
            names = self._domain
            if true != (operator == ALL):
                names = [self._witnesses.setdefault(key, f"?{len(self._witnesses)}")]
            for each in names:
                self.clauses.append([-own, self.literal(parts[0], true, (*values, (name, each)))])
        else:
            members = [
                self.literal(part, true != (operator == IF and place == 0), values)
                for place, part in enumerate(parts)
            ]
            is_all = true == (operator == AND)
            self.clauses += [[-own, each] for each in members] if is_all else [[-own, *members]]
        return own
