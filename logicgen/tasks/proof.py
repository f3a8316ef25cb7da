"""The task `proof`: give numbered steps that a solver checks one by one, or a countermodel."""

import contextlib
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import UsageError
from ..explanations.explain import wording_of
from ..explanations.trace import ExplanationTooLongError, ReasoningName, worked
from ..problem import Problem
from ..proofs.deduction import MOST_CITED, MOST_STEP_WORK, MOST_WORK, Deduction
from ..proofs.layout import numbered_list
from ..proofs.progress import progress
from ..proofs.prover import OutOfWorkError, Prover
from ..proofs.sentences import reader_for
from ..proofs.steps import BadStepError, read_step
from ..proofs.write import written_proofs
from ..rng import Random
from ..rows.row_type import Row
from ..settings import switch
from ..wording.formulas.wording import BUILT_IN_DOMAINS, AnyWording, load_formula_wording
from ..wording.packs import BUILT_IN_PACKS, load_wording
from .answers import final_answer
from .base import VERDICTS, Mark, Question, Rules, Task, sentences_of
from .certificate import CertificateTask
from .countermodels import check_countermodel, countermodel_answer, symbols_of
from .replies import Reply, read_reply

MOST_CHARACTERS = 200_000
# What may follow the last step: nothing, "entailed", or "So the hypothesis follows. QED".
_AFFIRMS = re.compile(r"\A\W*\Z|\b(?:entail\w*|follows|prove[dns]|proof|yes|true|holds|qed)\b")
# It may not be "entailed or not entailed", "Wait, step 2 is wrong" or a countermodel.
_DOUBTS = re.compile(r"\b(?:no|not|cannot|or|but|wait|wrong|maybe|counter\w*)\b|n't|\?")
_built_in_wording = functools.lru_cache(maxsize=32)(load_wording)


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


class ProofTask(Task):
    name = "proof"
    verdicts = VERDICTS
    measures_progress = True

    def pose(self, problem: Problem, rng: Random) -> Question:
        answer = "proof: entailed" if problem.is_entailed else "proof: not entailed"
        shown = sentences_of(problem) | symbols_of(problem)
        return Question(shown, answer, {"problem": problem.to_json()})

    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        problem = Problem.from_json(record["problem"])
        checked = _check(reply, problem, rules)
        # A faulty countermodel has no step to blame.
        is_proof = problem.is_entailed if checked else checked.step is not None
        return Mark(is_proof, checked.credit) if checked.readable else None

    def reply(self, problem: Problem, question: Question, reasoning: ReasoningName) -> str:
        """The trace comes first, since otherwise the reply's first word would give its answer."""
        trace, world, places = "", problem.countermodel, problem.core
        if reasoning == "search":
            (trace, _, world), places = worked(problem, "entailment"), None
        if problem.is_entailed:  # A user's own words may not read back, and then symbols do.
            endings = written_proofs(problem, places)
        else:
            endings = iter([f"Answer: {countermodel_answer(problem, world)}"])
        for text in (f"{trace}\n{ending}".lstrip() for ending in endings):
            if checked := _check(Reply(text), problem, Rules(strict=True)):
                return text
        raise (ExplanationTooLongError if len(text) > MOST_CHARACTERS else UsageError)(
            f"Our reply to {problem.id} earns no credit. {checked.reason} Use smaller problems, "
            "--reasoning certificate, or phrases that differ in more than case and Markdown."
        )

    def bare_reply(self, problem: Problem, question: Question) -> str:
        """The proof or the countermodel is the answer, so only the search is left out."""
        return self.reply(problem, question, "certificate")

    def guessing(self, problems: Sequence[Problem]) -> dict[str, float]:
        """One step is a proof if the premise that it cites is a core, or if none is needed."""
        (countermodel, odds), *cores = CertificateTask().guessing(problems).items()
        one_step = "the hypothesis as the only step, citing a premise at random"
        copying = f"copies of the {MOST_CITED} shortest premises, all cited for the hypothesis"
        return {
            countermodel: odds,
            one_step: sum(dict(cores).values()),
            copying: sum(map(_follows_from_shortest, problems)) / len(problems),
        }


def check_proof(
    reply: object,
    record: Any,
    manifest: Any = None,
    *,
    prompt: object = None,
    strict: bool = False,
    partial: bool = True,
) -> ProofCheck:
    """Check a reply to the task "proof", step by step. No text of a reply raises an error.

    `reply` is a string, a list of chat messages or a server's response. `record` is one of the
    format "prompts", or a dataset's row. A row in your own words needs its `manifest` too, as
    `explain` does. A copy of `prompt`, by default the record's, is passed over in the reply.

    With `strict`, the reply must end with its `Answer:` line. Without `partial`, a faulty proof
    gets no credit, which saves time.
    """
    rules = Rules(switch(strict, "strict"), switch(partial, "partial"))
    problem = _problem_of(record, manifest)
    said = read_reply(reply, record.get("prompt") if prompt is None else prompt)
    return _check(said, problem, rules)


def _check(reply: Reply, problem: Problem, rules: Rules) -> ProofCheck:
    if reply.cut_off:
        return _unreadable("The reply was cut off.")
    if len(reply.text) > MOST_CHARACTERS:
        return _unreadable(f"The reply is longer than the limit of {MOST_CHARACTERS:,} characters.")
    # The answer alone decides what is checked, so a reply never gets two tries.
    for strict in (True,) if rules.strict else (True, False):
        answer = final_answer(reply.text, strict)
        if is_valid := check_countermodel(problem, answer, lettered=True):
            return ProofCheck(True, credit=1.0)
        if is_valid is not None:
            reason = "The countermodel does not make every premise true and the hypothesis false."
            return ProofCheck(False, reason=reason)
    if not (answer in ("entailed", "yes") if rules.strict else _stands_by_its_steps(answer)):
        return _unreadable('The reply ends with neither "Answer: entailed" nor a countermodel.')
    if not (lines := numbered_list(reply.text)[0]):
        return _unreadable("The reply has neither numbered steps nor a countermodel.")
    deduction, reader, numbers = Deduction(problem), reader_for(problem), dict(lines)
    try:
        for number, line in lines:
            deduction.add(number, read_step(number, line, numbers, reader))
        deduction.finish()
        return ProofCheck(True, credit=1.0)
    except BadStepError as error:
        reason = f"Step {number} {error}."
    except OutOfWorkError:
        reason = (
            f"Step {number} is too much work to check: the limit is {MOST_STEP_WORK:,} ground "
            f"literals and solver conflicts for a step, and {MOST_WORK:,} for a proof."
        )
    credit = progress(problem, deduction) if rules.partial else 0.0
    return ProofCheck(False, int(number) if number.isdecimal() else number, reason, credit)


def _stands_by_its_steps(answer: str) -> bool:
    """A reply with no marker is all answer, so only what follows its last step is looked at."""
    ending = numbered_list(answer)[1]
    return bool(answer and _AFFIRMS.search(ending) and not _DOUBTS.search(ending))


def _unreadable(reason: str) -> ProofCheck:
    return ProofCheck(False, reason=reason, readable=False)


def _follows_from_shortest(problem: Problem) -> bool:
    lengths = list(map(len, problem.premise_sentences))
    shortest = sorted(range(len(lengths)), key=lengths.__getitem__)[:MOST_CITED]
    prover, copied = Prover(MOST_STEP_WORK, MOST_STEP_WORK), problem.keeping(shortest).premises
    with contextlib.suppress(OutOfWorkError):
        return problem.is_entailed and prover.follows(problem.hypothesis, copied)
    return False


def _problem_of(record: Any, manifest: Any) -> Problem:
    if not (hasattr(record, "get") and {"problem", "hypothesis"} & set(record.keys())):
        raise UsageError(
            'check_proof takes the reply, and then one record of the format "prompts", made with '
            'task="proof", or one whole entailment row.'
        )
    if record.get("problem") is not None:
        return Problem.from_json(record["problem"])
    for wording in _built_in_wordings(record) if manifest is None else [wording_of(manifest)]:
        problem = Problem.from_row(record, wording)
        with contextlib.suppress(UsageError):
            problem.check_sentences()
            return problem
    whose = "logicgen's own" if manifest is None else "the manifest's"
    raise UsageError(
        f"The row is not in {whose} words. Pass the folder of its own dataset, as in "
        "check_proof(reply, row, folder)."
    )


def _built_in_wordings(row: Row) -> Iterator[AnyWording]:
    """The wordings that a row may be in, if it is in logicgen's own words."""
    if row.get("hypothesis_formula") is not None:
        yield load_formula_wording("symbolic", BUILT_IN_DOMAINS[:1])
        if row.get("domain") in BUILT_IN_DOMAINS:
            yield load_formula_wording("english", [row["domain"]])
    else:  # Any pack will do for reading the clauses.
        problem = Problem.from_row(row, _built_in_wording("symbolic", None, 1, 1))
        highest = max(int(name[1:]) for name, _ in problem.symbols)
        longest = max(3, *(len(clause.parts) for clause in problem.formulas))
        # The size is rounded up, so that the rows of a dataset share a few wordings.
        size = min(10 ** len(str(highest - 1)), 100_000)
        yield from (_built_in_wording(pack, None, size, longest) for pack in BUILT_IN_PACKS)


TASK = ProofTask()
