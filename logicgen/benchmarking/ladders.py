"""The small test sets, from easy to hard, that `bench` draws when it is given no dataset.

Each is the built-in recipe `ladder-NAME`, and is named after its strategy. Inspect loads this
module for every evaluation, so the heavy imports wait for a call.
"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import TEMPLATES

if TYPE_CHECKING:
    from ..dataset.reader import Dataset

DEFAULT_SEED = 0
_PREFIX = "ladder-"


def ladder_names() -> list[str]:
    files = TEMPLATES.glob(f"recipes/{_PREFIX}*.toml")
    return sorted(file.stem.removeprefix(_PREFIX) for file in files)


def row_type_of(name: str) -> str:
    from ..rows.kinds import KINDS
    from ..strategies.interface import Strategy
    from ..strategies.registry import load_strategy

    strategy = load_strategy(name)
    assert isinstance(strategy, Strategy) and strategy.language, "relations have no ladder"
    return KINDS[strategy.language].row_type


def ladder(name: str, seed: int, folder: Path) -> "Dataset":
    """The dataset, which is drawn into this folder unless it is there already."""
    from ..pipeline.build import build
    from ..sources import open_dataset

    out = folder / f"{_PREFIX}{name}-{seed}"
    if out.is_dir():
        return open_dataset(out)
    logging.getLogger("logicgen").info("Drawing %s.", out)
    return build(recipe=_PREFIX + name, seed=seed, out=out, workers=1)
