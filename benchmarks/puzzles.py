"""Puzzles in a CPU second, beside reasoning-gym at equal sizes. The goal is ten times as many.

pip install reasoning-gym
python benchmarks/puzzles.py [knights] [grid]

Ours is a whole `logicgen.build`, which also drops repeats and writes the files. Theirs stays in
memory. Both run in this process, after a first call that loads them.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import reasoning_gym

import logicgen

SECONDS = 1.0


class Match(NamedTuple):
    strategy: str
    ours: dict[str, Any]
    peer: str
    theirs: dict[str, Any]


MATCHES = [
    Match(
        "knights",
        {"people": people, "width": width},
        "knights_knaves",
        {"n_people": people, "width_constraint": width},
    )
    for people, width in ((3, 2), (5, 2), (8, 2), (8, 3), (12, 3))
]
MATCHES += [
    Match(
        "grid",
        {"items": size, "attributes": size},
        "zebra_puzzles",
        {"num_people": size, "num_characteristics": size},
    )
    for size in (3, 4, 5, 6)
]


def rate(make: Callable[[int], object]) -> float:
    """Puzzles a second, from the first batch that is large enough to take some time."""
    make(count := 1)
    while True:
        start = time.process_time()
        make(count)
        if (seconds := time.process_time() - start) >= SECONDS:
            return count / seconds
        count = int(count * min(20, 1.5 * SECONDS / max(seconds, 1e-3))) + 1


def compare(match: Match) -> None:
    def ours(count: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            sizes: dict[str, Any] = {"train": count, "validation": 0, "test": 0}
            logicgen.build(match.strategy, **match.ours, **sizes, workers=1, out=f"{folder}/out")

    def theirs(count: int) -> None:
        list(reasoning_gym.create_dataset(match.peer, size=count, seed=0, **match.theirs))

    our_rate, their_rate = rate(ours), rate(theirs)
    size = ", ".join(f"{name} {value}" for name, value in match.ours.items())
    print(f"{match.strategy}, {size}: {our_rate:,.0f} against {their_rate:,.2f}, ", end="")
    print(f"{our_rate / their_rate:,.1f} times as many", flush=True)


if __name__ == "__main__":
    for each in MATCHES:
        if each.strategy in (sys.argv[1:] or [each.strategy]):
            compare(each)
