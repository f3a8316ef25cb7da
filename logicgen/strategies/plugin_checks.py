"""Mistakes in what a plugin declares, found before they can spoil a dataset."""

import dataclasses
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..rows.row_type import SCALARS
from ..settings import is_repeatable, option_types
from .interface import Strategy, Stratum, TableStrategy

MOST_SHARES = 10_000
_LABELLINGS = {1: ((0,), (1,)), 2: ((0, 0), (0, 1), (1, 1)), 3: ((0, 0, 1),)}
# Options share one namespace with these, in flags, keywords and recipes.
_RESERVED = {
    *("name", "splits", "size", "strategy", "recipe", "train", "validation", "test", "seed"),
    *("vocab_size", "vocabulary", "templates", "repeats", "license", "from_manifest", "out"),
    *("overwrite", "resume", "workers", "scheduler", "progress", "json", "help", "rows", "split"),
    *("explain", "format", "task", "prompt", "conversational", "rank", "world_size", "start"),
    *("domain", "vocabulary_columns"),
}


def strategy_fault(strategy: Strategy | TableStrategy) -> str | None:
    options = strategy.options
    if not dataclasses.is_dataclass(options) or any(
        field.default is dataclasses.MISSING for field in dataclasses.fields(options)
    ):
        return "has options that are not a dataclass with defaults"
    try:
        kinds = option_types(options)
    except NameError as error:
        return f"has an option whose type cannot be found ({error})"
    for name, kind in kinds.items():
        if name in _RESERVED:
            return f"has an option named {name}, which is a name of logicgen's own"
        if is_repeatable(kind) and typing.get_args(kind)[0] is Path:
            return f"has a tuple of paths as its option {name}, where only one path is allowed"
    if isinstance(strategy, Strategy) and strategy.vocabulary not in (None, "neutral"):
        return f"has the vocabulary {strategy.vocabulary!r}, but 'neutral' is the only built-in one"
    if isinstance(strategy, Strategy):
        if strategy.members == 3 and strategy.language != "formulas":
            return 'draws trios, so its language must be "formulas"'
        if strategy.members not in ([1] if strategy.language == "puzzles" else _LABELLINGS):
            return f"has {strategy.members!r} members, where puzzles have 1 and others 1, 2 or 3"
    for family in ("probes", "partial_reasoners"):
        probes = getattr(strategy, family, {})
        if not isinstance(probes, Mapping) or not all(
            isinstance(name, str) and callable(probe) for name, probe in probes.items()
        ):
            return f"has {family} that are not a dictionary from names to functions"
    for column in strategy.columns if isinstance(strategy, Strategy) else ():
        if not _is_storable(column.type):
            allowed = f"{', '.join(SCALARS)}, or lists and structs of those"
            return f"has a column {column.name} of the type {column.type}, and not {allowed}"
    return None


def _is_storable(kind: Any) -> bool:
    if pa.types.is_list(kind):
        return _is_storable(kind.value_type)
    if pa.types.is_struct(kind):
        return kind.num_fields > 0 and all(_is_storable(field.type) for field in kind)
    return kind in SCALARS.values()


def strata_fault(strategy: Strategy, strata: Sequence[Stratum]) -> str | None:
    labellings = ((),) if strategy.language == "puzzles" else _LABELLINGS[strategy.members]
    for stratum in strata:
        if tuple(sorted(stratum.labels)) not in labellings:
            return f"has a stratum with the labels {stratum.labels}, and not one of {labellings}"
        if stratum.variant not in (strategy.variants or [None]):
            return f"has a stratum whose variant, {stratum.variant!r}, is not among its variants"
        if stratum.tier is not None and stratum.tier < 0:
            return "has a stratum with a negative tier"
    if len({(sum(each.labels), each.tier, each.variant) for each in strata}) < len(strata):
        return "has the same stratum twice"
    shares = [stratum.share for stratum in strata]
    if {type(share) for share in shares} != {int} or min(shares) < 1 or sum(shares) > MOST_SHARES:
        return f"needs shares that are positive whole numbers, at most {MOST_SHARES:,} in all"
    return None
