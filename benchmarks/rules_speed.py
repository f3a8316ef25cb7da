"""Rows a second of the default `rules` build, as a multiple of reasoning-core's, on one core.

pip install reasoning-core
python benchmarks/rules_speed.py [PYTHON]

PYTHON is an interpreter that has reasoning-core, if this one does not. Our time is that of the
whole process, which also writes Parquet. Theirs leaves out the start. Both are CPU seconds.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import LOGICGEN, measure

TARGET, MOST_MEGABYTES, ROWS = 30, 1000, 108_000
_YARDSTICK = """
import time
from reasoning_core import get_task

task = get_task("multistep_nli")
task.generate_example(level=0)
start = time.process_time()
for _ in range(300):
    task.generate_example(level=0)
print(300 / (time.process_time() - start))
"""


def their_rate(python: str) -> float:
    done = subprocess.run([python, "-c", _YARDSTICK], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr}This benchmark needs reasoning-core: pip install reasoning-core")
    return float(done.stdout.split()[-1])


def main(python: str, folder: Path) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    build = (*LOGICGEN, "build", "--strategy", "rules", "--workers", 1, "--overwrite", "--out")
    measure(*build, folder, "--train", 21, "--validation", 0, "--test", 0)  # Compiles.
    # Theirs runs before and after ours, so that a busy spell of the machine falls on both.
    before, ours, after = their_rate(python), measure(*build, folder), their_rate(python)
    theirs, rate = max(before, after), ROWS / ours.cpu_seconds
    print(f"reasoning-core multistep_nli {theirs:8,.0f} rows/s")
    print(f"logicgen rules               {rate:8,.0f} rows/s {rate / theirs:6.1f}×")
    print(f"The build took {ours.cpu_seconds:.0f} s and {ours.megabytes:.0f} MB.")
    if rate < TARGET * theirs or ours.megabytes > MOST_MEGABYTES:
        sys.exit(f"It must be {TARGET} times as fast, within {MOST_MEGABYTES:,} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1] if sys.argv[1:] else sys.executable, Path(temporary, "rules"))
