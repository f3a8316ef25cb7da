"""The row that is trained on or scored."""

from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
VERDICTS = ENTAILED, CONTRADICTED, UNDETERMINED = "entailed", "contradicted", "undetermined"
NLI_VERDICTS = {"entailment": ENTAILED, "contradiction": CONTRADICTED, "neutral": UNDETERMINED}


@dataclass(frozen=True)
class Row:
    premises: tuple[str, ...]
    hypothesis: str
    verdict: str
    group: str
    """Related rows, such as those of one story or trio, share this."""
    kind: str = ""
    """What a detailed report splits the rows by, such as the mood of a syllogism."""
    prompt: str = ""
    reply: str = ""
    """With `prompt`, the chat that a decoder learns."""


Trio = list[Row]


def chunks(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
