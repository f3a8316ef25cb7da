"""Weisfeiler–Leman colours of the graph that joins each literal to its clauses and its negation.

A colour is a hash of a node's neighbourhood, in which the symbols' names play no part. In a round
each literal takes in the colours of its clauses and of its negation's, and then each clause takes
in those of its literals. A literal with terms is coloured by those too.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from ...jit import jit, jit_inner
from ...logic.batch import Ints, starts_of
from ...rng import mix
from ..graph import ENTRY, PREMISE, Graph, Words, set_default
from .bags import bags_of

_U = np.uint64
_ROWS_AT_A_TIME = 5_000
# A pass is its rounds, whether it sees signs, and whether it tells individuals apart by what is
# said of them. A pass that does so is short, or each colour would be unique to its problem.
OF_CLAUSES = np.array([(2, False, False), (1, True, False)], np.int32)
OF_FORMULAS = np.array([(3, False, False), (2, True, False), (1, False, True)], np.int32)


class Colouring(NamedTuple):
    literals: Words
    """This and `sums` are indexed by literal. An individual counts as a positive literal."""
    sums: Words
    terms: Words
    """What a literal sees of each individual or variable."""
    arguments: Words
    """For each literal of the problem in turn, one colour for all its terms."""
    clauses: Words
    seen: NDArray[Any]
    """A hash table of the colours that literals have in one round."""


def _colouring_for(graph: Graph) -> Colouring:
    slots = 2 * int(graph.symbols.max(initial=0)) + 1
    terms = slots - int(graph.terms.min(initial=0))
    literals = np.diff(graph.clause_starts[graph.problem_starts]).max(initial=0)
    clauses = np.diff(graph.problem_starts).max(initial=0)
    colours = (np.zeros(length, np.uint64) for length in (slots, slots, terms, literals, clauses))
    return Colouring._make([*colours, np.zeros(2 << slots.bit_length(), ENTRY)])


def colour_bags(graph: Graph, count: int, passes: Ints) -> csr_matrix:
    """The colours of each round, for the first `count` problems."""
    bags, colouring = [], _colouring_for(graph)
    for start in range(0, count, _ROWS_AT_A_TIME):
        end = min(start + _ROWS_AT_A_TIME, count)
        nodes = graph.symbols[start:end] + np.diff(graph.problem_starts[start : end + 1])
        starts = starts_of(nodes * passes[:, 0].sum())
        colours = np.empty(starts[-1], np.uint64)
        _local_colours(graph, colouring, start, end, passes, colours)
        bags.append(bags_of(colours, starts))
    return vstack(bags, format="csr")


def invariants_of(graph: Graph, signed: bool) -> Words:
    """A hash of each problem's stable colours. Problems that differ in it are not renamings."""
    return _hashes(graph, _colouring_for(graph), np.arange(len(graph.symbols)), signed, False)


def forms_of(graph: Graph, problems: NDArray[np.intp], signed: bool) -> Words:
    """A hash that only renamings share, taken once every literal has a colour of its own.

    While literals tie, one is singled out and refinement goes on. Renamings get different hashes
    only if tied literals play different roles, as in two rings of different lengths.
    """
    return _hashes(graph, _colouring_for(graph), problems, signed, True)


@jit_inner
def _start_colours(graph: Graph, problem: int, c: Colouring, signed: bool) -> None:
    """Tell apart the hypothesis, the lengths of clauses and, if asked, the signs of literals."""
    for symbol in range(1, graph.symbols[problem] + 1):
        c.literals[symbol], c.literals[-symbol] = mix(_U(1 + signed)), mix(_U(1 + 2 * signed))
        c.terms[symbol] = _U(1)
    first = graph.problem_starts[problem]
    for clause in range(first, graph.problem_starts[problem + 1]):
        c.clauses[clause - first] = _U(graph.roles[clause])
        if len(graph.terms) and graph.roles[clause] != PREMISE:
            start, end = graph.clause_starts[clause], graph.clause_starts[clause + 1]
            for at in range(graph.term_starts[start], graph.term_starts[end]):
                c.terms[graph.terms[at]] = _U(2)
    _colour_clauses(graph, problem, c)


@jit_inner
def _colour_arguments(graph: Graph, start: int, end: int, offset: int, c: Colouring) -> None:
    """Colour the arguments in one clause. A variable is known by the places where it stands."""
    terms, starts = graph.terms, graph.term_starts
    for at in range(starts[start], starts[end]):
        if terms[at] < 0:
            c.terms[terms[at]] = _U(0)
    for i in range(start, end):
        for at in range(starts[i], starts[i + 1]):
            if terms[at] < 0:
                c.terms[terms[at]] += mix(c.literals[graph.literals[i]] + _U(at - starts[i]))
    for i in range(start, end):
        colour = _U(0)
        for at in range(starts[i], starts[i + 1]):
            colour = mix(colour + c.terms[terms[at]])
        c.arguments[i - offset] = colour


@jit_inner
def _colour_clauses(graph: Graph, problem: int, c: Colouring) -> None:
    first, has_terms = graph.problem_starts[problem], len(graph.terms) > 0
    offset = graph.clause_starts[first]
    for clause in range(first, graph.problem_starts[problem + 1]):
        start, end = graph.clause_starts[clause], graph.clause_starts[clause + 1]
        total = _U(3) * c.clauses[clause - first]
        if has_terms:
            _colour_arguments(graph, start, end, offset, c)
        for i in range(start, end):
            colour = c.literals[graph.literals[i]]
            total += mix(colour + c.arguments[i - offset]) if has_terms else colour
        c.clauses[clause - first] = mix(total)


@jit_inner
def _refine(graph: Graph, problem: int, c: Colouring, individuals: bool) -> None:
    """Run one round. Literals see the individuals' new colours only if `individuals` is set."""
    symbols, first = graph.symbols[problem], graph.problem_starts[problem]
    offset = graph.clause_starts[first]
    for literal in range(-symbols, symbols + 1):
        c.sums[literal] = _U(3) * c.literals[literal]
    for clause in range(first, graph.problem_starts[problem + 1]):
        for i in range(graph.clause_starts[clause], graph.clause_starts[clause + 1]):
            literal, colour = graph.literals[i], c.clauses[clause - first]
            if len(graph.terms):
                colour = seen = mix(colour + c.arguments[i - offset])
                for at in range(graph.term_starts[i], graph.term_starts[i + 1]):
                    if graph.terms[at] > 0:
                        place = _U(at - graph.term_starts[i])
                        c.sums[graph.terms[at]] += mix(seen + c.literals[literal] + place)
            c.sums[literal] += colour
    for literal in range(-symbols, symbols + 1):
        c.literals[literal] = mix(mix(c.sums[literal]) + c.sums[-literal])
    for symbol in range(1, symbols + 1 if individuals and len(graph.terms) else 0):
        c.terms[symbol] = c.literals[symbol]
    _colour_clauses(graph, problem, c)


@jit
def _local_colours(
    graph: Graph, c: Colouring, start: int, end: int, passes: Ints, colours: Words
) -> None:
    count = 0
    for problem in range(start, end):
        for rounds, signed, individuals in passes:
            _start_colours(graph, problem, c, signed > 0)
            for _ in range(rounds):
                _refine(graph, problem, c, individuals > 0)
                # A literal's colour fixes its negation's, so one of the two is enough.
                for symbol in range(1, graph.symbols[problem] + 1):
                    colours[count], count = min(c.literals[symbol], c.literals[-symbol]), count + 1
                for i in range(graph.problem_starts[problem + 1] - graph.problem_starts[problem]):
                    colours[count], count = c.clauses[i], count + 1


@jit
def _hashes(
    graph: Graph, c: Colouring, problems: NDArray[np.intp], signed: bool, break_ties: bool
) -> Words:
    hashes, rounds = np.zeros(len(problems), np.uint64), np.int64(0)
    for i, problem in enumerate(problems):
        _start_colours(graph, problem, c, signed)
        ties, symbols = 2**31, graph.symbols[problem]
        while ties:
            _refine(graph, problem, c, np.bool_(True))  # type: ignore[arg-type]
            before, ties, least, rounds = ties, 0, 0, rounds + 1
            for literal in range(-symbols, symbols + 1):
                colour = c.literals[literal]
                if literal and set_default(c.seen, rounds, colour, literal) != literal:  # type: ignore[arg-type]
                    least = least if ties and c.literals[least] <= colour else literal
                    ties += 1
            if ties >= before:  # The colours are stable.
                if not break_ties:
                    break
                c.literals[least] = mix(c.literals[least] + _U(1))
        hashes[i] = c.clauses[
            : graph.problem_starts[problem + 1] - graph.problem_starts[problem]
        ].sum()
    return hashes
