"""The manifest of a finished build."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..dataset.column_types import from_arrow
from ..dataset.digest import digest_of, hash_split
from ..dataset.manifest import About, ColumnInfo, Manifest, SplitInfo, name_shards
from ..dataset.manifest_recipe import declare_parts
from ..dataset.shards import Written, add_counts
from ..logic.keys import POOLS
from ..recipe import Recipe
from ..rows.row_type import Column
from ..settings import as_flags, options_to_json
from ..version import VERSION
from ..wording.formulas.wording import FormulaWording
from ..wording.puzzles import PuzzleWording


def make_manifest(
    recipe: Recipe,
    split_names: Iterable[str],
    splits: dict[str, SplitInfo],
    labels: Sequence[str],
    columns: Sequence[Column],
    examples: list[dict[str, Any]],
    notes: Sequence[str],
    notice: str = "",
) -> Manifest:
    """`splits` describes those of `split_names` that have rows."""
    strategies = [part.declaration for part in recipe.parts]
    about = About(
        name=recipe.name,
        license=recipe.license,
        summaries={strategy.name: strategy.summary for strategy in strategies},
        command=_command(recipe),
        left_out=[name for name in split_names if name not in splits],
        notes=list(notes),
        notice=notice,
        citations=list(dict.fromkeys(text for each in strategies for text in each.citations)),
        examples=examples,
    )
    return Manifest(
        format_version=recipe.kind.format_version,
        logicgen_version=VERSION,
        digest=digest_of({name: split.hashes for name, split in splits.items()}),
        row_type=recipe.kind.row_type,
        recipe=recipe.to_json(),
        labels=list(labels),
        columns=[ColumnInfo(name, from_arrow(kind), text) for name, kind, text in columns],
        splits=splits,
        about=about,
        wording_data=recipe.wording and recipe.wording.to_json(),
        vocabulary=list(recipe.wording.vocabulary) if recipe.wording else [],
    )


def describe_split(recipe: Recipe, name: str, written: list[Written], distinct: int) -> SplitInfo:
    return SplitInfo(
        rows=sum(shard.rows for shard in written),
        distinct=distinct,
        bytes=sum(shard.bytes for shard in written),
        shards=name_shards(name, written),
        hashes=hash_split([shard.hashes for shard in written]),
        counts=add_counts([shard.counts for shard in written]),
        parts=declare_parts(recipe, name),
    )


def _command(recipe: Recipe) -> str | None:
    """The command line that gives this recipe, if it needs no file and no Python object."""
    first, wording = recipe.parts[0], recipe.wording
    flags = {"strategy": first.strategy, **options_to_json(first.options)}
    if wording:
        is_plain = tuple(recipe.splits) == POOLS and len(recipe.parts) == len(POOLS)
        alike = all(replace(part, size=first.size) == first for part in recipe.parts)
        if not (is_plain and alike and wording.is_built_in):
            return None
        flags |= {name: parts[0].size for name, parts in recipe.splits.items()}
        if isinstance(wording, PuzzleWording):
            flags["domain"] = [domain["name"] for domain in wording.of(first.strategy)]
        elif isinstance(wording, FormulaWording):
            flags |= {"domain": [each.name for each in wording.domains], "templates": wording.pack}
        elif wording.is_withdrawn:
            return None
        else:
            flags |= {"vocab_size": len(wording.vocabulary), "templates": wording.pack}
        flags["repeats"] = first.repeats
    flags |= {"seed": recipe.seed, "license": recipe.license}
    return None if first.uninstalled else shlex.join(["logicgen", "build", *as_flags(flags)])
