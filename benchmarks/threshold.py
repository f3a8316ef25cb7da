"""What the rows of `threshold` are like at each number of atoms.

python benchmarks/threshold.py
"""

import time
from statistics import mean

import logicgen


def main() -> None:
    print("atoms  premises  core  steps  decisions: entailed  twin  CPU ms a row")
    logicgen.preview("threshold", atoms=48, rows=2)
    for atoms, count in ((8, 1000), (16, 1000), (24, 1000), (32, 1000), (64, 400), (100, 40)):
        start = time.process_time()
        rows = logicgen.preview("threshold", atoms=atoms, rows=count).rows
        milliseconds = 1000 * (time.process_time() - start) / count
        twins, entailed = ([row for row in rows if row["label"] == label] for label in (0, 1))
        premises, core, steps = (
            mean(len(row[column]) for row in entailed) for column in ("premises", "core", "proof")
        )
        first, second = (mean(row["decisions"] for row in some) for some in (entailed, twins))
        print(
            f"{atoms:5}{premises:10.0f}{core:6.0f}{steps:7.0f}{first:21.1f}{second:6.1f}"
            f"{milliseconds:14.1f}"
        )


if __name__ == "__main__":
    main()
