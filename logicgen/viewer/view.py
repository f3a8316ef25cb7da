"""`view`: from datasets and predictions to the file of their page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..dataset.reader import Dataset
from ..errors import UsageError
from ..files import StrPath, write_atomically
from ..llm.scores.compare import Comparison, compare
from ..rows.kinds import RELATIONS
from ..settings import flag, one_or_more, parse_value, size, whole_number
from ..signatures import checks_arguments
from ..sources import DatasetSource, open_dataset
from ..targets import check_page
from ..tasks.registry import default_task, make_task, require_suited
from .page import MARK, render_page
from .section import Section

_MOST_ROWS = 50_000


@checks_arguments
def view(
    datasets: DatasetSource | Sequence[DatasetSource],
    predictions: StrPath | Sequence[StrPath] = (),
    *,
    out: StrPath | None = None,
    rows: int | str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Path:
    """Write one HTML file that shows the rows, with any models' scores and replies.

    The page holds a sample of at most `rows` of each dataset, drawn with `seed`. By default that
    is 2,000, or fewer if they are very long. The `settings` are those of `compare`. Without
    predictions, `split`, `task` and `answers` say what to show.

    The file is `out`, by default NAME.html for one dataset and otherwise report.html. Unless
    `overwrite` is on, it replaces nothing but an earlier page. Its path is returned.
    """
    most_rows = (
        None if rows is None else whole_number(size(rows, "--rows"), "--rows", 1, _MOST_ROWS)
    )
    seed = whole_number(seed, "--seed", 0)
    opened = list(map(open_dataset, one_or_more(datasets)))
    files = [parse_value(Path, each, "PREDICTIONS") for each in one_or_more(predictions)]
    if not (opened or files):
        raise UsageError("Name a dataset, as in: logicgen view data/rules")
    if out is None:
        is_plain = len(opened) == 1 and not files and opened[0].is_local
        out = f"{opened[0].path.resolve().name}.html" if is_plain else "report.html"
    ours = (each.path / name for each in opened for name in each.manifest.files)
    check_page(path := Path(out), "--out", [*files, *ours], None if overwrite else _is_our_page)
    if files:
        sections = list(map(Section.of, compare(opened, files, **settings)))
    else:
        sections = [_without_replies(dataset, **settings) for dataset in opened]
    write_atomically(path, render_page(sections, most_rows, seed, progress))
    return path


def check_report(out: Path) -> None:
    """Refuse a place that cannot be written, or that holds a file other than an earlier page."""
    check_page(out, "--out", [], _is_our_page)


def write_report(comparisons: Sequence[Comparison], out: Path) -> None:
    """The page of `view`, for scores that are at hand."""
    check_report(out)
    write_atomically(out, render_page(list(map(Section.of, comparisons)), None, 0, False))


def _without_replies(
    dataset: Dataset,
    split: str | None = None,
    task: str | None = None,
    answers: object = None,
    **others: Any,
) -> Section:
    manifest = dataset.manifest
    if name := next((name for name, value in others.items() if value), None):
        fix = "To show fewer rows, pass --rows." if name == "limit" else "Leave it out."
        raise UsageError(f"{flag(name)} has no meaning without predictions. {fix}")
    split = split or ("test" if "test" in manifest.splits else next(iter(manifest.splits)))
    dataset.shards(split)  # This refuses an unknown name.
    if manifest.kind is RELATIONS and task is None and answers is None:
        return Section(dataset, split, None)
    asked = make_task(task or default_task(manifest.schema.names, answers), answers)
    return Section(dataset, split, require_suited(asked, manifest.row_type))


def _is_our_page(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK in file.read(300)
