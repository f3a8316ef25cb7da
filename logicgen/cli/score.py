"""`logicgen score`."""

from collections.abc import Iterator
from typing import Any, get_args

import click

from ..llm.scores.score import Score, headline, score
from ..llm.tasks import TaskName
from ..metrics import format_score, score_rows
from .common import emit, format_table, json_option

_NAMED = 5
_OPTIONAL = ("balanced", "trios", "left_out", "samples", "credit")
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
@click.option("--filter", metavar="NAME", help="Score only what this filter of lm-eval kept.")
@click.option(
    "--strict", is_flag=True, help="Read only a final Answer: line, <answer> tag or \\boxed{}."
)
@click.option("--partial", is_flag=True, help="For proofs, add the mean credit for progress.")
@click.option("--plot", metavar="FILE", help="Draw accuracy by tier, as .png, .svg or .pdf.")
@json_option
def command(dataset: str, predictions: str, as_json: bool, **settings: Any) -> None:
    """Score a model's predictions, beside what guessing and shortcuts get.

    PREDICTIONS is CSV or JSON Lines with `id` and `prediction`, or the samples file that lm-eval
    logged. A prediction is a label or a whole completion. Repeated ids, a list of replies and
    lm-eval's repeats are samples, scored by their mean, pass@k and the majority.
    """
    result = score(dataset, predictions, **settings)
    shown = headline(result)
    samples = result.samples if shown["is_sampled"] else None
    lines = [format_table(score_rows(shown)), "", *(_samples(samples) if samples else ())]
    if result.credit:
        lines.append(f"With partial credit for progress: {format_score(result.credit)}.")
    lines += [*_baselines(result), *_faults(result, bool(samples))]
    data = {k: v for k, v in vars(result).items() if v or k not in _OPTIONAL}
    emit(as_json, data, "\n".join(lines))


def _samples(samples: dict[str, Any]) -> Iterator[str]:
    named = {"mean, as above": samples["mean"]}
    named |= {f"pass@{k}": score for k, score in samples["pass_at"].items()}
    named |= {"majority": samples["majority"], "all right": samples["all_right"]}
    fewest, median, most = samples["per_row"].values()
    count = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    kinds = [f"{count} samples a row", "score (95% interval)", "balanced accuracy"]
    rows = [
        [name, *map(format_score, filter(None, [score, score.get("balanced")]))]
        for name, score in named.items()
    ]
    yield format_table([kinds[: len(rows[0])], *rows]) + "\n"
    if fewest < median:
        yield "Where a row has fewer than k samples, pass@k counts the rest as wrong."
    if samples["unreadable"]:
        yield f"{samples['unreadable']:,} samples are unreadable: they are wrong, and cast no vote."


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


def _faults(result: Score, is_sampled: bool) -> Iterator[str]:
    for fault, effect in _FAULTS.items():
        names = getattr(result, fault)
        if is_sampled and fault in ("repeated", "unreadable"):  # Only damaged lines are left.
            names = [name for name in names if name.startswith("line ")]
        if names:
            shown = ", ".join(name if name.isprintable() else repr(name) for name in names[:_NAMED])
            more = ", … (--json lists all)" * (len(names) > _NAMED)
            yield f"{len(names):,} {fault} ({effect}): {shown}{more}"
    if result.left_out:
        yield f"Left out the {result.left_out:,} rows of {result.split} with inconsistent premises."
    if (answered := result.answered) and not is_sampled:
        yield f"On the {answered['rows']:,} rows with an answer: {format_score(answered)}."
