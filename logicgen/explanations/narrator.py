"""Choosing the kind of argument that suits a problem, and putting it into words."""

import bisect
import itertools
import operator
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import UsageError
from ..wording.frames import Frame, Wording
from .argument import Argument, Clause, Step, forward, refute, witnesses
from .speaker import Speaker

INDENT = "  "


class CertifiedRow(NamedTuple):
    """The columns of a row. `sentences` has the premises and then the hypothesis."""

    sentences: tuple[str, ...]
    premises: tuple[Clause, ...]
    hypothesis: Clause
    entailed: bool
    verdict: str
    core: tuple[int, ...]
    proof: tuple[tuple[Clause, tuple[int, ...]], ...]
    countermodel: Clause


class Narrator(Speaker):
    """Tells one problem's certificate."""

    def __init__(self, wording: Wording, problem: CertifiedRow) -> None:
        super().__init__(wording)
        self.problem = problem
        self.goal = _distinct(problem.hypothesis)
        self.denial = _negated(self.goal)
        self.first_stage = len(problem.premises) + len(problem.hypothesis)
        self.hypothesis_frame = self.frame_of(problem.hypothesis, problem.sentences[-1])

    def tell(self) -> Iterator[str]:
        if not self.problem.entailed:
            yield from self.countermodel()
            yield self.say("not_entailed")
            return
        due = self.say("inconsistent") if self.problem.verdict == "inconsistent" else None
        for line in self.proof():
            yield line
            due = None if line == due else due
        if due is not None:
            yield self.say("also_inconsistent")
        yield self.say("entailed")

    def countermodel(self) -> Iterator[str]:
        model = set(self.problem.countermodel)
        reasons = witnesses(self.problem.premises, model)
        if (
            reasons is None
            or not model.issuperset(self.denial)
            or not model.isdisjoint(_negated(model))
        ):
            raise damaged("countermodel")
        ranked = sorted(model)
        false = bisect.bisect_left(ranked, 0)  # True atoms come first, and each kind in order.
        yield self.say("situation", situation=ranked[false:] + ranked[:false][::-1])
        for literal, premises in reasons.items():
            if premises[1:]:
                numbers = self.join([str(number + 1) for number in premises], "and")
                is_idle = all(self.breaks_condition(literal, number) for number in premises)
                key = "premises_idle" if is_idle else "premises_hold"
            else:
                numbers = str(premises[0] + 1)
                is_idle = self.breaks_condition(literal, premises[0])
                key = "premise_idle" if is_idle else "premise_holds"
            yield self.say(key, number=numbers, numbers=numbers, literal=[literal])
        yield self.say("hypothesis_fails" if reasons else "no_premises", known=self.denial)
        if self.problem.verdict in ("contradicted", "undetermined"):
            yield self.say(self.problem.verdict)

    def breaks_condition(self, literal: int, premise: int) -> bool:
        clause = self.problem.premises[premise]
        frame = self.frame_of(clause, self.problem.sentences[premise])
        supposed = set(itertools.compress(clause, frame.negations))
        return literal in supposed and not supposed.issuperset(clause)

    def proof(self) -> Iterator[str]:
        """The first of these that works: no premise, forward, a condition, a contradiction."""
        problem = self.problem
        if both := [literal for literal in self.goal if -literal in self.goal]:
            yield self.say("tautology", literal=[abs(both[0])], negation=[-abs(both[0])])
            return
        if not all(0 <= n < len(problem.premises) and problem.premises[n] for n in problem.core):
            raise damaged("core")
        core = {number: _distinct(problem.premises[number]) for number in problem.core}
        condition, claim = _sides(problem.hypothesis, self.hypothesis_frame)

        if problem.verdict == "inconsistent" and (argument := refute(core, ())):
            yield from self.argument(argument)
            yield self.say("inconsistent")
        elif steps := forward(core, (), self.goal):
            yield from self.forward(steps, condition, claim)
        elif condition and claim and (steps := forward(core, condition, claim)):
            yield self.say("suppose_condition", known=condition)
            yield from map(self.step, steps)
            yield self.say("condition_suffices" if steps[-1].conclusion else "condition_impossible")
        else:
            yield self.say("suppose_false", known=self.denial)
            argument = refute(core, self.denial)
            yield from self.argument(argument) if argument else self.stages(core)
            yield self.say("refuted")

    def forward(self, steps: list[Step], condition: Clause, claim: Clause) -> Iterator[str]:
        last, sentences = steps[-1], self.problem.sentences
        if sentences[last.line] == sentences[-1]:
            yield self.say("verbatim", number=last.line + 1, premise=sentences[-1])
            return
        yield from map(self.step, steps)
        shown = set(last.conclusion)
        if not shown:
            key = "inconsistent"
        elif not condition:
            key = "reached" if shown == set(self.goal) else "alternative"
        elif claim and shown <= set(claim):
            key = "claim_holds"
        elif claim and shown.isdisjoint(claim):
            key = "condition_fails"
        else:
            key = "enough"
        yield self.say(key, options=self.goal)

    def argument(self, argument: Argument, path: str = "") -> Iterator[str]:
        yield from map(self.step, argument.steps)
        if argument.cases:
            atom = argument.atom
            yield self.say("split", literal=[atom], negation=[-atom])
            for number, literal, case in zip("12", (atom, -atom), argument.cases, strict=True):
                yield self.say("case", number=path + number, literal=[literal])
                yield from (INDENT + line for line in self.argument(case, f"{path}{number}."))
            yield self.say("case_closed" if path else "cases_closed", number=path[:-1])

    def stages(self, core: dict[int, Clause]) -> Iterator[str]:
        """The row's own proof, a lemma at a time, for when no short split into cases is found."""
        lines = dict(core)
        for number, literal in enumerate(self.problem.hypothesis, len(self.problem.premises)):
            lines[number] = (-literal,)
        for number, (clause, uses) in enumerate(self.problem.proof, 1):
            lemma = _distinct(clause)
            steps = forward({line: lines[line] for line in uses if line in lines}, _negated(lemma))
            if not steps:
                break
            if not lemma:
                yield self.say("last_stage")
                yield from map(self.step, steps)
                return
            yield self.say("stage", number=number, known=_negated(lemma))
            yield from (INDENT + self.step(step) for step in steps)
            yield self.say("stage_result", number=number, conclusion=lemma)
            lines[self.first_stage + number - 1] = lemma
        raise damaged("proof")

    def step(self, step: Step) -> str:
        line, known, conclusion = step.line, step.known, step.conclusion
        if not conclusion:
            # Apply the line as any other, to its last literal, and only then point out the clash.
            applied = self.step(Step(line, known[:-1], (-known[-1],)))
            return applied + self.say("contradiction", negation=known[-1:])
        if line >= self.first_stage:
            key, number = "result_step" if known else "result_fact", line - self.first_stage + 1
            options = _distinct(self.problem.proof[number - 1][0])
            return self.say(key, number=number, options=options, known=known, conclusion=conclusion)
        if line >= len(self.problem.premises):
            return self.say("supposed", conclusion=conclusion)
        clause, sentence = self.problem.premises[line], self.problem.sentences[line]
        reworded = _is_reworded(clause, self.frame_of(clause, sentence))
        key = "step" if known else "reworded" if reworded else "fact"
        return self.say(key, number=line + 1, premise=sentence, known=known, conclusion=conclusion)


def _sides(clause: Clause, frame: Frame) -> tuple[Clause, Clause]:
    """What the sentence supposes, and the literals of which it then claims one."""
    supposed = _distinct(itertools.compress(clause, frame.negations))
    return _negated(supposed), _distinct([each for each in clause if each not in supposed])


def _is_reworded(clause: Clause, frame: Frame) -> bool:
    """Whether the sentence is more than a list of the clause's literals, once each."""
    return len(set(clause)) < len(clause) or any(frame.negations)


def _distinct(literals: Iterable[int]) -> Clause:
    return tuple(dict.fromkeys(literals))


def _negated(literals: Iterable[int]) -> Clause:
    return tuple(map(operator.neg, literals))


def damaged(column: str) -> UsageError:
    return UsageError(f"The row's {column} does not bear out its label. Run logicgen verify.")
