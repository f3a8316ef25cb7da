"""A problem of clauses as the lines that a search works on, with the words for them."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ..logic.solve import solve
from ..wording.frames import Wording
from .argument import Clause
from .board import HYPOTHESIS, Problem, Side, add_line
from .speaker import Speaker


class Clauses(Speaker):
    """A problem of clauses. `sentences` has the premises and then the hypothesis."""

    def __init__(
        self, wording: Wording, sentences: Sequence[str], clauses: Sequence[Clause]
    ) -> None:
        super().__init__(wording, searching=True)
        for clause, sentence in zip(clauses, sentences, strict=True):
            self.frame_of(clause, sentence)
        *self._premises, self._hypothesis = clauses
        lines: list[Clause] = []
        owners: list[int] = []
        denial = [(-literal,) for literal in dict.fromkeys(self._hypothesis)]
        premises, false, true = (
            [n for owner, clause in group for n in add_line(lines, owners, clause, owner)]
            for group in (
                enumerate(self._premises),
                zip(itertools.repeat(HYPOTHESIS), denial),
                [(HYPOTHESIS, self._hypothesis)],
            )
        )
        self.problem = Problem(lines, owners, premises, {False: Side(false), True: Side(true)})

    def opening(self) -> Iterator[str]:
        yield from ()

    def supposition(self, truth: bool, known: Clause) -> str:
        if truth:
            return self.say("suppose_true", options=tuple(dict.fromkeys(self._hypothesis)))
        return self.say("suppose_false", known=known)

    def situation(self, truth: bool, models: Mapping[bool, Any]) -> Iterator[str]:
        model, earlier = models[truth], models.get(not truth)
        if earlier is None:
            yield self.say("only_true", situation=sorted(model)) if model else self.say("none_true")
        else:
            changes = [*sorted(model - earlier), *(-atom for atom in sorted(earlier - model))]
            yield self.say("changed", situation=changes)

    def countermodel(self, model: Collection[int]) -> dict[str, Any]:
        clauses = (*self._premises, self._hypothesis)
        atoms = sorted({abs(literal) for clause in clauses for literal in clause})
        return {"countermodel": [atom if atom in model else -atom for atom in atoms]}

    def core(self, premises: Sequence[int]) -> list[int]:
        return solve([self._premises[n] for n in premises], self._hypothesis).core
