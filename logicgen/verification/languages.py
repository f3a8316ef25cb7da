"""What `verify` asks of an entailment row's text and logic, whether it has clauses or formulas."""

import contextlib
import dataclasses
import functools
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..logic.batch import from_columns, joined
from ..logic.formulas.tree import INDIVIDUAL
from ..logic.keys import Keys, keys_of, keys_of_formulas
from ..rows.entailment_checks import check_logic
from ..rows.formula_checks import check_formulas
from ..rows.formula_judge import Solver
from ..rows.formula_readings import Marks, are_equivalent, reading_faults
from ..rows.formula_shapes import Shape, formula_of
from ..rows.formula_trees import Tree, read, up_to_variables
from ..rows.quick.columns import Flags
from ..rows.quick.logic import sound_logic
from ..rows.quick.text import frames_of, sound_text
from ..rows.row_type import Row
from ..wording.formulas.domain import Domain
from ..wording.formulas.grammar import Grammar
from ..wording.formulas.sentence_parser import SentenceParser, Token, meanings, parser_for, reading
from ..wording.formulas.wording import FormulaWording
from ..wording.frames import Wording
from ..wording.packs import check_unambiguous, mislabelled
from ..wording.sentence_parser import Parser

Faults = Iterator[tuple[str, str]]
"""Each is the name of a check, and what it found."""


class Language(ABC):
    doubts: Sequence[str] = ()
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
        misreading, domain = self.misreading, row.get("domain")
        for sentence, meaning in zip(sentences, meanings, strict=False):
            try:
                if said := misreading(sentence, meaning, domain):
                    yield "text", f"{sentence!r} says {said}, not {meaning}"
            except (ValueError, RecursionError) as error:
                yield "text", f"{sentence!r} cannot be read: {error}"
        yield from self.check_logic(row)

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
        self.doubts: list[str] = []
        self._wording = wording
        self._words = {d.name: {word.name for word in d.words} for d in wording.domains}
        # The members of a trio come one after another, and share all but a few sentences.
        self._trio, self._solver_for = None, functools.lru_cache(4)(Solver)
        self.misreading = functools.lru_cache(4096)(self.misreading)  # type: ignore[method-assign]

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
        parser = parser_for(self._wording.domain(domain), self._wording.pack)
        is_right = _says(parser.grammars[0], *_numbered(parser, sentence, names), shape)
        return None if is_right else parser.parse(sentence)

    def check_logic(self, row: Row) -> Faults:
        if self._trio != (trio := row.get("trio") or row["id"]):
            self._trio = trio
            self._solver_for.cache_clear()
        return check_formulas(row, self._solver_for, self.doubts.append)


class _Everyday(_Formulas):
    """A sentence may be read as several formulas, such as A ∧ B and B ∧ A, if all mean the same."""

    def __init__(self, wording: FormulaWording) -> None:
        super().__init__(wording)
        self.marks = functools.lru_cache(4096)(self._marks_of)

    def check(self, row: Row) -> Faults:
        yield from (faults := list(super().check(row)))
        if faults:
            return
        sentences = [*row["premises"], row["hypothesis"]]
        texts = [*row["premise_formulas"], row["hypothesis_formula"]]
        marks = list(map(self.marks, sentences, texts, itertools.repeat(row["domain"])))
        formulas, solvers = list(map(formula_of, texts)), self._solver_for
        for fault in reading_faults(formulas, marks, row["verdict"], solvers, self.doubts.append):
            yield "readings", fault

    def misreading(self, sentence: str, meaning: str, domain: str) -> str | None:
        if self.marks(sentence, meaning, domain) is not None:
            return None
        if found := parser_for(self._wording.domain(domain), "everyday").meanings(sentence):
            return " or ".join(dict.fromkeys(formula for formula, _ in found))
        raise ValueError("its words are known, but no construction of the grammar fits them")

    def _marks_of(self, sentence: str, meaning: str, domain: str) -> Any:
        """The marks of the sentence's plain words, or None if it does not say just this."""
        whole, (shape, names) = self._wording.domain(domain), formula_of(meaning)

        def read_in(words: Domain) -> Marks | None:
            parser = parser_for(words, "everyday")
            return _marks_if_said(parser.grammars, *_numbered(parser, sentence, names), shape)

        if (marks := read_in(whole)) is not None:
            return marks
        # A plural may be spelled like another word, as "cooks" is. The formula tells which it is.
        # The domain's voice hangs on its names, so they all stay.
        own = (word for word in whole.words if word.name in names or word.arity == INDIVIDUAL)
        with contextlib.suppress(ValueError):
            return read_in(dataclasses.replace(whole, words=tuple(own)))
        return None


def _numbered(
    parser: SentenceParser, sentence: str, names: Sequence[str]
) -> tuple[tuple[Token, ...], tuple[int, ...]]:
    """The tokens, and for each the slot of its word among these names, or a higher number."""
    tokens, words = parser.tokens(sentence)
    slot_of = dict(zip(names, itertools.count()))
    return tokens, tuple([slot_of.setdefault(word, len(slot_of)) for word in words])


def _tree(said: str) -> Tree:
    return read(re.sub("(?<!∃)[=≠]", r" \g<0> ", said))  # a=b is a = b.


@functools.lru_cache(maxsize=1 << 18)
def _marks_if_said(
    grammars: tuple[Grammar, ...], tokens: tuple[Token, ...], slots: tuple[int, ...], shape: Shape
) -> Marks | None:
    """The formula must be one of the readings, and each of the others must be equivalent to it."""
    trees, marks = list[Tree](), Marks()
    for grammar in grammars:
        found = meanings(grammar, tokens, slots)
        trees += [_tree(formula) for formula, _ in found]
        marks = marks.union(*(own for _, own in found))
        if up_to_variables(shape.tree) in map(up_to_variables, trees):
            return marks if all(are_equivalent(shape.tree, tree) for tree in trees) else None
    return None


@functools.lru_cache(maxsize=1 << 16)
def _says(
    grammar: Grammar, tokens: tuple[Token, ...], slots: tuple[int, ...], shape: Shape
) -> bool:
    """Whether a sentence means a formula. Both come with numbers for their words, for the cache."""
    return up_to_variables(_tree(reading(grammar, tokens, slots))) == up_to_variables(shape.tree)
