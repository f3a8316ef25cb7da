"""Versions, names such as logicgen/sat@v1.0.0, and release.json, which says what a commit holds."""

import dataclasses
import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..dataset.manifest import SHARD_PATH
from ..dataset.versioned_json import damaged, read_versioned
from ..decoding import decode
from ..errors import UsageError

FORMAT_VERSION = 1
RELEASE = "release.json"
UNFINISHED = ".logicgen-unfinished.json"

_VERSION = re.compile(r"v?" + r"\.".join([r"(0|[1-9][0-9]{0,8})"] * 3))
_WORD = r"\w(?:[\w.-]{0,94}\w)?"
_REPO = re.compile(rf"(?!.*(?:--|\.\.|\.git$)){_WORD}/{_WORD}", re.ASCII)


class Version(NamedTuple):
    """Compared by number, so that 1.10.0 comes after 1.9.0."""

    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return ".".join(map(str, self))

    @property
    def tag(self) -> str:
        return f"v{self}"


def as_version(text: object) -> Version | None:
    match = _VERSION.fullmatch(text) if isinstance(text, str) else None
    return Version(*map(int, match.groups())) if match else None


def parse_version(text: object, what: str = "--version") -> Version:
    if version := as_version(text):
        return version
    raise UsageError(f"{what} {text!r} is not a version. Write three numbers, such as 1.0.0.")


def is_repo(text: object) -> bool:
    return isinstance(text, str) and bool(_REPO.fullmatch(text))


def parse_repo(text: str) -> str:
    if is_repo(text):
        return text
    raise UsageError(
        f"{text!r} is not the name of a repository on the Hub. Write OWNER/NAME, such as "
        "logicgen/sat, with letters, digits and single marks (- . _) between them."
    )


@dataclass(frozen=True)
class Release:
    """A commit is made before its tag, so the commit itself must say which version it is."""

    version: Version
    digest: str
    validated: bool

    def to_json(self) -> str:
        data = {"format_version": FORMAT_VERSION, **dataclasses.asdict(self)}
        return json.dumps(data | {"version": str(self.version)}, indent=1) + "\n"


def read_release(path: Path) -> Release:
    data = read_versioned(path, "release record", FORMAT_VERSION)
    try:
        return decode(Release, data | {"version": parse_version(data.get("version"), "version")})
    except UsageError as error:
        raise damaged(path, str(error)) from None


def unfinished_record(shards: list[str]) -> str:
    """The shards that logicgen put on main, though main's manifest may not list them."""
    # The client skips a commit that changes nothing, and then does not check its parent.
    data = {"format_version": FORMAT_VERSION, "nonce": secrets.token_hex(8), "shards": shards}
    return json.dumps(data, indent=1) + "\n"


def read_unfinished(path: Path) -> list[str]:
    shards = read_versioned(path, "record of a push", FORMAT_VERSION).get("shards")
    if not isinstance(shards, list) or not all(SHARD_PATH.fullmatch(str(s)) for s in shards):
        raise damaged(path, "it lists something other than shards")
    return shards
