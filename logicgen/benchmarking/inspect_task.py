"""A split of a dataset as a task of Inspect."""

import os
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.scorer import Score, Scorer, Target, accuracy, grouped, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from ..dataset.reader import Dataset
from ..llm.prompts import load_prompt
from ..llm.records import Recorder
from ..llm.scores.inspect_logs import OURS, attempts_of_output
from ..llm.scores.results import grade_row
from ..llm.subsets import choose_subset
from ..tasks.base import Rules
from ..tasks.registry import default_task, make_task, require_suited, task_of
from .guard import guard_of

RETRIES = 5
"""Inspect's own default is to retry for ever. Five waits take about 100 seconds in all."""


def make_inspect_task(
    dataset: Dataset,
    task: str | None,
    split: str,
    limit: int | str | None,
    logs: Path | None = None,
) -> inspect_ai.Task:
    """The prompts are those that `export` writes. The task's metadata leads `score` to the rows.

    If the dataset lies in the same run as the folder `logs`, it is named by a relative path.
    """
    manifest, place = dataset.manifest, dataset.path.resolve()
    asked = make_task(task or default_task(manifest.schema.names))
    subset = choose_subset(dataset, split, limit, require_suited(asked, manifest.row_type))
    recorder = Recorder(asked, manifest.wording, load_prompt(asked, None, manifest.wording))
    records = {record["id"]: record for record in recorder.all_records(subset.tables())}
    samples = [
        Sample(record.pop("prompt"), target=record["answer"], id=id_, metadata=record)
        for id_, record in records.items()
    ]
    named = str(place)
    if logs and place.is_relative_to(logs.resolve().parent):
        named = os.path.relpath(place, logs.resolve())
    return inspect_ai.Task(
        MemoryDataset(samples, name=manifest.about.name),
        solver=guarded_generate(),
        scorer=logic(),
        config=GenerateConfig(max_retries=RETRIES),
        fail_on_error=False,
        name=f"logicgen/{manifest.about.name}-{asked.name}" if logs else None,
        metadata={OURS: {"dataset": named, "digest": dataset.digest, "task": asked.name}},
    )


@solver
def guarded_generate() -> Solver:
    """Inspect's `generate`, through the model's guard."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        with guard_of(get_model()).request():
            return await generate(state)

    return solve


@scorer(metrics=[grouped(accuracy(), "tier", name_template="tier {group_name}")])
def logic() -> Scorer:
    """1 for a right answer and 0 for any other, read as `logicgen score` reads it."""

    async def score(state: TaskState, target: Target) -> Score:
        task = task_of(state.metadata)
        assert task, "each of our samples names its task"
        attempts = attempts_of_output(state.output, state.input)
        row, _ = grade_row(task, state.metadata | {"prompt": None}, attempts, Rules())
        first = row["samples"][0]
        return Score(value=row["score"] or 0, answer=first["read"], explanation=first["outcome"])

    return score
