"""`compare` and `score`: from files of replies to each model's score on each dataset and task."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...dataset.manifest import MANIFEST
from ...dataset.reader import Dataset
from ...decoding import decode
from ...errors import UsageError
from ...files import StrPath
from ...metrics import naming, units_of
from ...progress import warn
from ...rows.kinds import RELATIONS
from ...settings import one_or_more, parse_value, switch
from ...sources import DatasetSource, open_dataset
from ...tables import SUFFIXES
from ...tasks.base import Rules, Task
from .asked import Missing, split_asked
from .inspect_logs import datasets_named, is_log, read_logs
from .paired import Hits, difference
from .plot import check_plot, plot_by_tier
from .prediction_files import read_prediction_file
from .predictions import Predictions
from .score import Score, Settings, score_model


@dataclass(frozen=True)
class Comparison:
    """The models that answered one task on one split of a dataset."""

    dataset: Dataset
    split: str
    asked: Task
    scores: list[Score]
    differences: list[dict[str, Any]]
    """For each two "models", the first one's "gap" over the second, with its "interval" and "p".
    These rest on the "rows" that both answered, in so many "units". Others are "left_out"."""

    @property
    def task(self) -> str:
        return self.asked.name


def compare(
    datasets: DatasetSource | Sequence[DatasetSource],
    predictions: StrPath | Sequence[StrPath],
    *,
    task: str | None = None,
    answers: str | Sequence[str] | None = None,
    split: str | None = None,
    limit: int | str | None = None,
    missing: Missing | None = None,
    column: str | None = None,
    filter: str | None = None,
    strict: bool = False,
    partial: bool = False,
) -> list[Comparison]:
    """Score each model in the files on each dataset and task, and test each two for a difference.

    A file is a table of `id` and `prediction`, batch results, lm-eval's samples, one of Inspect's
    logs or a folder of them. The logs of `bench` name their datasets, so `datasets` may be empty.

    The `task`, `split` and `limit` of the export are worked out from the file, and a UsageError
    says which to pass if it leaves them open. If rows of the export are absent, `missing` says
    whether they count as "wrong" or are left out ("skip"). `column` names the one with the replies,
    which are read as `reward` reads them, with the same `strict` and `partial`. With `filter`, only
    what that filter of lm-eval kept is scored. Of a file that mixes tasks, the rows of `task` are.
    """
    rules = Rules(switch(strict, "strict"), switch(partial, "partial"))
    split, column = decode(str | None, split, "--split"), decode(str | None, column, "--column")
    settings = Settings(task, answers, limit, decode(Missing | None, missing, "--missing"), rules)
    paths = parse_value(tuple[Path, ...], predictions, "PREDICTIONS")
    opened = _datasets(named := one_or_more(datasets), paths)
    models = _concerned(_read_models(paths, column, filter), opened, are_named=bool(named))
    found: dict[tuple[int, str, Task], list[Score]] = {}
    for model in models:
        try:
            for place, held, given, strays in _by_dataset(opened, model, split):
                for share, own in _by_task(given, settings, is_alone=len(opened) == 1):
                    asked, result = score_model(opened[place], held, share, strays, own)
                    found.setdefault((place, held, asked), []).append(result)
        except UsageError as error:
            if len(models) == 1:
                raise
            raise UsageError(f"For the model {model.model!r}: {error}") from None
    if not found:
        raise UsageError(f"No prediction is for the task {task}. Leave out --task.")
    return [
        Comparison(opened[place], held, asked, scores, _differences(opened[place], scores))
        for (place, held, asked), scores in sorted(found.items(), key=lambda item: item[0][0])
    ]


def score(
    dataset: DatasetSource, predictions: StrPath, *, plot: StrPath | None = None, **settings: Any
) -> Score:
    """`compare` for one model, dataset and task. `plot` is a file for its accuracy by tier."""
    picture = None if plot is None else check_plot(parse_value(Path, plot, "--plot"))
    comparisons = compare([dataset], [predictions], **settings)
    first = comparisons[0]
    if len(tasks := sorted({each.task for each in comparisons})) > 1:
        raise UsageError(
            f"The file holds answers to the tasks {' and '.join(tasks)}, each of which has a score "
            f"of its own. Pass one of them, as in task={tasks[0]!r}."
        )
    if len(models := [result.model for each in comparisons for result in each.scores]) > 1:
        raise UsageError(f"{predictions} holds {' and '.join(models)}. Use logicgen.compare.")
    if picture:
        plot_by_tier(picture, first.scores[0], first.dataset.manifest.about.name)
    return first.scores[0]


def split_sources(sources: Sequence[DatasetSource]) -> tuple[list[Dataset], list[Path]]:
    """A command's arguments, told apart into datasets and predictions."""
    datasets, predictions = [], []
    for source in sources:
        path = Path(source)
        is_file = path.suffix.lower() in (*SUFFIXES, ".eval")
        if (path.exists() or is_file) and not (path / MANIFEST).is_file():
            predictions.append(path)
        else:
            datasets.append(open_dataset(source))
    return datasets, predictions


def _datasets(sources: Sequence[Any], paths: Sequence[Path]) -> list[Dataset]:
    logs = list(filter(is_log, paths))
    datasets = list(map(scorable, sources)) or (datasets_named(logs) if logs else [])
    if not (datasets and paths):
        raise UsageError(
            "Name a dataset and the replies to it, as in: logicgen score data/rules replies.jsonl. "
            "Only a run of logicgen bench needs no dataset."
        )
    return datasets


def scorable(source: DatasetSource) -> Dataset:
    if (dataset := open_dataset(source)).manifest.kind is RELATIONS:
        raise UsageError(
            f"{dataset.path} holds relations, which are not asked of a language model. "
            "For a model that logicgen trained on it, use logicgen evaluate."
        )
    return dataset


def _read_models(
    paths: Sequence[Path], column: str | None, filter: str | None
) -> list[Predictions]:
    """Each model under a name of its own. Two tables are never merged, whatever they name."""
    logs = [path for path in paths if is_log(path)]
    models = [(model, "Inspect") for model in (read_logs(logs) if logs else ())]
    for path in {path.resolve(): path for path in paths if path not in logs}.values():
        models += [(model, str(path)) for model in read_prediction_file(path, column, filter)]
    counts = Counter(model.model for model, _ in models)
    return [
        replace(model, model=f"{model.model} ({place})") if counts[model.model] > 1 else model
        for model, place in models
    ]


def _concerned(
    models: list[Predictions], datasets: Sequence[Dataset], *, are_named: bool
) -> list[Predictions]:
    """Leave out the models whose logs are all of other datasets, unless that leaves none.

    A dataset that the user named may have been built again, so there one shared id is enough.
    """
    digests = {None, *(dataset.digest for dataset in datasets)}

    def is_concerned(model: Predictions) -> bool:
        if any(row.digest in digests for row in model.rows):
            return True
        held = (each.batches(name, ["id"]) for each in datasets for name in each.manifest.splits)
        ids = (id_ for batch in itertools.chain(*held) for id_ in batch["id"].to_pylist())
        return are_named and not model.attempts.keys().isdisjoint(ids)

    kept = [model for model in models if is_concerned(model)] or models
    for model in models:
        if model.model not in [each.model for each in kept]:
            warn(f"The model {model.model!r} is left out, since it answered only other datasets.")
    return kept


def _by_dataset(
    datasets: Sequence[Dataset], given: Predictions, split: str | None
) -> Iterator[tuple[int, str, Predictions, list[str]]]:
    """The place of each dataset that was answered, with its split, its rows and any stray ids.

    As in an export, a problem belongs to the first dataset that has it, unless a log names
    another. The ids that none has are reported with the first. Only if the model's logs name none
    of these datasets are they matched by id, as for a dataset that was built again with more rows.
    """
    digests, shares, refusals = {dataset.digest for dataset in datasets}, [], []
    if digests & (logged := {row.digest for row in given.rows if row.digest}):
        digests |= logged
    for place, dataset in enumerate(datasets):
        rivals = digests - {dataset.digest}
        if not (ids := {row.id for row in given.rows if row.digest not in rivals}):
            continue
        try:
            held, ids = split_asked(dataset, split, ids)
        except UsageError as error:  # A dataset of a mix may have given no row.
            refusals.append(error)
            continue
        is_own = [row.id in ids and row.digest not in rivals for row in given.rows]
        shares.append((place, held, replace(given, rows=[*itertools.compress(given.rows, is_own)])))
        given = replace(
            given, rows=[r for r, own in zip(given.rows, is_own, strict=True) if not own]
        )
    if not shares:
        raise refusals[0]
    for number, share in enumerate(shares):
        yield *share, [] if number else list(given.attempts)


def _by_task(
    given: Predictions, settings: Settings, *, is_alone: bool
) -> Iterator[tuple[Predictions, Settings]]:
    """The rows of each task that is wanted, with the settings to score them by."""
    names = given.task_names
    if len(names) < 2:
        if is_alone or not names or settings.task in (None, *names):
            yield given, settings
        return
    if stray := next((row.id for row in given.rows if not row.task), None):
        raise UsageError(
            f"The file mixes tasks, but its row {stray} names none. Keep the column task of the "
            "export in every row."
        )
    if settings.missing == "wrong" or settings.limit is not None:
        raise UsageError(
            "The file mixes tasks, and does not show which of them an absent row had. Leave out "
            "--limit and --missing, and give each failed request a row with an error."
        )
    for name in names:
        if settings.task in (None, name):
            rows = [row for row in given.rows if row.task and row.task.name == name]
            yield replace(given, rows=rows, lists_all_asked=True), replace(settings, task=name)


def _differences(dataset: Dataset, scores: Sequence[Score]) -> list[dict[str, Any]]:
    if len(scores) < 2:
        return []
    table = dataset.read(scores[0].split, naming(dataset.manifest.schema.names))
    units = dict(zip(table["id"].to_pylist(), units_of(table).tolist(), strict=True))
    hits = {result.model: _hits(result) for result in scores}
    return [
        {"models": [first, second], **difference(hits[first], hits[second], units)}
        for first, second in itertools.combinations(hits, 2)
    ]


def _hits(result: Score) -> Hits:
    """A row that is missing counts as one wrong sample."""
    outcomes = {row["id"]: [each["outcome"] for each in row["samples"]] for row in result.results}
    return {
        id_: [each == "right" for each in own or ["wrong"] if each != "failed"]
        for id_, own in outcomes.items()
    }
