"""Versions, names such as logicgen/sat@v1.0.0, and release.json, which says what a commit holds."""

import json
import re
import secrets
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from ..dataset.manifest import ShardPath
from ..dataset.versioned_json import read_stored
from ..errors import UsageError

FORMAT_VERSION = 1
RELEASE = "release.json"
UNFINISHED = ".logicgen-unfinished.json"

# 1.10.0 or v1.10.0
_VERSION = re.compile(r"v?" + r"\.".join([r"(0|[1-9][0-9]{0,8})"] * 3))
# my-lab/sat_v2, but not my--lab/sat or lab/sat.git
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


class Release(msgspec.Struct, frozen=True):
    """release.json. A commit is made before its tag, so it must itself say which version it is."""

    number: Annotated[str, msgspec.Meta(pattern=rf"^{_VERSION.pattern}\Z")] = msgspec.field(
        name="version"
    )
    digest: str
    validated: bool

    @property
    def version(self) -> Version:
        return parse_version(self.number)


class Unfinished(msgspec.Struct):
    """The shards that logicgen put on main, though main's manifest may not list them."""

    shards: list[ShardPath]
    nonce: str = msgspec.field(default_factory=lambda: secrets.token_hex(8))
    """The client skips a commit that changes nothing, and then does not check its parent."""


def as_file(record: Release | Unfinished) -> bytes:
    data = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(record)}
    return json.dumps(data, indent=1).encode() + b"\n"


def read_release(path: Path) -> Release:
    return read_stored(path, Release, "release record", FORMAT_VERSION)


def read_unfinished(path: Path) -> list[str]:
    return read_stored(path, Unfinished, "record of a push", FORMAT_VERSION).shards
