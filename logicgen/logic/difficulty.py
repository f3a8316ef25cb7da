"""How many rounds of unit propagation a refutation takes."""

import numpy as np
from numpy.typing import NDArray

from ..jit import jit
from .batch import Batch, Ints
from .kernel.propagation import propagate, restart
from .kernel.workspace import NONE, Workspace, load, workspace_for


def depths(batch: Batch, problems: NDArray[np.int64]) -> Ints:
    """The `depth` of each of these problems, or NONE where propagation meets no conflict."""
    return _depths(workspace_for(batch), batch, problems)


@jit
def _depths(w: Workspace, batch: Batch, problems: NDArray[np.int64]) -> Ints:
    found = np.full(len(problems), NONE, np.int32)
    for i, problem in enumerate(problems):
        load(w, batch, problem)
        if restart(w) != NONE or propagate(w) != NONE:
            found[i] = w.counts[0].rounds
    return found
