"""The judge of an entailment row's logic.

It shares no code with `logicgen.logic`, which produces the rows, and asks another of python-sat's
solvers. Keep it slow and obvious.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from pysat.solvers import Minisat22

from .row_type import Faults, Row

Clause = frozenset[int]
ENTAILING = ("entailed", "inconsistent")


def has_model(solver: Minisat22, assumed: Sequence[int] = ()) -> bool | None:
    """None if the solver has a budget, and has spent it."""
    # `solve` would replace the handler of Ctrl-C with one that crashes other threads.
    return solver.solve_limited(assumed, expect_interrupt=True)  # type: ignore[no-any-return]


class AnyJudge(Protocol):
    def satisfiable(self, selection: Iterable[int]) -> bool: ...


class Judge:
    """Says which selections of some clauses can all be true."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self._solver = Minisat22()
        # Variable i + 1 switches clause i on. The solver reserves memory up to the largest
        # variable, so atoms are numbered as they come.
        numbers: dict[int, int] = {}
        for switch, clause in enumerate(clauses, 1):
            literals = [-switch]
            for literal in clause:
                number = numbers.setdefault(abs(literal), len(clauses) + len(numbers) + 1)
                literals.append(number if literal > 0 else -number)
            self._solver.add_clause(literals)

    def satisfiable(self, selection: Iterable[int]) -> bool:
        return bool(has_model(self._solver, [number + 1 for number in selection]))


def check_logic(row: Row) -> Faults:
    """Each column that is wrong about the row's clauses, with the reason."""
    premises = [frozenset(clause) for clause in row["premise_clauses"]]
    hypothesis = frozenset(row["hypothesis_clause"])
    denials = [frozenset([-literal]) for literal in row["hypothesis_clause"]]
    judge = Judge([*premises, *denials, hypothesis])
    given, denied = range(len(premises)), range(len(premises), len(premises) + len(denials))
    verdict = verdict_of(judge, given, denied)
    if entailed := verdict in ENTAILING:
        faults = {
            "core": core_fault(judge, given, denied, row["core"]),
            "proof": _proof_fault(premises, denials, row["core"], row["proof"]),
        }
    else:
        faults = {"countermodel": _countermodel_fault(premises + denials, row["countermodel"])}
    expected = {
        "label": int(entailed),
        "verdict": verdict,
        "kind": _kind(premises, hypothesis, verdict) if entailed else None,
        "depth": propagation_depth(premises, hypothesis) if entailed else None,
    }
    return column_faults(row, expected, faults, "countermodel")


def column_faults(
    row: Row, expected: Mapping[str, object], faults: Mapping[str, str | None], countermodel: str
) -> Faults:
    """`faults` has the certificates that the verdict calls for. The others must be empty."""
    for column, value in expected.items():
        if row[column] != value:
            yield column, f"it is {row[column]!r}, but the problem gives {value!r}"
    for column in ("core", "proof", countermodel):
        unwanted = row[column] and f"a row that is {expected['verdict']} has none"
        if fault := faults.get(column, unwanted):
            yield column, fault


def verdict_of(judge: AnyJudge, given: range, denied: range) -> str:
    """The verdict, from a judge of the premises, then the denial, and then the hypothesis."""
    if not judge.satisfiable([*given, *denied]):
        return "entailed" if judge.satisfiable(given) else "inconsistent"
    return "undetermined" if judge.satisfiable([*given, denied.stop]) else "contradicted"


def _kind(premises: Sequence[Clause], hypothesis: Clause, verdict: str) -> str:
    if any(-literal in hypothesis for literal in hypothesis):
        return "tautology"
    if any(premise <= hypothesis for premise in premises):
        return "restated"
    return "inconsistent" if verdict == "inconsistent" else "inferred"


def propagation_depth(premises: Sequence[Clause], hypothesis: Clause) -> int | None:
    """The first round after which a premise is false or two literals clash, if there is one."""
    false, depth = set(hypothesis), 0
    while True:
        left = [premise - false for premise in premises]
        if not all(left) or any(-literal in false for literal in false):
            return depth
        fired = {-literal for rest in left if len(rest) == 1 for literal in rest}
        if fired <= false:
            return None
        false |= fired
        depth += 1


def core_fault(judge: AnyJudge, given: range, denied: range, core: Sequence[int]) -> str | None:
    if len(set(core)) < len(core) or not all(number in given for number in core):
        return f"{core} is not a set of premise indices"
    if judge.satisfiable([*core, *denied]):
        return "its premises do not entail the hypothesis"
    for dropped in core:
        if not judge.satisfiable([*(kept for kept in core if kept != dropped), *denied]):
            return f"premise {dropped} can be dropped"
    return None


def _proof_fault(
    premises: Sequence[Clause], denials: list[Clause], core: Sequence[int], proof: Sequence[Row]
) -> str | None:
    if not proof or proof[-1]["clause"]:
        return "it does not end with the empty clause"
    lines = [*premises, *denials]
    outside_core = set(range(len(premises))) - set(core)
    for step in proof:
        name, false = f"line {len(lines)}", set(step["clause"])
        if not step["uses"]:
            return f"{name} uses nothing"
        for position, used in enumerate(step["uses"], 1):
            if not 0 <= used < len(lines):
                return f"{name} uses {used}, which is not an earlier line"
            if used in outside_core:
                return f"{name} uses premise {used}, which is not in the core"
            rest, last = lines[used] - false, position == len(step["uses"])
            if len(rest) != (0 if last else 1):
                return f"in {name}, line {used} is not {'false' if last else 'a unit'}"
            false.update(-literal for literal in rest)
        lines.append(frozenset(step["clause"]))
    return None


def _countermodel_fault(lines: Sequence[Clause], model: Sequence[int]) -> str | None:
    atoms = {abs(literal) for line in lines for literal in line}
    if sorted(map(abs, model)) != sorted(atoms):
        return "it does not have one literal for each atom"
    true = set(model)
    if any(true.isdisjoint(line) for line in lines):
        return "it makes a premise false or the hypothesis true"
    return None
