"""`export`: a split in the form that another tool reads, whole or not at all."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from ...arguments import checks_arguments
from ...dataset.reader import Dataset
from ...errors import UsageError
from ...explanations.trace import ReasoningName
from ...files import StrPath, replacing, replacing_folder
from ...progress import progress_bar
from ...rows.row_type import rows_of
from ...settings import parse_value
from ...sources import DatasetSource, open_dataset
from ...tasks import default_task, make_task
from ...tasks.choice import ChoiceTask
from ..prompts import load_prompt
from ..records import Recorder
from ..subsets import choose_subset
from .formats import write_csv, write_dimacs, write_records
from .lm_eval import write_harness
from .places import FOLDERS, checked_place
from .tptp import write_tptp
from .verl import write_verl

Format = Literal["lm-eval", "chat", "prompts", "verl", "jsonl", "dimacs", "tptp", "csv"]
_PROMPTED = ("lm-eval", "chat", "prompts", "verl")
# The formats that take each setting.
_TAKEN_BY = {
    "task": (*_PROMPTED, "csv"),
    "answers": (*_PROMPTED, "csv"),
    "prompt": _PROMPTED,
    "reasoning": ("chat", "lm-eval"),
    "conversational": ("prompts", "verl"),
}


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
    """For a task that some rows do not suit, how many such rows the split has."""
    prompt_lengths: dict[str, int] | None = None
    """For "verl": median_characters, most_characters and, as a generous estimate, most_tokens."""

    def __fspath__(self) -> str:
        return str(self.path)


@checks_arguments
def export(
    dataset: DatasetSource,
    *,
    format: Format,
    out: StrPath | None = None,
    split: str | None = None,
    limit: int | str | None = None,
    task: str | None = None,
    answers: str | Sequence[str] | None = None,
    reasoning: ReasoningName | None = None,
    prompt: StrPath | None = None,
    conversational: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Export:
    """Write a split to the file `out`, or for "lm-eval", "dimacs" and "tptp" to that folder.

    "prompts" needs a `split`. Otherwise it is train for "chat" and "verl", and test for the rest.
    `limit` picks a fixed, balanced subset, with pairs and trios whole. `task` is by default
    three-way on trios, and otherwise entailment. `answers` sets the answer words, as in "ja,nein".
    `reasoning` is that of the worked replies, as in `explain`. `prompt` is a Jinja file to use in
    place of the task's own.

    "chat" and "prompts" are JSON Lines, unless `out` ends in .parquet or .json.
    """
    kind, opened = parse_value(Format, format, "--format"), open_dataset(dataset)
    manifest = opened.manifest
    given = {"task": task, "answers": answers, "prompt": prompt, "reasoning": reasoning}
    _check_settings(kind, manifest.row_type, given | {"conversational": conversational or None})
    usual = default_task(manifest.schema.names if kind in _TAKEN_BY["task"] else (), answers)
    asked = make_task(task or usual, answers)
    if kind == "csv" and not isinstance(asked, ChoiceTask):
        raise UsageError(f"--format csv has no task {task}. Choose one whose answer is a word.")
    if kind == "dimacs":
        wording = manifest.clause_wording("--format dimacs", "Pass --format tptp.")
    if kind in _PROMPTED:
        recorder = Recorder(
            asked,
            manifest.wording,
            load_prompt(asked, prompt, manifest.wording),
            is_chat=kind == "chat",
            conversational=conversational or kind == "verl",
            reasoning=parse_value(ReasoningName, reasoning or "search", "--reasoning"),
        )
    subset = choose_subset(opened, split or _default_split(kind, out, opened), limit, asked)
    path = checked_place(out, kind, subset, asked.name, overwrite)
    tasks, lengths, counts = [], None, None
    with (
        replacing_folder(path) if kind in FOLDERS else replacing(path, sweep=True) as temporary,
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
            write_tptp(temporary, rows_of(tables()), manifest.wording)
        elif kind == "csv":
            write_csv(temporary, rows_of(tables()), manifest, asked)
        elif kind == "verl":
            lengths = write_verl(temporary, subset, recorder.all_records(tables()))
        elif kind == "jsonl":
            write_records(temporary, rows_of(tables()))
        else:
            write_records(temporary, recorder.all_records(tables()), path.suffix.lower())
    if subset.by_verdict and isinstance(asked, ChoiceTask):
        verdicts = Counter(row["verdict"] for row in rows_of(subset.tables(["id", "verdict"])))
        counts = {word: verdicts[verdict] for verdict, word in asked.answer_by_verdict.items()}
    return Export(path, subset.split, len(subset), tasks, counts, subset.left_out, lengths)


def _check_settings(kind: str, row_type: str, given: dict[str, Any]) -> None:
    # Every format says whether the hypothesis is entailed.
    names = [name for name, value in given.items() if value not in (None, "entailment")]
    if row_type != "entailment" and (names or kind not in ("jsonl", "csv")):
        raise UsageError(
            "This dataset holds relations between two terms, with no premises to make a prompt "
            "or clauses of. Export it with --format jsonl or --format csv, and no --task."
        )
    for name in names:
        if kind not in _TAKEN_BY[name]:
            raise UsageError(
                f"--format {kind} has no use for --{name}. Leave out --{name}, or choose one of "
                f"the formats {', '.join(_TAKEN_BY[name])}."
            )


def _default_split(kind: str, out: StrPath | None, dataset: Dataset) -> str:
    """No default may put test rows where a user expects training rows, or the other way round."""
    usual = "train" if kind in ("chat", "verl") else "test"
    words = re.findall(r"[a-z]+", Path(out).name.lower()) if out and Path(out).suffix else []
    others = {"train", "training", "val", "valid", "validation", "dev", "test"}.intersection(words)
    if kind == "prompts":
        reason = "Prompts serve both training and evaluation, so they have no default split"
    elif others and not any(word.startswith(usual) for word in others):
        reason = f"--format {kind} would write the split {usual}, though --out says {min(others)}"
    else:
        return usual
    raise UsageError(f"{reason}. Pass --split with one of: {', '.join(dataset.manifest.splits)}.")
