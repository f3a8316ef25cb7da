"""What a recipe holds: named splits, each made of parts."""

import difflib
import heapq
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from .. import settings
from ..errors import LogicgenError, UsageError
from ..logic.keys import POOLS
from ..rows.kinds import KINDS, RELATIONS, RowKind
from ..settings import option_types
from ..strategies.interface import Strategy, Stratum, TableStrategy
from ..strategies.plugin_checks import strata_fault
from ..strategies.registry import load_strategy
from ..wording.formulas.wording import AnyWording

SHARD_ROWS = 50_000


@dataclass(frozen=True)
class Part:
    """Rows of one strategy with one set of options."""

    strategy: str
    options: Any
    size: int = 0
    repeats: bool = False
    uninstalled: Strategy | TableStrategy | None = None
    """The strategy itself, if it was passed as an object. An installed one travels as its name."""

    @property
    def declaration(self) -> Strategy | TableStrategy:
        return self.uninstalled or load_strategy(self.strategy)

    @property
    def plugin(self) -> Strategy:
        assert isinstance(self.declaration, Strategy)
        return self.declaration

    @property
    def flags(self) -> str:
        """The flags of its options, for a message that asks the user to change them."""
        return ", ".join(map(settings.flag, option_types(type(self.options)))) or "--strategy"

    def strata(self, pool: str) -> Sequence[Stratum]:
        strata = self.plugin.strata(self.options, pool)
        if fault := strata_fault(self.plugin, strata):
            raise LogicgenError(f"The strategy {self.strategy!r} {fault}. Mend its `strata`.")
        return strata


@dataclass(frozen=True)
class Recipe:
    """Sampled rows have `splits` and a `wording`. Relation rows have one part, `tables`."""

    name: str
    seed: int
    license: str
    splits: Mapping[str, list[Part]]
    wording: AnyWording | None = None
    tables: Part | None = None
    shard_rows: int = SHARD_ROWS
    """The digest depends on this, and no manifest stores it, so only tests change it."""

    @property
    def kind(self) -> RowKind:
        return KINDS[self.wording.language] if self.wording else RELATIONS

    @property
    def parts(self) -> list[Part]:
        sampled = [part for parts in self.splits.values() for part in parts]
        return [self.tables] if self.tables else sampled

    @property
    def path_options(self) -> set[str]:
        """The options that say where this machine keeps a file. They are never stored."""
        kinds = (option_types(part.declaration.options) for part in self.parts)
        return {name for options in kinds for name, kind in options.items() if kind is Path}

    def to_json(self) -> dict[str, Any]:
        """The recipe as a TOML file would give it, without the wording."""
        common = {"name": self.name, "seed": self.seed, "license": self.license}
        if part := self.tables:
            return {**common, "strategy": part.strategy, **settings.options_to_json(part.options)}
        splits = {
            name: [
                {"strategy": part.strategy, "size": part.size, "repeats": part.repeats}
                | settings.options_to_json(part.options)
                for part in parts
            ]
            for name, parts in self.splits.items()
        }
        return {**common, "splits": splits}


def pool_of(split: str) -> str:
    """The pool from which a split draws: the one that its name starts with."""
    pool = next((pool for pool in POOLS if split.startswith(pool)), None)
    if pool is None or not re.fullmatch(r"[a-z0-9_]{1,64}", split):
        nearest = [] if pool else difflib.get_close_matches(split.lower(), POOLS, n=1)
        hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
        raise UsageError(
            f"A split cannot be named {split!r}. {hint}Start its name with train, validation or "
            "test, and go on with small letters, digits or underscores, as in test_deep."
        )
    return pool


def step_of(parts: Sequence[Part]) -> int:
    """The fewest rows that can be balanced: two, or three where a part draws trios."""
    return max(2, *(part.plugin.members for part in parts))


def resized(parts: Sequence[Part], rows: int) -> list[Part]:
    """The parts in their old proportions, with `rows` in all.

    Rows are dealt a `step` at a time, to keep each part balanced, and by D'Hondt's method, under
    which no part shrinks when the whole grows: a smaller build must stay a subset of a larger one.
    """
    weights = [part.size for part in parts] if any(p.size for p in parts) else [1] * len(parts)
    total, step = sum(weights), step_of(parts)
    sizes = [rows // step * weight // total * step for weight in weights]

    def next_turn(i: int) -> tuple[Fraction, int]:
        row = sizes[i] + 1
        return Fraction(row if row == weights[i] else row + -row % step, weights[i]), i

    turns = sorted(next_turn(i) for i, weight in enumerate(weights) if weight)
    for _ in range(rows - sum(sizes)):
        _, i = turns[0]
        sizes[i] += 1
        heapq.heapreplace(turns, next_turn(i))
    return [replace(part, size=size) for part, size in zip(parts, sizes, strict=True)]
