"""The truth-table objective: teach each sentence a sample of equation (1) of Ariyani et al.

Coordinate i of a clause's embedding is to be its truth value in the i-th of some fixed random
interpretations. Only training reads the clauses; the trained model reads text, like any other.
"""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ..encoders.base import Tokens
from ..models.base import Examples, Model
from ..models.order import Order
from ..models.text import Sentences, take

_ANGLES = 16


def interpretations(phrases: Sequence[str], count: int) -> NDArray[np.bool_]:
    """Each atom's truth value in `count` interpretations.

    An atom is true in an interpretation if the atom's code lies above that one's random plane.
    With independent coin flips, an encoder would need a dimension for each atom or interpretation,
    and would have to learn every atom by heart. Here each word has a few random angles, and a code
    is the sines and cosines of their sums over the phrase. Two atoms are still nearly independent,
    and a later stage on other data is taught the same values.
    """

    def angles(place: int, word: str) -> NDArray[np.float64]:
        seed = int.from_bytes(hashlib.sha256(f"{place} {word}".encode()).digest())
        return np.random.default_rng(seed).uniform(0, 2 * np.pi, _ANGLES)

    sums = np.array([sum(itertools.starmap(angles, enumerate(each.split()))) for each in phrases])
    codes = np.hstack([np.cos(sums), np.sin(sums)])
    return codes @ np.random.default_rng(0).normal(size=(2 * _ANGLES, count)) > 0


@dataclass(frozen=True)
class _Clauses:
    tokens: Tokens
    """The tokens of the distinct sentences."""
    literals: pa.Array
    """The clause of each example."""
    values: NDArray[np.bool_]
    """Row l has the values of the literal l; negative ones count from the end."""


class TruthValues(Examples):
    """An example for each premise of each row. `labels` say which distinct sentence it is."""

    inputs: _Clauses

    @classmethod
    def of(cls, model: Order, rows: Sentences, table: pa.Table, phrases: Sequence[str]) -> Self:
        """`rows` are the model's inputs for `table`, and `phrases` is the vocabulary."""
        clauses = table["premise_clauses"].combine_chunks()
        owners = clauses.value_parent_indices().to_numpy()
        places = np.arange(len(owners)) - np.searchsorted(owners, owners)
        sentences = torch.tensor(rows.premises[rows.firsts[owners] + places])
        true = interpretations(phrases, model.coordinates)
        inputs = _Clauses(rows.tokens, clauses.flatten(), np.vstack([true[:1], true, ~true[::-1]]))
        # For --easy-first, short clauses come first, and among them those of the first atoms.
        literals = inputs.literals
        sizes = pc.list_value_length(literals).to_numpy() * np.int64(len(phrases))
        np.add.at(
            sizes, literals.value_parent_indices().to_numpy(), np.abs(literals.flatten().to_numpy())
        )
        return cls(inputs, sentences, torch.tensor(owners), torch.tensor(sizes))

    def targets(self, rows: Tensor) -> Tensor:
        clauses = self.inputs.literals.take(rows.numpy())
        true = torch.tensor(self.inputs.values[clauses.flatten().to_numpy()]).float()
        owners = torch.tensor(clauses.value_parent_indices().to_numpy())
        return torch.zeros(len(rows), true.shape[1]).index_add(0, owners, true).clamp(max=1)

    def loss(self, model: Model, rows: Tensor) -> Tensor:
        assert isinstance(model, Order)
        distinct, places = np.unique(self.labels[rows].numpy(), return_inverse=True)
        logits = model.encoder.encode(self.inputs.tokens, distinct, model.pooling, model.head)
        targets = self.targets(rows).to(logits.device)
        return functional.binary_cross_entropy_with_logits(take(logits.float(), places), targets)
