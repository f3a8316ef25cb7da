"""Pass two: draw the chosen candidates again, certify them and put them into words."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import LogicgenError
from ..logic.keys import ids
from ..recipe import SHARD_ROWS, Part
from ..rng import generator, shuffle, stream_key
from ..rows import entailment
from ..rows.kinds import KINDS
from ..rows.row_type import Column
from ..strategies.interface import NO_TIER
from ..wording.formulas.wording import AnyWording
from .candidates import CandidateSource
from .select import INDEX_BITS, Selection

_CHECK_ONE_IN = 1000

# Shards are hashed one by one, so digests depend on these and on `Recipe.shard_rows`. A very large
# split gets larger shards, to keep 10⁹ rows within the 10,000 files of a folder on the Hub.
_LARGE_SHARD, _LARGE_SPLIT = 125_000, 20_000_000
_LITERALS_IN_A_ROW = 40


def columns_of(parts: Iterable[Part]) -> list[Column]:
    """All columns that any of the parts has."""
    columns: dict[str, Column] = {}
    for part in parts:
        plugin = part.plugin
        group = [entailment.GROUPS[plugin.members]] if plugin.members > 1 else []
        for column in (*KINDS[plugin.drawn_language].columns, *group, *plugin.columns):
            if columns.setdefault(column.name, column) != column:
                raise LogicgenError(
                    f"The strategy {part.strategy} declares a column {column.name}, which the "
                    "dataset already has with another meaning. Rename it."
                )
    return list(columns.values())


def make_rows(
    source: CandidateSource,
    indices: NDArray[np.int64],
    wording: AnyWording,
    columns: Sequence[Column],
) -> tuple[pa.Table, int]:
    """The rows of these candidates, in order, and the sum of their keys."""
    drawn, members = source.draw(indices), source.members
    keys = source.language.keys(drawn.batch, source.strategy)
    tiers = np.full(len(indices), NO_TIER) if drawn.tiers is None else drawn.tiers
    tiers = np.repeat(tiers, members).astype(np.int32)
    variants = np.zeros(len(indices), np.int8) if drawn.variants is None else drawn.variants
    names = pa.array(source.strategy.variants or [source.part.strategy])
    values = {
        **drawn.columns,
        **source.language.columns(drawn, source.seeds(indices), members, wording),
        "id": ids(keys.key, keys.check),
        "strategy": names.take(np.repeat(variants, members)),
        "tier": pa.array(tiers, mask=tiers == NO_TIER),
    }
    if members > 1:
        key, check = (half.reshape(-1, members).sum(axis=1).repeat(members) for half in keys[:2])
        values[entailment.GROUPS[members].name] = ids(key, check, "t")
    arrays = [values.get(name, pa.nulls(len(tiers), kind)) for name, kind, _ in columns]
    table = pa.Table.from_arrays(arrays, schema=pa.schema([column[:2] for column in columns]))
    _spot_check(table, source)
    return table, int(keys.key.sum())


def _spot_check(table: pa.Table, source: CandidateSource) -> None:
    """Have python-sat and the independent checker judge the first rows, which are a random few."""
    sample = table.slice(0, 10 + len(table) // _CHECK_ONE_IN)
    for row in sample.drop_columns("premises").to_pylist():
        for column, fault in source.language.check_row(row):
            raise LogicgenError(
                f"The builder's check of its own work failed, in the {column} of {row['id']}: "
                f"{fault}. Please report this as a bug, with your settings, to the makers of "
                f"the strategy {source.part.strategy}."
            )


@dataclass(frozen=True)
class ShardPlan:
    """The candidates of one shard."""

    split: str
    number: int
    sources: Sequence[CandidateSource]
    chosen: NDArray[np.int64]
    wording: AnyWording
    columns: Sequence[Column]

    def materialize(self, most: int | None = None) -> tuple[pa.Table, int]:
        """The shard's rows, and the sum of their keys.

        With `most`, it makes only the rows of so many candidates: those that have the first rows.
        """
        positions, indices = np.divmod(self.chosen, 1 << INDEX_BITS)
        # Rows are made part by part. This gives the candidate of each.
        owners = np.argsort(positions, kind="stable")
        owners = owners.repeat(np.array([s.members for s in self.sources])[positions[owners]])
        order = np.arange(len(owners))
        if is_mixed := len(owners) > len(indices) or positions.min() < positions.max():
            # Mix the parts again, and part the members of each pair or trio.
            key = stream_key("shard", self.sources[0].seed, self.split, self.number)
            shuffle(generator(key), order)
        if most is not None:
            kept = sorted(list(dict.fromkeys(owners[order].tolist()))[:most])
            positions, indices, is_made = positions[kept], indices[kept], np.isin(owners, kept)
            order = (np.cumsum(is_made) - 1)[order[is_made[order]]]
        made = [
            make_rows(source, indices[positions == position], self.wording, self.columns)
            for position, source in enumerate(self.sources)
            if position in positions
        ]
        table = pa.concat_tables(table for table, _ in made)
        return table.take(order) if is_mixed else table, sum(key for _, key in made) % 2**64


def plan_shards(
    selection: Selection, wording: AnyWording, columns: Sequence[Column], rows: int = SHARD_ROWS
) -> Iterator[ShardPlan]:
    """Cut a split into equal shards of at most `rows` rows, or fewer if problems are large."""
    plan, chosen = selection.plan, selection.chosen
    load = sum(
        source.part.size * max(cost.literals, _LITERALS_IN_A_ROW)
        for source, cost in zip(plan.sources, plan.costs, strict=True)
    )
    capacity = _LITERALS_IN_A_ROW * (_LARGE_SHARD if plan.rows > _LARGE_SPLIT else rows)
    count = -(-load // capacity)
    edges = (len(chosen) * i // count for i in range(count + 1))
    for number, (start, end) in enumerate(itertools.pairwise(edges)):
        yield ShardPlan(plan.split, number, plan.sources, chosen[start:end], wording, columns)
