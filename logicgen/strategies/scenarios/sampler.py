"""The strategy `scenarios`: its options, and the turns in which it takes rules, tiers and pools."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import UsageError
from ...logic.keys import POOLS
from ...logic.scenarios import Scenario, Scenarios
from ...rng import Random, Seeds
from ...rows.entailment import NEEDED_RULES
from ...settings import Range, option
from ...wording.formulas.theory import MOST_RULES, Theory
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, Stratum
from .checks import check_trio
from .draw import drawer_for
from .review import reviewed

_DEEPEST_BY_DEFAULT = 4
_TURNS_TRIED, _ENOUGH_TRIOS, _ENOUGH_ARGUMENTS = 40, 8, 3
"""A tier is used by default if a trial gives so many trios, from so many sets of rules."""


@dataclass(frozen=True)
class Options:
    needed: Range | None = option(
        None,
        "Rules that a verdict needs. By default, from 1 to as many as the theory allows, up to 4.",
        least=1,
        most=12,
    )
    context: int | None = option(
        None, "Rules to show in each row, the needed ones among them. By default, all.", least=1
    )

    @property
    def tiers(self) -> range:
        low, high = self.needed or (1, 1)
        return range(low, high + 1)


@dataclass(frozen=True)
class _PooledStratum(Stratum):
    pool: int = 0


def _strata(options: Options, pool: str) -> list[Stratum]:
    """Lower tiers get more rows, since a theory has more short arguments than long ones."""
    shares = enumerate(reversed(options.tiers), 1)
    strata = [_PooledStratum((0, 0, 1), tier, None, n, POOLS.index(pool)) for n, tier in shares]
    return list(reversed(strata))


def _turn(options: Options, seed: int) -> tuple[int, int, int]:
    """The pool and the tier of a seed, and a number that counts the seeds of both."""
    rest, pool = divmod(seed, len(POOLS))
    turn, place = divmod(rest, len(options.tiers))
    return pool, options.tiers[place], turn


def _screen(
    options: Options, seeds: Seeds, strata: Sequence[Stratum]
) -> tuple[NDArray[np.bool_], int]:
    wanted = {(each.pool, each.tier) for each in strata if isinstance(each, _PooledStratum)}
    return np.array([_turn(options, seed)[:2] in wanted for seed in seeds.tolist()]), 0


@functools.lru_cache(maxsize=32)
def _order(theory: Theory, tier: int) -> list[int]:
    """Each tier takes the rules in an order of its own, so that few rows cover many rules."""
    places = [place for place, rule in enumerate(theory.rules) if not rule.is_redundant] or [0]
    return Random(tier).sample(places, len(places))


# A build draws each trio twice: once to choose it, and once to write it.
@functools.lru_cache(maxsize=1 << 13)
def _draw(options: Options, theory: Theory, seed: int) -> list[Scenario]:
    pool, tier, turn = _turn(options, seed)
    rule = (order := _order(theory, tier))[turn % len(order)]
    return drawer_for(theory).trio(Random(seed), rule, tier, pool, options.context or MOST_RULES)


def _sample(options: Options, theory: Theory, seeds: Seeds) -> Candidates:
    trios = [_draw(options, theory, seed) for seed in seeds.tolist()]
    members = [trio[place] if trio else None for trio in trios for place in range(3)]
    names = [each and [theory.rules[rule].name for rule in each.needed] for each in members]
    return Candidates(
        Scenarios(members),
        tiers=np.array([_turn(options, seed)[1] for seed in seeds.tolist()]),
        kept=np.array(list(map(bool, trios))),
        columns={NEEDED_RULES.name: pa.array(names, NEEDED_RULES.type)},
    )


def _trial(options: Options, theory: Theory, tier: int, turns: int) -> Iterator[tuple[int, ...]]:
    """The rules needed by each trio that some fixed draws give at a tier."""
    only = replace(options, needed=Range(tier, tier))
    trios = (_draw(only, theory, turn * len(POOLS)) for turn in range(turns))
    return (tuple(trio[0].needed) for trio in trios if trio)


@functools.lru_cache(maxsize=8)
def _fitted(options: Options, theory: Theory) -> Options:
    """The options with the default tiers filled in. A tier that is out of reach is refused."""
    context, tries = options.context or MOST_RULES, max(_TURNS_TRIED, len(theory.rules))
    if options.tiers[-1] > context:
        raise UsageError(
            f"--context {context} shows fewer rules than --needed {options.needed} asks for. Raise "
            "the one or lower the other."
        )
    for tier in options.tiers:
        if not any(_trial(options, theory, tier, tries)):
            raise UsageError(
                f"No scenario was found that needs just {tier} of the theory's {len(theory.rules)} "
                "rules. Change --needed, add rules that share predicates, or list more [names]."
            )
    if options.needed:
        return options
    deepest = 1
    for tier in range(2, min(_DEEPEST_BY_DEFAULT, context) + 1):
        found = list(itertools.islice(_trial(options, theory, tier, _TURNS_TRIED), _ENOUGH_TRIOS))
        if len(found) < _ENOUGH_TRIOS or len(set(found)) < _ENOUGH_ARGUMENTS:
            break
        deepest = tier
    return replace(options, needed=Range(1, deepest))


STRATEGY = Strategy(
    name="scenarios",
    summary="Cases put to the rules of a --theory file, in trios that differ in a fact or two.",
    options=Options,
    language="formulas",
    review=reviewed,
    fitted=_fitted,
    sample=_sample,
    in_turn=True,
    strata=_strata,
    screen=_screen,
    members=3,
    columns=(NEEDED_RULES,),
    check=check_trio,
    sizes=(900, 150, 600),
    compiled=False,
    citations=(LOGICGEN,),
    notes=(
        "Each row shows the rules, and then the facts of one case. The members of a trio have the "
        "same rules, and differ in at most two facts. Where the rules can both prove and disprove "
        "a hypothesis, all three ask about it. Otherwise the hypotheses differ too.",
        "A trio's tier is the number of rules that its entailed member needs, and its contradicted "
        "member needs as many. Those rules settle the case, and without any one of them all the "
        "other rules together do not. The columns verdict, core, proof, countermodel_atoms and "
        "needed_rules give the label away.",
    ),
    known_shortcuts=(
        "If the rules can only ever prove a statement, and never its negation, a hypothesis about "
        "it rules out one verdict. The audit measures how much that gives away for one theory."
    ),
)
