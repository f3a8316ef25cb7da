"""The task `proof`, for the callers that are not yet on `logicgen.tasks`."""

from ...problem import Problem
from ...tasks.proof import TASK, check_proof
from .base import Mark, Task
import pyarrow as pa


class ProofTask(Task):
    name = "proof"
    answers = ("proof: not entailed", "proof: entailed")
    measures_progress = True

    def fields(self, wording):
        return {"problem": pa.string()}

    def columns(self, wording):
        return [name for name in Problem.columns(wording) if name not in ("id", "verdict")]

    def problem(self, row, wording):
        question = TASK.pose(Problem.from_row(row, wording), None)
        return {"answer": question.answer, **question.columns}

    def reply(self, row, wording, reasoning):
        return TASK.reply(Problem.from_row(row, wording), None, reasoning or "search")

    def needed(self, given):
        return ["problem"]

    def grade(self, completion, record, prompt, rules):
        checked = check_proof(completion, record, prompt=prompt, **rules._asdict())
        is_proof = record["answer"] == self.answers[1] if checked else checked.step is not None
        return Mark(is_proof, checked.credit) if checked.readable else None

    def guessing(self, records):
        return TASK.guessing([Problem.from_json(record["problem"]) for record in records])
