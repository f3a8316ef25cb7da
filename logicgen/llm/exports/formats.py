"""The formats that other programs read: JSON, JSON Lines, Parquet, CSV and DIMACS."""

import csv
import itertools
import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...dataset.manifest import Manifest
from ...errors import LogicgenError
from ...rows.row_type import Row
from ...wording.frames import Wording
from ..certificates.clauses import atoms_of, phrases_of
from ..tasks import Task

ID = "p[0-9a-f]{24}"
DIMACS_FILES = re.compile(rf"labels\.tsv|{ID}\.cnf")

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, quoted or not.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_ROW_GROUP = 2000


def write_jsonl(path: Path, records: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def write_json(path: Path, records: Iterable[Row]) -> None:
    """One array, with a record on each line."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("[")
        for number, record in enumerate(records):
            file.write((",\n" if number else "\n") + json.dumps(record, ensure_ascii=False))
        file.write("\n]\n")


def write_parquet(path: Path, records: Iterable[Row], schema: pa.Schema) -> None:
    records = iter(records)
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(itertools.islice(records, _ROW_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def write_csv(path: Path, rows: Iterable[Row], manifest: Manifest, task: Task) -> None:
    """The layout of GLUE's sentence-pair tasks."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "sentence1", "sentence2", "label"])
        for row in rows:
            if manifest.row_type == "relation":
                cells = [row["left"], row["right"], manifest.labels[row["label"]]]
            else:
                is_number = task.classes == "label" and not task.has_own_words
                label = row["label"] if is_number else task.record(row, manifest.wording)["answer"]
                cells = [_joined(row["premises"]), row["hypothesis"], label]
            writer.writerow([_FORMULA.sub(r"\1'", str(cell)) for cell in (row["id"], *cells)])


def _joined(sentences: Iterable[str]) -> str:
    """Formulas have no full stop of their own, and would run together."""
    return " ".join(text if text.endswith(tuple(".!?;。")) else f"{text}." for text in sentences)


def write_problems(
    folder: Path,
    rows: Iterable[Row],
    suffix: str,
    header: Sequence[str],
    describe: Callable[[Row], tuple[Sequence[str], Sequence[object]]],
) -> None:
    """One file for each problem, and labels.tsv. `describe` gives a row's lines and its cells."""
    with (folder / "labels.tsv").open("w", encoding="utf-8", newline="\n") as labels:
        print("file", *header, sep="\t", file=labels)
        for row in rows:
            if not re.fullmatch(ID, row["id"]):
                raise LogicgenError(
                    f"The row {row['id']!r} has no id of ours. Run logicgen verify."
                )
            path = folder / f"{row['id']}{suffix}"
            if not path.exists():
                lines, cells = describe(row)
                path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
                print(path.name, *cells, sep="\t", file=labels)


def write_dimacs(folder: Path, rows: Iterable[Row], wording: Wording) -> None:
    """A problem's file is unsatisfiable if and only if its hypothesis is entailed."""

    def describe(row: Row) -> tuple[list[str], list[object]]:
        atoms, phrases = atoms_of(row), phrases_of(row, wording)
        clauses = [*row["premise_clauses"], *([-each] for each in row["hypothesis_clause"])]
        lines = [
            f"c premises {len(row['premise_clauses'])}",
            "c The clauses after the premises deny each literal of the hypothesis.",
            *(f"c atom {atom} {pair[0]}" for atom, pair in zip(atoms, phrases, strict=True)),
            f"p cnf {atoms[-1]} {len(clauses)}",
            *(" ".join(map(str, [*clause, 0])) for clause in clauses),
        ]
        return lines, ["UNSAT" if row["label"] else "SAT", row["label"]]

    write_problems(folder, rows, ".cnf", ["status", "label"], describe)
