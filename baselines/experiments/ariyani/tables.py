"""Tables 1 to 4 of Ariyani et al., with our figure beside the paper's in each cell."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from logicgen.dataset.card import as_table

from ...options import COMPACT
from ...workspace import Workspace
from . import paper_results
from .trials import TESTS, Trial, default_encoder, describe_setup, results

_TITLES = {
    "table1": "Table 1: encoding strategies",
    "table2": "Table 2: training sets",
    "table3": "Table 3: inference patterns",
    "table4": "Table 4: encoders, under order embeddings with no layers",
}
_QUICK_ENCODERS = (COMPACT, "sentence-transformers/all-MiniLM-L6-v2")


class Row(NamedTuple):
    name: str
    ours: Sequence[float | None] | None
    """Our figures in percent, or None if the model was not run."""
    paper: Sequence[float] | None


def reproduce_table(name: str, workspace: Workspace) -> dict[str, Any]:
    columns, encoders = list(TESTS), [default_encoder(workspace)]
    if name == "table3":
        columns, rows = list(paper_results.PATTERNS), list(_pattern_rows(workspace))
    elif name == "table4":
        usual = _QUICK_ENCODERS if workspace.profile == "quick" else paper_results.TABLE_4
        encoders = [workspace.encoder] if workspace.encoder else list(usual)
        rows = list(_encoder_rows(workspace, encoders))
    else:
        table = paper_results.TABLE_1 if name == "table1" else paper_results.TABLE_2
        rows = [
            Row(row, accuracies(workspace, trial), paper) for row, (trial, paper) in table.items()
        ]
    cells = [[row.name, *(_cell(row, index) for index in range(len(columns)))] for row in rows]
    text = (
        f"## {_TITLES[name]}\n\n"
        f"{'Recall' if name == 'table3' else 'Accuracy'} in percent: ours, and in brackets that "
        f"of Ariyani et al. (2024).\n\n{as_table([['', *columns], *cells])}\n\n"
        f"{describe_setup(workspace, encoders)}"
    )
    return {"columns": columns, "rows": [row._asdict() for row in rows], "text": text}


def accuracies(workspace: Workspace, trial: Trial) -> list[float | None]:
    """The accuracy on the SAT, RP and LP tests, in percent."""
    splits = results(workspace, trial, list(TESTS.values()))
    return [_percent(splits[split]["accuracy"]) for split in TESTS.values()]


def _pattern_rows(workspace: Workspace) -> Iterator[Row]:
    for table, threshold in (
        (paper_results.TABLE_3, None),
        (paper_results.TABLE_3_AT_THRESHOLD_1, 1.0),
    ):
        for name, (trial, paper) in table.items():
            split = results(workspace, trial, ["test_patterns"], threshold)["test_patterns"]
            scores = split.get("by", {}).get("strategy", {})
            ours = [_percent(scores.get(each, {}).get("recall")) for each in paper_results.PATTERNS]
            yield Row(name, ours, paper)


def _encoder_rows(workspace: Workspace, encoders: list[str]) -> Iterator[Row]:
    for encoder in dict.fromkeys([*encoders, *paper_results.TABLE_4]):
        trial = Trial("order", {"layers": 0, "encoder": encoder})
        ours = accuracies(workspace, trial) if encoder in encoders else None
        yield Row(encoder, ours, paper_results.TABLE_4.get(encoder))


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _cell(row: Row, index: int) -> str:
    ours = format_percent(row.ours[index] if row.ours else None)
    return f"{ours} ({row.paper[index]:.1f})" if row.paper else ours


def format_percent(value: float | None) -> str:
    return "not run" if value is None else f"{value:.1f}"
