"""Rows as prompts or as chats. `export` and `stream` both make them here."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

from ..errors import UsageError
from ..explanations.trace import ReasoningName
from ..settings import parse_value
from ..tasks import Question, Task, pose_rows, record_of
from ..tasks.choice import ChoiceTask
from ..tasks.countermodels import symbols_of
from ..wording.formulas.wording import AnyWording
from .crew import Job, Result
from .prompts import SYMBOLS, Prompt, Style

Reasoning = Literal[ReasoningName, "none"]
NO_TIER = -1
"""In place of null, which a DataLoader cannot batch and from which `datasets` infers no type."""

_GAP = "\0\n\0"  # No answer word has a line break.
_Render = Callable[[Mapping[str, Any], Style], str]
_Record = dict[str, Any]


@dataclass(frozen=True)
class Recorder:
    task: Task
    wording: AnyWording
    prompt: Prompt
    is_chat: bool = False
    conversational: bool = False
    reasoning: Reasoning = "search"
    system: str | None = None

    def records(self, table: pa.Table) -> Iterator[_Record | None]:
        """One for each row, which is None if the row does not suit the task."""
        task, styles = self.task, self.prompt.styles(table)
        is_plain = self.prompt.path is None and isinstance(task, ChoiceTask)
        render = functools.partial(_fill_gaps, self.prompt) if is_plain else self.prompt.render
        if is_plain and isinstance(task, ChoiceTask) and not self.is_chat:
            records = self._choice_records(task, table, styles, render)
        else:
            posed = zip(pose_rows(task, table, self.wording), styles, strict=True)
            records = (self._record(*row, style, render) for row, style in posed)
        tiers = table["tier"].fill_null(NO_TIER).to_pylist()
        origins = zip(records, table["strategy"].to_pylist(), tiers, strict=True)
        for record, strategy, tier in origins:
            if record:
                record["strategy"], record["tier"] = strategy, tier
            yield record

    def all_records(self, tables: Iterable[pa.Table]) -> Iterator[_Record]:
        """The records of those rows that suit the task."""
        return (record for table in tables for record in self.records(table) if record)

    def job(self, finish: Callable[[_Record], Result]) -> Job[Result]:
        """Makes and finishes the records of rows that all suit the task."""
        return lambda table: map(finish, self.all_records([table]))

    def _record(
        self, problem: Any, question: Question | None, style: Style, render: _Render
    ) -> _Record | None:
        if question is None:
            return None
        lacks_symbols = (self.prompt.names & SYMBOLS).difference(question.shown)
        symbols = symbols_of(problem) if lacks_symbols else {}
        prompt = self._asking(render({**symbols, **question.shown}, style))
        if not self.is_chat:
            return {"id": problem.id, "prompt": prompt, **record_of(self.task, problem, question)}
        if self.reasoning == "none":
            reply = self.task.bare_reply(problem, question)
        else:
            reply = self.task.reply(problem, question, self.reasoning)
        messages = [*prompt, {"role": "assistant", "content": reply}]
        return {"id": problem.id, "task": self.task.name, "messages": messages}

    def _choice_records(
        self, task: ChoiceTask, table: pa.Table, styles: list[Style], render: _Render
    ) -> Iterator[_Record | None]:
        """The same records several times as fast, since the verdict alone gives the answer."""
        answers, own = task.answer_by_verdict, task.own_columns
        columns = (table[name].to_pylist() for name in ("id", "premises", "hypothesis", "verdict"))
        for id_, premises, hypothesis, verdict, style in zip(*columns, styles, strict=True):
            prompt = self._asking(render({"premises": premises, "hypothesis": hypothesis}, style))
            answer = answers.get(verdict)
            record = {"id": id_, "prompt": prompt, "task": task.name, "answer": answer, **own}
            yield record if answer else None

    def _asking(self, text: str) -> str | list[dict[str, str]]:
        """A prompt that is plain text has no roles, so the system prompt stands before it."""
        if not (self.is_chat or self.conversational):
            return f"{self.system}\n\n{text}" if self.system else text
        system = [] if self.system is None else [{"role": "system", "content": self.system}]
        return [*system, {"role": "user", "content": text}]


def parse_system(value: object, name: str) -> str | None:
    """A system prompt. An empty one keeps a chat template from adding its own."""
    system = None if value is None else parse_value(str, value, name)
    if system and re.search("[\ud800-\udfff]", system):
        raise UsageError(f"{name} holds bytes that are not text. Write it in UTF-8.")
    return system


def _fill_gaps(prompt: Prompt, shown: Mapping[str, Any], style: Style) -> str:
    """Where each sentence is shown once and unchanged, Jinja need only run once for each layout."""
    filled = _pieces(prompt, len(shown["premises"]), style).copy()
    filled[1::2] = *shown["premises"], shown["hypothesis"]
    return "".join(filled)


@functools.lru_cache(maxsize=8192)
def _pieces(prompt: Prompt, premises: int, style: Style) -> list[str]:
    text = prompt.render({"premises": [_GAP] * premises, "hypothesis": _GAP}, style)
    return re.split(f"({_GAP})", text)
