"""A theory: a user's own rules, each as their text and as a formula, in the words of a domain."""

import functools
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from ...decoding import decode
from ...errors import UsageError, unknown
from ...files import TEMPLATES, StrPath
from ...logic.formulas.syntax import check_problem, parse_formula, parse_typed
from ...logic.formulas.tree import INDIVIDUAL, Formula, renamed, shape_of
from ...logic.formulas.worlds import Worlds
from ...logic.scenarios import Hasher
from .domain import PRONOUNS, Domain, from_file, is_bare_name, make_domain, symbol_for

BUILT_IN_THEORIES = ("handbook",)
MOST_RULES, _MOST_FAULTS, _MOST_LISTED = 4_000, 20, 10
# Control characters other than a tab and a line break, which a terminal would act on.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ROLES = {INDIVIDUAL: "a name", 0: "a statement", 1: "a property", 2: "a relation"}
_LISTED_UNDER = {
    INDIVIDUAL: "[names]",
    0: "statements",
    1: "adjectives, descriptions, nouns or verbs",
    2: "relations",
}


@dataclass(frozen=True)
class Rule:
    name: str
    text: str
    formula: str
    remarks: tuple[str, ...] = ()
    """What the checks of the theory found, each as it follows the rule's name in a sentence."""
    is_redundant: bool = False


class _WrittenRule(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=20_000)]
    formula: str | None = None
    name: Annotated[str, Meta(max_length=100)] | int | None = None


class _Stored(Struct):
    rules: Annotated[tuple[Rule, ...], Meta(min_length=1, max_length=MOST_RULES)]
    sorts: dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Theory:
    domain: Domain
    rules: tuple[Rule, ...] = field(repr=False)
    sorts: Mapping[str, Sequence[str]]
    """The names that are kept for the individuals of some nouns, as formulas spell both."""

    def __hash__(self) -> int:
        return hash((self.domain, len(self.rules)))

    @functools.cached_property
    def places(self) -> dict[tuple[str, str], int]:
        """The place of each rule, by its text and its formula."""
        return {(rule.text, rule.formula): place for place, rule in enumerate(self.rules)}

    @functools.cached_property
    def formulas(self) -> tuple[Formula, ...]:
        return tuple(parse_formula(rule.formula, f"The rule {rule.name!r}") for rule in self.rules)

    @functools.cached_property
    def worlds(self) -> Worlds:
        return _worlds_of(self.formulas)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the theory with each task, and keeps one copy with all that it caches."""
        return _shared, (self.domain, self.rules, tuple(self.sorts.items()))

    @functools.cached_property
    def free_names(self) -> list[str]:
        """The names that no rule mentions. Swapping two of them changes no verdict."""
        taken = {symbol for formula in self.formulas for symbol in shape_of(formula)[1]}
        names = (word.name for word in self.domain.words if word.arity == INDIVIDUAL)
        return [name for name in dict.fromkeys(names) if (name, INDIVIDUAL) not in taken]

    @functools.cached_property
    def hasher(self) -> Hasher:
        names = [word.name for word in self.domain.words if word.arity == INDIVIDUAL]
        return Hasher([rule.formula for rule in self.rules], self.free_names, [*names, *self.sorts])

    def states(self, sentence: str, formula: Formula) -> bool:
        """Whether a row's sentence and formula are those of one of the rules."""
        return (sentence, str(formula)) in self.places

    def listed(self, places: Sequence[int]) -> str:
        """The names of these rules for a message, or of the first few."""
        names = [repr(self.rules[place].name) for place in places[:_MOST_LISTED]]
        return ", ".join(
            names + [f"{len(places) - len(names):,} more"] * (len(places) > len(names))
        )

    def to_json(self) -> dict[str, Any]:
        return {"rules": list(map(asdict, self.rules)), "sorts": self.sorts}

    @classmethod
    def from_json(cls, data: Any, domain: Domain) -> "Theory":
        """The inverse of `to_json`, for data that anyone may have written."""
        stored = decode(_Stored, data, "theory")
        theory = cls(domain, stored.rules, stored.sorts)
        places = [f"The rule {rule.name!r}" for rule in theory.rules]
        check_problem(theory.formulas, places, list(_wordless(theory.formulas, places, domain)))
        return theory


_worlds_of = functools.lru_cache(maxsize=2)(Worlds)


@functools.lru_cache(maxsize=2)
def _shared(domain: Domain, rules: tuple[Rule, ...], sorts: Any) -> Theory:
    return Theory(domain, rules, dict(sorts))


def load_theory(source: StrPath) -> Theory:
    """The built-in example, or the theory in a TOML file. One error lists the faulty rules."""
    path = Path(source)
    if source in BUILT_IN_THEORIES:
        path = TEMPLATES / "theories" / f"{source}.toml"
        logging.getLogger("logicgen").info("To write your own theory, copy %s.", path)
    elif is_bare_name(source):
        raise unknown("theory", str(source), [*BUILT_IN_THEORIES, "FILE.toml"])
    return from_file(path, make_theory)


def make_theory(name: str, data: Mapping[str, Any]) -> Theory:
    """Check the data of a theory's TOML file, and make the theory."""
    words = {key: value for key, value in data.items() if key != "rules"}
    written = _written_rules(data.get("rules"), words)
    names = decode(dict[str, list[str]], words.get("names", {}), "names")
    sorts = {noun: own for noun, own in names.items() if noun not in PRONOUNS}
    words["names"] = {pronoun: own for pronoun, own in names.items() if pronoun in PRONOUNS}
    words["names"]["named"] = [each for own in sorts.values() for each in own]
    nouns = decode(list[str], words.get("nouns", []), "nouns")
    for stray in (noun for noun in sorts if noun not in nouns):
        raise UsageError(
            f"{stray!r} under [names] is not she, he, it or one of the nouns. If it is a list of "
            "words, move it to the top of the file, above the first heading in square brackets."
        )
    domain = make_domain(name, words, built_in=False)
    labels = [f"rule {n}" if r.name is None else str(r.name) for n, r in enumerate(written, 1)]
    for label, count in Counter(labels).items():
        if count > 1 or not (label.strip() and label.isprintable()):
            raise UsageError(f"Give each rule a name of its own, on one line. {label!r} is not.")
    formulas = map(str, _formulas(written, labels, domain))
    rules = tuple(map(Rule, labels, (rule.text for rule in written), formulas))
    first: dict[str, Rule] = {}
    for rule in rules:
        if (other := first.setdefault(rule.text, rule)).formula != rule.formula:
            raise UsageError(
                f"{other.name!r} and {rule.name!r} have the same text but other formulas. Make "
                "them one rule, and join the formulas with ∧."
            )
    return Theory(domain, rules, {symbol_for(n): tuple(map(symbol_for, sorts[n])) for n in sorts})


def _written_rules(listed: object, words: Mapping[str, Any]) -> list[_WrittenRule]:
    if not (isinstance(listed, list) and listed):
        hint = "".join(f" Is {key!r} misspelt?" for key in get_close_matches("rules", words, 1))
        raise UsageError(
            f'It has no rules.{hint} Write each as a line [[rules]], and then text = "…".'
        )
    if len(listed) > MOST_RULES:
        raise UsageError(
            f"It has {len(listed):,} rules, and the limit is {MOST_RULES:,}. Split it."
        )
    rules = []
    for number, entry in enumerate(listed, 1):
        try:
            rules.append(decode(_WrittenRule, entry))
        except UsageError as error:
            raise UsageError(
                f"In rule {number}: {error} Each [[rules]] has a text, and may have a formula and "
                "a name. Lists of words go at the top of the file."
            ) from None
        if not rules[-1].text.strip() or _CONTROL.search(rules[-1].text):
            raise UsageError(
                f"The text of rule {number} is empty, or holds a control character. Retype it, in "
                "'single quotes' if it has a backslash."
            )
    return rules


def _formulas(rules: Sequence[_WrittenRule], names: Sequence[str], domain: Domain) -> list[Formula]:
    """Each rule's formula: the one that is given, or else the one that its text is read as."""
    from .reading import Reader  # A stored theory needs none of its grammars.

    reader, known = functools.cache(lambda: Reader(domain)), {word.name for word in domain.words}
    formulas, faults = {}, list[str]()
    for number, (rule, name) in enumerate(zip(rules, names, strict=True), 1):
        if len(faults) == _MOST_FAULTS:
            faults.append(f"Rule {number} and those after it were not read.")
            break
        place = f"Rule {number}" + f" ({name})" * (rule.name is not None)
        try:
            if rule.formula is None:
                formulas[place] = reader().read(" ".join(rule.text.split()), may_ask=False)
            else:  # Full-time(x) can only mean full_time(x).
                formulas[place] = renamed(
                    parse_typed(rule.formula),
                    lambda s: symbol_for(s.name) if symbol_for(s.name) in known else s.name,
                )
        except ValueError as error:
            if rule.formula is not None:
                faults.append(f"{place} has a formula that {error}")
            else:
                cause = str(error).rstrip(".")
                faults.append(f"{place} has no formula, and its text cannot be read: {cause}.")
                faults[-1] += ' Or keep the text, and add formula = "…".'
    faults += _wordless(list(formulas.values()), list(formulas), domain)
    return check_problem(list(formulas.values()), list(formulas), faults)


def _wordless(formulas: Sequence[Formula], places: Sequence[str], domain: Domain) -> Iterator[str]:
    """A message for the first use of each symbol that the domain cannot say."""
    arities, seen = {word.name: word.arity for word in domain.words}, set()
    for formula, place in zip(formulas, places, strict=True):
        for name, arity in shape_of(formula)[1]:
            if arities.get(name) == arity or (name, arity) in seen:
                continue
            seen.add((name, arity))
            if arity not in _ROLES:
                yield f"{place} gives {name} {arity} arguments. There are words for at most 2."
            elif name in arities:
                yield f"{place} uses {name} as {_ROLES[arity]}, but it is {_ROLES[arities[name]]}."
            else:
                # A search for each of thousands of strangers would take minutes.
                near = get_close_matches(name, arities, 1) if len(seen) < _MOST_FAULTS else ()
                guess = "".join(f" Did you mean {each}?" for each in near)
                yield (
                    f"{place} uses {name}, which has no words.{guess} If it is new, list "
                    f"{name.replace('_', ' ')!r} under {_LISTED_UNDER[arity]}."
                )
