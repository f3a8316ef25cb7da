"""The report as one HTML page, which has no script and loads nothing. Its plots are inline SVG."""

import base64
import io

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...dataset.card import environment_for
from ..scores import MAJORITY, PARTIAL_REASONER, SEARCH, SHORTCUT, Json
from . import tables

_COLOURS = {SHORTCUT: "#c8552b", PARTIAL_REASONER: "#8a5cb8", SEARCH: "#2a6fb0"}
_CHANCE = "#6b7280"
_STYLE = {"svg.hashsalt": "logicgen", "axes.spines.top": False, "axes.spines.right": False}


def render_page(report: Json, examples: list[Json]) -> str:
    template = environment_for("audit", autoescape=True).get_template("page.html.jinja")
    splits = report["splits"]
    tasks = tables.tasks_of(splits[report["headline_split"]])
    return template.render(
        report=report,
        plots={title: _plot(task["probes"]) for title, task in tasks.items()},
        scores=[tables.probe_table(report), *tables.tier_tables(report)],
        overlap=tables.overlap_table(splits),
        mix=tables.mix_table(splits),
        disputes=tables.named_rows(splits, "disputed", 100),
        skipped=tables.named_rows(splits, "skipped", 100),
        examples=examples,
    )


def _plot(probes: Json) -> str:
    """A bar for each probe, with its 95% interval, as an address that holds the picture."""
    with matplotlib.style.context(["default", _STYLE]):
        figure, svg = Figure((6.4, 0.8 + 0.24 * len(probes)), layout="constrained"), io.BytesIO()
        axes = figure.subplots()
        for row, (name, probe) in enumerate(probes.items()):
            value, (low, high) = probe["accuracy"], probe["interval"]
            colour = _CHANCE if name == MAJORITY else _COLOURS[probe["family"]]
            axes.barh(row, value, 0.7, color=colour, xerr=[[value - low], [high - value]])
            axes.text(high + 0.01, row, f"{value:.1%}", va="center")
        axes.axvline(probes[MAJORITY]["accuracy"], color="black", linestyle=":", linewidth=1)
        axes.set_yticks(range(len(probes)), probes, parse_math=False)
        axes.set(xlim=(0, 1.15), xticks=[0, 0.25, 0.5, 0.75, 1], ylim=(len(probes) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
