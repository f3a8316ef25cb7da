"""Formulas as parts of sentences: in a domain's English, or as they are."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence

from ...logic.formulas.tree import ATOM, INDIVIDUAL, NOT, Formula, shape_of
from ...wording.formulas.domain import Domain, Word
from ...wording.formulas.grammar import KIND, english
from ...wording.formulas.phrasing import CAPITALIZED, WITH_ARTICLE, frames_for
from ...wording.frames import capitalize

_SLOT = re.compile(r"\{(\d+):(\d)\}")
_NO_PRONOUN = "variable"


class Phrases:
    """The words for one problem. Without a domain, formulas stand for themselves."""

    def __init__(self, domain: Domain | None, named: Sequence[str]) -> None:
        self.domain, self.named = domain, named
        self.kind = domain.kind if domain else "individual"
        self._words = _words(domain) if domain else {}
        self._witnesses: dict[str, Word] = {}
        self._literals: dict[Formula, str] = {}
        self._spare_names = self._unused_names()

    def name(self, individual: str) -> str:
        """In English, a witness takes the next name that the problem does not use."""
        return self._word(individual, INDIVIDUAL).forms[0] if self.domain else individual

    def clause(self, formula: Formula, sentence: str = "") -> str:
        """With no capital and no full stop. If `sentence` says the formula, in those words."""
        if self.domain is None:
            return str(formula)
        if formula in self._literals:
            return self._literals[formula]
        shape, symbols = known_shape_of(formula)
        ways = _clauses(self.domain, shape, tuple(itertools.starmap(self._word, symbols)))
        if is_literal(formula):
            return self._literals.setdefault(formula, next(ways))
        return min(ways, key=lambda way: (f"{capitalize(way)}." != sentence, len(way)))

    def listed(self, formulas: Sequence[Formula], connective: str = "and") -> str:
        texts = self.members(formulas)
        return listed(texts) if connective == "and" else f" {connective} ".join(texts)

    def members(self, formulas: Sequence[Formula]) -> list[str]:
        """Of a list. A compound one gets parentheses where its end would be unclear."""
        texts = []
        for formula in formulas:
            text = self.clause(formula)
            is_clear = is_literal(formula) or not (formulas[1:] or re.search("[,:]", text))
            texts.append(text if is_clear else f"({text})")
        return texts

    def taking(self, individual: str) -> str:
        return f"Take any {self.kind}, and call that {self.kind} {self.name(individual)}."

    def calling(self, witness: str, claim: Formula) -> str:
        """For a claim that is known to hold."""
        which = "a counterexample" if claim.operator == NOT else f"one such {self.kind}"
        return f"Call {which} {self.name(witness)}."

    def choosing(self, witness: str, claim: Formula, example: Formula) -> str:
        """For a claim that may not hold."""
        name, said, shown = self.name(witness), self.listed([claim]), self.listed([example])
        return f"If {said}, let {name} be such that {shown}. If not, let {name} be any {self.kind}."

    def _word(self, name: str, arity: int) -> Word:
        assert self.domain
        if arity != INDIVIDUAL or name in self.named:
            return self._words[name]
        if name not in self._witnesses:
            self._witnesses[name] = Word(name, _NO_PRONOUN, (next(self._spare_names),))
        return self._witnesses[name]

    def _unused_names(self) -> Iterator[str]:
        assert self.domain
        yield from (word.forms[0] for word in _names(self.domain) if word.name not in self.named)
        taken = {word.forms[0].casefold() for word in _names(self.domain)}
        numbered = (f"{capitalize(self.kind)} {number}" for number in itertools.count(1))
        yield from (name for name in numbered if name.casefold() not in taken)


def is_literal(formula: Formula) -> bool:
    return (formula.parts[0] if formula.operator == NOT else formula).operator == ATOM


def listed(texts: Sequence[str]) -> str:
    return " and ".join([", ".join(texts[:-1]), texts[-1]] if texts[1:] else texts)


known_shape_of = functools.lru_cache(maxsize=1 << 12)(shape_of)


def individuals_in(formula: Formula) -> Sequence[str]:
    if formula.operator == ATOM:
        return formula.terms
    return [name for name, arity in known_shape_of(formula)[1] if arity == INDIVIDUAL]


@functools.lru_cache(maxsize=8)
def _words(domain: Domain) -> dict[str, Word]:
    return {word.name: word for word in domain.words}


@functools.lru_cache(maxsize=8)
def _names(domain: Domain) -> list[Word]:
    return [word for word in domain.words if word.arity == INDIVIDUAL]


def _clauses(domain: Domain, shape: Formula, words: tuple[Word, ...]) -> Iterator[str]:
    def fill(slot: re.Match[str]) -> str:
        forms, form = words[int(slot[1])].forms, int(slot[2]) % CAPITALIZED
        return domain.with_article(forms[0]) if form == WITH_ARTICLE else forms[form]

    for frame in frames_for(english(domain.voice), shape, tuple(word.sort for word in words)):
        text = frame[:-1].lower().replace(f"a {KIND}", domain.with_article(domain.kind))
        yield _SLOT.sub(fill, text.replace(KIND, domain.kind))
