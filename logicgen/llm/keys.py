"""Keeping API keys out of reports and messages."""

import os
import re
from collections.abc import Iterable

HIDDEN = "<key>"
_SHORTEST_IN_ENVIRONMENT = 8
# The password and the query of https://user:password@host/v1?key=value.
_IN_ADDRESS = re.compile(r"(?<=://)[^\s/@]+(?=@)|(?<=[?&])[\w-]+=[^\s&'\")]+")


def known_keys(own: str | None = None) -> list[str]:
    """This key and those in the environment, the longest first."""
    keys = [value for name, value in os.environ.items() if name.endswith(("API_KEY", "_TOKEN"))]
    keys = [key for key in keys if len(key) >= _SHORTEST_IN_ENVIRONMENT] + [own or ""]
    return sorted(filter(None, {key.strip() for key in keys}), key=len, reverse=True)


def replace_keys(text: str, keys: Iterable[str]) -> str:
    for key in keys:
        text = text.replace(key, HIDDEN)
    return text


def without_keys(text: str) -> str:
    """An error or a setting that another tool has logged, made fit to pass on."""
    return _IN_ADDRESS.sub(HIDDEN, replace_keys(text, known_keys()))
