"""Arranging a certificate's clauses into the argument that a person would give. No words yet."""

import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

Clause = tuple[int, ...]
Lines = Mapping[int, Clause]
"""Clauses without repeated literals, by their numbers in the proof."""

# Beyond these, cases are no easier to follow than the solver's lemmas, and slow to find.
_MAX_SPLITS = 15
_MAX_LOOKAHEAD = 150_000


@dataclass(slots=True)
class Step:
    """Given the `known` literals, a line comes down to `conclusion`: a contradiction if empty."""

    line: int
    known: Clause
    conclusion: Clause


@dataclass(slots=True)
class Dilemma(Step):
    """A step by cases: each option has steps that lead to the conclusion.

    The options are the conclusion of `source` or, if there is none, an atom and its negation.
    """

    source: Step | None
    cases: dict[int, list[Step]]


@dataclass(slots=True)
class Argument:
    """Steps, and then perhaps two cases: that `atom` is true, and that it is false."""

    steps: list[Step]
    atom: int = 0
    cases: tuple["Argument", ...] = ()


def forward(lines: Lines, assumed: Iterable[int], goal: Collection[int] = ()) -> list[Step] | None:
    """The steps by which propagation reaches a contradiction, or else a part of the goal clause."""
    known = set(assumed)
    reasons, conflict = propagate(lines, known)
    if conflict is not None:
        return _leading_to(_step(lines, conflict, known), lines, reasons)[0]
    for literal, line in reasons.items():
        if literal in goal:
            return _leading_to(_step(lines, line, known), lines, reasons)[0]
    for line in lines:
        step = _step(lines, line, known)
        if all(literal in goal for literal in step.conclusion):
            return _leading_to(step, lines, reasons)[0]
    return None


def refute(lines: Lines, assumed: Iterable[int]) -> Argument | None:
    """A contradiction, by cases if need be. None if there is none, or no short one is found."""
    found = _CaseSearch(lines).refute(set(assumed))
    return found and found[0]


def witnesses(premises: Sequence[Clause], model: set[int]) -> list[tuple[Clause, int]] | None:
    """Groups of premises, each with a literal of the model that makes it true. None if one fails.

    The literal that makes most of the remaining premises true is taken first.
    """
    makes_true: dict[int, int] = {}  # Bit n stands for premise n.
    for number, premise in enumerate(premises):
        for literal in premise:
            if literal in model:
                makes_true[literal] = makes_true.get(literal, 0) | 1 << number
    chosen, left = [], (1 << len(premises)) - 1
    while left:
        most = best = 0
        for literal, covered in makes_true.items():
            if (count := (covered & left).bit_count()) > most:
                most, best = count, literal
        if not most:
            return None
        covered = makes_true.pop(best) & left
        chosen.append((_bits_in(covered), best))
        left ^= covered
    return sorted(chosen)


@functools.lru_cache(maxsize=1024)
def _bits_in(number: int) -> Clause:
    return tuple(bit for bit in range(number.bit_length()) if number >> bit & 1)


def propagate(lines: Lines, known: set[int]) -> tuple[dict[int, int], int | None]:
    """Add to `known` all that is forced. Returns the line behind each addition, and a false one."""
    reasons: dict[int, int] = {}
    # With facts first, a contradiction is found at the rule that they break.
    waiting = sorted(lines, key=lambda line: len(lines[line]) > 1)
    while True:
        undecided = []
        before = len(reasons)
        for line in waiting:
            if not known.isdisjoint(lines[line]):
                continue
            open_literals = [literal for literal in lines[line] if -literal not in known]
            if not open_literals:
                return reasons, line
            if len(open_literals) == 1:
                known.add(open_literals[0])
                reasons[open_literals[0]] = line
            else:
                undecided.append(line)
        if len(reasons) == before:
            return reasons, None
        waiting = undecided


def _step(lines: Lines, line: int, known: Collection[int]) -> Step:
    given, left = [], []
    for literal in lines[line]:
        if -literal in known:
            given.append(-literal)
        else:
            left.append(literal)
    return Step(line, tuple(given), tuple(left))


def _leading_to(last: Step, lines: Lines, reasons: dict[int, int]) -> tuple[list[Step], set[int]]:
    steps, borrowed = _deriving(last.known, lines, reasons)
    return [*steps, last], borrowed


def _deriving(
    wanted: Sequence[int], lines: Lines, reasons: dict[int, int]
) -> tuple[list[Step], set[int]]:
    """Only the steps that the wanted literals need, and the literals that these take as given.

    Depth first, so that one chain of reasoning is finished before the next begins.
    """
    steps, borrowed, seen = [], set(), set()
    stack: list[int | Step] = list(reversed(wanted))
    while stack:
        item = stack.pop()
        if isinstance(item, Step):
            steps.append(item)
        elif item not in reasons:
            borrowed.add(item)
        elif item not in seen:
            seen.add(item)
            causes = tuple([-literal for literal in lines[reasons[item]] if literal != item])
            stack += [Step(reasons[item], causes, (item,)), *reversed(causes)]
    return steps, borrowed


class Consequences:
    """What follows from some literals by propagation and, where that stalls, by one dilemma."""

    def __init__(self, lines: Lines, assumed: Iterable[int]) -> None:
        self._lines, self._known = dict(lines), set(assumed)
        self._reasons, self._conflict = propagate(lines, self._known)
        self._dilemmas: dict[int, Dilemma] = {}
        self._lookahead_left = _MAX_LOOKAHEAD

    def steps_to(self, literal: int, told: Collection[int]) -> list[Step] | None:
        """The steps from what has been `told` to the literal, or to a contradiction if it is 0."""
        while literal not in self._known and self._conflict is None and self._add_dilemma():
            reasons, self._conflict = propagate(self._lines, self._known)
            self._reasons |= reasons
        untold = {each: line for each, line in self._reasons.items() if each not in told}
        if literal in self._known:
            steps = _deriving([literal], self._lines, untold)[0]
        elif not literal and self._conflict is not None:
            last = _step(self._lines, self._conflict, self._known)
            steps = _leading_to(last, self._lines, untold)[0]
        else:
            return None
        return [self._dilemmas.get(step.line, step) for step in steps]

    def _add_dilemma(self) -> bool:
        """Add one as a line of its own. Options that a line offers are preferred."""
        rest = {n: line for n, line in self._lines.items() if self._known.isdisjoint(line)}
        sources = [_step(rest, line, self._known) for line in rest]
        atoms = sorted({abs(literal) for source in sources for literal in source.conclusion})
        self._lookahead_left -= len(atoms) * len(rest)
        if self._lookahead_left < 0:
            return False
        forced = functools.cache(lambda option: propagate(rest, self._known | {option}))
        offers = [(source, source.conclusion) for source in sources]
        for source, options in (*offers, *((None, (atom, -atom)) for atom in atoms)):
            if any(forced(option)[1] is not None for option in options):
                continue
            reached = [[option, *forced(option)[0]] for option in options]
            common = [each for each in reached[0] if all(each in other for other in reached[1:])]
            if common and set(common).isdisjoint(options):
                found = [_deriving(common[:1], rest, forced(option)[0]) for option in options]
                needed = set(source.known if source else ()).union(*(used for _, used in found))
                known, line = tuple(sorted(needed - set(options), key=abs)), ~len(self._dilemmas)
                cases = {option: steps for option, (steps, _) in zip(options, found, strict=True)}
                self._dilemmas[line] = Dilemma(line, known, (common[0],), source, cases)
                self._lines[line] = (*(-literal for literal in known), common[0])
                return True
        return False


class _CaseSearch:
    """DPLL that looks one step ahead for the atom whose two cases force the most."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.splits_left = _MAX_SPLITS
        self.lookahead_left = _MAX_LOOKAHEAD

    def refute(self, known: set[int]) -> tuple[Argument, set[int]] | None:
        """The argument, and the literals of `known` on which it rests."""
        reasons, conflict = propagate(self.lines, known)
        if conflict is not None:
            steps, borrowed = _leading_to(_step(self.lines, conflict, known), self.lines, reasons)
            return Argument(steps), borrowed
        if not (atom := self.choose(known)):
            return None
        cases, needed = [], set()
        for literal in (atom, -atom):
            if not (found := self.refute(known | {literal})):
                return None
            case, rests_on = found
            if literal not in rests_on:  # The split was idle.
                steps, borrowed = _deriving(sorted(rests_on), self.lines, reasons)
                return Argument(steps + case.steps, case.atom, case.cases), borrowed
            cases.append(case)
            needed |= rests_on - {literal}
        steps, borrowed = _deriving(sorted(needed), self.lines, reasons)
        return Argument(steps, atom, tuple(cases)), borrowed

    def choose(self, known: set[int]) -> int:
        """The atom to split on, or 0 if every line is true or the budget is spent."""
        rest = {
            line: tuple(literal for literal in clause if -literal not in known)
            for line, clause in self.lines.items()
            if known.isdisjoint(clause)
        }
        atoms = sorted({abs(literal) for clause in rest.values() for literal in clause})
        self.splits_left -= 1
        self.lookahead_left -= len(atoms) * len(rest)
        if self.splits_left < 0 or self.lookahead_left < 0:
            return 0

        def promise(atom: int) -> tuple[int, int]:
            closed, forced = 0, 1
            for literal in (atom, -atom):
                reasons, conflict = propagate(rest, {literal})
                closed += conflict is not None
                # An open case should get far; a closed one should be short.
                forced *= len(reasons) + 1
            return closed, -forced if closed == 2 else forced

        return max(atoms, key=promise, default=0)
