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
from ...logic.scenarios import Scenario, pool_of
from ...rng import Random
from ...wording.formulas.theory import Theory
from .breaches import MOST_APART, Argument, Breaches, Claim, formula_of
from .cast import Cast, Casting

_ATTEMPTS = {"same": 16, "opposite": 10, "any": 6}
"""How often each way to choose the hypotheses is tried, best first: all members ask the same, or
some ask the opposite, or the undetermined member asks anything."""
_TRIES_FOR_A_POOL, _TRIES_FOR_A_MEMBER = 60, 5
_SMALL_THEORY = 300

Member = tuple[tuple[Claim, ...], Claim]
"""The two facts that vary, and the hypothesis."""


class Drawer:
    """What the draws from one theory share."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.worlds = theory, theory.worlds
        self.breaches, self.casting = Breaches(theory.formulas), Casting(theory)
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
        self._is_tight = functools.lru_cache(maxsize=1 << 15)(self._is_tight_alone)

    def trio(self, rng: Random, rule: int, tier: int, pool: int, context: int) -> list[Scenario]:
        """The entailed, contradicted and undetermined members, or none. One needs this rule."""
        for asking, attempts in _ATTEMPTS.items():
            for _ in range(attempts if self.breaches.of_rule[rule] else 0):
                one = other = self.breaches.using(rng, rule, tier)
                if one and asking == "same":
                    other = self.breaches.proving(rng, one.conclusion.denial, tier)
                if not (one and other) or len({*one.rules, *other.rules}) > context:
                    continue
                # A last resort may give an unknown the name of someone whom a rule names.
                if asking != "any" and not (self._may_serve(one) and self._may_serve(other)):
                    continue
                if found := _Draft(self, rng, asking).trio(one, other, pool):
                    shown = self._shown(rng, found[-1].needed, context)
                    return [each._replace(shown=shown) for each in found]
        return []

    def _may_serve(self, argument: Argument) -> bool:
        """This spares many drafts, but pays only in a small theory, whose arguments recur."""
        return len(self.predicates) > _SMALL_THEORY or self._is_tight(argument.numbered())

    def _is_tight_alone(self, argument: Argument) -> bool:
        cast = (term for claim in (*argument.facts, argument.conclusion) for term in claim.terms)
        return _needs_each_rule(Inquiry(self.worlds, cast), argument, argument.facts)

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


def _needs_each_rule(inquiry: Inquiry, argument: Argument, facts: Iterable[Claim]) -> bool:
    """Whether the facts are possible, and prove nothing once any of these rules is dropped."""
    stated, denial = list(map(formula_of, facts)), formula_of(argument.conclusion.denial)
    return inquiry.is_possible(stated) and all(
        inquiry.is_possible([*stated, denial], without=[rule]) for rule in argument.rules
    )


class _Draft:
    """One attempt at a trio."""

    def __init__(self, drawer: Drawer, rng: Random, asking: str) -> None:
        self._drawer, self._rng, self._asking = drawer, rng, asking
        # A rule may say that those whom it names are all there are.
        self._cast = Cast(drawer.casting, rng, prefers_named=asking == "any" and not rng.below(2))

    def trio(self, one: Argument, other: Argument, pool: int) -> list[Scenario] | None:
        """`other` is `one` again if no argument for the opposite conclusion is to be used."""
        cast, sorts, asking = self._cast, self._drawer.theory.sorts, self._asking
        names = cast.names_for([one.conclusion, *one.facts, *other.facts])
        one, other = one.about(names), other.about(names)
        asked, claims = one.conclusion, list(dict.fromkeys(one.facts + other.facts))
        rules = sorted({*one.rules, *other.rules})
        facts = list({c.atom: c for c in claims if c.form.name not in (EQUALS, *sorts)}.values())
        varying = self._varying(facts, one, other)
        different = _distinctness(claim for claim in claims if claim.form.name == EQUALS)
        if (
            not all(names.values())
            or different is None
            or len(varying) > 2
            or any(claim.atom == asked.atom for claim in claims)
            or (asking != "any" and (not varying or asked.form.name in sorts))
            or (idle := self._idle_facts(facts, asked, rules, pool)) is None
        ):
            return None
        varying += idle[: 2 - len(varying)]
        slots = [cast.variants(fact, asked.terms) for fact in varying]
        questions = [asked] if asking == "same" else [asked, asked.denial]
        if asking == "any":
            others = [asked, *(cast.fact(form, asked.terms) for form in self._idle_forms(rules, 1))]
            questions += (v for q in others if all(q.terms) for v in cast.variants(q, asked.terms))
        common = [fact for fact in facts + idle if fact not in varying] + cast.sort_facts()
        common += [claim for claim in claims if claim.form.name in sorts and not claim.true]
        members = self._members(one, other, common, slots, questions)
        return self._scenarios(members, (one, other), common, different) if members else None

    def _varying(self, facts: Sequence[Claim], one: Argument, other: Argument) -> list[Claim]:
        """The facts on which the arguments disagree, or else one that each has to itself."""
        varying = [fact for fact in facts if fact.denial in one.facts + other.facts]
        for mine, theirs in (
            [(one.facts, ())] if one == other else itertools.permutations((one.facts, other.facts))
        ):
            own = [fact for fact in facts if fact in mine and fact not in theirs]
            if own and {fact.atom for fact in varying}.isdisjoint(fact.atom for fact in mine):
                varying.append(self._rng.choice(own))
        return varying

    def _idle_forms(self, rules: Sequence[int], count: int) -> list[Formula]:
        """Up to so many predicates, most of them from nearby rules."""
        rng, predicates = self._rng, self._drawer.predicates
        chosen = (
            self._drawer.near(rng, rules) if rng.below(4) else rng.below(len(predicates))
            for _ in range(count)
        )
        return [rng.choice(predicates[rule]) for rule in chosen if predicates[rule]]

    def _idle_facts(
        self, facts: Sequence[Claim], asked: Claim, rules: Sequence[int], pool: int
    ) -> list[Claim] | None:
        """Up to three more facts, with which the scenario falls in this pool."""
        cast, before = self._cast, len(self._cast.names)
        predicates = self._drawer.theory.hasher.predicates(str(formula_of(f)) for f in facts)
        for attempt in range(_TRIES_FOR_A_POOL):
            least = attempt < _TRIES_FOR_A_POOL // 2  # A tiny theory may have no room for any.
            forms = self._idle_forms(rules, self._rng.between(least, 3))
            if pool_of([*predicates, *(form.name for form in forms)]) == pool:
                idle = [cast.fact(form, asked.terms) for form in forms]
                if all(all(fact.terms) for fact in idle) and _differ(asked, *facts, *idle):
                    return idle
                del cast.names[before:]
        return None

    def _members(
        self,
        one: Argument,
        other: Argument,
        common: list[Claim],
        slots: Sequence[Sequence[Claim]],
        questions: Sequence[Claim],
    ) -> list[Member]:
        """Fill the slots for each member, so that counts of "not" and of names tell little."""
        rng, asked = self._rng, one.conclusion
        inquiry = Inquiry(self._drawer.worlds, self._cast.names)

        def options(wanted: Iterable[Claim], questions: Sequence[Claim]) -> Iterator[Member]:
            lacking = {fact for fact in wanted if fact.form.name != EQUALS} - {*common}
            fitting = [
                (own, question)
                for own, question in itertools.product(itertools.product(*slots), questions)
                if lacking.issubset(own) and _differ(*own, question, *common)
            ]
            rng.shuffle(fitting)
            fitting.sort(key=lambda member: sum(_unlike(member, m, asked) for m in members))
            return itertools.islice(fitting, _TRIES_FOR_A_MEMBER)

        members: list[Member] = []
        for argument, question in ((one, asked), (other, asked.denial if other == one else asked)):
            for own, _ in options(argument.facts, [question]):
                if _needs_each_rule(inquiry, argument, [*common, *own]):
                    members.append((own, question))
                    break
            else:
                return []
        for own, question in options((), questions):
            cases = ([*common, *own, each] for each in (question, question.denial))
            if all(inquiry.is_possible(list(map(formula_of, case))) for case in cases):
                return [*members, (own, question)]
        return []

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
        order.sort(key=lambda place: first[place].form.name not in drawer.casting.nouns)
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
                Scenario(
                    (), facts, hypothesis, sorted({*needed}), grounds, follows, self._cast.names
                )
            )
        return scenarios


def _differ(*claims: Claim) -> bool:
    """Whether none of them repeats or denies another."""
    return len({claim.atom for claim in claims}) == len(claims)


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
