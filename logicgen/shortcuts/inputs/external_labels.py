"""What the solver says of other people's rows, which come with no certificate."""

import numpy as np
import pyarrow as pa

from ...errors import UsageError
from ...logic.batch import Batch, from_columns, starts_of
from ...logic.certify import certify, decide
from ...logic.difficulty import depths
from ...logic.formulas import certify as formula_logic
from ...logic.kernel.search import UNDECIDED
from ...logic.kernel.workspace import NONE
from ..graph import graph_of_clauses, normalised
from ..scores import Json
from .rows import CONTRADICTED, ENTAILED, TRUTHS, Truths, has_formulas, read_formulas

MOST_NAMED = 100


def checked(chunk: pa.Table, objections: Json) -> pa.Table:
    """The rows that can be decided, each with a `truth` that agrees with its given label.

    The others are noted in `objections` as "skipped", and wrong labels as "disputed".
    """
    reasons, solved = chunk["reason"].to_pylist(), np.zeros(len(chunk), np.int8)
    readable = np.flatnonzero(chunk["reason"].is_null().to_numpy())
    try:
        solved[readable] = _solve(chunk.take(readable)) if len(readable) else []
    except UsageError:  # Some problem is too large to ground, so find out which.
        for row in readable.tolist():
            try:
                solved[row] = _solve(chunk.take([row]))[0]
            except UsageError as error:
                reasons[row] = str(error)
    for row in np.flatnonzero(solved == UNDECIDED).tolist():
        reasons[row] = "The solver's search reached its limit before the verdict was certain."
    places = zip(chunk.select(["place", "id"]).to_pylist(), reasons, strict=True)
    skipped = [{**row, "reason": reason} for row, reason in places if reason]
    kept = np.array([reason is None for reason in reasons])
    chunk, solved = chunk.filter(kept), solved[kept]
    labels, given = chunk["label"].to_numpy(), chunk["given"].fill_null(-1).to_numpy()
    truths = np.where(given < 0, np.where(labels, ENTAILED, solved == CONTRADICTED), given)
    wrong = np.flatnonzero(truths != solved)
    disputed = chunk.select(["place", "id", "label"]).take(wrong).to_pylist()
    for found, row in zip(disputed, wrong.tolist(), strict=True):
        found["solver"] = int(solved[row] == ENTAILED)
        if given[row] >= 0:
            found |= {"verdict": TRUTHS[given[row]], "solver_verdict": TRUTHS[solved[row]]}
    for noted, rows in ((objections["skipped"], skipped), (objections["disputed"], disputed)):
        noted["rows"] += len(rows)
        noted["named"] += rows[: MOST_NAMED - len(noted["named"])]
    return chunk.append_column("truth", [truths.astype(np.int8)])


def _clauses_of(rows: pa.Table) -> Batch:
    """The solver needs small atom numbers, which other people's clauses may not have."""
    return Batch(*normalised(graph_of_clauses(from_columns(rows)))[:3])


def _solve(rows: pa.Table) -> Truths:
    if has_formulas(rows):
        verdicts = formula_logic.decide(read_formulas(rows), np.arange(len(rows))).verdicts
        return np.minimum(verdicts, ENTAILED)  # type: ignore[arg-type]
    literals, starts, problem_starts = batch = _clauses_of(rows)
    truths = ENTAILED * decide(batch, np.arange(len(rows))).labels
    # A hypothesis is contradicted if an empty clause follows once it is among the premises.
    starts = np.insert(starts, problem_starts[1:], starts[problem_starts[1:]])
    asserted = Batch(literals, starts, starts_of(np.diff(problem_starts) + 1))
    truths[truths == 0] = decide(asserted, np.flatnonzero(truths == 0)).labels
    return truths


def with_certificates(sample: pa.Table, most_hard: int = 200) -> pa.Table:
    """Add `verdict` and `core`, and for clauses `kind` and `depth`.

    The core of a hard problem costs a hundred times as much as its label. So once `most_hard` rows
    have needed python-sat, the remaining rows get only their depth.
    """
    parts, hard = [], 0
    for start in range(0, len(sample), most_hard):
        rows = sample[start : start + most_hard]
        if has_formulas(rows):
            parts.append(formula_logic.certify(formulas := read_formulas(rows)))
            hard += formula_logic.decide(formulas, np.arange(len(rows))).solver_calls
        else:
            parts.append(certify(batch := _clauses_of(rows)))
            hard += decide(batch, np.arange(len(rows))).solver_calls
        parts[-1] = parts[-1].select(["verdict", "core", *["kind"] * (not has_formulas(rows))])
        if hard >= most_hard:
            break
    certified, places = pa.concat_tables(parts), np.arange(len(sample))
    certified = certified.take(pa.array(places, mask=places >= len(certified)))
    for name in certified.column_names:
        sample = sample.append_column(name, certified[name])
    if has_formulas(sample):
        return sample
    rounds = depths(_clauses_of(sample), places)
    return sample.append_column("depth", pa.array(rounds, mask=rounds == NONE))
