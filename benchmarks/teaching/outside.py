"""The outside sets, read from their own files, and their two fixed halves."""

import csv
import hashlib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from logicgen import UsageError

from .rows import CONTRADICTED, ENTAILED, NLI_VERDICTS, UNDETERMINED, VERDICTS, Row

GITHUB = "https://raw.githubusercontent.com"
LOGIC_LM = "teacherpeterpan/Logic-LLM/main/data"


def sentences(text: str) -> tuple[str, ...]:
    return tuple(re.split(r"(?<=\.) ", text))


def read_folio(text: str) -> list[Row]:
    verdicts = {"True": ENTAILED, "False": CONTRADICTED}
    return [
        Row(
            premises=tuple(premise.strip() for premise in row["premises"]),
            hypothesis=row["conclusion"],
            verdict=verdicts.get(row["label"], UNDETERMINED),
            group=str(row["story_id"]),
            kind=row.get("source", ""),
        )
        for row in map(json.loads, text.strip().split("\n"))
    ]


def read_neubaroco(text: str) -> list[Row]:
    return [
        Row(
            premises=sentences(row["premises_en"]),
            hypothesis=row["hypothesis_en"],
            verdict=NLI_VERDICTS[row["gold"]],
            group=row["premises_en"],
            kind=row["mood"],
        )
        for row in csv.DictReader(text.splitlines(), delimiter="\t")
    ]


def read_logic_lm(text: str) -> list[Row]:
    """ProofWriter and ProntoQA, whose ids name the family, as in ProofWriter_RelNeg-OWA-D5-81."""
    return [
        Row(
            premises=sentences(row["context"]),
            hypothesis=row["question"].split("? ", 1)[1],
            verdict=VERDICTS["ABC".index(row["answer"])],
            group=row["context"],
            kind=re.sub(r"^[^_]*_|[-\d].*", "", row["id"]),
        )
        for row in json.loads(text)
    ]


@dataclass(frozen=True)
class OutsideFile:
    name: str
    address: str
    reader: Callable[[str], list[Row]]

    def advice(self, folder: Path) -> str:
        return f"curl --create-dirs -fo {folder / self.name} {GITHUB}/{self.address}"

    def read(self, folder: Path) -> list[Row]:
        require(folder, [self])
        path = folder / self.name
        try:
            rows = self.reader(path.read_text("utf-8-sig"))
        except (ValueError, LookupError, TypeError):
            rows = []
        if not rows:
            raise UsageError(f"{path} is not as published. Get it with:\n  {self.advice(folder)}")
        return rows


SETS = {
    "FOLIO": OutsideFile(
        "folio-train.jsonl", "Yale-LILY/FOLIO/main/data/v0.0/folio-train.jsonl", read_folio
    ),
    "NeuBAROCO": OutsideFile(
        "NeuBAROCO_NLI.tsv", "kmineshima/NeuBAROCO/main/acl2024/NeuBAROCO_NLI.tsv", read_neubaroco
    ),
    "ProofWriter": OutsideFile(
        "proofwriter-dev.json", f"{LOGIC_LM}/ProofWriter/dev.json", read_logic_lm
    ),
    "ProntoQA": OutsideFile("prontoqa-dev.json", f"{LOGIC_LM}/ProntoQA/dev.json", read_logic_lm),
}
PROOFWRITER_TRAIN = OutsideFile(
    "proofwriter-train.json", f"{LOGIC_LM}/ProofWriter/train.json", read_logic_lm
)


def require(folder: Path, files: Iterable[OutsideFile]) -> None:
    if missing := [file for file in files if not (folder / file.name).is_file()]:
        commands = "".join(f"\n  {file.advice(folder)}" for file in missing)
        raise UsageError(
            f"{folder} lacks files of the outside sets. Pass --sets with the folder that has "
            f"them, or get them with:{commands}"
        )


def read_sets(folder: Path) -> dict[str, list[Row]]:
    require(folder, SETS.values())
    return {name: file.read(folder) for name, file in SETS.items()}


def digest_of(group: str) -> str:
    return hashlib.sha256(group.encode()).hexdigest()[:16]


def half_of(group: str) -> str:
    """This depends on nothing else, so a row keeps its half in a larger or a smaller file."""
    return "report" if int(digest_of(group), 16) % 2 else "tune"
