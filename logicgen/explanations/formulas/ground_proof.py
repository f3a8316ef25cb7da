"""A stored proof as numbered clauses, each with the reason why it holds."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ...logic.formulas.syntax import parse_formula
from ...logic.formulas.tree import ATOM, NOT, Formula, negated
from ...logic.solve import Solution
from ...rows.formula_checks import follows, proof_fault
from ...rows.formula_trees import read
from ..argument import Clause
from ...errors import UsageError as damaged
from .phrases import individuals_in


class Witness(NamedTuple):
    """If `claim` is true, then `example` is."""

    line: int
    claim: Formula
    example: Formula


class GroundProof:
    """A refutation of the `given` formulas: the premises, then the denial of the goal.

    Each of its `lines` is an instance of a given formula, the choice of a witness, or true by the
    meaning of a compound formula in it. Its `lemmas` follow from those.
    """

    def __init__(self, given: Sequence[Formula], solution: Solution, named: Sequence[str]) -> None:
        individuals = solution.individuals
        trees, is_step = [read(str(each)) for each in given], partial(follows, domain=individuals)
        if proof_fault(trees, solution.core, solution.proof, is_step):
            raise damaged("proof")
        self.named, self.denial = named, len(given) - 1
        self.lines: dict[int, Clause] = {}
        self.lemmas: dict[int, tuple[Clause, Sequence[int]]] = {}
        self.owners: dict[int, int] = {}
        """For a line that is an instance, the number of its formula."""
        self.witnesses: dict[str, Witness] = {}
        self._numbers: dict[Formula, int] = {}
        self._atoms: list[Formula] = []
        self._seen = dict.fromkeys(named)
        for line, step in enumerate(solution.proof, len(given)):
            members, uses = list(map(parse_formula, step["clause"])), step["uses"]
            before = len(self._seen)
            clause = tuple(dict.fromkeys(map(self.literal, members)))
            if uses and (len(uses) > 1 or uses[0] > self.denial):
                self.lemmas[line] = clause, uses
                continue
            self.lines[line] = clause
            if not uses:
                claim, example = negated(members[0]), members[1]
                for name in set(list(self._seen)[before:]) - set(individuals_in(claim)):
                    self.witnesses[name] = Witness(line, claim, example)
            elif all(self._atoms[abs(each) - 1].operator == ATOM for each in clause) or not follows(
                list(map(read, step["clause"])), [], individuals
            ):
                self.owners[line] = uses[0]
        self.individuals = list(self._seen)

    def literal(self, formula: Formula) -> int:
        if formula.operator == NOT:
            return -self.literal(formula.parts[0])
        if formula not in self._numbers:
            self._atoms.append(formula)
            self._numbers[formula] = len(self._atoms)
            self._seen |= dict.fromkeys(individuals_in(formula))
        return self._numbers[formula]

    def formula(self, literal: int) -> Formula:
        return self._atoms[literal - 1] if literal > 0 else negated(self._atoms[-literal - 1])
