"""The eight inference patterns of Ariyani et al. (2024), section 5.1.

Read literally, the three fallacies sometimes give an entailed problem, as when x ∨ x is
strengthened to x. The solver labels every draw, and those have no stratum, so they are dropped.
"""

import math
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ...rng import Random
from ...settings import option
from ..adapter import Problem, from_function
from ..citations import ARIYANI
from ..interface import Stratum, in_listed_order, require_atoms
from .checks import check_pattern

Entailed = Literal["weakening", "resolution", "contradiction", "tautology", "modus_ponens"]
Name = Literal[Entailed, "strengthening", "abduction", "random"]
_NAMES: tuple[Name, ...] = typing.get_args(Name)

Clause = list[int]
Drawn = tuple[list[Clause], Clause]


@dataclass(frozen=True)
class PatternOptions:
    pattern: tuple[Name, ...] = option(_NAMES, "An inference pattern. Repeat the flag for more.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "pattern", in_listed_order(self.pattern, _NAMES, "--pattern"))


def _clause(rng: Random, atoms: int, shortest: int, longest: int) -> Clause:
    """As in `sat`: atoms with replacement, each negated with probability ½."""
    draws = [rng.below(2 * atoms) for _ in range(rng.between(shortest, longest))]
    return [draw - atoms + (draw >= atoms) for draw in draws]


def _two_atoms(rng: Random, atoms: int) -> tuple[int, int]:
    first, second = rng.between(1, atoms), rng.between(1, atoms - 1)
    return first, second + (second >= first)


def _weakening(rng: Random, atoms: int) -> Drawn:
    alpha = _clause(rng, atoms, 2, 3)
    gap = rng.below(len(alpha))
    return [alpha[:gap] + alpha[gap + 1 :]], alpha


def _resolution(rng: Random, atoms: int) -> Drawn:
    alpha, beta, x = _clause(rng, atoms, 1, 2), _clause(rng, atoms, 1, 2), rng.between(1, atoms)
    return [[*alpha, x], [*beta, -x]], alpha + beta


def _contradiction(rng: Random, atoms: int) -> Drawn:
    alpha, x = _clause(rng, atoms, 1, 3), rng.between(1, atoms)
    return [[x], [-x]], alpha


def _tautology(rng: Random, atoms: int) -> Drawn:
    alpha, x = _clause(rng, atoms, 1, 3), rng.between(1, atoms)
    return [alpha], [x, -x]


def _modus_ponens(rng: Random, atoms: int) -> Drawn:
    a, b = _two_atoms(rng, atoms)
    return [[-a, b], [a]], [b]


def _strengthening(rng: Random, atoms: int) -> Drawn:
    (beta,), alpha = _weakening(rng, atoms)
    return [alpha], beta


def _abduction(rng: Random, atoms: int) -> Drawn:
    a, b = _two_atoms(rng, atoms)
    return [[-a, b], [b]], [a]


def _random(rng: Random, atoms: int) -> Drawn:
    return [_clause(rng, atoms, 1, 3)], _clause(rng, atoms, 1, 3)


_PATTERNS: dict[str, Callable[[Random, int], Drawn]] = {
    "weakening": _weakening,
    "resolution": _resolution,
    "contradiction": _contradiction,
    "tautology": _tautology,
    "modus_ponens": _modus_ponens,
    "strengthening": _strengthening,
    "abduction": _abduction,
    "random": _random,
}


def _draw(rng: Random, options: PatternOptions, vocab_size: int) -> Problem:
    name = rng.choice(options.pattern)
    return Problem(*_PATTERNS[name](rng, vocab_size), variant=name)


def _strata(options: PatternOptions, pool: str) -> Sequence[Stratum]:
    """Half and half to learn from, if both labels are there. In a test, equal for each pattern."""
    labels = [int(name in typing.get_args(Entailed)) for name in options.pattern]
    counts = labels.count(0), labels.count(1)
    even = pool == "test" or 0 in counts
    return [
        Stratum((label,), variant=name, share=1 if even else math.lcm(*counts) // counts[label])
        for name, label in zip(options.pattern, labels, strict=True)
    ]


STRATEGY = from_function(
    _draw,
    name="patterns",
    summary="Five valid inference patterns and three invalid ones (Ariyani et al. 2024).",
    options=PatternOptions,
    longest=4,
    language="clauses",
    validate=lambda _, vocab_size: require_atoms(2, vocab_size, "patterns"),
    strata=_strata,
    variants=_NAMES,
    check=check_pattern,
    sizes=(30_000, 6_000, 80_000),
    repeats=True,
    citations=(ARIYANI,),
)
