"""Scoring the probes on one split, in the same shape for each row type."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..metrics import COLUMNS, accuracy_by, share, units_of, wilson

Json = dict[str, Any]
Hits = NDArray[Any]
"""For each row, whether a probe is right, or on what share of a puzzle's parts."""
Guesses = NDArray[np.float64]
"""A probe's two log-odds for each entailment row that it was given: that the hypothesis is
entailed, and that it is contradicted if it is not entailed."""

MAJORITY = "majority"
SHORTCUT, PARTIAL_REASONER, SEARCH = "shortcut", "partial reasoner", "search"
BEST = {
    family: f"best_{family.replace(' ', '_')}" for family in (SHORTCUT, PARTIAL_REASONER, SEARCH)
}
"""The families of probes, each with the report's field for its best member."""
_MOST_GROUPS, _LEAST_FOR_A_SPREAD = 100, 30
_MIX_OF_PROBLEMS = ("verdict", "kind", "depth", "core_size")
_MIX_OF_PUZZLES: tuple[str, ...] = ("solution_is", "needs")


class Findings(NamedTuple):
    splits: dict[str, Json]
    learning: Json
    """The `splits` and `rows` that probes learnt from, and the `folds` if they cross-validated."""
    examples: dict[str, list[Json]]
    """A few rows of each split, for the page."""
    ungrounded: int = 0
    """The sampled rows that one round of grounding cannot decide."""


def share_of(hits: Hits, units: NDArray[np.integer]) -> Json:
    mean, interval = share(hits, units)
    return {"rows": int(hits.sum()), "share": mean, "interval": interval}


def describe(sample: pa.Table, labels: list[str], rows: int, repeats: tuple[int, int]) -> Json:
    """The size, mix and repeats of a split. `repeats` counts distinct problems, and rows."""
    columns, names = {}, _MIX_OF_PUZZLES
    if labels:
        columns["label"] = pa.chunked_array([pa.array(labels).take(sample["label"].to_numpy())])
        names = _MIX_OF_PROBLEMS if "verdict" in sample.column_names else ()
    columns |= {name: sample[name] for name in names if name in sample.column_names}
    units, mix = units_of(sample), {}
    for name, column in columns.items():
        if len(values := column.drop_null()):
            having = units[column.is_valid().to_numpy()]
            mix[name] = {
                str(value): share_of(pc.equal(values, value).to_numpy(), having)
                for value in sorted(values.unique().to_pylist())
            }
    distinct, counted = repeats
    mean = 1 - distinct / counted
    interval = [mean, mean] if counted == rows else list(wilson(mean * distinct, distinct))
    return {
        "rows": rows,
        "audited_rows": len(sample),
        "mix": mix,
        "overlap": {"repeats": {"rows": round(mean * rows), "share": mean, "interval": interval}},
        "disputed": None,
        "skipped": None,
        "tasks": {},
    }


def score_probes(
    table: pa.Table, hits: Mapping[str, Hits], families: Mapping[str, str], balanced: bool = False
) -> Json:
    """Every probe's scores, and the best of each family, overall and in each tier.

    A slow probe has hits for the first rows only. The majority, which always gives the split's
    commonest label, is added unless it is given. If `balanced`, an accuracy is the mean of the
    labels' recalls.
    """
    table = table.select([name for name in table.column_names if name in COLUMNS])
    # In other people's data, a column such as `tier` may have another value in each row.
    groups = [name for name in ("strategy", "tier", "kind") if name in table.column_names]
    groups = [name for name in groups if pc.count_distinct(table[name]).as_py() <= _MOST_GROUPS]
    if balanced and "trio" not in table.column_names:  # Only trios get a balanced accuracy.
        table = table.append_column("trio", table["id"])
    if MAJORITY not in hits:
        labels = table["label"].to_numpy()
        hits = {MAJORITY: labels == np.bincount(labels).argmax(), **hits}
    probes = {}
    for name, right in hits.items():
        if len(right):
            family = families.get(name, SHORTCUT)
            score = accuracy_by(table[: len(right)], right, groups)
            for each in (score, *(s for by in score["by"].values() for s in by.values())):
                each |= (balanced and each["balanced"]) or {}
            if right.dtype.kind == "f":
                _narrow(score, table, right)
            probes[name] = {"shortcut": family == SHORTCUT, "family": family, **score}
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


def _narrow(score: Json, table: pa.Table, shares: Hits) -> None:
    """Shares of parts vary far less than hits and misses, so take intervals from their spread."""
    groups = [(score, shares)]
    for name, by in score["by"].items():
        values = table[name].cast(pa.string()).to_numpy()
        groups += [(each, shares[values == value]) for value, each in by.items()]
    for each, own in groups:
        if len(own) >= _LEAST_FOR_A_SPREAD:
            radius = 1.96 * own.std(ddof=1) / len(own) ** 0.5
            each["interval"] = np.clip(own.mean() + np.array([-radius, radius]), 0, 1).tolist()


def _best(scores: Mapping[str, Json]) -> Json:
    probe, score = max(scores.items(), key=lambda named: named[1][named[1]["metric"]])
    fields = ("rows", "metric", score["metric"], "interval")
    return {"probe": probe, **{field: score[field] for field in fields}}
