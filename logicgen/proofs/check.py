"""Whether a reply's numbered steps prove the hypothesis, and if not, where they first go wrong."""

from dataclasses import dataclass

from ..problem import Problem
from .deduction import MOST_STEP_WORK, MOST_WORK, Deduction
from .layout import numbered_list
from .progress import progress
from .prover import OutOfWorkError
from .sentences import reader_for
from .steps import BadStepError, read_step

MOST_CHARACTERS = 200_000
_TOO_MUCH_WORK = (
    f"is too much work to check: the limit is {MOST_STEP_WORK:,} ground literals and solver "
    f"conflicts for a step, and {MOST_WORK:,} for a proof"
)


@dataclass(frozen=True)
class ProofCheck:
    """What `check_proof` found. It is true if the reply is a valid proof or countermodel."""

    valid: bool
    step: int | str | None = None
    """The number of the first bad step, if a step is at fault. A number such as "3.1" is text."""
    reason: str = ""
    credit: float = 0.0
    """It is 1 for a valid reply, and otherwise at most 0.5, for progress."""
    readable: bool = True
    """Whether the reply has steps or a countermodel at all."""

    def __bool__(self) -> bool:
        return self.valid


def check_steps(text: str, problem: Problem, *, partial: bool = False) -> ProofCheck:
    """Check the last numbered list in the text. With `partial`, credit a faulty one's progress."""
    if not (lines := numbered_list(text)[0]):
        reason = "The reply has neither numbered steps nor a countermodel."
        return ProofCheck(False, reason=reason, readable=False)
    deduction, reader, numbers = Deduction(problem), reader_for(problem), dict(lines)
    try:
        for number, line in lines:
            deduction.add(number, read_step(number, line, numbers, reader))
        fault = deduction.fault_at_end()
    except BadStepError as error:
        fault = number, str(error)
    except OutOfWorkError:
        fault = number, _TOO_MUCH_WORK
    if fault is None:
        return ProofCheck(True, credit=1.0)
    number, reason = fault
    credit = progress(problem, deduction) if partial else 0.0
    step = int(number) if number.isdecimal() else number
    return ProofCheck(False, step, f"Step {number} {reason}.", credit)
