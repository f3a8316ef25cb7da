"""Why a row has its answer, as the page shows it: a proof to step through, or a table."""

import functools
import re
from collections.abc import Callable
from typing import Any

from ..errors import LogicgenError
from ..explanations.puzzles import puzzle_reply, truth_words
from ..explanations.trace import ExplanationTooLongError, worked
from ..logic.formulas.instances import Situation
from ..logic.formulas.tree import ATOM, Formula, subformulas
from ..problem import Problem
from ..puzzle import Puzzle
from ..tasks.countermodels import atoms_of
from ..tasks.puzzle import names_of

# Nobody steps through more than this, and a page of such proofs would take minutes to write.
_MOST_CHARACTERS, _MOST_DECISIONS = 12_000, 12
_TOO_LONG = "The reasoning is too long for this page."
_LISTING = re.compile(r"\{(.*)\} [=⊆]")  # As in "{red, green} = 1..2".
_SUBJECT = "w0"  # No word has this name, so a sentence about it starts with these letters.


def evidence_of_problem(problem: Problem, *, is_three_way: bool) -> dict[str, Any]:
    """The proof from the core, or else the countermodel.

    Where "contradicted" is an answer of its own, it gets a proof as well.
    """
    found: dict[str, Any] = {"core": problem.core}
    if problem.is_entailed or (is_three_way and problem.verdict == "contradicted"):
        task = "three-way" if is_three_way else None
        told = functools.partial(worked, most_characters=_MOST_CHARACTERS)
        found |= _steps(lambda: told(problem, task, "certificate").text)
    if problem.countermodel is not None:
        found["table"] = _countermodel(problem, problem.countermodel)
    return found


def evidence_of_puzzle(puzzle: Puzzle) -> dict[str, Any]:
    """The solution, and the search for it if that is short."""
    is_short = puzzle.decisions <= _MOST_DECISIONS
    steps = _steps(lambda: puzzle_reply(puzzle)) if is_short else {"no_steps": _TOO_LONG}
    return {"table": _solution(puzzle), **steps}


def _steps(tell: Callable[[], str]) -> dict[str, str]:
    """A row whose proof does not hold is still shown, since someone may be looking for it."""
    try:
        return {"steps": tell()}
    except ExplanationTooLongError:
        return {"no_steps": _TOO_LONG}
    except LogicgenError as error:
        return {"no_steps": str(error)}


def _countermodel(problem: Problem, world: Situation) -> list[list[Any]]:
    """A line for each statement or, if there are individuals, a column for each of them.

    There the lines are what the hypothesis speaks of, and then all else that is true of anyone.
    """
    say = problem.words.say
    if not world.individuals:
        return [["Statement", "Value"], *([say(a), a in world.atoms] for a in atoms_of(problem))]
    asked = [part for part in subformulas(problem.hypothesis) if part.operator == ATOM]
    named = [atom for atom in asked if {*atom.terms[1:]} <= {*world.individuals}]
    table: list[list[Any]] = [["", *map(problem.words.name, world.individuals)]]
    for atom in dict.fromkeys(_about(_SUBJECT, each) for each in (*named, *sorted(world.atoms))):
        line = say(atom).removeprefix(f"{_SUBJECT} ").replace(_SUBJECT, "…")
        table.append([line, *(_about(name, atom) in world.atoms for name in world.individuals)])
    return table


def _about(subject: str, atom: Formula) -> Formula:
    return Formula(ATOM, atom.name, (subject, *atom.terms[1:])) if atom.terms else atom


def _solution(puzzle: Puzzle) -> list[list[Any]]:
    """A line for each number, with a column for each list of names. Other names follow."""
    numbers = {name: int(n) for name, _, n in (a.partition(" = ") for a in puzzle.solution) if n}
    lists = {
        f"Premise {place}": [name.strip() for name in found[1].split(",")]
        for place, formula in enumerate(puzzle.formulas, 1)
        if (found := _LISTING.match(formula))
    }
    table = [["Number", *lists] if lists else ["Name", "Is"]]
    for number in sorted({*numbers.values()}):
        cells = (
            ", ".join(n for n in names if numbers.get(n) == number) for names in lists.values()
        )
        table.append([str(number), *cells])
    words = truth_words(puzzle.strategy)
    table += ([n, words[n in puzzle.solution][0]] for n in names_of(puzzle) if n not in numbers)
    return [[cell.replace("_", " ") for cell in line] for line in table]
