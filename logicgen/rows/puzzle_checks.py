"""What must hold of any puzzle. python-sat judges, with the checker's own parser and clauses."""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence

from pysat.solvers import Minisat22

from .entailment_checks import has_model
from .puzzle_formulas import Encoding, holds, read, unknowns_in
from .row_type import Faults, Row

_RESERVED = {"none", "and"}


def encode(formulas: Sequence[str]) -> tuple[Encoding, list[int]]:
    """The clauses that define the formulas, and the literal that asserts each. Change neither."""
    return _encode(tuple(formulas))


@functools.lru_cache(maxsize=1)  # A row's own checks follow those of every puzzle.
def _encode(formulas: tuple[str, ...]) -> tuple[Encoding, list[int]]:
    trees = list(map(read, formulas))
    encoding = Encoding(unknowns_in(trees))
    return encoding, list(map(encoding.literal, trees))


def solutions(formulas: Sequence[str], limit: int = 2) -> list[set[str]]:
    """Up to `limit` solutions, each as its true atoms."""
    encoding, asserted = encode(formulas)
    found: list[set[str]] = []
    with Minisat22(bootstrap_with=[*zip(asserted), *encoding.clauses]) as solver:
        while len(found) < limit and has_model(solver):
            true = set(solver.get_model())
            found.append({atom for atom, number in encoding.atoms.items() if number in true})
            solver.add_clause([-n if n in true else n for n in encoding.atoms.values()])
    return found


def spare_premises(formulas: Sequence[str]) -> list[int]:
    """The places of the formulas that follow from the others. Rules and ⊤ are not asked about."""
    encoding, asserted = encode(formulas)
    clues = [place for place, text in enumerate(formulas) if not text.startswith(("{", "⊤"))]
    rules = [[literal] for place, literal in enumerate(asserted) if place not in clues]
    with Minisat22(bootstrap_with=[*rules, *encoding.clauses]) as solver:
        return [
            place
            for place in clues
            if not has_model(solver, [asserted[n] * (-1 if n == place else 1) for n in clues])
        ]


def are_equivalent(one: str, other: str, formulas: Sequence[str]) -> bool:
    """Whether two formulas agree, whatever values the names of this puzzle have."""
    trees, unknowns = [read(one), read(other)], unknowns_in(map(read, formulas))
    if unknowns_in(map(read, [*formulas, one, other])) != unknowns:
        return False
    encoding = Encoding(unknowns)
    a, b = map(encoding.literal, trees)
    with Minisat22(bootstrap_with=[*encoding.clauses, [a, b], [-a, -b]]) as solver:
        return not has_model(solver)


def check_puzzle(row: Row, *, search: bool = True) -> Faults:
    """Each fault of the solution and the answer. Only the `search` rules out other solutions."""
    formulas, solution = row["premise_formulas"], row["solution"]
    try:
        unknowns = unknowns_in(map(read, formulas))
    except (ValueError, RecursionError) as error:
        yield "premise_formulas", str(error)
        return
    spelt = {" ".join(re.findall(r"[^\W_]+", name.casefold())) for name in unknowns}
    if not unknowns or len(spelt - _RESERVED) < len(unknowns):
        yield "premise_formulas", "it has no name, or names that an answer cannot tell apart"
    if (values := _values(solution, unknowns)) is None:
        yield "solution", "it does not give each name of the formulas one of its values"
        return
    if row["answer"] != (answer := _answer(solution, values)):
        yield "answer", f"the solution is {answer}"
    if false := [formula for formula in formulas if not holds(read(formula), values)]:
        yield "solution", f"it makes {false[0]} false"
    elif search and len(found := solutions(formulas)) != 1:
        other = next((sorted(each) for each in found if each != set(solution)), None)
        yield "unique", f"{other} is a solution too"


def _values(solution: Sequence[str], unknowns: Mapping[str, range | None]) -> dict[str, int] | None:
    values = {name: 0 for name, numbers in unknowns.items() if numbers is None}
    meanings = {name: (name, 1) for name in values} | {
        f"{name} = {n}": (name, n) for name, numbers in unknowns.items() for n in numbers or ()
    }
    given = dict(meanings[atom] for atom in solution if atom in meanings)
    is_whole = len(given) == len(solution) and len(values | given) == len(unknowns)
    return values | given if is_whole else None


def _answer(solution: Sequence[str], values: Mapping[str, int]) -> str:
    def label(atom: str) -> tuple[int, str]:
        number = values[atom.split()[0]]
        return (number, f"{number}: ") if " " in atom else (-1, "")

    groups = [
        start + ", ".join(atom.split()[0].replace("_", " ") for atom in atoms)
        for (_, start), atoms in itertools.groupby(sorted(solution, key=label), label)
    ]
    return "; ".join(groups) if groups else "none"
