"""The checker of plain wording: the verdict must be the same however its words are taken.

A sentence's marks, such as "or" and "some", are those of everyday.jinja. This shares no code with
`logicgen.logic`, which chose the words.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

from .formula_judge import FormulaJudge
from .formula_shapes import Formula, Shape, shape_of
from .formula_trees import Tree, deny, parts_of, unsigned, up_to_variables
from .formula_worlds import CannotTellError

Marks = frozenset[str]

# For each family of plain words, the other ways to take it, and the marks that each acts on.
_FAMILIES = (
    {'"all" implies "some"': {"all", "granted", "objects"}},
    {'"some" implies "not all"': {"some"}},
    {'"or" is exclusive': {"or"}, '"either … or" is inclusive': {"xor"}},
    {'"unless" is exclusive': {"unless"}},
)
_OTHER_OR = {"∨": ("or", "⊕"), "⊕": ("xor", "∨")}
# Whether the premises can hold alone, with the hypothesis denied, and with the hypothesis.
_ANSWERS = {
    "entailed": (True, False, True),
    "contradicted": (True, True, False),
    "undetermined": (True, True, True),
    "inconsistent": (False, False, False),
}
# The answers from which the others follow.
_TELLING = {
    "entailed": (0, 1),
    "contradicted": (0, 2),
    "undetermined": (1, 2),
    "inconsistent": (0,),
}


def reading_faults(
    formulas: Sequence[Formula],
    marks: Sequence[Marks],
    verdict: str,
    judge: FormulaJudge,
    unchecked: Callable[[str], object],
) -> Iterator[str]:
    """What is wrong with the plain wording of a problem whose formulas have this verdict."""
    used = Marks().union(*marks)
    if "numbered" in used and any(_counts(shape) for shape, _ in formulas):
        yield 'it counts, so "some bakers" or "one of the bakers" would suggest a number'
    for (shape, _), own in zip(formulas, marks, strict=True):
        if ("or" in own or "xor" in own) and sum(p[0] in _OTHER_OR for p in _parts(shape.tree)) > 1:
            yield 'a sentence has several "or", so each must say whether it is exclusive'
    if not (readings := _readings(used)):
        return
    answers = _ANSWERS[verdict]
    known = list(zip(_read(formulas, marks, Marks()), answers, strict=True))
    for name, acted_on in readings:
        questions = _read(formulas, marks, acted_on)
        try:
            for place in _TELLING[verdict]:
                if _can_hold(questions[place], known, judge) != answers[place]:
                    yield f"it is no longer {verdict} if {name}"
                    return
        except CannotTellError:
            unchecked("The checker could not tell whether another reading has the same verdict.")


@functools.cache
def _readings(used: Marks) -> list[tuple[str, Marks]]:
    """Each reading that acts on some of these marks. Those that add most to a formula are first."""
    choices = [
        [*(way for way in family.items() if used & way[1]), ("", set())] for family in _FAMILIES
    ]
    return [
        (" and ".join(name for name, _ in ways if name), Marks().union(*(own for _, own in ways)))
        for ways in itertools.product(*choices)
    ][:-1]


_Lines = dict[Formula, None]
"""A set that keeps its order, so that a search with a limit ends alike in every run."""


def _read(formulas: Sequence[Formula], marks: Sequence[Marks], acted_on: Marks) -> list[_Lines]:
    """The premises in this reading: alone, with the hypothesis denied, and with the hypothesis."""
    premises: _Lines = {}
    for formula, own in zip(formulas[:-1], marks, strict=False):
        if acted_on.isdisjoint(own):
            premises[formula] = None
        else:
            granted, said, _ = _read_as(formula.shape, own & acted_on)
            premises |= _lines(granted + said, formula.names)
    shape, names = formulas[-1]
    granted, said, denial = _read_as(shape, marks[-1] & acted_on)
    premises |= _lines(granted, names)
    return [premises, premises | _lines([denial], names), premises | _lines(said, names)]


def _lines(shapes: list[Shape], names: tuple[str, ...]) -> _Lines:
    return {Formula(shape, names): None for shape in shapes}


@functools.lru_cache(maxsize=1 << 14)
def _read_as(shape: Shape, marks: Marks) -> tuple[list[Shape], list[Shape], Shape]:
    """What a sentence takes for granted, the things that it says, and the denial of those."""
    tree = _with_other_or(shape.tree, marks)
    granted, said = list(_objects(tree)) if "objects" in marks else [], [tree]
    quantifier, body = (tree[:2], tree[2]) if tree[0] in ("∀", "∃") else ((), tree)
    if "unless" in marks:  # Of "bakers sing unless they are tall", only bakers are spoken.
        *subject, exception = body[1][1:] if body[1][0] == "∧" else [body[1]]
        exact = ("↔", exception, body[2])
        exact = ("→", _all_of(subject), exact) if subject else exact
        said = [(*quantifier, exact) if quantifier else exact]
    if "all" in marks:
        said.append(("∃", tree[1], body[1]))
    if "granted" in marks:
        granted.append(("∃", tree[1], body[1]))
    if "some" in marks:
        *subject, predicate = body[1:] if body[0] == "∧" else [body]
        said.append((*quantifier, _all_of([*subject, deny(predicate)])))
    return list(map(shape_of, granted)), list(map(shape_of, said)), shape_of(deny(_all_of(said)))


def _all_of(trees: Sequence[Tree]) -> Tree:
    return ("∧", *trees) if trees[1:] else trees[0]


def _with_other_or(tree: Tree, marks: Marks) -> Tree:
    mark, other = _OTHER_OR.get(tree[0], ("", ""))
    parts = (_with_other_or(part, marks) if isinstance(part, tuple) else part for part in tree[1:])
    return other if mark in marks else tree[0], *parts


def _parts(tree: Tree) -> Iterator[Tree]:
    yield tree
    for part in parts_of(tree):
        yield from _parts(part)


def _objects(tree: Tree) -> Iterator[Tree]:
    """For each part that relates someone to every poet or to none, that there is a poet."""
    for part in _parts(tree):
        if part[0] == "∀" and part[2][0] == "→":
            poet, link = map(unsigned, part[2][1:])
            if poet[0] == link[0] == "atom" and (len(poet), len(link)) == (3, 4):
                yield "∃", part[1], part[2][1]


@functools.lru_cache(maxsize=1 << 14)
def _counts(shape: Shape) -> bool:
    return any(
        part[:2] == ("atom", "=") or part[0][:2] in ("∃≥", "∃≤", "∃=")
        for part in _parts(shape.tree)
    )


def _can_hold(lines: _Lines, known: list[tuple[_Lines, bool]], judge: FormulaJudge) -> bool:
    """Whether the lines can all be true. No solver is asked what the `known` answers settle."""
    for other, answer in known:
        if lines.keys() <= other.keys() if answer else lines.keys() >= other.keys():
            return answer
    known.append((lines, answer := judge.can_hold(list(lines))))
    return answer


@functools.lru_cache(maxsize=1 << 12)
def are_equivalent(one: Tree, other: Tree) -> bool:
    """Whether the formulas are known to be true in just the same models."""
    if up_to_variables(one) == up_to_variables(other):
        return True
    try:
        return not FormulaJudge([("⊕", one, other)]).satisfiable([0])
    except CannotTellError:
        return False
