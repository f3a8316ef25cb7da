"""What `verify` asks of a puzzle's text and logic."""

from collections.abc import Mapping

import pyarrow as pa

from ..dataset.digest import hash_json
from ..errors import LogicgenError
from ..logic.keys import Keys
from ..logic.puzzle_keys import keys_of_puzzles
from ..logic.puzzles.solve import solve_puzzle
from ..rows.puzzle_checks import are_equivalent, check_puzzle
from ..rows.quick.columns import Flags
from ..rows.row_type import Faults, Row
from ..strategies.interface import Strategy
from ..wording.puzzles import PuzzleWording
from .languages import Language


class PuzzleLanguage(Language):
    def __init__(self, wording: PuzzleWording, strategies: Mapping[str, Strategy | None]) -> None:
        super().__init__()
        self._wording, self._strategies = wording, strategies
        self._has_ours = {name: self._are_ours(own) for name, own in strategies.items() if own}

    def _are_ours(self, strategy: Strategy) -> bool:
        """Whether the domains that claim to be built in are known to be so."""
        if not (self._wording.is_built_in and strategy.load_domain):
            return True
        ours = set(map(hash_json, map(strategy.load_domain, strategy.domains)))
        return ours >= set(map(hash_json, self._wording.of(strategy.name)))

    def keys(self, rows: pa.RecordBatch, by_predicates: Flags) -> Keys:
        return keys_of_puzzles(rows["premise_formulas"])

    def check(self, row: Row) -> Faults:
        yield from (faults := list(check_puzzle(row)))
        if any(check == "premise_formulas" for check, _ in faults):
            return
        yield from self._check_text(row)
        # `decisions` is defined by the builder's search. Nothing else is checked with it.
        try:
            if row["decisions"] != (decisions := solve_puzzle(row["premise_formulas"])[1]):
                yield "decisions", f"the search makes {decisions:,}"
        except LogicgenError as error:
            yield "decisions", str(error)

    def _check_text(self, row: Row) -> Faults:
        sentences, formulas = row["premises"], row["premise_formulas"]
        if len(sentences) != len(formulas):
            yield "text", "it has not one sentence for each formula"
            return
        if not (strategy := self._strategies.get(row["strategy"])) or not strategy.read:
            self.doubts.append("No strategy here can read a row's sentences back into formulas.")
            return
        if not self._has_ours[row["strategy"]]:
            self.doubts.append("A row was read by other domains than its strategy's own.")
        names = ("premises", "question", *(column.name for column in strategy.columns))
        try:
            said = strategy.read(
                {name: row[name] for name in names}, self._wording.of(strategy.name)
            )
            for sentence, reading, formula in zip(sentences, said, formulas, strict=True):
                if reading != formula and not are_equivalent(reading, formula, formulas):
                    yield "text", f"{sentence!r} says {reading}, not {formula}"
        except Exception as error:
            yield "text", f"its sentences cannot be read: {error!r}"
