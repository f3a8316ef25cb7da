"""A grid's domain: its scene, its phrases for places, and its attributes with their values."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ...decoding import decode, parse_toml
from ...errors import UsageError, unknown
from ...files import TEMPLATES
from ...text_files import read_text
from ...wording.frames import UNPRINTABLE
from .clues import MOST_ITEMS

BUILT_IN = ("houses", "timetable", "seating", "race")

_LONGEST_PHRASE, _LONGEST_SCENE = 100, 1000
# What formulas can hold as a name, with spaces for their underscores: tea, Mary-Jo or Route 66.
_VALUE = re.compile(r"[^\W\d_]([^\W_]|[ '-])*")
_RESERVED = ("next", "between", "none")
_LOGICAL = re.compile(r"(?i)[,:;{}]|[.!?]$|(?<![\w-])(and|or|nor|either|if|then|unless)(?![\w-])")
_DENIAL = re.compile(r"(?i)\b(not|cannot|never)\b|n't\b")
_Forms = Annotated[list[str], Meta(min_length=2, max_length=2)]


class Attribute(Struct, forbid_unknown_fields=True):
    name: str
    subject: str
    """How a clue names the one who has a value, as in "the {} drinker"."""
    verb: _Forms
    """How it says that someone has the value, and has not."""
    values: Annotated[list[str], Meta(max_length=1000)]


class Domain(Struct, forbid_unknown_fields=True):
    name: str
    scene: str
    kind: str
    place: str
    at: _Forms
    before: str
    after: str
    next_to: str
    between: str
    attributes: Annotated[list[Attribute], Meta(min_length=1, max_length=100)]


def fill(phrase: str, *words: object) -> str:
    """Put the words in the phrase's gaps, in turn. A user's phrase never goes to `str.format`."""
    for word in words:
        phrase = phrase.replace("{}", str(word), 1)
    return phrase


def load_domain(source: str | Path) -> dict[str, Any]:
    """The data of a built-in domain, or of a TOML file, after which it is named by default."""
    path = Path(source)
    if source in BUILT_IN:
        path = TEMPLATES / "grids" / f"{source}.toml"
    elif isinstance(source, str) and not path.is_file():
        raise unknown("domain of grid", source, [*BUILT_IN, "FILE.toml"])
    data = {"name": re.sub(r"[^\w.-]+", "-", path.stem), **parse_toml(read_text(path), path)}
    try:
        return msgspec.to_builtins(_checked(data))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def checked_once(data: dict[str, Any]) -> Domain:
    """The domain, from the stored data that comes with every batch and every row."""
    return _checked_json(msgspec.json.encode(data))


@functools.lru_cache(maxsize=128)
def _checked_json(text: bytes) -> Domain:
    return _checked(msgspec.json.decode(text))


def _checked(data: object) -> Domain:
    """The domain, with plain spaces and apostrophes, if each of its sentences has one reading."""
    try:
        domain = decode(Domain, data)
    except UsageError as error:
        example = TEMPLATES / "grids" / f"{BUILT_IN[0]}.toml"
        raise UsageError(f"{error} For the layout of a grid's domain, see {example}.") from None
    domain.name = _text(domain.name, "name")
    domain.scene = _text(domain.scene, "scene", _LONGEST_SCENE)
    domain.kind, domain.place = _phrase(domain.kind, "kind", 0), _phrase(domain.place, "place", 0)
    domain.at = _forms(domain.at, "at")
    for key in ("before", "after", "next_to"):
        setattr(domain, key, _phrase(getattr(domain, key), key))
    domain.between = _phrase(domain.between, "between", gap="{} and {}")
    for number, each in enumerate(domain.attributes):
        key = f"attributes[{number}]"
        each.name = _phrase(each.name, f"{key}.name", 0)
        each.subject = _phrase(each.subject, f"{key}.subject")
        each.verb = _forms(each.verb, f"{key}.verb")
        each.values = [_value(value, f"A value of {each.name}") for value in each.values]
    _check_distinct(domain)
    return domain


def _text(text: str, key: str, longest: int = _LONGEST_PHRASE) -> str:
    tidy = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    if not 0 < len(tidy) <= longest or UNPRINTABLE.search(tidy):
        raise UsageError(f"{key} is {text[:longest]!r}. Use 1 to {longest:,} printable characters.")
    return tidy


def _phrase(text: str, key: str, gaps: int = 1, gap: str = "{}", denies: bool = False) -> str:
    phrase = _text(text, key)
    if gaps and phrase.count(gap) != gaps:
        raise UsageError(f"{key} is {phrase!r}. It must hold {gap} once, for the clue to fill in.")
    denial = None if denies else _DENIAL.search(phrase)
    if found := denial or _LOGICAL.search(phrase.replace(gap, "X", gaps)):
        raise UsageError(
            f"{key} is {phrase!r}, and a reader would take its {found[0]!r} for part of the clue's "
            "logic. Reword it."
        )
    return phrase


def _forms(forms: list[str], key: str) -> list[str]:
    if not _DENIAL.search(_text(forms[1], key)):
        raise UsageError(
            f'{key} is {forms!r}. Its second form must deny the first with "not", as in '
            '["drinks {}", "does not drink {}"].'
        )
    return [_phrase(forms[0], key), _phrase(forms[1], key, denies=True)]


def _value(text: str, key: str) -> str:
    value = _phrase(text, key, 0)
    if not _VALUE.fullmatch(value) or value.casefold() in _RESERVED:
        raise UsageError(
            f"{key} is {value!r}, which cannot stand in a formula. Start it with a letter, use "
            f"only letters, digits, spaces, ' and -, and avoid {', '.join(_RESERVED)}."
        )
    return value


def _check_distinct(domain: Domain) -> None:
    pairs = [(each, value) for each in domain.attributes for value in each.values]
    subjects = [fill(each.subject, value) for each, value in pairs]
    relations = (domain.before, domain.after, domain.next_to)
    predicates = [
        *(fill(form, value) for each, value in pairs for form in each.verb),
        *(fill(form, place + 1) for place in range(MOST_ITEMS) for form in domain.at),
        *(fill(relation, subject) for subject in subjects for relation in relations),
    ]
    _refuse_repeats("attribute", (each.name for each in domain.attributes))
    _refuse_repeats("value", (value for _, value in pairs))
    _refuse_repeats("phrase", subjects + predicates)


def _refuse_repeats(what: str, texts: Iterable[str]) -> None:
    """An answer may differ in case and punctuation, so those do not tell two texts apart."""
    seen = set()
    for text in texts:
        if (key := tuple(re.findall(r"[^\W_]+", text.casefold()))) in seen:
            raise UsageError(
                f"The {what} {text!r} occurs twice, so it could be read in two ways. Change or "
                "remove one."
            )
        seen.add(key)
