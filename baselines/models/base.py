"""What the loop, the checkpoints and the commands need of a model."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import pyarrow as pa
from torch import Tensor, nn

from logicgen.dataset.reader import Dataset

from ..options import Schedule


@dataclass(frozen=True)
class Examples:
    """The rows of a table, in the form that one model reads."""

    inputs: Any
    labels: Tensor
    kept: Tensor
    """The position in the table of each example. A model may leave out rows it cannot read."""
    sizes: Tensor | None = None
    """How long each example is, so that `--easy-first` can start with the short ones."""

    def __len__(self) -> int:
        return len(self.labels)

    def loss(self, model: "Model", rows: Tensor) -> Tensor:
        """The loss of a training step on the examples numbered `rows`."""
        scores = model(self.inputs, rows).float()
        return model.loss(scores, self.labels[rows].to(scores.device))


class Model(nn.Module, ABC):
    """A classifier of rows. `options` is an instance of the class that the catalog names."""

    columns: ClassVar[tuple[str, ...]]
    """The only columns that the model is shown."""
    why_left_out: ClassVar[str]

    options: Any
    entailed_weight = 1.0
    """The weight of an entailed row in the loss. On trios it makes up for their being fewer."""
    mixed_precision = False
    """Whether a GPU may run it in bf16."""

    @classmethod
    @abstractmethod
    def create(cls, options: Any, dataset: Dataset) -> Self:
        """An untrained model for this dataset. Torch is already seeded."""

    @classmethod
    @abstractmethod
    def restore(cls, options: Any, folder: Path) -> Self:
        """A model of the shape that `save_assets` recorded; its weights are loaded afterwards."""

    @abstractmethod
    def save_assets(self, folder: Path) -> None:
        """Write what `restore` needs besides the options, such as a tokenizer."""

    @abstractmethod
    def default_schedule(self) -> Schedule: ...

    @abstractmethod
    def prepare(self, table: pa.Table) -> Examples: ...

    @abstractmethod
    def forward(self, inputs: Any, rows: Tensor) -> Tensor:
        """The scores of the examples numbered `rows`, which is a tensor on the CPU."""

    @abstractmethod
    def loss(self, scores: Tensor, labels: Tensor) -> Tensor:
        """The mean loss of the examples."""

    @abstractmethod
    def predict(self, scores: Tensor) -> Tensor:
        """The labels that the scores stand for."""

    def read(self, table: pa.Table, name: str) -> Examples:
        """Prepare the model's own columns, and say how many of the `name` rows it left out."""
        examples = self.prepare(table.select([*self.columns, "label"]))
        if missing := len(table) - len(examples):
            counts = f"{missing:,} of the {len(table):,} {name} rows"
            logging.getLogger("logicgen").warning("Left out %s: %s.", counts, self.why_left_out)
        return examples

    def calibrate(self, scores: Tensor, labels: Tensor) -> None:
        """Fit to the validation scores whatever `predict` needs, and keep it in a buffer."""

    def unknown_words(self, table: pa.Table) -> list[str]:
        """The words in these rows that the model was given no embedding for."""
        return []

    def check_dataset(self, dataset: Dataset) -> list[str]:
        """Warnings about using a trained model on this dataset. Raise if that has no meaning."""
        return []
