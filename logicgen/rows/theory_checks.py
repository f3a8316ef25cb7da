"""The checker of a row whose premises are some rules of a theory, and then facts.

A verdict must hold under the rules shown and under the whole theory. So each proof is checked on
the few rules that it needs, and each possibility by finding a finite world of all the rules. This
shares no code with `logicgen.logic`, which produces the rows.
"""

import functools
import itertools
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pysat.card import CardEnc, EncType
from pysat.solvers import Glucose4

from .formula_checks import check_formulas
from .formula_judge import FormulaJudge
from .formula_trees import Tree, atoms, counted, deny, individuals, read
from .formula_worlds import CannotTellError
from .row_type import Row

_LOG = logging.getLogger("logicgen")
_UNSURE = "The checker could neither confirm nor refute that the verdict is contradicted."
_MOST_SPARE, _MOST_CONFLICTS, _MOST_INSTANCES = 32, 200_000, 2_000_000


class _World:
    """All the rules over the individuals 0 to `size` − 1. Those that rules name come first."""

    def __init__(self, rules: Sequence[Tree], named: Mapping[str, int], size: int) -> None:
        self._solver, self._everyone, self._last = Glucose4(), range(size), 1
        self._solver.add_clause([1])
        self.atoms: dict[tuple[object, ...], int] = defaultdict(self._new_number)
        self._at_least = functools.cache(self._gate)
        self.rules = [self.literal(rule, named) for rule in rules]

    def _new_number(self) -> int:
        self._last += 1
        return self._last

    def literal(self, tree: Tree, places: Mapping[str, int]) -> int:
        """A literal that is true exactly if the formula is. The literal 1 is always true."""
        operator, *parts = tree
        if operator == "atom":
            terms = [places[term] for term in parts[1:]]
            return self.atoms[parts[0], *terms] if parts[0] != "=" else 1 - 2 * (len({*terms}) > 1)
        if operator[0] in "∀∃":
            claims = []
            for stated, number, body in counted(tree):
                each = [self.literal(body, {**places, parts[0]: one}) for one in self._everyone]
                claims.append(self._at_least(number, *each) * (1 if stated else -1))
            return self._at_least(len(claims), *claims)
        literals = [self.literal(part, places) for part in parts]
        if operator == "¬":
            return -literals[0]
        if operator in "⊕↔":
            differ = [self._at_least(1, *literals), -self._at_least(2, *literals)]
            return self._at_least(2, *differ) * (1 if operator == "⊕" else -1)
        if operator == "→":
            literals[0] *= -1
        return self._at_least(len(literals) if operator == "∧" else 1, *literals)

    def _gate(self, number: int, *literals: int) -> int:
        """A literal that is true exactly if at least so many of these are."""
        if not 0 < number <= len(literals):
            return 1 if number <= 0 else -1
        if len(literals) == 1:
            return literals[0]
        gate, denials = self._new_number(), [-each for each in literals]
        for sign, own, least in (
            (gate, [*literals], number),
            (-gate, denials, len(literals) - number + 1),
        ):
            if least in (1, len(own)):
                clauses = [own] if least == 1 else [[each] for each in own]
            else:
                encoded = CardEnc.atleast(own, least, self._last, encoding=EncType.seqcounter)
                clauses, self._last = encoded.clauses, max(self._last, encoded.nv)
            for clause in clauses:
                self._solver.add_clause([-sign, *clause])
        return gate

    def allows(self, literals: Sequence[int]) -> bool:
        self._solver.conf_budget(_MOST_CONFLICTS)
        return bool(self._solver.solve_limited(literals, expect_interrupt=True))


class _Judge:
    """Checks rows against one theory, of which it reads only each rule's name and formula."""

    def __init__(self, theory: Any) -> None:
        rules = {rule.name: rule.formula for rule in theory.rules}
        self._formulas, self._trees = rules, list(map(read, rules.values()))
        self._places = {formula: place for place, formula in enumerate(rules.values())}
        self._named = dict(zip(individuals(self._trees), itertools.count()))
        self._depths = [len(bound) for tree in self._trees for _, bound in atoms(tree)]
        self._mentions = [individuals([tree]) for tree in self._trees]
        self._predicates = [_predicates_of([tree]) for tree in self._trees]
        self._world = functools.cache(functools.partial(_World, self._trees, self._named))

    def check(self, row: Row, unchecked: Callable[[str], object]) -> Iterator[tuple[str, str]]:
        texts, verdict = row["premise_formulas"], row["verdict"]
        shown = list(map(self._places.get, itertools.takewhile(self._places.__contains__, texts)))
        needed = [self._formulas.get(name) for name in row["needed_rules"] or ()]
        if not {*needed} <= {*texts[: len(shown)]} or len({*needed}) < len(needed):
            yield "needed_rules", "it must name different rules that the row shows"
            return
        try:
            *facts, hypothesis = map(read, [*texts[len(shown) :], row["hypothesis_formula"]])
        except ValueError as error:
            yield "formulas", str(error)
            return
        if row["label"] != (verdict == "entailed"):
            yield "label", f"it does not fit the verdict {verdict}"
        in_rules = itertools.chain(*map(self._mentions.__getitem__, shown))  # type: ignore[arg-type]
        named = list(dict.fromkeys([*in_rules, *individuals([*facts, hypothesis])]))
        everyone = row["individuals"]
        unnamed = [f"w{n}" for n in range(1, len(everyone) + 1) if f"w{n}" not in named]
        if not everyone or everyone != [*named, *unnamed][: max(len(everyone), len(named))]:
            yield "individuals", f"they must be distinct: first {named}, and then w1, w2, …"
            return
        if verdict == "entailed":
            yield from self._check_proof(
                row, {*needed}, len(shown), everyone[len(named) :], unchecked
            )
        elif row["core"] or row["proof"]:
            yield "core", "a row that is not entailed has no core and no proof"
        elif not self._is_model(row, shown, [*facts, deny(hypothesis)]):  # type: ignore[arg-type]
            yield "countermodel_atoms", "it is no world of the premises with a false hypothesis"
        if verdict == "contradicted":
            lines = [*map(read, needed), *facts, hypothesis]
            try:
                if FormulaJudge(lines).satisfiable(range(len(lines))):
                    yield "verdict", "its needed rules and its facts allow the hypothesis"
            except CannotTellError:
                unchecked(_UNSURE)
        settled = {"entailed": hypothesis, "contradicted": deny(hypothesis)}.get(verdict)
        for claim in [settled] if settled else [hypothesis, deny(hypothesis)]:
            if not self._is_possible([*facts, claim], None):
                yield "verdict", f"no world of the whole theory was found that lets it be {verdict}"
        for name, formula in zip(row["needed_rules"], needed, strict=True) if settled else ():
            if not self._is_possible([*facts, deny(settled)], self._places[formula]):  # type: ignore[index, arg-type]
                yield "needed_rules", f"no world was found in which it takes {name!r} to settle it"

    def _check_proof(
        self,
        row: Row,
        needed: Collection[object],
        rules: int,
        unnamed: Sequence[str],
        unchecked: Callable[[str], object],
    ) -> Iterator[tuple[str, str]]:
        """Have the usual checker judge the row without the premises that are not in its core."""
        texts, core = row["premise_formulas"], row["core"]
        if core != sorted({*core} & {*range(len(texts))}):
            yield "core", "it must list places of premises, in order"
            return
        if {texts[place] for place in core if place < rules} != needed:
            yield "core", "its rules are not the needed ones"
        lines = [*core, *range(len(texts), len(texts) + 1 + len(row["proof"]))]
        numbers = defaultdict(lambda: -1, zip(lines, itertools.count()))
        formulas = [texts[place] for place in core]
        named = individuals(map(read, [*formulas, row["hypothesis_formula"]]))
        own = {
            "premise_formulas": formulas,
            "core": list(range(len(core))),
            "proof": [
                {**step, "uses": [numbers[n] for n in step["uses"]]} for step in row["proof"]
            ],
            "individuals": [*named, *unnamed] or ["w1"],
        }
        yield from check_formulas({**row, **own}, unchecked=unchecked)

    def _places_of(self, names: Iterable[str]) -> dict[str, int]:
        return dict(zip(dict.fromkeys([*self._named, *names]), itertools.count()))

    def _fits(self, size: int) -> bool:
        return sum(size**depth for depth in self._depths) <= _MOST_INSTANCES

    def _is_possible(self, statements: Sequence[Tree], dropped: int | None) -> bool:
        """Whether these and the rules have a finite world in which no two names are equal."""
        places = self._places_of(individuals(statements))
        for size in range(max(1, len(places)), len(places) + _MOST_SPARE):
            if not self._fits(size):
                break
            world = self._world(size)
            rules = (
                world.rules
                if dropped is None
                else world.rules[:dropped] + world.rules[dropped + 1 :]
            )
            if world.allows([*(world.literal(each, places) for each in statements), *rules]):
                return True
        return False

    def _is_model(self, row: Row, shown: Sequence[int], statements: Sequence[Tree]) -> bool:
        """Whether just the row's atoms make the statements and its rules true."""
        everyone = row["individuals"]
        # Those whom only hidden rules name go by w1, w2, …, and any of those will do for them.
        hidden = iter([place for name, place in self._named.items() if name not in everyone])
        spare = itertools.chain(hidden, itertools.count(len(self._named)))
        places = {
            name: self._named[name] if name in self._named else next(spare) for name in everyone
        }
        if next(hidden, None) is not None or not self._fits(len(everyone)):
            return False
        world = self._world(len(everyone))
        known = _predicates_of(statements).union(*map(self._predicates.__getitem__, shown))
        try:
            trees = list(map(read, row["countermodel_atoms"]))
            if not all(tree[0] == "atom" and (tree[1], len(tree)) in known for tree in trees):
                return False
            true = {world.literal(tree, places) for tree in trees}
        except (ValueError, KeyError):
            return False
        stated = [world.literal(each, places) for each in statements]
        values = [number if number in true else -number for number in world.atoms.values()]
        return world.allows([*values, *stated, *map(world.rules.__getitem__, shown)])


def _predicates_of(trees: Iterable[Tree]) -> set[tuple[str, int]]:
    return {(atom[1], len(atom)) for tree in trees for atom, _ in atoms(tree) if atom[1] != "="}


# One judge serves all shards, since it grounds the whole theory. Threads take turns with it.
_judge_of, _TURN = functools.lru_cache(maxsize=1)(_Judge), threading.Lock()


def check_scenario(
    row: Row, theory: Any, unchecked: Callable[[str], object] = _LOG.warning
) -> list[tuple[str, str]]:
    """Each column that is wrong about the row's logic, with the reason.

    `unchecked` gets a sentence for each claim that was beyond the checker's limits.
    """
    with _TURN:
        return list(_judge_of(theory).check(row, unchecked))
