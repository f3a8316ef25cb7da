"""`logicgen score`."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import click

from ..errors import UsageError
from ..llm.scores.asked import Missing
from ..llm.scores.compare import Comparison, compare, split_sources
from ..llm.scores.plot import check_plot, plot_by_tier
from ..llm.scores.report import format_breaking_point, format_difference, format_gap
from ..llm.scores.results import OUTCOMES
from ..llm.scores.score import Score, is_audited
from ..metrics import format_score, score_rows
from .common import emit, format_table, json_option

_NAMED, _MOST_GROUPS = 5, 40
_FAULTS = {
    "missing": "counted as wrong",
    "skipped": "absent from the file, and not scored",
    "cut_off": "no credit",
    "unreadable": "no credit",
    "failed": "left out of the accuracy",
    "unknown": "not among the rows scored",
}
_OPTIONS = (
    click.option("--task", metavar="NAME", help="That of the export.  [default: worked out]"),
    click.option("--answers", metavar="WORDS", help="Those of the export, if the file lacks them."),
    click.option("--split", metavar="NAME", help="[default: the one that holds the ids]"),
    click.option("--limit", metavar="N", help="That of the export.  [default: worked out]"),
    click.option(
        "--missing",
        type=click.Choice(get_args(Missing)),
        help="If rows of the export are absent: count them as wrong, or score only the others.",
    ),
    click.option("--column", metavar="NAME", help="The column of replies, if several could be."),
    click.option("--filter", metavar="NAME", help="Score only what this filter of lm-eval kept."),
    click.option(
        "--strict", is_flag=True, help="Read only a final Answer: line, <answer> tag or \\boxed{}."
    ),
    click.option("--partial", is_flag=True, help="Add the mean credit for progress, if any."),
)


def score_options(function: Callable[..., None]) -> Callable[..., None]:
    """The flags that stand for the keywords of `compare`."""
    return functools.reduce(lambda inner, option: option(inner), reversed(_OPTIONS), function)


@click.command("score")
@click.argument("sources", metavar="[DIR]... PREDICTIONS...", nargs=-1, required=True)
@score_options
@click.option("--plot", metavar="FILE", help="Draw accuracy by tier, as .png, .svg or .pdf.")
@json_option
def command(sources: tuple[str, ...], plot: str | None, as_json: bool, **settings: Any) -> None:
    """Score models' predictions, beside what guessing and shortcuts get.

    PREDICTIONS is a run of logicgen bench, Inspect's logs, the samples that lm-eval logged,
    OpenAI's or Anthropic's batch results, or a .csv, .jsonl, .json or .parquet table with `id` and
    `prediction`. A prediction is a label, a completion or a response object. Several for one id
    are scored by their mean and by pass@k.

    Several models, datasets or tasks get one line each, and each two models get a paired test.
    """
    picture = check_plot(Path(plot)) if plot else None
    comparisons = compare(*split_sources(sources), **settings)
    first = comparisons[0]
    if len(comparisons) == len(first.scores) == 1:
        if picture:
            plot_by_tier(picture, first.scores[0], first.dataset.manifest.about.name)
        emit(as_json, vars(first.scores[0]), "\n".join(_in_full(first, first.scores[0])))
    elif picture:
        raise UsageError("--plot draws one score. To see several, use logicgen view.")
    else:
        parts = ("\n".join(_side_by_side(each)) for each in comparisons)
        emit(as_json, as_data(comparisons), "\n\n".join([*parts, summary(comparisons)]))


def as_data(comparisons: Sequence[Comparison]) -> dict[str, Any]:
    """What --json prints for several scores."""
    return {
        "scores": [
            {"dataset": each.dataset.path, **vars(result)}
            for each in comparisons
            for result in each.scores
        ],
        "differences": [
            {"dataset": each.dataset.path, "split": each.split, "task": each.task, **difference}
            for each in comparisons
            for difference in each.differences
        ],
    }


def summary(comparisons: Sequence[Comparison]) -> str:
    """One line for each dataset, task and model, and then one for each two models."""
    header = ["", "rows", "accuracy (95% interval)", *OUTCOMES[1:], "tokens", "breaks at tier"]
    lines, differences = [header], []
    paths = {each.dataset.path for each in comparisons}
    names_differ = len({each.dataset.manifest.about.name for each in comparisons}) == len(paths)
    for each in comparisons:
        name = each.dataset.manifest.about.name if names_differ else each.dataset.path
        title = f"{name}, {each.task}"
        lines.append([title, *[""] * (len(header) - 1)])
        for result in each.scores:
            counts = (f"{result.outcomes[outcome]:,}" for outcome in OUTCOMES[1:])
            figures = [f"{result.rows:,}", _accuracy(result), *counts, _tokens(result.tokens)]
            point = format_breaking_point(result.breaking_point)
            lines.append([f"  {_printable(result.model)}", *figures, point])
        differences += [
            f"{title}: {' minus '.join(map(_printable, pair['models']))}, on {pair['rows']:,} "
            f"rows: {format_difference(pair)}"
            for pair in each.differences
        ]
    return "\n".join([_without_empty_columns(lines), *[""] * bool(differences), *differences])


def _side_by_side(comparison: Comparison) -> Iterator[str]:
    yield f"{comparison.dataset.path}, {comparison.split}, as the task {comparison.task}:"
    for result in comparison.scores:
        yield from (f"{_printable(result.model)}: {fault}" for fault in _faults(result))
    header = [
        "tier",
        *(cell for r in comparison.scores for cell in (_printable(r.model), "tokens")),
    ]
    lines = [header]
    for tier in sorted({tier for result in comparison.scores for tier in result.tiers}, key=int):
        lines.append([tier])
        for result in comparison.scores:
            group = result.by.get("tier", {}).get(tier)
            tokens = result.tiers.get(tier, {}).get("tokens")
            lines[-1] += [format_score(group) if group else "", _tokens(tokens)]
    if lines[1:]:
        yield _without_empty_columns(lines)
    yield from _floors(comparison, max(comparison.scores, key=lambda result: result.rows))


def _in_full(comparison: Comparison, result: Score) -> Iterator[str]:
    rows = result.split + (f" --limit {result.limit}" if result.limit else "")
    only = "only " * bool(result.skipped or result.rows < len(result.results))
    yield f"Scored {only}{result.rows:,} rows of {rows}, as the task {result.task}."
    yield from _faults(result)
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in result.outcomes.items())
    yield f"Accuracy: {_accuracy(result)}. Replies: {counts}.\n"
    if not result.rows:
        return
    yield from _groups(result)
    if result.samples:
        yield from _samples(result.samples)
    if point := result.breaking_point:
        yield f"Breaking point, the tier at {point['level']:.0%}: {format_breaking_point(point)}."
    if answered := result.answered:
        yield f"On the {answered['rows']:,} rows with an answer: {format_score(answered)}."
    if result.parts:
        yield f"The share of right parts: {format_score(result.parts)}."
    if result.credit:
        yield f"With partial credit for progress: {format_score(result.credit)}."
    yield from _floors(comparison, result)
    if not result.shortcut and is_audited(comparison.dataset, result.task):
        yield "No audit covers this split. Run logicgen audit to see what shortcuts score."


def _groups(result: Score) -> Iterator[str]:
    """A strategy's own columns go with depth, so they get a table that allows for it."""
    own = [name for name, groups in result.by.items() if "adjusted" in next(iter(groups.values()))]
    plain = {name: groups for name, groups in result.by.items() if name not in own}
    lines = score_rows(vars(result) | {"metric": "accuracy", "by": plain})
    tokens = {f"tier {tier}": _tokens(each["tokens"]) for tier, each in result.tiers.items()}
    tokens |= {"group": "tokens", "all": _tokens(result.tokens)}
    yield _without_empty_columns([[*line, tokens.get(line[0], "")] for line in lines]) + "\n"
    lines, words = [], []
    for name in own:
        groups = [item for item in result.by[name].items() if item[1]["rows"] < result.rows]
        if len(groups) > _MOST_GROUPS:
            yield f"Of {len(groups):,} groups of {name}, these do worst. --json lists all."
            groups = sorted(groups, key=lambda i: i[1]["adjusted"]["interval"][1])[:_MOST_GROUPS]
        for value, group in groups:
            words = list(said := group.get("answers", {}))
            shares = (f"{share:.0%}" for share in (group[group["metric"]], *said.values()))
            label = _printable(f"{name} {value}")
            lines.append([label, f"{group['rows']:,}", *shares, format_gap(group["adjusted"])])
    if lines:
        header = ["group", "rows", "right", *(f"said {w}" for w in words), "gap (95% interval)"]
        yield "A gap is in points above the rows of the same tier and answer."
        yield format_table([header, *lines]) + "\n"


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


def _floors(comparison: Comparison, result: Score) -> Iterator[str]:
    if ways := "; ".join(f"{way}, {share:.1%}" for way, share in result.guessing.items()):
        yield f"Guessing: {ways}."
    if best := result.shortcut:
        where = comparison.split + ", by balanced accuracy" * bool(result.balanced)
        yield f"The audit's best shortcut on {where}: {best['probe']}, {format_score(best)}."


def _faults(result: Score) -> Iterator[str]:
    if result.left_out:
        yield f"This task does not ask {result.left_out:,} rows of {result.split}."
    for fault, effect in _FAULTS.items():
        if names := getattr(result, fault):
            shown = ", ".join(map(_printable, names[:_NAMED]))
            more = ", … (--json lists all)" * (len(names) > _NAMED)
            yield f"{len(names):,} {fault.replace('_', ' ')} ({effect}): {shown}{more}"


def _accuracy(result: Score) -> str:
    return format_score(vars(result) | {"metric": "accuracy"}) if result.rows else "none"


def _tokens(tokens: dict[str, float] | None) -> str:
    """The mean of a reply."""
    return f"{tokens['mean']:,.0f}" if tokens else ""


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _without_empty_columns(lines: Sequence[Sequence[str]]) -> str:
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    return format_table(list(zip(*columns, strict=True)))
