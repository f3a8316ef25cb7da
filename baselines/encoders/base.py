"""What turns a text into a vector, whichever network does it."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from logicgen.errors import UsageError

Indices = NDArray[np.int64]

# Within a group, the longest text is at most this many times the shortest.
_LENGTH_RATIO = 1.5
_GROUP_TOKENS = 16_384


class NoEncoder(UsageError):
    """The named model cannot be downloaded, or is not an encoder."""


@dataclass(frozen=True)
class Tokens:
    """Tokenized texts, end to end: text i is `ids[starts[i]:starts[i + 1]]`."""

    ids: NDArray[np.int32]
    segments: NDArray[np.int8]
    """For each token, 1 if it is in the second text of a pair, and otherwise 0."""
    starts: Indices

    @functools.cached_property
    def lengths(self) -> Indices:
        return np.diff(self.starts)

    def padded(self, texts: Indices, padding: int) -> tuple[Tensor, Tensor, Tensor]:
        """The ids, segments and mask of some texts, padded on the right."""
        lengths = self.lengths[texts]
        columns = np.arange(lengths.max())
        mask = columns < lengths[:, None]
        places = (self.starts[texts, None] + columns) * mask
        ids, segments = np.where(mask, self.ids[places], padding), self.segments[places] * mask
        return torch.tensor(ids).long(), torch.tensor(segments).long(), torch.tensor(mask)


class Encoder(nn.Module, ABC):
    width: int
    most_tokens: int
    padding: int
    separator: str
    """The token that stands between two premises that are read as one text."""
    token_budget: int
    """The most tokens, padding included, whose activations are in memory at once."""

    @abstractmethod
    def tokenize(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> Tokens:
        """Tokenize texts, or pairs of texts, without truncating any."""

    @abstractmethod
    def states(self, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        """A vector for each token of each padded text."""

    def summarize(self, states: Tensor, mask: Tensor, pooling: str) -> Tensor:
        """One vector for each text. `pooling` is "mean", "max" or "first"."""
        return pool(states, mask, pooling)

    def forward(
        self, ids: Tensor, segments: Tensor, mask: Tensor, pooling: str, head: nn.Module | None
    ) -> Tensor:
        """A `head` maps each token before pooling, and takes the place of `summarize`."""
        states = self.states(ids, segments, mask)
        if head is None:
            return self.summarize(states, mask, pooling)
        return pool(head(states), mask, pooling)

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all but the weights."""

    def unknown_words(self, texts: Sequence[str]) -> list[str]:
        """The words that have no trained embedding. A pretrained encoder can read any word."""
        return []

    def encode(
        self, tokens: Tokens, texts: Indices, pooling: str, head: nn.Module | None = None
    ) -> Tensor:
        """The vectors of the numbered texts. Texts of like length share a call, to save padding.

        Past the budget, a group's activations are dropped, and computed again when the backward
        pass reaches them. So the gradient is that of one call, even if a single row is too large.
        """
        device = next(self.parameters()).device
        lengths = tokens.lengths[texts]
        order = np.argsort(lengths, kind="stable")
        groups = _groups(lengths[order], min(_GROUP_TOKENS, self.token_budget))
        batches = [tokens.padded(texts[order[group]], self.padding) for group in groups]
        run: Callable[..., Tensor] = self
        if torch.is_grad_enabled() and sum(ids.numel() for ids, *_ in batches) > self.token_budget:
            run = functools.partial(checkpoint, self, use_reentrant=False)
        vectors = [run(*(part.to(device) for part in batch), pooling, head) for batch in batches]
        return torch.cat(vectors).index_select(0, torch.tensor(np.argsort(order), device=device))


def _groups(ascending: Indices, most_tokens: int) -> Iterator[slice]:
    start = 0
    while start < len(ascending):
        end = int(np.searchsorted(ascending, ascending[start] * _LENGTH_RATIO, side="right"))
        end = min(end, start + max(1, most_tokens // int(ascending[end - 1])))
        yield slice(start, end)
        start = end


def pool(states: Tensor, mask: Tensor, pooling: str) -> Tensor:
    """From texts × tokens × width to texts × width, over the tokens that are not padding."""
    if pooling == "first":
        return states[:, 0]
    if pooling == "mean":
        return states.masked_fill(~mask[..., None], 0).sum(1) / mask.sum(1, keepdim=True)
    # A sum is several times faster than masked_fill, forwards and backwards.
    return (states + torch.where(mask, 0, -torch.inf)[..., None]).amax(1)
