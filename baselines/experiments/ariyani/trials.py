"""One training run of an experiment of Ariyani et al., at the size that the profile sets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from logicgen.dataset.reader import Dataset
from logicgen.recipe import make_recipe

from ...evaluation import evaluate
from ...options import BERT, COMPACT, COMPACTS
from ...training.checkpoint import Checkpoint
from ...training.train import train
from ...workspace import Workspace

TESTS = {"SAT": "test", "RP": "test_rp", "LP": "test_lp"}

# The words are part of each run's name, so that results on other words are never reused.
_WORDS = {"vocabulary": "neutral"}
# The quick profile trains on this share of a recipe's rows.
QUICK_SHARE = 0.6
QUICK_SIZES = {"validation": 4_000, "test": 4_000}
# A pretrained encoder manages some tens of rows a second on a CPU.
QUICK_PRETRAINED = {"max_rows": 5_000, "epochs": 1}
_ROWS_A_STEP, _HELD_OUT_A_STEP = 128, 32


@dataclass(frozen=True)
class Trial:
    """A model that trains on `recipe` and is tested on `paper`. Both are built with `data`."""

    model: str
    flags: dict[str, Any] = field(default_factory=dict)
    recipe: str = "paper"
    data: dict[str, Any] = field(default_factory=dict)
    first: str | None = None
    """A recipe to train on beforehand, for five epochs."""

    @property
    def name(self) -> str:
        settings = (f"{key} {value}" for key, value in (self.flags | self.data | _WORDS).items())
        after = [f"after {self.first}"] if self.first else []
        return ", ".join([self.model, *settings, f"on {self.recipe}", *after])


def default_encoder(workspace: Workspace) -> str:
    return workspace.encoder or (COMPACT if workspace.profile == "quick" else BERT)


def results(
    workspace: Workspace, trial: Trial, splits: Sequence[str], threshold: float | None = None
) -> dict[str, Any]:
    """The figures of `evaluate`, by split."""

    def compute() -> dict[str, Any]:
        checkpoint, tests = _train(workspace, trial), _dataset(workspace, "paper", trial.data)
        shown = workspace.progress
        result = evaluate(checkpoint, tests, splits=splits, threshold=threshold, progress=shown)
        return result.splits

    fixed = "" if threshold is None else f" at threshold {threshold}"
    return workspace.cached(f"{trial.name}, for {' '.join(splits)}{fixed}", compute)


def _train(workspace: Workspace, trial: Trial, **schedule: Any) -> Checkpoint:
    flags: dict[str, Any] = {"encoder": default_encoder(workspace), **trial.flags}
    flags["max_steps"] = workspace.max_steps
    if workspace.profile == "quick":
        flags |= {"epochs": 1} if flags["encoder"] in COMPACTS else QUICK_PRETRAINED
    name = trial.name + (", as first stage" if schedule else "")
    if trial.first:
        stage = replace(trial, recipe=trial.first, first=None)
        flags["init"] = _train(workspace, stage, epochs=5, patience=0)
    return train(
        _dataset(workspace, trial.recipe, trial.data),
        model=trial.model,
        out=workspace.run_path(name),
        progress=workspace.progress,
        **flags | schedule,
    )


def _dataset(workspace: Workspace, recipe: str, flags: dict[str, Any]) -> Dataset:
    sizes = {}
    rows = sum(part.size for part in make_recipe(recipe).splits["train"])
    if workspace.profile == "quick":
        rows = round(rows * QUICK_SHARE)
        sizes = {"train": rows, **QUICK_SIZES}
    if steps := workspace.max_steps:
        # Building and scoring whole splits would take far longer than the few steps.
        held_out = min(_HELD_OUT_A_STEP * steps, QUICK_SIZES["test"])
        sizes = {"train": min(_ROWS_A_STEP * steps, rows), "validation": held_out, "test": held_out}
    return workspace.dataset(recipe, recipe=recipe, **sizes, **flags, **_WORDS)


def describe_setup(workspace: Workspace, encoders: Sequence[str]) -> str:
    """Say how the runs differ from the paper's."""
    setup = f"Encoder: {', '.join(encoders)}."
    if workspace.max_steps:
        setup += " The data is cut down to suit the number of steps."
    elif workspace.profile == "quick":
        setup += (
            f" A compact encoder is max-pooled, and trains once on {QUICK_SHARE:.0%} of the "
            f"paper's rows. A pretrained one trains once on {QUICK_PRETRAINED['max_rows']:,} rows. "
            f"Each test set has {QUICK_SIZES['test']:,} rows."
        )
    return setup
