"""From a recipe to staged shards and their manifest."""

import functools
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..dataset.manifest import Manifest
from ..dataset.shards import Written, write_shard
from ..dataset.staging import Staging, finished, mark_finished
from ..errors import LogicgenError
from ..executors import SharedWork, open_workers
from ..progress import progress_bar
from ..recipe import Recipe
from ..strategies.interface import Tables, TableStrategy
from .candidates import IMPURE
from .forecast import forecast_proofs
from .make_manifest import describe_split, make_manifest
from .materialize import ShardPlan, columns_of, plan_shards
from .select import plan_splits, select
from .theories import warn_of_untested_rules

_RELATIONS_IN_A_SHARD = 1_000_000
_REDRAWN_ON_RESUMING = 8


class Execution(NamedTuple):
    """How to run a build. None of it changes the rows."""

    workers: int = 1
    scheduler: str | None = None
    progress: bool = False
    overwrite: bool = False
    resume: bool = False


def write_shards(recipe: Recipe, staging: Staging, execution: Execution) -> Manifest:
    if recipe.wording is None:
        return _write_relations(recipe, staging)
    plans, columns = plan_splits(recipe), columns_of(recipe.parts)
    costs = [each for plan in plans for each in zip(plan.sources, plan.costs, strict=True)]
    processes = any(cost.wants_processes(source) for source, cost in costs)
    rows, labels = sum(plan.rows for plan in plans), recipe.kind.labels
    written: dict[str, list[Written]] = {plan.split: [] for plan in plans}
    shared = SharedWork((part.strategy for part in recipe.parts), staging.shards, writes=True)
    with open_workers(execution.workers, execution.scheduler, shared, processes=processes) as pool:
        if hard := [source for source, cost in costs if cost.needs_solver]:
            forecast_proofs(max(hard, key=lambda source: source.part.size), pool.count())
        with progress_bar("Selecting", rows, shown=execution.progress) as bar:
            selections = select(plans, pool, bar.update)
        shards = [
            shard
            for selection in selections
            for shard in plan_shards(selection, recipe.wording, columns, recipe.shard_rows)
        ]
        with progress_bar("Writing", rows, shown=execution.progress) as bar:
            results = pool.map(functools.partial(_write, staging, labels), shards)
            for shard, result in zip(shards, results, strict=True):
                written[shard.split].append(result)
                bar.update(result.rows)
    splits = {}
    for selection, (name, own) in zip(selections, written.items(), strict=True):
        if sum(shard.key_sum for shard in own) % 2**64 != selection.key_sum:
            staging.discard()
            names = " or ".join({source.part.strategy: 0 for source in selection.plan.sources})
            raise LogicgenError(
                f"The strategy {names} {IMPURE}, or it has changed since this build first began. "
                "The shards were discarded. Mend its sampler if need be, and build again."
            )
        splits[name] = describe_split(recipe, name, own, selection.distinct)
    if theory := getattr(recipe.wording, "theory", None):
        warn_of_untested_rules(theory, splits)
    notes = list(dict.fromkeys(note for part in recipe.parts for note in part.plugin.notes))
    examples = written[plans[0].split][0].examples
    return make_manifest(recipe, recipe.splits, splits, labels, columns, examples, notes)


def _write(staging: Staging, labels: tuple[str, ...], shard: ShardPlan) -> Written:
    path = staging.shard(shard.split, shard.number)
    written = finished(path)
    if written is None or not _is_current(shard, path):
        table, key_sum = shard.materialize()
        written = write_shard(table, path, labels, key_sum)
        mark_finished(path, written)
    return written


def _is_current(shard: ShardPlan, path: Path) -> bool:
    """Make a few of a finished shard's rows again, in case a plugin has been edited since."""
    sample, _ = shard.materialize(_REDRAWN_ON_RESUMING)
    with pq.ParquetFile(path) as file:
        table = file.read()
    stored = table.filter(pc.is_in(table["id"], sample["id"])).to_pylist()
    return all(row in stored for row in sample.to_pylist())


def make_tables(recipe: Recipe) -> Tables:
    (part,) = recipe.parts
    assert isinstance(part.declaration, TableStrategy)
    return part.declaration.tables(part.options, recipe.seed)


def _write_relations(recipe: Recipe, staging: Staging) -> Manifest:
    tables, splits, examples = make_tables(recipe), {}, None
    for name, table in tables.splits.items():
        written = []
        for number, start in enumerate(range(0, len(table), _RELATIONS_IN_A_SHARD)):
            rows = table.slice(start, _RELATIONS_IN_A_SHARD)
            written.append(write_shard(rows, staging.shard(name, number), tables.labels))
        if written:
            splits[name] = describe_split(recipe, name, written, len(table["id"].unique()))
            examples = examples or written[0].examples
    about = examples or [], tables.notes, tables.notice
    return make_manifest(recipe, tables.splits, splits, tables.labels, tables.columns, *about)
