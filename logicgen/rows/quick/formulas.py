"""The rows in which `formula_checks` would find no fault.

The plain code still replays each proof. What is saved is its grounding: rows with the same
individuals share one solver, to which each formula is given once, as clauses.
"""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pysat.solvers import Minisat22

from ..entailment_checks import core_fault
from ..formula_checks import follows, proof_fault
from ..formula_trees import Tree, deny, read
from ..row_type import Row
from .shapes import Clause, Formula, World, formula_of

_ATOM = re.compile(r"\w+(?:\(\w+(?:, \w+)*\))?")


class _Line(NamedTuple):
    switch: int
    clauses: list[Clause]
    named: list[str]
    predicates: list[tuple[str, int]]
    witnesses: int


class FormulaRows:
    """Hand it the members of a trio one after another."""

    def __init__(self) -> None:
        self._key: object = None

    def is_sound(self, row: Row) -> bool:
        domain = row["individuals"]
        if not 0 < len(domain) == len(set(domain)):
            return False
        if self._key != (key := (row.get("trio") or row["id"], set(domain))):
            self._key, self._world, self._solver = key, World(domain), Minisat22()
            self._known: dict[tuple[str, bool], _Line] = {}
        try:
            return self._holds(row)
        except (KeyError, ValueError, RecursionError):
            return False

    def satisfiable(self, selection: Iterable[int]) -> bool:
        switches = [self._lines[number].switch for number in selection]
        # `solve` would replace the handler of Ctrl-C with one that crashes other threads.
        return bool(self._solver.solve_limited(switches, expect_interrupt=True))

    def _holds(self, row: Row) -> bool:
        texts, hypothesis, domain = (
            row["premise_formulas"],
            row["hypothesis_formula"],
            row["individuals"],
        )
        lines = [self._known.get((text, True)) or self._add(text, True) for text in texts]
        lines += [
            self._known.get((hypothesis, t)) or self._add(hypothesis, t) for t in (False, True)
        ]
        named = list(dict.fromkeys(itertools.chain.from_iterable([each.named for each in lines])))
        witnesses = [line.witnesses for line in lines]
        # The denial and the hypothesis are never asked for together.
        if domain[: len(named)] != named or len(named) + sum(witnesses) - min(witnesses[-2:]) > len(
            domain
        ):
            return False
        self._lines, given = lines, range(len(texts))
        if row["label"] == 0:
            return (
                not (row["core"] or row["proof"])
                and self._is_countermodel(row["countermodel_atoms"])
                and row["verdict"]
                == ("undetermined" if self.satisfiable([*given, -1]) else "contradicted")
            )
        # A proof may use no other premise, so those need only bring their individuals.
        core, others = row["core"], ("atom", "", *named)
        trees = [read(texts[n]) if n in core else others for n in given]
        return (
            row["label"] == 1
            and not row["countermodel_atoms"]
            and row["verdict"] == ("entailed" if self.satisfiable(given) else "inconsistent")
            and not core_fault(self, given, range(len(texts), len(texts) + 1), core)
            and not proof_fault([*trees, deny(read(hypothesis))], core, row["proof"], self._follows)
        )

    def _follows(self, clause: Sequence[Tree], used: Sequence[Sequence[Tree]]) -> bool:
        """Most steps need only the instances about those whom their literals name."""
        domain = self._world.domain
        signless = [each[1] if each[0] == "¬" else each for each in clause]
        named = list(
            {name for each in signless if each[0] == "atom" for name in each[2:]} & {*domain}
        )
        return follows(clause, used, named) or follows(clause, used, list(domain))

    def _add(self, text: str, truth: bool) -> _Line:
        shape, names = formula = formula_of(text)
        if not truth:
            formula = Formula(shape.denial, names)
        switch = self._world.take(1)
        self._solver.append_formula(clauses := self._world.clauses(formula, -switch))
        predicates = [(names[slot], arity) for slot, arity in shape.predicates]
        line = _Line(switch, clauses, formula.named(), predicates, formula.shape.witnesses)
        return self._known.setdefault((text, truth), line)

    def _is_countermodel(self, true_atoms: Iterable[str]) -> bool:
        lines, true = self._lines[:-1], set(range(-self._world.size, 0))
        true.difference_update([-line.switch for line in lines])
        predicates = set(itertools.chain.from_iterable([line.predicates for line in lines]))
        for text in true_atoms:
            predicate, _, rest = text.partition("(")
            terms = rest.removesuffix(")").split(", ") if rest.endswith(")") else []
            if (predicate, len(terms)) not in predicates or not _ATOM.fullmatch(text):
                return False
            true.add(number := self._world.atom(predicate, terms))
            true.discard(-number)
        clauses = itertools.chain.from_iterable([line.clauses for line in lines])
        return not any(map(true.isdisjoint, clauses))
