"""Choosing what to tell of a problem of formulas, from its verdict."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...logic.formulas.syntax import check_problem, parse_formula, places_of
from ...logic.formulas.tree import ATOM, Formula, negated, subformulas
from ...logic.solve import Solution, solve_formulas
from ...rows import formula_trees
from ...wording.explanation_sentences import ENGLISH
from ...wording.formulas.domain import Domain
from ...wording.formulas.sentence_parser import SentenceParser
from ...wording.formulas.wording import FormulaWording
from ..narrator import damaged
from ..speaker import foreign
from .deduction import Plan
from .phrases import Phrases, individuals_in, known_shape_of
from .proofs import ProofWriter
from .situations import Situation, tell_situations

_parser_of = functools.lru_cache(maxsize=8)(SentenceParser)


class FormulaRow(NamedTuple):
    """The columns of a row. The last sentence and the last formula are the hypothesis."""

    sentences: Sequence[str]
    formulas: Sequence[str]
    domain: str
    solution: Solution


def checked(row: FormulaRow, wording: FormulaWording) -> tuple[list[Formula], Domain | None]:
    """The row's formulas, if its sentences say them, and the domain of an English row."""
    if row.domain not in (domain.name for domain in wording.domains):
        raise foreign(f"the domain {row.domain!r}")
    domain = wording.domain(row.domain) if wording.pack == "english" else None
    places = places_of(len(row.formulas) - 1)
    formulas = list(map(parse_formula, row.formulas, places))
    for formula, place in zip(formulas, places, strict=True):
        _check_shape(known_shape_of(formula)[0], place == places[-1])
    for sentence, text in zip(row.sentences, row.formulas, strict=True):
        if not (_says(domain, sentence, text) if domain else sentence == text):
            raise foreign(f"{sentence!r} for the formula {text}")
    return formulas, domain


def tell(
    sentences: Sequence[str],
    formulas: Sequence[Formula],
    solution: Solution,
    domain: Domain | None,
    timeout: float | None = None,
) -> Iterator[str]:
    """The lines of the explanation. A solution certifies only its label, so any verdict but
    entailed takes one more call of the solver, which `timeout` bounds."""
    *premises, hypothesis = formulas
    named = list(dict.fromkeys(name for each in formulas for name in individuals_in(each)))
    phrases = Phrases(domain, named)
    if solution.entailed:
        # This checks the stored proof, even if another is told.
        writer = ProofWriter(sentences, formulas, phrases, hypothesis, solution)
        if solution.verdict == "inconsistent":
            longest = max(len(part.name) for each in formulas for part in subformulas(each))
            unrelated = Formula(ATOM, "p" * (longest + 1))
            other = solve_formulas([*premises, unrelated], timeout)
            if not other.entailed:
                raise damaged("verdict")
            writer = ProofWriter(sentences, formulas, phrases, unrelated, other)
            yield from writer.contradiction(Plan())
            yield ENGLISH["inconsistent"]
        elif solution.verdict != "entailed":
            raise damaged("verdict")
        elif same := [n for n in solution.core if sentences[n : n + 1] == sentences[-1:]]:
            yield ENGLISH["verbatim"].format(number=same[0] + 1, premise=sentences[-1])
        else:
            yield from writer.proof()
        yield ENGLISH["entailed"]
        return
    false = _situation(solution, formulas, named)
    if not all(map(false.holds, (*premises, negated(hypothesis)))):
        raise damaged("countermodel_atoms")
    other = solve_formulas([*premises, negated(hypothesis)], timeout)
    if solution.verdict != ("contradicted" if other.entailed else "undetermined"):
        raise damaged("verdict")
    if other.entailed:
        yield from ProofWriter(sentences, formulas, phrases, negated(hypothesis), other).proof()
    else:
        if len(other.individuals) != len(false.individuals):
            raise damaged("individuals")
        same_names = dict(zip(other.individuals, false.individuals, strict=True))
        atoms = map(parse_formula, other.countermodel_atoms)
        true = {
            atom._replace(terms=tuple(map(same_names.__getitem__, atom.terms))): None
            for atom in atoms
        }
        yield from tell_situations(formulas, phrases, false, Situation(false.individuals, true))
    yield ENGLISH["not_entailed"]


def _situation(solution: Solution, formulas: Sequence[Formula], named: list[str]) -> Situation:
    individuals = solution.individuals
    if not 0 < len(individuals) == len(set(individuals)) or individuals[: len(named)] != named:
        raise damaged("individuals")
    atoms = dict.fromkeys(map(parse_formula, solution.countermodel_atoms))
    parts = (part for each in formulas for part in subformulas(each))
    predicates = {(part.name, len(part.terms)) for part in parts if part.operator == ATOM}
    for operator, name, terms, _ in atoms:
        if operator != ATOM or (name, len(terms)) not in predicates or {*terms} - {*individuals}:
            raise damaged("countermodel_atoms")
    return Situation(individuals, atoms)


@functools.lru_cache(maxsize=1 << 12)
def _check_shape(shape: Formula, is_hypothesis: bool) -> None:
    """Outside the fragment, the solver's word on a verdict would be worth nothing."""
    last = shape if is_hypothesis else Formula(ATOM, "p")
    check_problem([shape, last], ["A formula of the row"] * 2)


# The rows of a trio share most of their sentences.
@functools.lru_cache(maxsize=1 << 12)
def _says(domain: Domain, sentence: str, formula: str) -> bool:
    try:
        trees = map(formula_trees.read, (_parser_of(domain).parse(sentence), formula))
        return len(set(map(formula_trees.up_to_variables, trees))) == 1
    except ValueError:
        return False
