"""Finding the steps of our own proof, among the clauses of a row's stored one. No words yet."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..explanations.argument import Clause, propagate
from ..logic.formulas.tree import AND, ATOM, INDIVIDUAL, NOT, OR, Formula, joined, negated, renamed
from .deduction import MOST_CITED, MOST_RULES
from .prover import FALSE, names_in


class NoShortProofError(Exception):
    """The search has split into cases as often as it may."""


@dataclass(frozen=True, eq=False)
class Move:
    order: int
    claim: Formula
    premise: int | None = None
    cited: tuple["Move", ...] = field(default=(), repr=False)
    kind: str = ""
    """One of suppose, close (it cites a supposition and a contradiction) and name, or empty."""
    rests: frozenset[int] = frozenset()
    """The orders of its suppositions."""


class Given(NamedTuple):
    """The stored proof's clauses, each a list of formulas of which one is true."""

    instances: list[tuple[list[Formula], int | None]]
    """Each with its premise, or None if it needs none."""
    denials: list[list[Formula]]
    witnesses: dict[str, list[Formula]]
    """There is none, or the witness is one."""
    lemmas: list[list[Formula]]


class _Line(NamedTuple):
    clause: Clause
    source: Move | int | None
    witnesses: frozenset[str]


class _Branch(NamedTuple):
    lines: list[_Line]
    known: dict[int, Move]
    names: dict[str, str]
    """For each witness that has been introduced, its name in the proof."""

    def copy(self) -> "_Branch":
        return _Branch(list(self.lines), dict(self.known), dict(self.names))


class Search:
    """Derives what follows, and when stuck supposes something, refutes it and goes on."""

    def __init__(self, given: Given, named: Sequence[str], most_splits: int) -> None:
        self._given, self._splits_left = given, most_splits
        self._orders = itertools.count()
        self._atoms: list[Formula] = []
        self._numbers: dict[Formula, int] = {}
        clauses = [*(each for each, _ in given.instances), *given.denials]
        taken = {*named, *names_in(*itertools.chain(*clauses))} - given.witnesses.keys()
        names = (f"w{number}" for number in itertools.count(1))
        self._unused = (name for name in names if name not in taken)

    def prove(self, hypothesis: Formula, *, with_lemmas: bool) -> list[Move]:
        lines = [self._line(*each) for each in self._given.instances]
        branch = _Branch(sorted(lines, key=lambda line: len(line.clause) > 1), {}, {})
        end = self._derive(branch)
        denial = self._suppose(negated(hypothesis))
        branch.lines[:0] = [self._line(each, denial) for each in self._given.denials]
        end = end or self._refute(branch, self._given.lemmas if with_lemmas else [])
        grounds = tuple(move for move in end.cited if move is not denial)
        if denial.order not in end.rests:
            last = self._move(hypothesis, None, [end])
        elif any(denial.order in move.rests for move in grounds):
            last = self._close(hypothesis, denial, end)
        elif [move.claim for move in grounds] == [hypothesis]:
            last = grounds[0]
        else:  # The denial came in only at the end, so the proof can be direct.
            last = self._move(hypothesis, end.premise, grounds)
        needed, unread = {last}, [last]
        while unread:
            unread += (new := set(unread.pop().cited) - needed)
            needed |= new
        return sorted(needed, key=lambda move: move.order)

    def _refute(self, branch: _Branch, lemmas: Sequence[list[Formula]]) -> Move:
        waiting = (self._line(each, None).clause for each in lemmas)
        while not (end := self._derive(branch)):
            if pending := self._pending(branch):
                clause, lemmas_inside = pending[0][1][:1], lemmas
            else:
                useful = (each for each in waiting if branch.known.keys().isdisjoint(each))
                clause, lemmas_inside = next(useful, ()) or self._split(branch), []
            clause = tuple(literal for literal in clause if -literal not in branch.known)
            denied = [-literal for literal in clause]
            supposition, inner = self._suppose(self._said(AND, denied, branch)), branch.copy()
            inner.known.update(dict.fromkeys(denied, supposition))
            end = self._refute(inner, lemmas_inside)
            if supposition.order not in end.rests:
                break
            lemma = self._close(self._said(OR, clause, branch), supposition, end)
            branch.lines.insert(0, _Line(clause, lemma, frozenset()))
        return end

    def _derive(self, branch: _Branch) -> Move | None:
        """Add all that propagation gives, and name witnesses. Returns a contradiction, if any."""
        while True:
            lines = self._active(branch)
            for literal, place in _forced([line.clause for line in lines], branch.known):
                move = self._apply(lines[place], literal, branch)
                if not literal:
                    return move
                branch.known[literal] = move
            for name, (none, example) in self._pending(branch):
                if none in branch.known or -none in branch.known:
                    branch.names[name] = next(self._unused)
                    if claim := branch.known.get(-none):
                        said = self._said(OR, [example], branch)
                        branch.known[example] = self._move(said, None, [claim], "name")
                    break
            else:
                return None

    def _apply(self, line: _Line, literal: int, branch: _Branch) -> Move:
        """From the line to its last literal, or to a contradiction. A long one takes stages."""
        source, false = line.source, [each for each in line.clause if each != literal]
        while True:
            premise, cited = (None, [source]) if isinstance(source, Move) else (source, [])
            # A compound formula may count as a rule, and the line is one already.
            is_plain = all(self._atoms[abs(each) - 1].operator == ATOM for each in false)
            room = MOST_CITED - len(cited) if is_plain else MOST_RULES - 1
            cited += [branch.known[-each] for each in false[:room]]
            false = false[room:]
            claim = self._said(OR, [*false, literal] if literal else false, branch)
            if isinstance(source, Move) and source.claim == claim:
                return source
            source = self._move(claim, premise, cited)
            if not false:
                return source

    def _split(self, branch: _Branch) -> Clause:
        """A literal to prove. Looking one step ahead, prefer one whose denial fails soon."""
        self._splits_left -= 1
        clauses = [
            tuple(literal for literal in line.clause if -literal not in branch.known)
            for line in self._active(branch)
            if branch.known.keys().isdisjoint(line.clause)
        ]
        if self._splits_left < 0 or not clauses:
            raise NoShortProofError
        atoms = sorted({abs(literal) for clause in clauses for literal in clause})
        forced = {each: _forced(clauses, [each]) for atom in atoms for each in (atom, -atom)}
        fails = {each: bool(found) and not found[-1][0] for each, found in forced.items()}

        def promise(literal: int) -> tuple[bool, bool, int]:
            reach = (1 + len(forced[literal])) * (1 + len(forced[-literal]))
            both = fails[literal] and fails[-literal]
            return fails[-literal], both, -reach if both else reach

        return (max(forced, key=promise),)

    def _active(self, branch: _Branch) -> list[_Line]:
        return [line for line in branch.lines if line.witnesses <= branch.names.keys()]

    def _pending(self, branch: _Branch) -> list[tuple[str, Clause]]:
        """The witnesses that could be introduced next."""
        lines = {name: self._line(each, None) for name, each in self._given.witnesses.items()}
        return [
            (name, line.clause)
            for name, line in lines.items()
            if line.witnesses - branch.names.keys() == {name}
        ]

    def _line(self, members: Sequence[Formula], source: Move | int | None) -> _Line:
        clause = tuple(dict.fromkeys(map(self._literal, members)))
        return _Line(clause, source, frozenset(self._given.witnesses.keys() & names_in(*members)))

    def _literal(self, formula: Formula) -> int:
        if formula.operator == NOT:
            return -self._literal(formula.parts[0])
        if formula not in self._numbers:
            self._atoms.append(formula)
            self._numbers[formula] = len(self._atoms)
        return self._numbers[formula]

    def _said(self, operator: str, literals: Sequence[int], branch: _Branch) -> Formula:
        parts = [self._atoms[n - 1] if n > 0 else negated(self._atoms[-n - 1]) for n in literals]
        names = {(old, INDIVIDUAL): new for old, new in branch.names.items()}
        said = joined(operator, *parts) if parts else FALSE
        return renamed(said, lambda symbol: names.get(symbol, symbol.name)) if names else said

    def _move(
        self, claim: Formula, premise: int | None, cited: Iterable[Move], kind: str = ""
    ) -> Move:
        cited = tuple(sorted(set(cited), key=lambda move: move.order))
        rests = frozenset().union(*(move.rests for move in cited))
        return Move(next(self._orders), claim, premise, cited, kind, rests)

    def _suppose(self, claim: Formula) -> Move:
        order = next(self._orders)
        return Move(order, claim, None, (), "suppose", frozenset([order]))

    def _close(self, claim: Formula, supposition: Move, end: Move) -> Move:
        rests = end.rests - supposition.rests
        return Move(next(self._orders), claim, None, (supposition, end), "close", rests)


def _forced(clauses: Sequence[Clause], assumed: Iterable[int]) -> list[tuple[int, int]]:
    """Each literal that unit propagation adds, with its clause's place. A conflict adds 0."""
    reasons, conflict = propagate(dict(enumerate(clauses)), set(assumed))
    return [*reasons.items(), *([] if conflict is None else [(0, conflict)])]
