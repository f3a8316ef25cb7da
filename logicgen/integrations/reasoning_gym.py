"""Importing this registers each sampled strategy with reasoning-gym, as logicgen_<strategy>."""

import copy
import functools
import itertools
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, make_dataclass
from typing import Any

from ..errors import UsageError
from ..llm.stream import narrowed, tiers_of
from ..settings import switch, whole_number
from ..strategies.interface import Strategy
from ..strategies.registry import load_strategy, strategy_names
from ..tasks import final_answer, read_reply
from .records import open_prompts, require, reward_of

require("reasoning-gym")

from reasoning_gym.coaching import BaseCurriculum, RangeAttributeDefinition  # noqa: E402
from reasoning_gym.factory import ProceduralDataset, register_dataset  # noqa: E402

# Items are made a page at a time, because finding one takes nearly as long. Pages lie far apart in
# the stream, since a task may pass over rows.
_PAGE, _PAGES_KEPT, _ROWS_BETWEEN_PAGES = 100, 200, 10**6


@dataclass
class LogicConfig:
    strategy: str
    seed: int | None = None
    size: int = 500
    min_tier: int | None = None
    max_tier: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """Any other settings of `logicgen.stream`, such as task and split."""
    strict: bool = True
    partial: bool = False

    def validate(self) -> None:
        whole_number(self.size, "size", 1)
        self.strict, self.partial = switch(self.strict, "strict"), switch(self.partial, "partial")


class LogicDataset(ProceduralDataset):
    def __init__(self, config: LogicConfig) -> None:
        super().__init__(config, config.seed, config.size)
        self._rows = open_prompts(config.settings, strategy=config.strategy, seed=self.seed)
        self._tiers = _between(tiers_of(self._rows), config.min_tier, config.max_tier)
        self._pages: dict[int, list[dict[str, Any]]] = {}

    @property
    def category(self) -> str:
        return "logic"

    def __getitem__(self, idx: int) -> dict[str, Any]:
        # As in reasoning-gym's own datasets, `size` ends an iteration but bounds no index.
        if (idx := operator.index(idx)) < 0:
            raise IndexError(f"There is no item {idx}. Count from 0.")
        record = copy.deepcopy(self._page(idx // _PAGE)[idx % _PAGE])
        question = record.pop("prompt")
        metadata = {
            "source_dataset": f"logicgen_{self.config.strategy}",
            "source_index": idx,
            "difficulty": {"tier": (self._tiers[0], self._tiers[-1])},
        }
        entry = {"question": question, "metadata": metadata | record}
        # A proof's answer only names its label. By convention, an item with no oracle has None.
        is_oracle = self.score_answer(record["answer"], entry) == 1
        return entry | {"answer": record["answer"] if is_oracle else None}

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        """`logicgen.reward` for a whole reply, or for what was taken out of its answer tags."""
        if not isinstance(answer, str):
            return 0.0
        # Reasoning, an end token or a marker shows that the text is a whole reply.
        if read_reply(answer).text == answer.strip() and not final_answer(answer, strict=True):
            answer = f"<answer>\n{answer}\n</answer>" if self.config.strict else answer
        record = {**entry["metadata"], "prompt": entry["question"]}
        return reward_of(answer, record, self.config.strict, self.config.partial)

    def _page(self, number: int) -> list[dict[str, Any]]:
        if (page := self._pages.pop(number, None)) is None:
            rows = narrowed(self._rows, self._tiers, number * _ROWS_BETWEEN_PAGES)
            page = list(itertools.islice(rows, _PAGE))
        if len(self._pages) >= _PAGES_KEPT:
            del self._pages[next(iter(self._pages))]
        self._pages[number] = page
        return page


class LogicCurriculum(BaseCurriculum):
    """One attribute, `tier`, whose levels are the strategy's default tiers."""

    def __init__(self, config: type, tiers: list[int]) -> None:
        super().__init__(type(self).__name__, config)
        ends = {"lower_field_name": "min_tier", "upper_field_name": "max_tier"}
        self._define_attributes(RangeAttributeDefinition(name="tier", levels=tiers, **ends))


def _between(tiers: list[int | None], low: int | None, high: int | None) -> Sequence[int | None]:
    if low is None and high is None:
        return tiers
    known = [tier for tier in tiers if tier is not None]
    chosen = [t for t in known if (low is None or low <= t) and (high is None or t <= high)]
    if not chosen or not {low, high} <= {None, *known}:
        raise UsageError(
            f"min_tier {low} and max_tier {high} must be tiers of these settings, the lower first. "
            f'Choose among {known}, or ask for others, as in settings={{"depth": "2-16"}}.'
        )
    return chosen


def _register(strategy: Strategy) -> None:
    # reasoning-gym makes a config from no arguments, so each strategy needs a class of its own.
    name = f"Config_{strategy.name}"
    config = make_dataclass(name, [("strategy", str, strategy.name)], bases=(LogicConfig,))
    config.__module__, globals()[name] = __name__, config  # So that pickle finds it.
    strata = strategy.strata(strategy.options(), "train")
    tiers = sorted({stratum.tier for stratum in strata if stratum.tier is not None})
    curriculum = functools.partial(LogicCurriculum, config, tiers) if tiers else None
    register_dataset(f"logicgen_{strategy.name}", LogicDataset, config, curriculum)


for _strategy in map(load_strategy, strategy_names()):
    if isinstance(_strategy, Strategy):
        _register(_strategy)
