"""The task whose answer is a proof in numbered steps, or a countermodel."""

from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from ...explanations.explain import ReasoningName, explain_with_certificate
from ...proofs.check import check_proof
from ...proofs.problem import ANSWERS, FIELDS, answer_of, fields_of
from ...proofs.write import model_reply
from ...rows.row_type import Row
from ...wording.formulas.wording import AnyWording, FormulaWording
from ..certificates.problems import problem_type
from .base import Mark, Rules, Task
from .guessing import guessed_proofs


class ProofTask(Task):
    name = "proof"
    answers = ANSWERS
    measures_progress = True

    def fields(self, wording: AnyWording) -> dict[str, pa.DataType]:
        return FIELDS

    def columns(self, wording: AnyWording) -> Sequence[str]:
        domain = ["domain"] if isinstance(wording, FormulaWording) else []
        return [*problem_type(wording).columns, "core", *domain]

    def problem(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        return {"answer": answer_of(row), **fields_of(row, wording)}

    def reply(self, row: Row, wording: AnyWording, reasoning: ReasoningName | None) -> str:
        """The search comes first, or else the reply's first word would be its answer."""
        if reasoning == "certificate":
            return model_reply(row, wording)
        search, found = explain_with_certificate(row, wording, reasoning="search")
        proof = model_reply(row if row["label"] else {**row, **found}, wording)
        # The two together may be longer than the checker takes.
        both = f"{search}\n{proof}"
        is_valid = check_proof(both, fields_of(row, wording), strict=True, partial=False)
        return both if is_valid else proof

    def needed(self, given: Collection[str]) -> Sequence[str]:
        return list(FIELDS)

    def grade(self, completion: object, record: Row, prompt: object, rules: Rules) -> Mark | None:
        checked = check_proof(
            completion, record, prompt=prompt, strict=rules.strict, partial=rules.partial
        )
        # A faulty countermodel has no step to blame.
        is_proof = record["answer"] == ANSWERS[True] if checked else checked.step is not None
        return Mark(is_proof, checked.credit) if checked.readable else None

    def guessing(self, records: Sequence[Row]) -> dict[str, float]:
        return guessed_proofs(records)
