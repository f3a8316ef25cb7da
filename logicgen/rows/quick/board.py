"""One row's clauses, with unit propagation and a small DPLL.

Atoms are numbered as they come. Atom a has the literals 2a and 2a + 1, so `^ 1` negates.
"""

from typing import NamedTuple

import numpy as np

from ...jit import jit_inner
from .columns import NULL, Flags, Ints, Lists, Problems

NO, YES, UNDECIDED = 0, 1, 2
_MOST_CONFLICTS = 5_000


class Board(NamedTuple):
    """The lines are the premises, the denials of the hypothesis's literals, and the hypothesis."""

    numbers: Ints
    """For each atom of the vocabulary, its number on the board plus 1, or 0 if it has none."""
    atoms: Ints
    literals: Ints
    starts: Ints
    holders: Ints
    holder_starts: Ints
    """Literal l is in the lines `holders[holder_starts[l] : holder_starts[l + 1]]`."""
    active: Flags
    false: Flags
    """For each literal, whether it is assumed false. It is cleared after each search."""
    trail: Ints
    """The false literals, in order."""
    cases: Ints


def board_for(problems: Problems, vocabulary: int, more_lines: int, more: int) -> Board:
    """Room for any one of the problems, and for further lines with `more` literals in all."""
    entries = int(np.diff(problems.hypotheses.starts).max(initial=0))
    size = int(np.diff(problems.premises.starts[problems.firsts]).max(initial=0)) + 2 * entries
    lines = int(np.diff(problems.firsts).max(initial=0)) + entries + 1
    by_literal = 2 * min(size, vocabulary) + 2

    def ints(count: int) -> Ints:
        return np.zeros(count, np.int32)

    return Board(
        numbers=ints(vocabulary + 1),
        atoms=ints(by_literal),
        literals=ints(size + more),
        starts=ints(lines + more_lines + 1),
        holders=ints(size),
        holder_starts=ints(by_literal),
        active=np.zeros(lines, np.bool_),
        false=np.zeros(by_literal, np.bool_),
        trail=ints(by_literal),
        cases=ints(by_literal),
    )


@jit_inner
def literal_of(board: Board, written: int) -> int:
    """The board's number for a stored literal, or -1 if its atom is not in the problem."""
    atom = abs(np.int64(written))
    if atom >= len(board.numbers) or not board.numbers[atom]:
        return -1
    return 2 * (board.numbers[atom] - 1) + (written < 0)  # type: ignore[no-any-return]


@jit_inner
def write_line(board: Board, line: int, clauses: Lists, index: int) -> bool:
    """Copy a clause to a line, without repeats. False if it has an atom that the problem lacks."""
    end = board.starts[line]
    for at in range(clauses.starts[index], clauses.starts[index + 1]):
        literal, is_new = literal_of(board, clauses.values[at]), True
        if literal < 0:
            return False
        for earlier in range(board.starts[line], end):
            is_new &= board.literals[earlier] != literal
        if is_new:
            board.literals[end] = literal
            end += 1
    board.starts[line + 1] = end
    return True


@jit_inner
def _number(board: Board, values: Ints, start: int, end: int, count: int) -> int:
    for at in range(start, end):
        atom = abs(np.int64(values[at]))
        if 0 < atom < len(board.numbers) and not board.numbers[atom]:
            board.atoms[count] = atom
            count += 1
            board.numbers[atom] = count
    return count


@jit_inner
def load(board: Board, problems: Problems, row: int) -> int:
    """Put a row in the place of the last. Returns its count of atoms, or -1 if one is unknown."""
    for place in range(len(board.atoms)):
        if not board.atoms[place]:
            break
        board.numbers[board.atoms[place]] = board.atoms[place] = 0
    premises, hypotheses = problems.premises, problems.hypotheses
    first, end = problems.firsts[row], problems.firsts[row + 1]
    atoms = _number(board, premises.values, premises.starts[first], premises.starts[end], 0)
    entries = range(hypotheses.starts[row], hypotheses.starts[row + 1])
    atoms = _number(board, hypotheses.values, entries.start, entries.stop, atoms)
    for line in range(end - first):
        if not write_line(board, line, premises, first + line):
            return -1
    line = end - first
    for at in entries:
        board.literals[board.starts[line]] = literal_of(board, hypotheses.values[at]) ^ 1
        board.starts[line + 1] = board.starts[line] + 1
        line += 1
    if not write_line(board, line, hypotheses, row):
        return -1
    _index(board, line + 1, atoms)
    return atoms


@jit_inner
def _index(board: Board, lines: int, atoms: int) -> None:
    ends = board.holder_starts
    for literal in range(2 * atoms + 1):
        ends[literal] = 0
    for at in range(board.starts[lines]):
        ends[board.literals[at]] += 1
    for literal in range(2 * atoms):
        ends[literal + 1] += ends[literal]
    for line in range(lines):
        for at in range(board.starts[line], board.starts[line + 1]):
            ends[board.literals[at]] -= 1
            board.holders[ends[board.literals[at]]] = line


@jit_inner
def falsify(board: Board, literal: int, top: int) -> int:
    """Assume a literal false. Takes the length of the trail, and returns the new length."""
    if board.false[literal]:
        return top
    board.false[literal], board.trail[top] = True, literal
    return top + 1


@jit_inner
def undo(board: Board, top: int, down_to: int) -> int:
    for at in range(down_to, top):
        board.false[board.trail[at]] = False
    return down_to


@jit_inner
def rest_of(board: Board, line: int) -> tuple[int, int, bool]:
    """How many of a line's literals are not false, one of them, and whether any is true."""
    count, chosen, is_true = 0, 0, False
    for at in range(board.starts[line], board.starts[line + 1]):
        literal = board.literals[at]
        if not board.false[literal]:
            count += 1
            is_true |= board.false[literal ^ 1]
            if count == 1 or literal & 1:  # A negative one never fails among Horn clauses.
                chosen = literal
    return count, chosen, is_true


@jit_inner
def rounds_to_conflict(board: Board, lines: int, top: int) -> int:
    """The column `depth`: the rounds of propagation from the trail until these lines conflict."""
    rounds, done = 0, 0
    while True:
        is_conflict, fired = False, 0
        for at in range(done, top):
            is_conflict |= board.false[board.trail[at] ^ 1]
        for line in range(lines):
            count, literal, is_true = rest_of(board, line)
            is_conflict |= count == 0
            if count == 1 and not is_true:
                is_new = True
                for earlier in range(fired):
                    is_new &= board.cases[earlier] != literal
                board.cases[fired] = literal
                fired += is_new
        if is_conflict or not fired:
            undo(board, top, 0)
            return rounds if is_conflict else NULL
        rounds, done = rounds + 1, top
        for at in range(fired):
            top = falsify(board, board.cases[at] ^ 1, top)


@jit_inner
def satisfiable(board: Board, lines: int) -> int:
    """Whether the active ones among the first `lines` can all be true."""
    top = read = depth = conflicts = 0
    answer = UNDECIDED
    while conflicts < _MOST_CONFLICTS:
        least, choice = 1, 0
        while read < top and least:
            false = board.trail[read]
            read += 1
            for at in range(board.holder_starts[false], board.holder_starts[false + 1]):
                line = board.holders[at]
                if line < lines and board.active[line]:
                    count, literal, _ = rest_of(board, line)
                    if count == 0:
                        least = 0
                        break
                    if count == 1:
                        top = falsify(board, literal ^ 1, top)
        if least:
            least = len(board.false)
            for line in range(lines):
                if board.active[line]:
                    count, literal, is_true = rest_of(board, line)
                    if not is_true and count < least:
                        least, choice = count, literal
                    if not is_true and count == 1:
                        top = falsify(board, literal ^ 1, top)
        if least == len(board.false) or (least == 0 and depth == 0):
            answer = YES if least else NO
            break
        if least == 0:
            depth, conflicts = depth - 1, conflicts + 1
            tried = board.trail[board.cases[depth]]
            read = undo(board, top, board.cases[depth])
            top = falsify(board, tried ^ 1, read)
        elif least > 1:
            board.cases[depth] = top
            depth += 1
            top = falsify(board, choice ^ 1, top)
    undo(board, top, 0)
    return answer
