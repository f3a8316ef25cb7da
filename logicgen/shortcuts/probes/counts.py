"""Counts and overlaps: what can be seen of a problem without following any chain of premises."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from ...logic.batch import Ints, starts_of
from ..graph import HYPOTHESIS, NO_INTS, PREMISE, Graph, columns_of, normalised, owners_of, sums_of

Values = NDArray[Any]
Counts = dict[str, Values]

_MOST_PURE_ROUNDS = 100


class Occurrences:
    """Which literals each distinct premise holds, with arguments ignored, as one sparse matrix."""

    def __init__(self, written: Graph) -> None:
        graph = normalised(written._replace(terms=NO_INTS, term_starts=NO_INTS))
        self._written, self._columns = written, 2 * starts_of(graph.symbols)
        places = columns_of(graph, starts_of(graph.symbols))
        entries = np.ones(len(places), np.int32), places, graph.clause_starts
        clauses = csr_matrix(entries, (len(graph.roles), self._columns[-1]))
        self._premises = clauses[graph.roles == PREMISE]
        self._rows = starts_of(sums_of(graph.roles == PREMISE, graph.problem_starts))
        self._asked = clauses.T @ (graph.roles == HYPOTHESIS) > 0
        self._negation = np.arange(self._columns[-1]) ^ 1
        self._lengths = np.diff(self._premises.indptr)
        self._uses, self._units, self._binaries = (
            self._premises.T @ chosen
            for chosen in (self._lengths > 0, self._lengths == 1, self._lengths == 2)
        )

    def of_premises(self) -> Counts:
        premises, lengths, uses, units = self._premises, self._lengths, self._uses, self._units
        is_positive, against = self._negation % 2, uses[self._negation]
        positives, is_given = premises @ is_positive, self._written.roles == PREMISE
        places = np.arange(len(lengths)) - self._rows[owners_of(self._rows)]
        by_premise = {
            "premises": lengths >= 0,
            "literals": lengths,
            "negations": lengths - positives,
            "units": lengths == 1,
            "binaries": lengths == 2,
            "ternaries": lengths == 3,
            "first_length": lengths * (places == 0),
            "last_length": lengths * (np.roll(places, -1) == 0),
            "tautologies": premises.multiply(premises[:, self._negation]).getnnz(axis=1) > 0,
            "all_positive": positives == lengths,
            "all_negative": positives == 0,
            "definite": positives == 1,
            "facts": (positives == 1) & (lengths == 1),
        }
        by_literal = {
            "atoms": is_positive * (uses + against > 0),
            "clashing_units": is_positive * units * units[self._negation],
            "pure_atoms": (uses > 0) & (against == 0),
            "lone_atoms": (uses == 1) & (against == 0),
            "unit_uses": units * uses,
            "unit_denials": units * against,
        }
        return self._totals(by_premise, by_literal) | {
            "longest": _most(lengths, self._rows),
            "most_uses": _most(uses, self._columns),
            "written_premises": sums_of(is_given, self._written.problem_starts),
            "written_literals": self._written_literals(PREMISE),
        }

    def of_hypothesis(self) -> Counts:
        asked, is_negative = self._asked, self._negation % 2 == 0
        by_literal = {"length": asked, "denied": asked & is_negative}
        return self._totals({}, by_literal) | {
            "tautology": _most(asked & asked[self._negation], self._columns),
            "written_length": self._written_literals(HYPOTHESIS),
        }

    def overlaps(self) -> Counts:
        """How the premises use the literals of the hypothesis, and their opposites."""
        asked, denied, uses = self._asked, self._asked[self._negation], self._uses
        same, opposite = self._premises @ asked, self._premises @ denied
        counts, owners = np.diff(self._rows), owners_of(self._rows)
        places, touches = np.arange(len(same)) - self._rows[owners], same + opposite > 0
        found = self._totals(
            {"agreeing": same > 0, "opposing": opposite > 0, "subsets": same == self._lengths},
            {"absent": asked & (uses + uses[self._negation] == 0)},
        )
        for name, side in (("same", asked), ("opposite", denied)):
            kinds = {"uses": uses, "units": self._units, "binaries": self._binaries}
            found |= self._totals({}, {f"{name}_{k}": v * side for k, v in kinds.items()})
            found[f"most_{name}"] = _most(uses * side, self._columns)
            unused = counts[owners_of(self._columns)] - uses
            found[f"least_{name}"] = counts - _most(unused * side, self._columns)
        earliness = _most((counts[owners] - places) * touches, self._rows)
        return found | {
            "most_shared": _most(same, self._rows),
            "first_touching": (counts + 1 - earliness) * (earliness > 0),
            "last_touching": _most((places + 1) * touches, self._rows),
        }

    def three_rules(self) -> NDArray[np.bool_]:
        """The hypothesis is a tautology, a premise is a subset of it, or two units are opposite."""
        asked, units = (side * side[self._negation] for side in (self._asked, self._units))
        subsets = self._premises @ self._asked == self._lengths
        return _most(asked + units, self._columns) + _most(subsets, self._rows) > 0

    def purity(self) -> Counts:
        """What is left once the premises with a pure literal are dropped, again and again.

        A literal is pure if its negation is in no clause, so no refutation can use its clauses.
        """
        found = {}
        for name, assumed in (("denied", self._asked[self._negation]), ("alone", False)):
            left, starts, rounds = self._premises, self._rows, np.zeros(len(self._rows) - 1)
            for _ in range(_MOST_PURE_ROUNDS):
                occurs = (left.T @ np.ones(left.shape[0], np.int32) > 0) | assumed
                if (kept := left @ ~occurs[self._negation] == 0).all():
                    break
                rounds += _most(~kept, starts)
                left, starts = left[kept], starts_of(sums_of(kept, starts))
            found[f"{name}_premises"], found[f"{name}_rounds"] = np.diff(starts), rounds
            found[f"{name}_literals"] = np.diff(left.indptr[starts])
        return found

    def _totals(self, by_premise: Counts, by_literal: Counts) -> Counts:
        found = {name: sums_of(values, self._rows) for name, values in by_premise.items()}
        return found | {name: sums_of(values, self._columns) for name, values in by_literal.items()}

    def _written_literals(self, role: int) -> Values:
        graph = self._written
        return sums_of(np.diff(graph.clause_starts) * (graph.roles == role), graph.problem_starts)


def _most(values: Values, starts: Ints) -> Values:
    """The greatest of each run of values, or 0 for an empty run."""
    return np.maximum.reduceat(np.append(values, 0), starts[:-1]) * (np.diff(starts) > 0)
