"""The figures above the rows. They draw what `score` or the manifest says, and compute nothing.

Each bar knows the filter that shows its rows.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..dataset.manifest import SplitInfo
from ..llm.scores.score import Score
from ..metrics import format_score

_MOST_WEAK_GROUPS = 20


class Bar(NamedTuple):
    height: float
    """From 0 to 1, like the ends of the interval."""
    figure: str
    description: str
    filter: dict[str, Any]
    model: str | None = None
    interval: Sequence[float] = ()


class Chart(NamedTuple):
    title: str
    note: str
    columns: dict[str, list[Bar]]
    top: str = "100%"
    """What the full height stands for."""
    guess: float = 0
    """The height of a dashed line, if it is above 0."""


def row_charts(split: SplitInfo) -> Iterator[Chart]:
    """How many rows of the whole split have each tier, each answer and each strategy."""
    for column in ("tier", "verdict" if "verdict" in split.counts else "label", "strategy"):
        if len(counts := split.counts.get(column, {})) > 1:
            columns, most = {}, max(1, *counts.values())
            for value in _in_order(column, counts):
                rows, wanted = counts[value], {"column": column, "value": value}
                said = f"{column} {value}: {rows:,} rows"
                columns[value] = [Bar(rows / most, _short(rows), said, wanted)]
            yield Chart(f"Rows by {column}", f"of all {split.rows:,}", columns, _short(most))


def score_charts(scores: Sequence[Score]) -> list[Chart]:
    """Accuracy and tokens by tier, and accuracy by verdict, as far as the rows have them."""
    guess = max(max(scores, key=lambda score: score.rows).guessing.values(), default=0)
    by_tier = "95% intervals" + "; dashed: best guess" * bool(guess)
    charts = [
        Chart("Accuracy by tier", by_tier, _accuracies(scores, "tier"), guess=guess),
        _tokens(scores),
        Chart("Right by verdict", "", _accuracies(scores, "verdict")),
    ]
    return [chart for chart in charts if chart.columns]


def weak_groups(scores: Sequence[Score]) -> list[tuple[str, str]]:
    """The groups of a strategy's own columns that most surely lag behind rows of the same tier."""
    ceilings: dict[tuple[str, str], float] = {}
    for score in scores:
        for column, groups in score.by.items():
            for value, group in groups.items():
                if "adjusted" in group and group["rows"] < score.rows:
                    ceiling = group["adjusted"]["interval"][1]
                    ceilings[column, value] = min(ceiling, ceilings.get((column, value), ceiling))
    return sorted(ceilings, key=ceilings.__getitem__)[:_MOST_WEAK_GROUPS]


def _in_order(column: str, values: Iterable[str]) -> list[str]:
    return sorted({*values}, key=lambda value: (len(value) * (column == "tier"), value))


def _accuracies(scores: Sequence[Score], column: str) -> dict[str, list[Bar]]:
    columns: dict[str, list[Bar]] = {}
    for value in _in_order(column, (v for score in scores for v in score.by.get(column, ()))):
        for place, score in enumerate(scores):
            if group := score.by.get(column, {}).get(value):
                share, wanted = group[group["metric"]], {"column": column, "value": value}
                said = f"{score.model}, {column} {value}: {format_score(group)}"
                said += f" of {group['rows']:,} rows"
                bar = Bar(share, f"{100 * share:.0f}", said, wanted | {"model": place}, score.model)
                columns.setdefault(value, []).append(bar._replace(interval=group["interval"]))
    return columns


def _tokens(scores: Sequence[Score]) -> Chart:
    means = {
        (tier, place): own["tokens"]["mean"]
        for place, score in enumerate(scores)
        for tier, own in score.tiers.items()
        if own["tokens"]
    }
    most = max([1, *means.values()])
    tiers = _in_order("tier", (tier for tier, _ in means))
    columns: dict[str, list[Bar]] = {tier: [] for tier in tiers}
    for (tier, place), mean in means.items():
        model, wanted = scores[place].model, {"column": "tier", "value": tier, "model": place}
        said = f"{model}, tier {tier}: {mean:,.0f} tokens a reply"
        columns[tier].append(Bar(mean / most, _short(mean), said, wanted, model))
    return Chart("Tokens by tier", "the mean of a reply", columns, _short(most))


def _short(number: float) -> str:
    """As in 571, 1.3k or 24k, which fit above a narrow bar."""
    return f"{number:.0f}" if number < 1000 else f"{number / 1000:.{int(number < 9950)}f}k"
