"""`explain` for a table of rows. What it checks of each row is here checked once, for all."""

from collections.abc import Iterator

import pyarrow as pa

from ..errors import UsageError
from ..rows.quick.text import frames_of, match_frames
from ..rows.row_type import Row, has_nulls, rows_of
from ..wording.formulas.wording import AnyWording
from ..wording.frames import Frame, Wording
from .explain import MOST_CHARACTERS, ReasoningName, default_reasoning, explain
from .narrator import CertifiedRow, Narrator

_READ = [
    *("id", "premises", "hypothesis", "label", "verdict"),
    *("premise_clauses", "hypothesis_clause", "core", "countermodel"),
]


def explain_table(
    table: pa.Table, wording: AnyWording, reasoning: ReasoningName | None, task: str
) -> Iterator[tuple[Row, str]]:
    """Each row, perhaps without its proof, and what `explain` says of it."""
    for batch in table.to_batches():
        rows = pa.Table.from_batches([batch])
        if not (isinstance(wording, Wording) and (frames := _frames(batch, wording, reasoning))):
            for row in rows_of([rows]):
                yield row, explain(row, wording, reasoning=reasoning, task=task)
            continue
        narrator, start = Narrator(wording), 0
        for number, row in enumerate(rows_of([rows.select(_READ)])):
            end = start + len(row["premises"]) + 1
            text, start = _short_text(row, narrator, frames[start:end]), end
            if text is None:
                (whole,) = rows.slice(number, 1).to_pylist()
                text = explain(whole, wording, reasoning=reasoning, task=task)
            yield row, text


def _frames(rows: pa.RecordBatch, wording: Wording, reasoning: ReasoningName | None) -> list[Frame]:
    """Those of all sentences, if each row is whole and its stored certificate is to be told."""
    strategies = rows["strategy"].unique().to_pylist()
    if {reasoning or default_reasoning(wording, each) for each in strategies} != {"certificate"}:
        return []
    if any(has_nulls(rows[name]) for name in (*_READ, "proof")):
        return []
    sound, numbers = match_frames(rows, frames_of(wording))
    return list(map(wording.frames.__getitem__, numbers.tolist())) if sound.all() else []


def _short_text(row: Row, narrator: Narrator, frames: list[Frame]) -> str | None:
    """None for a row that needs the lemmas of its proof, or that `explain` refuses."""
    problem = CertifiedRow(
        [*row["premises"], row["hypothesis"]],
        row["premise_clauses"],
        row["hypothesis_clause"],
        bool(row["label"]),
        row["verdict"],
        row["core"],
        (),
        row["countermodel"],
    )
    try:
        text = "\n".join(narrator.tell(problem, frames))
    except UsageError:
        return None
    return text if len(text) <= MOST_CHARACTERS else None
