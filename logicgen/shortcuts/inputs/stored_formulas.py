"""Formulas in the syntax of rows, as a graph of their clauses.

Millions of formulas have a few hundred shapes. Compiled code splits each into its names and a hash
of the rest, and only one formula of each hash is parsed.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import UsageError
from ...jit import jit, jit_inner
from ...logic.batch import Ints, bytes_of, joined, starts_of
from ...logic.formulas.clause_form import clause_form
from ...logic.formulas.syntax import parse_formula
from ...logic.formulas.tree import ATOM, Formula, shape_of, subformulas
from ...rng import mix
from ..graph import DENIAL, HYPOTHESIS, PREMISE, Graph, trimmed
from ..normal_form import Words, slot_of

Letters = NDArray[np.uint8]
_U = np.uint64
_STEP = _U(0x9E3779B97F4A7C15)
_OPEN, _CLOSE = b"()"


class Split(NamedTuple):
    """For each formula, a hash of its shape, and hashes of its symbols in the order of slots."""

    shapes: Words
    names: Words
    name_starts: Ints


def formulas_of(rows: pa.Table) -> tuple[pa.StringArray, Ints]:
    """Each row's premises and then its hypothesis, and where each row starts."""
    premises, hypotheses = rows["premise_formulas"], rows["hypothesis_formula"]
    starts, formulas = joined(premises.combine_chunks(), hypotheses.combine_chunks())
    return formulas, starts


def split_names(formulas: pa.StringArray) -> Split:
    return Split(*_split(*bytes_of(formulas)))


def read_graph(formulas: pa.StringArray, problem_starts: Ints) -> Graph:
    """A premise or hypothesis gives the clauses of `clause_form`, and so does the denial."""
    split = split_names(formulas)
    shapes = pa.array(split.shapes).dictionary_encode().indices.to_numpy()
    examples = np.empty(shapes.max() + 1, np.int64)
    examples[shapes] = np.arange(len(shapes))
    denied, programs = set(shapes[problem_starts[1:] - 1].tolist()), []
    for number, example in enumerate(examples.tolist()):
        shape, symbols = shape_of(parse_formula(text := formulas[example].as_py()))
        if len(symbols) != np.diff(split.name_starts[example : example + 2]):
            raise UsageError(f"The formula {text!r} uses one name in two ways. Rename one.")
        programs += [_program(shape, True), _program(shape, False) if number in denied else ()]
    code = np.fromiter(itertools.chain.from_iterable(programs), np.int32)
    # A hypothesis is run twice, the second time denied.
    owners = np.insert(
        np.arange(len(shapes), dtype=np.int32), problem_starts[1:], problem_starts[1:] - 1
    )
    starts = starts_of(np.diff(problem_starts) + 1)
    chosen = 2 * shapes[owners]
    chosen[starts[1:] - 1] += 1
    entries = starts_of(list(map(len, programs)))[chosen]
    sizes = [np.add.reduceat(code[entries + i], starts[:-1], dtype=np.int64) for i in range(4)]
    clauses, literals, terms = (int(size.sum()) for size in sizes[1:])
    lengths = literals, clauses + 1, len(starts), clauses, len(starts) - 1, terms, literals + 1
    out = Graph(*(np.zeros(length, np.int32) for length in lengths))
    room = 2 << int(np.sum(sizes, axis=0).max()).bit_length()
    return trimmed(out, _assemble(split, owners, starts, code, entries, room, out))


@functools.lru_cache(maxsize=2**15)
def _program(shape: Formula, true: bool) -> tuple[int, ...]:
    """The counts of symbols, clauses, literals and terms, and then the clauses.

    A clause is its length and its literals. A literal is its signed symbol, its count of terms and
    those. Symbols count from 1: the slots, and then witnesses and names for compound parts.
    """
    slots = range(len(shape_of(shape)[1]))
    symbols: dict[object, int] = {f"{{{slot}}}": slot + 1 for slot in slots}
    clauses = list(itertools.chain(*clause_form(shape, true)))
    code, term_count = [], 0
    for clause in clauses:
        variables: dict[str, int] = {}
        code.append(len(clause))
        for sign, part in clause:
            free = (t for each in subformulas(part) for t in each.terms if t.startswith("{v"))
            terms = part.terms if part.operator == ATOM else tuple(dict.fromkeys(free))
            name = part.name if part.operator == ATOM else part
            code += [symbols.setdefault(name, len(symbols) + 1) * (1 if sign else -1), len(terms)]
            code += [
                variables.setdefault(term, -1 - len(variables))
                if term.startswith("{v")
                else symbols.setdefault(term, len(symbols) + 1)
                for term in terms
            ]
            term_count += len(terms)
    return len(symbols), len(clauses), sum(map(len, clauses)), term_count, *code


@jit_inner
def _mark_length(text: Letters, at: int, end: int) -> int:
    """The bytes of the connective, space or other mark that stands here. 0 within a name."""
    byte = text[at]
    if byte < 128:
        return 0 if 97 <= byte | 32 <= 122 or 48 <= byte <= 57 or byte == 95 else 1
    if byte == 0xC2 and at + 1 < end and text[at + 1] == 0xAC:  # ¬
        return 2
    # The other connectives lie from U+2190 to U+22BF, where there is no letter.
    is_symbol = byte == 0xE2 and at + 2 < end and 256 * text[at + 1] + text[at + 2] >= 0x8690
    return 3 if is_symbol and text[at + 1] <= 0x8A else 0


@jit_inner
def _read_name(text: Letters, at: int, end: int, is_term: bool) -> tuple[np.uint64, int]:
    """A hash of the name that starts here, and its end. A predicate may be named like a term."""
    name = _U(1 + is_term)
    for i in range(at, end):
        if _mark_length(text, i, end):
            return name, i
        name = name * _STEP + _U(text[i])
    return name, end


@jit
def _split(text: Letters, starts: Ints) -> tuple[Words, Words, Ints]:
    shapes, name_starts = np.empty(len(starts) - 1, np.uint64), np.zeros_like(starts)
    names = np.empty((starts[-1] - starts[0]) // 2 + len(starts), np.uint64)
    seen, count = np.empty(len(names), np.uint64), 0
    for formula in range(len(shapes)):
        at, end = np.int64(starts[formula]), np.int64(starts[formula + 1])
        shape, known, is_bound, is_term = _U(1), 0, False, False
        while at < end:
            length = _mark_length(text, at, end)  # type: ignore[arg-type]
            if length:
                last = text[at + length - 1]
                shape = shape * _STEP + _U(last + 256 * length)
                is_bound = length == 3 and (last == 0x80 or last == 0x83)  # ∀ or ∃
                is_term &= last != _CLOSE
                at += length
                continue
            seen[known], at = _read_name(text, at, end, is_term | is_bound)  # type: ignore[arg-type, assignment]
            place = known
            for earlier in range(known):
                place = earlier if seen[earlier] == seen[known] else place
            if place == known and not is_bound:
                names[count] = mix(seen[known])
                count += 1
            known += place == known
            shape = mix(shape + _U(place))
            is_term |= bool(at < end and text[at] == _OPEN)
        shapes[formula], name_starts[formula + 1] = shape, count
    return shapes, names[:count].copy(), name_starts


@jit
def _assemble(
    split: Split, owners: Ints, starts: Ints, code: Ints, entries: Ints, room: int, out: Graph
) -> int:
    """Run each formula's program, and drop repeated premises. Return the number of clauses."""
    keys, holders = np.empty(room, np.uint64), np.full(room, -1, np.int32)
    numbers, own, clauses = np.empty(room, np.int32), np.empty(room, np.int32), 0
    for problem in range(len(starts) - 1):
        symbols = 0
        for run in range(starts[problem], starts[problem + 1]):
            left, at = starts[problem + 1] - run, entries[run] + 4
            role = PREMISE if left > 2 else HYPOTHESIS if left == 2 else DENIAL
            first, end = split.name_starts[owners[run]], split.name_starts[owners[run] + 1]
            for i in range(code[entries[run]]):
                if first + i >= end:
                    own[i + 1] = symbols = symbols + 1
                    continue
                place = slot_of(keys, holders, problem, split.names[first + i])
                if holders[place] != problem:
                    symbols += 1
                    holders[place], numbers[place] = problem, symbols
                own[i + 1] = numbers[place]
            for _ in range(code[entries[run] + 1]):
                literals, length, at, content = out.clause_starts[clauses], code[at], at + 1, _U(0)
                for i in range(literals, literals + length):
                    out.literals[i] = own[code[at]] if code[at] > 0 else -own[-code[at]]
                    terms, word = out.term_starts[i], mix(_U(out.literals[i] + 2**32))
                    for j in range(code[at + 1]):
                        term = code[at + 2 + j]
                        out.terms[terms + j] = own[term] if term > 0 else term
                        word = mix(word + _U(out.terms[terms + j] + 2**32))
                    out.term_starts[i + 1] = terms + code[at + 1]
                    at, content = at + 2 + code[at + 1], content + word
                place = slot_of(keys, holders, problem, content)
                if holders[place] != problem or role != PREMISE:
                    holders[place], out.roles[clauses] = problem, role
                    clauses += 1
                    out.clause_starts[clauses] = literals + length
        out.symbols[problem], out.problem_starts[problem + 1] = symbols, clauses
    return clauses
