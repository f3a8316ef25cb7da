"""`logicgen score`."""

from collections.abc import Iterator
from typing import Any, get_args

import click

from ..errors import UsageError
from ..llm.scores.asked import Missing
from ..llm.scores.predictions import read_predictions
from ..llm.scores.score import Score, open_scorable, score, shares_of
from ..metrics import format_score, score_rows
from .common import emit, format_table, json_option

_NAMED = 5
_FAULTS = {
    "missing": "counted as wrong",
    "skipped": "absent from the file, and not scored",
    "cut_off": "no credit",
    "unreadable": "no credit",
    "unknown": "not among the rows scored",
}


@click.command("score")
@click.argument("datasets", metavar="DIR...", nargs=-1, required=True)
@click.argument("predictions")
@click.option("--task", metavar="NAME", help="That of the export.  [default: worked out]")
@click.option("--answers", metavar="WORDS", help="Those of the export, unless the file shows them.")
@click.option("--split", metavar="NAME", help="[default: the one that holds the ids]")
@click.option("--limit", metavar="N", help="That of the export.  [default: worked out]")
@click.option(
    "--missing",
    type=click.Choice(get_args(Missing)),
    help="If rows of the export are absent: count them as wrong, or score only the others.",
)
@click.option("--column", metavar="NAME", help="The column of predictions, if several could be.")
@click.option("--filter", metavar="NAME", help="Score only what this filter of lm-eval kept.")
@click.option(
    "--strict", is_flag=True, help="Read only a final Answer: line, <answer> tag or \\boxed{}."
)
@click.option("--partial", is_flag=True, help="Add the mean credit for progress, if any.")
@click.option("--plot", metavar="FILE", help="Draw accuracy by tier, as .png, .svg or .pdf.")
@json_option
def command(datasets: tuple[str, ...], predictions: str, as_json: bool, **settings: Any) -> None:
    """Score a model's predictions, beside what guessing and shortcuts get.

    PREDICTIONS is a .csv, .jsonl, .json or .parquet table with `id` and `prediction`, OpenAI's or
    Anthropic's batch results, or the samples file that lm-eval logged. A prediction is a label, a
    completion or a response object. Several for one id are scored by their mean and by pass@k.

    The replies to a mixed export get one score for each dataset and task.
    """
    opened = list(map(open_scorable, datasets))
    given = read_predictions(predictions, settings["column"], settings["filter"])
    wanted = settings.pop("task")
    shares = [
        (dataset, own, task)
        for dataset, own, tasks in shares_of(opened, given, settings["split"])
        for task in (tasks if len(given.task_names) > 1 else [wanted])
        if wanted in (None, task)
    ]
    if len(shares) < 2:
        dataset, own, task = shares[0] if shares else (opened[0], given, wanted)
        result = score(dataset, own, task=task, **settings)
        emit(as_json, vars(result), _report(result))
        return
    for name in ("plot", "limit", "partial"):
        if settings[name]:
            raise UsageError(f"--{name} is for one score. Name one dataset and one --task.")
    results = [(d.path, score(d, own, task=task, **settings)) for d, own, task in shares]
    data = [{"dataset": path, **vars(result)} for path, result in results]
    text = "\n\n".join(f"{path}: {_report(result)}" for path, result in results)
    emit(as_json, {"scores": data}, text)


def _report(result: Score) -> str:
    rows = result.split + (f" --limit {result.limit}" if result.limit else "")
    whole = f"{'only ' * bool(result.skipped)}{result.rows:,} rows of {rows}"
    lines = [f"Scored {whole}, as the task {result.task}.", *_faults(result), "", *_groups(result)]
    if result.samples:
        lines += _samples(result.samples)
    return "\n".join([*lines, *_comparisons(result)])


def _groups(result: Score) -> Iterator[str]:
    """A strategy's own columns go with depth, so they get a table that allows for it."""
    plain, gaps, words = {}, [], []
    for column, groups in result.by.items():
        if not any("adjusted" in group for group in groups.values()):
            plain[column] = groups
        for value, group in groups.items():
            if (own := group.get("adjusted")) and group["rows"] < result.rows:
                gap, low, high = (100 * each for each in (own["gap"], *own["interval"]))
                shown = f"{gap:+z.1f} ({low:+z.1f} to {high:+z.1f})"
                words = list(said := group.get("answers", {}))
                shares = (f"{share:.0%}" for share in (group[group["metric"]], *said.values()))
                gaps.append([f"{column} {value}", f"{group['rows']:,}", *shares, shown])
    yield format_table(score_rows(vars(result) | {"metric": "accuracy", "by": plain})) + "\n"
    if gaps:
        header = [
            "group",
            "rows",
            "right",
            *(f"said {word}" for word in words),
            "gap (95% interval)",
        ]
        yield "A gap is in points above the rows of the same tier and answer."
        yield format_table([header, *gaps]) + "\n"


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
        yield f"{samples['unreadable']:,} samples are cut off or unreadable, and cast no vote."


def _comparisons(result: Score) -> Iterator[str]:
    if answered := result.answered:
        yield f"On the {answered['rows']:,} rows with an answer: {format_score(answered)}."
    if result.parts:
        yield f"The share of right parts: {format_score(result.parts)}."
    if result.credit:
        yield f"With partial credit for progress: {format_score(result.credit)}."
    if ways := "; ".join(f"{way}, {share:.1%}" for way, share in result.guessing.items()):
        yield f"Guessing: {ways}."
    if best := result.shortcut:
        where = result.split + ", by balanced accuracy" * bool(result.balanced)
        yield f"The audit's best shortcut on {where}: {best['probe']}, {format_score(best)}."
    elif result.task in ("entailment", "puzzle") or (result.trios and result.task == "three-way"):
        yield "No audit covers this split. Run logicgen audit to see what shortcuts score."


def _faults(result: Score) -> Iterator[str]:
    if result.left_out:
        yield f"This task does not ask {result.left_out:,} rows of {result.split}."
    for fault, effect in _FAULTS.items():
        if names := getattr(result, fault):
            shown = ", ".join(name if name.isprintable() else repr(name) for name in names[:_NAMED])
            more = ", … (--json lists all)" * (len(names) > _NAMED)
            yield f"{len(names):,} {fault.replace('_', ' ')} ({effect}): {shown}{more}"
