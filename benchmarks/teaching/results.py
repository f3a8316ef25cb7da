"""The file of one run. It has the scores of every row, but none of the outside sets' text."""

from pathlib import Path
from typing import Any

import msgspec

from logicgen import UsageError
from logicgen.files import write_atomically
from logicgen.llm.records import Reasoning

OWN_ROWS = "Its own rows"
REASONING: dict[str, Reasoning] = {"bare": "none", "worked": "search"}
"""The ways to train the decoder, and the replies that each takes from our chats."""


class Prediction(msgspec.Struct, frozen=True):
    row: int
    """Its place in its file, from 0."""
    group: str
    half: str
    kind: str
    verdict: str
    scores: list[float]
    """One for each of `VERDICTS`."""


class Plan(msgspec.Struct, frozen=True):
    name: str
    source: str
    settings: dict[str, Any]
    model: str
    budget: int
    scatter: bool
    seed: int
    half: str = "both"
    """The rows that are scored. A decoder is slow, so it gets only those that will be shown."""
    sample: int | None = None
    """The most rows of each set to score."""

    def path(self, folder: Path) -> Path:
        return folder / f"{self.name}-{self.model}-{self.budget}-{self.seed}.json"


class Result(msgspec.Struct, frozen=True):
    plan: Plan
    rows: int
    tokens: int
    steps: int
    cpu_minutes: float
    predictions: dict[str, list[Prediction]]


def write_result(result: Result, folder: Path) -> None:
    write_atomically(result.plan.path(folder), msgspec.json.encode(result))


def read_result(path: Path) -> Result:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Result)
    except msgspec.DecodeError as error:
        raise UsageError(f"{path} is not the result of a run ({error}). Move it away.") from None
