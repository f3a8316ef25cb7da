"""What every task does: pose a problem, grade a reply, and give a worked reply of its own."""

import abc
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ..errors import UsageError
from ..explanations.trace import ReasoningName
from ..files import TEMPLATES
from ..problem import Problem
from ..puzzle import Puzzle
from ..rng import Random, stream_key
from ..rows.row_type import Row, rows_of
from ..wording.formulas.wording import AnyWording
from ..wording.puzzles import PuzzleWording
from .replies import Reply

VERDICTS = ("entailed", "contradicted", "undetermined", "inconsistent")


class Question(NamedTuple):
    """A problem as a task poses it."""

    shown: Mapping[str, Any]
    """The variables of the task's template. A prompt can show nothing else of the problem."""
    answer: str
    """A right answer, which goes into the record's column `answer`."""
    columns: Mapping[str, Any] = {}
    """Any further columns that `grade` needs, as JSON data."""
    odds: float = 0.0
    """How often a guess is right, if posing the question has shown that."""


class Mark(NamedTuple):
    """What a readable reply earns."""

    vote: Hashable
    """What the reply claims. The majority among several replies is counted by this."""
    credit: float
    """1 for a right answer, and less for any other."""
    parts: float | None = None
    """If an answer has parts, the share of them that are right."""


class Rules(NamedTuple):
    """How replies are graded."""

    strict: bool = False
    """Whether only a final `Answer:`, answer tag or box counts."""
    partial: bool = False
    """Whether progress earns credit, in a task that `measures_progress`."""


class Task(abc.ABC):
    """A subclass needs a name, a template and three methods. All the rest is optional."""

    name: str
    row_type = "entailment"
    """The rows that it asks. With "puzzle", its methods get a `Puzzle` in place of a `Problem`."""
    verdicts: Collection[str] | None = None
    """If the verdict alone decides whether a row suits, those that do. Otherwise rows are posed
    once more, to find out."""
    is_selective = False
    """Whether it asks only some rows of its `verdicts`, each by itself. A limit then poses no more
    rows than it needs, and keeps no pair or trio whole."""
    unsuited = "do not suit the task"
    """What is said of the rows that it does not pose."""
    classes = "label"
    """The dataset's column, label or verdict, by which balanced accuracy is computed."""
    measures_progress = False
    answers_in_lists = False
    """Whether an answer lists names or numbers, so that the prediction [1, 3] is one reply."""
    words: tuple[str, ...] = ()
    """If the answer is one of a few words, these, in the order of --answers."""
    has_own_words = False

    @property
    def template(self) -> Path:
        """The Jinja file of the prompt. A plugin sets this to a file of its own."""
        return TEMPLATES / "prompts" / f"{self.name}.jinja"

    @abc.abstractmethod
    def pose(self, problem: Any, rng: Random) -> Question | None:
        """The question, or None if the problem does not suit. `rng` depends on its id alone."""

    @abc.abstractmethod
    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        """The mark, or None if the reply is unreadable. `record` has the question's columns."""

    @abc.abstractmethod
    def reply(self, problem: Any, question: Question, reasoning: ReasoningName) -> str:
        """A worked reply that earns full credit."""

    def bare_reply(self, problem: Any, question: Question) -> str:
        """A reply with no reasoning that earns full credit."""
        return f"Answer: {question.answer}"

    def for_worked_replies(self) -> "Task":
        """The task as a chat with reasoning asks it, which may pose fewer rows."""
        return self

    def guessing(self, problems: Sequence[Any]) -> dict[str, float]:
        """The expected score on these problems of each way to answer without reading."""
        return {}

    def kind_of(self, answer: str) -> str:
        """What a blind guess could get right of this answer. A curriculum's bar rests on it."""
        return answer

    @property
    def choices(self) -> tuple[str, ...]:
        """The `words`, in the order in which a multiple-choice test lists them."""
        return self.words

    def with_words(self, words: tuple[str, ...]) -> "Task":
        """The same task with a user's own answer words."""
        raise UsageError(f"The task {self.name} has no answer words to set. Leave out --answers.")


def columns_posed(wording: AnyWording) -> tuple[str, ...] | None:
    """The columns that `pose_rows` reads. None, for puzzles, means all of them."""
    return None if isinstance(wording, PuzzleWording) else Problem.columns(wording)


def pose_rows(
    task: Task, table: pa.Table, wording: AnyWording
) -> Iterator[tuple[Problem | Puzzle, Question | None]]:
    """Each row's problem and question. The same row always gets the same question."""
    columns = columns_posed(wording)
    for row in rows_of([table.select(columns or table.column_names)]):
        problem = Problem.from_row(row, wording) if columns else Puzzle.from_row(row)
        yield problem, question_of(task, problem)


def question_of(task: Task, problem: Problem | Puzzle) -> Question | None:
    """The question that this problem always gets."""
    return task.pose(problem, Random(stream_key("task", task.name, problem.id)))


def mean_odds(task: Task, problems: Sequence[Problem]) -> float:
    """The mean of the `odds` of the problems' questions."""
    questions = (question_of(task, problem) for problem in problems)
    return sum(question.odds for question in questions if question) / len(problems)


def record_of(task: Task, problem: Problem | Puzzle, question: Question) -> dict[str, Any]:
    """The columns with which `Task.grade` is called."""
    return {"id": problem.id, "task": task.name, "answer": question.answer, **question.columns}


def sentences_of(problem: Problem) -> dict[str, Any]:
    """The variables that show a whole problem."""
    return {"premises": list(problem.premise_sentences), "hypothesis": problem.hypothesis_sentence}
