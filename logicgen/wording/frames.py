"""A wording as pure data: the phrases of each literal, and sentence frames with slots for them.

Rendering, parsing and the manifest use nothing else, so reading a dataset never runs a template.
"""

import contextlib
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ..decoding import decode
from ..errors import UsageError
from ..settings import MOST_LITERALS, MOST_VOCABULARY
from .explanation_sentences import fault_in

FORMAT_VERSION = 1
MAX_PHRASE = 500
MAX_PHRASINGS = 16
MAX_FRAMES = 10_000
MAX_FRAME = 4_000

Source = Literal["built-in", "properties", "phrases"]
WORD_LIST = "neutral"
"""The name of the built-in vocabulary."""

# Control characters, line breaks of every kind, and the surrogates that UTF-8 cannot hold.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
PHRASING_NAME = re.compile("[A-Za-z][A-Za-z0-9_]{0,39}")
# The pieces of a frame's notation, as in "If {-} then {+verb_first^}.". Braces are doubled.
_TOKEN = re.compile(r"\{\{|\}\}|\{([+-])(\w*)(\^?)\}|[^{}]+|[{}]")
# Negative phrases that follow from the positive ones by one of these take no room in a manifest.
_NEGATIONS = {
    "is not": lambda phrase: phrase.replace(" is ", " is not ", 1),
    "¬": lambda phrase: "¬" + phrase,
}


_Phrase = Annotated[str, Meta(min_length=1, max_length=MAX_PHRASE)]
_Phrases = Annotated[tuple[_Phrase, ...], Meta(min_length=1, max_length=MOST_VOCABULARY)]
_Sentence = Annotated[str, Meta(min_length=1, max_length=MAX_FRAME)]


class _StoredPhrasing(Struct):
    name: Annotated[str, Meta(pattern=f"^{PHRASING_NAME.pattern}$")]
    negative: _Phrases | Literal["is not", "¬"]
    positive: _Phrases | None = None


class _Stored(Struct):
    """A wording as a manifest holds it."""

    format_version: int
    pack: _Phrase
    source: Source
    phrasings: Annotated[list[_StoredPhrasing], Meta(min_length=1, max_length=MAX_PHRASINGS)]
    frames: Annotated[list[_Sentence], Meta(min_length=1, max_length=MAX_FRAMES)]
    explanation: dict[str, _Sentence]
    word_list: Literal["neutral"] | None = None


@contextlib.contextmanager
def reading_stored_wording() -> Iterator[None]:
    """Report a ValueError as a fault of the manifest."""
    try:
        yield
    except ValueError as error:
        raise UsageError(
            f"The manifest's wording is damaged, or needs a newer logicgen: "
            f"{str(error).rstrip('.')}. Download or build the dataset again."
        ) from None


def capitalize(phrase: str) -> str:
    """The phrase as it opens a sentence. A first word with capitals of its own (iPods) stays."""
    return phrase[0].title() + phrase[1:] if phrase.partition(" ")[0].islower() else phrase


@dataclass(frozen=True)
class Phrasing:
    """One way to say every literal: atom k at position k-1."""

    name: str
    positive: tuple[str, ...] = field(repr=False)
    negative: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True)
class Slot:
    """The place of one literal in a sentence; `negated` if the sentence shows its negation."""

    negated: bool = False
    phrasing: int = 0
    capitalized: bool = False


@dataclass(frozen=True)
class Frame:
    """A sentence form: texts[0], slots[0], texts[1], … Slot i holds literal i of the clause."""

    texts: tuple[str, ...]
    slots: tuple[Slot, ...]

    @functools.cached_property
    def negations(self) -> tuple[bool, ...]:
        return tuple(slot.negated for slot in self.slots)

    def filled(self, phrases: Iterable[str]) -> str:
        """The sentence with these phrases in its slots."""
        pieces = zip(self.slots, phrases, self.texts[1:], strict=True)
        ends = ((capitalize(p) if slot.capitalized else p) + after for slot, p, after in pieces)
        return self.texts[0] + "".join(ends)

    @property
    def cut(self) -> int | None:
        """The number of literals on the "if" side: k if exactly the first k are shown negated."""
        signs = list(self.negations)
        return sum(signs) if signs == sorted(signs, reverse=True) else None


@dataclass(frozen=True)
class Wording:
    """All that turns a clause into a sentence, and back.

    `pack` is a built-in pack's name, or "custom:" and the name of a user's folder. `source` says
    where the atoms came from. `explanation` holds the pack's own sentences for `explain`.
    `word_list` names the built-in vocabulary. Manifests with the withdrawn words have none.
    """

    language = "clauses"
    pack: str
    source: Source
    phrasings: tuple[Phrasing, ...]
    frames: tuple[Frame, ...] = field(repr=False)
    explanation: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    word_list: str | None = None

    def __hash__(self) -> int:
        # Wordings key the caches of hot paths, where hashing every phrase would cost too much.
        return hash((self.pack, len(self.vocabulary), self.vocabulary[-1], len(self.frames)))

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The positive phrase of atom k, at position k-1."""
        return self.phrasings[0].positive

    @property
    def is_built_in(self) -> bool:
        """Whether both the pack and the vocabulary are logicgen's own."""
        return self.source == "built-in" and not self.pack.startswith("custom:")

    @property
    def is_withdrawn(self) -> bool:
        """Whether a stored wording has a pack or words that logicgen no longer ships."""
        has_old_words = self.source == "built-in" and not self.word_list
        return self.pack == "varied" or (has_old_words and self.pack != "symbolic")

    @property
    def longest(self) -> int:
        """The most literals that a clause may have. Frames are ordered by length."""
        return len(self.frames[-1].slots)

    def phrases(self, phrasing: int = 0, capitalized: bool = False) -> dict[int, str]:
        """The phrase of every literal."""
        chosen = self.phrasings[phrasing]
        table = dict(enumerate(chosen.positive, 1))
        table.update((-atom, phrase) for atom, phrase in enumerate(chosen.negative, 1))
        return {key: capitalize(text) for key, text in table.items()} if capitalized else table

    def notation(self, frame: Frame) -> str:
        """A frame in one line: {+} a literal, {-} its negation, {+name} a phrasing, ^ a capital."""
        texts = [text.replace("{", "{{").replace("}", "}}") for text in frame.texts]
        line = texts[0]
        for slot, text in zip(frame.slots, texts[1:], strict=True):
            name = self.phrasings[slot.phrasing].name if slot.phrasing else ""
            line += f"{{{'-' if slot.negated else '+'}{name}{'^' * slot.capitalized}}}{text}"
        return line

    def to_json(self) -> dict[str, Any]:
        """Everything but `vocabulary`, which the manifest stores beside it."""
        phrasings = [_phrasing_to_json(phrasing) for phrasing in self.phrasings]
        del phrasings[0]["positive"]
        return {
            "format_version": FORMAT_VERSION,
            "pack": self.pack,
            "source": self.source,
            **({"word_list": self.word_list} if self.word_list else {}),
            "phrasings": phrasings,
            "frames": [self.notation(frame) for frame in self.frames],
            "explanation": dict(self.explanation),
        }

    @classmethod
    def from_json(cls, data: object, vocabulary: object) -> "Wording":
        """The inverse of `to_json`, for data that anyone may have written."""
        version = data.get("format_version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UsageError(
                f"The manifest's wording has format_version {version}, but this logicgen reads "
                f"only up to {FORMAT_VERSION}. Upgrade logicgen."
            )
        with reading_stored_wording():
            return _from_stored(decode(_Stored, data), decode(_Phrases, vocabulary, "vocabulary"))


def _phrasing_to_json(phrasing: Phrasing) -> dict[str, Any]:
    rules = (
        name
        for name, negate in _NEGATIONS.items()
        if tuple(map(negate, phrasing.positive)) == phrasing.negative
    )
    negative = next(rules, None) or list(phrasing.negative)
    return {"name": phrasing.name, "positive": list(phrasing.positive), "negative": negative}


def _from_stored(stored: _Stored, vocabulary: tuple[str, ...]) -> Wording:
    """Raises ValueError for what the types of `_Stored` cannot rule out."""
    phrasings: list[Phrasing] = []
    texts = [stored.pack, *stored.frames, *stored.explanation.values()]
    for each in stored.phrasings:
        positive, negative = (each.positive or ()) if phrasings else vocabulary, each.negative
        if isinstance(negative, str):
            negative = tuple(map(_NEGATIONS[negative], positive))
        if not len(vocabulary) == len(positive) == len(negative):
            raise ValueError(f"phrasing {each.name} must have as many phrases as the vocabulary")
        phrasings.append(Phrasing(each.name, positive, negative))
        texts += positive + negative
    if UNPRINTABLE.search("".join(texts)):
        raise ValueError("it holds a control character")
    names = [phrasing.name for phrasing in phrasings]
    if len(set(names)) < len(names):
        raise ValueError("each phrasing must have a name of its own")
    frames = tuple(_frame_from_notation(line, names) for line in stored.frames)
    lengths = [len(frame.slots) for frame in frames]
    if lengths != sorted(lengths) or set(lengths) != set(range(1, lengths[-1] + 1)):
        raise ValueError("frames must be in order of length, from 1, with no length left out")
    if stored.word_list and stored.source != "built-in":
        raise ValueError("only the built-in vocabulary has a word_list")
    if fault := fault_in(stored.explanation, names):
        raise ValueError(fault)
    script = tuple(sorted(stored.explanation.items()))
    return Wording(stored.pack, stored.source, tuple(phrasings), frames, script, stored.word_list)


def _frame_from_notation(line: str, phrasings: list[str]) -> Frame:
    texts, slots = [""], []
    for token in _TOKEN.finditer(line):
        sign, name, capital = token.groups()
        if token[0] in ("{", "}") or (name and name not in phrasings):
            raise ValueError(f"the frame {line!r} has a slot that cannot be read")
        if sign:
            slots.append(Slot(sign == "-", phrasings.index(name) if name else 0, bool(capital)))
            texts.append("")
        else:
            texts[-1] += token[0][0] if token[0] in ("{{", "}}") else token[0]
    if not 1 <= len(slots) <= MOST_LITERALS:
        raise ValueError(f"the frame {line!r} must have 1 to {MOST_LITERALS} slots")
    return Frame(tuple(texts), tuple(slots))
