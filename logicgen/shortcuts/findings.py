"""What an audit finds in one split, in the same shape for each row type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..metrics import COLUMNS, accuracy_by, balanced_accuracy, share, units_of, wilson

Json = dict[str, Any]
Hits = NDArray[np.bool_]

MAJORITY = "majority"
SHORTCUT, PARTIAL_REASONER, SEARCH = "shortcut", "partial reasoner", "search"
BEST = {
    SHORTCUT: "best_shortcut",
    PARTIAL_REASONER: "best_partial_reasoner",
    SEARCH: "best_search",
}
"""The families of probes, and the field for the best of each."""
_GROUPS = ("strategy", "tier", "kind")
_MOST_GROUPS = 100


@dataclass(frozen=True)
class Findings:
    splits: dict[str, Json]
    learning: Json
    """The `splits` and `rows` that probes learnt from, and the `folds` if they cross-validated."""
    examples: dict[str, list[Json]]
    """By split: rows with `lines` of text, `about` them, and the shortcuts that were `right`."""


class Outcome(NamedTuple):
    """How one probe did on a split."""

    hits: Hits
    family: str = SHORTCUT
    seen: Hits | None = None
    """The rows that a slow probe was given. None for all."""


def share_of(hits: Hits, units: NDArray[np.integer]) -> Json:
    mean, interval = share(hits, units)
    return {"rows": int(hits.sum()), "share": mean, "interval": interval}


def repeats(distinct: int, counted: int, rows: int) -> Json:
    """The rows that repeat an earlier one, where `counted` of them held `distinct` problems."""
    mean = 1 - distinct / counted
    interval = [mean, mean] if counted == rows else list(wilson(mean * distinct, distinct))
    return {"rows": round(mean * rows), "share": mean, "interval": interval}


def mix(table: pa.Table, columns: Mapping[str, pa.ChunkedArray]) -> Json:
    """For each column, each value's share of the rows that have a value."""
    units, found = units_of(table), {}
    for name, column in columns.items():
        values, having = column.drop_null(), units[column.is_valid().to_numpy()]
        if len(values):
            found[name] = {
                str(value): share_of(pc.equal(values, value).to_numpy(), having)
                for value in sorted(values.unique().to_pylist())
            }
    return found


def majority_hits(table: pa.Table) -> Hits:
    """The split's own commonest label is the best that a constant answer can do."""
    labels = table["label"].to_numpy()
    return labels == np.bincount(labels).argmax()


def score_probes(
    table: pa.Table, outcomes: Mapping[str, Outcome], *, balanced: bool = False
) -> Json:
    """Every probe's scores, and the best of each family: overall, and in each tier."""
    # In other people's data, a column of that name may have another value in each row.
    groups = [
        name
        for name in _GROUPS
        if name in table.column_names and pc.count_distinct(table[name]).as_py() <= _MOST_GROUPS
    ]
    table = table.select([name for name in table.column_names if name in COLUMNS])
    probes, score = {}, _balanced_by if balanced else accuracy_by
    for name, (hits, family, seen) in outcomes.items():
        if seen is None or seen.any():
            given = (table, hits) if seen is None else (table.filter(seen), hits[seen])
            probes[name] = {
                "shortcut": family == SHORTCUT,
                "family": family,
                **score(*given, groups),
            }
    found = {"distinct": len(np.unique(units_of(table))), "probes": probes}
    for family, field in BEST.items():
        members = {name: probe for name, probe in probes.items() if probe["family"] == family}
        tiers = {name: probe["by"].get("tier", {}) for name, probe in members.items()}
        by_tier = {
            tier: _best(scores)
            for tier in probes[MAJORITY]["by"].get("tier", ())
            if (scores := {name: of[tier] for name, of in tiers.items() if tier in of})
        }
        found[field] = {**_best(members), "by_tier": by_tier} if members else None
    return found


def _balanced_by(table: pa.Table, hits: Hits, groups: Sequence[str]) -> Json:
    """As `accuracy_by`, with each accuracy the mean of the two labels' recalls."""
    found, labels = accuracy_by(table, hits, groups), table["label"].to_numpy()
    units = units_of(table)

    def balance(score: Json, rows: Hits) -> None:
        score |= balanced_accuracy(hits[rows], labels[rows], units[rows]) or {}

    balance(found, np.ones(len(table), np.bool_))
    for name, scores in found["by"].items():
        values = table[name].cast(pa.string())
        for value, score in scores.items():
            balance(score, pc.equal(values, value).fill_null(False).to_numpy())
    return found


def _best(scores: Mapping[str, Json]) -> Json:
    probe, score = max(scores.items(), key=lambda named: named[1][named[1]["metric"]])
    fields = ("rows", "metric", score["metric"], "interval")
    return {"probe": probe, **{field: score[field] for field in fields}}


def example(lines: Sequence[str], about: Json, shortcuts: Mapping[str, Hits], row: int) -> Json:
    probes = {name: bool(hits[row]) for name, hits in shortcuts.items() if name != MAJORITY}
    return {"lines": list(lines), "about": about, "right": probes}
