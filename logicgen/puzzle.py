"""A puzzle, as plugins and tasks see it, and a batch of them, as a fast sampler returns it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .errors import UsageError
from .logic.batch import Ints
from .rows.puzzle import COLUMNS

_OURS = tuple(column.name for column in COLUMNS)


@dataclass(frozen=True)
class Puzzle:
    """Sentences with exactly one solution. logicgen fills in the fields after `columns`."""

    premises: Sequence[str]
    formulas: Sequence[str]
    """One for each premise."""
    question: str
    """It must say in what form to answer."""
    tier: int | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    """The values of the strategy's own columns."""
    id: str = "the puzzle"
    strategy: str = ""
    solution: Sequence[str] = ()
    decisions: int = 0

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Puzzle":
        try:
            return cls(
                premises=tuple(row["premises"]),
                formulas=tuple(row["premise_formulas"]),
                question=row["question"],
                tier=row.get("tier"),
                columns={name: row[name] for name in row if name not in _OURS},
                id=row.get("id", "this row"),
                strategy=row.get("strategy", ""),
                solution=tuple(row["solution"]),
                decisions=int(row["decisions"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(
                f"The row cannot be read: {cause}. Pass one whole row of a dataset of puzzles."
            ) from None

    @property
    def answer(self) -> str:
        return answer_of(self.solution)


@dataclass(frozen=True)
class Puzzles:
    """One draw for each seed. The costly work is put off until the builder asks for it."""

    formulas: pa.ListArray
    """A list of strings for each seed, which may be empty if the draw failed."""
    write: Callable[[], Mapping[str, Any]]
    """Gives the columns premises, question, solution and decisions, as Arrow arrays or as lists.
    It is called only if every seed is one that was chosen."""
    unique: Callable[[NDArray[np.integer]], NDArray[np.bool_]] | None = None
    """Whether the draws at these places have exactly one solution. None if all kept ones do."""
    work: int = 0
    """What the batch costs, in units of about 10 ns, so that a hopeless build stops in time."""

    @classmethod
    def of(cls, solved: Sequence[Puzzle], work: int) -> "Puzzles":
        """The batch of puzzles whose solutions are known."""
        formulas = pa.array([list(puzzle.formulas) for puzzle in solved], pa.list_(pa.string()))
        names = ("premises", "question", "solution", "decisions")
        written = {name: [getattr(puzzle, name) for puzzle in solved] for name in names}
        return cls(formulas, lambda: written, work=work)

    @property
    def problem_starts(self) -> Ints:
        starts = self.formulas.offsets.to_numpy()
        return np.array(starts - starts[0])

    @property
    def text(self) -> pa.StringArray:
        return self.formulas.flatten()


def answer_of(solution: Iterable[str]) -> str:
    """The true names, and then the names that have each number: "Ada, Bo" or "1: red; 2: tea"."""
    by_number: dict[int, list[str]] = {}
    for atom in solution:
        name, _, number = atom.partition(" = ")
        by_number.setdefault(int(number or -1), []).append(name)
    groups = (f"{n}: " * (n >= 0) + ", ".join(by_number[n]) for n in sorted(by_number))
    return "; ".join(groups).replace("_", " ") or "none"
