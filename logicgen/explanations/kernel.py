"""The compiled part of a reply about formulas: filling in clauses, propagating, finding a model.

A clause that is filled in is a line. An atom's key has its predicate and then its terms as digits
of some `bits`, the lowest first, and its number is the place of that key. Each atom has a value of
1, -1, or 0 if it is open. The functions that Python calls leave their arguments as they are, so
scopes can share what they have in common.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..jit import jit, jit_inner

Ints = NDArray[np.int64]
EQUALITY = 1
"""The digit of the predicate "="."""
NONE = -1
SATISFIED, REFUTED, UNDECIDED = range(3)
_MOST_CONFLICTS = 500
_START = cast(int, np.int64(0))
"""For a plain 0, numba would compile each function that gets it once more."""


class Table(NamedTuple):
    """Line n has the literals from `starts[n]`, and comes from the formula of `owners[n]`."""

    literals: Ints
    starts: Ints
    owners: Ints
    holders: Ints
    holder_starts: Ints
    """The lines that hold an atom are listed from place 2 × atom, and its denial's come next."""


class Rules(NamedTuple):
    """The clauses of some formulas, still with variables.

    `code` has for each formula its counts of symbols and of clauses, then the clauses. A clause is
    its counts of variables and of literals, then the literals. A literal is its sign and its count
    of digits, then the digits, highest first. Each is the place of a symbol among the formula's,
    or -1 for equality, or -2, -3 and so on for the variables.
    """

    code: Ints
    symbols: Ints
    owners: Ints
    sizes: Ints
    """How many literals lie in clauses with no variable, with one, and so on."""
    bits: int


class _Work(NamedTuple):
    literals: Ints
    starts: Ints
    owners: Ints
    keys: Ints
    numbers: Ints
    """A hash table of the atoms' numbers."""
    choices: Ints
    cells: Ints
    """The instances of one clause, not yet tidied."""


@jit_inner
def _place(literal: int) -> int:
    return 2 * abs(literal) + (literal < 0)


@jit_inner
def _value(values: Ints, literal: int) -> int:
    return values[literal] if literal > 0 else -values[-literal]


@jit
def _grown(old: Ints, size: int) -> Ints:
    new = np.zeros(size, np.int64)
    for i in range(min(len(old), size)):
        new[i] = old[i]
    return new


@jit_inner
def _slot(numbers: Ints, keys: Ints, key: int) -> int:
    """The place in the hash table `numbers` that has the key's number, or else is free."""
    slot = (key % 1_000_003 * 40_503 >> 3) & (len(numbers) - 1)
    while numbers[slot] and keys[numbers[slot]] != key:
        slot = (slot + 1) & (len(numbers) - 1)
    return slot


@jit_inner
def _sides(key: int, bits: int) -> tuple[int, int]:
    """The terms of an equality. For any other atom they are 0 and 1."""
    mask = (1 << bits) - 1
    return (key >> bits & mask, key >> 2 * bits) if key & mask == EQUALITY else (0, 1)


@jit_inner
def _number(numbers: Ints, keys: Ints, key: int, bits: int) -> int:
    """`keys[0]` counts the atoms. `a = b` and `b = a` are one, so no step need turn it round."""
    slot, (left, right) = _slot(numbers, keys, key), _sides(key, bits)
    if left and not numbers[slot]:
        turned = _slot(numbers, keys, (left << bits | right) << bits | EQUALITY)
        slot = turned if numbers[turned] else slot
    if not numbers[slot]:
        keys[0] += 1
        numbers[slot], keys[keys[0]] = keys[0], key
    return numbers[slot]


@jit_inner
def _choose(choices: Ints, individuals: Ints, variables: int, is_last_new: bool) -> int:
    """Write a row for each way to give the variables an individual each, and count the rows."""
    rows, count = 0, len(individuals)
    for choice in range(count**variables):
        is_wanted, rest = not is_last_new, choice
        for variable in range(variables - 1, -1, -1):
            rest, place = divmod(rest, count) if variable else (0, rest)
            choices[rows, variable] = individuals[place]
            is_wanted |= place == count - 1
        rows += is_wanted
    return rows


@jit_inner
def _key(digits: Ints, symbols: Ints, chosen: Ints, bits: int) -> int:
    key = 0
    for digit in digits:
        other = EQUALITY if digit == -1 else chosen[-2 - digit] if digit < 0 else symbols[digit]
        key = key << bits | other
    return key


@jit_inner
def _tidy(literals: Ints, start: int, clause: Ints, keys: Ints, bits: int) -> int:
    """Write the clause with no literal twice and no `a ≠ a`. Return its end, or NONE if true."""
    end = start
    for literal in clause:
        left, right = _sides(keys[abs(literal)], bits)
        is_spare = left == right
        if is_spare and literal > 0:
            return NONE
        for cell in range(start, end):
            if literals[cell] == -literal:
                return NONE
            is_spare |= literals[cell] == literal
        if not is_spare:
            literals[end], end = literal, end + 1
    return end


@jit_inner
def _fill(rules: Rules, individuals: Ints, is_last_new: bool, lines: int, work: _Work) -> int:
    """Write new lines after the first `lines`, and return how many there then are."""
    code, at, first, bits = rules.code, 0, 0, rules.bits
    for owner in rules.owners:
        symbols, clauses = rules.symbols[first:], code[at + 1]
        first, at = first + code[at], at + 2
        for _ in range(clauses):
            rows = _choose(work.choices, individuals, code[at], is_last_new)
            width, at = code[at + 1], at + 2
            for column in range(width):
                sign, digits = code[at], code[at + 2 : at + 2 + code[at + 1]]
                for row in range(rows):
                    key = _key(digits, symbols, work.choices[row], bits)
                    atom = _number(work.numbers, work.keys, key, bits)
                    work.cells[row * width + column] = sign * atom
                at += 2 + len(digits)
            for row in range(rows):
                clause = work.cells[row * width : (row + 1) * width]
                end = _tidy(work.literals, work.starts[lines], clause, work.keys, bits)
                if end != NONE:
                    work.owners[lines], work.starts[lines + 1], lines = owner, end, lines + 1
    return lines


@jit
def _index(literals: Ints, starts: Ints, atoms: int) -> tuple[Ints, Ints]:
    holders, ends = np.zeros(len(literals), np.int64), np.zeros(2 * atoms + 4, np.int64)
    for literal in literals:
        ends[_place(literal) + 2] += 1
    for place in range(1, len(ends)):
        ends[place] += ends[place - 1]
    for line in range(len(starts) - 1):
        for cell in range(starts[line], starts[line + 1]):
            place = _place(literals[cell]) + 1
            holders[ends[place]] = line
            ends[place] += 1
    return holders, ends


@jit
def fill_in(
    rules: Rules, individuals: Ints, is_last_new: bool, old: Table, known_keys: Ints
) -> tuple[tuple[Ints, Ints, Ints, Ints, Ints], Ints, bool]:
    """Add the lines about the individuals, or only those that speak of the last.

    Return the table's arrays, the keys of the new atoms, and whether a line came out empty.
    """
    before, size, room = len(old.owners), 2, 0
    for variables in range(len(rules.sizes)):
        room += rules.sizes[variables] * len(individuals) ** variables
    while size < 2 * (len(known_keys) + room):
        size *= 2
    work = _Work(
        _grown(old.literals, len(old.literals) + room),
        _grown(old.starts, before + room + 1),
        _grown(old.owners, before + room),
        _grown(known_keys, len(known_keys) + room),
        np.zeros(size, np.int64),
        np.empty((room + 1, len(rules.sizes)), np.int64),
        np.empty(room, np.int64),
    )
    work.keys[0] = len(known_keys) - 1
    for number in range(1, len(known_keys)):
        work.numbers[_slot(work.numbers, work.keys, known_keys[number])] = number
    lines, is_empty = _fill(rules, individuals, is_last_new, before, work), False
    for line in range(before, lines):
        is_empty |= work.starts[line] == work.starts[line + 1]
    literals, starts = work.literals[: work.starts[lines]], work.starts[: lines + 1]
    holders, holder_starts = _index(literals, starts, work.keys[0])
    table = literals, starts, work.owners[:lines], holders, holder_starts
    return table, work.keys[len(known_keys) : work.keys[0] + 1], is_empty


@jit_inner
def _assign(values: Ints, trail: Ints, size: int, literal: int, line: int) -> int:
    values[abs(literal)] = 1 if literal > 0 else -1
    trail[size, 0], trail[size, 1] = literal, line
    return size + 1


@jit_inner
def _apply(table: Table, values: Ints, trail: Ints, size: int, line: int) -> tuple[int, int]:
    """Assign the line's last open literal. Return the trail's size, and the line if it is false."""
    last = 0
    for cell in range(table.starts[line], table.starts[line + 1]):
        literal = table.literals[cell]
        value = _value(values, literal)
        if value > 0 or (last and not value):
            return size, NONE
        last = last if value else literal
    return (_assign(values, trail, size, last, line), NONE) if last else (size, line)


@jit_inner
def _follow(table: Table, values: Ints, trail: Ints, done: int, size: int) -> tuple[int, int]:
    """Apply the lines that the trail's literals bear on, from place `done` to its growing end."""
    while done < size:
        place, done = _place(-trail[done, 0]), done + 1
        if place + 1 < len(table.holder_starts):
            for line in table.holders[table.holder_starts[place] : table.holder_starts[place + 1]]:
                size, conflict = _apply(table, values, trail, size, line)
                if conflict != NONE:
                    return size, conflict
    return size, NONE


@jit
def propagate(
    table: Table, before: Ints, atoms: int, literals: Ints, first_new: int
) -> tuple[Ints, Ints, int, int]:
    """Draw every conclusion from these literals, and from the lines that start at `first_new`.

    Return the values, each conclusion with its line, how many of the first conclusions a line
    states outright, and a line that is false or else NONE.
    """
    values, trail = _grown(before, atoms + 1), np.empty((atoms + len(literals), 2), np.int64)
    size, stated, conflict = _START, 0, NONE
    for literal in literals:
        size = _assign(values, trail, size, literal, NONE)
    # Among the very first lines, one that has several literals must wait for a false one.
    for is_stated in (True, False):
        for line in range(first_new, len(table.owners) if is_stated or first_new else 0):
            if conflict == NONE and is_stated == (table.starts[line + 1] - table.starts[line] == 1):
                size, conflict = _apply(table, values, trail, size, line)
        stated = size - len(literals) if is_stated else stated
    if conflict == NONE:
        size, conflict = _follow(table, values, trail, _START, size)
    return values, trail[len(literals) : size], stated, conflict


@jit
def open_cells(table: Table, values: Ints) -> Ints:
    """A row for each literal that could still make a line true that is not: the line, and it."""
    cells, size = np.empty((len(table.literals), 2), np.int64), 0
    for line in range(len(table.owners)):
        end, is_true = size, False
        for cell in range(table.starts[line], table.starts[line + 1]):
            value = _value(values, table.literals[cell])
            cells[end, 0], cells[end, 1] = line, table.literals[cell]
            end, is_true = end + (not value), is_true or value > 0
        size = size if is_true else end
    return cells[:size]


@jit
def first_to_split(table: Table, before: Ints, lines: Ints, claims: Ints) -> int:
    """The place of the first of these lines whose cases all hold up and agree on something new.

    A case that makes true one of the `claims` may need a witness, so its line is never passed over.
    """
    values, trail = _grown(before, len(before)), np.empty((len(before), 2), np.int64)
    for place, line in enumerate(lines):
        votes, cases, most = np.zeros(2 * len(before), np.int64), 0, 0
        for cell in range(table.starts[line], table.starts[line + 1]):
            value = _value(values, table.literals[cell])
            cases += value >= 0
            if not value:
                size = _assign(values, trail, _START, table.literals[cell], NONE)
                size, conflict = _follow(table, values, trail, size - 1, size)
                for claim in claims:
                    if values[claim] > before[claim]:
                        return place
                for at in range(size):
                    votes[_place(trail[at, 0])] += conflict == NONE
                    most, values[abs(trail[at, 0])] = max(most, votes[_place(trail[at, 0])]), 0
        if most == cases:
            return place
    return NONE


@jit_inner
def _blame(table: Table, trail: Ints, size: int, line: int, marks: Ints, blamed: Ints) -> int:
    """Add to `blamed` the guesses on which a false line rests. Return the place of the latest.

    A guess that failed rests on all that have been blamed before it, and so do its conclusions.
    """
    latest = NONE
    for cell in range(table.starts[line], table.starts[line + 1]):
        marks[abs(table.literals[cell])] = True
    is_wide = False
    for at in range(size - 1, -1, -1):
        atom, reason = abs(trail[at, 0]), trail[at, 1]
        if reason == NONE and trail[at, 0] < 0:
            if marks[atom] or (is_wide and blamed[atom]):
                blamed[atom], latest = True, max(latest, at)
        elif marks[atom] and reason == NONE:
            is_wide = True
        elif marks[atom]:
            for cell in range(table.starts[reason], table.starts[reason + 1]):
                marks[abs(table.literals[cell])] = True
        marks[atom] = False
    return latest


@jit
def least_model(table: Table, before: Ints) -> tuple[int, Ints]:
    """Guess each open atom false in turn, and at a conflict jump back to a guess that caused it.

    Return SATISFIED with the values, or else REFUTED or UNDECIDED. `before` must be propagated.
    """
    values, trail = _grown(before, len(before)), np.empty((len(before), 2), np.int64)
    marks, blamed = np.zeros(len(before), np.int64), np.zeros(len(before), np.int64)
    atom, size, conflict, conflicts = 1, _START, NONE, 0
    while conflicts < _MOST_CONFLICTS:
        if conflict == NONE:
            while atom < len(values) and values[atom]:
                atom += 1
            if atom == len(values):
                return SATISFIED, values
            literal = -atom
        else:
            latest = _blame(table, trail, size, conflict, marks, blamed)
            if latest == NONE:
                return REFUTED, values
            for at in range(latest, size):
                values[abs(trail[at, 0])] = 0
            size, conflicts = latest, conflicts + 1
            literal = atom = -trail[latest, 0]
        _assign(values, trail, size, literal, NONE)
        size, conflict = _follow(table, values, trail, size, size + 1)
    return UNDECIDED, values
