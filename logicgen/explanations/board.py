"""What a search knows at one moment, and what that leaves of the lines."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from ..logic.formulas.instances import Clause
from .lines import HYPOTHESIS, Lines


class Board:
    """A partial assignment. It stands for the situation in which all else is as in `usual`.

    The grounds of a literal are what it rests on, as bits: bit 0 is the supposition about the
    hypothesis, bit n is premise n, counted from 1, and the open cases start at `first_case`.
    A law of logic counts with the supposition, since its witnesses are named there.
    """

    def __init__(self, lines: Lines) -> None:
        self.lines, self.owners, self._deadline = lines.clauses, lines.owners, lines.deadline
        self.known: dict[int, int] = {}
        """The literals that are true, with their grounds."""
        self.facts: dict[int, int] = {}
        """For a literal that a premise states outright, that premise."""
        self.open: dict[int, Clause] = {}
        """The lines that are not yet true, with the literals that could still make them so."""
        self.units: dict[int, int] = {}
        """The open lines that have one literal left, with that literal."""
        self._leads: dict[int, int] = {}
        """The units that `leads` has not ruled out. A unit that is no lead stays so until `add`."""
        self.counts = dict.fromkeys(lines.formulas, 0)
        """For each literal that is not decided, the number of open lines that hold it."""
        self.conflict: int | None = None
        self.usual: Collection[int] = ()
        self.broken: set[int] = set()
        """The open lines that are false in the situation that the board stands for."""
        self.first_case = 2 << max([0, *self.owners]) + 1
        self.holding: dict[int, list[int]] = defaultdict(list)
        for line, clause in enumerate(self.lines):
            for literal in clause:
                self.holding[literal].append(line)

    def fork(self) -> "Board":
        other = object.__new__(Board)
        vars(other).update(vars(self))
        for name in ("known", "facts", "open", "units", "_leads", "counts", "broken"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def add(self, lines: Sequence[int]) -> None:
        """Bring these lines into play. A line of one literal is a fact, and is known at once."""
        known, counts = self.known, self.counts
        for line in lines:
            literal = self.lines[line][0]
            if len(self.lines[line]) == 1 and literal not in known and -literal not in known:
                if self.owners[line] != HYPOTHESIS:
                    self.facts[literal] = self.owners[line]
                self.assign(literal, 1 << max(0, self.owners[line] + 1))
        for line in lines:
            self._deadline.check()
            if known.keys().isdisjoint(self.lines[line]):
                rest = tuple([each for each in self.lines[line] if -each not in known])
                for literal in rest:
                    counts[literal] += 1
                self._leave(line, rest)
        self._leads = self.units.copy()

    def assign(self, literal: int, grounds: int = 0) -> None:
        self.known[literal] = grounds
        for line in self.holding[literal]:
            if line in self.open:
                for each in self.open.pop(line):
                    self.counts[each] -= 1
                self.units.pop(line, None)
                self.broken.discard(line)
        for line in self.holding[-literal]:
            if line in self.open:
                self._leave(line, tuple([each for each in self.open[line] if each != -literal]))

    def expect(self, usual: Collection[int]) -> None:
        """Take these atoms to be true unless shown otherwise, as in an earlier model."""
        self.usual, self.broken = usual, set()
        for line, rest in self.open.items():
            self._leave(line, rest)

    def _leave(self, line: int, rest: Clause) -> None:
        self.open[line] = rest
        if len(rest) == 1:
            self.units[line] = self._leads[line] = rest[0]
        elif not rest and self.conflict is None:
            self.conflict = line
        if not (any(map(self.is_usual, rest)) if self.usual else rest and min(rest) < 0):
            self.broken.add(line)

    def is_usual(self, literal: int) -> bool:
        return (abs(literal) in self.usual) == (literal > 0)

    def leads(self) -> dict[int, int]:
        """The units whose literal some open line denies. Nothing would follow from the others."""
        units, counts = self.units, self.counts
        self._leads = {n: each for n, each in self._leads.items() if n in units and counts[-each]}
        return self._leads.copy()

    def take_pure(self, lines: Iterable[int], fits: Callable[[int], bool] = bool) -> list[int]:
        """Make each line true, if it has a literal that fits and that no open line denies."""
        taken, counts = [], self.counts
        for line in sorted(lines):
            if pure := [n for n in self.open.get(line, ()) if not counts[-n] and fits(n)]:
                taken.append(max(pure, key=counts.__getitem__))
                self.assign(taken[-1])
        return taken

    def reasons(self, line: int) -> Clause:
        """The known literals that rule out literals of this line."""
        return tuple([-each for each in self.lines[line] if -each in self.known])

    def grounds(self, line: int) -> int:
        """The grounds of whatever the line gives now."""
        bits = 1 << max(0, self.owners[line] + 1)
        for literal in self.lines[line]:
            bits |= self.known.get(-literal, 0)
        return bits

    def weight(self, literal: int) -> int:
        """Counts the open lines that hold the literal. The shorter a line, the more it counts."""
        rests = map(self.open.get, self.holding[literal])
        return sum([1 << 2 * max(0, 4 - len(rest)) for rest in rests if rest])

    def linked(self, literals: Iterable[int]) -> set[int]:
        """The open lines that a path of shared atoms leads to from these literals."""
        unread = list(atoms := set(map(abs, literals)))
        lines: set[int] = set()
        while unread:
            atom = unread.pop()
            for line in self.holding[atom] + self.holding[-atom]:
                if line in self.open and line not in lines:
                    lines.add(line)
                    unread += (new := set(map(abs, self.open[line])) - atoms)
                    atoms |= new
        return lines

    def model(self) -> set[int]:
        """The atoms that are true in the situation that the board stands for."""
        return {atom for atom in (*self.known, *self.usual) if atom > 0 and -atom not in self.known}
