"""A report as tables of text, which the terminal, the card and the page share."""

from collections.abc import Iterable

from ...metrics import format_score
from ..scores import BEST, MAJORITY, PARTIAL_REASONER, SEARCH, SHORTCUT, Json

Table = list[list[str]]
"""Its first row is the header."""

_OVERLAPS = {
    "repeats": "repeats within the split",
    "leaks": "also in training",
    "renamed": "in training, up to renaming",
    "shapes": "in training, up to names and signs",
    "mirrored": "mirror image in training",
}
FAMILIES = {SHORTCUT: "Shortcuts", PARTIAL_REASONER: "Partial reasoners", SEARCH: "Search"}


def tasks_of(split: Json) -> dict[str, Json]:
    """The scores to show, by their title. Balanced accuracy takes the place of plain accuracy."""
    tasks = split["tasks"]
    if "parts" in tasks:
        return {"whole solution": split, "parts": tasks["parts"]}
    label = {"label, balanced": tasks["balanced"]} if "balanced" in tasks else {"label": split}
    return label | ({"three verdicts": tasks["verdicts"]} if "verdicts" in tasks else {})


def probe_table(report: Json) -> Table:
    """A row for each probe, and a column for each task of each split that was not learnt from."""
    splits, learning = report["splits"], report["learning"]
    held_out = [name for name in splits if learning["folds"] or name not in learning["splits"]]
    columns = {
        f"{name}: {title}": task["probes"]
        for name in held_out or splits
        for title, task in tasks_of(splits[name]).items()
    }
    families = {name: p["family"] for probes in columns.values() for name, p in probes.items()}
    rows = [["probe", *columns]]
    for family, heading in FAMILIES.items():
        if names := [name for name in families if families[name] == family]:
            rows.append([f"{heading}:", *[""] * len(columns)])
            for name in names:
                scores = (probes.get(name) for probes in columns.values())
                rows.append([name, *(format_score(score) if score else "-" for score in scores)])
    return rows


def tier_tables(report: Json) -> list[Table]:
    """For each task, the best score of each family in each tier of the headline split."""
    name, tables = report["headline_split"], []
    for title, task in tasks_of(report["splits"][name]).items():
        columns = {MAJORITY: task["probes"][MAJORITY]["by"].get("tier", {})}
        columns |= {f"best {f}": task[field]["by_tier"] for f, field in BEST.items() if task[field]}
        rows = [[f"{name} by tier: {title}", *columns]]
        for tier, majority in columns[MAJORITY].items():
            cells = (format_score(of[tier]) if tier in of else "-" for of in columns.values())
            rows.append([tier + " (recall)" * (majority["metric"] == "recall"), *cells])
        tables += [rows] * (len(rows) > 2)
    return tables


def overlap_table(splits: dict[str, Json]) -> Table:
    counts = {"rows": [split["rows"] for split in splits.values()]}
    if (sampled := [split["audited_rows"] for split in splits.values()]) != counts["rows"]:
        counts["rows sampled"] = sampled
    for field, title in (("disputed", "labels disputed"), ("skipped", "rows left out")):
        if any(split[field] for split in splits.values()):
            counts[title] = [split[field]["rows"] for split in splits.values()]
    rows = [[title, *(f"{count:,}" for count in found)] for title, found in counts.items()]
    for name in _union(split["overlap"] for split in splits.values()):
        rows.append([_OVERLAPS[name], *(_share(s["overlap"].get(name)) for s in splits.values())])
    return [["split", *splits], *rows]


def mix_table(splits: dict[str, Json]) -> Table:
    rows = [["mix", *splits]]
    for column in _union(split["mix"] for split in splits.values()):
        shares = [split["mix"].get(column, {}) for split in splits.values()]
        values = _union(shares)
        for value in sorted(values, key=int) if all(map(str.isdigit, values)) else values:
            name = f"{column.replace('_', ' ')} {value}"
            rows.append([name, *(_share(found.get(value)) for found in shares)])
    return rows


def named_rows(splits: dict[str, Json], field: str, most: int) -> list[str]:
    """A line for each of the first rows that are "skipped", or "disputed", as `field` says."""
    found, lines = [split[field] for split in splits.values() if split[field]], []
    for row in [row for each in found for row in each["named"]][:most]:
        if "reason" in row:
            fault = f"left out. {row['reason']}"
        elif "verdict" in row:
            fault = f"labelled {row['verdict']}, but the hypothesis is {row['solver_verdict']}."
        else:
            truth = "follows" if row["solver"] else "does not follow"
            fault = f"labelled {row['label']}, but the hypothesis {truth}."
        lines.append(row["place"] + (f" (id {row['id']!r})" if row["id"] else "") + f": {fault}")
    more = sum(each["rows"] for each in found) - len(lines)
    return lines + [f"And {more:,} more. The report names up to 100 for each split."] * (more > 0)


def _share(found: Json | None) -> str:
    if found is None:
        return "-"
    low, high = (f"{100 * end:.1f}" for end in found["interval"])
    # One leak in 100,000 rows must not read as none.
    share = "<0.1%" if 0 < found["share"] < 0.0005 else f"{found['share']:.1%}"
    return share if low == high else f"{share} ({low}–{high})"


def _union(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group))
