"""`bench`: ask models, score their replies and write the report."""

import contextlib
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ..dataset.reader import Dataset
from ..errors import LogicgenError, UsageError, require_extra
from ..files import StrPath
from ..llm.scores.compare import Comparison, compare, scorable
from ..llm.subsets import parse_limit
from ..progress import progress_bar
from ..settings import parse_value, whole_number
from ..signatures import checks_arguments
from ..sources import DatasetSource
from ..tasks.registry import make_task
from ..viewer.view import check_report, write_report
from .ladders import DEFAULT_SEED, ladder, ladder_names, row_type_of

if TYPE_CHECKING:
    from inspect_ai import Task
    from inspect_ai.model import Model

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]

_log = logging.getLogger("logicgen")
_MOST_SAMPLES, _MOST_RETRIES = 1024, 20


@dataclass(frozen=True)
class Run:
    comparisons: list[Comparison]
    """One for each dataset and task."""
    report: Path
    failures: list[str]
    """The error of each request that failed. The same call asks those again."""


@checks_arguments
def bench(
    datasets: DatasetSource | Sequence[DatasetSource] = (),
    *,
    model: str | Sequence[str],
    base_url: str | Sequence[str] = (),
    task: str | Sequence[str] = (),
    split: str | None = None,
    limit: int | str | None = None,
    samples: int = 1,
    seed: int | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    reasoning_effort: Effort | None = None,
    connections: int | None = None,
    retries: int | None = None,
    out: StrPath = "runs/bench",
    progress: bool = False,
) -> Run:
    """Ask each model each task on each dataset, and write the logs and a report to `out`.

    A dataset is a folder, a release or the name of a ladder. With none, every ladder that suits
    the task is drawn, from `seed`. A model is named as in Inspect. Each is asked `samples` times
    for each row of the `split`, or of a balanced subset of `limit` rows.

    Each reply is stored in `out` as it arrives. A later call with the same `out` sends only those
    requests whose model, server, settings, prompt or number of the sample is new.
    """
    require_extra("bench", "bench", "inspect_ai", "openai")
    from .inspect_task import make_inspect_task
    from .models import base_urls, load_model

    if not (names := parse_value(tuple[str, ...], model, "--model")):
        raise UsageError("Name a model, as in --model openai/NAME --base-url URL.")
    urls = base_urls(names, parse_value(tuple[str, ...], base_url, "--base-url"))
    tasks = list(dict.fromkeys(parse_value(tuple[str, ...], task, "--task")))
    samples, rows = whole_number(samples, "--samples", 1, _MOST_SAMPLES), parse_limit(limit)
    options = {
        "max_tokens": _optional(int, max_tokens, "--max-tokens", 1),
        "temperature": _optional(float, temperature, "--temperature", 0),
        "reasoning_effort": _optional(Effort, reasoning_effort, "--reasoning-effort"),
        "max_connections": _optional(int, connections, "--connections", 1),
        "max_retries": _optional(int, retries, "--retries", 0, _MOST_RETRIES),
    }
    run, split = Path(out), split or "test"
    check_report(report := run / "report.html")
    served = dict.fromkeys(zip(names, urls, strict=True))
    models = [load_model(name, url, is_limited=max_tokens is not None) for name, url in served]
    asked = _asked(datasets, tasks, seed, run / "data")
    made = []
    for dataset, name in asked:
        try:
            made.append(make_inspect_task(dataset, name, split, rows, run / "logs"))
        except UsageError as error:
            if datasets or (not made and (dataset, name) == asked[-1]):
                raise
            _log.info("Leaving out %s. %s", dataset.path, error)  # The user did not name it.

    problems = sum(len(each.dataset) for each in made)
    requests = problems * samples * len(models)
    _log.info(
        f"Making {requests:,} requests (problems: {problems:,}, samples: {samples}, models: "
        f"{len(models)}), less any whose replies {run} already holds."
    )
    with progress_bar("bench", requests, shown=progress, unit=" requests") as bar:
        logs = _evaluate(made, models, run, bar, epochs=samples, **options)
    comparisons = compare([], logs, split=split)
    results = (row for each in comparisons for score in each.scores for row in score.results)
    failures = [s["text"] for row in results for s in row["samples"] if s["outcome"] == "failed"]
    if len(failures) == requests:
        raise LogicgenError(describe_failures(failures))
    write_report(comparisons, report)
    return Run(comparisons, report, failures)


def describe_failures(failures: Sequence[str]) -> str:
    """A message with the first error that the server itself gave."""
    from .guard import NOT_SENT

    # The last line of Inspect's message holds the error. The request may stand above it.
    reasons = (failure.strip().rpartition("\n")[2][:300] for failure in failures)
    reason = min(reasons, key=lambda each: NOT_SENT in each)
    return (
        f"{len(failures):,} requests failed, such as: {reason}\nCheck the server, the model's name "
        "and the key. Then run the same command again, which asks only for what is missing."
    )


def _optional(kind: Any, value: object, flag: str, *bounds: float) -> Any:
    return None if value is None else parse_value(kind, value, flag, *bounds)


def _asked(
    sources: Any, tasks: Sequence[str], seed: int | None, folder: Path
) -> list[tuple[Dataset, str | None]]:
    """Each dataset with each of its tasks. A folder wins over a ladder of the same name."""
    given = list(map(str, parse_value(tuple[Path, ...], sources, "DATASET")))
    wanted = {make_task(task).row_type for task in tasks}
    ladders = [name for name in given if name in ladder_names() and not Path(name).exists()]
    if not given:
        ladders = [name for name in ladder_names() if not tasks or row_type_of(name) in wanted]
    if seed is not None and not ladders:
        raise UsageError("--seed draws a ladder, and these datasets are built. Leave out --seed.")
    seed = DEFAULT_SEED if seed is None else whole_number(seed, "--seed", 0)
    opened = {name: scorable(name) for name in given if name not in ladders}
    opened |= {name: ladder(name, seed, folder) for name in ladders}
    datasets = {dataset.digest: dataset for dataset in opened.values()}.values()
    # A dataset that suits none of the tasks gets them all, so that it is refused with a reason.
    asked: list[tuple[Dataset, str | None]] = []
    for each in datasets:
        suited = [task for task in tasks if make_task(task).row_type == each.manifest.row_type]
        asked += [(each, task) for task in suited or tasks] or [(each, None)]
    return asked


def _evaluate(
    tasks: Sequence["Task"], models: Sequence["Model"], run: Path, bar: Any, **options: Any
) -> list[Path]:
    """Run Inspect, and return its logs."""
    import inspect_ai
    from inspect_ai.model import CachePolicy

    from .guard import guard_of

    for model in models:
        guard_of(model).on_done = bar.update
    with _environment("INSPECT_CACHE_DIR", str(run.resolve() / "cache")):
        logs = inspect_ai.eval(
            list(tasks),
            model=list(models),
            cache=CachePolicy(expiry=None),
            log_dir=str(run.resolve() / "logs"),
            log_format="eval",
            log_realtime=False,
            ctl_server=False,
            display="none",
            **options,
        )
    if len(logs) < len(tasks) * len(models) or any(log.status == "cancelled" for log in logs):
        raise KeyboardInterrupt  # Inspect has caught it, in order to finish its logs.
    if error := next((log.error for log in logs if log.error), None):
        raise LogicgenError(f"Inspect stopped: {error.message}. The replies so far are kept.")
    return [Path(log.location) for log in logs]


@contextlib.contextmanager
def _environment(name: str, value: str) -> Iterator[None]:
    """Inspect takes the place of its cache from a variable alone."""
    before, os.environ[name] = os.environ.get(name), value
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({} if before is None else {name: before})
