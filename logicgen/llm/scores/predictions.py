"""Reading a model's replies from a table of predictions, batch results or lm-eval's log."""

import ast
import contextlib
import functools
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...errors import UsageError, unknown
from ...files import StrPath
from ...tables import Record, column_name, read_table
from ...tasks.answers import final_answer
from ...tasks.base import VERDICTS, Task
from ...tasks.registry import task_names, task_of
from ...tasks.replies import Reply, read_replies

# Batch results have an id of their own beside custom_id, which is ours.
_IDS = ("custom_id", "id")
# `answer` and `label` are not among these, because in an export they hold the truth.
_KNOWN = re.compile(
    r"(model_)?(prediction|pred|completion|response|output|result)s?|generated_text"
)
_TRUTH = re.compile(r"gold|true|correct|expected|reference|target|(prompt|answer|label|verdict)$")
# Beside a column named like "llama_response", or one that holds answers, `output` may be the truth.
_RIVAL = re.compile(r"\w*(pred|prediction|completion|response|output|generation|reply|_answer)s?")
_ANSWERS = {"yes", "no", "true", "false", "unknown", *VERDICTS}
# In CSV, several replies or a response stand as JSON or as Python prints them: ['yes', 'no'].
_NESTED = re.compile(
    r"""\[\s*+(["'\[{]|(\d|(?i:true|false))[,\s\]])"""
    r"""|\{.*["'](role|choices|candidates|outputs|finish_reason|score)["']:"""
)
# NumPy, and so `datasets`, prints no commas: ['yes' 'no']. Python would join such strings.
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|(?:[01]|True|False)\b""")
_ARRAY = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})\s++)++(?:{_ITEM.pattern})\s*+\]")


class Prediction(NamedTuple):
    """One row of a file."""

    id: str
    task: Task | None
    """The task that the row names, as those of an export do."""
    replies: list[Reply]
    """A request that failed has one empty reply."""


@dataclass(frozen=True)
class Predictions:
    """What a file holds."""

    rows: list[Prediction]

    @functools.cached_property
    def replies(self) -> dict[str, list[Reply]]:
        """The samples of each id."""
        samples: dict[str, list[Reply]] = {}
        for row in self.rows:
            samples.setdefault(row.id, []).extend(row.replies)
        return samples

    @property
    def tasks(self) -> set[Task]:
        return {row.task for row in self.rows if row.task}

    @property
    def task_names(self) -> list[str]:
        return sorted({task.name for task in self.tasks})

    def only(self, is_kept: Callable[[Prediction], bool]) -> "Predictions":
        return Predictions(list(filter(is_kept, self.rows)))


def read_predictions(path: StrPath, column: str | None, filter: str | None) -> Predictions:
    """`column` names the one with the replies, and `filter` one of the filters in lm-eval's log."""
    rows: list[Prediction] = []
    filters: dict[str, None] = {}
    for record in read_table(path, _IDS):
        row = record.fields
        if isinstance(row.get("doc"), dict) and "filtered_resps" in row and column is None:
            # Each filter has a line for each problem, which repeats what the model generated.
            filters[name := str(row.get("filter", "none"))] = None
            if name != (filter or next(iter(filters))):
                continue
            row, replies = row["doc"], _logged_replies(row, is_filtered=filter is not None)
        else:
            replies = _replies(record, column)
        if not (id_ := next((row[key] for key in _IDS if row.get(key) not in (None, "")), None)):
            raise UsageError(f"{record.place} has no id. Give each row the id of its problem.")
        task = task_of(row) if row.get("task") in task_names() or row.get("answers") else None
        # A spreadsheet may keep the apostrophe with which it marks text.
        rows.append(Prediction(str(id_).strip(" '").lower(), task, replies or [Reply("")]))
    if filter is not None and filter not in filters:
        if filters:
            raise unknown("--filter", filter, filters)
        raise UsageError(f"{path} is no log of lm-eval, so it has no filters. Leave out --filter.")
    if not rows:
        raise UsageError(f"{path} has no rows. Give it one with an id and a prediction for each.")
    return Predictions(rows)


def _replies(record: Record, column: str | None) -> list[Reply]:
    row = record.fields
    value = _parsed(row[_column_of(record, column)])
    # A classifier in a transformers pipeline gives [{"label": "LABEL_1", "score": 0.9}].
    match value:
        case [{"label": label, "score": _}] | {"label": label, "score": _}:
            value = label
    if isinstance(value, str) and re.fullmatch(r"(?i)label_([2-9]|\d\d+)", value):
        raise UsageError(
            f"{record.place}: {value} comes from a model with more than two classes, whose order "
            "is not known. Write each prediction as an answer's word."
        )
    stop = row.get("finish_reason") or row.get("stop_reason")
    return read_replies({"content": value, "finish_reason": stop}, row.get("prompt"))


def _column_of(record: Record, column: str | None) -> str:
    names = list(record.fields)
    if (wanted := column_name(column or "prediction")) in names:
        return wanted
    rivals = [name for name in names if _may_hold_replies(name, record.fields[name])]
    if column is None and len(rivals) == 1 and _KNOWN.fullmatch(rivals[0]):
        return rivals[0]
    raise UsageError(
        f"{record.place} has the columns {', '.join(names)[:200]}, but no column {wanted}. Name "
        "the one that holds the model's replies with --column."
    )


def _may_hold_replies(name: str, value: object) -> bool:
    if _TRUTH.match(name):
        return False
    is_named_so = _KNOWN.fullmatch(name) or _RIVAL.fullmatch(name)
    return bool(is_named_so) or (isinstance(value, str) and final_answer(value) in _ANSWERS)


def _parsed(value: Any) -> Any:
    """The list or the response that a cell spells out, or else the cell."""
    if isinstance(value, str) and _NESTED.match(value):
        text = f"[{', '.join(_ITEM.findall(value))}]" if _ARRAY.fullmatch(value) else value
        for parse in (json.loads, ast.literal_eval):
            with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
                return parse(text)
    return value


def _logged_replies(line: dict[str, Any], is_filtered: bool) -> list[Reply]:
    """The texts that lm-eval generated for a problem, or else the choice that was likeliest."""
    doc, kept = line["doc"], line["filtered_resps"]
    match kept if is_filtered else line.get("resps", kept), line.get("arguments"):
        # The templated prompt shows whether the model started inside a thought. That is no longer
        # so for a reply whose thought lm-eval has removed, as our hook notes.
        case [generated], {"gen_args_0": {"arg_0": prompt}} if not doc.get("thought_removed"):
            return read_replies(generated, prompt)
        case [generated], _:
            return read_replies(generated, doc.get("prompt"))
    with contextlib.suppress(LookupError, TypeError, ValueError):
        choices = zip(kept, doc["choices"], strict=True)
        likelihoods = {choice: float(response[0]) for response, choice in choices}
        if not any(map(math.isnan, likelihoods.values())):
            # The model chose among these after "Answer:", which the strict reader asks for.
            return [Reply(f"Answer: {max(likelihoods, key=likelihoods.__getitem__)}")]
    return []
