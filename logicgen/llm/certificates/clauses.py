"""A problem of clauses. Its countermodel is a list of phrases, or of their negations."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

import pyarrow as pa

from ...errors import LogicgenError
from ...rows.entailment_checks import Judge, core_fault
from ...rows.row_type import Row
from ...wording.frames import Wording
from ..answers.plain_text import plain
from ..answers.read_certificate import TOKEN, Words, read_literals

LIST_NUMBER = re.compile(r"(?<=\n)\d{1,4}[.)] ")


def atoms_of(row: Row) -> list[int]:
    clauses = [*row["premise_clauses"], row["hypothesis_clause"]]
    return sorted({abs(int(literal)) for clause in clauses for literal in clause})


def phrases_of(row: Row, wording: Wording) -> list[list[str]]:
    """The positive and the negative phrase of each of the row's atoms, in their order."""
    main, atoms = wording.phrasings[0], atoms_of(row)
    if not atoms or not 0 < atoms[0] <= atoms[-1] <= len(main.positive):
        raise LogicgenError(f"The row {row['id']!r} is damaged. Run logicgen verify.")
    return [[main.positive[atom - 1], main.negative[atom - 1]] for atom in atoms]


class ClauseProblem:
    fields: ClassVar[dict[str, pa.DataType]] = {
        "premise_clauses": pa.list_(pa.list_(pa.int64())),
        "hypothesis_clause": pa.list_(pa.int64()),
        "phrases": pa.list_(pa.list_(pa.string())),
    }
    columns: ClassVar[tuple[str, str]] = ("premise_clauses", "hypothesis_clause")
    symbols: ClassVar[tuple[str, ...]] = ("statements",)

    def __init__(self, record: Row, *, lettered: bool = False) -> None:
        """If `lettered`, a countermodel may also call the statements A1, A2 and so on."""
        self._record, self._lettered = record, lettered

    @classmethod
    def fields_of(cls, row: Row, wording: Wording) -> dict[str, Any]:
        return {name: row[name] for name in cls.columns} | {"phrases": phrases_of(row, wording)}

    def is_sound(self) -> bool:
        try:
            return list(map(len, self._record["phrases"])) == [2] * len(atoms_of(self._record))
        except (TypeError, ValueError):
            return False

    def shown(self) -> dict[str, Any]:
        return {"statements": [positive for positive, _ in self._record["phrases"]]}

    def stored_countermodel(self) -> str:
        literals = sorted(self._record["countermodel"], key=abs)
        pairs = zip(self._record["phrases"], literals, strict=True)
        return "; ".join(pair[literal < 0] for pair, literal in pairs)

    def read_countermodel(self, text: str) -> tuple[tuple[int, ...], str] | None:
        known: dict[Words, int] = {}
        for number, pair in enumerate(self._record["phrases"], 1):
            for phrase, literal in zip(pair, (number, -number), strict=True):
                words = tuple(TOKEN.findall(plain(phrase)))
                known[words] = 0 if words in known else literal
        for words, literal in list(known.items()):
            short = " ".join(words).replace(" not ", "n't ")
            known.setdefault(tuple(TOKEN.findall(short)), literal)
        for number in range(1, len(self._record["phrases"]) + 1) if self._lettered else ():
            for words in ((f"a{number}",), ("a", str(number))):  # The second is LaTeX's A_1.
                known.setdefault(words, number)
        if not any(words and words[0].isdigit() for words in known):
            text = LIST_NUMBER.sub("", text)
        lengths = sorted({len(words) for words in known if words}, reverse=True)
        return read_literals(text, known.get, lengths)

    def is_countermodel(self, items: Sequence[int]) -> bool:
        """Whether the premises hold and the hypothesis fails, however the other atoms are set."""
        atoms, (premises, hypothesis) = atoms_of(self._record), self._clauses()
        true = {atoms[item - 1] if item > 0 else -atoms[-item - 1] for item in items}
        return (
            not any(-literal in true for literal in true)
            and all(-literal in true for literal in hypothesis)
            and all(
                any(literal in true or -literal in premise for literal in premise)
                for premise in premises
            )
        )

    def is_core(self, core: Sequence[int]) -> bool:
        premises, hypothesis = self._clauses()
        if not all(0 <= index < len(premises) for index in core):
            return False
        clauses = [premises[index] for index in core]
        clauses += [frozenset([-literal]) for literal in hypothesis]
        given, denied = range(len(core)), range(len(core), len(clauses))
        return core_fault(Judge(clauses), given, denied, given) is None

    def _clauses(self) -> tuple[list[frozenset[int]], frozenset[int]]:
        premises = [frozenset(map(int, clause)) for clause in self._record["premise_clauses"]]
        return premises, frozenset(map(int, self._record["hypothesis_clause"]))
