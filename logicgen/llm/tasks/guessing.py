"""What guessed certificates and proofs score on the rows at hand, worked out from those rows."""

import functools
import hashlib
import operator
from collections.abc import Callable, Sequence

from ...rows.row_type import Row
from ..certificates.clauses import atoms_of
from ..certificates.formulas import NOTHING_TRUE, FormulaProblem, predicates_of, trees_of

# One integer holds an atom's value in each of 4,096 guesses: in all of them, up to 12 free atoms.
_EXACT_ATOMS = 12
_GUESSES = 1 << _EXACT_ATOMS
_EVERY = (1 << _GUESSES) - 1


def guessed_certificates(records: Sequence[Row]) -> dict[str, float]:
    ways = _FORMULA_WAYS if "hypothesis_formula" in records[0] else _CLAUSE_WAYS
    return {name: sum(map(odds, records)) / len(records) for name, odds in ways.items()}


def guessed_proofs(records: Sequence[Row]) -> dict[str, float]:
    """One step is a proof if the premise that it cites is a core, or if none is needed."""
    (countermodel, odds), *cores = guessed_certificates(records).items()
    step = "the hypothesis as the only step, citing a premise at random"
    return {countermodel: odds, step: sum(odds for _, odds in cores)}


def countermodel_odds(record: Row) -> float:
    """The share of the ways to make the hypothesis false that also make every premise true."""
    if record["label"]:
        return 0.0
    values = {abs(literal): 0 if literal > 0 else _EVERY for literal in record["hypothesis_clause"]}
    free = [atom for atom in atoms_of(record) if atom not in values]
    for place, atom in enumerate(free):
        values[atom] = _truth_table(place) if place < _EXACT_ATOMS else _noise(record["id"], atom)
    valid = _EVERY
    for clause in record["premise_clauses"]:
        columns = (values[each] if each > 0 else ~values[-each] for each in clause)
        valid &= functools.reduce(operator.or_, columns, 0)
    return valid.bit_count() / _GUESSES


@functools.cache
def _truth_table(place: int) -> int:
    return sum(1 << guess for guess in range(_GUESSES) if guess >> place & 1)


def _noise(*address: object) -> int:
    return int.from_bytes(hashlib.shake_128(repr(address).encode()).digest(_GUESSES // 8))


def _is_tautology(record: Row) -> bool:
    return any(-literal in record["hypothesis_clause"] for literal in record["hypothesis_clause"])


def _premise_odds(record: Row) -> float:
    """A premise is a core by itself if it is a subset of a hypothesis that is no tautology."""
    premises = record["premise_clauses"]
    if _is_tautology(record) or not premises:
        return 0.0
    return sum(map(set(record["hypothesis_clause"]).issuperset, premises)) / len(premises)


def _formula_premise_odds(record: Row) -> float:
    """A consistent premise that is a core shares a predicate with the hypothesis."""
    if not record["label"]:
        return 0.0
    *premises, hypothesis = map(predicates_of, trees_of(record))
    every = record["verdict"] == "inconsistent"
    tried = [[index] for index, own in enumerate(premises) if every or own & hypothesis]
    return sum(map(FormulaProblem(record).is_core, tried)) / max(1, len(premises))


_Ways = dict[str, Callable[[Row], float]]
_CLAUSE_WAYS: _Ways = {
    "a countermodel that denies the hypothesis and is otherwise random": countermodel_odds,
    "one premise at random": _premise_odds,
    'always "premises none"': _is_tautology,
}
_FORMULA_WAYS: _Ways = {
    f'always "countermodel {NOTHING_TRUE}"': lambda row: FormulaProblem(row).is_countermodel([]),
    "one premise at random": _formula_premise_odds,
    'always "premises none"': lambda row: row["label"] and FormulaProblem(row).is_core([]),
}
