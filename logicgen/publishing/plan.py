"""What a push may do to a repository. A version never changes, and main never goes back."""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from ..dataset.card import intruders
from ..dataset.manifest import CARD, MANIFEST, read_manifest
from ..dataset.reports import REPORTS, read_report
from ..errors import LogicgenError, UsageError
from ..hub.versions import RELEASE, UNFINISHED, Release, Version, read_release, read_unfinished
from .release_files import Contents, has_id
from .repository import ForeignFileError, Remote, State

_REPORT_FILES = {f"{name}.json" for name in REPORTS}


class Changes(NamedTuple):
    added: list[str]
    replaced: list[str]
    removed: list[str]


class Standing(NamedTuple):
    """Where a version stands in a repository that may have it."""

    tagged: str | None
    """The version's commit, if it is published, with this digest."""
    untagged: Release | None
    """The release on main, if its push stopped between commit and tag."""


def check_privacy(remote: Remote, state: State, *, private: bool) -> None:
    if private and not state.private:
        raise UsageError(
            f"{remote.repo} is public, so nothing was sent. Make it private in its settings on the "
            "Hub, or leave out --private."
        )


def check_version(remote: Remote, state: State, version: Version, digest: str) -> Standing:
    """Refuse a version that is taken by other rows, or that is not the newest."""
    if version in state.tags:
        commit = remote.commit_of(version)
        _check_tag(remote, commit, version, digest)
        return Standing(commit, None)
    on_main = remote.read(state.head, RELEASE, read_release)
    newest = max([*state.tags, on_main.version if on_main else version])
    if newest > version:
        raise LogicgenError(
            f"{remote.repo} has version {newest}, and an older version never replaces a newer "
            f"one. Publish this as a version after {newest}."
        )
    if on_main and on_main.version == version and on_main.digest != digest:
        raise _taken(remote, version, on_main.digest, digest)
    return Standing(None, on_main if on_main and on_main.version not in state.tags else None)


def _check_tag(remote: Remote, commit: str, version: Version, digest: str) -> None:
    manifest = None
    with contextlib.suppress(ForeignFileError):
        manifest = remote.read(commit, MANIFEST, read_manifest)
    release = manifest and remote.read(commit, RELEASE, read_release)
    if manifest is None or (release and release.version != version):
        held = f"version {release.version}" if release else "no dataset that this logicgen reads"
        raise LogicgenError(
            f"The tag {version.tag} of {remote.repo} points to a commit that holds {held}. A tag "
            "is never moved: publish this as a new version."
        )
    if manifest.digest != digest:
        raise _taken(remote, version, manifest.digest, digest)


def _taken(remote: Remote, version: Version, theirs: str, ours: str) -> LogicgenError:
    return LogicgenError(
        f"{remote.repo} already has version {version}, with the digest {theirs[:12]}, not "
        f"{ours[:12]}. A version never changes: publish these rows as a new version."
    )


def plan_changes(remote: Remote, commit: str, contents: Contents) -> Changes:
    """Work out what turns a commit into the release, touching only files that logicgen wrote."""
    stored = remote.files(commit)
    ours = _our_files(remote, commit, stored)
    theirs = stored.keys() - ours
    reports = theirs & _REPORT_FILES & contents.files.keys()
    for file in [*reports, *intruders(contents.manifest, theirs)]:
        raise ForeignFileError(remote.repo, file)
    return Changes(
        added=[file for file in contents.files if file not in stored],
        replaced=differing(stored, contents),
        removed=[file for file in stored if file in ours and file not in contents.files],
    )


def differing(stored: Mapping[str, str], contents: Contents) -> list[str]:
    """The files whose bytes differ on the Hub. A shard's name does not fix its proofs or bytes."""
    files = contents.files.items()
    return [name for name, file in files if name in stored and not has_id(file, stored[name])]


def _our_files(remote: Remote, commit: str, stored: Mapping[str, str]) -> set[str]:
    """The files that a push may replace. `check_version` has refused a stranger's release.json."""
    ours = {CARD, RELEASE}
    if MANIFEST in stored and (manifest := remote.read(commit, MANIFEST, read_manifest)):
        ours.update(manifest.files)
    if UNFINISHED in stored:
        ours.update([UNFINISHED], remote.read(commit, UNFINISHED, read_unfinished) or ())
    for file in stored.keys() & _REPORT_FILES:
        with contextlib.suppress(ForeignFileError):
            remote.read(commit, file, read_report)
            ours.add(file)
    return ours
