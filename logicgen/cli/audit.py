"""`logicgen audit`."""

import click

from ..shortcuts.audit import audit
from ..shortcuts.report import tables
from .common import emit, format_table, json_option, workers_option


@click.command("audit")
@click.argument("dataset", metavar="DIR")
@click.option("--html", metavar="FILE", help="Also write a page with plots and example rows.")
@click.option(
    "--out", metavar="PATH", help="The report's file or folder.  [default: the dataset's folder]"
)
@workers_option
@json_option
def command(
    dataset: str, html: str | None, out: str | None, workers: int | None, as_json: bool
) -> None:
    """Measure what cheap solvers score on a dataset, and what leaks from its training split.

    DIR may also be other people's data: a .jsonl, .json, .parquet or .csv file, or a folder with
    one for each split. Its rows need label and either premise_clauses and hypothesis_clause, or
    premise_formulas and hypothesis_formula. The files of SimpleLogic, FOLIO, ProverQA and
    DeepMind's logical entailment are read as they are. Labels that the solver disputes are named.
    """
    result = audit(dataset, out=out, html=html, workers=workers, progress=True)
    for written in filter(None, (result.path, html)):
        click.echo(f"Wrote {written}.", err=True)
    if result.path is None:
        click.echo("To keep the report, pass --out.", err=True)
    report, splits = result.report, result.report["splits"]
    shown = [tables.mix_table(splits), tables.overlap_table(splits), report["table"]]
    blocks = [
        *map(format_table, [*shown, *tables.tier_tables(report)]),
        *("\n".join(tables.named_rows(splits, field, 10)) for field in ("skipped", "disputed")),
        "\n".join(["In brackets are 95% intervals.", *report["notes"]]),
        result.summary,
    ]
    emit(as_json, report, "\n\n".join(filter(None, blocks)))
