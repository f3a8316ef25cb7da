"""Encoders from the Hub, or from a folder in its format."""

import itertools
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from ..options import COMPACT
from .base import Encoder, NoEncoder, Tokens

_TOKENIZED_AT_ONCE = 4096
# Activations take about 70 bytes for each token, layer and unit of width in full precision. This
# gives bert-base 6,144 tokens and 4 GB, so that even two such encoders train in 12 GB.
_ACTIVATIONS = 6144 * 12 * 768


class Pretrained(Encoder):
    def __init__(self, network: Any, tokenizer: Any) -> None:
        super().__init__()
        self.network, self.tokenizer = network, tokenizer
        self.width = network.config.hidden_size
        self.padding, self.separator = tokenizer.pad_token_id, tokenizer.sep_token
        # RoBERTa numbers its positions from the one after its padding index.
        reserved = getattr(getattr(network, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(network.config, "max_position_embeddings", tokenizer.model_max_length)
        self.most_tokens = min(positions - reserved, tokenizer.model_max_length)
        self.has_segments = getattr(network.config, "type_vocab_size", 0) > 1
        self.token_budget = _ACTIVATIONS // (network.config.num_hidden_layers * self.width)

    @classmethod
    def download(cls, name: str) -> Self:
        try:
            return cls._load(name, with_weights=True)
        except Exception as error:  # transformers and its HTTP client share no base class.
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise NoEncoder(
                f"Cannot load the encoder {name!r}: {reason}. Pass a Hub name or folder of an "
                f"encoder like BERT, or --encoder {COMPACT}."
            ) from None

    @classmethod
    def restore(cls, folder: Path) -> Self:
        if not (folder / "tokenizer_config.json").is_file():
            raise FileNotFoundError(f"{folder} has no tokenizer")
        return cls._load(folder, with_weights=False)

    @classmethod
    def _load(cls, source: str | Path, *, with_weights: bool) -> Self:
        options = {"local_files_only": not with_weights, "trust_remote_code": False}
        # Loading lists the language-model head, which we do not use, as if that were a fault.
        level = logging.get_verbosity()
        logging.set_verbosity_error()
        try:
            config = AutoConfig.from_pretrained(source, **options)
            tokenizer = AutoTokenizer.from_pretrained(source, **options)
            if config.is_encoder_decoder or None in (tokenizer.pad_token, tokenizer.sep_token):
                raise ValueError("it is not an encoder with padding and separator tokens")
            # Where its files are missing, transformers makes up a tokenizer with no words.
            if len(tokenizer) <= len(tokenizer.all_special_tokens):
                raise ValueError("it has no tokenizer")
            load = partial(AutoModel.from_pretrained, source)
            make = load if with_weights else AutoModel.from_config
            return cls(make(config=config, dtype=torch.float32, trust_remote_code=False), tokenizer)
        finally:
            logging.set_verbosity(level)

    def save(self, folder: Path) -> None:
        self.network.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def tokenize(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> Tokens:
        ids, segments, lengths = [], [], [0]
        for start in range(0, len(texts), _TOKENIZED_AT_ONCE):
            part = slice(start, start + _TOKENIZED_AT_ONCE)
            encoded = self.tokenizer(
                list(texts[part]),
                None if seconds is None else list(seconds[part]),
                truncation=False,
                padding=False,
                return_token_type_ids=True,
                return_attention_mask=False,
                verbose=False,
            )
            ids.append(np.fromiter(itertools.chain(*encoded["input_ids"]), np.int32))
            segments.append(np.fromiter(itertools.chain(*encoded["token_type_ids"]), np.int8))
            lengths += map(len, encoded["input_ids"])
        return Tokens(np.concatenate(ids), np.concatenate(segments), np.cumsum(lengths))

    def states(self, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        extra = {"token_type_ids": segments} if self.has_segments else {}
        return self.network(input_ids=ids, attention_mask=mask.long(), **extra).last_hidden_state
