"""The picture that `score --plot` draws."""

from pathlib import Path

import numpy as np

from ...errors import UsageError, require_extra
from ...files import replacing
from ...targets import refuse_unrelated
from .score import Score

_SUFFIXES = (".png", ".svg", ".pdf")
_CREATOR = "logicgen score"


def check_plot(path: Path) -> Path:
    """Refuse a plot that cannot be drawn, or that would replace a file of the user's."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"--plot cannot draw {path}. End its name in {', '.join(_SUFFIXES)}.")
    require_extra("audit", "--plot", "matplotlib")
    what = "marked as a plot of logicgen score"
    refuse_unrelated(path, "--plot", what, lambda file: _CREATOR.encode() in file.read_bytes())
    return path


def plot_by_tier(path: Path, result: Score, name: str) -> None:
    """Accuracy by tier. A dataset without tiers is drawn by verdict, which all rows have."""
    from matplotlib.figure import Figure

    if not result.rows:
        raise UsageError("Every request failed, so there is nothing to draw. Leave out --plot.")
    column = "tier" if "tier" in result.by else "verdict"
    scores = result.by[column]
    balanced = all(score.get("balanced") for score in scores.values())
    if balanced:
        scores = {tier: score["balanced"] for tier, score in scores.items()}
    places = range(len(scores))
    means = 100 * np.array([score[score["metric"]] for score in scores.values()])
    errors = abs(100 * np.transpose([score["interval"] for score in scores.values()]) - means)
    figure = Figure(figsize=(max(6.4, 0.3 * len(scores)), 4.2), layout="constrained")
    axes = figure.subplots()
    style = "o-" if column == "tier" else "o"
    drawn = "mean of samples" if result.samples else "predictions"
    axes.errorbar(places, means, errors, fmt=style, capsize=3, label=f"{drawn}, 95% interval")
    if balanced == bool(result.balanced) and (shortcut := result.shortcut):
        if column == "tier" and scores.keys() <= shortcut["by_tier"].keys():
            best = [100 * shortcut["by_tier"][tier] for tier in scores]
            axes.plot(places, best, "s--", color="C1", label="best shortcut")
        else:
            axes.axhline(
                100 * shortcut["accuracy"], ls="--", color="C1", label="best shortcut, all rows"
            )
    chance = 100 * max(result.guessing.values(), default=0)
    if balanced and result.task == "entailment":
        chance = 50
    axes.axhline(chance, ls=":", color="grey", label="best guess, all rows")
    axes.set_xticks(places, scores, parse_math=False)
    axes.set_title(f"{name}, {result.split}: {result.task}", parse_math=False)
    metrics = " or ".join(sorted({score["metric"] for score in scores.values()}))
    metrics = "balanced accuracy" if balanced else metrics
    axes.set(xlabel=column, ylabel=f"{metrics} (%)", xlim=(-0.5, len(scores) - 0.5), ylim=(-2, 102))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=150, metadata={"Creator": _CREATOR})
