"""Small encoders that learn from scratch on a CPU. They read words, and know no logic."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn
from torch.nn import functional

from .base import Encoder, Tokens, pool

WORDS = "words.json"
_SEPARATOR = "\ue000"
# A word of one character: punctuation such as ".", or "高" in a script that uses no spaces.
_SINGLE = r"([^\pL\pN\pM_\s]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])"
# New words are hashed to these embeddings, so that two of them seldom read as one.
_SPARE_WORDS = 1024
_WORD = 32
_CONTEXT = 32


def split_words(texts: Sequence[str]) -> pa.Array:
    spaced = pc.replace_substring_regex(pa.array(texts, pa.large_string()), _SINGLE, r" \1 ")
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.utf8_lower(spaced)))


def distinct_words(texts: Sequence[str]) -> list[str]:
    return sorted(pc.unique(split_words(texts).flatten()).to_pylist())


class WordEncoder(Encoder):
    """Each word has an embedding for what it names, and an LSTM follows the grammar around it."""

    most_tokens, padding, separator = 4096, 0, _SEPARATOR
    word_width = _WORD

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.words = list(words)
        self.numbers = {word: number for number, word in enumerate([_SEPARATOR, *words])}
        self.content = nn.Embedding(len(words) + 1 + _SPARE_WORDS, self.word_width)
        self.grammar = nn.Embedding(len(words) + 1 + _SPARE_WORDS, _CONTEXT)
        self.reader = nn.LSTM(_CONTEXT, _CONTEXT, batch_first=True)

    @classmethod
    def restore(cls, folder: Path) -> Self:
        return cls(msgspec.json.decode((folder / WORDS).read_bytes(), type=list[str]))

    def save(self, folder: Path) -> None:
        (folder / WORDS).write_bytes(msgspec.json.encode(self.words))

    def unknown_words(self, texts: Sequence[str]) -> list[str]:
        return [word for word in distinct_words(texts) if word and word not in self.numbers]

    def tokenize(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> Tokens:
        if seconds is not None:
            texts = [f"{one} {_SEPARATOR} {two}" for one, two in zip(texts, seconds, strict=True)]
        words = split_words(texts)
        coded = words.flatten().dictionary_encode()
        numbers = np.fromiter(map(self._number, coded.dictionary.to_pylist()), np.int32)
        ids, starts = numbers[coded.indices.to_numpy()], words.offsets.to_numpy().astype(np.int64)
        segments = np.zeros(len(ids), np.int8)
        if seconds is not None:
            tails = pc.list_value_length(split_words(seconds)).to_numpy()
            for end, tail in zip(starts[1:], tails, strict=True):
                segments[end - tail - 1 : end] = 1
        return Tokens(ids, segments, starts)

    def _number(self, word: str) -> int:
        spare = len(self.words) + 1 + zlib.crc32(word.encode()) % _SPARE_WORDS
        return self.numbers.get(word, spare)


class Compact(WordEncoder):
    """A sentence as tanh(max over its words of W R(θ) e + b).

    e is the word's embedding, and R(θ) turns each pair of its coordinates by an angle that the
    LSTM reads from the words before. Half a turn negates e, and turns add up, so "not" within
    "if" is as easy to learn as either alone. With b the LSTM mutes words that name nothing.
    Saturated, tanh makes each coordinate a truth value, as in the exact embedding.
    """

    width, token_budget = 256, 500_000

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(words)
        self.angle_and_bias = nn.Linear(_CONTEXT, 2)
        self.project = nn.Parameter(torch.randn(self.width, self.word_width) / self.word_width**0.5)

    def states(self, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        context = self.reader(self.grammar(ids))[0]
        # The factor spreads the first angles around the circle.
        angle, bias = (4 * self.angle_and_bias(context)).chunk(2, -1)
        placed = torch.cat([self.place(self.content(ids), angle, context), bias], -1)
        return functional.linear(placed, functional.pad(self.project, (0, 1), value=1.0))

    def place(self, content: Tensor, angle: Tensor, context: Tensor) -> Tensor:
        """Each word's embedding, changed by the words before it."""
        angle = _one_word_later(angle)
        cos, sin = angle.cos(), angle.sin()
        x, y = content.chunk(2, -1)
        return torch.cat([x * cos - y * sin, x * sin + y * cos], -1)

    def summarize(self, states: Tensor, mask: Tensor, pooling: str) -> Tensor:
        # At this scale, four coordinates out of order make up a margin of 1.
        return pool(states, mask, pooling).tanh() / 4


class CompactGated(Compact):
    """The words before a word scale each coordinate of its embedding, where `Compact` turns it.

    A large vocabulary says one adjective of several people. With one angle, "Bob is tall" can only
    lie somewhere between "Alice is tall" and its negation; with gates, it can be unrelated.
    """

    word_width = 64

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(words)
        self.gates = nn.Linear(_CONTEXT, self.word_width)

    def place(self, content: Tensor, angle: Tensor, context: Tensor) -> Tensor:
        return content * _one_word_later(4 * self.gates(context))


def _one_word_later(values: Tensor) -> Tensor:
    return functional.pad(values, (0, 0, 1, -1))


class CompactPair(WordEncoder):
    """A whole problem: each word attends to the like words, and compares their roles with its own.

    This is the attend, compare and aggregate scheme. The maximum over words stands in for [CLS].
    """

    width, token_budget = 64, 100_000

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(words)
        self.segment = nn.Embedding(2, _CONTEXT)
        self.role = nn.Sequential(nn.Linear(3 * _CONTEXT, _CONTEXT), nn.LayerNorm(_CONTEXT))
        self.compare = nn.Sequential(nn.Linear(3 * _CONTEXT, self.width), nn.ReLU())
        self.aggregate = nn.Sequential(nn.Linear(self.width, self.width), nn.ReLU())

    def states(self, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        segment = self.segment(segments)
        states = self.reader(self.grammar(ids) + segment)[0] * mask[..., None]
        around = functional.pad(states, (0, 0, 1, 1))
        role = self.role(torch.cat([around[:, :-2], around[:, 2:], segment], -1))
        content = self.content(ids)[:, None]
        others = mask[:, None, None] & ~torch.eye(ids.shape[1], dtype=torch.bool, device=ids.device)
        attended = functional.scaled_dot_product_attention(
            content, content, role[:, None], others, scale=8 / _WORD
        )[:, 0]
        return self.compare(torch.cat([role, attended, role * attended], -1))

    def summarize(self, states: Tensor, mask: Tensor, pooling: str) -> Tensor:
        return self.aggregate(pool(states, mask, "max"))
