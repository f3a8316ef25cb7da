"""What the pipeline calls for a batch of puzzles. `languages` has the same for other rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import LogicgenError
from ..logic.certify import Decisions
from ..logic.kernel.search import UNDECIDED
from ..logic.keys import Keys
from ..logic.puzzle_keys import keys_of_puzzles
from ..puzzle import Puzzles, answer_of
from ..rng import Seeds
from ..rows.puzzle import COLUMNS
from ..rows.puzzle_checks import check_puzzle
from ..rows.row_type import Faults, Row
from ..strategies.interface import Candidates, Strategy
from ..wording.puzzles import Domains, PuzzleWording

_WRITTEN = [c for c in COLUMNS if c.name in ("premises", "question", "solution", "decisions")]
_QUICK_DECISIONS = 100


@dataclass(frozen=True)
class PuzzleLanguage:
    wording: PuzzleWording
    trial_draws, trial_rows = 4, 1

    def words(self, strategy: Strategy) -> Domains:
        return self.wording.of(strategy.name)

    def fault(self, drawn: Candidates, members: int, longest: int) -> str | None:
        fits = isinstance(drawn.batch, Puzzles) and pa.types.is_string(drawn.batch.text.type)
        return None if fits else "returned no `Puzzles` whose formulas are lists of strings"

    def keys(self, batch: Puzzles, strategy: Strategy) -> Keys:
        return keys_of_puzzles(batch.formulas)

    def named(self, batch: Puzzles, seeds: Seeds, strategy: str) -> Puzzles:
        return batch

    def decide(self, batch: Puzzles, problems: np.ndarray) -> Decisions:
        """A draw without exactly one solution counts as undecided, and is dropped."""
        labels = np.zeros(len(problems), np.int8)
        unique = batch.unique(problems) if batch.unique and len(problems) else labels == 0
        return Decisions(labels, batch.work, 0, np.where(unique, labels, UNDECIDED))

    def size(self, batch: Puzzles) -> int:
        """The characters of the formulas. A shard then holds about a thousand large puzzles."""
        return int(pc.utf8_length(batch.text).to_numpy().sum())

    def needs_solver(self, batch: Puzzles) -> bool:
        return False

    def columns(
        self, drawn: Candidates, seeds: Seeds, members: int, wording: PuzzleWording
    ) -> dict[str, Any]:
        written = drawn.batch.write()
        try:
            columns = {name: pa.array(written[name], kind) for name, kind, _ in _WRITTEN}
        except (KeyError, TypeError, pa.ArrowInvalid) as error:
            raise LogicgenError(
                f"A puzzle lacks a column, or has one of the wrong type: {error}. Mend its sampler."
            ) from error
        answers = _answers(columns["solution"])
        return columns | {"premise_formulas": drawn.batch.formulas, "answer": answers}

    def check_row(self, row: Row) -> Faults:
        """The proof that no other solution exists is left to `verify` where it would be slow."""
        return check_puzzle(row, search=row["decisions"] <= _QUICK_DECISIONS)


def _answers(solutions: pa.ListArray) -> pa.StringArray:
    """`answer_of` each. Where no name has a number, Arrow does it with no Python loop."""
    listed = pc.binary_join(solutions, ", ")
    if pc.any(pc.match_substring(listed, " = ")).as_py():
        return pa.array(map(answer_of, solutions.to_pylist()), pa.string())
    return pc.if_else(pc.equal(listed, ""), answer_of(()), pc.replace_substring(listed, "_", " "))
