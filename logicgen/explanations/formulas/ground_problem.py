"""A problem of formulas as the clauses that a search works on, with the words for them."""

import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...errors import UsageError
from ...logic.formulas.clause_form import Literal, clause_form
from ...logic.formulas.tree import (
    ATOM,
    INDIVIDUAL,
    SOME,
    Formula,
    negated,
    renamed,
    subformulas,
)
from ...logic.solve import solve_formulas
from ...settings import MOST_GROUND_LITERALS
from ...wording.explanation_sentences import ENGLISH, SEARCH
from ...wording.formulas.domain import Domain
from ..argument import Clause
from ..board import HYPOTHESIS, Problem, Side, add_line
from .deduction import conjuncts, form_of, said_of
from .phrases import Phrases, individuals_in, is_literal, listed
from .situations import facts_of
from .steps import indented

Rule = tuple[tuple[str, ...], tuple[Literal, ...]]
"""A clause's variables, and its literals."""
_WORKING_BACK = {
    "would": "Since {known}, premise {number} would show that {literal} if {needs}.",
    "would_alone": "Premise {number} would show that {literal} if {needs}.",
    "dead_end": "Nothing at hand shows that {literal}.",
}
_SENTENCES = ENGLISH | SEARCH | _WORKING_BACK


class Formulas:
    """The last formula is the hypothesis.

    Each truth value of the hypothesis brings its own witnesses, so a situation holds no others.
    """

    def __init__(self, formulas: Sequence[Formula], domain: Domain | None) -> None:
        self._formulas = formulas
        named = list(dict.fromkeys(name for each in formulas for name in individuals_in(each)))
        self._phrases, self.notes = Phrases(domain, named), dict[int, str]()
        parts = [part for each in formulas for part in subformulas(each)]
        taken = {*named, *(part.name for part in parts)}
        self._fresh = (name for n in itertools.count(1) if (name := f"w{n}") not in taken)
        self._worlds: dict[bool | None, list[str]] = {None: list(named)}
        """The individuals of each side, and under None those of the premises alone."""
        self._namings: dict[bool | None, list[tuple[int, str, Formula, bool]]] = {None: []}
        """Each witness's premise, name and claim, and whether that claim is known to hold."""
        rules = [(n, r) for n, each in enumerate(formulas[:-1]) for r in self._rules(each, n, None)]
        self._numbers: dict[Formula, int] = {}
        self._size = 0
        shared = self._worlds[None]
        groups = [self._ground(rules, shared)]
        for truth in (False, True):
            world, self._namings[truth] = self._worlds.setdefault(truth, list(shared)), []
            claim = formulas[-1] if truth else negated(formulas[-1])
            own = [(HYPOTHESIS, rule) for rule in self._rules(claim, HYPOTHESIS, truth)]
            if not world and any(part.terms for part in parts):
                world.append(next(self._fresh))
            groups += [self._ground(own, world), self._ground(rules, world, world[len(shared) :])]
        self._atoms = list(self._numbers)
        self.problem = self._numbered(groups)

    def _rules(self, formula: Formula, owner: int, side: bool | None) -> Iterator[Rule]:
        """Its clauses, once each ∃ has a witness."""
        for part in conjuncts(formula):
            if form_of(part)[0] == SOME:
                name = self._witness(owner, side, part, known=True)
                yield from self._rules(said_of(part, name), owner, side)
                continue
            claims, rules = _clauses(part)
            names: dict[str, str] = {}
            for number, claim in enumerate(claims):
                names[f"{{w{number}}}"] = self._witness(
                    owner, side, _put(claim, names), known=False
                )
            for variables, literals in rules:
                yield variables, tuple((sign, _put(atom, names)) for sign, atom in literals)

    def _witness(self, owner: int, side: bool | None, claim: Formula, *, known: bool) -> str:
        self._worlds[side].append(name := next(self._fresh))
        self._namings[side].append((owner, name, claim, known))
        return name

    def _ground(
        self,
        rules: Iterable[tuple[int, Rule]],
        world: Sequence[str],
        new: Sequence[str] | None = None,
    ) -> list[tuple[int, Clause]]:
        """Every instance, or those that have a `new` individual."""
        found, numbers = [], self._numbers
        for owner, (variables, literals) in rules if new is None or new else ():
            self._size += len(world) ** len(variables) * len(literals)
            if self._size > 3 * MOST_GROUND_LITERALS:
                raise UsageError("The row is too large to ground. Run logicgen verify.")
            for values in itertools.product(world, repeat=len(variables)):
                if new is None or any(each in new for each in values):
                    names, clause = dict(zip(variables, values, strict=True)), []
                    for sign, atom in literals:
                        number = numbers.setdefault(_put(atom, names), len(numbers) + 1)
                        clause.append(number if sign else -number)
                    found.append((owner, tuple(clause)))
        return found

    def _numbered(self, groups: Sequence[Sequence[tuple[int, Clause]]]) -> Problem:
        # A rule never applies along a relation that nothing states or yields.
        held = {literal for group in groups for _, clause in group for literal in clause}
        idle = {-n for n, atom in enumerate(self._atoms, 1) if atom.terms[1:] and n not in held}
        lines: list[Clause] = []
        owners: list[int] = []
        premises, *rest = (
            [
                line
                for owner, clause in group
                if owner == HYPOTHESIS or idle.isdisjoint(clause)
                for line in add_line(lines, owners, clause, owner)
            ]
            for group in groups
        )
        sides = {
            truth: Side(own, instances, self._worlds[truth] != self._worlds[None])
            for truth, own, instances in zip((False, True), rest[::2], rest[1::2], strict=True)
        }
        return Problem(lines, owners, premises, sides, works_back=True)

    def say(self, key: str, **values: Sequence[int] | str | int) -> str:
        texts = {
            name: value if isinstance(value, str | int) else self._listed(value)
            for name, value in values.items()
        }
        return _SENTENCES[key].format(**texts)

    def _listed(self, literals: Sequence[int]) -> str:
        formulas = [self._atoms[n - 1] if n > 0 else negated(self._atoms[-n - 1]) for n in literals]
        texts = self._phrases.members(formulas)
        return listed(
            [text + self.notes.get(n, "") for n, text in zip(literals, texts, strict=True)]
        )

    def join(self, items: list[str], connective: str) -> str:
        return listed(items)

    def opening(self) -> Iterator[str]:
        for owner, name, claim, known in self._namings[None]:
            naming = self._naming(name, claim, known)
            source = f"Premise {owner + 1} says that {self._phrases.listed([claim])}. "
            yield source + naming if known else naming

    def supposition(self, truth: bool, known: Clause) -> str:
        sentences, namings = (
            [f"Suppose that the hypothesis is {str(truth).lower()}."],
            self._namings[truth],
        )
        for _, name, claim, is_known in namings:
            if is_known and self._formulas[-1] not in (claim, negated(claim)):
                sentences.append(f"Then {self._phrases.listed([claim])}.")
            sentences.append(self._naming(name, claim, is_known))
        for name in self._worlds[truth][len(self._worlds[None]) + len(namings) :]:
            sentences.append(self._phrases.taking(name))
        return " ".join([*sentences, f"Then {self._listed(known)}."] if known else sentences)

    def _naming(self, witness: str, claim: Formula, known: bool) -> str:
        if known:
            return self._phrases.calling(witness, claim)
        return self._phrases.choosing(witness, claim, said_of(claim, witness))

    def situation(self, truth: bool, models: Mapping[bool, Any]) -> Iterator[str]:
        world, true = self._worlds[truth], self._true_atoms(models[truth], truth)
        if models.get(not truth) is None:
            where = f"a situation with just {self._names(world)}," if world else "the situation"
            facts, opening = (
                list(true),
                f"{where} in which {'only this' if true else 'nothing'} holds",
            )
        else:
            before, earlier = self._worlds[not truth], self._true_atoms(models[not truth], truth)
            facts = [atom for atom in true if atom not in earlier]
            facts += [negated(atom) for atom in earlier if atom not in true]
            gone, new = [n for n in before if n not in world], [n for n in world if n not in before]
            parts = [
                "the earlier situation",
                *([f"leave out {self._names(gone)}"] if gone else []),
                *([f"add {self._names(new)}"] if new else []),
                *(["change only this"] if facts else []),
            ]
            opening = ", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        yield f"Nothing more is needed. Take {opening}."
        yield from indented(facts_of(facts, world, self._phrases))

    def _names(self, individuals: Iterable[str]) -> str:
        return listed(list(map(self._phrases.name, individuals)))

    def _true_atoms(self, model: Collection[int], truth: bool) -> dict[Formula, None]:
        atoms, world = (self._atoms[number - 1] for number in sorted(model)), {*self._worlds[truth]}
        return dict.fromkeys(each for each in atoms if is_literal(each) and world >= {*each.terms})

    def countermodel(self, model: Collection[int]) -> dict[str, Any]:
        """Each witness goes by the name that the text gave it, if the domain has that name."""
        domain, world = self._phrases.domain, self._worlds[False]
        words = domain.words if domain else ()
        symbols = {word.forms[0]: word.name for word in words if word.arity == INDIVIDUAL}
        names = {each: symbols.get(self._phrases.name(each), each) for each in world}
        atoms = (_put(atom, names) for atom in self._true_atoms(model, False))
        return {
            "individuals": list(names.values()) or [next(self._fresh)],
            "countermodel_atoms": list(map(str, atoms)),
        }

    def core(self, premises: Sequence[int]) -> list[int]:
        return solve_formulas([*(self._formulas[n] for n in premises), self._formulas[-1]]).core


@functools.lru_cache(maxsize=1 << 12)
def _clauses(formula: Formula) -> tuple[list[Formula], list[Rule]]:
    """The claim of each witness, and the clauses."""
    witnessing, clauses = clause_form(formula, True)
    claims = [negated(atom) if sign else atom for (sign, atom), _ in witnessing]
    rules = []
    for clause in (*clauses, *witnessing):
        terms = (term for _, atom in clause for term in individuals_in(atom))
        rules.append((tuple(dict.fromkeys(each for each in terms if each[:2] == "{v")), clause))
    return claims, rules


def _put(formula: Formula, names: Mapping[str, str]) -> Formula:
    if not names:
        return formula
    if formula.operator == ATOM:
        return Formula(ATOM, formula.name, tuple(map(names.get, formula.terms, formula.terms)))
    return renamed(
        formula, lambda s: names.get(s.name, s.name) if s.arity == INDIVIDUAL else s.name
    )
