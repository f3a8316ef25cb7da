"""Fine-tune a small model on a fixed number of tokens, and score it on four outside logic sets.

    python benchmarks/transfer.py --seeds 0 1 2
    python benchmarks/transfer.py nothing rules proofwriter
    python benchmarks/transfer.py --model worked --tokens 100k --sample 100
    python benchmarks/transfer.py --tables --against arguments

Needs the extra `baselines`. If a file of the outside sets is missing, it says where to get it.
"""

import argparse
import sys
from pathlib import Path

import yaml
from teaching.results import REASONING, Plan, read_result, write_result
from teaching.sources import NAMES
from teaching.tables import error_tables, lead_table, score_table

from logicgen import LogicgenError, UsageError
from logicgen.errors import require_extra
from logicgen.settings import size, whole_number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "sources",
        nargs="*",
        default=["arguments"],
        metavar="SOURCE",
        help=f"What to train on: {', '.join(NAMES)}, a dataset's folder, or JSON Lines with "
        "premise, hypothesis and verdict. The default is arguments.",
    )
    add("--sets", type=Path, default="data/outside", help="The outside sets. [%(default)s]")
    add("--out", type=Path, default="runs/transfer", help="The results. [%(default)s]")
    add("--tokens", default="400k", help="How many to train on. The default is 400k.")
    add("--seeds", type=int, nargs="+", default=[0], metavar="N")
    add(
        "--model",
        choices=["encoder", *REASONING],
        default="encoder",
        help="DeBERTa, which is the default, or SmolLM2 on bare answers or on worked replies.",
    )
    add("--sample", type=int, metavar="N", help="Score at most this many rows of each set.")
    add("--scatter", action="store_true", help="Put the members of a trio in different steps.")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="A setting of the stream.")
    add("--name", help="What to call the run. The default is made from its source and settings.")
    add("--overwrite", action="store_true", help="Train again where a result is stored.")
    add("--half", choices=["report", "tune", "both"], default="report", help="The rows to show.")
    add("--details", action="store_true", help="Show the answers by verdict and by kind of row.")
    add("--tables", action="store_true", help="Train nothing, and show all the stored results.")
    add("--against", metavar="NAME", help="Also show the lead of the stored runs over this one.")
    return parser.parse_args()


def plans_of(options: argparse.Namespace) -> list[Plan]:
    try:
        pairs = [each.split("=", 1) for each in options.set]
        settings = {key: yaml.safe_load(value) for key, value in pairs}
    except (ValueError, yaml.YAMLError):
        raise UsageError(
            "Write --set as in distractors=2-4 or 'domain=[people, animals]'."
        ) from None
    if options.sample is not None:
        whole_number(options.sample, "--sample", 1)
    changes = [*options.set, *(["scattered"] if options.scatter else [])]
    plans = [
        Plan(
            name=(options.name or ",".join([Path(source).stem, *changes])).replace("/", "_"),
            source=source,
            settings=settings,
            model=options.model,
            budget=0 if source == "nothing" else size(options.tokens, "--tokens"),
            scatter=options.scatter,
            seed=seed,
            half=options.half if options.model in REASONING else "both",
            sample=options.sample,
        )
        for source in options.sources
        for seed in options.seeds
    ]
    if len({plan.path(options.out) for plan in plans}) < len(plans):
        raise UsageError("Two runs would have the same name and seed. Start each with its --name.")
    return plans


def run_once(plan: Plan, options: argparse.Namespace) -> Path:
    path = plan.path(options.out)
    if path.exists() and not options.overwrite:
        if read_result(path).plan != plan:
            raise UsageError(f"{path} is of another run. Pass another --name, or --overwrite.")
        print(f"Showing the stored {path}. Pass --overwrite to train again.", file=sys.stderr)
        return path
    require_extra("baselines", "Training", "torch", "transformers")
    from teaching.run import run  # The tables need no torch.

    options.out.mkdir(parents=True, exist_ok=True)
    result = run(plan, options.sets)
    write_result(result, options.out)
    print(f"Wrote {path} after {result.cpu_minutes} CPU minutes.", file=sys.stderr)
    return path


def main(options: argparse.Namespace) -> None:
    paths = [] if options.tables else [run_once(plan, options) for plan in plans_of(options)]
    stored = sorted(options.out.glob("*.json"))
    if not stored:
        raise UsageError(f"{options.out} has no results. Train first, or pass another --out.")
    results = [read_result(path) for path in paths or stored]
    tables = [score_table(results, options.half)]
    if options.against:
        tables.append(lead_table(list(map(read_result, stored)), options.half, options.against))
    if options.details:
        tables += [table for result in results for table in error_tables(result, options.half)]
    title = f"Balanced accuracy in percent, with 95% intervals. Half: {options.half}."
    print(title, *tables, sep="\n\n")


if __name__ == "__main__":
    try:
        main(parse_arguments())
    except (LogicgenError, OSError) as error:
        sys.exit(f"Error: {error}")
