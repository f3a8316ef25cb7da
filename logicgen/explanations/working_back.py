"""Works back from a goal to what it would need, and on to where the chain holds or breaks.

A dead end is always false in some world of the premises, and so really does not follow. The kinds
of move are these:

would       The line would give `conclusion` if `needs` held, since `known` does.
dead_end    Nothing gives `conclusion`. With denied, its opposite is `known`.
converse    The line does not give `needs`, though it may seem to, since `known` holds. So it is
            with inverse and not_enough.
look_alike  `known` only resembles the dead end.
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..logic.formulas.instances import Situation
from ..logic.formulas.tree import AND, EQUALS, IF, OR, subformulas
from .ground import Ground
from .lines import LOGIC
from .telling import Telling
from .worlds import world_of

_MOST_WAYS, _DEEPEST, _FARTHEST = 2, 2, 200

_World = Callable[[], Situation | None]
"""Gives a world of the scope at hand, in which whatever is sought in vain is false."""


class _Way(NamedTuple):
    """A line that could give a literal. Of one premise's lines, the least is the most natural."""

    relations: int
    """How many of its unknown needs are relations. A reader follows those that are known."""
    is_hopeless: bool
    unknown: int
    lacking: int
    """How many of its needs the reply does not have at hand, known or not."""
    line: int


class WorkingBack:
    """Unless it `is_backwards` throughout, it works back only from what is not known.

    It leaves a need that is a general claim to `attempt`.
    """

    def __init__(
        self, telling: Telling, attempt: Callable[[int], object], *, is_backwards: bool
    ) -> None:
        self._telling, self._ground = telling, telling.ground
        self._attempt, self._is_backwards = attempt, is_backwards
        self.sought: set[int] = set()
        self.denials: list[int] = []
        """The opposites of the dead ends, and of the first and last link of each broken chain."""
        self._explained: set[int] = set()
        """The lines of which the reply has said why they do not help."""

    def fail(self, goal: int, world: Situation) -> None:
        """Tell how far the facts lead towards the goal, and then what is missing."""
        scope, ground = self._telling.scope, self._ground
        subjects = set(ground.terms(goal))
        for literal, why in () if self._is_backwards else scope.known.items():
            terms = set(ground.terms(literal))
            is_near = terms <= self._telling.met and (terms & subjects or not terms)
            if is_near and why.kind == "step" and ground.is_shared(literal):
                self._telling.show(literal)
        self._seek(goal, (), lambda: world)

    def derive(self, literal: int) -> None:
        """Tell the way to a known literal, with the dead ends that come before it."""
        scope = self._telling.scope
        self._seek(literal, (), functools.cache(lambda: world_of(scope)))

    def _seek(self, literal: int, path: tuple[int, ...], world: _World) -> None:
        """Work back from a literal, which is known or else false in the world."""
        reason = self._telling.scope.known.get(literal)
        if reason and (
            not (self._is_backwards and reason.kind == "step" and len(path) < _FARTHEST)
            or self._telling.is_at_hand(literal)
            or literal in self.sought
        ):
            self._telling.show(literal)
            return
        self.sought.add(literal)
        path, tried = (*path, literal), 0
        for line in self._ways(literal, path):
            if literal in self._telling.told:
                break
            if reason and line == reason.line:
                self._follow(line, 0, path, world)
                break
            if tried < _MOST_WAYS and (lack := self._lack(line, path, world)):
                tried += 1
                self._follow(line, lack, path, world)
        if reason:
            self._telling.show(literal)
        elif not tried:
            self._dead_end(literal)

    def _follow(self, line: int, lack: int, path: tuple[int, ...], world: _World) -> None:
        """Say what the line needs to give the last of the path, and seek each need up to `lack`."""
        scope, needs = self._telling.scope, self._ground.needs(line, path[-1])
        for each in needs if lack and scope.is_general(lack) else (*needs, -lack):
            reason = scope.known.get(each)
            if reason and (reason.kind == "example" or not self._is_backwards):
                self._telling.show(each)
        known = list(filter(self._telling.is_at_hand, needs))
        if lacking := tuple(each for each in needs if each not in known):
            self._telling.say("would", known, path[-1:], lines=[line], needs=lacking)
        for need in lacking[: lacking.index(lack) if lack else None]:
            if need in scope.known and not self._telling.is_at_hand(-lack):
                self._seek(need, path, world)
        if not lack:
            return
        if len(path) == 1 or self._telling.is_at_hand(
            -lack
        ):  # The chain's first link, and its last.
            self.denials += [-path[-1]] if self._telling.is_at_hand(-lack) else [-lack]
        if self._telling.is_at_hand(-lack):
            self._explained.add(line)
            self._telling.say("denied", [-lack])
        elif scope.is_general(lack) and self._telling.depth < _DEEPEST and not self._is_backwards:
            self._attempt(lack)
        else:
            self._seek(lack, path, world)

    def _lack(self, line: int, path: Sequence[int], world: _World) -> int:
        """A need of the line that is false in the world, or 0 if one was sought before."""
        unknown = [
            n for n in self._ground.needs(line, path[-1]) if n not in self._telling.scope.known
        ]
        if not self.sought.isdisjoint(unknown) or not (found := world()):
            return 0
        unknown.sort(key=lambda need: not self._telling.is_at_hand(-need))
        return next((n for n in unknown if not found.holds(self._ground.formula(n))), 0)

    def _ways(self, literal: int, path: Sequence[int]) -> list[int]:
        """For each premise the best line that could give the literal, those that lack least first.

        If none looks hopeful, the best of the others shows what is missing.
        """
        scope, ground, is_at_hand = self._telling.scope, self._ground, self._telling.is_at_hand
        reason, best = scope.known.get(literal), dict[int, _Way]()
        for line in scope.holding[literal] if len(path) <= _FARTHEST else ():
            needs = ground.needs(line, literal)
            unknown = [each for each in needs if each not in scope.known]
            if (reason and line == reason.line) or (unknown and self._is_apt(line, path)):
                way = _Way(
                    relations=sum(len(ground.terms(each)) > 1 for each in unknown),
                    is_hopeless=any(not scope.holding[n] or is_at_hand(-n) for n in unknown),
                    unknown=len(unknown),
                    lacking=sum(not is_at_hand(each) for each in needs),
                    line=line,
                )
                # Each side of a claim's "or" is a way of its own.
                is_side = ground.operator(literal) == (OR if literal > 0 else AND)
                key = LOGIC - line if is_side else ground.owners[line]
                best[key] = min(best.get(key, way), way)
        ways = sorted(best.values(), key=lambda way: (way.lacking, way.line))
        hopeful = [way for way in ways if not way.is_hopeless]
        return [way.line for way in hopeful or ways[: 1 + ground.is_claim(literal)]]

    def _is_apt(self, line: int, path: Sequence[int]) -> bool:
        """Whether it makes no circle, and something known speaks for each individual it adds."""
        ground, literal, owner = self._ground, path[-1], self._ground.owners[line]
        needs = ground.needs(line, literal)
        met = [each for each in needs if each in self._telling.scope.known]
        unknown = [each for each in needs if each not in met]
        barred = (*path, ground.hypothesis) if owner == LOGIC else path
        if line in self._explained or any(n in barred or -n in barred for n in needs):
            return False
        if owner == LOGIC and not ground.is_claim(literal):  # A claim is taken apart.
            if not met or not all(self._is_offered(n) for n in unknown if ground.is_claim(n)):
                return False
        elif owner == LOGIC and ground.is_count(literal) and not met:
            return False
        vouched = ground.named_in(owner).union(*map(ground.terms, (literal, *met)))
        # A witness is worth naming for the hypothesis's sake, but not for any stray relation's.
        vouched &= vouched if ground.is_claim(literal) else self._telling.met
        is_stray = (not vouched.issuperset(terms) for terms in map(ground.terms, unknown))
        is_reflexive = (len({*terms}) < len(terms) for terms in map(ground.terms, unknown))
        return not (any(is_stray) or any(is_reflexive))

    def _is_offered(self, literal: int) -> bool:
        """Whether a line of some premise holds it."""
        return any(
            self._ground.owners[line] != LOGIC for line in self._telling.scope.holding[literal]
        )

    def _dead_end(self, literal: int) -> None:
        """Nothing shows the literal. A premise that seems to may have been read backwards."""
        ground = self._ground
        self.denials.append(-literal)
        self._telling.say("dead_end", (), [literal])
        for line in self._telling.scope.holding[-literal]:
            known = [-each for each in ground.needs(line, -literal)]
            is_new = ground.owners[line] != LOGIC and line not in self._explained
            if is_new and len(known) == 1 and self._telling.is_at_hand(known[0]):
                self._explained.add(line)
                self._telling.say(
                    _misreading(ground, line, literal), known, lines=[line], needs=(literal,)
                )
                return
        others = (
            each
            for each in self._telling.scope.known
            if each * literal > 0 and self._telling.is_at_hand(each)
        )
        if other := next((each for each in others if self._resembles(each, literal)), 0):
            self._telling.say("look_alike", [other])

    def _resembles(self, fact: int, literal: int) -> bool:
        """Whether it is another count, or says the same the other way round or of somebody else."""
        ground = self._ground
        if ground.is_claim(literal):
            return ground.is_count(literal) and ground.is_count(fact)
        given, sought = ground.atom(abs(fact)), ground.atom(abs(literal))
        is_close = given.terms == sought.terms[::-1] or not (self._is_backwards or given.terms[1:])
        return (
            given.name == sought.name != EQUALS and is_close and self._telling.met >= {*given.terms}
        )


def _misreading(ground: Ground, line: int, literal: int) -> str:
    """How the line's premise could be taken to give a literal whose opposite the line holds."""
    parts = subformulas(ground.premises[ground.owners[line]])
    rule = next((part for part in parts if part.operator == IF), None)
    if rule is None or any(map(ground.is_claim, ground.clauses[line])):
        return "not_enough"
    conditions = {part.name for part in subformulas(rule.parts[0])}
    inside = [n for n in ground.clauses[line] if ground.atom(abs(n)).name in conditions]
    if len(inside) != 1:
        return "not_enough"
    return "converse" if inside == [-literal] else "inverse"
