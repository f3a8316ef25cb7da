"""`logicgen preview`."""

from collections.abc import Sequence
from typing import Any

import click

from ..errors import UsageError
from ..pipeline.preview import Preview, preview
from ..rows.row_type import Row
from ..words import own_english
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
    data: dict[str, object] = {"labels": shown.labels, "rows": shown.rows}
    blocks = [_format(row, shown.labels) for row in shown.rows]
    if rules := _users_rules(shown):
        data["theory"] = rules
        lines = (f"{r['name']}: {r['text']}\n  logicgen reads: {r['english']}" for r in rules)
        blocks.insert(0, "\n".join(lines))
    emit(as_json, data, "\n\n".join(blocks))


def _users_rules(shown: Preview) -> list[dict[str, str]]:
    """Those that the rows show, so that each text can be compared with what its formula says."""
    texts = {text for row in shown.rows for text in row.get("premises", ())}
    return [
        {"name": rule.name, "text": rule.text, "formula": rule.formula, "english": english}
        for rule, english in own_english(shown.wording).items()
        if rule.text in texts
    ]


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
