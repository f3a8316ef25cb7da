"""Settings as users write them, in flags, TOML or Python, checked once and turned into values."""

import contextlib
import dataclasses
import math
import os
import re
import types
import typing
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from .decoding import decode
from .errors import UsageError, unknown

Value = TypeVar("Value")

MOST_VOCABULARY = 100_000
MOST_ATOMS = 1_000
MOST_PREMISES = 1_000
MOST_LITERALS = 32
MOST_ROWS = 10**9
MOST_NESTING = 100
MOST_COUNTED = 20
MOST_CHARACTERS = 100_000
MOST_GROUND_LITERALS = 1_000_000

# 7, or 5-9
_RANGE = re.compile(r"([0-9]{1,30})(?:\s*[-–]\s*([0-9]{1,30}))?")
# 100000, 100k or 1.5M
_SIZE = re.compile(r"([0-9]{1,30}(?:\.[0-9]{1,9})?)\s*([kmbg]?)", re.IGNORECASE)
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


class Range(NamedTuple):
    """Whole numbers from `low` to `high`, inclusive."""

    low: int
    high: int

    def __str__(self) -> str:
        return f"{self.low}" if self.low == self.high else f"{self.low}-{self.high}"


def option(
    default: Value, help: str, *, least: float | None = None, most: float | None = None
) -> Value:
    """A field of a strategy's options, with its flag's help and, for numbers, its bounds.

    Annotate it as `Range`, `int`, `float`, `bool`, `str`, `Path`, a `Literal`, or a tuple of one
    of these for a flag that may be repeated; each may also be `| None`.
    """
    return dataclasses.field(default=default, metadata={"help": help, "least": least, "most": most})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse_value(
    kind: Any, value: Any, name: str, least: float | None = None, most: float | None = None
) -> Any:
    """Return `value` as the type `kind`, one of those that `option` lists, within the bounds.

    `name` is the flag or keyword that messages call it by.
    """
    if kind is Range or kind == tuple[int, int]:
        parsed = number_range(value, name)
        _check_bounds(*parsed, f"{name} {parsed}", least, most)
        return parsed
    if is_repeatable(kind):
        items = value if isinstance(value, tuple | list) else [value]
        item = typing.get_args(kind)[0]
        return tuple(parse_value(item, each, name, least, most) for each in items)
    if typing.get_origin(kind) is Literal:
        choices = {str(choice): choice for choice in typing.get_args(kind)}
        if str(value) not in choices:
            raise unknown(name, value, choices)
        return choices[str(value)]
    if kind is Path:
        if not isinstance(value, str | os.PathLike) or "\0" in str(value):
            raise UsageError(f"{name} is {value!r}. It must be a path.")
        return Path(value)
    parsed = decode(kind, _plain(kind, value), name)
    if kind in (int, float):
        _check_bounds(parsed, parsed, f"{name} {value}", least, most)
    return parsed


def _plain(kind: type, value: Any) -> Any:
    """Read the spellings that have one meaning: NumPy's scalars, numbers as text, and 0 or 1."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if kind is bool and value.__class__ is int and value in (0, 1):
        return bool(value)
    if kind in (int, float) and isinstance(value, str):
        with contextlib.suppress(ValueError):
            value = kind(value)
    # As text, nan and inf are refused like any other word.
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def one_or_more(given: Any) -> list[Any]:
    """A setting that takes either one value or a list of them, as a list."""
    return list(given) if isinstance(given, list | tuple) else [given]


def whole_number(
    value: object, name: str, least: float | None = None, most: float | None = None
) -> int:
    return parse_value(int, value, name, least, most)


def switch(value: object, name: str) -> bool:
    """A keyword that is on or off. Text is refused, because "false" and "no" are true in Python."""
    return value is not None and parse_value(bool, value, name)


def size(value: object, name: str) -> int:
    """A number of rows, written 100000, 100k or 2M."""
    if match := _SIZE.fullmatch(str(value).strip().replace("_", "")):
        rows = Decimal(match[1]) * _MULTIPLES[match[2].lower()]
        # "100.000" is a hundred thousand in much of the world, so it must not pass as 100.
        is_grouped = isinstance(value, str) and "." in match[1] and not match[2]
        if rows == int(rows) and not is_grouped:
            _check_bounds(int(rows), int(rows), f"{name} {value}", 0, MOST_ROWS)
            return int(rows)
    raise UsageError(f"{name} {value!r} is not a number of rows. Write it as 100000, 100k or 2M.")


def number_range(value: object, name: str) -> Range:
    """A range, written "5-9", 7 or (5, 9)."""
    if isinstance(value, tuple | list) and len(value) == 2:
        low, high = (whole_number(end, name) for end in value)
    elif match := _RANGE.fullmatch(str(value).strip()):
        low, high = int(match[1]), int(match[2] or match[1])
    else:
        raise UsageError(f"{name} {value!r} is not a range. Write it as 5-9, or as one number: 7.")
    if low > high:
        raise UsageError(f"{name} {low}-{high} runs backwards. Write {name} {high}-{low}.")
    return Range(low, high)


def _check_bounds(
    low: float, high: float, given: str, least: float | None, most: float | None
) -> None:
    if least is not None and low < least:
        raise UsageError(f"{given} goes below the least allowed. Use {least:,} or more.")
    if most is not None and high > most:
        raise UsageError(f"{given} goes beyond the limit. Use at most {most:,}.")


def option_types(options: type) -> dict[str, Any]:
    """The type of each field of an options class, without any `| None`."""
    hints = typing.get_type_hints(options)
    plain = {}
    for field in dataclasses.fields(options):
        hint = hints[field.name]
        if typing.get_origin(hint) in (typing.Union, types.UnionType):
            hint = next(part for part in typing.get_args(hint) if part is not types.NoneType)
        plain[field.name] = hint
    return plain


def is_repeatable(kind: Any) -> bool:
    return typing.get_origin(kind) is tuple and typing.get_args(kind)[-1] is Ellipsis


def parse_options(options: type[Value], given: Mapping[str, object]) -> Value:
    """Make an instance of an options class from a user's values. None means the default."""
    kinds = option_types(options)
    fields = {field.name: field for field in dataclasses.fields(options)}  # type: ignore[arg-type]
    values = {}
    for name, value in given.items():
        if name not in kinds:
            raise unknown("option", name, kinds)
        if value is not None:
            bounds = (fields[name].metadata.get(end) for end in ("least", "most"))
            values[name] = parse_value(kinds[name], value, flag(name), *bounds)
    return options(**values)


def options_to_json(options: Any, *, changed_only: bool = False) -> dict[str, Any]:
    """The options as `parse_options` reads them. Paths are left out, as they differ by machine."""
    data = {}
    for field in dataclasses.fields(options):
        value, kind = getattr(options, field.name), option_types(type(options))[field.name]
        if value is None or kind is Path or (changed_only and value == field.default):
            continue
        if isinstance(value, tuple):
            value = list(value) if is_repeatable(kind) else str(Range(*value))
        data[field.name] = value
    return data


def as_flags(settings: Mapping[str, Any]) -> list[str]:
    """The words of a command line that give these settings."""
    words = []
    for name, value in settings.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            for item in value if isinstance(value, list) else [value]:
                words += [flag(name), str(item)]
    return words
