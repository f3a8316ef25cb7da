"""Our own proofs: the moves of a trace's search, less its dead ends, as numbered steps."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import UsageError
from ..explanations.lines import HYPOTHESIS, LOGIC, Lines, Naming
from ..explanations.refutation import Refutation
from ..explanations.search import Search
from ..explanations.trace import ExplanationTooLongError
from ..logic.formulas.tree import FALSE, IF, OR, Formula, is_literal, joined, negated
from ..problem import Problem, names_in
from ..wording.frames import capitalize
from ..words import PackWords, Words
from .deduction import MOST_RULES, MOST_WORK
from .prover import Prover
from .sentences import letters

_MOST_MOVES = 50_000
_SUPPOSE = "Suppose that "


@dataclass(eq=False)
class _Step:
    """A step that has no number yet. It can cite only steps that were made before it."""

    claim: Formula
    cited: Collection["_Step"] = field(default=(), repr=False)
    premise: int | None = None
    opening: str = ""
    closes: bool = False
    """Whether it cites the range from a supposition to a contradiction."""
    order: int = field(default_factory=itertools.count().__next__)


def written_proofs(problem: Problem, places: Sequence[int] | None = None) -> Iterator[str]:
    """One proof from the premises at `places`, by default all: in words, and then in symbols."""
    kind = Refutation if problem.needs_search else Lines
    steps = _Proof(problem, kind(problem, Words().spare_names(), places=places)).steps()
    words = problem.words
    for each in (words, PackWords("", {"": letters(problem)}, ()) if words.pack else Words()):
        yield "\n".join([*_lines(steps, each, problem), "Answer: entailed"])


class _Proof:
    """Follows a search, and keeps for each literal the step that last gave it."""

    def __init__(self, problem: Problem, lines: Lines) -> None:
        self._problem, self._lines = problem, lines
        self._known: dict[int, _Step] = {}
        # A line of one literal is known without a move. The first line that states it counts.
        numbered = reversed(list(enumerate(lines.clauses)))
        self._stating = {clause[0]: line for line, clause in numbered if len(clause) == 1}
        self._namings: list[tuple[Naming, _Step]] = []
        """Each comes with the step that brings its witnesses in."""
        self._denial = _Step(FALSE)  # Nothing cites it until the search supposes the denial.
        for witness in lines.witnesses:
            self._name(witness)

    def steps(self) -> list[_Step]:
        """The steps that the hypothesis needs, in order."""
        end = self._contradiction()
        denial, hypothesis = self._denial, self._problem.hypothesis
        grounds = [step for step in end.cited if step is not denial]
        if denial in _needed(grounds):
            last = _Step(hypothesis, [denial, end], closes=True)
        elif denial not in end.cited:  # The premises contradict each other.
            last = _Step(hypothesis, [end])
        elif [step.claim for step in grounds] == [hypothesis]:
            last = grounds[0]
        else:  # The denial came in only at the end, so the proof can be direct.
            last = _Step(hypothesis, grounds, end.premise)
        return sorted(_needed([last]), key=lambda step: step.order)

    def _contradiction(self) -> _Step:
        """The step at which the search refutes the denial of the hypothesis."""
        lines, cases = self._lines, dict[int, _Step]()
        moves = Search(lines).moves((False,), is_direct=not self._problem.needs_search)
        for move in itertools.islice(moves, _MOST_MOVES):
            if move.kind in ("suppose", "settled"):
                self._denial = _Step(negated(self._problem.hypothesis), opening=_SUPPOSE)
                for witness in lines.sides[False].witnesses:
                    self._name(witness)
            if move.kind == "step":
                for line, literal in zip(move.lines, move.conclusion, strict=True):
                    self._known[literal] = self._apply(line, literal)
            elif move.kind == "clash":
                end = self._apply(move.lines[0])
            elif move.kind == "settled":
                denied = tuple(-each for each in move.known)
                return self._apply(lines.clauses.index(denied, lines.sides[False].own[0]))
            elif move.kind == "try":
                cases[move.case] = _Step(lines.formulas[move.conclusion[0]], opening=_SUPPOSE)
                self._known[move.conclusion[0]] = cases[move.case]
            elif move.kind in ("back_out", "jump_back"):
                claim, cited = lines.formulas[move.conclusion[0]], [cases[move.case], end]
                self._known[move.conclusion[0]] = _Step(claim, cited, closes=True)
            elif move.kind in ("refuted", "inconsistent"):
                return end
            elif move.kind == "model":
                raise UsageError(f"{self._problem.id} is not entailed. Run logicgen verify.")
        raise ExplanationTooLongError(
            f"Our proof of {self._problem.id} takes over {_MOST_MOVES:,} moves. Use fewer atoms."
        )

    def _apply(self, line: int, literal: int = 0) -> _Step:
        """From a line whose other literals are false to `literal`, or else to a contradiction.

        A line that needs more steps than one step may cite is applied in stages.
        """
        clause = self._lines.clauses[line]
        left = {each: self._step_for(-each) for each in clause if each != literal}
        cited, premise = self._source(self._lines.owners[line], self._formula(clause))
        if literal and not left and cited:
            return cited.pop()  # A supposition or a naming gives the literal already.
        while True:
            for step in left.values():
                if len(cited) < MOST_RULES - 1:  # Each may count as a rule, and a premise does.
                    cited.add(step)
            left = {each: step for each, step in left.items() if step not in cited}
            step = _Step(self._formula([*left, literal] if literal else left), cited, premise)
            if not left:
                return step
            cited, premise = {step}, None

    def _step_for(self, literal: int) -> _Step:
        if literal not in self._known:
            self._known[literal] = self._apply(self._stating[literal], literal)
        return self._known[literal]

    def _name(self, witness: Naming) -> None:
        owner, names, claim, example, is_asserted = witness
        if is_asserted:
            opening = "" if names[1:] else f"Let {names[0]} be such that "
            step = _Step(example, *self._source(owner, claim), opening)
        else:  # Some individual always makes this true, so it needs no citation.
            step = _Step(Formula(IF, parts=(claim, example)))
        self._namings.append((witness, step))

    def _source(self, owner: int, formula: Formula) -> tuple[set[_Step], int | None]:
        """What to cite for a part of the owner: a witness's naming, or else the owner itself."""
        for witness, naming in self._namings:
            is_about_it = witness.owner == owner and {*witness.names} & {*names_in(formula)}
            prover = Prover(MOST_WORK, MOST_WORK)
            if is_about_it and prover.follows(formula, [naming.claim], or_no=True):
                return {naming}, None
        if owner == LOGIC:
            return set(), None
        return ({self._denial}, None) if owner == HYPOTHESIS else (set(), owner)

    def _formula(self, clause: Iterable[int]) -> Formula:
        return joined(OR, *(self._lines.formulas[literal] for literal in clause))


def _needed(steps: Iterable[_Step]) -> set[_Step]:
    """The steps, and all that they cite directly or not."""
    needed = set(unread := list(steps))
    while unread:
        unread += (new := set(unread.pop().cited) - needed)
        needed |= new
    return needed


def _lines(steps: Sequence[_Step], words: Words, problem: Problem) -> Iterator[str]:
    numbers = {step: number for number, step in enumerate(steps, 1)}
    for step, number in numbers.items():
        if step.claim == negated(problem.hypothesis) and not is_literal(step.claim):
            said = f"{step.opening}the hypothesis is false"
        else:
            said = "Contradiction" if step.claim == FALSE else step.opening + words.say(step.claim)
        if problem.hypothesis_sentence[:1].isupper() and said.partition(" ")[0].isalpha():
            said = capitalize(said)
        reasons = [] if step.premise is None else [f"premise {step.premise + 1}"]
        if cited := list(map(str, sorted(numbers[each] for each in step.cited))):
            joint = "-" if step.closes else ", "
            reasons.append(f"step{'s' * (len(cited) > 1)} {joint.join(cited)}")
        why = "" if step.opening == _SUPPOSE else f" ({', '.join(reasons) or 'by logic alone'})"
        yield f"{number}. {said}{why}."
