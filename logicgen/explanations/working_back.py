"""Works back from a goal to what it would need, and on to where the chain holds or breaks.

A dead end is always false in some world of the premises, and so really does not follow. The kinds
of move are these:

would       The line would give `conclusion` if `needs` held, since `known` does.
dead_end    Nothing gives `conclusion`. With denied, its opposite is `known`.
converse    The line does not give `needs`, though it may seem to, since `known` holds. So it is
            with inverse and not_enough.
look_alike  `known` only resembles the dead end.
"""

from collections.abc import Callable, Sequence

from ..logic.formulas.instances import Situation
from ..logic.formulas.tree import AND, EQUALS, IF, OR, subformulas
from .ground import Ground
from .kernel import NONE
from .lines import LOGIC
from .scope import Scope
from .telling import Telling
from .worlds import holds, world_of

_MOST_WAYS, _DEEPEST, _FARTHEST = 2, 2, 200

_World = Situation | Scope
"""A world in which whatever is sought in vain is false, or a scope of which any world will do."""


class WorkingBack:
    """Unless it `is_backwards` throughout, it works back only from what is not known.

    It leaves a need that is a general claim to `attempt`, if there is one.
    """

    def __init__(self, telling: Telling, *, is_backwards: bool) -> None:
        self._telling, self._ground, self._is_backwards = telling, telling.ground, is_backwards
        self.attempt: Callable[[int], object] | None = None
        self.sought: set[int] = set()
        self.denials: list[int] = []
        """The opposites of the dead ends, and of the first and last link of each broken chain."""
        self._explained: list[set[int]] = []
        """For the lines of which the reply has said why they do not help, their `needs`."""

    def fail(self, goal: int, world: Situation) -> None:
        """Tell how far the facts lead towards the goal, and then what is missing."""
        telling, ground = self._telling, self._ground
        subjects = set(ground.terms[goal])
        for literal, line in () if self._is_backwards else telling.scope.known.items():
            terms = ground.terms[literal]
            is_near = telling.met.issuperset(terms) and not (terms and subjects.isdisjoint(terms))
            is_new = is_near and line != NONE and not telling.is_at_hand(literal)
            if is_new and ground.is_shared(literal):
                telling.show(literal)
        self._seek(goal, (), world)

    def derive(self, literal: int) -> None:
        """Tell the way to a known literal, with the dead ends that come before it."""
        self._seek(literal, (), self._telling.scope)

    def _seek(self, literal: int, path: tuple[int, ...], world: _World) -> None:
        """Work back from a literal, which is known or else false in the world."""
        telling = self._telling
        own = telling.scope.known.get(literal)
        if own is not None and (
            not (self._is_backwards and own != NONE and len(path) < _FARTHEST)
            or telling.is_at_hand(literal)
            or literal in self.sought
        ):
            telling.show(literal)
            return
        self.sought.add(literal)
        path, tried = (*path, literal), 0
        for line, needs in self._ways(literal, path):
            if literal in telling.told:
                break
            if line == own:
                self._follow(line, needs, 0, path, world)
                break
            if tried < _MOST_WAYS and (lack := self._lack(needs, world)):
                tried += 1
                self._follow(line, needs, lack, path, world)
        if own is not None:
            telling.show(literal)
        elif not tried:
            self._dead_end(literal)

    def _follow(
        self, line: int, needs: list[int], lack: int, path: tuple[int, ...], world: _World
    ) -> None:
        """Say what the line needs to give the last of the path, and seek each need up to `lack`."""
        telling, scope = self._telling, self._telling.scope
        is_general = self._ground.is_general(lack)
        if scope.origins or not self._is_backwards:
            for each in needs if is_general else (*needs, -lack):
                if each in scope.known and (not self._is_backwards or scope.is_of_witness(each)):
                    telling.show(each)
        told, stated = telling.told, scope.stated
        if lacking := [each for each in needs if each not in told and each not in stated]:
            known = [each for each in needs if each not in lacking]
            telling.say("would", known, path[-1:], line, lacking)
        for need in lacking:
            if need == lack or -lack in told or -lack in stated:
                break
            if need in scope.known:
                self._seek(need, path, world)
        if lack and telling.is_at_hand(-lack):
            self.denials.append(-path[-1])  # This is the chain's last link.
            self._explained.append({*needs, -path[-1]})
            telling.say("denied", [-lack])
        elif lack:
            self.denials += [-lack] * (len(path) == 1)  # This is its first.
            if is_general and telling.depth < _DEEPEST and self.attempt:
                self.attempt(lack)
            else:
                self._seek(lack, path, world)

    def _lack(self, needs: list[int], world: _World) -> int:
        """A need that is false in the world, or 0 if one was sought before."""
        known = self._telling.scope.known
        unknown = [each for each in needs if each not in known]
        if not self.sought.isdisjoint(unknown):
            return 0
        if not (found := world_of(world) if isinstance(world, Scope) else world):
            return 0
        for need in unknown:
            if self._telling.is_at_hand(-need):
                return need
        for need in unknown:
            if not holds(found, self._ground, need):
                return need
        return 0

    def _ways(self, literal: int, path: Sequence[int]) -> list[tuple[int, list[int]]]:
        """For each premise the best line that could give the literal, with its needs.

        Those that lack least come first. If none looks hopeful, the best of the others shows what
        is missing.
        """
        scope, ground = self._telling.scope, self._ground
        lines, known, ways = scope.lines, scope.known, []
        for line in lines.holding(literal) if len(path) <= _FARTHEST else ():
            needs = lines.needs(line, literal)
            if line == known.get(literal) or self._is_apt(lines.owners[line], needs, path):
                ways.append((line, needs))
        if len(ways) < 2:
            return ways
        # Each side of a claim's "or" is a way of its own.
        is_side = ground.operator(literal) == (OR if literal > 0 else AND)
        best = {}
        for _, is_hopeless, _, lacking, line, needs in sorted(map(self._rank, ways), reverse=True):
            best[line if is_side else lines.owners[line]] = lacking, line, is_hopeless, needs
        ranked = sorted(best.values())
        hopeful = [way for way in ranked if not way[2]] or ranked[: 1 + ground.is_claim(literal)]
        return [(line, needs) for _, line, _, needs in hopeful]

    def _rank(self, way: tuple[int, list[int]]) -> tuple[int, bool, int, int, int, list[int]]:
        """Of one premise's lines, the least by this key is the most natural.

        A reader follows the relations that are known, so those that are not count most.
        """
        told, scope = self._telling.told, self._telling.scope
        relations = unknown = lacking = 0
        is_hopeless = False
        for need in way[1]:
            lacking += need not in told and need not in scope.stated
            if need not in scope.known:
                relations, unknown = relations + (len(self._ground.terms[need]) > 1), unknown + 1
                is_denied = -need in told or -need in scope.stated
                is_hopeless = is_hopeless or is_denied or not scope.lines.holding(need)
        return relations, is_hopeless, unknown, lacking, *way

    def _is_apt(self, owner: int, needs: list[int], path: Sequence[int]) -> bool:
        """Whether a line lacks something, makes no circle, and adds only individuals for whom
        something known speaks."""
        ground, known, literal = self._ground, self._telling.scope.known, path[-1]
        barred = (*path, ground.hypothesis) if owner == LOGIC else path
        for need in needs:
            if need in barred or -need in barred:
                return False
        met, unknown = known.keys() & needs, [need for need in needs if need not in known]
        if not unknown or (self._explained and {*needs, -literal} in self._explained):
            return False
        is_claim = literal in ground.operators or -literal in ground.operators
        if owner == LOGIC and not is_claim:  # A claim is taken apart.
            if not met or not all(self._is_offered(n) for n in unknown if ground.is_claim(n)):
                return False
        elif owner == LOGIC and ground.is_count(literal) and not met:
            return False
        own, vouched = ground.terms[literal], None
        for need in unknown:
            terms = ground.terms[need]
            # A witness is worth naming for the hypothesis's sake, but not for any stray relation's.
            if terms == own and len(own) == 1 and (is_claim or own[0] in self._telling.met):
                continue
            if vouched is None:
                vouched = {*own, *ground.named_in(owner)}.union(*[ground.terms[n] for n in met])
                vouched &= vouched if is_claim else self._telling.met
            if len(vouched.intersection(terms)) < len(terms):  # It is stray, or reflexive.
                return False
        return True

    def _is_offered(self, literal: int) -> bool:
        """Whether a line of some premise holds it."""
        lines = self._telling.scope.lines
        return any(lines.owners[line] != LOGIC for line in lines.holding(literal))

    def _dead_end(self, literal: int) -> None:
        """Nothing shows the literal. A premise that seems to may have been read backwards."""
        telling, lines = self._telling, self._telling.scope.lines
        self.denials.append(-literal)
        telling.say("dead_end", (), [literal])
        for line in lines.holding(-literal):
            needs, owner = lines.needs(line, -literal), lines.owners[line]
            is_near = len(needs) == 1 and owner != LOGIC and telling.is_at_hand(-needs[0])
            if is_near and {*needs, literal} not in self._explained:
                self._explained.append({*needs, literal})
                kind = _misreading(self._ground, owner, -needs[0], literal)
                telling.say(kind, [-needs[0]], (), line, [literal])
                return
        for fact in filter(telling.is_at_hand, self._ground.akin(literal, telling.scope.known)):
            if self._resembles(fact, literal):
                telling.say("look_alike", [fact])
                return

    def _resembles(self, fact: int, literal: int) -> bool:
        """Whether it is another count, or says the same the other way round or of somebody else."""
        ground = self._ground
        if ground.is_claim(literal):
            return ground.is_count(literal) and ground.is_count(fact)
        given, sought = ground.terms[fact], ground.terms[literal]
        is_close = given == sought[::-1] or not (self._is_backwards or given[1:])
        return is_close and ground.name(fact) != EQUALS and self._telling.met.issuperset(given)


def _misreading(ground: Ground, owner: int, fact: int, literal: int) -> str:
    """How a premise that says "the fact, or not the literal" could be taken to give the literal."""
    parts = subformulas(ground.premises[owner].formula)
    rule = next((part for part in parts if part.operator == IF), None)
    if rule is None or ground.is_claim(fact) or ground.is_claim(literal):
        return "not_enough"
    conditions = {part.name for part in subformulas(rule.parts[0])}
    if (ground.name(fact) in conditions) == (ground.name(literal) in conditions):
        return "not_enough"
    return "converse" if ground.name(literal) in conditions else "inverse"
