"""Stored results as Markdown: balanced accuracy with intervals, and where the errors lie."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from logicgen import UsageError

from .outside import SETS
from .results import OWN_ROWS, Prediction, Result
from .rows import VERDICTS

DRAWS = 2000
Runs = list[list[Prediction]]
"""The predictions of each seed."""


def in_half(result: Result, name: str, half: str) -> list[Prediction]:
    rows = result.predictions.get(name, [])
    return [row for row in rows if half in (row.half, "both") or name == OWN_ROWS]


def answers(rows: list[Prediction]) -> list[str]:
    """The best of those verdicts that occur, since ProntoQA offers only true and false."""
    offered = sorted({VERDICTS.index(row.verdict) for row in rows})
    return [VERDICTS[max(offered, key=row.scores.__getitem__)] for row in rows]


def balanced_accuracy(rows: list[Prediction]) -> NDArray[np.float64]:
    """In percent: first of the rows as they are, and then of each draw of their groups.

    The draws depend only on the groups, so those of two runs on the same rows are paired.
    """
    _, groups = np.unique([row.group for row in rows], return_inverse=True)
    _, verdicts = np.unique([row.verdict for row in rows], return_inverse=True)
    size = groups.max() + 1
    right, total = np.zeros((2, size, verdicts.max() + 1))
    np.add.at(total, (groups, verdicts), 1)
    np.add.at(right, (groups, verdicts), np.equal(answers(rows), [row.verdict for row in rows]))
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), DRAWS)
    weights = np.vstack([np.ones(size), draws])
    with np.errstate(invalid="ignore"):  # A draw from a few rows may lack a verdict.
        return 100 * np.nanmean((weights @ right) / (weights @ total), axis=1)


def over_seeds(runs: Runs, rng: np.random.Generator) -> NDArray[np.float64]:
    """The mean of the seeds. Each draw of the groups also draws the seeds anew."""
    scores = np.array([balanced_accuracy(rows) for rows in runs])
    seeds = rng.integers(len(runs), size=scores.shape)
    seeds[:, 0] = np.arange(len(runs))
    return np.take_along_axis(scores, seeds, axis=0).mean(axis=0)


def cell(runs: Runs, others: Runs | None = None) -> str:
    """A score, or its lead over `others`, with half the width of its 95% interval."""
    if not all(runs + (others or [])):
        return "–"
    rng = np.random.default_rng(1)
    scores, sign = over_seeds(runs, rng), ""
    if others:
        if len({tuple(row.group for row in rows) for rows in runs + others}) > 1:
            return "–"
        scores, sign = scores - over_seeds(others, rng), "+"
    low, high = np.percentile(scores[1:], [2.5, 97.5])
    return f"{scores[0]:{sign}.1f} ± {(high - low) / 2:.1f}"


def markdown(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(str(each).replace("|", r"\|") for each in cells) + " |"

    rule = "|---|" + "---:|" * (len(header) - 1)
    return "\n".join([line(header), rule, *map(line, lines)])


def by_setup(results: Iterable[Result]) -> list[list[Result]]:
    """Runs that differ only in their seeds go together."""
    setups = defaultdict(list)
    for result in results:
        setups[result.plan.model, result.plan.budget, result.plan.name].append(result)
    return [setups[key] for key in sorted(setups)]


def runs_of(seeds: list[Result], name: str, half: str) -> Runs:
    return [in_half(result, name, half) for result in seeds]


def score_table(results: list[Result], half: str) -> str:
    lines = []
    for seeds in by_setup(results):
        plan = seeds[0].plan
        rows = round(np.mean([result.rows for result in seeds]))
        cells = [cell(runs_of(seeds, name, half)) for name in (OWN_ROWS, *SETS)]
        lines.append([plan.name, plan.model, f"{plan.budget:,}", f"{rows:,}", len(seeds), *cells])
    return markdown(["Trained on", "Model", "Tokens", "Rows", "Seeds", OWN_ROWS, *SETS], lines)


def lead_table(results: list[Result], half: str, rival: str) -> str:
    """Each setup against the one named `rival` that has the same model and tokens."""
    setups = by_setup(results)
    rivals = {(s[0].plan.model, s[0].plan.budget): s for s in setups if s[0].plan.name == rival}
    if not rivals:
        raise UsageError(f"No stored run is named {rival}. Pass another name to --against.")
    lines = []
    for seeds in setups:
        plan = seeds[0].plan
        others = rivals.get((plan.model, plan.budget))
        if others and others is not seeds:
            cells = [cell(runs_of(seeds, name, half), runs_of(others, name, half)) for name in SETS]
            lines.append([plan.name, plan.model, f"{plan.budget:,}", *cells])
    return markdown([f"Lead over {rival}", "Model", "Tokens", *SETS], lines)


def error_tables(result: Result, half: str) -> Iterable[str]:
    """For each set, what the model said of each verdict, and then of each kind of row."""
    for name in result.predictions:
        rows = in_half(result, name, half)
        counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for row, said in zip(rows, answers(rows), strict=True):
            for kind in {"", row.kind}:
                counts[kind, row.verdict][said] += 1
        lines = [
            [f"{kind} {verdict}".strip(), *(said[answer] for answer in VERDICTS)]
            for (kind, verdict), said in sorted(counts.items())
        ]
        title = f"{result.plan.name}, seed {result.plan.seed}: {name}"
        yield markdown([title, *(f"Said {verdict}" for verdict in VERDICTS)], lines)
