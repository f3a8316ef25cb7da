"""A search in words, for either language. It is given the premises and the hypothesis only."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from ..errors import UsageError
from .argument import Clause
from .board import HYPOTHESIS, Problem
from .narrator import INDENT
from .search import Move, Search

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

    def situation(self, truth: bool, models: Mapping[bool, Any]) -> Iterator[str]: ...

    def countermodel(self, model: Collection[int]) -> dict[str, Any]:
        """As a row's columns."""

    def core(self, premises: Sequence[int]) -> list[int]:
        """The places of a minimal core among these premises."""


class Trace:
    """Once `lines` is spent, `certificate` holds what the search found."""

    def __init__(self, language: Language, task: str) -> None:
        self._words, self._task, self._search = language, task, Search(language.problem)
        self._say = language.say
        self._cited: set[int] = set()
        self.certificate: dict[str, Any] = {}

    def lines(self, proved: str, timeout: float | None = None) -> Iterator[str]:
        """The `proved` verdict only checks the end."""
        start = time.monotonic()
        yield from self._words.opening()
        for move in self._search.moves(self._task):
            if timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError("The search ran out of time. Pass a longer --timeout.")
            for line in self._tell(move):
                yield INDENT * move.depth + line
        models = self._search.models
        verdicts = [
            verdict
            for possible, verdict in VERDICTS.items()
            if all(possible[truth] == (model is not None) for truth, model in models.items())
        ]
        if proved not in verdicts:
            raise UsageError(
                f"The search does not bear out the verdict {proved!r}. Run logicgen verify."
            )
        if (model := models.get(False)) is not None:
            self.certificate = self._words.countermodel(model)
        elif self._task == "certificate":
            yield from self._core()
        if self._task in ("three-way", "verdict"):
            yield self._say(f"is_{verdicts[0]}")
        else:
            yield self._say("entailed" if model is None else "not_entailed")

    def _tell(self, move: Move) -> Iterator[str]:
        truth = str(move.truth).lower()
        if move.kind == "suppose":
            yield self._words.supposition(move.truth, move.known)
        elif move.kind in ("step", "would"):
            yield self._step(move)
        elif move.kind == "clash":
            denial = (-move.conclusion[0],)
            yield self._step(move) + self._citing("clash", denial, negation=denial)
        elif move.kind == "settled":
            yield self._citing(f"settled_{truth}", move.known, known=move.known)
        elif move.kind == "model":
            yield from self._words.situation(move.truth, self._search.models)
            yield self._say(f"model_{truth}")
        elif move.kind == "refuted":
            yield self._say(f"never_{truth}")
        else:
            yield self._say(move.kind, number=move.case, literal=move.conclusion)

    def _step(self, move: Move) -> str:
        if move.kind == "would":
            key = "would"
        elif move.premises[1:]:
            key = "by_premises"
        else:
            key = "by_supposition" if move.premises[0] == HYPOTHESIS else "by_premise"
        numbers = self._numbers(move.premises)
        return self._citing(
            key if move.known else f"{key}_alone",
            move.known,
            known=move.known,
            conclusion=move.conclusion,
            literal=move.conclusion,
            needs=move.needs,
            number=numbers,
            numbers=numbers,
        )

    def _citing(self, key: str, literals: Clause, **values: Any) -> str:
        """A stated fact gets no line of its own. Its premise is named where it is first used."""
        facts = self._search.board.facts
        new = [each for each in literals if each in facts and each not in self._cited]
        self._cited.update(new)
        self._words.notes = {each: self._say("source", number=facts[each] + 1) for each in new}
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
