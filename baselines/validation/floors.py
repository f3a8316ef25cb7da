"""What `validate` expects of each model.

The floors follow from what the training rows are like, so a plugin's data gets fair ones too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Self

import pyarrow.compute as pc

from logicgen.dataset.manifest_recipe import stored_recipe
from logicgen.dataset.reader import Dataset
from logicgen.strategies.registry import load_strategy

from ..data import read_rows, splits_of


@dataclass(frozen=True)
class Expectation:
    reason: str
    floors: Mapping[str, float] = field(default_factory=dict)
    """The least score of each model. A model that is not listed only has to match chance."""
    ceiling: float | None = None
    telling_floor: float = 0.7
    """A model with a lower floor must also find a planted tell, to show that it can learn.

    An order model that has learned nothing comes close to 0.7 by counting the premises.
    """


@dataclass(frozen=True)
class TrainingRows:
    """What the floors of entailment rows depend on."""

    count: int
    premises: float
    """The mean number in a row."""
    vocabulary: int
    formulas: bool
    paired: bool
    tiered: bool

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        manifest, splits = dataset.manifest, splits_of(dataset, "train")
        sample = read_rows(dataset, splits, ["premises", "pair", "tier"], 2_000)
        common = {name for name in sample.column_names if sample[name].null_count < len(sample) / 2}
        return cls(
            count=sum(manifest.splits[split].rows for split in splits),
            premises=pc.mean(pc.list_value_length(sample["premises"])).as_py(),
            vocabulary=len(manifest.vocabulary),
            formulas=manifest.language == "formulas",
            paired="pair" in common,
            tiered="tier" in common,
        )


_FEW = Expectation("With so few training rows, no more than chance is expected.")
_PAIRS = Expectation("Pairs resist local statistics, so chance is expected.", ceiling=0.65)
_FORMULAS = Expectation("These models were made for clauses, so only chance is required.")
_HARD = Expectation(
    "The problems are harder than the paper's, so only order must beat chance.", {"order": 0.55}
)
_FULL = "The problems are no larger than the paper's, so the full floors apply."

# The first line that fits the rows applies. If none does, the profile's full floors apply.
_TABLE: list[tuple[Callable[[TrainingRows], bool], Expectation]] = [
    (lambda rows: rows.count < 20_000, _FEW),
    (lambda rows: rows.paired, _PAIRS),
    (lambda rows: rows.formulas, _FORMULAS),
    (lambda rows: rows.tiered or rows.premises > 7 or rows.vocabulary > 25, _HARD),
]
_FULL_FLOORS = {
    "quick": Expectation(_FULL, {"order": 0.88, "joint": 0.70, "pretrained": 0.88}),
    "paper": Expectation(_FULL, {"order": 0.88, "joint": 0.90}),
}


def entailment_floors(rows: TrainingRows, profile: str) -> Expectation:
    return next((expected for fits, expected in _TABLE if fits(rows)), _FULL_FLOORS[profile])


def relation_floors(dataset: Dataset) -> Expectation:
    """The strategy's own floors, or else a quarter of the way from the majority score to 100%."""
    (part,) = stored_recipe(dataset.manifest).parts
    train = dataset.manifest.splits[splits_of(dataset, "train")[0]]
    majority = max(train.counts["label"].values()) / train.rows
    quarter = majority + (1 - majority) / 4
    floors_for = getattr(load_strategy(part.strategy), "floors", None)
    if floors := floors_for and floors_for(part.options):
        reason = "The strategy sets the floors for these settings."
    elif train.rows >= 3_000:
        reason = "It is enough to get a quarter of the way from the majority score to 100%."
        floors = {"ntn": quarter, "nn": quarter}
    else:
        reason, floors = _FEW.reason, {}
    return Expectation(reason, floors, telling_floor=quarter)
