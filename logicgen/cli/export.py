"""`logicgen export`."""

import shlex
import textwrap
from collections.abc import Iterator
from typing import Any, get_args

import click
import msgspec

from ..llm.exports.corpus import Share
from ..llm.exports.export import Export, Format, export
from ..llm.exports.lengths import Dropped
from ..llm.records import NO_TIER, Reasoning
from ..tasks import task_names
from .common import emit, format_table, json_option, workers_option


@click.command("export")
@click.argument("datasets", metavar="DIR...", nargs=-1, required=True)
@click.option("--format", required=True, type=click.Choice(get_args(Format)))
@click.option("--out", metavar="PATH", help="[default: a name in the working directory]")
@click.option(
    "--split", metavar="NAME", help="prompts needs one.  [default: test; train for chat and verl]"
)
@click.option("--part", metavar="K/N", help="One of N parts that share no problem, as in 1/2.")
@click.option("--limit", metavar="N", help="A fixed subset, balanced, with pairs and trios whole.")
@click.option(
    "--task",
    metavar="NAME",
    multiple=True,
    help=f"One of {', '.join(task_names())}. Repeat it to share the problems among tasks.  "
    "[default: puzzle on puzzles, three-way on trios, else entailment]",
)
@click.option(
    "--answers", metavar="WORDS", help="Your words for yes,no or for True,False,Unknown: ja,nein."
)
@click.option(
    "--reasoning",
    type=click.Choice(get_args(Reasoning)),
    help="Whether replies search, tell the stored certificate, or are bare answers.  "
    "[default: search]",
)
@click.option("--prompt", metavar="FILE", help="A Jinja template to use in place of ours.")
@click.option("--system", metavar="TEXT", help="A system prompt for every record.")
@click.option("--conversational", is_flag=True, help="Write each prompt as a list of messages.")
@click.option("--max-tokens", metavar="N", help="Drop longer records, with their pairs or trios.")
@click.option("--tokenizer", metavar="NAME", help="The model or folder that counts the tokens.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier export.")
@workers_option
@json_option
def command(datasets: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Write a split in the form that another tool reads.

    \b
    lm-eval  a folder of tasks for lm-evaluation-harness
    chat     messages with worked answers, for fine-tuning
    prompts  prompts with what logicgen.reward needs, for TRL and Inspect
    verl     prompts in verl's Parquet
    jsonl    every column
    dimacs   a folder with one CNF file for each problem
    tptp     a folder with one FOF file for each problem, for theorem provers
    csv      id, sentence1, sentence2 and label, or for puzzles id, premises, question and answer

    chat, prompts and verl mix several datasets and tasks, and ask each problem once.
    chat and prompts are JSON Lines, unless --out ends in .parquet or .json.
    """
    result = export(datasets, progress=True, **settings)
    data = {name: value for name, value in vars(result).items() if value is not None}
    data["shares"] = msgspec.to_builtins(result.shares)
    emit(as_json, data, "\n".join(_lines(result)))


def _lines(result: Export) -> Iterator[str]:
    yield f"Wrote {result.rows:,} rows of {result.split} to {result.path}."
    is_mix = len(result.shares) > 1
    for share in result.shares:
        lines = list(_losses(share, result.split))
        if share.counts and share.rows and (is_mix or result.counts or share.dropped):
            counts = ", ".join(f"{count:,} {word}" for word, count in share.counts.items())
            lines.insert(0, f"Answers: {counts}.")
        if is_mix:
            yield f"{share.dataset}, as {share.task}: {share.rows:,} rows."
        yield from (textwrap.indent(line, "  " * is_mix) for line in lines)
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


def _losses(share: Share, split: str) -> Iterator[str]:
    if share.repeated:
        yield (
            f"Left out {share.repeated:,} rows whose problems an earlier dataset has. For other "
            "problems, build it with another --seed."
        )
    if share.left_out:
        yield f"Left out the {share.left_out:,} rows of {split} that {share.unsuited}."
    if share.dropped:
        yield from _dropped(share.dropped)


def _dropped(report: Dropped) -> Iterator[str]:
    columns = report.measured, report.too_long, report.for_balance
    measured, too_long, for_balance = (column.total() for column in columns)
    if not too_long:
        yield f"Dropped none of the {measured:,} rows measured, since all fit --max-tokens."
        return
    yield (
        f"Dropped {too_long + for_balance:,} of the {measured:,} rows measured: {too_long:,} for "
        f"length, with pairs and trios whole, and {for_balance:,} to keep the answers balanced."
    )
    if tiers := sorted(report.measured.keys() - {NO_TIER}):
        rows = [[str(tier), *(f"{column[tier]:,}" for column in columns)] for tier in tiers]
        yield format_table([["tier", "measured", "too long", "for balance"], *rows])
