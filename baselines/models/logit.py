"""The two models whose score is a logit, trained by binary cross-entropy."""

import copy
import unicodedata

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from ..encoders.base import Encoder, Indices, Tokens
from ..encoders.compact import CompactPair
from ..options import COMPACTS, EncoderOptions, PooledOptions, Schedule
from .base import Examples
from .text import Sentences, TextModel, sorted_premises


class LogitModel(TextModel):
    def loss(self, scores: Tensor, labels: Tensor) -> Tensor:
        weights = torch.where(labels == 1, self.entailed_weight, 1.0)
        return nn.functional.binary_cross_entropy_with_logits(scores, labels.float(), weights)

    def predict(self, scores: Tensor) -> Tensor:
        return (scores > 0).long()


class BiEncoder(LogitModel):
    """Enc₁(p₁ [SEP] … [SEP] pₖ) · Enc₂(h). One encoder for both would make it symmetric."""

    def __init__(self, options: PooledOptions, encoder: Encoder) -> None:
        super().__init__(options, encoder)
        self.second = copy.deepcopy(encoder)

    def forward(self, inputs: Sentences, rows: Tensor) -> Tensor:
        premises, hypotheses = self.encode_sides(inputs, rows, self.second)
        return (premises.float() * hypotheses.float()).sum(1)


class Joint(LogitModel):
    """A linear classifier on the first token of [CLS] p₁ . p₂ . … pₖ [SEP] h [SEP]."""

    compact_encoders = dict.fromkeys(COMPACTS, CompactPair)
    compact_schedule = Schedule(learning_rate=5e-3, batch_size=64, epochs=3)
    authors_schedule = Schedule(batch_size=8, epochs=30, clip=0)

    def __init__(self, options: EncoderOptions, encoder: Encoder) -> None:
        super().__init__(options, encoder)
        self.classify = nn.Linear(encoder.width, 1)

    def prepare(self, table: pa.Table) -> Examples:
        texts = [" ".join(map(_closed, premises)) for premises in sorted_premises(table)]
        tokens = self.encoder.tokenize(texts, table["hypothesis"].to_pylist())
        fits = tokens.lengths <= self.encoder.most_tokens
        return self.examples(table, (tokens, np.flatnonzero(fits)), fits)

    def forward(self, inputs: tuple[Tokens, Indices], rows: Tensor) -> Tensor:
        tokens, texts = inputs
        return self.classify(self.encoder.encode(tokens, texts[rows.numpy()], "first"))[:, 0]


def _closed(sentence: str) -> str:
    """The sentence with a full stop, if it has no punctuation to show where it ends."""
    return sentence if unicodedata.category(sentence[-1:] or " ") == "Po" else f"{sentence} ."
