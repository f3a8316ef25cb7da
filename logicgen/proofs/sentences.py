"""Reading a dataset's own sentences in a step, and the shorter ones that people make of them."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..logic.formulas.tree import ATOM, Formula, negated
from ..problem import Problem
from ..wording.formulas.domain import PRONOUNS, VARIABLE, Domain
from ..wording.formulas.sentence_parser import SentenceParser
from ..wording.frames import Frame
from ..words import DomainWords, PackWords
from .statements import Reader, spelling

# A letter with up to two digits, as in "w1 obeys c", and the word after it.
_NEW_NAME = re.compile(r"(?<![^ (])([a-z]\d{0,2})(?![^ ),:])(?= ?([^ ),:]*))")
# The grammar takes x with any digits for a name, so these can stand in for other words.
_SUBJECT, _OBJECT, _NAME = "x997", "x998", "x999"
_DETERMINER = "(some|an?|any|at least one|every|each|no)"
# "Ann is Bo", "c is different from w1", or "c and Bo are not the same person".
_IDENTITIES = (
    r"\b({name}) is (not )?(?:(?:(different|distinct) from|(?:identical|equal) to"
    r"|the same(?: {kind})? as) )?({name})\b",
    r"\b({name}) and (?=(?:{name}) are (not )?(different|distinct)?)({name}) are (?:not )?"
    r"(?:(?:different|distinct)(?: {kinds})?|(?:one and )?the same(?: {kind})?)\b",
)


def reader_for(problem: Problem) -> Reader:
    """A reader that knows the problem's words."""
    if isinstance(problem.words, DomainWords):
        return DomainReader(problem, problem.words.domain)
    if isinstance(problem.words, PackWords):
        return ClauseReader(problem, problem.words)
    return Reader(problem)


def letters(problem: Problem) -> dict[Formula, str]:
    """The short names that the prompt gives the literals of clauses: A1, ¬A1, A2 and so on."""
    names = sorted((name for name, _ in problem.symbols), key=lambda name: (len(name), name))
    atoms = {Formula(ATOM, name): f"A{place}" for place, name in enumerate(names, 1)}
    return atoms | {negated(atom): f"¬{letter}" for atom, letter in atoms.items()}


class DomainReader(Reader):
    """Reads the English of formulas. A letter such as c or w1 names a new individual."""

    def __init__(self, problem: Problem, domain: Domain) -> None:
        super().__init__(problem)
        self._kind = domain.kind.lower()
        self._parser, self._names, self._letters, self._nouns = _lexicon(domain)
        self._kinds = domain.kinds.lower()
        # The parser knows only explicit wording, but the problem's own sentences may be plain.
        sentences = (*problem.premise_sentences, problem.hypothesis_sentence)
        self._quotes = dict(zip(map(spelling, sentences), problem.formulas, strict=True))

    def _compound(self, text: str) -> str:
        """Identities come first, since the "and" of "Ann and Bo are different" joins no claims."""

        def in_symbols(found: re.Match[str]) -> str:
            first, second = (self._names.get(name, name) for name in found.group(1, 4))
            return f"{first} {'=' if bool(found[2]) == bool(found[3]) else '≠'} {second}"

        named = (re.escape(name) for name in self._names if name in text)
        name = "|".join([*sorted(named, key=len, reverse=True), r"[a-z]\d{1,2}|[b-z]"])
        for pattern in _IDENTITIES if self.problem.needs_search else ():
            kind, kinds = re.escape(self._kind), re.escape(self._kinds)
            text = re.sub(pattern.format(name=name, kind=kind, kinds=kinds), in_symbols, text)
        return super()._compound(text)

    def _sentence(self, text: str) -> str | None:
        if formula := self._quotes.get(text) or self._parsed(text):
            return str(formula)
        text = re.sub(r"\b(some|any|every|no) ?(?:one|body|thing)\b", rf"\1 {self._kind}", text)
        text = re.sub(r"\bindividual\b", self._kind, text)
        text = re.sub(r"^all ([\w -]{1,100}?)s are ", r"every \1 is ", text)
        text = re.sub(r"\ball ([\w -]{1,100})s$", r"every \1", text)
        if " not " not in text:  # The grammar has "obeys at least one animal", also inside rules.
            text = re.sub(rf"(?<! is) (?:some|an?)(?= {self._kind}\b)", " at least one", text)
        if formula := self._about_one(text):
            return formula
        if found := re.fullmatch(rf"there (?:is|exists) {_DETERMINER} (.*)", text):
            return self._quantified(found[1], found[2], _SUBJECT, "")
        if found := re.fullmatch(rf"{_DETERMINER} (.{{1,300}})", text):  # "a swimmer obeys c"
            for space in list(re.finditer(" ", found[2]))[:4]:
                said = self._about_one(_SUBJECT + found[2][space.start() :])
                noun = found[2][: space.start()]
                if formula := said and self._quantified(found[1], noun, _SUBJECT, said):
                    return formula
        return None

    def _about_one(self, text: str) -> str | None:
        """A sentence of the grammar, or one such as "c is a tall baker" or "c obeys no baker"."""
        if formula := self._parsed(text) or " ∧ ".join(self._described(text) or ()):
            return formula
        found = re.fullmatch(rf"(.{{1,200}}?) {_DETERMINER} (.*)", text)
        said = found and self._parsed(f"{found[1]} {_OBJECT}")
        if not found or not said or re.search("[∧∨⊕→↔∀∃]", said):
            return None
        # "Does not obey a baker" denies that there is one. "Some" stays outside the "not".
        is_denied = "¬" in said and found[2] != "some"
        determiner = "some" if found[2] == "any" and is_denied else found[2]
        whole = self._quantified(determiner, found[3], _OBJECT, "¬" * is_denied + said)
        return whole and "¬" * is_denied + whole

    def _quantified(self, determiner: str, noun: str, variable: str, said: str) -> str | None:
        """That something is said of some, every or no individual that the noun phrase fits."""
        facts = self._described(f"{variable} is a {noun}")
        if facts is None or not (facts or said):
            return None
        last = [f"({said})"] if said else []
        if determiner in ("every", "each", "any"):
            return f"∀{variable} ({' → '.join([*facts, *last])})"
        return f"{'¬' * (determiner == 'no')}∃{variable} ({' ∧ '.join([*facts, *last])})"

    def _described(self, text: str) -> list[str] | None:
        """The facts in "w1 is a tall baker who sings". Being of the domain's kind is no fact."""
        found = re.fullmatch(r"(\w+) is an? (.{1,200}?)(?: (?:who|that|which) (.{1,200}))?", text)
        if not found or not self._is_name(name := found[1]):
            return None
        adjective, _, noun = found[2].partition(" ")
        for facts in ([f"is a {found[2]}"], [f"is {adjective}", f"is a {noun}"]):
            said = (each for each in [*facts, found[3]] if each and each != f"is a {self._kind}")
            parts = [self._parsed(f"{name} {each}") for each in said]
            if all(parts):
                return [f"({part})" for part in parts]
        return None

    def _is_name(self, word: str) -> bool:
        return word in self._names or bool(VARIABLE.fullmatch(word) or _NEW_NAME.fullmatch(word))

    def _parsed(self, text: str) -> str | None:
        """The formula of a sentence of the grammar, in which new names may occur."""
        names: dict[str, str] = {}

        def stand_in(found: re.Match[str]) -> str:
            is_article = found[1] == "a" and found[2] in self._nouns
            if is_article or found[1] in self._letters or VARIABLE.fullmatch(found[1]):
                return found[1]
            return names.setdefault(found[1], f"{_NAME}{len(names)}")

        try:
            formula = self._parser.parse(_NEW_NAME.sub(stand_in, text))
        except ValueError:
            return None
        meant = {variable: name for name, variable in names.items()}
        return re.sub(rf"\b{_NAME}\d+", lambda found: meant.get(found[0], found[0]), formula)

    def _completed(self, parts: list[str]) -> Iterator[str]:
        subject = ""
        for part in parts:
            bare = re.sub("^(?:he|she|it) ", "", part)
            wholes = (f"{subject} {verb}{bare}" for verb in ("", "is ") if subject and bare)
            yield (part := next(filter(self._about_one, wholes), part))
            if self._is_name(first := part.partition(" ")[0]):
                subject = first


@functools.lru_cache(maxsize=16)
def _lexicon(domain: Domain) -> tuple[SentenceParser, dict[str, str], set[str], set[str]]:
    """A parser, the names, the letters that are words, and the words that "a" can precede."""
    words = [word._replace(forms=tuple(map(spelling, word.forms))) for word in domain.words]
    words, kind = [word for word in words if all(word.forms)], domain.kind.lower()
    phrases = " ".join([kind, *(form for word in words for form in word.forms)])
    nouns = [kind, *(word.forms[0] for word in words if word.sort in ("noun", "adjective"))]
    nouns += ["tautology", "contradiction"]
    return (
        SentenceParser(replace(domain, words=tuple(words))),
        {word.forms[0]: word.name for word in words if word.sort in PRONOUNS},
        {found[1] for found in _NEW_NAME.finditer(phrases)} - {"a"},
        {noun.split()[0] for noun in nouns} | set(re.findall(r"\ban? ([^ ]+)", phrases)),
    )


class ClauseReader(Reader):
    """Reads the phrases of clauses, such as "Alice is tall", their letters and their frames."""

    def __init__(self, problem: Problem, words: PackWords) -> None:
        super().__init__(problem)
        short = letters(problem)
        tables = (*words.phrasings.values(), short)
        phrases = [(spelling(table[each]), f" {each} ") for table in tables for each in short]
        # If all phrases have one subject, a step may leave it out: "Alice is tall or honest".
        parts = [(*text.partition(" is ")[::2], each) for text, each in phrases if " is " in text]
        if len({subject for subject, _, _ in parts}) == 1:
            openings = ("", "is ", "he is ", "she is ")
            phrases += [(start + rest, each) for _, rest, each in parts for start in openings]
        self._literals = dict(reversed(phrases))  # Of two literals with one phrase, the first wins.
        longest_first = sorted(filter(None, self._literals), key=len, reverse=True)
        self._phrase = rf"(?<![a-z0-9_])(?:{'|'.join(map(re.escape, longest_first))})(?![a-z0-9_])"
        self._negations = _negations(tuple(words.frames))

    def _shortened(self, text: str) -> str:
        """The text with each phrase as its literal: "Alice is tall or busy" is "p1 or p2"."""
        text = re.sub(r"\bmust (not )?be\b", lambda found: "is not" if found[1] else "is", text)
        text = re.sub(r"\b(\w+ is) (n?either|both) ", r"\2 \1 ", text)
        text = re.sub(self._phrase, lambda found: self._literals[found[0]], text)
        text = " ".join(text.split()).replace(" ,", ",")
        return re.sub(r"(¬?\bp\d+) \( \1 \)", r"\1", text)  # As in "Alice is tall (A1)".

    def _sentence(self, text: str) -> str | None:
        pieces = re.split(r"(¬?\bp\d+\b)", text)
        signs = self._negations.get("\0".join(pieces[::2]).replace(" ", ""))
        if signs is None or len(signs) != len(pieces) // 2:
            return None
        return " ∨ ".join("¬" * sign + each for sign, each in zip(signs, pieces[1::2], strict=True))


@functools.lru_cache(maxsize=16)
def _negations(frames: tuple[Frame, ...]) -> dict[str, Sequence[bool]]:
    """Which slots show their literal negated, by a frame's text without spaces. \\0 is a slot."""
    return {spelling("\0".join(f.texts)).replace(" ", ""): f.negations for f in reversed(frames)}
