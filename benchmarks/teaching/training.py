"""The method: one pass over a fixed number of tokens, four whole trios of like length a step."""

import ctypes
import platform
import random
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import torch
from tqdm import tqdm

from logicgen import UsageError

from .rows import Item, Row, Trio, chunks

TRIOS_IN_A_STEP = 4
LEARNING_RATE = 1e-4
WARM_UP = 0.08
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


class Example(NamedTuple):
    tokens: list[int]
    target: int
    """For a classifier, the class. For a decoder, the place at which the reply starts."""


class Learner(Protocol):
    model: torch.nn.Module

    def encode(self, row: Row) -> Example: ...

    def loss(self, batch: list[Example]) -> torch.Tensor: ...

    def predict(self, rows: list[Row]) -> list[list[float]]:
        """For each row, a score for each of `VERDICTS`."""


def prepare_device() -> str:
    """One thread a run, so that runs can go side by side and a seed gives the same figures."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each large tensor is mapped afresh, and its pages fault in every step.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    return "cuda" if torch.cuda.is_available() else "cpu"


def by_length(
    work: Callable[[list[list[int]]], list[Item]], rows: list[list[int]], size: int
) -> list[Item]:
    """What `work` says of each row of tokens, which it gets in batches of like length."""
    done: dict[int, Item] = {}
    for batch in chunks(sorted(range(len(rows)), key=lambda n: len(rows[n])), size):
        done.update(zip(batch, work([rows[n] for n in batch]), strict=True))
    return [done[n] for n in range(len(rows))]


def size_of(examples: Iterable[Example]) -> int:
    return sum(len(example.tokens) for example in examples)


def within_budget(learner: Learner, trios: Iterable[Trio], budget: int) -> list[list[Example]]:
    taken: list[list[Example]] = []
    tokens = 0
    for trio in trios:
        examples = [learner.encode(row) for row in trio]
        if tokens + size_of(examples) > budget:
            if not taken:
                raise UsageError(f"Not one trio fits in {budget:,} tokens. Raise --tokens.")
            return taken
        taken.append(examples)
        tokens += size_of(examples)
    raise UsageError(
        f"Apart from those that are held out, the rows have only {tokens:,} tokens. "
        f"Give more rows, or lower --tokens from {budget:,}."
    )


def steps_of(trios: list[list[Example]], seed: int, scatter: bool) -> list[list[Example]]:
    """With `scatter`, the steps have the same rows in all, but never two members of a trio."""
    rng = random.Random(seed)
    if scatter:
        # Sorting all the rows by length would bring the members together again.
        shuffled = [rng.sample(trio, len(trio)) for trio in trios]
        piles = [[row for trio in shuffled for row in trio[n : n + 1]] for n in range(3)]
        by_length = [sorted(pile, key=lambda row: len(row.tokens)) for pile in piles]
        steps = [step for pile in by_length for step in chunks(pile, 3 * TRIOS_IN_A_STEP)]
    else:
        fours = chunks(sorted(trios, key=size_of), TRIOS_IN_A_STEP)
        steps = [[row for trio in four for row in trio] for four in fours]
    rng.shuffle(steps)
    return steps


def train(learner: Learner, steps: list[list[Example]]) -> None:
    """AdamW, with a rate that rises and then falls in straight lines, and clipped gradients."""
    weights = [weight for weight in learner.model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, LEARNING_RATE, fused=True)
    rising, falling = WARM_UP * len(steps), (1 - WARM_UP) * len(steps)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min((done + 1) / rising, (len(steps) - done) / falling)
    )
    for step in tqdm(steps, "Training", unit="step", mininterval=10, leave=False):
        learner.loss(step).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
