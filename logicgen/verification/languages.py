"""What `verify` asks of an entailment row's text and logic, whether it has clauses or formulas."""

import functools
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..logic.batch import from_columns, joined
from ..logic.keys import Keys, keys_of, keys_of_formulas
from ..rows.entailment_checks import check_logic
from ..rows.formula_checks import check_formulas
from ..rows.formula_judge import Solver
from ..rows.formula_shapes import Shape, formula_of
from ..rows.formula_trees import read, up_to_variables
from ..rows.quick.columns import Flags
from ..rows.quick.logic import sound_logic
from ..rows.quick.text import frames_of, sound_text
from ..rows.row_type import Row
from ..wording.formulas.grammar import Grammar
from ..wording.formulas.sentence_parser import SentenceParser, Token, reading
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.frames import Wording
from ..wording.packs import check_unambiguous, mislabelled
from ..wording.sentence_parser import Parser

Faults = Iterator[tuple[str, str]]
"""Each is the name of a check, and what it found."""


class Language(ABC):
    noun: str
    """What a sentence means, as the columns name it: "clause" or "formula"."""
    doubts: Sequence[str] = ()
    """A sentence for each claim that `check` could neither confirm nor refute."""

    def wording_fault(self) -> str | None:
        """What is wrong with the manifest's wording. It may also raise LogicgenError."""
        return None

    def surely_sound(self, rows: pa.RecordBatch) -> Flags:
        """The rows in which compiled code can tell that `check` would find no fault."""
        return np.zeros(len(rows), np.bool_)

    def check(self, row: Row) -> Faults:
        sentences = [*row["premises"], row["hypothesis"]]
        meanings = [*row[f"premise_{self.noun}s"], row[f"hypothesis_{self.noun}"]]
        if len(sentences) != len(meanings):
            yield "text", f"it has not one sentence for each {self.noun}"
        misreading, domain = self.misreading, row.get("domain")
        for sentence, meaning in zip(sentences, meanings, strict=False):
            try:
                if said := misreading(sentence, meaning, domain):
                    yield "text", f"{sentence!r} says {said}, not {meaning}"
            except (ValueError, RecursionError) as error:
                yield "text", f"{sentence!r} cannot be read: {error}"
        yield from self.check_logic(row)

    @abstractmethod
    def keys(self, rows: pa.RecordBatch, by_predicates: Flags) -> Keys: ...

    @abstractmethod
    def misreading(self, sentence: str, meaning: Any, domain: Any) -> str | None:
        """What the sentence says, if that is not its stored meaning."""

    @abstractmethod
    def check_logic(self, row: Row) -> Faults: ...


def language_of(wording: AnyWording) -> Language:
    return _Formulas(wording) if isinstance(wording, FormulaWording) else _Clauses(wording)


class _Clauses(Language):
    noun = "clause"

    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    @functools.cached_property
    def _parser(self) -> Parser:
        return Parser(self._wording)

    def wording_fault(self) -> str | None:
        check_unambiguous(self._wording)
        return mislabelled(self._wording)

    def surely_sound(self, rows: pa.RecordBatch) -> Flags:
        frames = frames_of(self._wording)
        return sound_text(rows, frames) & sound_logic(rows, frames.vocabulary)

    def keys(self, rows: pa.RecordBatch, by_predicates: Flags) -> Keys:
        return keys_of(from_columns(rows))

    def misreading(self, sentence: str, meaning: list[int], domain: object) -> str | None:
        said = list(self._parser.parse(sentence))
        return None if said == meaning else str(said)

    def check_logic(self, row: Row) -> Faults:
        return check_logic(row)


class _Formulas(Language):
    noun = "formula"

    def __init__(self, wording: FormulaWording) -> None:
        self.doubts: list[str] = []
        self._symbolic = wording.pack == "symbolic"
        self._parsers = {domain.name: SentenceParser(domain) for domain in wording.domains}
        self._words = {d.name: {word.name for word in d.words} for d in wording.domains}
        # The members of a trio come one after another, and share all but a few sentences.
        self._trio, self._solver_for = None, functools.lru_cache(4)(Solver)
        self.misreading = functools.lru_cache(4096)(self.misreading)  # type: ignore[method-assign]

    def keys(self, rows: pa.RecordBatch, by_predicates: Flags) -> Keys:
        starts, formulas = joined(rows["premise_formulas"], rows["hypothesis_formula"])
        return keys_of_formulas(formulas, starts, by_predicates)

    def check(self, row: Row) -> Faults:
        if row["domain"] in self._parsers:
            return super().check(row)
        return iter([("domain", f"the manifest has no domain {row['domain']!r}")])

    def misreading(self, sentence: str, meaning: str, domain: str) -> str | None:
        (shape, names), parser = formula_of(meaning), self._parsers[domain]
        if self._symbolic:
            used = {names[slot] for slot in (*shape.named, *dict(shape.predicates))}
            if strangers := used - self._words[domain]:
                raise ValueError(f"the domain {domain} has no word for {min(strangers)}")
            return None if sentence == meaning else sentence
        tokens, words = parser.tokens(sentence)
        slot_of = dict(zip(names, itertools.count()))
        slots = tuple([slot_of.setdefault(word, len(slot_of)) for word in words])
        return None if _says(parser.grammar, tokens, slots, shape) else parser.parse(sentence)

    def check_logic(self, row: Row) -> Faults:
        if self._trio != (trio := row.get("trio") or row["id"]):
            self._trio = trio
            self._solver_for.cache_clear()
        return check_formulas(row, self._solver_for, self.doubts.append)


@functools.lru_cache(maxsize=1 << 16)
def _says(
    grammar: Grammar, tokens: tuple[Token, ...], slots: tuple[int, ...], shape: Shape
) -> bool:
    """Whether a sentence means a formula. Both come with numbers for their words, for the cache."""
    said = re.sub("(?<!∃)[=≠]", r" \g<0> ", reading(grammar, tokens, slots))  # a=b is a = b.
    return up_to_variables(read(said)) == up_to_variables(shape.tree)
