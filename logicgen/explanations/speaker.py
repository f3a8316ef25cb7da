"""A pack's sentences, filled with its phrases. Each is parsed once, since streams say millions."""

import functools
import logging
import operator
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import UsageError
from ..wording.explanation_sentences import ENGLISH, PLACEHOLDER, SEARCH, gaps_in
from ..wording.frames import Frame, Slot, Wording, capitalize
from .argument import Clause


class _Phrases(dict[int, str]):
    """By literal, what a slot shows. Filled as it is read, for a vocabulary may be large."""

    def __init__(self, wording: Wording, slot: Slot) -> None:
        self._phrasing, self._slot = wording.phrasings[slot.phrasing], slot

    def __missing__(self, literal: int) -> str:
        chosen, shown = self._phrasing, -literal if self._slot.negated else literal
        if not 0 < abs(shown) <= len(chosen.positive):
            raise foreign(f"the literal {shown}")
        phrase = (chosen.positive if shown > 0 else chosen.negative)[abs(shown) - 1]
        return self.setdefault(literal, capitalize(phrase) if self._slot.capitalized else phrase)


class _Placeholder(NamedTuple):
    name: str
    phrases: _Phrases
    connective: str
    capitalized: bool
    after: str
    """The text up to the next one."""


class _Form(NamedTuple):
    frame: Frame
    opening: str
    pattern: str
    """With %s for each slot."""
    slots: list[_Phrases]


class _Script:
    """All that depends on the wording alone."""

    def __init__(self, wording: Wording, searching: bool) -> None:
        self.texts = _texts(wording.pack, wording.explanation, searching)
        self._names = [phrasing.name for phrasing in wording.phrasings]
        self._phrases = functools.cache(functools.partial(_Phrases, wording))
        self.sentences = {key: self._parse(text) for key, text in self.texts.items()}
        self.forms: dict[int, list[_Form]] = {}
        for frame in wording.frames:
            pattern = "%s".join(text.replace("%", "%%") for text in frame.texts)
            form = _Form(frame, frame.texts[0], pattern, list(map(self._phrases, frame.slots)))
            self.forms.setdefault(len(frame.slots), []).append(form)

    def _parse(self, sentence: str) -> tuple[str, list[_Placeholder]]:
        opening, *rest = PLACEHOLDER.split(sentence)
        placeholders = []
        for name, dotted, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            attributes = dotted.split(".")
            phrasing = next((self._names.index(a) for a in attributes if a in self._names), 0)
            phrases = self._phrases(Slot(phrasing=phrasing))
            connective = "or" if name in ("conclusion", "options") else "and"
            placeholders.append(
                _Placeholder(name, phrases, connective, "capitalized" in attributes, after)
            )
        return opening, placeholders


@functools.lru_cache(maxsize=8)
def _script_of(identity: int, wording: Wording, searching: bool) -> _Script:
    """Without its `identity`, an equal wording would be compared phrase by phrase for each row."""
    return _Script(wording, searching)


@functools.lru_cache(maxsize=8)
def _texts(pack: str, explanation: tuple[tuple[str, str], ...], searching: bool) -> dict[str, str]:
    """Cached, so that a pack's gaps are named once and not for every vocabulary."""
    own = dict(explanation)
    if gaps := gaps_in(pack, own, searching=searching):
        logging.getLogger("logicgen").warning("%s", gaps)
    return ENGLISH | SEARCH | own


class Speaker:
    def __init__(self, wording: Wording, *, searching: bool = False) -> None:
        self.notes: dict[int, str] = {}
        """By literal, words to put after its phrase."""
        self._script = _script_of(id(wording), wording, searching)
        self.script = self._script.texts

    def say(self, key: str, **values: Sequence[int] | str | int) -> str:
        text, placeholders = self._script.sentences[key]
        for name, phrases, connective, capitalized, after in placeholders:
            value = values[name]
            if isinstance(value, (str, int)):
                text += f"{value}{after}"
                continue
            if notes := self.notes:
                said = self.join([phrases[n] + notes.get(n, "") for n in value], connective)
            elif len(value) == 1:
                said = phrases[value[0]]
            else:
                said = self.join(list(map(phrases.__getitem__, value)), connective)
            text += (capitalize(said) if capitalized else said) + after
        return text

    def join(self, items: list[str], connective: str) -> str:
        if connective == "and" and len(items) > 2:
            items = [self.script["comma"].join(items[:-1]), items[-1]]
        return self.script[connective].join(items)

    def frame_of(self, clause: Clause, sentence: str) -> Frame:
        for frame, opening, pattern, slots in self._script.forms.get(len(clause), ()):
            if sentence.startswith(opening) and (
                pattern % tuple(map(operator.getitem, slots, clause)) == sentence
            ):
                return frame
        raise foreign(f"{sentence!r} for the clause {list(clause)}")


def foreign(what: str) -> UsageError:
    return UsageError(
        f"The row has {what}, which this wording does not. Pass the manifest of the row's dataset."
    )
