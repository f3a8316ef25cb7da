"""From what a user names to an open dataset: a folder, or a release such as logicgen/sat@v1.0.0.

Only a name with a version reaches the network, and only if no folder has that name.
"""

import os
from pathlib import Path

from .dataset.manifest import MANIFEST, Manifest, read_manifest
from .dataset.reader import Dataset
from .errors import UsageError
from .files import StrPath
from .hub.versions import Version, as_version, is_repo
from .signatures import checks_arguments

DatasetSource = StrPath | Dataset


@checks_arguments
def open_dataset(source: DatasetSource) -> Dataset:
    """The dataset in a folder, or a release on the Hub, which is downloaded once."""
    if isinstance(source, Dataset):
        return source
    if release := _release_named(source):
        from .hub.download import download_release

        return download_release(*release)
    path = Path(source)
    if not (path / MANIFEST).is_file():
        fault = f"{path} has no {MANIFEST}" if path.is_dir() else f"There is no folder {path}"
        raise UsageError(
            f"{fault}. Name a folder that `logicgen build` wrote, such as data/sat, or a release "
            "on the Hub with its whole version, such as logicgen/sat@v1.0.0."
        )
    return Dataset(path, read_manifest(path / MANIFEST), is_local=not _is_cached(path))


def open_manifest(source: DatasetSource) -> Manifest:
    """The manifest in a file, or that of a dataset. No rows are downloaded."""
    if release := _release_named(source):
        from .hub.download import locate_release

        return locate_release(*release).manifest
    path = Path(source)
    if path.is_file() or path.suffix == ".json":
        return read_manifest(path)
    return open_dataset(source).manifest


def _release_named(source: DatasetSource) -> tuple[str, Version] | None:
    name = os.fspath(source).replace(os.sep, "/")
    repo, _, tag = name.partition("@")
    version = as_version(tag)
    return (repo, version) if version and is_repo(repo) and not Path(name).exists() else None


def _is_cached(path: Path) -> bool:
    """Whether the folder is in the Hub's cache, whose files are shared between versions."""
    return path.resolve().match("datasets--*/snapshots/*")
