"""Accuracy with 95% intervals, as every report gives it.

An interval counts distinct problems, pairs or trios, because a repeated row is no new evidence,
and neither are the other rows of a pair or a trio. A group with only one label has a recall, not
an accuracy. Trios have two rows of one label, so they also get balanced accuracy, which is the
mean of the classes' recalls.

A row may be partly right, as when 3 of its 4 samples are. The same interval still holds, because
scores from 0 to 1 vary no more than hits and misses with the same mean do.
"""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Z_95 = 1.959963984540054
GROUPS = ("strategy", "tier", "kind", "depth")
COLUMNS = ("id", "label", "pair", "trio", *GROUPS)
"""The columns that `accuracy_by` reads, if the table has them."""
_MOST_VALUES, _MOST_NAMES = 40, 5000
_WHOLES = {"pairs": ("pair", 2, "both of a pair"), "trios": ("trio", 3, "all three of a trio")}


def wilson(successes: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% score interval for a share. With no trials it is the whole range."""
    if trials <= 0:
        return 0.0, 1.0
    share, pull = successes / trials, Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    radius = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - radius)), min(1.0, max(share, centre + radius))


def naming(columns: Collection[str]) -> list[str]:
    """Those of the columns that may name a row's group: its pair, its trio, or the row alone."""
    return [name for name in ("pair", "trio", "id") if name in columns]


def group_names(table: pa.Table) -> pa.ChunkedArray:
    """For each row, the name that it shares with its repeats and its pair or trio."""
    return pc.coalesce(*table.select(naming(table.column_names)).columns)


def units_of(table: pa.Table) -> NDArray[np.integer]:
    """For each row, a number that stands for its `group_names`."""
    if not naming(table.column_names):
        return np.arange(len(table))
    units = group_names(table).combine_chunks()
    return units.dictionary_encode(null_encoding="encode").indices.to_numpy()


def share(hits: NDArray[Any], units: NDArray[np.integer]) -> tuple[float, list[float]]:
    """The share of rows that are hits, and its interval."""
    mean = float(hits.mean()) if len(hits) else 0.0
    count = len(np.unique(units))
    return mean, list(wilson(mean * count, count))


def balanced_accuracy(
    hits: NDArray[Any], classes: NDArray[Any], units: NDArray[np.integer]
) -> dict[str, Any] | None:
    """The mean recall, or None for one class. Its interval uses Kish's effective sample size."""
    _, places, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return None
    mean = float((np.bincount(places, hits) / sizes).mean())
    weights = np.bincount(np.unique(units, return_inverse=True)[1], 1 / sizes[places])
    count = float(weights.sum() ** 2 / (weights**2).sum())
    return {"metric": "accuracy", "accuracy": mean, "interval": list(wilson(mean * count, count))}


def categories(table: pa.Table, names: Iterable[str]) -> list[str]:
    """The columns to group by: those with few distinct strings, integers or booleans.

    Lists of strings may have many more, since they name such things as the rules of a policy.
    """
    kinds = (pa.types.is_string, pa.types.is_integer, pa.types.is_boolean)
    values = {name: _members(table[name])[0] for name in names}
    return [
        name
        for name, own in values.items()
        if any(is_kind(own.type) for is_kind in kinds)
        and pc.count_distinct(own).as_py()
        <= (_MOST_NAMES if table[name].type == pa.list_(pa.string()) else _MOST_VALUES)
    ]


def groups_of(column: pa.ChunkedArray) -> dict[str, NDArray[np.integer]]:
    """The rows that have each value, in the order of the values. Null is in no group."""
    values, rows = _members(column)
    members = pa.table({"value": values, "row": rows}).drop_null()
    groups = members.group_by("value", use_threads=False).aggregate([("row", "distinct")])
    return {
        str(group["value"]): np.array(group["row_distinct"])
        for group in groups.sort_by("value").to_pylist()
    }


def _members(column: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.integer]]:
    """The values, and the row of each. A row of a list column is in the group of each item."""
    values = column.combine_chunks()
    if pa.types.is_list(values.type):
        return values.flatten(), values.value_parent_indices().to_numpy()
    return values, np.arange(len(values))


def accuracy_by(
    table: pa.Table,
    correct: Sequence[bool] | NDArray[Any],
    groups: Sequence[str] = GROUPS,
    classes: str = "label",
) -> dict[str, Any]:
    """The score of all rows, with that of each group under "by" and of whole pairs under "pairs".

    A score is {"rows", "metric", "accuracy" or "recall" as the metric says, "interval"}. With a
    `trio` column there are also "trios", and in each score "balanced", over the column `classes`.
    """
    hits, units = np.asarray(correct, np.float64), units_of(table)
    labels = table["label"].to_numpy() if "label" in table.column_names else None
    has_trios = "trio" in table.column_names
    answers = table[classes].to_numpy() if has_trios else hits

    def score(rows: NDArray[np.integer], *, whole: bool = False) -> dict[str, Any]:
        is_mixed = whole or labels is None or len(np.unique(labels[rows])) > 1
        metric = "accuracy" if is_mixed else "recall"
        mean, interval = share(hits[rows], units[rows])
        figures = {"rows": len(rows), "metric": metric, metric: mean, "interval": interval}
        if has_trios:
            figures["balanced"] = balanced_accuracy(hits[rows], answers[rows], units[rows])
        return figures

    by = {
        name: {value: score(rows) for value, rows in members.items()}
        for name in groups
        if name in table.column_names and (members := groups_of(table[name]))
    }
    wholes = {key: _all_right(table, hits, units, key) for key in ["pairs", *["trios"] * has_trios]}
    return {**score(np.arange(len(table)), whole=True), "by": by, **wholes}


def _all_right(
    table: pa.Table, hits: NDArray[Any], units: NDArray[np.integer], key: str
) -> dict[str, Any] | None:
    """How often all members are right, of the "pairs" or "trios" that have all of them here."""
    column, members, _ = _WHOLES[key]
    if column not in table.column_names:
        return None
    grouped = table[column].is_valid().to_numpy()
    whole = np.bincount(units[grouped]) >= members
    chances = np.ones(len(whole))
    np.multiply.at(chances, units[grouped], hits[grouped])
    if not len(right := chances[whole]):
        return None
    mean, interval = share(right, np.arange(len(right)))
    return {key: len(right), "metric": "accuracy", "accuracy": mean, "interval": interval}


def format_score(score: dict[str, Any]) -> str:
    """A score with its interval, such as "93.4% (92.9–93.9)"."""
    low, high = score["interval"]
    return f"{score[score['metric']]:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def score_rows(result: dict[str, Any]) -> list[list[str]]:
    """A result of `accuracy_by` as a table, with a header."""
    named = {"all": result} | {
        f"{column} {value}": score
        for column, scores in result["by"].items()
        for value, score in scores.items()
        if score["rows"] < result["rows"]
    }
    rows = [[name, f"{s['rows']:,}", s["metric"], format_score(s)] for name, s in named.items()]
    for key, (_, members, name) in _WHOLES.items():
        if wholes := result.get(key):
            rows.append([name, f"{members * wholes[key]:,}", "accuracy", format_score(wholes)])
    table = [["group", "rows", "metric", "score (95% interval)"], *rows]
    if not result.get("balanced"):
        return table
    balanced = [format_score(s["balanced"]) if s["balanced"] else "" for s in named.values()]
    cells = itertools.zip_longest(table, ["balanced accuracy", *balanced], fillvalue="")
    return [[*row, cell] for row, cell in cells]
