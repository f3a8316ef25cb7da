"""The models and experiments by name. Each is imported only when it is used."""

import importlib
from typing import Any, NamedTuple

from logicgen.errors import require_extra

from . import options


class Trainable(NamedTuple):
    row_type: str
    location: str
    """Where its subclass of `Model` is, as `resolve` takes it."""
    options: type
    """A frozen dataclass from a module that imports no torch. Its fields become flags."""


# The first model of a row type is its default.
MODELS = {
    "order": Trainable("entailment", "models.order:Order", options.OrderOptions),
    "joint-premise-order": Trainable(
        "entailment", "models.order:JointPremiseOrder", options.JointPremiseOptions
    ),
    "bi-encoder": Trainable("entailment", "models.logit:BiEncoder", options.PooledOptions),
    "joint": Trainable("entailment", "models.logit:Joint", options.EncoderOptions),
    "ntn": Trainable("relation", "models.relation:NTN", options.ComparisonOptions),
    "nn": Trainable("relation", "models.relation:NN", options.ComparisonOptions),
}

REFERENCES = ("exact", "hashed")

# Each function takes the name and a `Workspace`, and returns a report whose "text" is Markdown.
EXPERIMENTS = {
    "table1": "experiments.ariyani.tables:reproduce_table",
    "table2": "experiments.ariyani.tables:reproduce_table",
    "table3": "experiments.ariyani.tables:reproduce_table",
    "table4": "experiments.ariyani.tables:reproduce_table",
    "figure1": "experiments.ariyani.figure1:reproduce_figure",
    "natlog": "experiments.bowman:reproduce_natlog",
    "wordnet": "experiments.bowman:reproduce_wordnet",
}


def require_torch(purpose: str) -> None:
    require_extra("baselines", purpose, "torch", "transformers", "safetensors")


def resolve(location: str) -> Any:
    """The object at "module:name" in this package."""
    module, name = location.split(":")
    return getattr(importlib.import_module(f".{module}", __package__), name)
