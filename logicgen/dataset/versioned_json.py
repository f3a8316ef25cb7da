"""Reading the JSON files that logicgen stores, which anyone may have edited since."""

import json
from pathlib import Path
from typing import Any, TypeVar

from ..decoding import decode
from ..errors import UsageError
from ..text_files import read_text

Value = TypeVar("Value")


def read_stored(path: Path, kind: type[Value], what: str, newest: int) -> Value:
    """Read a file as `read_versioned` does, and decode it as the dataclass or Struct `kind`."""
    data = read_versioned(path, what, newest)
    try:
        return decode(kind, data)
    except (UsageError, RecursionError) as error:
        raise damaged(path, str(error)) from None


def read_versioned(path: Path, what: str, newest: int) -> dict[str, Any]:
    """The JSON object in a file, whose `format_version` may be at most `newest`.

    `what` names the kind of file in messages, as in "manifest".
    """
    text = read_text(path)
    try:
        data = json.loads(text)  # Unlike msgspec, json reads NaN, which a report may hold.
        json.dumps(data, ensure_ascii=False).encode()  # This refuses lone surrogates.
    except (ValueError, RecursionError) as error:
        raise damaged(path, f"it is not JSON ({error})") from None
    version = data.get("format_version") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise UsageError(f"{path} is not a {what} of logicgen's: it has no format_version.")
    if version > newest:
        raise UsageError(
            f"{path} has format_version {version}, but this logicgen reads only up to {newest}. "
            "Upgrade logicgen."
        )
    return data


def damaged(path: Path, reason: str) -> UsageError:
    return UsageError(f"{path} is damaged: {reason.rstrip('.')}. Download it, or make it, again.")
