"""The steps with all their signs and orders, as tables from which compiled code draws."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import jit_inner
from ...logic.batch import Ints, starts_of
from ...logic.formulas.batch import Shapes
from ...logic.formulas.clause_form import clause_form
from ...logic.formulas.tree import NOT, Formula, shape_of, unsigned
from ...logic.kernel.workspace import record_type
from ...rng import Generator, below
from ..trios import NONE, parse_all
from .steps import FACTS, FALLACIES, FORMS, HYPOTHESES, KINDS, LETTERS, SLIPS, STEPS, SUBJECT, Step
from .variants import Variant, variants_of

Records = NDArray[Any]
"""An array of records of whole numbers, whose fields compiled code reads by name."""

SOUND_MENU, HYPOTHESIS_MENU, IDLE_THEN_MENU, IDLE_IF_MENU, FIRST_MISS_MENU = range(5)
"""An idle rule holds of everyone if its "then" part G is true, or if its "if" part A is false."""
SLOTS = 6
"""The most symbols in one premise."""

_ENTRIES = 20_000
_VARIANT = (
    "kind denied rounds letters named_letters repeats_first_need "
    "first_premise end_premise first_need end_need"
)


class Menus(NamedTuple):
    variants: Records
    """`letters` has a bit for each letter that is used, and `named_letters` for each individual
    that a premise names. The last four fields are ranges of `premises` and of `needs`."""
    premises: Ints
    """Each row is a shape and the letters in its slots. The first rows are those of FACTS."""
    needs: Records
    entries: Ints
    """The variants of one menu after another, each as often as its weight."""
    starts: Ints
    misses: Ints
    """The near misses that the chosen kinds of step allow."""
    joins_facts: bool


def records(rows: int | list[tuple[int, ...]], fields: str) -> Records:
    """These rows, or so many rows of zeros, with the fields that are named."""
    kind = record_type(*fields.split())
    return np.zeros(rows, kind) if isinstance(rows, int) else np.array(rows, kind)


@jit_inner
def pick(rng: Generator, menus: Menus, menu: int) -> Any:
    """A random variant of a step from this menu."""
    start, end = menus.starts[menu], menus.starts[menu + 1]
    return menus.variants[menus.entries[start + below(rng, end - start)]]


@functools.cache
def all_shapes() -> tuple[Shapes, dict[Formula, list[int]]]:
    """The shapes of every formula that can be drawn, and each formula's row of `premises`."""
    steps = [*STEPS, *itertools.chain(*FALLACIES.values()), *HYPOTHESES]
    formulas = [
        premise for step in steps for each in variants_of(step) for premise in each.premises
    ]
    shapes: dict[Formula, int] = {}
    rows = {}
    for formula in dict.fromkeys([*parse_all(";".join(FACTS)), *formulas]):
        shape, symbols = shape_of(formula)
        letters = [LETTERS.index(name) for name, _ in symbols]
        rows[formula] = [shapes.setdefault(shape, len(shapes)), *letters]
        rows[formula] += [NONE] * (SLOTS - len(letters))
    asked = {rows[each.premises[0]][0] for step in HYPOTHESES for each in variants_of(step)}
    return Shapes(list(shapes), asked), rows


def _is_idle(step: Step, sign: bool, letter: str) -> bool:
    """Whether the step is one rule, which holds of everyone if the letter has this sign."""
    (premise, *others) = parse_all(step.premises)
    return not (others or step.rounds > 1 or premise.name != "x") and all(
        any(literal[0] == sign and literal[1].name == letter for literal in clause)
        for clause in clause_form(premise, True).clauses
    )


def _slips_in(step: Step) -> Iterator[str]:
    yield from ("wrong_sign", "wrong_individual")
    if any(need.name != "R" for need in parse_all(step.needs)[1:]):
        yield "missing_guard"
    if "R" in step.needs:
        yield "reversed_relation"


def _menu_steps(constructs: Sequence[str]) -> list[list[Step]]:
    sound = [step for step in STEPS if step.kind in constructs]
    idle = [[s for s in sound if _is_idle(s, *own)] for own in ((True, "G"), (False, "A"))]
    return [
        sound,
        [step for step in HYPOTHESES if step.kind in constructs],
        *(idle if any(idle) else [[STEPS[0]]] * 2),  # An "exactly if", say, is never idle.
        *([step for step in sound if slip in _slips_in(step)] for slip in SLIPS),
        *([step for step in steps if step.kind in constructs] for steps in FALLACIES.values()),
    ]


@functools.lru_cache(maxsize=16)
def menus_for(constructs: tuple[str, ...]) -> Menus:
    """Within a menu, kinds are equally likely, and so are the steps of a kind."""
    rows, numbers = all_shapes()[1], dict[Variant, int]()
    menus: list[list[int]] = []
    for steps in _menu_steps(constructs):
        kinds = [step.kind for step in steps]
        menus.append([])
        for step in steps:
            parts = len(set(kinds)) * kinds.count(step.kind)
            total = parts * sum(variant.weight for variant in variants_of(step))
            for variant in variants_of(step):
                number = numbers.setdefault(variant, len(numbers))
                menus[-1] += [number] * (1 + _ENTRIES * variant.weight // total)
    premises = [rows[fact] for fact in parse_all(";".join(FACTS))]
    needs: list[tuple[int, ...]] = []
    variants: list[tuple[int, ...]] = []
    for step, denied, own_premises, own_needs, _ in numbers:
        first = len(premises), len(needs)
        premises += [rows[premise] for premise in own_premises]
        needs += map(_need_row, own_needs)
        named = {letter for row in premises[first[0] :] for letter in row[1:] if letter != NONE}
        used = named | {row[0] for row in needs[first[1] :]}
        variants.append(
            (
                (*KINDS, *FORMS).index(step.kind),
                denied,
                step.rounds,
                sum(1 << letter for letter in used),
                sum(1 << letter for letter in named if letter >= SUBJECT),
                (step.premises + step.needs).count(f"{step.needs[:1]}(") > 2,
                *(first[0], len(premises), first[1], len(needs)),
            )
        )
    return Menus(
        variants=records(variants, _VARIANT),
        premises=np.array(premises, np.int32),
        needs=records(needs, "predicate denied who whom"),
        entries=np.array(list(itertools.chain(*menus)), np.int32),
        starts=starts_of(list(map(len, menus))),
        misses=np.flatnonzero(list(map(len, menus[FIRST_MISS_MENU:]))).astype(np.int32),
        joins_facts={"simplification", "de_morgan"} <= set(constructs),
    )


def _need_row(need: Formula) -> tuple[int, ...]:
    atom = unsigned(need)
    individuals = [*map(LETTERS.index, atom.terms), NONE][:2]
    return LETTERS.index(atom.name), need.operator == NOT, *individuals
