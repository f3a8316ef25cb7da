"""Pairs that differ only in whether a long proof reaches the hypothesis or its mirror image.

For tier t, three arms of two lanes each meet at a switch. Two start at a fact, which takes one
lane, and in the third one lane ends in the hypothesis. Propagation comes down all three and
reaches the switch in round t. There it finds a conflict in one member and none in the other.
Local statistics cannot tell the members apart, but a parity count can: see docs/twins.md.
"""

import dataclasses
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import UsageError
from ...jit import jit, jit_inner
from ...logic.difficulty import depths
from ...rng import Seeds, below, between
from ...rows.quick.promises import Promises
from ...settings import MOST_ATOMS, MOST_PREMISES, Range, option
from ..interface import Candidates, Strategy, each_tier, require_atoms
from . import wires
from .checks import check_twins
from .draft import LONGEST, Draft, Pairs, begin, finish, new_draft, new_pairs, trimmed
from .parity import PROBES
from .quick_checks import sound_twins
from .wires import Wire, imply, negated, new_shared, new_wire, state

Steps = NDArray[np.int8]
"""For each arm, the kind of each of its steps."""

_PLAIN, _EXCUSED, _GUARDED, _SWITCHED, _FORKED = range(5)
_ARMS, _LAST_ARM = 3, 2
_LONGEST_BRANCH = 2
_LOOSE_ATOMS = 8
"""A problem that is cut short has at most this many more atoms than premises."""


@dataclass(frozen=True)
class TwinsOptions:
    depth: Range = option(
        Range(2, 8), "Rounds of propagation that a proof needs.", least=2, most=32
    )
    distractors: Range = option(
        Range(0, 0), "Irrelevant premises to add to a problem.", least=0, most=MOST_PREMISES
    )


def most_premises(tier: int) -> int:
    """Without distractors: the lanes, their rungs, the facts and the switch, branches and ends."""
    return 6 * (tier - 1) + 3 * (tier // 2) + 6 + 7 * (tier // 2) + wires.MOST_END_PREMISES


def most_atoms(tier: int) -> int:
    """Without distractors: the lanes, the facts and the switch, branches and ends."""
    return 6 * (tier - 1) + 4 + 4 * (tier // 2) + wires.MOST_END_ATOMS


@jit_inner
def _plan_steps(d: Draft, steps: Steps, excuses: int, contradicted: bool) -> None:
    """Say what each step is. Those of an arm are numbered from the switch outwards."""
    length, free = steps.shape[1], steps.size
    for place in range(free):
        steps[divmod(place, length)] = _PLAIN
    for number in range(excuses + between(d.rng, 1, (length + 1) // 2)):
        place, skip = -1, below(d.rng, free)
        while skip >= 0:
            place += 1
            skip -= steps[divmod(place, length)] == _PLAIN
        arm, step = divmod(place, length)
        kind = _EXCUSED if number < excuses else between(d.rng, _GUARDED, _FORKED)
        if kind == _FORKED:
            # A fork takes both steps between two rungs. In the last arm it stops forward
            # propagation, which a contradicted twin needs.
            other, barred = step ^ 1, contradicted and arm == _LAST_ARM
            if barred or other == length or steps[arm, other] != _PLAIN:
                kind = between(d.rng, _GUARDED, _SWITCHED)
            else:
                steps[arm, other] = _FORKED
                free -= 1
        steps[arm, step] = kind
        free -= 1


@jit_inner
def _derive_guard(d: Draft, steps: int) -> Wire:
    """A literal that follows from one or two new facts in at most so many steps."""
    guard = new_shared(d)
    wires.add_fact(d, guard[0])
    if steps == 1 and below(d.rng, 2):
        other, target = new_shared(d), new_shared(d)
        wires.add_fact(d, other[0])
        state(d, negated(guard), negated(other), target)
        return target
    for _ in range(steps):
        source, guard = guard, new_shared(d)
        imply(d, source, guard)
    return guard


@jit_inner
def _add_step(d: Draft, kind: int, source: Wire, slack: int) -> Wire:
    """One step. A branch of more than `slack` steps would keep propagation waiting."""
    target = new_wire(d)
    if kind == _PLAIN:
        imply(d, source, target)
    elif kind == _EXCUSED:
        state(d, negated(source), wires.new_excuse(d), target)
    else:
        length = between(d.rng, 0, min(slack, _LONGEST_BRANCH))
        if kind == _GUARDED:
            state(d, negated(source), negated(_derive_guard(d, length)), target)
        else:
            wires.add_switch(d, wires.derive_control(d, length), source, target)
    return target


@jit_inner
def _add_fork(d: Draft, source: Wire, forwards: bool) -> Wire:
    """Two steps that part and join again."""
    left, right, target = new_wire(d), new_wire(d), new_wire(d)
    if forwards:  # p → a, p → b, a ∧ b → p′
        imply(d, source, left)
        imply(d, source, right)
        state(d, negated(left), negated(right), target)
    else:  # p → a ∨ b, a → p′, b → p′
        state(d, negated(source), left, right)
        imply(d, left, target)
        imply(d, right, target)
    return target


@jit_inner
def _add_arm_from_fact(d: Draft, steps: NDArray[np.int8]) -> Wire:
    """From a new fact inwards. Every second wire gets the rung p ∨ q, and so does the last."""
    wire = wires.new_opposites(d)
    wires.add_fact(d, wire[0])
    for step in range(len(steps) - 1, -1, -1):
        if steps[step] != _FORKED:
            wire = _add_step(d, steps[step], wire, len(steps) - 1 - step)
        elif step % 2:
            wire = _add_fork(d, wire, True)
        if step % 2 == 0:
            wires.add_rung(d, wire)
    return wire


@jit_inner
def _add_last_arm(d: Draft, steps: NDArray[np.int8], wire: Wire) -> Wire:
    """From the switch outwards. The first wire gets the rung ¬p ∨ ¬q, and every second one."""
    for step in range(len(steps)):
        if step % 2 == 0:
            wires.add_rung(d, negated(wire))
        if steps[step] != _FORKED:
            wire = _add_step(d, steps[step], wire, len(steps) - 1 - step)
        elif step % 2:
            wire = _add_fork(d, wire, False)
    return wire


@jit_inner
def _add_problem(d: Draft, steps: Steps) -> None:
    plan = wires.plan_hypothesis(d)
    _plan_steps(d, steps, plan[2], plan[0])
    control, source = _add_arm_from_fact(d, steps[0]), _add_arm_from_fact(d, steps[1])
    target = new_wire(d)
    wires.add_crossing(d, control, source, target)
    wires.add_ends(d, _add_last_arm(d, steps[_LAST_ARM], target), plan)


@jit
def _draw(d: Draft, pairs: Pairs, seeds: Seeds, ranges: tuple[int, ...]) -> None:
    shallowest, deepest, fewest_distractors, most_distractors = ranges
    room, counts = np.empty((_ARMS, deepest), np.int8), d.counts[0]
    for number, seed in enumerate(seeds):
        begin(d, seed)
        steps = room[:, : between(d.rng, shallowest, deepest) - 1]
        _add_problem(d, steps)
        # Distractors are the premises of more problems, on atoms of their own, cut short.
        wanted = counts.premises + between(d.rng, fewest_distractors, most_distractors)
        counts.goals = LONGEST
        while counts.premises < wanted:
            _add_problem(d, steps)
        counts.premises = wanted
        finish(d, pairs, number)


def _sample(options: TwinsOptions, vocab_size: int, seeds: Seeds) -> Candidates:
    own = most_premises(options.depth.high)
    premises = own + options.distractors.high
    pairs = new_pairs(len(seeds), premises)
    draft = new_draft(premises + own, vocab_size)
    _draw(draft, pairs, seeds, (*options.depth, *options.distractors))
    drawn = trimmed(pairs)
    return dataclasses.replace(drawn, tiers=depths(drawn.batch, pairs.entailed))


def _validate(options: TwinsOptions, vocab_size: int) -> None:
    depth, distractors = options.depth, options.distractors
    room = MOST_PREMISES - most_premises(depth.high)
    if distractors.high > room:
        raise UsageError(
            f"--depth {depth} with --distractors {distractors} may need more than the limit of "
            f"{MOST_PREMISES:,} premises. Pass --distractors {room} or fewer."
        )
    setting, atoms = f"--depth {depth}", most_atoms(depth.high)
    if distractors.high:
        setting += f" with --distractors {distractors}"
        atoms += distractors.high + _LOOSE_ATOMS
    require_atoms(atoms, vocab_size, setting)


STRATEGY = Strategy(
    name="twins",
    summary="Pairs with the same words and opposite labels, whose proofs are long chains.",
    options=TwinsOptions,
    sample=_sample,
    longest=lambda options: LONGEST,
    validate=_validate,
    strata=lambda options, pool: each_tier(options.depth, [(0, 1)]),
    pairs=True,
    check=Promises(check_twins, sound_twins),
    vocab_size=MOST_ATOMS,
    known_shortcuts=wires.KNOWN_SHORTCUTS,
    probes=PROBES,
)
