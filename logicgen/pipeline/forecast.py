"""An early warning that a build will take hours. It reads the clock, so it changes no row."""

import contextlib
from time import monotonic

import numpy as np

from ..logic.glucose import Deadline, SolverTimeout
from ..progress import warn
from .candidates import CandidateSource


class Forecast:
    """Times some work, and warns once if the rest looks like taking over an hour."""

    def __init__(self, work: str, source: CandidateSource) -> None:
        self._work, self._part, self._warned = work, source.part, False
        self._start: tuple[float, np.ndarray] | None = None

    def observe(self, lacking: np.ndarray) -> None:
        """Note how many items of each kind are still to do. The first call starts the clock."""
        self._start = self._start or (monotonic(), lacking)
        elapsed, done = monotonic() - self._start[0], self._start[1] - lacking
        # Counting one more than was done gives a rate to a kind that has not come up yet.
        hours = int((elapsed * lacking / (done + 1)).max() / 3600)
        if hours and elapsed > 3 and not self._warned:
            self._warned = True
            warn(
                f"{self._work} the rows of {self._part.strategy} may take {hours:,} h or more. To "
                "finish sooner, press Ctrl-C and lower --train, --validation and --test, change "
                f"{self._part.flags}, or add cores with --workers or --scheduler."
            )


def forecast_proofs(source: CandidateSource, workers: int) -> None:
    """Time a few proofs. Hard ones fill a shard so slowly that no progress bar would show it."""
    forecast, seconds = Forecast("Proving", source), 2
    each_worker = source.part.size // source.members // max(1, workers)
    for trial in range(4 if each_worker * seconds > 3600 else 0):
        with contextlib.suppress(SolverTimeout):
            batch = source.draw(np.array([trial])).batch
            source.language.certify(batch, Deadline(seconds, monotonic()))
        forecast.observe(np.array([each_worker - trial]))
