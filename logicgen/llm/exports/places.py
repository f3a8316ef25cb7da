"""Where an export is written. It never replaces anything but an earlier export."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ...dataset.reader import Dataset
from ...errors import UsageError
from ...files import StrPath
from .formats import ID, PARQUET

FOLDERS = {
    "lm-eval": r"(multiple_choice|generative)\.yaml|(problems|examples)\.jsonl"
    r"|logicgen_hooks\.py|__pycache__",
    "dimacs": rf"labels\.tsv|{ID}\.cnf",
    "tptp": rf"labels\.tsv|{ID}\.p",
}
"""The formats that write a folder, each with a pattern for the names of its files."""

_JSON = (".jsonl", ".ndjson", ".json")  # `datasets` gives JSON Lines the last ending too.
_SUFFIXES = {"jsonl": _JSON, "csv": (".csv",), "verl": (".parquet",)}
_SUFFIXES |= dict.fromkeys(("chat", "prompts"), (*_JSON, *PARQUET))
# Programs choose a reader by these endings, so they are refused on a file of another kind.
_TELLING = re.compile(
    r"\.(jsonl?|ndjson|parquet|pq|[ct]sv|arrow|feather|orc|avro|xlsx?|ods|cnf|dimacs|ya?ml|toml|xml"
    r"|html?|pdf|pkl|pickle|np[yz]|pt|h5|hdf5|db|sqlite3?|t?gz|bz2|xz|zstd?|lz4|zip|7z|tar)"
)


def checked_place(
    out: StrPath | None,
    kind: str,
    datasets: Sequence[Dataset],
    details: Sequence[str],
    overwrite: bool,
) -> Path:
    """As with cp, a file goes into a folder that exists, or that is named with a final slash.

    The `details`, such as the split, are words for the default name.
    """
    suffixes = _SUFFIXES.get(kind, ("",))
    words = [datasets[0].manifest.about.name if len(datasets) == 1 else "corpus", *details]
    words += [kind] * (kind not in ("csv", "jsonl"))
    default = re.sub(r"\W+", "-", "-".join(words)).strip("-") + suffixes[0]
    path = Path(default if out is None else out)
    if out and kind not in FOLDERS and (path.is_dir() or os.fspath(out).endswith(("/", os.sep))):
        path /= default
    held = (dataset.path / file for dataset in datasets for file in dataset.manifest.files)
    if path.resolve() in map(Path.resolve, held):
        raise UsageError(f"{path} is a file of the dataset itself. Pass another --out.")
    if kind == "verl" and path.suffix != ".parquet":
        raise UsageError("verl knows a Parquet file only by its name. End --out in .parquet.")
    if _TELLING.fullmatch(suffix := path.suffix.lower()) and suffix not in suffixes:
        fix = f"End --out in {' or '.join(suffixes)}"
        raise UsageError(
            f"--format {kind} does not write a {suffix} file, as the name {path} would say. "
            f"{'It writes a folder: leave that ending out of --out' if kind in FOLDERS else fix}."
        )
    is_taken = _holds_export(path, kind) if kind in FOLDERS and path.exists() else path.is_file()
    if is_taken and not overwrite:
        raise UsageError(f"{path} exists. Pass --overwrite to replace it, or another --out.")
    return path


def _holds_export(folder: Path, kind: str) -> bool:
    """False if the folder is empty. One that holds anything else is refused."""
    if not folder.is_dir() or Path.cwd().is_relative_to(folder.resolve()):
        raise UsageError(
            f"--format {kind} writes a folder of its own, which cannot be {folder}. "
            "Pass a new one as --out."
        )
    for entry in folder.iterdir():
        if not re.fullmatch(FOLDERS[kind], entry.name):
            raise UsageError(
                f"{folder} holds {entry.name}, which is no part of such an export, so the folder "
                "is never replaced. Pass another --out."
            )
    return any(folder.iterdir())
