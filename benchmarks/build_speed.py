"""`logicgen build` against the plain loop, as whole processes in one run.

python benchmarks/build_speed.py

The times are CPU seconds, and the builds use one worker.
"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from processes import LOGICGEN, PLAIN_LOOP, measure, sizes

DEFAULT_ROWS, LARGE_ROWS = 130_000, 1_300_000


def main(folder: Path) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    build = (*LOGICGEN, "build", "--workers", 1, "--overwrite", "--out", folder / "sat")
    first = measure(*build)
    default = measure(*build, repeats=3)
    with ThreadPoolExecutor() as beside:  # Whatever else the machine does then slows both alike.
        looping = beside.submit(measure, *PLAIN_LOOP, DEFAULT_ROWS, folder / "plain.parquet")
        large = measure(*build, *sizes(LARGE_ROWS), repeats=2)
    plain = looping.result()
    click = measure(sys.executable, "-c", "import click", repeats=7)
    usage = measure(*LOGICGEN, "--help", repeats=7)
    per_row = plain.cpu_seconds * LARGE_ROWS / DEFAULT_ROWS / large.cpu_seconds
    print(f"plain loop, {DEFAULT_ROWS:,} rows: {plain.cpu_seconds:.1f} s")
    print(f"build, {DEFAULT_ROWS:,} rows: {default.cpu_seconds:.2f} s, ", end="")
    print(f"{plain.cpu_seconds / default.cpu_seconds:.1f} times as fast (goal: 10)")
    print(f"build, {LARGE_ROWS:,} rows: {large.cpu_seconds:.2f} s, ", end="")
    print(f"{per_row:.1f} times as fast a row (goal: 35), {large.megabytes:.0f} MB (goal: 1000)")
    print(f"compiling on the first run: {first.cpu_seconds - default.cpu_seconds:.1f} s (goal: 30)")
    print(f"--help: {usage.cpu_seconds:.3f} s (goal: {2 * click.cpu_seconds + 0.1:.3f})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
