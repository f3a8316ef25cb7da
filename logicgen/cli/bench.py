"""`logicgen bench`."""

from typing import Any, get_args

import click

from ..benchmarking.bench import Effort, bench, describe_failures
from ..errors import LogicgenError
from .common import emit, json_option
from .score import as_data, summary


@click.command("bench")
@click.argument("datasets", metavar="[DATASET]...", nargs=-1)
@click.option(
    "--model",
    multiple=True,
    required=True,
    metavar="PROVIDER/NAME",
    help="As Inspect names it, such as openai/NAME or hf/ORG/NAME. Repeat it to compare models.",
)
@click.option(
    "--base-url", multiple=True, metavar="URL", help="The server, such as http://localhost:8000/v1."
)
@click.option(
    "--task", multiple=True, metavar="NAME", help="What to ask.  [default: the dataset's usual]"
)
@click.option("--split", metavar="NAME", help="[default: test]")
@click.option("--limit", metavar="N", help="Ask a balanced subset of N rows of each dataset.")
@click.option("--samples", type=int, default=1, metavar="N", help="Replies to each row.")
@click.option("--seed", type=int, metavar="N", help="Draw other ladders.  [default: 0]")
@click.option("--max-tokens", type=int, metavar="N", help="Of a reply.  [default: the server's]")
@click.option("--temperature", type=float, metavar="T", help="[default: the server's]")
@click.option("--reasoning-effort", type=click.Choice(get_args(Effort)))
@click.option("--connections", type=int, metavar="N", help="Requests at once, for each model.")
@click.option("--retries", type=int, metavar="N", help="After a 429 or an outage.  [default: 5]")
@click.option(
    "--out",
    default="runs/bench",
    show_default=True,
    metavar="DIR",
    help="Where the replies, the logs and the report go.",
)
@json_option
def command(datasets: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Benchmark language models, and write a report.

    A DATASET is a folder, a release, or one of the ladders grid, knights, relay, rules and
    threshold, which run from easy to hard. With none, all the ladders are asked.

    A key is read from the provider's variable, such as OPENAI_API_KEY. After a kill or an outage,
    run the same command again: no reply is asked for twice. It exits with 1 if any request failed.
    """
    run = bench(datasets, progress=True, **settings)
    data = as_data(run.comparisons) | {"report": run.report}
    emit(as_json, data, f"{summary(run.comparisons)}\n\nReport: {run.report}")
    if run.failures:
        raise LogicgenError(describe_failures(run.failures))
