"""`reward`: a verifiable reward, with the signature that TRL calls."""

import functools
import logging
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..errors import UsageError
from ..rows.entailment import LABELS
from ..settings import switch
from .tasks import TASKS, Rules, Task, task_of
from .tasks.choice import ENTAILMENT, words_in

_BY_LABEL = {0: False, 1: True, LABELS[0]: False, LABELS[1]: True}


def reward(
    completions: Iterable[Any], *, strict: bool = False, partial: bool = False, **columns: Any
) -> list[float]:
    """1.0 for each completion whose last stated answer is right, and 0.0 for any other.

    A completion is a string or a list of chat messages, and none raises an error. `columns` are
    those of the format "prompts", each a list with a value for each completion; the task follows
    from `answer`, and from `answers` if the words are a user's own. A dataset's `label` can stand
    in for `answer`. With `prompts` or `prompt`, a copy of the prompt in the completion is passed
    over. Other keywords are ignored.

    With `strict`, only a final `Answer:` line, <answer> tag or \\boxed{} counts. With `partial`, a
    faulty reply to the task "proof" earns up to 0.5 for its progress.
    """
    rules = Rules(_setting(strict, "strict"), _setting(partial, "partial"))
    completions = _listed(completions, "completions")

    def column(name: str) -> list[Any]:
        if columns.get(name) is None:
            raise UsageError(
                f'reward needs the column {name}. Pass on the columns of the format "prompts".'
            )
        values = _listed(columns[name], name)
        if len(values) != len(completions):
            raise UsageError(
                f"reward got {len(completions)} completions but {len(values)} values of {name}. "
                "Pass one for each completion."
            )
        return values

    words = _words(columns.get("answers"), len(completions))
    if columns.get("answer") is None and columns.get("label") is not None:
        answers = list(map(_answer_to, column("label"), words))
    else:
        answers = column("answer")
    records, tasks = [{"answer": answer} for answer in answers], list(map(_task, answers, words))
    _check_tasks(columns.get("task"), tasks)
    for name in dict.fromkeys(n for task in dict.fromkeys(tasks) for n in task.needed(columns)):
        for record, value in zip(records, column(name), strict=True):
            record[name] = value
    given = next((name for name in ("prompts", "prompt") if columns.get(name) is not None), None)
    prompts = column(given) if given else [None] * len(completions)
    rewards = []
    for task, completion, record, prompt in zip(tasks, completions, records, prompts, strict=True):
        if fault := task.fault(record):
            raise UsageError(
                f'reward got {fault}. Pass the columns of the format "prompts", unchanged.'
            )
        mark = task.grade(completion, record, prompt, rules)
        rewards.append(mark.credit if mark else 0.0)
    return rewards


def _setting(value: Any, name: str) -> bool:
    """TRL passes every column as a keyword, and a dataset may have one of this name."""
    if isinstance(value, list | tuple) or np.ndim(value):
        _warn_of_column(name)
        return False
    return switch(value, name)


@functools.cache
def _warn_of_column(name: str) -> None:
    logging.getLogger("logicgen").warning(
        "reward ignores the column named %s, and leaves that setting off. To turn it on, rename "
        "the column and pass %s=True.",
        name,
        name,
    )


def _listed(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise UsageError(f"reward takes a list of {name}, even for one: {name}=[...].")
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _words(given: Any, count: int) -> list[Any]:
    """For each completion, its `answers`. One text or a tuple of words stands for all of them."""
    is_tuple = isinstance(given, tuple) and all(isinstance(w, str) and "," not in w for w in given)
    if isinstance(given, str) or is_tuple:
        return [",".join(words_in(given))] * count
    is_column = isinstance(given, Iterable) and not isinstance(given, bytes | Mapping)
    values = _listed(given, "answers") if is_column else []
    return values if len(values) == count else [None] * count


def _check_tasks(asked: Any, tasks: list[Task]) -> None:
    """Grading by another task than the one named would be silently wrong. Other names are free."""
    names = asked if isinstance(asked, list | tuple) else [asked] * len(tasks)
    for name, task in zip(names, tasks, strict=False):
        if isinstance(name, str) and name in TASKS and name != task.name:
            raise UsageError(
                f"reward got the task {name}, but columns of the task {task.name}. Pass those "
                f'of the format "prompts", made with task="{name}".'
            )


def _answer_to(label: object, words: object) -> str:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, int | float | str) or label not in _BY_LABEL:
        raise UsageError(f"reward got the label {label!r}. An entailment row's is 0 or 1.")
    pair = words.split(",") if isinstance(words, str) else []
    entailed, other = pair if len(pair) == 2 else ENTAILMENT.words
    return entailed if _BY_LABEL[label] else other


def _task(answer: object, words: object) -> Task:
    task = task_of(answer, words)
    if task is None:
        raise UsageError(
            f"reward got the answer {answer!r}, which belongs to no task. Pass the column answer "
            'of the format "prompts" unchanged, and the column answers if there is one.'
        )
    return task
