"""The sentences of an explanation, filled with a problem's words."""

import functools
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..logic.formulas.instances import Situation
from ..logic.formulas.tree import NOT, Formula, counting, equal, is_literal, negated
from ..wording.explanation_sentences import ENGLISH, PLACEHOLDER, gaps_in
from ..wording.frames import capitalize
from ..words import Words
from .lines import Naming

INDENT = "  "
# A pack never needs these, since they are said only of first-order formulas.
_OF_FORMULAS = {
    "would": "Since {known}, premise {number} would show that {literal} if {needs}.",
    "would_alone": "Premise {number} would show that {literal} if {needs}.",
    "dead_end": "Nothing at hand shows that {literal}.",
    "by_logic": "Since {known}, it follows that {conclusion}.",
    "by_logic_alone": "Logic alone shows that {conclusion}.",
    "source_logic": " (by logic alone)",
}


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
    for key, sentence in (ENGLISH | _OF_FORMULAS | dict(own)).items():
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

    def say(
        self, key: str, notes: Mapping[Formula, str] = {}, **values: Sequence[Formula] | str | int
    ) -> str:
        """The sentence of this key. `notes` has words to put after some of the formulas."""
        text, placeholders = self._script[key]
        for name, phrasing, is_capitalized, after in placeholders:
            value = values[name]
            if isinstance(value, (str, int)):
                text += f"{value}{after}"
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
        texts = []
        for formula in formulas:
            text = self._words.phrase(formula, phrasing) if phrasing else self._words.say(formula)
            if not is_literal(formula) and (formulas[1:] or re.search("[,:]", text)):
                text = f"({text})"
            texts.append(text + notes.get(formula, "") if notes else text)
        return self.join(texts, connective)

    def join(self, texts: Sequence[str], connective: str = "and") -> str:
        """As in "a, b and c", or "a or b or c"."""
        if connective == "and" and len(texts) > 2:
            texts = [self._script["comma"][0].join(texts[:-1]), texts[-1]]
        return self._script[connective][0].join(texts)

    def naming(self, witness: Naming) -> str:
        """The sentence that brings in witnesses, once their claim has been stated if it holds."""
        name, kind = self._names(witness.names), self._words.kind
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

    def taking(self, individual: str) -> str:
        """The sentence that brings in an arbitrary individual."""
        kind = self._words.kind
        return f"Take any {kind}, and call that {kind} {self._words.name(individual)}."

    def situation(self, opening: str, now: Situation, earlier: Situation | None) -> Iterator[str]:
        """A situation with individuals, in full or as a change to an `earlier` one."""
        if earlier is None:
            what = "only this" if now.atoms else "nothing"
            which = f"a situation with just {self._names(now.individuals)}, in which {what} holds"
        else:
            gone = [name for name in earlier.individuals if name not in now.individuals]
            new = [name for name in now.individuals if name not in earlier.individuals]
            parts = ["the earlier situation"]
            parts += [f"leave out {self._names(gone)}"] if gone else []
            parts += [f"add {self._names(new)}"] if new else []
            parts += ["change only this"] if changes(now, earlier) else []
            which = ", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        yield f"{opening} {which}."
        subjects: dict[str, list[Formula]] = {name: [] for name in ("", *now.individuals)}
        for literal in changes(now, earlier):
            subjects[next(iter((literal.parts or [literal])[0].terms), "")].append(literal)
        yield from (INDENT + self._facts(name, own) for name, own in subjects.items() if own)

    def identities(self, world: Situation) -> Iterator[str]:
        """Who is who in a situation."""
        names, kind = world.individuals, self._words.kind
        groups = dict.fromkeys(tuple(b for b in names if world.holds(equal(a, b))) for a in names)
        for same in (group for group in groups if group[1:]):
            yield f"{INDENT}{self._names(same)} are one and the same {kind}."
        if len(groups) > 1:
            other = "other " * (len(groups) < len(names))
            yield f"{INDENT}No {other}two of these names stand for the same {kind}."

    def _names(self, individuals: Iterable[str]) -> str:
        return self.join(list(map(self._words.name, individuals)))

    def _facts(self, individual: str, literals: Sequence[Formula]) -> str:
        """As in "Ann is tall and a baker. Ann sings and does not mentor Bob." """
        name, said = self._words.name(individual), list(map(self._words.say, literals))
        if not (individual and all(each.startswith(f"{name} ") for each in said)):
            return f"It holds that {self.join(said)}."
        said = [each.removeprefix(f"{name} ") for each in said]
        states = [each for each in said if each.startswith("is ") and each[3:7] != "not "]
        # Short ones come first, so that nothing seems to hang on a long one's last word.
        what = sorted((each.removeprefix("is ") for each in states), key=lambda w: w.count(" "))
        rest = [each for each in said if each not in states]
        sentences = [f"{name} is {self.join(what)}."] if what else []
        return " ".join([*sentences, f"{name} {self.join(rest)}."] if rest else sentences)


def changes(now: Situation, earlier: Situation | None) -> list[Formula]:
    """The atoms that have become true, and the negations of those that no longer are."""
    before = earlier.atoms if earlier else frozenset()
    lost = (atom for atom in before - now.atoms if set(atom.terms) <= set(now.individuals))
    return [*sorted(now.atoms - before), *map(negated, sorted(lost))]
