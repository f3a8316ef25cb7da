"""One entailment problem, as traces and tasks see it, whether its row held clauses or formulas."""

import functools
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import LogicgenError, UsageError
from .logic.formulas.instances import Numbering, Situation, literals_of, needs_search, symbols_in
from .logic.formulas.shapes import Shaped, read_shaped, shaped
from .logic.formulas.syntax import parse_formula
from .logic.formulas.tree import ATOM, EQUALS, INDIVIDUAL, Formula, Symbol, counting, subformulas
from .logic.glucose import Deadline
from .logic.solve import Solution, solve, solve_formulas
from .wording.formulas.theory import Theory
from .wording.formulas.wording import AnyWording, FormulaWording
from .wording.frames import Wording
from .words import PackWords, Words, clause_formula, domain_words, literal_formula, words_from_data

ENTAILING = ("entailed", "inconsistent")
"""The verdicts of rows with label 1."""

_SHARED = ("id", "premises", "hypothesis", "verdict", "core")
_OF_CLAUSES = ("premise_clauses", "hypothesis_clause", "countermodel")
_OF_FORMULAS = (
    *("premise_formulas", "hypothesis_formula", "domain"),
    *("individuals", "countermodel_atoms"),
)
_SYMBOLS = Words()
_ATOM = re.compile(r"(\w+)\((\w+(?:, \w+)*)\)", re.ASCII)


@dataclass(frozen=True)
class Problem:
    """Premises and a hypothesis, as formulas and as the sentences that a model is shown.

    A clause is a disjunction of atoms without arguments: the clause [-1, 2] is ¬p1 ∨ p2.
    The verdict, the core and the countermodel hold what is known of the answer, or None.
    """

    premises: tuple[Formula, ...]
    hypothesis: Formula
    premise_sentences: tuple[str, ...]
    hypothesis_sentence: str
    words: Words = field(default=_SYMBOLS, compare=False, repr=False)
    id: str = "the problem"
    verdict: str | None = None
    core: tuple[int, ...] | None = None
    """The places, from 0, of premises that entail the hypothesis and of which none is spare."""
    countermodel: Situation | None = field(default=None, compare=False)
    theory: Theory | None = field(default=None, compare=False, repr=False)
    """The user's own rules, if some of the premises are among them."""

    @staticmethod
    def columns(wording: AnyWording) -> tuple[str, ...]:
        """The columns that `from_row` reads."""
        return _SHARED + (_OF_CLAUSES if isinstance(wording, Wording) else _OF_FORMULAS)

    @classmethod
    def from_row(cls, row: Mapping[str, Any], wording: AnyWording) -> "Problem":
        """The problem of a dataset's row, which may lack its id, verdict and certificate.

        This trusts that the row is in this wording. `check_sentences` makes sure of it.
        """
        try:
            formulas, read, words, countermodel = _read(row, wording)
            sentences, verdict = tuple(row["premises"]), row.get("verdict")
            if len(sentences) != len(read or formulas) - 1:
                raise ValueError("its sentences and its formulas differ in number")
            core = row.get("core") if verdict in ENTAILING else None
            problem = cls(
                premises=formulas[:-1],
                hypothesis=formulas[-1],
                premise_sentences=sentences,
                hypothesis_sentence=row["hypothesis"],
                words=words,
                id=row.get("id", "this row"),
                verdict=verdict,
                core=None if core is None else tuple(map(int, core)),
                countermodel=None if verdict in ENTAILING else countermodel,
                theory=getattr(wording, "theory", None),
            )
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(
                f"The row cannot be read: {cause}. Pass one whole row of an entailment dataset, "
                "and the manifest of that dataset."
            ) from None
        if read:
            vars(problem)["shaped"] = read
            del vars(problem)["premises"]  # See _premises.
        return problem

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """The premises, and then the hypothesis."""
        return (*self.premises, self.hypothesis)

    @property
    def is_entailed(self) -> bool:
        """Whether the known verdict gives label 1."""
        return self.verdict in ENTAILING

    @functools.cached_property
    def shaped(self) -> list[Shaped]:
        """The `formulas`, each with its shape."""
        return list(map(shaped, self.formulas))

    @functools.cached_property
    def symbols(self) -> list[Symbol]:
        """The predicates, with their arities, and the individuals, in order of appearance."""
        return symbols_in(self.formulas)

    @property
    def individuals(self) -> list[str]:
        """The individuals that the problem names, in order of appearance."""
        return [name for name, arity in self.symbols if arity == INDIVIDUAL]

    @functools.cached_property
    def needs_search(self) -> bool:
        """Whether it has equality, counting, ⊤, ⊥ or, for either answer, an ∃ inside a ∀."""
        return any(map(needs_search, self.formulas)) or needs_search(self.hypothesis, False)

    def keeping(self, places: Iterable[int]) -> "Problem":
        """The problem with only these premises, in this order. Its answer is not known."""
        places = list(places)
        premises = tuple(self.premises[place] for place in places)
        sentences = tuple(self.premise_sentences[place] for place in places)
        shown = replace(self, premises=premises, premise_sentences=sentences)
        return replace(shown, verdict=None, core=None, countermodel=None)

    def without(self, *places: int) -> "Problem":
        """The problem with these premises dropped. Its answer is not known."""
        return self.keeping(place for place in range(len(self.premises)) if place not in places)

    def solved(self, timeout: float | Deadline | None = None) -> "Problem":
        """The problem with its verdict, and its core or countermodel, as the solver finds them."""
        numbers, clauses = Numbering(), list(map(literals_of, self.formulas))
        if not all(clauses) or self.individuals:
            return self.answered(solve_formulas(self.formulas, timeout))
        # The solver takes clauses ten times as fast as it takes formulas.
        *premises, hypothesis = ([numbers[each] for each in clause] for clause in clauses)
        solution = solve(premises, hypothesis, timeout=timeout)
        atoms = [str(numbers.formulas[n]) for n in solution.countermodel if n > 0]
        return self.answered(replace(solution, countermodel_atoms=atoms))

    def answered(self, solution: Solution) -> "Problem":
        """The problem with the answer that the solver gave for its formulas."""
        if solution.entailed:
            core = tuple(solution.core)
            return replace(self, verdict=solution.verdict, core=core, countermodel=None)
        atoms = frozenset(map(parse_formula, solution.countermodel_atoms))
        countermodel = Situation(tuple(solution.individuals), atoms)
        return replace(self, verdict=solution.verdict, core=None, countermodel=countermodel)

    def check_sentences(self) -> None:
        """Raise UsageError unless each sentence says its formula in the problem's words."""
        sentences = (*self.premise_sentences, self.hypothesis_sentence)
        for sentence, formula in zip(sentences, self.formulas, strict=True):
            if not isinstance(sentence, str) or not (
                (self.theory and self.theory.states(sentence, formula))
                or self.words.says(sentence, formula)
            ):
                raise UsageError(
                    f"The row has {sentence!r} for {formula}, which this wording does not. "
                    "Pass the manifest of the row's dataset."
                )

    def to_json(self) -> str:
        """All but the countermodel, as one text that needs no manifest to be read."""
        data = {
            "formulas": list(map(str, self.formulas)),
            "sentences": [*self.premise_sentences, self.hypothesis_sentence],
            "words": self.words.to_data(self.symbols),
            "id": self.id,
            "verdict": self.verdict,
            "core": self.core,
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def from_json(text: object) -> "Problem":
        """The inverse of `to_json`."""
        try:
            return _from_json(text)
        except (LogicgenError, LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise UsageError(
                "The column problem does not describe a problem. Pass it on unchanged from the "
                'format "prompts", and export again if an older logicgen wrote it.'
            ) from None


@functools.cached_property  # type: ignore[misc]
def _premises(problem: Problem) -> tuple[Formula, ...]:
    """A row's premises become trees only when they are read. A worked reply needs few as trees."""
    return tuple([each.formula for each in problem.shaped[:-1]])


# Within the class, `dataclass` would take it for the field's default.
Problem.premises = _premises  # type: ignore[assignment]
_premises.__set_name__(Problem, "premises")  # type: ignore[attr-defined]


def names_in(*formulas: Formula) -> list[str]:
    """The individuals that the formulas name, in order of appearance."""
    names: dict[str, None] = {}
    unread: list[tuple[Formula, tuple[str, ...]]] = [
        (formula, ()) for formula in reversed(formulas)
    ]
    while unread:
        (_, name, terms, parts), bound = unread.pop()
        for term in terms:
            if term not in bound:
                names[term] = None
        for part in reversed(parts):
            unread.append((part, (*bound, name) if name else bound))
    return list(names)


def uses_identity(*formulas: Formula) -> bool:
    """Whether any has equality or counting, for which it matters who is who."""
    return any(p.name == EQUALS or counting(p) for each in formulas for p in subformulas(each))


def _read(
    row: Mapping[str, Any], wording: AnyWording
) -> tuple[tuple[Formula, ...], list[Shaped], Words, Situation | None]:
    """The row's clauses or else its hypothesis, any shapes, its words and any countermodel."""
    if isinstance(wording, Wording):
        clauses = [*row["premise_clauses"], row["hypothesis_clause"]]
        model = row.get("countermodel")
        if type(clauses[-1]) is not list:  # A row from NumPy, pandas or torch holds arrays.
            clauses = [list(map(int, clause)) for clause in clauses]
        if model is not None:
            model = Situation((), frozenset(literal_formula(int(n)) for n in model if n > 0))
        return tuple(map(clause_formula, clauses)), [], _pack_words(id(wording), wording), model
    if not isinstance(wording, FormulaWording):
        raise ValueError("the manifest is one of puzzles")
    read = list(map(read_shaped, [*row["premise_formulas"], row["hypothesis_formula"]]))
    words = _SYMBOLS if wording.pack == "symbolic" else domain_words(wording.domain(row["domain"]))
    if (model := row.get("countermodel_atoms")) is not None:
        model = Situation(tuple(row["individuals"]), frozenset(map(_read_atom, model)))
    return (read[-1].formula,), read, words, model


@functools.lru_cache(maxsize=1 << 14)
def _read_atom(text: str) -> Formula:
    """A countermodel has dozens of atoms, and the parser would take twenty times as long."""
    found = _ATOM.fullmatch(text)
    return Formula(ATOM, found[1], (*found[2].split(", "),)) if found else parse_formula(text)


@functools.lru_cache(maxsize=8)
def _pack_words(identity: int, wording: Wording) -> PackWords:
    """Without its `identity`, an equal wording would be compared phrase by phrase for each row."""
    return PackWords.of(wording)


# A trainer asks about each problem several times in a row.
@functools.lru_cache(maxsize=64)
def _from_json(text: str) -> Problem:
    data = json.loads(text)
    *premises, hypothesis = map(parse_formula, data["formulas"])
    *sentences, last = data["sentences"]
    core = None if data["core"] is None else tuple(range(len(premises))[n] for n in data["core"])
    words = words_from_data(data["words"])
    problem = Problem(
        tuple(premises),
        hypothesis,
        tuple(sentences),
        last,
        words,
        data["id"],
        data["verdict"],
        core,
    )
    if len(sentences) != len(premises):
        raise ValueError
    words.to_data(problem.symbols)  # This raises if an atom has no phrase.
    return problem
