"""Choosing the kind of argument that suits a problem, and putting it into words."""

import bisect
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..errors import UsageError
from ..wording.frames import Frame, Wording
from .argument import Argument, Clause, Step, forward, refute, witnesses
from .speaker import Speaker

INDENT = "  "


class CertifiedRow(NamedTuple):
    """The columns of a row. `sentences` has the premises and then the hypothesis."""

    sentences: Sequence[str]
    premises: Sequence[Clause]
    hypothesis: Clause
    entailed: bool
    verdict: str
    core: tuple[int, ...]
    proof: tuple[tuple[Clause, tuple[int, ...]], ...]
    countermodel: Clause


class Narrator(Speaker):
    """Tells certificates, one at a time."""

    def __init__(self, wording: Wording) -> None:
        super().__init__(wording)
        self.holding: dict[tuple[int, Clause, bool], str] = {}
        """Sentences that say why premises are true. Small problems repeat them often."""

    def tell(self, problem: CertifiedRow, frames: Sequence[Frame] = ()) -> Iterable[str]:
        """`frames` are those of its sentences, if they are known."""
        self.problem, self.frames = problem, frames
        self.goal = tuple(dict.fromkeys(problem.hypothesis))
        self.denial = tuple(map(operator.neg, self.goal))
        self.hypothesis_frame = self.frame(-1, problem.hypothesis)
        return self.entailment() if problem.entailed else self.countermodel()

    @property
    def first_stage(self) -> int:
        return len(self.problem.premises) + len(self.problem.hypothesis)

    def frame(self, sentence: int, clause: Clause) -> Frame:
        if self.frames:
            return self.frames[sentence]
        return self.frame_of(clause, self.problem.sentences[sentence])

    def entailment(self) -> Iterator[str]:
        due = self.script["inconsistent"] if self.problem.verdict == "inconsistent" else None
        for line in self.proof():
            yield line
            due = None if line == due else due
        if due is not None:
            yield self.script["also_inconsistent"]
        yield self.script["entailed"]

    def countermodel(self) -> list[str]:
        model = set(self.problem.countermodel)
        reasons = witnesses(self.problem.premises, model)
        if (
            reasons is None
            or not model.issuperset(self.denial)
            or not model.isdisjoint(map(operator.neg, model))
        ):
            raise damaged("countermodel")
        ranked = sorted(model)
        false = bisect.bisect_left(ranked, 0)  # True atoms come first, and each kind in order.
        lines = [self.say("situation", situation=ranked[false:] + ranked[:false][::-1])]
        for premises, literal in reasons:
            reason = literal, premises, self.breaks_conditions(literal, premises)
            lines.append(self.holding.get(reason) or self.why_true(*reason))
        lines.append(self.say("hypothesis_fails" if reasons else "no_premises", known=self.denial))
        if self.problem.verdict in ("contradicted", "undetermined"):
            lines.append(self.script[self.problem.verdict])
        lines.append(self.script["not_entailed"])
        return lines

    def breaks_conditions(self, literal: int, premises: Sequence[int]) -> bool:
        for premise in premises:
            clause = self.problem.premises[premise]
            supposed = [*itertools.compress(clause, self.frame(premise, clause).negations)]
            if literal not in supposed or set(supposed).issuperset(clause):
                return False
        return True

    def why_true(self, literal: int, premises: Clause, is_idle: bool) -> str:
        keys = ("premise_idle", "premises_idle") if is_idle else ("premise_holds", "premises_hold")
        numbers = self.join([str(number + 1) for number in premises], "and")
        said = self.say(keys[len(premises) > 1], number=numbers, numbers=numbers, literal=[literal])
        return self.holding.setdefault((literal, premises, is_idle), said)

    def proof(self) -> Iterator[str]:
        """The first of these that works: no premise, forward, a condition, a contradiction."""
        problem = self.problem
        if both := [literal for literal in self.goal if -literal in self.goal]:
            yield self.say("tautology", literal=[abs(both[0])], negation=[-abs(both[0])])
            return
        core = {}
        for number in problem.core:
            if not (0 <= number < len(problem.premises) and problem.premises[number]):
                raise damaged("core")
            core[number] = _distinct(problem.premises[number])
        if problem.verdict == "inconsistent" and (argument := refute(core, ())):
            yield from self.argument(argument)
            yield self.script["inconsistent"]
            return
        condition, claim = _sides(problem.hypothesis, self.hypothesis_frame)
        if steps := forward(core, (), self.goal):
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
        if line < len(self.problem.premises):
            clause, sentence = self.problem.premises[line], self.problem.sentences[line]
            frame = self.frame(line, clause)
            key = "step" if known else "reworded" if _is_reworded(clause, frame) else "fact"
            return self.say(
                key, number=line + 1, premise=sentence, known=known, conclusion=conclusion
            )
        if line >= self.first_stage:
            key, number = "result_step" if known else "result_fact", line - self.first_stage + 1
            options = _distinct(self.problem.proof[number - 1][0])
            return self.say(key, number=number, options=options, known=known, conclusion=conclusion)
        return self.say("supposed", conclusion=conclusion)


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
