"""`reward`: a verifiable reward, with the signature that TRL calls."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import UsageError
from ..rows.entailment import LABELS
from ..settings import switch
from ..tasks import Rules, make_task, read_reply, task_of
from ..tasks.choice import words_in

_BY_LABEL = {0: False, 1: True, LABELS[0]: False, LABELS[1]: True}


class _Record(dict[str, Any]):
    """The columns' values for one completion."""

    def __missing__(self, name: str) -> Any:
        raise UsageError(
            f"reward needs the column {name}, as a list with one value for each completion. Pass "
            'on the columns of the format "prompts".'
        )


def reward(
    completions: Iterable[Any], *, strict: bool = False, partial: bool = False, **columns: Any
) -> list[float]:
    """1.0 for each completion that ends with the right answer, and 0.0 for any other.

    A completion is a string, a list of chat messages, or a server's response with one sample.
    `columns` are those of the format "prompts", each a list with a value for each completion.
    Without `task`, the task follows from `answer`, and a dataset's `label` can stand in for that.
    `prompts` or `prompt` shows whether a chat template opened the reasoning, and a copy of it in
    the completion is passed over. Other keywords are ignored.

    With `strict`, only a final `Answer:`, <answer> tag or \\boxed{} counts. With `partial`, a
    faulty reply to the task "proof" or "puzzle" earns up to 0.5 for its progress.
    """
    rules = Rules(switch(strict, "strict"), switch(partial, "partial"))
    if not _is_list(completions):
        raise UsageError("reward takes a list of completions, even for one: completions=[...].")
    completions = _listed(completions)
    rewards = []
    for completion, record in zip(completions, _records(columns, len(completions)), strict=True):
        if "answer" not in record and "label" in record:
            record["answer"] = _answer_to(record["label"], record.get("answers"))
        answer = record["answer"]
        if (task := task_of(record)) is None:
            raise UsageError(
                f"reward got the answer {answer!r}, which belongs to no installed task. Pass the "
                'column answer of the format "prompts" unchanged, with task and the column '
                "answers if there is one."
            )
        reply = read_reply(completion, record.get("prompts", record.get("prompt")))
        mark = task.grade(reply, record, rules)
        rewards.append(float(mark.credit) if mark else 0.0)
    return rewards


def _records(columns: dict[str, Any], count: int) -> list[_Record]:
    # One task, and one text or tuple of answer words, may stand for all completions.
    words = columns.get("answers")
    is_tuple = isinstance(words, tuple) and all(isinstance(w, str) and "," not in w for w in words)
    if isinstance(words, str) or is_tuple:
        columns["answers"] = [",".join(words_in(words))] * count
    if isinstance(columns.get("task"), str):
        columns["task"] = [columns["task"]] * count
    lists = {name: _listed(values) for name, values in columns.items() if _is_list(values)}
    for name in ("answer", "label", "task", "prompts", "prompt"):
        if columns.get(name) is not None and len(lists.get(name, ())) != count:
            raise UsageError(
                f"reward got {count} completions but {len(lists.get(name, ()))} values of {name}. "
                f"Pass a list of {name}, with one for each completion."
            )
    whole = {name: values for name, values in lists.items() if len(values) == count}
    return [_Record({name: whole[name][place] for name in whole}) for place in range(count)]


def _is_list(values: object) -> bool:
    is_single = isinstance(values, str | bytes | Mapping) or getattr(values, "ndim", 1) == 0
    return isinstance(values, Iterable) and not is_single


def _listed(values: Any) -> list[Any]:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _answer_to(label: Any, words: object) -> str:
    label = label.item() if hasattr(label, "item") else label
    if not isinstance(label, int | float | str) or label not in _BY_LABEL:
        raise UsageError(f"reward got the label {label!r}. An entailment row's is 0 or 1.")
    is_pair = isinstance(words, str) and words.count(",") == 1
    entailed, other = make_task("entailment", words if is_pair else None).words
    return entailed if _BY_LABEL[label] else other
