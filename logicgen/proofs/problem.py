"""The column `problem`: all that the checker knows of a row, as JSON."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..errors import LogicgenError, UsageError
from ..llm.certificates.clauses import ClauseProblem, atoms_of
from ..llm.certificates.problems import Problem as Judge
from ..llm.certificates.problems import problem_of, problem_type
from ..logic.formulas.syntax import parse_formula
from ..logic.formulas.tree import ATOM, OR, Formula, joined, negated, shape_of, subformulas
from ..rows.row_type import Row
from ..wording.formulas.domain import Domain, Word
from ..wording.formulas.wording import BUILT_IN_DOMAINS, AnyWording, FormulaWording, load_domain
from ..wording.frames import Frame, Wording
from ..wording.packs import BUILT_IN_PACKS, load_wording
from .sentences import ClauseReader, DomainReader, Form
from .size import outline
from .statements import Reader

FIELDS = {"problem": pa.string()}
ANSWERS = ("proof: not entailed", "proof: entailed")
_USUAL_LITERALS = 3


@dataclass(frozen=True)
class Problem:
    premises: Sequence[Formula]
    hypothesis: Formula
    core: Sequence[int]
    """Only partial credit looks at it."""
    reader: Reader
    judge: Callable[[], Judge]
    """Of countermodels. Each reply needs a new one."""

    @functools.cached_property
    def parts(self) -> list[Formula]:
        return [part for each in (*self.premises, self.hypothesis) for part in subformulas(each)]

    @functools.cached_property
    def outlines(self) -> set[Formula]:
        return set(map(outline, self.parts))

    def strange_atom(self, formula: Formula) -> Formula | None:
        """The first whose predicate is none of the problem's."""
        atoms = (part for part in subformulas(formula) if part.operator == ATOM)
        return next((a for a in atoms if (a.name, len(a.terms)) not in self._predicates), None)

    @functools.cached_property
    def _predicates(self) -> set[tuple[str, int]]:
        return {(part.name, len(part.terms)) for part in self.parts if part.operator == ATOM}


def answer_of(row: Row) -> str:
    return ANSWERS[row["label"]]


def fields_of(row: Row, wording: AnyWording) -> dict[str, str]:
    """A built-in pack or domain goes by its name. Of a user's, only what the row needs is kept."""
    data = problem_type(wording).fields_of(row, wording) | {"core": row["core"]}
    if isinstance(wording, Wording):
        data |= _pack_fields(row, wording)
    elif wording.pack == "english":
        data["domain"] = _domain_field(row, wording)
    # A row from NumPy, pandas or torch holds arrays.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=lambda a: a.tolist())
    return {"problem": text}


def clause_formula(clause: Sequence[int]) -> Formula:
    atoms = {literal: Formula(ATOM, f"p{abs(literal)}") for literal in clause}
    return joined(OR, *(atom if literal > 0 else negated(atom) for literal, atom in atoms.items()))


def read_problem(text: object) -> Problem:
    try:
        return _read(text)
    except (LogicgenError, LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise UsageError(
            'The column problem does not describe a problem. Pass that of the format "prompts", '
            'made with task="proof", unchanged.'
        ) from None


# A trainer asks about each problem several times in a row.
@functools.lru_cache(maxsize=64)
def _read(text: str) -> Problem:
    data = json.loads(text)
    if not problem_of(data).is_sound():
        raise ValueError
    if "hypothesis_formula" in data:
        formulas = list(map(parse_formula, [*data["premise_formulas"], data["hypothesis_formula"]]))
        reader = _domain_reader(json.dumps(data.get("domain")))
        judge: Callable[[], Judge] = functools.partial(problem_of, data)
    else:
        formulas = list(map(clause_formula, [*data["premise_clauses"], data["hypothesis_clause"]]))
        short = [[f"a{place}", f"¬a{place}"] for place, _ in enumerate(data["phrases"], 1)]
        phrases = [
            (phrase, sign * atom)
            for phrasing in (data["phrases"], *data.get("phrasings", ()), short)
            for atom, pair in zip(atoms_of(data), phrasing, strict=True)
            for phrase, sign in zip(pair, (1, -1), strict=True)
        ]
        forms = tuple((tuple(texts), tuple(signs)) for texts, signs in data.get("forms", ()))
        reader = ClauseReader(phrases, forms or _built_in_forms(data["pack"], _longest(data)))
        judge = functools.partial(ClauseProblem, data, lettered=True)
    core = [range(len(formulas) - 1)[index] for index in data["core"]]
    return Problem(formulas[:-1], formulas[-1], core, reader, judge)


def _longest(row: Row) -> int:
    return max(_USUAL_LITERALS, *map(len, [*row["premise_clauses"], row["hypothesis_clause"]]))


def _form(frame: Frame) -> Form:
    return frame.texts, tuple(slot.negated for slot in frame.slots)


def _pack_fields(row: Row, wording: Wording) -> dict[str, Any]:
    if wording.pack in BUILT_IN_PACKS:
        return {"pack": wording.pack}
    atoms, longest = atoms_of(row), _longest(row)
    forms = (_form(frame) for frame in wording.frames if len(frame.slots) <= longest)
    return {
        "forms": list(dict.fromkeys(forms)),
        "phrasings": [
            [(each.positive[atom - 1], each.negative[atom - 1]) for atom in atoms]
            for each in wording.phrasings[1:]
        ],
    }


@functools.cache
def _built_in_forms(pack: str, longest: int) -> tuple[Form, ...]:
    if pack not in BUILT_IN_PACKS:  # Any other name would be opened as a folder.
        raise ValueError
    return tuple(map(_form, load_wording(pack, None, 1, longest).frames))


def _domain_field(row: Row, wording: FormulaWording) -> object:
    domain = wording.domain(row["domain"])
    if domain.built_in:
        return domain.name
    formulas = map(parse_formula, [*row["premise_formulas"], row["hypothesis_formula"]])
    used = {symbol.name for formula in formulas for symbol in shape_of(formula)[1]}
    used.add(next(word.name for word in domain.words if word.arity < 0))  # It sets the pronouns.
    return [domain.kind, [word[:3] for word in domain.words if word.name in used]]


@functools.lru_cache(maxsize=16)
def _domain_reader(field: str) -> Reader:
    domain = json.loads(field)
    if domain is None:
        return Reader()
    if domain in BUILT_IN_DOMAINS:
        return DomainReader(load_domain(domain))
    kind, entries = domain
    words = tuple(Word(name, sort, tuple(forms)) for name, sort, forms in entries)
    return DomainReader(Domain("", False, kind, words, (), {}))
