"""Order embeddings: premises entail a hypothesis if they lie below it in every coordinate.

score(P, h) = Σᵢ max(0, Encᵢ(P) − Encᵢ(h))²        entailed if score ≤ λ
loss = score if entailed, else max(0, Δ − score)
"""

import copy

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn

from ..encoders.base import Encoder, Indices, Tokens
from ..options import JointPremiseOptions, MarginOptions, OrderOptions, Schedule
from .text import Sentences, TextModel, take

_SIGMOID_WIDTH = 512
_LEAST_SURPRISE = 1e-3


def violations(premises: Tensor, hypothesis: Tensor) -> Tensor:
    """The terms of the order score."""
    return (premises.float() - hypothesis.float()).relu().square()


class MarginModel(TextModel):
    tuned: Tensor

    def __init__(self, options: MarginOptions, encoder: Encoder) -> None:
        super().__init__(options, encoder)
        self.register_buffer("tuned", torch.tensor(options.margin / 2))

    @property
    def threshold(self) -> float:
        return self.tuned.item() if self.options.threshold is None else self.options.threshold

    def loss(self, scores: Tensor, labels: Tensor) -> Tensor:
        shortfall = (self.options.margin - scores).relu()
        return torch.where(labels == 1, self.entailed_weight * scores, shortfall).mean()

    def predict(self, scores: Tensor) -> Tensor:
        return (scores <= self.threshold).long()

    def calibrate(self, scores: Tensor, labels: Tensor) -> None:
        """Choose the most accurate λ in [0, Δ], midway between two scores."""
        ends = torch.tensor([0.0, self.options.margin])
        edges = torch.cat([ends, scores.clamp(max=self.options.margin)]).unique()
        candidates = torch.cat([(edges[:-1] + edges[1:]) / 2, ends])
        right, wrong = (
            torch.searchsorted(scores[labels == label].sort().values, candidates, right=True)
            for label in (1, 0)
        )
        self.tuned.fill_(candidates[(self.entailed_weight * right - wrong).argmax()].item())


class Order(MarginModel):
    """Enc(p) = φ(LM(p)) for each sentence alone, and Enc(P) = minᵢ Enc(pᵢ).

    With the sigmoid head, Enc(p) = σ(a linear map, pooled over tokens) / 2. A coordinate is then a
    truth value, a maximum is "or", and four coordinates out of order make up a margin of 1.
    """

    def __init__(self, options: OrderOptions, encoder: Encoder) -> None:
        super().__init__(options, encoder)
        layers = int(not self.is_compact) if options.layers is None else options.layers
        self.layers = nn.Sequential()
        self.head: nn.Module | None = None
        if options.head == "sigmoid":
            self.pooling = options.pooling or "max"
            # A compact encoder already ends in such a linear map.
            self.coordinates = encoder.width if self.is_compact else _SIGMOID_WIDTH
            self.head = (
                nn.Identity() if self.is_compact else nn.Linear(encoder.width, _SIGMOID_WIDTH)
            )
            return
        for width in [encoder.width, options.width][:layers]:
            self.layers.extend([nn.Linear(width, options.width), nn.ReLU()])
        if options.variant == "authors":
            self.layers = nn.Sequential(*list(self.layers)[:-1])

    def default_schedule(self) -> Schedule:
        if self.head is None or self.is_compact:
            return super().default_schedule()
        # Tuned at a width of 128. Wider encoders need lower rates, and this gives bert-base 6e-5.
        rate = 2e-3 * min(1, 128 / self.encoder.width) ** 2
        return Schedule(learning_rate=rate, batch_size=128, epochs=1, dropout=0)

    def loss(self, scores: Tensor, labels: Tensor) -> Tensor:
        """For `likelihood`, cross-entropy where P(entailed) = exp(−4 score / Δ).

        The margin loss has no gradient at a score of 0, and little near it. That is where a row
        lies whose hypothesis repeats a premise but for a "not". This loss is steepest there.
        """
        if self.options.objective != "likelihood":
            return super().loss(scores, labels)
        surprise = 4 * scores / self.options.margin + _LEAST_SURPRISE
        otherwise = -(-torch.expm1(-surprise)).log()
        return torch.where(labels == 1, self.entailed_weight * surprise, otherwise).mean()

    def premise_texts(self, table: pa.Table) -> pa.Array:
        """Each premise alone. A minimum needs a member, so a row with none gets the empty text."""
        premises = table["premises"].combine_chunks()
        none = pc.equal(pc.list_value_length(premises), 0)
        return pc.if_else(none, pa.scalar([""], premises.type), premises)

    def embed(self, tokens: Tokens, sentences: Indices) -> Tensor:
        vectors = self.encoder.encode(tokens, sentences, self.pooling, self.head)
        return self.layers(vectors).float() if self.head is None else vectors.float().sigmoid() / 2

    def forward(self, inputs: Sentences, rows: Tensor) -> Tensor:
        chosen = rows.numpy()
        counts = inputs.counts[chosen]
        owners = np.repeat(np.arange(len(chosen)), counts)
        flat = np.arange(len(owners)) + (inputs.firsts[chosen] - counts.cumsum() + counts)[owners]
        sentences = np.concatenate([inputs.premises[flat], inputs.hypotheses[chosen]])
        distinct, places = np.unique(sentences, return_inverse=True)
        vectors = take(self.embed(inputs.tokens, distinct), places)
        premises, hypotheses = vectors.split([len(flat), len(chosen)])
        index = torch.tensor(owners, device=vectors.device)[:, None].expand_as(premises)
        pooled = torch.full_like(hypotheses, torch.inf).scatter_reduce(0, index, premises, "amin")
        return violations(pooled, hypotheses).sum(1)


class JointPremiseOrder(MarginModel):
    """Enc(P) = LM(p₁ [SEP] … [SEP] pₖ), with a second LM for the hypothesis unless tied."""

    def __init__(self, options: JointPremiseOptions, encoder: Encoder) -> None:
        super().__init__(options, encoder)
        self.second = None if options.tied else copy.deepcopy(encoder)

    def forward(self, inputs: Sentences, rows: Tensor) -> Tensor:
        second = self.encoder if self.second is None else self.second
        return violations(*self.encode_sides(inputs, rows, second)).sum(1)
