"""The search's verdicts by the shape of a problem, so that one in other words is solved once.

Every problem is solved with its premises sorted and its symbols numbered, whether or not it has
come before. So its certificate does not depend on what the cache holds.
"""

import functools
import re
from typing import Any, NamedTuple

from ..glucose import UndecidedError
from ..kernel.search import UNDECIDED
from .batch import Formulas
from .tree import Formula, renamed
from .verdict import find_verdict

_WITNESS, _NUMBERED = re.compile(r"w\d+"), re.compile(r"\bs\d+\b")

_Key = tuple[tuple[Formula, tuple[str, ...]], ...]
"""Each formula's shape, and the stand-ins for its symbols."""


class _Found(NamedTuple):
    label: int
    verdict: str
    doubt: str
    """What the search left open, if anything."""
    row: dict[str, Any]
    """Its formulas are format strings, with a field for each symbol."""


class Searched(NamedTuple):
    found: _Found
    places: list[int]
    """The place in the problem of each formula that was searched."""
    names: dict[str, str]
    """By stand-in, in the order in which the problem first mentions them."""

    def row(self) -> dict[str, Any]:
        """The columns of the problem, in its own names and order."""
        row, places = self.found.row, self.places

        def named(texts: list[str]) -> list[str]:
            return [text.format_map(self.names) for text in texts]

        def own(lines: list[int]) -> list[int]:
            return [places[line] if line < len(places) else line for line in lines]

        everyone = row["individuals"]
        individuals = [name for stand_in, name in self.names.items() if stand_in in everyone]
        return row | {
            "core": sorted(own(row["core"])),
            "proof": [{"clause": named(s["clause"]), "uses": own(s["uses"])} for s in row["proof"]],
            "individuals": individuals + [each for each in everyone if each not in self.names],
            "countermodel_atoms": sorted(named(row["countermodel_atoms"])),
        }


def searched(formulas: Formulas, problem: int, most: int) -> Searched:
    """What `find_verdict` says of one problem within this much work."""
    shapes, symbols, starts, problem_starts = formulas.layout
    first, end = problem_starts[problem : problem + 2].tolist()
    own, edges = shapes[first:end].tolist(), starts[first : end + 1].tolist()
    texts = formulas.shapes.texts
    places = [*sorted(range(len(own) - 1), key=lambda place: texts[own[place]]), len(own) - 1]
    stand_ins: dict[int, str] = {}
    key = []
    for place in places:
        filled = symbols[edges[place] : edges[place + 1]].tolist()
        for symbol in filled:
            # A name such as w1 stays, so that no witness takes it.
            name = formulas.names[symbol]
            stand_ins.setdefault(symbol, name if _WITNESS.fullmatch(name) else f"s{len(stand_ins)}")
        key.append(
            (formulas.shapes.formulas[own[place]], tuple(map(stand_ins.__getitem__, filled)))
        )
    names = {stand_ins[s]: formulas.names[s] for s in symbols[edges[0] : edges[-1]].tolist()}
    return Searched(_find(tuple(key), most), places, names)


@functools.lru_cache(maxsize=1 << 14)
def _find(key: _Key, most: int) -> _Found:
    def filled(shape: Formula, names: tuple[str, ...]) -> Formula:
        return renamed(shape, lambda slot: names[int(slot.name.strip("{}"))])

    def with_fields(texts: list[str]) -> list[str]:
        return [_NUMBERED.sub(r"{\g<0>}", text) for text in texts]

    try:
        row, caveats = find_verdict([filled(*each) for each in key], most)
    except UndecidedError as error:
        return _Found(UNDECIDED, "", str(error), {})
    for step in row["proof"]:
        step["clause"] = with_fields(step["clause"])
    row["countermodel_atoms"] = with_fields(row["countermodel_atoms"])
    return _Found(row["label"], row["verdict"], " ".join(caveats), row)
