"""The Parquet file that verl trains on."""

import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...rows.row_type import Row
from ..tokens import most_tokens
from .formats import write_records

# verl measures a prompt after the chat template has added to it, often a system message too.
_TEMPLATE_TOKENS = 64


def write_verl(path: Path, split: str, records: Iterable[tuple[str, Row]]) -> dict[str, int]:
    """Write conversational prompts, each after its dataset's name. Return how long they are."""
    characters, tokens = [], 0

    def rows() -> Iterator[Row]:
        nonlocal tokens
        for index, (dataset, record) in enumerate(records):
            text = "".join(message["content"] for message in record["prompt"])
            characters.append(len(text))
            tokens = max(tokens, most_tokens(text))
            others = {name: value for name, value in record.items() if name != "prompt"}
            yield {
                "data_source": f"logicgen/{dataset}",
                "prompt": record["prompt"],
                "ability": "logic",
                "reward_model": {"style": "rule", "ground_truth": record["answer"]},
                "extra_info": {"index": index, "split": split, **others},
            }

    write_records(path, rows(), ".parquet")
    return {
        "median_characters": statistics.median_low(characters),
        "most_characters": max(characters),
        "most_tokens": tokens + _TEMPLATE_TOKENS,
    }
