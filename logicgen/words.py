"""How the formulas of one problem are said: in a pack's phrases, in English, or as they are."""

import functools
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from .errors import UsageError
from .logic.formulas.syntax import parse_formula
from .logic.formulas.tree import (
    AND,
    ATOM,
    INDIVIDUAL,
    NOT,
    OR,
    Formula,
    Symbol,
    is_literal,
    negated,
    shape_of,
    with_usual_variables,
)
from .wording.formulas.domain import Domain, Word
from .wording.formulas.grammar import KIND, KINDS, english
from .wording.formulas.phrasing import CAPITALIZED, WITH_ARTICLE, frames_for
from .wording.formulas.sentence_parser import parser_for
from .wording.formulas.theory import Rule
from .wording.formulas.wording import BUILT_IN_DOMAINS, load_domain
from .wording.frames import Frame, Slot, Wording, capitalize
from .wording.packs import BUILT_IN_PACKS, load_wording

# A slot in an English frame: "{2:1}" shows form 1 of the formula's symbol number 2.
_SLOT = re.compile(r"\{(\d+):(\d+)\}")


@functools.cache
def literal_formula(literal: int) -> Formula:
    """A DIMACS literal as a formula: 3 is p3, and -3 is ¬p3."""
    atom = Formula(ATOM, f"p{abs(literal)}")
    return atom if literal > 0 else negated(atom)


def clause_formula(clause: Iterable[int]) -> Formula:
    """A DIMACS clause as a disjunction, in the same order and with repeats kept."""
    parts = tuple(map(literal_formula, clause))
    return Formula(OR, "", (), parts) if parts[1:] else parts[0]


class Words:
    """Says every formula as it is, in symbols. Its subclasses say them in a dataset's words."""

    kind = "individual"
    """What any individual is called."""
    pack = ""
    explanation: tuple[tuple[str, str], ...] = ()
    """The pack's own sentences for explanations, by key."""

    def say(self, formula: Formula) -> str:
        """The formula as part of a sentence, with no capital and no full stop."""
        return str(formula)

    def phrase(self, literal: Formula, phrasing: str) -> str:
        """`say`, in one of a pack's named phrasings."""
        return self.say(literal)

    def written(self, literal: Formula) -> str:
        """The literal as an answer lists it: a pack's phrase, or else in symbols."""
        return str(literal)

    def name(self, individual: str) -> str:
        """What a sentence calls the individual."""
        return individual

    def spare_names(self) -> Iterator[str]:
        """Endless symbols for new individuals, the most natural first. Some may be in use."""
        return map("w{}".format, itertools.count(1))

    def says(self, sentence: str, formula: Formula) -> bool:
        """Whether a row's sentence, read back in these words, is the formula."""
        return sentence == str(formula)

    def to_data(self, symbols: Collection[Symbol]) -> dict[str, Any]:
        """What `words_from_data` needs in order to say formulas with these symbols."""
        return {}


class PackWords(Words):
    """The words of clauses. `phrasings` holds the phrase of each literal, by phrasing's name."""

    def __init__(
        self,
        pack: str,
        phrasings: Mapping[str, Mapping[Formula, str]],
        frames: Sequence[Frame],
        explanation: tuple[tuple[str, str], ...] = (),
    ) -> None:
        self.pack, self.phrasings, self.explanation = pack, phrasings, explanation
        self.frames, self._tables = frames, list(phrasings.values())

    @classmethod
    def of(cls, wording: Wording) -> "PackWords":
        """The words of all the atoms of a dataset."""
        phrasings = {
            phrasing.name: {literal_formula(n): text for n, text in wording.phrases(place).items()}
            for place, phrasing in enumerate(wording.phrasings)
        }
        return cls(wording.pack, phrasings, wording.frames, wording.explanation)

    def say(self, formula: Formula) -> str:
        """The formula is a literal, or a conjunction or disjunction of literals, or its denial."""
        if phrase := self._tables[0].get(formula):
            return phrase
        if formula.operator == NOT:
            denied = formula.parts[0]
            dual = AND if denied.operator == OR else OR
            formula = Formula(dual, parts=tuple(map(negated, denied.parts)))
        key = "and" if formula.operator == AND else "or"
        joint = dict(self.explanation).get(key, f" {key} ")
        return joint.join(self._tables[0][part] for part in formula.parts)

    def phrase(self, literal: Formula, phrasing: str) -> str:
        return self.phrasings[phrasing][literal]

    def written(self, literal: Formula) -> str:
        return self._tables[0][literal]

    def says(self, sentence: str, formula: Formula) -> bool:
        literals = formula.parts if formula.operator == OR else (formula,)
        return all(each in self._tables[0] for each in literals) and any(
            len(frame.slots) == len(literals)
            and sentence.startswith(frame.texts[0])
            and sentence == self._filled(frame, literals)
            for frame in self.frames
        )

    def _filled(self, frame: Frame, literals: Sequence[Formula]) -> str:
        return frame.filled(
            self._tables[slot.phrasing][negated(literal) if slot.negated else literal]
            for slot, literal in zip(frame.slots, literals, strict=True)
        )

    def to_data(self, symbols: Collection[Symbol]) -> dict[str, Any]:
        atoms = [Formula(ATOM, name) for name, _ in symbols]
        phrasings = {
            name: {atom.name: [table[atom], table[negated(atom)]] for atom in atoms}
            for name, table in self.phrasings.items()
        }
        data = {"pack": self.pack, "longest": len(self.frames[-1].slots), "phrasings": phrasings}
        data["joints"] = [each for each in self.explanation if each[0] in ("and", "or")]
        if self.pack not in BUILT_IN_PACKS:
            data["frames"] = [[each.texts, list(map(vars, each.slots))] for each in self.frames]
        return data


class DomainWords(Words):
    """The English of formulas. An individual that the domain lacks goes by its symbol, as w1."""

    def __init__(self, domain: Domain) -> None:
        self.domain, self.kind = domain, domain.kind
        self._words = {word.name: word for word in domain.words}
        self._names = [name for name, word in self._words.items() if word.arity == INDIVIDUAL]
        # The rows of a trio share most of their sentences, and an explanation repeats itself.
        self._said = functools.lru_cache(maxsize=1 << 12)(self._shortest)
        self._read = functools.lru_cache(maxsize=1 << 12)(self._readings)

    def say(self, formula: Formula) -> str:
        """A formula that the grammar cannot say stays in symbols."""
        return self._said(formula)

    def sentence(self, formula: Formula) -> str:
        """`say`, with a capital and a full stop."""
        return f"{capitalize(self.say(formula))}."

    def name(self, individual: str) -> str:
        return self._word(individual).forms[0]

    def spare_names(self) -> Iterator[str]:
        return itertools.chain(self._names, super().spare_names())

    def says(self, sentence: str, formula: Formula) -> bool:
        formula = with_usual_variables(formula)
        return any(formula in self._read(sentence, pack) for pack in ("english", "everyday"))

    def to_data(self, symbols: Collection[Symbol]) -> dict[str, Any]:
        if self.domain.built_in:
            return {"domain": self.domain.name}
        # One name is always kept, since it decides between "they" and "it".
        names = dict.fromkeys([self._names[0], *(name for name, _ in symbols)])
        words = [self._word(name)[:3] for name in names]
        exceptions = {"articles": self.domain.articles, "plurals": self.domain.plurals}
        return {"kind": self.kind, "words": words, **exceptions}

    def _word(self, name: str) -> Word:
        return self._words.get(name) or Word(name, "variable", (name,))

    def _shortest(self, formula: Formula) -> str:
        shape, symbols = shape_of(formula)
        words = [self._word(name) for name, _ in symbols]
        try:
            frames = frames_for(english(self.domain.voice), shape, tuple(w.sort for w in words))
        except UsageError:
            frames = []
        usable = frames[:1] if is_literal(formula) else frames
        return min((self.filled(frame, words) for frame in usable), key=len, default=str(formula))

    def filled(self, frame: str, words: Sequence[Word]) -> str:
        """A sentence's frame with these words in its slots, and no capital or full stop."""
        domain = self.domain

        def fill(slot: re.Match[str]) -> str:
            word, form = words[int(slot[1])], int(slot[2]) % CAPITALIZED
            if form == WITH_ARTICLE:
                return domain.with_article(word.forms[0])
            return word.forms[form] if form < len(word.forms) else domain.forms(word)[form]

        text = frame[:-1].lower().replace(f"a {KIND}", domain.with_article(self.kind))
        return _SLOT.sub(fill, text.replace(KIND, self.kind).replace(KINDS, domain.kinds))

    def _readings(self, sentence: str, pack: str) -> list[Formula]:
        try:
            found = parser_for(self.domain, pack).meanings(sentence)
            return [with_usual_variables(parse_formula(formula)) for formula, _ in found]
        except (ValueError, UsageError):
            return []


domain_words = functools.lru_cache(maxsize=128)(DomainWords)


def own_english(wording: object) -> dict[Rule, str]:
    """Our own sentence for the formula of each of a user's rules, to be shown beside their text."""
    if not (theory := getattr(wording, "theory", None)):
        return {}
    sentences = map(domain_words(theory.domain).sentence, theory.formulas)
    return dict(zip(theory.rules, sentences, strict=True))


def words_from_data(data: Mapping[str, Any]) -> Words:
    """The inverse of `to_data`. Data of another form raises a LookupError or a TypeError."""
    if "pack" in data:
        phrasings: dict[str, dict[Formula, str]] = {name: {} for name in data["phrasings"]}
        for name, table in phrasings.items():
            for symbol, (positive, negative) in data["phrasings"][name].items():
                atom = Formula(ATOM, symbol)
                table |= {atom: positive, negated(atom): negative}
        frames = [
            Frame(tuple(texts), tuple(Slot(**slot) for slot in slots))
            for texts, slots in data.get("frames", ())
        ]
        frames = frames or _frames(data["pack"], data["longest"])
        joints = tuple((key, text) for key, text in data["joints"])
        return PackWords(data["pack"], phrasings, frames, joints)
    if "kind" in data:
        words = tuple(Word(name, sort, tuple(forms)) for name, sort, forms in data["words"])
        articles = tuple((word, article) for word, article in data["articles"])
        plurals = tuple((one, many) for one, many in data.get("plurals", ()))
        return domain_words(Domain("", False, data["kind"], words, articles, {}, plurals))
    if data and data["domain"] not in BUILT_IN_DOMAINS:  # Another name would be opened as a file.
        raise KeyError(data["domain"])
    return domain_words(load_domain(data["domain"])) if data else Words()


@functools.cache
def _frames(pack: str, longest: int) -> list[Frame]:
    if pack not in BUILT_IN_PACKS:  # Another name would be opened as a folder.
        raise KeyError(pack)
    return list(load_wording(pack, None, 1, longest).frames)
