"""Turns what a scope knows into moves, each after all that it rests on.

Beside the step and the clash of a `Search`, the kinds of move are these:

take        A scope opens. It supposes `conclusion`, perhaps of a new individual in `names`.
witness     The ∃ in `known` gets an example in `names`, of whom `conclusion` holds.
options     `known` and the line leave the cases in `conclusion`. After them comes either_way.
so          A scope has closed, and so shown `conclusion`.
recalled    `known` was shown before.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from .kernel import NONE
from .scope import Reason, Scope
from .search import Move


class Telling:
    """Collects `moves`. It keeps track of what has been `told`, and of who has been `met`."""

    def __init__(self, scope: Scope) -> None:
        self.ground, self.scope, self.depth = scope.ground, scope, 0
        self.moves: list[Move] = []
        self.told: set[int] = set()
        self.met = set(self.ground.named)
        self.sources: dict[int, int] = {}
        """For each literal that is cited as stated outright, the owner of its line."""
        self.derive: Callable[[int], None] | None = None
        """Tells how a known goal is arrived at, if not forwards."""

    def is_at_hand(self, literal: int) -> bool:
        """Whether the reply has shown it, or may cite a premise that states it."""
        return literal in self.told or literal in self.scope.stated

    def show(self, literal: int) -> None:
        """Tell the steps to a known literal, forwards."""
        if literal in self.told:
            return
        for each, reason in self.scope.support(literal, self.told):
            if self.scope.origins:
                self._introduce([each])
            if each not in self.told and each not in self.scope.stated:
                self._justify(each, reason)

    def reach(self, goal: int, *, is_direct: bool = False) -> None:
        """Tell the way to the goal, or else to the scope's contradiction, and end by stating it."""
        if goal not in self.scope.known:
            self.contradict()
        elif goal in self.told:
            if goal not in self.moves[-1].conclusion:
                self.say("recalled", [goal])
        elif goal in self.scope.stated:
            self._justify(goal, self.scope.reason(goal))
        elif is_direct or not self.derive:
            self.show(goal)
        else:
            self.derive(goal)

    def contradict(self) -> None:
        """The false line is told as a step against a supposition, or what was known first."""
        scope = self.scope
        clash, order = scope.reason(0), list(scope.known)
        for need in clash.needs:
            self.show(need)
        first = min(clash.needs, key=lambda n: (n not in scope.supposed, order.index(n)))
        self.say("clash", [n for n in clash.needs if n != first], [-first], clash.line)
        self._cite([first])

    @contextlib.contextmanager
    def within(self, inner: Scope, case: int = 0) -> Iterator[None]:
        """Open the scope, and afterwards forget what was shown in it."""
        self._introduce(inner.supposed, but=inner.taken)
        outer = self.scope, self.told, self.met
        self.met = self.met | {*inner.taken}
        supposed = tuple(inner.supposed)
        self.moves.append(Move("take", self.depth, (), supposed, case=case, names=inner.taken))
        self.scope, self.told, self.depth = inner, self.told | {*supposed}, self.depth + 1
        yield
        (self.scope, self.told, self.met), self.depth = outer, self.depth - 1

    def say(
        self,
        kind: str,
        known: Sequence[int] = (),
        conclusion: Sequence[int] = (),
        line: int = NONE,
        needs: Sequence[int] = (),
    ) -> None:
        scope = self.scope
        if scope.origins:
            self._introduce([*known, *conclusion, *needs])
        if not scope.stated.isdisjoint(known):
            self._cite(known)
        lines, owners = ((line,), (scope.lines.owners[line],)) if line != NONE else ((), ())
        move = Move(kind, self.depth, tuple(known), tuple(conclusion), lines, owners, tuple(needs))
        self.moves.append(move)

    def _cite(self, literals: Iterable[int]) -> None:
        for literal in self.scope.stated.intersection(literals):
            self.sources[literal] = self.scope.lines.owners[self.scope.known[literal]]

    def _justify(self, literal: int, reason: Reason) -> None:
        if reason.kind in ("step", "leap"):
            self.say("step", reason.needs, [literal], reason.line)
        elif reason.kind == "example":  # This part of it does not mention the witness.
            self._meet(next(n for n, claim in self.scope.origins.items() if claim in reason.needs))
        elif reason.kind == "cases":
            if reason.line != NONE:
                options = [branch.supposed[0] for branch in reason.branches]
                known = [n for n in self.scope.lines.needs(reason.line) if -n not in options]
                self.say("options", known, options, reason.line)
            for case, branch in enumerate(reason.branches, 1):
                with self.within(branch, case):
                    self.reach(literal, is_direct=True)
            self.say("either_way", (), [literal])
        else:
            (branch,) = reason.branches
            with self.within(branch):
                self.reach(branch.result)
            self.say("so", (), [literal])
        self.told.add(literal)

    def _introduce(self, literals: Iterable[int], but: Sequence[str] = ()) -> None:
        """An individual without a name is brought in only when the reply first needs them."""
        for literal in () if self.met.issuperset(self.scope.origins) else literals:
            for name in self.ground.terms[literal]:
                if name not in self.met and name not in but:
                    self._meet(name)

    def _meet(self, name: str) -> None:
        if claim := self.scope.origins[name]:
            self.show(claim)
        parts = self.ground.parts(claim, name) if claim else []
        self.met.add(name)
        self.told.update(parts)
        self.say("witness" if claim else "take", [claim] * bool(claim), parts)
        self.moves[-1] = self.moves[-1]._replace(names=[name])
