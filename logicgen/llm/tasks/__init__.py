"""The tasks. Each is one object that knows its answers, its columns and what earns credit."""

from typing import Literal

from ...settings import parse_value
from .base import Mark, Rules, Task
from .certificate import CertificateTask
from .choice import ENTAILMENT, THREE_WAY, VERDICT, words_in
from .proof import ProofTask

__all__ = ["TASKS", "Mark", "Rules", "Task", "TaskName", "make_task", "task_of"]

TaskName = Literal["entailment", "three-way", "verdict", "certificate", "proof"]
TASKS: dict[str, Task] = {
    task.name: task for task in (ENTAILMENT, THREE_WAY, VERDICT, CertificateTask(), ProofTask())
}


def make_task(name: object, answers: object = None) -> Task:
    """The task of this name, with the user's answer words if any are given."""
    task = TASKS[parse_value(TaskName, name, "--task")]
    return task if answers is None else task.with_words(words_in(answers))


def task_of(answer: object, answers: object = None) -> Task | None:
    """The task that a record's columns of these names belong to. No answer belongs to two.

    A user's dataset may have a column `answers` of its own, which is passed over.
    """
    if not isinstance(answer, str):
        return None
    if isinstance(answers, str) and answer in (words := answers.split(",")):
        for task in TASKS.values():
            if len(task.words) == len(words):
                return task.with_words(tuple(words))
    return next((task for task in TASKS.values() if task.has_answer(answer)), None)
