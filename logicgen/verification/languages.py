"""What `verify` asks of an entailment row in each language: its hashes, its text and its logic."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
import pyarrow as pa

from ..logic.batch import from_columns, joined
from ..logic.keys import Keys, keys_of, keys_of_formulas
from ..rows.entailment_checks import check_logic
from ..rows.formula_checks import check_formulas
from ..rows.formula_trees import atoms, read, up_to_variables
from ..rows.quick.columns import Flags, Longs, in_turn
from ..rows.quick.formulas import FormulaRows
from ..rows.quick.logic import sound_logic
from ..rows.quick.shapes import Shape, formula_of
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


class RowJudge(Protocol):
    def wording_fault(self) -> str | None:
        """May also raise LogicgenError."""

    def keys(self, rows: pa.RecordBatch) -> Keys: ...

    def sound(self, rows: pa.RecordBatch, order: Longs) -> Flags:
        """Quickly, rows in which `check` would find no fault. `order` puts like rows together."""

    def check(self, row: Row) -> Faults: ...


def judge_for(wording: AnyWording) -> RowJudge:
    return _Formulas(wording) if isinstance(wording, FormulaWording) else _Clauses(wording)


def _check_text(row: Row, noun: str, misreading: Callable[[str, object], str | None]) -> Faults:
    sentences = [*row["premises"], row["hypothesis"]]
    meanings = [*row[f"premise_{noun}s"], row[f"hypothesis_{noun}"]]
    if len(sentences) != len(meanings):
        yield "text", f"it has not one sentence for each {noun}"
    for sentence, meaning in zip(sentences, meanings, strict=False):
        try:
            if said := misreading(sentence, meaning):
                yield "text", f"{sentence!r} says {said}, not {meaning}"
        except (ValueError, RecursionError) as error:
            yield "text", f"{sentence!r} cannot be read: {error}"


class _Clauses:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    @functools.cached_property
    def _parser(self) -> Parser:
        return Parser(self._wording)

    def wording_fault(self) -> str | None:
        check_unambiguous(self._wording)
        return mislabelled(self._wording)

    def keys(self, rows: pa.RecordBatch) -> Keys:
        return keys_of(from_columns(rows))

    def sound(self, rows: pa.RecordBatch, order: Longs) -> Flags:
        frames = frames_of(self._wording)
        return sound_text(rows, frames) & sound_logic(rows, frames.vocabulary)

    def check(self, row: Row) -> Faults:
        yield from _check_text(row, "clause", self._misreading)
        yield from check_logic(row)

    def _misreading(self, sentence: str, clause: object) -> str | None:
        parsed = list(self._parser.parse(sentence))
        return None if parsed == clause else str(parsed)


class _Formulas:
    def __init__(self, wording: FormulaWording) -> None:
        self._symbolic = wording.pack == "symbolic"
        self._parsers = {domain.name: SentenceParser(domain) for domain in wording.domains}
        self._names = {d.name: {word.name for word in d.words} for d in wording.domains}
        # The members of a trio share all but three sentences.
        self._misreading = functools.lru_cache(4096)(self._read)

    def wording_fault(self) -> str | None:
        """None, since a manifest's domains are checked as they are read."""

    def keys(self, rows: pa.RecordBatch) -> Keys:
        starts, formulas = joined(rows["premise_formulas"], rows["hypothesis_formula"])
        return keys_of_formulas(formulas, starts)

    def sound(self, rows: pa.RecordBatch, order: Longs) -> Flags:
        sound, logic = np.zeros(len(rows), np.bool_), FormulaRows()
        says = functools.lru_cache(4096)(self._surely_says)
        for number, row in in_turn(rows, order):
            sentences = [*row["premises"], row["hypothesis"]]
            formulas = [*row["premise_formulas"], row["hypothesis_formula"]]
            sound[number] = (
                row["domain"] in self._parsers
                and len(sentences) == len(formulas)
                and all(map(says, itertools.repeat(row["domain"]), sentences, formulas))
                and logic.is_sound(row)
            )
        return sound

    def _surely_says(self, domain: str, sentence: str, formula: str) -> bool:
        try:
            if self._symbolic:
                return not self._read(domain, sentence, formula)
            (shape, names), parser = formula_of(formula), self._parsers[domain]
            tokens, words = parser.tokens(sentence)
            slots = dict(zip(names, itertools.count()))
            numbers = tuple([slots.setdefault(word, len(slots)) for word in words])
            return _reads_as(parser.grammar, tokens, numbers, shape)
        except (ValueError, RecursionError):
            return False

    def check(self, row: Row) -> Faults:
        if row["domain"] in self._parsers:
            misreading = functools.partial(self._misreading, row["domain"])
            yield from _check_text(row, "formula", misreading)
        else:
            yield "domain", f"the manifest has no domain {row['domain']!r}"
        yield from check_formulas(row)

    def _read(self, domain: str, sentence: str, formula: object) -> str | None:
        tree = read(formula)
        if self._symbolic:
            used = {name for atom, bound in atoms(tree) for name in atom[1:] if name not in bound}
            if strangers := used - self._names[domain]:
                raise ValueError(f"the domain {domain} has no word for {min(strangers)}")
            return None if sentence == formula else sentence
        said = self._parsers[domain].parse(sentence)
        return None if up_to_variables(read(said)) == up_to_variables(tree) else said


@functools.lru_cache(maxsize=1 << 16)
def _reads_as(
    grammar: Grammar, tokens: tuple[Token, ...], slots: tuple[int, ...], shape: Shape
) -> bool:
    """Whether the tokens say the shape, if each stands for the name in its slot."""
    return up_to_variables(read(reading(grammar, tokens, slots))) == up_to_variables(shape.tree)
