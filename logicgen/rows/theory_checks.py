"""The checker of a row whose premises are some rules of a theory, and then facts.

A verdict must hold under the rules shown and under the whole theory. So each proof is checked on
the few rules that it needs, and each possibility by finding a finite world of all the rules. This
shares no code with `logicgen.logic`, which produces the rows.
"""

import functools
import itertools
import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from .formula_checks import Unchecked, check_formulas, countermodel_fault, warn
from .formula_judge import FormulaJudge, Solvers
from .formula_shapes import Formula, formula_of, named_in
from .formula_worlds import CannotTellError
from .row_type import Faults, Row

_UNSURE = "The checker could neither confirm nor refute that the verdict is contradicted."


class _Checker:
    """Checks rows against one theory, of which it reads only each rule's name and formula."""

    def __init__(self, theory: Any) -> None:
        self._by_name = {rule.name: rule.formula for rule in theory.rules}
        self._rules = {text: formula_of(text) for text in self._by_name.values()}
        self._solvers = Solvers()

    def check(self, row: Row, unchecked: Unchecked) -> Faults:
        texts, verdict = row["premise_formulas"], row["verdict"]
        shown = list(itertools.takewhile(self._rules.__contains__, texts))
        needed = [self._by_name.get(name, "") for name in row["needed_rules"] or ()]
        if not {*needed} <= {*shown} or len({*needed}) < len(needed):
            yield "needed_rules", "it must name different rules that the row shows"
            return
        *facts, hypothesis = map(formula_of, [*texts[len(shown) :], row["hypothesis_formula"]])
        lines = [*map(self._rules.__getitem__, shown), *facts, hypothesis.denied()]
        if row["label"] != (verdict == "entailed"):
            yield "label", f"it does not fit the verdict {verdict}"
        everyone, named = row["individuals"], named_in(lines)
        unnamed = [f"w{n}" for n in range(1, len(everyone) + 1) if f"w{n}" not in named]
        if not everyone or everyone != [*named, *unnamed][: max(len(everyone), len(named))]:
            yield "individuals", f"they must be distinct: first {named}, and then w1, w2, …"
            return
        judge = FormulaJudge([*self._rules.values(), *facts, hypothesis], self._solvers)
        if verdict == "entailed":
            if {texts[place] for place in row["core"] if 0 <= place < len(shown)} != {*needed}:
                yield "core", "its rules are not the needed ones"
            yield from _check_on_core(row, everyone[len(named) :], unchecked)
        elif row["core"] or row["proof"]:
            yield "core", "a row that is not entailed has no core and no proof"
        elif any("=" in atom for atom in row["countermodel_atoms"]):
            yield "countermodel_atoms", "no two of its individuals may be the same"
        elif fault := countermodel_fault(judge, lines, row["countermodel_atoms"], everyone):
            yield "countermodel_atoms", fault
        if verdict == "contradicted":
            claims = [*map(self._rules.__getitem__, needed), *facts, hypothesis]
            try:
                if FormulaJudge(claims).satisfiable(range(len(claims))):
                    yield "verdict", "its needed rules and its facts allow the hypothesis"
            except CannotTellError:
                unchecked(_UNSURE)
        yield from self._check_possibilities(row, judge, facts, hypothesis)

    def _check_possibilities(
        self, row: Row, judge: FormulaJudge, facts: list[Formula], hypothesis: Formula
    ) -> Faults:
        """The whole theory must allow the verdict and, without any needed rule, its opposite."""
        verdict, rules = row["verdict"], self._rules.values()
        settled = {"entailed": hypothesis, "contradicted": hypothesis.denied()}.get(verdict)
        for claim in [settled] if settled else [hypothesis, hypothesis.denied()]:
            if not judge.has_world([*facts, claim, *rules]):
                yield "verdict", f"no world of the whole theory was found that lets it be {verdict}"
        for name in row["needed_rules"] if settled else ():
            others = list(rules)
            others.remove(self._rules[self._by_name[name]])
            if settled and not judge.has_world([*facts, settled.denied(), *others]):
                yield "needed_rules", f"no world was found in which it takes {name!r} to settle it"


def _check_on_core(row: Row, unnamed: Sequence[str], unchecked: Unchecked) -> Faults:
    """Have the usual checker judge the row without the premises that are not in its core."""
    texts, core = row["premise_formulas"], row["core"]
    if core != sorted({*core}) or not all(0 <= place < len(texts) for place in core):
        yield "core", "it must list places of premises, in order"
        return
    lines = [*core, *range(len(texts), len(texts) + 1 + len(row["proof"]))]
    numbers = defaultdict(lambda: -1, zip(lines, itertools.count()))
    formulas = [texts[place] for place in core]
    named = named_in(map(formula_of, [*formulas, row["hypothesis_formula"]]))
    own = {
        "premise_formulas": formulas,
        "core": list(range(len(core))),
        "proof": [{**step, "uses": [numbers[n] for n in step["uses"]]} for step in row["proof"]],
        "individuals": [*named, *unnamed] or ["w1"],
    }
    yield from check_formulas({**row, **own}, unchecked=unchecked)


# One checker serves all shards, since it grounds the whole theory. Threads take turns with it.
_checker_of, _TURN = functools.lru_cache(maxsize=1)(_Checker), threading.Lock()


def check_scenario(row: Row, theory: Any, unchecked: Unchecked = warn) -> list[tuple[str, str]]:
    """Each column that is wrong about the row's logic, with the reason."""
    with _TURN:
        try:
            return list(_checker_of(theory).check(row, unchecked))
        except (ValueError, CannotTellError, RecursionError) as error:
            return [("formulas", str(error))]
