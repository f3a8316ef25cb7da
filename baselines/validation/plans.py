"""Which models `validate` trains on a dataset, for how long, and what it expects of them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import pyarrow.compute as pc

from logicgen.dataset.manifest_recipe import stored_recipe
from logicgen.dataset.reader import Dataset
from logicgen.strategies.registry import load_strategy

from .. import options
from ..catalog import PAPER_STRATEGY
from ..data import read_rows, splits_of
from ..options import BERT, COMPACT
from .tells import Change, plant_premise, plant_term

# The quick profile reads about as many sentences as the default SAT build has, in up to 5 passes.
_QUICK_SENTENCES = 700_000
_QUICK_EPOCHS = 5
# Fewer steps than this do not find even a planted tell, so a small dataset gets more passes.
_LEAST_STEPS, _QUICK_BATCH = 40, 128
_PRETRAINED = {"objective": "truth-table", "max_rows": 40_000, "max_steps": 1_000}
# The minimum of more premises lies so low that every score sinks to 0, where the margin loss stops.
_MOST_FOR_MARGIN = 64
_SAMPLED_ROWS = 2_000
_FULL_FLOORS = {
    "quick": {"order": 0.88, "joint": 0.70},
    "paper": {"order": 0.88, "joint": 0.90},
}
_ENOUGH_ROWS = 20_000
_ENOUGH_RELATIONS = 3_000
_ABOVE_CHANCE = 0.55
_NEAR_CHANCE = 0.65
# An order model that has learned nothing can come close to this, by counting the premises.
_TELLING_FLOOR = 0.7


@dataclass(frozen=True)
class Run:
    model: str
    flags: dict[str, Any]
    """As `train` takes them."""
    floor: float | None
    """The least accuracy. None asks only that it is not clearly below a blind guess."""
    ceiling: float | None = None
    required: bool = False
    """Whether it fails if it cannot read the rows, because the user set it a floor."""


@dataclass(frozen=True)
class Plan:
    runs: dict[str, Run]
    control: str
    """The run to repeat on shuffled labels."""
    expectation: str
    """Why the default floors are what they are."""
    tell: Change
    telling_floor: float = _TELLING_FLOOR
    """A lower floor does not show that a model can learn, so it must also find the `tell`."""
    pretrained: Run | None = None


def entailment_plan(dataset: Dataset, profile: str, given: dict[str, Any] | None = None) -> Plan:
    """The floors follow from what the rows are like, so that a plugin's data gets fair ones too."""
    splits = splits_of(dataset, "train")
    rows = sum(dataset.manifest.splits[split].rows for split in splits)
    sample = read_rows(dataset, splits, ["premises", "pair", "tier"], _SAMPLED_ROWS)
    sentences = pc.mean(pc.list_value_length(sample["premises"])).as_py() + 1
    paired, tiered = (
        sample[name].is_valid().to_numpy().mean() if name in sample.column_names else 0
        for name in ("pair", "tier")
    )
    flags: dict[str, Any] = {"encoder": BERT}
    if profile == "quick":
        budget = math.ceil(_QUICK_SENTENCES / sentences)
        epochs = min(_QUICK_EPOCHS, max(1, budget // rows))
        flags = {"encoder": COMPACT, "max_rows": budget, "epochs": epochs}
        if epochs * math.ceil(min(rows, budget) / _QUICK_BATCH) < _LEAST_STEPS:
            flags |= {"epochs": _LEAST_STEPS, "max_steps": _LEAST_STEPS, "patience": 0}
    flags |= given or {}

    floors: dict[str, float | None] = dict.fromkeys(_FULL_FLOORS[profile])
    ceiling = None
    if paired > 0.5:
        expectation = "The rows come in pairs that resist local statistics, so chance is expected."
        if rows >= _ENOUGH_ROWS:
            ceiling = _NEAR_CHANCE
    elif dataset.manifest.language == "formulas":
        expectation = "These models were made for clauses, so on formulas only chance is required."
    elif rows < _ENOUGH_ROWS:
        expectation = f"With under {_ENOUGH_ROWS:,} training rows, no more than chance is expected."
    elif tiered > 0.5 or sentences > 8 or len(dataset.manifest.vocabulary) > 25:
        expectation = "The problems are harder than the paper's, so only order must beat chance."
        # On lp, the quick joint encoder learns nothing from so few and such long rows.
        floors["order"] = _ABOVE_CHANCE
    else:
        expectation = "The problems are no larger than the paper's, so the full floors apply."
        floors.update(_FULL_FLOORS[profile])
    runs = {name: Run(name, flags, floor, ceiling) for name, floor in floors.items()}
    if sentences > _MOST_FOR_MARGIN:
        runs["order"] = replace(runs["order"], flags=flags | {"objective": "likelihood"})
    strategies = {part.strategy for name in splits for part in dataset.manifest.splits[name].parts}
    pretrained = None
    if profile == "quick" and strategies == {PAPER_STRATEGY}:
        floor = floors["order"] if floors["joint"] else None
        pretrained = Run("order", {"encoder": options.SMALL_BERT, **_PRETRAINED}, floor)
    return Plan(runs, "order", expectation, plant_premise, pretrained=pretrained)


def relation_plan(dataset: Dataset, profile: str, given: dict[str, Any] | None = None) -> Plan:
    """Both profiles train the paper's models in full, which takes about a minute."""
    manifest = dataset.manifest
    floors: dict[str, float | None] = {"ntn": None, "nn": None}
    (part,) = stored_recipe(manifest).parts
    train = manifest.splits[splits_of(dataset, "train")[0]]
    majority = max(train.counts["label"].values()) / train.rows
    beyond_majority = majority + (1 - majority) / 4
    floors_for = getattr(load_strategy(part.strategy), "floors", None)
    if declared := floors_for and floors_for(part.options):
        floors.update(declared)
        expectation = "The settings are the paper's, so the full floors apply."
    elif train.rows >= _ENOUGH_RELATIONS:
        floors = dict.fromkeys(floors, beyond_majority)
        expectation = (
            "The settings are not the paper's, so it is enough to get a quarter of the way from "
            "the majority score to 100%."
        )
    else:
        expectation = (
            f"With under {_ENOUGH_RELATIONS:,} training rows, no more than chance is expected."
        )
    runs = {name: Run(name, given or {}, floor) for name, floor in floors.items()}
    sample = read_rows(dataset, splits_of(dataset, "train"), ["left", "right"], _SAMPLED_ROWS)
    return Plan(runs, "nn", expectation, plant_term(sample), beyond_majority)
