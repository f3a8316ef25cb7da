"""`logicgen score`."""

from collections.abc import Iterator
from typing import Any, get_args

import click

from ..llm.scores.score import Score, score
from ..llm.tasks import TaskName
from ..metrics import format_score, score_rows
from .common import emit, format_table, json_option

_NAMED = 5
_FAULTS = {
    "missing": "counted as wrong",
    "unreadable": "no credit",
    "repeated": "right only if every prediction is",
    "unknown": "not among the rows scored",
}


@click.command("score")
@click.argument("dataset", metavar="DIR")
@click.argument("predictions")
@click.option(
    "--task",
    type=click.Choice(get_args(TaskName)),
    help="[default: what the file shows, or else entailment]",
)
@click.option("--answers", metavar="WORDS", help="Those of the export, unless the file shows them.")
@click.option("--split", metavar="NAME", default="test", show_default=True)
@click.option("--limit", metavar="N", help="The subset that export --limit N wrote.")
@click.option("--column", metavar="NAME", help="The column of predictions, if several could be.")
@click.option(
    "--strict", is_flag=True, help="Read only a final Answer: line, <answer> tag or \\boxed{}."
)
@click.option("--plot", metavar="FILE", help="Draw accuracy by tier, as .png, .svg or .pdf.")
@json_option
def command(dataset: str, predictions: str, as_json: bool, **settings: Any) -> None:
    """Score a model's predictions, beside what guessing and shortcuts get.

    PREDICTIONS is CSV or JSON Lines with `id` and `prediction`, or the samples file that lm-eval
    logged. A prediction is a label or a whole completion.
    """
    result = score(dataset, predictions, **settings)
    table = format_table(score_rows({**vars(result), "metric": "accuracy"}))
    data = {
        k: v for k, v in vars(result).items() if v or k not in ("balanced", "trios", "left_out")
    }
    emit(as_json, data, "\n".join([table, "", *_baselines(result), *_faults(result)]))


def _baselines(result: Score) -> Iterator[str]:
    ways = "; ".join(f"{way}, {share:.1%}" for way, share in result.guessing.items())
    yield f"Guessing on the task {result.task}: {ways}."
    if result.balanced:
        yield "A constant answer gets no trio right, and has the balanced accuracy of chance."
    if best := result.shortcut:
        where = result.split + ", by balanced accuracy" * bool(result.balanced)
        yield f"The audit's best shortcut on {where}: {best['probe']}, {format_score(best)}."
    elif result.task == "entailment":
        yield "No audit covers this split. Run logicgen audit to see what shortcuts score."


def _faults(result: Score) -> Iterator[str]:
    for fault, effect in _FAULTS.items():
        if names := getattr(result, fault):
            shown = ", ".join(name if name.isprintable() else repr(name) for name in names[:_NAMED])
            more = ", … (--json lists all)" * (len(names) > _NAMED)
            yield f"{len(names):,} {fault} ({effect}): {shown}{more}"
    if result.left_out:
        yield f"Left out the {result.left_out:,} rows of {result.split} with inconsistent premises."
    if answered := result.answered:
        yield f"On the {answered['rows']:,} rows with an answer: {format_score(answered)}."
