"""A problem of either language as clauses over numbered symbols, which is what probes look at."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..jit import jit, jit_inner
from ..logic.batch import Batch, Ints, starts_of
from ..logic.formulas.batch import Formulas
from ..logic.formulas.clause_form import clause_form
from ..logic.formulas.tree import ATOM, EQUALS, Formula, subformulas
from ..rng import mix

Words = NDArray[np.uint64]

PREMISE, HYPOTHESIS, DENIAL = 1, 2, 3
NO_INTS = np.zeros(0, np.int32)
_PRIVATE = 2**20
ENTRY = np.dtype([("key", np.uint64), ("problem", np.int32), ("value", np.int32)])
_U = np.uint64


class Graph(NamedTuple):
    """A `Batch` whose literals are signed predicates, which may have arguments."""

    literals: Ints
    clause_starts: Ints
    problem_starts: Ints
    roles: Ints
    """Each clause's role. The premises come first. Only formulas have clauses for the denial."""
    terms: Ints = NO_INTS
    """A term is an individual's number, or a variable of its clause: −1, −2 and so on."""
    term_starts: Ints = NO_INTS
    """Where each literal's terms start. It is not read if `terms` is empty."""
    symbols: Ints = NO_INTS
    """How many predicates and individuals each problem has. `normalised` fills it in."""


def owners_of(starts: Ints) -> Ints:
    """For each item, the run that holds it: the starts [0, 2, 3] give [0, 0, 1]."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def sums_of(values: NDArray[Any], starts: Ints) -> NDArray[Any]:
    """The sum of each run of values. Sums of hashes wrap around."""
    totals = np.cumsum(np.insert(values, 0, 0))
    return np.diff(totals[starts])


def columns_of(problems: Any, symbol_starts: Ints) -> Ints:
    """Number the literals of all problems: a symbol gets an even column, its negation the next."""
    firsts = np.repeat(symbol_starts[:-1], np.diff(problems.clause_starts[problems.problem_starts]))
    return 2 * (firsts + np.abs(problems.literals) - 1) + (problems.literals < 0)  # type: ignore[no-any-return]


def sizes_of(graph: Graph) -> Ints:
    """The number of literals and terms in each problem."""
    ends = graph.clause_starts[graph.problem_starts]
    return np.diff(ends + graph.term_starts[ends] if len(graph.terms) else ends)


def graph_of_clauses(batch: Batch) -> Graph:
    roles = np.full(len(batch.clause_starts) - 1, PREMISE, np.int32)
    roles[batch.problem_starts[1:] - 1] = HYPOTHESIS
    return Graph(*batch, roles)


def graph_of_formulas(formulas: Formulas) -> Graph:
    """The clause form of each premise, of the hypothesis and of its denial, with variables."""
    shapes, layout = formulas.shapes, formulas.layout
    forms = [
        _clauses_of(shape, true) if true or number in shapes.hypotheses else []
        for number, shape in enumerate(shapes.formulas)
        for true in (True, False)
    ]
    # Each hypothesis is taken twice, the second time denied.
    ends = layout.problem_starts[1:]
    taken = np.insert(np.arange(len(layout.shapes)), ends, ends - 1)
    starts = starts_of(np.diff(layout.problem_starts) + 1)
    roles = np.full(len(taken), PREMISE, np.int32)
    roles[starts[1:] - 2], roles[starts[1:] - 1] = HYPOTHESIS, DENIAL
    nested = pa.array(forms, pa.list_(pa.list_(pa.list_(pa.int32()))))
    nested = nested.take(2 * layout.shapes[taken] + (roles == DENIAL))
    # These are where each formula's clauses, each clause's literals and each literal's codes start.
    clauses, literals, codes = (
        np.array(level.offsets) for level in (nested, nested.values, nested.values.values)
    )
    values, firsts = np.array(nested.values.values.values), codes[literals[clauses]]
    signs, owners = values[codes[:-1]], owners_of(firsts)
    is_term = np.ones(len(values), np.bool_)
    is_term[codes[:-1]] = is_term[codes[:-1] + 1] = False
    values[codes[:-1]] = 0
    # A slot takes its symbol, and a private code gets a number that no other formula has.
    is_slot, is_private = (values >= 0) & (values < _PRIVATE), values >= _PRIVATE
    slots = layout.symbol_starts[taken][owners[is_slot]] + values[is_slot]
    values[is_slot] = 1 + layout.symbols[slots]
    values[is_private] += 1 + len(formulas.names) + firsts[owners[is_private]]
    return Graph(
        literals=signs * values[codes[:-1] + 1],
        clause_starts=literals,
        problem_starts=clauses[starts],
        roles=np.repeat(roles, np.diff(clauses)),
        terms=values[is_term],
        term_starts=starts_of(np.diff(codes) - 2),
    )


def _clauses_of(shape: Formula, true: bool) -> list[list[list[int]]]:
    """A shape's clauses, in which each literal is its sign, its predicate and then its terms.

    A symbol is given by its slot. Witnesses, "=" and the parts that the clause form treats as
    atoms belong to this formula alone, and count from `_PRIVATE`.
    """
    private: dict[object, int] = {}

    def code(symbol: str | Formula, variables: dict[str, int]) -> int:
        if isinstance(symbol, Formula) or symbol.startswith(("{w", EQUALS)):
            return private.setdefault(symbol, _PRIVATE + len(private))
        if symbol.startswith("{v"):
            return variables.setdefault(symbol, -1 - len(variables))
        return int(symbol.strip("{}"))

    def literal(sign: bool, part: Formula, variables: dict[str, int]) -> list[int]:
        free = (t for each in subformulas(part) for t in each.terms if t.startswith("{v"))
        symbols: list[Any] = [part.name, *part.terms]
        if part.operator != ATOM:
            symbols = [part, *dict.fromkeys(free)]
        return [1 if sign else -1, *(code(symbol, variables) for symbol in symbols)]

    clauses = []
    for clause in (clause for group in clause_form(shape, true) for clause in group):
        variables: dict[str, int] = {}
        clauses.append([literal(sign, part, variables) for sign, part in clause])
    return clauses


def normalised(graph: Graph) -> Graph:
    """Drop repeated literals and premises, and number each problem's symbols from 1."""
    out = Graph(*map(np.zeros_like, graph._replace(symbols=graph.problem_starts[1:])))
    most = int((2 * sizes_of(graph) + np.diff(graph.problem_starts)).max())
    clauses = _normalise(graph, np.zeros(2 << most.bit_length(), ENTRY), out)
    literals = out.clause_starts[clauses]
    return out._replace(
        literals=out.literals[:literals],
        clause_starts=out.clause_starts[: clauses + 1],
        roles=out.roles[:clauses],
        terms=out.terms[: out.term_starts[literals] if len(out.terms) else 0],
        term_starts=out.term_starts[: literals + 1],
    )


@jit_inner
def set_default(table: NDArray[Any], problem: int, key: np.uint64, value: int) -> int:
    """`dict.setdefault` on a hash table, in which the entries of other problems count as free."""
    at = np.int64(key >> _U(1)) & (len(table) - 1)
    while table[at].problem == problem + 1 and table[at].key != key:
        at = (at + 1) & (len(table) - 1)
    if table[at].problem != problem + 1:
        table[at].problem, table[at].key, table[at].value = problem + 1, key, value
    return table[at].value  # type: ignore[no-any-return]


@jit_inner
def _renumbered(symbol: int, table: NDArray[Any], problem: int, counts: Ints) -> int:
    number = set_default(table, problem, mix(_U(symbol)), counts[problem] + 1)
    counts[problem] = max(counts[problem], number)
    return number


@jit
def _normalise(graph: Graph, table: NDArray[Any], out: Graph) -> int:
    """Return the number of clauses. A repeat is written out too, and then overwritten."""
    clauses = 0
    for problem in range(len(out.symbols)):
        for clause in range(graph.problem_starts[problem], graph.problem_starts[problem + 1]):
            end, content = out.clause_starts[clauses], _U(0)
            for i in range(graph.clause_starts[clause], graph.clause_starts[clause + 1]):
                number = _renumbered(abs(graph.literals[i]), table, problem, out.symbols)
                out.literals[end] = number if graph.literals[i] > 0 else -number
                word = mix(_U(out.literals[end] + 2**32))
                if len(graph.terms):
                    at = out.term_starts[end]
                    for term in graph.terms[graph.term_starts[i] : graph.term_starts[i + 1]]:
                        if term > 0:
                            term = _renumbered(term, table, problem, out.symbols)
                        out.terms[at], at, word = term, at + 1, mix(word + _U(term + 2**32))
                    out.term_starts[end + 1] = at
                if set_default(table, problem, mix(word + _U(clause)), i) == i:
                    end, content = end + 1, content + word
            role = graph.roles[clause]
            if role != PREMISE or set_default(table, problem, content, clause) == clause:
                out.roles[clauses], out.clause_starts[clauses + 1] = role, end
                clauses += 1
        out.problem_starts[problem + 1] = clauses
    return clauses
