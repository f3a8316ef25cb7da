"""The search that a trace tells, as data: DPLL with backjumping, over a problem's lines.

Each move is given out as it is made, and none is taken back. A choice of move looks only at the
clauses as the moves so far have left them, and never tries anything out.
"""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..logic.formulas.instances import Clause
from .board import Board
from .lines import HYPOTHESIS, Lines

_FARTHEST = 200
"""Working back is recursive. A longer chain is left to the supposition."""


class Move(NamedTuple):
    """One move of the search. Its `kind` says what happens:

    step        `known` and the `lines` give `conclusion`. In a clash, its opposite is known too.
    settled     `known` gives the hypothesis its `truth`, with no supposition.
    suppose     The hypothesis is supposed to have `truth`, which states `known`.
    try         A `case` opens. After a clash, back_out or jump_back closes it, and concludes its
                opposite. With no_case, the clash rested on none of the open cases.
    pure        `conclusion` is assumed, since no open line denies it.
    model       The supposition has a model. Or else it is refuted, or all is inconsistent.

    A `Reasoning` makes steps and clashes too. Its modules list their other kinds.
    """

    kind: str
    depth: int = 0
    """How many suppositions are open."""
    known: Clause = ()
    conclusion: Clause = ()
    lines: Sequence[int] = ()
    """For each literal of the conclusion, the line that gives it."""
    owners: Sequence[int] = ()
    """Those of the lines."""
    needs: Clause = ()
    case: int = 0
    truth: bool = False
    names: Sequence[str] = ()


class Search:
    """Finds which truth values the premises allow the hypothesis, as far as the task needs."""

    def __init__(self, lines: Lines) -> None:
        self.lines, self.board = lines, Board(lines)
        self.models: dict[bool, set[int] | None] = {}
        """For each truth value that has been decided, the true atoms of a model, if it has one."""
        self.used: list[int] = []
        """The premises on which the first refutation rests."""
        self._wanted: dict[int, None] = {}
        """The literals that working back has asked for, in order."""
        self._followed: set[int] = set()
        """The lines that bear on the hypothesis. Steps and cases are looked for here first."""
        self._start, self._cases = self.board, 0

    def moves(
        self, truths: Sequence[bool], *, is_consistent: bool = False, is_direct: bool = True
    ) -> Iterator[Move]:
        """Decide these truth values. If the premises are consistent, one refutation is enough.

        A direct search reasons from the premises alone before it supposes anything.
        """
        board, sides = self.board, self.lines.sides
        board.add(self.lines.premises)
        if not self.lines.works_back:
            self._followed = board.linked(n for i in sides[truths[0]].own for n in board.lines[i])
        if is_direct:
            yield from self._reason_directly(truths)
        for truth in truths:
            if not (is_consistent and None in self.models.values()):
                yield from self.suppose(truth)

    def source(self, literal: int) -> int | None:
        """The owner of the line that states the literal outright, if one does."""
        return self.board.facts.get(literal)

    def _reason_directly(self, truths: Sequence[bool]) -> Iterator[Move]:
        """Work back from the hypothesis to the facts, until it is settled or nothing helps."""
        board, sides = self.board, self.lines.sides
        goals = {n: t for t in truths if not sides[t].individuals for n in sides[t].own}
        steps = self._work_back(goals, 0)
        while board.conflict is None:
            for line, truth in goals.items():
                if len(known := board.reasons(line)) == len(board.lines[line]):
                    yield Move("settled", known=known, truth=not truth)
                    self._refuted(board.grounds(line), truth)
                    return
            if (move := next(steps, None)) is None:
                return
            yield move
        yield self._clash(0)
        yield Move("inconsistent")
        self._refuted(board.grounds(board.conflict), False, True)

    def suppose(self, truth: bool) -> Iterator[Move]:
        """Once `moves` has begun, decide this truth value unless that is done."""
        if truth in self.models:
            return
        side = self.lines.sides[truth]
        board = self.board = self._start.fork() if len(self.lines.sides) > 1 else self._start
        if earlier := self.models.get(not truth):
            board.expect(earlier)
        board.add([*side.own, *side.instances])
        stated = [board.lines[line][0] for line in side.own if len(board.lines[line]) == 1]
        yield Move("suppose", known=tuple(stated), truth=truth)
        if side.individuals and board.broken:  # The last line denies what it claims.
            steps = self._work_back(side.own[-1:], 1)
            while board.conflict is None and (move := next(steps, None)):
                yield move
        self._followed.update(side.own)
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
            self.used = [n for n, bit in enumerate(f"{grounds >> 1:b}"[::-1]) if bit == "1"]
        self.models |= dict.fromkeys(truths)

    def _work_back(self, goals: Iterable[int], depth: int) -> Iterator[Move]:
        """Backward chaining, towards a clash with one of the goals."""
        board = self.board
        if not board.known:  # There is nothing to work back to.
            return
        for line in sorted(goals, key=lambda n: -len(board.reasons(n))):
            needs = [-each for each in board.lines[line] if -each not in board.known]
            if depth or all(board.counts[each] for each in needs):
                yield from self._seek_all(needs, depth, ())

    def _seek_all(self, needs: Sequence[int], depth: int, path: Clause) -> Iterator[Move]:
        """Seek each literal until one fails. `path` has those that wait for them."""
        for literal in needs:
            if literal not in self.board.known and literal not in self._wanted:
                yield from self._seek(literal, depth, path)
            if literal not in self.board.known:
                return

    def _seek(self, literal: int, depth: int, path: Clause) -> Iterator[Move]:
        """Try the lines that could give the literal, starting with those that lack least."""
        board = self.board
        self._wanted[literal] = None
        lines = [n for n in board.holding[literal] if board.owners[n] != HYPOTHESIS]
        for line in sorted(lines, key=lambda n: len(board.open.get(n, ()))):
            needs = tuple(-each for each in board.open.get(line, ()) if each != literal)
            # No line could give a literal that none holds.
            if needs and len(path) < _FARTHEST and all(board.counts[each] for each in needs):
                self._followed.add(line)
                # What was wanted and is still unknown has failed, or would close a circle.
                if not any(each in self._wanted or -each in path for each in needs):
                    yield from self._seek_all(needs, depth, (*path, literal))
            if board.units.get(line) == literal:
                yield self._apply(line, depth)

    def _decide(self) -> Generator[Move, None, int | None]:
        """Run DPLL. Return None at a model, or else the grounds of the last contradiction."""
        cases: list[tuple[Board, int, int]] = []
        while self.board.conflict is not None or self.board.broken:
            board, depth = self.board, len(cases) + 1
            if board.conflict is not None:
                yield self._clash(depth)
                grounds = board.grounds(board.conflict)
                latest = (grounds // board.first_case).bit_length() - 1
                if latest < 0:
                    yield from [Move("no_case", 1)] if cases else []
                    return grounds
                self.board, literal, number = cases[latest]
                self.board.assign(-literal, grounds ^ board.first_case << latest)
                kind = "back_out" if latest == len(cases) - 1 else "jump_back"
                yield Move(kind, latest + 1, conclusion=(-literal,), case=number)
                del cases[latest:]
            elif (line := self._best_unit()) is not None:
                yield self._apply(line, depth)
            elif move := self._mend(depth):
                yield move
            else:
                literal, self._cases = self._case(), self._cases + 1
                yield Move("try", depth, conclusion=(literal,), case=self._cases)
                self.board = board.fork()
                self.board.assign(literal, board.first_case << len(cases))
                cases.append((board, literal, self._cases))
        return None

    def _best_unit(self) -> int | None:
        """The best line to apply: one that clashes at once, is wanted, or was followed."""
        board = self.board
        if not (units := board.leads()):
            return None
        forced = set(units.values())
        line = next((n for n, literal in units.items() if -literal in forced), None)
        if line is None:
            line = next((n for n, literal in units.items() if literal in self._wanted), None)
        if line is not None:
            return line
        near = self._near(units)
        if board.facts and not self.lines.works_back:  # Go forward from the facts while that works.
            near = [line for line in near if not board.grounds(line) & 1] or near
        return max(near, key=lambda n: board.weight(-units[n]), default=None)

    def _near(self, lines: Iterable[int]) -> list[int]:
        """Those of the lines that were followed, or all if working back had nowhere to start."""
        is_all = self.lines.works_back and not self._wanted
        return [line for line in lines if is_all or line in self._followed]

    def _mend(self, depth: int) -> Move | None:
        """Towards a model: make a broken line true, or clear the way for that."""
        board = self.board
        if lines := [line for line in board.leads() if line in board.broken]:
            return self._apply(lines[0], depth, lines)
        taken: list[int] = []
        while board.broken:
            if found := board.take_pure(board.broken):
                taken += found
            # An atom that may as well stay as it is needs no mention.
            elif not board.take_pure(board.open, board.is_usual):
                denials = (-each for line in board.broken for each in board.open[line])
                blocking = {line for each in denials for line in board.holding[each]}
                if board.leads() or not (found := board.take_pure(blocking)):
                    break
                taken += found
        if taken:
            return Move("pure", depth, conclusion=tuple(taken))
        line = next(iter(board.leads()), None)
        return None if line is None else self._apply(line, depth)

    def _case(self) -> int:
        """The atom of a broken line that most short lines hold, with the sign that suits more."""
        board = self.board
        lines = sorted(self._near(board.broken) or board.broken)
        atoms = dict.fromkeys(abs(each) for line in lines for each in board.open[line])
        atom = max(atoms, key=lambda each: (1 + board.weight(each)) * (1 + board.weight(-each)))
        return max(-atom, atom, key=board.weight)

    def _apply(self, line: int, depth: int, also: Collection[int] = ()) -> Move:
        """Apply the line, and others of its premise or in `also` that have the same reasons."""
        board, owners, known = self.board, self.lines.owners, self.board.reasons(line)
        conclusion, grounds = {board.units[line]: line}, board.grounds(line)
        for other, literal in board.leads().items():
            joins = known and other in also and min(owners[line], owners[other]) >= 0
            if (
                (joins or owners[other] == owners[line])
                and board.reasons(other) == known
                and not (literal in conclusion or -literal in conclusion)
            ):
                conclusion[literal], grounds = other, grounds | board.grounds(other)
        for literal in conclusion:
            board.assign(literal, grounds)
        lines = list(conclusion.values())
        return Move("step", depth, known, tuple(conclusion), lines, [owners[n] for n in lines])

    def _clash(self, depth: int) -> Move:
        """The false line as a step to the literal that was wanted first, or else to its last."""
        board, line = self.board, self.board.conflict
        assert line is not None
        literals = board.lines[line]
        last = next((each for each in self._wanted if each in literals), literals[-1])
        known = tuple(-each for each in literals if each != last)
        return Move("clash", depth, known, (last,), [line], [board.owners[line]])
