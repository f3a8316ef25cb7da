"""The table of probes for entailment rows, which says what each one may see."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack

from ..instances import ANYONE, AS_WRITTEN, EITHER_DIRECTION, Instances
from ..scores import PARTIAL_REASONER, SEARCH, SHORTCUT
from . import partial_reasoners as reasoners
from .bags import word_bags
from .counts import Counts
from .cycles import weighted_cycles
from .graph_colours import OF_CLAUSES, OF_FORMULAS, colour_bags, invariants_of
from .learners import Learner, fit_linear, fit_look_up, fit_stacked, fit_trees, fit_weights
from .local_search import METHODS, PROPAGATION, finds_no_model
from .problems import GROUNDED, Limit, Problems
from .soft_propagation import ROUNDS, false_premises, strains
from .windows import count_paths

SKIPS = {
    "skips guards": (reasoners.GUARDS, AS_WRITTEN),
    "skips signs of facts": (reasoners.SIGNS, AS_WRITTEN),
    "skips direction": (reasoners.NOTHING, EITHER_DIRECTION),
    "skips who is who": (reasoners.NOTHING, ANYONE),
    "skips upper half": (reasoners.UPPER_HALF, AS_WRITTEN),
    "skips lower half": (reasoners.LOWER_HALF, AS_WRITTEN),
}


class Probe(NamedTuple):
    look: Callable[[Problems], Any]
    """It returns a matrix for the learner, with a row for each problem or for the first few.

    With no learner, a row is two flags: the hypothesis is entailed, and it is contradicted.
    """
    learner: Learner | None = fit_trees
    family: str = SHORTCUT
    is_rule: bool = False
    """A rule gives only the first flag, and is so cheap that it is scored on training rows too."""


def probes_for(
    has_formulas: bool, rounds: int, *, can_ground: bool = True, propagates: bool = True
) -> dict[str, Probe]:
    """On clauses, unit propagation is scored after each of so many `rounds`.

    Unless one round of grounding decides each problem, the probes of ground clauses are left out.
    So are the weighted cycles if unit propagation decides any row, as their sweeps would do it too.
    """
    soft = GROUNDED if has_formulas else Limit(30_000, 6_000_000)
    searched = Limit(3_000, 1_000_000) if has_formulas else Limit(10_000, 3_000_000)
    probes = {} if has_formulas else {"three rules": _rule(lambda p: p.occurrences.three_rules())}
    probes |= {
        "hypothesis only": Probe(partial(_one_side, "hypothesis"), fit_stacked),
        "premises only": Probe(partial(_one_side, "premises"), fit_stacked),
        "bag of words": Probe(_words, fit_linear),
        "boosted trees": Probe(_counts),
        "graph colours": Probe(_colours, fit_linear),
        "pure literals": Probe(lambda p: _matrix(p.occurrences.purity())),
        "soft propagation": Probe(_ground(strains, soft)),
        "look-up": Probe(lambda p: invariants_of(p.read.graph, False), fit_look_up),
    }
    if not can_ground:
        return {name: probe for name, probe in probes.items() if name != "soft propagation"}
    if has_formulas:
        probes["windows of up to 3 steps"] = Probe(_ground(partial(count_paths, widest=3)))
        probes["windows of 4 steps"] = Probe(_ground(partial(count_paths, widest=4)))
        for name, (skip, view) in SKIPS.items():
            look = _ground(partial(reasoners.reason, skip=skip), view=view)
            probes[name] = Probe(look, family=PARTIAL_REASONER)
        look = _ground(partial(finds_no_model, method=PROPAGATION))
        probes["propagation, no limit"] = Probe(look, None, SEARCH)
    else:
        if not propagates:
            probes["weighted cycles"] = Probe(_ground(weighted_cycles, soft), fit_weights)
        limits = {f"{k} round{'s' * (k > 1)}": k for k in range(1, rounds + 1)}
        for name, most in {**limits, "no limit": np.inf}.items():
            probes[f"propagation, {name}"] = _rule(partial(_conflicts_within, most), SEARCH)
        look = _ground(false_premises, searched)
        probes[f"soft propagation, {ROUNDS} rounds"] = Probe(look, family=SEARCH)
    for name, method in METHODS.items():
        look = _ground(partial(finds_no_model, method=method), searched)
        probes[name] = Probe(look, None, SEARCH)
    return probes


def _rule(look: Callable[[Problems], NDArray[np.bool_]], family: str = SHORTCUT) -> Probe:
    return Probe(lambda p: np.outer(look(p), [True, False]), None, family, is_rule=True)


def _ground(
    look: Callable[[Instances], Any], limit: Limit = GROUNDED, view: int = AS_WRITTEN
) -> Callable[[Problems], Any]:
    # Single precision rounds away the noise of arithmetic, which trees would otherwise fit.
    return lambda problems: problems.ground(look, limit, view).astype(np.float32)


def _conflicts_within(rounds: float, problems: Problems) -> NDArray[np.bool_]:
    """`depth` records the round of the first conflict. Its nulls become NaN, which is false."""
    return problems.table["depth"].cast(pa.float64()).to_numpy() <= rounds


def _matrix(counts: Counts) -> NDArray[np.float32]:
    return np.stack(list(counts.values()), axis=1, dtype=np.float32)


def _one_side(side: str, problems: Problems) -> csr_matrix:
    found = problems.occurrences
    counts = found.of_premises() if side == "premises" else found.of_hypothesis()
    return hstack([csr_matrix(_matrix(counts)), word_bags(problems.table[side])], "csr")


def _words(problems: Problems) -> csr_matrix:
    return hstack([word_bags(problems.table[side]) for side in ("premises", "hypothesis")], "csr")


def _counts(problems: Problems) -> NDArray[np.float32]:
    found = problems.occurrences
    return _matrix(found.of_premises() | found.of_hypothesis() | found.overlaps())


def _colours(problems: Problems) -> csr_matrix:
    graph, rows = problems.read.graph, len(problems.table)
    if problems.read.formulas is None:
        return colour_bags(graph, rows, OF_CLAUSES)
    return colour_bags(graph, problems.count_within(Limit(rows, 10_000_000)), OF_FORMULAS)
