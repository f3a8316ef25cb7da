"""The entry point of Inspect: `logicgen/knights` and the other ladders, and `logicgen/dataset`.

Inspect loads this module whatever it is asked to run, so the heavy imports wait for a call.
"""

from collections.abc import Callable
from pathlib import Path

import inspect_ai

from .ladders import DEFAULT_SEED, ladder, ladder_names


@inspect_ai.task
def dataset(
    path: str, task: str | None = None, split: str = "test", rows: int | None = None
) -> inspect_ai.Task:
    """A dataset of logicgen. Unlike Inspect's own limit, `rows` keeps the tiers balanced."""
    from ..sources import open_dataset
    from .inspect_task import make_inspect_task

    return make_inspect_task(open_dataset(str(path)), task, split, rows)


def _asking(name: str) -> Callable[..., inspect_ai.Task]:
    def ask_ladder(
        task: str | None = None, seed: int = DEFAULT_SEED, rows: int | None = None
    ) -> inspect_ai.Task:
        """A ladder of logicgen, which is drawn into the folder `data`."""
        from .inspect_task import make_inspect_task

        return make_inspect_task(ladder(name, seed, Path("data")), task, "test", rows)

    return ask_ladder


for _name in ladder_names():
    inspect_ai.task(name=_name)(_asking(_name))
