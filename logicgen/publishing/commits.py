"""A release as commits of the size that the Hub advises, after each of which main is whole.

Most releases are one commit. A larger one first adds its shards, which main's card does not name.
One commit then switches the card, the manifest and release.json, and later ones remove the old
shards. Until the last, a record lists the spare shards, so that any later push can clear them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..dataset.card import agrees_with
from ..dataset.manifest import CARD, MANIFEST, read_manifest
from ..hub.versions import RELEASE, UNFINISHED, Unfinished, as_file, read_unfinished
from ..text_files import read_text
from .plan import Changes
from .release_files import MOST_SHARDS, Contents, File
from .repository import Remote

MOST_FILES = 100

# With no card, `datasets` would load whichever shards have arrived. This one names no real file.
_CARD_MEANWHILE = b"""---
configs:
- config_name: default
  data_files: not-released-yet.parquet
---

The first release of this dataset is being uploaded.
"""


class Commit(NamedTuple):
    title: str
    files: Mapping[str, File]
    removed: Sequence[str]


def plan_commits(remote: Remote, head: str, contents: Contents, changes: Changes) -> list[Commit]:
    tag = contents.release.version.tag
    # release.json always goes, so that the client has a commit to make or to skip.
    files = {name: contents.files[name] for name in (*changes.added, *changes.replaced, RELEASE)}
    if len(files) + len(changes.removed) <= MOST_FILES:
        return [Commit(f"Release {tag}", files, changes.removed)]
    stored, old = remote.files(head), _shards(changes.removed)
    spare = [*_shards(list(contents.files)), *old]

    def record() -> dict[str, File]:
        return {UNFINISHED: as_file(Unfinished(spare))}

    ahead = _shards(changes.added) if _has_room(remote, head, list(stored), changes) else []
    commits = []
    for batch in _batches(ahead):
        shards = {name: files.pop(name) for name in batch}
        if MANIFEST not in stored:
            shards[CARD], files[CARD] = _CARD_MEANWHILE, contents.files[CARD]
        commits.append(Commit(f"Add shards for {tag}", shards | record(), []))
    removed = [name for name in changes.removed if name != UNFINISHED]
    if not old or len(files) + len(removed) < MOST_FILES:
        removed += [UNFINISHED] * (bool(ahead) or UNFINISHED in stored)
        return [*commits, Commit(f"Release {tag}", files, removed)]
    commits.append(Commit(f"Release {tag}", files | record(), sorted({*removed} - {*old})))
    *batches, last = _batches(old)
    title = f"Remove shards from before {tag}"
    return commits + [Commit(title, {}, batch) for batch in (*batches, [*last, UNFINISHED])]


def _has_room(remote: Remote, head: str, stored: Sequence[str], changes: Changes) -> bool:
    """Whether shards can lie on main without changing what loads from it."""
    if len(_shards([*stored, *changes.added])) > MOST_SHARDS:
        return False
    if manifest := remote.read(head, MANIFEST, read_manifest):
        return agrees_with(remote.read(head, CARD, read_text) or "", manifest)
    # Other people's data would stop loading under our card, or take in our shards under theirs.
    record = remote.read(head, UNFINISHED, read_unfinished) or []
    return all(name in record or name[0] == "." or name in (CARD, "LICENSE") for name in stored)


def _shards(names: Sequence[str]) -> list[str]:
    return [name for name in names if name.startswith("data/")]


def _batches(names: Sequence[str]) -> list[Sequence[str]]:
    size = MOST_FILES - 2  # This leaves room for the record and a card.
    return [names[start : start + size] for start in range(0, len(names), size)]
