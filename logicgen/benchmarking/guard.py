"""What stands between Inspect and a model's server: it hides keys, and gives up on a dead server.

Inspect keeps keys out of the settings that it logs. But it logs errors and replies as they come,
and some servers quote the key in them. A guard wraps the provider's `generate`, which lies below
Inspect's logging, retries and cache. So a reply in the cache is found whatever the guard does.
"""

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

from inspect_ai.model import Model, ModelCall, ModelOutput
from pydantic import BaseModel
from tenacity import RetryError

from ..llm.keys import known_keys, replace_keys

NOT_SENT = "Not sent"
_SHORTEST_IN_REPLY = 12  # A placeholder such as "EMPTY" may well be a word of a reply.
_MOST_FAILURES = 5


class Guard:
    def __init__(self, model: Model) -> None:
        self.api, self.generate = model.api, model.api.generate
        self.on_done: Callable[[], object] = lambda: None
        """Called when a request has its reply or has failed for good."""
        self._error: str | None = None  # That of the last call, if the server was to blame.
        self._failures = 0

    async def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._failures >= _MOST_FAILURES:
            raise RuntimeError(
                f"{NOT_SENT}, after {_MOST_FAILURES} failures in a row: {self._error}"
            )
        keys = known_keys(self.api.api_key)
        try:
            result = await self.generate(*args, **kwargs)
        except Exception as error:
            hide(error, keys)
            self._error = str(error) if _would_meet_any_prompt(error) else None
            raise
        # Even a refusal of this one prompt, which a provider returns, shows that the server works.
        self._error, self._failures = None, 0
        output, call = result if isinstance(result, tuple) else (result, None)
        if isinstance(output, Exception):
            return hide(result, keys)
        if failure := _failure_in(output, call):  # The cache would keep it as if it were a reply.
            hide(result, keys)
            raise RuntimeError(hide(failure, keys))
        return hide(result, [key for key in keys if len(key) >= _SHORTEST_IN_REPLY])

    @contextlib.contextmanager
    def request(self) -> Iterator[None]:
        """Count the failure of a request with all of its retries."""
        try:
            yield
        except Exception as error:
            self.on_done()
            self._failures += self._error is not None
            if isinstance(error, RetryError):  # Its own message does not say what went wrong.
                raise error.__cause__ or error from None
            raise
        self.on_done()


def _failure_in(output: ModelOutput, call: ModelCall | None) -> str | None:
    """What went wrong, if the provider returned a failure in the shape of a reply."""
    if not output.choices:
        return "The server's response holds no reply."
    if output.stop_reason == "model_length" and not output.usage:
        return output.completion or "The prompt is too long."
    match call and call.response:  # Inspect's own stop reason for these is "unknown".
        case {"choices": [{"finish_reason": "error" | "abort" as reason}, *_]}:
            return f"The server broke off its reply, with the finish_reason {reason}."
    return None


def _would_meet_any_prompt(error: Exception) -> bool:
    """A timeout or a 500 may be due to one long prompt, which must not keep others from a turn."""
    if status := getattr(error, "status_code", None):
        return status in (401, 402, 403, 404, 429, 502, 503)
    return "Timeout" not in type(error).__name__


def guard_of(model: Model) -> Guard:
    """The model's guard, which is put in place on the first call."""
    if not isinstance(model.api.generate, Guard):
        model.api.generate = Guard(model)  # type: ignore[method-assign]
    return model.api.generate


def hide(value: Any, keys: Collection[str]) -> Any:
    """The value without the keys. Errors and Inspect's objects are changed in place."""
    if isinstance(value, str):
        value = replace_keys(value, keys)
    elif type(value) in (list, tuple):
        value = type(value)(hide(each, keys) for each in value)
    elif type(value) is dict:
        value = {name: hide(each, keys) for name, each in value.items()}
    elif isinstance(value, BaseModel | BaseException):
        vars(value).update(hide(vars(value), keys))
    if isinstance(value, BaseException):
        value.args = hide(value.args, keys)
        hide(value.__cause__ or value.__context__, keys)
    return value
