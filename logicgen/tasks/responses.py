"""The text in what a chat library or a server returns, given as dictionaries or as objects."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

# The fields under which a response lists its samples: OpenAI's, vLLM's and Gemini's.
_SAMPLES = ("choices", "outputs", "candidates")
# The fields that lead from a line of batch results, or from one sample, down to its text.
_CONTENT = (
    *("message", "content", "parts", "output", "text", "generated_text"),
    *("response", "body", "result"),
)
_STOP_FIELDS = ("finish_reason", "finishReason", "stop_reason", "done_reason", "status")
_CUT_OFF = re.compile(r"(?i)length|max_tokens|context_window|incomplete|content_filter|abort")
_DEEPEST = 12

_MODEL_ROLES = (None, "assistant", "model", "ai")


class Sample(NamedTuple):
    """All that a model wrote in one turn."""

    text: str
    cut_off: bool = False
    """Whether the server says that it stopped the model, for example at the token limit."""
    reasoned_apart: bool = False
    """Whether the server has already moved the reasoning out of the text."""


def samples_in(response: Any, depth: int = 0) -> Iterator[Sample]:
    """Each sample in a response. There is none if the response has a shape that is unknown."""
    response = _native(response)
    if depth > _DEEPEST:
        return
    if isinstance(response, bytes):
        yield Sample(response.decode(errors="replace"))
    elif response is None or isinstance(response, str | int | float):
        yield Sample("" if response is None else str(response))
    elif isinstance(response, list | tuple):
        yield from _samples_in_list(response, depth + 1)
    elif lists := [each for name in _SAMPLES if isinstance(each := _get(response, name), list)]:
        for each in lists[0]:
            yield from samples_in(each, depth + 1)
    elif (content := _content_of(response)) is not None or _role(response):
        # LangChain keeps the reason for stopping in response_metadata.
        holders = (response, _get(response, "response_metadata"))
        reasons = [_get(holder, name) for holder in holders for name in _STOP_FIELDS]
        cut_off = any(_CUT_OFF.search(each) for each in reasons if isinstance(each, str))
        apart = any(_get(response, name) for name in ("reasoning_content", "thinking"))
        apart = apart or isinstance(_get(response, "reasoning"), str)
        is_said = _role(response) in _MODEL_ROLES and not _is_reasoning(response)
        for each in samples_in(content if is_said else None, depth + 1):
            yield Sample(each.text, each.cut_off or cut_off, each.reasoned_apart or apart)


def question_in(prompt: Any) -> str:
    """The prompt itself if it is text, and otherwise the last message of its user."""
    if isinstance(prompt := _native(prompt), list | tuple):
        asked = [message for message in prompt if _role(message) in ("user", "human")]
        prompt = _content_of(asked[-1]) if asked else None
    return "".join(sample.text for sample in samples_in(prompt))


def prefill_in(prompt: Any) -> str:
    """The text that the model went on from: a prompt as text, or a chat's last, unfinished turn."""
    last = prompt[-1:] if isinstance(prompt := _native(prompt), list | tuple) else prompt
    return "".join(sample.text for sample in samples_in(last))


def _samples_in_list(items: Any, depth: int) -> Iterator[Sample]:
    """A list holds the messages of one chat, or the parts of one message, or several samples."""
    said = [item for item in items if not _is_reasoning(item)]
    apart = len(said) < len(items)
    is_whole = any(_get(item, name) for item in items for name in _STOP_FIELDS[:-1])
    if any(map(_role, items)) and not (is_whole and all(_role(i) in _MODEL_ROLES for i in items)):
        turns = [item for item in items if _role(item) in _MODEL_ROLES[1:] or _is_reasoning(item)]
        for each in samples_in(turns[-1] if turns else None, depth):
            yield each._replace(reasoned_apart=each.reasoned_apart or apart)
    elif not is_whole and (apart or not items or any(_get(item, "type") for item in items)):
        texts = (_get(part, "text") for part in said)
        yield Sample("\n".join(text for text in texts if isinstance(text, str)), False, apart)
    else:
        for item in items:
            yield from samples_in(item, depth)


def _content_of(holder: object) -> Any:
    return next((each for name in _CONTENT if (each := _get(holder, name)) is not None), None)


def _role(message: object) -> Any:
    """LangChain's messages give their role as their type."""
    kind = _get(message, "type")
    return _get(message, "role") or (kind if kind in ("ai", "human", "system", "tool") else None)


def _is_reasoning(part: object) -> bool:
    kind = f"{_get(part, 'type')} {_get(part, 'channel')}"
    return _get(part, "thought") is True or bool(re.search("think|reason|analysis", kind))


def _get(holder: object, name: str) -> Any:
    return _native(holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None))


def _native(value: Any) -> Any:
    """pandas reads the lists in a Parquet file as arrays."""
    return value.tolist() if hasattr(value, "tolist") else value
