"""Labels and certificates for a batch: from the small search where it suffices, else python-sat."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from . import glucose
from .batch import Batch, Clause, lists, problem_at, renumbered
from .glucose import NO_DEADLINE, Deadline
from .kernel.evidence import VERDICTS, Evidence, find_evidence
from .kernel.search import UNDECIDED, search_labels
from .kernel.truth_tables import tables_for
from .kernel.workspace import NONE, workspace_for
from .lrat import add_hints

KINDS = ("tautology", "restated", "inconsistent", "inferred")
LINES_A_PROPAGATION = 20


class Decisions(NamedTuple):
    labels: NDArray[np.int8]
    work: int
    """Lines examined by the small search, and as many as it could have in python-sat's time."""
    solver_calls: int
    verdicts: NDArray[np.int8] | None = None
    """Their places in VERDICTS, where the language gives them."""


def decide(batch: Batch, problems: NDArray[np.integer]) -> Decisions:
    """The labels of these problems of the batch."""
    w = workspace_for(batch)
    labels = search_labels(w, tables_for(w), batch, problems.astype(np.int64))
    hard, work = np.flatnonzero(labels == UNDECIDED), int(w.counts["work"][0])
    for i in hard:
        premises, hypothesis, _ = renumbered(*problem_at(batch, problems[i]))
        denials = [[-literal] for literal in hypothesis]
        labels[i], propagations = glucose.refute(premises + denials)
        work += propagations * LINES_A_PROPAGATION
    return Decisions(labels, work, len(hard))


def count_hard(batch: Batch) -> int:
    """How many of the problems would need python-sat for their certificates."""
    return int(np.sum(find_evidence(workspace_for(batch), batch).verdicts == UNDECIDED))


def certify(batch: Batch, deadline: Deadline = NO_DEADLINE) -> pa.Table:
    """The columns label, verdict, kind, depth, core, proof and countermodel."""
    found = find_evidence(workspace_for(batch), batch)
    table = certificates(
        found, lambda n, core: _certify_hard(*problem_at(batch, n), core, deadline)
    )
    # Round 0 finds a clash exactly when the hypothesis is a tautology or contains a premise.
    kinds = np.where(
        found.depths == 0,
        np.minimum(np.diff(found.core_starts), 1),
        np.where(found.verdicts == VERDICTS.index("inconsistent"), 2, 3),
    )
    kind = pa.array(KINDS).take(pa.array(kinds, mask=found.verdicts < VERDICTS.index("entailed")))
    depth = pa.array(found.depths, mask=found.depths == NONE)
    return table.add_column(2, "kind", kind).add_column(3, "depth", depth)


def certificates(found: Evidence, solve: Callable[[int, list[int]], dict[str, Any]]) -> pa.Table:
    """The columns label, verdict, core, proof and countermodel. It completes `found.verdicts`.

    `solve` certifies each problem that is undecided, given its number and its core so far.
    """
    halves = lists(found.step_starts, found.steps)
    clauses = np.arange(0, len(halves), 2)
    steps = pa.StructArray.from_arrays(
        [halves.take(clauses), halves.take(clauses + 1)], ["clause", "uses"]
    )
    table = pa.table(
        {
            "core": lists(found.core_starts, found.cores),
            "proof": lists(found.proof_starts, steps),
            "countermodel": lists(found.model_starts, found.models),
        }
    )
    if hard := np.flatnonzero(found.verdicts == UNDECIDED).tolist():
        rows = [solve(problem, table["core"][problem].as_py()) for problem in hard]
        found.verdicts[hard] = [row["verdict"] for row in rows]
        order = np.arange(len(table))
        order[hard] = len(table) + np.arange(len(hard))
        table = pa.concat_tables([table, pa.Table.from_pylist(rows, table.schema)]).take(order)
    table = table.add_column(0, "label", pa.array(found.verdicts // 2, pa.int64()))
    return table.add_column(1, "verdict", pa.array(VERDICTS).take(found.verdicts))


def _certify_hard(
    clauses: Sequence[Clause], goal: Clause, start: Sequence[int], deadline: Deadline
) -> dict[str, Any]:
    premises, hypothesis, back = renumbered(clauses, goal)
    denial = {len(premises) + i: [-literal] for i, literal in enumerate(hypothesis)}
    groups = [{number: premise} for number, premise in enumerate(premises)]
    first_step = len(premises) + len(denial)
    row = certify_hard(groups, denial, [hypothesis], start, len(back) // 2, first_step, deadline)
    for step in row["proof"]:
        step["clause"] = [back[literal] for literal in step["clause"]]
    return row | {"countermodel": [back[literal] for literal in row["countermodel"]]}


def certify_hard(
    premises: Sequence[Mapping[int, Clause]],
    denial: Mapping[int, Clause],
    hypothesis: Iterable[Clause],
    start: Iterable[int],
    atoms: int,
    first_step: int,
    deadline: Deadline,
) -> dict[str, Any]:
    """Certify one problem with python-sat. A premise is its clauses, by their line numbers.

    `start` has the premises from which to cut a core.
    """
    given = [clause for premise in premises for clause in premise.values()]
    model = glucose.least_model([*given, *denial.values()], atoms, deadline)
    if model is not None:
        possible = glucose.satisfiable([*given, *hypothesis], deadline)
        verdict = VERDICTS.index("undetermined" if possible else "contradicted")
        return {"verdict": verdict, "core": [], "proof": [], "countermodel": model}
    candidates = {number: premises[number].values() for number in start}
    core = glucose.cut_core(candidates, denial.values(), atoms, deadline)
    lines = {line: clause for n in core for line, clause in premises[n].items()} | dict(denial)
    proof = add_hints(lines, glucose.lemmas(list(lines.values()), deadline), first_step, deadline)
    verdict = VERDICTS.index("entailed" if glucose.satisfiable(given, deadline) else "inconsistent")
    return {"verdict": verdict, "core": core, "proof": proof, "countermodel": []}
