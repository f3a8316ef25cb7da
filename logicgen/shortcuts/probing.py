"""Running the probes: fitted on training and asked about the other splits, or cross-validated."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import issparse, vstack
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from ..executors.local import local_workers
from ..progress import progress_bar
from .graph import Words
from .inputs.rows import CONTRADICTED, ENTAILED, UNDETERMINED, Truths
from .probes.learners import Learner, Model
from .probes.problems import Problems
from .probes.table import Probe
from .scores import Guesses

_SURE = 20.0


class Trial:
    """If there are no `training` splits, all the splits are cross-validated together."""

    def __init__(self, splits: Mapping[str, Problems], training: list[str]) -> None:
        self._splits, self._training = splits, training
        self._sources = [splits[name] for name in training or splits]
        self.truths: Truths = np.concatenate([problems.truths for problems in self._sources])
        self.folds = None if training else 2 if len(self.truths) >= 20_000 else 5

    def run(
        self, probes: Mapping[str, Probe], workers: int, progress: bool
    ) -> dict[str, dict[str, Guesses]]:
        """The guesses, by probe and then by split."""
        found, self._threads = {}, ThreadpoolController()
        with (
            # The linear model stops after a fixed number of steps, by design.
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            self._threads.limit(limits=1, user_api="blas"),
            local_workers(min(workers, len(probes)), processes=False) as pool,
            progress_bar("Probing", len(probes), shown=progress, unit=" probes") as bar,
        ):
            for name, guesses in zip(probes, pool.map(self._guess, probes.values()), strict=True):
                found[name] = guesses
                bar.update()
        return found

    def _guess(self, probe: Probe) -> dict[str, Guesses]:
        asked = {n: p for n, p in self._splits.items() if probe.is_rule or n not in self._training}
        if probe.learner is None:
            return {name: np.where(probe.look(p), _SURE, -_SURE) for name, p in asked.items()}
        parts = list(map(probe.look, self._sources))
        lengths = [part.shape[0] for part in parts]
        truths = np.concatenate([p.truths[:n] for p, n in zip(self._sources, lengths, strict=True)])
        units = np.concatenate([p.units[:n] for p, n in zip(self._sources, lengths, strict=True)])
        inputs = vstack(parts) if issparse(parts[0]) else np.concatenate(parts)
        del parts  # Bags of colours can take a gigabyte.
        # This limit holds for the calling thread alone.
        with self._threads.limit(limits=1, user_api="openmp"):
            if not self.folds:
                model = _learn(probe.learner, inputs, truths, units)
                return {name: model(probe.look(p)) for name, p in asked.items()}
            numbers, guesses = units % np.uint64(self.folds), np.empty((len(units), 2))
            for fold in (numbers == number for number in np.unique(numbers)):
                model = _learn(probe.learner, inputs[~fold], truths[~fold], units[~fold])
                guesses[fold] = model(inputs[fold])
        return dict(zip(asked, np.split(guesses, np.cumsum(lengths)[:-1]), strict=True))


def _learn(fit: Learner, inputs: Any, truths: Truths, units: Words) -> Model:
    """Fit one model for "entailed or not", and a second for "contradicted or undetermined"."""
    first, rest = fit(inputs, (truths == ENTAILED).astype(np.int64), units), truths != ENTAILED
    if not {CONTRADICTED, UNDETERMINED} <= set(np.unique(truths)):
        constant = _SURE if CONTRADICTED in truths else -_SURE
        return lambda rows: np.column_stack(np.broadcast_arrays(first(rows), constant))
    second = fit(inputs[rest], truths[rest].astype(np.int64), units[rest])
    return lambda rows: np.column_stack([first(rows), second(rows)])
