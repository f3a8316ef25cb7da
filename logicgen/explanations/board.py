"""What a search knows at one moment, and what that leaves of the lines."""

import copy
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from ..logic.formulas.instances import Clause
from .lines import HYPOTHESIS, Lines


class Board:
    """What is known, and what that leaves of the lines. Other atoms are true if in `usual`."""

    def __init__(self, lines: Lines) -> None:
        self.lines, self.owners = lines.clauses, lines.owners
        self.known: dict[int, int] = {}
        """For each literal, the premises and the suppositions on which it rests, as bits."""
        self.facts: dict[int, int] = {}
        """For a literal that a premise states outright, that premise."""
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
                if self.owners[line] != HYPOTHESIS:
                    self.facts[literal] = self.owners[line]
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
        if not any(map(self.is_usual, rest)):
            self.broken.add(line)

    def is_usual(self, literal: int) -> bool:
        return (abs(literal) in self.usual) == (literal > 0)

    def leads(self) -> dict[int, int]:
        """The units, less those that no open line denies: nothing would follow from them."""
        return {line: literal for line, literal in self.units.items() if self.counts[-literal]}

    def take_pure(self, lines: Iterable[int], fits: Callable[[int], bool] = bool) -> list[int]:
        """Make each line true, if it has a literal that fits and that no open line denies."""
        taken, counts = [], self.counts
        for line in sorted(lines):
            if pure := [n for n in self.open.get(line, ()) if not counts[-n] and fits(n)]:
                taken.append(max(pure, key=counts.__getitem__))
                self.assign(taken[-1])
        return taken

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

    def linked(self, literals: Iterable[int]) -> set[int]:
        """The open lines that a path of shared atoms leads to."""
        unread = list(atoms := {abs(each) for each in literals})
        lines: set[int] = set()
        while unread:
            atom = unread.pop()
            for line in (*self.holding.get(atom, ()), *self.holding.get(-atom, ())):
                if line in self.open and line not in lines:
                    lines.add(line)
                    unread += (new := set(map(abs, self.open[line])) - atoms)
                    atoms |= new
        return lines

    def model(self) -> set[int]:
        return {atom for atom in (*self.known, *self.usual) if atom > 0 and -atom not in self.known}
