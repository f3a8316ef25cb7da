"""Telling why the hypothesis must be true, why it must be false, or why the premises clash."""

import itertools
from collections.abc import Iterator, Sequence

from ...logic.formulas.tree import ALL, IF, OR, SOME, Formula, negated
from ...logic.solve import Solution
from ...wording.explanation_sentences import ENGLISH
from ..argument import Step, refute
from .deduction import Block, Naming, Plan, Planner, conjuncts, form_of
from .ground_proof import GroundProof
from .phrases import Phrases, is_literal
from .steps import StepWriter, indented


class ProofWriter:
    """Tells the proof of `goal` in `solution`. The last formula and sentence are the hypothesis."""

    def __init__(
        self,
        sentences: Sequence[str],
        formulas: Sequence[Formula],
        phrases: Phrases,
        goal: Formula,
        solution: Solution,
    ) -> None:
        self._phrases, self._goal, self._sentence = phrases, goal, sentences[-1]
        self._hypothesis = formulas[-1]
        self._truth, self._opposite = ("true", "false")[:: 1 if goal == formulas[-1] else -1]
        self._proof = GroundProof([*formulas[:-1], negated(goal)], solution, phrases.named)
        self._writer = StepWriter(self._proof, phrases, list(zip(sentences, formulas, strict=True)))

    def proof(self) -> Iterator[str]:
        """A direct one if possible, else one by contradiction."""
        if plan := Planner(self._proof).show(self._goal, Plan()):
            yield from self._moves(plan)
            yield self._closing(plan)
            return
        denied = conjuncts(negated(self._goal))
        start = all(map(is_literal, denied)) and Planner(self._proof).supposing(denied, Plan())
        then = f" Then {self._phrases.listed(denied)}." if start else ""
        yield f"Suppose that the hypothesis is {self._opposite}.{then}"
        yield from indented(self.contradiction(start or Plan()))
        yield f"The supposition is impossible, so the hypothesis is {self._truth}."

    def contradiction(self, plan: Plan) -> Iterator[str]:
        planner = Planner(self._proof, with_denial=True)
        if found := planner.derive(0, plan):
            yield from self._moves(found)
            return
        for individual in self._proof.individuals:
            plan = planner.introduce(individual, plan)
        yield from self._moves(plan)
        argument = refute(self._proof.lines, plan.told)
        yield from self._writer.argument(argument) if argument else self._writer.stages()

    def _moves(self, plan: Plan) -> Iterator[str]:
        steps: list[Step] = []
        for before, move in itertools.pairwise((None, *plan.moves)):
            if isinstance(move, Step):
                steps.append(move)
                continue
            yield from self._writer.steps(steps)
            steps = []
            if isinstance(move, Block):
                yield from self._block(move)
            elif move:
                yield self._naming(move, before)
        yield from self._writer.steps(steps)

    def _naming(self, naming: Naming, before: object) -> str:
        phrases, witness = self._phrases, naming.witness
        if (choice := self._proof.witnesses.get(witness)) is None:
            return phrases.taking(witness)
        if not naming.established:
            return phrases.choosing(witness, choice.claim, choice.example)
        calling = phrases.calling(witness, choice.claim)
        is_fresh = self._concluded(before) == [choice.claim]
        reminder = "" if is_fresh else f"We have that {phrases.listed([choice.claim])}. "
        return f"{reminder}{calling} So {phrases.listed(naming.facts)}."

    def _block(self, block: Block) -> Iterator[str]:
        opening = [self._phrases.taking(block.arbitrary)] if block.arbitrary else []
        if block.supposed:
            opening.append(f"Suppose that {self._phrases.listed(block.supposed)}.")
        yield " ".join(opening)
        yield from indented(self._moves(block.plan))
        if block.plan.grounds and not self._ends_with_grounds(block.plan):
            yield from indented([f"So {self._phrases.listed(self._grounds(block.plan))}."])
        conclusion = self._phrases.clause(block.conclusion, self._sentence)
        if block.arbitrary:
            name = self._phrases.name(block.arbitrary)
            yield f"Since {name} could be any {self._phrases.kind}, it follows that {conclusion}."
        else:
            yield f"This shows that {conclusion}."

    def _closing(self, plan: Plan) -> str:
        grounds, note = self._grounds(plan), self._note(plan)
        if not self._ends_with_grounds(plan):
            return f"Since {self._phrases.listed(grounds)}, the hypothesis is {self._truth}{note}."
        if grounds == [self._hypothesis]:
            return ENGLISH["reached"]
        if self._truth == "false":
            return "That contradicts the hypothesis."
        return f"That is enough to make the hypothesis true{note}."

    def _note(self, plan: Plan) -> str:
        """Why the grounds suffice, where that takes a word."""
        operator, parts = form_of(self._goal)
        if operator == SOME:
            return f": one {'counter' * (self._hypothesis.operator == ALL)}example is enough"
        if operator != OR or any(isinstance(move, Block) for move in plan.moves):
            return ""
        if self._hypothesis.operator == OR:
            return ": it needs only one alternative"
        if self._hypothesis.operator == IF and list(plan.grounds) == conjuncts(parts[0]):
            return ": its condition is not met"
        if self._hypothesis.operator == IF and list(plan.grounds) == conjuncts(parts[1]):
            return ": its conclusion holds, with or without its condition"
        return ""

    def _grounds(self, plan: Plan) -> list[Formula]:
        return list(dict.fromkeys(plan.grounds))

    def _ends_with_grounds(self, plan: Plan) -> bool:
        return bool(plan.moves) and self._concluded(plan.moves[-1]) == self._grounds(plan)

    def _concluded(self, move: object) -> list[Formula]:
        if isinstance(move, Step):
            return list(map(self._proof.formula, move.conclusion))
        return [move.conclusion] if isinstance(move, Block) else []
