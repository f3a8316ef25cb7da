"""What models returned, whichever kind of file held it."""

import functools
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...tasks.base import Task
from ...tasks.replies import Reply, read_replies
from ...tasks.responses import samples_in

_ITEM = re.compile(r"(?i)(?!.*answer)[\w' -]{1,40}")


class Attempt(NamedTuple):
    """One sample of a model on one problem."""

    text: str
    """All that the model wrote, or why the request failed."""
    reply: Reply | None
    """None if the request failed, so that the model never answered."""
    tokens: int | None = None
    """Those that the model wrote, its reasoning included."""


class Prediction(NamedTuple):
    """One row of a file."""

    id: str
    task: Task | None
    """The task that the row names, as those of an export do."""
    attempts: list[Attempt]
    prompt: str = ""
    digest: str | None = None
    """That of the dataset from which the row was asked, if the file says."""


@dataclass(frozen=True)
class Predictions:
    """What one model returned."""

    model: str
    rows: list[Prediction]
    lists_all_asked: bool = False
    """Whether the file has a row for every request, as Inspect's logs do."""

    @functools.cached_property
    def attempts(self) -> dict[str, list[Attempt]]:
        """The samples of each id."""
        samples: dict[str, list[Attempt]] = {}
        for row in self.rows:
            samples.setdefault(row.id, []).extend(row.attempts)
        return samples

    @property
    def tasks(self) -> set[Task]:
        return {row.task for row in self.rows if row.task}

    @property
    def task_names(self) -> list[str]:
        return sorted({task.name for task in self.tasks})

    def with_lists_joined(self) -> "Predictions":
        """Take [1, 3] or ["Ada", "Bo"] as one answer, unless some row's list must be of samples."""
        lists = ([each.text for each in row.attempts] for row in self.rows if row.attempts[1:])
        if not all(len({*own}) == len(own) and all(map(_ITEM.fullmatch, own)) for own in lists):
            return self
        rows = [row._replace(attempts=_joined(row.attempts)) for row in self.rows]
        return replace(self, rows=rows)


def _joined(items: list[Attempt]) -> list[Attempt]:
    if len(items) < 2 or not all(each.reply and not each.reply.cut_off for each in items):
        return items
    text = ", ".join(each.text for each in items)
    return attempts_in(text, None, sum(each.tokens or 0 for each in items) or None)


def attempts_in(response: object, prompt: object, tokens: int | None = None) -> list[Attempt]:
    """The samples of a response, which share its `tokens` evenly. An unknown shape reads as ""."""
    replies = read_replies(response, prompt) or [Reply("")]
    texts = [sample.text for sample in samples_in(response)] or [""]
    each = tokens and round(tokens / len(replies))
    return [Attempt(text, reply, each) for text, reply in zip(texts, replies, strict=True)]
