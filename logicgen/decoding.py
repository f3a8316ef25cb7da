"""Reading TOML, and checking plain data against a type with msgspec, with errors in plain words."""

import re
import reprlib
import tomllib
from typing import Any, TypeVar, overload

import msgspec
import msgspec.inspect

from .errors import UsageError, unknown

Value = TypeVar("Value")

# One step of the path in msgspec's errors: `$.parts[0].counts[...]` has four. msgspec writes
# [...] for every key of a dictionary.
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]|\[\.\.\.\]")
_IN_WORDS = {
    "`int`": "a whole number, written in digits",
    "`float`": "a number, such as 0.5",
    "`str`": "text, in quotes",
    "`bool`": "true or false, without quotes",
    "`array`": "a list, in square brackets",
    "`object`": "a table",
    "`null`": "left out",
    "matching regex": "text that matches",
    ">=": "at least",
    "<=": "at most",
}


@overload
def decode(kind: type[Value], value: object, name: str = "") -> Value: ...
@overload
def decode(kind: Any, value: object, name: str = "") -> Any: ...
def decode(kind: Any, value: object, name: str = "") -> Any:
    """Return `value`, such as parsed JSON or TOML, as the type `kind`, which msgspec must know.

    A mismatch raises a UsageError that names its place, starting from `name`. For example:
    `parts[0].rows is 'ten'. It must be a whole number, written in digits.`
    """
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        fault, _, path = str(error).partition(" - at `")
        raise _explained(fault, path, kind, value, name) from None


def _explained(fault: str, path: str, kind: Any, value: Any, name: str) -> UsageError:
    """Follow the path to the faulty value and its type, and restate the fault in plain words."""
    kinds, shown = _alternatives(msgspec.inspect.type_info(kind)), True
    for field, index in _STEP.findall(path):
        name += f"[{index}]" if index else f".{field or '*'}"
        kinds = [each for outer in kinds for each in _inside(outer, field)]
        shown = shown and bool(field or index) and isinstance(value, dict | list | tuple)
        value = value[field or int(index)] if shown else None
    name = name.lstrip(".")

    if key := re.fullmatch("(?s)Object (missing required|contains unknown) field `(.*)`", fault):
        if key[1] == "missing required":
            return UsageError(f"{name}.{key[2]} is missing.".lstrip("."))
        fields = [field.encode_name for each in kinds for field in getattr(each, "fields", ())]
        return unknown(f"key in {name}:" if name else "key", key[2], fields)
    subject = f"{name or 'The value'} is {reprlib.repr(value) if shown else 'wrong'}."
    if choices := [str(choice) for each in kinds for choice in getattr(each, "values", ())]:
        return UsageError(f"{subject} It must be one of: {', '.join(choices)}.")
    if not fault.startswith("Expected "):
        return UsageError(f"{subject} {fault.rstrip('.')}.")
    wanted = fault.removeprefix("Expected ").partition(", got ")[0].replace(" | ", "`; or `")
    wanted = re.sub(r"^`\w+` (?=[<>]|of |matching )", "", wanted)  # Only its bound was wrong.
    for term, words in _IN_WORDS.items():
        wanted = wanted.replace(term, words)
    return UsageError(f"{subject} It must be {wanted}.")


def _alternatives(info: msgspec.inspect.Type) -> list[Any]:
    return list(getattr(info, "types", [info]))


def _inside(info: Any, field: str) -> list[Any]:
    """The types that a field, or else an item, of a value of this type can have."""
    if field:
        inner = [each.type for each in getattr(info, "fields", ()) if each.encode_name == field]
    else:
        inner = [getattr(info, part) for part in ("item_type", "value_type") if hasattr(info, part)]
    return [kind for each in inner for kind in _alternatives(each)]


def parse_toml(text: str, path: object) -> dict[str, Any]:
    """Parse a user's TOML. Decimals stay text, so that a size of 100.000 is not taken for 100."""
    try:
        data = tomllib.loads(text, parse_float=lambda t: float(t) if "e" in t.lower() else t)
        repr(data)  # This fails for a number too long for any message to quote.
        return data
    except (ValueError, RecursionError) as error:
        fault, place = str(error), re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip(" \t")[:100] if place else ""
    fix = f"Correct `{line}`." if line else "Correct that place."
    if line.startswith("```"):
        fix = "Remove the lines of backticks, which belong to Markdown."
    elif odd := re.search(r"[^\S \t]|\u200b", line):
        fix = f"Replace the invisible character U+{ord(odd[0]):04X} there with a plain space."
    elif re.search(r"=\s*(\d+[-–kKmM]|[^\s\d\"'[{])|[“”]", line):  # = 5-9, = 10k, = sat or “sat”
        fix = f'In `{line}`, put words, ranges and sizes in straight quotes, as in "5-9" or "10k".'
    raise UsageError(f"{path} is not valid TOML: {fault}. {fix}")
