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
from .breaches import MOST_APART, UNKNOWN, Argument, Breaches, Claim, formula_of
from .sorts import sorts_of_places

_ATTEMPTS = {"same": 16, "opposite": 10, "any": 6}
"""For each way to give the members their hypotheses, best first, how often it is tried."""
_TRIES_FOR_A_POOL, _TRIES_FOR_A_MEMBER = 60, 5
_SMALL_THEORY = 300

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
        self._is_tight = functools.lru_cache(maxsize=1 << 15)(self._is_tight_alone)
        self.nouns = {word.name for word in theory.domain.words if word.sort == "noun"}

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
        self._cast: list[str] = []

    def trio(self, one: Argument, other: Argument, pool: int) -> list[Scenario] | None:
        """`other` is `one` again if no argument for the opposite conclusion is to be used."""
        rng, sorts = self._rng, self._drawer.theory.sorts
        names = self._names([one.conclusion, *one.facts, *other.facts])
        if not all(names.values()):
            return None
        one, other = one.about(names), other.about(names)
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
            others = [asked, *(self._idle_fact(form, asked) for form in self._idle_forms(rules, 1))]
            questions += (v for q in others if all(q.terms) for v in self._variants(q, asked))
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

    def _idle_forms(self, rules: Sequence[int], count: int) -> list[Formula]:
        """Up to so many predicates, most of them from nearby rules."""
        rng, predicates = self._rng, self._drawer.predicates
        chosen = (
            self._drawer.near(rng, rules) if rng.below(4) else rng.below(len(predicates))
            for _ in range(count)
        )
        return [rng.choice(predicates[rule]) for rule in chosen if predicates[rule]]

    def _idle_fact(self, form: Formula, asked: Claim) -> Claim:
        """Most are about the subject of the question. A term is "" if no name is left for it."""
        rng, drawer, terms = self._rng, self._drawer, list[str]()
        for place in range(len(form.terms)):
            sort = drawer.sorts.get((form.name, place))
            fitting = [t for t in asked.terms if drawer.sort_of.get(t) == sort and t not in terms]
            is_subject = fitting and rng.below(3)
            terms.append(fitting[0] if is_subject else self._someone(sort, [*terms, *fitting]))
        return Claim(rng.below(3) > 0, form, tuple(terms))

    def _idle_facts(
        self, facts: Sequence[Claim], asked: Claim, rules: Sequence[int], pool: int
    ) -> list[Claim] | None:
        """Up to three more facts, with which the scenario falls in this pool."""
        hasher, cast = self._drawer.theory.hasher, list(self._cast)
        predicates = hasher.predicates(str(formula_of(fact)) for fact in facts)
        for attempt in range(_TRIES_FOR_A_POOL):
            # A tiny theory may have no room for any.
            forms = self._idle_forms(rules, self._rng.between(attempt < _TRIES_FOR_A_POOL // 2, 3))
            if pool_of([*predicates, *(form.name for form in forms)]) == pool:
                idle = [self._idle_fact(form, asked) for form in forms]
                atoms = {claim[1:] for claim in (asked, *facts, *idle) if all(claim.terms)}
                if len(atoms) == 1 + len(facts) + len(idle):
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
        inquiry = Inquiry(self._drawer.worlds, self._cast)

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
            for own, _ in options(argument.facts, [question]):
                if _needs_each_rule(inquiry, argument, [*common, *own]):
                    members.append((own, question))
                    break
            else:
                return None
        for own, question in options((), questions):
            cases = ([*common, *own, each] for each in (question, question.denial))
            if all(inquiry.is_possible(list(map(formula_of, case))) for case in cases):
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
