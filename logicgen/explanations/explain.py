"""Why a row has its label, in plain sentences."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from ..errors import UsageError
from ..logic.solve import Solution
from ..settings import parse_value
from ..strategies import threshold
from ..text_files import read_text
from ..wording.formulas.wording import FORMAT_VERSION, AnyWording, FormulaWording
from ..wording.frames import Wording
from .clause_problem import Clauses
from .formulas.ground_problem import Formulas
from .formulas.problem import FormulaRow, checked, tell
from .narrator import CertifiedRow, Narrator, damaged
from .speaker import foreign
from .trace import Language, Trace

MOST_CHARACTERS = 1_000_000
ReasoningName = Literal["search", "certificate"]
_TaskName = Literal["entailment", "three-way", "verdict", "certificate"]

_SHARED = "premises hypothesis label verdict"
_COLUMNS = f"{_SHARED} premise_clauses hypothesis_clause core proof countermodel"
_FORMULA_COLUMNS = (
    f"{_SHARED} premise_formulas hypothesis_formula domain individuals core proof "
    "countermodel_atoms"
)
_CERTIFICATE = "core proof countermodel individuals countermodel_atoms"
_Read = TypeVar("_Read")
# Holding the two parts of a manifest keeps their identities from being reused.
_recent: list[tuple[object, object, AnyWording]] = []


class ExplanationTooLongError(UsageError):
    """The row is sound, but its proof is beyond any reader."""


def explain(
    row: Mapping[str, Any],
    manifest: Any,
    *,
    reasoning: ReasoningName | None = None,
    task: str = "entailment",
) -> str:
    """Why a row has its label, in the dataset's own phrases: one step a line.

    `manifest` is the dataset's folder, its manifest.json, the parsed content of that file, or
    anything with a `wording`. Premises are numbered from 1.

    With `reasoning="search"`, the text finds the answer from the premises and the hypothesis
    alone, and argues what the `task` asks. With "certificate" it tells the row's stored proof or
    countermodel, whatever the task. The default is "search" for rows of formulas and of
    `threshold`. A text that would not bear out the label raises UsageError and is never told. So
    does one of more than 1,000,000 characters.
    """
    return explain_with_certificate(row, manifest, reasoning=reasoning, task=task)[0]


def explain_with_certificate(
    row: Mapping[str, Any],
    manifest: Any,
    *,
    reasoning: ReasoningName | None = None,
    task: str = "entailment",
) -> tuple[str, dict[str, Any]]:
    """The text, and the columns in which its certificate replaces the row's, as in `row | these`.

    A search finds its own countermodel and, for the certificate task, its own minimal core.
    """
    wording, task = _wording_of(manifest), parse_value(_TaskName, task, "--task")
    is_formulas = isinstance(wording, FormulaWording)
    columns = dict(row) if hasattr(row, "keys") else {}
    if reasoning is None:
        reasoning = default_reasoning(wording, columns.get("strategy"))
    subject = columns.get("id", "this row")
    smaller = (
        "a smaller --depth or fewer premises" if is_formulas else "fewer --atoms or --premises"
    )
    advice = f"Use problems with {smaller}, or do without explanations, as the format prompts does."
    if parse_value(ReasoningName, reasoning, "--reasoning") == "certificate":
        return within_limit(_certificate_lines(columns, wording), subject, advice), {}
    language, verdict = _language(columns, wording), columns["verdict"]
    # A row with inconsistent premises has no answer among the three.
    trace = Trace(language, "verdict" if (task, verdict) == ("three-way", "inconsistent") else task)
    if (verdict in ("entailed", "inconsistent")) != _is_entailed(columns):
        raise damaged("verdict")
    return within_limit(trace.lines(verdict), subject, advice), trace.certificate


def default_reasoning(wording: AnyWording, strategy: object) -> ReasoningName:
    """A row that version 0.1.0 could make keeps the text that it had."""
    is_new = isinstance(wording, FormulaWording) or strategy == threshold.NAME
    return "search" if is_new else "certificate"


def _certificate_lines(row: Mapping[str, Any], wording: AnyWording) -> Iterable[str]:
    if isinstance(wording, Wording):
        return Narrator(wording).tell(_read_row(row, _COLUMNS, _clause_row))
    problem = _read_row(row, _FORMULA_COLUMNS, _formula_row)
    formulas, domain = checked(problem, wording)
    return tell(problem.sentences, formulas, problem.solution, domain)


def _language(row: Mapping[str, Any], wording: AnyWording) -> Language:
    """The problem alone, for a search. The stored certificate is neither needed nor read."""
    row = {**row, **dict.fromkeys(_CERTIFICATE.split(), ())}
    if isinstance(wording, Wording):
        given = _read_row(row, _COLUMNS, _clause_row)
        return Clauses(wording, given.sentences, (*given.premises, given.hypothesis))
    problem = _read_row(row, _FORMULA_COLUMNS, _formula_row)
    return Formulas(*checked(problem, wording))


def within_limit(lines: Iterable[str], subject: str, advice: str) -> str:
    """The lines as one text, if that is not too long."""
    kept, length = [], -1
    for line in lines:
        kept.append(line)
        length += len(line) + 1
        if length > MOST_CHARACTERS:
            raise ExplanationTooLongError(
                f"The explanation of {subject} goes beyond the limit of "
                f"{MOST_CHARACTERS:,} characters. {advice}"
            )
    return "\n".join(kept)


def _read_row(row: Mapping[str, Any], columns: str, read: Callable[[Any], _Read]) -> _Read:
    if missing := [name for name in columns.split() if name not in row]:
        if ("premise_clauses" if "premise_formulas" in columns else "premise_formulas") in row:
            raise foreign("clauses" if "premise_clauses" in row else "formulas")
        raise UsageError(
            f"explain needs one whole row of an entailment dataset, but this has no {missing[0]!r}."
        )
    try:
        return read(row)
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        raise UsageError(
            f"explain needs one row, as the dataset gives it, and cannot read this one: {error}."
        ) from None


def _clause_row(row: Mapping[str, Any]) -> CertifiedRow:
    problem = CertifiedRow(
        sentences=_strings([*row["premises"], row["hypothesis"]]),
        premises=tuple(map(_integers, row["premise_clauses"])),
        hypothesis=_integers(row["hypothesis_clause"]),
        entailed=_is_entailed(row),
        verdict=str(row["verdict"]),
        core=_integers(row["core"]),
        proof=tuple((_integers(clause), _integers(uses)) for clause, uses in _steps(row["proof"])),
        countermodel=_integers(row["countermodel"]),
    )
    if len(problem.sentences) != len(problem.premises) + 1:
        raise UsageError("The row's premises and premise_clauses differ in number.")
    return problem


def _formula_row(row: Mapping[str, Any]) -> FormulaRow:
    problem = FormulaRow(
        sentences=_strings([*row["premises"], row["hypothesis"]]),
        formulas=_strings([*row["premise_formulas"], row["hypothesis_formula"]]),
        domain=str(row["domain"]),
        solution=Solution(
            entailed=_is_entailed(row),
            verdict=str(row["verdict"]),
            kind=None,
            depth=None,
            core=list(_integers(row["core"])),
            proof=[
                {"clause": _strings(clause), "uses": _integers(uses)}
                for clause, uses in _steps(row["proof"])
            ],
            countermodel=[],
            individuals=list(_strings(row["individuals"])),
            countermodel_atoms=list(_strings(row["countermodel_atoms"])),
        ),
    )
    if len(problem.sentences) != len(problem.formulas):
        raise UsageError("The row's premises and premise_formulas differ in number.")
    return problem


def _is_entailed(row: Mapping[str, Any]) -> bool:
    return bool(int({"not_entailed": 0, "entailed": 1}.get(row["label"], row["label"])))


def _steps(proof: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(proof, Mapping):  # Older releases of `datasets` turn a list of structs over.
        return zip(proof["clause"], proof["uses"], strict=True)
    return ((step["clause"], step["uses"]) for step in proof)


def _strings(values: Any) -> tuple[str, ...]:
    return tuple(map(str, values))


def _integers(values: Any) -> tuple[int, ...]:
    return tuple(map(int, values))


def _wording_of(manifest: Any) -> AnyWording:
    if isinstance(manifest, str | os.PathLike):
        path = Path(manifest)
        path = path / "manifest.json" if path.is_dir() else path
        if not path.is_file():
            raise UsageError(f"There is no file {path}. Pass the folder of a logicgen dataset.")
        status = path.stat()
        return _read(path.absolute(), (status.st_ino, status.st_mtime_ns, status.st_size))
    if isinstance(manifest, Mapping) and manifest.get("wording") is not None:
        data, vocabulary = manifest["wording"], manifest.get("vocabulary")
        for known_data, known_vocabulary, wording in tuple(_recent):
            if known_data is data and known_vocabulary is vocabulary:
                return wording
        if isinstance(data, Mapping) and data.get("format_version") == FORMAT_VERSION:
            wording = FormulaWording.from_json(data)
        else:
            wording = Wording.from_json(data, vocabulary)
        _recent[:] = [(data, vocabulary, wording), *_recent[:3]]
        return wording
    for holder in (manifest, getattr(manifest, "manifest", None)):
        if isinstance(found := getattr(holder, "wording", holder), Wording | FormulaWording):
            return found
    raise UsageError(
        "explain needs the manifest of an entailment dataset, which holds its wording. "
        "Pass the dataset's folder, or the content of its manifest.json."
    )


@lru_cache(maxsize=4)
def _read(path: Path, version: tuple[int, ...]) -> AnyWording:
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}. Pass a manifest.json.") from None
    return _wording_of(content if isinstance(content, dict) else None)
