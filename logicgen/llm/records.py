"""Rows as prompts or as chats. `export` and `stream` both make them here."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..explanations.trace import ReasoningName
from ..tasks import Task, pose_rows, record_of
from ..tasks.choice import ChoiceTask
from ..tasks.countermodels import symbols_of
from ..wording.formulas.wording import AnyWording
from .prompts import SYMBOLS, Prompt

NO_TIER = -1
"""In place of null, which a DataLoader cannot batch and from which `datasets` infers no type."""

_GAP = "\0\n\0"  # No answer word has a line break.


@dataclass(frozen=True)
class Recorder:
    task: Task
    wording: AnyWording
    prompt: Prompt
    is_chat: bool = False
    conversational: bool = False
    reasoning: ReasoningName = "search"

    def records(self, table: pa.Table) -> Iterator[dict[str, Any] | None]:
        """One for each row, which is None if the row does not suit the task."""
        if not self.is_chat and self.prompt.path is None and isinstance(self.task, ChoiceTask):
            yield from self._choice_records(self.task, table)
            return
        tiers = table["tier"].fill_null(NO_TIER).to_pylist()
        posed = pose_rows(self.task, table, self.wording)
        for (problem, question), tier in zip(posed, tiers, strict=True):
            if question is None:
                yield None
                continue
            lacks_symbols = (self.prompt.names & SYMBOLS).difference(question.shown)
            symbols = symbols_of(problem) if lacks_symbols else {}
            text = self.prompt.render({**symbols, **question.shown})
            if self.is_chat:
                reply = self.task.reply(problem, question, self.reasoning)
                messages = [*_asking(text), {"role": "assistant", "content": reply}]
                yield {"id": problem.id, "task": self.task.name, "messages": messages}
            else:
                prompt = _asking(text) if self.conversational else text
                record = record_of(self.task, problem, question)
                yield {"id": problem.id, "prompt": prompt, **record, "tier": tier}

    def all_records(self, tables: Iterable[pa.Table]) -> Iterator[dict[str, Any]]:
        """The records of those rows that suit the task."""
        return (record for table in tables for record in self.records(table) if record)

    def _choice_records(self, task: ChoiceTask, table: pa.Table) -> Iterator[dict[str, Any] | None]:
        """The same records several times as fast, with no `Problem` and no Jinja for each row."""

        # These templates show each sentence once and unchanged, so the sentences can fill gaps.
        @functools.cache
        def pieces(premises: int) -> list[str]:
            text = self.prompt.render({"premises": [_GAP] * premises, "hypothesis": _GAP})
            return re.split(f"({_GAP})", text)

        answers, own = task.answer_by_verdict, task.own_columns
        columns = [table[name] for name in ("id", "premises", "hypothesis", "verdict")]
        lists = (each.to_pylist() for each in (*columns, table["tier"].fill_null(NO_TIER)))
        for id_, premises, hypothesis, verdict, tier in zip(*lists, strict=True):
            filled = pieces(len(premises)).copy()
            filled[1::2] = *premises, hypothesis
            prompt = _asking("".join(filled)) if self.conversational else "".join(filled)
            answer = answers.get(verdict)
            record = {"id": id_, "prompt": prompt, "task": task.name, "answer": answer, **own}
            yield record | {"tier": tier} if answer else None


def _asking(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]
