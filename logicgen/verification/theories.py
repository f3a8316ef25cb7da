"""What `verify` asks of a row whose premises are a user's rules, as written, and then facts."""

import itertools
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..logic.keys import Keys
from ..rows.quick.columns import Flags
from ..rows.row_type import Faults, Row, rows_of
from ..rows.theory_checks import check_scenario
from ..wording.formulas.theory import Theory
from ..wording.formulas.wording import FormulaWording
from .languages import Language, entailment_language


class TheoryLanguage(Language):
    def __init__(self, wording: FormulaWording, theory: Theory) -> None:
        super().__init__()
        self._theory = theory
        self._english: Any = entailment_language(replace(wording, theory=None))

    def keys(self, rows: pa.RecordBatch, by_predicates: Flags) -> Keys:
        stated = rows_of([pa.table(rows.select(["premise_formulas", "hypothesis_formula"]))])
        return self._theory.hasher.keys(tuple(row.values()) for row in stated)

    def check(self, row: Row) -> Faults:
        theory, sentences, formulas = self._theory, row["premises"], row["premise_formulas"]
        if len(sentences) != len(formulas):
            yield "text", "it has not one sentence for each formula"
        if row["domain"] != theory.domain.name:
            yield "domain", f"the manifest has no domain {row['domain']!r}"
        stated = zip(sentences, formulas, strict=False)
        facts = list(itertools.dropwhile(theory.places.__contains__, stated))
        if misplaced := [fact for fact in facts if fact[1] in theory.hasher.rules]:
            sentence, formula = misplaced[0]
            yield "text", f"{sentence!r} is not the manifest's text of {formula}, or is misplaced"
        else:
            for sentence, formula in [*facts, (row["hypothesis"], row["hypothesis_formula"])]:
                if fault := self._english.text_fault(sentence, formula, theory.domain.name):
                    yield "text", fault
        yield from check_scenario(row, theory, self.doubts.append)
