"""The first `preview` of each strategy on a machine that has compiled nothing, as whole processes.

python benchmarks/first_preview.py [STRATEGY ...]
"""

import os
import sys
import tempfile

from processes import LOGICGEN, measure

import logicgen

GOAL = 10
FLAGS = {"scenarios": ("--theory", "handbook")}


def main(strategies: list[str]) -> None:
    for strategy in strategies:
        with tempfile.TemporaryDirectory() as empty:
            os.environ["NUMBA_CACHE_DIR"] = empty
            cost = measure(*LOGICGEN, "preview", "--strategy", strategy, *FLAGS.get(strategy, ()))
        print(
            f"{strategy:12}{cost.seconds:5.1f} s, {cost.cpu_seconds:5.1f} s of CPU (goal: {GOAL})"
        )


if __name__ == "__main__":
    main(sys.argv[1:] or [each["name"] for each in logicgen.list_strategies()])
