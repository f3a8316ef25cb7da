"""A grammar as pure data: each construction pairs a pattern of formulas with a pattern of words.

Jinja prints the constructions once. Rendering and parsing both read them, and share nothing else.
"""

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ...files import TEMPLATES
from ..sandbox import Template

VOICES = ("people", "things")
SLOT = re.compile(
    r"\{(\w):(\w+)\}"
)  # As in {P:adjective}: a letter of the pattern, and a category.
KIND = "{kind}"
# For each category of single words: the sorts that it takes, and which of their forms.
LEXICAL = {
    **{sort: ((sort,), 0) for sort in ("adjective", "description", "noun", "she", "he", "it")},
    **{sort: ((sort,), 0) for sort in ("verb", "relation", "statement")},
    **{f"{sort}_not": ((sort,), 1) for sort in ("verb", "relation", "statement")},
    "passive": (("relation",), 2),
    "name": (("she", "he", "it", "variable"), 0),
    "variable": (("variable",), 0),
}


class Construction(NamedTuple):
    category: str
    rank: int
    """A construction is used only if none of a lower rank fits."""
    pattern: str
    words: str


@dataclass(frozen=True, eq=False)
class Grammar:
    lines: tuple[str, ...] = field(repr=False)

    @functools.cached_property
    def constructions(self) -> list[Construction]:
        found, ranks = [], dict[str, int]()
        for line in self.lines:
            category, _, rest = line.partition(": ")
            if rest == "else":
                ranks[category] = ranks.get(category, 0) + 1
            else:
                found.append(Construction(category, ranks.get(category, 0), *rest.split(" = ")))
        return found

    @functools.cached_property
    def words(self) -> dict[str, bool]:
        """The grammar's own words, each with whether a domain's phrase can come right after it."""
        found: dict[str, bool] = {}
        for construction in self.constructions:
            text = SLOT.sub("{}", construction.words).replace(KIND, "{}") + " {}"
            for word, slot in re.findall(r"(\w+)( \{)?", text):
                found[word] = found.get(word, False) or bool(slot)
        return found


@functools.cache
def english(voice: str) -> Grammar:
    source = (TEMPLATES / "english.jinja").read_text(encoding="utf-8")
    return Grammar(tuple(Template(source, "english.jinja").lines({"people": voice == "people"})))
