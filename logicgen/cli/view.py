"""`logicgen view`."""

from typing import Any

import click

from ..llm.scores.compare import split_sources
from ..viewer.view import view
from .score import score_options


@click.command("view")
@click.argument("sources", metavar="DIR... [PREDICTIONS]...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", help="[default: NAME.html, or report.html]")
@click.option(
    "--rows", metavar="N", help="The most rows to show of each dataset.  [default: up to 2,000]"
)
@click.option("--seed", metavar="N", default="0", help="Draws the sample.  [default: 0]")
@click.option("--overwrite", is_flag=True, help="Replace a file that is not an earlier page.")
@score_options
def command(sources: tuple[str, ...], **settings: Any) -> None:
    """Write one HTML file in which to read rows, proofs and models' replies. It works offline.

    PREDICTIONS are those that logicgen score takes, and a run of logicgen bench needs no DIR.
    Without them, the page shows the test split, unless --split names another, and the prompts of
    --task. The other flags of score then have no meaning.
    """
    path = view(*split_sources(sources), progress=True, **settings)
    click.echo(f"Wrote {path}. Open it in a browser.")
