"""`explain`: why a row has its label, in plain sentences."""

import json
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..problem import Problem
from ..puzzle import Puzzle
from ..rows.entailment import LABELS, TRIO
from ..settings import parse_value
from ..text_files import read_text
from ..wording.formulas.wording import FORMAT_VERSION, AnyWording, FormulaWording
from ..wording.frames import Wording
from .puzzles import puzzle_reply
from .trace import ReasoningName, TaskName, worked

# Holding the two parts of a manifest keeps their identities from being reused.
_recent: list[tuple[object, object, AnyWording]] = []


def explain(
    row: Mapping[str, Any],
    manifest: Any,
    *,
    reasoning: ReasoningName | None = "search",
    task: TaskName | None = None,
) -> str:
    """Why a row has its label, in the dataset's own phrases, with one step a line.

    `manifest` is the dataset's folder, its manifest.json, the parsed content of that file, or
    anything with a `wording`. Premises are numbered from 1.

    A search finds the answer from the premises and the hypothesis alone. With
    `reasoning="certificate"`, the text is the search over the row's core alone, or its
    countermodel. It argues what the `task` asks, which for a row of a trio is by default
    "three-way". Any other row is shown to follow or not, and is disproved if the premises rule
    it out. For a puzzle, the text is always the search for its solution.

    A text that would not bear out the row's verdict, or that has more than 1,000,000 characters,
    raises UsageError and is never told.
    """
    reasoning = parse_value(ReasoningName, reasoning or "search", "--reasoning")
    columns = dict(row) if hasattr(row, "keys") else {}
    if "decisions" in columns and "solution" in columns:
        return puzzle_reply(Puzzle.from_row(columns))
    if task is not None:
        task = parse_value(TaskName, task, "--task")
    elif isinstance(columns.get(TRIO.name), str):
        task = "three-way"
    problem = Problem.from_row(columns, wording_of(manifest))
    problem.check_sentences()
    label = columns.get("label", problem.is_entailed)
    if problem.verdict and label not in (problem.is_entailed, LABELS[problem.is_entailed]):
        raise UsageError(
            f"The label of {problem.id} does not fit its verdict. Run logicgen verify."
        )
    return worked(problem, task, reasoning).text


def wording_of(manifest: Any) -> AnyWording:
    """The wording in any of the forms of a manifest that `explain` takes."""
    if isinstance(manifest, str | os.PathLike):
        path = Path(manifest)
        path = path / "manifest.json" if path.is_dir() else path
        if not path.is_file():
            raise UsageError(f"There is no file {path}. Pass the folder of a logicgen dataset.")
        status = path.stat()
        return _read(path.absolute(), (status.st_ino, status.st_mtime_ns, status.st_size))
    if isinstance(manifest, Mapping) and manifest.get("wording") is not None:
        data, vocabulary = manifest["wording"], manifest.get("vocabulary")
        for known_data, known_vocabulary, wording in tuple(_recent):
            if known_data is data and known_vocabulary is vocabulary:
                return wording
        if isinstance(data, Mapping) and data.get("format_version") == FORMAT_VERSION:
            wording = FormulaWording.from_json(data)
        else:
            wording = Wording.from_json(data, vocabulary)
        _recent[:] = [(data, vocabulary, wording), *_recent[:3]]
        return wording
    for holder in (manifest, getattr(manifest, "manifest", None)):
        if isinstance(found := getattr(holder, "wording", holder), Wording | FormulaWording):
            return found
    raise UsageError(
        "explain needs the manifest of an entailment dataset, which holds its wording. "
        "Pass the dataset's folder, or the content of its manifest.json."
    )


@lru_cache(maxsize=4)
def _read(path: Path, version: tuple[int, ...]) -> AnyWording:
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}. Pass a manifest.json.") from None
    return wording_of(content if isinstance(content, dict) else None)
