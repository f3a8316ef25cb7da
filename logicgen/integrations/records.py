"""What the adapters share: records of the format "prompts", and their reward, one at a time."""

import importlib.util
from collections.abc import Mapping
from typing import Any

from ..errors import UsageError
from ..llm.reward import reward
from ..llm.stream import Stream, stream


def require(package: str) -> None:
    """Say what to install if the trainer is absent. None is a dependency of logicgen."""
    module = package.replace("-", "_")
    if importlib.util.find_spec(module) is None:
        raise UsageError(
            f"logicgen.integrations.{module} needs {package}, which is not installed. "
            f"Run: pip install {package}"
        )


def open_prompts(settings: Mapping[str, Any], **own: Any) -> Stream:
    """Plain prompts, from a user's `settings` and those for which an adapter has fields."""
    if not isinstance(settings, Mapping):
        raise UsageError(f'settings is {settings!r}. Pass a dictionary, as in {{"depth": "2-4"}}.')
    own |= {"format": "prompts", "conversational": False, "start": 0, "position": None}
    for name in sorted(own.keys() & settings.keys()):
        raise UsageError(f"The integration sets {name} itself. Leave it out of settings.")
    return stream(**settings, **own)


def reward_of(reply: object, record: Mapping[str, Any], strict: bool, partial: bool) -> float:
    columns: dict[str, Any] = {name: [value] for name, value in record.items()}
    return reward([reply], **columns | {"strict": strict, "partial": partial})[0]
