"""`logicgen verify` against the build, as whole processes with one worker, in one run.

python benchmarks/verify_speed.py [rules arguments ...] [--scales 0.1 1]

Hold it to one core, as with `taskset -c 0`. A scale multiplies the default rows, and `sat` has ten
times as many. `benchmarks/scenarios.py` makes the same comparison for a user's own rules.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from processes import LOGICGEN, measure

from logicgen.strategies import Strategy
from logicgen.strategies.registry import load_strategy

GOALS = dict.fromkeys(["sat", "arguments", "rules", "relay", "knights", "grid"], 3)
GOALS["threshold"] = 5


def ratio(folder: Path, name: str, scale: float) -> float:
    strategy = load_strategy(name)
    assert isinstance(strategy, Strategy)
    build = (*LOGICGEN, "build", "--strategy", name, "--workers", 1, "--overwrite", "--out", folder)
    verify = (*LOGICGEN, "verify", folder, "--workers", 1)
    measure(*build, "--train", 0, "--validation", 0, "--test", 60)
    measure(*verify)  # These two compile what the others need.
    scale *= 10 if name == "sat" else 1
    train, validation, test = (
        strategy.members * round(scale * rows / strategy.members) for rows in strategy.sizes
    )
    built = measure(*build, "--train", train, "--validation", validation, "--test", test)
    checked = measure(*verify)
    times = checked.cpu_seconds / built.cpu_seconds
    print(
        f"{name}, {train + validation + test:,} rows: build {built.cpu_seconds:.1f} CPU s and "
        f"{built.megabytes:.0f} MB, verify {checked.cpu_seconds:.1f} and {checked.megabytes:.0f}: "
        f"{times:.1f} times (goal: {GOALS[name]})",
        flush=True,
    )
    return times


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(GOALS))
    parser.add_argument("--scales", type=float, nargs="+", default=[1])
    given = parser.parse_args()
    if unknown := set(given.names) - set(GOALS):
        parser.error(f"{min(unknown)} has no goal. Choose from {', '.join(GOALS)}.")
    runs = [(name, scale) for name in given.names for scale in given.scales]
    if missed := [name for name, scale in runs if ratio(folder, name, scale) > GOALS[name]]:
        sys.exit(f"These missed their goal: {', '.join(missed)}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary, "data"))
