"""How each sample of each row ended, and the counts of those outcomes and of tokens."""

import statistics
from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal, TypedDict, get_args

from ...rows.row_type import Row
from ...tasks.answers import final_answer
from ...tasks.base import Mark, Rules, Task
from ..keys import without_keys
from .predictions import Attempt

Outcome = Literal["right", "wrong", "cut off", "unreadable", "failed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class SampleResult(TypedDict):
    outcome: Outcome
    text: str
    """All that the model wrote, or why the request failed."""
    graded: str
    """The part after the reasoning."""
    read: str | None
    """The answer that was read from it."""
    tokens: int | None


class RowResult(TypedDict):
    id: str
    tier: int | None
    prompt: str | None
    """What the model was asked, if the file says."""
    answer: str
    """A right answer."""
    score: float | None
    """The share of right samples, among those that did not fail. None if all of them failed."""
    samples: list[SampleResult]
    """There are none for a row that the file lacks and that counts as wrong."""


def grade_row(
    task: Task, record: Row, attempts: Iterable[Attempt], rules: Rules
) -> tuple[RowResult, list[Mark | None]]:
    """A row's result, and the marks of those of its samples that did not fail.

    The `record` has the row's tier and prompt, beside the columns that the task grades by.
    """
    samples, marks = list[SampleResult](), list[Mark | None]()
    for text, reply, tokens in attempts:
        outcome: Outcome = "cut off" if reply else "failed"
        mark = read = None
        if reply and not reply.cut_off:
            mark = task.grade(reply, record, rules)
            outcome = "unreadable" if not mark else "right" if mark.credit == 1 else "wrong"
            if mark:
                read = str(mark.vote) if task.words else final_answer(reply.text, rules.strict)
        text, graded = (text, reply.text) if reply else (without_keys(text), "")
        samples.append(
            SampleResult(outcome=outcome, text=text, graded=graded, read=read, tokens=tokens)
        )
        if reply:
            marks.append(mark)
    right = sum(sample["outcome"] == "right" for sample in samples)
    score = right / len(marks) if marks else None if samples else 0.0
    id_, tier, prompt, answer = (record[name] for name in ("id", "tier", "prompt", "answer"))
    result = RowResult(
        id=id_, tier=tier, prompt=prompt, answer=answer, score=score, samples=samples
    )
    return result, marks


def tally(rows: Iterable[RowResult]) -> dict[str, Any]:
    """How many samples have each of the "outcomes", and their "tokens" if any were counted."""
    samples = [sample for row in rows for sample in row["samples"]]
    counts = Counter(sample["outcome"] for sample in samples)
    spent = [sample["tokens"] for sample in samples if sample["tokens"] is not None]
    tokens = spent and {
        "total": sum(spent),
        "mean": statistics.fmean(spent),
        "median": statistics.median(spent),
    }
    return {"outcomes": {each: counts[each] for each in OUTCOMES}, "tokens": tokens or None}


def ids_with(outcome: Outcome, rows: Iterable[RowResult]) -> list[str]:
    return [row["id"] for row in rows if any(s["outcome"] == outcome for s in row["samples"])]
