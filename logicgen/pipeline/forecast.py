"""An early warning of a build that will take hours. It reads the clock, so it only ever talks."""

from collections.abc import Sequence
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from ..logic.glucose import Deadline, SolverTimeout
from ..progress import warn
from ..recipe import Part
from ..settings import flag, option_types, options_to_json
from .candidates import CandidateSource

_WORTH_A_WARNING = 3600
_FIRST_LOOK = 3.0
_TRIALS, _SECONDS_FOR_A_TRIAL, _SECONDS_FOR_ALL = 16, 2.0, 4.0


def forecast_certificates(sources: Sequence[CandidateSource], workers: int) -> None:
    """Time the first certificates of each of these sources, whose problems need python-sat."""
    for key, source in {source.key: source for source in sources}.items():
        rows = sum(other.part.size for other in sources if other.key == key)
        candidates_each = rows / source.members / max(1, workers)
        if candidates_each * _SECONDS_FOR_A_TRIAL < _WORTH_A_WARNING:
            continue
        _is_proved(source, 0)  # Before the clock starts, since this one may have to compile.
        trials, unfinished, start = 0, 0, monotonic()
        while trials < _TRIALS and monotonic() - start < _SECONDS_FOR_ALL:
            unfinished += not _is_proved(source, trials)
            trials += 1
        seconds = (monotonic() - start) / trials * candidates_each
        if seconds >= _WORTH_A_WARNING:
            estimate = f"about {_duration(seconds)}"
            if unfinished:
                estimate = (
                    f"over {_duration(seconds)}, and perhaps far longer: {unfinished} of {trials} "
                    f"trial problems were still unproved after {_SECONDS_FOR_A_TRIAL:g} s"
                )
            _warn(f"Proving {rows:,} rows of {source.part.strategy}", estimate, source.part)


def _is_proved(source: CandidateSource, candidate: int) -> bool:
    batch = source.draw(np.array([candidate])).batch
    try:
        source.language.certify(batch, Deadline(_SECONDS_FOR_A_TRIAL, monotonic()))
    except SolverTimeout:
        return False
    return True


class SelectionForecast:
    """A scan lasts until its rarest stratum is full. It is judged again as its time doubles."""

    def __init__(self, part: Part) -> None:
        self._part, self._draws, self._next_look, self._said = part, 0, _FIRST_LOOK, 0.0
        self._start: tuple[float, NDArray[np.int64]] | None = None

    def observe(self, draws: int, lacking: NDArray[np.int64]) -> None:
        """Take in a block, and the candidates that each stratum lacks after it."""
        if self._start is None:  # The first block may have waited for workers to start.
            self._start = monotonic(), lacking
            return
        self._draws += draws
        elapsed, found = monotonic() - self._start[0], self._start[1] - lacking
        if elapsed < self._next_look:
            return
        self._next_look = 2 * elapsed
        # One more than was found, so that a stratum that has not come up yet has a rate.
        waits = elapsed * lacking / (found + 1)
        seconds, rarest = waits.max(), found[waits.argmax()]
        if seconds >= _WORTH_A_WARNING and not self._said / 3 < seconds < self._said * 3:
            self._said = seconds
            _warn(
                f"Finding the rows of {self._part.strategy}",
                f"{'about' if rarest else 'over'} {_duration(seconds)}, as {self._draws:,} draws "
                f"gave {rarest:,} of the sort that is slowest to fill",
                self._part,
            )


def _warn(work: str, estimate: str, part: Part) -> None:
    names = options_to_json(part.options, changed_only=True) or option_types(type(part.options))
    options = ", ".join(map(flag, names)) or "--strategy"
    warn(
        f"{work} will take {estimate}. To finish sooner, press Ctrl-C and lower --train, "
        f"--validation and --test, change {options}, or add cores with --workers or --scheduler."
    )


def _duration(seconds: float) -> str:
    hours = round(seconds / 3600)
    return f"{hours} hour{'s' * (hours != 1)}" if hours < 48 else f"{round(hours / 24):,} days"
