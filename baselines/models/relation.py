"""The two classifiers of Bowman et al. (2015), which know a term only by its learned vector.

    nn:   softmax(C f(M [x; y] + b) + c)
    ntn:  softmax(C f(M [x; y] + b + xᵀ T y) + c)

f is the leaky ReLU. x and y are the terms' embeddings, on WordNet after a shared tanh layer.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn

from logicgen.dataset.reader import Dataset
from logicgen.errors import UsageError
from logicgen.logic.natural_logic import RELATIONS

from ..encoders.word_vectors import read_vectors
from ..options import ComparisonOptions, Schedule
from .base import Examples, Model

_LAYOUT = "layout.json"
_ADAGRAD = Schedule(optimizer="adagrad", warmup=0, decay=False, clip=0, patience=0)
_TAXONOMY_SCHEDULE = replace(
    _ADAGRAD, learning_rate=0.1, weight_decay=2e-4, accumulator=1e-2, batch_size=512, epochs=60
)


@dataclass(frozen=True)
class Layout:
    """The shape of a model, and what it was made for."""

    terms: list[str]
    labels: list[str]
    embedding: int
    dimensions: int
    features: int
    tanh: bool
    training_rows: int
    digest: str
    coverage: dict[str, float] | None
    """How many of the terms the pretrained vectors had."""

    @property
    def relates_sets(self) -> bool:
        """Whether the labels are those of natural logic. All others are taken for a taxonomy."""
        return tuple(self.labels) == RELATIONS


class NN(Model):
    """The comparison layer sees the two vectors side by side."""

    columns = ("left", "right")
    why_left_out = "they have a term that the model has no embedding for"
    sets_features: ClassVar[int] = 75
    sets_schedule: ClassVar[Schedule] = replace(
        _ADAGRAD, learning_rate=0.6, weight_decay=1e-3, accumulator=1e-3, batch_size=256, epochs=500
    )

    def __init__(self, options: ComparisonOptions, layout: Layout) -> None:
        super().__init__()
        self.options, self.layout = options, layout
        self.coverage = layout.coverage
        self.embed = nn.Embedding(len(layout.terms), layout.embedding)
        spread = 0.1 if layout.relates_sets else 0.01
        nn.init.uniform_(self.embed.weight, -spread, spread)
        self.project: nn.Module = nn.Identity()
        if layout.tanh:
            linear = nn.Linear(layout.embedding, layout.dimensions)
            # Four times torch's default, which is worth 0.3 points with little training data.
            bound = 4 / math.sqrt(layout.embedding)
            nn.init.uniform_(linear.weight, -bound, bound)
            self.project = nn.Sequential(linear, nn.Tanh())
        self.matrix = nn.Linear(2 * layout.dimensions, layout.features)
        self.classify = nn.Linear(layout.features, len(layout.labels))

    def compare(self, pairs: Tensor) -> Tensor:
        """The comparison layer before its nonlinearity. `pairs` is rows × 2 × dimensions."""
        return self.matrix(pairs.flatten(1))

    def forward(self, inputs: Tensor, rows: Tensor) -> Tensor:
        pairs = self.project(self.embed(inputs[rows].to(self.embed.weight.device)))
        return self.classify(nn.functional.leaky_relu(self.compare(pairs)))

    def loss(self, scores: Tensor, labels: Tensor) -> Tensor:
        return nn.functional.cross_entropy(scores, labels)

    def predict(self, scores: Tensor) -> Tensor:
        return scores.argmax(dim=1)

    @classmethod
    def create(cls, options: ComparisonOptions, dataset: Dataset) -> Self:
        splits = {name: dataset.read(name, cls.columns) for name in dataset.manifest.splits}
        return cls.for_rows(options, splits, dataset.manifest.labels, dataset.digest)

    @classmethod
    def for_rows(
        cls,
        options: ComparisonOptions,
        splits: Mapping[str, pa.Table],
        labels: Sequence[str],
        digest: str = "",
    ) -> Self:
        # A term that train never mentions has an embedding too, which pretrained vectors can fill.
        sides = [
            pc.unique(rows[side]).to_pylist() for rows in splits.values() for side in cls.columns
        ]
        terms = sorted(set().union(*sides))
        vectors = read_vectors(options.vectors, terms) if options.vectors else {}
        coverage = {"found": len(vectors), "terms": len(terms), "share": len(vectors) / len(terms)}
        sets = tuple(labels) == RELATIONS
        dimensions = options.dimensions or (11 if sets else 25)
        layout = Layout(
            terms=terms,
            labels=list(labels),
            embedding=max(map(len, vectors.values()), default=dimensions),
            dimensions=dimensions,
            features=options.features or (cls.sets_features if sets else 80),
            tanh=not sets or bool(vectors),
            training_rows=sum(
                len(rows) for name, rows in splits.items() if name.startswith("train")
            ),
            digest=digest,
            coverage=coverage if vectors else None,
        )
        model = cls(options, layout)
        if vectors:
            known = [i for i, term in enumerate(terms) if term in vectors]
            model.embed.weight.data[known] = torch.tensor(list(vectors.values()))
        return model

    @classmethod
    def restore(cls, options: ComparisonOptions, folder: Path) -> Self:
        return cls(options, msgspec.json.decode((folder / _LAYOUT).read_bytes(), type=Layout))

    def save_assets(self, folder: Path) -> None:
        (folder / _LAYOUT).write_bytes(msgspec.json.encode(self.layout))

    def default_schedule(self) -> Schedule:
        """The schedules were tuned on held-out training rows."""
        rows, terms = self.layout.training_rows, len(self.layout.terms)
        if not self.layout.relates_sets:
            if rows >= 2 * terms:
                return _TAXONOMY_SCHEDULE
            # A term that is seen once or twice overfits at AdaGrad's usual large first steps.
            steps_in_epoch = math.ceil(rows / _TAXONOMY_SCHEDULE.batch_size)
            return replace(
                _TAXONOMY_SCHEDULE, accumulator=1.0, epochs=math.ceil(720 / steps_in_epoch)
            )
        # A world larger than the paper's gets as many steps, not as many epochs. Its terms each
        # have a smaller share of the gradient, which the same L2 would drown.
        schedule = self.sets_schedule
        return replace(
            schedule,
            epochs=math.ceil(schedule.epochs * min(1, 3_200 / rows)),
            weight_decay=schedule.weight_decay * min(1, 80 / terms),
        )

    def check_dataset(self, dataset: Dataset) -> list[str]:
        if dataset.digest == self.layout.digest:
            return []
        if self.layout.relates_sets or dataset.manifest.labels != self.layout.labels:
            raise UsageError(
                f"{dataset.path} is not the world that the model learned, so its terms mean other "
                f"things. Name the dataset whose digest starts with {self.layout.digest[:12]}."
            )
        return [
            f"{dataset.path} is not the dataset that the model was made for. If it is another "
            "fold or split, most of its test rows may have been training rows."
        ]

    def prepare(self, table: pa.Table) -> Examples:
        terms = pa.array(self.layout.terms, pa.string())
        sides = [pc.index_in(table[side], terms).fill_null(-1).to_numpy() for side in self.columns]
        pairs = torch.stack([torch.tensor(side) for side in sides], dim=1)
        kept = (pairs >= 0).all(dim=1).nonzero().flatten()
        return Examples(pairs[kept], torch.tensor(table["label"].to_numpy())[kept], kept)


class NTN(NN):
    """The comparison layer also sees every product of a coordinate of each vector."""

    sets_features = 90
    sets_schedule = replace(
        _ADAGRAD, learning_rate=0.5, weight_decay=2e-3, batch_size=128, epochs=600
    )

    def __init__(self, options: ComparisonOptions, layout: Layout) -> None:
        super().__init__(options, layout)
        self.tensor = nn.Linear(layout.dimensions**2, layout.features, bias=False)

    def compare(self, pairs: Tensor) -> Tensor:
        # xᵀ T y for all of T's slices is one product of matrices: vec(x yᵀ) times T, flattened.
        products = torch.bmm(pairs[:, 0, :, None], pairs[:, 1, None, :])
        return super().compare(pairs) + self.tensor(products.flatten(1))
