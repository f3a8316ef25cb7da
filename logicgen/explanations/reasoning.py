"""The moves of a reply about formulas: what is known, what is needed, and where the chain breaks.

A short problem is told forwards from its facts. A long one has too many consequences for that, so
it is told backwards from the hypothesis. A dead end is always false in some world of the premises,
and so really does not follow. Beside those of `Telling`, the kinds of move are these:

known       The opening states the facts in `known`, and asks about `conclusion`. With known_at,
            they are too many to repeat.
would       The line would give `conclusion` if `needs` held, since `known` does.
dead_end    Nothing gives `conclusion`. With denied, its opposite is `known`.
converse    The line does not give `needs`, though it may seem to, since `known` holds. So it is
            with inverse and not_enough.
turn        The attempt starts to show that the hypothesis has `truth`. With dead_end_too, it
            ends at once.
"""

import functools
from collections.abc import Callable, Iterator, Sequence

from ..logic.formulas.instances import Situation
from ..logic.formulas.tree import AND, IF, OR, subformulas
from .examples import Example, example
from .ground import Ground, StuckError
from .lines import LOGIC
from .scope import Scope
from .search import Move
from .telling import Telling
from .worlds import smallest, world_of

MOST_PREMISES_FORWARDS = 16
_MOST_FACTS, _MOST_WAYS, _DEEPEST, _FARTHEST = 6, 2, 2, 200

_World = Callable[[], Situation | None]
"""Gives a world of the scope at hand, in which whatever is sought in vain is false."""


class Reasoning(Telling):
    """Decides which truth values the premises allow the hypothesis.

    If it `is_brief`, the way is taken as known: it has no opening, and never works backwards.
    """

    def __init__(self, ground: Ground, *, is_brief: bool = False) -> None:
        super().__init__(Scope(ground))
        self.worlds: dict[bool, Situation | None] = {}
        """For each truth value that has been decided, a world if it has one."""
        self.examples: dict[bool, Example] = {}
        self.used: list[int] = []
        """The premises on which the first proof rests."""
        self._is_brief = is_brief
        self._is_backwards = len(ground.premises) > MOST_PREMISES_FORWARDS and not is_brief
        self._sought: set[int] = set()
        self._explained: set[int] = set()
        """The lines of which the reply has said why they do not help."""
        self._traits: dict[bool, list[int]] = {}
        """By truth value, what its example should show: suppositions and denied dead ends."""
        self._shown: dict[bool, set[int]] = {}
        """By truth value, what was shown under those suppositions."""
        self._truth, self._world_of = False, functools.cache(world_of)

    def decide(self, truths: Sequence[bool], *, is_consistent: bool = False) -> None:
        """Rule out each value, or find its world. With consistent premises, one proof is enough."""
        root, hypothesis = self.scope, self.ground.hypothesis
        if not self._is_brief:
            self._open()
        if root.conflict is not None:
            self.contradict()
            self.say("inconsistent")
            self.worlds, self.used = dict.fromkeys((False, True)), _places(root.grounds())
            return
        goals = [(truth, -hypothesis if truth else hypothesis) for truth in truths]
        if not self._is_backwards and not any(map(root.is_general, (hypothesis, -hypothesis))):
            root.split(hypothesis)
        if not self._is_backwards and is_consistent:
            # What the facts give comes first, and then what can be asked of anybody.
            goals.sort(key=lambda pair: (not root.has(pair[1]), not root.is_general(pair[1])))
        for truth, goal in goals:
            if not (is_consistent and None in self.worlds.values()):
                self._decide(truth, goal)
        # Where the premises can be trusted, a proof leaves nothing for an example to show.
        if not (is_consistent and None in self.worlds.values()):
            self.examples = dict(self._examples())
        if not all(each.facts or each.complete or each.everyone for each in self.examples.values()):
            raise StuckError

    def _examples(self) -> Iterator[tuple[bool, Example]]:
        """A brief example of each truth value that has a world. The world shrinks to fit it."""
        ground, premises = self.ground, list(self.ground.premises.values())
        for truth in (False, True):
            if world := self.worlds.get(truth):
                claim = ground.formula(ground.hypothesis if truth else -ground.hypothesis)
                traits = [n for n in self._traits[truth] if not ground.is_claim(n)]
                kept = self.met.union(*map(ground.terms, traits))
                wanted = filter(world.holds, map(ground.formula, self._traits[truth]))
                world = self.worlds[truth] = smallest(world, [claim, *wanted, *premises], kept)
                known = self._shown[truth].union(filter(self.is_at_hand, self.scope.known))
                shown, rules = list(map(ground.atom, traits)), premises * (not self._is_backwards)
                yield truth, example(world, claim, shown, rules, set(map(ground.atom, known)))

    def _open(self) -> None:
        """State the facts about those whom the hypothesis names."""
        ground, root = self.ground, self.scope
        subjects = set(ground.terms(ground.hypothesis))
        stated = (n for n in root.known if self.is_stated(n) and not ground.is_claim(n))
        facts = [
            literal
            for literal in stated
            if self.met.issuperset(terms := ground.terms(literal))
            and (subjects.intersection(terms) or not (terms or subjects))
            and root.grounds(literal)
        ]
        if len(facts) <= _MOST_FACTS:
            self.say("known", facts, [ground.hypothesis])
        else:
            self.say("known_at", facts * bool(subjects), [ground.hypothesis])

    def _decide(self, truth: bool, goal: int) -> None:
        root, start = self.scope, len(self.moves)
        self._truth, self._sought = truth, set()
        self._traits[truth], self._shown[truth] = [], set()
        self.worlds[truth] = self._attempt(goal, is_hypothesis=True)
        if root.conflict is not None:  # The premises are inconsistent, which takes more to show.
            raise StuckError
        if self.worlds[truth] is None and not self.used:
            self.used = _places(root.grounds(goal))
        if len(self.worlds) > 1 and (added := self.moves[start:]):
            if [move.kind for move in added] == ["dead_end"] and self.worlds[not truth]:
                self.moves[start] = added[0]._replace(kind="dead_end_too")
            else:
                self.moves.insert(start, Move("turn", truth=not truth))

    def _attempt(self, goal: int, *, is_hypothesis: bool) -> Situation | None:
        """Show the goal, or else where that fails. Then return a world in which it is false."""
        scope = self.scope
        if -goal in scope.known and (self.is_at_hand(-goal) or not self._is_backwards):
            if -goal not in self.told:
                self.reach(-goal)
            if world := world_of(scope):
                return world
            raise StuckError
        self._sought.add(goal) if scope.is_general(goal) else None
        if scope.is_general(goal) and not scope.has(goal):
            inner = scope.enter(goal)
            if not inner.has(inner.result) and self._world_of(inner, -inner.result):
                with self.within(inner):
                    self._traits[self._truth] += inner.supposed * is_hypothesis
                    world = self._attempt(inner.result, is_hypothesis=is_hypothesis)
                    self._shown[self._truth] |= self.told
                return world
        elif world := self._against(goal, is_hypothesis=is_hypothesis):
            self._break(goal, world)
            return world
        if not scope.establish(goal):
            raise StuckError
        if goal not in self.told or scope.supposed:
            self.reach(goal)
        return None

    def _against(self, goal: int, *, is_hypothesis: bool) -> Situation | None:
        """A world in which the goal is false. For "some baker sings", one with a baker is best."""
        scope = self.scope
        if scope.has(goal):
            return None
        if goal > 0 and self.ground.is_count(goal) and is_hypothesis:
            self._traits[self._truth].append(some := self.ground.some(goal))
            return world_of(scope, -goal, some) or world_of(scope, -goal)
        if goal > 0 and scope.is_general(-goal) and is_hypothesis:
            examples = (self.ground.parts(goal, name)[:-1] for name in scope.individuals)
            if not any(all(each in scope.known for each in parts) for parts in examples):
                inner = scope.enter(-goal)
                if world := world_of(inner, -goal):
                    self._traits[self._truth] += inner.supposed
                    return world
        return self._world_of(scope, -goal)

    def _break(self, goal: int, world: Situation) -> None:
        """Tell how far the facts lead towards the goal, and then what is missing."""
        scope, ground = self.scope, self.ground
        terms = set(ground.terms(goal))
        for literal, why in () if self._is_backwards else scope.known.items():
            is_near = why.kind == "step" and terms.issuperset(ground.terms(literal))
            if (
                is_near
                and not ground.is_claim(literal)
                and len(self._owners(literal, -literal)) > 1
            ):
                self.show(literal)
        self._seek(goal, (), lambda: world)

    def derive(self, literal: int) -> None:
        if self._is_backwards:
            self._seek(literal, (), functools.partial(self._world_of, self.scope))
        else:
            self.show(literal)

    def _seek(self, literal: int, path: tuple[int, ...], world: _World) -> None:
        """Work back from a literal, which is known or else false in the world."""
        reason = self.scope.known.get(literal)
        if reason and (
            not (self._is_backwards and reason.kind == "step" and len(path) < _FARTHEST)
            or self.is_at_hand(literal)
            or literal in self._sought
        ):
            self.show(literal)
            return
        self._sought.add(literal)
        path, tried = (*path, literal), 0
        for line in self._ways(literal, path):
            if literal in self.told:
                break
            if reason and line == reason.line:
                self._follow(line, 0, path, world)
                break
            if tried < _MOST_WAYS and (lack := self._lack(line, path, world)):
                tried += 1
                self._follow(line, lack, path, world)
        if reason:
            self.show(literal)
        elif not tried:
            self._dead_end(literal)

    def _follow(self, line: int, lack: int, path: tuple[int, ...], world: _World) -> None:
        """Say what the line needs to give the last of the path, and seek each need up to `lack`."""
        scope, needs = self.scope, self.ground.needs(line, path[-1])
        for each in (*needs, -lack):
            reason = scope.known.get(each)
            if reason and (reason.kind == "example" or not self._is_backwards):
                self.show(each)
        known = list(filter(self.is_at_hand, needs))
        if lacking := tuple(each for each in needs if each not in known):
            self.say("would", known, path[-1:], lines=[line], needs=lacking)
        for need in lacking[: lacking.index(lack) if lack else None]:
            if need in scope.known:
                self._seek(need, path, world)
        if not lack:
            return
        if len(path) == 1 or self.is_at_hand(-lack):  # The chain's first link, and its last.
            self._traits[self._truth] += [-path[-1]] if self.is_at_hand(-lack) else [-lack]
        if self.is_at_hand(-lack):
            self._explained.add(line)
            self.say("denied", [-lack])
        elif scope.is_general(lack) and self.depth < _DEEPEST and not self._is_backwards:
            self._attempt(lack, is_hypothesis=False)
        else:
            self._seek(lack, path, world)

    def _lack(self, line: int, path: Sequence[int], world: _World) -> int:
        """The line's first need that is false in the world, or 0 if one was sought before."""
        unknown = [n for n in self.ground.needs(line, path[-1]) if n not in self.scope.known]
        if not self._sought.isdisjoint(unknown) or not (found := world()):
            return 0
        return next((n for n in unknown if not found.holds(self.ground.formula(n))), 0)

    def _ways(self, literal: int, path: Sequence[int]) -> list[int]:
        """For each premise the best line that could give the literal, those that lack least first.

        If none looks hopeful, the best of the others shows what is missing.
        """
        scope, ground, reason = self.scope, self.ground, self.scope.known.get(literal)
        best: dict[int, tuple[bool, int, int, int]] = {}
        for line in scope.holding[literal] if len(path) <= _FARTHEST else ():
            needs = ground.needs(line, literal)
            unknown = [each for each in needs if each not in scope.known]
            if (reason and line == reason.line) or (unknown and self._is_apt(line, path)):
                is_hopeless = any(not scope.holding[n] or self.is_at_hand(-n) for n in unknown)
                rank = (is_hopeless, len(unknown), sum(not self.is_at_hand(n) for n in needs), line)
                # Each side of a claim's "or" is a way of its own.
                is_side = ground.operator(literal) == (OR if literal > 0 else AND)
                way = LOGIC - line if is_side else ground.owners[line]
                best[way] = min(best.get(way, rank), rank)
        ranked = sorted((hopeless, lacking, line) for hopeless, _, lacking, line in best.values())
        hopeful = [line for is_hopeless, _, line in ranked if not is_hopeless]
        return hopeful or [line for _, _, line in ranked[: 1 + (ground.is_claim(literal))]]

    def _is_apt(self, line: int, path: Sequence[int]) -> bool:
        """Whether it makes no circle, and something known speaks for each individual it adds."""
        ground, literal, owner = self.ground, path[-1], self.ground.owners[line]
        needs = ground.needs(line, literal)
        met = [each for each in needs if each in self.scope.known]
        unknown = [each for each in needs if each not in met]
        barred = (*path, ground.hypothesis) if owner == LOGIC else path
        if line in self._explained or any(n in barred or -n in barred for n in needs):
            return False
        if owner == LOGIC and not ground.is_claim(literal):  # A claim is taken apart.
            if not met or not all(self._owners(n) for n in unknown if ground.is_claim(n)):
                return False
        elif owner == LOGIC and ground.is_count(literal) and not met:
            return False
        vouched = ground.named_in(owner).union(*map(ground.terms, (literal, *met)))
        # A witness is worth naming for the hypothesis's sake, but not for any stray relation's.
        vouched &= vouched if ground.is_claim(literal) else self.met
        is_stray = (not vouched.issuperset(terms) for terms in map(ground.terms, unknown))
        is_reflexive = (len({*terms}) < len(terms) for terms in map(ground.terms, unknown))
        return not (any(is_stray) or any(is_reflexive))

    def _dead_end(self, literal: int) -> None:
        """Nothing shows the literal. A premise that seems to may have been read backwards."""
        ground = self.ground
        self._traits[self._truth].append(-literal)
        self.say("dead_end", (), [literal])
        for line in self.scope.holding[-literal]:
            known = [-each for each in ground.needs(line, -literal)]
            is_new = ground.owners[line] != LOGIC and line not in self._explained
            if is_new and len(known) == 1 and self.is_at_hand(known[0]):
                self._explained.add(line)
                self.say(_misreading(ground, line, literal), known, lines=[line], needs=(literal,))
                return

    def _owners(self, *literals: int) -> set[int]:
        """The premises that have a line with one of the literals."""
        lines = (line for literal in literals for line in self.scope.holding[literal])
        return {self.ground.owners[line] for line in lines} - {LOGIC}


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


def _places(grounds: int) -> list[int]:
    return [place for place in range(grounds.bit_length()) if grounds >> place & 1]
