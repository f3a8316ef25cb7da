"""Which lines of a file of predictions are meant, which task they answer, and doubts of both."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from ...errors import UsageError, unknown
from ...files import StrPath
from ..tasks import TASKS, Task, make_task
from ..tasks.choice import words_in
from .predictions import Prediction

_log = logging.getLogger("logicgen")


def filtered(given: list[Prediction], name: object, path: StrPath) -> list[Prediction]:
    """Each filter's lines repeat what the model generated, which must count once at most."""
    filters = list(dict.fromkeys(each.filter for each in given if each.filter is not None))
    if name is None:
        if len(filters) > 1:
            has_repeats = any(len(each.generated) > 1 for each in given)
            _log.warning(
                "%s has the filters %s. %s. To score one of them, name it with --filter.",
                path,
                ", ".join(filters),
                "The samples are what the model wrote, before any filter"
                if has_repeats
                else "Where they differ on a row, it counts as wrong",
            )
        others = set(filters[1:])
        return [replace(each, generated=()) if each.filter in others else each for each in given]
    if not filters:
        raise UsageError(
            f"--filter chooses among the filters in a log of lm-eval, and none was read from "
            f"{path}. Leave out --filter, or else --column."
        )
    if name not in filters:
        raise unknown("--filter", name, filters)
    kept = (each for each in given if each.filter in (name, None))
    return [replace(each, generated=each.completions) for each in kept]


def task_asked(
    name: str | None, answers: object, given: Sequence[Prediction], path: StrPath
) -> Task:
    """What the flags say, filled up with what the file shows."""
    shown = sorted({each.task for each in given if each.task}, key=lambda t: (t.name, t.words))
    if name is None:
        count = 0 if answers is None else len(words_in(answers))
        fitting = [task for task in TASKS.values() if count and len(task.words) == count]
        name = [*shown, *fitting, TASKS["entailment"]][0].name
    task = make_task(name, answers)
    if answers is None and shown and shown[0].name == task.name:
        task = shown[0]
    for other in shown:
        if other.name != task.name:
            raise UsageError(
                f"{path} holds answers to the task {other.name}, so it cannot be scored as "
                f"{task.name}. Score one task at a time, with --task {other.name}."
            )
        if other.words != task.words:
            raise UsageError(
                f"{path} holds prompts that ask for {','.join(other.words)}, so it cannot be "
                f"scored with {','.join(task.words)}. Score each export alone, without --answers."
            )
    return task


def doubt_perfection(given: Sequence[Prediction]) -> None:
    """Fine-tuning sets keep the truth under these names, and the model's may have any other."""
    for column in {each.column for each in given if each.column}:
        if re.fullmatch(r"(?i)output|completion|response", column):
            _log.warning(
                "Every answer in the column %s is right. If it holds the truth, name the model's "
                "column with --column.",
                column,
            )


def doubt_task(given: Sequence[Prediction]) -> None:
    """True and False would pass for yes and no, and Unknown for no answer at all."""
    endings = (str(c)[-20:].lower() for each in given if not each.task for c in each.completions)
    if any(re.search(r"(?:^|answer\W+)unknown\W*$", ending) for ending in endings):
        _log.warning("Some answers are Unknown. If that was a choice, pass --task three-way.")
