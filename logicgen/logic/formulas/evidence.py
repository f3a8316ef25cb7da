"""The compiled search on ground problems, in which a premise's clauses come and go together."""

import numpy as np
from numpy.typing import NDArray

from ...jit import jit, jit_inner
from ..batch import Batch, Ints, with_room
from ..kernel.evidence import MOST_CORE_WORK, Evidence, mark_used, new_evidence, write_proof
from ..kernel.search import REFUTED, SATISFIED, UNDECIDED, search
from ..kernel.workspace import Workspace, load, workspace_for
from .grounding import Ground

Flags = NDArray[np.bool_]
_TOO_LONG = -2
"""python-sat is to go on cutting the core, from the premises that are still active."""


def find_evidence(ground: Ground, core_work: int = 0) -> tuple[Evidence, int]:
    """The verdicts, and the lines that were examined for them.

    Given `core_work`, the lines that may be examined for one core, there are certificates too.
    """
    w, found = workspace_for(ground.batch), new_evidence(ground.batch)
    step_starts, steps = _fill(w, ground.batch, ground.owners, ground.premises, found, core_work)
    return found._replace(step_starts=step_starts, steps=steps), int(w.counts["work"][0])


@jit_inner
def _search(w: Workspace, owners: Ints, active: Flags) -> int:
    for line in range(w.counts[0].premises):
        w.lines[line].active = active[owners[line]]
    return search(w)


@jit_inner
def _find_verdict(w: Workspace, owners: Ints, active: Flags, denial: int, label: int) -> int:
    """An entailment is vacuous if the premises have no model. Else try them with the hypothesis."""
    for owner in range(denial + 2):
        active[owner] = owner < denial or (owner > denial and label == SATISFIED)
    outcome = _search(w, owners, active)
    return UNDECIDED if outcome == UNDECIDED else 2 * label + outcome


@jit_inner
def _keep_used(w: Workspace, owners: Ints, active: Flags, denial: int) -> None:
    mark_used(w)
    for owner in range(denial):
        active[owner] = False
    for line in range(w.counts[0].premises):
        active[owners[line]] |= w.lines[line].used


@jit_inner
def _cut_core(w: Workspace, owners: Ints, active: Flags, denial: int, work: int) -> int:
    """Of the premises that the refutation used, drop each that the others can do without."""
    _keep_used(w, owners, active, denial)
    # For a few hundred premises, this is quicker than handing all the lines to python-sat.
    most_work = w.counts[0].work + min(work, max(MOST_CORE_WORK, 1000 * w.counts[0].premises))
    for premise in range(denial - 1, -1, -1):
        if active[premise]:
            if w.counts[0].work > most_work:
                return _TOO_LONG
            active[premise] = False
            outcome = _search(w, owners, active)
            if outcome == UNDECIDED:
                return UNDECIDED
            active[premise] = outcome == SATISFIED
    return _search(w, owners, active)


@jit
def _fill(
    w: Workspace, batch: Batch, all_owners: Ints, premises: Ints, found: Evidence, core_work: int
) -> tuple[Ints, Ints]:
    step_starts, steps, lists = found.step_starts, found.steps, 0
    counts, active = w.counts[0], np.empty(len(all_owners) + 2, np.bool_)
    core_end, model_end, certified = 0, 0, core_work > 0
    for problem in range(len(premises)):
        load(w, batch, problem)
        owners, denial = all_owners[batch.problem_starts[problem] :], np.int64(premises[problem])
        for owner in range(denial + 2):
            active[owner] = owner <= denial
        label = _search(w, owners, active)
        if certified and label == SATISFIED:
            for atom in w.atoms[: counts.atoms]:
                found.models[model_end] = atom
                model_end += w.literals[atom].true
        elif certified and label == REFUTED:
            label = _cut_core(w, owners, active, denial, core_work)  # type: ignore[arg-type]
        if certified and label in (REFUTED, _TOO_LONG):
            for premise in range(denial):
                found.cores[core_end] = premise
                core_end += active[premise]
            label = max(label, UNDECIDED)
        if certified and label == REFUTED:
            last = w.lines[counts.lines - 1]
            step_starts = with_room(step_starts, lists + 2 * counts.lines + 1)
            steps = with_room(steps, step_starts[lists] + last.end + last.uses_end)
            lists = write_proof(w, step_starts, steps, lists)
        found.core_starts[problem + 1], found.model_starts[problem + 1] = core_end, model_end
        found.proof_starts[problem + 1] = lists // 2
        if label != UNDECIDED:
            label = _find_verdict(w, owners, active, denial, label)  # type: ignore[arg-type]
        found.verdicts[problem] = label
    return step_starts[: lists + 1], steps
