"""One model's score on one dataset and task, beside what guessing and shortcuts get."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ...dataset.reader import Dataset
from ...dataset.reports import current_reports, read_report
from ...errors import UsageError
from ...metrics import COLUMNS, groups_of
from ...rows.entailment import TRIO
from ...tasks.base import Rules, Task, columns_posed, record_of
from ...tasks.registry import default_task, require_suited
from ..subsets import Subset
from .asked import Missing, questions, rows_asked, task_asked
from .predictions import Predictions
from .results import RowResult, grade_row, ids_with, tally
from .statistics import (
    Marks,
    break_down,
    breaking_point_of,
    mean_credit,
    overall,
    right_parts,
    right_shares,
    score_samples,
)

# For each task that the audit sets its probes on trios, the key in its report.
_AUDITED_ON_TRIOS = {"entailment": "balanced", "three-way": "verdicts"}


@dataclass(frozen=True)
class Settings:
    """The keywords of `score` that say what was asked and how it is graded."""

    task: str | None
    answers: str | Sequence[str] | None
    limit: int | str | None
    missing: Missing | None
    rules: Rules


@dataclass(frozen=True)
class Score:
    """A row scores the share of its samples that are right. Failed requests count for nothing."""

    model: str
    digest: str
    split: str
    limit: int | None
    """The rows are those of this --limit, or of the whole split if it is None."""
    task: str
    rows: int
    """Those that the accuracy rests on. A row whose requests all failed is not among them."""
    accuracy: float | None
    """None if every request failed."""
    interval: list[float]
    outcomes: dict[str, int]
    """How many samples are right, wrong, cut off, unreadable and failed."""
    tokens: dict[str, float] | None
    """The "total", "mean" and "median" of the tokens written, if the file counts them."""
    tiers: dict[str, dict[str, Any]]
    """The "outcomes" and the "tokens" of each tier."""
    breaking_point: dict[str, Any] | None
    """Where the accuracy falls halfway to the best guess. It takes two tiers or more."""
    by: dict[str, dict[str, dict[str, Any]]]
    """By strategy, tier, kind, depth, verdict, domain and a strategy's own columns. The groups of
    the last two also have "adjusted": their gap to the rows of the same tiers and answers. If
    the answer is a word, they and the verdicts have "answers": how often each word was given."""
    pairs: dict[str, Any] | None
    trios: dict[str, Any] | None
    """How often all three rows of a trio are right."""
    balanced: dict[str, Any] | None
    """For trios, the mean recall of the labels or the verdicts."""
    answered: dict[str, Any] | None
    """The score of the rows with a readable reply, if they are some but not all."""
    samples: dict[str, Any] | None
    """If ids are repeated: "mean", "pass_at" by k, "majority", "all_right" and two counts."""
    credit: dict[str, Any] | None
    """With `partial`, the mean of what `reward` gives with it. No other score counts progress."""
    parts: dict[str, Any] | None
    """If answers have parts, the mean share that is right. An unreadable reply has none right."""
    guessing: dict[str, float]
    """What each way to answer without reading would score on these rows, best first."""
    shortcut: dict[str, Any] | None
    """The audit's best shortcut on the whole split, for entailment, puzzles and three-way trios."""
    left_out: int | None
    """How many rows of the split the task does not ask."""
    missing: list[str]
    """The ids that have no prediction and count as wrong."""
    skipped: list[str]
    """The ids that have no prediction and are left out, because they were not asked."""
    cut_off: list[str]
    unreadable: list[str]
    failed: list[str]
    repeated: list[str]
    """The ids that have more samples than rows."""
    unknown: list[str]
    """The ids in the file that are not among the rows scored."""
    results: list[RowResult]
    """One for each problem, in the order of the split."""


def score_model(
    dataset: Dataset, split: str, given: Predictions, strays: Sequence[str], settings: Settings
) -> tuple[Task, Score]:
    """Score predictions whose ids all lie in the split. `strays` are those that did not."""
    answered = Subset(dataset, split, ids := frozenset(given.attempts))
    task = task_asked(settings.task, settings.answers, given, answered)
    require_suited(task, dataset.manifest.row_type)
    given = given.with_lists_joined() if task.answers_in_lists else given
    if settings.rules.partial and not task.measures_progress:
        raise UsageError(f"The task {task.name} has no partial credit. Leave out --partial.")
    subset, missing = rows_asked(answered, task, given, settings.limit, settings.missing)

    own = dataset.manifest.kind.own_columns(names := dataset.manifest.schema.names)
    wanted = {*COLUMNS, *own, *(columns_posed(dataset.manifest.wording) or names)}
    table = pa.concat_tables(subset.tables([name for name in names if name in wanted]))
    absent = [id_ for id_ in dict.fromkeys(table["id"].to_pylist()) if id_ not in ids]
    if missing == "skip":
        table = table.filter([id_ in ids for id_ in table["id"].to_pylist()])
    prompts = {row.id: row.prompt for row in given.rows if row.prompt}
    posed, results, marks = [], dict[str, RowResult](), dict[str, Marks]()
    tiers = table["tier"].to_pylist()
    for (problem, question), tier in zip(
        questions(task, table, dataset.manifest.wording), tiers, strict=True
    ):
        assert question, "the subset holds only rows that suit the task"
        id_ = problem.id
        record = record_of(task, problem, question) | {"tier": tier, "prompt": prompts.get(id_)}
        results[id_], marks[id_] = grade_row(
            task, record, given.attempts.get(id_, ()), settings.rules
        )
        posed.append(problem)

    counts, listed = Counter(problem.id for problem in posed), [results[p.id] for p in posed]
    repeated = [id_ for id_ in marks if len(marks[id_]) > counts[id_]]
    is_scored = [row["score"] is not None for row in listed]
    scored = list(itertools.compress(posed, is_scored))
    guessing = task.guessing(scored) if scored else {}
    figures = _figures(
        table.filter(is_scored),
        [marks[problem.id] for problem in scored],
        own,
        task,
        chance=max(guessing.values(), default=0),
        has_samples=bool(repeated),
        is_partial=settings.rules.partial,
    )
    rows = list(results.values())
    by_tier = groups_of(pa.chunked_array([[row["tier"] for row in rows]], pa.int32()))
    return task, Score(
        model=given.model,
        digest=dataset.digest,
        split=split,
        limit=None if subset.ids is None else len(subset),
        task=task.name,
        **figures,
        **tally(rows),
        tiers={tier: tally(rows[n] for n in members) for tier, members in by_tier.items()},
        guessing=dict(sorted(guessing.items(), key=lambda item: -item[1])),
        shortcut=_best_shortcut(dataset, split, task.name),
        left_out=subset.left_out,
        missing=[] if missing == "skip" else absent,
        skipped=absent if missing == "skip" else [],
        cut_off=ids_with("cut off", rows),
        unreadable=ids_with("unreadable", rows),
        failed=ids_with("failed", rows),
        repeated=repeated,
        unknown=[*(id_ for id_ in given.attempts if id_ not in results), *strays],
        results=rows,
    )


def _figures(
    table: pa.Table,
    rows: Sequence[Marks],
    own: Sequence[str],
    task: Task,
    *,
    chance: float,
    has_samples: bool,
    is_partial: bool,
) -> dict[str, Any]:
    """The fields of a score that rest on the marks of the rows that did not fail."""
    whole: dict[str, Any] = {"rows": 0, "interval": [0.0, 1.0], "by": {}}
    if rows:
        whole = break_down(table, rows, own, task)
    readable, classes = np.array(list(map(any, rows)), bool), task.classes
    figures = {
        **{key: whole.get(key) for key in ("rows", "accuracy", "interval", "by")},
        **{key: whole.get(key) for key in ("pairs", "trios", "balanced")},
        **dict.fromkeys(("answered", "samples", "credit", "parts")),
        "breaking_point": breaking_point_of(table, whole["by"].get("tier", {}), chance, task),
    }
    if readable.any() and not readable.all():
        figures["answered"] = overall(table.filter(readable), right_shares(rows)[readable], classes)
    if has_samples:
        figures["samples"] = {"mean": whole, **score_samples(table, rows, classes)}
    if is_partial and rows:
        figures["credit"] = overall(table, mean_credit(rows), classes)
    if any(mark and mark.parts is not None for row in rows for mark in row):
        figures["parts"] = overall(table, right_parts(rows), classes)
    return figures


def is_audited(dataset: Dataset, task: str) -> bool:
    """Whether an audit of the dataset measures shortcuts for this task."""
    columns = dataset.manifest.schema.names
    return task in (_AUDITED_ON_TRIOS if TRIO.name in columns else [default_task(columns)])


def _best_shortcut(dataset: Dataset, split: str, task: str) -> dict[str, Any] | None:
    """From the dataset's own audit. On trios, the shortcut is judged by balanced accuracy."""
    if not (is_audited(dataset, task) and "audit" in current_reports(dataset.path, dataset.digest)):
        return None
    try:
        found = read_report(dataset.path / "audit.json")["splits"][split]
        if TRIO.name in dataset.manifest.schema.names:
            found = found["tasks"][_AUDITED_ON_TRIOS[task]]
        best = found["best_shortcut"]
        low, high = map(float, best["interval"])
        tiers = {tier: float(s[s["metric"]]) for tier, s in best.get("by_tier", {}).items()}
        figures = {"metric": "accuracy", "accuracy": float(best["accuracy"]), "by_tier": tiers}
        return {"probe": str(best["probe"]), "interval": [low, high], **figures}
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
