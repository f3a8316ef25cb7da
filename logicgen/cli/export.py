"""`logicgen export`."""

import shlex
from collections.abc import Iterator
from typing import Any, get_args

import click

from ..explanations.trace import ReasoningName
from ..llm.exports.export import Export, Format, export
from ..tasks import task_names
from .common import emit, json_option


@click.command("export")
@click.argument("dataset", metavar="DIR")
@click.option("--format", required=True, type=click.Choice(get_args(Format)))
@click.option("--out", metavar="PATH", help="[default: a name in the working directory]")
@click.option(
    "--split", metavar="NAME", help="prompts needs one.  [default: test; train for chat and verl]"
)
@click.option("--limit", metavar="N", help="A fixed subset, balanced, with pairs and trios whole.")
@click.option(
    "--task",
    metavar="NAME",
    help=f"One of {', '.join(task_names())}.  [default: three-way on trios, else entailment]",
)
@click.option(
    "--answers", metavar="WORDS", help="Your words for yes,no or for True,False,Unknown: ja,nein."
)
@click.option(
    "--reasoning",
    type=click.Choice(get_args(ReasoningName)),
    help="Whether worked replies search, or tell the stored certificate.  [default: search]",
)
@click.option("--prompt", metavar="FILE", help="A Jinja template to use in place of ours.")
@click.option("--conversational", is_flag=True, help="Write each prompt as a list of messages.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier export.")
@json_option
def command(dataset: str, as_json: bool, **settings: Any) -> None:
    """Write a split in the form that another tool reads.

    \b
    lm-eval  a folder of tasks for lm-evaluation-harness
    chat     messages with worked answers, for fine-tuning
    prompts  prompts with what logicgen.reward needs, for TRL and Inspect
    verl     prompts in verl's Parquet
    jsonl    every column
    dimacs   a folder with one CNF file for each problem
    tptp     a folder with one FOF file for each problem, for theorem provers
    csv      id, sentence1, sentence2 and label

    chat and prompts are JSON Lines, unless --out ends in .parquet or .json.
    """
    result = export(dataset, progress=True, **settings)
    data = {name: value for name, value in vars(result).items() if value is not None}
    emit(as_json, data, "\n".join(_lines(result)))


def _lines(result: Export) -> Iterator[str]:
    yield f"Wrote {result.rows:,} rows of {result.split} to {result.path}."
    if result.counts:
        counts = ", ".join(f"{count:,} {word}" for word, count in result.counts.items())
        yield f"Answers: {counts}."
    if result.left_out:
        yield f"Left out the {result.left_out:,} rows of {result.split} that do not suit the task."
    if lengths := result.prompt_lengths:
        yield (
            f"Prompts have a median of {lengths['median_characters']:,} characters, and at most "
            f"{lengths['most_characters']:,}. verl refuses or drops those over "
            "data.max_prompt_length, which is 512 tokens by default. By a generous estimate, "
            f"data.max_prompt_length={lengths['most_tokens']} takes them all."
        )
    if result.tasks:
        words = ["--include_path", str(result.path), "--tasks", ",".join(result.tasks)]
        yield f"Run: lm_eval --model hf --model_args pretrained=MODEL {shlex.join(words)}"
