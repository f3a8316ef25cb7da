"""`logicgen build`."""

import functools
import glob
import json
import os
import re
from typing import Any

import click

from ..dataset.reader import Dataset
from ..pipeline.build import build
from .common import emit, format_table, json_option, scheduler_option, workers_option
from .recipe_flags import RecipeCommand


@click.command("build", cls=RecipeCommand)
@click.option("--from-manifest", metavar="FILE", help="Rebuild a dataset, and compare digests.")
@click.option("--out", metavar="DIR", help="[default: data/<strategy or recipe>]")
@click.option("--overwrite", is_flag=True, help="Replace the dataset there. Other files stay.")
@click.option("--resume", is_flag=True, help="Succeed if this build has finished already.")
@workers_option
@scheduler_option
@json_option
def command(as_json: bool, **settings: Any) -> None:
    """Build a dataset that `datasets.load_dataset` opens.

    The same settings and seed always give the same rows. Ranges are written 5-9, or 7. After a
    kill, the same command goes on from the shards that were finished.
    """
    dataset = build(progress=True, **settings)
    splits = {
        name: {"rows": split.rows, "distinct": split.distinct, "counts": split.counts}
        for name, split in dataset.manifest.splits.items()
    }
    data = {"path": dataset.path, "digest": dataset.digest, "splits": splits}
    emit(as_json, data, _summary(dataset))


def _summary(dataset: Dataset) -> str:
    labels = dataset.manifest.labels
    rows = [
        [name, f"{split.rows:,}", *(f"{split.counts['label'].get(each, 0):,}" for each in labels)]
        for name, split in dataset.manifest.splits.items()
    ]
    return (
        f"Wrote {dataset.path}, with digest {dataset.digest[:16]}.\n\n"
        f"{format_table([['split', 'rows', *labels], *rows])}\n\n"
        f"{_how_to_load(dataset)}"
    )


def _how_to_load(dataset: Dataset) -> str:
    """`datasets` gives meanings of its own to some paths, such as json, br[1] and x.py."""
    given, whole = dataset.path.as_posix(), dataset.path.resolve().as_posix()
    lead, literal = "Load it with", functools.partial(json.dumps, ensure_ascii=False)
    if "::" in whole or os.path.expandvars(whole) != whole:
        lead = "datasets cannot open a path with :: or $NAME in it. Move the folder, and then run"
        arguments = literal("path/to/the/folder")
    elif re.search(r"[*?[]|\.py$", whole):
        files = {
            name: [f"{glob.escape(whole)}/{pattern}" for pattern in split.patterns(name)]
            for name, split in dataset.manifest.splits.items()
        }
        arguments = f'"parquet", data_files={literal(files)}'
    else:
        arguments = literal(whole if given[0] == "~" else given if "/" in given else f"./{given}")
    return f"{lead}:\n  from datasets import load_dataset\n  load_dataset({arguments})"
