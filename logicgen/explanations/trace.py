"""The one narrator: a search in words, over all the premises or over a core alone."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from ..errors import UsageError
from ..logic.formulas.instances import Clause, Situation, literals_of, put
from ..logic.formulas.tree import ATOM, EQUALS, Formula, negated
from ..logic.glucose import NO_DEADLINE, Deadline
from ..problem import Problem, uses_identity
from .lines import HYPOTHESIS, LOGIC, Lines, Naming
from .refutation import Refutation
from .search import Move, Search
from .speaker import INDENT, Speaker, changes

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
_WORD = {False: "false", True: "true"}


class ExplanationTooLongError(UsageError):
    """The row is sound, but its proof is beyond any reader."""


class Explanation(NamedTuple):
    """A text with one step a line, and the certificate that it arrives at."""

    text: str
    core: tuple[int, ...] | None
    """A minimal core, if the hypothesis follows. A search finds one only for "certificate"."""
    countermodel: Situation | None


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
    if the premises rule it out. A search sees only the premises and the hypothesis. If the
    problem `needs_search`, the solver does that search, and the text tells what it found.
    """
    trace, kept, length = _Trace(problem, task, deadline), [], -1
    is_search = reasoning == "search"
    is_shown = is_search and not problem.needs_search
    for line in trace.searched() if is_shown else trace.certified(in_turn=is_search):
        kept.append(line)
        if (length := length + len(line) + 1) > most_characters:
            raise ExplanationTooLongError(
                f"The explanation of {problem.id} goes beyond the limit of {most_characters:,} "
                "characters. Use smaller problems, or do without explanations."
            )
    return Explanation("\n".join(kept), trace.core, trace.situations.get(False))


class _Trace:
    """Tells one problem. Once its lines are spent, `situations` and `core` hold what it found."""

    def __init__(self, problem: Problem, task: str | None, deadline: Deadline) -> None:
        # Inconsistent premises have no answer among the three.
        self._task = "verdict" if (task, problem.verdict) == ("three-way", "inconsistent") else task
        self._asks_both = task in ("three-way", "verdict")
        self._goes_on = task is None and problem.verdict in ("contradicted", "inconsistent")
        self._truths = (False, True) if self._asks_both or self._goes_on else (False,)
        self._problem, self._deadline = problem, deadline
        self._speaker = Speaker(problem.words)
        self._say, self._names = self._speaker.say, problem.words.spare_names()
        self._cited: set[int] = set()
        self.situations: dict[bool, Situation | None] = {}
        """For each truth value of the hypothesis that is decided, a situation if it has one."""
        self.core: tuple[int, ...] | None = None

    def searched(self) -> Iterator[str]:
        problem, task = self._problem, self._task
        search = Search(Lines(problem, self._names, self._truths, None, self._deadline))
        # Up to its first answer, the text is the same whether or not it goes on.
        asked = (False,) if self._goes_on else self._truths
        # Without individuals, the facts often settle the hypothesis at once. The first word would
        # then give the answer away, unless every text opens with the supposition.
        is_direct = search.lines.works_back
        moves = search.moves(asked, is_consistent=task == "three-way", is_direct=is_direct)
        more = search.suppose(True) if self._goes_on else ()
        yield from self._told(search, itertools.chain(moves, more))
        if task == "certificate" and self.situations[False] is None:
            # The task asks for no spare premise, and only the solver can tell that there is none.
            used = search.used
            self.core = tuple(used[n] for n in problem.keeping(used).solved().core or ())
            yield from [self._say("used", numbers=self._numbers(used))] if used else []
            if spare := sorted({*used} - {*self.core}):
                yield self._say("spare", numbers=self._numbers(spare))
        yield self._conclusion()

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
                yield from [f"Suppose that the hypothesis is {_WORD[truth]}."] * in_turn
                yield from self._countermodel(truth, known.countermodel)
        self.core = problem.core
        yield self._conclusion()

    def _refutation(self, truth: bool, core: Sequence[int]) -> Iterator[str]:
        problem = self._problem
        if not all(0 <= place < len(problem.premises) for place in core):
            raise self._damaged("core")
        if problem.needs_search:
            search = Search(Refutation(problem, self._names, truth, core, self._deadline))
        else:
            search = Search(Lines(problem, self._names, [truth], core, self._deadline))
        moves = search.moves([truth], is_direct=not problem.needs_search)
        # The way is known, so the text need not show how it was looked for.
        moves = (move for move in moves if move.kind not in ("would", "dead_end"))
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
            yield from self._speaker.situation("Consider", world._replace(atoms=facts), None)
            yield from self._speaker.identities(world) if has_identity else ()
        else:
            atoms = (Formula(ATOM, name) for name in taken)
            literals = [atom if atom in world.atoms else negated(atom) for atom in atoms]
            yield self._say("situation", situation=literals)
        yield self._say(f"model_{_WORD[truth]}")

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
        self._search, self._cited = search, set()
        yield from map(self._naming, search.lines.witnesses)
        for move in moves:
            self._deadline.check()
            if move.kind == "model":
                yield from self._model(move.truth)
            else:
                yield INDENT * move.depth + self._sentence(move)
        self.situations |= {truth: None for truth, model in search.models.items() if model is None}

    def _naming(self, witness: Naming) -> str:
        claim, naming = witness.claim, self._speaker.naming(witness)
        if not witness.is_asserted:
            return naming
        said = f"{self._speaker.listed([claim])}. {naming}"
        if witness.owner != HYPOTHESIS:
            return f"Premise {witness.owner + 1} says that {said}"
        return naming if self._problem.hypothesis in (claim, negated(claim)) else f"Then {said}"

    def _sentence(self, move: Move) -> str:
        kind = move.kind
        if kind in ("step", "would"):
            return self._step(move)
        if kind == "clash":
            denial = (-move.conclusion[0],)
            return self._step(move) + self._citing("clash", denial, negation=self._formulas(denial))
        if kind == "suppose":
            return self._supposition(move.truth, self._formulas(move.known))
        if kind == "settled":
            key = f"settled_{_WORD[move.truth]}"
            return self._citing(key, move.known, known=self._formulas(move.known))
        if kind == "refuted":
            return self._say(f"never_{_WORD[move.truth]}")
        return self._say(kind, number=move.case, literal=self._formulas(move.conclusion))

    def _step(self, move: Move) -> str:
        premises = list(dict.fromkeys(map(self._search.lines.owners.__getitem__, move.lines)))
        if move.kind == "would":
            key = "would"
        elif premises[1:]:
            key = "by_premises"
        else:
            key = {HYPOTHESIS: "by_supposition", LOGIC: "by_logic"}.get(premises[0], "by_premise")
        numbers, conclusion = self._numbers(premises), self._formulas(move.conclusion)
        return self._citing(
            key if move.known else f"{key}_alone",
            move.known,
            known=self._formulas(move.known),
            conclusion=conclusion,
            literal=conclusion,
            needs=self._formulas(move.needs),
            number=numbers,
            numbers=numbers,
        )

    def _citing(self, key: str, cited: Clause, **values: Sequence[Formula] | str) -> str:
        """A stated fact gets no line of its own. Its premise is named where it is first used."""
        facts, notes = self._search.board.facts, {}
        for literal in cited:
            if literal in facts and literal not in self._cited:
                self._cited.add(literal)
                whence = "source_logic" if facts[literal] == LOGIC else "source"
                source = self._say(whence, number=facts[literal] + 1)
                notes[self._search.lines.formulas[literal]] = source
        return self._say(key, notes, **values)

    def _supposition(self, truth: bool, known: Sequence[Formula]) -> str:
        side, hypothesis = self._search.lines.sides[truth], self._problem.hypothesis
        if not side.individuals and (known or truth) and (options := literals_of(hypothesis)):
            key = f"suppose_{_WORD[truth]}"
            return self._say(key, known=known, options=list(dict.fromkeys(options)))
        sentences = [f"Suppose that the hypothesis is {_WORD[truth]}."]
        if self._search.lines.works_back:
            named = [name for witness in side.witnesses for name in witness.names]
            sentences += (self._speaker.taking(n) for n in side.individuals if n not in named)
        sentences += map(self._naming, side.witnesses)
        sentences += [f"Then {self._speaker.listed(known)}."] if known else []
        return " ".join(sentences)

    def _model(self, truth: bool) -> Iterator[str]:
        lines, earlier = self._search.lines, self.situations.get(not truth)
        individuals = (*lines.individuals, *lines.sides[truth].individuals)
        true = self._formulas(self._search.models[truth] or ())
        atoms = (a for a in true if a.operator == ATOM and {*a.terms} <= {*individuals})
        world = self.situations[truth] = Situation(individuals, frozenset(atoms))
        if lines.works_back:
            yield from self._speaker.situation("Nothing more is needed. Take", world, earlier)
        elif literals := changes(world, earlier):
            yield self._say("changed" if earlier else "only_true", situation=literals)
        else:
            yield self._say("none_true")
        yield self._say(f"model_{_WORD[truth]}")

    def _formulas(self, literals: Iterable[int]) -> list[Formula]:
        return list(map(self._search.lines.formulas.__getitem__, literals))

    def _numbers(self, places: Iterable[int]) -> str:
        return self._speaker.join([str(place + 1) for place in places])
