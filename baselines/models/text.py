"""What the models of Ariyani et al. share: an encoder, and the texts that it reads."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor

from logicgen.dataset.reader import Dataset

from ..data import splits_of
from ..encoders.base import Encoder, Indices, Tokens
from ..encoders.compact import Compact, CompactGated, WordEncoder, distinct_words
from ..options import COMPACT, COMPACT_GATED, COMPACTS, Schedule
from .base import Examples, Model

_log = logging.getLogger("logicgen")
_WIDEST_FOR_A_CPU = 256


@dataclass(frozen=True)
class Sentences:
    """The distinct texts, and for each row the numbers of its premises and of its hypothesis."""

    tokens: Tokens
    premises: Indices
    """The premises of all rows, end to end. Row i has `counts[i]` of them, from `firsts[i]`."""
    firsts: Indices
    counts: Indices
    hypotheses: Indices


class TextModel(Model):
    columns = ("premises", "hypothesis")
    why_left_out = "they are too long for the encoder"
    compact_encoders: ClassVar[Mapping[str, type[WordEncoder]]] = {
        COMPACT: Compact,
        COMPACT_GATED: CompactGated,
    }
    compact_schedule: ClassVar[Schedule] = Schedule(learning_rate=1e-2, batch_size=128, epochs=3)
    authors_schedule: ClassVar[Schedule] = Schedule(batch_size=16, epochs=30, clip=0)

    def __init__(self, options: Any, encoder: Encoder) -> None:
        super().__init__()
        self.options, self.encoder = options, encoder
        self.is_compact = options.encoder in COMPACTS
        # A compact encoder gains no speed from bf16, and its angles would keep under three digits.
        self.mixed_precision = not self.is_compact
        usual = "first" if options.variant == "authors" else "max" if self.is_compact else "mean"
        self.pooling = getattr(options, "pooling", None) or usual

    @classmethod
    def create(cls, options: Any, dataset: Dataset) -> Self:
        if compact := cls.compact_encoders.get(options.encoder):
            return cls(options, compact(_training_words(dataset)))
        from ..encoders.pretrained import Pretrained  # Importing transformers takes seconds.

        model = cls(options, Pretrained.download(options.encoder))
        if not torch.cuda.is_available() and model.encoder.width > _WIDEST_FOR_A_CPU:
            advice = f"--encoder {COMPACT}, or --profile quick, takes minutes"
            _log.info("There is no GPU, so a whole run of this encoder may take days; %s.", advice)
        return model

    @classmethod
    def restore(cls, options: Any, folder: Path) -> Self:
        if compact := cls.compact_encoders.get(options.encoder):
            return cls(options, compact.restore(folder))
        from ..encoders.pretrained import Pretrained

        return cls(options, Pretrained.restore(folder))

    def save_assets(self, folder: Path) -> None:
        self.encoder.save(folder)

    def default_schedule(self) -> Schedule:
        if self.options.variant == "authors":
            return self.authors_schedule
        return self.compact_schedule if self.is_compact else Schedule()

    def unknown_words(self, table: pa.Table) -> list[str]:
        return self.encoder.unknown_words(_distinct_sentences(table))

    def examples(self, table: pa.Table, inputs: Any, fits: np.ndarray) -> Examples:
        """The examples of the rows that fit the encoder. `inputs` must hold only those rows."""
        labels = torch.tensor(table["label"].to_numpy()[fits]).long()
        sizes = torch.tensor(pc.list_value_length(table["premises"]).to_numpy()[fits])
        return Examples(inputs, labels, torch.tensor(np.flatnonzero(fits)), sizes)

    def premise_texts(self, table: pa.Table) -> list[list[str]] | pa.Array:
        """The texts to encode for each row's premises. By default they are joined into one."""
        return [[f" {self.encoder.separator} ".join(texts)] for texts in sorted_premises(table)]

    def prepare(self, table: pa.Table) -> Examples:
        premises = pa.array(self.premise_texts(table), pa.list_(pa.large_string()))
        counts = pc.list_value_length(premises).to_numpy().astype(np.int64)
        texts = [premises.flatten(), *table["hypothesis"].cast(pa.large_string()).chunks]
        coded = pa.concat_arrays(texts).dictionary_encode()
        tokens = self.encoder.tokenize(coded.dictionary.to_pylist())
        flat, hypotheses = np.split(coded.indices.to_numpy().astype(np.int64), [counts.sum()])
        firsts, lengths = counts.cumsum() - counts, tokens.lengths
        longest = np.maximum(np.maximum.reduceat(lengths[flat], firsts), lengths[hypotheses])
        fits = longest <= self.encoder.most_tokens
        inputs = Sentences(tokens, flat, firsts[fits], counts[fits], hypotheses[fits])
        return self.examples(table, inputs, fits)

    def encode_sides(self, inputs: Sentences, rows: Tensor, second: Encoder) -> Iterator[Tensor]:
        """Encode the premises with the model's own encoder, and the hypotheses with `second`."""
        premises = inputs.premises[inputs.firsts[rows.numpy()]]
        for encoder, texts in ((self.encoder, premises), (second, inputs.hypotheses[rows.numpy()])):
            distinct, places = np.unique(texts, return_inverse=True)
            yield take(encoder.encode(inputs.tokens, distinct, self.pooling), places)


def take(vectors: Tensor, places: Indices) -> Tensor:
    # Unlike indexing, index_select adds up its gradients in the same order on every run.
    return vectors.index_select(0, torch.tensor(places, device=vectors.device))


def sorted_premises(table: pa.Table) -> list[list[str]]:
    """Premises are a set, so a model that reads them as one text gets them in one fixed order."""
    return [sorted(premises) for premises in table["premises"].to_pylist()]


def _distinct_sentences(rows: pa.Table | pa.RecordBatch) -> list[str]:
    sides = (pc.list_flatten(rows["premises"]), rows["hypothesis"])
    return [text for side in sides for text in pc.unique(side).to_pylist()]


def _training_words(dataset: Dataset) -> list[str]:
    words: set[str] = set()
    for split in splits_of(dataset, "train"):
        for batch in dataset.batches(split, TextModel.columns, rows=100_000):
            words.update(distinct_words(_distinct_sentences(batch)))
    return sorted(words)
