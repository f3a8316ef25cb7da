"""The files of a release: the builder's, the reports, release.json and a card that names it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..dataset.card import refreshed, render_card
from ..dataset.manifest import CARD, MANIFEST, Manifest
from ..dataset.reader import Dataset
from ..dataset.reports import Envelope, current_reports, read_envelope
from ..errors import LogicgenError, UsageError
from ..hub.versions import RELEASE, Release, Version, as_file
from ..text_files import read_text

MOST_SHARDS = 10_000


File = bytes | Path
"""Small files are held in memory. Shards stay on disk."""


def has_id(file: File, stored: str) -> bool:
    """Whether `stored`, the Hub's id of a file, is this file's SHA-256 or its id as a git blob."""
    data = file.read_bytes() if isinstance(file, Path) else file
    if stored == hashlib.sha256(data).hexdigest():
        return True
    blob = b"blob %d\0%b" % (len(data), data)
    algorithm = "sha256" if len(stored) == 64 else "sha1"
    return stored == hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Contents:
    release: Release
    manifest: Manifest
    card: str
    files: Mapping[str, File]


def choose_reports(dataset: Dataset, *, validation: bool) -> dict[str, Envelope]:
    """The reports to publish. Without `validation` a pass is left out, but never a failure."""
    reports = current_reports(dataset.path, dataset.digest)
    passed = "validation" in reports and reports["validation"].passed
    if validation and not passed:
        raise LogicgenError(
            f"{_why_not_validated(dataset, reports)} Run `logicgen validate {dataset.path}`, or "
            "pass --no-validation to publish with a card that says it was not validated."
        )
    if passed and not validation:
        del reports["validation"]
    return reports


def _why_not_validated(dataset: Dataset, reports: Mapping[str, Envelope]) -> str:
    path = dataset.path / "validation.json"
    if "validation" in reports:
        return f"{path} does not record a pass."
    if not path.exists():
        return f"{dataset.path} has no {path.name}."
    try:
        read_envelope(path)
    except UsageError as error:
        return str(error)
    return f"{path} is about other rows, or is another kind of report."


def gather(
    dataset: Dataset, reports: Mapping[str, Envelope], repo: str, version: Version
) -> Contents:
    manifest = dataset.manifest
    shards = [shard.path for split in manifest.splits.values() for shard in split.shards]
    if len(shards) > MOST_SHARDS:
        raise UsageError(
            f"{dataset.path} has {len(shards):,} shards, and a folder on the Hub holds "
            f"{MOST_SHARDS:,} files. Publish a smaller build."
        )
    validated = "validation" in reports and bool(reports["validation"].passed)
    release = Release(str(version), manifest.digest, validated)
    fresh = render_card(manifest, reports, repo=repo, tag=version.tag, validated=validated)
    card = refreshed(read_text(dataset.path / CARD), fresh)
    files: dict[str, File] = {CARD: card.encode(), RELEASE: as_file(release)}
    for name in (MANIFEST, *(f"{report}.json" for report in reports)):
        files[name] = read_text(dataset.path / name).encode()
    files |= {name: dataset.path.absolute() / name for name in shards}
    return Contents(release, manifest, card, files)
