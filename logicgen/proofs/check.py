"""`check_proof`: whether a reply proves its answer, and if not, where it first goes wrong."""

import re
from dataclasses import dataclass
from typing import Any

from ..llm.answers.plain_text import markers, plain, reply_of, settled
from ..llm.answers.read_certificate import read_certificate
from ..llm.strict import final_answer, strict_certificate
from ..settings import switch
from .deduction import MOST_STEP_WORK, MOST_WORK, Deduction
from .problem import Problem, read_problem
from .progress import progress
from .prover import OutOfWorkError
from .rows import problem_text
from .statements import tidy
from .steps import BadStepError, numbered_lines, read_step

MOST_CHARACTERS = 200_000
_ENTAILED = re.compile(
    r"\W{0,9}(?:(?:the hypothesis is )?(?:entailed|proved|proven)|yes|proof|qed|true|premises?)\b"
    r"(?!.*\b(?:or|not|no|counter-? ?(?:model|example))\b)|\W{0,9}(?:step )?\d{1,5}[.):]"
)
_NO = re.compile(r"\W{0,9}(?:no|not entailed)\b")
_TOO_MUCH_WORK = (
    f"is too much work to check: the limit is {MOST_STEP_WORK:,} ground atoms, connectives and "
    f"conflicts for a step, and {MOST_WORK:,} for a proof"
)


@dataclass(frozen=True)
class ProofCheck:
    """True if the reply is a valid proof or a valid countermodel."""

    valid: bool
    step: int | str | None = None
    """The number of the first bad step, if the fault is in one. Such as "3.1" stays text."""
    reason: str = ""
    credit: float = 0.0
    """1 if it is valid, and otherwise at most 0.5, for progress."""
    readable: bool = True
    """Whether the reply has steps or a countermodel at all."""

    def __bool__(self) -> bool:
        return self.valid


def check_proof(
    reply: object,
    record: Any,
    manifest: Any = None,
    *,
    prompt: object = None,
    strict: bool = False,
    partial: bool = True,
) -> ProofCheck:
    """Check a reply to the task "proof", step by step. No reply raises an error.

    `reply` is a string or a list of chat messages. `record` is one of the format "prompts", or a
    dataset's row. A row in your own words needs its `manifest` too, as `explain` does. A copy of
    `prompt`, by default the record's, is passed over in the reply.

    With `strict`, the reply must end with its `Answer:` line. Without `partial`, a faulty proof
    gets no credit, which saves time.
    """
    strict, partial = switch(strict, "strict"), switch(partial, "partial")
    problem = read_problem(problem_text(record, manifest))
    said = reply_of(reply, record.get("prompt") if prompt is None else prompt)
    if len(said) > MOST_CHARACTERS:
        return _unreadable(f"The reply is longer than the limit of {MOST_CHARACTERS:,} characters.")
    # The answer alone decides what is checked, so a reply never gets two tries.
    if (checked := _check_countermodel(said, problem, strict)) is not None:
        return checked
    if not _answers_entailed(said, strict):
        return _unreadable('The reply ends with neither "Answer: entailed" nor a countermodel.')
    if not (lines := numbered_lines(tidy(said))):
        return _unreadable("The reply has neither numbered steps nor a countermodel.")
    deduction = Deduction(problem)
    if not (fault := _first_fault(lines, problem, deduction)):
        return ProofCheck(True, credit=1.0)
    number, reason = fault
    credit = float(partial and progress(problem, deduction))
    step = int(number) if number.isdecimal() else number
    return ProofCheck(False, step, f"Step {number} {reason}.", credit)


def _unreadable(reason: str) -> ProofCheck:
    return ProofCheck(False, reason=reason, readable=False)


def _check_countermodel(said: str, problem: Problem, strict: bool) -> ProofCheck | None:
    judge = problem.judge()
    if strict:
        claim = strict_certificate(said, judge.read_countermodel)
    else:
        claim = settled(lambda text: read_certificate(text, judge.read_countermodel), said)
    if not claim or claim.entailed:
        return None
    if judge.is_countermodel(claim.items):
        return ProofCheck(True, credit=1.0)
    reason = "The countermodel does not make every premise true and the hypothesis false."
    return ProofCheck(False, reason=reason)


def _answers_entailed(said: str, strict: bool) -> bool:
    """Steps alone are a claim that the hypothesis follows, unless an answer says otherwise."""
    if strict:
        return final_answer(said).rstrip(" .\n") in ("entailed", "yes")
    text = plain(said)
    stated = (each for each in markers(text) if not each.loose or _NO.match(text, each.end))
    last = next(stated, None)
    return last is None or not (last.doubted or _ENTAILED.match(text, last.end) is None)


def _first_fault(
    lines: list[tuple[str, str]], problem: Problem, deduction: Deduction
) -> tuple[str, str] | None:
    numbers = {number for number, _ in lines}
    try:
        for number, text in lines:
            deduction.add(number, read_step(number, text, numbers, problem))
        return deduction.fault_at_end()
    except BadStepError as error:
        return number, str(error)
    except OutOfWorkError:
        return number, _TOO_MUCH_WORK
