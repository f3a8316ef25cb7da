"""A domain: the names, properties and relations that sentences are made of."""

import functools
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from ...decoding import decode, parse_toml
from ...errors import UsageError, unknown
from ...files import StrPath
from ...logic.formulas.tree import INDIVIDUAL
from ...text_files import read_text
from ..frames import UNPRINTABLE
from .grammar import PLURAL, PLURAL_NOT
from .plurals import plural_noun, plural_verb

Made = TypeVar("Made")
PRONOUNS = ("she", "he", "it")
# For each sort of word: its arity, and an example of its forms.
SORTS: dict[str, tuple[int, tuple[str, ...]]] = {
    "adjective": (1, ("tall",)),
    "description": (1, ("fond of jazz",)),
    "noun": (1, ("baker",)),
    "verb": (1, ("plays chess", "does not play chess")),
    "relation": (2, ("mentors", "does not mentor", "mentored by")),
    "statement": (0, ("the hall is open", "the hall is not open")),
    **dict.fromkeys(PRONOUNS, (INDIVIDUAL, ("Alice",))),
    "named": (INDIVIDUAL, ("Alice",)),  # A name that the domain does not list, so has no pronoun.
}
VARIABLE = re.compile(r"[xyz]|x[0-9]+")  # x, y, z or x4

_LISTS = {f"{sort}s": sort for sort, (arity, _) in SORTS.items() if arity != INDIVIDUAL}
_Entry = str | list[str]
_File: Any = msgspec.defstruct(
    "_File",
    [
        ("kind", str, ""),
        ("names", dict[str, list[_Entry]], {}),
        *((key, list[_Entry], []) for key in _LISTS),
        ("frames", list[dict[str, _Entry]], []),
        ("articles", dict[str, Literal["a", "an"]], {}),
        ("reworded", dict[str, _Entry], {}),
        ("plurals", dict[str, str], {}),
    ],
    forbid_unknown_fields=True,
)
_ABOVE = "Word lists go at the top of the file, above the first heading in square brackets."
_MOST_WORDS, _LONGEST_PHRASE = 20_000, 100
# "an" goes before oval, uncle and heir, but not before user, unicorn or European.
_TAKES_AN = re.compile(
    "(?!u[bkrst][aeiou]|uni[cfoqtv]|eu|one\\b)[aeiou]|hon[eo][su]|hour|heir", re.I
)
# Punctuation and logical words. A reader could not tell that "rich or famous" is one property.
_LOGICAL = re.compile(
    r"[(),:;{}]|\.$|(?<![\w-])(and|or|nor|but|if|then|unless|who|whom|that|every|everyone|each|all"
    r"|some|someone|any|anyone|no|only|either|neither|both|he|she|it)(?![\w-])",
    re.IGNORECASE,
)
# The words that a domain may not take, by whether a phrase can come right after one. The grammar
# has more, such as "same", but adding one here would refuse datasets that are already stored.
_BEFORE_PHRASES = "a and any both but either every if is neither no nor not one or some that then"
_ELSEWHERE = "are at exactly for least of only such there these this true"
_RESERVED = dict.fromkeys(_BEFORE_PHRASES.split(), True) | dict.fromkeys(_ELSEWHERE.split(), False)


class Needs(NamedTuple):
    """How many words of each arity a problem may take. The fields are in order of arity."""

    names: int = 0
    statements: int = 0
    properties: int = 0
    relations: int = 0


class Word(NamedTuple):
    name: str
    """What formulas call it."""
    sort: str
    forms: tuple[str, ...]
    """Its forms in English, as in the examples of SORTS."""
    from_frame: bool = False
    is_former: bool = False
    """Whether [reworded] has replaced these forms, which are still read but never drawn."""

    @property
    def arity(self) -> int:
        return SORTS[self.sort][0]


@dataclass(frozen=True)
class Domain:
    name: str
    built_in: bool
    kind: str
    """What any individual is called."""
    words: tuple[Word, ...] = field(repr=False)
    articles: tuple[tuple[str, str], ...] = field(repr=False)
    data: Mapping[str, Any] = field(repr=False, compare=False)
    """What it was read from, which the manifest stores."""
    plurals: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    def __hash__(self) -> int:
        return hash((self.name, len(self.words)))

    @functools.cached_property
    def voice(self) -> str:
        return "things" if any(word.sort == "it" for word in self.words) else "people"

    @functools.cached_property
    def kinds(self) -> str:
        return plural_noun(self.kind, dict(self.plurals))

    def forms(self, word: Word) -> dict[int, str]:
        """The word's own forms and its plurals, by number. Two may be alike, as for "can swim"."""
        forms, listed = dict(enumerate(word.forms)), dict(self.plurals)
        if word.sort == "noun":
            forms[PLURAL] = plural_noun(forms[0], listed)
        elif word.sort in ("verb", "relation"):
            forms[PLURAL] = plural_verb(forms[0], forms[1], listed)
            forms[PLURAL_NOT] = plural_verb(forms[1], forms[1], listed)
        return forms

    def with_article(self, phrase: str) -> str:
        usual = "an" if _TAKES_AN.match(unicodedata.normalize("NFD", phrase)) else "a"
        return f"{dict(self.articles).get(phrase.split()[0], usual)} {phrase}"

    def require(self, needs: Needs, cause: str) -> None:
        """Refuse a domain that is too small for `cause`."""
        have = Counter(word.arity for word in self.words if not word.is_former)
        lacking = [
            f"{needed:,} {what} (it has {have[arity]:,})"
            for arity, (what, needed) in enumerate(needs._asdict().items(), INDIVIDUAL)
            if have[arity] < needed
        ]
        if lacking:
            raise UsageError(
                f"The domain {self.name} is too small for {cause}, which needs "
                f"{' and '.join(lacking)}. Add words to it, ask for smaller problems, or pass "
                "another --domain."
            )


def is_bare_name(source: StrPath) -> bool:
    """Whether a setting such as `peple` was meant as a built-in name, and not as a file."""
    path = Path(source)
    return not (path.suffix or path.parent != Path() or path.is_file())


def from_file(path: Path, make: Callable[[str, Any], Made]) -> Made:
    """What `make` gives for the name and the data of a TOML file. Its errors name the file."""
    data = parse_toml(read_text(path), path)
    try:
        return make(re.sub(r"[^\w.-]+", "-", path.stem), data)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def make_domain(name: str, data: Any, *, built_in: bool) -> Domain:
    """Check the data of a domain's TOML file, and make the domain."""
    try:
        file = decode(_File, data)
    except UsageError as error:
        raise UsageError(f"{error} {_ABOVE}") from None
    if not file.kind:
        raise UsageError('Say at the top what any individual is called, as in kind = "person".')
    kind, words = _phrase(file.kind, "kind"), list(itertools.islice(_words(file), _MOST_WORDS + 1))
    if len(words) > _MOST_WORDS:
        raise UsageError(f"It has over {_MOST_WORDS:,} words, which is the limit. Remove some.")
    sorts = {word.sort for word in words}
    if ("it" in sorts) == bool(sorts & {"she", "he"}):
        raise UsageError(
            'Under [names], list either people, as in she = ["Alice"] and he = ["Bob"], or things, '
            'as in it = ["Atlas"].'
        )
    _check_distinct(words := _reworded(words, file.reworded), kind)
    phrases = [kind, *(form for word in words for form in word.forms)] if file.plurals else []
    for stray in file.plurals.keys() - {*phrases, *" ".join(phrases).split()}:
        raise UsageError(f"{stray!r} under [plurals] is in no phrase. Correct or remove it.")
    plurals = tuple((one, _phrase(many, "plural")) for one, many in file.plurals.items())
    return Domain(name, built_in, kind, tuple(words), tuple(file.articles.items()), data, plurals)


def _words(file: Any) -> Iterator[Word]:
    for pronoun, names in file.names.items():
        if pronoun not in (*PRONOUNS, "named"):
            raise UsageError(f"{unknown('key under [names]:', pronoun, PRONOUNS)} {_ABOVE}")
        yield from (_word(pronoun, entry) for entry in names)
    for key, sort in _LISTS.items():
        yield from (_word(sort, entry) for entry in getattr(file, key))
    for frame in file.frames:
        sorts = set(frame) - {"fillers"} if isinstance(frame.get("fillers"), list) else ()
        if len(sorts) != 1 or (sort := min(sorts)) not in _LISTS.values():
            raise UsageError(
                f"Each [[frames]] needs a list of fillers, and one of "
                f"{', '.join(_LISTS.values())}. {_ABOVE}"
            )
        forms = frame[sort] if isinstance(frame[sort], list) else [frame[sort]]
        if not all("{}" in form for form in forms):
            raise UsageError(f'The frame {frame[sort]!r} needs a {{}}, as in "fond of {{}}".')
        for filler in frame["fillers"]:
            filled = [form.replace("{}", _phrase(filler, "filler")) for form in forms]
            yield _word(sort, filled)._replace(from_frame=True)


def _reworded(words: list[Word], changes: Mapping[str, _Entry]) -> list[Word]:
    """Give some words new forms. Each keeps its name and its place, so rows keep their ids."""
    former = [word._replace(is_former=True) for word in words if word.forms[0] in changes]
    for stray in changes.keys() - {word.forms[0] for word in former}:
        raise UsageError(
            f"{stray!r} under [reworded] is in no list of words. Correct or remove it."
        )
    forms = {word.name: _word(word.sort, changes[word.forms[0]]).forms for word in former}
    return former + [word._replace(forms=forms.get(word.name, word.forms)) for word in words]


def _word(sort: str, entry: _Entry) -> Word:
    arity, example = SORTS[sort]
    what = "name" if arity == INDIVIDUAL else sort
    entries = entry if isinstance(entry, list) else [entry]
    if len(entries) != len(example):
        shown = str(list(example) if example[1:] else example).strip("(,)").replace("'", '"')
        raise UsageError(
            f"The {what} {entry!r} has the wrong number of forms. Write it as {shown}."
        )
    forms = tuple(_phrase(form, what) for form in entries)
    denies = [bool(re.search(r"(?i)\b(not|cannot|never)\b|n['’]t\b", form)) for form in forms]
    if denies != [number == 1 for number in range(len(forms))]:
        raise UsageError(
            f'In the {what} {entry!r}, "not" must stand in the second form, if there is one, and '
            "in no other. Reword it."
        )
    opening = re.compile("(?i)(is|an?) " if sort in ("noun", "adjective") else "(?i)(is) ")
    if arity > 0 and (found := next(filter(None, map(opening.match, forms)), None)):
        raise UsageError(
            f"The {what} {entry!r} starts with {found[1]!r}, which the grammar adds. Leave that "
            'out, and list what only follows "is" under descriptions.'
        )
    name = symbol_for(forms[0])
    if VARIABLE.fullmatch(name) or name in ("", "forall", "exists"):
        raise UsageError(f"The {what} {forms[0]!r} cannot be a name in formulas. Choose another.")
    return Word(name, sort, forms)


def symbol_for(phrase: str) -> str:
    """What formulas call a word: works_part_time for "works part-time"."""
    return re.sub(r"\W+", "_", unicodedata.normalize("NFC", phrase).lower()).strip("_")


def _phrase(value: str, what: str) -> str:
    phrase = " ".join(unicodedata.normalize("NFC", value).split())
    if not 0 < len(phrase) <= _LONGEST_PHRASE or UNPRINTABLE.search(phrase):
        raise UsageError(
            f"The {what} {value[:_LONGEST_PHRASE]!r} must be 1 to {_LONGEST_PHRASE} printable "
            "characters."
        )
    if found := _LOGICAL.search(phrase):
        raise UsageError(
            f"The {what} {phrase!r} holds {found[0]!r}, which a reader would take for part of the "
            "logic. Reword it."
        )
    return phrase


def _check_distinct(words: list[Word], kind: str) -> None:
    """Refuse words with which a sentence could be split into phrases in two ways.

    That takes a phrase that starts another, whose next word starts a third, as with "oval",
    "oval scoop" and "scoop".
    """
    names = Counter(word.name for word in words if not word.is_former)
    phrases = Counter(
        tuple("a" if each == "an" else each for each in phrase.casefold().split())
        for phrase in (kind, *_RESERVED, *(form for word in words for form in word.forms))
    )
    twice = [" ".join(phrase) for phrase in phrases if phrases[phrase] > 1]
    for name in twice + [name for name in names if names[name] > 1]:
        raise UsageError(
            f"{name!r} occurs twice, or is a word of the grammar. Remove or reword it."
        )
    openers = {phrase[0] for phrase in phrases}
    for phrase in phrases:
        for cut in range(1, len(phrase)):
            followers = openers if _RESERVED.get(" ".join(phrase[:cut]), True) else _RESERVED
            if phrase[:cut] in phrases and phrase[cut] in followers:
                raise UsageError(
                    f"{' '.join(phrase)!r} could be read as {' '.join(phrase[:cut])!r} and another "
                    "phrase. Reword or remove one of them."
                )
