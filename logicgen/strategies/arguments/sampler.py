"""The strategy `arguments`: its options, and the solver's vetting of each drawn trio."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import UsageError
from ...logic.batch import Ints, starts_of
from ...logic.formulas.batch import Formulas, Layout
from ...logic.formulas.certify import DRAW_WORK, decide
from ...logic.kernel.evidence import VERDICTS
from ...rng import Seeds
from ...rows.row_type import Column
from ...settings import Range, option
from ...wording.formulas.domain import Needs
from ...wording.formulas.naming import ANY_NOUN
from ...wording.formulas.wording import EVERYDAY_DOMAINS
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, Stratum
from .checks import check_arguments
from .draw import ENTAILED, FIRST_PROPERTY, INDIVIDUALS, RELATIONS, Limits, Trios, draw_trios
from .edits import EDIT_NAMES
from .menus import NONE, SLOTS, all_shapes, menus_for
from .schemas import CONSTRUCTS, THEMES, Construct

_TIER_SHARES = (16, 36, 20, 12, 7, 4, 3, 2)
"""From tier 1. The last stands for all higher tiers. Short arguments teach most for their tokens."""
_ANY_LINE = (0, FIRST_PROPERTY, FIRST_PROPERTY + 2, NONE, NONE)
"""The hypothesis of a draw that failed. Shape 0 is a simple rule."""
_WANTED = [VERDICTS.index(each) for each in ("entailed", "contradicted", "undetermined")]

COLUMNS = (
    Column(
        "edit",
        pa.string(),
        f"How the row was made from the entailed member of its trio: {', '.join(EDIT_NAMES)}.",
    ),
    Column(
        "construct", pa.string(), f"What the argument was built around: {', '.join(CONSTRUCTS)}."
    ),
)


@dataclass(frozen=True)
class ArgumentsOptions:
    needed: Range = option(Range(1, 8), "Premises that the valid argument needs.", least=1, most=16)
    distractors: Range = option(
        Range(0, 6), "Irrelevant premises to add to an argument.", least=0, most=24
    )
    constructs: tuple[Construct, ...] = option(
        CONSTRUCTS, "A construct that arguments may use. Repeat the flag for more."
    )

    def __post_init__(self) -> None:
        if not self.constructs:
            raise UsageError(f"--constructs names nothing. Choose from: {', '.join(CONSTRUCTS)}.")
        # The options name the random stream, so their order and repeats must not count.
        chosen = tuple(each for each in CONSTRUCTS if each in self.constructs)
        object.__setattr__(self, "constructs", chosen)


def _strata(options: ArgumentsOptions, pool: str = "") -> list[Stratum]:
    tiers = range(options.needed.low, options.needed.high + 1)
    shares = (_TIER_SHARES[min(tier, len(_TIER_SHARES)) - 1] for tier in tiers)
    return [
        Stratum((0, 0, 1), tier, share=share) for tier, share in zip(tiers, shares, strict=True)
    ]


def _limits(options: ArgumentsOptions) -> Limits:
    shares = [0] * options.needed.low + [stratum.share for stratum in _strata(options)]
    properties = 2 * (options.needed.high + options.distractors.high) + 2
    return Limits(np.array(shares, float), *options.distractors, properties)


def _formulas(lines: Ints, names: list[str]) -> Formulas:
    """The problems whose lines these are, by problem and place."""
    is_used = lines[:, :, 0] != NONE
    used = lines[is_used]
    is_filled = used[:, 1:] != NONE
    layout = Layout(
        shapes=used[:, 0].copy(),
        symbols=used[:, 1:][is_filled],
        symbol_starts=starts_of(is_filled.sum(axis=1)),
        problem_starts=starts_of(is_used.sum(axis=1)),
    )
    return Formulas(all_shapes()[0], layout, names)


def _members(trios: NDArray[np.integer]) -> NDArray[np.integer]:
    return (3 * trios[:, None] + np.arange(3)).ravel()


def _vetted(drawn: Trios, formulas: Formulas) -> NDArray[np.integer]:
    """The trios that have the intended verdicts, and whose valid member needs just its tier."""
    left = np.flatnonzero(drawn.themes != NONE)
    # Most failures are edits that break nothing, so the last member goes first.
    for member in reversed(range(3)):
        left = left[decide(formulas, 3 * left + member, DRAW_WORK).verdicts == _WANTED[member]]
    owners, places = drawn.needed[left].nonzero()
    if not len(owners):
        return left
    lacking = drawn.lines[left[owners], ENTAILED]
    lacking[np.arange(len(owners)), places, 0] = NONE
    found = decide(_formulas(lacking, list(formulas.names)), np.arange(len(owners)), DRAW_WORK)
    left = np.delete(left, owners[found.labels != 0])
    return left


def _sample(options: ArgumentsOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    limits = _limits(options)
    drawn = draw_trios(menus_for(options.constructs), limits, seeds)
    failed = drawn.themes == NONE
    drawn.lines[failed, :, :, 0] = NONE
    drawn.lines[failed, :, -1] = _ANY_LINE
    lines = drawn.lines.reshape(3 * len(seeds), -1, 1 + SLOTS)
    formulas = _formulas(lines, [""] * FIRST_PROPERTY + ["", ANY_NOUN] * limits.properties)
    kept = np.zeros(len(seeds), np.bool_)
    kept[_vetted(drawn, formulas)] = True
    constructs = pa.array([theme.construct for theme in THEMES])
    return Candidates(
        formulas,
        tiers=drawn.needed.sum(axis=1),
        kept=kept,
        styles=drawn.styles.repeat(3, axis=0)[lines[:, :, 0] != NONE],
        columns={
            "edit": pa.array(EDIT_NAMES).take(drawn.edits.ravel().clip(0)),
            "construct": constructs.take(drawn.themes.clip(0).repeat(3)),
        },
    )


STRATEGY = Strategy(
    name="arguments",
    summary="Short everyday arguments, in trios that differ by a small edit.",
    options=ArgumentsOptions,
    sample=_sample,
    longest=lambda options: SLOTS,
    language="formulas",
    needs=lambda options: Needs(INDIVIDUALS, 0, _limits(options).properties, RELATIONS),
    strata=_strata,
    trios=True,
    pooled_by_predicates=True,
    columns=COLUMNS,
    check=check_arguments,
    templates="everyday",
    domains=EVERYDAY_DOMAINS,
    sizes=(300_000, 9_000, 9_000),
    citations=(LOGICGEN,),
    notes=(
        "Each trio starts from a valid argument, which is grown backwards from its hypothesis and "
        "given a few idle premises. One small edit contradicts the hypothesis. Another, such as a "
        'converse or "some" for "all", leaves it undetermined.',
        "A trio's tier is the number of premises that its entailed member needs. Low tiers have "
        "more rows than high ones. The columns verdict, core, proof, countermodel_atoms and edit "
        "give the label away.",
        "Limitations: the sentences come from a grammar, and their words are drawn at random, so "
        "they are often untrue of the world. Short arguments have few logical forms, so many test "
        "rows are training rows in other words.",
    ),
    known_shortcuts=(
        "This is data for training, and for finding which fallacy a model commits. Its proofs are "
        "short, so a solver that looks only at the premises next to the hypothesis is right on "
        "many rows."
    ),
)
