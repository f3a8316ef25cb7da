"""The one narrator: a sentence for each move, whether a `Search` made it or a `Reasoning`."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..logic.formulas.instances import Clause, Situation, literals_of, put
from ..logic.formulas.tree import (
    ATOM,
    EQUALS,
    EXACTLY,
    NOT,
    Formula,
    is_literal,
    is_quantified,
    negated,
    subformulas,
    unsigned,
)
from ..problem import Problem, names_in
from .examples import Example
from .lines import HYPOTHESIS, LOGIC, Naming, Side
from .search import Move
from .speaker import INDENT, Phrase, speaker_of

WORD = {False: "false", True: "true"}
_BY = {HYPOTHESIS: "by_supposition", LOGIC: "by_logic"}
_STATING = ("step", "so", "either_way", "take", "witness")


class Narrator:
    """Words the moves over one set of lines. `source` gives the owner of a stated literal.

    A `Reasoning` also has a literal for the `hypothesis`, and the individuals who are `named`. Any
    other gets one of `names` when first mentioned.
    """

    def __init__(
        self,
        problem: Problem,
        formula: Callable[[int], Formula],
        source: Callable[[int], int | None],
        names: Iterable[str] | None = None,
        named: Iterable[str] = (),
        hypothesis: int = 0,
    ) -> None:
        self._problem, self._formula, self._source = problem, formula, source
        self._speaker, self._renames = speaker_of(problem.words), names is not None
        self._named, self._new = set(named), dict[str, str]()
        self._spare = _unused(names or (), problem)
        self._phrases: dict[int, Phrase] = {}
        self._cited: set[int] = set()
        self._last = Move("none")
        self._waiting: dict[Clause, Move] = {}
        """By its conclusion, the last move that said what a premise would need."""
        self._hypothesis = hypothesis

    def step(self, move: Move) -> str:
        """The move's line, which is indented as deep as its suppositions."""
        text, self._last = self._sentence(move), move
        return INDENT * move.depth + text

    def naming(self, witness: Naming) -> str:
        claim, naming = witness.claim, self._speaker.naming(witness)
        if not witness.is_asserted:
            return naming
        said = f"{self._speaker.listed([claim])}. {naming}"
        if witness.owner != HYPOTHESIS:
            return f"Premise {witness.owner + 1} says that {said}"
        return naming if self._problem.hypothesis in (claim, negated(claim)) else f"Then {said}"

    def supposition(self, move: Move, side: Side, *, has_terms: bool) -> str:
        """How a search supposes that the hypothesis has a truth value."""
        speaker, truth, known = self._speaker, move.truth, list(map(self._formula, move.known))
        options = literals_of(self._problem.hypothesis)
        if not side.individuals and (known or truth) and options:
            stated, offered = speaker.phrases(known), speaker.phrases(dict.fromkeys(options))
            return speaker.say(f"suppose_{WORD[truth]}", known=stated, conclusion=offered)
        sentences = [f"Suppose that the hypothesis is {WORD[truth]}."]
        named = [name for witness in side.witnesses for name in witness.names]
        sentences += (speaker.taking(n) for n in side.individuals if has_terms and n not in named)
        sentences += map(self.naming, side.witnesses)
        sentences += [f"Then {speaker.listed(known)}."] if known else []
        return " ".join(sentences)

    def example(self, truth: bool, example: Example, key: str) -> str:
        facts, everyone = map(self._renamed, example.facts), map(self._name, example.everyone)
        said = self._speaker.description(example._replace(facts=[*facts], everyone=[*everyone]))
        return self._speaker.say(key, value=WORD[truth], facts=said)

    def world(self, world: Situation) -> Situation:
        """The world under the names that the text uses."""
        names, present = tuple(map(self._name, world.individuals)), set(world.individuals)
        atoms = (atom for atom in world.atoms if present.issuperset(atom.terms))
        return Situation(names, frozenset(map(self._renamed, atoms)))

    def _sentence(self, move: Move) -> str:
        kind = move.kind
        if kind in ("step", "would", "options"):
            return self._inference(move)
        if kind in ("known", "known_at"):
            return self._opening(move)
        if kind in ("take", "witness"):
            return self._meeting(move)
        if kind == "clash":
            denial = (-move.conclusion[0],)
            return self._inference(move) + self._citing("clash", denial)
        if kind in ("settled", "turn"):
            return self._citing(f"{kind}_{WORD[move.truth]}", move.known)
        if kind == "refuted":
            return self._citing(f"never_{WORD[move.truth]}")
        if kind == "dead_end" and self._last.kind == "would":
            kind = "dead_end_here" if self._last.needs == move.conclusion else "dead_end_but"
        number = move.owners[0] + 1 if move.owners else move.case
        return self._citing(kind, move.known, move.conclusion, str(number))

    def _opening(self, move: Move) -> str:
        hypothesis, sentences = self._problem.hypothesis, []
        if move.kind == "known_at":
            who = self._speaker.names(names_in(hypothesis))
            numbers = self._speaker.numbers(sorted({self._source(n) or 0 for n in move.known}))
            sentences.append(self._speaker.say("known_at", who=who, number=numbers))
        elif move.known:
            sentences.append(self._citing("known", move.known))
        said, denied = map(self._speaker.plainly, (hypothesis, self._formula(-self._hypothesis)))
        said = f"it is true that {said}" if said.startswith("if ") else said
        key = "question_both" if said and denied and _has_one_quantifier(hypothesis) else "question"
        question = self._speaker.say(key, conclusion=said or "the hypothesis holds", known=denied)
        return " ".join([*sentences, question])

    def _meeting(self, move: Move) -> str:
        """A supposition, or the sentences that bring in an individual."""
        speaker, names = self._speaker, list(map(self._name, move.names))
        facts = [self._phrase(each).formula for each in move.conclusion]
        if not names:
            key = "suppose_instead" if move.case > 1 else "suppose"
            return self._citing(key, (), move.conclusion)
        if move.kind == "take":
            return speaker.taking(names[0], facts)
        (claim,) = move.known
        if (owner := self._source(claim)) is not None and owner != LOGIC:
            return speaker.witnessing(names[0], facts, owner)
        is_fresh = self._last.conclusion == move.known and self._last.kind != "would"
        before = "" if is_fresh else self._citing("recalled", move.known) + " "
        return before + speaker.witnessing(names[0], facts)

    def _inference(self, move: Move) -> str:
        kind, _, known, conclusion, _, owners, needs = move[:7]
        number = str(owners[0] + 1)
        if len(owners) > 1 and len(premises := dict.fromkeys(owners)) > 1:
            key, number = "by_premises", self._speaker.numbers(premises)
        elif kind in ("would", "options"):
            key = f"{kind}_by_logic" if owners[0] == LOGIC else kind
        else:
            key = _BY.get(owners[0], "by_premise")
        if key == "would_by_logic" and self._is_about_claim(conclusion[0]):
            key = f"would_be_{WORD[conclusion[0] == self._hypothesis]}"
        elif self._renames and self._goes_on(move):
            key += "_next"
        if kind == "would" and owners[0] != LOGIC:
            self._waiting[conclusion] = move
        return self._citing(key if known else f"{key}_alone", known, conclusion, number, needs)

    def _is_about_claim(self, literal: int) -> bool:
        return abs(literal) == abs(self._hypothesis) and not is_literal(self._problem.hypothesis)

    def _goes_on(self, move: Move) -> bool:
        """Whether the move takes up just where the last one left off, and so need not repeat it."""
        last = self._last
        if move.kind == "would":
            return last.kind == "would" and last.needs == move.conclusion
        if move.kind == "options" or last.kind not in _STATING or last.depth > move.depth:
            return False
        fresh, earlier = set(move.known), self._waiting.get(move.conclusion)
        if earlier and earlier.lines == move.lines:
            fresh.difference_update(earlier.known)
        return bool(fresh) and fresh.issubset(last.conclusion)

    def _citing(
        self,
        key: str,
        known: Clause = (),
        conclusion: Clause = (),
        number: str = "",
        needs: Clause = (),
    ) -> str:
        """A stated fact gets no line of its own. Its premise is named where it is first used."""
        notes, value = {}, self._value
        for literal in known:
            if literal not in self._cited and (owner := self._source(literal)) is not None:
                self._cited.add(literal)
                notes[self._phrase(literal).text] = self._speaker.source(owner)
        return self._speaker.say(
            key,
            notes,
            known=value(known) if known else "",
            conclusion=value(conclusion) if conclusion else "",
            needs=value(needs) if needs else "",
            number=number,
        )

    def _value(self, literals: Clause) -> Sequence[Phrase] | str:
        if len(literals) > 1:
            return list(map(self._phrase, literals))
        (literal,) = literals
        if literal in (self._hypothesis, -self._hypothesis) and self._is_long(literal):
            return f"the hypothesis is {WORD[literal == self._hypothesis]}"
        return (self._phrases.get(literal) or self._phrase(literal),)

    def _is_long(self, literal: int) -> bool:
        """Whether "the hypothesis is true" reads better than the literal's own words."""
        formula = self._phrase(literal).formula
        is_simple = is_literal(formula) or _has_one_quantifier(formula)
        return self._source(literal) is None and not (is_simple and self._speaker.plainly(formula))

    def _phrase(self, literal: int) -> Phrase:
        if not (phrase := self._phrases.get(literal)):
            formula = self._formula(literal)
            formula = self._renamed(formula) if self._renames else formula
            phrase = self._phrases[literal] = self._speaker.phrase(formula)
        return phrase

    def _renamed(self, formula: Formula) -> Formula:
        atom = unsigned(formula)
        names = atom.terms if atom.operator == ATOM else names_in(formula)
        if self._named.issuperset(names):
            return formula
        if atom.name == EQUALS and names[1] not in self._named:  # The newer name leads.
            atom, names = atom._replace(terms=atom.terms[::-1]), names[::-1]
            self._name(names[1])
        if atom.operator != ATOM:
            return put(formula, {name: self._name(name) for name in names})
        renamed = Formula(ATOM, atom.name, tuple(map(self._name, names)))
        return negated(renamed) if formula.operator == NOT else renamed

    def _name(self, individual: str) -> str:
        if individual not in self._named and individual not in self._new:
            self._new[individual] = next(self._spare)
        return self._new.get(individual, individual)


def _unused(names: Iterable[str], problem: Problem) -> Iterator[str]:
    taken = set(itertools.chain.from_iterable([each.names for each in problem.shaped]))
    yield from itertools.filterfalse(taken.__contains__, names)


def _has_one_quantifier(formula: Formula) -> bool:
    """Whether it has just one, which reaches over all of it. "Exactly" counts as two."""
    outer = unsigned(formula)
    is_alone = sum(map(is_quantified, subformulas(formula))) == 1
    return is_alone and is_quantified(outer) and not outer.operator.startswith(EXACTLY)
