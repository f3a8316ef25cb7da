"""`logicgen build` against the plain loop, as whole processes in one run.

python benchmarks/build_speed.py

The goals are for one core, as with `taskset -c 0`.
"""

import os
import sys
import tempfile
from pathlib import Path

from processes import LOGICGEN, PLAIN_LOOP, measure, sizes

DEFAULT_ROWS, LARGE_ROWS = 130_000, 1_300_000


def main(folder: Path) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    build = (*LOGICGEN, "build", "--overwrite", "--out", folder / "sat")
    first = measure(*build)
    default = measure(*build, repeats=3)
    large = measure(*build, *sizes(LARGE_ROWS), repeats=2)
    plain = measure(*PLAIN_LOOP, DEFAULT_ROWS, folder / "plain.parquet")
    click = measure(sys.executable, "-c", "import click", repeats=7)
    usage = measure(*LOGICGEN, "--help", repeats=7)
    per_row = plain.seconds * LARGE_ROWS / DEFAULT_ROWS / large.seconds
    print(f"plain loop, {DEFAULT_ROWS:,} rows: {plain.seconds:.1f} s")
    print(f"build, {DEFAULT_ROWS:,} rows: {default.seconds:.2f} s, ", end="")
    print(f"{plain.seconds / default.seconds:.1f} times as fast (goal: 10)")
    print(f"build, {LARGE_ROWS:,} rows: {large.seconds:.2f} s, ", end="")
    print(f"{per_row:.1f} times as fast a row (goal: 35), {large.megabytes:.0f} MB (goal: 1000)")
    print(f"compiling on the first run: {first.seconds - default.seconds:.1f} s (goal: 30)")
    print(f"--help: {usage.seconds:.3f} s (goal: {2 * click.seconds + 0.1:.3f})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
