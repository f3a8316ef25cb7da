"""Drawing one trio: arguments for and against a hypothesis, each with one fact that can be undone.

All members have the same facts but for two. A fact is undone by negating it, or by saying it of
someone else, so every member uses the same predicates.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ...logic.formulas import tree
from ...logic.formulas.instances import symbols_in
from ...logic.formulas.tree import ATOM, EQUALS, Formula
from ...logic.formulas.worlds import Inquiry
from ...logic.scenarios import Scenario
from ...rng import Random
from ...wording.formulas.theory import Theory
from .breaches import MOST_APART, UNKNOWN, Argument, Breaches, Claim, formula_of
from .sorts import sorts_of_places

_ATTEMPTS = {"same": 16, "opposite": 10, "any": 6}
"""For each way to give the members their hypotheses, best first, how often it is tried."""
_TRIES_FOR_A_POOL, _TRIES_FOR_A_MEMBER = 60, 8

Member = tuple[tuple[Claim, ...], Claim]
"""The two facts that vary, and the hypothesis."""


class Drawer:
    """What the draws from one theory share."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.worlds = theory, theory.worlds
        self.breaches, self.sorts = Breaches(theory.formulas), sorts_of_places(theory)
        self.formulas = set(theory.formulas)
        self.predicates = [
            [Formula(ATOM, name, ("{0}", "{1}")[:n]) for name, n in symbols_in([rule]) if n >= 0]
            for rule in theory.formulas
        ]
        self.predicates = [
            [p for p in own if p.name not in theory.sorts] for own in self.predicates
        ]
        self.rules_with = defaultdict[str, list[int]](list)
        for rule, own in enumerate(self.predicates):
            for predicate in own:
                self.rules_with[predicate.name].append(rule)
        self.sort_of = {name: sort for sort, names in theory.sorts.items() for name in names}
        self.nouns = {word.name for word in theory.domain.words if word.sort == "noun"}

    def trio(self, rng: Random, rule: int, tier: int, pool: int, context: int) -> list[Scenario]:
        """The entailed, contradicted and undetermined members, or none. One needs this rule."""
        for asking, attempts in _ATTEMPTS.items():
            for _ in range(attempts if self.breaches.of_rule[rule] else 0):
                if not (one := self.breaches.using(rng, rule, tier)):
                    continue
                if asking == "same":
                    other = self.breaches.proving(rng, one.conclusion.denial, tier)
                    if not other or len({*one.rules, *other.rules}) > context:
                        continue
                if found := _Draft(self, rng, asking).trio(
                    one, other if asking == "same" else one, pool
                ):
                    shown = self._shown(rng, found[-1].needed, context)
                    return [each._replace(shown=shown) for each in found]
        return []

    def near(self, rng: Random, rules: Sequence[int]) -> int:
        """A random rule that shares a predicate with one of these."""
        own = self.predicates[rule := rng.choice(rules)]
        return rng.choice(self.rules_with[rng.choice(own).name]) if own else rule

    def _shown(self, rng: Random, needed: Sequence[int], context: int) -> Sequence[int]:
        """The needed rules among others. Up to half of those are near, and so hard to dismiss."""
        everything = range(len(self.theory.rules))
        if context >= len(everything):
            return everything
        shown = list(needed)
        for _ in range((context - len(needed) + 1) // 2):
            shown.append(self.near(rng, shown))
        return tuple(sorted([*dict.fromkeys(shown + rng.sample(everything, context))][:context]))


drawer_for = functools.lru_cache(maxsize=2)(Drawer)


class _Draft:
    """One attempt at a trio."""

    def __init__(self, drawer: Drawer, rng: Random, asking: str) -> None:
        self._drawer, self._rng, self._asking = drawer, rng, asking
        self._cast: list[str] = []

    def trio(self, one: Argument, other: Argument, pool: int) -> list[Scenario] | None:
        """`other` is `one` again if no argument for the opposite conclusion is to be used."""
        rng, sorts = self._rng, self._drawer.theory.sorts
        names = self._names([one.conclusion, *one.facts, *other.facts])
        if not all(names.values()):
            return None
        one, other = (
            Argument(rules, tuple(fact.about(names) for fact in facts), conclusion.about(names))
            for rules, facts, conclusion in (one, other)
        )
        asked, claims = one.conclusion, list(dict.fromkeys(one.facts + other.facts))
        if {asked, asked.denial} & {*claims} or (
            asked.form.name in sorts and self._asking != "any"
        ):
            return None
        apart = [claim for claim in claims if claim.form.name == EQUALS]
        facts = list({c[1:]: c for c in claims if c.form.name not in (EQUALS, *sorts)}.values())
        # The facts that vary are those on which the arguments disagree, or else one of each.
        varying = [fact for fact in facts if fact.denial in claims]
        for mine, theirs in [(one, other), (other, one)][: 1 + (self._asking == "same")]:
            own = [
                f for f in facts if f in mine.facts and (mine == theirs or f not in theirs.facts)
            ]
            if own and not {f[1:] for f in varying} & {f[1:] for f in mine.facts}:
                varying.append(rng.choice(own))
        if len(varying) > 2 or not (varying or self._asking == "any"):
            return None
        rules = sorted({*one.rules, *other.rules})
        if (idle := self._idle_facts(facts, asked, rules, pool)) is None:
            return None
        varying += idle[: 2 - len(varying)]
        slots = [self._variants(fact, asked) for fact in varying]
        questions = [asked, asked.denial] if self._asking != "same" else [asked]
        if self._asking == "any":
            questions += self._variants(self._idle_fact(rules, asked) or asked, asked)
        sorted_ = (name for name in self._cast if name in self._drawer.sort_of)
        common = [fact for fact in facts + idle if fact not in varying]
        common += [c for c in claims if c.form.name in sorts and not c.true]
        common += (
            Claim(True, Formula(ATOM, self._drawer.sort_of[n], ("{0}",)), (n,)) for n in sorted_
        )
        if (different := _distinctness(apart)) is None or any(
            claim.form.name in sorts and claim not in common for claim in claims
        ):
            return None
        return self._members(one, other, common, different, slots, questions)

    def _names(self, claims: Iterable[Claim]) -> dict[str, str]:
        """A name of the right sort for each unknown individual, or "" if there are too few."""
        sorts: dict[str, str | None] = {}
        for claim in claims:
            for term, sort in zip(claim.terms, self._sorts(claim), strict=True):
                sorts[term] = sorts.get(term) or sort
        self._cast += (term for term in sorts if term[0] != UNKNOWN)
        return {term: self._newcomer(sort) for term, sort in sorts.items() if term[0] == UNKNOWN}

    def _sorts(self, claim: Claim) -> list[str | None]:
        atoms = [part for part in tree.subformulas(claim.form) if part.terms]
        places = {term: (atom.name, n) for atom in atoms for n, term in enumerate(atom.terms)}
        return [self._drawer.sorts.get(places[f"{{{n}}}"]) for n in range(len(claim.terms))]

    def _newcomer(self, sort: str | None) -> str:
        """A name that is not yet in the cast, or "". One that a rule names is a last resort."""
        drawer = self._drawer
        groups = [drawer.theory.free_names, drawer.worlds.named]
        # A rule may say that those whom it names are all there are.
        for names in groups[:: -1 if self._asking == "any" and self._rng.below(2) else 1]:
            if free := [n for n in names if drawer.sort_of.get(n) == sort and n not in self._cast]:
                self._cast.append(self._rng.choice(free))
                return self._cast[-1]
        return ""

    def _someone(self, sort: str | None, but: Sequence[str]) -> str:
        known = [n for n in self._cast if self._drawer.sort_of.get(n) == sort and n not in but]
        return self._rng.choice(known) if known else self._newcomer(sort)

    def _idle_fact(self, rules: Sequence[int], asked: Claim) -> Claim | None:
        """A fact in the words of a nearby rule. Most are about the subject of the question."""
        rng, drawer = self._rng, self._drawer
        rule = drawer.near(rng, rules) if rng.below(4) else rng.below(len(drawer.predicates))
        if not drawer.predicates[rule]:
            return None
        form, terms = rng.choice(drawer.predicates[rule]), list[str]()
        for place in range(len(form.terms)):
            sort = drawer.sorts.get((form.name, place))
            fitting = [t for t in asked.terms if drawer.sort_of.get(t) == sort and t not in terms]
            is_subject = fitting and rng.below(3)
            terms.append(fitting[0] if is_subject else self._someone(sort, [*terms, *fitting]))
        return Claim(rng.below(3) > 0, form, tuple(terms)) if all(terms) else None

    def _idle_facts(
        self, facts: Sequence[Claim], asked: Claim, rules: Sequence[int], pool: int
    ) -> list[Claim] | None:
        """Up to three more facts, with which the scenario falls in this pool."""
        texts, cast = [str(formula_of(fact)) for fact in facts], list(self._cast)
        for _ in range(_TRIES_FOR_A_POOL):
            taken, idle = {claim[1:] for claim in (asked, *facts)}, []
            for _ in range(self._rng.between(1, 3)):
                if (fact := self._idle_fact(rules, asked)) and fact[1:] not in taken:
                    taken.add(fact[1:])
                    idle.append(fact)
            if self._drawer.theory.hasher.pool([*texts, *(f.form.name for f in idle)]) == pool:
                return idle
            self._cast[:] = cast
        return None

    def _variants(self, fact: Claim, asked: Claim) -> list[Claim]:
        """The fact and its negation, said of the same individuals and with one of them changed."""
        variants = [fact]
        if terms := [term for term in fact.terms if term in asked.terms] or fact.terms:
            term = self._rng.choice(terms)
            if other := self._someone(self._drawer.sort_of.get(term), fact.terms):
                variants.append(fact.about({term: other}))
        return variants + [each.denial for each in variants]

    def _members(
        self,
        one: Argument,
        other: Argument,
        common: list[Claim],
        different: list[Formula],
        slots: Sequence[Sequence[Claim]],
        questions: Sequence[Claim],
    ) -> list[Scenario] | None:
        """Fill the slots for each member, so that counts of "not" and of names tell little."""
        rng, asked = self._rng, one.conclusion
        inquiry, fixed = Inquiry(self._drawer.worlds, self._cast), list(map(formula_of, common))

        def is_possible(own: Sequence[Claim], *more: Claim, without: Sequence[int] = ()) -> bool:
            return inquiry.is_possible([*fixed, *map(formula_of, (*own, *more))], without)

        def proves(argument: Argument, own: Sequence[Claim]) -> bool:
            denial = argument.conclusion.denial
            return is_possible(own) and all(
                is_possible(own, denial, without=[rule]) for rule in argument.rules
            )

        def options(wanted: Iterable[Claim], questions: Sequence[Claim]) -> Iterator[Member]:
            lacking = {fact for fact in wanted if fact.form.name != EQUALS} - {*common}
            fitting = [
                (own, question)
                for own, question in itertools.product(itertools.product(*slots), questions)
                if lacking.issubset(own)
                and len({c[1:] for c in (*own, question, *common)}) == len(own) + 1 + len(common)
            ]
            rng.shuffle(fitting)
            fitting.sort(key=lambda member: sum(_unlike(member, m, asked) for m in members))
            return itertools.islice(fitting, _TRIES_FOR_A_MEMBER)

        members: list[Member] = []
        for argument, question in ((one, asked), (other, asked.denial if other == one else asked)):
            fitting = (m for m in options(argument.facts, [question]) if proves(argument, m[0]))
            if not (member := next(fitting, None)):
                return None
            members.append(member)
        for own, question in options((), questions):
            if is_possible(own, question) and is_possible(own, question.denial):
                members.append((own, question))
                return self._scenarios(members, (one, other), common, different)
        return None

    def _scenarios(
        self,
        members: Sequence[Member],
        arguments: Sequence[Argument],
        common: Sequence[Claim],
        different: Sequence[Formula],
    ) -> list[Scenario] | None:
        """The facts get one order in all members, which first says what each individual is."""
        drawer, used = self._drawer, [fact for each in arguments for fact in each.facts]
        used += (fact for own, question in members for fact in (*own, question))
        used += (fact for fact in common if fact.form.name not in drawer.theory.sorts)
        present = {term for fact in used for term in fact.terms}
        common = [fact for fact in common if present.issuperset(fact.terms)]
        first = [*common, *members[0][0]]
        order = self._rng.sample(range(len(first)), len(first))
        order.sort(key=lambda place: first[place].form.name not in drawer.nouns)
        # Asking for the negation swaps the two verdicts, so that "not" does not tell which it is.
        is_swapped, scenarios = self._rng.below(2) and arguments[0] != arguments[1], []
        for (own, question), argument in itertools.zip_longest(members, arguments):
            facts = [*(formula_of([*common, *own][place]) for place in order), *different]
            if not drawer.formulas.isdisjoint(facts):
                return None
            needed = argument.rules if argument else arguments[0].rules + arguments[1].rules
            hypothesis = formula_of(question.denial if is_swapped else question)
            follows = argument and (argument.conclusion == question) != bool(is_swapped)
            given = [*map(formula_of, argument.facts), *different] if argument else []
            grounds = [place for place, fact in enumerate(facts) if fact in given]
            scenarios.append(
                Scenario((), facts, hypothesis, sorted({*needed}), grounds, follows, self._cast)
            )
        return scenarios


def _unlike(one: Member, other: Member, asked: Claim) -> int:
    """How far apart two members are in their counts of "not", and then of the subject's name."""

    def counts(member: Member) -> tuple[int, int]:
        claims = (*member[0], member[1])
        mentions = sum(term in asked.terms for claim in claims for term in claim.terms)
        return sum(not claim.true for claim in claims), mentions

    (denials, mentions), (other_denials, other_mentions) = counts(one), counts(other)
    return 3 * abs(denials - other_denials) + abs(mentions - other_mentions)


def _distinctness(apart: Iterable[Claim]) -> list[Formula] | None:
    """A formula for each group of names that must differ, or None if one is too large to say."""
    groups: list[list[str]] = []
    for claim in apart:
        joined = [name for group in groups if {*group} & {*claim.terms} for name in group]
        groups = [group for group in groups if group[0] not in joined]
        groups.append(sorted({*joined, *claim.terms}))
    if any(len(group) > MOST_APART for group in groups):
        return None
    pairs = (itertools.combinations(group, 2) for group in groups)
    return [tree.joined(tree.AND, *(tree.negated(tree.equal(*p)) for p in own)) for own in pairs]
