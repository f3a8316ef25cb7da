"""A grammar as pure data: each construction pairs a pattern of formulas with a pattern of words.

Jinja prints the constructions once. Rendering and parsing both read them, and share nothing else.
"""

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ...files import TEMPLATES
from ...logic.formulas import marks
from ..sandbox import Template

VOICES = ("people", "things")
SLOT = re.compile(
    r"\{(\w):(\w+)\}"
)  # As in {P:adjective}: a letter of the pattern, and a category.
KIND, KINDS = "{kind}", "{kinds}"
NUMBER = "number"
"""The category of N in the pattern ∃≥N x A(x): a word of NUMBERS, or digits. It is never 1."""
NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
PLURAL, PLURAL_NOT = 4, 5
"""The forms "bakers" or "play chess", and "do not play chess". Forms 0 to 2 are a word's own."""
FORMER = -1
"""The rank of the constructions after the line "former", which are read but no longer written."""
MARKS = {
    **{"all": marks.ALL, "granted": marks.GRANTED, "objects": marks.OBJECTS, "some": marks.SOME},
    **{"or": marks.OR, "xor": marks.XOR, "unless": marks.UNLESS},
    **{"only": marks.READINGS, "numbered": 2 * marks.READINGS},  # These change no formula.
}
"""What a construction's words may suggest beyond its pattern. everyday.jinja explains each."""
_PLAIN = re.compile(r"(?<!for )\b(every(one)?|no|some|only(?<!and only))\b")
"""The words of english.jinja that would need a mark. "For every x" and "if and only if" do not."""
# For each category of single words: the sorts that it takes, and which of their forms.
LEXICAL = {
    **{sort: ((sort,), 0) for sort in ("adjective", "description", "noun", "she", "he", "it")},
    **{sort: ((sort,), 0) for sort in ("verb", "relation", "statement")},
    **{f"{sort}_not": ((sort,), 1) for sort in ("verb", "relation", "statement")},
    **{f"{sort}s": ((sort,), PLURAL) for sort in ("noun", "verb", "relation")},
    **{f"{sort}s_not": ((sort,), PLURAL_NOT) for sort in ("verb", "relation")},
    "passive": (("relation",), 2),
    "name": (("she", "he", "it", "named", "variable"), 0),
    "variable": (("variable",), 0),
}


class Construction(NamedTuple):
    category: str
    rank: int
    """A construction is used only if none of a lower rank fits."""
    pattern: str
    words: str
    weight: float = 1
    marks: int = 0


@dataclass(frozen=True, eq=False)
class Grammar:
    lines: tuple[str, ...] = field(repr=False)
    most_ways: int = 16
    """How many phrases are kept of those that say one thing."""

    @functools.cached_property
    def constructions(self) -> list[Construction]:
        found, ranks, is_former = [], dict[str, int](), False
        for line in self.lines:
            category, _, rest = line.partition(": ")
            if line == "former":
                is_former = True
            elif rest == "else":
                ranks[category] = ranks.get(category, 0) + 1
            else:
                rank = FORMER if is_former else ranks.get(category, 0)
                rest, _, notes = rest.partition(" | ")
                (pattern, words), (weight, *names) = rest.split(" = "), notes.split() or ["1"]
                marked = sum(MARKS[name] for name in names)
                found.append(Construction(category, rank, pattern, words, float(weight), marked))
        return found

    @functools.cached_property
    def words(self) -> set[str]:
        """The grammar's own words."""
        text = " ".join(construction.words for construction in self.constructions)
        return set(re.findall(r"\w+", re.sub(r"\{.*?\}", "", text)))


def lines_of(file: str, voice: str) -> tuple[str, ...]:
    source = (TEMPLATES / file).read_text(encoding="utf-8")
    return tuple(Template(source, file).lines({"people": voice == "people"}))


@functools.cache
def english(voice: str) -> Grammar:
    return Grammar(lines_of("english.jinja", voice))


@functools.cache
def everyday(voice: str) -> Grammar:
    return Grammar(lines_of("everyday.jinja", voice), most_ways=1_000)


@functools.cache
def explicit(voice: str) -> Grammar:
    """What `everyday` falls back on: `english`, less each construction with plain wording."""
    lines = english(voice).lines
    written = lines[: lines.index("former")]
    return Grammar(tuple(line for line in written if not _PLAIN.search(line.partition(" = ")[2])))


def grammars_of(pack: str, voice: str) -> tuple[Grammar, ...]:
    """A pack's own grammar, and then any that it falls back on."""
    return (everyday(voice), explicit(voice)) if pack == "everyday" else (english(voice),)
