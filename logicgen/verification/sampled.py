"""What `verify` asks of problems and puzzles: of the manifest, each shard and each split."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..dataset.manifest import SplitInfo
from ..dataset.manifest_recipe import Cell, declare_parts, expected_rows, stored_recipe
from ..dataset.reader import Dataset
from ..errors import LogicgenError
from ..recipe import pool_of
from ..rows import entailment
from ..rows.quick.columns import NULL, numbers_in, places_in
from ..rows.row_type import Failure, check_columns, has_nulls
from ..strategies.registry import REMOVED, strategy_names
from .shard_rows import ShardRows, installed_strategies, language_of

_NULLABLE = ("tier", "kind", "depth")


@dataclass
class Tally:
    """What the checks of a whole split need to know of one shard."""

    cells: Counter[Cell]
    labels: NDArray[np.bool_]
    keys: NDArray[np.uint64]
    unique: NDArray[np.bool_]
    """For each row, whether its part forbids repeats."""
    doubts: Sequence[str]


class SampledChecker:
    def __init__(self, dataset: Dataset, plain: bool = False) -> None:
        self._manifest, self._plain = dataset.manifest, plain
        self._doubts = Counter[str]()

    def check_manifest(self) -> Iterator[Failure]:
        """Any failure here stops the other checks."""
        manifest = self._manifest
        groups = [each for each in entailment.GROUPS.values() if each.name in manifest.schema.names]
        yield from check_columns(manifest.schema, [*manifest.kind.columns, *groups])
        if tuple(manifest.labels) != manifest.kind.labels:
            yield Failure("columns", f"the labels are named {manifest.labels}")
        try:
            if reason := language_of(manifest.wording, {}).wording_fault():
                yield Failure("wording", reason)
            for split in manifest.splits:
                pool_of(split)
            if not self._absent_strategies():
                recipe = stored_recipe(manifest)
                for name in {**recipe.splits, **manifest.splits}:
                    parts = manifest.splits[name].parts if name in manifest.splits else []
                    if parts != declare_parts(recipe, name):
                        yield Failure("balance", "its parts are not those of the recipe", name)
        except LogicgenError as error:
            yield Failure("manifest", str(error))

    def _absent_strategies(self) -> list[str]:
        names = {part.strategy for split in self._manifest.splits.values() for part in split.parts}
        return sorted(names - set(strategy_names()))

    def unchecked(self) -> list[str]:
        """A sentence for each thing that cannot be checked on this machine."""
        notes = [
            f"The strategy {name} {'was removed' if name in REMOVED else 'is not installed'}, so "
            "its shares were taken from the manifest and its own promises were not checked."
            for name in self._absent_strategies()
        ]
        notes += (
            f"The strategy {name} has no check of its own columns, so they were not checked."
            for name, strategy in installed_strategies(self._manifest).items()
            if strategy.columns and not strategy.check
        )
        notes += (f"{doubt} Times: {count:,}." for doubt, count in self._doubts.items())
        wording = self._manifest.wording
        if not wording.is_built_in or getattr(wording, "is_withdrawn", False):
            notes.append(
                "The wording is not one that logicgen ships. The text was compared with the "
                "manifest's phrases and forms, but only a reader can tell what those mean."
            )
        return notes

    def check_shard(self, split: str, table: pa.Table, failures: list[Failure]) -> Tally | None:
        """Add a shard's failures, with its rows numbered from 0. This runs in a worker."""
        kind = self._manifest.kind
        required = (name for name, *_ in kind.columns if name not in _NULLABLE)
        if damaged := [name for name in required if has_nulls(table[name].combine_chunks())]:
            failures.append(Failure("columns", f"there are nulls in {', '.join(damaged)}", split))
            return None
        whole = [column.combine_chunks() for column in table.columns]
        batch = pa.RecordBatch.from_arrays(whole, schema=table.schema)
        rows, parts = ShardRows(self._manifest, split, batch), self._manifest.splits[split].parts
        failures += rows.failures(self._plain)
        labels = batch["label"] if kind.labels else pa.nulls(len(batch), pa.int64())
        repeating = [share.strategy for part in parts if part.repeats for share in part.shares]
        return Tally(
            _count_cells(batch.select(["strategy", "tier"]).append_column("label", labels)),
            labels=numbers_in(labels.fill_null(0)) == 1,
            keys=rows.keys.key | np.uint64(1),  # The builder sets this bit too.
            unique=places_in(batch["strategy"], repeating) == NULL,
            doubts=rows.doubts,
        )

    def check_split(self, name: str, tallies: Sequence[Tally]) -> Iterator[Failure]:
        split = self._manifest.splits[name]
        self._doubts.update(doubt for tally in tallies for doubt in tally.doubts)
        found, expected = sum((t.cells for t in tallies), Counter()), expected_rows(split.parts)
        for cell in {**expected, **found}:
            if found[cell] != expected[cell]:
                strategy, tier, label = cell
                sort = f"{strategy} rows{'' if tier is None else f' at tier {tier}'}"
                verb = "are there" if label is None else f"have label {label}"
                counts = f"{found[cell]:,} {sort} {verb}, not {expected[cell]:,}"
                yield Failure("balance", counts, name)
        yield from _check_repeats(name, split, tallies)
        if _is_ordered(np.concatenate([tally.labels for tally in tallies])):
            yield Failure("order", "the order of the rows gives their labels away", name)

    def check_dataset(self) -> Iterator[Failure]:
        """Pools keep splits apart, so nothing is left to ask of all splits together."""
        yield from ()


def _count_cells(columns: pa.RecordBatch) -> Counter[Cell]:
    codes = np.zeros(len(columns), np.int64)
    for column in columns.columns:
        encoded = column.dictionary_encode(null_encoding="encode")
        codes = codes * len(encoded.dictionary) + numbers_in(encoded.indices)
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    cells = zip(*columns.take(firsts).to_pydict().values(), strict=True)
    return Counter(dict(zip(cells, counts.tolist(), strict=True)))


def _check_repeats(name: str, split: SplitInfo, tallies: Sequence[Tally]) -> Iterator[Failure]:
    keys = np.concatenate([tally.keys for tally in tallies])
    keys.sort()
    repeated = keys[1:][keys[1:] == keys[:-1]]
    if len(keys) - len(repeated) != split.distinct:
        counts = f"{len(keys) - len(repeated):,} problems are distinct, not {split.distinct:,}"
        yield Failure("counts", counts, name)
    # Rows do not say which part drew them, so this is all that holds where one part repeats.
    least = sum(part.rows for part in split.parts if not part.repeats)
    if any(part.repeats for part in split.parts) and len(keys) - len(repeated) < least:
        yield Failure("repeats", f"fewer than {least:,} problems are distinct", name)
    repeated, start = np.unique(repeated), 0
    first: dict[int, int] = {}
    for tally in tallies:
        for row in np.flatnonzero(tally.unique & np.isin(tally.keys, repeated)).tolist():
            earlier = first.setdefault(int(tally.keys[row]), start + row)
            if earlier != start + row:
                yield Failure("repeats", f"it repeats row {earlier}", name, start + row)
        start += len(tally.keys)


def _is_ordered(labels: NDArray[np.bool_]) -> bool:
    """Whether neighbours, or tenths of the split, are far more alike or unlike than by chance.

    Each bound is over seven standard deviations, which a shuffle passes less than once in 10¹⁰.
    """
    count, share = len(labels), float(labels.mean())
    changes = int(np.count_nonzero(labels[1:] != labels[:-1]))
    tenths = np.array_split(labels, min(10, count))
    return abs(changes - 2 * count * share * (1 - share)) > 3.6 * count**0.5 + 1 or any(
        abs(np.count_nonzero(tenth) - share * len(tenth)) > 3.6 * len(tenth) ** 0.5
        for tenth in tenths
    )
