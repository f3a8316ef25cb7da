"""What every task does. Its prompt is the template of its name, in templates/prompts."""

import abc
from collections.abc import Collection, Hashable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from ...errors import UsageError
from ...explanations.explain import explain
from ...rows.row_type import Row
from ...wording.formulas.wording import AnyWording
from ..answers.plain_text import reply_of


class Mark(NamedTuple):
    """What a readable reply earns."""

    vote: Hashable
    """What it claims, for a majority among several replies."""
    credit: float


class Task(abc.ABC):
    name: str
    words: tuple[str, ...] = ()
    """The answers, as --answers lists them. Empty if a reply is more than a choice."""
    choices: tuple[str, ...] = ()
    """The same words, in the order of the classes."""
    has_own_words = False
    classes = "label"
    """The dataset's column that decides the answer."""
    leaves_out: str | None = None
    """The verdict for which the task has no answer. A subset then balances the others."""

    def with_words(self, words: tuple[str, ...]) -> "Task":
        raise UsageError(f"The task {self.name} has no answer words to set. Leave out --answers.")

    @abc.abstractmethod
    def has_answer(self, answer: str) -> bool:
        """Whether a record with this in its column `answer` is one of this task."""

    @abc.abstractmethod
    def fields(self, wording: AnyWording) -> dict[str, pa.DataType]:
        """A record's columns, besides id, prompt, answer and tier."""

    @abc.abstractmethod
    def columns(self, wording: AnyWording) -> Sequence[str]:
        """The dataset's columns that `problem` reads, besides id, label and verdict."""

    @abc.abstractmethod
    def problem(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        """What `mark` needs to know of a row."""

    def record(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        """A row's `answer` and `fields`. A task with no `words` is given the whole row."""
        return self.problem(row, wording)

    def reply(self, row: Row, answer: str, wording: AnyWording) -> str:
        """Our own worked reply."""
        return f"{explain(row, wording)}\nAnswer: {answer}"

    def needed(self, given: Collection[str]) -> Sequence[str]:
        """The fields that `reward` must have, where it was given columns of these names."""
        return ()

    def fault(self, record: Row) -> str | None:
        """What is wrong with the fields that a user passed on, if anything is."""
        return None

    def grade(
        self, completion: object, record: Row, prompt: object = None, *, strict: bool = False
    ) -> Mark | None:
        """None if the completion is unreadable. `record` holds what `problem` gave."""
        return self.mark(reply_of(completion, prompt), record, strict)

    @abc.abstractmethod
    def mark(self, reply: str, record: Row, strict: bool) -> Mark | None:
        """The same, for what the model said apart from its reasoning."""

    @abc.abstractmethod
    def guessing(self, records: Sequence[Row]) -> dict[str, float]:
        """The expected score of each way to answer without reading."""
