"""Problems in TPTP's first-order form (FOF), which automated theorem provers read."""

import itertools
import re
from collections.abc import Collection
from pathlib import Path

from ...logic.formulas.tree import (
    AND,
    AT_LEAST,
    AT_MOST,
    ATOM,
    EQUALS,
    NOT,
    Formula,
    counting,
    subformulas,
)
from ...problem import Problem
from ...rows.row_type import Row
from ...wording.formulas.wording import AnyWording
from .formats import File, Run, write_problems

_CONNECTIVES = {"∧": "&", "∨": "|", "⊕": "<~>", "→": "=>", "↔": "<=>"}
_QUANTIFIERS = {"∀": "!", "∃": "?"}
# By verdict. Provers say CounterSatisfiable even where the SZS ontology has CounterTheorem.
_STATUS = {
    "entailed": "Theorem",
    "inconsistent": "ContradictoryAxioms",
    "contradicted": "CounterSatisfiable",
    "undetermined": "CounterSatisfiable",
}


def write_tptp(folder: Path, run: Run, wording: AnyWording) -> None:
    """The premises are the axioms, and the hypothesis is the conjecture."""

    def describe(row: Row) -> File:
        status = _STATUS[row["verdict"]]
        head = [f"% File   : {row['id']}", f"% Status : {status}"]
        lines = tptp_lines(Problem.from_row(row, wording))
        return head + lines, [status, row["label"], row["verdict"]]

    write_problems(folder, run, ".p", ["status", "label", "verdict"], describe)


def tptp_lines(problem: Problem) -> list[str]:
    """Each formula under its sentence. TPTP is ASCII, even in comments."""
    parts = (part for formula in problem.formulas for part in subformulas(formula))
    predicates = {part.name for part in parts if part.operator == ATOM}
    heads = [f"premise_{number}, axiom" for number, _ in enumerate(problem.premises, 1)]
    sentences = (*problem.premise_sentences, problem.hypothesis_sentence)
    lines = []
    for head, formula, sentence in zip(
        [*heads, "goal, conjecture"], problem.formulas, sentences, strict=True
    ):
        lines.append(f"% {sentence.encode('unicode_escape').decode()}")
        lines.append(f"fof({head}, {_formula(formula, predicates, ())}).")
    return lines


def _formula(formula: Formula, predicates: Collection[str], bound: tuple[str, ...]) -> str:
    """`bound` has the variables from the outside in. TPTP gives connectives no precedence."""
    operator, name, terms, parts = formula
    if operator == ATOM:
        variables = {variable: f"X{number}" for number, variable in enumerate(bound, 1)}
        # A prover takes a name to be either a predicate or an individual, and not both.
        names = [variables.get(t) or _name(t + " (individual)" * (t in predicates)) for t in terms]
        if name == EQUALS:
            return f"({' = '.join(names)})"
        return _name(name) + f"({', '.join(names)})" * bool(names)
    if not parts:
        return "$true" if operator == AND else "$false"
    if counted := counting(formula):
        kind, number = counted
        least = [] if kind == AT_MOST else [_at_least(number, formula, predicates, bound)]
        most = (
            [] if kind == AT_LEAST else [f"~ {_at_least(number + 1, formula, predicates, bound)}"]
        )
        return f"({' & '.join(least + most)})"
    if operator in _QUANTIFIERS:
        body = _formula(parts[0], predicates, (*bound, name))
        return f"({_QUANTIFIERS[operator]} [X{len(bound) + 1}] : {body})"
    texts = [_formula(part, predicates, bound) for part in parts]
    return f"~ {texts[0]}" if operator == NOT else f"({f' {_CONNECTIVES[operator]} '.join(texts)})"


def _at_least(
    number: int, counted: Formula, predicates: Collection[str], bound: tuple[str, ...]
) -> str:
    """The claim that this many different individuals satisfy the body of `counted`."""
    variables = [f"X{len(bound) + n}" for n in range(1, number + 1)]
    claims = [f"({a} != {b})" for a, b in itertools.combinations(variables, 2)]
    for skipped in range(number):
        claims.append(
            _formula(counted.parts[0], predicates, (*bound, *[""] * skipped, counted.name))
        )
    return f"(? [{', '.join(variables)}] : ({' & '.join(claims)}))" if number else "$true"


def _name(name: str) -> str:
    """No name of ours holds a brace, so a character's code in braces keeps names distinct."""
    if re.fullmatch(r"[a-z]\w*", name, re.ASCII):
        return name
    return "'" + re.sub(r"[^ -~]|'", lambda found: f"{{{ord(found[0]):x}}}", name) + "'"
