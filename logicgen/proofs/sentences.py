"""Reading a dataset's own sentences in a step, and the shorter ones that people make of them."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..wording.formulas.domain import PRONOUNS, VARIABLE, Domain
from ..wording.formulas.sentence_parser import SentenceParser
from .statements import Reader, spelling

Form = tuple[Sequence[str], Sequence[bool]]
"""A sentence's texts around its slots, and whether each slot shows the negation of its literal."""
_Words = tuple[str, ...]

# Scripts without spaces have no words, so every other letter is a token.
_TOKEN = re.compile(r"[a-z0-9_]+|\S")
_SLOT = "\0"
_NEW_NAME = re.compile(r"(?<![^ (])([a-z]\d{0,2})(?![^ ),:])(?= ?([^ ),:]*))")
_STAND_IN = "x999"  # To the grammar, x and any digits is a variable.
_QUANTIFIED = {
    "some(?:one|body|thing)|(?:some|at least one) {kind}": "∃{x} ({said})",
    "every(?:one|body|thing| {kind})": "∀{x} ({said})",
    "no(?:body|thing| one| {kind})": "∀{x} ¬({said})",
}
_JOINTS = ("or", "nor", "and", "but", "then", ",")


class DomainReader(Reader):
    """A letter, with or without a number, names an individual that the domain does not."""

    def __init__(self, domain: Domain) -> None:
        words = [word._replace(forms=tuple(map(spelling, word.forms))) for word in domain.words]
        words = [word for word in words if all(word.forms)]
        self._parser = SentenceParser(replace(domain, words=tuple(words)))
        self._kind = domain.kind.lower()
        self._names = {word.forms[0] for word in words if word.sort in PRONOUNS}
        phrases = " ".join([self._kind, *(form for w in words for form in w.forms)])
        self._taken = {found[1] for found in _NEW_NAME.finditer(phrases)} - {"a"}
        self._after_article = {
            self._kind.split()[0],
            *re.findall(r"\ban? ([^ ]+)", phrases),
            *(word.forms[0].split()[0] for word in words if word.sort in ("noun", "adjective")),
        }

    def _sentence(self, text: str) -> str | None:
        text = re.sub(r"^all ([\w -]{1,100}?)s are ", r"every \1 is ", text)
        if formula := self._parsed(text) or self._described(text):
            return formula
        if found := re.fullmatch("there (?:is|exists) (?:an?|some|at least one) (.*)", text):
            said = self._sentence(f"{_STAND_IN} is a {found[1]}")
            return said and f"∃{_STAND_IN} ({said})"
        for words, pattern in _QUANTIFIED.items():
            found = re.match(f"(?:{words.format(kind=re.escape(self._kind))}) ", text)
            if found and (said := self._parsed(f"{_STAND_IN} {text[found.end() :]}")):
                return pattern.format(x=_STAND_IN, said=said)
        return None

    def _described(self, text: str) -> str | None:
        """As in "w1 is a tall baker who sings"."""
        found = re.fullmatch(r"(\w+) is an? (.{1,200}?)(?: (?:who|that) (.*))?", text)
        if not found or not self._is_name(name := found[1]):
            return None
        adjective, _, noun = found[2].partition(" ")
        for facts in ([f"is a {found[2]}"], [f"is {adjective}", f"is a {noun}"]):
            said = (each for each in [*facts, found[3]] if each and each != f"is a {self._kind}")
            parts = [self._parsed(f"{name} {each}") for each in said]
            if parts and all(parts):
                return " ∧ ".join(f"({part})" for part in parts)
        return None

    def _is_name(self, word: str) -> bool:
        return word in self._names or word == _STAND_IN or bool(_NEW_NAME.fullmatch(word))

    def _parsed(self, text: str) -> str | None:
        places: dict[str, int] = {}

        def as_variable(found: re.Match[str]) -> str:
            is_article = found[1] == "a" and found[2] in self._after_article
            if is_article or found[1] in self._taken or VARIABLE.fullmatch(found[1]):
                return found[1]
            return f"{_STAND_IN}{places.setdefault(found[1], len(places))}"

        try:
            formula = self._parser.parse(_NEW_NAME.sub(as_variable, text))
        except ValueError:
            return None
        names = {f"{_STAND_IN}{place}": name for name, place in places.items()}
        return re.sub(rf"\b{_STAND_IN}\d+", lambda found: names.get(found[0], found[0]), formula)

    def _completed(self, parts: list[str]) -> Iterator[str]:
        subject = ""
        for part in parts:
            bare = re.sub("^(?:he|she|it) ", "", part)
            wholes = (f"{subject} {verb}{bare}" for verb in ("", "is ") if subject and bare)
            yield (part := next(filter(self._parsed, wholes), part))
            if self._is_name(first := part.partition(" ")[0]):
                subject = first


class ClauseReader(Reader):
    """Atom k is the formula pk."""

    def __init__(self, phrases: Iterable[tuple[str, int]], forms: tuple[Form, ...]) -> None:
        """Where two literals have one phrase, it stands for the first."""
        self._literals: dict[_Words, str] = {}
        for phrase, literal in phrases:
            words = tuple(_TOKEN.findall(spelling(phrase)))
            self._literals.setdefault(words, f" {'¬' * (literal < 0)}p{abs(literal)} ")
        self._lengths = sorted(set(map(len, self._literals)) - {0}, reverse=True)
        subjects = set(map(_subject, self._literals)) - {()}
        self._only_subject = subjects.pop() if len(subjects) == 1 else ()
        self._forms = _by_words(forms)

    def _shortened(self, text: str) -> str:
        """With each phrase as its literal. The longest wins."""
        text = re.sub(r"\bmust (not )?be\b", lambda found: "is not" if found[1] else "is", text)
        text = re.sub(r"\b(\w+ is) (n?either|both) ", r"\2 \1 ", text)
        tokens = list(_TOKEN.finditer(text))
        words, pieces, at, done = tuple(token[0] for token in tokens), [], 0, 0
        subject = self._only_subject
        while at < len(words):
            phrase, end = self._phrase((), words, at)
            start = at + (words[at] in ("he", "she"))
            if not phrase and subject and (start > at or words[at - 1] in _JOINTS):
                phrase, end = self._phrase(
                    subject, words, start + ("is" in words[start : start + 1])
                )
            if phrase:
                pieces += [text[done : tokens[at].start()], self._literals[phrase]]
                done, subject = tokens[end - 1].end(), _subject(phrase)
            at = end if phrase else at + 1
        text = " ".join("".join([*pieces, text[done:]]).split()).replace(" ,", ",")
        return re.sub(r"(¬?\bp\d+) \( \1 \)", r"\1", text)  # As in "Alice is tall (A1)".

    def _phrase(self, subject: _Words, words: _Words, at: int) -> tuple[_Words, int]:
        """The phrase that the subject and the words from here make, and where it ends."""
        for length in self._lengths:
            end = at + length - len(subject)
            if at < end <= len(words) and (phrase := subject + words[at:end]) in self._literals:
                return phrase, end
        return (), at

    def _sentence(self, text: str) -> str | None:
        pieces = re.split(r"(¬?\bp\d+\b)", text)
        signs = self._forms.get(tuple(_TOKEN.findall(_SLOT.join(pieces[::2]))))
        if signs is None or len(signs) != len(pieces) // 2:
            return None
        return " ∨ ".join("¬" * sign + each for sign, each in zip(signs, pieces[1::2], strict=True))


def _subject(phrase: _Words) -> _Words:
    """With its "is"."""
    return phrase[: phrase.index("is") + 1] if "is" in phrase else ()


@functools.lru_cache(maxsize=16)
def _by_words(forms: tuple[Form, ...]) -> dict[_Words, Sequence[bool]]:
    return {
        tuple(_TOKEN.findall(spelling(f" {_SLOT} ".join(texts)))): signs
        for texts, signs in reversed(forms)
    }
