"""Depth-balanced rp and lp on one core, against the plain statement of each method.

logicgen's time is that of the whole command: start-up, certificates, text and Parquet. The plain
time is for sampling alone. Both are CPU seconds. Run: python benchmarks/horn.py
"""

import sys
import tempfile
import time

from plain_horn import balanced, label_priority, rule_priority
from processes import LOGICGEN, measure, sizes

ROWS = 130_000
PLAIN_ROWS_IN_A_STRATUM = 15
TARGET = 100


def main() -> None:
    print("strategy  logicgen s  rows/s  plain rows/s  ratio")
    ratios = []
    for name, method in (("rp", rule_priority), ("lp", label_priority)):
        with tempfile.TemporaryDirectory() as folder:
            build = (*LOGICGEN, "build", "--strategy", name, "--workers", 1, "--overwrite")
            measure(*build, *sizes(130), "--out", folder)  # Compiles, on a first run.
            seconds = measure(*build, *sizes(ROWS), "--out", folder).cpu_seconds
        start = time.process_time()
        rows = sum(1 for _ in balanced(method, PLAIN_ROWS_IN_A_STRATUM))
        plain = rows / (time.process_time() - start)
        ratios.append(ROWS / seconds / plain)
        print(
            f"{name:8}  {seconds:10.1f}  {ROWS / seconds:6,.0f}  {plain:12.1f}  {ratios[-1]:5,.0f}"
        )
    if min(ratios) < TARGET:
        sys.exit(f"A ratio is below {TARGET}.")


if __name__ == "__main__":
    main()
