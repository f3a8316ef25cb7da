"""The Parquet file that verl trains on."""

import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...rows.row_type import Row
from ..subsets import Subset
from ..tokens import most_tokens
from .formats import write_records

# verl measures a prompt after the chat template has added to it, often a system message too.
_TEMPLATE_TOKENS = 64


def write_verl(path: Path, subset: Subset, records: Iterable[Row]) -> dict[str, int]:
    """Write conversational prompts, and return how long they are."""
    characters, tokens = [], 0

    def rows() -> Iterator[Row]:
        nonlocal tokens
        for index, record in enumerate(records):
            text = record["prompt"][0]["content"]
            characters.append(len(text))
            tokens = max(tokens, most_tokens(text))
            others = {name: value for name, value in record.items() if name != "prompt"}
            yield {
                "data_source": f"logicgen/{subset.dataset.manifest.about.name}",
                "prompt": record["prompt"],
                "ability": "logic",
                "reward_model": {"style": "rule", "ground_truth": record["answer"]},
                "extra_info": {"index": index, "split": subset.split, **others},
            }

    write_records(path, rows(), ".parquet")
    return {
        "median_characters": statistics.median_low(characters),
        "most_characters": max(characters),
        "most_tokens": tokens + _TEMPLATE_TOKENS,
    }
