"""A report as tables of text, for the terminal, the card and the page. Each has a header row."""

from collections.abc import Callable, Iterable

from ...metrics import format_score
from ..findings import BEST, MAJORITY, PARTIAL_REASONER, SEARCH, SHORTCUT, Json

Table = list[list[str]]

_OVERLAPS = {
    "repeats": "repeats within the split",
    "leaks": "also in training",
    "renamed": "in training, up to renaming",
    "shapes": "in training, up to names and signs",
    "mirrored": "mirror image in training",
}
_FAMILIES = {SHORTCUT: "Shortcuts", PARTIAL_REASONER: "Partial reasoners", SEARCH: "Search"}
TWO_WAY = "two-way"
TITLES = {
    TWO_WAY: "entailed or not",
    "balanced": "entailed or not, balanced accuracy",
    "verdicts": "three verdicts",
    "contradicted": "contradicted or undetermined",
}
_MOST_DISPUTES = 10


def tasks_of(split: Json) -> dict[str, Json]:
    """The scores to show, by task. Balanced accuracy takes the place of the plain one."""
    return split["tasks"] if "balanced" in split["tasks"] else {TWO_WAY: split, **split["tasks"]}


def _share(found: Json | None) -> str:
    if found is None:
        return "-"
    low, high = found["interval"]
    # One leak in 100,000 rows must not read as none.
    share = "<0.1%" if 0 < found["share"] < 0.0005 else f"{found['share']:.1%}"
    return share if low == high else f"{share} ({100 * low:.1f}–{100 * high:.1f})"


def _union(groups: Iterable[Iterable[str]]) -> list[str]:
    """All the names, in the order of the group that has most."""
    ordered = sorted(map(list, groups), key=len, reverse=True)
    return list(dict.fromkeys(name for group in ordered for name in group))


def overlap_table(splits: dict[str, Json]) -> Table:
    rows = [["split", *splits], ["rows", *(f"{s['rows']:,}" for s in splits.values())]]
    if any(split["audited_rows"] < split["rows"] for split in splits.values()):
        rows.append(["rows sampled", *(f"{s['audited_rows']:,}" for s in splits.values())])
    if any(split["disputed"] for split in splits.values()):
        rows.append(["labels disputed", *(f"{s['disputed']['rows']:,}" for s in splits.values())])
    if any(split["skipped"] and split["skipped"]["rows"] for split in splits.values()):
        rows.append(["rows left out", *(f"{s['skipped']['rows']:,}" for s in splits.values())])
    for name in _union(split["overlap"] for split in splits.values()):
        rows.append([_OVERLAPS[name], *(_share(s["overlap"].get(name)) for s in splits.values())])
    return rows


def mix_table(splits: dict[str, Json]) -> Table:
    rows = [["mix", *splits]]
    for column in _union(split["mix"] for split in splits.values()):
        shares = [split["mix"].get(column, {}) for split in splits.values()]
        values = _union(shares)
        for value in sorted(values, key=int) if all(map(str.isdigit, values)) else values:
            name = f"{column.replace('_', ' ')} {value}"
            rows.append([name, *(_share(found.get(value)) for found in shares)])
    return rows


def _by_family(probes: dict[str, Json], cells: Callable[[str], list[str]]) -> Table:
    rows = []
    for family, heading in _FAMILIES.items():
        found = [[name, *cells(name)] for name, p in probes.items() if p["family"] == family]
        rows += [[f"{heading}:", *[""] * (len(found[0]) - 1)], *found] if found else []
    return rows


def probe_tables(splits: dict[str, Json]) -> list[Table]:
    """One for each task."""
    tasks = {name: tasks_of(split) for name, split in splits.items()}
    return [
        _probe_table(
            TITLES[task] if any(split["tasks"] for split in splits.values()) else "probe",
            {name: found[task]["probes"] if task in found else {} for name, found in tasks.items()},
        )
        for task in _union(tasks.values())
    ]


def _probe_table(title: str, scores: dict[str, Json]) -> Table:
    def cells(name: str) -> list[str]:
        return [format_score(found[name]) if name in found else "-" for found in scores.values()]

    probes = {name: probe for found in scores.values() for name, probe in found.items()}
    ordered = {name: probes[name] for name in _union(scores.values())}
    return [[title, *scores], *_by_family(ordered, cells)]


def tier_tables(split: Json, width: int, name: str) -> list[Table]:
    """Probes by tier, with `width` tiers to a table, for the two-way task and for the verdicts."""
    tiers = list(split["best_shortcut"]["by_tier"])
    runs = [tiers[start : start + width] for start in range(0, len(tiers), width)]
    tasks = {task: found for task, found in tasks_of(split).items() if task != "contradicted"}
    tables = [
        _tier_table(f"{name} by tier: {TITLES[task]}", found["probes"], shown)
        for task, found in tasks.items()
        for shown in runs
    ]
    if shapes := split["overlap"].get("shapes"):
        for table, shown in zip(tables, runs, strict=False):
            table.append([_OVERLAPS["shapes"], *(_percent(shapes["by_tier"][t]) for t in shown)])
    return tables


def _percent(score: Json | None) -> str:
    return f"{score[score.get('metric', 'share')]:.1%}" if score else "-"


def _tier_table(title: str, probes: dict[str, Json], tiers: list[str]) -> Table:
    scores = {n: [p["by"].get("tier", {}).get(t) for t in tiers] for n, p in probes.items()}
    columns = [list(filter(None, column)) for column in zip(*scores.values(), strict=True)]
    marks = ["" if score["metric"] == "accuracy" else " (recall)" for score in scores[MAJORITY]]
    margins = (max(s["interval"][1] - s["interval"][0] for s in c) / 2 for c in columns)
    return [
        [title, *map(str.__add__, tiers, marks)],
        *_by_family(probes, lambda name: list(map(_percent, scores[name]))),
        ["widest 95% interval", *(f"±{100 * margin:.1f}" for margin in margins)],
    ]


def best_by_tier(split: Json, name: str) -> Table:
    """The best probe of each family in each tier, for the two-way task and for the verdicts."""
    columns = {
        f"{TITLES[task]}: best {family}": found[field]["by_tier"]
        for task, found in tasks_of(split).items()
        for family, field in BEST.items()
        if task != "contradicted" and found[field]
    }
    if shapes := split["overlap"].get("shapes"):
        columns[_OVERLAPS["shapes"]] = shapes["by_tier"]
    tiers = split["best_shortcut"]["by_tier"]
    rows = [[tier, *(_percent(found.get(tier)) for found in columns.values())] for tier in tiers]
    return [[f"tier of {name}", *columns], *rows]


def card_tables(splits: dict[str, Json], headline: str) -> list[Table]:
    """The first has the overlaps too, and no rounds of propagation between powers of two."""
    skipped = {f"propagation, {k} rounds" for k in range(5, 32) if k not in (8, 16)}
    first, *others = probe_tables(splits)
    heading = ["Rows:", *[""] * len(splits)]
    first = [*(row for row in first if row[0] not in skipped), heading, *overlap_table(splits)[1:]]
    by_tier = best_by_tier(splits[headline], headline)
    return [first, *others[:1], *[by_tier] * (len(by_tier) > 2)]


def notes(splits: dict[str, Json], learning: Json) -> list[str]:
    """What a reader must know of how the figures came about."""
    sources = f"{learning['rows']:,} rows of {', '.join(learning['splits'])}"
    if learning["folds"]:
        lines = [
            "There is not both a training split and another, so the learned probes were "
            f"cross-validated, in {learning['folds']} folds, on {sources}."
        ]
    elif learning["rows"]:
        lines = [f"The learned probes were fitted on {sources}."]
    else:
        lines = ["There is no training split, so only the majority could be scored."]
    for name, split in splits.items():
        if split["audited_rows"] < split["rows"]:
            lines.append(
                f"The {name} split was sampled: {split['audited_rows']:,} of its "
                f"{split['rows']:,} rows, with any pairs or trios kept whole."
            )
        fewest = min(probe["rows"] for probe in split["probes"].values())
        if fewest < split["audited_rows"]:
            lines.append(f"The slowest probes were scored on {fewest:,} random rows of {name}.")
        certified = sum(found["rows"] for found in split["mix"].get("verdict", {}).values())
        if 0 < certified < split["audited_rows"]:
            lines.append(
                f"The problems of {name} are hard, so its verdicts, kinds and cores are those of "
                f"{certified:,} random rows."
            )
        if undecided := max(found.get("undecided", 0) for found in split["overlap"].values()):
            lines.append(
                f"The renamings in {name} are a lower bound: up to {undecided:,} more rows look "
                "like training problems, but are too symmetric for the search to decide."
            )
        if split["disputed"] and split["disputed"]["rows"] > 0.9 * split["rows"] >= 9:
            lines.append(f"The labels of {name} seem reversed: 1 must mean entailed.")
    return lines


def dispute_lines(splits: dict[str, Json], most: int = _MOST_DISPUTES) -> list[str]:
    def fault(row: Json) -> str:
        if "verdict" in row:
            return f"labelled {row['verdict']}, but the hypothesis is {row['solver_verdict']}."
        found = "follows" if row["solver"] else "does not follow"
        return f"labelled {row['label']}, but the hypothesis {found}."

    return _named_rows([split["disputed"] for split in splits.values()], most, fault)


def skipped_lines(splits: dict[str, Json], most: int = _MOST_DISPUTES) -> list[str]:
    skipped = [split["skipped"] for split in splits.values()]
    return _named_rows(skipped, most, lambda row: f"left out. {row['reason']}")


def _named_rows(found: list[Json | None], most: int, fault: Callable[[Json], str]) -> list[str]:
    named = [row for each in found if each for row in each["named"]][:most]
    lines = [
        f"{row['place']}{' (id ' + repr(row['id']) + ')' if row['id'] else ''}: {fault(row)}"
        for row in named
    ]
    more = sum(each["rows"] for each in found if each) - len(named)
    return lines + [f"And {more:,} more. The report names up to 100 for each split."] * (more > 0)
