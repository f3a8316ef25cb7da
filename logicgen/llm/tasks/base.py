"""What every task does. Its prompt is the template of its name, in templates/prompts."""

import abc
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from ...errors import UsageError
from ...explanations.explain import ReasoningName
from ...rows.row_type import Row, rows_of
from ...wording.formulas.wording import AnyWording


class Mark(NamedTuple):
    """What a readable reply earns."""

    vote: Hashable
    """What it claims, for a majority among several replies."""
    credit: float


class Rules(NamedTuple):
    """How replies are graded."""

    strict: bool = False
    partial: bool = False
    """Whether progress earns credit, in a task that `measures_progress`."""


class Task(abc.ABC):
    name: str
    words: tuple[str, ...] = ()
    """The answers, as --answers lists them. Empty if a reply is more than a choice."""
    choices: tuple[str, ...] = ()
    """The same words, in the order of the classes."""
    answers: tuple[str, ...] = ()
    """All that a record's `answer` can be. Empty if it spells out a certificate."""
    has_own_words = False
    measures_progress = False
    classes = "label"
    """The dataset's column that decides the answer."""
    leaves_out: str | None = None
    """The verdict for which the task has no answer. A subset then balances the others."""

    def with_words(self, words: tuple[str, ...]) -> "Task":
        raise UsageError(f"The task {self.name} has no answer words to set. Leave out --answers.")

    def has_answer(self, answer: str) -> bool:
        """Whether a record with this in its column `answer` is one of this task."""
        return answer in self.answers

    def kind_of(self, answer: str) -> str:
        """What a reply with this answer commits to, and so what a blind guess could get right."""
        return answer

    @abc.abstractmethod
    def fields(self, wording: AnyWording) -> dict[str, pa.DataType]:
        """A record's columns, besides id, prompt, answer and tier."""

    @abc.abstractmethod
    def columns(self, wording: AnyWording) -> Sequence[str]:
        """The dataset's columns that `problem` reads, besides id, label and verdict."""

    @abc.abstractmethod
    def problem(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        """What `grade` needs to know of a row."""

    def record(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        """A row's `answer` and `fields`. A task with no `words` is given the whole row."""
        return self.problem(row, wording)

    @abc.abstractmethod
    def reply(self, row: Row, wording: AnyWording, reasoning: ReasoningName | None) -> str:
        """Our own worked reply to a whole row. It earns full credit."""

    def replies(
        self, table: pa.Table, wording: AnyWording, reasoning: ReasoningName | None
    ) -> Iterator[tuple[Row, str]]:
        """Each row, perhaps without its proof, and our reply to it."""
        return ((row, self.reply(row, wording, reasoning)) for row in rows_of([table]))

    def needed(self, given: Collection[str]) -> Sequence[str]:
        """The fields that `reward` must have, where it was given columns of these names."""
        return ()

    def fault(self, record: Row) -> str | None:
        """What is wrong with the fields that a user passed on, if anything is."""
        return None

    @abc.abstractmethod
    def grade(self, completion: object, record: Row, prompt: object, rules: Rules) -> Mark | None:
        """None if the completion is unreadable. `record` holds what `problem` gave."""

    @abc.abstractmethod
    def guessing(self, records: Sequence[Row]) -> dict[str, float]:
        """The expected score of each way to answer without reading."""
