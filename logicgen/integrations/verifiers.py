"""An endless taskset for verifiers 0.4. Its id is logicgen-taskset."""

from collections.abc import Iterator
from typing import Any

from .records import open_prompts, require, reward_of

require("verifiers")

import verifiers.v1 as vf  # noqa: E402
from verifiers.v1.harnesses.null import NullHarness  # noqa: E402

# A harness named here is the taskset's default. With verifiers' own, a model could run a solver.
__all__ = ["LogicTaskset", "NullHarness"]


class LogicData(vf.TaskData):
    columns: dict[str, Any]
    """Those of the format "prompts", less the prompt."""


class LogicTaskConfig(vf.TaskConfig):
    strict: bool = True
    """Count only a final Answer: line, answer tag or box."""
    partial: bool = False
    """Give partial credit for a proof."""


class LogicTask(vf.Task[LogicData, vf.State, LogicTaskConfig]):
    @vf.reward
    async def correct(self, trace: vf.Trace) -> float:
        record = {**self.data.columns, "prompt": self.data.prompt}
        return reward_of(trace.last_reply, record, self.config.strict, self.config.partial)


class LogicTasksetConfig(vf.TasksetConfig):
    strategy: str | None = None
    """One that `logicgen strategies` lists."""
    split: str = "train"
    """The pool to draw from. Evaluate on test."""
    seed: int | None = None
    settings: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    """Any other settings of logicgen.stream, such as task and depth."""
    task: LogicTaskConfig = LogicTaskConfig()


class LogicTaskset(vf.Taskset[LogicTask, LogicTasksetConfig]):
    INFINITE = True

    def load(self) -> Iterator[LogicTask]:
        config = self.config
        own = {"strategy": config.strategy, "split": config.split, "seed": config.seed}
        for record in open_prompts(config.settings, **own):
            data = LogicData(id=record["id"], prompt=record.pop("prompt"), columns=record)
            yield LogicTask(data, config.task)
