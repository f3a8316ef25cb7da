"""Rows as prompts or as chats. `export` and `stream` both make them here."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..explanations.trace import ReasoningName
from ..tasks import Task, pose_rows, record_of
from ..tasks.choice import ChoiceTask
from ..tasks.countermodels import symbols_of
from ..wording.formulas.wording import AnyWording
from .prompts import SYMBOLS, Prompt

NO_TIER = -1
"""In place of null, which a DataLoader cannot batch and from which `datasets` infers no type."""

_GAP = "\0\n\0"  # No answer word has a line break.
_Render = Callable[[Mapping[str, Any], bool], str]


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
        task = self.task
        render: _Render = self.prompt.render
        tiers = table["tier"].fill_null(NO_TIER).to_pylist()
        if self.prompt.path is None and isinstance(task, ChoiceTask):
            render = _gap_filler(self.prompt)
            if not self.is_chat:
                yield from self._choice_records(task, table, tiers, render)
                return
        for (problem, question), tier, identity in zip(
            pose_rows(task, table, self.wording), tiers, _have_identity(table), strict=True
        ):
            if question is None:
                yield None
                continue
            lacks_symbols = (self.prompt.names & SYMBOLS).difference(question.shown)
            symbols = symbols_of(problem) if lacks_symbols else {}
            text = render({**symbols, **question.shown}, identity)
            if self.is_chat:
                reply = task.reply(problem, question, self.reasoning)
                messages = [*_asking(text), {"role": "assistant", "content": reply}]
                yield {"id": problem.id, "task": task.name, "messages": messages}
            else:
                prompt = _asking(text) if self.conversational else text
                record = record_of(task, problem, question)
                yield {"id": problem.id, "prompt": prompt, **record, "tier": tier}

    def all_records(self, tables: Iterable[pa.Table]) -> Iterator[dict[str, Any]]:
        """The records of those rows that suit the task."""
        return (record for table in tables for record in self.records(table) if record)

    def _choice_records(
        self, task: ChoiceTask, table: pa.Table, tiers: list[int], render: _Render
    ) -> Iterator[dict[str, Any] | None]:
        """The same records several times as fast, since the verdict alone gives the answer."""
        answers, own = task.answer_by_verdict, task.own_columns
        columns = (table[name].to_pylist() for name in ("id", "premises", "hypothesis", "verdict"))
        rows = zip(*columns, tiers, _have_identity(table), strict=True)
        for id_, premises, hypothesis, verdict, tier, identity in rows:
            text = render({"premises": premises, "hypothesis": hypothesis}, identity)
            prompt, answer = _asking(text) if self.conversational else text, answers.get(verdict)
            record = {"id": id_, "prompt": prompt, "task": task.name, "answer": answer, **own}
            yield record | {"tier": tier} if answer else None


def _have_identity(table: pa.Table) -> list[bool]:
    """Whether each row has identity, counting or a truth constant, which its prompt explains."""
    if "premise_formulas" not in table.column_names:
        return [False] * len(table)
    texts = pc.binary_join(table["premise_formulas"], ""), table["hypothesis_formula"]
    found = pc.or_(*(pc.match_substring_regex(text, "[=≠≥≤⊤⊥]") for text in texts))
    return list(found.to_pylist())


def _gap_filler(prompt: Prompt) -> _Render:
    """Where each sentence is shown once and unchanged, Jinja need only run once for each count."""

    @functools.cache
    def pieces(premises: int, identity: bool) -> list[str]:
        text = prompt.render({"premises": [_GAP] * premises, "hypothesis": _GAP}, identity)
        return re.split(f"({_GAP})", text)

    def render(shown: Mapping[str, Any], identity: bool) -> str:
        filled = pieces(len(shown["premises"]), identity).copy()
        filled[1::2] = *shown["premises"], shown["hypothesis"]
        return "".join(filled)

    return render


def _asking(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]
