"""A wording as pure data: the phrases of each literal, and sentence frames with slots for them.

Rendering, parsing and the manifest use nothing else, so reading a dataset never runs a template.
"""

import functools
import re
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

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
WORD_LISTS = (WORD_LIST,)

# Control characters, line breaks of every kind, and the surrogates that UTF-8 cannot hold.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
PHRASING_NAME = re.compile("[A-Za-z][A-Za-z0-9_]{0,39}")
_TOKEN = re.compile(r"\{\{|\}\}|\{([+-])(\w*)(\^?)\}|[^{}]+|[{}]")
# Negative phrases that follow from the positive ones by one of these take no room in a manifest.
_NEGATIONS = {
    "is not": lambda phrase: phrase.replace(" is ", " is not ", 1),
    "¬": lambda phrase: "¬" + phrase,
}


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

    @property
    def cut(self) -> int | None:
        """k if the first k literals are shown negated and no other is."""
        signs = list(self.negations)
        return sum(signs) if signs == sorted(signs, reverse=True) else None


@dataclass(frozen=True)
class Wording:
    """All that turns a clause into a sentence, and back.

    `pack` is a built-in pack's name, or "custom:" and the name of a user's folder. `source` says
    where the atoms came from. `explanation` holds the pack's own sentences for `explain`.
    `word_list` names the built-in vocabulary. Manifests with the withdrawn words have none.
    """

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
        if not isinstance(data, dict) or type(data.get("format_version")) is not int:
            raise _damaged("it has no format_version")
        if data["format_version"] > FORMAT_VERSION:
            raise UsageError(
                f"The manifest's wording has format_version {data['format_version']}, but this "
                f"logicgen reads only up to {FORMAT_VERSION}. Upgrade logicgen."
            )
        if data.get("source") not in get_args(Source):
            raise _damaged(f"source must be one of {', '.join(get_args(Source))}")
        word_list = data.get("word_list")
        if word_list is not None and (word_list != WORD_LIST or data["source"] != "built-in"):
            raise _damaged(f"word_list must name the built-in vocabulary, {WORD_LIST}")
        (pack,) = _strings([data.get("pack")], "pack", 1, MAX_PHRASE)
        phrasings = _phrasings_from_json(data.get("phrasings"), vocabulary)
        names = [phrasing.name for phrasing in phrasings]
        lines = _strings(data.get("frames"), "frames", MAX_FRAMES, MAX_FRAME)
        frames = tuple(_frame_from_notation(line, names) for line in lines)
        lengths = [len(frame.slots) for frame in frames]
        if lengths != sorted(lengths) or set(lengths) != set(range(1, lengths[-1] + 1)):
            raise _damaged("frames must be in order of length, from 1, with no length left out")
        explanation = data.get("explanation")
        if not isinstance(explanation, dict):
            raise _damaged("explanation must be a table of sentences")
        if explanation:
            _strings([*explanation, *explanation.values()], "explanation", MAX_FRAMES, MAX_FRAME)
        if fault := fault_in(explanation, names):
            raise _damaged(fault)
        sentences = tuple(sorted(explanation.items()))
        return cls(pack, data["source"], phrasings, frames, sentences, word_list)


def _damaged(reason: str) -> UsageError:
    return UsageError(
        f"The manifest's wording is damaged: {reason}. Download or build the dataset again."
    )


def _strings(value: object, what: str, most: int, longest: int) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not 1 <= len(value) <= most:
        raise _damaged(f"{what} must be a list of 1 to {most:,} strings")
    if not all(isinstance(item, str) and 0 < len(item) <= longest for item in value):
        raise _damaged(f"{what} must hold text of 1 to {longest:,} characters")
    if UNPRINTABLE.search("".join(value)):
        raise _damaged(f"{what} holds a control character")
    return tuple(value)


def _phrasing_to_json(phrasing: Phrasing) -> dict[str, Any]:
    rules = (
        name
        for name, negate in _NEGATIONS.items()
        if tuple(map(negate, phrasing.positive)) == phrasing.negative
    )
    negative = next(rules, None) or list(phrasing.negative)
    return {"name": phrasing.name, "positive": list(phrasing.positive), "negative": negative}


def _phrasings_from_json(items: object, vocabulary: object) -> tuple[Phrasing, ...]:
    if not isinstance(items, list) or not 1 <= len(items) <= MAX_PHRASINGS:
        raise _damaged(f"phrasings must be a list of 1 to {MAX_PHRASINGS} entries")
    main = _strings(vocabulary, "vocabulary", MOST_VOCABULARY, MAX_PHRASE)
    phrasings: dict[str, Phrasing] = {}
    for item in items:
        name = item.get("name") if isinstance(item, dict) else None
        if not isinstance(name, str) or not PHRASING_NAME.fullmatch(name) or name in phrasings:
            raise _damaged("each phrasing must have a name of its own")
        positive = main
        if phrasings:
            positive = _strings(
                item.get("positive"), f"phrasing {name}", MOST_VOCABULARY, MAX_PHRASE
            )
        negative = item.get("negative")
        if isinstance(negative, str) and negative in _NEGATIONS:
            negative = list(map(_NEGATIONS[negative], positive))
        negative = _strings(negative, f"the negations of {name}", MOST_VOCABULARY, MAX_PHRASE)
        if not len(main) == len(positive) == len(negative):
            raise _damaged(f"phrasing {name} must have as many phrases as the vocabulary")
        phrasings[name] = Phrasing(name, positive, negative)
    return tuple(phrasings.values())


def _frame_from_notation(line: str, phrasings: list[str]) -> Frame:
    texts, slots = [""], []
    for token in _TOKEN.finditer(line):
        sign, name, capital = token.groups()
        if token[0] in ("{", "}") or (name and name not in phrasings):
            raise _damaged(f"the frame {line!r} has a slot that cannot be read")
        if sign:
            slots.append(Slot(sign == "-", phrasings.index(name) if name else 0, bool(capital)))
            texts.append("")
        else:
            texts[-1] += token[0][0] if token[0] in ("{{", "}}") else token[0]
    if not 1 <= len(slots) <= MOST_LITERALS:
        raise _damaged(f"the frame {line!r} must have 1 to {MOST_LITERALS} slots")
    return Frame(tuple(texts), tuple(slots))
