"""Reading a sentence back to its formula.

This is the judge of the rendered text, so it shares no logic with rendering and ignores the ranks
of constructions: it finds every reading. Words of one sort parse alike, so each sequence of sorts
is parsed once.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .domain import VARIABLE, Domain
from .grammar import (
    KIND,
    KINDS,
    LEXICAL,
    MARKS,
    NUMBER,
    NUMBERS,
    PLURAL,
    SLOT,
    Grammar,
    grammars_of,
)

# A piece of a construction's words: {P:adjective}, {kind}, a mark or a word.
_PIECE = re.compile(rf"{SLOT.pattern}|{KIND}|{KINDS}|[(),:]|\w+")
# A piece of its pattern: a slot such as P or P(s), or a term such as x.
_IN_PATTERN = re.compile(r"([A-Z])(?:\((\w)\))?|[a-z]")
_COUNT = re.compile("(?!1$)(0|[1-9][0-9]{0,8})")  # 0, 2 or 12. One has constructions of its own.
_MARK = re.compile(r"«(\w+)»")  # A construction's marks follow what it says.
_SUBJECT, _OBJECT, _END = "§", "v_o", "{end}"
MOST_WORDS, _MOST_READINGS = 2_000, 200

Token = frozenset[str]
"""All that a phrase can be: a word of the grammar, or categories of words, such as {noun}."""
_Phrases = dict[tuple[str, int], list[tuple[int, str]]]


class Meaning(NamedTuple):
    formula: str
    marks: frozenset[str]
    """Those of the constructions that it was read by."""


class SentenceParser:
    """Reads the sentences of one domain."""

    def __init__(self, domain: Domain, pack: str = "english") -> None:
        self._domain, self.grammars = domain.name, grammars_of(pack, domain.voice)
        self._words = {word for grammar in self.grammars for word in grammar.words}
        self._phrases: dict[tuple[str, ...], tuple[Token, str]] = {}
        for words, token, name in lexicon(domain):
            known, first = self._phrases.get(words, (self._plain(" ".join(words)), name))
            if name == first:  # "Mentors" is the relation, and not the plural of the noun.
                self._phrases[words] = _shared(known | token), name
        self._lengths: dict[str, dict[int, None]] = {}
        """For each word, the lengths of the phrases that start with it, longest first."""
        for words in sorted(self._phrases, key=len, reverse=True):
            self._lengths.setdefault(words[0], {})[len(words)] = None
        self._alone = {
            word: self._phrases.get((word,)) or (self._plain(word), word)
            for word in {*self._lengths, *self._words, *"(),:"}
            if max(self._lengths.get(word, [1])) == 1
        }
        """The words that start no longer phrase."""

    def parse(self, sentence: str) -> str:
        """The formula, with spare parentheses. ValueError unless there is exactly one reading."""
        return reading(self.grammars[0], *self.tokens(sentence))

    def meanings(self, sentence: str) -> list[Meaning]:
        """Its readings in the first of the pack's grammars that has any."""
        tokens, names = self.tokens(sentence)
        return next(filter(None, (meanings(each, tokens, names) for each in self.grammars)), [])

    def tokens(self, sentence: str) -> tuple[tuple[Token, ...], list[str]]:
        """Split a sentence into tokens, and give the name that each stands for."""
        words, at = split(sentence.strip().removesuffix(".")), 0
        if len(words) > MOST_WORDS:
            raise ValueError(f"it has over {MOST_WORDS:,} words")
        tokens: list[Token] = []
        names = []
        while at < len(words):
            if found := self._alone.get(words[at]):
                at += 1
            else:
                at, found = self._phrase_at(words, at)
            tokens.append(found[0])
            names.append(found[1])
        return tuple(tokens), names

    def _phrase_at(self, words: tuple[str, ...], at: int) -> tuple[int, tuple[Token, str]]:
        """Where the longest phrase from `at` ends, and its token and name."""
        for length in self._lengths.get(words[at], ()):
            if found := self._phrases.get(words[at : at + length]):
                return at + length, found
        if token := self._plain(words[at]):
            return at + 1, (token, words[at])
        raise ValueError(f"no phrase of the domain {self._domain} fits at the word {words[at]!r}")

    def _plain(self, word: str) -> Token:
        """What a word is in any domain, which may be nothing."""
        is_known = word in self._words or word in "(),:"
        return _shared(open_class(word) | ({word} if is_known else set()))


parser_for = functools.lru_cache(maxsize=256)(SentenceParser)


@functools.lru_cache(maxsize=1 << 12)
def _shared(token: Token) -> Token:
    """One object for equal tokens, so that a cache compares two sentences at a glance."""
    return token


def lexicon(domain: Domain) -> Iterator[tuple[tuple[str, ...], Token, str]]:
    """Each phrase of the domain, with its token and its name. The plurals come last."""
    yield split(domain.kind), Token([KIND]), ""
    forms = [(word, *form) for word in domain.words for form in domain.forms(word).items()]
    for word, number, text in sorted(forms, key=lambda form: form[1] >= PLURAL):
        yield split(text), _categories(word.sort, number), word.name
    yield split(domain.kinds), Token([KINDS]), ""


@functools.cache
def _categories(sort: str, form: int) -> Token:
    fitting = (name for name, (sorts, own) in LEXICAL.items() if sort in sorts and own == form)
    return Token(f"{{{name}}}" for name in fitting)


def open_class(word: str) -> Token:
    """The token of a variable or of a number, which holds its digits. Other words get none."""
    if VARIABLE.fullmatch(word):
        return _categories("variable", 0)
    digits = str(NUMBERS.index(word)) if word in NUMBERS else word
    return Token([f"{{{NUMBER}}}", digits] if _COUNT.fullmatch(digits) else [])


def meanings(grammar: Grammar, tokens: tuple[Token, ...], names: Sequence[object]) -> list[Meaning]:
    """Each formula that some tokens may say, given the name that each stands for."""
    return [
        Meaning(_MARK.sub("", said).format(*names), frozenset(_MARK.findall(said)))
        for said in _readings(grammar, tokens)
    ]


def reading(grammar: Grammar, tokens: tuple[Token, ...], names: Sequence[object]) -> str:
    """The one formula that some tokens say."""
    readings = [formula for formula, _ in meanings(grammar, tokens, names)]
    if not readings:
        raise ValueError("its words are known, but no construction of the grammar fits them")
    if len(readings) > 1:
        raise ValueError(f"it is ambiguous between {readings[0]} and {readings[1]}")
    return readings[0]


def split(text: str) -> tuple[str, ...]:
    """The words and marks, in lower case, with "a" for "an"."""
    text = unicodedata.normalize("NFC", text).casefold()
    for mark in "(),:":
        if mark in text:
            text = text.replace(mark, f" {mark} ")
    words = text.split()
    return tuple(["a" if word == "an" else word for word in words] if "an" in words else words)


class _Production(NamedTuple):
    pattern: str
    pieces: list[tuple[str, str]]
    """A slot's letter and its category, or "" and a word."""
    needs: set[str]
    """The words, and categories of words, without which a sentence cannot use it."""
    words: set[str]
    """The letters of the slots that hold single words."""
    marks: str


@functools.cache
def _productions(grammar: Grammar) -> dict[str, list[_Production]]:
    """The grammar's productions, grouped by category."""
    productions: dict[str, list[_Production]] = {c.category: [] for c in grammar.constructions}
    for category, _, pattern, text, _, marked in grammar.constructions:
        pieces = [(found[1] or "", found[2] or found[0]) for found in _PIECE.finditer(text)]
        single = [
            (letter, what) for letter, what in pieces if not letter or what not in productions
        ]
        needs = {f"{{{what}}}" if letter else what for letter, what in single} - {","}
        marks = "".join(f"«{name}»" for name, mark in MARKS.items() if marked & mark)
        productions[category].append(_Production(pattern, pieces, needs, {*dict(single)}, marks))
    return productions


@functools.cache
def _starting(grammar: Grammar, category: str, token: Token) -> list[_Production]:
    """The category's productions that may start with this token."""

    def may_start(letter: str, what: str) -> bool:
        if not letter:
            return what in token or what == ","
        return f"{{{what}}}" in token or bool(_starting(grammar, what, token))

    return [each for each in _productions(grammar).get(category, ()) if may_start(*each.pieces[0])]


@functools.lru_cache(maxsize=1 << 17)
def _readings(grammar: Grammar, tokens: tuple[Token, ...]) -> list[str]:
    """The formulas of a whole sentence. {3} in one stands for the name of token 3."""
    return Chart(grammar, tokens, {}).readings("sentence")


class Chart:
    """The phrases of one sentence, each found once. `known` has some, by category and start."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], known: _Phrases) -> None:
        self._grammar, self._tokens, self._known = grammar, [*tokens, Token([_END])], known
        self._present, self._categories = Token().union(*tokens), _productions(grammar)
        self.reached = 0

    def readings(self, category: str) -> list[str]:
        try:
            return [said for end, said in self.phrases(category, 0) if _END in self._tokens[end]]
        except RecursionError:
            raise ValueError("it is nested too deeply. Split it into shorter ones") from None

    def phrases(self, category: str, start: int) -> list[tuple[int, str]]:
        """Where each phrase of this category that begins at `start` ends, and what it says."""
        if (category, start) not in self._known:
            self.reached, token = max(self.reached, start), self._tokens[start]
            if category not in self._categories:  # Digits sort first in a number's token.
                said = min(token) if category == NUMBER else f"{{{start}}}"
                return [(start + 1, said)] if f"{{{category}}}" in token else []
            found: dict[tuple[int, str], None] = {}
            for pattern, pieces, needs, words, marks in _starting(self._grammar, category, token):
                for end, slots in self._sequences(pieces, start) if needs <= self._present else ():
                    found[end, _meaning(pattern, words, slots, f"v{start}_{end}") + marks] = None
            if len(found) > _MOST_READINGS:
                raise ValueError("it can be read in too many ways. Split it into shorter ones")
            self._known[category, start] = list(found)
        return self._known[category, start]

    def _sequences(
        self, pieces: Sequence[tuple[str, str]], start: int
    ) -> list[tuple[int, dict[str, str]]]:
        tokens, ways = self._tokens, [(start, dict[str, str]())]
        for letter, what in pieces:
            longer = []
            for at, slots in ways:
                if letter:
                    for end, said in self.phrases(what, at):
                        if slots.get(letter, said) == said:
                            longer.append((end, slots | {letter: said}))
                elif what in tokens[at]:
                    longer.append((at + 1, slots))
                elif what == "," and (tokens[at] & {_END, ")"} or "," in tokens[at - 1]):
                    longer.append((at, slots))  # A comma is dropped beside another mark.
            if not (ways := longer):
                break
        return ways


def _meaning(pattern: str, words: set[str], slots: dict[str, str], unique: str) -> str:
    def term(letter: str) -> str:
        return {"s": _SUBJECT, "o": _OBJECT}.get(letter) or slots.get(letter, unique + letter)

    def replace(found: re.Match[str]) -> str:
        slot, argument = found[1], found[2]
        if slot is None:
            return term(found[0])
        if slot in words and not argument:
            return slots[slot]
        said = slots[slot] + f"({_SUBJECT})" * (slot in words)
        said = said.replace(_SUBJECT, term(argument)) if argument else said
        return said if found[0] == pattern else f"({said})"

    return _IN_PATTERN.sub(replace, pattern).replace(_OBJECT, slots.get("o", _OBJECT))
