"""`evaluate`: how often a checkpoint, or a reference that needs no training, is right."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from logicgen.cli.common import format_table
from logicgen.dataset.reader import Dataset
from logicgen.errors import UsageError
from logicgen.files import StrPath
from logicgen.metrics import GROUPS, accuracy_by, categories, score_rows
from logicgen.settings import whole_number
from logicgen.signatures import checks_arguments
from logicgen.sources import DatasetSource, open_dataset

from .catalog import MODELS, REFERENCES, require_torch
from .data import CLAUSE_COLUMNS, atoms_of, read_rows
from .models.truth_table import predict_reference
from .options import MORE_SUPERVISION

if TYPE_CHECKING:
    from .models.base import Model

_log = logging.getLogger("logicgen")
UNSCORED: dict[str, Any] = {"rows": 0, "accuracy": None, "interval": None}


@dataclass(frozen=True)
class Evaluation:
    model: str
    digest: str
    """The digest of the dataset."""
    splits: dict[str, dict[str, Any]]
    """Each split has `rows`, `left_out`, `accuracy`, `interval`, and the groups under `by`."""
    warnings: list[str]
    saw_truth_values: bool = False
    """Whether the model had more supervision than the labels."""

    def __str__(self) -> str:
        parts = [_describe(name, split) for name, split in self.splits.items()]
        return "\n\n".join(parts + [MORE_SUPERVISION] * self.saw_truth_values)


@checks_arguments
def evaluate(
    checkpoint: StrPath | None = None,
    dataset: DatasetSource | None = None,
    *,
    model: str | None = None,
    buckets: int | None = None,
    threshold: float | None = None,
    splits: Sequence[str] | str | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score a checkpoint, or the `model` "exact" or "hashed", on some splits, by default all."""
    if dataset is None or not (model in REFERENCES if checkpoint is None else model is None):
        raise UsageError(
            "Name a checkpoint and a dataset, or a dataset and --model exact or --model hashed. "
            "Any other model needs training: run `logicgen train`."
        )
    if (model == "hashed") != (buckets is not None):
        raise UsageError("--model hashed and --buckets L go together. Pass both or neither.")
    opened = open_dataset(dataset)
    names = [splits] if isinstance(splits, str) else list(splits or opened.manifest.splits)
    for name in names:
        opened.shards(name)  # An unknown split is refused before any work.
    if checkpoint is not None:
        return _evaluate_checkpoint(checkpoint, opened, names, threshold, progress)
    if threshold is not None:
        raise UsageError(f"The model {model} has no threshold. Leave out --threshold.")
    if CLAUSE_COLUMNS[0] not in opened.manifest.schema.names:
        raise UsageError(
            f"The model {model} makes truth tables of clauses, but {opened.path} has none. "
            "Run `logicgen train`, and name its checkpoint."
        )
    count = None if buckets is None else whole_number(buckets, "--buckets", 1, 10**9)
    results = {name: _score_reference(opened, name, count, progress) for name in names}
    return Evaluation(str(model), opened.digest, results, [])


def _score_reference(
    dataset: Dataset, name: str, buckets: int | None, progress: bool
) -> dict[str, Any]:
    table = read_rows(dataset, [name])
    answers, extra = predict_reference(table, buckets, progress)
    kept = np.flatnonzero([answer is not None for answer in answers])
    return summarize(dataset, table, kept, np.array([answers[row] for row in kept])) | extra


def _evaluate_checkpoint(
    path: StrPath, dataset: Dataset, names: list[str], threshold: float | None, progress: bool
) -> Evaluation:
    require_torch("Evaluating a checkpoint")
    from .training.checkpoint import load_model, read_checkpoint

    checkpoint = read_checkpoint(path)
    kind = checkpoint.settings["model"]
    if (row_type := dataset.manifest.row_type) != MODELS[kind].row_type:
        raise UsageError(f"The model {kind} cannot read {row_type} rows. Name another dataset.")
    model = load_model(checkpoint, checkpoint.options(threshold=threshold))
    warnings, results = model.check_dataset(dataset), {}
    for name in names:
        table = read_rows(dataset, [name])
        results[name] = summarize(dataset, table, *predict_rows(model, table, name, progress))
        atoms = sorted(atoms_of(dataset, table).difference(checkpoint.atoms))
        words = sorted(set(model.unknown_words(table)).difference(checkpoint.later_words))
        for what, unseen in {"atoms": atoms, "words": words}.items():
            results[name][f"unseen_{what}"] = len(unseen)
            if unseen:
                named = ", ".join(map(repr, unseen[:5]))
                warnings.append(f"{name} has {what} that the model never saw, such as {named}.")
    for warning in warnings:
        _log.warning("Warning: %s", warning)
    return Evaluation(kind, dataset.digest, results, warnings, checkpoint.saw_truth_values)


def predict_rows(
    model: "Model", table: pa.Table, name: str, progress: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the rows that the model can read, and its label for each."""
    from .training.loop import score

    examples = model.read(table, name)
    if not len(examples):
        return examples.kept.numpy(), np.zeros(0, np.int64)
    scores = score(model, examples, description=f"Scoring {name}" if progress else None)
    return examples.kept.numpy(), model.predict(scores).numpy()


def summarize(
    dataset: Dataset, table: pa.Table, kept: np.ndarray, predictions: np.ndarray
) -> dict[str, Any]:
    """The figures of the rows that were kept. If none was, the accuracy is None."""
    correct = predictions == table["label"].to_numpy()[kept]
    groups = ["label", "depth"]
    if dataset.manifest.row_type == "entailment":
        added = dataset.manifest.kind.own_columns(table.column_names)
        groups = [*GROUPS, *categories(table, added)]
    figures = accuracy_by(table.take(kept), correct, groups) if len(kept) else UNSCORED
    if by_label := figures.get("by", {}).get("label"):
        names = dataset.manifest.labels
        figures["by"]["label"] = {names[int(label)]: each for label, each in by_label.items()}
    return figures | {"left_out": len(table) - len(kept)}


def _describe(name: str, split: dict[str, Any]) -> str:
    lines = [f"{name}:"]
    if split["rows"]:
        lines.append(format_table(score_rows(split)))
    if split["left_out"]:
        lines.append(f"Rows left out: {split['left_out']:,}")
    if split.get("unseen_atoms") or split.get("unseen_words"):
        lines.append(
            f"The model never saw {split['unseen_atoms']:,} of these atoms and "
            f"{split['unseen_words']:,} of these words, so this is a score on new wording."
        )
    if collisions := split.get("collisions"):
        low, high = collisions["interval"]
        lines.append(
            f"Atoms collide in {collisions['rate']:.1%} of rows "
            f"({100 * low:.1f}–{100 * high:.1f}); the formula gives {collisions['expected']:.1%}."
        )
    return "\n".join(lines)
