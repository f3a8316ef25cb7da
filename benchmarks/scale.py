"""Whether time and memory grow in proportion as a dataset grows.

    python benchmarks/scale.py grid
    python benchmarks/scale.py knights --scales 0.1 1 10 --people 3-12

It builds the strategy's default rows times each scale, on one core, and passes other flags on to
`build`. The premises in a row show whether a large build uses up the smallest problems.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pyarrow.compute as pc
from processes import LOGICGEN, Cost, measure

import logicgen
from logicgen.strategies import Strategy
from logicgen.strategies.registry import load_strategy

MOST_GROWTH = 1.25
"""The factor by which the time or the memory of one row may grow from one scale to the next."""


def verify(dataset: Path, scratch: Path) -> Cost:
    return measure(*LOGICGEN, "verify", dataset, "--workers", 1)


def view(dataset: Path, scratch: Path) -> Cost:
    return measure(*LOGICGEN, "view", dataset, "--split", "train", "--out", scratch / "page.html")


def score(dataset: Path, scratch: Path) -> Cost:
    """Two models answer every training row, one of them after 1,000 characters of reasoning."""
    prompts = logicgen.export(dataset, format="prompts", split="train", out=scratch / "a.jsonl")
    with prompts.path.open() as lines, (scratch / "replies.jsonl").open("w") as replies:
        for record in map(json.loads, lines):
            said = {
                "terse": "Unknown",
                "wordy": "Let me see.\n" * 83 + f"Answer: {record['answer']}",
            }
            for model, reply in said.items():
                row = {"id": record["id"], "task": record["task"], "model": model}
                print(json.dumps(row | {"prediction": reply}), file=replies)
    return measure(*LOGICGEN, "score", dataset, replies.name)


JOBS: dict[str, Callable[[Path, Path], Cost]] = {"verify": verify, "view": view, "score": score}
"""What `--also` can measure. A job gets the dataset's folder, and an empty one for its files."""


def build(strategy: Strategy, scale: float, flags: list[str], out: Path) -> Cost:
    command: list[object] = [*LOGICGEN, "build", "--strategy", strategy.name, "--workers", 1]
    for split, rows in zip(("train", "validation", "test"), strategy.sizes, strict=True):
        command += [f"--{split}", round(scale * rows / strategy.members) * strategy.members]
    return measure(*command, *flags, "--out", out)


def describe(folder: Path) -> tuple[int, str]:
    """The rows, and the premises in those of one shard, which is a random sample of its split."""
    dataset = logicgen.open_dataset(folder)
    shard = dataset.read_shard(dataset.shards("train")[0], ["premises"])
    premises = pc.list_value_length(shard["premises"]).to_numpy()
    rows = sum(split.rows for split in dataset.manifest.splits.values())
    return rows, f"{premises.mean():.2f} | {(premises == 1).mean():.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("strategy")
    parser.add_argument("--scales", type=float, nargs="+", default=[1, 10])
    parser.add_argument("--also", choices=JOBS, nargs="+", default=[])
    given, flags = parser.parse_known_args()
    strategy = load_strategy(given.strategy)
    assert isinstance(strategy, Strategy), "Relation rows have no sizes to scale."
    with tempfile.TemporaryDirectory() as temporary:  # This compiles what the others need.
        build(strategy, min(given.scales) / 10, flags, dataset := Path(temporary, "dataset"))
        for name in given.also:
            JOBS[name](dataset, Path(tempfile.mkdtemp(dir=temporary)))

    print("| Command | Rows | CPU seconds | ms a row | MB | Mean premises | One premise |")
    before: dict[str, tuple[float, float]] = {}
    too_steep = []
    for scale in sorted(given.scales):
        with tempfile.TemporaryDirectory() as temporary:
            dataset = Path(temporary, "dataset")
            costs = {"build": build(strategy, scale, flags, dataset)}
            for name in given.also:
                costs[name] = JOBS[name](dataset, Path(tempfile.mkdtemp(dir=temporary)))
            rows, premises = describe(dataset)
        for name, (_, seconds, megabytes) in costs.items():
            figures = f"{rows:,} | {seconds:.1f} | {1000 * seconds / rows:.3g} | {megabytes:,.0f}"
            print(f"| `{name}` | {figures} | {premises} |", flush=True)
            now = seconds / rows, megabytes / rows
            pairs = zip(before.get(name, now), now, strict=True)
            if any(new > MOST_GROWTH * old for old, new in pairs):
                too_steep.append(f"{name} at {rows:,} rows")
            before[name] = now
    if too_steep:
        sys.exit(f"These grew faster than their rows: {', '.join(too_steep)}.")


if __name__ == "__main__":
    main()
