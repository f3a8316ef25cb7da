"""The options of the models and their training. The flags are read here, so torch stays out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from logicgen.settings import option

COMPACT, COMPACT_GATED = COMPACTS = ("compact", "compact-gated")
BERT = "google-bert/bert-base-uncased"
SMALL_BERT = "google/bert_uncased_L-2_H-128_A-2"
PROFILES = ("quick", "paper")
MAX_RETRIEVED = 3
MORE_SUPERVISION = (
    "This model was taught truth values, which is more supervision than the paper's. "
    "Report it apart from models that learn from labels."
)


@dataclass(frozen=True)
class Schedule:
    """How the loop trains. The defaults are those of Ariyani et al., where they give one."""

    optimizer: Literal["adamw", "adagrad"] = option("adamw", "The optimizer.")
    learning_rate: float = option(2e-5, "The peak learning rate.", least=0, most=10)
    warmup: float = option(0.067, "The share of steps in which the rate rises.", least=0, most=1)
    decay: bool = option(True, "Lower the rate linearly to zero after the warm-up.")
    weight_decay: float = option(0.01, "The optimizer's weight decay.", least=0)
    accumulator: float = option(0.0, "What AdaGrad's sums of squared gradients start at.", least=0)
    clip: float = option(1.0, "The largest norm of a gradient; 0 for no limit.", least=0)
    batch_size: int = option(32, "Rows in a step.", least=1)
    epochs: int = option(20, "The most passes over the training rows.", least=1)
    patience: int = option(
        3,
        "Stop after this many epochs without a lower validation loss, and keep the best weights. "
        "With 0, run every epoch and keep the last.",
        least=0,
    )
    max_steps: int | None = option(None, "End the schedule after this many steps.", least=1)
    easy_first: float = option(
        0.0, "The share of steps that draw from a growing pool of short rows.", least=0, most=1
    )
    dropout: float | None = option(None, "Replaces the encoder's dropout rate.", least=0, most=0.9)
    seed: int = option(0, "The seed of the weights and the batches.", least=0, most=2**32 - 1)


@dataclass(frozen=True)
class EncoderOptions:
    encoder: str = option(
        BERT, f"A Hub name, a folder, or {COMPACT} or {COMPACT_GATED} to train a small one anew."
    )
    variant: Literal["paper", "authors"] = option(
        "paper", "Follow the text of Ariyani et al., or their code where it differs."
    )


@dataclass(frozen=True)
class PooledOptions(EncoderOptions):
    pooling: Literal["mean", "max"] | None = option(
        None,
        "How a text's tokens become one vector. By default mean, but max for a compact encoder, "
        "and for a sigmoid head that learns from labels.",
    )


@dataclass(frozen=True)
class MarginOptions(PooledOptions):
    margin: float = option(1.0, "The margin Δ of the order loss.", least=1e-6)
    threshold: float | None = option(
        None, "The threshold λ of the order score; by default, tuned on validation.", least=0
    )


@dataclass(frozen=True)
class JointPremiseOptions(MarginOptions):
    tied: bool = option(False, "Use one encoder for the premises and the hypothesis.")


@dataclass(frozen=True)
class OrderOptions(MarginOptions):
    layers: int | None = option(
        None, f"ReLU layers after the encoder: 1, or 0 for the {COMPACT} encoder.", least=0, most=2
    )
    width: int = option(1000, "The width of each ReLU layer.", least=1, most=2**16)
    head: Literal["relu", "sigmoid"] = option(
        "relu", "The paper's layers, or bounded coordinates, which a small BERT can learn."
    )
    objective: Literal["margin", "likelihood", "truth-table"] = option(
        "margin",
        "The paper's loss, or cross-entropy on the labels, or each sentence's truth values. The "
        "last is more supervision than the paper's, and uses the sigmoid head.",
    )


@dataclass(frozen=True)
class ComparisonOptions:
    """The options of `nn` and `ntn`. Their defaults are the paper's, which differ by dataset."""

    dimensions: int | None = option(
        None, "The size of a term's vector: 11 on natlog, else 25.", least=1, most=300
    )
    features: int | None = option(
        None,
        "The width of the comparison layer: on natlog 75 for nn and 90 for ntn, else 80.",
        least=1,
        most=1000,
    )
    vectors: Path | None = option(None, "GloVe or word2vec vectors, as text, to start from.")
