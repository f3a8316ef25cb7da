"""The lines of a problem of formulas, which grow as a reply brings in individuals."""

import array
import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..logic.formulas import tree
from ..logic.formulas.clause_form import clause_form
from ..logic.formulas.instances import needs_search
from ..logic.formulas.shapes import Shape, Shaped, shaped
from ..logic.formulas.tree import ALL, ATOM, EQUALS, IF, NOT, OR, SOME, XOR, Formula, unsigned
from ..logic.glucose import Deadline
from ..problem import Problem, names_in, uses_identity
from . import kernel
from .claims import Claims
from .lines import LOGIC

_MOST_LITERALS = 5_000_000
_chain = itertools.chain.from_iterable
_new = tuple.__new__  # A NamedTuple's own constructor runs in Python, and takes twice as long.


class StuckError(Exception):
    """The problem is beyond plain reasoning, so the solver's own findings must be told."""


class _Terms(dict[int, tuple[str, ...]]):
    """The terms of each literal, read off its atom's key when first looked up."""

    def __init__(self, keys: Sequence[int], names: Sequence[str], bits: int) -> None:
        self._keys, self._names, self._bits = keys, names, bits

    def __missing__(self, literal: int) -> tuple[str, ...]:
        bits, key = self._bits, self._keys[abs(literal)]
        terms: tuple[str, ...] = ()
        while key := key >> bits:
            terms += (self._names[key & (1 << bits) - 1],)
        self[literal] = terms
        return terms


class Instances:
    """The lines about some individuals. A line keeps its number when more individuals come."""

    def __init__(self, table: kernel.Table) -> None:
        self.table = table
        self.owners: list[int] = table.owners.tolist()
        """For each line, the place of its premise, or else LOGIC."""
        self._denials, self._starts = (-table.literals).data, table.starts.data
        self._holders, self._holder_starts = table.holders.data, table.holder_starts.data

    def needs(self, line: int, literal: int = 0) -> list[int]:
        """What must hold for the line to give the literal, or with none to be false."""
        needs = self._denials[self._starts[line] : self._starts[line + 1]].tolist()
        if literal:
            needs.remove(-literal)
        return needs

    def holding(self, literal: int) -> Sequence[int]:
        place, starts = 2 * literal if literal > 0 else 1 - 2 * literal, self._holder_starts
        return self._holders[starts[place] : starts[place + 1]] if place + 1 < len(starts) else ()


def ints(values: Iterable[int]) -> kernel.Ints:
    return np.fromiter(values, np.int64)


NO_LINES = Instances(kernel.Table(ints([]), ints([0]), ints([]), ints([]), ints([])))


class Ground:
    """What all the scopes of one reply share. It is made of the premises at `places`."""

    def __init__(self, problem: Problem, places: Sequence[int], deadline: Deadline) -> None:
        *every, asked = problem.shaped
        self.premises, self.deadline = {place: every[place] for place in places}, deadline
        shapes, names = zip(*every, asked, strict=True)
        is_named = b"".join([shape.is_individual for shape in shapes])
        self.named = list(dict.fromkeys(itertools.compress(_chain(names), is_named)))
        # With equality, counting or an ∃ inside a ∀, every premise may bear on the claims.
        is_rich = any(each.needs_search for each in shapes) or needs_search(
            asked.shape.formula, False
        )
        self.has_terms = asked.shape.has_terms or any(shapes[n].has_terms for n in places)
        claimed = {
            place: each
            for place, each in self.premises.items()
            if is_rich or not each.shape.is_universal or each == asked
        }
        self.claims, hypothesis, flat, laws = _claims((*claimed.values(), asked), is_rich)
        self.has_identity = self.claims.has_identity
        rules = [*(self.premises | dict(zip(claimed, flat, strict=True))).values(), *laws]
        self._rules = self._compiled(rules, [*places, *[LOGIC] * len(laws)], hypothesis)
        self._bits, self._mask = self._rules.bits, (1 << self._rules.bits) - 1
        self._keys, self._numbers = array.array("q", [0]), {0: 0}  # The kernel says what keys are.
        self.operators: dict[int, str] = {}
        """For the number of each claim, its operator."""
        self.terms: Mapping[int, tuple[str, ...]] = _Terms(self._keys, self._names, self._bits)
        self.hypothesis = self.number(hypothesis)
        self.strangers = map("#{}".format, itertools.count(100))
        """Symbols for new individuals. The narrator gives names to those that it mentions."""

    def _compiled(self, rules: list[Shaped], owners: list[int], goal: Formula) -> kernel.Rules:
        """Give each name a digit, with the claims' first, and join the code of the rules."""
        shapes, names = zip(*rules, shaped(goal), strict=True)
        symbols = list(_chain(names))
        self._names = list(dict.fromkeys(["", EQUALS, *self.claims.operators, *symbols]))
        self._digits = dict(zip(self._names, itertools.count()))
        bits = 62 // (1 + max(2, *[shape.arity for shape in shapes]))
        if len(self._names) >> bits:
            raise StuckError
        codes, sizes = zip((b"", [0]), *map(_code, shapes[:-1]), strict=True)
        self._sizes = list(map(sum, itertools.zip_longest(*sizes, fillvalue=0)))
        code = np.frombuffer(b"".join(codes), np.int64)
        digits = ints(map(self._digits.__getitem__, symbols))
        return kernel.Rules(code, digits, ints(owners), ints(self._sizes), bits)

    def lines(self, individuals: Sequence[str], old: Instances | None = None) -> Instances:
        """The lines about these individuals. The `old` ones are those about all but the last."""
        self.deadline.check()
        literals = sum([n * len(individuals) ** power for power, n in enumerate(self._sizes)])
        if literals > _MOST_LITERALS:
            raise StuckError
        digits, first = ints(map(self._digit, individuals)), len(self._keys)
        arrays, keys, is_empty = kernel.fill_in(
            self._rules, digits, old is not None, (old or NO_LINES).table, np.array(self._keys)
        )
        if is_empty:
            raise StuckError
        self._keys.frombytes(keys.tobytes())
        self._numbers.update(zip(keys.tolist(), itertools.count(first)))
        if operators := self.claims.operators:
            for place in (keys & self._mask < 2 + len(operators)).nonzero()[0].tolist():
                self._note(first + place)
        return Instances(kernel.Table(*arrays))

    @property
    def atoms(self) -> int:
        """How many have a number so far."""
        return len(self._keys) - 1

    def find(self, name: str, terms: Sequence[str]) -> int:
        """The number of an atom, or 0 if it has none yet."""
        number = self._numbers.get(self._key(name, terms), 0)
        if name == EQUALS and not number:
            return self._numbers.get(self._key(name, terms[::-1]), 0)
        return number

    def number(self, literal: Formula, names: Mapping[str, str] = {}) -> int:
        """The inverse of `atom`, once these `names` are put for its terms."""
        atom = unsigned(literal)
        terms = [*map(names.get, atom.terms, atom.terms)]
        if not (number := self.find(atom.name, terms)):
            number = self._numbers[key := self._key(atom.name, terms)] = len(self._keys)
            self._keys.append(key)
            self._note(number)
        return number if atom is literal else -number

    def name(self, literal: int) -> str:
        """That of the literal's predicate."""
        return self._names[self._keys[abs(literal)] & self._mask]

    def atom(self, literal: int) -> Formula:
        """The literal as the lines have it, with a claim as one atom."""
        name = self._names[self._keys[abs(literal)] & self._mask]
        atom = _new(Formula, (ATOM, name, self.terms[literal], ()))
        return atom if literal > 0 else _new(Formula, (NOT, "", (), (atom,)))

    def formula(self, literal: int) -> Formula:
        atom = self.atom(literal)
        return self.claims.meaning(atom) if abs(literal) in self.operators else atom

    def is_claim(self, literal: int) -> bool:
        return abs(literal) in self.operators

    def operator(self, literal: int) -> str:
        """That of the literal's claim, whatever the sign."""
        return self.operators.get(abs(literal), ATOM)

    def is_general(self, literal: int) -> bool:
        """Whether it is a conditional or a denied ∃."""
        return self.operators.get(abs(literal)) == (IF if literal > 0 else SOME)

    def is_trivial(self, literal: int) -> bool:
        """Whether it is `a = a` or its denial, which no line holds."""
        return self.has_identity and _is_constant(self.atom(abs(literal)))

    def is_count(self, literal: int) -> bool:
        return self.operator(literal).startswith(tree.AT_LEAST)

    def some(self, count: int) -> int:
        """The claim that there is anybody at all for the count to count."""
        return self.number(self.claims.literal(self.formula(count)._replace(operator=SOME)))

    def parts(self, claim: int, individual: str = "") -> list[int]:
        """The literals that make this ∃ true of the individual, an ∧ true, or a → or ∨ false."""
        parts, names = self.claims.parts(self.name(claim), self.terms[claim], individual)
        return [self.number(part, names) for part in parts]

    def akin(self, literal: int, others: Iterable[int]) -> list[int]:
        """Those with its sign and its predicate, or for a claim all claims with its sign."""
        sign, keys, mask = 1 if literal > 0 else -1, self._keys, self._mask
        if sign * literal in self.operators:
            return [each for each in others if sign * each in self.operators]
        digit = keys[sign * literal] & mask
        return [each for each in others if sign * each > 0 and keys[sign * each] & mask == digit]

    def is_shared(self, literal: int) -> bool:
        """Whether more than one premise has its predicate, so that it may lead somewhere."""
        name = self.name(literal)
        return sum([name in each.names for each in self.premises.values()]) > 1

    def named_in(self, owner: int) -> Iterable[str]:
        """The individuals whom a line's owner speaks of by name."""
        premise = self.premises.get(owner)
        return itertools.compress(premise.names, premise.shape.is_individual) if premise else ()

    @functools.cached_property
    def is_choice(self) -> NDArray[np.bool_]:
        """By owner, whether it is a premise that concludes with an "or"."""
        found = np.zeros(max(self.premises, default=0) + 1 - LOGIC, np.bool_)
        found[[place for place, each in self.premises.items() if _offers_cases(each.shape)]] = True
        return found

    def _digit(self, name: str) -> int:
        if name not in self._digits:
            if len(self._names) > self._mask:
                raise StuckError
            self._digits[name] = len(self._names)
            self._names.append(name)
        return self._digits[name]

    def _key(self, name: str, terms: Sequence[str]) -> int:
        key, digits = 0, self._digits
        for each in (*terms[::-1], name):
            key = key << self._bits | (digits.get(each) or self._digit(each))
        return key

    def _note(self, atom: int) -> None:
        if kind := self.claims.operators.get(self.name(atom)):
            self.operators[atom] = kind


@functools.lru_cache(maxsize=256)
def _claims(
    given: tuple[Shaped, ...], is_rich: bool
) -> tuple[Claims, Formula, list[Shaped], list[Shaped]]:
    """The claims of these premises and of the hypothesis after them, which a trio mostly shares.

    With them come the literal for the hypothesis, the premises as rules, and the laws.
    """
    formulas = [each.formula for each in given]
    if is_rich and any(map(_is_constant, _chain(map(tree.subformulas, formulas)))):
        raise StuckError
    claims = Claims(names_in(*formulas), keeps_whole=is_rich)
    hypothesis, flat = claims.literal(formulas[-1]), claims.premises(formulas[:-1], formulas[-1])
    if is_rich and uses_identity(*formulas):
        claims.add_identity(formulas)
    return claims, hypothesis, list(map(shaped, flat)), list(map(shaped, claims.laws))


def _is_constant(formula: Formula) -> bool:
    """Whether it is ⊤, ⊥ or `a = a`, of which nobody would speak."""
    return formula in (tree.TRUE, tree.FALSE) or (
        formula.name == EQUALS and len({*formula.terms}) < 2
    )


@functools.lru_cache(maxsize=1 << 14)
def _code(shape: Shape) -> tuple[bytes, list[int]]:
    """The `code` and the `sizes` in `kernel.Rules` of a shape whose quantifiers all say "every"."""
    clauses, sizes = clause_form(shape.formula, True).clauses, Counter[int]()
    code = [len(shape.is_individual), len(clauses)]
    for clause in clauses:
        # A part that is no atom would have given too many clauses.
        if any(atom.operator != ATOM for _, atom in clause):
            raise StuckError
        terms = dict.fromkeys(term for _, atom in clause for term in atom.terms)
        variables = [term for term in terms if term.startswith("{v")]
        digits = dict(zip([EQUALS, *variables], itertools.count(-1, -1)))
        code += [len(variables), len(clause)]
        sizes[len(variables)] += len(clause)
        for sign, (_, name, own, _) in clause:
            code += [1 if sign else -1, 1 + len(own)]
            code += [digits.get(each) or int(each[1:-1]) for each in (*own[::-1], name)]
    return ints(code).tobytes(), [sizes[count] for count in range(max(sizes, default=0) + 1)]


@functools.lru_cache(maxsize=1 << 14)
def _offers_cases(shape: Shape) -> bool:
    formula = shape.formula
    while formula.operator in (ALL, IF):
        formula = formula.parts[-1]
    return any(part.operator in (OR, XOR) for part in tree.subformulas(formula))
