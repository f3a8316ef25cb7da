"""The one narrator: a sentence for each move, whether a `Search` made it or a `Reasoning`."""

from collections.abc import Callable, Iterable, Sequence

from ..logic.formulas.instances import Clause, Situation, literals_of, put
from ..logic.formulas.tree import (
    EQUALS,
    EXACTLY,
    Formula,
    is_literal,
    is_quantified,
    negated,
    subformulas,
)
from ..problem import Problem, names_in
from .claims import unsigned
from .examples import Example
from .lines import HYPOTHESIS, LOGIC, Naming, Side
from .search import Move
from .speaker import INDENT, Speaker

WORD = {False: "false", True: "true"}
_STATING = ("step", "so", "either_way", "take", "witness")


class Narrator:
    """Words the moves over one set of lines. `source` gives the owner of a stated literal.

    A `Reasoning` also has a literal for the `hypothesis`, and needs `names` for the individuals
    whom it brings in. Each gets one when first mentioned.
    """

    def __init__(
        self,
        problem: Problem,
        formula: Callable[[int], Formula],
        owners: Sequence[int],
        source: Callable[[int], int | None],
        names: Iterable[str] | None = None,
        hypothesis: int = 0,
    ) -> None:
        self._problem, self._formula, self._owners, self._source = problem, formula, owners, source
        self._speaker, self._renames = Speaker(problem.words), names is not None
        self._names = {name: name for name in problem.individuals}
        taken = dict(problem.symbols)
        self._spare = (name for name in names or () if name not in taken)
        self._said: dict[int, Formula] = {}
        self._cited: set[int] = set()
        self._last = Move("none")
        self._waiting: dict[Clause, Move] = {}
        """By its conclusion, the last move that said what a premise would need."""
        self._hypothesis = hypothesis

    def line(self, move: Move) -> str:
        """The move's sentence, indented as deep as its suppositions."""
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
        speaker, truth, known = self._speaker, move.truth, self._formulas(move.known)
        options = literals_of(self._problem.hypothesis)
        if not side.individuals and (known or truth) and options:
            options = list(dict.fromkeys(options))
            return speaker.say(f"suppose_{WORD[truth]}", known=known, options=options)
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
        names = tuple(map(self._name, world.individuals))
        return Situation(names, frozenset(map(self._renamed, world.atoms)))

    def _sentence(self, move: Move) -> str:
        kind = move.kind
        if kind in ("known", "known_at"):
            return self._opening(move)
        if kind in ("take", "witness"):
            return self._meeting(move)
        if kind in ("step", "would", "options"):
            return self._step(move)
        if kind == "clash":
            denial = (-move.conclusion[0],)
            return self._step(move) + self._citing("clash", denial)
        if kind in ("settled", "turn"):
            return self._citing(f"{kind}_{WORD[move.truth]}", move.known)
        if kind == "refuted":
            return self._citing(f"never_{WORD[move.truth]}")
        if kind == "dead_end" and self._last.kind == "would":
            kind = "dead_end_here" if self._last.needs == move.conclusion else "dead_end_but"
        number = self._owners[move.lines[0]] + 1 if move.lines else move.case
        return self._citing(kind, move.known, move.conclusion, str(number))

    def _opening(self, move: Move) -> str:
        hypothesis, sentences = self._problem.hypothesis, []
        if move.kind == "known_at":
            who = self._speaker.names(names_in(hypothesis))
            places = sorted({(self._source(each) or 0) + 1 for each in move.known})
            numbers = self._speaker.join(list(map(str, places)))
            sentences.append(self._speaker.say("known_at", who=who, number=numbers))
        elif move.known:
            sentences.append(self._citing("known", move.known))
        said, denied = map(self._speaker.plainly, (hypothesis, self._formula(-self._hypothesis)))
        said = f"it is true that {said}" if said.startswith("if ") else said
        key = "question_both" if said and denied and _has_one_quantifier(hypothesis) else "question"
        question = self._speaker.say(key, literal=said or "the hypothesis holds", negation=denied)
        return " ".join([*sentences, question])

    def _meeting(self, move: Move) -> str:
        """A supposition, or the sentences that bring in an individual."""
        speaker, names = self._speaker, list(map(self._name, move.names))
        facts = self._formulas(move.conclusion)
        if not names:
            key = "suppose_instead" if move.case > 1 else "suppose"
            return self._citing(key, (), move.conclusion)
        if move.kind == "take":
            return speaker.taking(names[0], facts)
        (claim,) = move.known
        if (owner := self._source(claim)) not in (None, LOGIC):
            return speaker.witnessing(names[0], facts, owner)
        is_fresh = self._last.conclusion == move.known and self._last.kind != "would"
        before = "" if is_fresh else self._citing("recalled", move.known) + " "
        return before + speaker.witnessing(names[0], facts)

    def _step(self, move: Move) -> str:
        premises = list(dict.fromkeys(map(self._owners.__getitem__, move.lines)))
        if move.kind in ("would", "options"):
            key = move.kind + "_by_logic" * (premises[0] == LOGIC)
        elif premises[1:]:
            key = "by_premises"
        else:
            key = {HYPOTHESIS: "by_supposition", LOGIC: "by_logic"}.get(premises[0], "by_premise")
        is_about_it = abs(move.conclusion[0]) == abs(self._hypothesis)
        if key == "would_by_logic" and is_about_it and not is_literal(self._problem.hypothesis):
            key = f"would_be_{WORD[move.conclusion[0] == self._hypothesis]}"
        elif self._renames and self._goes_on(move):
            key += "_next"
        key += "_alone" * (not move.known)
        if move.kind == "would" and premises != [LOGIC]:
            self._waiting[move.conclusion] = move
        numbers = self._speaker.join([str(place + 1) for place in premises])
        return self._citing(key, move.known, move.conclusion, numbers, move.needs)

    def _goes_on(self, move: Move) -> bool:
        """Whether the move takes up just where the last one left off, and so need not repeat it."""
        last = self._last
        if move.kind == "would":
            return last.kind == "would" and last.needs == move.conclusion
        if move.kind == "options" or last.kind not in _STATING or last.depth > move.depth:
            return False
        earlier = self._waiting.get(move.conclusion)
        said = earlier.known if earlier and earlier.lines == move.lines else ()
        return bool(fresh := {*move.known} - {*said}) and fresh <= {*last.conclusion}

    def _citing(
        self,
        key: str,
        known: Clause = (),
        conclusion: Clause = (),
        number: str = "",
        needs: Clause = (),
    ) -> str:
        """A stated fact gets no line of its own. Its premise is named where it is first used."""
        say, notes = self._speaker.say, {}
        for literal in known:
            if literal not in self._cited and (owner := self._source(literal)) is not None:
                self._cited.add(literal)
                whence = "source_logic" if owner == LOGIC else "source"
                notes[self._formulas([literal])[0]] = say(whence, number=owner + 1)
        given, result = self._value(known), self._value(conclusion)
        return say(
            key,
            notes,
            known=given,
            negation=given,
            conclusion=result,
            literal=result,
            options=result,
            needs=self._value(needs),
            number=number,
            numbers=number,
        )

    def _value(self, literals: Clause) -> Sequence[Formula] | str:
        if literals in ((self._hypothesis,), (-self._hypothesis,)) and self._is_long(literals[0]):
            return f"the hypothesis is {WORD[literals[0] == self._hypothesis]}"
        return self._formulas(literals) if literals else ()

    def _is_long(self, literal: int) -> bool:
        """Whether "the hypothesis is true" reads better than the literal's own words."""
        formula = self._formula(literal)
        is_simple = is_literal(formula) or _has_one_quantifier(formula)
        return self._source(literal) is None and not (is_simple and self._speaker.plainly(formula))

    def _formulas(self, literals: Sequence[int]) -> list[Formula]:
        for literal in literals if self._renames else ():
            if literal not in self._said:
                self._said[literal] = self._renamed(self._formula(literal))
        return list(map(self._said.__getitem__ if self._renames else self._formula, literals))

    def _renamed(self, formula: Formula) -> Formula:
        names = unsigned(formula).terms if is_literal(formula) else names_in(formula)
        if unsigned(formula).name == EQUALS and names[1] not in self._problem.individuals:
            formula = put(formula, dict(zip(names, names[::-1], strict=True)))  # The newer leads.
        if any(self._name(name) != name for name in list(names)):
            return put(formula, {name: self._name(name) for name in names})
        return formula

    def _name(self, individual: str) -> str:
        if individual not in self._names:
            self._names[individual] = next(self._spare)
        return self._names[individual]


def _has_one_quantifier(formula: Formula) -> bool:
    """Whether it has just one, which reaches over all of it. "Exactly" counts as two."""
    outer = unsigned(formula)
    is_alone = sum(map(is_quantified, subformulas(formula))) == 1
    return is_alone and is_quantified(outer) and not outer.operator.startswith(EXACTLY)
