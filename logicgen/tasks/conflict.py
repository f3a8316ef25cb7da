"""The task `conflict`: these statements cannot all be true. Which ones clash?

The statements are a row's premises and its contradicted hypothesis, or the denial of an entailed
one. A row is asked only if the clash is still hard to guess once the loose ends are dropped.
"""

import contextlib
import itertools
import math
import re
from collections.abc import Sequence

from ..errors import UsageError
from ..explanations.trace import ReasoningName, worked
from ..logic.formulas.instances import conjuncts
from ..logic.formulas.syntax import parse_formula
from ..logic.formulas.tree import Formula, is_literal, negated
from ..problem import Problem, uses_identity
from ..proofs.prover import Claims, OutOfWorkError, Prover
from ..proofs.sketch import mentions_in, opposed
from ..rng import Random
from ..rows.row_type import Row
from ..wording.frames import capitalize
from .answers import final_answer, places_in
from .base import Mark, Question, Rules, Task, mean_odds
from .replies import Reply

_HIGHEST_ODDS = 1 / 4
_FEWEST_IN_A_CLASH, _MOST_JUDGED = 3, 12
# "1, 3 and 5", "statements [1-3]", "S1 & S2" or "The statements 2, 4 cannot all be true".
_LIST = re.compile(
    r"(?:the )?(?P<numbers>"
    r"(?:[\s,;:&+•()\[\]]|- |and|statements?|premises?|\d{1,9}(?:[-–]\d{1,9})?\b|s(?=\d))++)"
    r"(?:clash|conflict|contradict each other|are inconsistent|cannot (?:all|both) be true)?"
)


class ConflictTask(Task):
    name = "conflict"
    verdicts, is_selective = ("entailed", "contradicted", "inconsistent"), True
    unsuited = "hold no clash that is hard to guess"
    answers_in_lists = True

    def pose(self, problem: Problem, rng: Random) -> Question | None:
        if not (statements := _statements(problem)):
            return None
        rng.shuffle(statements)
        formulas = [formula for formula, _ in statements]
        if len(suspects := opposed(formulas, by_another=True)) <= _FEWEST_IN_A_CLASH:
            return None
        try:
            claims = Claims(kept := [formulas[place] for place in suspects], Prover())
            clash = _smallest(claims, range(len(suspects)))
            if len(clash) < _FEWEST_IN_A_CLASH:
                return None
            if (odds := _odds(claims, kept, len(clash), rng)) > _HIGHEST_ODDS:
                return None
        except OutOfWorkError:
            return None
        shown = {"premises": [text for _, text in statements], "identity": uses_identity(*formulas)}
        answer = ", ".join(str(suspects[place] + 1) for place in clash)
        return Question(shown, answer, {"statement_formulas": list(map(str, formulas))}, odds)

    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        found = _LIST.fullmatch(final_answer(reply.text, rules.strict))
        if not (places := found and places_in(found["numbers"])):
            return None
        if places[0] >= 0 and (formulas := _formulas_at(places, record["statement_formulas"])):
            with contextlib.suppress(OutOfWorkError):
                is_right = _is_minimal(Claims(formulas, Prover()), range(len(formulas)))
                return Mark(tuple(places), float(is_right))
        return Mark(tuple(places), 0.0)

    def reply(self, problem: Problem, question: Question, reasoning: ReasoningName) -> str:
        """It shows that one statement of the clash is false if the others are true."""
        formulas = tuple(map(parse_formula, question.columns["statement_formulas"]))
        places, sentences = places_in(question.answer) or [], question.shown["premises"]
        # A fact makes the plainest goal, and the row's own hypothesis the most natural.
        ends = (problem.hypothesis, *conjuncts(negated(problem.hypothesis)))
        last = max(places, key=lambda place: (formulas[place] in ends, is_literal(formulas[place])))
        others, goal = tuple(n for n in places if n != last), negated(formulas[last])
        refuted = Problem(
            formulas, goal, sentences, "", problem.words, problem.id, "entailed", core=others
        )
        *steps, _ = worked(refuted, "entailment", "certificate").text.splitlines()
        *firsts, final = (str(place + 1) for place in places)
        lines = [
            f'Test statement {last + 1} against the others. It says: "{sentences[last]}"',
            *(_of_statements(step, last + 1) for step in steps),
            f"So statement {last + 1} cannot be true along with those that were used.",
            f"Statements {', '.join(firsts)} and {final} clash, and none of them can be spared.",
            f"Answer: {question.answer}",
        ]
        return "\n".join(lines)

    def guessing(self, problems: Sequence[Problem]) -> dict[str, float]:
        return {"a likely set of the right size": mean_odds(self, problems)}


def _statements(problem: Problem) -> list[tuple[Formula, str]]:
    """Formulas that cannot all be true, each with its sentence, or else none."""
    premises = list(zip(problem.premises, problem.premise_sentences, strict=True))
    model, facts = problem.hypothesis_sentence, conjuncts(negated(problem.hypothesis))
    if problem.verdict == "inconsistent":
        return premises
    if problem.verdict == "contradicted":
        return [*premises, (problem.hypothesis, model)]
    # Any denial but plain facts would stand out by its wording.
    if problem.verdict != "entailed" or not all(map(is_literal, facts)):
        return []
    texts = [problem.words.say(fact) + "." * model.endswith(".") for fact in facts]
    texts = [capitalize(text) if model[:1].isupper() else text for text in texts]
    return [*premises, *zip(facts, texts, strict=True)]


def _smallest(claims: Claims, places: Sequence[int]) -> list[int]:
    """A clash among the places with none to spare, or no place if they do not clash."""
    clash = claims.clash(places) or []
    for place in clash:
        if place in clash:
            clash = claims.clash([each for each in clash if each != place]) or clash
    return sorted(clash)


def _is_minimal(claims: Claims, places: Sequence[int]) -> bool:
    if len(claims.clash(places) or ()) < len(places):
        return False
    return not any(claims.clash([each for each in places if each != spare]) for spare in places)


def _odds(claims: Claims, formulas: Sequence[Formula], size: int, rng: Random) -> float:
    """How often a guess of the right size is right. Among many sets, it takes a connected one."""
    places, sets = range(len(formulas)), math.comb(len(formulas), size)
    if sets <= _MOST_JUDGED:
        return (
            sum(_is_minimal(claims, each) for each in itertools.combinations(places, size)) / sets
        )
    mentions, hits = list(map(mentions_in, formulas)), 0
    for _ in range(_MOST_JUDGED):
        guess: list[int] = []
        while len(guess) < size:
            wanted = {(name, not sign) for place in guess for name, sign in mentions[place]}
            others = [place for place in places if place not in guess]
            guess.append(rng.choice([n for n in others if wanted & mentions[n]] or others))
        hits += _is_minimal(claims, guess)
    return max(1 / sets, hits / _MOST_JUDGED)


def _of_statements(step: str, tested: int) -> str:
    """A step of a proof, retold. Its hypothesis was that the tested statement is false."""
    step = re.sub(r"\bpremise(?=s? \d)", "statement", step)
    step = re.sub(r"\bPremise(?=s? \d)", "Statement", step)
    step = re.sub(
        r"\b[Tt]he hypothesis ([a-z ]{2,12}) (?:(true)|false)\b",
        lambda found: f"statement {tested} {found[1]} {'false' if found[2] else 'true'}",
        step,
    )
    return re.sub(r"(^\s*|\. )statement", r"\1Statement", step)


def _formulas_at(places: Sequence[int], texts: Sequence[str]) -> list[Formula]:
    """The formulas at these places, or none if a place lies beyond the last."""
    try:
        return [parse_formula(texts[n]) for n in places] if places[-1] < len(texts) else []
    except (UsageError, TypeError, LookupError):
        raise UsageError(
            "The column statement_formulas does not list formulas. Pass it on unchanged from the "
            'format "prompts".'
        ) from None


TASK = ConflictTask()
