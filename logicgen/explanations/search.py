"""The search that a trace tells: DPLL with backjumping, over numbered clauses. No words yet.

Each move is given out as it is made, and none is taken back. A choice of move looks only at the
clauses as the moves so far have left them, and never tries anything out.
"""

import copy
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .argument import Clause

HYPOTHESIS = -1
"""The owner of a line that comes from no premise."""


class Side(NamedTuple):
    """The lines that hold if the hypothesis has one truth value."""

    own: Sequence[int]
    instances: Sequence[int] = ()
    """What the premises say of the individuals that this side adds."""
    adds_individuals: bool = False


class Problem(NamedTuple):
    lines: Sequence[Clause]
    """None has an atom twice."""
    owners: Sequence[int]
    premises: Sequence[int]
    sides: Mapping[bool, Side]


class Move(NamedTuple):
    kind: str
    depth: int = 0
    """How many suppositions are open."""
    known: Clause = ()
    conclusion: Clause = ()
    number: int = 0
    """The line that is applied, or the case that opens or fails."""
    truth: bool = False
    """Of the hypothesis."""
    rounds: Sequence[Sequence[tuple[int, int]]] = ()
    """Of a plan: lines, each with the literal that is wanted of it."""


class Board:
    """What is known, and what that leaves of the lines. Other atoms are true if in `usual`."""

    def __init__(self, problem: Problem) -> None:
        self.lines, self.owners = problem.lines, problem.owners
        self.known: dict[int, int] = {}
        """For each literal, the premises and the suppositions on which it rests, as bits."""
        self.facts: dict[int, int] = {}
        """For a literal that is a whole line, that line."""
        self.open: dict[int, Clause] = {}
        self.units: dict[int, int] = {}
        self.counts: Counter[int] = Counter()
        self.conflict: int | None = None
        self.usual: Collection[int] = ()
        self.broken: set[int] = set()
        """The open lines that would be false if all other atoms were as usual."""
        self.first_supposition = 2 << max(self.owners, default=0) + 1
        self.holding: dict[int, list[int]] = {}
        for line, clause in enumerate(self.lines):
            for literal in clause:
                self.holding.setdefault(literal, []).append(line)

    def fork(self) -> "Board":
        other = copy.copy(self)
        for name in ("known", "facts", "open", "units", "counts", "broken"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def add(self, lines: Sequence[int]) -> None:
        for line in lines:
            literal, *others = self.lines[line]
            if not (others or literal in self.known or -literal in self.known):
                self.facts[literal] = line
                self.assign(literal, self.grounds(line))
        for line in lines:
            if self.known.keys().isdisjoint(self.lines[line]):
                rest = tuple(each for each in self.lines[line] if -each not in self.known)
                self.counts.update(rest)
                self._leave(line, rest)

    def assign(self, literal: int, grounds: int = 0) -> None:
        self.known[literal] = grounds
        for line in self.holding.get(literal, ()):
            for each in self.open.pop(line, ()):
                self.counts[each] -= 1
            self.units.pop(line, None)
            self.broken.discard(line)
        for line in self.holding.get(-literal, ()):
            if line in self.open:
                self._leave(line, tuple(each for each in self.open[line] if each != -literal))

    def expect(self, usual: Collection[int]) -> None:
        self.usual, self.broken = usual, set()
        for line, rest in self.open.items():
            self._leave(line, rest)

    def _leave(self, line: int, rest: Clause) -> None:
        self.open[line] = rest
        if len(rest) == 1:
            self.units[line] = rest[0]
        elif not rest and self.conflict is None:
            self.conflict = line
        if all((abs(each) in self.usual) != (each > 0) for each in rest):
            self.broken.add(line)

    def reasons(self, line: int) -> Clause:
        return tuple(-each for each in self.lines[line] if -each in self.known)

    def grounds(self, line: int) -> int:
        """Bit 0 is the supposition about the hypothesis, and bit n is premise n, from 1."""
        bits = 1 << self.owners[line] + 1
        for literal in self.reasons(line):
            bits |= self.known[literal]
        return bits

    def weight(self, literal: int) -> int:
        """The open lines that hold the literal. The shorter, the more they count."""
        rests = (self.open.get(line) for line in self.holding.get(literal, ()))
        return sum(1 << 2 * max(0, 4 - len(rest)) for rest in rests if rest)

    def model(self) -> set[int]:
        return {atom for atom in (*self.known, *self.usual) if atom > 0 and -atom not in self.known}


class Search:
    """Finds which truth values the premises allow the hypothesis, as far as the task needs."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self.board = problem, Board(problem)
        self.models: dict[bool, set[int] | None] = {}
        """For each truth value that has been decided, the true atoms of a model, if it has one."""
        self.used: list[int] = []
        """The premises on which the first refutation rests."""
        self._wanted: dict[int, int] = {}
        """The literals that the plan asks for, each with its distance from the hypothesis."""
        self._planned: set[int] = set()
        self._cases = 0

    def moves(self, task: str) -> Iterator[Move]:
        truths = (False, True) if task in ("three-way", "verdict") else (False,)
        self.board.add(self._problem.premises)
        yield from self._forward(truths)
        start = self.board
        for truth in truths:
            # The three-way task has only consistent premises, so one refutation answers it.
            if truth not in self.models and (task == "verdict" or None not in self.models.values()):
                self.board = start.fork()
                yield from self._suppose(truth)

    def _forward(self, truths: Sequence[bool]) -> Iterator[Move]:
        """From the premises alone, towards the hypothesis."""
        board, sides = self.board, self._problem.sides
        goals = {n: t for t in truths if not sides[t].adds_individuals for n in sides[t].own}
        ends = {-literal for line in goals for literal in board.lines[line]}
        is_planned = False
        while board.conflict is None:
            for line, truth in goals.items():
                if len(known := board.reasons(line)) == len(board.lines[line]):
                    yield Move("settled", known=known, truth=not truth)
                    self._refuted(board.grounds(line), truth)
                    return
            if not is_planned:
                is_planned = True
                yield from self._plan(goals, 0)
            if (unit := self._aimed(ends)) is None:
                return
            yield self._apply(unit, 0)
        yield self._clash(0)
        yield Move("inconsistent")
        self._refuted(board.grounds(board.conflict), False, True)

    def _suppose(self, truth: bool) -> Iterator[Move]:
        side, board = self._problem.sides[truth], self.board
        board.expect(self.models.get(not truth) or ())
        board.add([*side.own, *side.instances])
        stated = [board.lines[line][0] for line in side.own if len(board.lines[line]) == 1]
        yield Move("suppose", known=tuple(stated), truth=truth)
        if side.adds_individuals and board.conflict is None and board.broken:
            yield from self._plan(side.own, 1)
        self._planned.update(side.own)
        grounds = yield from self._decide()
        if grounds is None:
            self.models[truth] = self.board.model()
            yield Move("model", truth=truth)
        elif grounds & 1:
            yield Move("refuted", truth=truth)
            self._refuted(grounds, truth)
        else:
            yield Move("inconsistent")
            self._refuted(grounds, False, True)

    def _refuted(self, grounds: int, *truths: bool) -> None:
        if None not in self.models.values():
            self.used = [n - 1 for n in range(1, grounds.bit_length()) if grounds >> n & 1]
        self.models |= dict.fromkeys(truths)

    def _plan(self, goals: Iterable[int], depth: int) -> Iterator[Move]:
        """Work back from the goals: which lines could give what they need, and so on."""
        board, rounds = self.board, list[list[tuple[int, int]]]()
        if not board.known:  # There is nothing to work back to.
            return
        live = (
            board.lines[n] for n in goals if depth or board.known.keys().isdisjoint(board.lines[n])
        )
        wanted = [-literal for clause in live for literal in clause]
        while wanted := [each for each in dict.fromkeys(wanted) if each not in self._wanted]:
            self._wanted |= dict.fromkeys(wanted, len(rounds))
            found = [(n, each) for each in wanted for n in self._giving(each)]
            self._planned.update(n for n, _ in found)
            rounds.append(found)
            wanted = [-other for n, each in found for other in board.lines[n] if other != each]
        if any(rounds):
            yield Move("plan", depth, rounds=rounds)

    def _giving(self, literal: int) -> Iterator[int]:
        """The open lines that could give it: no condition of theirs is beyond every premise."""
        board = self.board
        if literal not in board.known:
            for line in board.holding.get(literal, ()):
                others = (each for each in board.open.get(line, ()) if each != literal)
                if line in board.open and all(board.counts[-each] for each in others):
                    yield line

    def _decide(self) -> Generator[Move, None, int | None]:
        """Returns None at a model, or else the grounds of the last contradiction."""
        cases: list[tuple[Board, int, int]] = []
        while self.board.conflict is not None or self.board.broken:
            board, depth = self.board, len(cases) + 1
            if board.conflict is not None:
                yield self._clash(depth)
                grounds = board.grounds(board.conflict)
                latest = (grounds // board.first_supposition).bit_length() - 1
                if latest < 0:
                    return grounds
                self.board, literal, number = cases[latest]
                self.board.assign(-literal, grounds ^ board.first_supposition << latest)
                kind = "back_out" if latest == len(cases) - 1 else "jump_back"
                yield Move(kind, latest + 1, conclusion=(-literal,), number=number)
                del cases[latest:]
            elif move := self._without_a_case(depth):
                yield move
            else:
                literal, self._cases = self._case(), self._cases + 1
                yield Move("try", depth, conclusion=(literal,), number=self._cases)
                self.board = board.fork()
                self.board.assign(literal, board.first_supposition << len(cases))
                cases.append((board, literal, self._cases))
        return None

    def _without_a_case(self, depth: int) -> Move | None:
        """A step that bears on the hypothesis, or else one that mends a line, or else any."""
        board = self.board
        # A literal that no open line denies leads nowhere, and is taken with the pure ones.
        units = [line for line, literal in board.units.items() if board.counts[-literal]]
        forced = set(board.units.values())
        line = next((n for n in units if -board.units[n] in forced), None)
        if line is not None or (line := self._aimed(())) is not None:
            return self._apply(line, depth)
        if near := [n for n in units if n in self._planned or not self._planned_any()]:
            return self._apply(max(near, key=lambda n: board.weight(-board.units[n])), depth)
        for lines in (board.broken, board.open):
            if (line := next((n for n in units if n in lines), None)) is not None:
                return self._apply(line, depth)
            if pure := self._take_pure(sorted(lines)):
                return Move("pure", depth, conclusion=pure)
        return None

    def _planned_any(self) -> bool:
        return bool(self._wanted)

    def _aimed(self, ends: Collection[int]) -> int | None:
        """The line that gives the wanted literal nearest to the hypothesis."""
        board = self.board
        units = (
            (self._wanted[literal], line)
            for line, literal in board.units.items()
            if literal in self._wanted and (board.counts[-literal] or literal in ends)
        )
        return min(units, default=(0, None))[1]

    def _take_pure(self, lines: Iterable[int]) -> Clause:
        """For each line in turn, a literal that no open line denies, if it has one."""
        board, taken = self.board, []
        pure = {each for each, count in board.counts.items() if count and not board.counts[-each]}
        for line in lines:
            if options := [each for each in board.open.get(line, ()) if each in pure]:
                taken.append(max(options, key=board.counts.__getitem__))
                board.assign(taken[-1])
        return tuple(taken)

    def _case(self) -> int:
        """The atom that most short lines hold either way, with the sign that satisfies more."""
        board = self.board
        lines = [n for n in board.open if n in self._planned and self._wanted] or board.open
        atoms = dict.fromkeys(abs(each) for line in lines for each in board.open[line])
        atom = max(atoms, key=lambda each: (1 + board.weight(each)) * (1 + board.weight(-each)))
        return max(-atom, atom, key=board.weight)

    def _apply(self, line: int, depth: int) -> Move:
        board = self.board
        move = Move("step", depth, board.reasons(line), (board.units[line],), line)
        board.assign(move.conclusion[0], board.grounds(line))
        return move

    def _clash(self, depth: int) -> Move:
        board, line = self.board, self.board.conflict
        assert line is not None
        return Move("clash", depth, board.reasons(line), number=line)
