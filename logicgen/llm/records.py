"""Rows as prompts or as chats. `export` and `stream` both make them here."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..explanations.explain import ReasoningName
from ..files import StrPath
from ..rows.row_type import rows_of
from ..settings import parse_value
from ..wording.formulas.wording import AnyWording
from .certificates.problems import problem_type
from .prompts import Prompt, load_prompt
from .tasks import Task

NO_TIER = -1
"""In place of null, which a DataLoader cannot batch and from which `datasets` infers no type."""

_MESSAGES = pa.list_(pa.struct({"role": pa.string(), "content": pa.string()}))


@dataclass(frozen=True)
class Recorder:
    format: str
    """Either prompts or chat."""
    wording: AnyWording
    prompt: Prompt
    conversational: bool = False
    reasoning: ReasoningName | None = None
    """That of our replies. None leaves it to the task, or else to the strategy."""

    @property
    def task(self) -> Task:
        return self.prompt.task

    @property
    def schema(self) -> pa.Schema:
        if self.format == "chat":
            return pa.schema({"id": pa.string(), "messages": _MESSAGES})
        prompt = _MESSAGES if self.conversational else pa.string()
        fields = {"id": pa.string(), "prompt": prompt, "answer": pa.string(), "tier": pa.int64()}
        return pa.schema(fields | self.task.fields(self.wording))

    def records(self, table: pa.Table) -> Iterator[dict[str, Any]]:
        """One for each row. The task must have an answer for all of them."""
        task, chat, kind = self.task, self.format == "chat", problem_type(self.wording)
        phrased = not self.prompt.names.isdisjoint(kind.symbols)
        if task.words and not chat:
            # Making Python objects of columns that nobody reads would take most of the time.
            read = ["id", "premises", "hypothesis", "label", "verdict", "tier"]
            table = table.select([*read, *kind.columns] if phrased else read)
        render = self.prompt.renderer()
        replies = task.replies(table, self.wording, self.reasoning) if chat else None
        for row, reply in replies or zip(rows_of([table]), itertools.repeat("")):
            shown = {"premises": row["premises"], "hypothesis": row["hypothesis"]}
            if phrased:
                shown |= kind(kind.fields_of(row, self.wording)).shown()
            question = {"role": "user", "content": render(shown).strip()}
            if chat:
                messages = [question, {"role": "assistant", "content": reply}]
                yield {"id": row["id"], "messages": messages}
            else:
                own = task.record(row, self.wording)
                prompt = [question] if self.conversational else question["content"]
                tier = NO_TIER if row["tier"] is None else row["tier"]
                record = {"id": row["id"], "prompt": prompt, "answer": own["answer"], "tier": tier}
                yield record | own


def make_recorder(
    format: str,
    task: str,
    wording: AnyWording,
    prompt: StrPath | None,
    conversational: bool,
    answers: object = None,
    reasoning: object = None,
) -> Recorder:
    told = None if reasoning is None else parse_value(ReasoningName, reasoning, "--reasoning")
    return Recorder(
        format, wording, load_prompt(task, prompt, wording, answers), conversational, told
    )
