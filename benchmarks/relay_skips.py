"""What a reader scores on `relay` who does everything right but for the checks that it skips.

python benchmarks/relay_skips.py [TRIOS [TIER...]]

It tries each reading of what it skipped, and picks the commonest verdict, or one of the commonest.
The figures are expected accuracies over the trios that the sampler draws. Chance is 33.3%.
"""

import dataclasses
import itertools
import statistics
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from logicgen.rng import seeds_at
from logicgen.settings import Range
from logicgen.strategies.rules.courses import INDIVIDUALS, LANES, RELATIONS
from logicgen.strategies.rules.relay import STRATEGY, RelayOptions
from logicgen.strategies.rules.relay_probes import GUESSERS, IGNORERS, Floats, first_lanes, passed
from logicgen.strategies.rules.relay_reader import Layer, Reading, read_row

TIERS = (4, 6, 8, 9, 12, 16, 32, 64)
POOLED_FROM = 6
"""Lower checks are alike, and the best of dozens of noisy means would be too high."""
FIRST_TIER, MOST_FOR_ONE_SKIP, MOST_WHEN_BLIND = 8, 0.70, 0.36
BLIND = IGNORERS | dict(itertools.islice(GUESSERS.items(), 3))
ONE_IF = 'one "if"'
"""It has no bound: half of the time, its two mistakes undo each other."""
STATES = np.eye(INDIVIDUALS * LANES).reshape(-1, INDIVIDUALS, LANES)


def drawn(tier: int, trios: int) -> Iterator[Reading]:
    for first in range(0, trios, 100):
        seeds = seeds_at(tier, np.arange(first, min(first + 100, trios)))
        batch = STRATEGY.sample(RelayOptions(Range(tier, tier)), 0, seeds).batch
        named = dataclasses.replace(batch, names=[f"s{n}" for n in range(len(batch.names))])
        for start, end in list(itertools.pairwise(named.problem_starts))[::LANES]:
            *premises, hypothesis = named.text[start:end].to_pylist()
            yield read_row(premises, hypothesis)


def misreadings(layers: list[Layer], place: int) -> Iterator[tuple[str, list[list[Layer]]]]:
    """Each check of a layer, with what one who skips it could have in place of the true layers."""
    layer = layers[place]
    siblings = [each._replace(sign=-each.sign) for each in layers[place : place + 2]]
    yield "one sign", [siblings[:1]]
    if len(siblings) > 1:
        yield ONE_IF, [siblings]
    if len(layer.links[0].individuals) < INDIVIDUALS:
        turned = ([k._replace(to=(k.to + by) % LANES) for k in layer.links] for by in (1, 2))
        yield "one guard", [[layer._replace(links=links)] for links in turned]
    elif layer.relation is not None:
        yield "one direction", [[layer._replace(backwards=not layer.backwards)]]
        hops = [n for n, each in enumerate(layers) if each.relation is not None]
        at = hops.index(place)
        # The reader knows that neighbouring hops never take the same relation.
        others = set(range(RELATIONS)) - {layers[n].relation for n in hops[max(at - 1, 0) : at + 2]}
        yield "one relation", [[layer._replace(relation=n)] for n in others]


def accuracy(votes: Floats, truth: Floats) -> float:
    """The verdict's lane is the one in which `truth` has its 1."""
    return float(truth[votes == votes.max()].mean())


def scores_of(reading: Reading) -> Iterator[tuple[tuple[str, int], float]]:
    """For each check, numbered from the top, and for each kind of check as a whole."""
    layers, numbers = reading.layers, Counter[str]()
    below = [first_lanes(reading)]
    for layer in layers:
        below.append(passed(reading, layer, below[-1]))
    # For each level, from its states to the subject's last lane.
    truth, ends = below[-1][0], {len(layers): STATES[:, 0]}
    for place in reversed(range(len(layers))):
        ends[place] = (
            passed(reading, layers[place], STATES).reshape(len(STATES), -1) @ ends[place + 1]
        )
        for check, options in misreadings(layers, place):
            votes = truth.copy()
            for option in options:
                ways = below[place]
                for layer in option:
                    ways = passed(reading, layer, ways)
                votes += ways.ravel() @ ends[place + len(option)]
            numbers[check] = min(numbers[check] + 1, POOLED_FROM)
            yield (check, numbers[check]), accuracy(votes, truth)
    for name, vote in BLIND.items():
        yield (name, 0), accuracy(vote(reading), truth)


def measure(tier: int, trios: int) -> dict[str, float]:
    """Of single checks, the one whose loss does the least harm."""
    scores: dict[tuple[str, int], list[float]] = {}
    for reading in drawn(tier, trios):
        for check, score in scores_of(reading):
            scores.setdefault(check, []).append(score)
    worst: dict[str, float] = {}
    for (name, _), each in sorted(scores.items()):
        worst[name] = max(worst.get(name, 0), statistics.fmean(each))
    return worst


def main(trios: int, tiers: Sequence[int]) -> None:
    missed = False
    for tier in tiers:
        for name, score in measure(tier, trios).items():
            print(f"tier {tier:2}  {score:.1%}  {name}", flush=True)
            most = MOST_WHEN_BLIND if name in BLIND else MOST_FOR_ONE_SKIP
            missed |= score > most and tier >= FIRST_TIER and name != ONE_IF
    if missed:
        sys.exit(f"From tier {FIRST_TIER}, a score is above its bound.")


if __name__ == "__main__":
    if not all(word.isdigit() for word in sys.argv[1:]):
        sys.exit(__doc__)
    count, *chosen = map(int, sys.argv[1:] or ["6000"])
    main(count, chosen or TIERS)
