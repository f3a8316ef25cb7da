"""The conventions that a problem's own sentences need, which are all that a short prompt states."""

import functools
import itertools
import re
from collections.abc import Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..files import TEMPLATES
from ..wording.formulas.wording import AnyWording, FormulaWording


class Note(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of templates/prompts/notes.toml, which explains the fields."""

    text: str
    packs: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()
    formulas: tuple[str, ...] = ()
    domain: str | None = None


def notes_of(wording: AnyWording) -> list[Note]:
    """The notes that a problem in this wording may need."""
    if not isinstance(wording, FormulaWording):
        return [note for note in _listed() if wording.language in note.packs]
    notes = [note for note in _listed() if wording.pack in note.packs or not note.packs]
    for domain in wording.domains:
        if wording.pack != "symbolic" and domain.kind != "person":
            text = f'The word "{domain.kind}" covers every individual.'
            pattern = f"(?i){re.escape(domain.kind)}|{re.escape(domain.kinds)}"
            notes.append(Note(text, sentences=(pattern,), domain=domain.name))
    return notes


def notes_needed(notes: Sequence[Note], table: pa.Table) -> list[str]:
    """For each row, the text of the notes that it needs."""
    if not notes:
        return [""] * len(table)
    lines = functools.cache(functools.partial(_lines, table))
    needed = np.ones((len(notes), len(table)), bool)
    for note, rows in zip(notes, needed, strict=True):
        if note.domain is not None:
            rows &= pc.equal(table["domain"], note.domain).to_numpy()
        for pattern in note.sentences if rows.any() else ():
            rows &= _found(pattern, lines("premises", "hypothesis"))
        for pattern in note.formulas:
            rows &= _found(pattern, lines("premise_formulas", "hypothesis_formula"))
    texts = [note.text for note in notes]
    joined = functools.cache(lambda row: " ".join(itertools.compress(texts, row)))
    return list(map(joined, zip(*needed.tolist(), strict=True)))


def have_identity(table: pa.Table) -> list[bool]:
    """Whether each row has identity, counting or a truth constant, which its prompt explains."""
    if "hypothesis_formula" not in table.column_names:
        return [False] * len(table)
    formulas = _lines(table, "premise_formulas", "hypothesis_formula")
    return list(_found("[=≠≥≤⊤⊥]", formulas).tolist())


@functools.cache
def _listed() -> list[Note]:
    text = (TEMPLATES / "prompts" / "notes.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, list[Note]])["notes"]


def _lines(table: pa.Table, premises: str, hypothesis: str) -> pa.ChunkedArray:
    joined = pc.binary_join(table[premises], "\n")
    return pc.binary_join_element_wise("", joined, table[hypothesis], "\n")


def _found(pattern: str, texts: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(texts, pattern), bool)
