"""From what a user passes to `check_proof`, a record or a dataset's row, to its `problem`."""

import functools
import itertools
from typing import Any

from ..errors import UsageError
from ..explanations.explain import _wording_of
from ..llm.certificates.clauses import atoms_of
from ..rows.row_type import Row
from ..wording.formulas.wording import (
    BUILT_IN_DOMAINS,
    AnyWording,
    FormulaWording,
    load_formula_wording,
)
from ..wording.frames import WORD_LISTS, Wording
from ..wording.packs import BUILT_IN_PACKS, load_wording
from ..wording.sentence_parser import Parser
from .problem import fields_of, read_problem
from .statements import tidy

_NEEDED = 'one record of the format "prompts", made with task="proof", or one whole entailment row'


def problem_text(record: Any, manifest: Any) -> object:
    if not hasattr(record, "get"):
        raise UsageError(f"check_proof takes the reply, and then {_NEEDED}.")
    if record.get("problem") is not None:
        return record["problem"]
    try:
        wording = _built_in_wording(record) if manifest is None else _wording_of(manifest)
        if wording is None:
            raise UsageError(
                "The row is not in logicgen's own words. Pass the dataset's folder too, as in "
                "check_proof(reply, row, folder)."
            )
        if isinstance(wording, Wording) and not _says(_parser(wording), record):
            raise UsageError("The row is not in the manifest's words. Pass its own dataset's.")
        return fields_of(record, wording)["problem"]
    except UsageError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UsageError(f"check_proof needs {_NEEDED}.") from None


def _built_in_wording(row: Row) -> AnyWording | None:
    if row.get("hypothesis_formula") is not None:
        if row["hypothesis"] == row["hypothesis_formula"]:
            return FormulaWording("symbolic", ())
        if row["domain"] not in BUILT_IN_DOMAINS:
            return None
        # A user's file may have the name of a built-in domain.
        ours = load_formula_wording("english", [row["domain"]])
        reader = read_problem(fields_of(row, ours)["problem"]).reader
        sentences = [*row["premises"], row["hypothesis"]]
        return ours if all(reader.read(tidy(each)) for each in sentences) else None
    # Sizes are rounded up, so that the rows of a dataset share a few wordings.
    size = min(10 ** len(str(atoms_of(row)[-1] - 1)), 100_000)
    longest = max(3, *map(len, [*row["premise_clauses"], row["hypothesis_clause"]]))
    choices = itertools.product(BUILT_IN_PACKS, (None, *WORD_LISTS))
    wordings = (_wording(pack, words, size, longest) for pack, words in choices)
    return next((wording for wording in wordings if _says(_parser(wording), row)), None)


_wording = functools.lru_cache(maxsize=32)(load_wording)
_parser = functools.lru_cache(maxsize=32)(Parser)


def _says(parser: Parser, row: Row) -> bool:
    clauses = [
        tuple(map(int, each)) for each in [*row["premise_clauses"], row["hypothesis_clause"]]
    ]
    try:
        return list(map(parser.parse, [*row["premises"], row["hypothesis"]])) == clauses
    except ValueError:
        return False
