"""`export`: splits in the form that another tool reads, whole or not at all."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ...dataset.reader import Dataset
from ...errors import UsageError, unknown
from ...executors.local import worker_count
from ...files import StrPath, replacing, replacing_folder
from ...rows.entailment import TRIO
from ...rows.kinds import RELATIONS
from ...rows.row_type import rows_of
from ...settings import flag, one_or_more, parse_value, whole_number
from ...signatures import checks_arguments
from ...sources import DatasetSource, open_dataset
from ...tasks import Task, default_task, make_task
from ...tasks.choice import ChoiceTask, words_in
from ...tasks.registry import require_suited
from ..crew import Crew, Job, Result
from ..parts import Part, parse_part
from ..prompts import load_prompt
from ..records import Reasoning, Recorder, parse_system
from ..subsets import no_row_suits, parse_limit
from ..tokens import TokenCounter
from .corpus import Share, Source, deal_tasks, mixed, take_rows
from .formats import PARQUET, json_line, write_csv, write_dimacs, write_json, write_parquet
from .lengths import Sieve
from .lm_eval import write_harness
from .places import FOLDERS, checked_place
from .tptp import write_tptp
from .verl import measured, write_verl

Format = Literal["lm-eval", "chat", "prompts", "verl", "jsonl", "dimacs", "tptp", "csv"]
_MIXABLE = ("chat", "prompts", "verl")
_PROMPTED = ("lm-eval", *_MIXABLE)
# The formats that take each setting.
_TAKEN_BY = {
    "task": (*_PROMPTED, "csv"),
    "answers": (*_PROMPTED, "csv"),
    "prompt": _PROMPTED,
    "reasoning": ("chat", "lm-eval"),
    "reasoning none": _PROMPTED,
    "conversational": ("prompts", "verl"),
    "system": _MIXABLE,
    "max_tokens": _MIXABLE,
}


@dataclass(frozen=True)
class Export:
    path: Path
    split: str
    rows: int
    tasks: list[str]
    """For "lm-eval", the names to pass to its --tasks."""
    shares: list[Share]
    """What each dataset gave to each task, and what was dropped."""
    counts: dict[str, int] | None = None
    """For "three-way" on one dataset, how many rows have each answer."""
    left_out: int | None = None
    """For tasks that some rows do not suit, how many such rows there are."""
    prompt_lengths: dict[str, int] | None = None
    """For "verl": median_characters, most_characters and, as a generous estimate, most_tokens."""

    def __fspath__(self) -> str:
        return str(self.path)


@checks_arguments
def export(
    dataset: DatasetSource | Sequence[DatasetSource],
    *,
    format: Format,
    out: StrPath | None = None,
    split: str | None = None,
    part: str | None = None,
    limit: int | str | None = None,
    task: str | Sequence[str] | None = None,
    answers: str | Sequence[str] | None = None,
    reasoning: Reasoning | None = None,
    prompt: StrPath | None = None,
    system: str | None = None,
    conversational: bool = False,
    max_tokens: int | str | None = None,
    tokenizer: StrPath | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Export:
    """Write a split to the file `out`, or for "lm-eval", "dimacs" and "tptp" to that folder.

    "prompts" needs a `split`. Otherwise it is train for "chat" and "verl", and test for the rest.
    A `part` such as "1/2" shares no problem with "2/2". `limit` picks a fixed, balanced subset,
    with pairs and trios whole. `task` is by default puzzle, three-way on trios, or else entailment.
    `answers` sets the answer words, as in "ja,nein". `reasoning` is that of the worked replies, as
    in `explain`, or "none" for bare answers. `prompt` is a Jinja file to use in place of the
    task's own.

    "chat", "prompts" and "verl" mix a list of datasets and a list of tasks, and ask each problem
    once. They take a `system` prompt, and drop the pairs or trios that have a record of more than
    `max_tokens`, as counted by the `tokenizer` of that name or folder.

    "chat" and "prompts" are JSON Lines, unless `out` ends in .parquet or .json.

    A long export uses `workers` cores, by default all. Their number changes no byte.
    """
    kind = parse_value(Format, format, "--format")
    datasets = list(map(open_dataset, one_or_more(dataset)))
    repeated = parse_value(tuple[str, ...], () if task is None else task, "--task")
    names = list(dict.fromkeys(repeated))
    told = parse_value(Reasoning, reasoning or "search", "--reasoning")
    given = {
        "task": [name for name in names if name != "entailment"] or None,
        "answers": answers,
        "prompt": prompt,
        "reasoning none" if told == "none" else "reasoning": reasoning,
        "conversational": conversational or None,
        "system": parse_system(system, "--system"),
        "max_tokens": max_tokens,
    }
    _check_settings(kind, datasets, len(names), given)
    most, rows = _parse_max_tokens(max_tokens, tokenizer), parse_limit(limit)
    which, split = parse_part(part, "--part"), _checked_split(split, kind, out, datasets)
    asked = _asked(datasets, kind, names, answers)
    if kind == "chat" and told != "none":
        asked = [(each, [task.for_worked_replies() for task in own]) for each, own in asked]
    path = checked_place(out, kind, datasets, _name_details(split, which, asked), overwrite)
    is_chat, conversational = kind == "chat", conversational or kind == "verl"

    def recorder_of(source: Source) -> Recorder:
        wording = source.subset.dataset.manifest.wording
        training = kind != "lm-eval" and split.startswith("train")
        template = load_prompt(source.task, prompt, wording, training=training, bare=told == "none")
        return Recorder(source.task, wording, template, is_chat, conversational, told, system)

    with Crew(worker_count(workers), progress=progress) as crew:
        sources = deal_tasks(asked, split, which, None if most else rows, crew)
        if kind in _PROMPTED:
            sources = [replace(source, recorder=recorder_of(source)) for source in sources]
        if most and tokenizer:
            counter = TokenCounter(os.fspath(tokenizer), for_messages=is_chat or conversational)
            sources = [replace(source, sieve=Sieve(counter, most, crew)) for source in sources]
        sources = take_rows(sources, rows)
        if not (filled := [source for source in sources if source.subset]):
            raise _nothing_left(sources, which, most)
        tasks, lengths = _write(path, kind, filled, crew)
    if lengths and most:
        lengths["most_tokens"] = most
    shares = [source.summary() for source in sources]
    counts = shares[0].counts if len(shares) == 1 and sources[0].subset.by_verdict else None
    unsuited = [share.left_out for share in shares if share.left_out is not None]
    written, left_out = sum(share.rows for share in shares), sum(unsuited) if unsuited else None
    return Export(path, split, written, tasks, shares, counts, left_out, lengths)


def _name_details(
    split: str, part: Part | None, asked: Sequence[tuple[Dataset, list[Task]]]
) -> list[str]:
    """What the default name of the file says, so that two exports seldom get the same."""
    tasks = list(dict.fromkeys(task.name for _, own in asked for task in own))
    parts = [f"part {part.number} of {part.total}"] if part else []
    return [split, *parts, *(tasks if tasks != ["entailment"] else ())]


def _write(
    path: Path, kind: str, sources: Sequence[Source], crew: Crew
) -> tuple[list[str], dict[str, int] | None]:
    """Return the names of lm-eval's tasks, and the lengths of verl's prompts."""
    first, rows = sources[0], sum(len(source.subset) for source in sources)
    manifest, suffix, tasks, lengths = first.subset.dataset.manifest, path.suffix.lower(), [], None
    with (
        replacing_folder(path) if kind in FOLDERS else replacing(path, sweep=True) as temporary,
        crew.bar("export", rows) as bar,
    ):

        def counted(results: Iterable[Result]) -> Iterator[Result]:
            for result in results:
                bar.update()
                yield result

        def run(job: Job[Result]) -> Iterator[Result]:
            return counted(first.subset.results(job, crew))

        if kind == "lm-eval":
            assert first.recorder
            tasks = write_harness(temporary, run, first.subset, first.recorder, crew)
        elif kind == "dimacs":
            write_dimacs(temporary, run, manifest)
        elif kind == "tptp":
            write_tptp(temporary, run, manifest.wording)
        elif kind == "csv":
            write_csv(temporary, run, manifest, first.task)
        elif kind == "jsonl":
            write_json(temporary, run(lambda table: map(json_line, rows_of([table]))))
        elif kind == "verl":
            prompts = counted(mixed(sources, measured, crew))
            named = ((source.subset.dataset.manifest.about.name, each) for source, each in prompts)
            lengths = write_verl(temporary, first.subset.split, named)
        elif suffix in PARQUET:
            write_parquet(temporary, counted(record for _, record in mixed(sources, dict, crew)))
        else:
            lines = counted(line for _, line in mixed(sources, json_line, crew))
            write_json(temporary, lines, as_array=suffix == ".json")
    return tasks, lengths


def _check_settings(
    kind: str, datasets: Sequence[Dataset], tasks: int, given: dict[str, Any]
) -> None:
    if not datasets:
        raise UsageError("There is nothing to export. Name at least one dataset.")
    if max(len(datasets), tasks) > 1 and kind not in _MIXABLE:
        raise UsageError(
            f"--format {kind} holds one dataset and one task. Export each by itself, or choose "
            f"one of the formats {', '.join(_MIXABLE)}, which mix them."
        )
    names = [name for name, value in given.items() if value is not None]
    for dataset in datasets:
        if kind not in (rows := dataset.manifest.kind).formats:
            raise UsageError(
                f"{dataset.path} holds {rows.name}, which cannot be written as {kind}. Pass "
                f"--format {rows.formats[0]}, or else --format {', '.join(rows.formats[1:])}."
            )
        if rows is RELATIONS and names:
            raise UsageError(f"{dataset.path} holds relations. Leave out {flag(names[0])}.")
    for name in names:
        if kind not in _TAKEN_BY[name]:
            instead = " and give lm-eval its --system_instruction"
            raise UsageError(
                f"--format {kind} has no use for {flag(name)}. Leave out {flag(name)}"
                f"{instead * ((kind, name) == ('lm-eval', 'system'))}, or choose one of the "
                f"formats {', '.join(_TAKEN_BY[name])}."
            )


def _parse_max_tokens(max_tokens: int | str | None, tokenizer: StrPath | None) -> int | None:
    if (max_tokens is None) != (not tokenizer):
        raise UsageError(
            "--max-tokens and --tokenizer go together, since each model counts tokens its own "
            "way. Pass both, as in --max-tokens 2048 --tokenizer "
            "HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    return None if max_tokens is None else whole_number(max_tokens, "--max-tokens", 1)


def _asked(
    datasets: Sequence[Dataset], kind: str, names: Sequence[str], answers: object
) -> list[tuple[Dataset, list[Task]]]:
    """In a mix of row types, each dataset gets those of the tasks that ask its rows."""
    types = [dataset.manifest.row_type for dataset in datasets]
    for task in map(make_task, names):
        if task.row_type not in types and types != [RELATIONS.row_type]:
            require_suited(task, types[0])
    own = ([name for name in names if make_task(name).row_type == each] for each in types)
    return [(d, _tasks_of(d, kind, n, answers)) for d, n in zip(datasets, own, strict=True)]


def _tasks_of(dataset: Dataset, kind: str, names: Sequence[str], answers: object) -> list[Task]:
    """Among several tasks, the answer words are for those that have as many."""
    columns = dataset.manifest.schema.names
    if kind not in _TAKEN_BY["task"]:  # Such a format holds every row, which three-way does not.
        columns = [name for name in columns if name != TRIO.name]
    tasks = list(map(make_task, names or [default_task(columns, answers)]))
    if kind == "csv" and dataset.manifest.labels and not isinstance(tasks[0], ChoiceTask):
        raise UsageError(f"--format csv has no task {names[0]}. Choose one whose answer is a word.")
    if answers is None:
        return tasks
    words = words_in(answers)
    # If none has as many, the first one says why it cannot take them.
    fitting = [task for task in tasks if len(task.words) == len(words)] or tasks
    return [task.with_words(words) if task in fitting else task for task in tasks]


def _nothing_left(sources: Sequence[Source], part: Part | None, most: int | None) -> UsageError:
    split = sources[0].subset.split
    reports = [source.dropped for source in sources if source.dropped]
    if fewest := min((report.fewest_tokens or 0 for report in reports), default=0):
        return UsageError(
            f"--max-tokens {most} leaves no balanced set of rows. The shortest row, pair or trio "
            f"needs {fewest:,} tokens. Allow more, pass --reasoning none, or use shorter problems."
        )
    if part and not any(source.subset.left_out for source in sources):
        return UsageError(f"--part {part} of {split} has no rows. Use fewer parts, or more rows.")
    return no_row_suits(split, [source.task for source in sources])


def _checked_split(
    split: str | None, kind: str, out: StrPath | None, datasets: Sequence[Dataset]
) -> str:
    split = split or _default_split(kind, out, datasets[0])
    for dataset in datasets:
        if split not in dataset.manifest.splits:
            raise UsageError(f"{dataset.path}: {unknown('split', split, dataset.manifest.splits)}")
    return split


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
