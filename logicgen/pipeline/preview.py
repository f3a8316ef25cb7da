"""`preview`: a few of the rows that a build would write, made in memory, or of those it wrote."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..dataset.sample import sample_groups
from ..errors import UsageError, unknown
from ..executors.local import Workers
from ..files import StrPath
from ..interpreter import MOST_LOOPS, interpreting
from ..recipe import Part, Recipe, make_recipe, pool_of, resized, step_of
from ..rows import entailment
from ..rows.kinds import RELATIONS
from ..settings import flag, whole_number
from ..signatures import checks_arguments
from ..sources import DatasetSource, open_dataset
from ..strategies.interface import Strategy
from ..wording.formulas.wording import AnyWording
from .materialize import columns_of, plan_shards
from .select import plan_splits, select
from .write import make_tables

_MOST_INTERPRETED = 100
"""For more rows than this, compiling is mostly quicker than interpreting."""


@dataclass(frozen=True)
class Preview:
    rows: list[dict[str, Any]]
    labels: tuple[str, ...]
    wording: AnyWording | None = field(repr=False)
    """What `explain` needs. None for relation rows."""


@checks_arguments
def preview(
    strategy: str | Strategy | None = None,
    *,
    recipe: StrPath | None = None,
    dataset: DatasetSource | None = None,
    rows: int = 5,
    split: str | None = None,
    **settings: Any,
) -> Preview:
    """Some rows of `split`, by default the first, for the same settings as `build` takes.

    With `dataset`, they are a sample of a dataset that is built already, drawn with `seed`.
    The members of a pair or a trio come one after the other.
    """
    rows = whole_number(rows, "--rows", 1, 100_000)
    if dataset is not None:
        return _stored(dataset, rows, split, strategy=strategy, recipe=recipe, **settings)
    plan = make_recipe(recipe, strategy=strategy, **settings)
    if plan.wording is None:
        tables = make_tables(plan)
        name = _chosen(split, [name for name, table in tables.splits.items() if len(table)])
        return Preview(tables.splits[name].slice(0, rows).to_pylist(), tables.labels, None)
    name = _chosen(split, [name for name, parts in plan.splits.items() if _rows(parts)])
    groups: dict[object, list[dict[str, Any]]] = {}
    with interpreting(MOST_LOOPS if rows <= _MOST_INTERPRETED else 0):
        (selection,) = select(plan_splits(_shrunk(plan, name, rows), hasty=True), Workers())
        needed = -(-rows // min(source.members for source in selection.plan.sources))
        for shard in plan_shards(selection, plan.wording, columns_of(plan.parts)):
            for row in shard.materialize(needed)[0].to_pylist():
                groups.setdefault(entailment.group_of(row) or len(groups), []).append(row)
    shown = [row for group in groups.values() for row in group][:rows]
    return Preview(shown, plan.kind.labels, plan.wording)


def _stored(
    source: DatasetSource, rows: int, split: str | None, seed: object = None, **settings: Any
) -> Preview:
    if name := next((name for name, value in settings.items() if value is not None), None):
        raise UsageError(
            f"{flag(name)} is a setting for new rows, and those of a folder are made already. "
            "Leave out one of the two."
        )
    dataset = open_dataset(source)
    manifest, seed = dataset.manifest, whole_number(seed or 0, "--seed", 0)
    # Two more leave room for the whole of the last trio.
    groups = sample_groups(dataset, _chosen(split, list(manifest.splits)), rows + 2, seed)
    shown = [row for group in groups for row in group][:rows]
    wording = None if manifest.kind is RELATIONS else manifest.wording
    return Preview(shown, tuple(manifest.labels), wording)


def _chosen(split: str | None, names: list[str]) -> str:
    if split is not None and split not in names:
        raise unknown("split", split, names)
    return split or names[0]


def _rows(parts: list[Part]) -> int:
    return sum(part.size for part in parts)


def _shrunk(recipe: Recipe, split: str, rows: int) -> Recipe:
    """The recipe with only this split, just large enough for each stratum to have its chance."""
    parts = recipe.splits[split]
    strata = [each for part in parts for each in part.strata(pool_of(split))]
    size = max(rows, sum(len(stratum.labels) or 1 for stratum in strata))
    splits = {name: resized(others, 0) for name, others in recipe.splits.items()}
    splits[split] = resized(parts, min(size + -size % step_of(parts), _rows(parts)))
    return replace(recipe, splits=splits)
