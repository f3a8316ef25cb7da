"""The task `certificate`: name a minimal set of premises that suffices, or a countermodel."""

import functools
import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..errors import LogicgenError, UsageError
from ..explanations.trace import ReasoningName, worked
from ..logic.formulas.instances import literals_of
from ..logic.formulas.search import settle
from ..logic.formulas.syntax import parse_formula
from ..logic.formulas.tree import NOT, Formula, negated, subformulas
from ..logic.formulas.verdict import MOST_WORK
from ..problem import Problem
from ..rng import Random, stream_key
from ..rows.entailment_checks import core_fault
from ..rows.formula_judge import FormulaJudge
from ..rows.formula_trees import read
from ..rows.row_type import Row
from ..words import PackWords, Words, clause_formula
from .answers import final_answer, places_in
from .base import VERDICTS, Mark, Question, Rules, Task, sentences_of
from .countermodels import (
    NOTHING_TRUE,
    atoms_of,
    check_countermodel,
    countermodel_answer,
    has_phrases,
    reads_back,
    symbols_of,
)
from .replies import Reply

# "premises 1, 3", "Yes. Premise 1 and premise 3", "core [1-3]", "premises none".
_CORE = re.compile(
    r"(?:(?:yes|entailed)\W{1,4})?(?:premises?|core)\b"
    r"(?:\W{1,3}none|(?P<numbers>(?:[\s,;:&()\[\]]|and|premise|\d{1,9}(?:[-–]\d{1,9})?\b)++))"
)
# One integer holds an atom's value in each of 4,096 guesses, which are all up to 12 free atoms.
_EXACT_ATOMS = 12
_GUESSES = 1 << _EXACT_ATOMS
_MOST_WORK = MOST_WORK // 4  # This is more than a build allows for any question about a row.


class CertificateTask(Task):
    name = "certificate"
    verdicts = VERDICTS

    def pose(self, problem: Problem, rng: Random) -> Question:
        answer = _answer(problem)
        if not (problem.is_entailed or reads_back(problem, answer)):
            raise UsageError(
                f"The answer to {problem.id}, {answer!r}, cannot be read back, so no model could "
                "earn credit for it. For the certificate task, use phrases that differ in more "
                'than case, quotes and Markdown, and that do not hold "Answer:".'
            )
        return Question(sentences_of(problem) | symbols_of(problem), answer, _columns(problem))

    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        problem = _problem_in(record)
        # A phrase may hold "the answer is", so the strict reading comes first.
        for strict in (True,) if rules.strict else (True, False):
            answer = final_answer(reply.text, strict)
            if (core := _core_in(answer)) is not None:
                return Mark(True, float(is_core(problem, core)))
            if (is_valid := check_countermodel(problem, answer)) is not None:
                return Mark(False, float(is_valid))
        return None

    def reply(self, problem: Problem, question: Question, reasoning: ReasoningName) -> str:
        told = worked(problem, self.name, reasoning)
        found = replace(problem, core=told.core, countermodel=told.countermodel)
        return f"{told.text}\nAnswer: {_answer(found)}"

    def kind_of(self, answer: str) -> str:
        return answer.split()[0]

    def guessing(self, problems: Sequence[Problem]) -> dict[str, float]:
        countermodel = "a countermodel that denies the hypothesis and is otherwise random"
        if not has_phrases(problems[0]):
            countermodel = f'always "countermodel {NOTHING_TRUE}"'
        ways = {
            countermodel: map(countermodel_odds, problems),
            "one premise at random": map(premise_odds, problems),
            'always "premises none"': (problem.core == () for problem in problems),
        }
        return {name: sum(odds) / len(problems) for name, odds in ways.items()}


def is_core(problem: Problem, places: Sequence[int]) -> bool:
    """Whether these premises entail the hypothesis, and none of them can be dropped.

    It is false if the search cannot tell within its bound.
    """
    if not all(0 <= place < len(problem.premises) for place in places):
        return False
    formulas = [*(problem.premises[place] for place in places), negated(problem.hypothesis)]
    if problem.needs_search:
        others = (formulas[:place] + formulas[place + 1 :] for place in range(len(places)))
        return settle(formulas, _MOST_WORK).satisfiable is False and all(
            settle(each, _MOST_WORK).satisfiable for each in others
        )
    judge, given = FormulaJudge([read(str(each)) for each in formulas]), range(len(places))
    return core_fault(judge, given, range(len(places), len(formulas)), given) is None


def premise_odds(problem: Problem) -> float:
    """The share of the premises that are a core by themselves."""
    if not problem.core:
        return 0.0
    # Among consistent premises, only one that shares a predicate with the hypothesis can be,
    # unless identity links them.
    wanted = {part.name for part in subformulas(problem.hypothesis)} - {""}
    may_be_any = problem.verdict == "inconsistent" or problem.needs_search
    cores = [
        is_core(problem, [place])
        for place, premise in enumerate(problem.premises)
        if may_be_any or any(p.name in wanted for p in subformulas(premise))
    ]
    return sum(cores) / len(problem.premises)


def countermodel_odds(problem: Problem) -> float:
    """How often a guess is valid: one that denies the hypothesis, or without phrases, all false."""
    if problem.is_entailed or not has_phrases(problem):
        guess = f"countermodel {NOTHING_TRUE}"
        return float(not problem.is_entailed and bool(check_countermodel(problem, guess)))
    every = (1 << _GUESSES) - 1
    values = dict.fromkeys(literals_of(problem.hypothesis), 0)
    free = [atom for atom in atoms_of(problem) if not {atom, negated(atom)} & values.keys()]
    values |= {atom: _guesses(place) for place, atom in enumerate(free)}
    values |= {negated(literal): every ^ bits for literal, bits in values.items()}
    for premise in problem.premises:
        every &= functools.reduce(operator.or_, map(values.__getitem__, literals_of(premise)))
    return every.bit_count() / _GUESSES


@functools.cache
def _guesses(place: int) -> int:
    """A free atom's value in each guess: a column of the truth table, or past it, random bits."""
    rng = Random(stream_key("guess", place))
    bits = (n >> place & 1 if place < _EXACT_ATOMS else rng.below(2) for n in range(_GUESSES))
    return sum(bit << number for number, bit in enumerate(bits))


def _answer(problem: Problem) -> str:
    if not problem.is_entailed:
        return countermodel_answer(problem)
    return f"premises {', '.join(str(place + 1) for place in problem.core or ()) or 'none'}"


def _core_in(answer: str) -> list[int] | None:
    """The places, from 0, of the premises that make up the whole answer."""
    if not (found := _CORE.fullmatch(answer)):
        return None
    return (places_in(found["numbers"]) or None) if found["numbers"] else []


def _columns(problem: Problem) -> dict[str, Any]:
    """A record holds the problem in the columns of its dataset, and the phrases of its atoms."""
    if not has_phrases(problem):
        *premises, hypothesis = map(str, problem.formulas)
        return {"premise_formulas": premises, "hypothesis_formula": hypothesis}
    *clauses, clause = ([*map(dimacs_literal, literals_of(each))] for each in problem.formulas)
    written = problem.words.written
    phrases = [[written(atom), written(negated(atom))] for atom in atoms_of(problem)]
    return {"premise_clauses": clauses, "hypothesis_clause": clause, "phrases": phrases}


def dimacs_literal(literal: Formula) -> int:
    """3 for p3, and -3 for ¬p3."""
    return -dimacs_literal(negated(literal)) if literal.operator == NOT else int(literal.name[1:])


def _problem_in(record: Row) -> Problem:
    """The inverse of `_columns`. Among records of both kinds, each has nulls for the other's."""
    has_formulas = record.get("hypothesis_formula") is not None
    names = ("formulas", "formula") if has_formulas else ("clauses", "clause")
    premises, hypothesis = record[f"premise_{names[0]}"], record[f"hypothesis_{names[1]}"]
    phrases = () if has_formulas else record["phrases"]
    try:
        if has_formulas:
            *given, goal = map(parse_formula, [*premises, hypothesis])
            return Problem(tuple(given), goal, (), "", Words())
        *given, goal = (clause_formula(map(int, clause)) for clause in [*premises, hypothesis])
        table: dict[Formula, str] = {}
        problem = Problem(tuple(given), goal, (), "", PackWords("", {"main": table}, ()))
        for atom, (positive, negative) in zip(atoms_of(problem), phrases, strict=True):
            table |= {atom: str(positive), negated(atom): str(negative)}
        return problem
    except (LogicgenError, LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise UsageError(
            f"The columns premise_{names[0]} and those beside it do not describe one problem. "
            'Pass the columns of the format "prompts", unchanged.'
        ) from None


TASK = CertificateTask()
