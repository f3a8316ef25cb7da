"""`logicgen preview`."""

from collections.abc import Sequence
from typing import Any

import click

from ..errors import UsageError
from ..pipeline.preview import preview
from ..rows.row_type import Row
from .common import emit, json_option
from .recipe_flags import RecipeCommand

_FACTS = ("strategy", "tier", "verdict", "kind", "depth", "domain", "near_miss", "decisions")


@click.command("preview", cls=RecipeCommand)
@click.argument("dataset", metavar="[DIR]", required=False)
@click.option("--rows", "-n", type=int, default=5, show_default=True, help="Rows to print.")
@click.option("--split", metavar="NAME", help="[default: the first]")
@click.option("--explain", "explained", is_flag=True, help="Argue each label in plain words.")
@click.option(
    "--reasoning",
    type=click.Choice(["search", "certificate"]),
    help="Explain by a search that finds the label, or by the certificate.  [default: search]",
)
@json_option
def command(as_json: bool, explained: bool, reasoning: Any, **settings: Any) -> None:
    """Print a few rows that `build` would write with these settings, and write nothing.

    With DIR, print a sample of that dataset's rows. --seed then draws another.
    """
    shown = preview(**settings)
    if explained or reasoning:
        from ..explanations.explain import explain

        if shown.wording is None:
            flag = "--explain" if explained else "--reasoning"
            raise UsageError(f"Relation rows have no explanations. Leave out {flag}.")
        for row in shown.rows:
            row["explanation"] = explain(row, shown.wording, reasoning=reasoning)
    text = "\n\n".join(_format(row, shown.labels) for row in shown.rows)
    emit(as_json, {"labels": shown.labels, "rows": shown.rows}, text)


def _format(row: Row, labels: Sequence[str]) -> str:
    facts = ", ".join(f"{name} {row[name]}" for name in _FACTS if row.get(name) is not None)
    lines = [f"{number:3}. {text}" for number, text in enumerate(row.get("premises", ()), 1)]
    if labels:
        lines.append(row["text"] if "text" in row else f"Hypothesis: {row['hypothesis']}")
        lines.append(f"Label: {labels[row['label']]}{f' ({facts})' * bool(facts)}")
    else:
        lines += row["question"], f"Answer: {row['answer']}", f"({facts})"
    if "explanation" in row:
        lines.append(row["explanation"])
    return "\n".join(lines)
