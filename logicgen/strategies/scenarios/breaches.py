"""The ways to break each rule, and the arguments that come of joining them.

A breach of "every intern is supervised" is {intern(a), ¬supervised(a)}: claims that cannot all be
true. So all but one of them prove the negation of the last. Two breaches that hold opposite claims
resolve into one that takes both rules, and so on for longer arguments.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...logic.formulas import tree
from ...logic.formulas.instances import put
from ...logic.formulas.tree import AND, ATOM, EQUALS, IF, IFF, INDIVIDUAL, NOT, OR, XOR, Formula
from ...logic.formulas.worlds import bounds_of
from ...rng import Random

UNKNOWN = "?"
"""The start of the name of an individual who may be anyone."""
MOST_APART = 5
"""The most names that one sentence says are different."""
_MOST_WAYS, _LARGEST_CLAIM = 32, 16
_FORWARD = 6
"""How much likelier it is to use a rule from its conditions to its conclusion than backwards."""


class Claim(NamedTuple):
    """An atom, or a quantified part of a rule, said to be true or false of some individuals."""

    true: bool
    form: Formula
    """It has the slots {0}, {1}, … for the terms."""
    terms: tuple[str, ...]

    @property
    def atom(self) -> tuple[Formula, tuple[str, ...]]:
        """What it shares with its denial."""
        return self.form, self.terms

    @property
    def denial(self) -> "Claim":
        return Claim(not self.true, self.form, self.terms)

    def about(self, names: Mapping[str, str]) -> "Claim":
        return Claim(self.true, self.form, tuple(map(names.get, self.terms, self.terms)))


Breach = tuple[Claim, ...]
"""Its last claim denies the rule's conclusion. The first ones say which individuals differ."""


@functools.lru_cache(maxsize=1 << 14)
def formula_of(claim: Claim) -> Formula:
    formula = put(claim.form, {f"{{{slot}}}": term for slot, term in enumerate(claim.terms)})
    if claim.true:
        return formula
    if count := tree.counting(formula):  # "At most two" reads better than "not at least three".
        return formula._replace(operator=f"{tree.AT_MOST}{count[1] - 1}")
    return tree.negated(formula)


def _claim(formula: Formula, true: bool) -> Claim:
    terms: list[str] = []

    def slot(symbol: tree.Symbol) -> str:
        terms.extend([symbol.name] * (symbol.arity == INDIVIDUAL))
        return f"{{{len(terms) - 1}}}" if symbol.arity == INDIVIDUAL else symbol.name

    return Claim(true, tree.with_usual_variables(tree.renamed(formula, slot)), tuple(terms))


def _all_of(choices: Iterable[Sequence[Breach]]) -> list[Breach]:
    ways = itertools.islice(itertools.product(*choices), _MOST_WAYS)
    return [tuple(itertools.chain(*way)) for way in ways]


def _ways(formula: Formula, true: bool, unknowns: Iterator[str], depth: int = 0) -> list[Breach]:
    """Sets of claims that each give the formula this value. `depth` counts ↔, ⊕ and counts."""
    operator, name, _, parts = formula
    if operator == ATOM:
        return [(_claim(formula, true),)]
    if operator == NOT:
        return _ways(parts[0], not true, unknowns, depth)
    if depth > 3:  # Each level would multiply the work.
        return []
    if operator in (IFF, XOR):
        same = true == (operator == IFF)
        halves = (zip(parts, (sign, sign == same), strict=True) for sign in (True, False))
        found = [_all_of(_ways(*each, unknowns, depth + 1) for each in half) for half in halves]
        return found[0] + found[1]
    if operator in (AND, OR, IF):
        signed = zip(parts, tree.part_signs(formula, true), strict=True)
        found = [_ways(part, sign, unknowns, depth) for part, sign in signed]
        return _all_of(found) if true == (operator == AND) else list(itertools.chain(*found))
    found = []
    for stated, number, value in bounds_of(formula, true):
        ways = []
        if stated and number <= MOST_APART:
            names = list(itertools.islice(unknowns, number))
            apart = tuple(
                _claim(tree.equal(*two), False) for two in itertools.combinations(names, 2)
            )
            examples = (tree.instance(formula, each) for each in names)
            inner = depth + (number > 1)
            ways = _all_of([[apart], *(_ways(each, value, unknowns, inner) for each in examples)])
        # No list of facts can say that there are no more, so the claim may also be made whole.
        kind = f"{tree.AT_LEAST}{number}" if number > 1 else tree.SOME if value else tree.ALL
        whole = _claim(Formula(kind, name, (), parts), stated == value)
        is_small = sum(1 for _ in tree.subformulas(formula)) <= _LARGEST_CLAIM
        is_personal = any(term[0] == UNKNOWN for term in whole.terms)
        if number and is_small and (not ways or (is_personal and number == 1 and value)):
            ways.append((whole,))
        found.append(ways)
    return _all_of(found) if true else list(itertools.chain(*found))


def _tidied(claims: Iterable[Claim]) -> Breach | None:
    """The claims with no repeat, and with one name for those said to be equal. None if absurd."""
    claims = list(dict.fromkeys(claims))
    for same in (claim for claim in claims if claim.true and claim.form.name == EQUALS):
        one, other = sorted(same.terms, key=lambda term: term[0] != UNKNOWN)
        if one != other and one[0] != UNKNOWN:
            return None
        return _tidied(claim.about({one: other}) for claim in claims if claim != same)
    apart = [claim for claim in claims if claim.form.name == EQUALS]
    if any(len(set(claim.terms)) == 1 for claim in apart) or {c.denial for c in claims} & {*claims}:
        return None
    return (*apart, *(claim for claim in claims if claim.form.name != EQUALS))


class Argument(NamedTuple):
    rules: tuple[int, ...]
    facts: Breach
    conclusion: Claim

    def about(self, names: Mapping[str, str]) -> "Argument":
        facts = tuple(fact.about(names) for fact in self.facts)
        return Argument(self.rules, facts, self.conclusion.about(names))

    def numbered(self) -> "Argument":
        """With the unknowns numbered from 0, so that two draws of one argument are equal."""
        terms = (term for claim in (self.conclusion, *self.facts) for term in claim.terms)
        unknowns = dict.fromkeys(term for term in terms if term[0] == UNKNOWN)
        return self.about({term: f"{UNKNOWN}{number}" for number, term in enumerate(unknowns)})


class Breaches:
    """The breaches of each rule of a theory."""

    def __init__(self, rules: Sequence[Formula]) -> None:
        self.of_rule: list[list[Breach]] = []
        self._holding = defaultdict[tuple[bool, Formula], list[tuple[int, Breach, Claim]]](list)
        for number, rule in enumerate(rules):
            ways = _ways(rule, False, (f"{UNKNOWN}{n}" for n in itertools.count()))
            found = dict.fromkeys(filter(None, map(_tidied, ways)))
            self.of_rule.append([each for each in found if each[-1].form.name != EQUALS])
            for breach in self.of_rule[-1]:
                for claim in (claim for claim in breach if claim.form.name != EQUALS):
                    self._holding[claim[:2]].append((number, breach, claim))

    def using(self, rng: Random, rule: int, length: int) -> Argument | None:
        """A random argument by so many rules, this one among them."""
        breach = rng.choice(self.of_rule[rule])
        if not (grown := self._grown(rng, Argument((rule,), breach, breach[-1].denial), length)):
            return None
        rules, claims, conclusion = grown
        if not rng.below(_FORWARD):
            conclusion = rng.choice([each for each in claims if each.form.name != EQUALS]).denial
        return Argument(rules, tuple(c for c in claims if c != conclusion.denial), conclusion)

    def proving(self, rng: Random, conclusion: Claim, length: int) -> Argument | None:
        """A random argument by so many rules for this conclusion."""
        return self._grown(rng, Argument((), (conclusion,), conclusion), length)

    def _grown(self, rng: Random, start: Argument, length: int) -> Argument | None:
        """Replace claims by what proves them. If one denies the conclusion, that moves on too."""
        rules, claims, conclusion = start
        while len(rules) < length:
            steps = [
                (claim, number, breach, opposite)
                for claim in claims
                for number, breach, opposite in self._some_against(rng, claim)
                if number not in rules
                for is_forward in [(claim == conclusion.denial) != (opposite == breach[-1])]
                for _ in range(_FORWARD if is_forward else 1)
            ]
            if not steps:
                return None
            claim, number, breach, opposite = rng.choice(steps)
            fresh = f"{UNKNOWN}{rng.below(2**32)}."
            names = {t: fresh + t for each in breach for t in each.terms if t[0] == UNKNOWN}
            names |= {a: b for a, b in zip(opposite.terms, claim.terms, strict=True) if a in names}
            more = [each.about(names) for each in breach if each != opposite]
            resolved = _tidied([*(each for each in claims if each != claim), *more])
            if resolved is None or opposite.about(names) != claim.denial:
                return None
            if claim == conclusion.denial:
                if not resolved or resolved[-1].form.name == EQUALS:
                    return None
                conclusion = resolved[-1].denial
            rules, claims = (*rules, number), resolved
        return Argument(rules, claims, conclusion)

    def _some_against(self, rng: Random, claim: Claim) -> Sequence[tuple[int, Breach, Claim]]:
        """A word such as "employee" may be in thousands of rules, and a few are enough."""
        holding = self._holding.get((not claim.true, claim.form), ())
        return holding if len(holding) <= 6 else rng.sample(holding, 6)
