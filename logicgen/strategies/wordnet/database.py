"""Finding WordNet on this machine, and reading its nouns.

NLTK's reader cannot open Debian's folder, and only data.noun and index.noun are needed. Their
format is that of the wndb(5) manual page.
"""

import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...errors import UsageError
from ...text_files import read_text

Entry = TypeVar("Entry")
Folder = Path | zipfile.Path

DEBIAN_FOLDER = Path("/usr/share/wordnet")
_FILES = ("data.noun", "index.noun")
_SYNSET_NAME = re.compile(r"(.+)\.n\.([0-9]{1,3})")
_INSTALL = (
    "To install WordNet, run sudo apt-get install wordnet-base, or else pip install nltk and "
    "python -m nltk.downloader wordnet."
)
_REINSTALL = "Install or download WordNet again."


class Synset(NamedTuple):
    """A sense. Its links are the offsets of other synsets, and leave instances out."""

    lemmas: tuple[str, ...]
    hypernyms: tuple[str, ...]
    hyponyms: tuple[str, ...]
    usages: tuple[tuple[str, int], ...]
    """Each usage domain, and the number of the lemma that is in it, or 0 for all of them."""
    gloss: str


@dataclass(frozen=True)
class Nouns:
    """Synsets by offset, the offsets of each lower-case lemma's senses, and the licence."""

    synsets: Mapping[str, Synset]
    senses: Mapping[str, tuple[str, ...]]
    notice: str

    def find(self, name: str) -> str:
        """The offset of the synset with a name such as organism.n.01."""
        named = _SYNSET_NAME.fullmatch(name.strip().lower().replace(" ", "_"))
        if not named:
            raise UsageError(
                f"--root {name!r} is not the name of a noun synset. Write a noun, then .n., then "
                "the number of its sense, as in organism.n.01."
            )
        lemma, sense = named[1], int(named[2])
        if lemma not in self.senses:
            alike = [noun for noun in self.senses if noun[0] == lemma[0]]
            near = get_close_matches(lemma, alike, n=1)
            hint = f"Did you mean {near[0]}.n.01?" if near else "Try one such as animal.n.01."
            raise UsageError(f"Unknown --root {name!r}: WordNet has no noun {lemma!r}. {hint}")
        if not 1 <= sense <= len(self.senses[lemma]):
            raise UsageError(
                f"Unknown --root {name!r}: the last sense of {lemma!r} is "
                f"{lemma}.n.{len(self.senses[lemma]):02}, and the first is {lemma}.n.01."
            )
        return self.senses[lemma][sense - 1]


def version_in(notice: str) -> str | None:
    """The version of WordNet that a licence notice names."""
    named = re.search(r"WordNet ([0-9][0-9.]*) Copyright", notice)
    return named[1] if named else None


def read_nouns(folder: Path | None = None) -> Nouns:
    """The nouns in `folder`, or else in WNSEARCHDIR, Debian's folder or NLTK's data."""
    data, index = (_locate(folder) / name for name in _FILES)
    synsets, notice = _read(data, _synset)
    senses, _ = _read(index, _senses)
    if version_in(notice) is None:
        raise UsageError(f"{data} does not start with WordNet's licence notice. {_REINSTALL}")
    # A file cut at the end of a line looks whole, but the other one then refers to what it lost.
    linked = (o for s in synsets.values() for o in (*s.hypernyms, *s.hyponyms, *dict(s.usages)))
    for offset in (*linked, *(offset for offsets in senses.values() for offset in offsets)):
        if offset not in synsets:
            raise UsageError(f"{data} is truncated: it lacks the synset {offset}. {_REINSTALL}")
    for offset, synset in synsets.items():
        for lemma in synset.lemmas:
            if offset not in senses.get(lemma, ()):
                raise UsageError(
                    f"{index} is truncated, or of another version than {data.name}: it lacks a "
                    f"sense of {lemma!r}. {_REINSTALL}"
                )
    return Nouns(synsets, senses, notice)


def _locate(folder: Path | None) -> Folder:
    # A place that the user named is never passed over for another, which may be another version.
    for source, named in (("--wordnet", folder), ("WNSEARCHDIR", os.environ.get("WNSEARCHDIR"))):
        if named:
            if found := _database_in(Path(named).expanduser()):
                return found
            raise UsageError(
                f"{source} names {named}, which does not hold both {' and '.join(_FILES)}. Name "
                f"the folder that does, or leave {source} out. {_INSTALL}"
            )
    for place in _usual_places():
        if found := _database_in(place):
            return found
    raise UsageError(
        "WordNet was not found. If you have it, name its folder in WNSEARCHDIR or, to build, with "
        f"--wordnet DIR. {_INSTALL}"
    )


def _usual_places() -> Iterator[Path]:
    yield DEBIAN_FOLDER
    prefixes = (sys.prefix, "/usr", "/usr/local")
    parents = [Path(prefix, part) for prefix in prefixes for part in ("", "share", "lib")]
    personal = [os.path.expanduser("~"), os.environ.get("APPDATA")]  # noqa: PTH111 (never raises)
    listed = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    defaults = [Path(parent, "nltk_data") for parent in (*personal, *parents) if parent]
    for root in [Path(folder) for folder in listed if folder] + defaults:
        yield root / "corpora" / "wordnet"
        yield root / "corpora" / "wordnet.zip"


def _database_in(place: Path) -> Folder | None:
    """Princeton's download keeps the files in dict/, and NLTK's archive in wordnet/."""
    try:
        top: Folder = zipfile.Path(place) if place.suffix == ".zip" and place.is_file() else place
        for folder in (top, top / "dict", top / "wordnet"):
            if all((folder / name).is_file() for name in _FILES):
                return folder
    except zipfile.BadZipFile:
        raise UsageError(f"{place} is truncated or damaged. {_REINSTALL}") from None
    except PermissionError:
        pass
    return None


def _read(file: Folder, parse: Callable[[str], tuple[str, Entry]]) -> tuple[dict[str, Entry], str]:
    """A file's entries, and the licence in the indented, numbered lines at its top."""
    try:
        text = read_text(file) if isinstance(file, Path) else file.read_text(encoding="utf-8")
    except (zipfile.BadZipFile, zlib.error, UnicodeDecodeError):
        raise UsageError(f"{file} is truncated or damaged. {_REINSTALL}") from None
    entries, notice = {}, []
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("  "):
            notice.append(line.strip().partition(" ")[2])
        elif line.strip():
            try:
                key, entries[key] = parse(line)
            except (ValueError, IndexError):
                raise UsageError(
                    f"{file}, line {number}: this entry is truncated or damaged. {_REINSTALL}"
                ) from None
    if not entries:
        raise UsageError(f"{file} is truncated: it has no entries. {_REINSTALL}")
    return entries, "\n".join(notice).strip()


def _synset(line: str) -> tuple[str, Synset]:
    """Read a line such as `02084071 05 n 01 dog 0 001 @ 02083346 n 0000 | a gloss`."""
    head, gloss = line.split(" |", 1)
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    pointers = fields[end + 1 :]
    if end == 4 or len(pointers) != 4 * int(fields[end]):
        raise ValueError
    links = list(zip(*(pointers[field::4] for field in range(4)), strict=True))
    return fields[0], Synset(
        lemmas=tuple(map(str.lower, fields[4:end:2])),
        hypernyms=tuple(offset for symbol, offset, _, _ in links if symbol == "@"),
        hyponyms=tuple(offset for symbol, offset, _, _ in links if symbol == "~"),
        usages=tuple(
            (offset, int(lemmas[:2], 16))
            for symbol, offset, part_of_speech, lemmas in links
            if (symbol, part_of_speech) == (";u", "n")
        ),
        gloss=gloss.strip(),
    )


def _senses(line: str) -> tuple[str, tuple[str, ...]]:
    """Read a line such as `pug n 1 1 @ 1 0 02110958`, which ends in each sense's offset."""
    fields = line.split()
    offsets = fields[6 + int(fields[3]) :]
    if not offsets or len(offsets) != int(fields[2]) or len(offsets[-1]) != 8:
        raise ValueError
    return fields[0], tuple(offsets)
