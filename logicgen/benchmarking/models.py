"""From `--model` and `--base-url` to Inspect's models."""

import logging
import os
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

import dotenv
from inspect_ai.model import (
    GenerateConfig,
    Model,
    ModelInfo,
    get_model,
    get_model_info,
    set_model_info,
)

from ..errors import UsageError
from ..llm.keys import known_keys
from .guard import hide

_INSPECTS_MOST_TOKENS, _AMPLE_TOKENS = 2048, 32_768
_MARKUP = re.compile(r"\[/?(?:bold|blue|red)[ a-z]*\]|ERROR: ")
_HAVE_OWN_SERVERS = ("openai/azure/", "openai/bedrock/")


def base_urls(names: Sequence[str], given: Sequence[str]) -> list[str | None]:
    """Each model's server, if it has not the provider's own.

    Where some models start with openai/, the URLs are for those alone, so that another provider's
    key never goes to a local server. Otherwise a provider's variable, such as
    OPENAI_BASE_URL, holds. We resolve it because Inspect's cache would not see it change.
    """
    dotenv.load_dotenv(dotenv.find_dotenv(usecwd=True))  # As Inspect's own command does.
    served = [n for n, name in enumerate(names) if name.startswith("openai/")] or range(len(names))
    if len(given) not in (0, 1, len(served)):
        raise UsageError(
            f"There are {len(given)} of --base-url for {len(served)} models. Pass one for all, or "
            "one for each in the same order."
        )
    own = dict(zip(served, [*given] * len(served), strict=False))
    variables = (f"{name.partition('/')[0].upper()}_BASE_URL" for name in names)
    return [_checked(own.get(n) or os.environ.get(each)) for n, each in enumerate(variables)]


def _checked(url: str | None) -> str | None:
    """A URL goes into the logs, so it may hold no key. These messages never quote it."""
    if not url:
        return None
    if re.search("[@?#]", url) or hide(url, known_keys()) != url:
        raise UsageError(
            "The base URL holds a key, a password or a query, which would reach the logs. Leave "
            "that out, and put the key in the provider's variable, such as OPENAI_API_KEY."
        )
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise UsageError("The base URL is not an address such as http://localhost:8000/v1.")
    return url.rstrip("/").removesuffix("/chat/completions")


def load_model(name: str, url: str | None, *, is_limited: bool) -> Model:
    """The model, with no limit on its tokens but its provider's.

    For a few providers, Inspect sets a limit that would cut reasoning short. That one is raised,
    unless the run `is_limited` by the user.
    """
    provided, key = name, None
    if url and name.startswith("openai/") and not name.startswith(_HAVE_OWN_SERVERS):
        # Inspect takes a name that it does not know for OpenAI's newest model, and would call the
        # Responses API. This provider calls chat completions, which every such server has. The
        # client insists on a key, though a local server needs none.
        provided, key = f"openai-api/{name}", os.environ.get("OPENAI_API_KEY") or "no-key-was-given"
    try:
        model = get_model(provided, base_url=url, api_key=key, memoize=False)
    except Exception as error:  # Each provider has errors of its own.
        reason = " ".join(_MARKUP.sub("", hide(str(error), known_keys())).split())
        raise UsageError(
            f"Inspect cannot load --model {name}: {reason[:600]}\nA model is named as "
            "PROVIDER/NAME, such as openai/NAME with --base-url, or hf/ORGANIZATION/NAME."
        ) from None
    # To look up a name that it does not know, Inspect would load a local model a second time.
    set_model_info(str(model), info := get_model_info(model) or ModelInfo())
    default = model.api.max_tokens_for_config(model.config) or model.api.max_tokens()
    if not is_limited and default == _INSPECTS_MOST_TOKENS:
        most = info.output_tokens or _AMPLE_TOKENS
        model.config = GenerateConfig(max_tokens=most)
        logging.getLogger("logicgen").info(
            "%s needs a limit on its replies, and gets --max-tokens %d.", name, most
        )
    return model
