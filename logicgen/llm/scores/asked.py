"""Working out what a file of predictions answers: the split, the task and the rows.

Where the file leaves that open, these functions stop and name the flag that settles it.
"""

import bisect
import contextlib
import functools
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import pyarrow as pa

from ...dataset.reader import Dataset
from ...errors import LogicgenError, UsageError
from ...logic.formulas.tree import ATOM, Formula
from ...problem import Problem
from ...puzzle import Puzzle
from ...tasks.answers import final_answer
from ...tasks.base import Question, Rules, Task, columns_posed, pose_rows, record_of
from ...tasks.choice import ChoiceTask
from ...tasks.registry import default_task, load_task, make_task, require_suited, task_names
from ...tasks.replies import Reply
from ...wording.formulas.wording import AnyWording
from ..subsets import Subset, choose_subset
from .predictions import Predictions

Missing = Literal["wrong", "skip"]
_ROWS_FIRST, _ROWS_TRIED = 15, 150


class _Reading(NamedTuple):
    """What a task makes of a reply."""

    credit: float | None
    """None if the task cannot read it."""
    is_as_asked: bool
    """Whether it is in the form that the task's prompt asks for, and not just a synonym."""
    answer: str | None
    """None if the task does not ask the row."""


def questions(
    task: Task, table: pa.Table, wording: AnyWording
) -> Iterator[tuple[Problem | Puzzle, Question | None]]:
    """`pose_rows`, but no formula is parsed where the verdict alone gives the answer."""
    if not isinstance(task, ChoiceTask) or type(task).pose is not ChoiceTask.pose:
        yield from pose_rows(task, table, wording)
        return
    for row in table.select(["id", "verdict"]).to_pylist():
        answer = task.answer_by_verdict.get(row["verdict"])
        question = Question({}, answer, task.own_columns) if answer else None
        yield Problem((), Formula(ATOM), (), "", **row), question


def split_asked(dataset: Dataset, split: str | None, ids: Collection[str]) -> tuple[str, set[str]]:
    """The split that holds most of the ids, and those that it holds. `test` is tried first."""
    held: dict[str, set[str]] = {}
    for name in [split] if split else sorted(dataset.manifest.splits, key=lambda n: n != "test"):
        batches = dataset.batches(name, ["id"])
        held[name] = {id_ for batch in batches for id_ in batch["id"].to_pylist() if id_ in ids}
        if len(held[name]) == len(ids):
            break
    best = max(held, key=lambda name: len(held[name]))
    if not held[best]:
        raise UsageError(
            f"No id of the predictions, such as {min(ids)[:80]!r}, is in {' or '.join(held)}. "
            f"{'Leave out --split, or pass' if split else 'Pass'} the dataset from which the "
            "prompts were exported, and keep their ids."
        )
    return best, held[best]


def task_asked(name: object, answers: object, given: Predictions, answered: Subset) -> Task:
    """The task that the flags or the file's rows name, or else the one that the replies answer."""
    if name is None and answers is None and not given.tasks:
        return _task_of_replies(given, answered)
    shown = min(given.tasks, key=lambda task: (task.name, task.words), default=None)
    name = name or (shown.name if shown else default_task((), answers))
    task = shown if shown and shown.name == name and not answers else make_task(name, answers)
    for other in given.tasks:
        if (other.name, other.words) != (task.name, task.words):
            raise UsageError(
                f"The file holds answers to {_in_words(other)}, so it cannot be scored as "
                f"{_in_words(task)}. Score each export alone, without --task and --answers."
            )
    return task


def _in_words(task: Task) -> str:
    return f"the task {task.name}" + f" with {','.join(task.words)}" * task.has_own_words


def _task_of_replies(given: Predictions, answered: Subset) -> Task:
    """The task that reads the most replies. How many it finds right plays no part in the choice."""
    manifest = answered.dataset.manifest
    default = default_task(manifest.schema.names)
    ids = sorted(answered.ids or ())
    # Each id is judged by its first reply that was not cut off.
    said = ((id_, each.reply) for id_ in ids for each in reversed(given.attempts[id_]))
    replies = {id_: reply for id_, reply in said if reply and not reply.cut_off}
    if not (tried := frozenset(itertools.islice(replies, _ROWS_TRIED))):
        return load_task(default)
    tables = replace(answered, ids=tried).tables(columns_posed(manifest.wording))
    rows = pa.concat_tables(tables)
    read: dict[Task, list[_Reading]] = {}
    suited = []
    for name in sorted(task_names(), key=lambda name: name != default):
        # A task that cannot be loaded, or cannot pose these rows, was not the one exported.
        with contextlib.suppress(LogicgenError):
            suited.append(task := require_suited(load_task(name), manifest.row_type))
            readings = (
                _reading(task, problem, question, replies[problem.id])
                for problem, question in questions(task, rows, manifest.wording)
            )
            # Posing a proof is slow, so a task that reads none of the first replies is dropped.
            first = list(itertools.islice(readings, None if task.words else _ROWS_FIRST))
            if _readable(first):
                read[task] = [*first, *readings]
    if len(suited) == 1:  # A model may well have given up on every row.
        return suited[0]
    if not read:
        raise UsageError(
            "The replies do not read as answers to any task. Pass the --task and the --answers of "
            "the export, and check that --column is the one with the replies."
        )
    best = max(read, key=lambda t: (_readable(read[t]), sum(r.is_as_asked for r in read[t])))
    # A classifier gives bare labels, such as "entailed", and has seen no prompt.
    is_prompted = best.name != default or any(final_answer(replies[i].text, True) for i in tried)
    if rivals := [task.name for task in read if _is_rival(read[task], read[best], is_prompted)]:
        raise UsageError(
            f"The replies could answer the task {best.name} or {' or '.join(rivals)}, which would "
            f"score them differently. Pass the task of the export, as in --task {best.name}."
        )
    if best.words and (word := _further_word(read[best])):
        raise UsageError(
            f"Many replies answer {word[:60]!r}, which is no answer to the task {best.name}. Pass "
            f"the --answers of the export, or --task {best.name} to count them as unreadable."
        )
    return best


def _reading(
    task: Task, problem: Problem | Puzzle, question: Question | None, reply: Reply
) -> _Reading:
    if question is None:
        return _Reading(None, False, None)
    answer = final_answer(reply.text)
    if (mark := task.grade(reply, record_of(task, problem, question), Rules())) is None:
        return _Reading(None, False, answer)
    has_word = any(re.search(rf"(?i)\b{re.escape(word)}\b", answer) for word in task.words)
    return _Reading(mark.credit, has_word or not task.words, answer)


def _readable(readings: list[_Reading]) -> int:
    return sum(each.credit is not None for each in readings)


def _is_rival(other: list[_Reading], best: list[_Reading], is_prompted: bool) -> bool:
    """Whether another task grades the replies differently, and they do not rule it out.

    They do if over 2% of those read are read by the best task alone, and ten times as many as by
    the other alone. So "Unknown" rules out entailment, but "True" and "False" rule out nothing.
    A task that asks all the rows stays if over 10% answer as only it asks: the rest may be slips.
    """
    pairs = list(zip(other, best, strict=True))
    if all(a.credit == b.credit for a, b in pairs):
        return False
    only_best = sum(a.credit is None and b.credit is not None for a, b in pairs)
    only_other = sum(b.credit is None and a.credit is not None for a, b in pairs)
    as_other_asks = sum(a.is_as_asked and not b.is_as_asked for a, b in pairs)
    asks_all = all(each.answer is not None for each in other)
    if is_prompted and asks_all and as_other_asks > 0.1 * len(pairs):
        return True
    return only_best <= max(10 * only_other, 0.02 * _readable(best))


def _further_word(readings: list[_Reading]) -> str | None:
    """An unreadable word that is so common that the prompt may have offered it, by --answers."""
    counts = Counter(each.answer for each in readings if each.credit is None)
    common = (text for text in counts if counts[text] > max(4, len(readings) / 5))
    return next((text for text in common if text and text.isalnum()), None)


def rows_asked(
    answered: Subset,
    task: Task,
    given: Predictions,
    limit: int | str | None,
    missing: Missing | None,
) -> tuple[Subset, Missing]:
    """The export that was answered, and what to do with those of its rows that the file lacks."""
    subset_of = functools.partial(
        choose_subset, answered.dataset, answered.split, task=task, quiet=True
    )
    # To pose a whole split would take long, and a complete file shows its rows without that.
    if task.is_selective:
        own = subset_of(limit or len(given.attempts))
        if own.left_out is None and own.ids == given.attempts.keys():
            return own, missing or "wrong"
    whole = subset_of(None)
    asked = whole if limit is None else subset_of(limit)
    order = _ids_of(asked)
    if not (ids := given.attempts.keys() & order):
        raise UsageError("No prediction is for a row of this --task and --limit. Check them.")
    if given.lists_all_asked and limit is None and len(ids) < len(order):
        return replace(whole, ids=frozenset(ids)), "skip"
    if missing == "skip":
        return asked, missing

    def holds_all(rows: int) -> bool:
        with contextlib.suppress(UsageError):  # The limit is too small for a pair or a trio.
            return rows == len(order) or ids <= (subset_of(rows).ids or set())
        return False

    # A larger limit keeps the rows of a smaller one, so bisection finds the least that holds all.
    least = len(ids)
    if not holds_all(least):
        least = bisect.bisect_left(range(len(order)), True, least, key=holds_all)
    if limit is None and least < len(order):
        order = _ids_of(asked := subset_of(least))
    if missing or len(ids) == len(order):
        return asked, missing or "wrong"
    # Rows are shuffled, so the first ones are a fair sample: a run that was stopped early.
    is_start = ids == set(order[: len(ids)])
    if limit is None and is_start:
        return whole, "skip"
    if limit is not None and not is_start and least > len(ids):
        return asked, "wrong"
    rows = "the smallest export that holds them" if limit is None else f"--limit {limit}"
    raise UsageError(
        f"The file answers {len(ids):,} problems, of {len(order):,} in {rows}. It does not show "
        "whether the others were asked. Pass --missing wrong if the model gave them no answer, or "
        "--missing skip to score only those in the file."
    )


def _ids_of(subset: Subset) -> list[str]:
    return list(dict.fromkeys(id_ for t in subset.tables(["id"]) for id_ in t["id"].to_pylist()))
