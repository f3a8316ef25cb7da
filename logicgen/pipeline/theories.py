"""What the pipeline calls for a batch of scenarios. `languages` has the same for other rows.

A row may show thousands of rules. So the solver proves a verdict from the few that are needed, and
a countermodel comes from the worlds of the whole theory, which makes it one of any part.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..dataset.manifest import SplitInfo
from ..errors import LogicgenError
from ..logic.batch import lists, starts_of
from ..logic.certify import Decisions
from ..logic.formulas import certify
from ..logic.formulas.batch import from_trees
from ..logic.formulas.instances import symbols_in
from ..logic.formulas.tree import INDIVIDUAL, Formula, Symbol, negated
from ..logic.formulas.worlds import Inquiry
from ..logic.kernel.evidence import VERDICTS
from ..logic.kernel.search import UNDECIDED
from ..logic.keys import Keys
from ..logic.scenarios import Scenario, Scenarios
from ..progress import warn
from ..rng import Seeds
from ..rows.entailment import FORMULA_COLUMNS, NEEDED_RULES
from ..rows.row_type import Row
from ..rows.theory_checks import check_scenario
from ..strategies.interface import Candidates, Strategy
from ..wording.formulas.theory import Theory
from ..words import domain_words

_VERDICTS = {True: "entailed", False: "contradicted", None: "undetermined"}
_CERTIFYING = ("core", "proof", "individuals", "countermodel_atoms")
_LITERALS_A_PREMISE, _LITERALS_A_DRAW = 4, 500


@dataclass(frozen=True)
class TheoryLanguage:
    theory: Theory
    trial_draws, trial_rows = 4, 1

    def words(self, strategy: Strategy) -> Theory:
        return self.theory

    def fault(self, drawn: Candidates, members: int, longest: int) -> str | None:
        return None if isinstance(drawn.batch, Scenarios) else "returned no `Scenarios`"

    def named(self, batch: Scenarios, seeds: Seeds, strategy: str) -> Scenarios:
        return batch

    def keys(self, batch: Scenarios, strategy: Strategy) -> Keys:
        rules = [rule.formula for rule in self.theory.rules]
        return self.theory.hasher.keys(
            ([*map(rules.__getitem__, each.shown), *map(str, each.facts)], str(each.hypothesis))
            if each
            else ([], "")
            for each in batch.members
        )

    def size(self, batch: Scenarios) -> int:
        """It takes every row to show all rules, so that a trial whose draws fail is not misled."""
        return len(batch.members) * (
            _LITERALS_A_DRAW + _LITERALS_A_PREMISE * len(self.theory.rules)
        )

    def needs_solver(self, batch: Scenarios) -> bool:
        return False

    def _argument(self, scenario: Scenario) -> list[Formula]:
        """The needed rules, the facts that they use and what they are to prove."""
        rules, hypothesis = self.theory.formulas, scenario.hypothesis
        conclusion = hypothesis if scenario.follows else negated(hypothesis)
        facts = (scenario.facts[place] for place in scenario.grounds)
        return [*(rules[rule] for rule in scenario.needed), *facts, conclusion]

    def decide(self, batch: Scenarios, problems: np.ndarray) -> Decisions:
        """The sampler has found the worlds. A verdict that the solver cannot prove is dropped."""
        chosen: list[Any] = [batch.members[problem] for problem in problems]
        verdicts = np.array([VERDICTS.index(_VERDICTS[each.follows]) for each in chosen], np.int8)
        labels = verdicts // 2
        if settled := [place for place, each in enumerate(chosen) if each.follows is not None]:
            arguments = from_trees(self._argument(chosen[place]) for place in settled)
            found = certify.decide(arguments, np.arange(len(settled)), certify.DRAW_WORK)
            verdicts[np.array(settled)[found.verdicts != VERDICTS.index("entailed")]] = UNDECIDED
        return Decisions(labels, 0, 0, verdicts)

    def columns(
        self, drawn: Candidates, seeds: Seeds, members: int, wording: Any
    ) -> dict[str, Any]:
        scenarios: Sequence[Scenario] = drawn.batch.members
        rules, say = self.theory.rules, domain_words(self.theory.domain).sentence
        facts = [fact for each in scenarios for fact in each.facts]
        places = iter(range(len(rules), len(rules) + len(facts)))
        runs = [[*each.shown, *itertools.islice(places, len(each.facts))] for each in scenarios]
        starts, chosen = starts_of(list(map(len, runs))), np.concatenate(runs)
        sentences = pa.array([*(rule.text for rule in rules), *map(say, facts)])
        formulas = pa.array([*(rule.formula for rule in rules), *map(str, facts)])
        rows, types = list(self._certificates(scenarios)), dict(c[:2] for c in FORMULA_COLUMNS)
        return {
            "premises": lists(starts, sentences.take(chosen)),
            "premise_formulas": lists(starts, formulas.take(chosen)),
            "hypothesis": [say(each.hypothesis) for each in scenarios],
            "hypothesis_formula": [str(each.hypothesis) for each in scenarios],
            "label": [int(each.follows is True) for each in scenarios],
            "verdict": [_VERDICTS[each.follows] for each in scenarios],
            "domain": [self.theory.domain.name] * len(scenarios),
            **{
                name: pa.array([row.get(name, []) for row in rows], types[name])
                for name in _CERTIFYING
            },
        }

    def _certificates(self, scenarios: Sequence[Scenario]) -> Iterator[dict[str, Any]]:
        arguments = from_trees(self._argument(each) for each in scenarios if each.follows)
        proofs, rules = iter(certify.certify(arguments).to_pylist()), self.theory.formulas
        in_rules: dict[Sequence[int], list[Symbol]] = {}
        for each in scenarios:
            if each.shown not in in_rules:
                in_rules[each.shown] = symbols_in(rules[rule] for rule in each.shown)
            own = symbols_in([*each.facts, each.hypothesis])
            symbols = dict([*in_rules[each.shown], *own])
            named = [name for name, arity in symbols.items() if arity == INDIVIDUAL]
            if each.follows:
                yield _among_all_premises(next(proofs), each, named)
                continue
            inquiry = Inquiry(self.theory.worlds, each.cast)
            if not inquiry.is_possible([*each.facts, negated(each.hypothesis)]):
                raise LogicgenError(
                    "A scenario lost its countermodel. Please report this as a bug."
                )
            everyone, atoms = inquiry.world(named)
            true = sorted(str(atom) for atom in atoms if atom.name in symbols)
            yield {"individuals": everyone, "countermodel_atoms": true}

    def check_row(self, row: Row) -> list[tuple[str, str]]:
        return check_scenario(row, self.theory)


def warn_of_untested_rules(theory: Theory, splits: Mapping[str, SplitInfo]) -> None:
    """Name the rules that no test row needs or, if there are no test rows, that no row needs."""
    tested = [name for name in splits if name.startswith("test")] or list(splits)
    needed = {rule for name in tested for rule in splits[name].counts[NEEDED_RULES.name]}
    needed |= {rule.name for rule in theory.rules if rule.is_redundant}
    if idle := [place for place, rule in enumerate(theory.rules) if rule.name not in needed]:
        warn(
            f"No row of {' or '.join(tested)} needs {len(idle):,} of the rules: "
            f"{theory.listed(idle)}. More rows, or more [names], may cover them."
        )


def _among_all_premises(row: Row, scenario: Scenario, named: Sequence[str]) -> dict[str, Any]:
    """The certificate of an argument, with its lines numbered as in the whole row."""
    rules, premises = len(scenario.shown), len(scenario.shown) + len(scenario.facts)
    lines = [*map(scenario.shown.index, scenario.needed), *(rules + n for n in scenario.grounds)]
    lines += range(premises, premises + 1 + len(row["proof"]))
    return {
        "core": [lines[place] for place in row["core"]],
        "proof": [{**step, "uses": [lines[n] for n in step["uses"]]} for step in row["proof"]],
        "individuals": list(dict.fromkeys([*named, *row["individuals"]])),
    }
