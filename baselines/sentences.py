"""A user's sentences as clauses, so that the solver can check what `retrieve` finds."""

import contextlib
import functools
import re
from collections.abc import Sequence
from dataclasses import replace

from logicgen.errors import UsageError
from logicgen.files import TEMPLATES, StrPath
from logicgen.text_files import read_text
from logicgen.wording.frames import Phrasing, Wording, capitalize
from logicgen.wording.packs import BUILT_IN_PACKS, load_wording
from logicgen.wording.sentence_parser import Parser

Clause = tuple[int, ...]

_LONGEST_CLAUSE = 8
# A name and a property of one word. "Bob is not a baker" gives "Bob" and "a baker".
_CLAIM = re.compile(r"(\w+) is (?:not )?((?:an? )?[a-z][a-z-]*)")


def read_sentences(path: StrPath) -> dict[str, int]:
    """Each distinct sentence of a file, with the first line that has it."""
    lines: dict[str, int] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if sentence := " ".join(line.split()):
            lines.setdefault(sentence, number)
    if not lines:
        raise UsageError(f"{path} has no sentences. Write one a line.")
    return lines


def read_clauses(
    sentences: Sequence[str], trained: Wording | None, atoms: Sequence[str]
) -> list[Clause | None]:
    """The clause of each sentence, or None unless it has exactly one reading.

    The wording that the model was `trained` on is tried first, if its checkpoint has it. Then
    come the forms of the built-in packs, over the model's `atoms` and any others like "Bob is
    tall". These must name a built-in person, as "Someone is not tall" denies no "Someone is tall".
    """
    tidied = [_tidied(sentence) for sentence in sentences]
    people = set((TEMPLATES / "words" / "people.txt").read_text("utf-8").splitlines())
    claims = (match.groups() for sentence in tidied for match in _CLAIM.finditer(sentence))
    others = [*atoms, *(f"{name} is {quality}" for name, quality in claims if name in people)]
    # The trained wording's atoms come first, so that both parsers give them the same numbers.
    own = trained.phrasings[0] if trained else Phrasing("main", (), ())
    known = {*own.positive, *own.negative}
    added = [phrase for phrase in dict.fromkeys(others) if phrase not in known]
    denials = [
        phrase.replace(" is ", " is not ", 1) if phrase.split(" is ")[0] in people else f"¬{phrase}"
        for phrase in added
    ]
    phrasing = Phrasing("main", (*own.positive, *added), (*own.negative, *denials))
    built_in = replace(_built_in_forms(), phrasings=(phrasing,))
    parsers = [Parser(wording) for wording in (trained, built_in) if wording and wording.vocabulary]
    return [_first_reading(parsers, texts) for texts in zip(sentences, tidied, strict=True)]


def _tidied(sentence: str) -> str:
    """The sentence with the packs' punctuation: "if A, then B" becomes "If A then B."."""
    return capitalize(sentence).replace(", then ", " then ").removesuffix(".") + "."


@functools.cache
def _built_in_forms() -> Wording:
    packs = [load_wording(pack, vocab_size=1, longest=_LONGEST_CLAUSE) for pack in BUILT_IN_PACKS]
    return replace(packs[0], frames=tuple(frame for pack in packs for frame in pack.frames))


def _first_reading(parsers: Sequence[Parser], spellings: Sequence[str]) -> Clause | None:
    for parser in parsers:
        for spelling in spellings:
            with contextlib.suppress(ValueError):
                return parser.parse(spelling)
    return None
