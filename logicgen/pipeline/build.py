"""`build`: turn a recipe into a whole dataset folder, or leave the folder as it was."""

import errno
import logging
from pathlib import Path
from typing import Any

from ..dataset.digest import differences, hash_columns, hash_json, hash_split
from ..dataset.manifest import Manifest
from ..dataset.manifest_recipe import stored_recipe
from ..dataset.reader import Dataset
from ..dataset.staging import staged
from ..errors import LogicgenError, UsageError
from ..executors.local import worker_count
from ..files import StrPath
from ..recipe import Recipe, make_recipe
from ..signatures import checks_arguments
from ..sources import DatasetSource, open_manifest
from ..strategies.interface import Strategy
from ..version import VERSION
from .write import Execution, write_shards


@checks_arguments
def build(
    strategy: str | Strategy | None = None,
    *,
    recipe: StrPath | None = None,
    from_manifest: DatasetSource | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    resume: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> Dataset:
    """Build a dataset in the folder `out`, by default data/<strategy or recipe>.

    Keywords are named as the flags of `logicgen build`: `build(strategy="sat", atoms=(5, 9),
    train="100k", seed=1)`. With `from_manifest`, rebuild that dataset, and fail if the rows differ.
    `strategy` may also be a `Strategy` object, which need not be installed.

    After a kill, the same call goes on from the finished shards. With `resume`, it also accepts a
    build that has finished, and refuses to start afresh beside one that had other settings.
    """
    execution = Execution(worker_count(workers), scheduler, progress, overwrite, resume)
    if from_manifest is None:
        original, plan = None, make_recipe(recipe, strategy=strategy, **settings)
    else:
        original = open_manifest(from_manifest)
        plan = stored_recipe(original, recipe=recipe, strategy=strategy, **settings)
    folder = Path("data", plan.name) if out is None else Path(out)
    try:
        return build_recipe(plan, folder, execution, original)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise LogicgenError(
            f"The disk is full: no space is left for {folder} ({error.strerror}). Make room and "
            "run the command again, or pass another --out."
        ) from error


def build_recipe(
    recipe: Recipe, folder: Path, execution: Execution, original: Manifest | None = None
) -> Dataset:
    """Build a recipe that has been checked. The rows must be those of `original`, if given."""
    wording = recipe.wording and [recipe.wording.to_json(), recipe.wording.vocabulary]
    with staged(folder, hash_json([VERSION, recipe.to_json(), wording])[:16]) as staging:
        if earlier := staging.earlier():
            same = (
                earlier.recipe == recipe.to_json()
                and (recipe.wording is None or earlier.wording == recipe.wording)
                and (original is None or original.digest == earlier.digest)
            )
            # A build may have been killed after it had put its dataset in place.
            was_killed = staging.shards.exists() and not execution.overwrite
            resumes = same and (execution.resume or was_killed)
            if resumes and _is_whole(Dataset(folder, earlier)):
                logging.getLogger("logicgen").info("%s is finished already.", folder)
                return Dataset(folder, earlier)
            if not (resumes or execution.overwrite):
                raise UsageError(
                    f"{folder} already holds a dataset{'' if same else ', with other settings'}. "
                    "Pass --overwrite to replace it, or another --out."
                )
        staging.prepare(resume=execution.resume)
        manifest = write_shards(recipe, staging, execution)
        if original and original.digest != manifest.digest:
            staging.discard()
            changed = "; ".join(differences(original.hashes, manifest.hashes)) or "the digest alone"
            raise LogicgenError(
                f"The rebuilt digest {manifest.digest[:12]} differs from the manifest's, "
                f"{original.digest[:12]} ({changed}), so the rows were discarded. logicgen "
                f"{original.logicgen_version} made that dataset and this is {VERSION}. Use the "
                "version, and the plugins, that made it, and a manifest that has not been edited."
            )
        staging.commit(manifest)
        return Dataset(folder, manifest)


def _is_whole(dataset: Dataset) -> bool:
    try:
        return all((dataset.path / file).is_file() for file in dataset.manifest.files) and all(
            split.hashes == hash_split([hash_columns(dataset.read_shard(s)) for s in split.shards])
            for split in dataset.manifest.splits.values()
        )
    except LogicgenError:
        return False
