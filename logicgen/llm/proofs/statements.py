"""Reading what a step says: a sentence of the dataset, a formula, or a plain mix of the two."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...errors import UsageError
from ...logic.formulas.syntax import parse_formula
from ...logic.formulas.tree import Formula
from ...wording.formulas.domain import Domain, Word
from ...wording.formulas.sentence_parser import SentenceParser
from ..answers.plain_text import plain

Form = tuple[Sequence[str], Sequence[bool]]
"""A sentence's texts around its slots, and whether each slot shows the negation of its literal."""

NEW_NAMES = tuple(f"w{number}" for number in range(1, 100))

_KEPT_UNDERSCORE = "\u02cd"  # `plain` takes every _ for Markdown.
_LATEX = {
    "land|wedge": "∧",
    "lor|vee": "∨",
    "oplus": "⊕",
    "to|implies|(?:long)?rightarrow": "→",
    "iff|(?:long)?leftrightarrow": "↔",
    "forall": "∀",
    "exists": "∃",
    "bot": "⊥",
    "left|right|q?quad": " ",
}
_SYMBOLS = (
    (r"<[-=]>|[⇔⟷⟺≡]", "↔"),
    (r"[-=]>|[⇒⟶⟹⊃]", "→"),
    (r"&&?", "∧"),
    (r"\|\|?", "∨"),
    (r"\^", "⊕"),
    (r"~|!(?=[\w(])", "¬"),
    (r"\bcan't\b", "cannot"),
    (r"\b(is|does)n't\b", r"\1 not"),
    (r"\b([apw])_(\d+)\b", r"\1\2"),
)
_DENIAL = "(?:it is (?:not the case|not true|false) that|not)"
_CONNECTIVES = (
    (r",? or both\b|\bit is (?:true|the case) that ", ""),
    (r"^(?=.*but not both$)(.*?),? or (.*?),? but not both$", r"\1 ⊕ \2"),
    (r"\b(?:forall|for all) ", "∀"),
    (r"\bexists ", "∃"),
    (r"^([∀∃] ?\w+) ?[.:,] (.*)", r"\1 (\2)"),
    (r",? \b(?:if and only if|iff|exactly if)\b", " ↔"),
    (r",? \b(?:only if|implies(?: that)?) ", " → "),
    (r"^if (?!.*\bthen\b)([^,]*), ", r"\1 → "),
    (r"(^|\(|\bthen )if\b", r"\1"),
    (r",? then\b", " →"),
    (r"^(.*?),? if (.*)", r"(\2) → (\1)"),
    (rf"^(?:neither|{_DENIAL} both) (.*)", r"¬(\1)"),
    (rf"\b{_DENIAL} ?\(", "¬("),
    (r"\b(?:either|both) ", ""),
    (r",? \b(?:n?or|unless)\b", " ∨"),
    (r",? \b(?:and|but)\b", " ∧"),
)
_ATOM = re.compile(r"(?<![∀∃])(?<![∀∃] )\b(\w+) ?\(([\w, ]{1,300})\)")
_LOGIC = re.compile(r"([∀∃] ?\w+|\b\w+\([\w,]+\)|[¬∧∨⊕→↔()])")
_SIGNED = re.compile(rf"(?:({_DENIAL}) )?(.*?)(?: is (false|true))?")
# Scripts without spaces have no words, so every other letter is a token.
_TOKEN = re.compile(r"[a-z0-9_]+|\S")
_SLOT = "\0"


def tidy(text: str) -> str:
    """As `plain`, but with LaTeX's connectives as symbols, and with names kept whole."""
    text = text.lower()
    for names, symbol in _LATEX.items() if "\\" in text else ():
        text = re.sub(rf"\\(?:{names})(?![a-z])", symbol, text)
    text = re.sub(r"(?<=[^\W_])\\?_\{?(?=[^\W_])", _KEPT_UNDERSCORE, text)
    return plain(text).replace(_KEPT_UNDERSCORE, "_")


def _with_symbols(text: str) -> str:
    for pattern, symbol in _SYMBOLS:
        text = re.sub(pattern, symbol, text)
    return text.strip(" .!")


@functools.lru_cache(maxsize=1 << 14)
def _spelling(phrase: str) -> str:
    """A dataset's phrase, as it stands in a step that has been tidied."""
    return _with_symbols(tidy(phrase))


class Reader:
    """Reads formulas, and sentences joined by connectives. Its subclasses know the sentences."""

    def read(self, text: str) -> Formula | None:
        text = self._shortened(_with_symbols(text))
        formula = self._sentence(text) or self._compound(text)
        try:
            return parse_formula(formula) if formula else None
        except UsageError:
            return None

    def _shortened(self, text: str) -> str:
        return text

    def _sentence(self, text: str) -> str | None:
        return None

    def _compound(self, text: str) -> str | None:
        text = text.replace("[", "(").replace("]", ")")
        text = re.sub(r"(?<=\w) ?, (?=\w+ ?\))", ",", text)
        for pattern, symbol in _CONNECTIVES:
            text = re.sub(pattern, symbol, text)
        text = _ATOM.sub(lambda atom: f"{atom[1]}({atom[2].replace(' ', '')})", text)
        text = re.sub("[,;] ", " ∨ " if "∨" in text and "∧" not in text else " ∧ ", text)
        pieces = _LOGIC.split(text)
        for place in range(0, len(pieces), 2):
            if (part := self._part(pieces[place].strip())) is None:
                return None
            pieces[place] = part
        return " ".join(pieces)

    def _part(self, text: str) -> str | None:
        """What stands between two connectives."""
        if re.fullmatch(_DENIAL, text):
            return "¬"
        if not text or not (signed := _SIGNED.fullmatch(text)):
            return None if text else ""
        said = signed[2] if signed[2].isidentifier() else self._sentence(signed[2])
        return said and f"{'¬' * (bool(signed[1]) != (signed[3] == 'false'))}({said})"


class DomainReader(Reader):
    def __init__(self, domain: Domain) -> None:
        words = with_new_names(domain).words
        words = tuple(word._replace(forms=tuple(map(_spelling, word.forms))) for word in words)
        spelled = tuple(word for word in words if all(word.forms))
        self._parser = SentenceParser(replace(domain, words=spelled))

    def _sentence(self, text: str) -> str | None:
        try:
            return self._parser.parse(text)
        except ValueError:
            return None


@functools.lru_cache(maxsize=8)
def with_new_names(domain: Domain) -> Domain:
    """A new name has no pronoun, as a variable has none."""
    taken = {word.name for word in domain.words}
    new = (Word(name, "variable", (name,)) for name in NEW_NAMES if name not in taken)
    return replace(domain, words=(*domain.words, *new))


class ClauseReader(Reader):
    """Atom k is the formula pk."""

    def __init__(self, phrases: Iterable[tuple[str, int]], forms: tuple[Form, ...]) -> None:
        """Where two literals have one phrase, it stands for the first."""
        self._literals: dict[tuple[str, ...], str] = {}
        for phrase, literal in phrases:
            words = tuple(_TOKEN.findall(_spelling(phrase)))
            self._literals.setdefault(words, f" {'¬' * (literal < 0)}p{abs(literal)} ")
        self._lengths = sorted(set(map(len, self._literals)) - {0}, reverse=True)
        self._forms = _by_words(forms)

    def _shortened(self, text: str) -> str:
        """With each phrase as its literal. The longest wins."""
        tokens = list(_TOKEN.finditer(text))
        words, pieces, at, done = tuple(token[0] for token in tokens), [], 0, 0
        while at < len(words):
            fits = (words[at : at + length] for length in self._lengths)
            if phrase := next(filter(self._literals.__contains__, fits), ()):
                pieces += [text[done : tokens[at].start()], self._literals[phrase]]
                done = tokens[at + len(phrase) - 1].end()
            at += len(phrase) or 1
        return " ".join("".join([*pieces, text[done:]]).split()).replace(" ,", ",")

    def _sentence(self, text: str) -> str | None:
        pieces = re.split(r"(¬?\bp\d+\b)", text)
        signs = self._forms.get(tuple(_TOKEN.findall(_SLOT.join(pieces[::2]))))
        if signs is None or len(signs) != len(pieces) // 2:
            return None
        return " ∨ ".join("¬" * sign + each for sign, each in zip(signs, pieces[1::2], strict=True))


@functools.lru_cache(maxsize=16)
def _by_words(forms: tuple[Form, ...]) -> dict[tuple[str, ...], Sequence[bool]]:
    return {
        tuple(_TOKEN.findall(_spelling(f" {_SLOT} ".join(texts)))): signs
        for texts, signs in reversed(forms)
    }
