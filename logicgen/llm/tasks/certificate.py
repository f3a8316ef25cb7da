"""The task whose answer is a minimal core or a countermodel."""

from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from ...errors import UsageError
from ...explanations.explain import ReasoningName, explain_with_certificate
from ...rows.row_type import Row
from ...wording.formulas.wording import AnyWording
from ..answers.plain_text import reply_of, settled
from ..answers.read_certificate import read_certificate
from ..certificates.clauses import ClauseProblem
from ..certificates.formulas import FormulaProblem
from ..certificates.problems import problem_of, problem_type
from ..strict import strict_certificate
from .base import Mark, Rules, Task
from .guessing import guessed_certificates


class CertificateTask(Task):
    name = "certificate"

    def has_answer(self, answer: str) -> bool:
        return answer.startswith(("premises ", "countermodel "))

    def kind_of(self, answer: str) -> str:
        return answer.split()[0]

    def fields(self, wording: AnyWording) -> dict[str, pa.DataType]:
        return problem_type(wording).fields

    def columns(self, wording: AnyWording) -> Sequence[str]:
        return problem_type(wording).columns

    def problem(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        return problem_type(wording).fields_of(row, wording)

    def record(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        """The answer is one of many right ones."""
        fields = self.problem(row, wording)
        if row["label"]:
            answer = f"premises {', '.join(str(index + 1) for index in row['core']) or 'none'}"
        else:
            answer = f"countermodel {problem_of({**row, **fields}).stored_countermodel()}"
        # A user's phrases may differ only in what a reader of answers must overlook.
        if not wording.is_built_in and not (
            (mark := self.grade(f"Answer: {answer}", fields, None, Rules())) and mark.credit
        ):
            raise UsageError(
                f"The answer to {row['id']}, {answer!r}, cannot be read back, so no "
                "model could earn credit for it. For the certificate task, use phrases that "
                "differ in more than case, quotes and Markdown, and that hold no answer."
            )
        return {"answer": answer, **fields}

    def reply(self, row: Row, wording: AnyWording, reasoning: ReasoningName | None) -> str:
        text, found = explain_with_certificate(row, wording, reasoning=reasoning, task=self.name)
        return f"{text}\nAnswer: {self.record({**row, **found}, wording)['answer']}"

    def needed(self, given: Collection[str]) -> Sequence[str]:
        kinds = [kind for kind in (ClauseProblem, FormulaProblem) if set(kind.columns) & set(given)]
        return [name for kind in kinds or [ClauseProblem] for name in kind.fields]

    def fault(self, record: Row) -> str | None:
        problem = problem_of(record)
        if problem.fields.keys() <= record.keys() and problem.is_sound():
            return None
        return f"{', '.join(problem.fields)} that do not describe one problem"

    def grade(self, completion: object, record: Row, prompt: object, rules: Rules) -> Mark | None:
        reply, problem = reply_of(completion, prompt), problem_of(record)
        if rules.strict:
            claim = strict_certificate(reply, problem.read_countermodel)
        else:
            claim = settled(lambda text: read_certificate(text, problem.read_countermodel), reply)
        if claim is None:
            return None
        if claim.entailed:
            return Mark(True, float(problem.is_core([number - 1 for number in claim.items])))
        return Mark(False, float(problem.is_countermodel(claim.items)))

    def guessing(self, records: Sequence[Row]) -> dict[str, float]:
        return guessed_certificates(records)
