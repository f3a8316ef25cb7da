"""Rows a second of `logicgen.stream`, as a multiple of reasoning-gym's, on one core.

pip install reasoning-gym
python benchmarks/stream_speed.py
"""

import collections
import itertools
import os
import statistics
import sys
import time
from collections.abc import Iterator

import logicgen

TARGETS = {"sat": 10, "sat, chat": 4}
_ROUNDS = 7


def rate(rows: Iterator[object], count: int) -> float:
    start = time.process_time()
    collections.deque(itertools.islice(rows, count), maxlen=0)
    return count / (time.process_time() - start)


def main() -> None:
    try:
        import reasoning_gym
    except ImportError:
        sys.exit("This benchmark needs reasoning-gym. Run: pip install reasoning-gym")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    yardstick = "reasoning-gym propositional_logic"
    sources = {
        yardstick: (
            iter(reasoning_gym.create_dataset("propositional_logic", seed=0, size=10**6)),
            2000,
        ),
        "sat": (logicgen.stream("sat"), 30_000),
        "sat, prompts": (logicgen.stream("sat", format="prompts"), 15_000),
        "sat, chat": (logicgen.stream("sat", format="chat"), 5000),
    }
    for rows, _ in sources.values():
        next(rows)
    # Taking turns makes a busy spell of the machine fall on all alike.
    rounds = [{name: rate(*source) for name, source in sources.items()} for _ in range(_ROUNDS)]
    ratios = {}
    for name in sources:
        ratios[name] = statistics.median(each[name] / each[yardstick] for each in rounds)
        speed = statistics.median(each[name] for each in rounds)
        print(f"{name:36}{speed:10,.0f} rows/s{ratios[name]:7.1f}×")
    for name, target in TARGETS.items():
        if ratios[name] < target:
            sys.exit(f"The stream of {name} is less than {target} times as fast.")


if __name__ == "__main__":
    main()
