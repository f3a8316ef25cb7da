"""Builds whose splits have several shards, though they have few rows."""

from dataclasses import replace
from pathlib import Path

from logicgen.pipeline.build import build_recipe
from logicgen.pipeline.write import Execution
from logicgen.recipe import make_recipe


def build_in_shards(rows, out, **settings):
    """Like `logicgen.build`, with at most `rows` rows in a shard."""
    execution = Execution(
        **{name: settings.pop(name) for name in {*Execution._fields} & {*settings}}
    )
    return build_recipe(replace(make_recipe(**settings), shard_rows=rows), Path(out), execution)
