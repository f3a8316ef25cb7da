"""`threshold`: the sampler against a plain python-sat loop, and what each tier's rows are like.

python benchmarks/threshold.py speed|tiers

Both sides of `speed` draw pairs on one core, with no certificates or text, in CPU seconds. The
plain loop has less to do: it takes any swap that works, and counts no decisions.
"""

import random
import sys
import time
from collections.abc import Callable
from statistics import mean

import numpy as np
from pysat.solvers import Glucose4

import logicgen
from logicgen.rng import seeds_at
from logicgen.settings import Range
from logicgen.strategies.threshold.sampler import STRATEGY, ThresholdOptions

TARGET = 20
DEFAULT = ThresholdOptions().atoms
TURNS, PLAIN_PAIRS, SWAPS = 5, 100, 20

Premises = list[list[int]]


def plain_pair(rng: random.Random, atoms: int) -> tuple[Premises, Premises, int]:
    """The entailed member, its twin and their hypothesis."""
    while True:
        hypothesis = rng.choice((1, -1)) * rng.randint(1, atoms)
        premises: Premises = []
        with Glucose4() as solver:
            while len(premises) < 3 * atoms or solver.solve([-hypothesis]):
                chosen = rng.sample(range(1, atoms + 1), 3)
                premises.append([atom * rng.choice((1, -1)) for atom in chosen])
                solver.add_clause(premises[-1])
            if not solver.solve():
                continue
        for _ in range(SWAPS):
            twin = [list(premise) for premise in premises]
            last, other, slot = twin[-1], rng.choice(twin[:-1]), rng.randrange(3)
            last[slot], other[slot] = other[slot], last[slot]
            if all(len(set(map(abs, premise))) == 3 for premise in (last, other)):
                with Glucose4(bootstrap_with=twin) as solver:
                    if solver.solve([-hypothesis]) and solver.solve([hypothesis]):
                        return premises, twin, hypothesis


def plain(atoms: Range, turn: int) -> int:
    rng = random.Random(turn)
    return len([plain_pair(rng, rng.randint(*atoms)) for _ in range(PLAIN_PAIRS)])


def compiled(atoms: Range, turn: int) -> int:
    seeds = seeds_at(turn, np.arange(TARGET * PLAIN_PAIRS))
    drawn = STRATEGY.sample(ThresholdOptions(atoms), STRATEGY.vocab_size, seeds)
    return int(np.count_nonzero(np.asarray(drawn.kept)))


def rate(draw: Callable[[Range, int], int], atoms: Range, turn: int) -> float:
    start = time.process_time()
    return draw(atoms, turn) / (time.process_time() - start)


def speed() -> None:
    compiled(DEFAULT, 0)  # Compiles, on a first run.
    print("atoms  pairs/s  plain pairs/s  ratio")
    ratios = {}
    for atoms in (DEFAULT, *(Range(count, count) for count in (8, 16, 32, 64))):
        # Taking turns spreads any other load on the machine over both.
        turns = [[rate(draw, atoms, turn) for draw in (compiled, plain)] for turn in range(TURNS)]
        ours, theirs = np.median(turns, axis=0)
        ratios[atoms] = ours / theirs
        print(f"{atoms!s:5}  {ours:7,.0f}  {theirs:13,.0f}  {ratios[atoms]:5.0f}")
    if ratios[DEFAULT] < TARGET:
        sys.exit(f"The ratio for the default atoms is below {TARGET}.")


def tiers() -> None:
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
    if sys.argv[1:] not in (["speed"], ["tiers"]):
        sys.exit(__doc__)
    (speed if sys.argv[1] == "speed" else tiers)()
