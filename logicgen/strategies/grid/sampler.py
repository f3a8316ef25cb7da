"""The options of `grid`, what they can ask for, and the strategy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ...errors import UsageError
from ...puzzle import Puzzle, Puzzles
from ...rng import Random, Seeds
from ...rows.row_type import Column, Row
from ...settings import Range, option
from ...wording.puzzles import Domains, PuzzleWording
from ..adapter import NO_PUZZLE, candidates_of
from ..interface import Candidates, Strategy, each_tier, screen_by_tier
from . import checks
from .clues import MOST_ATTRIBUTES, MOST_ITEMS
from .domain import BUILT_IN, Domain, checked_once, load_domain
from .english import question, write
from .walk import draw_grid

_HIGHEST_FLOOR, _HIGHEST_EXACT = 10_000, 20
_COLUMNS = (
    Column("domain", pa.string(), "The domain that gave the words."),
    Column("attributes", pa.int32(), "The number of attributes that each item of the grid has."),
)


@dataclass(frozen=True)
class Options:
    items: Range = option(
        Range(3, 7), "Houses, seats or runners. This is the tier.", least=3, most=MOST_ITEMS
    )
    attributes: Range = option(
        Range(2, 4),
        "Attributes of each item. 1 is a plain ordering.",
        least=1,
        most=MOST_ATTRIBUTES,
    )
    decisions: Range = option(
        Range(0, 100),
        "Case splits that the search needs. 0 is deduction alone.",
        least=0,
        most=10**5,
    )


def reach(items: int, attributes: int) -> int:
    """Decisions that most walks reach: the fourth root of the number of ways to fill the grid."""
    return min(math.isqrt(math.isqrt(math.factorial(items) ** attributes)), _HIGHEST_FLOOR)


def _validate(options: Options, domains: Domains) -> None:
    items, attributes, decisions = options.items, options.attributes, options.decisions
    if decisions.low > (most := reach(items.low, attributes.low)):
        larger = ", or raise --items or --attributes" * (most < _HIGHEST_FLOOR)
        raise UsageError(
            f"--decisions {decisions} is out of reach at --items {items.low} and --attributes "
            f"{attributes.low}. Start its range at {most} or less{larger}."
        )
    if decisions.low > _HIGHEST_EXACT and decisions.high < (high := decisions.low * 5 // 4):
        raise UsageError(
            f"--decisions {decisions} is too narrow to hit. Pass --decisions "
            f"{decisions.low}-{high}, or a wider range."
        )
    for domain in map(checked_once, domains):
        if len(domain.attributes) < attributes.high:
            raise UsageError(
                f"--attributes {attributes} needs {attributes.high} attributes, but the domain "
                f"{domain.name} has {len(domain.attributes)}. Add some, or lower --attributes."
            )
        for attribute in domain.attributes:
            if len(attribute.values) < items.high:
                raise UsageError(
                    f"--items {items} needs {items.high} values of {attribute.name}, but the "
                    f"domain {domain.name} has {len(attribute.values)}. Add some, or lower --items."
                )


def _draw(rng: Random, options: Options, domains: Sequence[Domain]) -> Puzzle:
    items, attributes = rng.between(*options.items), rng.between(*options.attributes)
    if grid := draw_grid(rng.below(2**64), items, attributes, options.decisions):
        return write(rng, grid, rng.choice(domains), items)
    return NO_PUZZLE


def _work(puzzle: Puzzle, options: Options) -> int:
    """Roughly what a draw costs. There is a search for each clue, and it looks at every clue."""
    decisions = max(puzzle.decisions, options.decisions.low)
    return 100 * max(len(puzzle.formulas), 10) ** 2 * (decisions + 10)


def _sample(options: Options, domains: Domains, seeds: Seeds) -> Candidates:
    checked = list(map(checked_once, domains))
    puzzles = [_draw(Random(seed), options, checked) for seed in seeds.tolist()]
    work = sum(_work(puzzle, options) for puzzle in puzzles)
    return candidates_of(Puzzles.of(puzzles, work), puzzles, _COLUMNS)


def _check(rows: Sequence[Row], wording: PuzzleWording) -> Iterator[str]:
    (row,), domains = rows, wording.of(STRATEGY.name)
    yield from checks.check(row)
    (domain,) = (checked_once(each) for each in domains if each["name"] == row["domain"])
    attributes = checks.Reader(row, domains).attributes
    if row["question"] != question(domain, attributes, row["tier"], row["premise_formulas"]):
        yield "its question is not the one for its attributes and clues"


STRATEGY = Strategy(
    name="grid",
    summary="Logic grids with one solution and no spare clue, from deduction alone to deep search.",
    options=Options,
    language="puzzles",
    sample=_sample,
    validate=_validate,
    strata=lambda options, pool: each_tier(options.items, [()]),
    patience=500,
    screen=screen_by_tier("items"),
    columns=_COLUMNS,
    read=checks.read,
    check=_check,
    domains=BUILT_IN,
    load_domain=load_domain,
    sizes=(4_000, 500, 500),
    compiled=False,
    known_shortcuts="In a grid that deduction alone solves, the converse of each if-then is true.",
    notes=(
        "Each puzzle is a logic grid. Its tier is the number of items, such as houses, and each "
        "item has one value of every attribute. The solution is drawn first, and then clues that "
        "are true of it, until no other solution is left. No clue can be dropped. The question "
        'says what words such as "between" and "either" mean.',
    ),
)
