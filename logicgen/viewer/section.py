"""One tab of the page: a sample of a split's rows, with the models' replies to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..dataset.reader import Dataset
from ..dataset.sample import sample_groups
from ..llm.scores.compare import Comparison
from ..llm.scores.score import Score
from ..progress import progress_bar
from ..tasks import Task
from .rows import Json, PageRows

_MOST_ROWS = 2000
_MOST_BYTES = 50_000_000
"""Of the rows and their replies, before the page stores each sentence once and compresses them."""


@dataclass(frozen=True)
class Section:
    dataset: Dataset
    split: str
    task: Task | None
    """None for relation rows."""
    scores: Sequence[Score] = ()
    differences: Sequence[dict[str, Any]] = ()

    @classmethod
    def of(cls, comparison: Comparison) -> "Section":
        asked = comparison.dataset, comparison.split, comparison.asked
        return cls(*asked, comparison.scores, comparison.differences)

    @property
    def total(self) -> int:
        """The distinct rows that the sample is drawn from: those asked, or else the whole split."""
        return len(self._asked_ids()) or self.dataset.manifest.splits[self.split].distinct

    def data(self, most_rows: int | None, seed: int, progress: bool) -> Json:
        """What the page's script needs. By default, long rows or replies get a smaller sample."""
        manifest, among = self.dataset.manifest, self._asked_ids() or None
        results = [{row["id"]: row for row in score.results} for score in self.scores]
        shown = PageRows(manifest, self.task, results)
        most_rows = most_rows or max(1, min(_MOST_ROWS, int(_MOST_BYTES / self._bytes_a_row())))
        groups = sample_groups(self.dataset, self.split, most_rows, seed, shown.columns, among)
        rows = []
        with progress_bar(manifest.about.name, sum(map(len, groups)), shown=progress) as bar:
            for row in shown.of(groups):
                rows.append(row)
                bar.update()
        task = self.task and self.task.name
        return {"kind": manifest.row_type, "task": task, "sentences": shown.sentences, "rows": rows}

    def _asked_ids(self) -> set[str]:
        return {row["id"] for score in self.scores for row in score.results}

    def _bytes_a_row(self) -> float:
        split = self.dataset.manifest.splits[self.split]
        samples = (each for s in self.scores for row in s.results for each in row["samples"])
        said = sum(len(sample["text"]) for sample in samples)
        return max(1, split.bytes / split.rows + said / max(1, self.total))
