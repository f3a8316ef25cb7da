"""`export`: a split in the form that another tool reads, whole or not at all."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pyarrow as pa

from ...dataset.reader import Dataset
from ...errors import UsageError
from ...explanations.explain import ReasoningName
from ...files import StrPath, replacing, replacing_folder
from ...progress import progress_bar
from ...rows.row_type import rows_of
from ...settings import parse_value, switch
from ...sources import DatasetSource, open_dataset
from ..records import make_recorder
from ..subsets import Subset, choose_subset
from ..tasks import Task, TaskName, make_task
from .formats import DIMACS_FILES, write_csv, write_dimacs, write_json, write_jsonl, write_parquet
from .lm_eval import HARNESS_FILES, write_harness
from .tptp import TPTP_FILES, write_tptp
from .verl import write_verl

_log = logging.getLogger("logicgen")

Format = Literal["lm-eval", "chat", "prompts", "verl", "jsonl", "dimacs", "tptp", "csv"]
_PROMPTED = ("lm-eval", "chat", "prompts", "verl")
_FOR_TRAINING = ("chat", "verl")
_FOLDERS = {"lm-eval": HARNESS_FILES, "dimacs": DIMACS_FILES, "tptp": TPTP_FILES}
_LINES, _PARQUET = (".jsonl", ".ndjson"), (".parquet", ".pq")
_SUFFIXES = {
    "chat": (*_LINES, ".json", *_PARQUET),
    "prompts": (*_LINES, ".json", *_PARQUET),
    "verl": (".parquet",),
    "jsonl": _LINES,
    "csv": (".csv",),
}
# Programs choose a reader by these, so they are refused on anything else. Other endings are free.
_TELLING = re.compile(
    r"\.(jsonl?|ndjson|parquet|pq|[ct]sv|arrow|feather|orc|avro|xlsx?|ods|cnf|dimacs|ya?ml|toml|xml"
    r"|html?|pdf|pkl|pickle|np[yz]|pt|h5|hdf5|db|sqlite3?|t?gz|bz2|xz|zstd?|lz4|zip|7z|tar)"
)


@dataclass(frozen=True)
class Export:
    path: Path
    split: str
    rows: int
    tasks: list[str]
    """For "lm-eval", the names to pass to its --tasks."""
    counts: dict[str, int] | None = None
    """For "three-way", how many rows have each answer."""
    left_out: int | None = None
    """For "three-way", how many rows of the split have inconsistent premises."""
    prompt_lengths: dict[str, int] | None = None
    """For "verl": median_characters, most_characters and, as a generous estimate, most_tokens."""

    def __fspath__(self) -> str:
        return str(self.path)


def export(
    dataset: DatasetSource,
    *,
    format: Format,
    out: StrPath | None = None,
    split: str | None = None,
    limit: int | str | None = None,
    task: TaskName = "entailment",
    answers: str | Sequence[str] | None = None,
    reasoning: ReasoningName | None = None,
    prompt: StrPath | None = None,
    conversational: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Export:
    """Write a split to the file `out`, or for "lm-eval", "dimacs" and "tptp" to that folder.

    `split` is test by default, but train for "chat" and "verl". `limit` picks a fixed subset,
    balanced by label (for "three-way", by answer) and tier, with pairs and trios whole. `answers`
    sets the answer words, as in "ja,nein". `reasoning` is that of our worked replies, as in
    `explain`. `prompt` is a Jinja file to use in place of ours.

    "chat" and "prompts" are JSON Lines, unless `out` ends in .parquet or .json.
    """
    conversational = switch(conversational, "conversational")
    overwrite, progress = switch(overwrite, "overwrite"), switch(progress, "progress")
    kind = parse_value(Format, format, "--format")
    opened = open_dataset(dataset)
    manifest = opened.manifest
    asked = make_task(task, answers)
    _check_options(kind, asked, prompt, conversational, manifest.row_type)
    if reasoning is not None and kind not in ("chat", "lm-eval"):
        raise UsageError(f"--format {kind} has no worked replies. Leave out --reasoning.")
    if kind == "dimacs":
        wording = manifest.clause_wording("--format dimacs", "Pass --format tptp.")
    split = ("train" if kind in _FOR_TRAINING else "test") if split is None else split
    subset = choose_subset(opened, parse_value(str, split, "--split"), limit, asked.leaves_out)
    path = _place(out, kind, _default_path(opened, kind, split, asked.name))
    _check_place(path, kind, opened, overwrite)
    suffix = _checked_suffix(path, kind)
    if kind in _PROMPTED:
        shape = "chat" if kind == "chat" else "prompts"
        conversational = conversational or kind == "verl"
        recorder = make_recorder(
            shape, task, manifest.wording, prompt, conversational, answers, reasoning
        )
    tasks: list[str] = []
    lengths = None
    with (
        replacing_folder(path) if kind in _FOLDERS else replacing(path, sweep=True) as temporary,
        progress_bar("export", len(subset), shown=progress) as bar,
    ):

        def tables() -> Iterator[pa.Table]:
            for table in subset.tables():
                yield table
                bar.update(len(table))

        if kind == "lm-eval":
            tasks = write_harness(temporary, subset, tables(), recorder)
        elif kind == "dimacs":
            write_dimacs(temporary, rows_of(tables()), wording)
        elif kind == "tptp":
            write_tptp(temporary, rows_of(tables()), manifest.language)
        elif kind == "csv":
            write_csv(temporary, rows_of(tables()), manifest, asked)
        elif kind == "jsonl":
            write_jsonl(temporary, rows_of(tables()))
        else:
            records = (row for table in tables() for row in recorder.records(table))
            if kind == "verl":
                lengths = write_verl(temporary, subset, records, recorder.schema)
            elif suffix in _PARQUET:
                write_parquet(temporary, records, recorder.schema)
            else:
                (write_json if suffix == ".json" else write_jsonl)(temporary, records)
    counts, left_out = (_counts(subset, asked), subset.left_out) if subset.without else (None, None)
    return Export(path, split, len(subset), tasks, counts, left_out, lengths)


def _counts(subset: Subset, task: Task) -> dict[str, int]:
    counts = dict.fromkeys(task.words, 0)
    for row in rows_of(subset.tables(["id", "label", "verdict"])):
        counts[task.problem(row, subset.dataset.manifest.wording)["answer"]] += 1
    return counts


def _check_options(
    kind: str, task: Task, prompt: StrPath | None, conversational: bool, row_type: str
) -> None:
    is_plain = task.name == "entailment" and not task.has_own_words
    if row_type != "entailment" and not (kind in ("jsonl", "csv") and is_plain):
        raise UsageError(
            "This dataset holds relations between two terms, with no premises to make a prompt "
            "or clauses of. Export it with --format jsonl or --format csv, and no --task."
        )
    if prompt is not None and kind not in _PROMPTED:
        raise UsageError(f"--format {kind} has no prompts. Leave out --prompt.")
    if conversational and kind not in ("prompts", "verl"):
        raise UsageError("--conversational is for --format prompts. Leave it out.")
    if not (is_plain or kind in _PROMPTED or (kind == "csv" and task.words)):
        what = "answer words" if task.name == "entailment" else f"task {task.name}"
        flag = "--answers" if task.name == "entailment" else "--task"
        raise UsageError(
            f"--format {kind} has no {what}. Leave out {flag}, or choose one of the formats "
            f"{', '.join(_PROMPTED)}."
        )


def _default_path(dataset: Dataset, kind: str, split: str, task: str) -> Path:
    words = [dataset.manifest.about.name, split, *[task] * (task != "entailment")]
    suffix = _SUFFIXES[kind][0] if kind in _SUFFIXES else ""
    ending = suffix if kind in ("csv", "jsonl") else f"-{kind}{suffix}"
    return Path(re.sub(r"\W+", "-", "-".join(words)).strip("-") + ending)


def _place(out: StrPath | None, kind: str, default: Path) -> Path:
    """As with cp, a file goes into a folder that exists, or that is named with a final slash."""
    if out is None:
        return default
    path = parse_value(Path, out, "--out")
    is_folder = path.is_dir() or os.fspath(out).endswith(("/", os.sep))
    return path / default if is_folder and kind not in _FOLDERS else path


def _checked_suffix(path: Path, kind: str) -> str:
    suffix = path.suffix.lower()
    if kind == "verl" and path.suffix != ".parquet":
        raise UsageError("verl knows a Parquet file only by its name. End --out in .parquet.")
    if not _TELLING.fullmatch(suffix) or suffix in _SUFFIXES.get(kind, ()):
        return suffix
    if (kind, suffix) == ("jsonl", ".json"):
        # `datasets` gives JSON Lines this ending too, and the format was asked for by name.
        _log.warning("%s will hold JSON Lines, not one JSON value. .jsonl would say so.", path)
        return suffix
    fix = f"End --out in {' or '.join(_SUFFIXES[kind])}" if kind in _SUFFIXES else None
    raise UsageError(
        f"--format {kind} does not write a {suffix} file, as the name {path} would say. "
        f"{fix or 'It writes a folder: leave that ending out of --out'}."
    )


def _check_place(path: Path, kind: str, dataset: Dataset, overwrite: bool) -> None:
    if path.resolve() in {(dataset.path / file).resolve() for file in dataset.manifest.files}:
        raise UsageError(f"{path} is a file of the dataset itself. Pass another --out.")
    taken = path.is_file()
    if kind in _FOLDERS and path.exists():
        if not path.is_dir() or Path.cwd().is_relative_to(path.resolve()):
            raise UsageError(
                f"--format {kind} writes a folder of its own, which cannot be {path}. "
                "Pass a new one as --out."
            )
        with os.scandir(path) as entries:
            for entry in entries:
                taken = True
                if not _FOLDERS[kind].fullmatch(entry.name):
                    raise UsageError(
                        f"{path} holds {entry.name}, which is no part of such an export, so the "
                        "folder is never replaced. Pass another --out."
                    )
    if taken and not overwrite:
        raise UsageError(f"{path} exists. Pass --overwrite to replace it, or another --out.")
