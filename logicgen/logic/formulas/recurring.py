"""The search's answers by the shape of a problem, so that one in other words is solved once.

Every problem is solved with its premises sorted and its symbols numbered, whether or not it has
come before. So its certificate does not depend on what the cache holds.
"""

import functools
import re
from typing import Any, NamedTuple

from ..glucose import UndecidedError
from ..kernel.evidence import VERDICTS
from ..kernel.search import UNDECIDED
from .batch import Formulas
from .tree import Formula, renamed
from .verdict import find_bare_verdict, find_verdict

_WITNESS, _NUMBERED = re.compile(r"w\d+"), re.compile(r"\bs\d+\b")
_CACHED = 1 << 14

_Key = tuple[tuple[Formula, tuple[str, ...]], ...]
"""Each formula's shape, and the stand-ins for its symbols."""


class _Found(NamedTuple):
    row: dict[str, Any]
    """Its formulas are format strings, with a field for each stand-in."""
    doubt: str
    """What the search left open, if anything."""


class Recurring:
    """One problem of a batch. `most` is the work that a search may do."""

    def __init__(self, formulas: Formulas, problem: int) -> None:
        shapes, symbols, starts, problem_starts = formulas.layout
        first, end = problem_starts[problem : problem + 2].tolist()
        own, edges = shapes[first:end].tolist(), starts[first : end + 1].tolist()
        texts, asked = formulas.shapes.texts, len(own) - 1
        self._places = [*sorted(range(asked), key=lambda place: texts[own[place]]), asked]
        stand_ins: dict[int, str] = {}
        key = []
        for place in self._places:
            filled = symbols[edges[place] : edges[place + 1]].tolist()
            for symbol in filled:
                name = formulas.names[symbol]  # One such as w1 stays, so that no witness takes it.
                stand_ins.setdefault(
                    symbol, name if _WITNESS.fullmatch(name) else f"s{len(stand_ins)}"
                )
            key.append((formulas.shapes.formulas[own[place]], tuple(stand_ins[s] for s in filled)))
        self._key: _Key = tuple(key)
        mentioned = symbols[edges[0] : edges[-1]].tolist()
        self._names = {stand_ins[symbol]: formulas.names[symbol] for symbol in mentioned}

    def decide(self, most: int, certifiable: bool) -> tuple[int, int]:
        """The label and the verdict's code. See `certify.decide`."""
        if not certifiable:
            code = _find_bare(self._key, most)
            return code // 2, code
        row, doubt = _find(self._key, most)
        return row.get("label", UNDECIDED), UNDECIDED if doubt else VERDICTS.index(row["verdict"])

    def certify(self, most: int) -> dict[str, Any]:
        """The columns, in the problem's own names and order. It may raise UndecidedError."""
        row, doubt = _find(self._key, most)
        if doubt:
            raise UndecidedError(doubt)
        names, places, everyone = self._names, self._places, row["individuals"]

        def named(texts: list[str]) -> list[str]:
            return [text.format_map(names) for text in texts]

        def own(lines: list[int]) -> list[int]:
            return [places[line] if line < len(places) else line for line in lines]

        individuals = [name for stand_in, name in names.items() if stand_in in everyone]
        return row | {
            "core": sorted(own(row["core"])),
            "proof": [{"clause": named(s["clause"]), "uses": own(s["uses"])} for s in row["proof"]],
            "individuals": individuals + [each for each in everyone if each not in names],
            "countermodel_atoms": sorted(named(row["countermodel_atoms"])),
        }


def _problem_of(key: _Key) -> list[Formula]:
    def filled(shape: Formula, names: tuple[str, ...]) -> Formula:
        return renamed(shape, lambda slot: names[int(slot.name.strip("{}"))])

    return [filled(*each) for each in key]


@functools.lru_cache(maxsize=_CACHED)
def _find_bare(key: _Key, most: int) -> int:
    return find_bare_verdict(_problem_of(key), most)


@functools.lru_cache(maxsize=_CACHED)
def _find(key: _Key, most: int) -> _Found:
    def with_fields(texts: list[str]) -> list[str]:
        return [_NUMBERED.sub(r"{\g<0>}", text) for text in texts]

    try:
        row, caveats = find_verdict(_problem_of(key), most)
    except UndecidedError as error:
        return _Found({}, str(error))
    for step in row["proof"]:
        step["clause"] = with_fields(step["clause"])
    row["countermodel_atoms"] = with_fields(row["countermodel_atoms"])
    return _Found(row, " ".join(caveats))
