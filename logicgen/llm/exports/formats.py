"""The formats that other programs read: JSON, JSON Lines, Parquet, CSV and DIMACS."""

import csv
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...dataset.manifest import Manifest
from ...errors import LogicgenError
from ...rows.kinds import PUZZLES, RELATIONS
from ...rows.puzzle_checks import encode
from ...rows.row_type import Row
from ...tasks import Task
from ...tasks.choice import ChoiceTask
from ...wording.formulas.wording import AnyWording
from ...wording.frames import Wording

ID = "p[0-9a-f]{24}"
PARQUET = (".parquet", ".pq")

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, quoted or not.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_ROW_GROUP = 2000
_PUZZLE_HEADER = ("premises", "question", "answer")


def write_records(path: Path, records: Iterable[Row], suffix: str = ".jsonl") -> None:
    """Write JSON Lines or, if the suffix says so, one JSON array or Parquet."""
    if suffix in PARQUET:
        _write_parquet(path, iter(records))
        return
    lines = (json.dumps(record, ensure_ascii=False) for record in records)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        if suffix == ".json":
            file.writelines(f"{',' if n else '['}\n{line}" for n, line in enumerate(lines))
            file.write("\n]\n")
        else:
            file.writelines(f"{line}\n" for line in lines)


def _write_parquet(path: Path, records: Iterator[Row]) -> None:
    """The first group of rows gives the columns their types."""
    first = pa.Table.from_pylist(list(itertools.islice(records, _ROW_GROUP)))
    with path.open("wb") as file, pq.ParquetWriter(file, first.schema, compression="zstd") as out:
        out.write_table(first)
        while group := list(itertools.islice(records, _ROW_GROUP)):
            out.write_table(pa.Table.from_pylist(group, first.schema))


def write_csv(path: Path, rows: Iterable[Row], manifest: Manifest, task: Task) -> None:
    """Rows with a label get the layout of GLUE's sentence-pair tasks."""
    is_number = task.classes == "label" and not task.has_own_words
    words = task.answer_by_verdict if isinstance(task, ChoiceTask) else {}
    header = ("sentence1", "sentence2", "label") if manifest.labels else _PUZZLE_HEADER
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *header])
        for row in rows:
            if manifest.kind is RELATIONS:
                cells = [row["left"], row["right"], manifest.labels[row["label"]]]
            elif manifest.kind is PUZZLES:
                cells = [" ".join(row["premises"]), row["question"], row["answer"]]
            else:
                label = row["label"] if is_number else words[row["verdict"]]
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


def write_dimacs(folder: Path, rows: Iterable[Row], wording: AnyWording) -> None:
    """A problem's file is unsatisfiable if and only if its hypothesis is entailed."""
    if not isinstance(wording, Wording):
        write_problems(folder, rows, ".cnf", ["status", "solution"], _describe_puzzle)
        return
    phrases = wording.phrases()

    def describe(row: Row) -> tuple[list[str], list[object]]:
        clauses = [*row["premise_clauses"], *([-each] for each in row["hypothesis_clause"])]
        atoms = sorted({abs(literal) for clause in clauses for literal in clause})
        if not atoms or not phrases.keys() >= set(atoms):
            raise LogicgenError(f"The row {row['id']!r} is damaged. Run logicgen verify.")
        lines = [
            f"c premises {len(row['premise_clauses'])}",
            "c The clauses after the premises deny each literal of the hypothesis.",
            *(f"c atom {atom} {phrases[atom]}" for atom in atoms),
            f"p cnf {atoms[-1]} {len(clauses)}",
            *(" ".join(map(str, [*clause, 0])) for clause in clauses),
        ]
        return lines, ["UNSAT" if row["label"] else "SAT", row["label"]]

    write_problems(folder, rows, ".cnf", ["status", "label"], describe)


def _describe_puzzle(row: Row) -> tuple[list[str], list[object]]:
    """The file has exactly one model. `c answer` lists the variables that the answer decides."""
    try:
        encoding, asserted = encode(row["premise_formulas"])
        true = sorted(encoding.atoms[atom] for atom in row["solution"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise LogicgenError(f"The row {row['id']!r} is damaged. Run logicgen verify.") from None
    clauses = [*encoding.clauses, *([literal] for literal in asserted)]
    lines = [
        f"c answer {' '.join(map(str, encoding.atoms.values()))}",
        *(f"c atom {number} {atom}" for atom, number in encoding.atoms.items()),
        f"p cnf {encoding.variables} {len(clauses)}",
        *(" ".join(map(str, [*clause, 0])) for clause in clauses),
    ]
    return lines, ["SAT", " ".join(map(str, true))]
