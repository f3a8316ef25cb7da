"""The installed tasks, found through the entry-point group `logicgen.tasks`."""

import functools
from collections.abc import Collection
from importlib.metadata import EntryPoint, entry_points

from ..errors import LogicgenError, UsageError, unknown
from ..rows.entailment import TRIO
from ..rows.row_type import Row
from ..settings import parse_value
from .base import Task
from .choice import words_in

_BY_NUMBER_OF_WORDS = {2: "entailment", 3: "three-way", 4: "verdict"}
_BY_FIRST_WORD = {"premises": "certificate", "countermodel": "certificate", "proof:": "proof"}


@functools.cache
def _entries() -> dict[str, set[EntryPoint]]:
    entries = entry_points(group="logicgen.tasks")
    return {name: set(entries.select(name=name)) for name in entries.names}


def task_names() -> list[str]:
    """The names of the installed tasks."""
    return sorted(_entries())


@functools.cache
def load_task(name: str) -> Task:
    """The task of that name. A plugin that is broken is an error, but only when asked for."""
    entries = {entry.value: entry for entry in _entries().get(name, ())}
    if not entries:
        raise unknown("task", name, task_names())
    source, fix = " and ".join(sorted(entries)), "Mend or uninstall the package that provides it."
    try:
        task, *rivals = (entry.load() for entry in entries.values())
    except Exception as error:
        message = f"The task {name!r} ({source}) failed to load: {error!r}. {fix}"
        raise LogicgenError(message) from error
    if rivals or not isinstance(task, Task) or getattr(task, "name", None) != name:
        raise LogicgenError(f"{source} is not one task named {name!r}. {fix}")
    return task


def make_task(name: object, answers: object = None) -> Task:
    """The task of this name, with the user's answer words if any are given."""
    task = load_task(parse_value(str, name, "--task"))
    return task if answers is None else task.with_words(words_in(answers))


def default_task(columns: Collection[str], answers: object = None) -> str:
    """The task for a dataset with these columns, or the one with as many words as `answers`.

    On trios, entailment would pay two thirds for always saying no.
    """
    if _holds_puzzles(columns):
        return "puzzle"
    count = 0 if answers is None else len(words_in(answers))
    return _BY_NUMBER_OF_WORDS.get(count, "three-way" if TRIO.name in columns else "entailment")


def _holds_puzzles(columns: Collection[str]) -> bool:
    return "solution" in columns and "decisions" in columns and "label" not in columns


def require_suited(task: Task, row_type: str) -> Task:
    """The task, if it asks rows of this type."""
    if task.row_type != row_type:
        raise UsageError(
            f"The task {task.name} asks {task.row_type} rows, and these are {row_type} rows. "
            "Leave out --task to get the one that suits them."
        )
    return task


def task_of(record: Row) -> Task | None:
    """The task that a record names or, if it names none, the built-in one that has its answer.

    A user's dataset may have columns `task` and `answers` of its own, which are passed over.
    """
    name, answer, own = record.get("task"), record.get("answer"), record.get("answers")
    words = own.split(",") if isinstance(own, str) and answer in own.split(",") else None
    if isinstance(name, str) and name in _entries():
        return make_task(name, words if load_task(name).words else None)
    if _holds_puzzles(record):
        return load_task("puzzle")
    if words and len(words) in _BY_NUMBER_OF_WORDS:
        return make_task(_BY_NUMBER_OF_WORDS[len(words)], words)
    if isinstance(answer, str) and (name := _BY_FIRST_WORD.get(answer.partition(" ")[0])):
        return load_task(name)
    tasks = map(load_task, _BY_NUMBER_OF_WORDS.values())
    return next((task for task in tasks if answer in task.words), None)
