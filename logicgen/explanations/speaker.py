"""The sentences of an explanation, filled with a problem's words."""

import functools
import itertools
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..logic.formulas.instances import Situation, conjuncts, put
from ..logic.formulas.tree import (
    ALL,
    AND,
    ATOM,
    EQUALS,
    IF,
    NOT,
    SOME,
    Formula,
    counting,
    equal,
    is_literal,
    negated,
)
from ..wording.explanation_sentences import ENGLISH, PLACEHOLDER, gaps_in
from ..wording.formulas.domain import VARIABLE
from ..wording.frames import capitalize
from ..words import DomainWords, Words
from .claims import spoken, unsigned
from .examples import Example
from .lines import Naming
from .sentences import OF_FORMULAS

INDENT = "  "
_VARIABLE = re.compile(rf"\b(?:{VARIABLE.pattern})\b|[()]")
_NOUN = re.compile("is (an? .*)")
_NOTE = re.compile(r" \(premise \d+\)$")
_SOMEONE = "#"
"""Stands for a noun phrase, while the rest of its sentence is put into words."""


class _Placeholder(NamedTuple):
    name: str
    phrasing: str | None
    is_capitalized: bool
    after: str
    """The text up to the next placeholder."""


@functools.lru_cache(maxsize=8)
def _script(
    pack: str, own: tuple[tuple[str, str], ...]
) -> dict[str, tuple[str, list[_Placeholder]]]:
    """By key, the opening text and the placeholders of each sentence."""
    if gaps := gaps_in(pack, dict(own)):
        logging.getLogger("logicgen").warning("%s", gaps)
    script = {}
    for key, sentence in (ENGLISH | OF_FORMULAS | dict(own)).items():
        opening, *rest = PLACEHOLDER.split(sentence)
        placeholders = []
        for name, dotted, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            attributes = dotted.split(".")[1:]
            phrasing = next((each for each in attributes if each != "capitalized"), None)
            placeholders.append(_Placeholder(name, phrasing, "capitalized" in attributes, after))
        script[key] = opening, placeholders
    return script


class Speaker:
    """Says the sentences of one problem's explanation, in its pack's words where it has any."""

    def __init__(self, words: Words) -> None:
        self._words, self._script = words, _script(words.pack, words.explanation)
        domain = words.domain if isinstance(words, DomainWords) else None
        self._is_english = domain is not None
        self._a_kind = domain.with_article(words.kind) if domain else f"an {words.kind}"
        self._who = "who" if domain and domain.voice == "people" else "that"

    def say(
        self, key: str, notes: Mapping[Formula, str] = {}, **values: Sequence[Formula] | str | int
    ) -> str:
        """The sentence of this key. `notes` has words to put after some of the formulas."""
        text, placeholders = self._script[key]
        for name, phrasing, is_capitalized, after in placeholders:
            value = values[name]
            if isinstance(value, (str, int)):
                text += f"{value}{after}"
            elif after == "." and len(value) == 1 and not (is_literal(value[0]) or notes):
                text += self._claim(value[0]) + after  # At the end, it needs no parentheses.
            else:
                said = self.listed(value, "or" if name == "options" else "and", phrasing, notes)
                text += (capitalize(said) if is_capitalized else said) + after
        return text

    def listed(
        self,
        formulas: Sequence[Formula],
        connective: str = "and",
        phrasing: str | None = None,
        notes: Mapping[Formula, str] = {},
    ) -> str:
        """A compound formula gets parentheses where its end would be unclear."""
        texts, shares = [], self._is_english and connective == "and" and len(formulas) > 1
        for formula in formulas:
            if not is_literal(formula):
                text = self._claim(formula)
                is_unclear = re.search("[,:]", text) or (formulas[1:] and not self._is_plain(text))
                text = f"({text})" if is_unclear else text
            else:
                text = self._words.phrase(formula, phrasing) if phrasing else self._literal(formula)
            texts.append(text + notes.get(formula, "") if notes else text)
        return self._by_subject(formulas, texts) if shares else self.join(texts, connective)

    def plainly(self, formula: Formula) -> str:
        """The formula, if its words need no variable or parenthesis."""
        is_list = formula.operator == AND and all(map(is_literal, formula.parts)) and formula.parts
        text = self.listed(formula.parts) if is_list else self._claim(formula)
        is_clumsy = self._is_english and (_VARIABLE.search(text) or ":" in text)
        return "" if is_clumsy else text

    def join(self, texts: Sequence[str], connective: str = "and") -> str:
        """As in "a, b and c", or "a or b or c"."""
        if connective == "and" and len(texts) > 2:
            texts = [self._script["comma"][0].join(texts[:-1]), texts[-1]]
        return self._script[connective][0].join(texts)

    def naming(self, witness: Naming) -> str:
        """The sentence that brings in witnesses, once their claim has been stated if it holds."""
        name, kind = self.names(witness.names), self._words.kind
        if witness.is_asserted and not (
            counting(witness.claim) or counting(negated(witness.claim))
        ):
            which = "a counterexample" if witness.claim.operator == NOT else f"one such {kind}"
            return f"Call {which} {name}."
        parts = witness.example.parts if witness.names[1:] else [witness.example]
        claim, example = self.listed([witness.claim]), self.listed(parts)
        if witness.is_asserted:
            return f"Let {name} be such that {example}."
        each = f"each of {name}" if witness.names[1:] else name
        return f"If {claim}, let {name} be such that {example}. If not, let {each} be any {kind}."

    def taking(self, individual: str, facts: Sequence[Formula] = ()) -> str:
        """The sentence that brings in an arbitrary individual, of whom the facts are supposed."""
        which, rest = self._sort(individual, facts)
        supposed = f", and suppose that {self.listed(rest)}" if rest else ""
        return f"Take any {which}, say {self._words.name(individual)}{supposed}."

    def witnessing(
        self, individual: str, facts: Sequence[Formula], place: int | None = None
    ) -> str:
        """The sentences that name an example of an ∃, which a premise or the last line states."""
        noun, rest = self._noun(individual, facts)
        which = f"such {noun}" if place is None else f"{noun} as in premise {place + 1}"
        then = f" Then {self.listed(rest)}." if rest else ""
        return f"Take {which}, say {self._words.name(individual)}.{then}"

    def description(self, example: Example) -> str:
        """The facts of an example, and then whom it leaves out."""
        subjects = list(dict.fromkeys(map(_subject, example.facts)))
        facts = sorted(example.facts, key=lambda fact: subjects.index(_subject(fact)))
        clauses, kind = [self.listed(facts)] if facts else [], self._words.kind
        nobody, other = ("nobody", "nobody else") if kind == "person" else ("", f"no other {kind}")
        nobody = nobody or f"no {kind}"
        for predicate in example.complete:
            said = self._words.say(Formula(ATOM, predicate, (_SOMEONE,)))
            is_met = any(fact.name == predicate for fact in facts)
            clauses.append(said.replace(_SOMEONE, other if is_met else nobody))
        if example.everyone:
            clauses.append(f"there is {nobody} but {self.names(example.everyone)}")
        if example.are_counted:
            is_aliased = any(fact.name == EQUALS for fact in facts)
            clauses.append(f"no {'other ' * is_aliased}two of those named are the same")
        return ", and that ".join(clauses)

    def situation(self, world: Situation) -> Iterator[str]:
        """A situation with individuals, in full."""
        who, what = self.names(world.individuals), "only this" if world.atoms else "nothing"
        yield f"Consider a situation with just {who}, in which {what} holds."
        for name in ("", *world.individuals):
            if own := [atom for atom in sorted(world.atoms) if _subject(atom) == name]:
                yield f"{INDENT}It holds that {self.listed(own)}."

    def identities(self, world: Situation) -> Iterator[str]:
        """Who is who in a situation."""
        names, kind = world.individuals, self._words.kind
        groups = dict.fromkeys(tuple(b for b in names if world.holds(equal(a, b))) for a in names)
        for same in (group for group in groups if group[1:]):
            yield f"{INDENT}{self.names(same)} are one and the same {kind}."
        if len(groups) > 1:
            other = "other " * (len(groups) < len(names))
            yield f"{INDENT}No {other}two of these names stand for the same {kind}."

    def names(self, individuals: Iterable[str]) -> str:
        return self.join(list(map(self._words.name, individuals)))

    def _is_plain(self, text: str) -> bool:
        """Whether the text of a claim can stand in a list as it is."""
        return self._is_english and not re.search(r"[(]|\b(and|or|if)\b", text)

    def _by_subject(self, formulas: Sequence[Formula], texts: Sequence[str]) -> str:
        """As in "Ann is tall and sings, and each of Bob and Cy is a baker"."""
        runs: list[tuple[list[str], list[str]]] = []
        for name, run in itertools.groupby(zip(formulas, texts, strict=True), self._opener):
            said = [text.removeprefix(f"{name} ") if name else text for _, text in run]
            said = _with_notes_once(said)
            if not name:
                runs += [([], [text]) for text in said]
            elif alike := next((each for each in runs if each[0] and each[1] == said), None):
                alike[0].append(name)
            else:
                runs.append(([name], said))
        clauses = [
            f"{'each of ' * (len(names) > 1)}{self.join(names)} {self.join(said)}".lstrip()
            for names, said in runs
        ]
        if len(clauses) > 1 and len(clauses) < len(texts):
            return f"{', '.join(clauses[:-1])}, and {clauses[-1]}"
        return self.join(clauses)

    def _opener(self, said: tuple[Formula, str]) -> str:
        """The name with which the text of a literal starts, if it does."""
        formula, text = said
        name = self._words.name(_subject(formula)) if _subject(formula) else ""
        return name if text.startswith(f"{name} ") else ""

    def _predicate(self, individual: str, fact: Formula) -> str:
        """What the fact says of the individual, as "is tall", if its sentence starts with them."""
        name, text = self._words.name(individual), self._claim(fact)
        rest = text.removeprefix(f"{name} ")
        is_clear = self._is_plain(text) and not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", rest)
        return rest if rest != text and is_clear else ""

    def _noun(self, individual: str, facts: Sequence[Formula]) -> tuple[str, list[Formula]]:
        """What the facts call the individual, as "a baker other than Bob", and those left over."""
        denied = {each: negated(each).terms for each in facts if negated(each).name == EQUALS}
        apart = [each for each, terms in denied.items() if terms.count(individual) == 1]
        apart *= self._is_english
        rest, noun = [each for each in facts if each not in apart], self._a_kind
        if rest and (found := _NOUN.fullmatch(self._predicate(individual, rest[0]))):
            rest, noun = rest[1:], found[1]
        others = [name for each in apart for name in denied[each] if name != individual]
        return (f"{noun} other than {self.names(others)}" if others else noun), rest

    def _sort(self, individual: str, facts: Sequence[Formula]) -> tuple[str, list[Formula]]:
        """As in "baker who sings", with the facts that cannot be said so."""
        noun, rest = self._noun(individual, facts)
        said, noun = [self._predicate(individual, fact) for fact in rest], noun.partition(" ")[2]
        if not (said and all(said)):
            return noun, rest
        return f"{noun} {self._who} {self.join(said)}", []

    def _literal(self, literal: Formula) -> str:
        if self._is_english and (atom := unsigned(literal)).name == EQUALS:
            (one, other), kind = map(self._words.name, atom.terms), self._words.kind
            return f"{one} is {'not ' * (atom is not literal)}the same {kind} as {other}"
        return self._words.say(literal)

    def _claim(self, formula: Formula) -> str:
        """Where the grammar would need a variable, a noun phrase takes the variable's place."""
        if is_literal(formula):
            return self._literal(formula)
        text = self._words.say(formula := spoken(formula))
        if not (self._is_english and formula.operator in (ALL, SOME) and _VARIABLE.search(text)):
            return text
        body, is_all = put(formula.parts[0], {formula.name: _SOMEONE}), formula.operator == ALL
        if body.operator != (IF if is_all else AND):
            return text
        *facts, last = (*conjuncts(body.parts[0]), *body.parts[1:])
        which, rest = self._sort(_SOMEONE, facts)
        said = self._words.say(last if not is_all or last.operator != NOT else negated(last))
        if rest or not is_literal(last) or said.count(_SOMEONE) != 1:
            return text
        if is_all:
            return said.replace(_SOMEONE, f"{'no' if last.operator == NOT else 'every'} {which}")
        is_denied_object = last.operator == NOT and not said.startswith(_SOMEONE)
        return said.replace(_SOMEONE, f"{'every' if is_denied_object else 'some'} {which}")


def _subject(literal: Formula) -> str:
    return next(iter(unsigned(literal).terms), "")


def _with_notes_once(texts: Sequence[str]) -> list[str]:
    """Neighbours that come from one premise name it once, after the last of them."""
    notes = [found[0] if (found := _NOTE.search(text)) else "" for text in texts]
    pairs = zip(texts, notes, [*notes[1:], ""], strict=True)
    return [text.removesuffix(note) if note == after else text for text, note, after in pairs]
