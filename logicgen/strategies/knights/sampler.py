"""Knights and knaves: each person makes one claim about others, and one solution fits them all."""

import functools
import string
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import UsageError
from ...files import TEMPLATES
from ...logic.batch import lists, starts_of
from ...logic.formulas.filling import Texts, fill, frame_of, texts_of
from ...logic.puzzles.constraints import new_solver
from ...logic.puzzles.solve import Constraints
from ...puzzle import Puzzles
from ...rng import Seeds
from ...rows.row_type import Column
from ...settings import Range, option
from ..citations import LOGICGEN, XIE
from ..interface import Candidates, Strategy, each_tier, screen_by_tier
from .checks import check_knights, read_claims
from .claims import MOST_WIDTH, Claim, lopsided_percent, menu, question
from .draw import Claims, Islands, Table, draw, new_islands, solve_each

_MOST_PEOPLE = 64
_NAMES = 156
_DEFAULT_WIDTHS = {3: 2, 6: 3, 12: 5, 24: 7}
"""The width from each number of people on."""
_WORK_A_MENTION, _MENTIONS_A_DOUBLING, _MOST_DOUBLINGS = 10, 28, 13
"""Roughly what a draw and its search cost, and how that grows."""

_SOLVED: OrderedDict[object, tuple[int, Any]] = OrderedDict()
"""By options and seed, the decisions and the knights of the latest puzzles with many people. A
build draws each of its rows twice, and their searches are nearly all of its time."""
_MANY_PEOPLE, _MOST_SOLVED = 16, 1 << 15


@dataclass(frozen=True)
class KnightsOptions:
    people: Range = option(Range(3, 40), "People in a puzzle.", least=3, most=_MOST_PEOPLE)
    width: Range | None = option(
        None,
        "Names in a claim. By default 2, and then 3 from 6 people, 5 from 12 and 7 from 24.",
        least=1,
        most=MOST_WIDTH,
    )


@functools.cache
def _names() -> list[str]:
    """The names in the order of the alphabet, from place 1 on."""
    people = (TEMPLATES / "words" / "people.txt").read_text("utf-8").split()
    return ["", *sorted(people[:_NAMES])]


def _widths(options: KnightsOptions, people: int) -> Range:
    if options.width is None:
        width = max((w for least, w in _DEFAULT_WIDTHS.items() if people >= least), default=0)
        return Range(width, width)
    return Range(options.width.low, min(options.width.high, people - 1))


def _padded(rows: Sequence[Sequence[Any]], filler: Any) -> Table:
    length = max(map(len, rows))
    return np.array([[*row, *[filler] * (length - len(row))] for row in rows], np.int64)


def _frames(texts: Iterable[str]) -> Texts:
    """Formatting keeps each slot, and turns the doubled braces of a set into single ones."""
    slots = [f"{{{slot}}}" for slot in range(MOST_WIDTH + 1)]
    return texts_of([frame_of(text.format(*slots)) for text in texts])


def _filled(frames: Texts, islands: Islands) -> pa.ListArray:
    """For each puzzle, the frames of its claims with its people's names in them."""
    puzzles, people = np.nonzero(islands.names)
    named = islands.names[puzzles[:, None], islands.slots[puzzles, people]]
    firsts, words = np.arange(len(named)) * named.shape[1], texts_of([*map(str.encode, _names())])
    texts = fill(frames, islands.claims[puzzles, people], named.ravel(), firsts, words)
    return lists(starts_of(islands.people), texts)


@functools.lru_cache(maxsize=64)
def _prepared(options: KnightsOptions) -> tuple[Claims, Texts, Texts]:
    """The claims that these options allow, with their formulas and their sentences."""
    sizes = range(options.people.high + 1)
    widths = np.array([_widths(options, people) for people in sizes], np.int64)
    menus = np.zeros((MOST_WIDTH + 1, 3), np.int64)
    percents = np.zeros((len(sizes), MOST_WIDTH + 1), np.int64)
    listed: list[Claim] = []
    for width in range(widths[options.people.low, 0], widths[-1, 1] + 1):
        fair, lopsided = menu(width)
        menus[width] = np.cumsum([len(listed), len(fair), len(lopsided)])
        percents[1:, width] = [lopsided_percent(people, width) for people in sizes[1:]]
        listed += [*fair, *lopsided]
    formulas = [f"{{0}} ↔ {claim.formula}" for claim in listed]
    # These names sort in the order of their slots, which makes each slot the unknown of its number.
    slots = string.ascii_lowercase
    constraints = [Constraints([formula.format(*slots)]).constraints[0] for formula in formulas]
    statements = [[(truth, x, w) for _, truth, x, _, _, w in c.statements] for c in constraints]
    claims = Claims(
        widths,
        percents,
        menus,
        is_sorted=np.array([claim.formula.startswith("#") for claim in listed]),
        odds=np.array([claim.odds for claim in listed]),
        allowed=np.array([constraint.allowed for constraint in constraints], np.int64),
        statements=_padded(statements, (0, 0, 0)),
    )
    sentences = [f'{{0}} says: "{claim.english}."' for claim in listed]
    return claims, _frames(formulas), _frames(sentences)


def _sample(options: KnightsOptions, domains: object, seeds: Seeds) -> Candidates:
    claims, formulas, sentences = _prepared(options)
    settings, most = (options.people, options.width), options.people.high
    islands = new_islands(len(seeds), most, claims.widths[-1, 1])
    draw(islands, claims, seeds, *options.people, _NAMES)
    solver = new_solver(most, most, most * claims.statements.shape[1])

    def unique(places: NDArray[np.integer]) -> NDArray[np.bool_]:
        solve_each(solver, islands, claims, places.astype(np.int64))
        for i in places[islands.is_unique[places] & (islands.people[places] >= _MANY_PEOPLE)]:
            _SOLVED[settings, int(seeds[i])] = islands.decisions[i], islands.knights[i].copy()
            if len(_SOLVED) > _MOST_SOLVED:
                _SOLVED.popitem(last=False)
        return islands.is_unique[places]

    def write() -> dict[str, Any]:
        for i in np.flatnonzero(islands.people >= _MANY_PEOPLE):
            if found := _SOLVED.get((settings, int(seeds[i]))):
                islands.decisions[i], islands.knights[i] = found
        solve_each(solver, islands, claims, np.flatnonzero(islands.decisions == 0))
        names = pa.array(_names()).take(islands.names[islands.knights])
        return {
            "premises": _filled(sentences, islands),
            "question": pa.array(map(question, range(MOST_WIDTH + 1))).take(islands.widths),
            "solution": lists(starts_of(islands.knights.sum(axis=1)), names),
            "decisions": pa.array(islands.decisions),
        }

    mentions = islands.people * islands.widths
    doublings = np.minimum(mentions // _MENTIONS_A_DOUBLING, _MOST_DOUBLINGS)
    work = _WORK_A_MENTION * int((mentions << doublings).sum())
    return Candidates(
        Puzzles(_filled(formulas, islands), write, unique, work),
        tiers=islands.people,
        kept=islands.kept,
        columns={_WIDTH.name: pa.array(islands.widths, _WIDTH.type)},
    )


def _validate(options: KnightsOptions, domains: object) -> None:
    people, width = options.people, options.width
    if width is None:
        return
    if width.low >= people.low or width.high >= people.high:
        least = Range(max(people.low, width.low + 1), max(people.high, width.high + 1))
        raise UsageError(
            f"--width {width} is too wide for --people {people}, since a claim names only other "
            f"people. Pass --people {least}, or a smaller --width."
        )


_WIDTH = Column("width", pa.int32(), "The number of other people that each claim names.")

STRATEGY = Strategy(
    name="knights",
    summary="Knights and knaves, from the classic puzzles to short ones that need a long search.",
    options=KnightsOptions,
    language="puzzles",
    sample=_sample,
    validate=_validate,
    strata=lambda options, pool: each_tier(options.people, labels=[()]),
    patience=30_000,  # At 64 people and width 4, about 1 draw in 1,000 gives a test row.
    screen=screen_by_tier("people"),
    columns=(_WIDTH,),
    read=read_claims,
    check=check_knights,
    truth_words=(("a knave", "knaves"), ("a knight", "knights")),
    sizes=(1_900, 190, 380),
    citations=(LOGICGEN, XIE),
    notes=(
        "Each person makes one claim about others. A knight's claim is true, and a knave's is "
        "false. Claims are drawn at random until exactly one solution fits them, so none is "
        "planted. Everyone is named equally often, and each claim is drawn as often as its denial.",
        "A puzzle's tier is its number of people. Claims of up to three names use and, or and if, "
        "and wider ones count. A wide claim forces little until many people are settled, which "
        "makes the search long. The columns answer and solution give the solution away.",
        "Limitations: a SAT solver finishes these puzzles, so they test only a model that has no "
        "tools. Below 16 people, many claims are true far more often than not, or far less, which "
        "hints at the kind of their speaker.",
    ),
    known_shortcuts=(
        "Local search finds many solutions without proving that they are the only ones. Flipping "
        "a speaker whose claim does not fit, up to 100 times for each person, solves 96% of "
        "puzzles with 16 people and 14% of those with 40. Tabu search solves 48% of the latter. "
        "These figures were measured outside the audit."
    ),
)
