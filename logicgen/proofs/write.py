"""Our own reply to the task "proof", for the format "chat"."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import UsageError
from ..explanations.explain import ExplanationTooLongError
from ..explanations.formulas.deduction import conjuncts
from ..explanations.formulas.phrases import Phrases, is_literal
from ..llm.certificates.clauses import atoms_of
from ..llm.certificates.problems import problem_of, problem_type
from ..logic.formulas.syntax import parse_formula
from ..logic.formulas.tree import AND, NOT, Formula, negated
from ..rows.row_type import Row
from ..wording.formulas.domain import Domain, Word
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.frames import Wording, capitalize
from .check import MOST_CHARACTERS, check_proof
from .problem import Problem, clause_formula, fields_of, read_problem
from .prover import FALSE, OutOfWorkError, Prover, names_in
from .search import Given, Move, NoShortProofError, Search

# Cases read better than the solver's lemmas, and are shorter, until there are about this many.
_MOST_SPLITS = 150
_SHORTEST_STEP = 30
_MOST_WORK = 1_000
_NEW_NAMES = tuple(f"w{number}" for number in range(1, 100))

_Say = Callable[[Formula], str]


def model_reply(row: Row, wording: AnyWording) -> str:
    """A proof or a countermodel, with its Answer line. It has been checked, and earns 1."""
    record = fields_of(row, wording)
    if not row["label"]:
        whole = problem_of({**row, **problem_type(wording).fields_of(row, wording)})
        replies = iter([f"Answer: countermodel {whole.stored_countermodel()}"])
    else:
        problem = read_problem(record["problem"])
        moves, capitals = _moves(row, problem), wording.pack != "symbolic"
        # A user's words may not read back, and then formulas do.
        replies = (
            _written(moves, say, problem, capitals=capitals) for say in _voices(row, wording)
        )
    for reply in replies:
        if len(reply) > MOST_CHARACTERS:
            raise _too_long(row)
        if checked := check_proof(reply, record, strict=True, partial=False):
            return reply
    raise UsageError(
        f"Our reply to {row['id']} earns no credit. {checked.reason} Run logicgen verify. If that "
        "passes, use shorter formulas, and phrases that differ in more than case and Markdown."
    )


def _too_long(row: Row) -> ExplanationTooLongError:
    return ExplanationTooLongError(
        f"Our proof of {row['id']} goes beyond the limit of {MOST_CHARACTERS:,} characters. "
        "Use smaller problems, or do without model proofs, as the format prompts does."
    )


def _moves(row: Row, problem: Problem) -> list[Move]:
    if len(problem.core) < 2:
        return [Move(0, problem.hypothesis, next(iter(problem.core), None))]
    given = _given_formulas(row) if "hypothesis_formula" in row else _given_clauses(row)
    named = names_in(*problem.premises, problem.hypothesis)
    with contextlib.suppress(NoShortProofError):
        return Search(given, named, _MOST_SPLITS).prove(problem.hypothesis, with_lemmas=False)
    if sum(len(step["uses"]) for step in row["proof"]) * _SHORTEST_STEP > MOST_CHARACTERS:
        raise _too_long(row)
    try:
        return Search(given, named, 0).prove(problem.hypothesis, with_lemmas=True)
    except NoShortProofError:
        raise UsageError(f"The row {row['id']!r} is damaged. Run logicgen verify.") from None


def _given_clauses(row: Row) -> Given:
    def members(clause: Sequence[int]) -> list[Formula]:
        return [clause_formula([literal]) for literal in clause]

    return Given(
        instances=[(members(row["premise_clauses"][index]), index) for index in row["core"]],
        denials=[members([-literal]) for literal in row["hypothesis_clause"]],
        witnesses={},
        lemmas=[members(step["clause"]) for step in row["proof"][:-1]],
    )


def _given_formulas(row: Row) -> Given:
    given, denial = Given([], [], {}, []), len(row["premise_formulas"])
    seen = set(names_in(*map(parse_formula, [*row["premise_formulas"], row["hypothesis_formula"]])))
    for step in row["proof"][:-1]:
        members, uses = list(map(parse_formula, step["clause"])), step["uses"]
        if uses[1:] or (uses and uses[0] > denial):
            given.lemmas.append(members)
        elif not uses and (new := set(names_in(members[1])) - seen - set(names_in(members[0]))):
            given.witnesses[min(new)] = members
        elif not uses or _is_trivial(members):
            given.instances.append((members, None))
        elif uses[0] == denial:
            given.denials.append(members)
        else:
            given.instances.append((members, uses[0]))
        seen.update(names_in(*members))
    return given


def _is_trivial(members: list[Formula]) -> bool:
    """Whether the clause only says what one of its formulas means."""
    if all(map(is_literal, members)):
        return False
    try:
        return Prover(_MOST_WORK, _MOST_WORK).follows(FALSE, list(map(negated, members)))
    except OutOfWorkError:
        return False


def _written(moves: Sequence[Move], say: _Say, problem: Problem, *, capitals: bool) -> str:
    numbers = {move: number for number, move in enumerate(moves, 1)}
    lines = []
    for move, number in numbers.items():
        said = _statement(move, say, problem)
        reasons = [] if move.premise is None else [f"premise {move.premise + 1}"]
        if cited := [str(numbers[each]) for each in move.cited]:
            listed = "-".join(cited) if move.kind == "close" else ", ".join(cited)
            reasons.append(f"step{'s' * (len(cited) > 1)} {listed}")
        why = "" if move.kind == "suppose" else f" ({', '.join(reasons) or 'a tautology'})"
        lines.append(f"{number}. {capitalize(said) if capitals else said}{why}.")
    return "\n".join([*lines, "Answer: entailed"])


def _statement(move: Move, say: _Say, problem: Problem) -> str:
    if move.claim == FALSE:
        return "Contradiction"
    if move.kind == "suppose":
        denies = move.claim == negated(problem.hypothesis) and not is_literal(move.claim)
        return f"Suppose that {'the hypothesis is false' if denies else say(move.claim)}"
    if move.kind == "name":
        (name,) = set(names_in(move.claim)) - set(names_in(move.cited[0].claim))
        facts = conjuncts(move.claim)
        said = " and ".join(map(say, facts)) if all(map(is_literal, facts)) else say(move.claim)
        return f"Let {name} be such that {said}"
    return say(move.claim)


def _voices(row: Row, wording: AnyWording) -> list[_Say]:
    """The dataset's sentences, and then formulas."""
    if isinstance(wording, Wording):
        main, atoms = wording.phrasings[0], atoms_of(row)
        own = {f"p{k}": (main.positive[k - 1], main.negative[k - 1]) for k in atoms}
        short = {f"p{k}": (f"A{place}", f"¬A{place}") for place, k in enumerate(atoms, 1)}
        joints = (" ∧ ", " ∨ ") if wording.pack == "symbolic" else (" and ", " or ")
        hypothesis = {clause_formula(row["hypothesis_clause"]): row["hypothesis"].rstrip(".")}
        return [
            lambda formula: (
                (not is_literal(formula) and hypothesis.get(formula))
                or _clause(own, joints, formula)
            ),
            functools.partial(_clause, short, (" ∧ ", " ∨ ")),
        ]
    assert isinstance(wording, FormulaWording)
    if wording.pack == "symbolic":
        return [str]
    phrases = Phrases(
        _with_new_names(wording.domain(row["domain"])), [*row["individuals"], *_NEW_NAMES]
    )

    def sentence(formula: Formula) -> str:
        try:
            return phrases.clause(formula, row["hypothesis"])
        except (UsageError, KeyError):  # It is too long for the grammar, or has too many names.
            return str(formula)

    return [sentence, str]


@functools.lru_cache(maxsize=8)
def _with_new_names(domain: Domain) -> Domain:
    """A new name has no pronoun, as a variable has none."""
    taken = {word.name for word in domain.words}
    new = (Word(name, "variable", (name,)) for name in _NEW_NAMES if name not in taken)
    return replace(domain, words=(*domain.words, *new))


def _clause(phrases: dict[str, tuple[str, str]], joints: tuple[str, str], formula: Formula) -> str:
    literals = [formula] if is_literal(formula) else formula.parts
    said = (phrases[(each.parts or [each])[0].name][each.operator == NOT] for each in literals)
    return joints[formula.operator != AND].join(said)
