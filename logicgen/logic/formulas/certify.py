"""Verdicts and certificates of first-order problems, in terms of their premises and formulas."""

import contextlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import glucose
from ..batch import Clause, lists, problem_at, starts_of
from ..certify import LINES_A_PROPAGATION, Decisions, certificates, certify_hard
from ..glucose import NO_DEADLINE, Deadline, UndecidedError
from ..kernel.evidence import MOST_CORE_WORK
from ..kernel.search import UNDECIDED
from .batch import Formulas
from .evidence import find_evidence
from .grounding import Ground, ground
from .recurring import Recurring
from .tree import ATOM, NOT
from .verdict import MOST_WORK

DRAW_WORK = MOST_WORK // 10
"""A draw gets a tenth of the usual work, which leaves a margin for all that reads a row."""
_LINES_A_SEARCH = 1_000_000
"""What the small search examines in the time that `find_verdict` usually takes."""

_INTS, _TEXTS = pa.list_(pa.int32()), pa.list_(pa.string())
_SCHEMA = pa.schema(
    {"label": pa.int64(), "verdict": pa.string(), "core": _INTS}
    | {"proof": pa.list_(pa.struct({"clause": _TEXTS, "uses": _INTS}))}
    | {"individuals": _TEXTS, "countermodel_atoms": _TEXTS}
)


def decide(
    formulas: Formulas,
    problems: NDArray[np.integer],
    most: int = MOST_WORK,
    *,
    certifiable: bool = True,
) -> Decisions:
    """The labels and verdicts of these problems. `most` limits the work of each search.

    The verdict is UNDECIDED if the search leaves any question open, even whether the core is
    minimal. So is the label, if it is not known either. It is quicker if the problems need not be
    `certifiable`, for then it seeks no core.
    """
    verdicts, work, hard = [np.empty(0, np.int32)], 0, 0
    is_searched = formulas.needs_search[problems]
    for some in ground(formulas, problems[~is_searched]):
        found, examined = find_evidence(some)
        work += examined + len(some.batch.literals)
        for problem in np.flatnonzero(found.verdicts == UNDECIDED).tolist():
            *premises, denial, hypothesis = _by_owner(some, problem)
            given = [clause for premise in premises for clause in premise.values()]
            label, propagations = glucose.refute([*given, *denial.values()])
            excluded, more = glucose.refute([*given, *([] if label else hypothesis.values())])
            found.verdicts[problem] = 2 * label + excluded
            work, hard = work + (propagations + more) * LINES_A_PROPAGATION, hard + 1
        verdicts.append(found.verdicts)
    codes = np.full(len(problems), UNDECIDED, np.int8)
    codes[~is_searched] = np.concatenate(verdicts)
    labels = codes // 2
    for place in np.flatnonzero(is_searched):
        work, hard = work + _LINES_A_SEARCH, hard + 1
        labels[place], codes[place] = Recurring(formulas, problems[place]).decide(most, certifiable)
    return Decisions(labels, work, hard, codes)


def certify(formulas: Formulas, deadline: Deadline = NO_DEADLINE) -> pa.Table:
    """The columns label, verdict, core, proof, individuals and countermodel_atoms.

    It raises UndecidedError for a problem to which `decide` gives no verdict. The deadline does
    not bound those that need the search.
    """
    plain, others = np.flatnonzero(~formulas.needs_search), np.flatnonzero(formulas.needs_search)
    tables = [_certify(some, deadline) for some in ground(formulas, plain)]
    if not len(others):
        return pa.concat_tables(tables)
    rows = [_certify_searched(formulas, problem) for problem in others.tolist()]
    tables.append(pa.Table.from_pylist(rows, _SCHEMA))
    return pa.concat_tables(tables).take(np.argsort(np.concatenate([plain, others])))


def _certify_searched(formulas: Formulas, problem: int) -> dict[str, Any]:
    recurring = Recurring(formulas, problem)
    with contextlib.suppress(UndecidedError):
        return recurring.certify(DRAW_WORK)
    # The premises may have been shuffled since `decide`, which can change the work.
    return recurring.certify(4 * MOST_WORK)


def _certify(some: Ground, deadline: Deadline) -> pa.Table:
    deadline.check()
    most = min(2**60, deadline.left * MOST_CORE_WORK / 2)  # No deadline can stop compiled code.
    found, _ = find_evidence(some, max(1, int(most)))
    deadline.check()
    table = certificates(found, lambda problem, core: _certify_hard(some, problem, core, deadline))
    individuals = pa.array(some.atoms.names).take(some.individuals)
    return pa.table(
        {
            **{name: table[name] for name in ("label", "verdict", "core")},
            "proof": _proofs(some, table["proof"].to_pylist()),
            "individuals": lists(some.individual_starts, individuals),
            "countermodel_atoms": _true_atoms(some, table["countermodel"].combine_chunks()),
        }
    )


def _by_owner(some: Ground, problem: int) -> list[dict[int, Clause]]:
    """The clauses, by their numbers, of each premise, of the denial and of the hypothesis."""
    groups: list[dict[int, Clause]] = [{} for _ in range(some.premises[problem] + 2)]
    owners = some.owners[some.batch.problem_starts[problem] :]
    for number, clause in enumerate(problem_at(some.batch, problem)[0]):
        groups[owners[number]][number] = clause
    return groups


def _certify_hard(
    some: Ground, problem: int, start: Sequence[int], deadline: Deadline
) -> dict[str, Any]:
    *premises, denial, hypothesis = groups = _by_owner(some, problem)
    atoms, lines = int(np.diff(some.atoms.layout.problem_starts)[problem]), sum(map(len, groups))
    start = start or range(len(premises))
    row = certify_hard(premises, denial, hypothesis.values(), start, atoms, lines, deadline)
    return row | {"countermodel": [literal for literal in row["countermodel"] if literal > 0]}


def _true_atoms(some: Ground, models: pa.ListArray) -> pa.ListArray:
    """Each model's true atoms as text, less those that stand for compound formulas."""
    problems, layout = models.value_parent_indices().to_numpy(), some.atoms.layout
    atoms = layout.problem_starts[problems] + models.flatten().to_numpy() - 1
    is_atomic = np.array([shape.operator == ATOM for shape in some.atoms.shapes.formulas])
    kept = is_atomic[layout.shapes[atoms]]
    starts = starts_of(np.bincount(problems[kept], minlength=len(models)))
    return lists(starts, some.atoms.spell(atoms[kept]))


def _proofs(some: Ground, refutations: Sequence[Sequence[dict[str, Any]]]) -> pa.ListArray:
    """Each refutation, led by the ground clauses that it uses, with formulas for literals."""
    literals, clause_starts, problem_starts = some.batch
    clauses: list[list[int]] = []
    uses: list[list[int]] = []
    lengths = []
    for problem, lemmas in enumerate(refutations):
        if not lemmas:
            lengths.append(0)
            continue
        first, count = problem_starts[problem].item(), np.diff(problem_starts[problem:][:2]).item()
        used = {first + line for lemma in lemmas for line in lemma["uses"] if line < count - 1}
        # A witness must be new, so those steps come first.
        given = sorted(used, key=lambda line: (not some.witnessing[line], line))
        lines = [*(line - first for line in given), *range(count - 1, count - 1 + len(lemmas))]
        numbers = dict(zip(lines, itertools.count(some.premises[problem].item() + 1)))
        clauses += [literals[clause_starts[i] : clause_starts[i + 1]].tolist() for i in given]
        uses += [[] if some.witnessing[line] else [some.owners[line].item()] for line in given]
        clauses += [lemma["clause"] for lemma in lemmas]
        uses += [[numbers[line] for line in lemma["uses"]] for lemma in lemmas]
        lengths.append(len(lines))
    sizes = np.array(list(map(len, clauses)), np.int64)
    flat = np.fromiter(itertools.chain.from_iterable(clauses), np.int32)
    firsts = some.atoms.layout.problem_starts[:-1].repeat(lengths).repeat(sizes)
    members = lists(starts_of(sizes), _spell_literals(some.atoms, firsts + abs(flat) - 1, flat < 0))
    steps = pa.StructArray.from_arrays(
        [members, pa.array(uses, pa.list_(pa.int32()))], ["clause", "uses"]
    )
    return lists(starts_of(lengths), steps)


def _spell_literals(atoms: Formulas, chosen: NDArray[Any], negative: NDArray[np.bool_]) -> pa.Array:
    is_binary = np.array([len(shape.parts) > 1 for shape in atoms.shapes.formulas])
    marks = negative * (1 + is_binary[atoms.layout.shapes[chosen]])
    before, after = (pa.array(each).take(marks) for each in (["", NOT, f"{NOT}("], ["", "", ")"]))
    return pc.binary_join_element_wise(before, atoms.spell(chosen), after, "")
