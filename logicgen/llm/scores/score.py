"""`score`: accuracy with intervals, beside what guessing and shortcuts get."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...dataset.reader import Dataset
from ...dataset.reports import current_reports, read_report
from ...dataset.versioned_json import decode
from ...errors import UsageError
from ...files import StrPath
from ...metrics import COLUMNS, GROUPS, accuracy_by, categories
from ...rows.entailment import TRIO, own_columns
from ...rows.row_type import Row
from ...settings import parse_value, switch
from ...sources import DatasetSource, open_dataset
from ..subsets import Subset, choose_subset
from ..tasks import TASKS, Mark, Rules, Task, TaskName
from .intent import doubt_perfection, doubt_task, filtered, task_asked
from .plot import check_plot, plot_by_tier
from .predictions import Prediction, read_predictions
from .samples import Marks, mean_credit, overall, score_samples


@dataclass(frozen=True)
class Score:
    """Missing and unreadable predictions count as wrong."""

    digest: str
    split: str
    task: str
    rows: int
    accuracy: float
    interval: list[float]
    by: dict[str, dict[str, dict[str, Any]]]
    """By strategy (or pattern), tier, kind, depth, verdict, domain and a strategy's columns."""
    pairs: dict[str, Any] | None
    answered: dict[str, Any] | None
    """The score of the rows with a readable prediction, if they are some but not all."""
    guessing: dict[str, float]
    """What each way to guess would score on these rows, best first."""
    shortcut: dict[str, Any] | None
    """The best one on the whole split, if the dataset has been audited. For entailment only."""
    missing: list[str]
    repeated: list[str]
    """Ids with more predictions than rows. Such a row is right only if all of them are."""
    unknown: list[str]
    unreadable: list[str]
    """Ids, or "line N" where there is none."""
    balanced: dict[str, Any] | None = None
    """For trios: the mean recall of the labels or, on the task verdict, of the verdicts."""
    trios: dict[str, Any] | None = None
    """How often all three rows are right."""
    left_out: int | None = None
    """For "three-way", the split's rows with inconsistent premises. They are not scored."""
    samples: dict[str, Any] | None = None
    """Where rows have several samples, read these and not `accuracy`: "mean" (also by group),
    "pass_at" (by k), "majority" and "all_right", beside the counts "per_row" and "unreadable"."""
    credit: dict[str, Any] | None = None
    """With `partial`, the mean of what `reward` gives with it. No other score counts progress."""


@dataclass(frozen=True)
class _Shortcut:
    probe: str
    accuracy: float
    interval: list[float]


def score(
    dataset: DatasetSource,
    predictions: StrPath,
    *,
    task: TaskName | None = None,
    answers: str | Sequence[str] | None = None,
    split: str = "test",
    limit: int | str | None = None,
    plot: StrPath | None = None,
    column: str | None = None,
    filter: str | None = None,
    strict: bool = False,
    partial: bool = False,
) -> Score:
    """Score a CSV or JSON Lines file of `id` and `prediction`, or lm-eval's log of samples.

    `split` and `limit` are those of the export. `task` and `answers` are by default what the file
    shows, or else entailment. `column` names the one that holds the predictions, where more than
    one could. They are read as `reward` reads completions, with the same `strict`. For the task
    "proof", `partial` adds `Score.credit`.

    Repeated ids, a list of replies and lm-eval's repeats are samples: see `Score.samples`. With
    `filter`, only what that filter of lm-eval kept is scored.
    """
    rules = Rules(switch(strict, "strict"), switch(partial, "partial"))
    column = None if column is None else parse_value(str, column, "--column")
    opened = open_dataset(dataset)
    if opened.manifest.row_type != "entailment":
        raise UsageError(
            "score takes entailment datasets, and this one holds relations between two terms. "
            "For a model that logicgen trained on it, use logicgen evaluate."
        )
    picture = None if plot is None else check_plot(parse_value(Path, plot, "--plot"))
    given = read_predictions(parse_value(Path, predictions, "PREDICTIONS"), column)
    given = filtered(given, filter, predictions)
    asked = task_asked(task, answers, given, predictions)
    if rules.partial and not asked.measures_progress:
        raise UsageError(
            f"The task {asked.name} has no partial credit. Leave out --partial, or if these "
            "replies are proofs, pass --task proof."
        )
    subset = choose_subset(opened, parse_value(str, split, "--split"), limit, asked.leaves_out)
    table, records = _read(subset, asked)
    by_id: dict[str | None, list[Prediction]] = defaultdict(list)
    for prediction in given:
        by_id[prediction.id].append(prediction)
    damaged = [f"line {prediction.line}" for prediction in by_id.pop(None, [])]
    places: dict[str, list[int]] = defaultdict(list)
    for place, record in enumerate(records):
        places[record["id"]].append(place)
    if by_id.keys().isdisjoint(places):
        raise _no_match(subset, predictions, [str(id_) for id_ in by_id])
    grades: list[bool | None] = [None] * len(records)
    samples: list[Marks] = [()] * len(records)
    repeated, is_sampled = [], False
    for id_, own in places.items():
        marks, drawn = _marks(asked, by_id.get(id_, []), records[own[0]], rules)
        repeated += [id_] * (len(marks) > len(own))
        is_sampled |= len(drawn) > len(own)
        for place, right in zip(own, _shared(marks, len(own)), strict=True):
            grades[place], samples[place] = right, drawn
    correct = np.array([mark is True for mark in grades])
    readable = np.array([mark is not None for mark in grades])
    if task is None and asked is TASKS["entailment"]:
        doubt_task(given)
    if column is None and readable.any() and correct[readable].all():
        doubt_perfection(given)
    added = categories(table, own_columns(table.column_names, opened.manifest.language))
    classes, guessing = asked.classes, asked.guessing(records)
    groups = (*GROUPS, "verdict", *added)
    whole = accuracy_by(table, correct, groups, classes)
    some = 0 < readable.sum() < len(readable)
    result = Score(
        digest=opened.digest,
        split=split,
        task=asked.name,
        **{key: whole[key] for key in ("rows", "accuracy", "interval", "by", "pairs")},
        balanced=whole.get("balanced"),
        trios=whole.get("trios"),
        answered=overall(table.filter(readable), correct[readable], classes) if some else None,
        guessing=dict(sorted(guessing.items(), key=lambda item: -item[1])),
        left_out=subset.left_out if subset.without else None,
        samples=score_samples(table, samples, groups, classes) if is_sampled else None,
        credit=mean_credit(table, samples, classes) if rules.partial else None,
        shortcut=_best_shortcut(opened, split) if asked.name == "entailment" else None,
        missing=[id_ for id_ in places if id_ not in by_id],
        repeated=repeated,
        unknown=[str(id_) for id_ in by_id if id_ not in places],
        unreadable=[id_ for id_ in places if id_ in by_id and not readable[places[id_]].all()]
        + damaged,
    )
    if picture:
        plot_by_tier(picture, headline(result), opened.manifest.about.name)
    return result


def headline(result: Score) -> dict[str, Any]:
    """The result as it is shown. Where most rows have several samples, that is by their mean."""
    samples = result.samples
    is_sampled = samples and samples["per_row"]["median"] > 1
    mean = samples["mean"] if samples and is_sampled else {}
    return {**vars(result), "metric": "accuracy", "is_sampled": bool(is_sampled), **mean}


def _marks(
    task: Task, given: Sequence[Prediction], record: Row, rules: Rules
) -> tuple[list[Mark | None], list[Mark | None]]:
    """Those of an id's predictions, and of its samples. They differ only by lm-eval's filters."""
    marks: list[Mark | None] = []
    samples: list[Mark | None] = []
    for each in given:
        grade = functools.partial(task.grade, record=record, prompt=each.prompt, rules=rules)
        marks += (own := list(map(grade, each.completions)))
        is_same = each.filter is None or each.generated == each.completions
        samples += own if is_same else map(grade, each.generated)
    return marks, samples


def _shared(marks: Marks, rows: int) -> Sequence[bool | None]:
    """Whether each row with one id is right. A split may repeat a problem, and so may a file."""
    rights = [None if mark is None else mark.credit == 1 for mark in marks]
    if len(rights) == rows:
        return rights
    return [None if not rights or None in rights else all(rights)] * rows


def _read(subset: Subset, task: Task) -> tuple[pa.Table, list[Row]]:
    """The columns that scores are grouped by, and for each row what grading needs."""
    manifest = subset.dataset.manifest
    names, logic = manifest.schema.names, task.columns(manifest.wording)
    grouped = [name for name in (*COLUMNS, "verdict") if name in names]
    grouped += [name for name in own_columns(names, manifest.language) if name not in grouped]
    table = pa.concat_tables(subset.tables(list(dict.fromkeys([*grouped, *logic]))))
    rows = table.select(["id", "label", "verdict", *logic]).to_pylist()
    return table.select(grouped), [row | task.problem(row, manifest.wording) for row in rows]


def _no_match(subset: Subset, path: StrPath, ids: Sequence[str]) -> UsageError:
    if not ids:
        return UsageError(f"{path} has no row with an id. Give it one row for each prediction.")
    fix = "Pass the dataset from which the prompts were exported"
    for split in subset.dataset.manifest.splits:
        batches = subset.dataset.batches(split, ["id"])
        if any(ids[0] in batch["id"].to_pylist() for batch in batches):
            fix = f"Pass --split {split}" if split != subset.split else "Leave out --limit"
    return UsageError(
        f"No id in {path}, such as {ids[0]!r}, is among the {len(subset):,} rows to be scored of "
        f"the split {subset.split}. {fix}."
    )


def _best_shortcut(dataset: Dataset, split: str) -> dict[str, Any] | None:
    if "audit" not in current_reports(dataset.path, dataset.digest):
        return None
    try:
        found = read_report(dataset.path / "audit.json")["splits"][split]
        has_trios = TRIO.name in dataset.manifest.schema.names
        best = (found["tasks"]["balanced"] if has_trios else found)["best_shortcut"]
        shortcut = decode(_Shortcut, best)
        low, high = shortcut.interval
        tiers = {
            tier: float(score[score["metric"]]) for tier, score in best.get("by_tier", {}).items()
        }
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    return {**vars(shortcut), "metric": "accuracy", "interval": [low, high], "by_tier": tiers}
