"""`score`: accuracy with intervals, beside what guessing and shortcuts get."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...dataset.reader import Dataset
from ...dataset.reports import current_reports, read_report
from ...decoding import decode
from ...errors import UsageError
from ...files import StrPath
from ...metrics import COLUMNS, GROUPS, accuracy_by, categories
from ...rows.entailment import TRIO
from ...rows.kinds import RELATIONS
from ...settings import parse_value, switch
from ...sources import DatasetSource, open_dataset
from ...tasks.base import Rules, columns_posed, record_of
from ...tasks.choice import ChoiceTask
from ...tasks.registry import require_suited
from ..subsets import Subset, choose_subset
from .asked import Missing, questions, rows_asked, share_asked, split_asked, task_asked
from .plot import check_plot, plot_by_tier
from .predictions import Predictions, read_predictions
from .statistics import (
    Marks,
    adjust_for_tier,
    count_answers,
    mean_credit,
    overall,
    right_parts,
    right_shares,
    score_samples,
)

# For each task that the audit also sets its probes on trios, the key in its report.
_AUDITED_ON_TRIOS = {"entailment": "balanced", "three-way": "verdicts"}


@dataclass(frozen=True)
class Score:
    """A row scores the share of its samples that are right, and 0 if it has no readable one."""

    digest: str
    split: str
    limit: int | None
    """The rows are those of this --limit, or of the whole split if it is None."""
    task: str
    rows: int
    accuracy: float
    interval: list[float]
    by: dict[str, dict[str, dict[str, Any]]]
    """By strategy, tier, kind, depth, verdict, domain and a strategy's own columns. The groups of
    the last two also have "adjusted": their gap to the rows of the same tiers and answers. If
    the answer is a word, they and the verdicts have "answers": how often each word was given."""
    pairs: dict[str, Any] | None
    answered: dict[str, Any] | None
    """The score of the rows with a readable reply, if they are some but not all."""
    guessing: dict[str, float]
    """What each way to answer without reading would score on these rows, best first."""
    shortcut: dict[str, Any] | None
    """The audit's best shortcut on the whole split, for entailment, puzzles and three-way trios."""
    missing: list[str]
    """The ids that have no prediction and count as wrong."""
    skipped: list[str]
    """The ids that have no prediction and are left out, because they were not asked."""
    cut_off: list[str]
    unreadable: list[str]
    repeated: list[str]
    """The ids that have more samples than rows."""
    unknown: list[str]
    """The ids in the file that are not among the rows scored."""
    balanced: dict[str, Any] | None
    """For trios, the mean recall of the labels or the verdicts."""
    trios: dict[str, Any] | None
    """How often all three rows of a trio are right."""
    left_out: int | None
    """How many rows of the split the task does not ask."""
    samples: dict[str, Any] | None
    """If ids are repeated: "mean", "pass_at" by k, "majority", "all_right" and two counts."""
    credit: dict[str, Any] | None
    """With `partial`, the mean of what `reward` gives with it. No other score counts progress."""
    parts: dict[str, Any] | None
    """For puzzles, the mean share of names with the right value. An unreadable reply has none."""


def score(
    dataset: DatasetSource,
    predictions: StrPath | Predictions,
    *,
    task: str | None = None,
    answers: str | Sequence[str] | None = None,
    split: str | None = None,
    limit: int | str | None = None,
    missing: Missing | None = None,
    plot: StrPath | None = None,
    column: str | None = None,
    filter: str | None = None,
    strict: bool = False,
    partial: bool = False,
) -> Score:
    """Score a table of `id` and `prediction`, a file of batch results, or lm-eval's samples.

    The `task`, `split` and `limit` of the export are worked out from the file, and a UsageError
    says which to pass if it leaves them open. If rows of the export are absent, `missing` says
    whether they count as "wrong" or are left out ("skip"). `column` names the one with the replies,
    which are read as `reward` reads them, with the same `strict` and `partial`. With `filter`, only
    what that filter of lm-eval kept is scored. Of a file that mixes tasks, the rows of `task` are.
    """
    rules = Rules(switch(strict, "strict"), switch(partial, "partial"))
    split, column = decode(str | None, split, "--split"), decode(str | None, column, "--column")
    missing = decode(Missing | None, missing, "--missing")
    opened = open_scorable(dataset)
    manifest = opened.manifest
    picture = None if plot is None else check_plot(parse_value(Path, plot, "--plot"))
    if not isinstance(predictions, Predictions):
        path = parse_value(Path, predictions, "PREDICTIONS")
        predictions = read_predictions(path, column, filter)
    split, held = split_asked(opened, split, predictions.replies)
    here = predictions.only(lambda row: row.id in held)
    given = share_asked(task, here)
    ids, elsewhere = set(given.replies), held - given.replies.keys()
    if given is not here:
        if missing == "wrong" or limit is not None:
            raise UsageError(
                "The file mixes tasks, and does not show which of them an absent row had. Leave "
                "out --limit and --missing, and give each failed request an empty prediction."
            )
        missing = "skip"
    asked = task_asked(task, answers, given, Subset(opened, split, frozenset(ids)))
    require_suited(asked, manifest.row_type)
    if rules.partial and not asked.measures_progress:
        raise UsageError(f"The task {asked.name} has no partial credit. Leave out --partial.")
    suited = choose_subset(opened, split, None, asked)
    subset, missing = rows_asked(suited, asked, ids, limit, missing)

    own = manifest.kind.own_columns(manifest.schema.names)
    wanted = {*COLUMNS, *own, *(columns_posed(manifest.wording) or manifest.schema.names)}
    table = pa.concat_tables(subset.tables([n for n in manifest.schema.names if n in wanted]))
    absent = [id_ for id_ in dict.fromkeys(table["id"].to_pylist()) if id_ not in held]
    if missing == "skip":
        table = table.filter([id_ in ids for id_ in table["id"].to_pylist()])
    posed = [(p, q) for p, q in questions(asked, table, manifest.wording) if q is not None]
    marks: dict[str, Marks] = {}
    for problem, question in posed:
        record = record_of(asked, problem, question)
        replies = given.replies.get(problem.id, ())
        marks[problem.id] = [None if r.cut_off else asked.grade(r, record, rules) for r in replies]

    rows, counts = [marks[p.id] for p, _ in posed], Counter(p.id for p, _ in posed)
    shares, readable = right_shares(rows), np.array(list(map(any, rows)))
    added, classes = categories(table, own), asked.classes
    whole = accuracy_by(table, shares, (*GROUPS, "verdict", *added), classes)
    adjust_for_tier(whole["by"], table, shares, added, classes)
    if isinstance(asked, ChoiceTask):
        count_answers(whole["by"], table, rows, ("verdict", *added), asked.words)
    cut = {id_: sum(reply.cut_off for reply in given.replies.get(id_, ())) for id_ in marks}
    repeated = [id_ for id_ in marks if len(marks[id_]) > counts[id_]]
    some = readable.any() and not readable.all()
    guessing = asked.guessing([problem for problem, _ in posed])
    result = Score(
        digest=opened.digest,
        split=split,
        limit=None if subset.ids is None else len(subset),
        task=asked.name,
        **{key: whole[key] for key in ("rows", "accuracy", "interval", "by", "pairs")},
        answered=overall(table.filter(readable), shares[readable], classes) if some else None,
        guessing=dict(sorted(guessing.items(), key=lambda item: -item[1])),
        shortcut=_best_shortcut(opened, split, asked.name),
        missing=[] if missing == "skip" else absent,
        skipped=absent if missing == "skip" else [],
        cut_off=[id_ for id_ in marks if cut[id_]],
        unreadable=[id_ for id_ in marks if marks[id_].count(None) > cut[id_]],
        repeated=repeated,
        unknown=[id_ for id_ in predictions.replies if id_ not in marks and id_ not in elsewhere],
        balanced=whole.get("balanced"),
        trios=whole.get("trios"),
        left_out=subset.left_out,
        samples={"mean": whole, **score_samples(table, rows, classes)} if repeated else None,
        credit=overall(table, mean_credit(rows), classes) if rules.partial else None,
        parts=None if manifest.labels else overall(table, right_parts(rows), classes),
    )
    if picture:
        plot_by_tier(picture, vars(result), manifest.about.name)
    return result


def open_scorable(source: DatasetSource) -> Dataset:
    dataset = open_dataset(source)
    if dataset.manifest.kind is RELATIONS:
        raise UsageError(
            "score takes entailment datasets and puzzles, and this one holds relations. "
            "For a model that logicgen trained on it, use logicgen evaluate."
        )
    return dataset


def shares_of(
    datasets: Sequence[Dataset], given: Predictions, split: str | None
) -> Iterator[tuple[Dataset, Predictions, list[str]]]:
    """Each dataset that a mix draws on, with its rows and the names of the tasks in them.

    As in an export, a problem belongs to the first dataset that has it. Ids that none has stay
    with the first, which reports them.
    """
    owners: dict[str, Dataset] = {}
    for dataset in datasets:
        # A dataset may have given no row, if all were too long.
        with contextlib.suppress(UsageError):
            held = split_asked(dataset, split, given.replies)[1]
            owners = dict.fromkeys(held, dataset) | owners
    drawn_on = [each for each in datasets if any(each is owner for owner in owners.values())]
    for dataset in drawn_on or datasets[:1]:
        first = (drawn_on or datasets)[0]
        own = Predictions([row for row in given.rows if owners.get(row.id, first) is dataset])
        yield dataset, own, own.only(lambda row: row.id in owners).task_names


def _best_shortcut(dataset: Dataset, split: str, task: str) -> dict[str, Any] | None:
    """From the dataset's own audit. On trios, the shortcut is judged by balanced accuracy."""
    has_trios = TRIO.name in dataset.manifest.schema.names
    is_probed = task in ("entailment", "puzzle") or (has_trios and task in _AUDITED_ON_TRIOS)
    if not (is_probed and "audit" in current_reports(dataset.path, dataset.digest)):
        return None
    try:
        found = read_report(dataset.path / "audit.json")["splits"][split]
        best = (found["tasks"][_AUDITED_ON_TRIOS[task]] if has_trios else found)["best_shortcut"]
        low, high = map(float, best["interval"])
        tiers = {tier: float(s[s["metric"]]) for tier, s in best.get("by_tier", {}).items()}
        figures = {"metric": "accuracy", "accuracy": float(best["accuracy"]), "by_tier": tiers}
        return {"probe": str(best["probe"]), "interval": [low, high], **figures}
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
