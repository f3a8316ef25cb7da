"""Calls to the Hub's client, with a timeout, bounded retries and one clear error.

The client has no timeout, repeats only some of its calls, and reports the same failure as any of
several exceptions. This module imports it, so import this one only when the Hub is needed.
"""

import contextlib
import json
import logging
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import huggingface_hub
import tenacity
from huggingface_hub import constants, errors, utils
from huggingface_hub.errors import HfHubHTTPError

from ..errors import LogicgenError, UsageError

Result = TypeVar("Result")

ATTEMPTS = 5
TIMEOUT = 60.0
"""A request fails after so many seconds of silence, however long its transfer takes."""
_PATIENCE = 20.0
"""No retry starts this long after a first failure, as each may hide the client's own retries."""
_LONGEST_WAIT = 301
"""The Hub counts requests in windows of five minutes."""
# hf_xet makes its own requests. Its errors keep only such a text of the response:
# HTTP status client error (429 Too Many Requests), domain: https://…
_XET_ANSWER = re.compile(r"HTTP status \w+ error \((\d{3})[^)]*\)(?:, domain: (\S+))?")
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN"
_MISSING = {errors.RepositoryNotFoundError, errors.RevisionNotFoundError}

_log = logging.getLogger("logicgen")


class HubError(LogicgenError):
    """The Hub could not be reached, or refused."""


class NotFoundError(HubError):
    """There is no such repository or tag, or none that this token may see."""


class ConflictError(HubError):
    """The repository has changed since it was read, perhaps by this very call."""


class _PassingError(Exception):
    """A failure that another attempt may overcome, and the seconds that the Hub asks us to wait."""

    def __init__(self, reason: str, wait: int) -> None:
        self.reason, self.wait, self.moment = reason, wait, time.monotonic()


def hub_token() -> str | None:
    token = huggingface_hub.get_token()
    # An HTTP library that refuses a header would print the token.
    if token and not all("!" <= character <= "~" for character in token):
        raise UsageError(f"Your Hub token has characters that no token has. {_LOG_IN}, again.")
    return token


def require_token() -> None:
    if not hub_token():
        raise UsageError(f"Publishing needs a Hub token with write access. {_LOG_IN}.")


def call_hub(purpose: str, call: Callable[[], Result]) -> Result:
    """Make a call that is safe to repeat. In messages, `purpose` follows the words "Could not"."""
    failures: list[_PassingError] = []
    token = hub_token()

    def attempt() -> Result:
        try:
            return call()
        except Exception as error:
            if not any(map(_is_from_hub, _causes(error))):
                raise
            failures.append(_judged(list(_causes(error)), purpose, token))
            raise failures[-1] from None

    def is_too_slow(state: tenacity.RetryCallState) -> bool:
        asked = sum(failure.wait for failure in failures[:-1])
        return failures[-1].moment - failures[0].moment - asked > _PATIENCE

    def announce(state: tenacity.RetryCallState) -> None:
        reason, wait = failures[-1].reason, state.upcoming_sleep
        _log.info("Could not %s: %s. Trying again in %d s.", purpose, reason, wait)

    try:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            stop=tenacity.stop_after_attempt(ATTEMPTS) | is_too_slow,  # type: ignore[operator]
            wait=lambda state: failures[-1].wait or tenacity.wait_exponential()(state),
            sleep=time.sleep,
            before_sleep=announce,
        )(attempt)
    except tenacity.RetryError:
        raise HubError(
            f"Could not {purpose} in {len(failures)} attempts: {failures[-1].reason}. Check your "
            f"connection to {constants.ENDPOINT}, or wait a while, and run the same command again."
        ) from None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _is_from_hub(error: BaseException) -> bool:
    """False for a fault of this machine, such as a full disk, and for a bug."""
    if isinstance(error, OSError):
        return error.errno is None or isinstance(error, ConnectionError | TimeoutError)
    # The client's major versions use different HTTP libraries, whose errors share this name.
    names = {kind.__name__ for kind in type(error).__mro__}
    return "HTTPError" in names or isinstance(error, RuntimeError | ValueError)


def _judged(chain: list[BaseException], purpose: str, token: str | None) -> _PassingError:
    """Raise a HubError if an error and its causes are a refusal. Otherwise, describe them."""
    kinds = {kind for error in chain for kind in type(error).__mro__}
    if errors.OfflineModeIsEnabled in kinds:
        raise HubError(f"Could not {purpose}: HF_HUB_OFFLINE is set. Unset it.") from None
    status, reason = 500, str(chain[-1]) or type(chain[-1]).__name__
    answer = next((error for error in chain if isinstance(error, HfHubHTTPError)), None)
    if xet := None if answer else _XET_ANSWER.search(reason):
        status, reason = int(xet[1]), f"the Hub's Xet storage answered {xet[1]}"
        answer = _asked_again(xet[2] or "")
    if answer:
        status, said = answer.response.status_code, answer.server_message
        reason = f"the Hub answered {status}" + (f" ({said})" if said else "")
    elif json.JSONDecodeError in kinds:
        reason = "the answer was not the Hub's"
    words = "".join(c if c.isprintable() else " " for c in reason).split()[:60]
    reason = " ".join("[token]" if token and token in w else w for w in words).rstrip(".")
    if status in (408, 429) or status >= 500:
        return _PassingError(reason, min(_asked_wait(answer), _LONGEST_WAIT) if answer else 0)
    kind, fix = HubError, "Correct that, and run the command again"
    if xet:
        fix = f"Check that the owner has storage left, and that your token has access. {_LOG_IN}"
    elif status in (409, 412):
        kind, fix = ConflictError, "Run the same command again"
    elif status == 404 or (status == 401 and kinds & _MISSING):
        kind, fix = NotFoundError, f"Check the name and your token. {_LOG_IN}"
    elif status in (401, 403):
        fix = f"It takes a valid token, with write access to publish. {_LOG_IN}"
    raise kind(f"Could not {purpose}: {reason}. {fix}.") from None


def _asked_again(address: str) -> HfHubHTTPError | None:
    """If the Hub denied Xet a token, ask for one too: the answer has the reason and the wait."""
    try:
        if re.fullmatch(rf"{re.escape(constants.ENDPOINT)}/api/\S+/xet-\w+-token/\S+", address):
            session, headers = huggingface_hub.get_session(), utils.build_hf_headers()
            utils.hf_raise_for_status(session.get(address, headers=headers, timeout=TIMEOUT))
    except Exception as error:  # With any other failure, what Xet said must do.
        return error if isinstance(error, HfHubHTTPError) else None
    return None


def _asked_wait(answer: HfHubHTTPError) -> int:
    """The seconds that the Hub, or a proxy before it, asks us to wait, or else 0."""
    # RateLimit comes with other answers too, and then says only when the window ends.
    limit = utils.parse_ratelimit_headers(answer.response.headers)
    if limit and answer.response.status_code == 429 and not limit.remaining:
        return limit.reset_in_seconds + 1  # It counts whole seconds.
    asked = answer.response.headers.get("Retry-After", "")
    return int(asked) if asked.isdecimal() else 0


@contextlib.contextmanager
def with_timeout() -> Iterator[None]:
    """Give a timeout to each of the client's requests that has none, within the block."""

    def limit(request: Any) -> None:
        given = request.extensions.get("timeout", {})
        phases = ("connect", "read", "write", "pool")
        request.extensions["timeout"] = {phase: given.get(phase) or TIMEOUT for phase in phases}

    hooks = huggingface_hub.get_session().event_hooks["request"]
    hooks.append(limit)
    try:
        yield
    finally:
        hooks.remove(limit)


@contextlib.contextmanager
def without_client_bars() -> Iterator[None]:
    """Hide the client's bar for each file, unless HF_HUB_DISABLE_PROGRESS_BARS decides."""
    ours = constants.HF_HUB_DISABLE_PROGRESS_BARS is None and not utils.are_progress_bars_disabled()
    if ours:
        utils.disable_progress_bars()
    try:
        yield
    finally:
        if ours:
            utils.enable_progress_bars()
