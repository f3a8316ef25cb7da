"""Depth, verdict, core, proof and countermodel, for the problems that the small search decides."""

from typing import NamedTuple

import numpy as np

from ...jit import jit, jit_inlined, jit_inner
from ..batch import Batch, Ints, premises_in, with_room
from .search import REFUTED, SATISFIED, UNDECIDED, search
from .truth_tables import TruthTables, first_model, tables_for, tabulate, write_model
from .workspace import NONE, Workspace, load

VERDICTS = ("undetermined", "contradicted", "entailed", "inconsistent")
"""A verdict's code is its place here, so the label is the code divided by two."""

MOST_CORE_WORK = 30_000_000
"""Lines examined for one core, about a quarter of a second. It keeps timeouts honest."""


class Evidence(NamedTuple):
    """Flat columns, with offsets. `steps` holds two lists a step: its clause, then its uses.

    A problem whose verdict is UNDECIDED has its depth and, in `cores`, the premises from which
    a core is still to be cut.
    """

    verdicts: Ints
    depths: Ints
    core_starts: Ints
    cores: Ints
    model_starts: Ints
    models: Ints
    proof_starts: Ints
    step_starts: Ints
    steps: Ints


@jit_inlined
def mark_used(w: Workspace) -> None:
    """Mark the lines on which the last lemma rests."""
    counts = w.counts[0]
    for number in range(counts.lines):
        w.lines[number].used = number == counts.lines - 1
    for number in range(counts.lines - 1, counts.hypothesis, -1):
        if w.lines[number].used:
            for i in range(w.lines[number].uses_start, w.lines[number].uses_end):
                w.lines[w.uses[i]].used = True


@jit_inner
def _cut_core(w: Workspace) -> int:
    """From last to first, drop each active premise that the others can do without.

    One that the latest refutation did not use needs no search. Ends with the core refuted.
    """
    counts = w.counts[0]
    most_work = counts.work + MOST_CORE_WORK
    for number in range(counts.premises - 1, -1, -1):
        premise = w.lines[number]
        if premise.active:
            premise.active = False
            if premise.used:
                outcome = search(w) if counts.work < most_work else UNDECIDED
                premise.active = outcome != REFUTED
                if outcome == UNDECIDED:
                    return UNDECIDED
                if outcome == REFUTED:
                    mark_used(w)
    return search(w)


@jit_inlined
def _cut_small_core(w: Workspace, t: TruthTables, atoms: int) -> int:
    """The same core, from truth tables. The refutation stands if no premise is dropped."""
    premises, core, dropped = w.counts[0].premises, 0, False
    for number in range(premises):
        core |= w.lines[number].active << number
    for number in range(premises - 1, -1, -1):
        if w.lines[number].active and not first_model(t, atoms, core ^ 1 << number, premises)[1]:
            core ^= 1 << number
            w.lines[number].active, dropped = False, True
    return search(w) if dropped else REFUTED


@jit_inner
def _find_verdict(w: Workspace, label: int) -> int:
    """An entailment is vacuous if the premises have no model. Else try them with the hypothesis."""
    counts = w.counts[0]
    for number in range(counts.hypothesis):
        w.lines[number].active = number < counts.premises
    w.lines[counts.hypothesis].active = label == SATISFIED
    outcome = search(w)
    return UNDECIDED if outcome == UNDECIDED else 2 * label + outcome


@jit_inlined
def write_proof(w: Workspace, step_starts: Ints, steps: Ints, lists: int) -> int:
    """Append the lemmas that are used, numbered as a proof's lines. Return the count of lists."""
    counts = w.counts[0]
    mark_used(w)
    at, next_number = step_starts[lists], counts.hypothesis
    for number in range(counts.hypothesis + 1, counts.lines):
        lemma = w.lines[number]
        if lemma.used:
            lemma.unit = next_number  # The field is idle in a lemma.
            next_number += 1
            for cell in range(lemma.end - 1, lemma.start - 1, -1):
                steps[at] = w.cells[cell].literal
                at += 1
            step_starts[lists + 1] = at
            for i in range(lemma.uses_end - 1, lemma.uses_start - 1, -1):
                steps[at] = w.uses[i] if w.uses[i] < counts.hypothesis else w.lines[w.uses[i]].unit
                at += 1
            step_starts[lists + 2] = at
            lists += 2
    return lists


@jit_inlined
def _examine(w: Workspace, t: TruthTables, atoms: int, found: Evidence, problem: int) -> int:
    """Write the depth, and the countermodel or the core. Return the label, or UNDECIDED."""
    counts = w.counts[0]
    label = search(w)
    found.depths[problem] = NONE
    if label == REFUTED:
        mark_used(w)
        if counts.lines == counts.hypothesis + 2:
            found.depths[problem] = counts.rounds
            for number in range(counts.premises):
                w.lines[number].active = w.lines[number].used
        label = _cut_core(w) if atoms == NONE else _cut_small_core(w, t, atoms)
    core_end, model_end = found.core_starts[problem], found.model_starts[problem]
    if label == SATISFIED:
        for i in range(counts.atoms):
            found.models[model_end] = w.atoms[i] if w.literals[w.atoms[i]].true else -w.atoms[i]
            model_end += 1
    else:
        for number in range(counts.premises):
            if w.lines[number].active:
                found.cores[core_end] = number
                core_end += 1
    found.core_starts[problem + 1], found.model_starts[problem + 1] = core_end, model_end
    return label


@jit_inlined
def _disprove(t: TruthTables, atoms: int, premises: int, found: Evidence, problem: int) -> bool:
    """Write a small problem's verdict, and all its evidence if it has a countermodel."""
    word, bit = first_model(t, atoms, (1 << premises) - 1, premises)
    label = SATISFIED if bit else REFUTED
    tried = premises + (label == SATISFIED)
    found.verdicts[problem] = 2 * label + (not first_model(t, atoms, (1 << tried) - 1, NONE)[1])
    if bit:
        write_model(t, atoms, word, bit, found.models, found.model_starts[problem])
        found.model_starts[problem + 1] = found.model_starts[problem] + atoms
        found.core_starts[problem + 1] = found.core_starts[problem]
        found.proof_starts[problem + 1] = found.proof_starts[problem]
        found.depths[problem] = NONE
    return label == SATISFIED


@jit
def _fill(w: Workspace, t: TruthTables, batch: Batch, found: Evidence) -> tuple[Ints, Ints]:
    step_starts, steps, lists = found.step_starts, found.steps, 0
    counts = w.counts[0]
    for problem in range(len(found.verdicts)):
        atoms = tabulate(t, batch, problem)
        if atoms != NONE and _disprove(t, atoms, premises_in(batch, problem), found, problem):
            continue
        load(w, batch, problem)
        label = _examine(w, t, atoms, found, problem)
        if label == REFUTED:
            last = w.lines[counts.lines - 1]
            step_starts = with_room(step_starts, lists + 2 * counts.lines + 1)
            steps = with_room(steps, step_starts[lists] + last.end + last.uses_end)
            lists = write_proof(w, step_starts, steps, lists)
        found.proof_starts[problem + 1] = lists // 2
        if label == UNDECIDED:
            found.verdicts[problem] = UNDECIDED
        elif atoms == NONE:
            found.verdicts[problem] = _find_verdict(w, label)
    return step_starts[: lists + 1], steps


def find_evidence(w: Workspace, batch: Batch) -> Evidence:
    """Certify each problem that the small search can."""
    found = new_evidence(batch)
    step_starts, steps = _fill(w, tables_for(w), batch, found)
    return found._replace(step_starts=step_starts, steps=steps)


def new_evidence(batch: Batch) -> Evidence:
    count = len(batch.problem_starts) - 1

    def zeros(length: int) -> Ints:
        return np.zeros(length, np.int32)

    return Evidence(
        verdicts=zeros(count),
        depths=zeros(count),
        core_starts=zeros(count + 1),
        cores=zeros(len(batch.clause_starts)),
        model_starts=zeros(count + 1),
        models=zeros(len(batch.literals) + 1),
        proof_starts=zeros(count + 1),
        step_starts=zeros(2 * count + 1),
        steps=zeros(4 * count),
    )
