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
from typing import Any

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
        self.derive: Callable[[int], None] = self.show
        """Tells how a known goal is arrived at."""

    def is_stated(self, literal: int) -> bool:
        reason = self.scope.known.get(literal)
        return reason is not None and reason.kind == "step" and not reason.needs

    def is_at_hand(self, literal: int) -> bool:
        """Whether the reply has shown it, or may cite a premise that states it."""
        return literal in self.told or self.is_stated(literal)

    def show(self, literal: int) -> None:
        """Tell the steps to a known literal, forwards."""
        for each in self.scope.support(literal, self.told):
            self._introduce([each])
            if not self.is_at_hand(each):
                self._justify(each, self.scope.known[each])
                self.told.add(each)

    def reach(self, goal: int, *, is_direct: bool = False) -> None:
        """Tell the way to the goal, or else to the scope's contradiction, and end by stating it."""
        if goal not in self.scope.known:
            self.contradict()
        elif goal in self.told:
            if goal not in self.moves[-1].conclusion:
                self.say("recalled", [goal])
        elif self.is_stated(goal):
            self._justify(goal, self.scope.known[goal])
            self.told.add(goal)
        elif is_direct:
            self.show(goal)
        else:
            self.derive(goal)

    def contradict(self) -> None:
        """The false line is told as a step against a supposition, or what was known first."""
        scope = self.scope
        clash, order = scope.clash(), list(scope.known)
        for need in clash.needs:
            self.show(need)
        first = min(clash.needs, key=lambda n: (n not in scope.supposed, order.index(n)))
        self.say("clash", [n for n in clash.needs if n != first], [-first], lines=[clash.line])

    @contextlib.contextmanager
    def within(self, inner: Scope, case: int = 0) -> Iterator[None]:
        """Open the scope, and afterwards forget what was shown in it."""
        self._introduce(inner.supposed, but=inner.taken)
        outer = self.scope, self.told, self.met
        self.met = self.met | {*inner.taken}
        self.say("take", (), inner.supposed, names=inner.taken, case=case)
        self.scope, self.told, self.depth = inner, self.told | {*inner.supposed}, self.depth + 1
        yield
        (self.scope, self.told, self.met), self.depth = outer, self.depth - 1

    def say(
        self, kind: str, known: Iterable[int] = (), conclusion: Iterable[int] = (), **more: Any
    ) -> None:
        move = Move(kind, self.depth, tuple(known), tuple(conclusion), **more)
        self._introduce((*move.known, *move.conclusion, *move.needs))
        for literal in (*move.known, *(-each for each in move.conclusion if kind == "clash")):
            if self.is_stated(literal):
                self.sources[literal] = self.ground.owners[self.scope.known[literal].line]
        self.moves.append(move)

    def _justify(self, literal: int, reason: Reason) -> None:
        if reason.kind in ("step", "leap"):
            self.say("step", reason.needs, [literal], lines=[reason.line])
        elif reason.kind == "example":  # This part of it does not mention the witness.
            self._meet(next(n for n, claim in self.scope.origins.items() if claim in reason.needs))
        elif reason.kind == "cases":
            if reason.line >= 0:
                options = [branch.supposed[0] for branch in reason.branches]
                known = (-each for each in self.ground.clauses[reason.line] if each not in options)
                self.say("options", known, options, lines=[reason.line])
            for case, branch in enumerate(reason.branches, 1):
                with self.within(branch, case):
                    self.reach(literal, is_direct=True)
            self.say("either_way", (), [literal])
        else:
            (branch,) = reason.branches
            with self.within(branch):
                self.reach(branch.result)
            self.say("so", (), [literal])

    def _introduce(self, literals: Iterable[int], but: Sequence[str] = ()) -> None:
        """An individual without a name is brought in only when the reply first needs them."""
        for name in (term for literal in literals for term in self.ground.terms(literal)):
            if name not in self.met and name not in but:
                self._meet(name)

    def _meet(self, name: str) -> None:
        if claim := self.scope.origins[name]:
            self.show(claim)
        parts = self.ground.parts(claim, name) if claim else []
        self.met.add(name)
        self.told.update(parts)
        self.say("witness" if claim else "take", [claim] * bool(claim), parts, names=[name])
