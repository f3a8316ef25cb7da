"""The moves of a reply about formulas: what is known, what is needed, and where the chain breaks.

A short problem is told forwards from its facts. A long one has too many consequences for that, so
it is told backwards from the hypothesis. Beside those of `Telling` and `WorkingBack`, the kinds of
move are these:

known       The opening states the facts in `known`, and asks about the hypothesis. With
            known_at, they are too many to repeat.
turn        The attempt starts to show that the hypothesis has `truth`. With dead_end_too, it
            ends at once.
"""

import functools
from collections.abc import Iterator, Sequence

from ..logic.formulas.instances import Situation
from .examples import Example, example
from .ground import Ground, StuckError
from .lines import LOGIC
from .scope import Scope
from .search import Move
from .telling import Telling
from .working_back import WorkingBack
from .worlds import Atoms, smallest, world_of

MOST_PREMISES_FORWARDS = 16
_MOST_FACTS = 6


class Reasoning:
    """Decides which truth values the premises allow the hypothesis.

    If it `is_brief`, the way is taken as known: it has no opening, and never works backwards.
    """

    def __init__(self, ground: Ground, *, is_brief: bool = False) -> None:
        self.ground, self._telling = ground, Telling(Scope(ground))
        self.moves, self.sources = self._telling.moves, self._telling.sources
        self.worlds: dict[bool, Situation | None] = {}
        """For each truth value that has been decided, a world if it has one."""
        self.examples: dict[bool, Example] = {}
        self._proved: list[int] = []
        self._is_brief = is_brief
        self._is_backwards = len(ground.premises) > MOST_PREMISES_FORWARDS and not is_brief
        self._back = WorkingBack(self._telling, is_backwards=self._is_backwards)
        self._traits: dict[bool, list[int]] = {}
        """By truth value, what its example should show: suppositions and denied dead ends."""
        self._shown: dict[bool, set[int]] = {}
        """By truth value, what was shown under those suppositions."""
        self._truth = False

    @property
    def used(self) -> list[int]:
        """The premises on which the first proof rests."""
        return self._telling.scope.grounds(self._proved[0]) if self._proved else []

    def decide(self, truths: Sequence[bool], *, is_consistent: bool = False) -> None:
        """Rule out each value, or find its world. With consistent premises, one proof is enough."""
        if self._is_backwards:
            self._telling.derive = self._back.derive
        else:
            self._back.attempt = functools.partial(self._attempt, is_hypothesis=False)
        self._decide_all(truths, is_consistent)
        # Left as a cycle, each reply's objects would wait for the garbage collector, which is slow.
        self._telling.derive = self._back.attempt = None

    def _decide_all(self, truths: Sequence[bool], is_consistent: bool) -> None:
        root, hypothesis = self._telling.scope, self.ground.hypothesis
        if not self._is_brief:
            self._open()
        if root.conflict is not None:
            self._telling.contradict()
            self._telling.say("inconsistent")
            self.worlds, self._proved = dict.fromkeys((False, True)), [0]
            return
        goals = [(truth, -hypothesis if truth else hypothesis) for truth in truths]
        is_general = self.ground.is_general
        if not (self._is_backwards or is_general(hypothesis) or is_general(-hypothesis)):
            root.split(hypothesis)
        if not self._is_backwards and is_consistent:
            # What the facts give comes first, and then what can be asked of anybody.
            goals.sort(key=lambda pair: (not root.has(pair[1]), not is_general(pair[1])))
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
        ground, premises = self.ground, self.ground.premises.values()
        # A smaller world keeps all that is said of everyone.
        existential = [each.formula for each in premises if not each.shape.is_universal]
        for truth in (False, True):
            if world := self.worlds.get(truth):
                claim = ground.formula(ground.hypothesis if truth else -ground.hypothesis)
                traits = [n for n in self._traits[truth] if not ground.is_claim(n)]
                kept = self._telling.met.union(*map(ground.terms.__getitem__, traits))
                wanted = filter(world.holds, map(ground.formula, self._traits[truth]))
                world = self.worlds[truth] = smallest(world, [claim, *wanted, *existential], kept)
                told = self._shown[truth].union(self._telling.told, self._telling.scope.stated)
                shown, known = map(ground.atom, traits), Atoms(ground, told)
                rules = () if self._is_backwards else premises
                yield truth, example(world, claim, shown, rules, known, ground.has_identity)

    def _open(self) -> None:
        """State the facts, or if they are many, those about anybody whom the hypothesis names."""
        ground, telling = self.ground, self._telling
        scope, terms, subjects = telling.scope, ground.terms, set(ground.terms[ground.hypothesis])
        facts = [
            literal
            for literal in filter(scope.stated.__contains__, scope.known)
            if telling.met.issuperset(terms[literal])
            and abs(literal) not in ground.operators
            and scope.lines.owners[scope.known[literal]] != LOGIC
        ]
        if len(facts) > _MOST_FACTS:
            facts = [each for each in facts if not subjects.isdisjoint(terms[each])]
        firsts = [terms[each][:1] for each in facts]
        facts.sort(key=lambda each: firsts.index(terms[each][:1]))
        telling.say("known_at" if len(facts) > _MOST_FACTS else "known", facts)

    def _decide(self, truth: bool, goal: int) -> None:
        root, start = self._telling.scope, len(self.moves)
        self._truth, self._back.sought = truth, set()
        self._traits[truth] = self._back.denials = []
        self._shown[truth] = set()
        self.worlds[truth] = self._attempt(goal, is_hypothesis=True)
        if root.conflict is not None:  # The premises are inconsistent, which takes more to show.
            raise StuckError
        self._proved += [goal] * (self.worlds[truth] is None)
        if len(self.worlds) > 1 and (added := self.moves[start:]):
            if [move.kind for move in added] == ["dead_end"] and self.worlds[not truth]:
                self.moves[start] = added[0]._replace(kind="dead_end_too")
            else:
                self.moves.insert(start, Move("turn", truth=not truth))

    def _attempt(self, goal: int, *, is_hypothesis: bool) -> Situation | None:
        """Show the goal, or else where that fails. Then return a world in which it is false."""
        scope, is_general = self._telling.scope, self.ground.is_general(goal)
        is_told_first = not self._is_backwards and (is_hypothesis or not is_general)
        if -goal in scope.known and (self._telling.is_at_hand(-goal) or is_told_first):
            if -goal not in self._telling.told:
                self._telling.reach(-goal)
            if world := world_of(scope):
                return world
            raise StuckError
        if is_general and not scope.has(goal):
            self._back.sought.add(goal)
            inner = scope.enter(goal)
            if not inner.has(inner.result) and world_of(inner, -inner.result):
                with self._telling.within(inner):
                    self._traits[self._truth] += inner.supposed if is_hypothesis else ()
                    world = self._attempt(inner.result, is_hypothesis=is_hypothesis)
                    self._shown[self._truth] |= self._telling.told
                return world
        elif world := self._against(goal, is_hypothesis=is_hypothesis):
            self._back.fail(goal, world)
            return world
        if not scope.establish(goal):
            raise StuckError
        if goal not in self._telling.told or scope.supposed:
            self._telling.reach(goal)
        return None

    def _against(self, goal: int, *, is_hypothesis: bool) -> Situation | None:
        """A world in which the goal is false. For "some baker sings", one with a baker is best."""
        scope = self._telling.scope
        if scope.has(goal):
            return None
        if goal > 0 and self.ground.is_count(goal) and is_hypothesis:
            self._traits[self._truth].append(some := self.ground.some(goal))
            return world_of(scope, -goal, some) or world_of(scope, -goal)
        if goal > 0 and self.ground.is_general(-goal) and is_hypothesis:
            examples = (self.ground.parts(goal, name)[:-1] for name in scope.individuals)
            if not any(all(map(scope.known.__contains__, parts)) for parts in examples):
                inner = scope.enter(-goal)
                if world := world_of(inner, -goal):
                    self._traits[self._truth] += inner.supposed
                    return world
        return world_of(scope, -goal)
