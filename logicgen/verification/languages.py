"""What `verify` asks of an entailment row's text and logic, whether it has clauses or formulas."""

import contextlib
import dataclasses
import functools
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..logic.batch import from_columns, joined
from ..logic.formulas.tree import INDIVIDUAL
from ..logic.keys import Keys, keys_of, keys_of_formulas
from ..rows.entailment_checks import check_logic
from ..rows.formula_checks import check_formulas
from ..rows.formula_judge import Solvers
from ..rows.formula_readings import Marks, are_equivalent
from ..rows.formula_shapes import Shape, formula_of
from ..rows.formula_trees import Tree, read, up_to_variables
from ..rows.quick.columns import Flags
from ..rows.quick.logic import sound_logic
from ..rows.quick.text import frames_of, sound_text
from ..rows.row_type import Faults, Row
from ..wording.formulas.grammar import Grammar
from ..wording.formulas.sentence_parser import SentenceParser, Token, meanings, parser_for
from ..wording.formulas.wording import FormulaWording
from ..wording.frames import Wording
from ..wording.packs import check_unambiguous, mislabelled
from ..wording.sentence_parser import Parser

_MOST_SHARED = 1 << 13
_Numbered = tuple[tuple[Token, ...], tuple[int | str, ...]]
"""A sentence's tokens, and for each the slot of its word in the formula, or else the word.

Sentences that differ only in their names are alike in this form, and so are read only once.
"""


class Language(ABC):
    def __init__(self) -> None:
        self.doubts: list[str] = []
        """A sentence for each claim that `check` could neither confirm nor refute."""

    def wording_fault(self) -> str | None:
        """What is wrong with the manifest's wording. It may also raise LogicgenError."""
        return None

    def surely_sound(self, rows: pa.RecordBatch) -> Flags:
        """The rows in which compiled code can tell that `check` would find no fault."""
        return np.zeros(len(rows), np.bool_)

    @abstractmethod
    def keys(self, rows: pa.RecordBatch, by_predicates: Flags) -> Keys: ...

    @abstractmethod
    def check(self, row: Row) -> Faults: ...


class _Entailment(Language):
    noun: str
    """What a sentence means, as the columns name it: "clause" or "formula"."""

    def check(self, row: Row) -> Faults:
        sentences = [*row["premises"], row["hypothesis"]]
        meanings = [*row[f"premise_{self.noun}s"], row[f"hypothesis_{self.noun}"]]
        if len(sentences) != len(meanings):
            yield "text", f"it has not one sentence for each {self.noun}"
        domains = itertools.repeat(row.get("domain"))
        for fault in filter(None, map(self.text_fault, sentences, meanings, domains)):
            yield "text", fault
        yield from self.check_logic(row)

    def text_fault(self, sentence: str, meaning: Any, domain: Any) -> str | None:
        try:
            said = self.misreading(sentence, meaning, domain)
        except (ValueError, RecursionError) as error:
            return f"{sentence!r} cannot be read: {error}"
        return None if said is None else f"{sentence!r} says {said}, not {meaning}"

    @abstractmethod
    def misreading(self, sentence: str, meaning: Any, domain: Any) -> str | None:
        """What the sentence says, if that is not its stored meaning."""

    @abstractmethod
    def check_logic(self, row: Row) -> Faults: ...


def entailment_language(wording: Wording | FormulaWording) -> Language:
    if isinstance(wording, FormulaWording):
        return _Everyday(wording) if wording.pack == "everyday" else _Formulas(wording)
    return _Clauses(wording)


class _Clauses(_Entailment):
    noun = "clause"

    def __init__(self, wording: Wording) -> None:
        super().__init__()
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


class _Formulas(_Entailment):
    noun = "formula"

    def __init__(self, wording: FormulaWording) -> None:
        super().__init__()
        self._wording, self._solvers = wording, Solvers()
        self._words = {d.name: {word.name for word in d.words} for d in wording.domains}
        self._parser = functools.cache(lambda name: parser_for(wording.domain(name), wording.pack))
        # Rows that come in turn, such as the members of a trio, share most of their sentences.
        self.text_fault = functools.lru_cache(_MOST_SHARED)(self.text_fault)  # type: ignore[method-assign]

    def keys(self, rows: pa.RecordBatch, by_predicates: Flags) -> Keys:
        starts, formulas = joined(rows["premise_formulas"], rows["hypothesis_formula"])
        return keys_of_formulas(formulas, starts, by_predicates)

    def check(self, row: Row) -> Faults:
        if row["domain"] in self._words:
            return super().check(row)
        return iter([("domain", f"the manifest has no domain {row['domain']!r}")])

    def misreading(self, sentence: str, meaning: str, domain: str) -> str | None:
        shape, names = formula_of(meaning)
        if self._wording.pack == "symbolic":
            used = {names[slot] for slot in (*shape.named, *dict(shape.predicates))}
            if strangers := used - self._words[domain]:
                raise ValueError(f"the domain {domain} has no word for {min(strangers)}")
            return None if sentence == meaning else sentence
        parser = self._parser(domain)
        is_right = _says(parser.grammars[0], _numbered(parser, sentence, names), shape)
        return None if is_right else parser.parse(sentence)

    def check_logic(self, row: Row) -> Faults:
        return check_formulas(row, self._solvers, self.doubts.append)


class _Everyday(_Formulas):
    """A sentence may be read as several formulas, such as A ∧ B and B ∧ A, if all mean the same."""

    def __init__(self, wording: FormulaWording) -> None:
        super().__init__(wording)
        self.marks = functools.lru_cache(_MOST_SHARED)(self._marks_of)

    def check_logic(self, row: Row) -> Faults:
        sentences = [*row["premises"], row["hypothesis"]]
        texts = [*row["premise_formulas"], row["hypothesis_formula"]]
        try:
            marks = list(map(self.marks, sentences, texts, itertools.repeat(row["domain"])))
        except (ValueError, RecursionError):
            marks = [None]
        if None in marks or len(sentences) != len(texts):  # That is a fault of the text.
            marks = []
        return check_formulas(row, self._solvers, self.doubts.append, marks)

    def misreading(self, sentence: str, meaning: str, domain: str) -> str | None:
        if self.marks(sentence, meaning, domain) is not None:
            return None
        if found := self._parser(domain).meanings(sentence):
            return " or ".join(dict.fromkeys(formula for formula, _ in found))
        raise ValueError("its words are known, but no construction of the grammar fits them")

    def _marks_of(self, sentence: str, meaning: str, domain: str) -> Any:
        """The marks of the sentence's plain words, or None if it does not say just this."""
        shape, names = formula_of(meaning)

        def read_by(parser: SentenceParser) -> Marks | None:
            return _marks_if_said(parser.grammars, _numbered(parser, sentence, names), shape)

        if (marks := read_by(self._parser(domain))) is not None:
            return marks
        # A plural may be spelled like another word, as "cooks" is. The formula tells which it is.
        # The domain's voice hangs on its names, so they all stay.
        whole = self._wording.domain(domain)
        own = (word for word in whole.words if word.name in names or word.arity == INDIVIDUAL)
        with contextlib.suppress(ValueError):
            return read_by(parser_for(dataclasses.replace(whole, words=tuple(own)), "everyday"))
        return None


def _numbered(parser: SentenceParser, sentence: str, names: Sequence[str]) -> _Numbered:
    tokens, words = parser.tokens(sentence)
    return tokens, tuple(map(dict(zip(names, itertools.count())).get, words, words))


def _trees(grammar: Grammar, sentence: _Numbered) -> list[tuple[Tree, Marks]]:
    """Each reading. A word that the formula lacks gets a name that cannot be taken for a slot."""
    tokens, slots = sentence
    names = [slot if isinstance(slot, int) else f"_{slots.index(slot)}" for slot in slots]
    found = meanings(grammar, tokens, names)
    # The grammar writes a=b for a = b.
    return [(read(re.sub("(?<!∃)[=≠]", r" \g<0> ", said)), marks) for said, marks in found]


@functools.lru_cache(maxsize=1 << 18)
def _marks_if_said(grammars: Sequence[Grammar], sentence: _Numbered, shape: Shape) -> Marks | None:
    """The formula must be one of the readings, and each of the others must be equivalent to it."""
    found = []
    for grammar in grammars:
        found += _trees(grammar, sentence)
        if up_to_variables(shape.tree) in [up_to_variables(tree) for tree, _ in found]:
            is_one_meaning = all(are_equivalent(shape.tree, tree) for tree, _ in found)
            return Marks().union(*(marks for _, marks in found)) if is_one_meaning else None
    return None


@functools.lru_cache(maxsize=1 << 16)
def _says(grammar: Grammar, sentence: _Numbered, shape: Shape) -> bool:
    """Whether the formula is the sentence's only reading."""
    found = [up_to_variables(tree) for tree, _ in _trees(grammar, sentence)]
    return found == [up_to_variables(shape.tree)]
