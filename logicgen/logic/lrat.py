"""Turn a solver's lemmas into a proof: drop the needless ones, and add what each step uses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import LogicgenError
from ..jit import jit
from .batch import Batch, Clause, from_problems
from .glucose import Deadline
from .kernel.propagation import assign, propagate, restart
from .kernel.search import learn
from .kernel.workspace import NONE, Workspace, load, workspace_for


@jit
def _uses(w: Workspace, batch: Batch, number: int) -> NDArray[np.int64]:
    """The earlier lines from which line `number` follows, last first. Empty if it does not."""
    if not w.counts[0].lines:
        load(w, batch, 0)
    for later in range(number, w.counts[0].premises):
        w.lines[later].active = False
    restart(w)
    for cell in range(w.lines[number].start, w.lines[number].end):
        assign(w, -w.cells[cell].literal, NONE)
    conflict = propagate(w)
    if conflict == NONE:
        return w.uses[:0]
    learn(w, conflict)
    return w.uses[: w.lines[w.counts[0].lines - 1].uses_end]


def add_hints(
    given: dict[int, Clause], lemmas: Sequence[list[int]], first_step: int, deadline: Deadline
) -> list[dict[str, list[int]]]:
    """The proof of the last lemma from the `given` lines, whose keys are their numbers.

    With a step's `clause` assumed false, each line that it `uses` is a unit, and the last is false.
    """
    batch = from_problems([([*given.values(), *lemmas], [])])
    w = workspace_for(batch)
    uses: dict[int, list[int]] = {}
    needed = {len(given) + len(lemmas) - 1}
    for line in reversed(range(len(given), len(given) + len(lemmas))):
        if line in needed:
            deadline.check()
            uses[line] = _uses(w, batch, line)[::-1].tolist()
            if not uses[line]:
                raise LogicgenError("python-sat's proof has a gap. Please report this as a bug.")
            needed.update(uses[line])
    kept = sorted(uses)
    numbers = dict(enumerate(given)) | {line: first_step + i for i, line in enumerate(kept)}
    return [
        {"clause": lemmas[line - len(given)], "uses": [numbers[used] for used in uses[line]]}
        for line in kept
    ]
