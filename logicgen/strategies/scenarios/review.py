"""The checks of a theory, which come before any row is drawn.

Small worlds find what may be wrong, and the solver then proves it from the few rules that they
blame. Whatever neither settles is reported as such.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from pysat.examples.hitman import Hitman

from ...errors import UsageError
from ...logic.formulas import tree
from ...logic.formulas.batch import from_trees
from ...logic.formulas.certify import decide
from ...logic.formulas.search import settle
from ...logic.formulas.tree import ALL, AND, EQUALS, IF, Formula, negated
from ...logic.formulas.verdict import MOST_WORK
from ...logic.formulas.worlds import MOST_ATOMS, Inquiry, Worlds
from ...logic.kernel.evidence import VERDICTS
from ...progress import warn
from ...wording.formulas.theory import Theory

_MOST_ROUNDS, _MOST_SHOWN = 200, 20
_NOT_SMALLEST = "None of them is spare, but the search for a smaller set reached its limit"
_REDUNDANT = "is redundant, so no row can need it"
_MAY_BE_A_SLIP = ", so check that no other word was meant."
_RULES_AN_INQUIRY = 50
"""Nearby rules touch the same clauses, but a solver that holds all clauses is slow."""


def reviewed(theory: Theory) -> Theory:
    """The theory with remarks on its rules, which are also logged. It refuses a contradiction."""
    worlds = theory.worlds
    if not worlds.ground(len(worlds.named) + 2):
        raise UsageError(
            f"The rules have over {MOST_ATOMS:,} atoms once their variables are replaced by the "
            f"{len(worlds.named)} individuals that they name and two more. Name fewer individuals, "
            "or use fewer variables in one rule."
        )
    if not (inquiry := Inquiry(worlds)).is_possible([]):
        raise _refusal(theory, inquiry)
    parts = (part for rule in theory.formulas for part in tree.subformulas(rule))
    uses = Counter(part.name for part in parts if not part.operator and part.name != EQUALS)
    rules = []
    for place, (rule, formula) in enumerate(zip(theory.rules, theory.formulas, strict=True)):
        if not place % _RULES_AN_INQUIRY:
            inquiry = Inquiry(worlds)
        lone = [part.name for part in tree.subformulas(formula) if uses[part.name] == 1]
        remarks = [*_remarks(theory, place, inquiry)]
        remarks += [f"has the only use of {' and of '.join(lone)}{_MAY_BE_A_SLIP}"] * bool(lone)
        is_redundant = any(remark.startswith(_REDUNDANT) for remark in remarks)
        rules.append(replace(rule, remarks=tuple(remarks), is_redundant=is_redundant))
    # A remark on the logic matters more than one on a word, so it is not the one to be cut off.
    found = [f"{rule.name!r} {remark}" for rule in rules for remark in rule.remarks]
    found.sort(key=lambda line: line.endswith(_MAY_BE_A_SLIP))
    for line in found[:_MOST_SHOWN]:
        warn(line)
    if more := found[_MOST_SHOWN:]:
        warn(f"There are {len(more):,} more remarks on the rules, which the dataset's card lists.")
    return replace(theory, rules=tuple(rules))


def _remarks(theory: Theory, place: int, inquiry: Inquiry) -> Iterator[str]:
    formula = theory.formulas[place]
    if (applying := _application(formula)) and not inquiry.is_possible([applying]):
        if (cause := _proof(theory, inquiry.blamed, applying)) is None:
            yield "may never apply. The solver could not decide that."
        else:
            yield f"can never apply: its conditions are ruled out by {cause}."
    if not inquiry.is_possible([negated(formula)], without=[place]):
        if (cause := _proof(theory, inquiry.blamed, negated(formula))) is None:
            yield "may be redundant. The solver could not decide that."
        else:
            yield f"{_REDUNDANT}: it follows from {cause}."


def _application(rule: Formula) -> Formula | None:
    """That its conditions are met: ∃x (a(x) ∧ b(x)) for ∀x (a(x) → (b(x) → c(x)))."""
    if rule.operator == ALL and (inner := _application(rule.parts[0])):
        return Formula(tree.SOME, rule.name, (), (inner,))
    if rule.operator == IF:
        return tree.joined(AND, rule.parts[0], *filter(None, [_application(rule.parts[1])]))
    return None


def _proof(theory: Theory, blamed: Sequence[int], claim: Formula) -> str | None:
    """In words, what refutes the claim among the blamed rules. None if no proof is found."""
    given = [*(theory.formulas[rule] for rule in blamed), claim]
    for apart in dict.fromkeys([(), tuple(_all_different(theory.worlds, given))]):
        if (found := settle([*given, *apart], MOST_WORK / 10)).satisfiable is False:
            causes = [theory.listed([blamed[n] for n in found.used if n < len(blamed)])]
            causes += ["different names being different individuals"] * bool(apart)
            return " and ".join(filter(None, causes)) or "logic alone"
    return None


def _all_different(worlds: Worlds, formulas: Sequence[Formula]) -> list[Formula]:
    terms = {term for each in formulas for part in tree.subformulas(each) for term in part.terms}
    pairs = itertools.combinations([name for name in worlds.named if name in terms], 2)
    return [negated(tree.equal(*pair)) for pair in pairs]


def _refusal(theory: Theory, inquiry: Inquiry) -> UsageError:
    """The error for rules that have no small world."""
    clash, is_smallest = _smallest_clash(inquiry, len(theory.rules))
    formulas = [theory.formulas[rule] for rule in clash]
    apart = _all_different(theory.worlds, formulas)
    if _is_contradiction(formulas):
        size = "No smaller set of rules does" if is_smallest else _NOT_SMALLEST
        head = f"These rules contradict each other. {size}. Change or remove one of them:"
    elif apart and _is_contradiction([*formulas, *apart]):
        head = (
            "These rules can all be kept only if two names denote one individual. Give that "
            "individual one name, or change a rule:"
        )
    else:
        head = (
            "The solver could not decide whether these rules contradict each other. It found no "
            f"world with up to {theory.worlds.spares[-1]} unnamed individuals that keeps them, "
            "and rows need one. Lower their counts, or end any endless chain that they demand:"
        )
    rules = (theory.rules[rule] for rule in clash)
    lines = (f"  {rule.name}: {' '.join(rule.text.split())}\n    {rule.formula}" for rule in rules)
    return UsageError("\n".join([head, *lines]))


def _is_contradiction(formulas: Sequence[Formula]) -> bool:
    """Whether the solver proves it. Plain formulas are always decided, however many they are."""
    problem = from_trees([[*formulas, formulas[0]]])
    verdicts = decide(problem, np.arange(1), MOST_WORK, certifiable=False).verdicts
    return verdicts is not None and verdicts[0] == VERDICTS.index("inconsistent")


def _smallest_clash(inquiry: Inquiry, count: int) -> tuple[list[int], bool]:
    """Rules that have no small world, and whether it is sure that all smaller sets have one.

    If a world keeps all rules but some, every clash has one of those. So a smallest set that meets
    each such exception, and itself has no world, is a smallest clash (Ignatiev et al. 2015).
    """
    everything, first = set(range(count)), inquiry.blamed or list(range(count))

    def can_keep(rules: Collection[int]) -> bool:
        return inquiry.is_possible([], without=everything.difference(rules))

    with Hitman(htype="sorted", solver="m22") as hitman:
        for _ in range(_MOST_ROUNDS):
            if not can_keep(chosen := {rule - 1 for rule in hitman.get()}):
                return sorted(chosen), True
            dropped: set[int] = set()
            while not inquiry.is_possible([], without=dropped):
                dropped.add(min({*inquiry.blamed} - chosen or everything - chosen - dropped))
            hitman.hit([rule + 1 for rule in dropped])
    clash = set(first)
    for rule in first:
        clash -= set() if can_keep(clash - {rule}) else {rule}
    return sorted(clash), False
