"""What `rp` and `lp` share: their options, and the way from a drawn theory to a candidate.

A method draws over atoms 1 to n, in the layout of `depth.py`. Only a problem that somebody
wants is then given atoms of the vocabulary and shuffled.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UsageError
from ...jit import jit, jit_inner
from ...logic.batch import Batch, Ints, starts_of, with_room
from ...rng import Generator, Seeds, below, between, draw_atoms, shuffle
from ...settings import MOST_ATOMS, MOST_PREMISES, Range, option
from ..citations import ARIYANI, ZHANG
from ..interface import Candidates, Strategy, Stratum, each_tier, half_and_half, require_atoms
from .checks import check_horn
from .depth import HEAD, NEVER, TRUE, Scratch, chain_forward, fail_depth, scratch_for

DROPPED = -1
_WIDTH = HEAD + 1
_DEEPEST = 100


@dataclass(frozen=True)
class HornOptions:
    atoms: Range = option(Range(5, 30), "Atoms that a problem may use.", least=1, most=MOST_ATOMS)
    depth: Range | None = option(
        None, "Depths of reasoning, which get equal shares of the rows.", least=0, most=_DEEPEST
    )
    premises: Range | None = option(
        None, "Facts and rules in a problem, in all.", least=1, most=MOST_PREMISES
    )

    def __post_init__(self) -> None:
        if self.depth is None and self.premises is None:
            object.__setattr__(self, "depth", Range(0, 6))


class Job(NamedTuple):
    """The settings of one call of a method, and the room in which it works."""

    ranges: tuple[int, int, int, int]
    """The fewest and most atoms, and the fewest and most premises, which are 0 if left free."""
    wanted: NDArray[np.bool_]
    """By label and tier. The last tier is the cap, and stands for all from there on."""
    rng: Generator
    premises: Ints
    scratch: Scratch
    labels: NDArray[np.int8]
    tiers: Ints
    """For each seed. DROPPED if the draw failed or was not wanted."""
    work: NDArray[np.int64]
    taken: NDArray[np.bool_]
    """For `draw_atoms`. Empty if the problems are only to be measured."""


Method = Callable[[Seeds, Job], tuple[Ints, Ints]]
"""Fills in labels and tiers. Returns the clauses, padded to four literals, and where each
problem's end."""


@jit_inner
def pick(rng: Generator, atoms: Ints, count: int) -> None:
    """Move `count` of the atoms to the front, in random order."""
    for i in range(count):
        j = np.uint32(i + below(rng, len(atoms) - i))
        atoms[i], atoms[j] = atoms[j], atoms[i]


@jit_inner
def put_fact(premises: Ints, row: int, atom: int) -> None:
    premises[row, 0] = premises[row, 1] = premises[row, 2] = TRUE
    premises[row, HEAD] = atom


@jit_inner
def put_rule(rng: Generator, premises: Ints, row: int, head: int, atoms: Ints) -> None:
    """A rule whose body is 1 to 3 of `atoms`, in random order."""
    length = between(rng, 1, min(HEAD, len(atoms)))
    pick(rng, atoms, length)
    put_fact(premises, row, head)
    for place in range(length):
        premises[row, place] = atoms[place]


@jit_inner
def measure(job: Job, i: int, atoms: int, count: int, hypothesis: int) -> bool:
    """Record the label and tier of candidate `i`, if it is wanted. Return whether it is."""
    premises, cap = job.premises[:count], job.wanted.shape[1] - 1
    chain_forward(premises, atoms, job.scratch.rounds)
    job.work[0] += 2 * count
    tier = job.scratch.rounds[hypothesis]
    label = np.int64(tier != NEVER)
    if not label:
        # The search need not go beyond the deepest failure that is wanted.
        while cap >= 0 and not job.wanted[label, cap]:
            cap -= 1
        if cap < 0:
            return False
        cap = min(cap + 1, job.wanted.shape[1] - 1)
        tier, steps = fail_depth(premises, atoms, hypothesis, cap, job.scratch)
        job.work[0] += steps
    if tier < 0 or not job.wanted[label, min(tier, cap)]:
        return False
    job.labels[i], job.tiers[i] = label, min(tier, cap)
    return True


@jit
def add_problem(
    job: Job, clauses: Ints, start: int, atoms: int, count: int, hypothesis: int
) -> Ints:
    """Write the problem from clause `start` on, shuffled and over atoms of the vocabulary."""
    clauses = with_room(clauses, (start + count + 1) * _WIDTH)
    names, order = np.zeros(atoms + 1, np.int32), np.empty(count, np.int32)
    draw_atoms(job.rng, names[1:], job.taken)
    for i in range(count):
        order[i] = i
    shuffle(job.rng, order)
    at = start * _WIDTH
    for row in order:
        for place in range(HEAD):
            clauses[at + place] = -names[job.premises[row, place]]
        clauses[at + HEAD] = names[job.premises[row, HEAD]]
        at += _WIDTH
    clauses[at] = clauses[at + 1] = clauses[at + 2] = 0
    clauses[at + HEAD] = names[hypothesis]
    return clauses


def _job(options: HornOptions, vocab_size: int, seeds: Seeds) -> Job:
    """A job that wants every label and tier."""
    atoms, premises = options.atoms.high, 5 * options.atoms.high + 1
    return Job(
        ranges=(*options.atoms, *(options.premises or (0, 0))),
        wanted=np.ones((2, options.depth.high + 2 if options.depth else 1), np.bool_),
        rng=np.empty(1, np.uint64),
        premises=np.zeros((premises, _WIDTH), np.int32),
        scratch=scratch_for(atoms, premises),
        labels=np.zeros(len(seeds), np.int8),
        tiers=np.full(len(seeds), DROPPED, np.int32),
        work=np.full(1, 4 * len(seeds)),
        taken=np.zeros(vocab_size and vocab_size + 1, np.bool_),
    )


def _sample(method: Method, options: HornOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    job = _job(options, vocab_size, seeds)
    padded, problem_starts = method(seeds, job)
    padded = padded[: problem_starts[-1] * _WIDTH]
    used = padded != 0
    bodies = (used[0::_WIDTH].view(np.int8) + used[1::_WIDTH] + used[2::_WIDTH]).astype(np.int8)
    return Candidates(
        Batch(padded[used], starts_of(bodies + 1), problem_starts),
        tiers=job.tiers if options.depth else None,
        kept=job.tiers != DROPPED,
        cuts=bodies,
    )


def _screen(
    method: Method, options: HornOptions, seeds: Seeds, strata: Sequence[Stratum]
) -> tuple[NDArray[np.bool_], int]:
    if set(strata) == set(_strata(options, "train")):
        # Nearly all would pass, and be drawn a second time.
        return np.ones(len(seeds), np.bool_), 0
    job = _job(options, 0, seeds)
    job.wanted[:] = False
    for stratum in strata:
        job.wanted[stratum.labels[0], stratum.tier or 0] = True
    method(seeds, job)
    return job.tiers != DROPPED, int(job.work[0])


def _strata(options: HornOptions, pool: str) -> Sequence[Stratum]:
    return each_tier(options.depth) if options.depth else half_and_half(options, pool)


@dataclass(frozen=True, kw_only=True)
class Reach:
    """What a method can draw."""

    fewest_atoms: int
    most_premises: Callable[[int], int]
    """The most premises that a problem with so many atoms can have."""
    atoms_for: Callable[[int], int]
    """The fewest atoms with which a hypothesis can be entailed at a given depth."""
    premises_for: Callable[[int], int]
    """The fewest premises for the same. A hypothesis can fail as deep with no more of either."""


def _validate(name: str, reach: Reach, options: HornOptions, vocab_size: int) -> None:
    atoms, depth, premises = options.atoms, options.depth, options.premises
    require_atoms(atoms.high, vocab_size, f"--atoms {atoms}")
    if atoms.low < reach.fewest_atoms:
        raise UsageError(
            f"--atoms {atoms} is too few for {name}, whose problems have at least "
            f"{reach.fewest_atoms} atoms. Start --atoms at {reach.fewest_atoms} or more."
        )
    most = reach.most_premises(atoms.high)
    if premises is None and most > MOST_PREMISES:
        fitting = max(n for n in range(atoms.high) if reach.most_premises(n) <= MOST_PREMISES)
        raise UsageError(
            f"With --atoms {atoms}, {name} draws up to {most:,} premises, and the limit is "
            f"{MOST_PREMISES:,}. Pass --atoms {fitting} or fewer, or set --premises."
        )
    if premises and premises.low > most:
        raise UsageError(
            f"--premises {premises} cannot be met: with --atoms {atoms}, {name} draws at most "
            f"{most:,} facts and rules. Lower --premises or raise --atoms."
        )
    for what, given, needed in (
        ("atoms", atoms, reach.atoms_for),
        ("premises", premises, reach.premises_for),
    ):
        if depth and given and needed(depth.high) > given.high:
            deepest = max(tier for tier in range(depth.high) if needed(tier) <= given.high)
            raise UsageError(
                f"--depth {depth} cannot be reached with --{what} {given}: in {name}, depth "
                f"{depth.high} needs at least {needed(depth.high)} {what}. Raise --{what}, or "
                f"pass --depth {Range(min(depth.low, deepest), deepest)}."
            )


def horn_strategy(name: str, summary: str, method: Method, reach: Reach) -> Strategy:
    return Strategy(
        name=name,
        summary=summary,
        options=HornOptions,
        sample=functools.partial(_sample, method),
        screen=functools.partial(_screen, method),
        longest=lambda _: _WIDTH,
        validate=functools.partial(_validate, name, reach),
        strata=_strata,
        check=check_horn,
        vocab_size=150,
        citations=(ZHANG, ARIYANI),
    )
