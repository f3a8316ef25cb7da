"""Download a commit afresh, and check that it holds the rows of a digest."""

import itertools
from collections.abc import Mapping

from ..dataset.card import agrees_with, intruders
from ..dataset.digest import differences, digest_of, hash_columns, hash_split
from ..dataset.manifest import CARD, MANIFEST, Manifest, read_manifest
from ..dataset.reader import Dataset
from ..errors import LogicgenError
from ..files import hash_file
from ..hub.client import HubError
from ..hub.download import transfer
from ..hub.versions import Version
from ..text_files import read_text
from .release_files import File, has_id
from .repository import Remote


def read_back(
    remote: Remote, version: Version, digest: str, sent: Mapping[str, File], *, progress: bool
) -> None:
    """Fail unless the version's tag leads to the rows of this digest."""
    if damage := find_damage(remote, remote.commit_of(version), digest, sent, progress=progress):
        raise LogicgenError(
            f"{remote.repo}@{version.tag} is tagged, but does not read back whole: {damage}. Run "
            "the command again. If this recurs, publish the dataset as a new version."
        )


def find_damage(
    remote: Remote, commit: str, digest: str, sent: Mapping[str, File], *, progress: bool
) -> str | None:
    """What is wrong with the commit, if anything. Only a few shards are on disk at a time.

    The digest leaves out the proofs, so the shards just `sent` must come back byte for byte.
    """
    try:
        manifest = remote.read(commit, MANIFEST, read_manifest)
        if manifest is None or manifest.digest != digest:
            return f"its {MANIFEST} is missing, or has another digest"
        if not agrees_with(remote.read(commit, CARD, read_text) or "", manifest):
            return f"its {CARD} does not list the manifest's shards and columns"
        if others := intruders(manifest, remote.files(commit)):
            return f"its {CARD} would also load {others[0]}"
        hashes = _hash_rows(remote, commit, manifest, sent, progress)
    except HubError:
        raise
    except LogicgenError as error:
        return str(error).rstrip(".")
    if digest_of(hashes) != digest:
        return f"its rows have another digest ({'; '.join(differences(manifest.hashes, hashes))})"
    return None


def _hash_rows(
    remote: Remote, commit: str, manifest: Manifest, sent: Mapping[str, File], progress: bool
) -> dict[str, dict[str, str]]:
    shards = {shard.path: shard for split in manifest.splits.values() for shard in split.shards}

    def hash_shard(file: str) -> dict[str, str]:
        with remote.fetched(commit, file) as path:
            if path is None:
                raise LogicgenError(f"{file} is missing")
            if file in sent and not has_id(sent[file], hash_file(path)):
                raise LogicgenError(f"{file} came back with other bytes")
            try:
                table = Dataset(path.parents[1], manifest).read_shard(shards[file])
            except LogicgenError:
                raise LogicgenError(f"{file} is not the shard that the manifest lists") from None
            return hash_columns(table)

    hashes = iter(list(transfer("Reading back", hash_shard, shards, shown=progress)))
    return {
        name: hash_split(list(itertools.islice(hashes, len(split.shards))))
        for name, split in manifest.splits.items()
    }
