"""Running a pack's templates once, to turn them into phrasings and frames."""

import re
from collections.abc import Sequence

from ..errors import UsageError
from .frames import (
    MAX_FRAME,
    MAX_FRAMES,
    MAX_PHRASE,
    MAX_PHRASINGS,
    PHRASING_NAME,
    UNPRINTABLE,
    Frame,
    Phrasing,
    Slot,
)
from .sandbox import MARK, Opaque, Template
from .vocabulary import Vocabulary

# What a `_Phrase` prints: its position, sign, phrasing and capital, as in "2-0^", between marks.
_STAND_IN = re.compile(rf"{MARK}(\d\d?)([+-])(\d\d?)(\^?){MARK}")


class _Phrase(Opaque):
    """A literal as forms.jinja sees it. Its attributes are its other phrasings."""

    def __init__(self, position: int, slot: Slot, phrasings: Sequence[str]) -> None:
        self._position, self._slot, self._phrasings = position, slot, phrasings

    def __repr__(self) -> str:
        slot = self._slot
        sign = "-" if slot.negated else "+"
        return f"{MARK}{self._position}{sign}{slot.phrasing}{'^' * slot.capitalized}{MARK}"

    def __getattr__(self, name: str) -> "_Phrase":
        slot = self._slot
        if name == "capitalized":
            slot = Slot(slot.negated, slot.phrasing, True)
        elif name in self._phrasings:
            slot = Slot(slot.negated, self._phrasings.index(name), slot.capitalized)
        elif name.startswith("_"):
            raise AttributeError(name)
        else:
            raise ValueError(
                f"a form cannot look inside a phrase, and {name!r} is not one of its phrasings: "
                f"{', '.join([*self._phrasings, 'capitalized'])}"
            )
        return _Phrase(self._position, slot, self._phrasings)


def make_phrasings(template: Template | None, vocabulary: Vocabulary) -> tuple[Phrasing, ...]:
    """Each literal's phrasings: the lines "name: phrase" that literal.jinja prints for it."""
    columns = vocabulary.columns
    if template is None:
        tables = {"main": (list(columns["positive"]), list(columns["negative"]))}
    else:
        tables = {}
        for index in range(len(vocabulary)):
            names: dict[str, object] = {name: values[index] for name, values in columns.items()}
            names |= {"number": index + 1, "built_in": vocabulary.source == "built-in"}
            about = f" (for {vocabulary.place([index + 1])})" if vocabulary.path else ""
            for negated in (False, True):
                phrases = _named(template.lines(names | {"negated": negated}, about), template.path)
                tables = tables or {name: ([], []) for name in phrases}
                if list(phrases) != list(tables):
                    raise UsageError(
                        f"{template.path} prints {', '.join(tables)} for one literal and "
                        f"{', '.join(phrases)} for another{about}. Print the same for all."
                    )
                for name, phrase in phrases.items():
                    tables[name][negated].append(phrase)
    for name, table in tables.items():
        for atom, pair in enumerate(zip(*table, strict=True), 1):
            if not all(0 < len(p) <= MAX_PHRASE for p in pair) or UNPRINTABLE.search("".join(pair)):
                raise UsageError(
                    f"{vocabulary.place([atom])}: the phrasing {name!r} of atom {atom} must be 1 "
                    f"to {MAX_PHRASE} printable characters. Check the words and literal.jinja."
                )
    return tuple(Phrasing(name, tuple(yes), tuple(no)) for name, (yes, no) in tables.items())


def _named(lines: list[str], path: str) -> dict[str, str]:
    phrases: dict[str, str] = {}
    for line in lines:
        name, colon, phrase = line.partition(":")
        if not colon or not PHRASING_NAME.fullmatch(name) or name in (*phrases, "capitalized"):
            raise UsageError(
                f"{path} printed {line[:80]!r}. Each line must be a new name, a colon and a "
                "phrase, as in: main: {{ negative if negated else positive }}"
            )
        phrases[name] = phrase.strip()
    if not 1 <= len(phrases) <= MAX_PHRASINGS:
        raise UsageError(f'{path} must print 1 to {MAX_PHRASINGS} lines "name: phrase".')
    return phrases


def make_frames(template: Template, phrasings: Sequence[str], longest: int) -> tuple[Frame, ...]:
    """The frames of each length: the lines that forms.jinja prints for a clause of stand-ins."""
    frames: list[Frame] = []
    for length in range(1, longest + 1):
        names = {
            name: [_Phrase(position, Slot(negated), phrasings) for position in range(length)]
            for name, negated in (("literals", False), ("negations", True))
        }
        clause = f"a clause of {length} literal{'s' * (length > 1)}"
        lines = template.lines(names, f" (for {clause})")
        if not lines:
            raise UsageError(f"{template.path} prints no form for {clause}. Add one.")
        frames += [_frame(line, length, template.path) for line in dict.fromkeys(lines)]
        if len(frames) > MAX_FRAMES:
            raise UsageError(f"{template.path} prints over {MAX_FRAMES:,} forms. Print fewer.")
    return tuple(frames)


def _frame(line: str, length: int, path: str) -> Frame:
    texts, stand_ins = _STAND_IN.split(line)[::5], _STAND_IN.findall(line)
    shown = _STAND_IN.sub(lambda m: f"<{'not ' * (m[2] == '-')}{int(m[1]) + 1}>", line)[:200]
    if [int(position) for position, *_ in stand_ins] != list(range(length)):
        raise UsageError(
            f"{path} prints {shown!r} for a clause of length {length}. A form is one line that "
            "shows each literal, or its negation, exactly once and in the clause's order."
        )
    # The manifest's notation doubles braces, and spends up to 44 characters on a slot.
    fixed = "".join(texts)
    if MARK in fixed or UNPRINTABLE.search(fixed) or 2 * len(fixed) + 44 * length > MAX_FRAME:
        raise UsageError(f"{path} prints {shown!r}, which is too long or has a control character.")
    slots = [Slot(sign == "-", int(number), bool(cap)) for _, sign, number, cap in stand_ins]
    return Frame(tuple(texts), tuple(slots))
