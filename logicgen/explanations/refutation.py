"""The lines of a problem that one round of grounding cannot decide, taken from its refutation.

The solver takes each formula apart one connective at a time. Here its clauses are joined again,
so that ∀x (p(x) → q(x)) gives the one line ¬p(a) ∨ q(a).
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from ..errors import UsageError
from ..logic.formulas.instances import Numbering, put
from ..logic.formulas.search import Step, settle
from ..logic.formulas.tree import EQUALS, FALSE, NOT, TRUE, Formula, equal, is_literal, negated
from ..logic.formulas.verdict import MOST_WORK
from ..logic.glucose import NO_DEADLINE, Deadline
from ..problem import Problem, names_in
from .lines import HYPOTHESIS, LOGIC, Lines, Naming, Side

_Line = tuple[int, Sequence[Formula]]


class Refutation(Lines):
    """The lines by which the premises at `places` keep the hypothesis from having this `truth`."""

    def __init__(
        self,
        problem: Problem,
        names: Iterable[str],
        truth: bool = False,
        places: Sequence[int] | None = None,
        deadline: Deadline = NO_DEADLINE,
    ) -> None:
        places = range(len(problem.premises)) if places is None else places
        given = {place: problem.premises[place] for place in places}
        given[HYPOTHESIS] = problem.hypothesis if truth else negated(problem.hypothesis)
        found = settle(list(given.values()), 4 * MOST_WORK, deadline)
        if found.satisfiable is not False:
            raise UsageError(f"No proof of {problem.id} was found. Run logicgen verify.")
        (steps, individuals), named = found.proof(), names_in(*given.values())
        spare = (name for name in names if name not in dict(problem.symbols))
        new = dict(zip((name for name in individuals if name not in named), spare, strict=False))
        laws = [
            Step([put(each, new) for each in clause], uses, [new[name] for name in witnesses])
            for clause, uses, witnesses in steps
            if not uses
        ]
        self._numbers, self._namings = Numbering(), list[Naming]()
        self.deadline, self._idle, owners = deadline, set(), list(given)
        lines = self._joined([(owners[n], [given[owners[n]]]) for n in found.used], laws)
        numbered = [(owner, tuple(map(self._number, line))) for owner, line in lines]
        self.clauses, self.owners, self.formulas = [], [], self._numbers.formulas
        self.works_back, self.witnesses, self.individuals = True, [], []
        self.premises = self._add(each for each in numbered if each[0] != HYPOTHESIS)
        own = self._add(each for each in numbered if each[0] == HYPOTHESIS)
        # A witness may depend on earlier ones, and on those of the hypothesis.
        said = names_in(*self.formulas.values(), *(each.claim for each in self._namings))
        strangers = [name for name in new.values() if name in said]
        self._namings.sort(key=lambda naming: [*new.values()].index(naming.names[0]))
        self.sides = {truth: Side(own, (), strangers, self._namings)}

    def _joined(self, given: list[_Line], laws: list[Step]) -> Iterator[_Line]:
        """Replace each compound member by what it implies, unless the proof needs it whole."""
        meanings: dict[Formula, list[list[Formula]]] = {}
        for (first, *rest), _, _ in laws:
            if rest and not is_literal(first):
                meanings.setdefault(negated(first), []).append(rest)
            else:  # It is a law of identity, or it says that ⊥ is false.
                given.append((LOGIC, [first, *rest]))
        witnesses = {negated(law.clause[0]): law.witnesses for law in laws if law.witnesses}
        parts = (each for ways in meanings.values() for way in ways for each in way)
        wanted = {*meanings, *parts, *(each for _, line in given for each in line)}
        unread, whole, stated = deque(given), set[Formula](), set[Formula]()
        while unread:
            self.deadline.check()
            owner, line = unread.popleft()
            compounds = [each for each in line if each in meanings and each not in whole]
            if not stated.isdisjoint(line):
                continue
            if not compounds:
                yield owner, [each for each in line if not _is_absurd(each)] or line
                continue
            part = min(compounds, key=lambda each: len(meanings[each]))
            ways, place, new = meanings[part], line.index(part), witnesses.get(part)
            # Two members with several meanings each would multiply the lines.
            if negated(part) in wanted or (new and line[1:]) or (ways[1:] and compounds[1:]):
                whole.add(part)
                unread += [(owner, line), *((LOGIC, [negated(part), *way]) for way in ways)]
            else:
                stated.update([] if line[1:] else line)
                unread += [(owner, [*line[:place], *way, *line[place + 1 :]]) for way in ways]
            if new:
                source = LOGIC if part in whole else owner
                self._namings.append(Naming(source, new, part, ways[0][0], source != LOGIC))

    def _number(self, member: Formula) -> int:
        """The member's literal. `a = b` and `b = a` are one atom, so no step need turn it round."""
        sign, atom = (-1, negated(member)) if member.operator == NOT else (1, member)
        if atom.name == EQUALS and (turned := equal(*atom.terms[::-1])) in self._numbers:
            atom = turned
        return sign * self._numbers[atom]


def _is_absurd(member: Formula) -> bool:
    """Whether it is ⊥, ¬⊤ or a ≠ a, which a step need not rule out."""
    denial = negated(member)
    return member == FALSE or denial == TRUE or (denial.name == EQUALS and len({*denial.terms}) < 2)
