"""Checking the arguments of public functions, which no command line has parsed.

Python takes "false" for true, so `overwrite="false"` would otherwise replace a dataset.
"""

import functools
import inspect
import os
import typing
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from .settings import parse_value

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def checks_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function refuse a switch, a path or an optional name of the wrong type."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            parameter = signature.parameters[name]
            means_default = value is None and not parameter.default
            if not means_default and (kind := _checked_type(parameter.annotation)):
                parse_value(kind, value, name)
        return function(*args, **kwargs)

    return checked


def _checked_type(hint: Any) -> type | None:
    if any(typing.get_origin(each) is Sequence for each in typing.get_args(hint)):
        return None  # The function checks each of several values itself.
    if os.PathLike[str] in typing.get_args(hint):
        return Path
    return bool if hint is bool else str if hint == str | None else None
