"""A small language model, which learns the replies of our chats and is asked as `export` asks."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import (
    AttentionInterface,
    AttentionMaskInterface,
    AutoModelForCausalLM,
    AutoTokenizer,
    DynamicCache,
)
from transformers.masking_utils import sdpa_mask

from logicgen.tasks.three_way import TASK

from .rows import VERDICTS, Row, chunks
from .training import Example, by_length

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ANSWER = "Answer:"
MOST_REPLY_TOKENS = 200
ROWS_READ_TOGETHER = 4
ROWS_WRITTEN_TOGETHER = 25


def attend_in_groups(
    _: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    """Given a mask, transformers copies the whole cache for each head, at every token."""
    is_causal = mask is None and query.shape[2] > 1
    mixed = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, mask, is_causal=is_causal, scale=options["scaling"], enable_gqa=True
    )
    return mixed.transpose(1, 2), None


AttentionInterface.register("in_groups", attend_in_groups)
AttentionMaskInterface.register("in_groups", sdpa_mask)


class Decoder:
    def __init__(
        self, device: str, pose: Callable[[Row], str], reasons: bool, name: str = MODEL
    ) -> None:
        """`pose` writes the prompt of a row to score. Without `reasons`, it answers at once."""
        self.pose, self.reasons, self.device = pose, reasons, device
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        model = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.float32, attn_implementation="in_groups"
        )
        model.get_input_embeddings().requires_grad_(False)
        self.model = model.to(device).eval()
        self.answer = self.tokens_of(ANSWER)
        words = dict(zip(TASK.verdicts, TASK.words, strict=True))
        self.words = [self.tokens_of(f" {words[verdict]}")[0] for verdict in VERDICTS]

    def tokens_of(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def asking(self, prompt: str) -> list[int]:
        # An empty system prompt keeps the template's own from using up the budget.
        chat = [{"role": "system", "content": ""}, {"role": "user", "content": prompt}]
        text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        return self.tokens_of(text)

    def encode(self, row: Row) -> Example:
        prompt = self.asking(row.prompt)
        reply = [*self.tokens_of(row.reply), self.tokenizer.eos_token_id]
        return Example(prompt + reply, len(prompt))

    def padded(self, rows: list[list[int]], side: str = "right") -> Tensor:
        tensors = [torch.tensor(row, device=self.device) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_side=side)

    def states(self, rows: list[list[int]]) -> Tensor:
        """Padding on the right needs no mask, since no token looks ahead."""
        return self.model.model(self.padded(rows), use_cache=False).last_hidden_state

    def loss(self, batch: list[Example]) -> Tensor:
        """The mean over the tokens of the replies. No other token needs its logits."""
        states, targets = [], []
        for few in chunks(sorted(batch, key=lambda row: len(row.tokens)), ROWS_READ_TOGETHER):
            read = self.states([tokens[:-1] for tokens, _ in few])
            for row, (tokens, start) in zip(read, few, strict=True):
                states.append(row[start - 1 : len(tokens) - 1])
                targets += tokens[start:]
        logits = self.model.lm_head(torch.cat(states))
        return torch.nn.functional.cross_entropy(logits, torch.tensor(targets, device=self.device))

    @torch.inference_mode()
    def predict(self, rows: list[Row]) -> list[list[float]]:
        prompts = [self.asking(self.pose(row)) for row in rows]
        if not self.reasons:
            return by_length(self.answer_at_once, prompts, ROWS_READ_TOGETHER)
        replies = by_length(self.reason, prompts, ROWS_WRITTEN_TOGETHER)
        stopped = sum(len(tokens) > MOST_REPLY_TOKENS for tokens, _ in replies)
        print(f"{stopped} of {len(rows)} replies reached the bound on tokens.", file=sys.stderr)
        return [scores for _, scores in replies]

    def answer_at_once(self, prompts: list[list[int]]) -> list[list[float]]:
        rows = [prompt + self.answer for prompt in prompts]
        last = self.states(rows)[range(len(rows)), [len(row) - 1 for row in rows]]
        return list(self.model.lm_head(last)[:, self.words].tolist())

    def reason(self, prompts: list[list[int]]) -> list[tuple[list[int], list[float]]]:
        """Each greedy reply up to "Answer:", and the scores of the three words after it.

        A reply that ends without that line, or reaches the bound, is made to write it.
        """
        replies: list[list[int]] = [[] for _ in prompts]
        forced: list[list[int]] = [[] for _ in prompts]
        scores: dict[int, list[float]] = {}
        ids = self.padded(prompts, "left")
        mask = self.padded([[1] * len(prompt) for prompt in prompts], "left")
        writing, cache = list(range(len(prompts))), DynamicCache()
        while writing:
            places = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            output = self.model(ids, mask, places, cache, logits_to_keep=1)
            for n, logits in zip(writing, output.logits[:, 0], strict=True):
                if replies[n][-len(self.answer) :] == self.answer:
                    scores[n] = logits[self.words].tolist()
                    continue
                token = int(logits.argmax())
                is_over = token == self.tokenizer.eos_token_id
                if not forced[n] and (is_over or len(replies[n]) >= MOST_REPLY_TOKENS):
                    forced[n] = self.tokens_of("\n") + self.answer
                replies[n].append(forced[n].pop(0) if forced[n] else token)
            kept = [place for place, n in enumerate(writing) if n not in scores]
            if len(kept) < len(writing):
                cache.batch_select_indices(torch.tensor(kept, dtype=torch.long, device=self.device))
            writing = [writing[place] for place in kept]
            ids = torch.tensor([replies[n][-1:] for n in writing], device=self.device)
            mask = torch.nn.functional.pad(mask[kept], (0, 1), value=1)
        return [(reply, scores[n]) for n, reply in enumerate(replies)]
