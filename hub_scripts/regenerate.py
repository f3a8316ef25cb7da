"""Rebuild the published datasets, and fail if any has other rows than releases.toml lists."""

import tempfile
from pathlib import Path

import click
from release_list import Entry, Script, for_each, list_option, names_argument, read_entries, record

from logicgen.cli.common import workers_option
from logicgen.dataset.digest import differences
from logicgen.errors import UsageError
from logicgen.hub.versions import Version, parse_version


@click.command(cls=Script, help=__doc__)
@names_argument
@click.option("--update", metavar="NAME", help="Record an intended change to this dataset.")
@click.option("--version", metavar="X.Y.Z", help="Its new version, with --update.")
@list_option
@workers_option
def main(
    names: tuple[str, ...],
    update: str | None,
    version: str | None,
    releases: Path,
    workers: int | None,
) -> None:
    if update is None and version is None:
        for_each(read_entries(releases, names), lambda entry: check(entry, workers))
    elif update is None or version is None or names:
        raise UsageError("Record one dataset at a time, as in: --update sat --version 1.1.0")
    else:
        [entry] = read_entries(releases, [update])
        click.echo(f"{update}: {update_entry(releases, entry, parse_version(version), workers)}")


def check(entry: Entry, workers: int | None) -> str:
    with tempfile.TemporaryDirectory(prefix="logicgen-") as folder:
        dataset = entry.rebuild_in(Path(folder), workers)
    rows = sum(split.rows for split in dataset.manifest.splits.values())
    return f"{rows:,} rows, the same as version {entry.version} ({dataset.digest[:12]})."


def update_entry(releases: Path, entry: Entry, version: Version, workers: int | None) -> str:
    later = f"Pass a --version after {entry.version}."
    if version < entry.version:
        raise UsageError(f"{entry.name} is at version {entry.version} already. {later}")
    with tempfile.TemporaryDirectory(prefix="logicgen-") as folder:
        dataset = entry.build_in(Path(folder), workers)
    changes = differences(entry.hashes, dataset.manifest.hashes) if entry.hashes else []
    if changes and version == entry.version:
        raise UsageError(f"The rows of {entry.name} changed, and a version never does. {later}")
    record(releases, entry.name, version, dataset)
    return "\n  ".join([f"recorded version {version} ({dataset.digest[:12]}).", *changes])


if __name__ == "__main__":
    main()
