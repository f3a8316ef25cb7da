"""The models' replies to one row, as the page shows them."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..llm.scores.results import RowResult, SampleResult
from ..proofs.layout import numbered_list
from ..tasks import Question, Task
from ..tasks.proof import ProofTask, check_proof

_SHOWN = ("outcome", "text", "read", "tokens")


def replies_to(
    question: Question, task: Task, results: Sequence[RowResult | None]
) -> Iterator[list[dict[str, Any]] | None]:
    """The samples of each model, or None for a model that was not asked."""
    for result in results:
        yield result and [_shown(sample, question, task) for sample in result["samples"]]


def _shown(sample: SampleResult, question: Question, task: Task) -> dict[str, Any]:
    shown = {name: value for name, value in sample.items() if name in _SHOWN}
    if isinstance(task, ProofTask) and sample["outcome"] in ("wrong", "unreadable"):
        checked = check_proof(sample["graded"], question.columns, partial=False)
        shown["fault"] = checked.reason
        if checked.step is not None:
            shown["bad_line"] = _line_of(str(checked.step), sample["text"])
    return shown


def _line_of(step: str, text: str) -> int | None:
    """The last line that holds a step of this number, since only a reply's last list is checked."""
    for place, line in reversed(list(enumerate(text.split("\n")))):
        # A heading such as "Step 2" counts as a step only if a line follows it.
        if step in dict(numbered_list(f"{line}\n…")[0]):
            return place
    return None
