"""Label priority (Zhang et al. 2023): truth values first, then rules that agree with them.

The n atoms lie in 1 to n/2 levels, each with true and false atoms. The first level's true atoms
are the facts. Each later atom heads one rule, whose body is from the level before and shares its
value. Then come 0 to 3n noise rules that the values satisfy. The hypothesis is a random atom.

With `--premises`, that problem is cut down to m premises without changing any label; see `_cut`.
"""

from typing import NamedTuple

import numpy as np

from ...jit import jit, jit_inner
from ...logic.batch import Ints
from ...rng import Generator, Seeds, below, between
from .common import Job, Reach, add_problem, horn_strategy, measure, pick, put_fact, put_rule
from .depth import HEAD, TRUE

_TRIES_FOR_A_BODY = 1000
_NONE = -1


class _World(NamedTuple):
    """Each array is indexed by atom, or is a list of atoms."""

    value: Ints
    own_premise: Ints
    """The row of the atom's fact or level rule. The first level's false atoms have none."""
    opposite_from: Ints
    opposite_to: Ints
    """The first and last atom that share the atom's level but not its value."""
    atoms: Ints
    false_atoms: Ints
    support: Ints
    in_support: Ints


@jit_inner
def _put_levels(rng: Generator, premises: Ints, atoms: int, world: _World) -> tuple[int, int]:
    """Return the numbers of premises and of false atoms. In a level, true atoms come first."""
    levels = between(rng, 1, atoms // 2)
    forced = 2 if levels == 1 else 1
    rows = falses = before = divide = start = 0
    for level in range(levels):
        end = start + atoms // levels + (0 < level <= atoms % levels)
        middle = start + forced
        for _ in range(end - start - 2 * forced):
            middle += below(rng, 2)
        for i in range(start, end):
            atom, true = i + 1, i < middle
            world.atoms[i], world.value[atom], world.own_premise[atom] = atom, true, rows
            world.opposite_from[atom] = 1 + (middle if true else start)
            world.opposite_to[atom] = end if true else middle
            world.false_atoms[falses] = atom
            falses += not true
            if level:
                alike = world.atoms[before:divide] if true else world.atoms[divide:start]
                put_rule(rng, premises, rows, atom, alike)
            elif true:
                put_fact(premises, rows, atom)
            else:
                world.own_premise[atom] = _NONE
            rows += world.own_premise[atom] != _NONE
        before, divide, start = start, middle, end
    return rows, falses


@jit_inner
def _put_noise(
    rng: Generator, premises: Ints, row: int, end: int, atoms: Ints, falses: Ints, value: Ints
) -> int:
    """Add rules up to row `end`, or one further. Return the number of premises, or _NONE."""
    while row < end:
        pick(rng, atoms, 1)
        for _ in range(_TRIES_FOR_A_BODY):
            put_rule(rng, premises, row, atoms[0], atoms[1:])
            fires = value[premises[row, 0]] & value[premises[row, 1]] & value[premises[row, 2]]
            if value[atoms[0]] or not fires:
                break
        else:
            return _NONE
        row += 1
        if fires:
            # Otherwise true atoms would occur in more rules than false ones, and show it.
            pick(rng, falses, 1)
            put_rule(rng, premises, row, falses[0], falses[1:])
            row += 1
    return row


@jit_inner
def _mark_support(premises: Ints, first: int, second: int, most: int, world: _World) -> int:
    """Mark two atoms and all that their level rules lead back to. Return how many premises that
    takes; if more than `most`, leave nothing marked."""
    world.support[0], world.support[1] = first, second
    world.in_support[first] = world.in_support[second] = True
    done, found, needed = 0, 2, 0
    while done < found and needed <= most:
        row = world.own_premise[world.support[done]]
        done += 1
        if row != _NONE:
            needed += 1
            for atom in premises[row, :HEAD]:
                if atom != TRUE and not world.in_support[atom]:
                    world.in_support[atom], world.support[found] = True, atom
                    found += 1
    if needed > most:
        for atom in world.support[:found]:
            world.in_support[atom] = False
    return needed


@jit_inner
def _cut(rng: Generator, premises: Ints, rows: int, atoms: Ints, count: int, world: _World) -> int:
    """Keep `count` of the premises, and return the hypothesis.

    Each atom gets a foil, a random atom of its level with the other value. The hypothesis is a
    random atom whose support fits together with its foil's, as any in the first level does. The
    two supports stay, so the premises alone say little of the label. The rest is a random choice.
    """
    for atom in atoms:
        world.in_support[atom] = False
    hypothesis = needed = 0
    for tried in range(len(atoms)):
        pick(rng, atoms[tried:], 1)
        hypothesis = atoms[tried]
        foil = between(rng, world.opposite_from[hypothesis], world.opposite_to[hypothesis])
        needed = _mark_support(premises, hypothesis, foil, count, world)
        if needed <= count:
            break
    kept, free, others = 0, count - needed, rows - needed
    for row in range(rows):
        head = premises[row, HEAD]
        if not (world.in_support[head] and world.own_premise[head] == row):
            others -= 1
            if below(rng, others + 1) >= free:
                continue
            free -= 1
        for place in range(HEAD + 1):
            premises[kept, place] = premises[row, place]
        kept += 1
    return hypothesis


@jit_inner
def _draw(job: Job, atoms: int, world: _World) -> tuple[int, int]:
    """The number of premises, or _NONE if the draw failed, and the hypothesis."""
    rng, premises = job.rng, job.premises
    count = between(rng, job.ranges[2], job.ranges[3]) if job.ranges[3] else 0
    rows, falses = _put_levels(rng, premises, atoms, world)
    if count - rows > 3 * atoms:
        return _NONE, 1
    end = rows + between(rng, max(0, count - rows), 3 * atoms)
    every, false_atoms = world.atoms[:atoms], world.false_atoms[:falses]
    rows = _put_noise(rng, premises, rows, end, every, false_atoms, world.value)
    job.work[0] += 2 * end
    if not count or rows == _NONE:
        return rows, between(rng, 1, atoms)
    return count, _cut(rng, premises, rows, every, count, world)


@jit
def _label_priority(seeds: Seeds, job: Job) -> tuple[Ints, Ints]:
    fewest_atoms, most_atoms, _, _ = job.ranges
    room = np.zeros((8, most_atoms + 1), np.int32)
    world = _World(room[0], room[1], room[2], room[3], room[4], room[5], room[6], room[7])
    world.value[TRUE] = True
    clauses, starts = np.empty(0, np.int32), np.zeros(len(seeds) + 1, np.int32)
    for i, seed in enumerate(seeds):
        job.rng[0] = seed
        atoms = between(job.rng, fewest_atoms, most_atoms)
        count, hypothesis = _draw(job, atoms, world)
        kept = count != _NONE and measure(job, i, atoms, count, hypothesis)
        if len(job.taken):
            count = count if kept else 0
            clauses = add_problem(job, clauses, starts[i], atoms, count, hypothesis)
            starts[i + 1] = starts[i] + count + 1
    return clauses, starts


STRATEGY = horn_strategy(
    "lp",
    "Horn rules planted on random truth values, SimpleLogic's label priority (Zhang et al. 2023).",
    _label_priority,
    # Depth d takes d + 1 levels of two atoms, and in them a fact and two chains of d rules.
    Reach(
        fewest_atoms=4,
        most_premises=lambda atoms: 4 * atoms - 1,
        atoms_for=lambda depth: 2 * depth + 2,
        premises_for=lambda depth: 2 * depth + 1,
    ),
)
