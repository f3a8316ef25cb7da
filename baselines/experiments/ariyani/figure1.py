"""Figure 1 of Ariyani et al.: accuracy by the atoms in a problem, and in the vocabulary."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from logicgen.dataset.card import as_table
from logicgen.errors import require_extra
from logicgen.files import replacing

from ...workspace import Workspace
from .paper_results import JOINT, ORDER
from .tables import accuracies, format_percent
from .trials import TESTS, default_encoder, describe_setup

ATOMS = (5, 10, 25, 50, 100, 250)
VOCABULARIES = (10, 25, 50, 100, 500)
_MODELS = {"order": ORDER, "joint": JOINT}
_CURVES = [(model, test) for model in _MODELS for test in TESTS]

Points = dict[tuple[int, int], list[float | None]]
"""For each (atoms, vocabulary), the accuracy of each curve."""


def reproduce_figure(name: str, workspace: Workspace) -> dict[str, Any]:
    require_extra("baselines", "Drawing the figure", "matplotlib")
    points: Points = {}
    for atoms, vocabulary in _by_atoms() + _by_vocabulary():
        data = {"atoms": atoms, "vocab_size": vocabulary}
        trials = (replace(trial, data=data) for trial in _MODELS.values())
        points[atoms, vocabulary] = [x for trial in trials for x in accuracies(workspace, trial)]
    plot = workspace.path / f"{name}{'-trial' * bool(workspace.max_steps)}.png"
    _draw(points, plot, f"Profile: {workspace.profile}" + ", cut short" * bool(workspace.max_steps))
    header = ["atoms", "vocabulary", *map(" on ".join, _CURVES)]
    rows = [[*map(str, point), *map(format_percent, values)] for point, values in points.items()]
    text = (
        f"## Figure 1: atoms and vocabulary\n\n![Accuracy by atoms and vocabulary]({plot.name})\n\n"
        "Accuracy in percent, ours alone: the paper gives a plot and no values.\n\n"
        f"{as_table([header, *rows])}\n\n{describe_setup(workspace, [default_encoder(workspace)])}"
    )
    values = [[*point, *values] for point, values in points.items()]
    return {"columns": header, "rows": values, "plot": str(plot), "text": text}


def _by_atoms() -> list[tuple[int, int]]:
    return [(atoms, VOCABULARIES[-1]) for atoms in ATOMS]


def _by_vocabulary() -> list[tuple[int, int]]:
    return [(ATOMS[0], vocabulary) for vocabulary in VOCABULARIES]


def _draw(points: Points, path: Path, title: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 7), layout="constrained")
    panels = [
        (ATOMS, _by_atoms(), f"Atoms in a problem, with a vocabulary of {VOCABULARIES[-1]}"),
        (VOCABULARIES, _by_vocabulary(), f"Vocabulary, with {ATOMS[0]} atoms in a problem"),
    ]
    for axes, (ticks, settings, label) in zip(figure.subplots(2), panels, strict=True):
        for index, (model, test) in enumerate(_CURVES):
            style = "o-" if model == "order" else "s--"
            values = [points[setting][index] for setting in settings]
            axes.plot(ticks, values, style, c=f"C{index % len(TESTS)}", label=f"{model} on {test}")
        axes.set(xscale="log", xlabel=label, ylabel="Accuracy (%)")
        axes.set_xticks(ticks, list(map(str, ticks)))
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(title)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=120)
