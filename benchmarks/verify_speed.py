"""`logicgen verify` against the build, as whole processes with one worker, in one run.

python benchmarks/verify_speed.py [--tenfold] [sat arguments rules relay threshold]

Hold it to one core, as with `taskset -c 0`. `sat` has 1.3 million rows, and the rest a default.
`--tenfold` then does the same with ten times the rows.
"""

import sys
import tempfile
from pathlib import Path

from processes import LOGICGEN, measure

from logicgen.strategies import Strategy
from logicgen.strategies.registry import load_strategy

GOALS = {"sat": 3, "arguments": 5, "rules": 5, "relay": 5, "threshold": 5}


def compare(folder: Path, name: str, factors: list[int]) -> None:
    build = (*LOGICGEN, "build", "--strategy", name, "--workers", 1, "--overwrite", "--out", folder)
    verify = (*LOGICGEN, "verify", folder, "--workers", 1)
    measure(*build, "--train", 0, "--validation", 0, "--test", 600)
    measure(*verify)  # These two compile what the others need.
    strategy = load_strategy(name)
    assert isinstance(strategy, Strategy)
    for factor in factors:
        factor *= 10 if name == "sat" else 1
        train, validation, test = (factor * rows for rows in strategy.sizes)
        built = measure(*build, "--train", train, "--validation", validation, "--test", test)
        print(
            f"{name}, {train + validation + test:,} rows: build {built.cpu_seconds:.1f} CPU s "
            f"and {built.megabytes:.0f} MB, ",
            end="",
            flush=True,
        )
        checked = measure(*verify)
        print(
            f"verify {checked.cpu_seconds:.1f} and {checked.megabytes:.0f}: "
            f"{checked.cpu_seconds / built.cpu_seconds:.1f} times (goal: {GOALS.get(name)})",
            flush=True,
        )


if __name__ == "__main__":
    names = [each for each in sys.argv[1:] if each != "--tenfold"]
    with tempfile.TemporaryDirectory() as temporary:
        for name in names or GOALS:
            compare(Path(temporary, "data"), name, [1, 10] if "--tenfold" in sys.argv else [1])
