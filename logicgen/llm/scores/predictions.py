"""Reading predictions: CSV, JSON Lines, a JSON list, or lm-eval's log of samples."""

import ast
import contextlib
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import UsageError
from ...files import StrPath
from ...text_files import Record, parse_csv, read_text
from ..tasks import Task, task_of
from ..tasks.choice import THREE_WAY

# `answer` and `label` are left out: in an export they hold the truth, and would score 100%.
_PREDICTION = re.compile(
    r"(model|llm)?(predictions?|predicted(label)?|pred|completion|response|output)"
    r"|(model|llm|predicted)(answer|reply)|generation|generatedtext"
)
# These are not read unasked, but they may be the model's, and the other column the truth.
_MAY_BE_PREDICTION = re.compile(r"pred(?!icate)|completion|respons|output|generat|reply|.answer")
_ABOUT_PREDICTION = re.compile(
    r"^(gold|true|correct|expected|reference|target|groundtruth|num|is|has|max)"
    r"|(token|length|len|time|ms|sec|second|score|prob|probability|confidence|logit|id|count"
    r"|correct|format|config|kwarg|path|dir|edat)s?$"
)
_NOT_A_LITERAL = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
_CLASS = re.compile(r"label_([2-9]|\d\d+)", re.IGNORECASE)
_MESSAGES = re.compile(r"\[?\s{0,9}\{\s{0,9}[\"'](role|content|type|reasoning\w{0,9}|label)[\"']")
_SEVERAL = re.compile(r"\[\s{0,9}(?:[\"'\[]|(?:[01]|(?i:true|false)),)")
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|(?:[01]|True|False)\b""")
_ARRAY = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})\s++)++(?:{_ITEM.pattern})\s*+\]")
_ID = re.compile(r"p[0-9a-f]{24}", re.IGNORECASE)
_JSON_LINE = re.compile(r"^[\s\[]{0,99}\{", re.MULTILINE)
_BEFORE_RECORD = re.compile(r"(?=\n(?:\{|[ \t]{1,99}\{ ?\"id\"))")
_VALUE_START = re.compile(r"[^\s,\[\]\ufeff]")
_TITLE_ROWS = 20
_LAYOUT = "Give it the columns id and prediction."


@dataclass(frozen=True)
class Prediction:
    line: int
    id: str | None
    """None if the line is damaged, or has no id."""
    completions: Sequence[object] = (None,)
    """Several, if the line holds a list of replies."""
    prompt: object = None
    task: Task | None = None
    """The task that was asked, if the line shows it."""
    column: str | None = None
    """Where the completion stood. None if the file has no header, or is lm-eval's."""
    filter: str | None = None
    """In lm-eval's log, the filter that gave the completions. Each has a line for each problem."""
    generated: Sequence[object] = ()
    """In lm-eval's log, what the model wrote before any filter, once for each repeat."""


def read_predictions(path: StrPath, column: str | None = None) -> list[Prediction]:
    """One for each line that holds anything, damaged or not. `column` names the one to read."""
    text = read_text(path)
    if not text.strip():
        raise UsageError(f"{path} is empty. {_LAYOUT}")
    # A cell of a CSV file may hold JSON too, but only after a header or an id.
    opening = _JSON_LINE.search(text[:10_000])
    if opening and not re.search(rf"(?i)\bid\b|{_ID.pattern}", text[: opening.start()]):
        predictions = _from_json(text, path, column)
    else:
        predictions = list(_from_csv(parse_csv(text, path), path, column))
    for each in predictions:
        for name in filter(_CLASS.fullmatch, (c for c in each.completions if isinstance(c, str))):
            raise UsageError(
                f"{path}, line {each.line}: {name} comes from a model with more than "
                "two classes, whose order is not known. Write each prediction as an answer's word."
            )
    return predictions


def _name(header: str) -> str:
    return re.sub(r"[\W_]", "", header.lower())


def _columns(headers: Sequence[str], column: str | None, path: StrPath) -> tuple[int, int] | None:
    """Where the id and the prediction are."""
    names = list(map(_name, headers))
    if "id" not in names:
        return None
    if column is not None:
        places = [at for at, header in enumerate(headers) if header == column]
        places = places or [at for at, name in enumerate(names) if name == _name(column)]
    else:
        places = [at for at, name in enumerate(names) if _may_be_prediction(name, names)]
        if len(rivals := dict.fromkeys(repr(headers[at]) for at in places)) > 1:
            raise UsageError(
                f"{path} has the columns {' and '.join(rivals)[:200]}, and any of them may hold "
                "the model's replies. Name the one that does with --column."
            )
        if not all(_PREDICTION.fullmatch(names[at].removesuffix("s")) for at in places):
            return None
    return (names.index("id"), places[0]) if len(places) == 1 else None


def _may_be_prediction(name: str, names: Sequence[str]) -> bool:
    if _PREDICTION.fullmatch(name):
        return True
    # Beside the column that we ask for, a name such as raw_output raises no doubt.
    outranked = "prediction" in names and "pred" not in name
    return bool(
        _MAY_BE_PREDICTION.search(name) and not (outranked or _ABOUT_PREDICTION.search(name))
    )


def _from_csv(records: Sequence[Record], path: StrPath, column: str | None) -> Iterator[Prediction]:
    if not records:
        raise UsageError(f"{path} is empty. {_LAYOUT}")
    top = next((r for r in records[:_TITLE_ROWS] if _columns(r.cells, column, path)), None)
    first = records[0]
    if top is None and (column or not _ID.fullmatch(first.cells[0]) or _width(first.cells) != 2):
        raise UsageError(
            f"{path} needs a header with one column id and one column {column or 'prediction'}, "
            f"but line {first.line} has {', '.join(first.cells)[:200]!r}. Name the columns so, or "
            "choose one with --column."
        )
    header = top.cells if top else ("id", "prediction")
    id_at, prediction_at = _columns(header, column, path) or (0, 1)
    names = list(map(_name, header))
    for record in records:
        if top and (record.line <= top.line or record.cells == header):
            continue
        cells = [*record.cells, *[""] * len(header)]
        # A comma without quotes cuts a cell in two, and "yes" is not what "yes, or no" says.
        whole = _width(record.cells) <= _width(header)
        named = dict(zip(names, cells, strict=False))
        yield Prediction(
            record.line,
            cells[id_at].lstrip("'").lower() or None,
            _completions(cells[prediction_at]) if whole else [None],
            named.get("prompt"),
            _task_asked(named),
            header[prediction_at] if top else None,
        )


def _width(cells: Sequence[str]) -> int:
    return max(place for place, cell in enumerate(cells, 1) if cell)


def _completions(value: Any) -> list[object]:
    """The replies in a cell. A list of messages is one, and so are a classifier's scores."""
    # numpy prints no commas, so `datasets` writes none in CSV. Python would join such strings.
    if isinstance(value, str) and _ARRAY.fullmatch(value):
        value = f"[{', '.join(_ITEM.findall(value))}]"
    is_written = isinstance(value, str) and _SEVERAL.match(value)
    items = next(_parsed(value), None) if is_written else value
    if isinstance(items, list) and items and not any(isinstance(i, dict | float) for i in items):
        return list(map(_completion, items))
    return [_completion(value)]


def _parsed(text: str) -> Iterator[Any]:
    """In CSV, lists and messages stand as JSON or as pandas prints them."""
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(*_NOT_A_LITERAL):
            yield parse(text)


def _completion(value: Any) -> object:
    """A reply as `reward` takes it."""
    if isinstance(value, str) and _MESSAGES.match(value):
        parsed: Any = next(_parsed(value), ())
        with contextlib.suppress(TypeError, LookupError):
            # A reply in JSON, such as {"reasoning": …, "answer": …}, is text to be read.
            if {"role", "score"} & set(parsed[-1] if value[0] == "[" else parsed):
                value = parsed
    only = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(only, dict) and only.keys() == {"label", "score"}:  # A transformers pipeline's.
        value = only["label"]
    if isinstance(value, int | float):
        is_class = value in (0, 1) or (isinstance(value, int) and value > 0)
        return str(value) if is_class else None
    return value


def _from_json(text: str, path: StrPath, column: str | None) -> list[Prediction]:
    predictions = [_from_object(line, value, column, path) for line, value in _json_values(text)]
    if not any(prediction.id for prediction in predictions):
        wanted = "a prediction" if column is None else repr(column)
        raise UsageError(
            f"No line of {path} is a JSON object with an id and {wanted}. Write each as "
            '{"id": "p…", "prediction": "yes"}, choose another key with --column, or pass the '
            "samples file that lm-eval logged."
        )
    return predictions


def _json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its line. They may be indented over several lines, or stand in a list."""
    decoder, line = json.JSONDecoder(strict=False), 1
    # Cutting before each line that opens a record keeps a damaged one from spoiling the next.
    for piece in _BEFORE_RECORD.split(text):
        position = 0
        while start := _VALUE_START.search(piece, position):
            line += piece.count("\n", position, start.start())
            try:
                value, position = decoder.raw_decode(piece, start.start())
            except (ValueError, RecursionError):
                rest = piece[start.start() :].split("\n")
                yield from ((at, None) for at, lost in enumerate(rest, line) if lost.strip())
                position = start.start()
                break
            yield line, value
            line += piece.count("\n", start.start(), position)
        line += piece.count("\n", position)


def _from_object(line: int, value: Any, column: str | None, path: StrPath) -> Prediction:
    if not isinstance(value, dict):
        return Prediction(line, None)
    logged: tuple[str | None, Sequence[object]] = None, ()
    if isinstance(doc := value.get("doc"), dict) and "filtered_resps" in value and not column:
        name, completions = doc.get("id"), _logged_replies(doc, value["filtered_resps"])
        logged = str(value.get("filter", "none")), _generated(value.get("resps")) or completions
    elif places := _columns(list(value), column, path):
        key, column = (list(value)[place] for place in places)
        doc, name, completions = value, value[key], _completions(value[column])
    else:
        return Prediction(line, None)
    return Prediction(
        line,
        None if name is None else str(name).strip().lower()[:100] or None,
        completions,
        doc.get("prompt"),
        _task_asked(doc),
        column,
        *logged,
    )


def _task_asked(row: Mapping[str, Any]) -> Task | None:
    """Only in a row of an export is `answer` sure to be spelled as our tasks spell it."""
    task = task_of(row.get("answer"), row.get("answers")) if "prompt" in row else None
    # True and False also answer a user's own question with two sides.
    is_doubtful = task is THREE_WAY and "Unknown" not in f"{row['answer']} {row['prompt']}"
    return None if is_doubtful else task


def _generated(responses: Any) -> list[object]:
    """A generative task makes one request for a problem, and a multiple choice one a choice."""
    if not isinstance(responses, list) or len(responses) != 1:
        return []
    return responses[0] if isinstance(responses[0], list) else responses


def _logged_replies(doc: Mapping[str, Any], responses: Any) -> list[object]:
    """The texts that were generated, or the choice that was likeliest."""
    return _generated(responses) or [_likeliest(doc, responses)]


def _likeliest(doc: Mapping[str, Any], responses: Any) -> str | None:
    try:
        if isinstance(responses[0], str):
            return None
        likelihoods = [float(response[0]) for response in responses]
        if len(likelihoods) != len(doc["choices"]) or any(map(math.isnan, likelihoods)):
            return None
        # The model chose among these after "Answer:", which the strict reader asks for.
        return f"Answer: {doc['choices'][likelihoods.index(max(likelihoods))]}"
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
