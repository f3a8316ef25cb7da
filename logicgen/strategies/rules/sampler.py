"""The strategy `rules`: its options, and the columns that describe each drawn trio."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from ...errors import UsageError
from ...logic.batch import Ints, lists, starts_of
from ...rng import Seeds
from ...rows.row_type import Column
from ...settings import MOST_PREMISES, Range, option
from ...wording.formulas.domain import Needs
from ...wording.formulas.naming import ANY_NOUN
from ..citations import LOGICGEN
from ..interface import Candidates, Strategy, each_tier, in_listed_order
from ..trios import formulas_of
from .checks import check_rules
from .depth import depths
from .draft import FIRST_PROPERTY, INDIVIDUALS, RELATIONS, SCOPE_SYMBOL, TREES
from .draw import SIDE_RULES, TO_HYPOTHESIS, TO_NOWHERE, Limits, draw_trios, idle_properties
from .menus import Records, all_shapes, menus_for
from .steps import FORMS, KINDS, MISSES, Form, Kind

_SHALLOWEST_QUANTIFIED = 3
"""One step leads from "every baker" to the facts, and each tree takes another."""

COLUMNS = (
    Column(
        "steps",
        pa.list_(pa.string()),
        "The kinds of step in the proof that was drawn for the hypothesis, or for its denial if "
        "the row is contradicted. Empty if it is undetermined.",
    ),
    Column(
        "near_miss",
        pa.string(),
        "For an undetermined row, the sort of flaw that stops each of its would-be proofs. Null "
        "for the others.",
    ),
    Column("hypothesis_form", pa.string(), f"One of {', '.join(FORMS)}."),
)


@dataclass(frozen=True)
class RulesOptions:
    depth: Range = option(Range(2, 8), "Steps on the longest path of a proof.", least=2, most=32)
    distractors: Range = option(
        Range(0, 0), "Irrelevant premises to add to a problem.", least=0, most=MOST_PREMISES
    )
    constructs: tuple[Literal[Kind, Form], ...] = option(
        (*KINDS, *FORMS), "A kind of step or of hypothesis to use. Repeat the flag for more."
    )

    def __post_init__(self) -> None:
        given = in_listed_order(self.constructs, KINDS + FORMS, "--constructs")
        kinds = tuple(each for each in given if each in KINDS) or KINDS
        forms = tuple(each for each in given if each in FORMS) or FORMS[:1]
        object.__setattr__(self, "constructs", kinds + forms)


def _limits(options: RulesOptions) -> Limits:
    depth = options.depth.high
    return Limits(*options.depth, *options.distractors, 10 * depth + 8, 12 * depth + 16)


def _sample(options: RulesOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    limits = _limits(options)
    lines, notes = draw_trios(menus_for(options.constructs), limits, seeds)
    names = [""] * (FIRST_PROPERTY + limits.properties + idle_properties(MOST_PREMISES))
    names[SCOPE_SYMBOL] = ANY_NOUN
    formulas = formulas_of(lines, all_shapes()[0], names)
    # For each row, the upper tree that the sound lower one feeds.
    fed = ((notes["first_fed"][:, None] + np.arange(TREES)) % TREES).ravel()
    tiers = depths(formulas, np.flatnonzero(fed == TO_HYPOTHESIS))
    # A proof that is shorter than the one drawn came about by accident, and has other steps.
    kept = (notes["kept"] > 0) & (tiers >= notes["rounds"])
    return Candidates(formulas, tiers, kept=kept, columns=_columns(notes.repeat(TREES), fed))


def _columns(notes: Records, fed: Ints) -> dict[str, pa.Array]:
    kinds = np.choose(fed, [notes["proof_kinds"], notes["disproof_kinds"], 0])
    used: Ints = kinds[:, None] >> np.arange(len(KINDS)) & 1
    return {
        "steps": lists(starts_of(used.sum(axis=1)), pa.array(KINDS).take(used.nonzero()[1])),
        "near_miss": pa.array(MISSES).take(pa.array(notes["miss"], mask=fed != TO_NOWHERE)),
        "hypothesis_form": pa.array((*KINDS, *FORMS)).take(notes["form"]),
    }


def _validate(options: RulesOptions, vocab_size: int) -> None:
    premises = _limits(options).premises + SIDE_RULES
    if premises + options.distractors.high > MOST_PREMISES:
        raise UsageError(
            f"--depth {options.depth} takes up to {premises} premises, and a problem may "
            f"have {MOST_PREMISES:,}. Pass --distractors {MOST_PREMISES - premises} or less."
        )
    if options.depth.low < _SHALLOWEST_QUANTIFIED and not {*FORMS[:2]} & {*options.constructs}:
        raise UsageError(
            f"A universal or existential hypothesis takes at least {_SHALLOWEST_QUANTIFIED} steps. "
            f"Start --depth at {_SHALLOWEST_QUANTIFIED}, or add --constructs literal."
        )


def _needs(options: RulesOptions) -> Needs:
    relational = {"relation", "inverse_relation", "some"} & set(options.constructs)
    idle = idle_properties(SIDE_RULES + options.distractors.high)
    properties = _limits(options).properties + 1 + idle
    return Needs(INDIVIDUALS, 0, properties, RELATIONS * bool(relational))


STRATEGY = Strategy(
    name="rules",
    summary="First-order rules in English, in trios that differ only in where their proofs lead.",
    options=RulesOptions,
    sample=_sample,
    language="formulas",
    validate=_validate,
    needs=_needs,
    strata=lambda options, pool: each_tier(options.depth, [(0, 0, 1)]),
    members=3,
    columns=COLUMNS,
    check=check_rules,
    sizes=(90_000, 9_000, 9_000),
    citations=(LOGICGEN,),
    notes=(
        "Each trio is made of six random proof trees. Three upper trees lead to the hypothesis, to "
        "its denial and nowhere, and three lower trees feed them, of which one is sound. The rest "
        "fail by a near miss, such as a fact about the wrong individual. The members differ in "
        "which lower tree feeds which upper one. Six side rules at those joints prove nothing.",
        "A trio's tier is the number of steps on the longest path of its entailed member's proof. "
        "The columns verdict, core, proof, countermodel_atoms, steps and near_miss give the label "
        "away.",
        "Limitations: the sentences come from a small grammar, and the proofs need no search.",
    ),
    known_shortcuts=(
        "This is varied data for training, and for finding which check a model skips. It is not "
        "proof against shortcuts: each broken proof fails at one step, so a solver that looks only "
        "at neighbouring steps, or skips a kind of check, can be right on many rows."
    ),
)
