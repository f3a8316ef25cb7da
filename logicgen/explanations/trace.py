"""A worked reply: what its task asks to be shown, from all the premises or from a certificate."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from ..errors import UsageError
from ..logic.formulas.instances import Situation, put
from ..logic.formulas.tree import ATOM, EQUALS, Formula, negated
from ..logic.glucose import NO_DEADLINE, Deadline
from ..problem import Problem, uses_identity
from .ground import Ground, StuckError
from .lines import Lines
from .narrator import WORD, Narrator
from .reasoning import Reasoning
from .refutation import Refutation
from .search import Move, Search
from .speaker import Phrase, speaker_of

MOST_CHARACTERS = 1_000_000
ReasoningName = Literal["search", "certificate"]
TaskName = Literal["entailment", "three-way", "verdict", "certificate"]

# For each verdict, whether the hypothesis can be false, and whether it can be true.
_POSSIBLE = {
    "entailed": (False, True),
    "contradicted": (True, False),
    "undetermined": (True, True),
    "inconsistent": (False, False),
}


class ExplanationTooLongError(UsageError):
    """The row is sound, but its proof is beyond any reader."""


class Explanation(NamedTuple):
    """A text with one step a line, and the certificate that it arrives at."""

    text: str
    core: tuple[int, ...] | None
    """A minimal core, if the hypothesis follows. A search finds one only for "certificate"."""
    countermodel: Situation | None


def worked_text(problem: Problem, task: str | None, reasoning: ReasoningName = "search") -> str:
    """The text of `worked`, without the time that it takes to write out a countermodel."""
    return _Trace(problem, task, NO_DEADLINE).text(reasoning, MOST_CHARACTERS)


def worked(
    problem: Problem,
    task: str | None = None,
    reasoning: ReasoningName = "search",
    *,
    deadline: Deadline = NO_DEADLINE,
    most_characters: int = MOST_CHARACTERS,
) -> Explanation:
    """Argue what the task asks. A text that does not bear out the known verdict raises UsageError.

    With no task, it argues whether the hypothesis follows, and goes on to disprove the hypothesis
    if the premises rule it out. A search sees only the premises and the hypothesis. If formulas are
    beyond plain reasoning, the solver does that search, and the text tells what it found.
    """
    trace = _Trace(problem, task, deadline)
    text = trace.text(reasoning, most_characters)
    world = trace.situations.get(False)
    return Explanation(text, trace.core, world and trace.as_told(world))


class _Trace:
    """Tells one problem. Once its lines are spent, `situations` and `core` hold what it found."""

    def __init__(self, problem: Problem, task: str | None, deadline: Deadline) -> None:
        # Inconsistent premises have no answer among the three.
        self._task = "verdict" if (task, problem.verdict) == ("three-way", "inconsistent") else task
        self._asks_both = task in ("three-way", "verdict")
        self._goes_on = task is None and problem.verdict in ("contradicted", "inconsistent")
        self._truths = (False, True) if self._asks_both or self._goes_on else (False,)
        self._problem, self._deadline = problem, deadline
        self._speaker = speaker_of(problem.words)
        self._names = problem.words.spare_names()
        self.situations: dict[bool, Situation | None] = {}
        """For each truth value of the hypothesis that is decided, a situation if it has one."""
        self.as_told: Callable[[Situation], Situation] = lambda world: world
        """Gives the situation in which the hypothesis is false the names that the text uses."""
        self.core: tuple[int, ...] | None = None

    def text(self, reasoning: ReasoningName, most_characters: int) -> str:
        kept, length = [], -1
        for step in self.searched() if reasoning == "search" else self.certified(in_turn=False):
            kept.append(step)
            if (length := length + len(step) + 1) > most_characters:
                raise ExplanationTooLongError(
                    f"The explanation of {self._problem.id} goes beyond the limit of "
                    f"{most_characters:,} characters. Use smaller problems, or do without "
                    "explanations."
                )
        return "\n".join(kept)

    def searched(self) -> Iterator[str]:
        problem, is_consistent = self._problem, self._task == "three-way"
        if problem.words.pack:
            search = Search(Lines(problem, self._names, self._truths, None, self._deadline))
            # Up to its first answer, the text is the same whether or not it goes on.
            asked = (False,) if self._goes_on else self._truths
            # The facts often settle a clause at once. The first word would then give the answer
            # away, unless every text opens with the supposition.
            moves = search.moves(asked, is_consistent=is_consistent, is_direct=False)
            more = search.suppose(True) if self._goes_on else ()
            yield from self._told(search, itertools.chain(moves, more))
            found: Search | Reasoning = search
        elif reasoning := self._reasoning(self._truths):
            yield from self._reasoned(reasoning)
            found = reasoning
        else:
            yield from self.certified(in_turn=True)
            return
        if self._task == "certificate" and self.situations[False] is None:
            # The task asks for no spare premise, and only the solver can tell that there is none.
            used = found.used
            self.core = tuple(used[n] for n in problem.keeping(used).solved().core or ())
            yield from [self._citing("used", used)] if used else []
            if spare := sorted({*used} - {*self.core}):
                yield self._citing("spare", spare)
        yield self._conclusion()

    def _reasoning(
        self, truths: Sequence[bool], core: Sequence[int] | None = None
    ) -> Reasoning | None:
        """The reasoning from all the premises or from a core, or None if it gets stuck."""
        problem = self._problem
        with contextlib.suppress(StuckError):
            places = range(len(problem.shaped) - 1) if core is None else sorted(core)
            reasoning = Reasoning(
                Ground(problem, places, self._deadline), is_brief=core is not None
            )
            reasoning.decide(truths, is_consistent=self._task == "three-way")
            return reasoning
        return None

    def _reasoned(self, reasoning: Reasoning) -> Iterator[str]:
        ground, worlds = reasoning.ground, reasoning.worlds
        sources, names = reasoning.sources.get, self._names
        narrator = Narrator(
            self._problem, ground.formula, sources, names, ground.named, ground.hypothesis
        )
        yield from map(narrator.step, reasoning.moves)
        self._deadline.check()
        keys = ("example", "example_too") if self._asks_both else ("counterexample",)
        for key, (truth, example) in zip(keys, reasoning.examples.items(), strict=False):
            yield narrator.example(truth, example, key)
        self.situations |= worlds
        if worlds.get(False):
            self.as_told = narrator.world

    def certified(self, *, in_turn: bool) -> Iterator[str]:
        """For each truth value that matters, a situation or the search over a core alone.

        If they are supposed `in_turn`, the first sentence does not give the answer away.
        """
        problem, truths = self._problem, self._truths
        if problem.core is None and problem.countermodel is None:
            problem = problem.solved(self._deadline)
        if self._asks_both and not in_turn and problem.verdict in ("entailed", "contradicted"):
            truths = (problem.verdict == "contradicted",)
        for truth in (each for each in truths if each not in self.situations):
            known = problem
            if truth:
                known = replace(problem, hypothesis=negated(problem.hypothesis))
                known = known.solved(self._deadline)
            if known.core is not None:
                yield from self._refutation(truth, known.core)
                if self._task == "three-way":
                    break
            elif known.countermodel:
                yield from [f"Suppose that the hypothesis is {WORD[truth]}."] * in_turn
                yield from self._countermodel(truth, known.countermodel)
        self.core = problem.core
        yield self._conclusion()

    def _refutation(self, truth: bool, core: Sequence[int]) -> Iterator[str]:
        problem = self._problem
        if not all(0 <= place < len(problem.premises) for place in core):
            raise self._damaged("core")
        reasoning = None if problem.words.pack else self._reasoning([truth], core)
        if reasoning and reasoning.worlds[truth] is None:
            yield from self._reasoned(reasoning)
            return
        if problem.needs_search:
            search = Search(Refutation(problem, self._names, truth, core, self._deadline))
        else:
            search = Search(Lines(problem, self._names, [truth], core, self._deadline))
        moves = search.moves([truth], is_direct=not problem.needs_search)
        # An assumption helps only towards a model, and a core has none.
        moves = (move for move in moves if move.kind != "pure")
        yield from self._told(search, moves)
        if self.situations[truth] is not None:
            raise self._damaged("core")

    def _countermodel(self, truth: bool, stored: Situation) -> Iterator[str]:
        problem = self._problem
        named, taken = problem.individuals, dict(problem.symbols)
        spare = (name for name in problem.words.spare_names() if name not in taken)
        unnamed = [name for name in stored.individuals if name not in named]
        names = dict(zip(unnamed, spare, strict=False))
        individuals = (*named, *names.values())
        world = Situation(individuals, frozenset(put(atom, names) for atom in stored.atoms))
        world = world.closed()
        facts = frozenset(atom for atom in world.atoms if atom.name != EQUALS)
        fits = all(a.name in taken and {*a.terms} <= {*individuals} for a in facts)
        claim = problem.hypothesis if truth else negated(problem.hypothesis)
        has_identity = uses_identity(*problem.formulas)
        has_terms = any(taken.values()) or has_identity or not taken
        is_model = all(map(world.holds, (*problem.premises, claim)))
        if not (fits and is_model and (individuals or not has_terms)):
            raise self._damaged("countermodel")
        self.situations[truth] = world
        if has_terms:
            yield from self._speaker.situation(world._replace(atoms=facts))
            yield from self._speaker.identities(world) if has_identity else ()
        else:
            atoms = (Formula(ATOM, name) for name in taken)
            literals = [atom if atom in world.atoms else negated(atom) for atom in atoms]
            yield self._say("situation", situation=self._speaker.phrases(literals))
        yield self._say(
            f"model_{WORD[truth]}" if problem.words.pack else "there", value=WORD[truth]
        )

    def _conclusion(self) -> str:
        verdicts = [
            verdict
            for verdict, possible in _POSSIBLE.items()
            if all(possible[truth] == (each is not None) for truth, each in self.situations.items())
        ]
        if self._problem.verdict not in (None, *verdicts):
            raise self._damaged("verdict")
        if self._asks_both:
            return self._say(f"is_{verdicts[0]}")
        return self._say("entailed" if self.situations[False] is None else "not_entailed")

    def _damaged(self, what: str) -> UsageError:
        return UsageError(f"The {what} of {self._problem.id} does not hold. Run logicgen verify.")

    def _told(self, search: Search, moves: Iterable[Move]) -> Iterator[str]:
        lines = search.lines
        narrator = Narrator(self._problem, lines.formulas.__getitem__, search.source)
        yield from map(narrator.naming, lines.witnesses)
        for move in moves:
            self._deadline.check()
            if move.kind == "model":
                yield from self._model(search, move.truth)
            elif move.kind == "suppose":
                side = lines.sides[move.truth]
                yield narrator.supposition(move, side, has_terms=lines.works_back)
            else:
                yield narrator.step(move)
        self.situations |= {truth: None for truth, model in search.models.items() if model is None}

    def _model(self, search: Search, truth: bool) -> Iterator[str]:
        """A model of clauses, in full or as a change to the earlier one."""
        true = frozenset(map(search.lines.formulas.__getitem__, search.models[truth] or ()))
        self.situations[truth], earlier = Situation((), true), self.situations.get(not truth)
        before = earlier.atoms if earlier else frozenset()
        if changes := [*sorted(true - before), *map(negated, sorted(before - true))]:
            yield self._say(
                "changed" if earlier else "only_true", situation=self._speaker.phrases(changes)
            )
        else:
            yield self._say("none_true")
        yield self._say(f"model_{WORD[truth]}")

    def _say(self, key: str, **values: Sequence[Phrase] | str) -> str:
        return self._speaker.say(key, {}, **values)

    def _citing(self, key: str, places: Sequence[int]) -> str:
        return self._speaker.say(key, number=self._speaker.numbers(places))
