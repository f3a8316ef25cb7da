"""All that follows step by step from the premises and some suppositions, and why it does."""

import copy
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..logic.formulas.tree import AND, IF, IFF, OR, SOME, XOR
from .ground import Ground, StuckError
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
    grounds: int = 0
    """The premises on which it rests, as bits."""
    needs: Sequence[int] = ()
    line: int = -1
    branches: Sequence["Scope"] = ()


class Scope:
    """What is known under some suppositions. A reply tells only a small part of it."""

    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self.known: dict[int, Reason] = {}
        self.conflict: int | None = None
        """A line whose literals are all false."""
        self.holding: dict[int, tuple[int, ...]] = defaultdict(tuple)
        self.individuals = list(ground.named)
        self.origins: dict[str, int] = {}
        """For each individual who has no name, the ∃ that brought them in, or else 0."""
        self.supposed: Sequence[int] = ()
        self.taken: Sequence[str] = ()
        """The arbitrary individual with whom the scope opens, if any."""
        self.result = 0
        """What the branch for a general claim has to show."""
        self.assumed: tuple[int, ...] = ()
        """The suppositions of this scope and of those around it, and what the witnesses do."""
        self._lines: tuple[int, ...] = ()
        self._forks, self._entered = itertools.count(), dict[int, Scope]()
        self._open((), self._hold(ground.lines(self.individuals)))
        if not self.individuals and ground.has_terms:
            self._open((), self._meet(0))

    def suppose(self, literal: int) -> "Scope":
        inner = self._fork()
        inner._open([literal], ())
        return inner

    def is_general(self, literal: int) -> bool:
        """Whether it is a conditional or a denied ∃."""
        return self.ground.operator(literal) == (IF if literal > 0 else SOME)

    def enter(self, literal: int) -> "Scope":
        """The branch that supposes all but the last of the claim's parts, perhaps of anybody."""
        if literal in self._entered:
            return self._entered[literal]
        inner = self._entered[literal] = self._fork()
        lines = inner._meet(0) if self.ground.operator(literal) == SOME else ()
        inner.taken = inner.individuals[len(self.individuals) :]
        *conditions, last = self.ground.parts(literal, *inner.taken)
        if any(map(self.ground.is_trivial, (*conditions, last))):
            raise StuckError
        inner.result = -last
        inner._open(conditions, lines)
        return inner

    def has(self, literal: int) -> bool:
        """Whether the literal is known, or else a contradiction is, from which it follows."""
        return literal in self.known or self.conflict is not None

    def grounds(self, literal: int = 0) -> int:
        """The premises on which the literal rests, or the contradiction if it is not known."""
        return (self.known.get(literal) or self.clash()).grounds

    def clash(self) -> Reason:
        assert self.conflict is not None
        return self.step(self.conflict)

    def step(self, line: int, literal: int = 0) -> Reason:
        """The reason that the line gives, with all that is known against its other literals."""
        owner, clause = self.ground.owners[line], self.ground.clauses[line]
        needs = [-each for each in clause if each != literal and -each in self.known]
        grounds = 1 << owner if owner >= 0 else 0
        for need in needs:
            grounds |= self.known[need].grounds
        return Reason("step", grounds, needs, line)

    def support(self, literal: int, given: Collection[int]) -> Iterator[int]:
        """What leads to the literal from those that are `given`, in order, and itself last."""
        unread, seen = [(literal, False)], set()
        while unread:
            literal, is_ready = unread.pop()
            if is_ready:
                yield literal
            elif literal not in given and literal not in seen:
                seen.add(literal)
                needs = self.known[literal].needs
                unread += [(literal, True), *((each, False) for each in reversed(needs))]

    def rest(self, line: int) -> list[int]:
        """The literals of the line that are not false."""
        return [each for each in self.ground.clauses[line] if -each not in self.known]

    def open_lines(self) -> list[int]:
        """The lines that are not yet true."""
        is_open, clauses = self.known.keys().isdisjoint, self.ground.clauses
        return [line for line in self._lines if is_open(clauses[line])]

    def establish(self, literal: int) -> bool:
        """Try ever heavier means, until the scope `has` the literal or none of them helps."""
        while not self.has(literal):
            if self.is_general(literal):
                inner = self.enter(literal)
                return inner.establish(inner.result) and self._conclude(literal, inner)
            means = (self._generalize, self.split, self._unfold, self._refute, self._either_way)
            if not any(each(literal) for each in means):
                return False
        return True

    def _generalize(self, goal: int) -> bool:
        """Learn a general claim that some line needs."""
        asked = abs(goal), abs(self.ground.hypothesis)
        claims = (-each for each in self._undecided() if self.is_general(-each))
        return any(self._shows(claim) for claim in claims if abs(claim) not in asked)

    def _unfold(self, goal: int) -> bool:
        """Learn "a or b" by supposing that a is false, and "not both" likewise."""
        is_choice = self.ground.operator(goal) == (OR if goal > 0 else AND)
        return is_choice and bool(self.ground.parts(goal)) and self._shows(goal)

    def _shows(self, claim: int) -> bool:
        inner = self.enter(claim)
        result = inner.result
        is_shown = inner.has(result) or (inner.is_general(result) and inner._shows(result))
        return is_shown and self._conclude(claim, inner)

    def _conclude(self, claim: int, inner: "Scope") -> bool:
        return self._learn(claim, Reason("general", inner.grounds(inner.result), branches=[inner]))

    def split(self, goal: int) -> bool:
        """Learn what all the cases of a premise's "or" agree on."""
        ground, before = self.ground, len(self.known)
        lines = (line for line in self.open_lines() if ground.owners[line] in ground.choices)
        for line in sorted(lines, key=lambda n: sum(2 + (each < 0) for each in self.rest(n))):
            if self.has(goal) or not self.known.keys().isdisjoint(ground.clauses[line]):
                continue
            branches = list(map(self.suppose, self.rest(line)))
            if all(branch.conflict is None for branch in branches):
                news = list(branches[0].known)[len(self.known) :]
                for literal in news:
                    if not self.has(literal) and all(literal in each.known for each in branches):
                        self._learn(literal, self._by_cases(literal, line, branches))
        return len(self.known) > before

    def _by_cases(self, literal: int, line: int, branches: Sequence["Scope"]) -> Reason:
        """Cases that use no other premise, and only bear out a claim, are not worth telling."""
        step, owners = self.step(line), self.ground.owners
        grounds, needs, is_leap = step.grounds, list(step.needs), self.ground.is_claim(literal)
        for branch in branches:
            grounds |= branch.grounds(literal)
            outer = {each for each, why in branch.known.items() if self.known.get(each) is why}
            for why in map(branch.known.__getitem__, branch.support(literal, outer)):
                needs += (each for each in why.needs if each in outer)
                is_own = why.kind == "step" and owners[why.line] in (LOGIC, owners[line])
                is_leap &= is_own or why.kind == "supposed"
        kind = "leap" if is_leap else "cases"
        return Reason(kind, grounds, list(dict.fromkeys(needs)), line, branches)

    def _refute(self, goal: int) -> bool:
        """Learn a literal whose opposite leads to a contradiction. A need of the goal is best."""
        needs = self._open_parts(goal)
        for literal in (*needs, *[goal] * (not needs), *(-each for each in self._undecided())):
            if (inner := self.suppose(-literal)).conflict is not None:
                return self._learn(literal, Reason("absurd", inner.grounds(), branches=[inner]))
        return False

    def _either_way(self, goal: int) -> bool:
        """Learn a claim that holds whether or not one of its parts does."""
        for part in self._open_parts(goal):
            branches = [self.suppose(abs(part)), self.suppose(-abs(part))]
            if all(goal in branch.known for branch in branches):
                grounds = branches[0].grounds(goal) | branches[1].grounds(goal)
                return self._learn(goal, Reason("cases", grounds, branches=branches))
        return False

    def _open_parts(self, goal: int) -> list[int]:
        """What would settle a goal that is a claim without a quantifier, and is undecided."""
        is_compound = self.ground.operator(goal) in (AND, OR, XOR, IFF)
        lines = (n for n in self.holding[goal] if is_compound and self.ground.owners[n] == LOGIC)
        needs = (each for line in lines for each in self.ground.needs(line, goal))
        return [n for n in dict.fromkeys(needs) if n not in self.known and -n not in self.known]

    def _undecided(self) -> list[int]:
        return list(dict.fromkeys(each for line in self.open_lines() for each in self.rest(line)))

    def _fork(self) -> "Scope":
        if next(self._forks) > _MOST_SUPPOSITIONS:
            raise StuckError
        inner = copy.copy(self)
        inner.known, inner.taken, inner.result = self.known.copy(), (), 0
        return inner

    def _open(self, supposed: Sequence[int], lines: Sequence[int]) -> None:
        self.supposed = supposed
        self.assumed += tuple(supposed)
        self._spread(supposed, Reason("supposed"), lines)

    def _learn(self, literal: int, reason: Reason) -> bool:
        self._spread([literal], reason, ())
        return True

    def _spread(self, literals: Sequence[int], reason: Reason, lines: Sequence[int]) -> None:
        """Draw every conclusion from new literals and lines, and then from each witness in turn."""
        waiting, self._entered = list[int](), {}
        while True:
            for literal in literals:
                if (against := self.known.get(-literal)) and against.kind != "step":
                    raise StuckError
                self.conflict = against.line if against else self.conflict
                if literal not in self.known or reason.kind == "supposed":
                    self.known[literal] = reason
            news = list(literals)
            clauses = self.ground.clauses
            self._apply([line for line in lines if len(clauses[line]) == 1], news)
            # Among the first lines, only one with a false literal can give anything.
            self._apply(lines if len(lines) < len(self._lines) else (), news)
            for literal in self.ground.deadline.watch(news):
                self._apply(self.holding[-literal], news)
            waiting += [each for each in news if each > 0 and self.ground.operator(each) == SOME]
            if self.conflict is not None or not (claim := next(self._unwitnessed(waiting), 0)):
                return
            lines, reason = self._meet(claim), Reason("example", self.grounds(claim), [claim])
            literals = self.ground.parts(claim, self.individuals[-1])
            self.assumed += tuple(literals)

    def _apply(self, lines: Iterable[int], news: list[int]) -> None:
        known, clauses, is_open = self.known, self.ground.clauses, self.known.keys().isdisjoint
        for line in lines:
            if is_open(clauses[line]) and self.conflict is None:
                if not (rest := [each for each in clauses[line] if -each not in known]):
                    self.conflict = line
                elif len(rest) == 1:
                    known[rest[0]] = self.step(line, rest[0])
                    news.append(rest[0])

    def _meet(self, origin: int) -> Sequence[int]:
        """Bring in one more individual, and return the lines about them."""
        name = next(self.ground.strangers)
        self.individuals, self.origins = [*self.individuals, name], self.origins | {name: origin}
        self.holding = copy.copy(self.holding)
        return self._hold(self.ground.lines(self.individuals, is_last_new=True))

    def _hold(self, lines: Sequence[int]) -> Sequence[int]:
        holding, clauses = self.holding, self.ground.clauses
        for line in lines:
            for literal in clauses[line]:
                holding[literal] += (line,)
        self._lines += tuple(lines)
        return lines

    def _unwitnessed(self, claims: Iterable[int]) -> Iterator[int]:
        """Those of which no example is known. Witnesses could need witnesses for ever."""
        for claim in claims if len(self.origins) < _MOST_UNNAMED else ():
            examples = (self.ground.parts(claim, name) for name in self.individuals)
            is_met = any(all(each in self.known for each in parts) for parts in examples)
            if not is_met and self._generation(claim) < _MOST_GENERATIONS:
                yield claim

    def _generation(self, claim: int) -> int:
        """The length of the chain of witnesses on which the claim depends."""
        origins = map(self.origins.get, self.ground.terms(claim))
        return max((1 + self._generation(each) for each in origins if each), default=0)
