"""The logits of transformers' DeBERTa-v3 classifier, from the same weights and with less work.

transformers projects all 512 relative positions in each layer, and copies them for each row. This
projects only those that occur, skips the padding in the linear layers, and computes the last layer
only for the first token, which is all that the classifier reads. There is no dropout.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position


@dataclass(frozen=True)
class Layout:
    """Where the tokens of a batch, which lie end to end, go in a padded grid."""

    rows: int
    width: int
    heads: int
    places: Tensor
    firsts: Tensor
    padding: Tensor
    """What is added to the scores of each row's keys: 0 for a token, and -inf for padding."""

    @classmethod
    def of(cls, lengths: Tensor, heads: int) -> "Layout":
        width = int(lengths.max())
        real = torch.arange(width, device=lengths.device) < lengths[:, None]
        places = real.flatten().nonzero().squeeze(1)
        padding = torch.where(real, 0.0, -torch.inf)[:, None, :]
        return cls(len(lengths), width, heads, places, lengths.cumsum(0) - lengths, padding)

    def by_head(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(1, (self.heads, -1)).transpose(0, 1)

    def padded(self, tokens: Tensor) -> Tensor:
        """From (token, feature) to (head, row, place, feature)."""
        heads = self.by_head(tokens)
        grid = heads.new_zeros(self.heads, self.rows * self.width, heads.shape[2])
        return grid.index_copy_(1, self.places, heads).unflatten(1, (self.rows, self.width))


def distance_vectors(encoder: Any, width: int) -> Tensor:
    """The embedding of each distance from a key to a query, from 1 - width to width - 1."""
    buckets, table = encoder.position_buckets, encoder.rel_embeddings
    distances = torch.arange(1 - width, width, device=table.weight.device)
    bucket = make_log_bucket_position(distances, buckets, encoder.max_relative_positions).long()
    return encoder.LayerNorm(table((bucket + buckets).clamp(0, 2 * buckets - 1)))


def against_distances(tokens: Tensor, distances: Tensor) -> Tensor:
    """Entry (i, j) is the product of token i and the vector number `width - 1 - i + j`."""
    heads, rows, width, _ = tokens.shape
    products = (tokens.flatten(1, 2) @ distances.mT).view(heads, rows, width, -1)
    head, row, token, _ = products.stride()
    # Each token's window starts one place earlier than the last one's, so no gather is needed.
    return products.as_strided((heads, rows, width, width), (head, row, token - 1, 1), width - 1)


def attend(attention: Any, tokens: Tensor, distances: Tensor, layout: Layout) -> Tensor:
    """Disentangled attention: content to content, content to position and position to content."""
    both, count = torch.cat([tokens, distances]), [len(tokens), len(distances)]
    scale = (3 * attention.attention_head_size) ** -0.5
    queries, distance_queries = (attention.query_proj(both) * scale).split(count)
    keys, distance_keys = attention.key_proj(both).split(count)
    queries, keys = layout.padded(queries), layout.padded(keys)
    scores = queries @ keys.mT
    scores = scores + against_distances(queries, layout.by_head(distance_keys.flip(0)))
    scores += against_distances(keys, layout.by_head(distance_queries)).mT
    scores += layout.padding
    mixed = scores.softmax(-1) @ layout.padded(attention.value_proj(tokens))
    return mixed.flatten(1, 2).transpose(0, 1).index_select(0, layout.places).flatten(1)


def logits(model: Any, rows: list[list[int]]) -> Tensor:
    """What a `DebertaV2ForSequenceClassification` in eval mode says of rows of token ids."""
    embeddings, encoder = model.deberta.embeddings, model.deberta.encoder
    lengths = torch.tensor([len(row) for row in rows], device=model.device)
    layout = Layout.of(lengths, model.config.num_attention_heads)
    ids = torch.tensor([token for row in rows for token in row], device=model.device)
    tokens = embeddings.LayerNorm(embeddings.word_embeddings(ids))
    distances = distance_vectors(encoder, layout.width)
    for layer in encoder.layer:
        mixed = attend(layer.attention.self, tokens, distances, layout)
        if layer is encoder.layer[-1]:
            mixed, tokens = mixed[layout.firsts], tokens[layout.firsts]
        tokens = layer.attention.output(mixed, tokens)
        tokens = layer.output(layer.intermediate(tokens), tokens)
    return model.classifier(model.pooler(tokens[:, None]))
