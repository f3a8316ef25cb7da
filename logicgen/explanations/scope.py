"""All that follows step by step from the premises and some suppositions, and why it does."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..logic.formulas.instances import Situation
from ..logic.formulas.tree import AND, IFF, OR, SOME, XOR
from . import kernel
from .ground import NO_LINES, Ground, StuckError, ints
from .kernel import NONE
from .lines import LOGIC

_MOST_UNNAMED, _MOST_GENERATIONS, _MOST_SUPPOSITIONS = 8, 2, 2_000


class Reason(NamedTuple):
    """Why a literal is known. Its `kind` is one of these:

    step        The `line` gives it, since the `needs` make its other literals false.
    leap        It is a claim that the premise of the `line` gives, with the `needs` alone.
    supposed    It opened the scope.
    example     It is what the ∃ in `needs` says of its witness.
    general     It is a claim, and the one branch has shown its result.
    cases       It is known in the branch for each case that the `line`, or else logic, leaves.
    absurd      Its opposite, which opened the one branch, leads to a contradiction.
    """

    kind: str
    needs: Sequence[int] = ()
    line: int = NONE
    branches: Sequence["Scope"] = ()


_SUPPOSED = Reason("supposed")


class Scope:
    """What is known under some suppositions. A reply tells only a small part of it."""

    def __init__(self, ground: Ground) -> None:
        self.ground, self.individuals = ground, ground.named
        self.lines, self.values = ground.lines(self.individuals), NO_LINES.table.literals
        self.known: dict[int, int] = {}
        """The true literals, in order. Each has the line of its step, or else NONE."""
        self.stated: frozenset[int] = frozenset()
        """Those that a line states outright."""
        self.conflict: int | None = None
        """A line whose literals are all false."""
        self.origins: dict[str, int] = {}
        """For each individual who has no name, the ∃ that brought them in, or else 0."""
        self.supposed: Sequence[int] = ()
        self.taken: Sequence[str] = ()
        """The arbitrary individual with whom the scope opens, if any."""
        self.result = 0
        """What the branch for a general claim has to show."""
        self.assumed: tuple[int, ...] = ()
        """The suppositions of this scope and of those around it, and what the witnesses do."""
        self._reasons: dict[int, Reason] = {}
        self.worlds: dict[tuple[int, ...], Situation | None] = {}
        """What `world_of` has found since the scope last learnt anything."""
        self._entered: dict[int, Scope] = {}
        self._forks = itertools.count()
        self._open((), 0)
        if not self.individuals and ground.has_terms:
            self._open((), self._meet(0))

    def suppose(self, literal: int) -> "Scope":
        inner = self._fork()
        inner._open([literal], None)
        return inner

    def enter(self, literal: int) -> "Scope":
        """The branch that supposes all but the last of the claim's parts, perhaps of anybody."""
        if literal in self._entered:
            return self._entered[literal]
        inner = self._entered[literal] = self._fork()
        first_new = inner._meet(0) if self.ground.operator(literal) == SOME else None
        inner.taken = inner.individuals[len(self.individuals) :]
        *conditions, last = self.ground.parts(literal, *inner.taken)
        if any(map(self.ground.is_trivial, (*conditions, last))):
            raise StuckError
        inner.result = -last
        inner._open(conditions, first_new)
        return inner

    def has(self, literal: int) -> bool:
        """Whether the literal is known, or else a contradiction is, from which it follows."""
        return literal in self.known or self.conflict is not None

    def reason(self, literal: int) -> Reason:
        """Why the literal is known, or if it is not, the step that ends in the contradiction."""
        if literal not in self.known:
            assert self.conflict is not None
            return Reason("step", self.lines.needs(self.conflict), self.conflict)
        line = self.known[literal]
        return (
            Reason("step", self.lines.needs(line, literal), line)
            if line != NONE
            else (self._reasons[literal])
        )

    def is_of_witness(self, literal: int) -> bool:
        """Whether it is known as part of what an ∃ says of its witness."""
        return self._reasons.get(literal, _SUPPOSED).kind == "example"

    def grounds(self, goal: int) -> list[int]:
        """The places of the premises on which `reason` rests in the end."""
        unread, seen, owners = [(self, goal)], set(), set()
        for scope, literal in unread:
            why = scope.reason(literal)
            # Steps differ from scope to scope in their needs' reasons. Branches never do.
            if (key := (id(why.branches or scope), literal)) not in seen:
                seen.add(key)
                owners.add(scope.lines.owners[why.line] if why.line != NONE else LOGIC)
                unread += ((scope, need) for need in why.needs)
                is_own = why.kind in ("cases", "leap")
                unread += ((each, literal if is_own else each.result) for each in why.branches)
        return sorted(owners - {LOGIC})

    def support(self, literal: int, given: Collection[int]) -> Iterator[tuple[int, Reason]]:
        """What leads to the literal from those that are `given`, in order, and itself last."""
        unread: list[tuple[int, Reason | None]] = [(literal, None)]
        seen = set()
        while unread:
            literal, why = unread.pop()
            if why:
                yield literal, why
            elif literal not in given and literal not in seen:
                seen.add(literal)
                unread.append((literal, why := self.reason(literal)))
                unread += [(each, None) for each in reversed(why.needs) if each not in given]

    def rest(self, line: int) -> list[int]:
        """The literals of the line that are not false."""
        return [-each for each in self.lines.needs(line) if each not in self.known]

    def open_cells(self) -> kernel.Ints:
        """The lines that are not yet true, in a row with each literal that could make them so."""
        return kernel.open_cells(self.lines.table, self.values)

    def has_example(self, claim: int) -> bool:
        """Whether some individual is known to bear out the ∃."""
        if claim in self.origins.values():
            return True
        examples = (self.ground.parts(claim, name) for name in self.individuals)
        return any(all(map(self.known.__contains__, parts)) for parts in examples)

    def establish(self, literal: int) -> bool:
        """Try ever heavier means, until the scope `has` the literal or none of them helps."""
        while not self.has(literal):
            if self.ground.is_general(literal):
                inner = self.enter(literal)
                return inner.establish(inner.result) and self._conclude(literal, inner)
            means = (self._generalize, self.split, self._unfold, self._refute, self._either_way)
            if not any(each(literal) for each in means):
                return False
        return True

    def _generalize(self, goal: int) -> bool:
        """Learn a general claim that some line needs."""
        others = self.ground.operators.keys() - {abs(goal), abs(self.ground.hypothesis)}
        claims = (-each for each in self._undecided() if abs(each) in others) if others else ()
        return any(map(self._shows, filter(self.ground.is_general, claims)))

    def _unfold(self, goal: int) -> bool:
        """Learn "a or b" by supposing that a is false, and "not both" likewise."""
        is_choice = self.ground.operator(goal) == (OR if goal > 0 else AND)
        return is_choice and bool(self.ground.parts(goal)) and self._shows(goal)

    def _shows(self, claim: int) -> bool:
        inner = self.enter(claim)
        result = inner.result
        is_shown = inner.has(result) or (self.ground.is_general(result) and inner._shows(result))
        return is_shown and self._conclude(claim, inner)

    def _conclude(self, claim: int, inner: "Scope") -> bool:
        return self._learn(claim, Reason("general", branches=[inner]))

    def split(self, goal: int) -> bool:
        """Learn what all the cases of a premise's "or" agree on."""
        ground, known, before = self.ground, self.known, len(self.known)
        lines = self._choices()
        while len(lines) and not self.has(goal):
            some = [
                n for n, kind in ground.operators.items() if kind == SOME and n < len(self.values)
            ]
            place = kernel.first_to_split(self.lines.table, self.values, lines, ints(some))
            if place == NONE:
                break
            line, lines = int(lines[place]), lines[place + 1 :]
            if not known.keys().isdisjoint(cases := self.rest(line)):
                continue
            branches = list(map(self.suppose, cases))
            is_open = all(branch.conflict is None for branch in branches)
            for literal in list(branches[0].known)[len(known) :] if is_open else ():
                if not self.has(literal) and all(literal in each.known for each in branches):
                    self._learn(literal, self._by_cases(literal, line, branches))
        return len(known) > before

    def _choices(self) -> kernel.Ints:
        """The open lines of premises with an "or", those with few cases and few denials first."""
        owners, (lines, literals) = self.lines.table.owners, self.open_cells().T
        weights = (
            np.bincount(lines, 2 + (literals < 0), len(owners)) * self.ground.is_choice[owners]
        )
        order = weights.argsort(kind="stable")
        return order[len(order) - np.count_nonzero(weights) :]

    def _by_cases(self, literal: int, line: int, branches: Sequence["Scope"]) -> Reason:
        """Cases that use no other premise, and only bear out a claim, are not worth telling."""
        needs = [each for each in self.lines.needs(line) if each in self.known]
        is_leap, allowed = self.ground.is_claim(literal), (LOGIC, self.lines.owners[line])
        for branch in branches:
            # What this scope has learnt since the branch opened, the branch found for itself.
            outer = set(itertools.takewhile(branch.supposed[0].__ne__, branch.known))
            for _, why in branch.support(literal, outer):
                needs += filter(outer.__contains__, why.needs)
                is_own = why.kind == "step" and branch.lines.owners[why.line] in allowed
                is_leap &= is_own or why.kind == "supposed"
        return Reason("leap" if is_leap else "cases", list(dict.fromkeys(needs)), line, branches)

    def _refute(self, goal: int) -> bool:
        """Learn a literal whose opposite leads to a contradiction. A need of the goal is best."""
        needs = self._open_parts(goal)
        for literal in (*needs, *[goal] * (not needs), *(-each for each in self._undecided())):
            if (inner := self.suppose(-literal)).conflict is not None:
                return self._learn(literal, Reason("absurd", branches=[inner]))
        return False

    def _either_way(self, goal: int) -> bool:
        """Learn a claim that holds whether or not one of its parts does."""
        for part in self._open_parts(goal):
            branches = [self.suppose(abs(part)), self.suppose(-abs(part))]
            if all(goal in branch.known for branch in branches):
                return self._learn(goal, Reason("cases", branches=branches))
        return False

    def _open_parts(self, goal: int) -> list[int]:
        """What would settle a goal that is a claim without a quantifier, and is undecided."""
        is_compound, lines = self.ground.operator(goal) in (AND, OR, XOR, IFF), self.lines
        laws = (n for n in lines.holding(goal) if is_compound and lines.owners[n] == LOGIC)
        needs = (each for line in laws for each in lines.needs(line, goal))
        return [n for n in dict.fromkeys(needs) if n not in self.known and -n not in self.known]

    def _undecided(self) -> Iterable[int]:
        return dict.fromkeys(self.open_cells()[:, 1].tolist())

    def _fork(self) -> "Scope":
        if next(self._forks) > _MOST_SUPPOSITIONS:
            raise StuckError
        inner = object.__new__(Scope)
        inner.__dict__ = vars(self).copy()
        inner.known, inner.taken, inner.result = self.known.copy(), (), 0
        inner._reasons = self._reasons.copy()
        return inner

    def _open(self, supposed: Sequence[int], first_new: int | None) -> None:
        self.supposed = supposed
        self.assumed += tuple(supposed)
        self._spread(supposed, _SUPPOSED, first_new)

    def _learn(self, literal: int, reason: Reason) -> bool:
        self._spread([literal], reason, None)
        return True

    def _spread(self, literals: Sequence[int], reason: Reason, first_new: int | None) -> None:
        """Draw every conclusion from new literals and lines, and then from each witness in turn."""
        ground, known, self._entered, self.worlds = self.ground, self.known, {}, {}
        waiting: list[int] = []
        while True:
            ground.deadline.check()
            for literal in literals:
                self._accept(literal, reason)
            if self.conflict is not None:
                return
            first = len(self.lines.owners) if first_new is None else first_new
            self.values, trail, stated, conflict = kernel.propagate(
                self.lines.table, self.values, ground.atoms, ints(literals), first
            )
            known.update(news := dict(trail.tolist()))
            if stated:
                self.stated = self.stated.union(itertools.islice(news, stated))
            if conflict != NONE:
                self.conflict = conflict
                return
            if operators := ground.operators:
                claims = filter(operators.__contains__, (*literals, *news))
                waiting += [each for each in claims if operators[each] == SOME]
            if not (claim := waiting and self._unwitnessed(waiting)):
                return
            first_new, reason = self._meet(claim), Reason("example", [claim])
            literals = ground.parts(claim, self.individuals[-1])
            self.assumed += tuple(literals)

    def _accept(self, literal: int, reason: Reason) -> None:
        if (against := self.known.get(-literal)) is not None:
            if against == NONE:
                raise StuckError
            self.conflict = against
        if literal not in self.known or reason is _SUPPOSED:
            self.known[literal], self._reasons[literal] = NONE, reason
            self.stated = self.stated - {literal} if literal in self.stated else self.stated

    def _meet(self, origin: int) -> int:
        """Bring in one more individual, and return the number of the first line about them."""
        name, old = next(self.ground.strangers), self.lines
        self.individuals, self.origins = [*self.individuals, name], self.origins | {name: origin}
        self.lines = self.ground.lines(self.individuals, old)
        return len(old.owners)

    def _unwitnessed(self, claims: list[int]) -> int:
        """Drop claims until one has no known example. Witnesses could need witnesses for ever."""
        while claims and len(self.origins) < _MOST_UNNAMED:
            claim = claims.pop(0)
            if not self.has_example(claim) and self._generation(claim) < _MOST_GENERATIONS:
                return claim
        return 0

    def _generation(self, claim: int) -> int:
        """The length of the chain of witnesses on which the claim depends."""
        origins = map(self.origins.get, self.ground.terms[claim])
        return max((1 + self._generation(each) for each in origins if each), default=0)
