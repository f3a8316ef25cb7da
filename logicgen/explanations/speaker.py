"""The sentences of an explanation, filled with a problem's words."""

import functools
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
    unsigned,
)
from ..wording.explanation_sentences import ENGLISH, PLACEHOLDER, gaps_in
from ..wording.formulas.domain import VARIABLE
from ..wording.frames import capitalize
from ..words import DomainWords, Words
from .claims import spoken
from .examples import Example
from .lines import LOGIC, Naming
from .sentences import OF_FORMULAS

INDENT = "  "
_VARIABLE = re.compile(rf"\b(?:{VARIABLE.pattern})\b|[()]")
_NOUN = re.compile("is (an? .*)")
_AS_FORMAT = str.maketrans({"{": "{{", "}": "}}", "\0": "{", "\1": "}"})
_ROLES = {
    "negation": "known",
    "literal": "conclusion",
    "options": "conclusion",
    "numbers": "number",
}
"""The placeholders that are other names for a part of a move."""
_SOMEONE = "#"
"""Stands for a noun phrase, while the rest of its sentence is put into words."""


class Phrase(NamedTuple):
    """A formula in words. A compound one gets parentheses where its end would be unclear."""

    formula: Formula
    is_literal: bool
    text: str
    alone: str
    listed: str
    subject: str
    """The name with which the text of a literal starts, if it does."""
    predicate: str
    """What is `listed` after that name."""


class _Placeholder(NamedTuple):
    name: str
    connective: str
    phrasing: str | None
    is_capitalized: bool
    after: str
    """The text up to the next placeholder."""


def _script(words: Words) -> dict[str, tuple[str, list[_Placeholder]]]:
    """By key, the opening text and the placeholders of each sentence."""
    script = {}
    for key, sentence in (ENGLISH | OF_FORMULAS | dict(words.explanation)).items():
        opening, *rest = PLACEHOLDER.split(sentence)
        placeholders = []
        for name, dotted, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            attributes = dotted.split(".")[1:]
            phrasing = next((each for each in attributes if each != "capitalized"), None)
            role, connective = _ROLES.get(name, name), "or" if name == "options" else "and"
            is_capitalized = "capitalized" in attributes
            placeholders.append(_Placeholder(role, connective, phrasing, is_capitalized, after))
        script[key] = opening, placeholders
    return script


@functools.lru_cache(maxsize=8)
def _warn_once(gaps: str) -> None:
    logging.getLogger("logicgen").warning("%s", gaps)


class Speaker:
    """Says the sentences of explanations, in a pack's words where it has any."""

    def __init__(self, words: Words) -> None:
        if gaps := gaps_in(words.pack, dict(words.explanation)):
            _warn_once(gaps)
        self._words, self._script = words, _script(words)
        domain = words.domain if isinstance(words, DomainWords) else None
        self._is_english = domain is not None
        self._a_kind = domain.with_article(words.kind) if domain else f"an {words.kind}"
        self._who = "who" if domain and domain.voice == "people" else "that"
        self._comma, self._and = self._script["comma"][0], self._script["and"][0]
        # The rows of a trio share most of their formulas, and all rows their predicates.
        self.phrase = functools.lru_cache(maxsize=1 << 12)(self._phrase)
        self.plainly = functools.lru_cache(maxsize=1 << 10)(self._plainly)
        self.source = functools.lru_cache(maxsize=1 << 10)(self._source)
        self._frame = functools.lru_cache(maxsize=1 << 13)(self._frame_of)

    def say(self, key: str, notes: Mapping[str, str] = {}, **values: Sequence[Phrase] | str) -> str:
        """The sentence of this key. `notes` has words to put after the texts of some phrases."""
        text, placeholders = self._script[key]
        for name, connective, phrasing, is_capitalized, after in placeholders:
            value = values[name]
            if isinstance(value, str):
                said = value
            elif len(value) > 1 or phrasing or is_capitalized or not value:
                said = self._listed(value, connective, phrasing, notes)
                said = capitalize(said) if is_capitalized else said
            elif notes:
                said = value[0].alone + notes.get(value[0].text, "")
            else:  # At the end, it needs no parentheses.
                said = value[0].text if after == "." else value[0].alone
            text = f"{text}{said}{after}"
        return text

    def phrases(self, formulas: Iterable[Formula]) -> list[Phrase]:
        return list(map(self.phrase, formulas))

    def listed(self, formulas: Iterable[Formula]) -> str:
        return self._listed(self.phrases(formulas), "and", None, {})

    def _listed(
        self,
        phrases: Sequence[Phrase],
        connective: str,
        phrasing: str | None,
        notes: Mapping[str, str],
    ) -> str:
        if self._is_english and connective == "and" and len(phrases) > 1:
            return self._by_subject(phrases, notes)
        texts = []
        for each in phrases:
            text = each.listed if len(phrases) > 1 else each.alone
            if phrasing and each.is_literal:
                text = self._words.phrase(each.formula, phrasing)
            texts.append(text + notes.get(each.text, ""))
        return self.join(texts, connective)

    def _source(self, owner: int) -> str:
        """The note that says where a fact is stated."""
        return self.say("source_logic" if owner == LOGIC else "source", number=str(owner + 1))

    def _phrase(self, formula: Formula) -> Phrase:
        if is_literal(formula):
            text, terms = self._literal(formula), unsigned(formula).terms
            name = self._words.name(terms[0]) if terms else ""
            rest = text.removeprefix(f"{name} ") if name else text
            return Phrase(formula, True, text, text, text, name * (rest != text), rest)
        text = self._claim(formula)
        alone = f"({text})" if re.search("[,:]", text) else text
        listed = alone if self._is_plain(text) else f"({text})"
        return Phrase(formula, False, text, alone, listed, "", listed)

    def _plainly(self, formula: Formula) -> str:
        """The formula, if its words need no variable or parenthesis."""
        is_list = formula.operator == AND and all(map(is_literal, formula.parts)) and formula.parts
        text = self.listed(formula.parts) if is_list else self.phrase(formula).text
        is_clumsy = self._is_english and (_VARIABLE.search(text) or ":" in text)
        return "" if is_clumsy else text

    def join(self, texts: Sequence[str], connective: str = "and") -> str:
        """As in "a, b and c", or "a or b or c"."""
        if connective == "and" and len(texts) > 2:
            return f"{self._comma.join(texts[:-1])}{self._and}{texts[-1]}"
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

    def numbers(self, places: Iterable[int]) -> str:
        """The numbers of the premises at these places."""
        return self.join([str(place + 1) for place in places])

    def names(self, individuals: Iterable[str]) -> str:
        return self.join(list(map(self._words.name, individuals)))

    def _is_plain(self, text: str) -> bool:
        """Whether the text of a claim can stand in a list as it is."""
        return self._is_english and not re.search(r"[(]|\b(and|or|if)\b", text)

    def _by_subject(self, phrases: Sequence[Phrase], notes: Mapping[str, str]) -> str:
        """As in "Ann is tall and sings, and each of Bob and Cy is a baker"."""
        runs: list[tuple[list[str], list[str]]] = []
        last_subject, last_note = None, ""
        for _, _, text, _, _, subject, predicate in phrases:
            note = notes.get(text, "")
            # Neighbours that come from one premise name it once, after the last of them.
            if note and (note, subject) == (last_note, last_subject) and note != self.source(LOGIC):
                runs[-1][1][-1] = runs[-1][1][-1].removesuffix(note)
            if not subject or subject != last_subject:
                runs.append(([subject], []))
            runs[-1][1].append(predicate + note)
            last_subject, last_note = subject, note
        if len(runs) == 1:
            return f"{last_subject} {self.join(runs[0][1])}"
        merged: dict[object, tuple[list[str], list[str]]] = {}
        for place, ((name,), said) in enumerate(runs):
            merged.setdefault(tuple(said) if name else place, ([], said))[0].append(name)
        clauses = [
            f"{'each of ' * (len(names) > 1)}{self.join(names)} {self.join(said)}".lstrip()
            for names, said in merged.values()
        ]
        if 1 < len(clauses) < len(phrases):
            return f"{', '.join(clauses[:-1])}, and {clauses[-1]}"
        return self.join(clauses)

    def _predicate(self, individual: str, fact: Formula) -> str:
        """What the fact says of the individual, as "is tall", if its sentence starts with them."""
        name, text = self._words.name(individual), self.phrase(fact).text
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
        atom = unsigned(literal)
        if not self._is_english:
            return self._words.say(literal)
        names = list(map(self._words.name, atom.terms))
        if atom.name == EQUALS:
            verb = "is" if atom is literal else "is not"
            return f"{names[0]} {verb} the same {self._words.kind} as {names[1]}"
        frame = self._frame(atom.name, len(names), atom is literal)
        is_plain = frame and len({*names}) == len(names)  # A name that recurs may be "herself".
        return frame.format(*names) if is_plain else self._words.say(literal)

    def _frame_of(self, predicate: str, arity: int, is_true: bool) -> str:
        """The text of a literal with {0} and {1} for the names, or "" if it stays in symbols."""
        atom = Formula(ATOM, predicate, tuple(f"\0{place}\1" for place in range(arity)))
        text = self._words.say(literal := atom if is_true else negated(atom))
        return "" if text == str(literal) else text.translate(_AS_FORMAT)

    def _claim(self, formula: Formula) -> str:
        """Where the grammar would need a variable, a noun phrase takes the variable's place."""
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


speaker_of = functools.lru_cache(maxsize=32)(Speaker)
