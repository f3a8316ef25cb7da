"""The strategy `arguments`: its options, and the solver's vetting of each drawn trio."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import UsageError
from ...logic.batch import Ints
from ...logic.formulas.batch import Formulas
from ...logic.formulas.certify import DRAW_WORK, decide
from ...logic.formulas.readings import needs_existence
from ...logic.kernel.evidence import VERDICTS
from ...rng import Seeds
from ...rows.row_type import Column
from ...settings import Range, option
from ...wording.formulas.choosing import loses_unless
from ...wording.formulas.domain import Needs
from ...wording.formulas.naming import ANY_ALIAS, ANY_DEALING, ANY_NOUN
from ...wording.formulas.wording import EVERYDAY_DOMAINS
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, Stratum, in_listed_order
from ..trios import MEMBERS, NONE, formulas_of
from .checks import check_arguments
from .draft import ENTAILED, FIRST_PROPERTY, INDIVIDUALS, RELATIONS
from .draw import Limits, Trios, draw_trios
from .edits import EDIT_NAMES
from .menus import all_shapes, menus_for
from .schemas import CONSTRUCTS, THEMES, Construct

_TIER_SHARES = (20, 36, 18, 11, 6, 4, 3, 2)
"""From tier 1. The last stands for all higher tiers."""
_LONGEST_COUNT = 8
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
        Range(0, 12), "Irrelevant premises to add to an argument.", least=0, most=24
    )
    constructs: tuple[Construct, ...] = option(
        CONSTRUCTS, "A construct that arguments may use. Repeat the flag for more."
    )
    counterweights: bool = option(
        True, "Add a few idle premises, so that counts of words tell little of the verdict."
    )

    def __post_init__(self) -> None:
        chosen = in_listed_order(self.constructs, CONSTRUCTS, "--constructs")
        object.__setattr__(self, "constructs", chosen)


def _strata(options: ArgumentsOptions, pool: str = "") -> list[Stratum]:
    return [
        Stratum((0, 0, 1), tier, share=_TIER_SHARES[min(tier, len(_TIER_SHARES)) - 1])
        for tier in range(options.needed.low, options.needed.high + 1)
    ]


def _limits(options: ArgumentsOptions) -> Limits:
    shares = [0] * options.needed.low + [stratum.share for stratum in _strata(options)]
    properties = 2 * options.needed.high + options.distractors.high + 8
    return Limits(np.array(shares, float), *options.distractors, properties, options.counterweights)


def _themed(themes: Ints, construct: Construct) -> NDArray[np.bool_]:
    return np.isin(themes, [n for n, theme in enumerate(THEMES) if theme.construct == construct])


def _without(trios: NDArray[np.integer], fails: Callable[..., Any]) -> NDArray[np.integer]:
    """The trios with no member that fails. The test takes problems and their verdicts."""
    members = (MEMBERS * trios[:, None] + np.arange(MEMBERS)).ravel()
    failed = fails(members, np.tile(np.array(_WANTED, np.int8), len(trios)))
    return trios[~failed.reshape(-1, MEMBERS).any(axis=1)]


def _vet(
    drawn: Trios,
    formulas: Formulas,
    styles: NDArray[np.uint32],
    trios: NDArray[np.integer],
    verdicts: NDArray[np.int8],
) -> NDArray[np.bool_]:
    """Which trios have the intended verdicts, under any reading, and need just their tier."""
    left = trios[(verdicts == _WANTED).all(axis=1)]
    # Without any one of the needed premises, the hypothesis must no longer follow.
    owners, places = drawn.needed[left].nonzero()
    lacking = drawn.lines[left[owners], ENTAILED]
    lacking[np.arange(len(owners)), places, 0] = NONE
    shortened = formulas_of(lacking, formulas.shapes, formulas.names)
    if len(left):
        found = decide(shortened, np.arange(len(owners)), DRAW_WORK, certifiable=False)
        left = np.delete(left, owners[found.labels != 0])
    # Readers disagree on whether "all bakers" says that there is one, so no verdict may turn on it.
    left = _without(left, functools.partial(needs_existence, formulas))
    with_unless = _themed(drawn.themes[left], "unless")
    kept = _without(left[with_unless], functools.partial(loses_unless, formulas, styles=styles))
    return np.isin(trios, np.concatenate([left[~with_unless], kept]))


def _sample(options: ArgumentsOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    limits = _limits(options)
    drawn = draw_trios(menus_for(options.constructs), limits, seeds)
    failed = drawn.themes == NONE
    drawn.lines[failed, :, -1] = _ANY_LINE
    names = [""] * INDIVIDUALS + [ANY_DEALING] * RELATIONS + ["", ANY_NOUN] * limits.properties
    # In an argument about identity, the individuals get names that can be aliases.
    with_identity, symbols = _themed(drawn.themes, "identity"), drawn.lines[..., 1:]
    is_named = (symbols[with_identity] >= 0) & (symbols[with_identity] < INDIVIDUALS)
    symbols[with_identity] += len(names) * is_named
    formulas = formulas_of(drawn.lines, all_shapes()[0], names + [ANY_ALIAS] * INDIVIDUALS)
    styles = drawn.styles[:, None].repeat(MEMBERS, axis=1)[drawn.lines[..., 0] != NONE]
    constructs = pa.array([theme.construct for theme in THEMES])
    return Candidates(
        replace(formulas, survive_existence=True),
        tiers=drawn.needed.sum(axis=1),
        kept=~failed,
        vet=functools.partial(_vet, drawn, formulas, styles),
        styles=styles,
        columns={
            "edit": pa.array(EDIT_NAMES).take(drawn.edits.ravel().clip(0)),
            "construct": constructs.take(drawn.themes.clip(0).repeat(MEMBERS)),
        },
    )


def _validate(options: ArgumentsOptions, vocab_size: int) -> None:
    if options.constructs == ("counts",) and options.needed.high > _LONGEST_COUNT:
        raise UsageError(
            f"An argument with counts may need at most {_LONGEST_COUNT} premises, or it would "
            f"take too long to decide. End --needed at {_LONGEST_COUNT}, or add another construct."
        )


def _needs(options: ArgumentsOptions) -> Needs:
    has_relations = not {"relations", "nested"}.isdisjoint(options.constructs)
    return Needs(INDIVIDUALS, 0, _limits(options).properties, RELATIONS * has_relations)


STRATEGY = Strategy(
    name="arguments",
    summary="Short everyday arguments, in trios that differ by a small edit.",
    options=ArgumentsOptions,
    sample=_sample,
    language="formulas",
    validate=_validate,
    needs=_needs,
    strata=_strata,
    members=3,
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
        "short, so it is a poor test of reasoning. On the default build, trees that count where "
        "the hypothesis's predicates occur score 77%, and graph colours score 91%."
    ),
)
