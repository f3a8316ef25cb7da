"""The Parquet file that verl trains on."""

import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...rows.row_type import Row
from ..tokens import most_tokens
from .formats import write_parquet

# verl measures a prompt after the chat template has added to it, often a system message too.
_TEMPLATE_TOKENS = 64


def measured(record: Row) -> tuple[Row, int, int]:
    """The record, with the characters of its prompt and a generous estimate of its tokens."""
    text = "".join(message["content"] for message in record["prompt"])
    return record, len(text), most_tokens(text)


def write_verl(
    path: Path, split: str, records: Iterable[tuple[str, tuple[Row, int, int]]]
) -> dict[str, int]:
    """Write `measured` prompts, each after its dataset's name. Return how long they are."""
    characters, tokens = [], 0

    def rows() -> Iterator[Row]:
        nonlocal tokens
        for index, (dataset, (record, length, most)) in enumerate(records):
            characters.append(length)
            tokens = max(tokens, most)
            others = {name: value for name, value in record.items() if name != "prompt"}
            yield {
                "data_source": f"logicgen/{dataset}",
                "prompt": record["prompt"],
                "ability": "logic",
                "reward_model": {"style": "rule", "ground_truth": record["answer"]},
                "extra_info": {"index": index, "split": split, **others},
            }

    write_parquet(path, rows())
    return {
        "median_characters": statistics.median_low(characters),
        "most_characters": max(characters),
        "most_tokens": tokens + _TEMPLATE_TOKENS,
    }
