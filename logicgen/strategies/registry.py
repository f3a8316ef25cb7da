"""The installed strategies, found through the entry-point group `logicgen.strategies`."""

import contextlib
import dataclasses
import functools
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from ..errors import LogicgenError, UsageError, unknown
from ..rows.kinds import CLAUSES, KINDS
from ..settings import flag, options_to_json, parse_value
from .interface import Strategy, TableStrategy
from .plugin_checks import strategy_fault

DEFAULT_STRATEGY = "sat"
REMOVED = {
    "twins": "relay for long proofs, or threshold for pairs with the same words",
    "cases": "threshold, whose pairs need a search by cases",
}
"""Strategies that stored datasets may name, and what to use in their place."""


@functools.cache
def _entries() -> dict[str, set[EntryPoint]]:
    entries = entry_points(group="logicgen.strategies")
    return {name: set(entries.select(name=name)) for name in entries.names}


def strategy_names() -> list[str]:
    return sorted(_entries())


@functools.cache
def load_strategy(name: str) -> Strategy | TableStrategy:
    """The strategy of that name. A plugin that is broken is an error, but only when asked for."""
    if name in REMOVED and name not in _entries():
        raise UsageError(
            f"The strategy {name} was removed, because a parity count solves its rows. Use "
            f"{REMOVED[name]}. Stored {name} datasets still open, and logicgen 0.2.0 builds them."
        )
    if name not in _entries():
        raise unknown("strategy", name, strategy_names())
    entry, *rivals = sorted(_entries()[name], key=lambda entry: entry.value)
    if rivals:
        raise LogicgenError(
            f"Both {entry.value} and {rivals[0].value} are installed as the strategy {name!r}. "
            "Uninstall one of them."
        )
    fix = "Mend or uninstall the package that provides it."
    try:
        strategy = entry.load()
    except Exception as error:
        raise LogicgenError(
            f"The strategy {name!r} ({entry.value}) failed to load: {error!r}. {fix}"
        ) from error
    if not isinstance(strategy, Strategy | TableStrategy) or strategy.name != name:
        raise LogicgenError(f"{entry.value} is not a strategy named {name!r}. {fix}")
    if fault := strategy_fault(strategy):
        raise LogicgenError(f"The strategy {name!r} {fault}. {fix}")
    return strategy


def find_strategy(given: object, setting: str = "--strategy") -> Strategy | TableStrategy:
    """The strategy that a setting names, or is."""
    if not isinstance(given, Strategy | TableStrategy):
        return load_strategy(parse_value(str, given, setting))
    # A manifest holds only the name, by which `verify` would find the installed one.
    if given.name in _entries() and given is not load_strategy(given.name):
        raise UsageError(f"Another strategy is installed as {given.name!r}. Rename yours.")
    if fault := strategy_fault(given):
        raise UsageError(f"The strategy {given.name!r} {fault}. Mend it.")
    return given


def known_shortcuts(name: str) -> str:
    """A strategy's warning for a card. It is empty if its plugin is missing or broken."""
    with contextlib.suppress(LogicgenError):
        return getattr(load_strategy(name), "known_shortcuts", "")
    return (name in REMOVED) * (
        "A count of local patterns modulo 2 gets nearly every label right, and at low tiers so "
        "does looking up the problem's shape in the training rows. So a high score does not show "
        "that a model reasons, and logicgen no longer builds these rows."
    )


def list_strategies() -> list[dict[str, Any]]:
    """Each installed strategy's name, summary, row type, options and defaults."""
    return [_describe(load_strategy(name)) for name in strategy_names()]


def _describe(strategy: Strategy | TableStrategy) -> dict[str, Any]:
    defaults = options_to_json(strategy.options())
    options = [
        {
            "name": field.name,
            "flag": flag(field.name),
            "default": str(field.default)
            if isinstance(field.default, Path)
            else defaults.get(field.name),
            "help": field.metadata.get("help", ""),
        }
        for field in dataclasses.fields(strategy.options)
    ]
    common = {"name": strategy.name, "summary": strategy.summary, "options": options}
    if isinstance(strategy, TableStrategy):
        return {**common, "row_type": "relation", "defaults": {}}
    sizes = dict(zip(("train", "validation", "test"), strategy.sizes, strict=True))
    flags = sizes | {"vocab_size": strategy.vocab_size, "repeats": strategy.repeats}
    kind = KINDS[strategy.language or "clauses"]
    if kind is not CLAUSES:
        del flags["vocab_size"]
    return {**common, "row_type": kind.row_type, "defaults": flags}
