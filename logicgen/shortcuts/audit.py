"""`audit`: measure what a score on a dataset is worth."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..dataset.card import environment_for, save_report
from ..dataset.reports import make_report, report_path
from ..errors import require_extra
from ..executors.local import worker_count
from ..files import StrPath, write_atomically
from ..signatures import checks_arguments
from ..sources import DatasetSource
from ..targets import check_page
from .inputs.splits import AuditInput, NoRowsError, open_input
from .report import tables
from .report.summary import conclude, headline_split, notes
from .scores import Json


@dataclass(frozen=True)
class Audit:
    summary: str
    """What a score on this data shows, in words."""
    report: Json = field(repr=False)
    """The content of audit.json."""
    path: Path | None
    """Where the report was written, if anywhere."""


@checks_arguments
def audit(
    dataset: DatasetSource,
    *,
    out: StrPath | None = None,
    html: StrPath | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Audit:
    """Report each split's mix, what cheap solvers score on it, and its repeats and leaks.

    `dataset` is one of logicgen's, or a file of other people's clauses or formulas, or
    a folder of such files; their labels are checked too. The report goes to `out`, or else into a
    local dataset's folder, whose card then shows it. `html` names a page to write as well.
    """
    require_extra("audit", "An audit", "sklearn")
    count, source = worker_count(workers), open_input(dataset)
    # A place that cannot be written to is refused before the work.
    path = report_path("audit", source.dataset, out)
    if html is not None:
        taken = [*source.files, *([path, *path.parents] if path else [])]
        check_page(Path(html), "--html", taken, _is_our_page)
    report, examples = examine(source, count, progress)
    path = save_report(report, source.dataset, out)
    if html is not None:
        page = environment_for("page", autoescape=True).get_template("audit.html.jinja")
        write_atomically(html, page.render(report=report, examples=examples, tables=tables))
    return Audit(report["summary"], report, path)


def examine(
    source: AuditInput, workers: int, progress: bool, most_rows: int = 100_000
) -> tuple[Json, list[Json]]:
    """The report on at most `most_rows` of each split, and example rows of its headline split."""
    from . import entailment, puzzle, relation  # These need the audit's extra.

    row_type = source.dataset.manifest.row_type if source.dataset else "entailment"
    examiner = {"entailment": entailment, "puzzle": puzzle, "relation": relation}[row_type]
    try:
        findings = examiner.examine(source, workers, progress, most_rows)
    except NoRowsError as error:
        if not (rest := {name: s for name, s in source.splits.items() if name != error.split}):
            raise
        source = replace(
            source, splits=rest, left_out=source.left_out | {error.split: error.skipped}
        )
        return examine(source, workers, progress, most_rows)
    headline = headline_split(findings)
    body: Json = {
        "name": source.name,
        "row_type": row_type,
        "headline_split": headline,
        "learning": findings.learning,
        "notes": notes(findings, source, row_type),
        "splits": findings.splits,
        **({"splits_left_out": source.left_out} if source.left_out else {}),
    }
    summary, table = conclude(findings, headline, source), tables.probe_table(body)
    more = [*tables.tier_tables(body), tables.overlap_table(findings.splits)]
    report = make_report("audit", source.digest, body, summary=summary, table=table, more=more)
    return report, findings.examples[headline]


def _is_our_page(path: Path) -> bool:
    page = path.read_bytes()
    return b"<title>Audit of " in page and b"<footer>Made by logicgen " in page
