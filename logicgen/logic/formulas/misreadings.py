"""Typed formulas that are well formed, but probably do not say what their writer meant."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from .tree import (
    ATOM,
    FALSE,
    IF,
    IFF,
    INDIVIDUAL,
    TRUE,
    Formula,
    is_quantified,
    shape_of,
    subformulas,
)

Watch = Callable[[Iterable[Any]], Iterable[Any]]
"""Passes on the items of a long loop. `Deadline.watch` raises once the time is up."""

# x, Y, z2 and Prolog's _ look like variables. Our own witnesses, w1, w2, …, do not.
_VARIABLE = re.compile(r"(?!w[1-9][0-9]*$)[u-zU-Z](?:_?[0-9₀-₉]+)?|_")
# x.mother and n-1 are names, but under ∀x or ∀n they are meant as functions.
_FUNCTION = re.compile(r"(\w+)(?:-\d+|[.'’].+)")


def misreadings(formula: Formula, widened: Callable[[], Formula]) -> Iterator[str]:
    """The faults of one formula. `widened` reads it with each scope running to the end."""
    if strays := _strays(formula):
        names = ", ".join(strays)
        if not _strays(wide := widened()):
            yield (
                f"has {names} outside its quantifier, which covers only what comes next: it reads "
                f"as {_bracketed(formula)}. If you mean {wide}, write that. Otherwise give the "
                "individual another name."
            )
        else:
            yield (
                f"has {names} with no quantifier. Bind each variable, as in ∀{' ∀'.join(strays)} "
                f"({formula}), or give the individual a longer name."
            )
        return
    for part in subformulas(formula):
        if part.operator == ATOM and not part.terms and part.name.replace(".", "").isdecimal():
            yield f"uses the number {part.name} as a statement. Write ⊤ or ⊥, or a name."
        if not is_quantified(part) or part.parts[0] in (TRUE, FALSE):
            continue
        variable, symbols = part.name, shape_of(part.parts[0])[1]
        if (variable, INDIVIDUAL) not in symbols:
            yield (
                f"has a quantifier for {variable} that binds nothing. Write arguments in "
                "parentheses and leave a space after the variable, as in ∀x H(x) for ∀xHx, or "
                "drop the quantifier."
            )
            continue
        for name, arity in symbols:
            if (name, arity) == (variable, 0):
                yield f"uses the variable {name} as a statement. Give it a predicate: p({name})."
            if (function := _FUNCTION.fullmatch(name)) and function[1] == variable:
                yield f"has {name}, but there are no functions. Use a relation: r({variable}, y)."


def clashes(formulas: Mapping[str, Formula], watch: Watch) -> Iterator[str]:
    """The faults that show when the formulas of a problem, by their places, are compared."""
    symbols = {place: shape_of(formula)[1] for place, formula in watch(formulas.items())}
    statements = {name: place for place in symbols for name, arity in symbols[place] if arity == 0}
    variables = {name: place for place in watch(formulas) for name in _variables(formulas[place])}
    rules = {place for place in list(formulas)[:-1] if formulas[place].operator in (IF, IFF)}
    for place, own in symbols.items():
        for name in (name for name, arity in own if arity == INDIVIDUAL):
            if there := statements.pop(name, None):
                yield (
                    f"{place} uses {name} as an individual, but {there.lower()} uses it as a "
                    "statement. Join statements with a connective, such as → or ↔, or rename one."
                )
            if name in variables and place in rules:
                yield (
                    f"{place} has {name} with no quantifier, but {variables[name].lower()} uses "
                    f"it as a variable. Write ∀{name} ({formulas[place]}), or rename one."
                )


def _variables(formula: Formula) -> set[str]:
    return {part.name for part in subformulas(formula) if is_quantified(part)}


def _strays(formula: Formula) -> list[str]:
    """The unbound arguments that look like variables, or that the formula binds elsewhere."""
    bound = _variables(formula)
    free = (name for name, arity in shape_of(formula)[1] if arity == INDIVIDUAL)
    return [name for name in free if name in bound or _VARIABLE.fullmatch(name)]


def _bracketed(formula: Formula) -> Formula:
    """For printing only, with parentheses around each outermost quantifier and its scope."""
    if is_quantified(formula):
        return Formula(ATOM, f"({formula})")
    return formula._replace(parts=tuple(map(_bracketed, formula.parts)))
