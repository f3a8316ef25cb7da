"""A small model of natural language inference, which classifies a row."""

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from .deberta import logits
from .rows import NLI_VERDICTS, VERDICTS, Row
from .training import Example, by_length

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
MOST_TOKENS = 512
ROWS_IN_A_BATCH = 8


class Encoder:
    def __init__(self, device: str, name: str = MODEL) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
        model.get_input_embeddings().requires_grad_(False)
        self.model = model.to(device).eval()
        self.classes = {NLI_VERDICTS[label]: n for label, n in model.config.label2id.items()}

    def encode(self, row: Row) -> Example:
        encoded = self.tokenizer(
            " ".join(row.premises), row.hypothesis, truncation="only_first", max_length=MOST_TOKENS
        )
        return Example(encoded["input_ids"], self.classes[row.verdict])

    def loss(self, batch: list[Example]) -> torch.Tensor:
        said = logits(self.model, [example.tokens for example in batch])
        targets = torch.tensor([example.target for example in batch], device=said.device)
        return torch.nn.functional.cross_entropy(said, targets)

    @torch.inference_mode()
    def predict(self, rows: list[Row]) -> list[list[float]]:
        tokens = [self.encode(row).tokens for row in rows]
        columns = [self.classes[verdict] for verdict in VERDICTS]
        return by_length(
            lambda batch: logits(self.model, batch)[:, columns].tolist(), tokens, ROWS_IN_A_BATCH
        )
