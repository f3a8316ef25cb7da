"""The wording that a recipe's settings ask for."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import settings
from ..errors import UsageError, unknown
from ..files import StrPath
from ..settings import MOST_VOCABULARY, parse_value
from ..wording.formulas.theory import BUILT_IN_THEORIES, Theory, load_theory
from ..wording.formulas.wording import (
    BUILT_IN_DOMAINS,
    AnyWording,
    FormulaWording,
    load_formula_wording,
)
from ..wording.frames import WORD_LIST, Wording
from ..wording.packs import BUILT_IN_PACKS, load_wording
from ..wording.puzzles import PuzzleWording
from .given import Given
from .model import Part

WORDING_KEYS = {
    "clauses": ("vocab_size", "vocabulary", "vocabulary_columns", "templates"),
    "formulas": ("domain", "templates"),
    "puzzles": ("domain",),
    "a theory's cases": ("theory",),
}


def wording_for(language: str, given: Given, parts: Sequence[Part]) -> AnyWording:
    """The wording for parts whose strategies draw in this language."""
    if review := parts[0].plugin.review:
        return FormulaWording.of_theory(review(_theory(given, parts[0].strategy)))
    if language == "puzzles":
        return _puzzle_wording(given, parts)
    return (_formula_wording if language == "formulas" else _clause_wording)(given, parts)


def _theory(given: Given, strategy: str) -> Theory:
    if (named := given.values.get("theory")) is None:
        raise UsageError(
            f"{strategy} needs your rules. Pass --theory FILE.toml, or try the example with "
            f"--theory {BUILT_IN_THEORIES[0]}."
        )
    return load_theory(named if named in BUILT_IN_THEORIES else given.path("theory"))


def _domains_named(given: Given) -> Sequence[Any] | None:
    named = given.values.get("domain")
    return named if named is None or isinstance(named, list | tuple) else [named]


def _puzzle_wording(given: Given, parts: Sequence[Part]) -> PuzzleWording:
    """Each domain is read once, here. Workers and later commands get its data."""
    named, domains = _domains_named(given), {}
    paths = [(each, given.path("domain", each)) for each in named or ()]
    sources = [each if each == path.stem else path for each, path in paths]
    for plugin in {part.strategy: part.plugin for part in parts}.values():
        if plugin.load_domain:
            own = tuple(map(plugin.load_domain, plugin.domains if named is None else sources))
            if not 0 < len({domain["name"] for domain in own}) == len(own):
                raise UsageError("Name one or more domains with --domain, each of another name.")
            domains[plugin.name] = own
    if named is not None and not domains:
        raise UsageError(f"{parts[0].strategy} has no domains. Leave out --domain.")
    # Going through JSON makes the data the same as that which a manifest gives back.
    wording = PuzzleWording(domains, not any(isinstance(each, Path) for each in sources))
    return PuzzleWording.from_json(json.loads(json.dumps(wording.to_json())))


def _formula_wording(given: Given, parts: Sequence[Part]) -> FormulaWording:
    """A dataset has one wording, so the first part's strategy gives the defaults."""
    first = parts[0].plugin
    listed = _domains_named(given)
    domains = [
        each if each in BUILT_IN_DOMAINS else given.path("domain", each)
        for each in (first.domains if listed is None else listed)
    ]
    return load_formula_wording(given.values.get("templates", first.templates), domains)


def _clause_wording(given: Given, parts: Sequence[Part]) -> Wording:
    values = given.values
    words = None if values.get("vocabulary", WORD_LIST) == WORD_LIST else given.path("vocabulary")
    size = None if words else max(part.plugin.vocab_size for part in parts)
    if "vocab_size" in values:
        size = settings.whole_number(values["vocab_size"], "--vocab-size", 1, MOST_VOCABULARY)
    columns = None
    if "vocabulary_columns" in values:
        named = parse_value(tuple[str, ...], values["vocabulary_columns"], "--vocabulary-columns")
        columns = ",".join(named)
    longest = max(part.plugin.longest(part.options) for part in parts)
    return load_wording(_templates(given), words, size, longest, columns)


def _templates(given: Given) -> StrPath:
    written = given.values.get("templates", "paper")
    if written in BUILT_IN_PACKS:
        return written
    path = given.path("templates")
    if "templates" in given.flags:
        return written
    if re.fullmatch(r"\w[\w-]*", written) and not os.path.isdir(path):  # noqa: PTH112
        raise unknown("template pack", written, [*BUILT_IN_PACKS, "a folder beside the recipe"])
    return path
