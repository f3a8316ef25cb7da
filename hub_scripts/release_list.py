"""releases.toml, the list of published datasets, and what the scripts that use it share."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import logicgen
from logicgen.dataset.digest import differences, digest_of
from logicgen.dataset.reader import Dataset
from logicgen.dataset.versioned_json import decode
from logicgen.errors import LogicgenError, UsageError, require_extra, unknown
from logicgen.files import write_atomically
from logicgen.hub.versions import Version, is_repo, parse_version
from logicgen.settings import parse_value
from logicgen.text_files import read_text

FORMAT_VERSION = 1
PROFILES = ("quick", "paper")

_KEYS = ("version", "build", "floors", "uncompared", "digest", "hashes")
_NOT_SETTINGS = ("out", "overwrite", "resume", "workers", "scheduler", "progress", "from_manifest")

names_argument = click.argument("names", metavar="[NAME]...", nargs=-1)
list_option = click.option(
    "--releases",
    type=Path,
    default=Path(__file__).with_name("releases.toml"),
    metavar="FILE",
    help="Another list of datasets.",
)


@dataclass(frozen=True)
class Entry:
    name: str
    version: Version
    build: dict[str, Any]
    """Keywords of `logicgen.build`."""
    floors: dict[str, dict[str, float]]
    """By profile and model."""
    compared: bool
    """False if this version's scores are meant to differ from the last one's."""
    hashes: dict[str, dict[str, str]]
    """By split and column. Empty until `regenerate.py --update` has recorded them."""

    @property
    def digest(self) -> str:
        if not self.hashes:
            raise UsageError(f"The list has no hashes yet. Record them: {self.update_command}")
        return digest_of(self.hashes)

    @property
    def update_command(self) -> str:
        version = "NEW_VERSION" if self.hashes else self.version
        return f"python hub_scripts/regenerate.py --update {self.name} --version {version}"

    def build_in(self, folder: Path, workers: int | None) -> Dataset:
        return logicgen.build(**self.build, out=folder / self.name, overwrite=True, workers=workers)

    def rebuild_in(self, folder: Path, workers: int | None) -> Dataset:
        """The dataset, which must have the listed rows."""
        digest, dataset = self.digest, self.build_in(folder, workers)
        if dataset.digest != digest:
            changes = differences(self.hashes, dataset.manifest.hashes)
            raise LogicgenError(
                f"The digest is {dataset.digest[:12]}, but version {self.version} is "
                f"{digest[:12]}. These splits and columns changed:\n"
                + "".join(f"  {line}\n" for line in changes)
                + f"Undo the change or, if it is meant, record it: {self.update_command}"
            )
        return dataset


def read_entries(path: Path, names: Sequence[str] = ()) -> list[Entry]:
    """The named entries, or all of them. The whole list is checked in any case."""
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Correct that place.") from None
    if tables.pop("format_version", None) != FORMAT_VERSION or not tables:
        raise UsageError(
            f"{path} must start with format_version = {FORMAT_VERSION}, and list a dataset. A "
            "newer list needs the scripts that came with it."
        )
    entries = {}
    for name, table in tables.items():
        try:
            entries[name] = _parse_entry(name, table, path.parent)
        except ValueError as error:
            raise UsageError(f"{path}, [{name}]: {error}") from None
    for name in names:
        if name not in entries:
            raise unknown("dataset", name, entries)
    return [entries[name] for name in dict.fromkeys(names or entries)]


def _parse_entry(name: str, table: Any, folder: Path) -> Entry:
    if not is_repo(f"owner/{name}") or not isinstance(table, dict):
        raise UsageError("Write each dataset as a table, named as its repository is.")
    floors = decode(dict[str, dict[str, Any]], table.get("floors", {}), "floors")
    for what, given, known in (("key", table, _KEYS), ("profile", floors, PROFILES)):
        if wrong := [key for key in given if key not in known]:
            raise unknown(what, wrong[0], known)
    build = decode(dict[str, Any], table.get("build"), "build")
    if wrong := [key for key in build if key in _NOT_SETTINGS]:
        raise UsageError(f"build holds only what decides the rows. Leave out {wrong[0]}.")
    if str(build.get("recipe")).endswith(".toml"):
        build["recipe"] = folder / build["recipe"]
    hashes = decode(dict[str, dict[str, str]], table.get("hashes", {}), "hashes")
    if table.get("digest") != (digest_of(hashes) if hashes else None):
        raise UsageError(
            "The digest does not follow from the hashes. Restore both from git, or delete both "
            "and record them with regenerate.py --update."
        )
    version = parse_version(table.get("version"), "version")
    compared = (
        "uncompared" not in table or parse_version(table["uncompared"], "uncompared") != version
    )
    for profile, models in floors.items():
        for model, floor in models.items():
            models[model] = parse_value(float, floor, f"floors.{profile}.{model}", 0, 1)
    return Entry(name, version, build, floors, compared, hashes)


def record(path: Path, name: str, version: Version, dataset: Dataset) -> None:
    """Write an entry's version and hashes. The rest of the file stays as it is, comments too."""
    require_extra("test", "--update", "tomlkit")
    import tomlkit

    document: Any = tomlkit.parse(read_text(path))
    entry = document[name]
    entry["version"], entry["digest"] = str(version), dataset.digest
    if "hashes" in entry:
        _update(entry["hashes"], dataset.manifest.hashes)
    else:
        entry["hashes"] = dataset.manifest.hashes
    # tomlkit leaves no blank line after a new table.
    text = re.sub(r'"\n(?=\[)', '"\n\n', tomlkit.dumps(document))
    write_atomically(path, text.rstrip("\n") + "\n")


def _update(table: Any, values: Mapping[str, Any]) -> None:
    """Change a table in place, as it also holds the comments that stand above the next one."""
    for key in set(table) - set(values):
        del table[key]
    for key, value in values.items():
        if isinstance(value, dict) and key in table:
            _update(table[key], value)
        else:
            table[key] = value


def for_each(entries: Sequence[Entry], action: Callable[[Entry], str]) -> None:
    """Print each outcome. A failure does not stop the others, but fails the script."""
    failed = []
    for entry in entries:
        try:
            click.echo(f"{entry.name}: {action(entry)}")
        except LogicgenError as error:
            click.echo(f"{entry.name}: FAILED. {error}")
            failed.append(entry.name)
    if failed:
        raise LogicgenError(f"{len(failed)} of {len(entries)} failed: {', '.join(failed)}.")


class Script(click.Command):
    """Ends an expected failure with one message, and no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (LogicgenError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(getattr(error, "exit_code", 1))
