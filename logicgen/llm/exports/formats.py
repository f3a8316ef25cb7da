"""The formats that other programs read: JSON, JSON Lines, Parquet, CSV and DIMACS."""

import csv
import functools
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...dataset.manifest import Manifest
from ...errors import LogicgenError
from ...rows.puzzle_checks import encode
from ...rows.row_type import Row, rows_of
from ...tasks import Task
from ...tasks.choice import ChoiceTask
from ...wording.frames import Wording
from ..crew import Job

ID = "p[0-9a-f]{24}"
PARQUET = (".parquet", ".pq")

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, quoted or not.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_ROW_GROUP = 2000

File = tuple[list[str], list[object]]
"""A problem's lines, and its cells in labels.tsv."""
Run = Callable[[Job[Any]], Iterator[Any]]
"""Does a job on the rows of an export."""

json_line = json.JSONEncoder(ensure_ascii=False).encode


def write_json(path: Path, lines: Iterable[str], *, as_array: bool = False) -> None:
    """Write JSON Lines, or one array."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        if as_array:
            file.writelines(f"{',' if n else '['}\n{line}" for n, line in enumerate(lines))
            file.write("\n]\n")
        else:
            file.writelines(f"{line}\n" for line in lines)


def write_parquet(path: Path, records: Iterator[Row]) -> None:
    """The first group of rows gives the columns their types."""
    first = pa.Table.from_pylist(list(itertools.islice(records, _ROW_GROUP)))
    with path.open("wb") as file, pq.ParquetWriter(file, first.schema, compression="zstd") as out:
        out.write_table(first)
        while group := list(itertools.islice(records, _ROW_GROUP)):
            out.write_table(pa.Table.from_pylist(group, first.schema))


def write_csv(path: Path, run: Run, manifest: Manifest, task: Task) -> None:
    """Rows with a label get the layout of GLUE's sentence-pair tasks."""
    is_number = task.classes == "label" and not task.has_own_words
    words, labels = task.answer_by_verdict if isinstance(task, ChoiceTask) else {}, manifest.labels
    layouts: dict[str, dict[str, Callable[[Row], object]]] = {
        "entailment": {
            "sentence1": lambda row: _joined(row["premises"]),
            "sentence2": itemgetter("hypothesis"),
            "label": lambda row: row["label"] if is_number else words[row["verdict"]],
        },
        "relation": {
            "sentence1": itemgetter("left"),
            "sentence2": itemgetter("right"),
            "label": lambda row: labels[row["label"]],
        },
        "puzzle": {
            "premises": lambda row: " ".join(row["premises"]),
            "question": itemgetter("question"),
            "answer": itemgetter("answer"),
        },
    }
    columns = {"id": lambda row: row["id"]} | layouts[manifest.row_type]

    def cells(table: pa.Table) -> Iterator[list[str]]:
        for row in rows_of([table]):
            yield [_FORMULA.sub(r"\1'", str(cell(row))) for cell in columns.values()]

    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(itertools.chain([columns], run(cells)))


def _joined(sentences: Iterable[str]) -> str:
    """Formulas have no full stop of their own, and would run together."""
    return " ".join(text if text.endswith(tuple(".!?;。")) else f"{text}." for text in sentences)


def write_problems(
    folder: Path, run: Run, suffix: str, header: Sequence[str], describe: Callable[[Row], File]
) -> None:
    """One file for each problem, and labels.tsv."""

    def files(table: pa.Table) -> Iterator[tuple[str, str, list[object]]]:
        for row in rows_of([table]):
            if not re.fullmatch(ID, row["id"]):
                raise LogicgenError(
                    f"The row {row['id']!r} has no id of ours. Run logicgen verify."
                )
            try:
                lines, cells = describe(row)
            except (ValueError, LookupError, TypeError, RecursionError):
                raise LogicgenError(
                    f"The row {row['id']!r} is damaged. Run logicgen verify."
                ) from None
            yield row["id"] + suffix, "\n".join(lines) + "\n", cells

    with (folder / "labels.tsv").open("w", encoding="utf-8", newline="\n") as labels:
        print("file", *header, sep="\t", file=labels)
        for name, text, cells in run(files):
            if not (folder / name).exists():
                (folder / name).write_text(text, encoding="utf-8", newline="\n")
                print(name, *cells, sep="\t", file=labels)


def write_dimacs(folder: Path, run: Run, manifest: Manifest) -> None:
    if isinstance(manifest.wording, Wording):
        describe = functools.partial(_describe_clauses, manifest.wording.phrases())
        write_problems(folder, run, ".cnf", ["status", "label"], describe)
    else:
        write_problems(folder, run, ".cnf", ["status", "solution"], _describe_puzzle)


def _describe_clauses(phrases: Mapping[int, str], row: Row) -> File:
    """The file is unsatisfiable if and only if the hypothesis is entailed."""
    clauses = [*row["premise_clauses"], *([-each] for each in row["hypothesis_clause"])]
    atoms = sorted({abs(literal) for clause in clauses for literal in clause})
    lines = [
        f"c premises {len(row['premise_clauses'])}",
        "c The clauses after the premises deny each literal of the hypothesis.",
        *(f"c atom {atom} {phrases[atom]}" for atom in atoms),
    ]
    return lines + _cnf(atoms[-1], clauses), ["UNSAT" if row["label"] else "SAT", row["label"]]


def _describe_puzzle(row: Row) -> File:
    """The file has exactly one model. `c answer` lists the variables that the answer decides."""
    encoding, asserted = encode(row["premise_formulas"])
    true = sorted(encoding.atoms[atom] for atom in row["solution"])
    clauses = [*encoding.clauses, *([literal] for literal in asserted)]
    lines = [
        f"c answer {' '.join(map(str, encoding.atoms.values()))}",
        *(f"c atom {number} {atom}" for atom, number in encoding.atoms.items()),
    ]
    return lines + _cnf(encoding.variables, clauses), ["SAT", " ".join(map(str, true))]


def _cnf(variables: int, clauses: Sequence[Sequence[int]]) -> list[str]:
    lines = (" ".join(map(str, [*clause, 0])) for clause in clauses)
    return [f"p cnf {variables} {len(clauses)}", *lines]
