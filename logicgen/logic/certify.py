"""Labels and certificates for a batch: from the small search where it suffices, else python-sat."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from . import glucose
from .batch import Batch, Clause, lists, problem_at, renumbered
from .glucose import Deadline
from .kernel.evidence import VERDICTS, Evidence, find_evidence
from .kernel.search import UNDECIDED, search_labels
from .kernel.truth_tables import tables_for
from .kernel.workspace import NONE, workspace_for
from .lrat import add_hints

KINDS = ("tautology", "restated", "inconsistent", "inferred")
_NO_DEADLINE = Deadline()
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


def certify(batch: Batch, deadline: Deadline = _NO_DEADLINE) -> pa.Table:
    """The columns label, verdict, kind, depth, core, proof and countermodel."""
    found = find_evidence(workspace_for(batch), batch)
    table = evidence_table(found)
    hard = np.flatnonzero(found.verdicts == UNDECIDED)
    if len(hard):
        starts = table["core"].take(hard).to_pylist()
        solved = [
            _certify_hard(*problem_at(batch, problem), start, deadline)
            for problem, start in zip(hard.tolist(), starts, strict=True)
        ]
        table = with_rows(table, hard, solved)
    verdicts = table["verdict"].to_numpy()
    entailed = verdicts >= VERDICTS.index("entailed")
    # Round 0 finds a clash exactly when the hypothesis is a tautology or contains a premise.
    kinds = np.where(
        found.depths == 0,
        np.minimum(pc.list_value_length(table["core"]).to_numpy(), 1),
        np.where(verdicts == VERDICTS.index("inconsistent"), 2, 3),
    )
    return pa.table(
        {
            "label": entailed.astype(np.int64),
            "verdict": pa.array(VERDICTS).take(verdicts),
            "kind": pa.array(KINDS).take(pa.array(kinds, mask=~entailed)),
            "depth": pa.array(found.depths, mask=found.depths == NONE),
            **{name: table[name] for name in ("core", "proof", "countermodel")},
        }
    )


def with_rows(table: pa.Table, places: NDArray[np.intp], rows: list[dict[str, Any]]) -> pa.Table:
    """The table with other rows in these places."""
    order = np.arange(len(table))
    order[places] = len(table) + np.arange(len(places))
    return pa.concat_tables([table, pa.Table.from_pylist(rows, table.schema)]).take(order)


def evidence_table(found: Evidence) -> pa.Table:
    halves = lists(found.step_starts, found.steps)
    clauses = np.arange(0, len(halves), 2)
    steps = pa.StructArray.from_arrays(
        [halves.take(clauses), halves.take(clauses + 1)], ["clause", "uses"]
    )
    return pa.table(
        {
            "verdict": found.verdicts,
            "core": lists(found.core_starts, found.cores),
            "proof": lists(found.proof_starts, steps),
            "countermodel": lists(found.model_starts, found.models),
        }
    )


def _certify_hard(
    clauses: Sequence[Clause], goal: Clause, start: Sequence[int], deadline: Deadline
) -> dict[str, Any]:
    """Certify one problem with python-sat. `start` has the premises from which to cut a core."""
    premises, hypothesis, back = renumbered(clauses, goal)
    denials = [[-literal] for literal in hypothesis]
    atoms = len(back) // 2
    model = glucose.least_model(premises + denials, atoms, deadline)
    if model is not None:
        possible = glucose.satisfiable([*premises, hypothesis], deadline)
        return {
            "verdict": VERDICTS.index("undetermined" if possible else "contradicted"),
            "core": [],
            "proof": [],
            "countermodel": [back[literal] for literal in model],
        }
    consistent = glucose.satisfiable(premises, deadline)
    core = glucose.cut_core(
        {number: premises[number] for number in start}, denials, atoms, deadline
    )
    given: dict[int, Clause] = {number: premises[number] for number in core}
    given |= dict(enumerate(denials, len(premises)))
    lemmas = glucose.lemmas(list(given.values()), deadline)
    proof = add_hints(given, lemmas, len(premises) + len(denials), deadline)
    for step in proof:
        step["clause"] = [back[literal] for literal in step["clause"]]
    return {
        "verdict": VERDICTS.index("entailed" if consistent else "inconsistent"),
        "core": core,
        "proof": proof,
        "countermodel": [],
    }
