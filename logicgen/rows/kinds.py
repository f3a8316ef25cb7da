"""The kinds of row, each with what the rest of logicgen needs to know of it."""

from collections.abc import Iterable
from typing import NamedTuple

from . import entailment, puzzle, relation
from .row_type import Column


class RowKind(NamedTuple):
    name: str
    """For sampled rows, the `language` of their strategies and their wording."""
    row_type: str
    format_version: int
    """That of its manifests. With `row_type`, it tells which kind a manifest describes."""
    columns: tuple[Column, ...]
    labels: tuple[str, ...]
    """Empty for puzzles, which have none, and for relations, whose strategies name their own."""
    card: str
    """The name of its template."""
    formats: tuple[str, ...]
    """Those in which it can be exported."""

    @property
    def has_labels(self) -> bool:
        return any(column.name == "label" for column in self.columns)

    def own_columns(self, names: Iterable[str]) -> list[str]:
        """Those of a dataset's columns that its strategies added, and `domain`."""
        ours = {column.name for column in (*self.columns, *entailment.GROUPS.values())}
        return [name for name in names if name not in ours or name == "domain"]


_PLAIN = ("jsonl", "csv")
_ASKED = ("lm-eval", "chat", "prompts", "verl", *_PLAIN)

CLAUSES = RowKind(
    name="clauses",
    row_type="entailment",
    format_version=1,
    columns=entailment.COLUMNS,
    labels=entailment.LABELS,
    card="entailment",
    formats=("dimacs", "tptp", *_ASKED),
)
FORMULAS = CLAUSES._replace(
    name="formulas",
    format_version=2,
    columns=entailment.FORMULA_COLUMNS,
    card="formulas",
    formats=("tptp", *_ASKED),
)
PUZZLES = RowKind("puzzles", "puzzle", 3, puzzle.COLUMNS, (), "puzzle", ("dimacs", *_ASKED))
RELATIONS = RowKind("relations", "relation", 1, relation.COLUMNS, (), "relation", _PLAIN)
KINDS = {kind.name: kind for kind in (CLAUSES, FORMULAS, PUZZLES, RELATIONS)}
