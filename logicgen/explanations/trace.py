"""A search in words, for either language. It is given the premises and the hypothesis only."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from ..logic.solve import solve
from ..wording.frames import Wording
from .argument import Clause
from .narrator import INDENT
from .search import HYPOTHESIS, Move, Problem, Search, Side
from .speaker import Speaker

VERDICTS = {
    (False, True): "entailed",
    (True, False): "contradicted",
    (True, True): "undetermined",
    (False, False): "inconsistent",
}
"""By whether the hypothesis can be false, and whether it can be true."""


class Language(Protocol):
    """A problem as numbered clauses, with the words for them."""

    problem: Problem
    notes: dict[int, str]
    """What follows a literal in the next sentence."""

    def say(self, key: str, **values: Sequence[int] | str | int) -> str: ...

    def join(self, items: list[str], connective: str) -> str: ...

    def opening(self) -> Iterator[str]: ...

    def supposition(self, truth: bool, known: Clause) -> str: ...

    def subjects(self, literals: Iterable[int]) -> str:
        """Whom a round of the plan is about, if that needs saying."""

    def quote(self, premise: int) -> str | None:
        """The premise, if it says more than a step that applies it."""

    def situation(self, truth: bool, models: Mapping[bool, Any]) -> Iterator[str]: ...

    def countermodel(self, model: Collection[int]) -> dict[str, Any]:
        """As a row's columns."""

    def core(self, premises: Sequence[int]) -> list[int]:
        """The places of a minimal core among these premises."""


class Trace:
    """Once `lines` is spent, `verdicts` and `certificate` hold what the search found."""

    def __init__(self, language: Language, task: str) -> None:
        self._words, self._task, self._search = language, task, Search(language.problem)
        self._owners, self._say = language.problem.owners, language.say
        self._cited: set[int] = set()
        self._unquoted: set[int] = set()
        self.verdicts: list[str] = []
        """Those that the trace leaves possible."""
        self.certificate: dict[str, Any] = {}

    def lines(self) -> Iterator[str]:
        yield from self._words.opening()
        for move in self._search.moves(self._task):
            for line in self._tell(move):
                yield INDENT * move.depth + line
        models = self._search.models
        self.verdicts = [
            verdict
            for possible, verdict in VERDICTS.items()
            if all(possible[truth] == (model is not None) for truth, model in models.items())
        ]
        if (model := models.get(False)) is not None:
            self.certificate = self._words.countermodel(model)
        elif self._task == "certificate":
            yield from self._core()
        if self._task in ("three-way", "verdict"):
            yield self._say(f"is_{self.verdicts[0]}")
        else:
            yield self._say("entailed" if model is None else "not_entailed")

    def _tell(self, move: Move) -> Iterator[str]:
        truth = str(move.truth).lower()
        if move.kind == "plan":
            yield self._plan(move)
        elif move.kind == "suppose":
            self._cited.update(move.known)
            yield self._words.supposition(move.truth, move.known)
        elif move.kind == "step":
            yield self._step(move.number, move.known, move.conclusion)
        elif move.kind == "clash":
            # Apply the line as any other, to its last literal, and only then point out the clash.
            step = self._step(move.number, move.known[:-1], (-move.known[-1],))
            yield step + self._citing("clash", move.known[-1:], negation=move.known[-1:])
        elif move.kind == "settled":
            yield self._citing(f"settled_{truth}", move.known, known=move.known)
        elif move.kind == "model":
            yield from self._words.situation(move.truth, self._search.models)
            yield self._say(f"model_{truth}")
        elif move.kind == "refuted":
            yield self._say(f"never_{truth}")
        else:
            yield self._say(move.kind, number=move.number, literal=move.conclusion)

    def _plan(self, move: Move) -> str:
        rounds, seen = [], set[int]()
        for found in move.rounds:
            own = [(self._owners[line], literal) for line, literal in found if line not in seen]
            seen.update(line for line, _ in found)
            if premises := sorted({premise for premise, _ in own} - {HYPOTHESIS}):
                self._unquoted.update(premises)
                rounds.append(self._numbers(premises) + self._words.subjects(n for _, n in own))
        return self._say("plan", numbers=self._words.join(rounds, "then"))

    def _step(self, line: int, known: Clause, conclusion: Clause) -> str:
        premise = self._owners[line]
        key = "by_supposition" if premise == HYPOTHESIS else "by_premise"
        quote = premise in self._unquoted and known and self._words.quote(premise)
        self._unquoted.discard(premise)
        key = "step" if quote else key if known else f"{key}_alone"
        values = {"number": premise + 1, "premise": quote or ""}
        return self._citing(key, known, known=known, conclusion=conclusion, **values)

    def _citing(self, key: str, literals: Clause, **values: Any) -> str:
        """A stated fact gets no line of its own. Its premise is named where it is first used."""
        facts = self._search.board.facts
        new = [each for each in literals if each in facts and each not in self._cited]
        self._cited.update(new)
        self._words.notes = {
            each: self._say("source", number=self._owners[facts[each]] + 1) for each in new
        }
        text = self._say(key, **values)
        self._words.notes = {}
        return text

    def _core(self) -> Iterator[str]:
        """The task asks for no spare premise. Only the solver can tell that there is none."""
        used = self._search.used
        core = [used[place] for place in self._words.core(used)]
        self.certificate = {"core": core}
        if used:
            yield self._say("used", numbers=self._numbers(used))
        if spare := sorted({*used} - {*core}):
            yield self._say("spare", numbers=self._numbers(spare))

    def _numbers(self, premises: Iterable[int]) -> str:
        return self._words.join([str(premise + 1) for premise in premises], "and")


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

    def subjects(self, literals: Iterable[int]) -> str:
        return ""

    def quote(self, premise: int) -> None:
        return None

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


def add_line(lines: list[Clause], owners: list[int], clause: Clause, owner: int) -> list[int]:
    """The number of the new line, or none for a clause that is always true."""
    literals = dict.fromkeys(clause)
    if any(-literal in literals for literal in literals):
        return []
    lines.append(tuple(literals))
    owners.append(owner)
    return [len(lines) - 1]
