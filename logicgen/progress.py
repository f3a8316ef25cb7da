"""Progress bars, which go to stderr."""

import logging
import sys
import threading
from contextlib import AbstractContextManager
from typing import Any

from tqdm import tqdm


class _Bar(tqdm):  # type: ignore[type-arg]
    # tqdm's own lock is a semaphore, which a killed process leaks with a warning.
    _lock = threading.RLock()


def progress_bar(description: str, total: int, *, shown: bool, unit: str = " rows") -> Any:
    """A bar to use in a `with` block. In a log file it writes only every few seconds."""
    return _Bar(
        desc=description,
        total=total,
        unit=unit,
        unit_scale=total >= 1000,
        disable=not shown,
        mininterval=0.1 if sys.stderr.isatty() else 5,
    )


def between_bars() -> AbstractContextManager[None]:
    """What this block writes to stderr gets lines of its own, though a bar may be showing."""
    return _Bar.external_write_mode(file=sys.stderr)


def warn(message: str) -> None:
    with between_bars():
        logging.getLogger("logicgen").warning("Warning: %s", message)
