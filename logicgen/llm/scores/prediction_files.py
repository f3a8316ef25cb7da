"""Reading models' replies from a table of predictions, batch results or lm-eval's log."""

import ast
import contextlib
import json
import math
import re
import unicodedata
from pathlib import Path
from typing import Any

from ...errors import UsageError, unknown
from ...tables import Record, column_name, read_table
from ...tasks.answers import final_answer
from ...tasks.base import VERDICTS
from ...tasks.registry import task_names, task_of
from ...tasks.responses import question_in
from .predictions import Attempt, Prediction, Predictions, attempts_in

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
    r"""|\{.*["'](role|choices|candidates|outputs|finish_reason|score|error)["']:"""
)
# NumPy, and so `datasets`, prints no commas: ['yes' 'no']. Python would join such strings.
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|(?:[01]|True|False)\b""")
_ARRAY = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})\s++)++(?:{_ITEM.pattern})\s*+\]")
# What a table holds in the column `error` when there was none.
_NO_ERROR = ("", "0", "false", "none", "null", "nan", "{}")
# The fields that lead from a row to its count of tokens, and the names of that count.
_TO_USAGE = ("usage", "response", "body", "result", "message")
_TOKENS = ("completion_tokens", "output_tokens")
# A count is whole, so "1.200" is a spreadsheet's way to write 1200.
_GROUPED = re.compile(r"\d{1,3}(\W\d{3})+")


def read_prediction_file(path: Path, column: str | None, filter: str | None) -> list[Predictions]:
    """The rows of each model that the column `model` names. Without one, the file names it.

    `column` names the one with the replies, and `filter` one of the filters in lm-eval's log.
    """
    rows: dict[str, list[Prediction]] = {}
    filters, spellings = dict[str, None](), dict[str, str]()
    for record in read_table(path, _IDS):
        row = record.fields
        if isinstance(row.get("doc"), dict) and "filtered_resps" in row and column is None:
            # Each filter has a line for each problem, which repeats what the model generated.
            filters[name := str(row.get("filter", "none"))] = None
            if name != (filter or next(iter(filters))):
                continue
            row, attempts = row["doc"], _logged(row, is_filtered=filter is not None)
        else:
            attempts = _attempts(record, column)
        if not (id_ := next((row[key] for key in _IDS if row.get(key) not in (None, "")), None)):
            raise UsageError(f"{record.place} has no id. Give each row the id of its problem.")
        task = task_of(row) if row.get("task") in task_names() or row.get("answers") else None
        is_named = isinstance(row.get("model"), str) and column_name(column or "") != "model"
        model = row["model"].strip() if is_named else ""
        model = spellings.setdefault(unicodedata.normalize("NFKC", model).casefold(), model)
        # A spreadsheet may keep the apostrophe with which it marks text.
        id_, prompt = str(id_).strip(" '").lower(), question_in(row.get("prompt"))
        rows.setdefault(model, []).append(Prediction(id_, task, attempts, prompt))
    if filter is not None and filter not in filters:
        if filters:
            raise unknown("--filter", filter, filters)
        raise UsageError(f"{path} is no log of lm-eval, so it has no filters. Leave out --filter.")
    if not rows:
        raise UsageError(f"{path} has no rows. Give it one with an id and a prediction for each.")
    if unnamed := rows.pop("", None):
        # Where the name is copied from the server's response, a failed request has none.
        has_failed = not any(each.reply for row in unnamed for each in row.attempts)
        owner = next(iter(rows)) if has_failed and len(rows) == 1 else path.stem
        rows.setdefault(owner, []).extend(unnamed)
    return [Predictions(model, own) for model, own in rows.items()]


def _attempts(record: Record, column: str | None) -> list[Attempt]:
    row = record.fields
    if failure := _failure(row, column):
        return [Attempt(str(failure), None)]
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
    stop, tokens = (
        row.get("finish_reason") or row.get("stop_reason"),
        _tokens(value) or _tokens(row),
    )
    return attempts_in({"content": value, "finish_reason": stop}, row.get("prompt"), tokens)


def _failure(row: dict[str, Any], column: str | None) -> object:
    """Why the request failed, if the row says that it did.

    An empty prediction alone does not say so. It may be an answer that the user's own code could
    not read, and to leave those out would flatter the model.
    """
    names = [column_name(column)] if column else filter(_KNOWN.fullmatch, row)
    values = [_parsed(row[name]) for name in names if row.get(name) not in (None, "")]
    match values:
        case []:
            return None if str(row.get("error")).lower() in _NO_ERROR else row["error"]
        case [{"type": "errored" | "canceled" | "expired"} as result]:  # Anthropic's batches
            return result
        case [{"error": error}] | [{"body": {"error": error}}]:  # A server, and OpenAI's batches
            return error
    return None


def _tokens(holder: object) -> int | None:
    if not isinstance(holder, dict):
        return None
    for name in _TOKENS:
        with contextlib.suppress(LookupError, TypeError, ValueError, OverflowError):
            count = str(holder[name])
            return abs(int(float(re.sub(r"\D", "", count) if _GROUPED.fullmatch(count) else count)))
    return next(filter(None, (_tokens(holder.get(name)) for name in _TO_USAGE)), None)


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


def _logged(line: dict[str, Any], is_filtered: bool) -> list[Attempt]:
    """The texts that lm-eval generated for a problem, or else the choice that was likeliest."""
    doc, kept = line["doc"], line["filtered_resps"]
    match kept if is_filtered else line.get("resps", kept), line.get("arguments"):
        # The templated prompt shows whether the model started inside a thought. That is no longer
        # so for a reply whose thought lm-eval has removed, as our hook notes.
        case [generated], {"gen_args_0": {"arg_0": prompt}} if not doc.get("thought_removed"):
            return attempts_in(generated, prompt)
        case [generated], _:
            return attempts_in(generated, doc.get("prompt"))
    with contextlib.suppress(LookupError, TypeError, ValueError):
        choices = zip(kept, doc["choices"], strict=True)
        likelihoods = {choice: float(response[0]) for response, choice in choices}
        if not any(map(math.isnan, likelihoods.values())):
            # The model chose among these after "Answer:", which the strict reader asks for.
            return attempts_in(f"Answer: {max(likelihoods, key=likelihoods.__getitem__)}", None)
    return attempts_in("", None)
