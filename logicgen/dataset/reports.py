"""Making and reading reports. Each has an envelope, which binds it to its data's digest."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..files import StrPath
from ..targets import refuse_unrelated, require_writable
from ..version import VERSION
from .reader import Dataset
from .versioned_json import read_stored, read_versioned

FORMAT_VERSION = 1
REPORTS = ("audit", "validation")


@dataclass(frozen=True)
class Envelope:
    format_version: int
    report: str
    digest: str
    """The digest of the data that the report is about."""
    logicgen_version: str
    passed: bool | None
    summary: str
    table: list[list[str]]
    """The table that the card shows. Its first row is the header."""
    more_tables: list[list[list[str]]] | None = None


def make_report(
    name: str,
    digest: str,
    body: Mapping[str, Any],
    *,
    summary: str,
    table: Sequence[Sequence[str]],
    passed: bool | None = None,
    more: Sequence[list[list[str]]] = (),
) -> dict[str, Any]:
    """The envelope's fields, followed by those of `body`."""
    rows = [list(row) for row in table]
    envelope = Envelope(
        FORMAT_VERSION, name, digest, VERSION, passed, summary, rows, list(more) or None
    )
    fields = dataclasses.asdict(envelope)
    return {**fields, **body, **fields}


def read_envelope(path: Path) -> Envelope:
    return read_stored(path, Envelope, "report", FORMAT_VERSION)


def read_report(path: Path) -> dict[str, Any]:
    """Read a whole report, after checking its envelope."""
    read_envelope(path)
    return read_versioned(path, "report", FORMAT_VERSION)


def current_reports(folder: Path, digest: str) -> dict[str, Envelope]:
    """The folder's reports by name, without those that are unreadable or about other data."""
    reports = {}
    for name in REPORTS:
        with contextlib.suppress(UsageError):
            envelope = read_envelope(folder / f"{name}.json")
            if (envelope.digest, envelope.report) == (digest, name):
                reports[name] = envelope
    return reports


def report_path(name: str, dataset: Dataset | None, out: StrPath | None) -> Path | None:
    """Where a report goes: to `out`, a file or a folder, or else into a local dataset's folder.

    Call it before the work too, since it refuses a place that would fail or lose another file.
    """
    own = dataset.path / f"{name}.json" if dataset is not None and dataset.is_local else None
    path = own if out is None else Path(out)
    if path is None:
        return None
    if path.is_dir() or not (path.suffix or path.exists()):
        path /= f"{name}.json"
    require_writable(path, "--out")
    if own is None or path.resolve() != own.resolve():
        what = f"an earlier {name} report"
        refuse_unrelated(path, "--out", what, lambda file: _kind_of(file) == name)
    return path


def _kind_of(path: Path) -> str | None:
    try:
        return read_envelope(path).report
    except UsageError:
        return None
